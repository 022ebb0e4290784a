//! Making a shadow in which every float has an adjoint.

use crate::mode::{Jet, Mode, Tail};
use crate::order::Order;
use crate::shadow::{Block, Cx, Link, Scalar, Shadow, Slot, Source};
use crate::tangent::Tangent;
use crate::tangent::private::{AnyMap, Walker, WalkerMut};
use std::cell::Cell;
use std::fmt::Debug;
use std::slice;

/// Some of a seeded value's scalars, and those that follow them in flat order.
struct Run<'t, M: Mode> {
    scalars: &'t [Scalar<M>],
    next: Cell<Option<&'t Run<'t, M>>>,
}

#[derive(Clone, Copy)]
pub struct Seeded<'t, M: Mode> {
    pub source: Source<'t, M>,
    /// The scalars in flat order: some that lie side by side, and the rest. Forward mode has none.
    first: &'t [Scalar<M>],
    rest: Option<&'t Run<'t, M>>,
}

impl<'t, M: Mode> Seeded<'t, M> {
    /// Asks `tails` for the tangents of each float, in flat order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<T: Tangent + ?Sized>(
        cx: Cx<'t, M>,
        value: &T,
        mut tails: impl FnMut() -> Tail<M>,
    ) -> Self {
        if T::IS_FLOAT {
            return Seeded::lone(cx.source(Shadow { tail: tails(), link: Link::NONE }));
        }
        let found = Seeded { source: Source::CONSTANT, first: &[], rest: None };
        let mut builder = Builder { cx, slot: None, is_filled: false, found, last: None, tails };
        value.walk(&mut builder);
        Seeded { source: builder.slot.map_or(builder.found.source, Slot::read), ..builder.found }
    }

    /// A float that has an adjoint.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lone(source: Source<'t, M>) -> Self {
        Seeded { source, first: source.scalar.map_or(&[], slice::from_ref), rest: None }
    }

    /// Gives the floats these numbers' tangents.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with(
        cx: Cx<'t, M>,
        value: &(impl Tangent + ?Sized),
        numbers: impl IntoIterator<Item = Jet<M>>,
    ) -> Self {
        let mut numbers = numbers.into_iter();
        Seeded::new(
            cx,
            value,
            #[cfg_attr(not(debug_assertions), inline(always))]
            || M::Order::tail(numbers.next().expect("the shapes agree")),
        )
    }

    /// The scalars that hold the adjoints, in flat order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scalars(self) -> Scalars<'t, M> {
        Scalars { first: self.first, rest: self.rest }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bars(self) -> impl Iterator<Item = M::Bar> {
        self.scalars().map(|scalar| scalar.bar.get())
    }

    /// Overwrites the floats of `target`, which has the seeded value's shape, from the adjoints.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_into(self, target: &mut (impl Tangent + ?Sized), read: impl Fn(M::Bar) -> f64) {
        target.walk_mut(&mut Collector { scalars: self.scalars(), read });
    }
}

/// No run is empty.
pub struct Scalars<'t, M: Mode> {
    first: &'t [Scalar<M>],
    rest: Option<&'t Run<'t, M>>,
}

impl<'t, M: Mode> Scalars<'t, M> {
    /// Like `nth`, but it skips whole runs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, mut position: usize) -> Option<&'t Scalar<M>> {
        let (mut first, mut rest) = (self.first, self.rest);
        while position >= first.len() {
            position -= first.len();
            (first, rest) = (rest?.scalars, rest?.next.get());
        }
        Some(&first[position])
    }

    /// As many of the next `len` as lie side by side.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adjacent(&mut self, len: usize) -> &'t [Scalar<M>] {
        if let ([], Some(run)) = (self.first, self.rest) {
            (self.first, self.rest) = (run.scalars, run.next.get());
        }
        let taken;
        (taken, self.first) = self.first.split_at(len.min(self.first.len()));
        taken
    }
}

impl<'t, M: Mode> Iterator for Scalars<'t, M> {
    type Item = &'t Scalar<M>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        self.adjacent(1).first()
    }
}

struct Collector<'t, M: Mode, F> {
    scalars: Scalars<'t, M>,
    read: F,
}

impl<M: Mode, F: Fn(M::Bar) -> f64> WalkerMut for Collector<'_, M, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn float(&mut self, _: f64) -> f64 {
        (self.read)(self.scalars.next().expect("the shapes agree").bar.get())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn floats(&mut self, values: &mut [f64]) {
        let scalars = self.scalars.adjacent(values.len());
        let Some(scalars) = scalars.get(..values.len()) else {
            std::hint::cold_path();
            for (value, scalar) in values.iter_mut().zip(scalars.iter().chain(&mut self.scalars)) {
                *value = (self.read)(scalar.bar.get());
            }
            return;
        };
        for index in 0..values.len() {
            values[index] = (self.read)(scalars[index].bar.get());
        }
    }
}

