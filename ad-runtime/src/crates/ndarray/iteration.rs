//! Iterating over elements, lanes and windows.

use super::slots::{listed, locator, locator_mut};
use super::types::Arrays;
use crate::dispatch::Foreign;
use crate::iteration::{Items, Iterable, Pair, Traced};
use crate::linear::views::{Locator, Part, Parts};
use crate::mode::Mode;
use crate::rules::parts::gather;
use crate::rules::stages::{Staged, staged, stages};
use crate::shadow::{Cx, Link, Slot, Source, Tie};
use ad_macros::rules;
use ndarray::iter::*;
use ndarray::*;

pub type Over<'t, M, I> = Traced<'t, M, Parts<'t, M, I>>;
type WithIndices<'t, M, I> = Traced<'t, M, Staged<'t, M, I, Indexing<'t, M>>>;

#[derive(Clone)]
pub struct Indexing<'t, M: Mode>(Locator<'t, M>);

stages! {
    [I, P: Part] Indexing<'t, M>, pure: true, (I, P) => Pair<'t, M, (I, P)>, |Indexing(locator), cx, item| {
        let source = gather(cx, [Source::CONSTANT, item.1.source(*locator)]);
        (item, source)
    };
}

/// A link's index is too narrow for a whole address.
const HALF_ADDRESS: u32 = usize::BITS / 2;

/// A producer, such as `Lanes`, does not tell where its array starts. So its shadow is a whole
/// `Locator`: a link to the first slot, and two into an empty block whose indices make up the address.
impl<'t, M: Mode> Locator<'t, M> {
    pub(super) fn stowed(self, tie: Tie) -> Source<'t, M> {
        let Some(first) = self.first else { return Source::CONSTANT };
        let block = self.cx.zeros(0);
        let [high, low] = [self.base >> HALF_ADDRESS, self.base & (usize::MAX >> HALF_ADDRESS)]
            .map(|index| Link::new(Tie::View, Slot { block, index }));
        gather(self.cx, [Link::new(tie, first), high, low].map(Source::linked))
    }

    pub(super) fn unstowed(cx: Cx<'t, M>, source: Source<'t, M>) -> Self {
        let [first, high, low] = [0, 1, 2].map(|index| source.part(index).shadow.link.first());
        let [high, low] = [high, low].map(|half| half.map_or(0, |half| half.index));
        Locator { cx, first, base: high << HALF_ADDRESS | low }
    }
}

/// `name(arguments) -> Shared Exclusive<Dimension>;` for iterators, and then for producers.
macro_rules! iteration {
    ([$($name:ident($($argument:ident: $type:ty),*) -> $shared:ident<$dimension:ty> $(where [$($clause:tt)*])?;)*]
     [$($producer:ident($($given:ident: $kind:ty),*) -> $made:ident<$inner:ty>;)*]) => {
        pastey::paste! {
            #[rules(Iteration)]
            impl<A, D: Dimension> ArrayRef<A, D> {
                $(fn $name(&self, $($argument: $type,)* [this, ..]: Sources) -> Over<'t, M, $shared<'_, A, $dimension>>
                where
                    $($($clause)*)?
                {
                    locator(cx, self, this).trace(self.$name($($argument),*))
                }

                fn [<$name _mut>](&mut self, $($argument: $type,)* [this, ..]: Sources) -> Over<'t, M, [<$shared Mut>]<'_, A, $dimension>>
                where
                    $($($clause)*)?
                {
                    locator_mut(cx, self, this).trace(self.[<$name _mut>]($($argument),*))
                })*

                $(fn $producer(&self, $($given: $kind,)* [this, ..]: Sources) -> $made<'_, A, $inner> {
                    (self.$producer($($given),*), locator(cx, self, this).stowed(Tie::View))
                }

                fn [<$producer _mut>](&mut self, $($given: $kind,)* [this, ..]: Sources) -> [<$made Mut>]<'_, A, $inner> {
                    let source = locator_mut(cx, self, this).stowed(Tie::ViewMut);
                    (self.[<$producer _mut>]($($given),*), source)
                })*

                fn windows<E: IntoDimension<Dim = D>>(&self, shape: E, [this, _]: Sources) -> Windows<'_, A, D> {
                    (self.windows(shape), locator(cx, self, this).stowed(Tie::View))
                }

                fn windows_with_stride<E: IntoDimension<Dim = D>>(&self, shape: E, stride: E, [this, ..]: Sources) -> Windows<'_, A, D> {
                    (self.windows_with_stride(shape, stride), locator(cx, self, this).stowed(Tie::View))
                }

                fn axis_windows(&self, axis: Axis, size: usize, [this, ..]: Sources) -> AxisWindows<'_, A, D> {
                    (self.axis_windows(axis, size), locator(cx, self, this).stowed(Tie::View))
                }

                fn indexed_iter(&self, [this]: Sources) -> WithIndices<'t, M, IndexedIter<'_, A, D>> {
                    cx.trace(staged(cx, self.indexed_iter(), Indexing(locator(cx, self, this))))
                }

                fn indexed_iter_mut(&mut self, [this]: Sources) -> WithIndices<'t, M, IndexedIterMut<'_, A, D>> {
                    let stage = Indexing(locator_mut(cx, self, this));
                    cx.trace(staged(cx, self.indexed_iter_mut(), stage))
                }
            }
        }
    };
}

