//! Where the shadows of an array's elements are.

use super::lines::Lines;
use crate::iteration::Pair;
use crate::linear::grid::{Grid, Layout};
use crate::linear::pointwise::{Shadows, Stream, Values};
use crate::linear::views::{Locator, Part};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::rules::parts::{Elements, load, shared, store};
use crate::shadow::{Cx, Link, Source, Tie};
use ndarray::{Array, ArrayRef, ArrayView, ArrayViewMut, Dimension};
use std::ptr;

/// The lowest address of an element.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn lowest<A, D: Dimension>(array: &ArrayRef<A, D>) -> usize {
    let address = array.as_ptr().addr();
    if array.strides().iter().fold(0, |signs, stride| signs | stride) >= 0 {
        return address;
    }
    std::hint::cold_path();
    address - reach(array, isize::is_negative) * size_of::<A>()
}

/// How many slots there are from the lowest element to the highest.
#[inline]
pub fn span<A, D: Dimension>(array: &ArrayRef<A, D>) -> usize {
    usize::from(!array.is_empty()) + reach(array, |_| true)
}

/// How many slots apart the ends of some axes are, in all.
#[inline]
fn reach<A, D: Dimension>(array: &ArrayRef<A, D>, counts: impl Fn(isize) -> bool) -> usize {
    let axes = array.shape().iter().zip(array.strides());
    let counted = axes.filter(|&(_, &stride)| !array.is_empty() && counts(stride));
    counted.map(|(len, stride)| (len - 1) * stride.unsigned_abs()).sum()
}

/// How far an element's slot is from the array's first.
#[inline]
pub fn offset_of<A>(element: *const A, lowest: usize) -> usize {
    (element.addr() - lowest) / size_of::<A>().max(1)
}

/// For reading.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn locator<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    source: Source<'t, M>,
) -> Locator<'t, M> {
    Locator { cx, first: source.shadow.link.first(), base: lowest(array) }
}

/// For writing the array that a `&mut` points to, or a mutable view.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn locator_mut<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    place: Source<'t, M>,
) -> Locator<'t, M> {
    Locator { cx, first: cx.open(place.shadow.link, span(array)), base: lowest(array) }
}

impl<'t, M: Mode> Locator<'t, M> {
    /// The shadow of some of the elements, as an array of their own.
    #[inline]
    pub(super) fn window<A, D: Dimension>(self, tie: Tie, part: &ArrayRef<A, D>) -> Source<'t, M> {
        let first = self.slot(ptr::without_provenance::<A>(if part.is_empty() {
            self.base
        } else {
            lowest(part)
        }));
        Source::linked(first.map_or(Link::NONE, |first| Link::new(tie, first)))
    }

    /// The shadow of a clone of an element.
    #[inline]
    pub(super) fn clone_of<A>(self, element: &A) -> Source<'t, M> {
        shared(load(self.slot(ptr::from_ref(element))))
    }
}

impl<A, D: Dimension> Part for ArrayView<'_, A, D> {
    #[inline]
    fn source<'t, M: Mode>(&self, locator: Locator<'t, M>) -> Source<'t, M> {
        locator.window(Tie::View, self)
    }
}

impl<A, D: Dimension> Part for ArrayViewMut<'_, A, D> {
    #[inline]
    fn source<'t, M: Mode>(&self, locator: Locator<'t, M>) -> Source<'t, M> {
        locator.window(Tie::ViewMut, self)
    }
}

fn column<'t, M: Mode>(cx: Cx<'t, M>, listed: Source<'t, M>, len: usize) -> Grid<'t, M> {
    Grid { cx, first: listed.shadow.link.first(), layout: Layout::packed(len, 1) }
}

/// The slots of the elements in logical order, as one column. They may be the array's own.
pub fn listed<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    source: Source<'t, M>,
) -> Grid<'t, M> {
    if array.is_standard_layout() || source.shadow.link.first().is_none() {
        return column(cx, source, array.len());
    }
    let locator = locator(cx, array, source);
    let copy = match Lines::scattered(cx, (array, source)) {
        Some(lines) => lines.joined(cx),
        None => list(cx, array.iter().map(|element| locator.clone_of(element))),
    };
    column(cx, copy, array.len())
}

