//! Laws that are sums of floats, or of their products. Matrices are in the order of their columns.

use super::{Formula, Law};
use crate::array::unrolled;
use crate::flag::{No, Yes};
use crate::formula::Lifted;
use crate::number::Number;
use crate::tape::Empty;
use std::marker::PhantomData;

#[cfg_attr(not(debug_assertions), inline(always))]
fn each_pair<const R: usize, const C: usize>(mut visit: impl FnMut(usize, usize)) {
    unrolled!([(); C], |column| {
        unrolled!([(); R], |row| visit(row, column));
    });
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn each_entry<const R: usize, const C: usize>(mut visit: impl FnMut(usize)) {
    each_pair::<R, C>(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |row, column| visit(column * R + row),
    );
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn accumulate<N: Number>(sum: &mut N, is_added: bool, term: N) {
    *sum = if is_added { *sum + term } else { *sum - term };
}

/// `Name<consts> |visit| terms`, where `visit` takes an output, a sign and two indices.
macro_rules! terms {
    ($trait:ident: $($(#[$doc:meta])* $name:ident<$($size:ident),*> |$visit:ident| $terms:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<$(const $size: usize),*>;

        impl<$(const $size: usize),*> $trait for $name<$($size),*> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn terms(mut $visit: impl FnMut(usize, bool, [usize; 2])) {
                $terms
            }
        }
    )*};
}

/// Its indices are an operand, and a float of that.
pub trait Linear: Copy + 'static {
    fn terms(visit: impl FnMut(usize, bool, [usize; 2]));
}

#[derive(Clone, Copy)]
pub struct Sums<T>(PhantomData<T>);

impl<T: Linear> Law for Sums<T> {
    type Exception = ();
    type NeedsOwn = No;
    type NeedsOther = No;
    type Notes<N: Number> = Empty<N>;
    const HAS_PRODUCTS: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>(operands: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]) {
        T::terms(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |output, is_added, [operand, at]| {
                if vary[operand] {
                    accumulate(&mut outputs[output], is_added, operands[operand][at]);
                }
            },
        );
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(_: [&[N]; 3], _: [bool; 2], bars: &[N], sums: [&mut [N]; 2]) {
        T::terms(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |output, is_added, [operand, at]| {
                accumulate(&mut sums[operand][at], is_added, bars[output])
            },
        );
    }
}

terms! { Linear:
    Plus<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| { visit(at, true, [0, at]); visit(at, true, [1, at]) });
    Minus<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| { visit(at, true, [0, at]); visit(at, false, [1, at]) });
    Negated<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| visit(at, false, [0, at]));
    Unchanged<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| visit(at, true, [0, at]));
    Transposed<R, C> |visit| each_pair::<R, C>(#[inline(always)] |i, j| visit(i * C + j, true, [0, j * R + i]));
    Trace<D> |visit| each_entry::<D, 1>(#[inline(always)] |i| visit(0, true, [0, i * D + i]));
    /// All but the `REAL` part change their signs.
    Conjugate<D, REAL> |visit| each_entry::<D, 1>(#[inline(always)] |at| visit(at, at == REAL, [0, at]));
    /// `D` floats of the first operand, from the position `FROM` on, go to the outputs from `TO` on.
    Moved<D, FROM, TO> |visit| each_entry::<D, 1>(#[inline(always)] |at| visit(TO + at, true, [0, FROM + at]));
    Splat<D> |visit| each_entry::<D, 1>(#[inline(always)] |at| visit(at, true, [0, 0]));
    /// `D` floats, and then one.
    Extended<D> |visit| { Unchanged::<D, 1>::terms(&mut visit); visit(D, true, [1, 0]) };
}

/// Its indices are a float of each operand.
pub trait Bilinear: Copy + 'static {
    fn terms(visit: impl FnMut(usize, bool, [usize; 2]));
}

#[derive(Clone, Copy)]
pub struct Products<T>(PhantomData<T>);

/// The product of `factor` and `other`, which has no tangents unless it `varies`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn times<N: Number>(factor: N, other: N, varies: bool) -> N {
    if varies { factor * other } else { factor.scaled(other.value()) }
}

impl<T: Bilinear> Law for Products<T> {
    type Exception = ();
    type NeedsOwn = No;
    type NeedsOther = Yes;
    type Notes<N: Number> = Empty<N>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([a, b]: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]) {
        T::terms(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |output, is_added, [i, j]| {
                let product =
                    if vary[0] { times(a[i], b[j], vary[1]) } else { times(b[j], a[i], false) };
                accumulate(&mut outputs[output], is_added, product);
            },
        );
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        [a, b, _]: [&[N]; 3],
        vary: [bool; 2],
        bars: &[N],
        [first, second]: [&mut [N]; 2],
    ) {
        T::terms(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |output, is_added, [i, j]| {
                if vary[0] {
                    accumulate(&mut first[i], is_added, times(bars[output], b[j], vary[1]));
                }
                if vary[1] {
                    accumulate(&mut second[j], is_added, times(bars[output], a[i], vary[0]));
                }
            },
        );
    }
}

terms! { Bilinear:
    /// A matrix times a float.
    Scaled<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| visit(at, true, [at, 0]));
    /// A float times a matrix.
    Scaling<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| visit(at, true, [0, at]));
    Entrywise<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| visit(at, true, [at, at]));
    Dot<R, C> |visit| each_entry::<R, C>(#[inline(always)] |at| visit(0, true, [at, at]));
    Product<R, K, C> |visit| each_pair::<R, C>(#[inline(always)] |i, j| {
        each_entry::<K, 1>(#[inline(always)] |k| visit(j * R + i, true, [k * R + i, j * K + k]));
    });
    /// The leading `D` by `D` entries of a matrix with `R` rows, times a vector.
    Corner<D, R> |visit| each_pair::<D, D>(#[inline(always)] |i, k| visit(i, true, [k * R + i, k]));
    Wedge<> |visit| { visit(0, true, [0, 1]); visit(0, false, [1, 0]) };
    Cross<> |visit| each_entry::<3, 1>(#[inline(always)] |i| {
        visit(i, true, [(i + 1) % 3, (i + 2) % 3]);
        visit(i, false, [(i + 2) % 3, (i + 1) % 3]);
    });
    ComplexProduct<> |visit| each_pair::<2, 2>(#[inline(always)] |i, j| visit(i ^ j, i & j == 0, [i, j]));
    /// The real part comes last.
    QuaternionProduct<> |visit| {
        visit(3, true, [3, 3]);
        each_entry::<3, 1>(#[inline(always)] |i| {
            visit(i, true, [3, i]);
            visit(i, true, [i, 3]);
            visit(3, false, [i, i]);
        });
        Cross::terms(visit);
    };
}

