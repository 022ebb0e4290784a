//! The driver of every operator: one run of its body, from seeding the point to reading the results.

use crate::flag::{Flag, Yes};
use crate::number::Number;
use crate::tape::{Journal, Pages};
use crate::typed::call::{Call, Outcome, Pull, pull};
use crate::typed::gate::when;
use crate::typed::memory::Memory;
use crate::typed::mode::{Care, Cx, Mode, Split, Tangents};
use crate::typed::shadow::{Adjoint, Shadow};
use crate::typed::shape::{Float, FloatSlot, Shape, ShapeOf, Shaped, SlotOf};
use std::cell::OnceCell;

type Point<'t, M, X> = (Shadow<'t, M, Yes, ShapeOf<X>>,);

/// What an operator wants of one pass. Floats are numbered in flat order.
pub trait Task<M: Mode, Y> {
    /// Those of the point's float with this number.
    fn tangents(&self, index: usize) -> Tangents<M>;

    fn finish(&mut self, value: &Y, results: &impl Results<M>);
}

/// A forward sweep that has ended.
pub trait Results<M: Mode> {
    /// How many floats the point has.
    fn inputs(&self) -> usize;

    /// Room for `len` floats, until the pass ends.
    #[expect(clippy::mut_from_ref, reason = "each call returns memory of its own")]
    fn scratch(&self, len: usize) -> &mut [f64];

    /// Shows `read` the tangents of each of the value's floats.
    fn tangents(&self, read: impl FnMut(usize, Tangents<M>));

    /// Sweeps backwards from these cotangents of the value's floats, and shows `read` those of the
    /// point's. It may show them twice, and then the second time counts.
    fn sweep(&self, cotangents: impl Fn(usize) -> f64, read: impl FnMut(usize, M::Number));
}

/// What a body gets beside its point. It runs `pass.end(derivative(point, pass.call))`.
pub struct Pass<'t, 'k, M: Mode, X: Shaped, T> {
    pub call: Call<'t, M, Yes, Point<'t, M, X>>,
    inputs: Inputs<'t, M, X>,
    task: &'k mut T,
}

/// Runs `body` once, on memory of its own.
#[inline(always)]
pub(super) fn run<M: Mode, X: Shaped, Y, T: Task<M, Y>>(
    point: X,
    task: &mut T,
    body: impl FnOnce(X, Pass<M, X, T>) -> Y,
) -> Y {
    let tape = OnceCell::new();
    let memory = Memory::new(&tape);
    let (inputs, shadow) = Inputs::new(
        &memory,
        &point,
        #[inline(always)]
        |index| task.tangents(index),
    );
    let call = Cx::new(&memory).call((Shadow(when!(Yes, shadow)),));
    body(point, Pass { call, inputs, task })
}

impl<'t, M: Mode, X: Shaped, T> Pass<'t, '_, M, X, T> {
    #[inline(always)]
    pub fn end<Y: Shaped, P>(
        self,
        (value, shadow, _, pullback): Outcome<'t, M, Yes, Y, Y::Shape, Point<'t, M, X>, P>,
    ) -> Y
    where
        T: Task<M, Y>,
        P: Back<M, X, Y>,
    {
        let (memory, slot) = (self.call.cx.tape, Y::Shape::slot::<M>(shadow.or_constant()));
        let ended = Ended { memory, inputs: self.inputs, value: &value, slot, pullback };
        self.task.finish(&value, &ended);
        value
    }
}

/// The pullback of a body from an `X` to a `Y`.
pub trait Back<M: Mode, X: Shaped, Y: Shaped>:
    Pull<Result = Adjoint<M, Yes, Y::Shape>, Arguments = (Adjoint<M, Yes, X::Shape>,)>
{
}

impl<M: Mode, X: Shaped, Y: Shaped, P> Back<M, X, Y> for P where
    P: Pull<Result = Adjoint<M, Yes, Y::Shape>, Arguments = (Adjoint<M, Yes, X::Shape>,)>
{
}

struct Inputs<'t, M: Mode, X: Shaped> {
    len: usize,
    /// The point's slot and the rows of its floats, if a backward sweep leaves cotangents there. The
    /// body may take the point and change it, so they are listed beforehand.
    slots: Option<(&'t SlotOf<'t, M, X>, Pages<'t, &'t [FloatSlot<M>]>)>,
}

impl<'t, M: Mode, X: Shaped> Inputs<'t, M, X> {
    const HAS_SLOTS: bool = M::Reverse::IS_SET && X::FLOATS.is_none();

    #[inline(always)]
    fn new(
        memory: &'t Memory<'t>,
        point: &X,
        tangents: impl Fn(usize) -> Tangents<M>,
    ) -> (Self, <X::Shape as Shape>::Of<'t, M>) {
        let (slot, mut len) = (X::Shape::slot::<M>(X::Shape::constant::<M>()), 0);
        if const { !Self::HAS_SLOTS } {
            each_float(
                point,
                &slot,
                memory,
                #[inline(always)]
                |index, float| {
                    Float::store::<M>(float, tangents(index));
                    len += 1;
                },
            );
            return (Inputs { len, slots: None }, X::Shape::load::<M>(&slot));
        }
        Self::listed(memory, point, memory.put(slot), tangents)
    }

