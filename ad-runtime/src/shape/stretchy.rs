//! Flat shapes for arrays whose length is a const parameter.
//!
//! Generic code cannot ask whether a length is short. But if its caller has given a flat shape to a type
//! with that length in it, the length is short, and so the function's other such values can be flat.

use super::{Either, End, Fields, Float, Length, Linked, Record, Repeated, Shape, Shaped, Size};
use crate::dispatch::{Both, Probe, answers};
use crate::flag::{And, Flag, No, Yes};
use crate::real::Primitive;
use crate::typed::{Full, Hint};
use std::marker::PhantomData;

/// A type that has a flat shape if its lengths are short.
pub trait Stretchy {
    type Shape: Shape;
    /// `[(); N]` for its outermost length.
    type Length;
    /// The same for its other length, or else `()`. A type with three is not stretchy.
    type Inner;
}

/// A short length, which counts as three in a shape's size.
#[derive(Clone, Copy)]
pub struct Unknown<const N: usize>;

impl<const N: usize> Length for Unknown<N> {
    type Keeping = Full<N>;
    type After<K: Shape, S: Size> = K::After<K::After<K::After<S>>>;
}

impl<T: Primitive> Stretchy for T {
    type Shape = Float;
    type Length = ();
    type Inner = ();
}

impl<T: Stretchy<Inner = ()>, const N: usize> Stretchy for [T; N] {
    type Shape = Record<Repeated<T::Shape, N, Unknown<N>>>;
    type Length = [(); N];
    type Inner = T::Length;
}

impl<A: Stretchy<Inner = ()>, B: Stretchy<Inner = ()>> Stretchy for (A, B) {
    type Shape = Record<Fields<A::Shape, Fields<B::Shape, End>>>;
    type Length = A::Length;
    type Inner = B::Length;
}

/// Stands for a field of such a type in the shape of its struct.
pub struct Stretched<T>(PhantomData<T>);

impl<T: Stretchy> Shaped for Stretched<T> {
    type Shape = T::Shape;
}

/// Whether a type needs its lengths to be short, and the shape that it then has.
type Stretch<F, K> = PhantomData<(F, K)>;

/// The next question, about the `Inner` length of a type with the shape `K`.
type Inside<Inner, Lengths, K> = Probe<(Inner, Lengths, K)>;
/// An inner length that fits no answer but the last.
type Rigid = Inside<No, (), Float>;

// The second type names two of the function's const parameters. Any other length may be long.
answers! { stretch:
    0 [T: Shaped, L] Both<T, L> => Rigid;
    1 [T: Shaped, L] Both<&T, L> => Rigid;
    2 [T: Stretchy<Length = A>, A, B] Both<T, (A, B)> => Inside<T::Inner, (A, B), T::Shape>;
    3 [T: Stretchy<Length = B>, A, B] Both<T, (A, B)> => Inside<T::Inner, (A, B), T::Shape>;
    4 [T: Stretchy<Length = A>, A, B] Both<&T, (A, B)> => Inside<T::Inner, (A, B), T::Shape>;
    5 [T: Stretchy<Length = B>, A, B] Both<&T, (A, B)> => Inside<T::Inner, (A, B), T::Shape>;
    6 [T: ?Sized, L] Both<T, L> => Rigid;
}

answers! { inside:
    0 [L, K] ((), L, K) => Stretch<Yes, K>;
    1 [A, B, K] (A, (A, B), K) => Stretch<Yes, K>;
    2 [A, B, K] (B, (A, B), K) => Stretch<Yes, K>;
    3 [Inner: Length, L, K] (Inner, L, K) => Stretch<Yes, K>;
    4 [Inner, L, K] (Inner, L, K) => Stretch<No, Float>;
}

/// Whether the caller's shape `K` for a type shows that its lengths are short. That of a constant does not.
pub fn shows_short<K: Shape, F: Flag, S>(
    _: Stretch<F, S>,
) -> And<F, And<K::Flat, <K::Lent as Shape>::IsViewed>> {
    Default::default()
}

/// Where a loop of `N` turns keeps its records, if the lengths `are_short`.
pub type ForLength<F, const N: usize> =
    <Either<F, <[f64; N] as Stretchy>::Shape, Linked> as Shape>::Keeping;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn keeping_for_length<const N: usize, F: Flag>(_are_short: F) -> ForLength<F, N> {
    Default::default()
}

/// The flat shape if the lengths `are_short` and that is all it takes, and else the hint.
pub fn stretched_or<G: Flag, F: Flag, S: Shape, K: Shape>(
    _are_short: G,
    _: Stretch<F, S>,
    _: Hint<K>,
) -> Hint<Either<And<F, G>, S, K>> {
    PhantomData
}
