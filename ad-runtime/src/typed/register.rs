//! A shadow with a shape, and its cotangent.
//!
//! Both have a *live* flag `L`, which says whether the value varies in this call. Without it they
//! are empty, so one derivative costs nothing for the arguments that are constants.

use super::Closed;
use super::pins::{Inner, View};
use crate::array::unrolled;
use crate::flag::{And, Flag, Kept, No, Not, Yes, when};
use crate::mode::{Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Link, Shadow, Source};
use crate::shape::{Any, Blank, Float, FloatsOf, Shape};
use crate::tape::{One, Row};
use std::ops::Add;

pub(super) type Tails<M, K> = <K as Shape>::Floats<Tail<M>>;
pub(super) type Bars<M, K> = <K as Shape>::Floats<<M as Mode>::Bar>;
pub(super) type HasView<L, K> = And<L, <K as Shape>::IsViewed>;
pub(super) type HasInner<L, K> = And<L, <K as Shape>::IsPinned>;
type HasLink<L, K> = And<L, Not<<K as Shape>::Flat>>;

#[derive(Clone, Copy)]
pub struct Typed<'t, M: Mode, L: Flag, K: Shape> {
    pub(super) tails: Kept<L, Tails<M, K>>,
    link: Kept<HasLink<L, K>, Link<'t, M>>,
    pub(super) view: Kept<HasView<L, K>, View<'t, M>>,
    pub(super) inner: Kept<HasInner<L, K>, Inner<'t, M>>,
    _end: Closed,
}

#[derive(Clone, Copy)]
pub struct Cotangent<M: Mode, L: Flag, K: Shape>(pub(super) Kept<L, Bars<M, K>>, pub(super) Closed);

/// The cotangent of an erased shadow.
pub type Bar<M> = Cotangent<M, Yes, Any>;

impl<'t, M: Mode, L: Flag, K: Shape> Typed<'t, M, L, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(tails: Tails<M, K>, link: Link<'t, M>) -> Self {
        Typed::seen_as(tails, link, Typed::<M, No, Blank>::NOTHING)
    }

    /// Takes the views of another shadow of the same value, so that its own need not be computed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn seen_as<L0: Flag, K0: Shape>(
        tails: Tails<M, K>,
        mut link: Link<'t, M>,
        other: Typed<'t, M, L0, K0>,
    ) -> Self {
        if const { HasInner::<L, K>::IS_SET && !HasInner::<L0, K0>::IS_SET } {
            link = link.resolved();
            // This tells the optimiser, which then drops the tests in the loop.
            assert!(!link.is_place());
        }
        let inner = when!(
            HasInner<L, K>,
            if const { HasInner::<L0, K0>::IS_SET } {
                HasInner::<L0, K0>::open(other.inner)
            } else {
                View::of(link).inner()
            }
        );
        let view = when!(
            HasView<L, K>,
            if const { HasView::<L0, K0>::IS_SET && (K0::IsPinned::IS_SET || !K::IsPinned::IS_SET) } {
                HasView::<L0, K0>::open(other.view)
            } else {
                View::of(link)
            }
        );
        Typed {
            tails: L::keep(tails),
            link: HasLink::<L, K>::keep(link),
            view,
            inner,
            _end: Closed,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn constant() -> Self {
        Typed {
            tails: when!(L, Row::filled(M::Order::NO_TAIL)),
            link: HasLink::<L, K>::keep(Link::NONE),
            view: when!(HasView<L, K>, View::NONE),
            inner: when!(HasInner<L, K>, [(Link::NONE, View::NONE); _]),
            _end: Closed,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn tails(self) -> Tails<M, K> {
        if const { L::IS_SET } { L::open(self.tails) } else { Row::filled(M::Order::NO_TAIL) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn link(self) -> Link<'t, M> {
        if const { HasLink::<L, K>::IS_SET } {
            HasLink::<L, K>::open(self.link)
        } else {
            Link::NONE
        }
    }

    /// For a float, or a shape that is not flat.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_shadow(shadow: Shadow<'t, M>) -> Self {
        Typed::new(Row::filled(shadow.tail), shadow.link)
    }

    /// For a float, or a shape that is not flat.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn shadow(self) -> Shadow<'t, M> {
        let tail = if const { K::LAYOUT.len == 1 && L::IS_SET } {
            self.tails().items()[0]
        } else {
            M::Order::NO_TAIL
        };
        Shadow { tail, link: self.link() }
    }

    /// For a shape that is not flat.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn source(self) -> Source<'t, M> {
        if const { K::IS_HOME }
            && let Some((_, slot)) = self.link().get()
        {
            return slot.glance();
        }
        self.shadow().source()
    }

    /// Adds the tangents of a flat term.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add(&mut self, term: Self) {
        if const { M::Order::LEVELS > 0 }
            && let Some(sums) = L::edit(&mut self.tails)
        {
            let (sums, terms, join) = (sums.items_mut(), term.tails(), M::Order::join);
            unrolled!(FloatsOf<K>, |at| sums[at] =
                M::Order::tail(join(0.0, sums[at]) + join(0.0, terms.items()[at])));
        }
    }

    /// Notes that the value has been used by value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn moved<T>(self, _: &T) {
        if const { HasLink::<L, K>::IS_SET } {
            self.shadow().moved::<T>();
        }
    }
}

