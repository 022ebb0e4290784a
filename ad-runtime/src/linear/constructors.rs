//! The associated functions that make matrices.

use super::access::Making;
use crate::dispatch::Constructor;
use crate::formula::constructors;
use crate::iteration::{Pair, Positional};
use crate::mode::Mode;
use crate::rules::parts::copy;
use crate::shadow::{Cx, Source, Tie};
use crate::structure::key;
use nalgebra::allocator::Allocator;
use nalgebra::*;
use num_traits::Zero;

/// A tuple of entries.
pub trait Entries<T> {
    fn with<R>(self, visit: impl FnOnce(&[T]) -> R) -> R;
}

macro_rules! entries {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<T> Entries<T> for (T, $(entries!(@type $rest),)*) {
            #[inline]
            fn with<R>(self, visit: impl FnOnce(&[T]) -> R) -> R {
                let ($first, $($rest,)*) = self;
                visit(&[$first, $($rest),*])
            }
        }
        entries!($($rest)*);
    };
    (@type $entry:ident) => { T };
}
entries!(a b c d e f g h i j k l m n o p q r s t u v w x y z aa ab ac ad ae af ag ah ai aj);

impl<T: Scalar, const R: usize, const C: usize, A: Entries<T>> Constructor<{ key("new") }, A>
    for SMatrix<T, R, C>
{
    type Output = Self;

    #[inline]
    fn construct<'t, M: Mode>(
        entries: A,
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
    ) -> Pair<'t, M, Self> {
        (entries.with(Self::from_row_slice), cx.matrix((R, C), |i, j| sources[i * C + j]))
    }
}

/// The shape that has the `given` run-time dimensions. If one is missing, `len` tells it.
fn shape<R: Dim, C: Dim>(given: &[usize], len: usize) -> (R, C) {
    let mut given = given.iter().copied();
    let rows = R::try_to_usize().or_else(|| given.next());
    let columns = C::try_to_usize().or_else(|| given.next());
    let rest = |other: Option<usize>| len / other.unwrap_or(1).max(1);
    (
        R::from_usize(rows.unwrap_or_else(|| rest(columns))),
        C::from_usize(columns.unwrap_or_else(|| rest(rows))),
    )
}

/// Functions that take the run-time dimensions first, or both as `Dim`s under a `_generic` name.
macro_rules! shaped {
    ($(fn $name:ident $generics:tt($argument:ident: $type:ty) $clause:tt, $len:expr => $rule:tt;)*) => {$(
        shaped!(@one $name $generics [] $argument: $type, $clause shape(&[], $len), $rule);
        shaped!(@one $name $generics [n: usize,] $argument: $type, $clause shape(&[n], $len), $rule);
        shaped!(@one $name $generics [r: usize, c: usize,] $argument: $type, $clause shape(&[r, c], $len), $rule);
        pastey::paste! {
            shaped!(@one [<$name _generic>] $generics [r: R, c: C,] $argument: $type, $clause (r, c), $rule);
        }
    )*};
    (@one $name:ident [$($generics:tt)*] [$($dimension:ident: $kind:ty,)*] $argument:ident: $type:ty,
        [$($clause:tt)*] $shape:expr, {|$cx:ident, ($rows:ident, $columns:ident), $source:pat_param| $pair:expr}) => {
        constructors! {
            [T: Scalar, R: Dim, C: Dim, S] Matrix<T, R, C, S> {
                fn $name[$($generics)*]($($dimension: $kind,)* $argument: $type) -> OMatrix<T, R, C>
                    where [DefaultAllocator: Allocator<R, C, Buffer<T> = S>, $($clause)*] = pair {
                    |$cx, sources| {
                        let (($rows, $columns), $source): ((R, C), _) = ($shape, sources[sources.len() - 1]);
                        $pair
                    }
                };
            }
        }
    };
}

shaped! {
    fn from_element[](entry: T) [], 0 => {|cx, (r, c), source| {
        (OMatrix::from_element_generic(r, c, entry), cx.matrix((r.value(), c.value()), |_, _| source))
    }};
    fn repeat[](entry: T) [], 0 => {|cx, (r, c), source| {
        (OMatrix::repeat_generic(r, c, entry), cx.matrix((r.value(), c.value()), |_, _| source))
    }};
    fn from_diagonal_element[](entry: T) [T: Zero + num_traits::One], 0 => {|cx, (r, c), source| {
        let source = cx.matrix((r.value(), c.value()), |i, j| if i == j { source } else { Source::CONSTANT });
        (OMatrix::from_diagonal_element_generic(r, c, entry), source)
    }};
    fn from_vec[](entries: Vec<T>) [], entries.len() => {|_cx, (r, c), source| {
        (OMatrix::from_vec_generic(r, c, entries), source)
    }};
    fn from_column_slice[A: Positional + AsRef<[T]>](entries: A) [], entries.as_ref().len() => {|cx, (r, c), source| {
        (OMatrix::from_column_slice_generic(r, c, entries.as_ref()), copy(cx, source, r.value() * c.value()))
    }};
    fn from_row_slice[A: Positional + AsRef<[T]>](entries: A) [], entries.as_ref().len() => {|cx, (r, c), source| {
        let matrix = OMatrix::from_row_slice_generic(r, c, entries.as_ref());
        (matrix, cx.matrix((r.value(), c.value()), |i, j| source.part(i * c.value() + j)))
    }};
    fn from_fn[F: FnMut(usize, usize) -> T](f: F) [], 0 => {|cx, (r, c), _| {
        let (mut f, mut new) = (f, Making::new(cx, r.value() * c.value()));
        let matrix = OMatrix::from_fn_generic(r, c, |i, j| new.push(cx.invoke([Source::CONSTANT; 2], || f(i, j))));
        (matrix, new.finish())
    }};
    fn from_iterator[I: IntoIterator<Item = T>](entries: I) [], 0 => {|cx, (r, c), source| {
        let mut new = Making::new(cx, r.value() * c.value());
        let matrix = OMatrix::from_iterator_generic(r, c, cx.items(entries, source).map(|pair| new.push(pair)));
        (matrix, new.finish())
    }};
    fn from_row_iterator[I: IntoIterator<Item = T>](entries: I) [], 0 => {|cx, (r, c), source| {
        let mut new = Making::new(cx, r.value() * c.value());
        let matrix = OMatrix::from_row_iterator_generic(r, c, cx.items(entries, source).map(|pair| new.push(pair)));
        let by_row = new.finish();
        (matrix, cx.matrix((r.value(), c.value()), |i, j| by_row.part(i * c.value() + j)))
    }};
}

