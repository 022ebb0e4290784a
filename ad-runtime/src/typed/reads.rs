//! Reading a part of a value.
//!
//! A part of a flat value is a window of its row. Any other is followed through memory, by code that
//! the macro writes between `reading` and `taken`:
//!
//! ```text
//! let reading = cx.reading(policy, &root, keys);
//! let (shadow, undo) = reading.taken(reading.source().part(1).lend());
//! ```

use super::Closed;
use super::Policy;
use super::convert::{Spilled, load, unload};
use super::pins::View;
use super::register::{Cotangent, HasInner, HasView, Typed, is_scalar};
use crate::cold::apart;
use crate::flag::{And, Flag, Kept, Not, Yes};
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Slot, Source};
use crate::shape::{Home, Keys, Shape};
use crate::structure::Class;
use crate::tape::Row;
use std::marker::PhantomData;

/// Whether the part is read by value.
pub(super) type IsInline<K, Q, P> =
    And<<<P as Policy>::Inline as Shape>::Flat, And<<K as Shape>::Flat, <Q as Keys<K>>::Inline>>;

pub type PartShape<K, Q, P> = <P as Policy>::Shape<IsInline<K, Q, P>>;

type InMemory<L0, L, K, Q, P> = And<And<L0, L>, Not<IsInline<K, Q, P>>>;
type InRow<L0, L, K, Q, P> = And<And<L0, L>, IsInline<K, Q, P>>;

#[derive(Clone, Copy)]
pub struct Reading<'t, M: Mode, L0: Flag, K: Shape, Q: Keys<K>, L: Flag, P: Policy> {
    root: Typed<'t, M, L0, K>,
    keys: Q,
    /// The part, if it is in the root's row.
    near: Typed<'t, M, L, PartShape<K, Q, P>>,
    spilled: Spilled<'t, M, InMemory<L0, L, K, Q, P>, K>,
    source: Source<'t, M>,
}

/// What undoes a read.
#[derive(Clone, Copy)]
pub struct Read<'t, M: Mode, L0: Flag, K: Shape, Q: Keys<K>, L: Flag, P: Policy> {
    keys: Kept<InRow<L0, L, K, Q, P>, Q::Packed>,
    spilled: Spilled<'t, M, InMemory<L0, L, K, Q, P>, K>,
    sites: Kept<InMemory<L0, L, K, Q, P>, <PartShape<K, Q, P> as Shape>::Sites<'t, M>>,
    _end: Closed,
}

pub type Part<'t, M, L0, K, Q, L, P> =
    (Typed<'t, M, L, PartShape<K, Q, P>>, Read<'t, M, L0, K, Q, L, P>);

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reading<L: Flag, L0: Flag, K: Shape, Q: Keys<K>, P: Policy>(
        self,
        _: P,
        root: &Typed<'t, M, L0, K>,
        keys: Q,
    ) -> Reading<'t, M, L0, K, Q, L, P> {
        let near = if const { InRow::<L0, L, K, Q, P>::IS_SET && has_floats::<K, Q, P>() } {
            root.window(keys.start())
        } else {
            Typed::constant()
        };
        let root = *root;
        let (shadow, spilled) = Spilled::new(self, root);
        // Following links has side effects, so the optimiser would keep it even for an integer.
        let source = if const { <P::Inline as Shape>::Flat::IS_SET && P::Inline::LAYOUT.len == 0 } {
            Source::CONSTANT
        } else if const { K::IS_HOME && L::IS_SET } {
            root.source()
        } else {
            shadow.source()
        };
        Reading { root, keys, near, source, spilled }
    }
}

impl<'t, M: Mode> Slot<'t, M> {
    /// The shadow of the variable that lives here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn typed(self) -> Typed<'t, M, Yes, Home> {
        Typed::of_shadow(Shadow::linked(self.place()))
    }
}

