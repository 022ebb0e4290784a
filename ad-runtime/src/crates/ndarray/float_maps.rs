//! Maps from floats to floats, whose pullbacks share one event.

use super::slots::listed;
use crate::flag::Yes;
use crate::iteration::Pair;
use crate::linear::grid::{Grid, Layout};
use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::{Call, Outcome, Pullback, adjoints, give_each, shadows};
use crate::shadow::{Adjoint, Cx, Link, Message, Scalar, Shadow, Source};
use crate::shape::{End, Float};
use crate::tape::{Row, type_id};
use crate::typed::{Arguments, Cotangent, Hidden, Pull, Typed, can_sample};
use ndarray::{Array, ArrayRef, Dimension};
use std::marker::PhantomData;

pub fn is_float<T>() -> bool {
    [type_id::<f64>(), type_id::<f32>()].contains(&type_id::<T>())
}

/// The scalars of an array, in the order in which `map` visits its elements. A constant has none.
fn as_visited<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    source: Source<'t, M>,
) -> &'t [Scalar<M>] {
    match array.as_slice_memory_order() {
        Some(_) => {
            Grid { cx, first: source.shadow.link.first(), layout: Layout::packed(array.len(), 1) }
                .scalars()
        }
        None => listed(cx, array, source).scalars(),
    }
}

/// The first source is the array's, and any others are those of the derivative's other arguments.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn by_derivative<
    't,
    M: Mode,
    A: Clone,
    B,
    D: Dimension,
    P: Pullback<'t, M, N>,
    const N: usize,
>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    sources: [Source<'t, M>; N],
    mut derivative: impl FnMut(A, Call<'t, M, N>) -> Outcome<'t, M, B, P>,
) -> Pair<'t, M, Array<B, D>> {
    let (inputs, block) = (as_visited(cx, array, sources[0]), cx.zeros(array.len()));
    let (outputs, mut pullbacks, mut index) = (block.scalars.get(), cx.log(), 0);
    let made = array.map(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |element| {
            let mut arguments = shadows(sources);
            arguments[0] = Shadow::CONSTANT;
            if let Some(input) = inputs.get(index) {
                arguments[0].tail = input.tail.get();
            }
            let (value, shadow, pullback) = derivative(element.clone(), cx.call(arguments));
            outputs[index].tail.set(shadow.tail);
            pullbacks.push(pullback);
            index += 1;
            value
        },
    );
    let pullbacks = pullbacks.finish();
    cx.event(move || {
        let mut targets = adjoints(sources);
        for ((index, output), pullback) in
            outputs.iter().enumerate().rev().zip(pullbacks.newest_first())
        {
            targets[0] = Adjoint(inputs.get(index));
            give_each(targets, pullback.pull(cx, output.bar.get()));
        }
    });
    (made, Source::linked(Link::owning(block)))
}

#[derive(Clone, Copy)]
struct OfClosure<'t, M: Mode>(Hidden<'t, M, Arguments<Yes, Float, End>, Yes, Float>);

impl<'t, M: Mode> Pullback<'t, M, 1> for OfClosure<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 1] {
        [self.0.pull(cx, Cotangent::of_scalar(bar)).row().items()[0]]
    }
}

/// The sources are the array's and the closure's.
#[inline]
pub fn by_closure<'t, M: Mode, A: Clone, B, D: Dimension>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    [source, closure]: [Source<'t, M>; 2],
    mut f: impl FnMut(A) -> B,
) -> Pair<'t, M, Array<B, D>> {
    if const { can_sample::<M>() } && closure.shadow.link.is_closed() {
        return by_samples(cx, array, source, f);
    }
    let is_active = source.shadow.link.first().is_some();
    by_derivative(
        cx,
        array,
        [source],
        #[cfg_attr(not(debug_assertions), inline(always))]
        |element, call| {
            let arguments = cx.none().after(Typed::of_shadow(call.shadows[0]));
            let invocation = cx.typed_call(PhantomData, arguments).open([is_active], false);
            let (value, shadow, pullback) = invocation.close(f(element));
            (value, shadow.shadow(), OfClosure(pullback))
        },
    )
}

/// Keeps one slope for each element.
#[inline]
fn by_samples<'t, M: Mode, A: Clone, B, D: Dimension>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    source: Source<'t, M>,
    mut f: impl FnMut(A) -> B,
) -> Pair<'t, M, Array<B, D>> {
    let (inputs, block) = (as_visited(cx, array, source), cx.zeros(array.len()));
    let slopes = cx.tape().fill(array.len(), |_| 0.0);
    let mut places = slopes.iter_mut();
    let made = array.map(
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |element| {
            cx.exchange(Message::Sample);
            let value = f(element.clone());
            let (Message::Slope(slope), Some(place)) = (cx.message(), places.next()) else {
                unreachable!("a closed closure gives its slope")
            };
            *place = slope;
            value
        },
    );
    cx.exchange(Message::Nothing);
    let (outputs, slopes) = (block.scalars.get(), &*slopes);
    cx.event(move || {
        for ((input, output), &slope) in inputs.iter().zip(outputs).zip(slopes) {
            input.add(output.bar.get().guarded_mul(Number::constant(slope)));
        }
    });
    (made, Source::linked(Link::owning(block)))
}
