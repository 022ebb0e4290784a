//! Copies, and the same elements in another shape.

use super::slots::{arranged, from_shadows, list, listed, locator, paired, shadows_of};
use crate::dispatch::Conversion;
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::rules::parts::{constant, gather, shared};
use crate::shadow::{Cx, Source, Tie};
use ad_macros::rules;
use ndarray::*;
use num_traits::Zero;

/// A result that borrows would change its strides when it is first written, so it gets elements of
/// its own. It has a shadow of its own in any case.
fn owned<'a, 't, M: Mode, A: Clone, D: Dimension>(
    cx: Cx<'t, M>,
    array: CowArray<'a, A, D>,
    listed: Source<'t, M>,
) -> Pair<'t, M, CowArray<'a, A, D>> {
    let (array, source) = paired(cx, array.into_owned(), listed);
    (array.into(), source)
}

#[diagnostic::do_not_recommend]
impl<'a, A: Clone, D: Dimension> Conversion<ArrayView<'a, A, D>> for CowArray<'a, A, D> {
    fn convert<'t, M: Mode>(
        view: ArrayView<'a, A, D>,
        plain: impl FnOnce(ArrayView<'a, A, D>) -> Self,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> Pair<'t, M, Self> {
        let listed = listed(cx, &view, source).copy();
        owned(cx, plain(view), listed)
    }
}

// A generic dimension has no `Tangent` to tell that it is inactive.
#[rules(Dimensions)]
impl<D: RemoveAxis> D {
    fn remove_axis(&self, axis: Axis, _: Sources) -> D::Smaller {
        constant(RemoveAxis::remove_axis(self, axis))
    }
}

/// The pair of a `Result`.
pub fn fallible<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    result: Result<Pair<'t, M, T>, ShapeError>,
) -> Pair<'t, M, Result<T, ShapeError>> {
    result.map_or_else(
        |error| constant(Err(error)),
        |(value, source)| (Ok(value), gather(cx, [source])),
    )
}

#[rules(Copy)]
impl<A: Clone, D: Dimension> ArrayRef<A, D> {
    fn to_owned(&self, [this]: Sources) -> Array<A, D> {
        paired(cx, self.to_owned(), listed(cx, self, this).copy())
    }

    fn as_standard_layout(&self, [this]: Sources) -> CowArray<'_, A, D> {
        owned(cx, self.as_standard_layout(), listed(cx, self, this).copy())
    }

    fn flatten(&self, [this]: Sources) -> CowArray<'_, A, Ix1> {
        owned(cx, self.flatten(), listed(cx, self, this).copy())
    }

    fn to_shape<E: ShapeArg>(
        &self,
        shape: E,
        [this, _]: Sources,
    ) -> Result<CowArray<'_, A, E::Dim>, ShapeError> {
        let (shape, order) = shape.into_shape_and_order();
        let (shape, shadows) =
            ((shape, order.unwrap_or(Order::RowMajor)), shadows_of(cx, self, this));
        fallible(
            cx,
            self.to_shape(shape.clone()).and_then(|array| {
                Ok(owned(cx, array, list(cx, shadows.to_shape(shape)?.iter().copied())))
            }),
        )
    }

    fn select(&self, axis: Axis, indices: &[usize], [this, _, _]: Sources) -> Array<A, D>
    where
        D: RemoveAxis,
    {
        let (picked, locator) = (self.select(axis, indices), locator(cx, self, this));
        let mut shadows = Array::from_elem(picked.raw_dim(), Source::CONSTANT);
        for (mut part, &index) in shadows.axis_iter_mut(axis).zip(indices) {
            part.zip_mut_with(&self.index_axis(axis, index), |shadow, element| {
                *shadow = locator.clone_of(element)
            });
        }
        let source = from_shadows(cx, &shadows, &picked);
        (picked, source)
    }
}

#[rules(Triangle)]
impl<A: Clone + Zero> ArrayRef<A, Ix2> {
    fn triu(&self, shift: isize, [this, _]: Sources) -> Array2<A> {
        paired(cx, self.triu(shift), masked(cx, self, this, |diagonal| diagonal >= shift))
    }

    fn tril(&self, shift: isize, [this, _]: Sources) -> Array2<A> {
        paired(cx, self.tril(shift), masked(cx, self, this, |diagonal| diagonal <= shift))
    }
}

