//! Variables whose parts are written, and the writing of any place.
//!
//! Such a variable stays in registers if it is flat and no `&mut` to it is ever needed. Otherwise it
//! has a slot on the tape. Either way a write is
//!
//! ```text
//! let writing = cx.writing(hint, root, keys);
//! let slot = /* found from `root.link()`, if `writing.is_in_memory()` */;
//! let undo = writing.open(cx, slot).store(cx, (&mut root, slot), value);
//! ```

use super::Closed;
use super::Hint;
use super::convert::{Converted, Spilled, collect, get, give, set, window};
use super::register::{Bars, Cotangent, Typed};
use crate::flag::{And, Flag, Kept, Not, when};
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Slot};
use crate::shape::{Either, Home, Keys, Shape};
use crate::tape::{Mark, Row};
use std::marker::PhantomData;

/// The shape of a variable that needs no slot. What starts flat stays so, even as a slice.
type Unhomed<H, K> = Either<<H as Shape>::Flat, H, Either<<K as Shape>::Flat, K, H>>;
type LocalShape<H, K, Homed> = Either<Homed, Home, Unhomed<H, K>>;

/// What undoes the start of a variable.
#[derive(Clone, Copy)]
pub struct Declared<'t, M: Mode, L0: Flag, K: Shape, L: Flag, H: Shape, Homed: Flag> {
    converted: Converted<'t, M, L0, K, And<Not<Homed>, L>, Unhomed<H, K>>,
    home: Kept<And<Homed, And<L0, L>>, Adjoint<'t, M>>,
    spilled: Spilled<'t, M, And<Homed, And<L0, L>>, K>,
}

pub type Local<'t, M, L0, K, L, H, Homed> =
    (Typed<'t, M, L, LocalShape<H, K, Homed>>, Declared<'t, M, L0, K, L, H, Homed>);

impl<'t, M: Mode> Cx<'t, M> {
    /// A variable that gets a slot if `Homed` is set, which it has to be unless every write is to a
    /// flat value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn local<L: Flag, L0: Flag, K: Shape, H: Shape, Homed: Flag>(
        self,
        _: Hint<H>,
        _: Homed,
        first: Typed<'t, M, L0, K>,
    ) -> Local<'t, M, L0, K, L, H, Homed> {
        let ((unhomed, converted), (shadow, spilled)) =
            (self.reshape(PhantomData, first), Spilled::new(self, first));
        let (mut adjoint, mut link) = (Adjoint(None), unhomed.link());
        if const { L::IS_SET && Homed::IS_SET } {
            let home = self.home(shadow);
            (adjoint, link) = (Adjoint(home.read().scalar), home.place());
        }
        let tails = unhomed.tails();
        let tails =
            window::<_, Unhomed<H, K>, LocalShape<H, K, Homed>>(&tails, 0, M::Order::NO_TAIL);
        let home = And::<Homed, And<L0, L>>::keep(adjoint);
        (Typed::new(tails, link), Declared { converted, spilled, home })
    }
}

impl<M: Mode, L0: Flag, K: Shape, L: Flag, H: Shape, Homed: Flag>
    Declared<'_, M, L0, K, L, H, Homed>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(
        self,
        cx: Cx<'_, M>,
        from: &mut Cotangent<M, L0, K>,
        to: Cotangent<M, L, LocalShape<H, K, Homed>>,
    ) {
        if const { !Homed::IS_SET } {
            let bars =
                window::<_, LocalShape<H, K, Homed>, Unhomed<H, K>>(&to.bars(), 0, M::Bar::ZERO);
            self.converted.undo(cx, from, Cotangent::new(bars));
        } else if let Some(home) = And::<Homed, And<L0, L>>::recall(self.home) {
            self.spilled.undo(from, home.take());
        }
    }
}

type InMemory<L, K> = And<L, Not<<K as Shape>::Flat>>;
type InRow<L, K> = And<L, <K as Shape>::Flat>;

