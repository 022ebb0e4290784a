//! Solves, inverses, determinants, and the triangular factorisations.
//!
//! A `Cholesky` has the shadow of its `L`. An `LU` and a `QR` have that of the matrix itself, so that
//! a solve costs no more than it has to.

use super::dense::*;
use super::pointwise::{Stream, entries, fixed, made};
use super::small_factors::Entries;
use super::{Field, small_inverse};
use crate::formula::{Lifted, constructors, formula};
use crate::mode::Mode;
use crate::real::slopes;
use crate::rules::parts::{constant, gather, lent, optional, taken};
use crate::shadow::{Cx, Source};
use crate::structure::carriers;
use crate::tangent::inactive;
use ad_macros::rules;
use nalgebra::allocator::{Allocator, Reallocator};
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::*;

type Least<R, C> = DimMinimum<R, C>;

carriers! {
    [T: SimdComplexField, D: Dim] Cholesky<T, D> where [DefaultAllocator: Allocator<D, D>],
    [T: ComplexField, R: DimMin<C>, C: Dim] LU<T, R, C> where [DefaultAllocator: Allocator<R, C> + Allocator<Least<R, C>>],
    [T: ComplexField, R: DimMin<C>, C: Dim] QR<T, R, C> where [DefaultAllocator: Allocator<R, C> + Allocator<Least<R, C>>],
}

inactive!([D: Dim] PermutationSequence<D> where [DefaultAllocator: Allocator<D>]);