/// A new sequence of these.
pub fn list<'t, M: Mode>(
    cx: Cx<'t, M>,
    mut sources: impl ExactSizeIterator<Item = Source<'t, M>>,
) -> Source<'t, M> {
    Elements::build(cx, sources.len(), |_| sources.next().expect("the length is exact")).owner()
}

/// The shadow of a new array, from the `listed` one.
pub fn arranged<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    listed: Source<'t, M>,
    array: &ArrayRef<A, D>,
) -> Source<'t, M> {
    if array.is_standard_layout() || listed.shadow.link.is_none() {
        return listed;
    }
    let (lowest, mut origins) = (lowest(array), vec![None; span(array)]);
    array.iter().enumerate().for_each(|(index, element)| {
        origins[offset_of(ptr::from_ref(element), lowest)] = Some(index)
    });
    list(
        cx,
        origins
            .into_iter()
            .map(|origin| origin.map_or(Source::CONSTANT, |index| listed.part(index))),
    )
}

/// The same, as a rule returns it.
pub fn paired<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    array: Array<A, D>,
    listed: Source<'t, M>,
) -> Pair<'t, M, Array<A, D>> {
    let source = arranged(cx, listed, &array);
    (array, source)
}

/// Overwrites the elements of the array at `place`, each with the shadow for its logical index.
pub fn overwrite<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    (array, place): (&ArrayRef<A, D>, Source<'t, M>),
    new: impl Fn(usize) -> Source<'t, M>,
) {
    let locator = locator_mut(cx, array, place);
    if array.is_standard_layout() {
        return Elements { cx, first: locator.first }
            .write(array.len(), |index| shared(new(index)));
    }
    for (index, element) in array.iter().enumerate() {
        store(cx, locator.slot(ptr::from_ref(element)), shared(new(index)));
    }
}

/// Overwrites the floats of the array at `place` with those of a sequence that a rule has just made.
pub fn replace<'t, M: Mode, A: Primitive, D: Dimension>(
    cx: Cx<'t, M>,
    (array, place): (&ArrayRef<A, D>, Source<'t, M>),
    listed: Source<'t, M>,
) {
    match listed.shadow.link.first().filter(|_| array.is_standard_layout()) {
        Some(new) => Elements { cx, first: locator_mut(cx, array, place).first }
            .adopt(new.block, array.len()),
        None => overwrite(cx, (array, place), |index| listed.part(index)),
    }
}

/// The floats in logical order, as one slice.
pub fn in_order<'a, 't: 'a, M: Mode, A: Primitive, D: Dimension>(
    cx: Cx<'t, M>,
    array: ArrayView<'a, A, D>,
) -> &'a [A] {
    array.to_slice().unwrap_or_else(|| {
        let Some(&blank) = array.first() else { return &[] };
        let copy = cx.tape().fill(array.len(), |_| blank);
        let shaped = ArrayViewMut::from_shape(array.raw_dim(), &mut *copy);
        shaped.expect("it has the array's length").assign(&array);
        copy
    })
}

/// The same with their shadows.
pub fn stream<'a, 't: 'a, M: Mode, A: Primitive, D: Dimension>(
    cx: Cx<'t, M>,
    array: ArrayView<'a, A, D>,
    source: Source<'t, M>,
) -> Stream<'t, M, impl Values + use<'a, M, A, D>> {
    let shadows = Shadows::Each(listed(cx, &array, source).scalars());
    Stream { values: in_order(cx, array).iter().map(A::number), shadows }
}

/// An array of the elements' shadows. What rearranges elements can be run on it too.
pub fn shadows_of<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    array: &ArrayRef<A, D>,
    source: Source<'t, M>,
) -> Array<Source<'t, M>, D> {
    let locator = locator(cx, array, source);
    array.map(|element| locator.clone_of(element))
}

/// The shadow of a new array, from the like array that `shadows_of` has led to.
pub fn from_shadows<'t, M: Mode, A, D: Dimension>(
    cx: Cx<'t, M>,
    sources: &ArrayRef<Source<'t, M>, D>,
    array: &ArrayRef<A, D>,
) -> Source<'t, M> {
    arranged(cx, list(cx, sources.iter().copied()), array)
}