/// The sum of the squares of `R` by `C` entries.
#[derive(Clone, Copy)]
pub struct Squares<const R: usize, const C: usize>;

impl<const R: usize, const C: usize> Law for Squares<R, C> {
    type Exception = ();
    type NeedsOwn = Yes;
    type NeedsOther = No;
    type Notes<N: Number> = Empty<N>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([a, _]: [&[N]; 2], _: [bool; 2], outputs: &mut [N]) {
        Products::<Dot<R, C>>::push([a, a], [true; 2], outputs);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>([a, ..]: [&[N]; 3], _: [bool; 2], bars: &[N], [sums, _]: [&mut [N]; 2]) {
        each_entry::<R, C>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| sums[at] = bars[0] * (a[at] + a[at]),
        );
    }
}

/// The determinant of a matrix of two by two.
#[derive(Clone, Copy)]
pub struct Area;

impl Formula<4, 0, 1> for Area {
    #[inline(always)]
    fn run<N: Number>([a, b, c, d]: [Lifted<N>; 4], []: [Lifted<N>; 0]) -> [Lifted<N>; 1] {
        [a * d - b * c]
    }
}

/// The determinant of a matrix of three by three.
#[derive(Clone, Copy)]
pub struct Volume;

impl Volume {
    /// The cofactors of a column, which are the cross product of the other two.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cofactors<N: Number>(entries: &[N], column: usize) -> [N; 3] {
        let (mut cofactors, next) = ([N::ZERO; 3], [1, 2].map(|step| (column + step) % 3 * 3));
        Products::<Cross>::push(
            [&entries[next[0]..], &entries[next[1]..]],
            [true; 2],
            &mut cofactors,
        );
        cofactors
    }
}

impl Law for Volume {
    type Exception = ();
    type NeedsOwn = Yes;
    type NeedsOther = No;
    type Notes<N: Number> = Empty<N>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([a, _]: [&[N]; 2], _: [bool; 2], outputs: &mut [N]) {
        Products::<Dot<3, 1>>::push([a, &Volume::cofactors(a, 0)], [true; 2], outputs);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>([a, ..]: [&[N]; 3], _: [bool; 2], bars: &[N], [sums, _]: [&mut [N]; 2]) {
        each_entry::<3, 1>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |column| {
                let cofactors = Volume::cofactors(a, column);
                Products::<Scaled<3, 1>>::push(
                    [&cofactors, bars],
                    [true; 2],
                    &mut sums[3 * column..],
                );
            },
        );
    }
}
