//! Telling whether a copy of the user's value can stand for a later one, and what a copy costs.
//!
//! `PartialEq` would not do: it may be the user's own, and it ignores the sign of a zero.

use crate::dispatch::Probe;
use crate::real::Primitive;
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use num_complex::Complex;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// A type whose values can be compared in everything that they hold.
pub trait Exact {
    /// Whether no code could tell the two apart. In doubt it is `false`.
    fn is_same(&self, other: &Self) -> bool;

    /// About how many bytes a clone takes.
    #[inline]
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

impl<T: Exact + ?Sized> Probe<T> {
    #[inline]
    pub fn is_replica(&self, a: &T, b: &T) -> bool {
        a.is_same(b)
    }

    #[inline]
    pub fn clone_bytes(&self, value: &T) -> usize {
        value.bytes()
    }
}

impl<T: Tangent + ?Sized> Probe<T, 1> {
    pub fn clone_bytes(&self, value: &T) -> usize {
        size_of_val(value).max(size_of::<f64>() * flat_len(value))
    }
}

impl<T: ?Sized> Probe<T, 2> {
    pub fn is_replica(&self, _: &T, _: &T) -> bool {
        false
    }

    pub fn clone_bytes(&self, value: &T) -> usize {
        size_of_val(value)
    }
}

/// Stands for a sequence of `len` items like the first, so that measuring it takes no pass.
fn bytes_of<'a, T: Exact + 'a>(mut items: impl ExactSizeIterator<Item = &'a T>) -> usize {
    items.len() * items.next().map_or(0, T::bytes)
}

fn are_same<'a, T: Exact + 'a, I: ExactSizeIterator<Item = &'a T>>(a: I, b: I) -> bool {
    a.len() == b.len() && a.zip(b).all(|(a, b)| a.is_same(b))
}

macro_rules! exact {
    ($([$($generics:tt)*] $type:ty, |$a:pat_param, $b:pat_param| $is_same:expr $(, $bytes:expr)?;)*) => {$(
        impl<$($generics)*> Exact for $type {
            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                let ($a, $b) = (self, other);
                $is_same
            }

            $(fn bytes(&self) -> usize {
                let $a = self;
                $bytes
            })?
        }
    )*};
}

macro_rules! by_equality {
    ($($type:ty),*) => { exact! { $([] $type, |a, b| a == b;)* } };
}
by_equality!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool, char, (), str);

macro_rules! sequences {
    ($([$($generics:tt)*] $type:ty),*) => {
        exact! { $([$($generics)*] $type, |a, b| are_same(a.iter(), b.iter()), bytes_of(a.iter());)* }
    };
}
sequences!([T: Exact] [T], [T: Exact, const N: usize] [T; N], [T: Exact] Box<[T]>);
sequences!([T: Exact] Vec<T>, [T: Exact] VecDeque<T>, [T: Exact] Option<T>);

macro_rules! maps {
    ($([$($generics:tt)*] $type:ty),*) => {
        exact! {$(
            [$($generics)*] $type,
            |a, b| are_same(a.keys(), b.keys()) && are_same(a.values(), b.values()),
            bytes_of(a.keys()) + bytes_of(a.values());
        )*}
    };
}
maps!([K: Exact, V: Exact] BTreeMap<K, V>, [K: Exact, V: Exact] HashMap<K, V>);

macro_rules! tuples {
    ($(($($part:ident $position:tt)*))*) => {
        exact! {$(
            [$($part: Exact),*] ($($part,)*),
            |a, b| $(a.$position.is_same(&b.$position))&&*,
            0 $(+ a.$position.bytes())*;
        )*}
    };
}
tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));

exact! {
    [T: Primitive] T, |a, b| a.number().to_bits() == b.number().to_bits();
    [] String, |a, b| a == b, a.len();
    [] &str, |a, b| a == b;
    [T: Exact] Complex<T>, |a, b| a.re.is_same(&b.re) && a.im.is_same(&b.im);
    [T: Exact] Range<T>, |a, b| a.start.is_same(&b.start) && a.end.is_same(&b.end);
    [T: ?Sized] PhantomData<T>, |_, _| true;
    [T: ?Sized] Rc<T>, |a, b| Rc::ptr_eq(a, b);
    [T: ?Sized] Arc<T>, |a, b| Arc::ptr_eq(a, b);
}

#[cfg(feature = "nalgebra")]
exact! {
    [T: Exact, R: nalgebra::Dim, C: nalgebra::Dim, S: nalgebra::RawStorage<T, R, C>]
    nalgebra::Matrix<T, R, C, S>,
    |a, b| a.shape() == b.shape() && a.iter().zip(b.iter()).all(|(a, b)| a.is_same(b)),
    a.len() * size_of::<T>();
}