impl<'t, M: Mode, L0: Flag, K: Shape, Q: Keys<K>, L: Flag, P: Policy>
    Reading<'t, M, L0, K, Q, L, P>
{
    /// The root in memory, or a constant if nothing is read from there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn source(self) -> Source<'t, M> {
        self.source
    }

    /// Whether the root's view may have the part.
    const IS_NEAR: bool =
        HasView::<L0, K>::IS_SET && InMemory::<L0, L, K, Q, P>::IS_SET && Q::IS_ONE_STEP;

    /// The `source`, for steps that `nearer` may spare.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn far(self) -> Source<'t, M> {
        if const { Self::IS_NEAR } { Source::CONSTANT } else { self.source }
    }

    /// The part of this class, which those steps have led to unless it is in the view.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nearer(self, far: Source<'t, M>, class: Class) -> Source<'t, M> {
        if const { !Self::IS_NEAR } {
            return far;
        }
        let (view, slot) = (HasView::<L0, K>::open(self.root.view), self.keys.slot());
        if class == Class::Float {
            if K::IsPinned::IS_SET || !self.root.link().is_place() {
                let scalar = view.scalars.get(slot);
                let tail = scalar.map_or(M::Order::NO_TAIL, |scalar| scalar.tail.get());
                return Source { shadow: Shadow { tail, link: Link::NONE }, scalar };
            }
        } else if class == Class::Shared && const { !is_scalar::<PartShape<K, Q, P>>() } {
            if let Some((link, _)) = self.field() {
                return Source::linked(link);
            } else if let Some(link) = view.links.get(slot) {
                return Source::linked(link.get());
            }
        } else {
            return self.source.part_of(slot, class);
        }
        std::hint::cold_path();
        if const { K::IsPinned::IS_SET } || !self.root.link().is_place() {
            return Source::CONSTANT;
        }
        let whole = self.root.link();
        apart(move || Source::linked(whole).part_of(slot, class))
    }

    /// What a pinned root knows of the part, if the type tells which it is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field(self) -> Option<(Link<'t, M>, View<'t, M>)> {
        if const { !(Q::IS_ONE_STEP && HasInner::<L0, K>::IS_SET && size_of::<Q>() == 0) } {
            return None;
        }
        HasInner::<L0, K>::open(self.root.inner).get(self.keys.slot()).copied()
    }

    /// Whether the part's floats are copied, so that its block gets no new owner.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_loaded(self) -> bool {
        <PartShape<K, Q, P> as Shape>::Flat::IS_SET
    }

    /// What a step to a value of this class may take it for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn passing(self, class: Class) -> Class {
        if class == Class::Value && (P::IS_LENT || self.is_loaded()) {
            Class::Shared
        } else {
            class
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn taken(
        self,
        (shadow, adjoint): (Shadow<'t, M>, Adjoint<'t, M>),
    ) -> Part<'t, M, L0, K, Q, L, P> {
        let (keys, spilled) = (InRow::<L0, L, K, Q, P>::keep(self.keys.pack()), self.spilled);
        if const { InMemory::<L0, L, K, Q, P>::IS_SET } {
            let source = Source { shadow, scalar: adjoint.0 };
            let (mut part, sites) = if const { Q::IS_WHOLE && HasView::<L, PartShape<K, Q, P>>::IS_SET }
            {
                let part = Typed::seen_as(Row::filled(shadow.tail), shadow.link, self.root);
                (part, PartShape::<K, Q, P>::find(source))
            } else {
                load(source)
            };
            if let Some(view) = HasView::<L, PartShape<K, Q, P>>::edit(&mut part.view)
                && let Some(field) = self.field()
            {
                *view = field.1;
            }
            return (
                part,
                Read {
                    keys,
                    spilled,
                    sites: InMemory::<L0, L, K, Q, P>::keep(sites),
                    _end: Closed,
                },
            );
        }
        (
            self.near,
            Read {
                keys,
                spilled,
                sites: InMemory::<L0, L, K, Q, P>::absent(PhantomData),
                _end: Closed,
            },
        )
    }
}

/// A skipped field has none in its whole's row.
const fn has_floats<K: Shape, Q: Keys<K>, P: Policy>() -> bool {
    Q::LAYOUT.len == P::Inline::LAYOUT.len
}

impl<M: Mode, L0: Flag, K: Shape, Q: Keys<K>, L: Flag, P: Policy> Read<'_, M, L0, K, Q, L, P> {
    /// `between` undoes what finding the part has done.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn undo_around(
        self,
        from: &mut Cotangent<M, L0, K>,
        to: Cotangent<M, L, PartShape<K, Q, P>>,
        indices: &[Option<usize>],
        between: impl FnOnce(),
    ) {
        let mut rest = M::Bar::ZERO;
        if const { InMemory::<L0, L, K, Q, P>::IS_SET } {
            let sites = InMemory::<L0, L, K, Q, P>::open(self.sites);
            rest = unload::<M, PartShape<K, Q, P>>(sites, to.bars());
        } else if const { InRow::<L0, L, K, Q, P>::IS_SET && has_floats::<K, Q, P>() } {
            let start = Q::unpack(InRow::<L0, L, K, Q, P>::open(self.keys), indices).start();
            from.add_at::<PartShape<K, Q, P>>(start, to.bars());
        }
        between();
        self.spilled.undo(from, if const { Q::IS_WHOLE } { rest } else { M::Bar::ZERO });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(
        self,
        _: Cx<'_, M>,
        from: &mut Cotangent<M, L0, K>,
        to: Cotangent<M, L, PartShape<K, Q, P>>,
        indices: &[Option<usize>],
    ) {
        self.undo_around(
            from,
            to,
            indices,
            #[cfg_attr(not(debug_assertions), inline(always))]
            || (),
        );
    }
}