impl<'t, M: Mode> Cx<'t, M> {
    pub(super) fn solve(
        self,
        solver: Solver,
        is_transposed: bool,
        a: &Node<'t, M>,
        b: &Node<'t, M>,
    ) -> Node<'t, M> {
        let rule = Solve { solver, is_transposed };
        let value = rule.value(b.numbers.value());
        let [x] = self.by_rule(rule, [a, b], [value]);
        x
    }

    /// Divides `b` by one triangle of `a`, once for each flag. It is transposed where that is set.
    fn solve_triangular<T: Field, D: Dim, R: Dim, C: Dim>(
        self,
        (part, turns): (Triangle, &[bool]),
        (a, this): (&Matrix<T, D, D, impl RawStorage<T, D, D>>, Source<'t, M>),
        (b, that): (&Matrix<T, R, C, impl RawStorage<T, R, C>>, Source<'t, M>),
    ) -> Source<'t, M> {
        if small_inverse::is_small::<M>(a.nrows().max(b.ncols())) {
            let (a, b) = (Entries::of(self, a, this), Entries::of(self, b, that));
            return turns.iter().fold(b, |b, &turn| a.solve(self, part, turn, b)).source(self);
        }
        let (a, b) = (self.node(a, this), self.node(b, that));
        let solver = || Solver::Triangular(a.numbers.clone(), part);
        turns.iter().fold(b, |b, &turn| self.solve(solver(), turn, &a, &b)).source(self)
    }

    /// The `Option` of an inverse, which serves as the factors of `a`.
    pub(super) fn inverse<T: Field, D: Dim>(
        self,
        inverse: Option<OMatrix<T, D, D>>,
        a: Source<'t, M>,
    ) -> (Option<OMatrix<T, D, D>>, Source<'t, M>)
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let Some(inverse) = inverse else { return constant(None) };
        if small_inverse::is_small::<M>(inverse.nrows()) {
            let source = small_inverse::inverse(self.grid(&inverse, a), |at| inverse[at].number());
            return (Some(inverse), gather(self, [source]));
        }
        // The rule reads only the tangents of `a`, so any matrix of its shape serves.
        let (a, value) = (self.node(&inverse, a), widened(&inverse));
        let rule = Solve { solver: Solver::Inverse(value.clone()), is_transposed: false };
        let [x] = self.by_rule(rule, [&a, &identity(inverse.nrows())], [value]);
        (Some(inverse), gather(self, [x.source(self)]))
    }

    pub(super) fn determinant<T: Field>(
        self,
        rule: Determinant,
        a: &Node<'t, M>,
        value: T,
    ) -> (T, Source<'t, M>) {
        let [determinant] = self.by_rule(rule, [a], [Plain::from_element(1, 1, value.number())]);
        (value, determinant.source(self).part(0))
    }

    fn cholesky<T: Field, D: Dim>(
        self,
        a: OMatrix<T, D, D>,
        source: Source<'t, M>,
    ) -> (Option<Cholesky<T, D>>, Source<'t, M>)
    where
        DefaultAllocator: Allocator<D, D>,
    {
        if small_inverse::is_small::<M>(a.nrows()) {
            let entries = Entries::of(self, &a, source);
            let Some(factor) = a.cholesky() else { return constant(None) };
            let l = entries.cholesky(self, |at| factor.l_dirty()[at].number());
            return (Some(factor), gather(self, [l.source(self)]));
        }
        let node = self.node(&a, source);
        let Some(factor) = a.cholesky() else { return constant(None) };
        let [l] = self.by_rule(CholeskyFactor, [&node], [widened(&factor.l())]);
        (Some(factor), gather(self, [l.source(self)]))
    }
}

/// The solves by `L` and by its transpose.
const BY_CHOLESKY: (Triangle, &[bool]) = (Triangle::Lower, &[false, true]);

fn identity<'t, M: Mode>(len: usize) -> Node<'t, M> {
    Node::constant(Plain::identity(len, len))
}

macro_rules! triangular {
    ($($name:ident: $part:ident, $is_transposed:literal;)*) => {
        #[rules(Triangular)]
        impl<T: Field, D: Dim, S: Storage<T, D, D>> Matrix<T, D, D, S> {$(
            fn $name<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(&self, b: &Matrix<T, R2, C2, S2>, [this, that]: Sources) -> Option<OMatrix<T, R2, C2>>
            where
                DefaultAllocator: Allocator<R2, C2>,
                ShapeConstraint: SameNumberOfRows<R2, D>,
            {
                optional(cx, self.$name(b), || {
                    cx.solve_triangular((Triangle::$part, &[$is_transposed]), (self, this), (b, that))
                })
            }
        )*}
    };
}

triangular! {
    solve_lower_triangular: Lower, false;
    solve_upper_triangular: Upper, false;
    tr_solve_lower_triangular: Lower, true;
    tr_solve_upper_triangular: Upper, true;
}

#[rules(Square)]
impl<T: Field, D: Dim, S: Storage<T, D, D>> Matrix<T, D, D, S> {
    // After a failure the matrix holds garbage, and so do its tangents.
    fn try_inverse_mut(&mut self, [this]: Sources) -> bool
    where
        S: StorageMut<T, D, D>,
        DefaultAllocator: Allocator<D, D>,
    {
        let (a, is_inverted) = (cx.grid(self, this).copy(), self.try_inverse_mut());
        if is_inverted {
            cx.grid_mut(self, this).assign(cx.inverse(Some(self.clone_owned()), a).1.part(0));
        }
        constant(is_inverted)
    }

    fn determinant(&self, [this]: Sources) -> T
    where
        D: DimMin<D, Output = D>,
        DefaultAllocator: Allocator<D, D> + Allocator<D>,
    {
        let (value, grid, len) = (self.determinant(), cx.grid(self, this), self.nrows());
        if len <= 3 {
            let source = formula!(cx, |at| {
                let entry = |i: usize, j: usize| {
                    if i.max(j) < len {
                        at.lift(&self[(i, j)], grid.get(i, j))
                    } else {
                        Lifted::of(f64::from(i == j))
                    }
                };
                let [a, b, c] = [0, 1, 2].map(|i| Vector3::from_fn(|j, _| entry(i, j)));
                a.dot(&b.cross(&c))
            });
            (value, source)
        } else {
            let a = cx.node(self, this);
            let (rule, output) = Determinant::of(a.numbers.value());
            (value, cx.determinant(rule, &a, output).1)
        }
    }

    fn cholesky(self, [this]: Sources) -> Option<Cholesky<T, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let grid = cx.grid(&self, this);
        cx.cholesky(self.into_owned(), if grid.layout.is_packed() { this } else { grid.copy() })
    }
}

