//! `SymmetricEigen` and `SVD`, which are structs with public fields.

use super::Field;
use super::dense::*;
use crate::formula::constructors;
use crate::mode::Mode;
use crate::rules::parts::{constant, gather, packed, shared};
use crate::shadow::{Basis, Cx, Scalar, Source, Span};
use crate::structure::{carriers, fields};
use ad_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::*;

type Least<R, C> = DimMinimum<R, C>;
type Fallible<T> = Result<T, &'static str>;

/// What an `SVD` stores.
pub trait Stores<R: DimMin<C>, C: Dim>:
    Allocator<Least<R, C>, C> + Allocator<R, Least<R, C>> + Allocator<Least<R, C>>
{
}

impl<R: DimMin<C>, C: Dim, A> Stores<R, C> for A where
    A: Allocator<Least<R, C>, C> + Allocator<R, Least<R, C>> + Allocator<Least<R, C>>
{
}

/// What computing one needs.
pub trait Computes<R: DimMin<C, Output: DimSub<U1>>, C: Dim>:
    Stores<R, C> + Allocator<R, C> + Allocator<C> + Allocator<R> + Allocator<DimDiff<Least<R, C>, U1>>
{
}

impl<R: DimMin<C, Output: DimSub<U1>>, C: Dim, A> Computes<R, C> for A where
    A: Stores<R, C>
        + Allocator<R, C>
        + Allocator<C>
        + Allocator<R>
        + Allocator<DimDiff<Least<R, C>, U1>>
{
}

carriers! {
    [T: ComplexField, D: Dim] SymmetricEigen<T, D> where [DefaultAllocator: Allocator<D, D> + Allocator<D>],
    [T: ComplexField, R: DimMin<C>, C: Dim] SVD<T, R, C> where [DefaultAllocator: Stores<R, C>],
}
fields!([T: ComplexField, D: Dim] SymmetricEigen<T, D> where [DefaultAllocator: Allocator<D, D> + Allocator<D>]:
    eigenvectors 0, eigenvalues 1);
fields!([T: ComplexField, R: DimMin<C>, C: Dim] SVD<T, R, C> where [DefaultAllocator: Stores<R, C>]:
    u 0, singular_values 1, v_t 2);

/// After its fields, the shadow of either has them again as they were made, and then the matrix.
const EIGEN_FIELDS: usize = 2;
const SVD_FIELDS: usize = 3;

