//! Between a value's shadow and its floats in flat order.

use crate::mode::{Jet, Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow, Slot, Source};
use crate::tangent::Tangent;
use crate::tangent::private::{Walker, WalkerMut, flat_len};
use crate::tape::Tape;
use std::cell::Cell;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Deref;
use std::slice;

/// Shows `visit` each active float of `value`, with its tangents and its adjoint.
#[inline]
pub fn each_float<'t, M: Mode>(
    value: &(impl Tangent + ?Sized),
    source: Source<'t, M>,
    visit: impl FnMut(Jet<M>, Source<'t, M>),
) {
    value.walk(&mut Reader { source, visit });
}

pub fn floats_of<'t, M: Mode>(
    value: &(impl Tangent + ?Sized),
    source: Source<'t, M>,
) -> (Vec<Jet<M>>, Vec<Source<'t, M>>) {
    let mut floats = (Vec::new(), Vec::new());
    each_float(value, source, |number, source| floats.extend([(number, source)]));
    floats
}

/// A float's number, and its adjoint.
pub type Float<'t, M> = (Jet<M>, Adjoint<'t, M>);

/// The active floats of a value. A lone one stays in registers.
#[derive(Clone, Copy)]
pub enum Floats<'s, 't, M: Mode> {
    Lone(Float<'t, M>),
    Listed(&'s [Float<'t, M>]),
}

impl<'t, M: Mode> Deref for Floats<'_, 't, M> {
    type Target = [Float<'t, M>];

    #[inline]
    fn deref(&self) -> &[Float<'t, M>] {
        match self {
            Floats::Lone(float) => slice::from_ref(float),
            Floats::Listed(floats) => floats,
        }
    }
}

impl Tape {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn floats<'t, M: Mode, T: Tangent + ?Sized>(
        &self,
        value: &T,
        source: Source<'t, M>,
    ) -> Floats<'_, 't, M> {
        let mut lone = (Number::ZERO, Adjoint(None));
        if T::IS_FLOAT {
            each_float(value, source, |number, source| lone = (number, Adjoint(source.scalar)));
            return Floats::Lone(lone);
        }
        let (floats, mut count) = (self.fill(flat_len(value), |_| lone), 0);
        each_float(value, source, |number, source| {
            floats[count] = (number, Adjoint(source.scalar));
            count += 1;
        });
        Floats::Listed(floats)
    }
}

/// Overwrites the active floats of `target`.
#[inline]
pub fn fill(target: &mut (impl Tangent + ?Sized), values: impl IntoIterator<Item = f64>) {
    struct Filler<I>(I);

    impl<I: Iterator<Item = f64>> WalkerMut for Filler<I> {
        fn float(&mut self, _: f64) -> f64 {
            self.0.next().expect("the shapes agree")
        }
    }

    target.walk_mut(&mut Filler(values.into_iter()));
}

struct Reader<'t, M: Mode, F> {
    source: Source<'t, M>,
    visit: F,
}

impl<'t, M: Mode, F: FnMut(Jet<M>, Source<'t, M>)> Reader<'t, M, F> {
    #[inline]
    fn descend(&mut self, source: Source<'t, M>, value: &(impl Tangent + ?Sized)) {
        let whole = std::mem::replace(&mut self.source, source);
        value.walk(self);
        self.source = whole;
    }
}

impl<'t, M: Mode, F: FnMut(Jet<M>, Source<'t, M>)> Walker for Reader<'t, M, F> {
    #[inline]
    fn float(&mut self, value: f64) {
        let source = self.source.resolved();
        (self.visit)(M::Order::join(value, source.shadow.tail), source);
    }

    #[inline]
    fn floats(&mut self, values: &[f64]) {
        let block =
            self.source.shadow.link.first().map(|first| (first.block.scalars.get(), first.index));
        let scalars = block.and_then(|(scalars, start)| scalars.get(start..)).unwrap_or_default();
        for (index, &value) in values.iter().enumerate() {
            let scalar = scalars.get(index);
            let tail = scalar.map_or(M::Order::NO_TAIL, |scalar| scalar.tail.get());
            (self.visit)(
                M::Order::join(value, tail),
                Source { shadow: Shadow { tail, link: Link::NONE }, scalar },
            );
        }
    }

    #[inline]
    fn field<T: Tangent + ?Sized>(&mut self, index: usize, _: &'static str, value: &T) {
        self.descend(self.source.part(index), value);
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.spaced(items, |index| index);
    }

    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        items
            .enumerate()
            .for_each(|(index, item)| self.descend(self.source.part(slot(index)), item));
    }

    fn entries<'a, K: Hash + Debug + 'a, T: Tangent + 'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    ) {
        entries.for_each(|(key, value)| self.descend(self.source.entry(key), value));
    }
}