// Complex matrices have these too.
#[rules(Invert)]
impl<T: Field, D: Dim, S: Storage<T, D, D>> Matrix<T, D, D, S> {
    fn try_inverse(self, [this]: Sources) -> Option<OMatrix<T, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let a = cx.grid(&self, this).copy();
        cx.inverse(self.try_inverse(), a)
    }
}

#[rules(Factorise)]
impl<T: Field, R: DimMin<C>, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    fn qr(self, [this]: Sources) -> QR<T, R, C>
    where
        DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<Least<R, C>>,
    {
        let source = cx.grid(&self, this).copy();
        (self.qr(), source)
    }
}

// Complex matrices have these too.
#[rules(Pivot)]
impl<T: Field, R: DimMin<C>, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    fn lu(self, [this]: Sources) -> LU<T, R, C>
    where
        DefaultAllocator: Allocator<R, C> + Allocator<Least<R, C>>,
    {
        let source = cx.grid(&self, this).copy();
        (self.lu(), source)
    }
}

constructors! {
    [T: Field, D: Dim] Cholesky<T, D> {
        fn new[S](matrix: Matrix<T, D, D, S>) -> Option<Self> where [DefaultAllocator: Allocator<D, D, Buffer<T> = S>, S: RawStorage<T, D, D>] = pair {
            |cx, sources| cx.cholesky(matrix, sources[0])
        };
    }
    [T: Field, R: DimMin<C>, C: Dim] LU<T, R, C> {
        fn new[S](matrix: Matrix<T, R, C, S>) -> Self where [DefaultAllocator: Allocator<R, C, Buffer<T> = S> + Allocator<Least<R, C>>] = {
            |_, sources| sources[0]
        };
    }
    [T: Field, R: DimMin<C>, C: Dim] QR<T, R, C> {
        fn new[S](matrix: Matrix<T, R, C, S>) -> Self where [DefaultAllocator: Allocator<R, C, Buffer<T> = S> + Allocator<R> + Allocator<Least<R, C>>] = {
            |_, sources| sources[0]
        };
    }
}

#[rules(Cholesky)]
impl<T: Field, D: Dim> Cholesky<T, D>
where
    DefaultAllocator: Allocator<D, D>,
{
    fn l(&self, [this]: Sources) -> OMatrix<T, D, D> {
        (self.l(), lower_triangle(cx, self, this))
    }

    fn unpack(self, [this]: Sources) -> OMatrix<T, D, D> {
        let source = lower_triangle(cx, &self, this);
        (self.unpack(), source)
    }

    fn l_dirty(&self, [this]: Sources) -> &OMatrix<T, D, D> {
        (self.l_dirty(), lent(this))
    }

    fn unpack_dirty(self, [this]: Sources) -> OMatrix<T, D, D> {
        (self.unpack_dirty(), taken(this))
    }

    fn solve<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        b: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> OMatrix<T, R2, C2>
    where
        DefaultAllocator: Allocator<R2, C2>,
        ShapeConstraint: SameNumberOfRows<R2, D>,
    {
        (self.solve(b), cx.solve_triangular(BY_CHOLESKY, (self.l_dirty(), this), (b, that)))
    }

    fn solve_mut<R2: Dim, C2: Dim, S2: StorageMut<T, R2, C2>>(
        &self,
        b: &mut Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R2, D>,
    {
        let solution = cx.solve_triangular(BY_CHOLESKY, (self.l_dirty(), this), (b, that));
        self.solve_mut(b);
        cx.grid_mut(b, that).assign(solution);
        constant(())
    }

    fn inverse(&self, [this]: Sources) -> OMatrix<T, D, D> {
        let (l, (rows, columns)) = (self.l_dirty(), self.l_dirty().shape_generic());
        let identity = OMatrix::identity_generic(rows, columns);
        (self.inverse(), cx.solve_triangular(BY_CHOLESKY, (l, this), (&identity, Source::CONSTANT)))
    }

    fn ln_determinant(&self, [this]: Sources) -> T {
        (self.ln_determinant(), ln_determinant(cx, self.l_dirty(), this))
    }

    fn determinant(&self, [this]: Sources) -> T {
        let (logarithm, source) = (self.ln_determinant(), ln_determinant(cx, self.l_dirty(), this));
        (self.determinant(), formula!(cx, |at| at.lift(&logarithm, source).exp()))
    }
}

/// Where the factor is an operator's point, the entries above its diagonal have tangents too.
fn lower_triangle<'t, M: Mode, T: Field, D: Dim>(
    cx: Cx<'t, M>,
    factor: &Cholesky<T, D>,
    source: Source<'t, M>,
) -> Source<'t, M>
where
    DefaultAllocator: Allocator<D, D>,
{
    let l = factor.l_dirty();
    cx.grid(l, source).select(l.shape(), |i, j| (i >= j).then_some((i, j)))
}

