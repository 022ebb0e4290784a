//! What a checkpoint or a custom rule keeps of its arguments for the backward sweep. Calls that are
//! given the same large value share one copy of it.

use crate::dispatch::{Probe, answers, default, never};
use crate::flag::{No, Yes};
use crate::mode::{Mode, Tail};
use crate::order::Order;
use crate::seeds::{Seeded, each_float};
use crate::shadow::{Adjoint, Cx, Source, is_same_tail};
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::{Owned, Sendable};
use std::borrow::Borrow;

/// A copy of fewer bytes is not worth a search.
const SMALL: usize = 256;

/// Arguments of this many bytes may cost more to copy than the call does.
pub(super) const LARGE: usize = 4096;

/// Asks about the type that a closure returns, without calling it.
#[inline]
pub fn probe_result<T>(_: impl FnOnce() -> T) -> Probe<T> {
    default()
}

impl<T: Send> Probe<T> {
    #[inline]
    pub fn may_change_threads(&self) -> Yes {
        Yes
    }
}

impl<T> Probe<T, 1> {
    #[inline]
    pub fn may_change_threads(&self) -> No {
        No
    }
}

answers! { can_be_kept:
    0 [T: ToOwned + ?Sized] T => Yes;
    1 [T: ?Sized] T => No;
}

/// How a borrowed `T` is copied. `No` only fills the place of a way in code that is never run.
pub trait Keeps<T: ?Sized>: Copy {
    type Kept: 'static;

    fn copy(self, value: &T) -> Self::Kept;
    fn lend(self, kept: &Self::Kept) -> &T;
}

impl<T: ToOwned<Owned: 'static> + ?Sized> Keeps<T> for Yes {
    type Kept = T::Owned;

    fn copy(self, value: &T) -> T::Owned {
        value.to_owned()
    }

    fn lend(self, kept: &T::Owned) -> &T {
        kept.borrow()
    }
}

impl<T: ?Sized> Keeps<T> for No {
    type Kept = ();

    fn copy(self, _: &T) {}

    fn lend(self, _: &()) -> &T {
        never()
    }
}

type Float<'t, M> = (Tail<M>, Adjoint<'t, M>);

/// The tangents and the adjoints of an argument's floats. A constant lists none.
#[derive(Clone, Copy)]
pub struct Saved<'t, M: Mode> {
    listed: &'t [Float<'t, M>],
    len: usize,
}

impl<'t, M: Mode> Saved<'t, M> {
    pub(super) fn floats(self) -> impl Iterator<Item = Float<'t, M>> {
        let constants = std::iter::repeat((M::Order::NO_TAIL, Adjoint(None)));
        self.listed.iter().copied().chain(constants).take(self.len)
    }

    /// The shadow of the argument or its copy, in another context.
    pub fn seed<'i, I: Mode<Order = M::Order>>(
        self,
        cx: Cx<'i, I>,
        argument: &impl Tangent,
    ) -> Seeded<'i, I> {
        if self.listed.len() < self.len {
            return Seeded::lone(Source::CONSTANT);
        }
        let mut tails = self.listed.iter().map(|float| float.0);
        Seeded::new(cx, argument, || tails.next().expect("a copy has its original's shape"))
    }

    pub fn collect(self, copy: Seeded<'_, M>) {
        self.listed.iter().zip(copy.bars()).for_each(|(float, bar)| _ = float.1.give(bar));
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// A copy of a borrowed value of about `bytes`.
    pub fn keep_borrowed<T: ?Sized, K: Keeps<T>>(
        self,
        (way, is_send): (K, impl Sendable<K::Kept>),
        value: &T,
        bytes: usize,
        is_same: impl Fn(&T, &T) -> bool,
    ) -> Owned<'t, K::Kept> {
        let (tape, recent) = (self.tape(), (bytes >= SMALL).then(|| &self.reuse().copies));
        let kept = |index| tape.owned_at::<K::Kept>(index);
        let is_fit = |index| kept(index).is_some_and(|old| is_same(way.lend(&old.get()), value));
        recent.and_then(|recent| kept(recent.find(is_fit)?)).unwrap_or_else(|| {
            let copy = tape.keep(is_send, way.copy(value), bytes);
            recent.into_iter().for_each(|recent| recent.push(copy.index()));
            copy
        })
    }

    pub fn save(self, argument: &impl Tangent, source: Source<'t, M>) -> Saved<'t, M> {
        let (len, blank) = (flat_len(argument), (M::Order::NO_TAIL, Adjoint(None)));
        // A single float has no link even if it is active.
        if len > 1 && source.shadow.link.is_none() {
            return Saved { listed: &[], len };
        }
        let recent = (len * size_of::<f64>() >= SMALL).then(|| &self.reuse().floats);
        let is_fit = |old: &[Float<'t, M>]| old.len() == len && lists(old, argument, source);
        let listed = recent.and_then(|recent| recent.find(is_fit)).unwrap_or_else(|| {
            let (listed, mut count) = (self.tape().fill(len, |_| blank), 0);
            each_float(argument, source, |_, float| {
                listed[count] = (float.shadow.tail, Adjoint(float.scalar));
                count += 1;
            });
            let listed = &*listed;
            recent.into_iter().for_each(|recent| recent.push(listed));
            listed
        });
        Saved { listed, len }
    }
}

fn lists<'t, M: Mode>(
    floats: &[Float<'t, M>],
    value: &impl Tangent,
    source: Source<'t, M>,
) -> bool {
    let (mut floats, mut is_same) = (floats.iter(), true);
    each_float(value, source, |_, float| {
        is_same = is_same
            && floats.next().is_some_and(|&(tail, adjoint)| {
                adjoint.is(Adjoint(float.scalar)) && is_same_tail::<M>(tail, float.shadow.tail)
            });
    });
    is_same
}
