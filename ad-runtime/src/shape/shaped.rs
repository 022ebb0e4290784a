//! Which types have a flat shape.

use super::{Blank, End, Fields, Float, Parts, Record, Repeated, Shape};
use std::marker::PhantomData;

/// A type that holds nothing active but floats. It has no reference, so no shape contains itself.
pub trait Shaped {
    type Shape: Shape;
}

/// The types of a struct's fields, as `(First, (Second, ()))`.
pub trait ShapedFields {
    type Parts: Parts;
}

impl ShapedFields for () {
    type Parts = End;
}

impl<First: Shaped, Rest: ShapedFields> ShapedFields for (First, Rest) {
    type Parts = Fields<First::Shape, Rest::Parts>;
}

/// `[generics] Type => Shape, ..`
macro_rules! shaped {
    ($([$($generics:tt)*] $type:ty => $shape:ty),* $(,)?) => {$(
        impl<$($generics)*> $crate::shape::Shaped for $type {
            type Shape = $shape;
        }
    )*};
}
pub(crate) use shaped;

macro_rules! inactive {
    ($($type:ty),*) => { shaped!($([] $type => Blank),*); };
}
inactive!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, (), bool, char, String);
shaped!([] f32 => Float, [] f64 => Float, [T: ?Sized] PhantomData<T> => Blank);

macro_rules! arrays {
    ($bound:tt: $($len:literal)*) => { $(arrays!(@one $bound $len);)* };
    (@one [$($bound:tt)*] $len:literal) => {
        shaped!([T: $($bound)*] [T; $len] => Record<Repeated<T::Shape, $len>>);
    };
}
arrays!([Shaped]: 1 2 3 4);
arrays!([crate::real::Primitive]: 5 6 7 8 9 10 11 12 13 14 15 16);

macro_rules! fields {
    () => { End };
    ($first:ident $($rest:ident)*) => { Fields<$first::Shape, fields!($($rest)*)> };
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        shaped!([$first: Shaped, $($rest: Shaped),*] ($first, $($rest,)*) => Record<fields!($first $($rest)*)>);
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H);

/// A type whose erased shadow is a link and nothing else.
pub trait HasParts {}

impl<T: HasParts + ?Sized> HasParts for &T {}
impl<T: HasParts + ?Sized> HasParts for &mut T {}
impl<T> HasParts for [T] {}
impl<T, const N: usize> HasParts for [T; N] {}
impl<T> HasParts for Vec<T> {}
impl<T> HasParts for Option<T> {}
impl<T, E> HasParts for Result<T, E> {}
