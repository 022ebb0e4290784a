//! What generated code needs to know of a type's structure, whether or not it has a tangent.

use crate::flag::{Flag, No, Yes};
use crate::shape::{Key, Nth};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::{Bound, ControlFlow};
use std::rc::Rc;
use std::sync::Arc;

/// Turns the name of a field or variant into a const argument, by the FNV-1a hash.
pub const fn key(name: &str) -> u64 {
    let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, tail @ ..] = rest {
        hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
        rest = tail;
    }
    hash
}

/// A type with a field called `NAME` in its variant `VARIANT`. A struct matches any variant.
pub trait Field<const VARIANT: u64, const NAME: u64> {
    /// The field's position in its struct or variant, skipped fields counted.
    const INDEX: usize;
    /// The same, as a type.
    type Key: Key;
    /// `No` for a skipped field.
    type Followed: Flag;
}

/// The `Field::INDEX` of the one field of a wrapper that has that field's shadow.
pub const WHOLE: usize = usize::MAX;

/// A type that may hold a derivative, even where its type arguments leave it without a tangent.
pub trait Carrier {}

/// How a value relates to the one that it points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// It points to nothing.
    Value,
    Float,
    Owner,
    Shared,
    Exclusive,
}

impl Class {
    /// What a step to an element of this class may take it for, since nothing can be moved out of one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_element(self) -> Class {
        if self == Class::Float { self } else { Class::Shared }
    }
}

/// A type whose class is known. Any other counts as a `Class::Value`.
pub trait Classed {
    const CLASS: Class;
    /// `Self`, if it points to nothing.
    type Pointee: ?Sized;
    /// Whether it is a `&mut`.
    type Exclusive: Flag;
    /// Whether it is `()`.
    type Unit: Flag;
}

macro_rules! pointers {
    ($($pointer:ty: $class:ident $exclusive:ident),*) => {$(
        impl<T: ?Sized> Classed for $pointer {
            const CLASS: Class = Class::$class;
            type Pointee = T;
            type Exclusive = $exclusive;
            type Unit = No;
        }
        impl<T: Carrier + ?Sized> Carrier for $pointer {}
        impl<T: Field<V, N> + ?Sized, const V: u64, const N: u64> Field<V, N> for $pointer {
            const INDEX: usize = T::INDEX;
            type Key = T::Key;
            type Followed = T::Followed;
        }
    )*};
}
pointers!(&T: Shared No, &mut T: Exclusive Yes, Box<T>: Owner No, Rc<T>: Owner No, Arc<T>: Owner No);

/// Implements `Classed` for types that point to nothing.
macro_rules! values {
    ($([$($generics:tt)*] $type:ty $(where [$($clause:tt)*])?),* $(,)?) => {$(
        impl<$($generics)*> $crate::structure::Classed for $type where $($($clause)*)? {
            const CLASS: $crate::structure::Class = $crate::structure::Class::Value;
            type Pointee = Self;
            type Exclusive = $crate::flag::No;
            type Unit = $crate::flag::No;
        }
    )*};
}

/// Implements `Classed` and `Carrier` for types that point to nothing.
macro_rules! carriers {
    ($([$($generics:tt)*] $type:ty $(where [$($clause:tt)*])?),* $(,)?) => {$(
        $crate::structure::values!([$($generics)*] $type $(where [$($clause)*])?);
        impl<$($generics)*> $crate::structure::Carrier for $type where $($($clause)*)? {}
    )*};
}

/// Implements `Field` for a struct of another crate: `[generics] Type: name index, ..`.
macro_rules! fields {
    ($generics:tt $type:ty: $($name:ident $index:expr),*) => {
        $($crate::structure::fields!(@one $generics [] $type: $name $index);)*
    };
    ($generics:tt $type:ty where $clause:tt: $($name:ident $index:expr),*) => {
        $($crate::structure::fields!(@one $generics $clause $type: $name $index);)*
    };
    (@one [$($generics:tt)*] [$($clause:tt)*] $type:ty: $name:ident $index:expr) => {
        impl<$($generics)*, const VARIANT: u64>
            $crate::structure::Field<VARIANT, { $crate::structure::key(stringify!($name)) }> for $type
        where
            $($clause)*
        {
            const INDEX: usize = $index;
            type Key = $crate::shape::Nth<{ $index }>;
            type Followed = $crate::flag::Yes;
        }
    };
}

pub(crate) use {carriers, fields, values};

impl Classed for () {
    const CLASS: Class = Class::Value;
    type Pointee = ();
    type Exclusive = No;
    type Unit = Yes;
}

values!([] bool, [] char, [] String, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize);
values!([] i8, [] i16, [] i32, [] i64, [] i128, [] isize);

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Classed for $float {
            const CLASS: Class = Class::Float;
            type Pointee = Self;
            type Exclusive = No;
            type Unit = No;
        }
        impl Carrier for $float {}
    )*};
}
floats!(f32, f64);
carriers!([T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T>);
carriers!([T] Option<T>, [T, E] Result<T, E>, [K, T, S] HashMap<K, T, S>, [K, T] BTreeMap<K, T>);

carriers!([B, C] ControlFlow<B, C>, [T] Reverse<T>, [T] Bound<T>);

impl<T, const VARIANT: u64> Field<VARIANT, { key("0") }> for Reverse<T> {
    const INDEX: usize = 0;
    type Key = Nth<0>;
    type Followed = Yes;
}

macro_rules! payloads {
    ($([$($generics:tt)*] $type:ty: $variant:literal),*) => {$(
        impl<$($generics)*> Field<{ key($variant) }, { key("0") }> for $type {
            const INDEX: usize = 0;
            type Key = Nth<0>;
            type Followed = Yes;
        }
    )*};
}
payloads!([T] Option<T>: "Some", [T, E] Result<T, E>: "Ok", [T, E] Result<T, E>: "Err");
payloads!([B, C] ControlFlow<B, C>: "Break", [B, C] ControlFlow<B, C>: "Continue");
payloads!([T] Bound<T>: "Included", [T] Bound<T>: "Excluded");

macro_rules! tuples {
    ([$($done:ident $position:tt)*]) => {};
    ([$($done:ident $position:tt)*] $next:ident $next_position:tt $($rest:tt)*) => {
        carriers!([$($done,)* $next] ($($done,)* $next,));
        tuples!(@fields [$($done)* $next] $($position)* $next_position);
        tuples!([$($done $position)* $next $next_position] $($rest)*);
    };
    (@fields $all:tt $($position:tt)*) => { $(tuples!(@field $all $position);)* };
    (@field [$($element:ident)*] $position:tt) => {
        impl<$($element,)* const V: u64> Field<V, { key(stringify!($position)) }> for ($($element,)*) {
            const INDEX: usize = $position;
            type Key = Nth<$position>;
            type Followed = Yes;
        }
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