/// The listed shadow of the diagonals that are kept. Those above the main one count as positive.
fn masked<'t, M: Mode, A>(
    cx: Cx<'t, M>,
    matrix: &ArrayRef2<A>,
    source: Source<'t, M>,
    is_kept: impl Fn(isize) -> bool,
) -> Source<'t, M> {
    let locator = locator(cx, matrix, source);
    list(
        cx,
        matrix.indexed_iter().map(|((i, j), element)| match is_kept(j as isize - i as isize) {
            true => locator.clone_of(element),
            false => Source::CONSTANT,
        }),
    )
}

#[rules(Vector)]
impl<A: Clone> ArrayRef<A, Ix1> {
    fn to_vec(&self, [this]: Sources) -> Vec<A> {
        (self.to_vec(), listed(cx, self, this).copy())
    }
}

#[rules(Reshape)]
impl<A, S: Data<Elem = A>, D: Dimension> ArrayBase<S, D> {
    // These leave each element where it is.
    fn reversed_axes(self, [this]: Sources) -> ArrayBase<S, D> {
        (self.reversed_axes(), this)
    }

    fn permuted_axes<T: IntoDimension<Dim = D>>(
        self,
        axes: T,
        [this, _]: Sources,
    ) -> ArrayBase<S, D> {
        (self.permuted_axes(axes), this)
    }

    fn insert_axis(self, axis: Axis, [this, _]: Sources) -> ArrayBase<S, D::Larger> {
        (self.insert_axis(axis), this)
    }

    fn into_dyn(self, [this]: Sources) -> ArrayBase<S, IxDyn> {
        (self.into_dyn(), this)
    }

    fn into_dimensionality<E: Dimension>(
        self,
        [this]: Sources,
    ) -> Result<ArrayBase<S, E>, ShapeError> {
        fallible(cx, self.into_dimensionality().map(|array| (array, this)))
    }

    fn into_shape_with_order<E: ShapeArg>(
        self,
        shape: E,
        [this, _]: Sources,
    ) -> Result<ArrayBase<S, E::Dim>, ShapeError> {
        fallible(cx, self.into_shape_with_order(shape).map(|array| (array, this)))
    }

    #[allow(deprecated)]
    fn into_shape<E: IntoDimension>(
        self,
        shape: E,
        [this, _]: Sources,
    ) -> Result<ArrayBase<S, E::Dim>, ShapeError> {
        fallible(cx, self.into_shape(shape).map(|array| (array, this)))
    }

    fn into_owned(self, [this]: Sources) -> Array<A, D>
    where
        A: Clone,
    {
        let listed = listed(cx, &self, this).copy();
        paired(cx, self.into_owned(), listed)
    }

    fn into_flat(self, [this]: Sources) -> ArrayBase<S, Ix1>
    where
        A: Clone,
        S: DataOwned,
    {
        let (listed, flat) = (listed(cx, &self, this).copy(), self.into_flat());
        let source = arranged(cx, listed, &flat);
        (flat, source)
    }
}

/// A storage that never moves its elements. A shared one does, when it is written after it has been
/// narrowed.
pub trait Steady: Data {}

impl<A> Steady for OwnedRepr<A> {}
impl<A> Steady for ViewRepr<&A> {}
impl<A> Steady for ViewRepr<&mut A> {}

macro_rules! narrowing {
    ($($name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $output:ty $(where [$($clause:tt)*])?;)*) => {
        #[rules(Narrow)]
        impl<S: Steady, D: Dimension> ArrayBase<S, D> {$(
            fn $name<$($generics)*>(self, $($argument: $type,)* [this, ..]: Sources) -> ArrayBase<S, $output>
            where
                $($($clause)*)?
            {
                let tie = this.shadow.link.resolved().get().map_or(Tie::View, |(tie, _)| tie);
                let (locator, part) = (locator(cx, &self, this), self.$name($($argument),*));
                let source = locator.window(tie, &part);
                (part, source)
            }
        )*}
    };
}

narrowing! {
    slice_move[I: SliceArg<D>](info: I) -> I::OutDim;
    index_axis_move[](axis: Axis, index: usize) -> D::Smaller where [D: RemoveAxis];
    remove_axis[](axis: Axis) -> D::Smaller where [D: RemoveAxis];
    into_diag[]() -> Ix1;
}

#[rules(Single)]
impl<A> Array<A, Ix0> {
    fn into_scalar(self, [this]: Sources) -> A {
        (self.into_scalar(), shared(this.part(0)))
    }
}
