//! A variable that a loop only reads is found once, before the loop.
//!
//! The optimiser cannot do that, since it has to assume that each record on the tape overwrites a link.
//! A few floats go to registers. Any other value gets views of its block and its fields' blocks,
//! which its callees share.

use super::Closed;
use super::convert::{load, unload, window};
use super::register::{Cotangent, Typed, add};
use crate::array::unrolled;
use crate::dispatch::{Probe, answers};
use crate::flag::{And, Flag, Kept, No, Not, Yes};
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Link, Scalar, Slot, Tie};
use crate::shape::{Any, Either, HasParts, Pinned, Shape, Shaped, WhenPinned};
use std::cell::Cell;
use std::marker::PhantomData;

/// How many of a pinned struct's fields have views.
const FIELDS: usize = 8;

/// The slots of a value's parts. Any of these slices may end early, and then the link is followed.
#[derive(Clone, Copy)]
pub struct View<'t, M: Mode> {
    pub(super) scalars: &'t [Scalar<M>],
    pub(super) links: &'t [Cell<Link<'t, M>>],
}

/// The link and the view of each of a struct's first fields.
pub type Inner<'t, M> = [(Link<'t, M>, View<'t, M>); FIELDS];

impl<'t, M: Mode> View<'t, M> {
    pub(super) const NONE: Self = View { scalars: &[], links: &[] };

    /// It follows no `&mut`, which would take a loop that the optimiser could not drop if it goes unused.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(link: Link<'t, M>) -> Self {
        let Some((Tie::Own | Tie::View | Tie::ViewMut, Slot { block, index })) = link.get() else {
            return View::NONE;
        };
        View {
            scalars: block.scalars.get().get(index..).unwrap_or_default(),
            links: block.links.get().get(index..).unwrap_or_default(),
        }
    }

    /// The link is no `&mut`'s, so that the view has all the parts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn inner(self) -> Inner<'t, M> {
        let mut inner = [(Link::NONE, View::NONE); FIELDS];
        unrolled!([(); FIELDS], |field| {
            if let Some(link) = self.links.get(field) {
                inner[field] = (link.get(), View::of(link.get()));
            }
        });
        inner
    }
}

// Whether a value of this type can be pinned, and as what.
answers! {
    pinning:
    0 [T: Shaped] T => PhantomData<(Yes, WhenPinned<T::Shape>)>;
    1 [T: HasParts + ?Sized] T => PhantomData<(Yes, Pinned)>;
    2 [T: ?Sized] T => PhantomData<(No, Any)>;
}

/// Whether a `K` that can be pinned is not yet.
type Moves<F, K> = And<F, And<Not<<K as Shape>::Flat>, Not<<K as Shape>::IsPinned>>>;

/// What undoes a pin. It has read a `P` if `F` is set, and else copied a `K`.
#[derive(Clone, Copy)]
pub struct Pin<'t, M: Mode, L: Flag, K, F: Flag, P: Shape> {
    sites: Kept<And<L, F>, P::Sites<'t, M>>,
    from: PhantomData<K>,
    _end: Closed,
}

type Pinning<'t, M, L, K, F, P> =
    (Typed<'t, M, L, Either<F, P, K>>, Pin<'t, M, L, K, F, Either<F, P, K>>);

impl<'t, M: Mode> Cx<'t, M> {
    /// If the variable `is_lent` after all, it keeps its shape.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pin<Lent: Flag, F: Flag, P: Shape, L: Flag, K: Shape>(
        self,
        _: PhantomData<(F, P)>,
        _is_lent: Lent,
        from: Typed<'t, M, L, K>,
    ) -> Pinning<'t, M, L, K, Moves<And<F, Lent::Not>, K>, P> {
        pinned(from)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pinned<'t, M: Mode, L: Flag, K: Shape, F: Flag, P: Shape>(
    from: Typed<'t, M, L, K>,
) -> (Typed<'t, M, L, P>, Pin<'t, M, L, K, F, P>) {
    let pin = |sites| Pin { sites: And::<L, F>::keep_some(sites), from: PhantomData, _end: Closed };
    if const { L::IS_SET && F::IS_SET } {
        let (to, sites) = load::<M, L, P>(from.source().resolved());
        return (to, pin(Some(sites)));
    }
    let tails = window::<_, K, P>(&from.tails(), 0, M::Order::NO_TAIL);
    (Typed::seen_as(tails, from.link(), from), pin(None))
}

impl<M: Mode, L: Flag, K: Shape, F: Flag, P: Shape> Pin<'_, M, L, K, F, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(self, _: Cx<'_, M>, from: &mut Cotangent<M, L, K>, to: Cotangent<M, L, P>) {
        if const { L::IS_SET && F::IS_SET } {
            let rest = unload::<M, P>(And::<L, F>::open(self.sites), to.bars());
            add(from, Cotangent::of_scalar(rest));
        } else {
            add(from, Cotangent::new(window::<_, P, K>(&to.bars(), 0, M::Bar::ZERO)));
        }
    }
}
