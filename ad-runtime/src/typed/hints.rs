//! The shape that a value should have. Generated code asks at the end of a function, where every type
//! is known.

use super::Signed;
use super::register::Typed;
use crate::dispatch::{Both, Probe, answers};
use crate::flag::{And, Flag, No, Not, Or, Yes};
use crate::mode::Mode;
use crate::shape::{
    Any, Blank, Capped, Either, Float, HasParts, Keys, Linked, Pinned, Shape, Shaped, Size, SizeOf,
    Viewed,
};
use std::marker::PhantomData;

pub type Hint<K> = PhantomData<K>;

pub const FLOAT: Hint<Float> = PhantomData;
pub const BLANK: Hint<Blank> = PhantomData;
pub const ANY: Hint<Any> = PhantomData;
pub const LINKED: Hint<Linked> = PhantomData;

answers! { shape:
    0 [T: Shaped] T => Hint<Capped<T::Shape>>;
    1 [T: Shaped] &T => Hint<Capped<T::Shape>>;
    2 [T: Shaped] &&T => Hint<Capped<T::Shape>>;
    3 [T: HasParts + ?Sized] T => Hint<Linked>;
    4 [T: ?Sized] T => Hint<Any>;
}

// A slot that holds a reference has a link, which a write has to replace.
answers! { own_shape:
    0 [T: Shaped] T => Hint<Capped<T::Shape>>;
    1 [T: HasParts + ?Sized] T => Hint<Linked>;
    2 [T: ?Sized] T => Hint<Any>;
}

// Generic code cannot tell its types' shapes, but its caller has told that of its result.
answers! { is_like:
    0 [T: ?Sized] Both<T, T> => Yes;
    1 [T: ?Sized] Both<&T, T> => Yes;
    2 [T: ?Sized, U: ?Sized] Both<T, U> => No;
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn either_hint<F: Flag, A: Shape, B: Shape>(
    _: F,
    _: Hint<A>,
    _: Hint<B>,
) -> Hint<Either<F, A, B>> {
    PhantomData
}

/// The shape of the result for a value that is like it, unless the value's `own` is flat.
pub fn like_result<C: Signed, F: Flag, K: Shape>(
    _is_like: F,
    _own: Hint<K>,
) -> Hint<Either<And<F, Not<K::Flat>>, C::Shape, K>> {
    PhantomData
}

pub fn is_flat<K: Shape>(_: Hint<K>) -> K::Flat {
    Default::default()
}

impl<M: Mode, L: Flag, K: Shape> Typed<'_, M, L, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hint(self) -> Hint<K> {
        PhantomData
    }

    /// The hint for steps that stay with this value. What is flat or has views stays so, even as a slice.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hint_within<H: Shape, Q: Keys<K>>(
        self,
        _: Hint<H>,
        _: Q,
    ) -> Hint<Either<H::Flat, H, Either<And<Q::Inline, Or<K::Flat, K::IsViewed>>, K, H>>> {
        PhantomData
    }

    /// The policy for a part whose own parts are about to be read. The flag is set if it is the whole.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn container<H: Shape, Stays: Flag>(
        self,
        _: Hint<H>,
        _: Stays,
    ) -> Container<H, Either<K::IsPinned, Either<Stays, Pinned, Viewed>, Linked>> {
        Container(PhantomData)
    }
}

/// What a part becomes when it is read.
pub trait Policy: Copy + 'static {
    /// Out of a flat value.
    type Inline: Shape;
    /// That if `F` is set, and else out of memory.
    type Shape<F: Flag>: Shape;
    /// Whether nothing is moved out of it.
    const IS_LENT: bool;
}

impl<K: Shape> Policy for Hint<K> {
    type Inline = K;
    type Shape<F: Flag> = K;
    const IS_LENT: bool = false;
}

/// If the flag is set, the part is behind a `&`, which may only be used for one of its own parts. So
/// what is in memory stays there, unless it has only a few floats.
#[derive(Clone, Copy)]
pub struct Borrowed<B, K>(pub B, pub Hint<K>);

impl<B: Flag, K> Default for Borrowed<B, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn default() -> Self {
        Borrowed(B::default(), PhantomData)
    }
}

impl<B: Flag, K: Shape> Policy for Borrowed<B, K> {
    type Inline = K;
    type Shape<F: Flag> = Either<And<B, Not<Or<F, <SizeOf<K> as Size>::IsFew>>>, K::Lent, K>;
    const IS_LENT: bool = B::IS_SET;
}

/// For a part whose own parts are about to be read. If it is in memory it stays there, as a `Stored`.
#[derive(Clone, Copy)]
pub struct Container<K, Stored>(PhantomData<(K, Stored)>);

impl<K: Shape, Stored: Shape> Policy for Container<K, Stored> {
    type Inline = K;
    type Shape<F: Flag> = Either<F, K, Stored>;
    const IS_LENT: bool = true;
}

/// The policy for an element that a place only passes through.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn on_the_way<K: Shape>(_: Hint<K>) -> Container<K, K::Lent> {
    Container(PhantomData)
}