/// The shadow of the matrix, if no field has been written. They are shared, so a write would have
/// moved them.
fn original<M: Mode>(whole: Source<'_, M>, fields: usize) -> Option<Source<'_, M>> {
    let block =
        |index| whole.part(index).shadow.link.first().map(|first| std::ptr::from_ref(first.block));
    (0..fields)
        .all(|field| block(field).is_some() && block(field) == block(fields + field))
        .then(|| shared(whole.part(2 * fields)))
}

fn epsilon<T: Field>() -> f64 {
    T::__ad_literal(f32::EPSILON, f64::EPSILON).number()
}

impl<'t, M: Mode> Cx<'t, M> {
    /// Leaves word for the products that have these vectors on their left.
    fn note_basis(
        self,
        vectors: &Node<'t, M>,
        groups: &[usize],
        polar: Option<(&'t [Scalar<M>], Source<'t, M>)>,
    ) {
        if !vectors.scalars.is_empty() {
            let groups = &*self.tape().fill(groups.len(), |index| groups[index]);
            let (span, basis) = (Span::of(vectors.scalars), Basis { groups, polar });
            self.open_memo().bases.insert(self.tape(), span, basis);
        }
    }

    /// `left diag(values) right` by two products, if `left` has vectors of a repeated value.
    fn recompose_repeated(self, [left, values, right]: [&Node<'t, M>; 3]) -> Option<Source<'t, M>> {
        let groups = self.basis(left.scalars)?.groups;
        let weights = Plain::from_diagonal(&values.numbers.value().column(0));
        Weights { groups: groups.to_vec() }.matters(&weights).then(|| {
            let grid = self.grid(values.numbers.value(), values.source(self));
            let diagonal = grid.select(weights.shape(), |i, j| (i == j).then_some((i, 0)));
            let (left, source) = (left.numbers.value(), left.source(self));
            let scaled = self.product((left, source), false, (&weights, diagonal));
            self.product(
                (&(left * weights), scaled),
                false,
                (right.numbers.value(), right.source(self)),
            )
        })
    }
}

fn eigen<'t, M: Mode, T: Field, D: Dim>(
    cx: Cx<'t, M>,
    a: Node<'t, M>,
    eigen: SymmetricEigen<T, D>,
) -> (SymmetricEigen<T, D>, Source<'t, M>)
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let (matrix, values) = (&eigen.eigenvectors, widened(&eigen.eigenvalues));
    let clusters = Clusters::of(&values, epsilon::<T>());
    let groups = clusters.any().then(|| clusters.groups.clone());
    let rule = Repeated { rule: Eigen::new(clusters), is_reverse: M::REVERSE };
    let parts = cx.by_rule(rule, [&a], [widened(matrix), values]);
    if let Some(groups) = groups {
        cx.note_basis(&parts[0], &groups, None);
    }
    let [vectors, values] = parts.map(|part| shared(part.source(cx)));
    let mirrored =
        cx.grid(matrix, a.source(cx)).select(matrix.shape(), |i, j| Some((i.max(j), i.min(j))));
    (eigen, gather(cx, [vectors, values, vectors, values, mirrored]))
}

#[rules(Symmetric)]
impl<T: Field, D: DimSub<U1>, S: Storage<T, D, D>> Matrix<T, D, D, S>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D> + Allocator<DimDiff<D, U1>>,
{
    fn symmetric_eigen(self, [this]: Sources) -> SymmetricEigen<T, D> {
        eigen(cx, cx.node(&self, this), self.symmetric_eigen())
    }

    fn try_symmetric_eigen(
        self,
        tolerance: T,
        most_steps: usize,
        [this, _, _]: Sources,
    ) -> Option<SymmetricEigen<T, D>> {
        let a = cx.node(&self, this);
        packed(cx, self.try_symmetric_eigen(tolerance, most_steps).map(|found| eigen(cx, a, found)))
    }

    fn symmetric_eigenvalues(&self, [this]: Sources) -> OVector<T, D> {
        // Both run the same iteration, so the values come in the same order.
        let (_, parts) = eigen(cx, cx.node(self, this), self.clone_owned().symmetric_eigen());
        (self.symmetric_eigenvalues(), parts.part(1))
    }
}

#[rules(SymmetricEigen)]
impl<T: Field, D: Dim> SymmetricEigen<T, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn recompose(&self, [this]: Sources) -> OMatrix<T, D, D> {
        let (matrix, vectors) = (self.recompose(), &self.eigenvectors);
        if let Some(source) = original(this, EIGEN_FIELDS) {
            (matrix, source)
        } else {
            let turned = cx.node(&vectors.transpose(), cx.grid(vectors, this.part(0)).transposed());
            let parts = [
                &cx.node(vectors, this.part(0)),
                &cx.node(&self.eigenvalues, this.part(1)),
                &turned,
            ];
            let source = cx.recompose_repeated(parts).unwrap_or_else(|| {
                let [whole] = cx.by_rule(Recomposition { cutoff: None }, parts, [widened(&matrix)]);
                whole.source(cx)
            });
            (matrix, source)
        }
    }
}

fn singular_factors<'t, M: Mode>(
    cx: Cx<'t, M>,
    a: &Node<'t, M>,
    factors: [Plain; 3],
    epsilon: f64,
) -> [Node<'t, M>; 3] {
    let [u, values, v_t] = &factors;
    let clusters = Clusters::of_singular_values(values, epsilon, u.nrows() == v_t.ncols());
    // `u * v_t` loses its digits long before the values meet, so it gets a rule of its own.
    let near = epsilon.powf(0.25) * values.amax();
    let is_close = values.as_slice().windows(2).any(|pair| (pair[0] - pair[1]).abs() <= near);
    let polar = is_close.then(|| {
        let [polar] = cx.by_rule(Polar::of(factors.each_ref()), [a], [u * v_t]);
        (clusters.groups.clone(), shared(polar.source(cx)))
    });
    let rule = Repeated { rule: Singular::new(clusters), is_reverse: M::REVERSE };
    let parts = cx.by_rule(rule, [a], factors);
    if let Some((groups, polar)) = polar {
        cx.note_basis(&parts[0], &groups, Some((parts[2].scalars, polar)));
    }
    parts
}