// Generic dimensions that come from an active matrix count as active.
constructors! {
    [T: Scalar + Zero, R: Dim, C: Dim, S] Matrix<T, R, C, S> {
        fn zeros_generic[](rows: R, columns: C) -> OMatrix<T, R, C>
            where [DefaultAllocator: Allocator<R, C, Buffer<T> = S>] = pair {
            |_, _| (OMatrix::zeros_generic(rows, columns), Source::CONSTANT)
        };
        fn identity_generic[](rows: R, columns: C) -> OMatrix<T, R, C>
            where [DefaultAllocator: Allocator<R, C, Buffer<T> = S>, T: num_traits::One] = pair {
            |_, _| (OMatrix::identity_generic(rows, columns), Source::CONSTANT)
        };
    }
}

/// A slice, an array or a `Vec`.
pub trait Listing {
    type Item;

    fn items(&self) -> &[Self::Item];
}

macro_rules! listings {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T, $($generics)*> Listing for $type {
            type Item = T;

            fn items(&self) -> &[T] {
                self
            }
        }
    )*};
}
listings!([] [T], [] Vec<T>, [const N: usize] [T; N]);

constructors! {
    [T: Scalar, R: Dim, C: Dim, S] Matrix<T, R, C, S> {
        fn from_columns[S2: RawStorage<T, R>, A: ?Sized + Listing<Item = Vector<T, R, S2>>](columns: &'a A) -> OMatrix<T, R, C>
            where [DefaultAllocator: Allocator<R, C, Buffer<T> = S>, S: RawStorage<T, R, C>] = pair {
            |cx, sources| {
                let columns = columns.items();
                let matrix = OMatrix::from_columns(columns);
                let source = cx.matrix(matrix.shape(), |i, j| cx.grid(&columns[j], sources[0].part(j)).nth(i));
                (matrix, source)
            }
        };
        fn from_rows[S2: RawStorage<T, U1, C>, A: ?Sized + Listing<Item = RowVector<T, C, S2>>](rows: &'a A) -> OMatrix<T, R, C>
            where [DefaultAllocator: Allocator<R, C, Buffer<T> = S>, S: RawStorage<T, R, C>] = pair {
            |cx, sources| {
                let rows = rows.items();
                let matrix = OMatrix::from_rows(rows);
                let source = cx.matrix(matrix.shape(), |i, j| cx.grid(&rows[i], sources[0].part(i)).nth(j));
                (matrix, source)
            }
        };
    }
    [T: Scalar + Zero, D: Dim, S] Matrix<T, D, D, S> {
        fn from_diagonal[S2: RawStorage<T, D>](diagonal: &'a Vector<T, D, S2>) -> OMatrix<T, D, D>
            where [DefaultAllocator: Allocator<D, D, Buffer<T> = S>] = pair {
            |cx, sources| {
                let shape = (diagonal.len(), diagonal.len());
                let source = cx.grid(diagonal, sources[0]).select(shape, |i, j| (i == j).then_some((i, 0)));
                (OMatrix::from_diagonal(diagonal), source)
            }
        };
    }
}

/// Views of a slice.
macro_rules! sliced {
    ($([$($dimension:ident),*])*) => {$(
        constructors! {
            [T: Scalar, R: Dim, C: Dim] MatrixView<'a, T, R, C> {
                fn from_slice[A: ?Sized + Listing<Item = T>](entries: &'a A $(, $dimension: usize)*) -> Self = pair {
                    |_, sources| {
                        let (rows, columns) = shape(&[$($dimension),*], 0);
                        (Self::from_slice_generic(entries.items(), rows, columns), sources[0].suffix(0))
                    }
                };
            }
            [T: Scalar, R: Dim, C: Dim] MatrixViewMut<'a, T, R, C> {
                fn from_slice[A: Positional + AsMut<[T]> + ?Sized](entries: &'a mut A $(, $dimension: usize)*) -> Self = pair {
                    |cx, sources| {
                        let ((rows, columns), entries) = (shape(&[$($dimension),*], 0), entries.as_mut());
                        let source = crate::rules::parts::Elements::open(cx, sources[0], entries.len()).tied(Tie::ViewMut);
                        (Self::from_slice_generic(entries, rows, columns), source)
                    }
                };
            }
        }
    )*};
}
sliced!([][len][height, width]);