/// A write of a `P` that has begun. Finding its slot may leave events.
#[derive(Clone, Copy)]
pub struct Writing<M, L: Flag, K: Shape, Q: Keys<K>, P> {
    keys: Kept<InRow<L, K>, Q::Packed>,
    mark: Kept<InMemory<L, K>, Mark>,
    part: PhantomData<(M, P)>,
}

/// A place that is open, and what the backward sweep keeps of it.
#[derive(Clone, Copy)]
pub struct Place<'t, M: Mode, L: Flag, K: Shape, Q: Keys<K>, P: Shape> {
    sites: Kept<InMemory<L, K>, P::Sites<'t, M>>,
    writing: Writing<M, L, K, Q, P>,
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn writing<L: Flag, K: Shape, Q: Keys<K>, P: Shape>(
        self,
        _: Hint<P>,
        _: Typed<'t, M, L, K>,
        keys: Q,
    ) -> Writing<M, L, K, Q, P> {
        let mark = when!(InMemory<L, K>, self.mark());
        Writing { keys: InRow::<L, K>::keep(keys.pack()), mark, part: PhantomData }
    }
}

impl<M: Mode, L: Flag, K: Shape, Q: Keys<K>, P: Shape> Writing<M, L, K, Q, P> {
    /// Whether the place has a slot to find.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_in_memory(self) -> bool {
        InMemory::<L, K>::IS_SET
    }

    /// The slot of the `T` that the link is a `&mut` to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slot<'t, T>(self, cx: Cx<'t, M>, link: Link<'t, M>, value: &T) -> Option<Slot<'t, M>> {
        // Opening a flat value's block follows any further `&mut`.
        if const { P::Flat::IS_SET && !P::IsFloat::IS_SET && !std::mem::needs_drop::<T>() }
            && let Some(slot) = link.target()
        {
            return Some(slot);
        }
        cx.slot(link, value)
    }

    /// For a place whose value is changed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open<'t>(self, cx: Cx<'t, M>, slot: Option<Slot<'t, M>>) -> Place<'t, M, L, K, Q, P> {
        Place { writing: self, sites: when!(InMemory<L, K>, P::open(cx, slot)) }
    }

    /// For a place whose value is replaced. A `T` that has been moved out still has the old block.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clear<'t, T>(
        self,
        cx: Cx<'t, M>,
        slot: Option<Slot<'t, M>>,
        _: &T,
    ) -> Place<'t, M, L, K, Q, P> {
        if const { InMemory::<L, K>::IS_SET && P::Flat::IS_SET && std::mem::needs_drop::<T>() }
            && let Some(slot) = slot
        {
            cx.set_link(slot, Link::NONE);
        }
        self.open(cx, slot)
    }
}