    #[inline(never)]
    fn listed(
        memory: &'t Memory<'t>,
        point: &X,
        slot: &'t SlotOf<'t, M, X>,
        tangents: impl Fn(usize) -> Tangents<M>,
    ) -> (Self, <X::Shape as Shape>::Of<'t, M>) {
        let (mut rows, mut len) = (Journal::new(memory.tape(), 4), 0);
        point.visit::<M>(slot, memory, &mut |row: &'t [FloatSlot<M>]| {
            (len..).zip(row).for_each(|(index, float)| Float::store::<M>(float, tangents(index)));
            len += row.len();
            rows.push(row);
        });
        (Inputs { len, slots: Some((slot, rows.finish())) }, X::Shape::load::<M>(slot))
    }

    /// Shows `read` each float's cotangent, given those that travel by value. Says if any is NaN.
    #[inline(always)]
    fn read(&self, mut bar: Bar<M, X>, read: &mut impl FnMut(usize, M::Number)) -> bool {
        let mut has_nan = false;
        if const { !Self::HAS_SLOTS } {
            let mut index = 0;
            X::Shape::each::<M>(
                &mut bar,
                &mut as_reader::<M, _>(
                    #[inline(always)]
                    |float| {
                        has_nan |= float.has_nan();
                        read(index, *float);
                        index += 1;
                    },
                ),
            );
        } else if let Some((slot, rows)) = self.slots {
            X::Shape::give::<M>(slot, bar);
            has_nan = read_rows::<M>(rows, self.len, read);
        }
        has_nan
    }
}

#[inline(never)]
fn read_rows<M: Mode>(
    rows: Pages<&[FloatSlot<M>]>,
    mut end: usize,
    read: &mut impl FnMut(usize, M::Number),
) -> bool {
    let mut has_nan = false;
    rows.rewind(|_, row| {
        end -= row.len();
        for (index, float) in row.iter().map(Float::take::<M>).enumerate() {
            has_nan |= float.has_nan();
            read(end + index, float);
        }
    });
    has_nan
}

type Bar<M, X> = <ShapeOf<X> as Shape>::Bar<M>;

#[inline(always)]
fn as_reader<M: Mode, F: FnMut(&mut M::Number)>(reader: F) -> F {
    reader
}

#[inline(always)]
fn each_float<'s, 't: 's, M: Mode, V: Shaped>(
    value: &V,
    slot: &'s SlotOf<'t, M, V>,
    memory: &'t Memory<'t>,
    mut visit: impl FnMut(usize, &FloatSlot<M>),
) {
    let mut count = 0;
    value.visit::<M>(
        slot,
        memory,
        &mut std::convert::identity(
            #[inline(always)]
            |row: &'s [FloatSlot<M>]| {
                for float in row {
                    visit(count, float);
                    count += 1;
                }
            },
        ),
    );
}

struct Ended<'t, 'y, M: Mode, X: Shaped, Y: Shaped, P> {
    memory: &'t Memory<'t>,
    inputs: Inputs<'t, M, X>,
    value: &'y Y,
    slot: SlotOf<'t, M, Y>,
    pullback: P,
}

impl<M: Mode, X: Shaped, Y: Shaped, P: Back<M, X, Y>> Ended<'_, '_, M, X, Y, P> {
    /// Gives the cotangent of the value, apart from what is in slots.
    #[inline(always)]
    fn seed(&self, cotangents: &impl Fn(usize) -> f64) -> Adjoint<M, Yes, Y::Shape> {
        if self.memory.has_cotangents.replace(true) {
            self.memory.clear_strays();
        }
        each_float(
            self.value,
            &self.slot,
            self.memory,
            #[inline(always)]
            |index, float| Float::give::<M>(float, Number::constant(cotangents(index))),
        );
        Adjoint(when!(Yes, Y::Shape::take::<M>(&self.slot)))
    }
}

impl<M: Mode, X: Shaped, Y: Shaped, P: Back<M, X, Y>> Results<M> for Ended<'_, '_, M, X, Y, P> {
    #[inline(always)]
    fn inputs(&self) -> usize {
        self.inputs.len
    }

    #[inline(always)]
    fn scratch(&self, len: usize) -> &mut [f64] {
        self.memory.fill(len, |_| 0.0)
    }

    #[inline(always)]
    fn tangents(&self, mut read: impl FnMut(usize, Tangents<M>)) {
        each_float(
            self.value,
            &self.slot,
            self.memory,
            #[inline(always)]
            |index, float| read(index, Float::load::<M>(float)),
        );
    }

    #[inline(always)]
    fn sweep(&self, cotangents: impl Fn(usize) -> f64, mut read: impl FnMut(usize, M::Number)) {
        let (bar,) = pull(self.pullback, self.seed(&cotangents), Care::Hasty);
        if self.inputs.read(bar.or_zero(), &mut read) && const { M::Number::IS_GUARDED } {
            let (bar,) = pull_guarded(self.pullback, self.seed(&cotangents));
            self.inputs.read(bar.or_zero(), &mut read);
        }
    }
}

#[cold]
#[inline(never)]
fn pull_guarded<P: Pull>(pullback: P, result: P::Result) -> P::Arguments {
    pull(pullback, result, Care::Guarded)
}
