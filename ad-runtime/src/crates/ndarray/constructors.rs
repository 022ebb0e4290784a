//! The functions and the conversions that make arrays.

use super::products::product;
use super::shapes::fallible;
use super::slots::{from_shadows, list, listed, overwrite, paired, shadows_of, span, stream};
use crate::formula::{Lifted, constructors, formula};
use crate::iteration::{Pair, Positional};
use crate::library::Rules;
use crate::linear::access::Making;
use crate::linear::pointwise::{Weighting, made, scalar};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Mul};
use crate::rules::collect::Collect;
use crate::rules::conversions::conversions;
use crate::rules::parts::{Elements, constant, copy, shared};
use crate::shadow::{Cx, Source};
use ndarray::*;
use num_traits::{Float, One, Zero};

/// The functions themselves, and what generated code names beside them.
pub mod originals {
    pub use ndarray::linalg::{general_mat_mul, general_mat_vec_mul, kron};
    pub use ndarray::{ArrayView, Ix1, Zip, arr1, arr2, aview1, concatenate, stack};
}

/// The shadow of a sequence of `len` rows, one after the other.
fn joined<'t, M: Mode>(
    cx: Cx<'t, M>,
    rows: Source<'t, M>,
    len: usize,
    width: usize,
) -> Source<'t, M> {
    list(cx, (0..len * width).map(|index| shared(rows.part(index / width).part(index % width))))
}

constructors! {
    [A, D: Dimension] Array<A, D> {
        // A generic shape that comes from an active array counts as active.
        fn zeros[Sh: ShapeBuilder<Dim = D>](shape: Sh) -> Self where [A: Clone + Zero] = { |_, _| Source::CONSTANT };
        fn ones[Sh: ShapeBuilder<Dim = D>](shape: Sh) -> Self where [A: Clone + One] = { |_, _| Source::CONSTANT };
        fn from_elem[Sh: ShapeBuilder<Dim = D>](shape: Sh, element: A) -> Self where [A: Clone] = pair {
            |cx, sources| {
                let array = Array::from_elem(shape, element);
                let source = Elements::build(cx, array.len(), |_| shared(sources[1])).owner();
                (array, source)
            }
        };
        // The closure is called in the order of the memory.
        fn from_shape_fn[Sh: ShapeBuilder<Dim = D>, F: FnMut(D::Pattern) -> A](shape: Sh, f: F) -> Self = pair {
            |cx, _| {
                let (shape, mut f) = (shape.into_shape_with_order(), f);
                let mut new = Making::new(cx, shape.size());
                (Array::from_shape_fn(shape, |index| new.push(cx.invoke([Source::CONSTANT], || f(index)))), new.finish())
            }
        };
        fn from_shape_simple_fn[Sh: ShapeBuilder<Dim = D>, F: FnMut() -> A](shape: Sh, f: F) -> Self = pair {
            |cx, _| {
                let (shape, mut f) = (shape.into_shape_with_order(), f);
                let mut new = Making::new(cx, shape.size());
                (Array::from_shape_simple_fn(shape, || new.push(cx.invoke([], &mut f))), new.finish())
            }
        };
        fn from_shape_vec[Sh: Into<StrideShape<D>>](shape: Sh, elements: Vec<A>) -> Result<Self, ShapeError> = pair {
            |cx, sources| fallible(cx, Array::from_shape_vec(shape, elements).map(|array| (array, sources[1])))
        };
    }
    [A] Array1<A> {
        fn from_vec(elements: Vec<A>) -> Self = { |_, sources| sources[0] };
        fn from_iter[I: IntoIterator<Item = A>](items: I) -> Self = pair {
            |cx, sources| Collect::collect(cx, cx.items(items, sources[0]))
        };
        fn linspace(start: A, end: A, len: usize) -> Self where [A: Primitive + Float] = {
            |cx, sources| {
                let points = (0..len).map(|index| formula!(cx, |at| {
                    let share = Lifted::of(index as f64 / (len - 1).max(1) as f64);
                    at.lift(&start, sources[0]) * (Lifted::of(1.0) - share) + at.lift(&end, sources[1]) * share
                }));
                list(cx, Vec::from_iter(points).into_iter())
            }
        };
    }
    [A: Clone + Zero] Array2<A> {
        fn from_diag[S: Data<Elem = A>](diagonal: &'a ArrayBase<S, Ix1>) -> Self = {
            |cx, sources| {
                let len = diagonal.len();
                listed(cx, diagonal, sources[0]).select((len, len), |i, j| (i == j).then_some((i, 0)))
            }
        };
    }
    [A, D: Dimension] ArrayView<'a, A, D> {
        fn from_shape[Sh: Into<StrideShape<D>>, L: ?Sized + Positional + AsRef<[A]>](shape: Sh, elements: &'a L) -> Result<Self, ShapeError> = pair {
            |cx, sources| fallible(cx, ArrayView::from_shape(shape, elements.as_ref()).map(|view| (view, sources[1].suffix(0))))
        };
    }
    [A, D: Dimension] ArrayViewMut<'a, A, D> {
        fn from_shape[Sh: Into<StrideShape<D>>, L: ?Sized + Positional + AsMut<[A]>](shape: Sh, elements: &'a mut L) -> Result<Self, ShapeError> = pair {
            |cx, sources| {
                let source = Elements::open(cx, sources[1], elements.as_mut().len()).suffix(0);
                fallible(cx, ArrayViewMut::from_shape(shape, elements.as_mut()).map(|view| (view, source)))
            }
        };
    }
}

