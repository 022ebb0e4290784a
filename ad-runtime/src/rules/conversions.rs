//! The conversions of std and num-traits.
//!
//! None gives a `&mut` to an array, which could be assigned as a whole, from one to a slice.

use super::collect::Collect;
use super::parts::{copy, gather, lent, optional};
use crate::dispatch::Conversion;
use crate::library::Rules;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::real::numeral::{Numeral, cast_source};
use crate::shadow::{Cx, Source};
use crate::structure::Classed;
use num_complex::Complex;
use num_traits::NumCast;
use std::array::TryFromSliceError;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::sync::Arc;

macro_rules! conversions {
    ($(
        [$($generics:tt)*] $from:ty => $to:ty,
        |$cx:pat_param, $value:pat_param, $source:pat_param| $shadow:expr;
    )*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::dispatch::Conversion<$from> for $to {
            #[inline]
            fn convert<'t, M: $crate::mode::Mode>(
                value: $from,
                plain: impl FnOnce($from) -> Self,
                $cx: $crate::shadow::Cx<'t, M>,
                $source: $crate::shadow::Source<'t, M>,
            ) -> (Self, $crate::shadow::Source<'t, M>) {
                let $value = &value;
                let source = $shadow;
                (plain(value), source)
            }
        }
    )*};
}
pub(crate) use conversions;

/// A float or a `Box`, given its `Pointee`. Coherence allows them only one impl of `Conversion`
/// between them, since another crate might call a `Box` primitive. The pointee tells them apart.
pub trait FloatOrBox<Pointee> {}

impl<T: Primitive> FloatOrBox<PhantomData<T>> for T {}
impl<T> FloatOrBox<PhantomData<T>> for Box<T> {}

/// One of those that has the shadow of the `A` which it is made from.
pub trait MadeFrom<A, Pointee> {}

impl<A: Primitive, T: Primitive> MadeFrom<A, PhantomData<T>> for T {}
impl<T> MadeFrom<T, PhantomData<T>> for Box<T> {}

conversions! {
    [A, R: Classed + FloatOrBox<PhantomData<R::Pointee>> + MadeFrom<A, PhantomData<R::Pointee>>] A => R,
        |_, _, source| source;
    [T] T => Rc<T>, |_, _, source| source;
    [T] T => Arc<T>, |_, _, source| source;
    [T: ?Sized] Box<T> => Rc<T>, |_, _, source| source;
    [T: ?Sized] Box<T> => Arc<T>, |_, _, source| source;

    [A: Numeral, B: Numeral] A => Option<B>, |cx, _, source| gather(cx, [cast_source::<M, A, B>(cx, source)]);
    [T] Vec<T> => Option<Vec<T>>, |cx, _, source| gather(cx, [source]);
    [T, const N: usize] [T; N] => Option<[T; N]>, |cx, _, source| gather(cx, [source]);

    [T] Vec<T> => Vec<T>, |_, _, source| source;
    [T] Box<[T]> => Vec<T>, |_, _, source| source;
    [T] VecDeque<T> => Vec<T>, |_, _, source| source;
    [T] Vec<T> => VecDeque<T>, |_, _, source| source;
    [T, const N: usize] [T; N] => VecDeque<T>, |_, _, source| source;
    [T, const N: usize] [T; N] => [T; N], |_, _, source| source;
    ['a, T, const N: usize] &'a [T; N] => Vec<T>, |cx, _, source| copy(cx, source, N);
    ['a, T, const N: usize] &'a mut [T; N] => Vec<T>, |cx, _, source| copy(cx, source, N);

    [T, const N: usize] Vec<T> => Result<[T; N], Vec<T>>, |cx, _, source| gather(cx, [source]);
    [T, const N: usize] Vec<T> => Result<Box<[T; N]>, Vec<T>>, |cx, _, source| gather(cx, [source]);
    ['a, T, const N: usize] &'a [T] => Result<[T; N], TryFromSliceError>,
        |cx, _, source| gather(cx, [copy(cx, source, N)]);
    ['a, T, const N: usize] &'a mut [T] => Result<[T; N], TryFromSliceError>,
        |cx, _, source| gather(cx, [copy(cx, source, N)]);
    // A copy of an array shares its block, which a `&mut` to the rest of the slice may yet write.
    ['a, T, const N: usize] &'a [T] => Result<&'a [T; N], TryFromSliceError>,
        |cx, _, source| gather(cx, [lent(copy(cx, source, N))]);
}

impl Rules {
    #[inline]
    pub fn cast<'t, M: Mode, From: Numeral + NumCast, To: Numeral + NumCast>(
        self,
        value: From,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Option<To>, 1> {
        call.defer(|cx, [source]| {
            optional(cx, num_traits::cast(value), || cast_source::<M, From, To>(cx, source))
        })
    }
}

/// A parameter that is `Into<f64>` takes these too.
macro_rules! integers {
    ($($from:ty => $($to:ty),*;)*) => { conversions! { $($([] $from => $to, |_, _, _| Source::CONSTANT;)*)* } };
}
integers! {
    u8 => f32, f64; i8 => f32, f64; u16 => f32, f64; i16 => f32, f64; u32 => f64; i32 => f64;
    bool => f32, f64;
}

macro_rules! identities {
    ($([$($generics:tt)*] $type:ty),*) => { conversions! { $([$($generics)*] $type => $type, |_, _, source| source;)* } };
}
identities!([A, B] (A, B), [A, B, C] (A, B, C), [A, B, C, D] (A, B, C, D), [T] Option<T>, [T] Complex<T>);
identities!([T] Range<T>, [T] RangeInclusive<T>, [T] VecDeque<T>, ['a, T] &'a [T]);

macro_rules! maps {
    ($($comparable:ident $type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<K: Hash + $comparable, V, const N: usize> Conversion<[(K, V); N]> for $type {
            fn convert<'t, M: Mode>(
                entries: [(K, V); N],
                _: impl FnOnce([(K, V); N]) -> Self,
                cx: Cx<'t, M>,
                source: Source<'t, M>,
            ) -> (Self, Source<'t, M>) {
                Self::collect(cx, cx.items(entries, source))
            }
        }
    )*};
}
maps!(Eq HashMap<K, V>, Ord BTreeMap<K, V>);

macro_rules! sequences {
    ($($to:ty),*) => {$(
        conversions! {
            [T, const N: usize] [T; N] => $to, |_, _, source| source;
            ['a, T] &'a [T] => $to, |cx, slice, source| copy(cx, source, slice.len());
            ['a, T] &'a mut [T] => $to, |cx, slice, source| copy(cx, source, slice.len());
        }
    )*};
}
sequences!(Vec<T>, Box<[T]>, Rc<[T]>, Arc<[T]>);

conversions! {
    [T] Vec<T> => Box<[T]>, |_, _, source| source;
    [T] Vec<T> => Rc<[T]>, |_, _, source| source;
    [T] Vec<T> => Arc<[T]>, |_, _, source| source;
}

macro_rules! tuples {
    ($($len:literal $tuple:ty),*) => {$(
        conversions! {
            [T] $tuple => [T; $len], |_, _, source| source;
            [T] [T; $len] => $tuple, |_, _, source| source;
        }
    )*};
}
tuples!(1(T,), 2(T, T), 3(T, T, T), 4(T, T, T, T), 5(T, T, T, T, T), 6(T, T, T, T, T, T));