iteration!([
    iter() -> Iter<D>;
    outer_iter() -> AxisIter<D::Smaller> where [D: RemoveAxis];
    axis_iter(axis: Axis) -> AxisIter<D::Smaller> where [D: RemoveAxis];
    axis_chunks_iter(axis: Axis, size: usize) -> AxisChunksIter<D>;
] [
    rows() -> Lanes<D::Smaller>;
    columns() -> Lanes<D::Smaller>;
    lanes(axis: Axis) -> Lanes<D::Smaller>;
    exact_chunks(shape: impl IntoDimension<Dim = D>) -> ExactChunks<D>;
]);

impl<A, D> Foreign<Arrays> for Lanes<'_, A, D> {}
impl<A, D> Foreign<Arrays> for LanesMut<'_, A, D> {}
impl<A, D> Foreign<Arrays> for ExactChunks<'_, A, D> {}
impl<A, D> Foreign<Arrays> for ExactChunksMut<'_, A, D> {}
impl<A, D> Foreign<Arrays> for Windows<'_, A, D> {}
impl<A, D> Foreign<Arrays> for AxisWindows<'_, A, D> {}

/// What is iterated over, or given to a `Zip`, by the addresses of its items.
pub trait Located {
    fn locator<'t, M: Mode>(&self, cx: Cx<'t, M>, source: Source<'t, M>) -> Locator<'t, M>;
}

macro_rules! located {
    ($($([$($generics:tt)*] $type:ty),+ => $rule:tt;)*) => { $($(located!(@one [$($generics)*] $type => $rule);)+)* };
    (@one [$($generics:tt)*] $type:ty => (|$cx:ident, $this:pat_param, $source:ident| $locator:expr)) => {
        impl<'a, D: Dimension, $($generics)*> Located for $type {
            #[inline]
            fn locator<'t, M: Mode>(&self, $cx: Cx<'t, M>, $source: Source<'t, M>) -> Locator<'t, M> {
                let $this = self;
                $locator
            }
        }

        impl<'a, D: Dimension, $($generics)*> Iterable for $type {
            type Pairs<'t, M: Mode> = Parts<'t, M, Self::IntoIter>;

            fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, source: Source<'t, M>) -> Self::Pairs<'t, M> {
                self.locator(cx, source).each(self.into_iter())
            }
        }
    };
}

located! {
    [S: Data] &'a ArrayBase<S, D>, [A] &'a ArrayRef<A, D>, [A] ArrayView<'a, A, D> =>
        (|cx, array, source| locator(cx, array, source));
    [S: DataMut] &'a mut ArrayBase<S, D>, [A] &'a mut ArrayRef<A, D>, [A] ArrayViewMut<'a, A, D> =>
        (|cx, array, place| locator_mut(cx, array, place));
    [A] Lanes<'a, A, D>, [A] LanesMut<'a, A, D>, [A] ExactChunks<'a, A, D>, [A] ExactChunksMut<'a, A, D>,
    [A] Windows<'a, A, D>, [A] AxisWindows<'a, A, D> => (|cx, _, source| Locator::unstowed(cx, source));
}

impl<A, D: Dimension> Iterable for Array<A, D> {
    type Pairs<'t, M: Mode> = Items<'t, M, Self::IntoIter>;

    fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, source: Source<'t, M>) -> Self::Pairs<'t, M> {
        let first = listed(cx, &self, source).first;
        Items::owning(cx, self.into_iter(), first)
    }
}