fn ln_determinant<'t, M: Mode, T: Field, D: Dim>(
    cx: Cx<'t, M>,
    l: &Matrix<T, D, D, impl RawStorage<T, D, D>>,
    source: Source<'t, M>,
) -> Source<'t, M> {
    let len = l.nrows();
    let shadows = made(cx.grid(l, source).select((len, 1), |i, _| Some((i, i)))).shadows;
    let diagonal = Stream { values: (0..len).map(|i| l[(i, i)].number()), shadows };
    let logarithms = cx.paired(slopes::log, true, len, diagonal, fixed(std::f64::consts::E));
    cx.weighted_sum(entries(logarithms), 2.0)
}

/// Our copy of an `LU`, and its matrix.
fn lu_of<'t, M: Mode, T: Field, R: DimMin<C>, C: Dim>(
    cx: Cx<'t, M>,
    lu: &LU<T, R, C>,
    source: Source<'t, M>,
) -> (Lu, Node<'t, M>)
where
    DefaultAllocator: Allocator<R, C> + Allocator<Least<R, C>>,
{
    // No rule reads the matrix's value, so the packed factors stand in for it.
    let a = cx.node(lu.lu_internal(), source);
    let mut order = DVector::from_fn(lu.lu_internal().nrows(), |i, _| i);
    lu.p().permute_rows(&mut order);
    (Lu { packed: a.numbers.constant(), order: order.data.into() }, a)
}

/// The shadows of `L` and `U`.
fn lu_factors<'t, M: Mode, T: Field, R: DimMin<C>, C: Dim>(
    cx: Cx<'t, M>,
    lu: &LU<T, R, C>,
    source: Source<'t, M>,
) -> [Source<'t, M>; 2]
where
    DefaultAllocator: Allocator<R, C> + Allocator<Least<R, C>>,
{
    let ((factors, a), (rows, columns)) = (lu_of(cx, lu, source), lu.lu_internal().shape());
    let [packed] = cx.by_rule(LuFactors(factors), [&a], [widened(lu.lu_internal())]);
    let (grid, rank) = (cx.grid(lu.lu_internal(), packed.source(cx)), rows.min(columns));
    [
        grid.select((rows, rank), |i, j| (i > j).then_some((i, j))),
        grid.select((rank, columns), |i, j| (i <= j).then_some((i, j))),
    ]
}

#[rules(Lu)]
impl<T: Field, R: DimMin<C>, C: Dim> LU<T, R, C>
where
    DefaultAllocator: Allocator<R, C> + Allocator<Least<R, C>>,
{
    fn l(&self, [this]: Sources) -> OMatrix<T, R, Least<R, C>>
    where
        DefaultAllocator: Allocator<R, Least<R, C>>,
    {
        (self.l(), lu_factors(cx, self, this)[0])
    }

    fn u(&self, [this]: Sources) -> OMatrix<T, Least<R, C>, C>
    where
        DefaultAllocator: Allocator<Least<R, C>, C>,
    {
        (self.u(), lu_factors(cx, self, this)[1])
    }

    fn unpack(
        self,
        [this]: Sources,
    ) -> (PermutationSequence<Least<R, C>>, OMatrix<T, R, Least<R, C>>, OMatrix<T, Least<R, C>, C>)
    where
        DefaultAllocator: Allocator<R, Least<R, C>>
            + Allocator<Least<R, C>, C>
            + Reallocator<T, R, C, R, Least<R, C>>,
    {
        let [l, u] = lu_factors(cx, &self, this);
        (self.unpack(), gather(cx, [Source::CONSTANT, l, u]))
    }
}

#[rules(SquareLu)]
impl<T: Field, D: DimMin<D, Output = D>> LU<T, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn solve_mut<R2: Dim, C2: Dim, S2: StorageMut<T, R2, C2>>(
        &self,
        b: &mut Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> bool
    where
        ShapeConstraint: SameNumberOfRows<R2, D>,
    {
        let ((factors, a), given, is_solved) =
            (lu_of(cx, self, this), cx.node(b, that), self.solve_mut(b));
        // After a failure `b` holds garbage, and so do its tangents.
        let solution = cx.solve(Solver::Lu(factors), false, &a, &given).source(cx);
        cx.grid_mut(b, that).assign(solution);
        constant(is_solved)
    }

    fn determinant(&self, [this]: Sources) -> T {
        let (factors, a) = lu_of(cx, self, this);
        cx.determinant(Determinant(Solver::Lu(factors)), &a, self.determinant())
    }
}

// Complex matrices have these too.
#[rules(LuSolve)]
impl<T: Field, D: DimMin<D, Output = D>> LU<T, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn solve<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        b: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> Option<OMatrix<T, R2, C2>>
    where
        DefaultAllocator: Allocator<R2, C2>,
        ShapeConstraint: SameNumberOfRows<R2, D>,
    {
        optional(cx, self.solve(b), || {
            let (factors, a) = lu_of(cx, self, this);
            cx.solve(Solver::Lu(factors), false, &a, &cx.node(b, that)).source(cx)
        })
    }

    fn try_inverse(&self, [this]: Sources) -> Option<OMatrix<T, D, D>> {
        cx.inverse(self.try_inverse(), this)
    }
}

