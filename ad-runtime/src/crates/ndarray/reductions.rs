//! Sums, products, means and variances, of a whole array or along an axis.

use super::lines::Lines;
use super::slots::{in_order, list, listed, locator, paired};
use crate::formula::{Lifted, formula};
use crate::linear::pointwise::{Stream, made, scalar};
use crate::linear::views::Part;
use crate::mode::Mode;
use crate::real::Primitive;
use crate::real::arithmetic::{Mul, Sub};
use crate::rules::Accumulate;
use crate::rules::parts::{optional, packed};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use ndarray::*;
use num_traits::{Float, FromPrimitive, One, Zero};
use std::ops;

type Operand<'a, 't, M, A, D> = (&'a ArrayRef<A, D>, Source<'t, M>);

fn weighted_sum<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    (array, source): Operand<'_, 't, M, A, D>,
    weight: f64,
) -> Source<'t, M> {
    cx.weighted_sum(listed(cx, array, source).scalars(), weight)
}

fn mean<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    operand: Operand<'_, 't, M, A, D>,
) -> Source<'t, M> {
    weighted_sum(cx, operand, 1.0 / operand.0.len() as f64)
}

fn product<'t, M: Mode, A: Primitive, D: Dimension>(
    cx: Cx<'t, M>,
    (array, source): Operand<'_, 't, M, A, D>,
) -> Source<'t, M> {
    let locator = locator(cx, array, source);
    <f64 as Accumulate<Mul, f64>>::accumulate(
        cx,
        array.iter().map(|x| (x.number(), locator.clone_of(x))),
    )
    .1
}

/// The variance with this many degrees of freedom fewer, or else its root.
fn spread<'t, M: Mode, A: Primitive, D: Dimension>(
    cx: Cx<'t, M>,
    (array, source): Operand<'_, 't, M, A, D>,
    (fewer, given): (A, Source<'t, M>),
    is_root: bool,
) -> Source<'t, M> {
    let len = array.len();
    let values = in_order(cx, array.view()).iter().map(A::number);
    let (centre, its_source) =
        (values.clone().sum::<f64>() / len as f64, mean(cx, (array, source)));
    let linear = listed(cx, array, source).linear();
    let shadows = made(cx.pointwise(Sub, len, linear, scalar(centre, its_source))).shadows;
    let gaps = || Stream { values: values.clone().map(move |x| x - centre), shadows };
    let squares: f64 = gaps().values.map(|gap| gap * gap).sum();
    let sum = cx.dot(len, gaps(), gaps());
    formula!(cx, |at| {
        let variance = at.lift(&squares, sum) / (Lifted::of(len as f64) - at.lift(&fewer, given));
        if is_root { variance.sqrt() } else { variance }
    })
}

/// The listed shadow of an array with one element for each lane.
fn by_lane<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    (array, source): Operand<'_, 't, M, A, D>,
    axis: Axis,
    reduce: impl Fn(Operand<'_, 't, M, A, Ix1>) -> Source<'t, M>,
) -> Source<'t, M> {
    let locator = locator(cx, array, source);
    let each = array.lanes(axis).into_iter().map(|lane| reduce((&lane, lane.source(locator))));
    list(cx, Vec::from_iter(each).into_iter())
}

/// The same for each lane's sum, times a constant.
fn lane_sums<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    operand: Operand<'_, 't, M, A, D>,
    axis: Axis,
    weight: f64,
) -> Source<'t, M> {
    match Lines::along(cx, operand, axis) {
        Some(lines) => lines.summed(cx, weight),
        None => by_lane(cx, operand, axis, |lane| weighted_sum(cx, lane, weight)),
    }
}

#[rules(Reduction)]
impl<A: Primitive, D: Dimension> ArrayRef<A, D> {
    fn sum(&self, [this]: Sources) -> A
    where
        A: Zero,
    {
        (self.sum(), weighted_sum(cx, (self, this), 1.0))
    }

    fn product(&self, [this]: Sources) -> A
    where
        A: One,
    {
        (self.product(), product(cx, (self, this)))
    }

