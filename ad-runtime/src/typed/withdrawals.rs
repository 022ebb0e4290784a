//! A few floats behind a `&mut` are read once, change in registers, and are written back once.

use super::Closed;
use super::convert::{collect, get, give, set, window};
use super::register::{Cotangent, Typed, add};
use super::writes::MarkIf;
use crate::dispatch::{Probe, answers};
use crate::flag::{And, Flag, Kept, No, Not, when};
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Link};
use crate::shape::{Any, Either, Shape, Shaped, Size, SizeOf};
use std::marker::PhantomData;

/// A lone float shares its block with others, which may move its adjoint by growing that.
type IsWithdrawn<K> = And<<SizeOf<K> as Size>::IsTiny, Not<<K as Shape>::IsFloat>>;

// Whether it is a `&mut` to so few floats, and their shape.
answers! { withdrawal:
    0 [T: Shaped] &mut T => Withdrawal<IsWithdrawn<T::Shape>, T::Shape>;
    1 [T: ?Sized] T => Withdrawal<No, Any>;
}

pub struct Withdrawal<F, P> {
    pub is_possible: F,
    shape: PhantomData<P>,
}

impl<F: Flag, P> Default for Withdrawal<F, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn default() -> Self {
        Withdrawal { is_possible: F::default(), shape: PhantomData }
    }
}

/// Where the floats of a `P` are in memory, if `F` is set. Otherwise the shadow has stayed a `K`.
#[derive(Clone, Copy)]
pub struct Withdrawn<'t, M: Mode, L: Flag, K, F: Flag, P: Shape> {
    sites: Kept<And<L, F>, P::Sites<'t, M>>,
    mark: MarkIf<And<L, F>>,
    from: PhantomData<K>,
    _end: Closed,
}

type Withdrawing<'t, M, L, K, F, P> = (Typed<'t, M, L, P>, Withdrawn<'t, M, L, K, F, P>);

impl<'t, M: Mode> Cx<'t, M> {
    /// If `F` is set, `from` has the link of the `&mut`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn withdraw<G, F: Flag, P: Shape, L: Flag, K: Shape>(
        self,
        _: (Withdrawal<G, P>, F),
        from: Typed<'t, M, L, K>,
    ) -> Withdrawing<'t, M, L, K, F, Either<F, P, K>> {
        Withdrawn::new(self, from)
    }
}

impl<'t, M: Mode, L: Flag, K: Shape, F: Flag, P: Shape> Withdrawn<'t, M, L, K, F, P> {
    const IS_COPIED: bool = And::<L, F>::IS_SET;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(cx: Cx<'t, M>, from: Typed<'t, M, L, K>) -> Withdrawing<'t, M, L, K, F, P> {
        let mark = cx.mark_if(Default::default());
        let sites = when!(And<L, F>, P::open(cx, from.link().target().or_else(|| cx.slot(from.link(), &()))));
        let to = if const { Self::IS_COPIED } {
            Typed::new(get::<M, P>(And::<L, F>::open(sites)), Link::NONE)
        } else {
            let tails = window::<_, K, P>(&from.tails(), 0, M::Order::NO_TAIL);
            Typed::seen_as(tails, from.link(), from)
        };
        (to, Withdrawn { sites, mark, from: PhantomData, _end: Closed })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn deposit(self, changed: Typed<'t, M, L, P>) {
        if const { Self::IS_COPIED } {
            set::<M, P>(And::<L, F>::open(self.sites), changed.tails());
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undeposit(self, changed: &mut Cotangent<M, L, P>) {
        if const { Self::IS_COPIED } {
            changed.add_at::<P>(0, collect::<M, P>(And::<L, F>::open(self.sites)));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(self, cx: Cx<'_, M>, from: &mut Cotangent<M, L, K>, to: Cotangent<M, L, P>) {
        if const { Self::IS_COPIED } {
            give::<M, P>(And::<L, F>::open(self.sites), to.bars());
            self.mark.unwind(cx);
        } else {
            add(from, Cotangent::new(window::<_, P, K>(&to.bars(), 0, M::Bar::ZERO)));
        }
    }
}