/// The shadows of `Q` and `R`.
fn qr_factors<'t, M: Mode, T: Field, R: DimMin<C>, C: Dim>(
    cx: Cx<'t, M>,
    qr: &QR<T, R, C>,
    source: Source<'t, M>,
) -> [Source<'t, M>; 2]
where
    DefaultAllocator: Allocator<R, C>
        + Allocator<R>
        + Allocator<Least<R, C>>
        + Allocator<R, Least<R, C>>
        + Allocator<Least<R, C>, C>,
{
    let factors = cx.by_rule(
        QrFactors,
        [&cx.node(qr.qr_internal(), source)],
        [widened(&qr.q()), widened(&qr.r())],
    );
    factors.map(|factor| factor.source(cx))
}

#[rules(Qr)]
impl<T: Field, R: DimMin<C>, C: Dim> QR<T, R, C>
where
    DefaultAllocator: Allocator<R, C>
        + Allocator<R>
        + Allocator<Least<R, C>>
        + Allocator<R, Least<R, C>>
        + Allocator<Least<R, C>, C>,
{
    fn q(&self, [this]: Sources) -> OMatrix<T, R, Least<R, C>> {
        (self.q(), qr_factors(cx, self, this)[0])
    }

    fn r(&self, [this]: Sources) -> OMatrix<T, Least<R, C>, C> {
        (self.r(), qr_factors(cx, self, this)[1])
    }

    fn unpack_r(&self, [this]: Sources) -> OMatrix<T, Least<R, C>, C> {
        (self.r(), qr_factors(cx, self, this)[1])
    }

    fn unpack(&self, [this]: Sources) -> (OMatrix<T, R, Least<R, C>>, OMatrix<T, Least<R, C>, C>) {
        ((self.q(), self.r()), gather(cx, qr_factors(cx, self, this)))
    }
}

#[rules(SquareQr)]
impl<T: Field, D: DimMin<D, Output = D>> QR<T, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn solve<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        b: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> Option<OMatrix<T, R2, C2>>
    where
        DefaultAllocator: Allocator<R2, C2>,
        ShapeConstraint: SameNumberOfRows<R2, D>,
    {
        optional(cx, self.solve(b), || {
            let solver =
                Solver::Qr(shared_plain(widened(&self.q())), shared_plain(widened(&self.r())));
            cx.solve(solver, false, &cx.node(self.qr_internal(), this), &cx.node(b, that))
                .source(cx)
        })
    }

    fn try_inverse(&self, [this]: Sources) -> Option<OMatrix<T, D, D>> {
        cx.inverse(self.try_inverse(), this)
    }
}
