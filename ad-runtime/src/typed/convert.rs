//! From one shape to another, and between a flat shadow and memory.

use super::Closed;
use super::Hint;
use super::register::{Bar, Bars, Cotangent, Tails, Typed, add, is_scalar, zero};
use crate::flag::{And, Flag, Kept, Not, Yes, when};
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Link, Shadow, Source};
use crate::shape::{Any, InnerSites, Shape};
use crate::tape::Row;
use std::marker::PhantomData;

impl<'t, M: Mode, L0: Flag, K: Shape> Typed<'t, M, L0, K> {
    /// The part of a row from `start` on. With a varying `start`, a row taken by value would be copied whole.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn window<L: Flag, P: Shape>(&self, start: usize) -> Typed<'t, M, L, P> {
        if const { !L0::IS_SET } {
            return Typed::constant();
        }
        Typed::new(window::<_, K, P>(L0::lend(&self.tails), start, M::Order::NO_TAIL), Link::NONE)
    }
}

/// The floats from `start` on, or constants if there are too few.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn window<T: Copy + 'static, K: Shape, P: Shape>(
    whole: &K::Floats<T>,
    start: usize,
    blank: T,
) -> P::Floats<T> {
    let mut part = P::Floats::<T>::filled(blank);
    if const { size_of::<T>() > 0 && P::LAYOUT.len > 0 }
        && let Some(floats) = whole.items().get(start..start.wrapping_add(P::LAYOUT.len))
    {
        part.items_mut().copy_from_slice(floats);
    }
    part
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn get<M: Mode, K: Shape>(sites: K::Sites<'_, M>) -> Tails<M, K> {
    let mut tails = Tails::<M, K>::filled(M::Order::NO_TAIL);
    if const { M::Order::LEVELS > 0 } {
        let items = tails.items_mut();
        K::each(
            sites,
            0,
            &mut visitor::<M, _>(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |at, scalar| items[at] = scalar.tail.get(),
            ),
        );
    }
    tails
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn set<M: Mode, K: Shape>(sites: K::Sites<'_, M>, tails: Tails<M, K>) {
    if const { M::Order::LEVELS > 0 } {
        let items = tails.items();
        K::each(
            sites,
            0,
            &mut visitor::<M, _>(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |at, scalar| scalar.tail.set(items[at]),
            ),
        );
    }
}

/// Adds cotangents to the adjoints in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn give<M: Mode, K: Shape>(sites: K::Sites<'_, M>, bars: Bars<M, K>) {
    let items = bars.items();
    K::each(
        sites,
        0,
        &mut visitor::<M, _>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at, scalar| scalar.add(items[at]),
        ),
    );
}

/// Reads and clears the adjoints in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn collect<M: Mode, K: Shape>(sites: K::Sites<'_, M>) -> Bars<M, K> {
    let mut bars = Bars::<M, K>::filled(M::Bar::ZERO);
    let items = bars.items_mut();
    K::each(
        sites,
        0,
        &mut visitor::<M, _>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at, scalar| items[at] = scalar.take(),
        ),
    );
    bars
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn visitor<'t, M: Mode, F: FnMut(usize, &'t crate::shadow::Scalar<M>)>(visit: F) -> F {
    visit
}

/// A shadow that has been read out of memory, and where its cotangent goes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn load<'t, M: Mode, L: Flag, P: Shape>(
    source: Source<'t, M>,
) -> (Typed<'t, M, L, P>, P::Sites<'t, M>) {
    let source = if const { P::IsFloat::IS_SET } { source.resolved() } else { source };
    let sites = P::find(source);
    if const { P::IsFloat::IS_SET || !P::Flat::IS_SET } {
        return (Typed::of_shadow(source.shadow), sites);
    }
    (Typed::new(get::<M, P>(sites), Link::NONE), sites)
}

/// Undoes a `load`. It gives back the cotangent of a float that has no adjoint in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn unload<M: Mode, P: Shape>(sites: P::Sites<'_, M>, bars: Bars<M, P>) -> M::Bar {
    if const { !is_scalar::<P>() } {
        give::<M, P>(sites, bars);
        return M::Bar::ZERO;
    }
    let mut rest = bars.items()[0];
    P::each(
        sites,
        0,
        &mut visitor::<M, _>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |_, scalar| scalar.add(std::mem::replace(&mut rest, M::Bar::ZERO)),
        ),
    );
    rest
}

/// The memory that a flat shadow has been copied to.
#[derive(Clone, Copy)]
pub struct Spilled<'t, M: Mode, L: Flag, K: Shape>(
    Kept<And<L, K::Flat>, InnerSites<'t, M, K>>,
    Closed,
);

impl<'t, M: Mode, L: Flag, K: Shape> Spilled<'t, M, L, K> {
    /// `L` is that of the shadow, or else `No`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new<L0: Flag>(cx: Cx<'t, M>, from: Typed<'t, M, L0, K>) -> (Shadow<'t, M>, Self) {
        if const { L::IS_SET && K::Flat::IS_SET && !K::IsFloat::IS_SET } {
            let (link, sites) = K::allocate(cx);
            set::<M, K>(sites, from.tails());
            let sites = And::<L, K::Flat>::keep(Not::<K::IsFloat>::keep(sites));
            return (Shadow::linked(link), Spilled(sites, Closed));
        }
        let shadow = if const { L::IS_SET } { from.shadow() } else { Shadow::CONSTANT };
        (shadow, Spilled(when!(And<L, K::Flat>, Not::<K::IsFloat>::absent(PhantomData)), Closed))
    }

    /// `bar` is the cotangent of the erased shadow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn undo<L0: Flag>(self, from: &mut Cotangent<M, L0, K>, bar: M::Bar) {
        if const { L::IS_SET && K::Flat::IS_SET && !K::IsFloat::IS_SET } {
            let sites = Not::<K::IsFloat>::open(And::<L, K::Flat>::open(self.0));
            from.add_at::<K>(0, collect::<M, K>(sites));
        } else if const { L::IS_SET && is_scalar::<K>() } {
            add(from, Cotangent::of_scalar(bar));
        }
    }
}