/// Some of a seeded value's scalars, and those that follow them in flat order.
struct Run<'t, M: Mode> {
    scalars: &'t [Scalar<M>],
    next: Cell<Option<&'t Run<'t, M>>>,
}

/// A shadow in which every float has an adjoint.
#[derive(Clone, Copy)]
pub struct Seeded<'t, M: Mode> {
    pub source: Source<'t, M>,
    /// A lone float has no runs, and forward mode needs none.
    first: Option<&'t Run<'t, M>>,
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
            return Seeded {
                source: cx.source(Shadow { tail: tails(), link: Link::NONE }),
                first: None,
            };
        }
        let first = M::REVERSE.then(|| cx.tape().put(Run { scalars: &[], next: Cell::new(None) }));
        let mut builder = Builder { cx, slot: None, root: Link::NONE, last: first, tails };
        value.walk(&mut builder);
        Seeded { source: builder.slot.map_or(Source::linked(builder.root), Slot::read), first }
    }

    /// Gives the floats these numbers' tangents.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with(
        cx: Cx<'t, M>,
        value: &(impl Tangent + ?Sized),
        numbers: impl IntoIterator<Item = Jet<M>>,
    ) -> Self {
        let mut numbers = numbers.into_iter();
        Seeded::new(cx, value, || M::Order::tail(numbers.next().expect("the shapes agree")))
    }

    /// The scalars that hold the adjoints, in flat order.
    #[inline]
    pub fn scalars(self) -> impl Iterator<Item = &'t Scalar<M>> {
        let runs = std::iter::successors(self.first, |run| run.next.get());
        self.source
            .scalar
            .filter(|_| self.first.is_none())
            .into_iter()
            .chain(runs.flat_map(|run| run.scalars))
    }

    #[inline]
    pub fn bars(self) -> impl Iterator<Item = M::Bar> {
        self.scalars().map(|scalar| scalar.bar.get())
    }

    /// Overwrites the floats of `target`, which has the seeded value's shape, from the adjoints.
    #[inline]
    pub fn read_into(self, target: &mut (impl Tangent + ?Sized), read: impl Fn(M::Bar) -> f64) {
        match self.first {
            Some(run) => target.walk_mut(&mut Collector { rest: &[], run, read }),
            None => fill(target, self.bars().map(read)),
        }
    }
}

struct Collector<'t, M: Mode, F> {
    rest: &'t [Scalar<M>],
    run: &'t Run<'t, M>,
    read: F,
}

impl<M: Mode, F: Fn(M::Bar) -> f64> WalkerMut for Collector<'_, M, F> {
    #[inline]
    fn float(&mut self, _: f64) -> f64 {
        let mut value = [0.0];
        self.floats(&mut value);
        value[0]
    }

    #[inline]
    fn floats(&mut self, mut values: &mut [f64]) {
        while !values.is_empty() {
            if self.rest.is_empty() {
                self.run = self.run.next.get().expect("the shapes agree");
                self.rest = self.run.scalars;
            }
            let len = values.len().min(self.rest.len());
            values
                .iter_mut()
                .zip(self.rest)
                .for_each(|(value, scalar)| *value = (self.read)(scalar.bar.get()));
            (values, self.rest) = (&mut values[len..], &self.rest[len..]);
        }
    }
}

struct Builder<'t, M: Mode, F> {
    cx: Cx<'t, M>,
    /// Where the current part's shadow goes. The whole value gets a slot only if it needs one.
    slot: Option<Slot<'t, M>>,
    /// The whole value's link, if it has no slot.
    root: Link<'t, M>,
    last: Option<&'t Run<'t, M>>,
    tails: F,
}

impl<'t, M: Mode, F: FnMut() -> Tail<M>> Builder<'t, M, F> {
    /// Most structs fit, and the block of a larger one grows.
    const FIELDS: usize = 4;