    fn mean(&self, [this]: Sources) -> Option<A>
    where
        A: Zero + FromPrimitive + ops::Div<Output = A>,
    {
        optional(cx, self.mean(), || mean(cx, (self, this)))
    }

    fn var(&self, fewer: A, [this, given]: Sources) -> A
    where
        A: Float + FromPrimitive,
    {
        (self.var(fewer), spread(cx, (self, this), (fewer, given), false))
    }

    fn std(&self, fewer: A, [this, given]: Sources) -> A
    where
        A: Float + FromPrimitive,
    {
        (self.std(fewer), spread(cx, (self, this), (fewer, given), true))
    }

    fn diff(&self, times: usize, axis: Axis, [this, _, _]: Sources) -> Array<A, D>
    where
        A: Zero + ops::Sub<Output = A>,
    {
        let gaps = self.diff(times, axis);
        // The rule is linear, so only the shape of each step counts.
        let start = (Array::from_elem(self.raw_dim(), 0_u8), listed(cx, self, this).copy());
        let (_, listed) = (0..times).fold(start, |(shape, source), _| {
            let locator = locator(cx, &shape, source);
            let [later, earlier] =
                [Slice::from(1..), Slice::from(..-1)].map(|range| shape.slice_axis(axis, range));
            let linear = |part: &ArrayView<u8, D>| listed(cx, part, part.source(locator)).linear();
            let gaps = cx.pointwise(Sub, later.len(), linear(&later), linear(&earlier));
            (Array::from_elem(later.raw_dim(), 0), gaps)
        });
        paired(cx, gaps, listed)
    }

    fn sum_axis(&self, axis: Axis, [this, _]: Sources) -> Array<A, D::Smaller>
    where
        A: Zero,
        D: RemoveAxis,
    {
        paired(cx, self.sum_axis(axis), lane_sums(cx, (self, this), axis, 1.0))
    }

    fn product_axis(&self, axis: Axis, [this, _]: Sources) -> Array<A, D::Smaller>
    where
        A: One,
        D: RemoveAxis,
    {
        paired(
            cx,
            self.product_axis(axis),
            by_lane(cx, (self, this), axis, |lane| product(cx, lane)),
        )
    }

    fn cumprod(&self, axis: Axis, [this, _]: Sources) -> Array<A, D>
    where
        A: ops::Mul<Output = A> + ops::MulAssign,
        D: RemoveAxis,
    {
        let (products, locator) = (self.cumprod(axis), locator(cx, self, this));
        let mut pairs = self.map(|x| (x.number(), locator.clone_of(x)));
        pairs.accumulate_axis_inplace(axis, |before, pair| {
            *pair = <f64 as Accumulate<Mul, f64>>::accumulate(cx, [*pair, *before].into_iter());
        });
        paired(cx, products, list(cx, pairs.iter().map(|pair| pair.1)))
    }

    fn mean_axis(&self, axis: Axis, [this, _]: Sources) -> Option<Array<A, D::Smaller>>
    where
        A: Zero + FromPrimitive + ops::Div<Output = A>,
        D: RemoveAxis,
    {
        let weight = || 1.0 / self.len_of(axis) as f64;
        let with_shadow = |means| paired(cx, means, lane_sums(cx, (self, this), axis, weight()));
        packed(cx, self.mean_axis(axis).map(with_shadow))
    }

    fn var_axis(&self, axis: Axis, fewer: A, [this, _, given]: Sources) -> Array<A, D::Smaller>
    where
        A: Float + FromPrimitive,
        D: RemoveAxis,
    {
        paired(
            cx,
            self.var_axis(axis, fewer),
            by_lane(cx, (self, this), axis, |lane| spread(cx, lane, (fewer, given), false)),
        )
    }

    fn std_axis(&self, axis: Axis, fewer: A, [this, _, given]: Sources) -> Array<A, D::Smaller>
    where
        A: Float + FromPrimitive,
        D: RemoveAxis,
    {
        paired(
            cx,
            self.std_axis(axis, fewer),
            by_lane(cx, (self, this), axis, |lane| spread(cx, lane, (fewer, given), true)),
        )
    }
}
