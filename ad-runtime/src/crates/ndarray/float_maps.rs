//! Maps from floats to floats, whose pullbacks share one event.

use super::slots::listed;
use crate::iteration::Pair;
use crate::linear::grid::{Grid, Layout};
use crate::mode::Mode;
use crate::pullback::{Call, Outcome, Pullback, adjoints, give_each, shadows};
use crate::shadow::{Adjoint, Cx, Link, Scalar, Shadow, Source};
use ndarray::{Array, ArrayRef, Dimension};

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

/// For a closure that can be sampled.
#[inline]
pub fn by_samples<'a, 't, M: Mode, A, B, D: Dimension>(
    cx: Cx<'t, M>,
    array: &'a ArrayRef<A, D>,
    source: Source<'t, M>,
    f: impl FnMut(&'a A) -> B,
) -> Pair<'t, M, Array<B, D>> {
    cx.sampled(
        (array.len(), as_visited(cx, array, source)),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |sampler| {
            let mut make = sampler.calling(f);
            // Neither `map` nor `collect` is inlined, so in their loops the optimiser cannot drop the messages.
            let Some(elements) = array.as_slice() else { return array.map(make) };
            let mut made = Vec::with_capacity(elements.len());
            for element in elements {
                let result = make(element);
                // With no call that grows it, the vector stays in registers.
                assert!(made.len() < made.capacity());
                made.push(result);
            }
            Array::from_shape_vec(array.raw_dim(), made).expect("each element has given one")
        },
    )
}
