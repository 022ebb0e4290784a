//! Products of vectors and matrices.
//!
//! A matrix that is listed by row is its transpose by column, so the factors change places.

use super::operators::Floats;
use super::slots::{arranged, listed, stream};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::rules::parts::gather;
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use nalgebra::DMatrixView;
use ndarray::linalg::Dot;
use ndarray::*;

/// What a product gives.
pub trait Outcome {
    fn shadow<'t, M: Mode>(&self, cx: Cx<'t, M>, listed: Source<'t, M>) -> Source<'t, M>;
}

impl<A: Primitive> Outcome for A {
    fn shadow<'t, M: Mode>(&self, _: Cx<'t, M>, listed: Source<'t, M>) -> Source<'t, M> {
        listed.part(0)
    }
}

impl<A, D: Dimension> Outcome for Array<A, D> {
    fn shadow<'t, M: Mode>(&self, cx: Cx<'t, M>, listed: Source<'t, M>) -> Source<'t, M> {
        arranged(cx, listed, self)
    }
}

/// The listed shadow of a product. A vector is a row on the left, and a column on the right.
pub fn product<'t, M: Mode, A: Primitive>(
    cx: Cx<'t, M>,
    (a, left): (&ArrayRef<A, impl Dimension>, Source<'t, M>),
    (b, right): (&ArrayRef<A, impl Dimension>, Source<'t, M>),
) -> Source<'t, M> {
    if (a.ndim(), b.ndim()) == (1, 1) {
        let sum = cx.dot(a.len(), stream(cx, a.view(), left), stream(cx, b.view(), right));
        return gather(cx, [sum]);
    }
    let rows = if a.ndim() == 1 { 1 } else { a.shape()[0] };
    let (inner, columns) = (b.shape()[0], b.shape().get(1).copied().unwrap_or(1));
    let (a_rows, b_rows) = (a.as_standard_layout(), b.as_standard_layout());
    let transposed = |entries, height, width| {
        DMatrixView::<A>::from_slice(
            Option::expect(entries, "the layout is standard"),
            width,
            height,
        )
    };
    cx.product(
        (&transposed(b_rows.as_slice(), inner, columns), listed(cx, b, right).source()),
        false,
        (&transposed(a_rows.as_slice(), rows, inner), listed(cx, a, left).source()),
    )
}

#[rules(Product)]
impl<A: Primitive, D: Dimension> ArrayRef<A, D> {
    fn dot<B: Floats<Float = A> + ?Sized>(
        &self,
        other: &B,
        [this, that]: Sources,
    ) -> <ArrayRef<A, D> as Dot<B>>::Output
    where
        ArrayRef<A, D>: Dot<B, Output: Outcome>,
    {
        let value = Dot::dot(self, other);
        let source = value.shadow(cx, product(cx, (self, this), (other.array(), that)));
        (value, source)
    }
}