impl<M: Mode, K: Shape> Typed<'_, M, No, K> {
    const NOTHING: Self = Typed { tails: (), link: (), view: (), inner: (), _end: Closed };
}

impl<'t, M: Mode> Shadow<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn typed(self) -> Typed<'t, M, Yes, Any> {
        Typed { tails: One(self.tail), link: self.link, view: (), inner: (), _end: Closed }
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of a constant of any type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nothing(self) -> Typed<'t, M, No, Blank> {
        Typed::NOTHING
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fixed_float(self) -> Typed<'t, M, No, Float> {
        Typed::NOTHING
    }

    /// A shadow that starts as a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank<L: Flag, K: Shape>(self, _: super::Hint<K>) -> Typed<'t, M, L, K> {
        Typed::constant()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero(self) -> Bar<M> {
        Cotangent(One(M::Bar::ZERO), Closed)
    }
}

impl<M: Mode, L: Flag, K: Shape> Cotangent<M, L, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(bars: Bars<M, K>) -> Self {
        Cotangent(L::keep(bars), Closed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bars(self) -> Bars<M, K> {
        if const { L::IS_SET } { L::open(self.0) } else { Row::filled(M::Bar::ZERO) }
    }

    /// That of a float, and zero for a value with parts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn scalar(self) -> M::Bar {
        if const { L::IS_SET && is_scalar::<K>() } { self.bars().items()[0] } else { M::Bar::ZERO }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_scalar(bar: M::Bar) -> Self {
        if const { is_scalar::<K>() } { Cotangent::new(Row::filled(bar)) } else { zero() }
    }

    /// Adds to the floats from `start` on. An index that was out of range never gets here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn add_at<P: Shape>(&mut self, start: usize, terms: Bars<M, P>) {
        if const { L::IS_SET && K::LAYOUT.len > 0 && P::LAYOUT.len > 0 }
            && let Some(sums) = L::edit(&mut self.0)
        {
            let (sums, terms) = (sums.items_mut(), terms.items());
            // With one test for all the floats, the optimiser can move them as vectors.
            assert!(start <= K::LAYOUT.len && P::LAYOUT.len <= K::LAYOUT.len - start);
            unrolled!(FloatsOf<P>, |index| sums[start + index] =
                sums[start + index] + terms[index]);
        }
    }
}

/// Whether its erased shadow has a cotangent of its own.
pub(super) const fn is_scalar<K: Shape>() -> bool {
    K::IsFloat::IS_SET || !K::Flat::IS_SET && K::LAYOUT.len == 1
}

impl<M: Mode> Bar<M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(bar: M::Bar) -> Self {
        Cotangent(One(bar), Closed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(self) -> M::Bar {
        self.0.0
    }
}

impl<M: Mode> Add for Bar<M> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(self, term: Self) -> Self {
        Cotangent(One(self.0.0 + term.0.0), Closed)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn zero<M: Mode, L: Flag, K: Shape>() -> Cotangent<M, L, K> {
    Cotangent(when!(L, Row::filled(M::Bar::ZERO)), Closed)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn add<M: Mode, L: Flag, K: Shape>(sum: &mut Cotangent<M, L, K>, term: Cotangent<M, L, K>) {
    if const { L::IS_SET } {
        sum.add_at::<K>(0, L::open(term.0));
    }
}

/// Reads and clears an adjoint, which undoes an assignment.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn take<M: Mode, L: Flag, K: Shape>(sum: &mut Cotangent<M, L, K>) -> Cotangent<M, L, K> {
    std::mem::replace(sum, zero())
}