impl<'t, M: Mode, L: Flag, K: Shape, Q: Keys<K>, P: Shape> Place<'t, M, L, K, Q, P> {
    const IS_IN_ROW: bool =
        InRow::<L, K>::IS_SET && Q::LAYOUT.len == P::LAYOUT.len && P::LAYOUT.len > 0;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(self, indices: &[Option<usize>]) -> usize {
        Q::unpack(InRow::<L, K>::open(self.writing.keys), indices).start()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load(
        self,
        root: &Typed<'t, M, L, K>,
        slot: Option<Slot<'t, M>>,
        indices: &[Option<usize>],
    ) -> Typed<'t, M, L, P> {
        if const { Self::IS_IN_ROW } {
            return root.window(self.start(indices));
        }
        match (InMemory::<L, K>::recall(self.sites), slot) {
            (Some(sites), Some(slot)) if const { !P::Flat::IS_SET } => {
                Typed::new(get::<M, P>(sites), slot.link())
            }
            (Some(sites), _) => Typed::new(get::<M, P>(sites), Link::NONE),
            (None, _) => Typed::constant(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store<L0: Flag, K0: Shape>(
        self,
        cx: Cx<'t, M>,
        (root, slot): (&mut Typed<'t, M, L, K>, Option<Slot<'t, M>>),
        value: Typed<'t, M, L0, K0>,
        indices: &[Option<usize>],
    ) -> Converted<'t, M, L0, K0, L, P> {
        let (value, converted) = cx.reshape::<L, _, _, P>(PhantomData, value);
        if const { Self::IS_IN_ROW && M::Order::LEVELS > 0 }
            && let Some(tails) = L::edit(&mut root.tails)
        {
            let start = self.start(indices);
            if let Some(part) = tails.items_mut().get_mut(start..start.wrapping_add(P::LAYOUT.len))
            {
                part.copy_from_slice(value.tails().items());
            }
        } else if const { InMemory::<L, K>::IS_SET } {
            set::<M, P>(InMemory::<L, K>::open(self.sites), value.tails());
            if const { !P::Flat::IS_SET }
                && let Some(slot) = slot
            {
                cx.set_link(slot, value.link());
            }
        }
        converted
    }

    /// Removes the cotangent of what was stored.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unstore(
        self,
        root: &mut Cotangent<M, L, K>,
        indices: &[Option<usize>],
    ) -> Cotangent<M, L, P> {
        if const { InMemory::<L, K>::IS_SET } {
            return Cotangent::new(collect::<M, P>(InMemory::<L, K>::open(self.sites)));
        }
        let mut bars = Bars::<M, P>::filled(M::Bar::ZERO);
        if const { Self::IS_IN_ROW }
            && let Some(whole) = L::edit(&mut root.0)
        {
            bars.items_mut()
                .swap_with_slice(&mut whole.items_mut()[self.start(indices)..][..P::LAYOUT.len]);
        }
        Cotangent::new(bars)
    }

    /// Gives the place the cotangent of what was loaded.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unload(
        self,
        root: &mut Cotangent<M, L, K>,
        old: Cotangent<M, L, P>,
        indices: &[Option<usize>],
    ) {
        if const { InMemory::<L, K>::IS_SET } {
            give::<M, P>(InMemory::<L, K>::open(self.sites), old.bars());
        } else if const { Self::IS_IN_ROW } {
            root.add_at::<P>(self.start(indices), old.bars());
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unopen(self, cx: Cx<'_, M>) {
        if const { InMemory::<L, K>::IS_SET } {
            cx.unwind(InMemory::<L, K>::open(self.writing.mark));
        }
    }
}

/// Whether these steps, to a part of this shape, need memory.
pub fn needs_memory<Q: Keys<Home>, P: Shape>(_: Hint<P>, _: Q) -> Not<And<Q::Inline, P::Flat>> {
    Default::default()
}

/// A mark, if the flag is set.
#[derive(Clone, Copy)]
pub struct MarkIf<F: Flag>(Kept<F, Mark>, Closed);

impl<M: Mode> Cx<'_, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark_if<F: Flag>(self, _: F) -> MarkIf<F> {
        MarkIf(when!(F, self.mark()), Closed)
    }
}

impl<F: Flag> MarkIf<F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unwind<M: Mode>(self, cx: Cx<'_, M>) {
        if const { F::IS_SET } {
            cx.unwind(F::open(self.0));
        }
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The receiver of a method: the `&mut` in `lent` if the flag is set, and else what was `read`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn receiver<E: Flag, L: Flag, K: Shape>(
        self,
        _: E,
        read: Typed<'t, M, L, K>,
        lent: Shadow<'t, M>,
    ) -> super::Changed<'t, M, L, K, crate::flag::Or<E, L>, Either<E, crate::shape::Linked, K>>
    {
        let (shadow, converted) = self.reshape(PhantomData, read);
        (if const { E::IS_SET } { Typed::of_shadow(lent) } else { shadow }, converted)
    }
}
