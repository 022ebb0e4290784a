//! Matrices of complex numbers, by way of the rules of real ones.
//!
//! In its *tall* form a matrix has each entry's imaginary part below its real one. In its *square*
//! form each entry is the block `[re, -im; im, re]`. A square form times a tall one is the tall form
//! of the product, and the even columns of a square form are the tall one.
#![allow(dead_code, reason = "most blocks here have a `How` that nothing imports")]

use super::Float;
use super::algebra::{CommonAlgebraHow, CommonAnalysisHow, TraceHow};
use super::decompositions::{InvertHow, LuSolveHow, PivotHow};
use super::dense::{Analytic, Lu, Node, Plain, Solver};
use super::functions::MatrixFunctionHow;
use super::grid::Layout;
use super::pointwise::{fixed, made};
use crate::formula::{Combine, formula};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Neg, Sub};
use crate::rules::parts::{gather, optional};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use nalgebra::allocator::{Allocator, SameShapeAllocator};
use nalgebra::constraint::*;
use nalgebra::*;

/// A real form of a complex matrix.
struct Form<'t, M: Mode> {
    cx: Cx<'t, M>,
    values: Plain,
    source: Source<'t, M>,
}

fn tall<'t, M: Mode, T: Primitive, R: Dim, C: Dim>(
    cx: Cx<'t, M>,
    matrix: &Matrix<Complex<T>, R, C, impl RawStorage<Complex<T>, R, C>>,
    source: Source<'t, M>,
) -> Form<'t, M> {
    let (grid, (rows, columns)) = (cx.grid(matrix, source), matrix.shape());
    let parts = matrix.iter().flat_map(|entry| [entry.re.number(), entry.im.number()]);
    let source = match grid.first {
        None => Source::CONSTANT,
        Some(_) => cx.matrix((2 * rows, columns), |i, j| grid.get(i / 2, j).part(i % 2)),
    };
    Form { cx, values: Plain::from_iterator(2 * rows, columns, parts), source }
}

fn number<'t, M: Mode, T: Primitive>(
    cx: Cx<'t, M>,
    z: &Complex<T>,
    source: Source<'t, M>,
) -> Form<'t, M> {
    tall(cx, &Matrix1::new(*z), gather(cx, [source.resolved()]))
}

/// The shadow of a matrix of `len` entries, from that of its tall form.
fn entries<'t, M: Mode>(cx: Cx<'t, M>, tall: Source<'t, M>, len: usize) -> Source<'t, M> {
    cx.matrix((len, 1), |index, _| gather(cx, [tall.part(2 * index), tall.part(2 * index + 1)]))
}

impl<'t, M: Mode> Form<'t, M> {
    fn negated(&self) -> Source<'t, M> {
        self.cx.pointwise(Neg, self.values.len(), made(self.source), fixed(0.0))
    }

    fn square(&self) -> Self {
        let (rows, negated) = (self.values.nrows(), self.negated());
        let origin = |i: usize, j: usize| ((i ^ (j % 2)) + j / 2 * rows, j % 2 > i % 2);
        let values = Plain::from_fn(rows, 2 * self.values.ncols(), |i, j| match origin(i, j) {
            (index, true) => -self.values[index],
            (index, false) => self.values[index],
        });
        let source = self.cx.matrix(values.shape(), |i, j| match origin(i, j) {
            (index, true) => negated.part(index),
            (index, false) => self.source.part(index),
        });
        Form { values, source, ..*self }
    }

    /// The tall form of the same entries in another shape.
    fn reshaped(self, rows: usize, columns: usize) -> Self {
        Form { values: self.values.reshape_generic(Dyn(2 * rows), Dyn(columns)), ..self }
    }

    fn row(self) -> Self {
        let len = self.values.len() / 2;
        self.reshaped(1, len)
    }

    fn column(self) -> Self {
        let len = self.values.len() / 2;
        self.reshaped(len, 1)
    }

    fn pair(&self) -> (&Plain, Source<'t, M>) {
        (&self.values, self.source)
    }

    fn node(&self) -> Node<'t, M> {
        self.cx.node(&self.values, self.source)
    }

    /// The shadow of the complex product of two tall forms, the first maybe as its adjoint.
    fn times(&self, is_adjoint: bool, other: &Self) -> Source<'t, M> {
        let left = self.square();
        let rows = if is_adjoint { left.values.ncols() } else { left.values.nrows() };
        let product = self.cx.product(left.pair(), is_adjoint, other.pair());
        entries(self.cx, product, rows / 2 * other.values.ncols())
    }

    /// The shadow of the complex solution for the tall form `b`.
    fn solve(&self, b: &Self) -> Source<'t, M> {
        let a = self.square();
        let solver = Solver::Lu(Lu::of(&a.values.clone().lu()));
        let solution = self.cx.solve(solver, false, &a.node(), &b.node());
        entries(self.cx, solution.source(self.cx), b.values.len() / 2)
    }

    fn inverse(&self) -> Source<'t, M> {
        let len = self.values.ncols();
        let values = Plain::from_fn(2 * len, len, |i, j| f64::from(i == 2 * j));
        self.solve(&Form { values, source: Source::CONSTANT, ..*self })
    }

    fn analytic(&self, function: Analytic) -> Source<'t, M> {
        let (cx, a, len) = (self.cx, self.square(), self.values.ncols());
        // The rule never looks at the result.
        let result = cx.analytic(function, &a.node(), a.values.clone());
        let even = cx.grid(&a.values, result).select((2 * len, len), |i, j| Some((i, 2 * j)));
        entries(cx, even, len * len)
    }

    fn total(self) -> Source<'t, M> {
        let row = self.row();
        let ones = DVector::from_element(row.values.ncols(), 1.0);
        row.cx.product(row.pair(), false, (&ones, Source::CONSTANT))
    }
}