struct Builder<'t, M: Mode, F> {
    cx: Cx<'t, M>,
    /// Where the current part's shadow goes. The whole value gets a slot only if it needs one.
    slot: Option<Slot<'t, M>>,
    /// Whether the current part's fields are floats that have their scalars.
    is_filled: bool,
    found: Seeded<'t, M>,
    last: Option<&'t Run<'t, M>>,
    tails: F,
}

impl<'t, M: Mode, F: FnMut() -> Tail<M>> Builder<'t, M, F> {
    #[inline]
    fn slot(&mut self) -> Slot<'t, M> {
        *self.slot.get_or_insert_with(|| self.cx.home(Shadow::CONSTANT))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn link(&self) -> Link<'t, M> {
        self.slot.map_or(self.found.source.shadow.link, Slot::link)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_link(&mut self, link: Link<'t, M>) {
        match self.slot {
            Some(slot) => self.cx.set_link(slot, link),
            None => self.found.source.shadow.link = link,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn append(&mut self, scalars: &'t [Scalar<M>]) {
        if !M::REVERSE || scalars.is_empty() {
            return;
        }
        if self.found.first.is_empty() {
            self.found.first = scalars;
            return;
        }
        let run = Some(self.cx.tape().put(Run { scalars, next: Cell::new(None) }));
        match std::mem::replace(&mut self.last, run) {
            Some(last) => last.next.set(run),
            None => self.found.rest = run,
        }
    }

    /// Gives the current part a block of `len` floats.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill(&mut self, len: usize) {
        let scalars = &*self.cx.tape().fill(
            len,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |_| Scalar::new((self.tails)()),
        );
        self.set_link(Link::owning(self.cx.tape().put(Block::new(scalars, &[]))));
        self.append(scalars);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend(&mut self, slot: Option<Slot<'t, M>>, value: &(impl Tangent + ?Sized)) {
        let whole = self.slot.replace(slot.expect("a slot can be opened"));
        value.walk(self);
        (self.slot, self.is_filled) = (whole, false);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(&mut self, index: usize, len: usize) -> Option<Slot<'t, M>> {
        let first = self.link().first().unwrap_or_else(|| {
            let block = self.cx.zeros(len);
            self.set_link(Link::owning(block));
            Slot { block, index: 0 }
        });
        Some(first.offset(index))
    }
}

impl<M: Mode, F: FnMut() -> Tail<M>> Walker for Builder<'_, M, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn float(&mut self, _: f64) {
        let slot = self.slot();
        let scalar = self.cx.write(slot, Shadow { tail: (self.tails)(), link: Link::NONE });
        self.append(slice::from_ref(scalar));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fields(&mut self, count: usize, are_floats: bool) {
        self.is_filled = are_floats;
        if are_floats {
            return self.fill(count);
        }
        let tape = self.cx.tape();
        let (scalars, links) =
            (tape.fill(count, Scalar::zero_at), tape.fill(count, |_| Cell::new(Link::NONE)));
        self.set_link(Link::owning(tape.put(Block::new(scalars, links))));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Tangent + ?Sized>(&mut self, index: usize, _: &'static str, value: &T) {
        if !(T::IS_FLOAT && self.is_filled) {
            let slot = self.part(index, index + 1);
            self.descend(slot, value);
        }
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.spaced(items, |index| index);
    }

    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        // An array's strides may be negative, or zero.
        let len = (0..items.len()).map(|index| slot(index) + 1).max().unwrap_or(0);
        assert!(len >= items.len(), "a broadcast view cannot be a point: pass its `to_owned()`");
        for (index, item) in items.enumerate() {
            let slot = self.part(slot(index), len);
            self.descend(slot, item);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn floats(&mut self, values: &[f64]) {
        self.fill(values.len());
    }

    fn map<'a, C: AnyMap<Key: Debug, Value: Tangent>>(
        &mut self,
        map: &'a C,
        sorted: impl ExactSizeIterator<Item = (&'a C::Key, &'a C::Value)>,
    ) {
        // The block has all its slots from the start: one that grew would leave its scalars behind.
        let link = Link::owning(self.cx.zeros(sorted.len()));
        let table = self.cx.table(map, link).expect("the map has a block");
        self.set_link(link);
        sorted.for_each(|entry| self.descend(table.slot(map, entry), entry.1));
    }

    fn exclusive<T: Tangent + ?Sized>(&mut self, target: &T) {
        let home = self.cx.home(Shadow::CONSTANT);
        self.descend(Some(home), target);
        self.set_link(home.place());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
        target.walk(self);
        self.set_link(Shadow::linked(self.link()).borrowed().link);
    }
}