/// `A.svd(with_u, with_v)`.
fn svd<'t, M: Mode, T: Field, R: DimMin<C, Output: DimSub<U1>>, C: Dim>(
    cx: Cx<'t, M>,
    (matrix, source): (&Matrix<T, R, C, impl Storage<T, R, C>>, Source<'t, M>),
    with_u: bool,
    with_v: bool,
) -> (SVD<T, R, C>, Source<'t, M>)
where
    DefaultAllocator: Computes<R, C>,
{
    let svd = SVD::new(matrix.clone_owned(), with_u, with_v);
    let complete = (!with_u || !with_v).then(|| SVD::new(matrix.clone_owned(), true, true));
    with_shadow(cx, (matrix, source), svd, complete)
}

/// An `SVD` that lacks a side comes with one that is `complete`.
fn with_shadow<'t, M: Mode, T: Field, R: DimMin<C>, C: Dim>(
    cx: Cx<'t, M>,
    (matrix, source): (&Matrix<T, R, C, impl Storage<T, R, C>>, Source<'t, M>),
    svd: SVD<T, R, C>,
    complete: Option<SVD<T, R, C>>,
) -> (SVD<T, R, C>, Source<'t, M>)
where
    DefaultAllocator: Stores<R, C>,
{
    let SVD { u: Some(u), singular_values, v_t: Some(v_t) } = complete.as_ref().unwrap_or(&svd)
    else {
        unreachable!("both sides were asked for")
    };
    let (a, factors) =
        (cx.node(matrix, source), [widened(u), widened(singular_values), widened(v_t)]);
    let parts = singular_factors(cx, &a, factors, epsilon::<T>());
    let [u, values, v_t] = parts.map(|part| part.source(cx));
    let [u, values, v_t] = [gather(cx, [u]), values, gather(cx, [v_t])].map(shared);
    (svd, gather(cx, [u, values, v_t, u, values, v_t, cx.grid(matrix, source).copy()]))
}

/// The fields of an `SVD` that has both sides.
fn factors<'t, M: Mode, T: Field, R: DimMin<C>, C: Dim>(
    cx: Cx<'t, M>,
    svd: &SVD<T, R, C>,
    source: Source<'t, M>,
) -> Option<[Node<'t, M>; 3]>
where
    DefaultAllocator: Stores<R, C>,
{
    Some([
        cx.node(svd.u.as_ref()?, source.part(0).part(0)),
        cx.node(&svd.singular_values, source.part(1)),
        cx.node(svd.v_t.as_ref()?, source.part(2).part(0)),
    ])
}

fn recomposed<'t, M: Mode>(
    cx: Cx<'t, M>,
    factors: &[Node<'t, M>; 3],
    cutoff: Option<f64>,
) -> Node<'t, M> {
    let rule = Recomposition { cutoff };
    let value = rule.value(factors.each_ref().map(|factor| factor.numbers.value()));
    let [whole] = cx.by_rule(rule, factors.each_ref(), [value]);
    whole
}

/// It goes by way of the matrix where it can, since the factors have no derivative at repeated values.
fn pseudo_inverse<'t, M: Mode>(
    cx: Cx<'t, M>,
    factors: &[Node<'t, M>; 3],
    svd: Source<'t, M>,
    cutoff: f64,
) -> Node<'t, M> {
    let values = factors.each_ref().map(|factor| factor.numbers.value());
    let Some(source) = original(svd, SVD_FIELDS) else {
        return recomposed(cx, factors, Some(cutoff));
    };
    let mut a = cx.node(&Recomposition { cutoff: None }.value(values), source);
    if values[1].max() <= cutoff {
        return Node::constant(a.numbers.zeros().value().transpose());
    } else if values[1].min() <= cutoff {
        let (rule, outputs) = Truncation::of(values, cutoff);
        [a, _] = cx.by_rule(rule, [&a], outputs);
    }
    let [inverse] =
        cx.by_rule(PseudoInverse, [&a], [Recomposition { cutoff: Some(cutoff) }.value(values)]);
    inverse
}