/// The shadow of a matrix whose every entry has one of its own.
fn each<'t, M: Mode>(
    cx: Cx<'t, M>,
    (rows, columns): (usize, usize),
    entry: impl Fn(usize, usize) -> Source<'t, M>,
) -> Source<'t, M> {
    let layout = Layout::packed(rows, columns);
    let made = Vec::from_iter(
        (0..layout.len()).map(|index| layout.position(index)).map(|(i, j)| entry(i, j)),
    );
    cx.matrix((rows, columns), |i, j| made[layout.offset(i, j)])
}

macro_rules! operators {
    ($([$($generics:tt)*] $left:ty, $right:ty: $operator:ident =
        |$cx:ident, $a:ident, $b:pat_param, $sources:pat_param| $source:expr;)*) => {$(
        impl<T: Primitive, R: Dim, C: Dim, S: RawStorage<Complex<T>, R, C>, $($generics)*>
            Combine<$operator, $right> for $left
        {
            fn combine<'t, M: Mode>(&self, $b: &$right, $cx: Cx<'t, M>, $sources: [Source<'t, M>; 2]) -> Source<'t, M> {
                let $a = self;
                $source
            }
        }
    )*};
}

type Of<T, R, C, S> = Matrix<Complex<T>, R, C, S>;

operators! {
    [R2: Dim, C2: Dim, S2: RawStorage<Complex<T>, R2, C2>] Of<T, R, C, S>, Of<T, R2, C2, S2>: Add = |cx, a, b, [left, right]| {
        let (left, right) = (made(tall(cx, a, left).source), made(tall(cx, b, right).source));
        entries(cx, cx.pointwise(Add, 2 * a.len(), left, right), a.len())
    };
    [R2: Dim, C2: Dim, S2: RawStorage<Complex<T>, R2, C2>] Of<T, R, C, S>, Of<T, R2, C2, S2>: Sub = |cx, a, b, [left, right]| {
        let (left, right) = (made(tall(cx, a, left).source), made(tall(cx, b, right).source));
        entries(cx, cx.pointwise(Sub, 2 * a.len(), left, right), a.len())
    };
    [R2: Dim, C2: Dim, S2: RawStorage<Complex<T>, R2, C2>] Of<T, R, C, S>, Of<T, R2, C2, S2>: Mul =
        |cx, a, b, [left, right]| tall(cx, a, left).times(false, &tall(cx, b, right));
    [] Of<T, R, C, S>, f64: Neg = |cx, a, _, [left, _]| entries(cx, tall(cx, a, left).negated(), a.len());
    [] Of<T, R, C, S>, Complex<T>: Mul =
        |cx, a, b, [left, right]| number(cx, b, right).times(false, &tall(cx, a, left).row());
    [] Of<T, R, C, S>, Complex<T>: Div = |cx, a, b, [left, right]| {
        let grid = cx.grid(a, left);
        each(cx, a.shape(), |i, j| Combine::<Div, _>::combine(&a[(i, j)], b, cx, [grid.get(i, j), right]))
    };
}

#[rules(ComplexMatrix)]
impl<T: Float, R: Dim, C: Dim, S: Storage<Complex<T>, R, C>> Matrix<Complex<T>, R, C, S> {
    fn conjugate(&self, [this]: Sources) -> OMatrix<Complex<T>, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let grid = cx.grid(self, this);
        let conjugate = |i, j| formula!(cx, |at| at.lift(&self[(i, j)], grid.get(i, j)).conj());
        (self.conjugate(), each(cx, self.shape(), conjugate))
    }

    fn dotc<R2: Dim, C2: Dim, S2: RawStorage<Complex<T>, R2, C2>>(
        &self,
        other: &Of<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> Complex<T>
    where
        ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>,
    {
        (
            self.dotc(other),
            tall(cx, self, this).column().times(true, &tall(cx, other, that).column()).part(0),
        )
    }

    fn ad_mul<R2: Dim, C2: Dim, S2: Storage<Complex<T>, R2, C2>>(
        &self,
        other: &Of<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> OMatrix<Complex<T>, C, C2>
    where
        DefaultAllocator: Allocator<C, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
    {
        (self.ad_mul(other), tall(cx, self, this).times(true, &tall(cx, other, that)))
    }
}

// Entries whose type is still being inferred have to find the real rule, and not two. So a method
// that both kinds have shares its `How`, and lookup reaches the rule below one `&` later.
impl<T: Float, R, C, S> CommonAlgebraHow for Of<T, R, C, S> {}
impl<T: Float, R, C, S> CommonAnalysisHow for Of<T, R, C, S> {}
impl<T: Float, D, S> TraceHow for Of<T, D, D, S> {}
impl<T: Float, D, S> MatrixFunctionHow for Of<T, D, D, S> {}
impl<T: Float, D, S> InvertHow for Of<T, D, D, S> {}
impl<T: Float, D, S> PivotHow for Of<T, D, D, S> {}
impl<T: Float, D: DimMin<D, Output = D>> LuSolveHow for LU<Complex<T>, D, D> where
    DefaultAllocator: Allocator<D, D> + Allocator<D>
{
}

#[rules(Algebra)]
impl<T: Float, R: Dim, C: Dim, S: Storage<Complex<T>, R, C>> &Matrix<Complex<T>, R, C, S> {
    fn adjoint(&self, [this]: Sources) -> OMatrix<Complex<T>, C, R>
    where
        DefaultAllocator: Allocator<C, R>,
    {
        let grid = cx.grid(self, this);
        let conjugate = |j, i| formula!(cx, |at| at.lift(&self[(i, j)], grid.get(i, j)).conj());
        (self.adjoint(), each(cx, (self.ncols(), self.nrows()), conjugate))
    }

    fn norm(&self, [this]: Sources) -> T {
        let parts = tall(cx, self, this);
        (self.norm(), cx.norm(&parts.values, parts.source).1)
    }

    fn norm_squared(&self, [this]: Sources) -> T {
        let parts = tall(cx, self, this);

        (self.norm_squared(), cx.squares(2 * self.len(), cx.stream(&parts.values, parts.source)))
    }

    fn normalize(&self, [this]: Sources) -> OMatrix<Complex<T>, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let parts = tall(cx, self, this);
        (self.normalize(), entries(cx, cx.normalised(&parts.values, parts.source)[0], self.len()))
    }

    fn scale(&self, factor: T, [this, that]: Sources) -> OMatrix<Complex<T>, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let parts = tall(cx, self, this);
        let scaled =
            Combine::<Mul, f64>::combine(&parts.values, &factor.number(), cx, [parts.source, that]);
        (self.scale(factor), entries(cx, scaled, self.len()))
    }

    fn sum(&self, [this]: Sources) -> Complex<T> {
        (self.sum(), tall(cx, self, this).total())
    }

    fn dot<R2: Dim, C2: Dim, S2: RawStorage<Complex<T>, R2, C2>>(
        &self,
        other: &Of<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> Complex<T>
    where
        ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>,
    {
        (
            self.dot(other),
            tall(cx, self, this).row().times(false, &tall(cx, other, that).column()).part(0),
        )
    }

    fn component_mul<R2: Dim, C2: Dim, S2: Storage<Complex<T>, R2, C2>>(
        &self,
        other: &Of<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> MatrixSum<Complex<T>, R, C, R2, C2>
    where
        DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let (a, b) = (cx.grid(self, this), cx.grid(other, that));
        let product = |i, j| {
            Combine::<Mul, _>::combine(
                &self[(i, j)],
                &other[(i, j)],
                cx,
                [a.get(i, j), b.get(i, j)],
            )
        };
        (self.component_mul(other), each(cx, self.shape(), product))
    }

    fn kronecker<R2: Dim, C2: Dim, S2: Storage<Complex<T>, R2, C2>>(
        &self,
        other: &Of<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> OMatrix<Complex<T>, DimProd<R, R2>, DimProd<C, C2>>
    where
        R: DimMul<R2>,
        C: DimMul<C2>,
        DefaultAllocator: Allocator<DimProd<R, R2>, DimProd<C, C2>>,
    {
        let (value, a, b) = (self.kronecker(other), cx.grid(self, this), cx.grid(other, that));
        let source = each(cx, value.shape(), |i, j| {
            let (rows, columns) = other.shape();
            let (outer, inner) = ((i / rows, j / columns), (i % rows, j % columns));
            let sources = [a.get(outer.0, outer.1), b.get(inner.0, inner.1)];
            Combine::<Mul, _>::combine(&self[outer], &other[inner], cx, sources)
        });
        (value, source)
    }
}

#[rules(Square)]
impl<T: Float, D: DimMin<D, Output = D>, S: Storage<Complex<T>, D, D>> Matrix<Complex<T>, D, D, S>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn try_inverse(&self, [this]: Sources) -> Option<OMatrix<Complex<T>, D, D>> {
        optional(cx, self.clone_owned().try_inverse(), || tall(cx, self, this).inverse())
    }

    fn lu(&self, [this]: Sources) -> LU<Complex<T>, D, D> {
        (self.clone_owned().lu(), cx.grid(self, this).copy())
    }
}

#[rules(Function)]
impl<T: Float, D: DimMin<D, Output = D>, S: Storage<Complex<T>, D, D>> &Matrix<Complex<T>, D, D, S>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn trace(&self, [this]: Sources) -> Complex<T> {
        let diagonal = cx.grid(self, this).select((self.nrows(), 1), |i, _| Some((i, i)));
        (self.trace(), tall(cx, &self.diagonal(), diagonal).total())
    }

    fn exp(&self, [this]: Sources) -> OMatrix<Complex<T>, D, D> {
        (self.clone_owned().exp(), tall(cx, self, this).analytic(Analytic::Exp))
    }

    fn pow(&self, exponent: u32, [this, _]: Sources) -> OMatrix<Complex<T>, D, D> {
        (self.clone_owned().pow(exponent), tall(cx, self, this).analytic(Analytic::Power(exponent)))
    }
}

#[rules(Lu)]
impl<T: Float, D: DimMin<D, Output = D>> &LU<Complex<T>, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn solve<R2: Dim, C2: Dim, S2: Storage<Complex<T>, R2, C2>>(
        &self,
        b: &Of<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> Option<OMatrix<Complex<T>, R2, C2>>
    where
        DefaultAllocator: Allocator<R2, C2>,
        ShapeConstraint: SameNumberOfRows<R2, D>,
    {
        optional(cx, self.solve(b), || tall(cx, &factorised(self), this).solve(&tall(cx, b, that)))
    }

    fn try_inverse(&self, [this]: Sources) -> Option<OMatrix<Complex<T>, D, D>> {
        optional(cx, self.try_inverse(), || tall(cx, &factorised(self), this).inverse())
    }
}

/// The matrix that these are the factors of.
fn factorised<T: ComplexField, D: DimMin<D, Output = D>>(lu: &LU<T, D, D>) -> OMatrix<T, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let mut matrix = lu.l() * lu.u();
    lu.p().inv_permute_rows(&mut matrix);
    matrix
}
