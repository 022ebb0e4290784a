//! Between a value's shadow and its floats in flat order.

use crate::mode::{Jet, Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow, Slot, Source};
use crate::tangent::Tangent;
use crate::tangent::private::{Walker, WalkerMut};
use std::cell::Cell;
use std::fmt::Debug;
use std::hash::Hash;

use std::slice;

/// Shows `visit` each active float of `value`, with its tangents and its adjoint.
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

/// Overwrites the active floats of `target`.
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
    fn descend(&mut self, source: Source<'t, M>, value: &(impl Tangent + ?Sized)) {
        let whole = std::mem::replace(&mut self.source, source);
        value.walk(self);
        self.source = whole;
    }
}

impl<'t, M: Mode, F: FnMut(Jet<M>, Source<'t, M>)> Walker for Reader<'t, M, F> {
    fn float(&mut self, value: f64) {
        let source = self.source.resolved();
        (self.visit)(M::Order::join(value, source.shadow.tail), source);
    }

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
    first: &'t Run<'t, M>,
}

impl<'t, M: Mode> Seeded<'t, M> {
    /// Asks `tails` for the tangents of each float, in flat order.
    pub fn new(
        cx: Cx<'t, M>,
        value: &(impl Tangent + ?Sized),
        tails: impl FnMut() -> Tail<M>,
    ) -> Self {
        let root = cx.home(Shadow::CONSTANT);
        let first = cx.tape().put(Run { scalars: &[], next: Cell::new(None) });
        value.walk(&mut Builder { cx, slot: root, last: first, tails });
        Seeded { source: root.read(), first }
    }

    /// Gives the floats these numbers' tangents.
    pub fn with(
        cx: Cx<'t, M>,
        value: &(impl Tangent + ?Sized),
        numbers: impl IntoIterator<Item = Jet<M>>,
    ) -> Self {
        let mut numbers = numbers.into_iter();
        Seeded::new(cx, value, || M::Order::tail(numbers.next().expect("the shapes agree")))
    }

    /// The adjoints, in flat order.
    pub fn bars(self) -> impl Iterator<Item = M::Bar> {
        let runs = std::iter::successors(Some(self.first), |run| run.next.get());
        runs.flat_map(|run| run.scalars).map(|scalar| scalar.bar.get())
    }

    /// Overwrites the floats of `target`, which has the seeded value's shape, from the adjoints.
    pub fn read_into(self, target: &mut (impl Tangent + ?Sized), read: impl Fn(M::Bar) -> f64) {
        target.walk_mut(&mut Collector { rest: &[], run: self.first, read });
    }
}

struct Collector<'t, M: Mode, F> {
    rest: &'t [Scalar<M>],
    run: &'t Run<'t, M>,
    read: F,
}

impl<M: Mode, F: Fn(M::Bar) -> f64> WalkerMut for Collector<'_, M, F> {
    fn float(&mut self, _: f64) -> f64 {
        let mut value = [0.0];
        self.floats(&mut value);
        value[0]
    }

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
    slot: Slot<'t, M>,
    last: &'t Run<'t, M>,
    tails: F,
}

impl<'t, M: Mode, F: FnMut() -> Tail<M>> Builder<'t, M, F> {
    /// Most structs fit, and the block of a larger one grows.
    const FIELDS: usize = 4;

    fn append(&mut self, scalars: &'t [Scalar<M>]) {
        let run = self.cx.tape().put(Run { scalars, next: Cell::new(None) });
        self.last.next.set(Some(run));
        self.last = run;
    }

    fn descend(&mut self, slot: Option<Slot<'t, M>>, value: &(impl Tangent + ?Sized)) {
        let whole = std::mem::replace(&mut self.slot, slot.expect("a slot can be opened"));
        value.walk(self);
        self.slot = whole;
    }

    fn part(&self, index: usize, len: usize) -> Option<Slot<'t, M>> {
        Some(self.cx.open(self.slot.place(), len)?.offset(index))
    }
}

impl<M: Mode, F: FnMut() -> Tail<M>> Walker for Builder<'_, M, F> {
    fn float(&mut self, _: f64) {
        let scalar = self.cx.write(self.slot, Shadow { tail: (self.tails)(), link: Link::NONE });
        self.append(slice::from_ref(scalar));
    }

    fn field<T: Tangent + ?Sized>(&mut self, index: usize, _: &'static str, value: &T) {
        self.descend(self.part(index, Self::FIELDS), value);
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
        items.enumerate().for_each(|(index, item)| self.descend(self.part(slot(index), len), item));
    }

    fn floats(&mut self, values: &[f64]) {
        let scalars = &*self.cx.tape().fill(values.len(), |_| Scalar::new((self.tails)()));
        self.cx.set_link(self.slot, Link::owning(self.cx.tape().put(Block::new(scalars, &[]))));
        self.append(scalars);
    }

    fn entries<'a, K: Hash + Debug + 'a, T: Tangent + 'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    ) {
        entries.for_each(|(key, value)| {
            self.descend(self.cx.entry_mut(self.slot.place(), key), value)
        });
    }

    fn exclusive<T: Tangent + ?Sized>(&mut self, target: &T) {
        let home = self.cx.home(Shadow::CONSTANT);
        self.descend(Some(home), target);
        self.cx.set_link(self.slot, home.place());
    }

    fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
        target.walk(self);
        self.cx.set_link(self.slot, Shadow::linked(self.slot.link()).borrowed().link);
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of a result whose floats have these tangents, and the adjoints of those floats.
    pub(super) fn result(
        self,
        value: &impl Tangent,
        numbers: impl IntoIterator<Item = Jet<M>>,
    ) -> (Source<'t, M>, &'t [Adjoint<'t, M>]) {
        let source = Seeded::with(self, value, numbers).source;
        (source, self.adjoints(&floats_of(value, source).1))
    }

    pub(super) fn adjoints(self, sources: &[Source<'t, M>]) -> &'t [Adjoint<'t, M>] {
        self.tape().fill(sources.len(), |i| Adjoint(sources[i].scalar))
    }

    /// Leaves the pullback of one output, whose slopes by the inputs are known.
    pub(super) fn row(
        self,
        output: Adjoint<'t, M>,
        inputs: &'t [Adjoint<'t, M>],
        slopes: &[Jet<M>],
    ) {
        let slopes = &*self.tape().fill(slopes.len(), |i| M::keep(slopes[i]));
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
pub fn unit<T: Number>(position: usize, len: usize) -> impl Iterator<Item = T> {
    (0..len).map(move |index| T::constant(f64::from(index == position)))
}

/// The tangent of this value's shape that holds these numbers' values.
pub fn tangent_with<T: Tangent + ?Sized>(shape: &T, numbers: &[impl Number]) -> T::Tangent {
    let mut tangent = shape.zero_tangent();
    fill(&mut tangent, numbers.iter().map(|number| number.value() + 0.0));
    tangent
}