type Spills<L0, L, P> = And<And<L0, L>, Not<<P as Shape>::Flat>>;
type Loads<L0, K, L, P> = And<And<L0, L>, And<Not<<K as Shape>::Flat>, <P as Shape>::Flat>>;

/// What undoes a conversion.
#[derive(Clone, Copy)]
pub struct Converted<'t, M: Mode, L0: Flag, K: Shape, L: Flag, P: Shape> {
    spilled: Spilled<'t, M, Spills<L0, L, P>, K>,
    loaded: Kept<Loads<L0, K, L, P>, P::Sites<'t, M>>,
    _end: Closed,
}

pub type Changed<'t, M, L0, K, L, P> = (Typed<'t, M, L, P>, Converted<'t, M, L0, K, L, P>);

impl<'t, M: Mode> Cx<'t, M> {
    /// The same derivatives in another shape. Two flat shapes of one value have the same floats,
    /// unless one of them is a constant's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reshape<L: Flag, L0: Flag, K: Shape, P: Shape>(
        self,
        _: Hint<P>,
        from: Typed<'t, M, L0, K>,
    ) -> Changed<'t, M, L0, K, L, P> {
        let (shadow, spilled) = Spilled::new(self, from);
        if const { Loads::<L0, K, L, P>::IS_SET } {
            let (to, sites) = load(from.source());
            return (
                to,
                Converted { spilled, loaded: Loads::<L0, K, L, P>::keep(sites), _end: Closed },
            );
        }
        let to = if const { !(L0::IS_SET && L::IS_SET) } {
            Typed::constant()
        } else if const { P::Flat::IS_SET } {
            let (had, wanted) = const { (K::LAYOUT.len, P::LAYOUT.len) };
            assert!(
                had == wanted || had == 0 || wanted == 0,
                "a coercion changes a value's floats"
            );
            Typed::new(window::<_, K, P>(&from.tails(), 0, M::Order::NO_TAIL), Link::NONE)
        } else {
            Typed::seen_as(Row::filled(shadow.tail), shadow.link, from)
        };
        (to, Converted { spilled, loaded: Loads::<L0, K, L, P>::absent(PhantomData), _end: Closed })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn erased<L0: Flag, K: Shape>(
        self,
        from: Typed<'t, M, L0, K>,
    ) -> (Shadow<'t, M>, Converted<'t, M, L0, K, Yes, Any>) {
        let (to, converted) = self.reshape(PhantomData, from);
        (to.shadow(), converted)
    }

    /// A copy of a shadow that may be overwritten.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn snapshot<L: Flag, K: Shape>(
        self,
        from: Typed<'t, M, L, K>,
    ) -> (Typed<'t, M, L, K>, Same<M, L, K>) {
        (from, Same(PhantomData))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn replace<L: Flag, P: Shape, L0: Flag, K: Shape>(
        self,
        to: &mut Typed<'t, M, L, P>,
        from: Typed<'t, M, L0, K>,
    ) -> Converted<'t, M, L0, K, L, P> {
        let converted;
        (*to, converted) = self.reshape(PhantomData, from);
        converted
    }
}

impl<M: Mode, L0: Flag, K: Shape, L: Flag, P: Shape> Converted<'_, M, L0, K, L, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(self, _: Cx<'_, M>, from: &mut Cotangent<M, L0, K>, to: Cotangent<M, L, P>) {
        if const { Loads::<L0, K, L, P>::IS_SET } {
            let rest = unload::<M, P>(Loads::<L0, K, L, P>::open(self.loaded), to.bars());
            add(from, Cotangent::of_scalar(rest));
        } else if const { !P::Flat::IS_SET } {
            self.spilled.undo(from, to.scalar());
        } else if const { L::IS_SET && K::LAYOUT.len == P::LAYOUT.len } {
            from.add_at::<P>(0, to.bars());
        }
    }

    /// The cotangent of what was converted.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn back(self, cx: Cx<'_, M>, to: Cotangent<M, L, P>) -> Cotangent<M, L0, K> {
        let mut from = zero();
        self.undo(cx, &mut from, to);
        from
    }
}

/// What undoes a copy.
#[derive(Clone, Copy)]
pub struct Same<M, L, K>(PhantomData<(M, L, K)>);

impl<M: Mode, L: Flag, K: Shape> Same<M, L, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(self, _: Cx<'_, M>, from: &mut Cotangent<M, L, K>, to: Cotangent<M, L, K>) {
        add(from, to);
    }
}

/// Runs a pullback of erased shadows on the adjoints of generated code.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pull_erased<'t, M: Mode, const N: usize>(
    pullback: impl crate::pullback::Pullback<'t, M, N>,
    cx: Cx<'_, M>,
    bar: Bar<M>,
) -> [Bar<M>; N] {
    let bars = pullback.pull(cx, bar.get());
    crate::array::array!(cx.zero(); |index| Bar::of(bars[index]))
}
