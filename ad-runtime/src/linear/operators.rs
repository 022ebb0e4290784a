//! The operators of matrices, and their sums.

use super::grid::Layout;
use super::pointwise::{fixed, made, scalar};
use crate::formula::{Combine, terms};
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Neg, Sub};
use crate::rules::Accumulate;
use crate::shadow::{Cx, Shadow, Source, Tie};
use nalgebra::{Dim, Matrix, RawStorage};
use std::borrow::Borrow;
use std::iter::Sum;

terms!([T, R: Dim, C: Dim, S: RawStorage<T, R, C>] Matrix<T, R, C, S>, settle;);
terms!(@scaled [T, R: Dim, C: Dim, S: RawStorage<T, R, C>] Matrix<T, R, C, S>);

/// A view keeps its slots, which are its parent's.
fn settle<'t, M: Mode, T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
    cx: Cx<'t, M>,
    old: Source<'t, M>,
    new: Source<'t, M>,
) -> Source<'t, M> {
    if Layout::of(matrix).is_packed() && !matches!(old.shadow.link.get(), Some((Tie::ViewMut, _))) {
        return new;
    }
    let home = cx.home(Shadow::linked(old.shadow.link));
    cx.grid_mut(matrix, Source::linked(home.place())).assign(new);
    Source::linked(home.link())
}

macro_rules! operators {
    ($([$($generics:tt)*] $left:ty, $right:ty: $($operator:ident)* = $rule:tt;)*) => {
        $(operators!(@each [$($generics)*] $left, $right, $rule, $($operator)*);)*
    };
    (@each $generics:tt $left:ty, $right:ty, $rule:tt, $($operator:ident)*) => {
        $(operators!(@one $generics $left, $right, $operator, $rule);)*
    };
    (@one [$($generics:tt)*] $left:ty, $right:ty, $operator:ident,
        {|$op:pat_param, $cx:ident, $a:ident, $b:pat_param, $sources:pat_param| $source:expr}) => {
        impl<T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>, $($generics)*>
            Combine<$operator, $right> for $left
        {
            #[inline]
            fn combine<'t, M: Mode>(&self, $b: &$right, $cx: Cx<'t, M>, $sources: [Source<'t, M>; 2])
                -> Source<'t, M> {
                let ($op, $a) = ($operator, self);
                $source
            }
        }
    };
}

operators! {
    [R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>] Matrix<T, R, C, S>, Matrix<T, R2, C2, S2>: Add Sub = {
        |operator, cx, a, b, [left, right]| {
            cx.pointwise(operator, a.len(), cx.grid(a, left).linear(), cx.grid(b, right).linear())
        }
    };
    [R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>] Matrix<T, R, C, S>, Matrix<T, R2, C2, S2>: Mul = {
        |_, cx, a, b, [left, right]| cx.product((a, left), false, (b, right))
    };
    [] Matrix<T, R, C, S>, f64: Mul Div = {
        |operator, cx, a, b, [left, right]| {
            cx.pointwise(operator, a.len(), cx.stream(a, left), scalar(*b, right))
        }
    };
    [] Matrix<T, R, C, S>, f64: Neg = {
        |operator, cx, a, _, [left, _]| cx.pointwise(operator, a.len(), cx.grid(a, left).linear(), fixed(0.0))
    };
    [] f64, Matrix<T, R, C, S>: Mul = {
        |operator, cx, a, b, [left, right]| {
            cx.pointwise(operator, b.len(), scalar(*a, left), cx.stream(b, right))
        }
    };
}

#[diagnostic::do_not_recommend]
impl<T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>, A: Borrow<Self>> Accumulate<Add, A>
    for Matrix<T, R, C, S>
where
    Self: Sum<A>,
{
    fn accumulate<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> Pair<'t, M, Self> {
        let mut total = Source::CONSTANT;
        let terms = pairs.map(|(term, source)| {
            let grid = cx.grid(term.borrow(), source);
            total = cx.pointwise(Add, grid.layout.len(), made(total), grid.linear());
            term
        });
        (terms.sum(), total)
    }
}
