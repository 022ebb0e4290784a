//! Where the shadows of a matrix's entries are.

use crate::cold::apart;
use crate::mode::Mode;
use crate::rules::parts::{Elements, shared, store};
use crate::shadow::{Cx, Scalar, Slot, Source, Tie};
use nalgebra::{Dim, Matrix, RawStorage};

/// A shape and its strides.
#[derive(Clone, Copy)]
pub struct Layout {
    pub rows: usize,
    pub columns: usize,
    strides: (usize, usize),
}

impl Layout {
    #[inline]
    pub fn of<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> Self {
        Layout { rows: matrix.nrows(), columns: matrix.ncols(), strides: matrix.strides() }
    }

    #[inline]
    pub fn packed(rows: usize, columns: usize) -> Self {
        Layout { rows, columns, strides: (1, rows) }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.rows * self.columns
    }

    #[inline]
    pub fn offset(self, row: usize, column: usize) -> usize {
        row.wrapping_mul(self.strides.0).wrapping_add(column.wrapping_mul(self.strides.1))
    }

    /// The row and the column of the entry at `index`, counting by column.
    #[inline]
    pub fn position(self, index: usize) -> (usize, usize) {
        if self.columns == 1 {
            (index, 0)
        } else {
            (index % self.rows.max(1), index / self.rows.max(1))
        }
    }

    /// How many slots lie between the first entry and the last, both included.
    #[inline]
    fn span(self) -> usize {
        if self.len() == 0 { 0 } else { self.offset(self.rows - 1, self.columns - 1) + 1 }
    }

    /// Whether the entries follow each other by column.
    #[inline]
    pub fn is_packed(self) -> bool {
        (self.rows <= 1 || self.strides.0 == 1)
            && (self.columns <= 1 || self.strides.1 == self.rows)
    }
}

/// The slots of a matrix. A constant has none.
#[derive(Clone, Copy)]
pub struct Grid<'t, M: Mode> {
    pub cx: Cx<'t, M>,
    pub first: Option<Slot<'t, M>>,
    pub layout: Layout,
}

impl<'t, M: Mode> Cx<'t, M> {
    /// For reading.
    #[inline]
    pub(super) fn grid<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        self,
        matrix: &Matrix<T, R, C, S>,
        source: Source<'t, M>,
    ) -> Grid<'t, M> {
        Grid { cx: self, first: source.shadow.link.first(), layout: Layout::of(matrix) }
    }

    /// For writing the matrix that a `&mut` points to.
    #[inline]
    pub(super) fn grid_mut<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        self,
        matrix: &Matrix<T, R, C, S>,
        place: Source<'t, M>,
    ) -> Grid<'t, M> {
        let layout = Layout::of(matrix);
        Grid { cx: self, first: self.open(place.shadow.link, layout.span()), layout }
    }

    /// A new matrix with copies of these entries.
    pub(super) fn matrix(
        self,
        (rows, columns): (usize, usize),
        mut entry: impl FnMut(usize, usize) -> Source<'t, M>,
    ) -> Source<'t, M> {
        let layout = Layout::packed(rows, columns);
        let entry = |index| {
            let (row, column) = layout.position(index);
            shared(entry(row, column))
        };
        Elements::build(self, layout.len(), entry).owner()
    }
}

impl<'t, M: Mode> Grid<'t, M> {
    #[inline]
    pub fn slot(self, row: usize, column: usize) -> Option<Slot<'t, M>> {
        self.first.map(|first| first.offset(self.layout.offset(row, column)))
    }

    #[inline]
    pub fn get(self, row: usize, column: usize) -> Source<'t, M> {
        self.slot(row, column).map_or(Source::CONSTANT, Slot::glance)
    }

    /// The entry at `index`, counting by column.
    #[inline]
    pub fn nth(self, index: usize) -> Source<'t, M> {
        let (row, column) = self.layout.position(index);
        self.get(row, column)
    }

    #[inline]
    pub fn set(self, row: usize, column: usize, value: Source<'t, M>) {
        store(self.cx, self.slot(row, column), shared(value));
    }

    #[inline]
    pub fn shape(self) -> (usize, usize) {
        (self.layout.rows, self.layout.columns)
    }

    /// A new matrix of this shape, whose entries are those at the positions given, or else constants.
    pub fn select(
        self,
        shape: (usize, usize),
        origin: impl Fn(usize, usize) -> Option<(usize, usize)>,
    ) -> Source<'t, M> {
        if self.first.is_none() {
            return Source::CONSTANT;
        }
        self.cx.matrix(shape, |i, j| origin(i, j).map_or(Source::CONSTANT, |(i, j)| self.get(i, j)))
    }

    /// The shadow of a `&` to the matrix.
    #[inline]
    pub fn source(self) -> Source<'t, M> {
        Elements { cx: self.cx, first: self.first }.tied(Tie::View)
    }

    /// The matrix as an owned one.
    pub fn copy(self) -> Source<'t, M> {
        match self.first {
            Some(first) if self.layout.is_packed() => {
                Source::linked(crate::shadow::Link::owning(self.cx.copy(first, self.layout.len())))
            }
            _ => self.select(self.shape(), |i, j| Some((i, j))),
        }
    }

    pub fn transposed(self) -> Source<'t, M> {
        self.select((self.layout.columns, self.layout.rows), |i, j| Some((j, i)))
    }

    /// Overwrites every entry, from slots other than these.
    pub fn fill(self, mut entry: impl FnMut(usize, usize) -> Source<'t, M>) {
        let Layout { rows, columns, .. } = self.layout;
        if self.layout.is_packed() {
            let entry = |index| {
                let (row, column) = self.layout.position(index);
                shared(entry(row, column))
            };
            return Elements { cx: self.cx, first: self.first }.write(self.layout.len(), entry);
        }
        (0..columns).for_each(|j| (0..rows).for_each(|i| self.set(i, j, entry(i, j))));
    }

    /// Overwrites it with an owned matrix of its shape.
    pub fn assign(self, owned: Source<'t, M>) {
        self.fill(|i, j| owned.part(i + j * self.layout.rows));
    }

    /// The scalars of a matrix that lies in its block by column, and else none.
    #[inline]
    pub fn stored(self) -> &'t [Scalar<M>] {
        let first = self.first.filter(|_| self.layout.is_packed());
        let range = |first: Slot<'t, M>| first.index..first.index + self.layout.len();
        first.and_then(|first| first.block.scalars.get().get(range(first))).unwrap_or(&[])
    }

    /// The scalars of a matrix of floats, by column. A constant has none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scalars(self) -> &'t [Scalar<M>] {
        let Some(first) = self.first else { return &[] };
        match first.block.scalars.get().get(first.index..first.index + self.layout.len()) {
            Some(scalars) if self.layout.is_packed() => scalars,
            _ => apart(move || Slot::scalars_from(self.copy().shadow.link.first())),
        }
    }
}