    #[inline]
    fn slot(&mut self) -> Slot<'t, M> {
        *self.slot.get_or_insert_with(|| self.cx.home(Shadow::CONSTANT))
    }

    #[inline]
    fn link(&mut self, link: Link<'t, M>) {
        match self.slot {
            Some(slot) => self.cx.set_link(slot, link),
            None => self.root = link,
        }
    }

    #[inline]
    fn append(&mut self, scalars: &'t [Scalar<M>]) {
        if let Some(last) = self.last.filter(|_| M::REVERSE) {
            self.last = Some(self.cx.tape().put(Run { scalars, next: Cell::new(None) }));
            last.next.set(self.last);
        }
    }

    #[inline]
    fn descend(&mut self, slot: Option<Slot<'t, M>>, value: &(impl Tangent + ?Sized)) {
        let whole = self.slot.replace(slot.expect("a slot can be opened"));
        value.walk(self);
        self.slot = whole;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(&mut self, index: usize, len: usize) -> Option<Slot<'t, M>> {
        let first = self.slot.map_or(self.root, Slot::link).first().unwrap_or_else(|| {
            let block = self.cx.zeros(len);
            self.link(Link::owning(block));
            Slot { block, index: 0 }
        });
        Some(first.offset(index))
    }
}

impl<M: Mode, F: FnMut() -> Tail<M>> Walker for Builder<'_, M, F> {
    #[inline]
    fn float(&mut self, _: f64) {
        let slot = self.slot();
        let scalar = self.cx.write(slot, Shadow { tail: (self.tails)(), link: Link::NONE });
        self.append(slice::from_ref(scalar));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Tangent + ?Sized>(&mut self, index: usize, _: &'static str, value: &T) {
        let slot = self.part(index, Self::FIELDS);
        self.descend(slot, value);
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.spaced(items, |index| index);
    }

    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        let len = items.len().checked_sub(1).map_or(0, |last| slot(last) + 1);
        for (index, item) in items.enumerate() {
            let slot = self.part(slot(index), len);
            self.descend(slot, item);
        }
    }

    #[inline]
    fn floats(&mut self, values: &[f64]) {
        let scalars = &*self.cx.tape().fill(values.len(), |_| Scalar::new((self.tails)()));
        self.link(Link::owning(self.cx.tape().put(Block::new(scalars, &[]))));
        self.append(scalars);
    }

    fn entries<'a, K: Hash + Debug + 'a, T: Tangent + 'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    ) {
        let place = self.slot().place();
        entries.for_each(|(key, value)| self.descend(self.cx.entry_mut(place, key), value));
    }

    fn exclusive<T: Tangent + ?Sized>(&mut self, target: &T) {
        let home = self.cx.home(Shadow::CONSTANT);
        self.descend(Some(home), target);
        self.link(home.place());
    }

    #[inline]
    fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
        target.walk(self);
        self.link(Shadow::linked(self.slot.map_or(self.root, Slot::link)).borrowed().link);
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    pub(crate) fn adjoints(self, sources: &[Source<'t, M>]) -> &'t [Adjoint<'t, M>] {
        self.tape().fill(sources.len(), |i| Adjoint(sources[i].scalar))
    }

    /// Leaves the pullback of one output, whose slopes by the inputs are known.
    #[inline]
    pub(crate) fn row(
        self,
        output: &'t Scalar<M>,
        inputs: &'t [Adjoint<'t, M>],
        slopes: impl Iterator<Item = Jet<M>>,
    ) {
        let slopes = self.tape().collect(inputs.len(), slopes, |_, slope| M::keep(slope));
        self.event(move || {
            let bar = output.take();
            inputs
                .iter()
                .zip(slopes)
                .for_each(|(input, &slope)| _ = input.give(bar.guarded_mul(slope)));
        });
    }
}

/// One at `position`, and zero elsewhere.
#[inline]
pub fn unit<T: Number>(position: usize, len: usize) -> impl Iterator<Item = T> {
    (0..len).map(move |index| T::constant(f64::from(index == position)))
}

/// The tangent of this value's shape that holds these numbers' values.
#[inline]
pub fn tangent_with<T: Tangent + ?Sized>(
    shape: &T,
    numbers: impl Iterator<Item: Number>,
) -> T::Tangent {
    let mut tangent = shape.zero_tangent();
    fill(&mut tangent, numbers.map(|number| number.value() + 0.0));
    tangent
}