/// The pair of a `Result`, whose payload's shadow follows from the factors.
fn from_factors<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    factors: Option<[Node<'t, M>; 3]>,
    result: Fallible<T>,
    payload: impl FnOnce(&[Node<'t, M>; 3]) -> Source<'t, M>,
) -> (Fallible<T>, Source<'t, M>) {
    let Some(factors) = factors.filter(|_| result.is_ok()) else { return constant(result) };
    (result, gather(cx, [payload(&factors)]))
}

#[rules(Rectangular)]
impl<T: Field, R: DimMin<C, Output: DimSub<U1>>, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S>
where
    DefaultAllocator: Computes<R, C>,
{
    fn svd(&self, with_u: bool, with_v: bool, [this, _, _]: Sources) -> SVD<T, R, C> {
        svd(cx, (self, this), with_u, with_v)
    }

    fn try_svd(
        &self,
        with_u: bool,
        with_v: bool,
        tolerance: T,
        most_steps: usize,
        [this, ..]: Sources,
    ) -> Option<SVD<T, R, C>> {
        let attempt = |with_u, with_v, most_steps| {
            self.clone_owned().try_svd(with_u, with_v, tolerance, most_steps)
        };
        // A limit of zero steps is none.
        let complete = || if with_u && with_v { None } else { attempt(true, true, 0) };
        packed(
            cx,
            attempt(with_u, with_v, most_steps)
                .map(|svd| with_shadow(cx, (self, this), svd, complete())),
        )
    }

    fn singular_values(&self, [this]: Sources) -> OVector<T, Least<R, C>> {
        (self.singular_values(), svd(cx, (self, this), true, true).1.part(1))
    }

    fn pseudo_inverse(&self, cutoff: T, [this, _]: Sources) -> Fallible<OMatrix<T, C, R>>
    where
        DefaultAllocator: Allocator<C, R>,
    {
        let (svd, source) = svd(cx, (self, this), true, true);
        from_factors(
            cx,
            factors(cx, &svd, source),
            self.clone_owned().pseudo_inverse(cutoff),
            |factors| pseudo_inverse(cx, factors, source, cutoff.number()).source(cx),
        )
    }
}

#[rules(Svd)]
impl<T: Field, R: DimMin<C, Output: DimSub<U1>>, C: Dim> SVD<T, R, C>
where
    DefaultAllocator: Computes<R, C>,
{
    fn recompose(self, [this]: Sources) -> Fallible<OMatrix<T, R, C>> {
        from_factors(cx, factors(cx, &self, this), self.recompose(), |factors| {
            original(this, SVD_FIELDS)
                .or_else(|| cx.recompose_repeated(factors.each_ref()))
                .unwrap_or_else(|| recomposed(cx, factors, None).source(cx))
        })
    }

    fn pseudo_inverse(self, cutoff: T, [this, _]: Sources) -> Fallible<OMatrix<T, C, R>>
    where
        DefaultAllocator: Allocator<C, R>,
    {
        from_factors(cx, factors(cx, &self, this), self.pseudo_inverse(cutoff), |factors| {
            pseudo_inverse(cx, factors, this, cutoff.number()).source(cx)
        })
    }

    fn solve<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        b: &Matrix<T, R2, C2, S2>,
        cutoff: T,
        [this, that, _]: Sources,
    ) -> Fallible<OMatrix<T, C, C2>>
    where
        DefaultAllocator: Allocator<C, C2> + Allocator<Least<R, C>, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
    {
        from_factors(cx, factors(cx, self, this), self.solve(b, cutoff), |factors| {
            let inverse = pseudo_inverse(cx, factors, this, cutoff.number());
            cx.product(
                (inverse.numbers.value(), inverse.source(cx)),
                false,
                (&widened(b), cx.grid(b, that).copy()),
            )
        })
    }
}

constructors! {
    [T: Field, D: DimSub<U1>] SymmetricEigen<T, D> {
        fn new[S: RawStorage<T, D, D>](matrix: Matrix<T, D, D, S>) -> Self
            where [DefaultAllocator: Allocator<D, D, Buffer<T> = S> + Allocator<D> + Allocator<DimDiff<D, U1>>] = pair {
            |cx, sources| eigen(cx, cx.node(&matrix, sources[0]), SymmetricEigen::new(matrix))
        };
    }
    [T: Field, R: DimMin<C, Output: DimSub<U1>>, C: Dim] SVD<T, R, C> {
        fn new[S: Storage<T, R, C>](matrix: Matrix<T, R, C, S>, with_u: bool, with_v: bool) -> Self
            where [DefaultAllocator: Computes<R, C>] = pair {
            |cx, sources| svd(cx, (&matrix, sources[0]), with_u, with_v)
        };
    }
}