#[diagnostic::do_not_recommend]
impl<A> Collect<A> for Array1<A> {
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> Pair<'t, M, Self> {
        let (elements, source) = Collect::collect(cx, pairs);
        (Array::from_vec(elements), source)
    }
}

conversions! {
    [A] Vec<A> => Array1<A>, |_, _, source| source;
    [A, D] Array<A, D> => Array<A, D>, |_, _, source| source;
    ['a, A, D: Dimension] Array<A, D> => CowArray<'a, A, D>, |_, _, source| source;
    [A, const N: usize] Vec<[A; N]> => Array2<A>, |cx, rows, source| joined(cx, source, rows.len(), N);
    ['a, A] &'a [A] => ArrayView1<'a, A>, |_, _, source| source.suffix(0);
    ['a, A] &'a Vec<A> => ArrayView1<'a, A>, |_, _, source| source.suffix(0);
    ['a, A, const N: usize] &'a [A; N] => ArrayView1<'a, A>, |_, _, source| source.suffix(0);
    ['a, A, S: Data<Elem = A>, D] &'a ArrayBase<S, D> => ArrayView<'a, A, D>, |_, _, source| source.suffix(0);
    ['a, A] &'a mut [A] => ArrayViewMut1<'a, A>, |cx, slice, place| Elements::open(cx, place, slice.len()).suffix(0);
    ['a, A, S: DataMut<Elem = A>, D: Dimension] &'a mut ArrayBase<S, D> => ArrayViewMut<'a, A, D>,
        |cx, array, place| Elements::open(cx, place, span(array)).suffix(0);
}

/// Joining views gives the shadows' places too.
macro_rules! joining {
    ($($name:ident: [$($bound:tt)*] $output:ty;)*) => {$(
        pub fn $name<'t, M: Mode, A: Clone, D: $($bound)*>(self, axis: Axis, views: &[ArrayView<'_, A, D>], call: Call<'t, M, 2>)
            -> Ruled<'t, M, Result<Array<A, $output>, ShapeError>, 2>
        {
            call.defer(|cx, [_, given]| fallible(cx, $name(axis, views).and_then(|array| {
                let parts = Vec::from_iter(views.iter().enumerate().map(|(index, view)| shadows_of(cx, view, given.part(index))));
                let shadows = $name(axis, &Vec::from_iter(parts.iter().map(|part| part.view())))?;
                let source = from_shadows(cx, &shadows, &array);
                Ok((array, source))
            })))
        }
    )*};
}

/// `target = alpha * a * b + beta * target`, where a `beta` of zero stops a NaN.
macro_rules! general_products {
    ($($name:ident: $dimension:ty;)*) => {$(
        pub fn $name<'t, M: Mode, A: Primitive + LinalgScalar>(
            self,
            alpha: A,
            a: &ArrayRef2<A>,
            b: &ArrayRef<A, $dimension>,
            beta: A,
            target: &mut ArrayRef<A, $dimension>,
            call: Call<'t, M, 5>,
        ) -> Ruled<'t, M, (), 5> {
            call.defer(|cx, [by, left, right, weight, this]| {
                let kept = cx.paired(Weighting, true, target.len(), stream(cx, target.view(), this), scalar(beta.number(), weight));
                linalg::$name(alpha, a, b, beta, target);
                let factor = Array::from_shape_vec(b.raw_dim(), b.iter().map(|&x| x * alpha).collect()).expect("it has this shape");
                let scaled = cx.pointwise(Mul, b.len(), stream(cx, b.view(), right), scalar(alpha.number(), by));
                let new = cx.pointwise(Add, target.len(), made(product(cx, (a, left), (&factor, scaled))), made(kept));
                overwrite(cx, (target, this), |index| new.part(index));
                constant(())
            })
        }
    )*};
}

impl Rules {
    pub fn arr1<'t, M: Mode, A: Clone>(
        self,
        elements: &[A],
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Array1<A>, 1> {
        call.defer(|cx, [source]| (arr1(elements), copy(cx, source, elements.len())))
    }

    pub fn arr2<'t, M: Mode, A: Clone, const N: usize>(
        self,
        rows: &[[A; N]],
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Array2<A>, 1> {
        call.defer(|cx, [source]| (arr2(rows), joined(cx, source, rows.len(), N)))
    }

    pub fn aview1<'a, 't, M: Mode, A>(
        self,
        elements: &'a [A],
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, ArrayView1<'a, A>, 1> {
        call.defer(|_, [source]| (aview1(elements), source.suffix(0)))
    }

    pub fn kron<'t, M: Mode, A: Primitive + LinalgScalar>(
        self,
        a: &ArrayRef2<A>,
        b: &ArrayRef2<A>,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, Array2<A>, 2> {
        call.defer(|cx, [left, right]| {
            // In four dimensions it is a product of elements, which have the same logical order.
            let (value, shape) = (linalg::kron(a, b), (a.nrows(), b.nrows(), a.ncols(), b.ncols()));
            let a = a.view().insert_axis(Axis(1)).insert_axis(Axis(3));
            let b = b.view().insert_axis(Axis(0)).insert_axis(Axis(2));
            let [a, b] = [(&a, left), (&b, right)].map(|(factor, source)| {
                stream(cx, factor.broadcast(shape).expect("its new axes have one element"), source)
            });
            let listed = cx.pointwise(Mul, value.len(), a, b);
            paired(cx, value, listed)
        })
    }

    joining! {
        concatenate: [RemoveAxis] D;
        stack: [Dimension<Larger: RemoveAxis>] D::Larger;
    }

    general_products! {
        general_mat_mul: Ix2;
        general_mat_vec_mul: Ix1;
    }
}
