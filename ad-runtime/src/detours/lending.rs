//! `as_ref` and `as_mut`, of a type parameter or by a user's own impl, and a type parameter's `borrow`.

use super::{Detour, Direct, detours};
use crate::dispatch::{Both, ByMut, ByRef, Probe, answers};
use crate::flag::No;
use crate::iteration::lends_slice;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::shadow::{Cx, Source};
use crate::tape::type_id;
use std::any::type_name;
use std::borrow::Borrow;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

/// The derivative of `AsRef<U>`.
#[diagnostic::on_unimplemented(
    message = "`AsRef<{U}>` has no derivative for `{Self}`",
    note = "put `#[differentiate]` on that impl, or pass the result of `.as_ref()`"
)]
pub trait Lends<U: ?Sized> {
    fn __ad_lend<'t, M: Mode>(&self, cx: Cx<'t, M>, this: Source<'t, M>) -> (&U, Source<'t, M>);
}

/// The derivative of `AsMut<U>`.
#[diagnostic::on_unimplemented(
    message = "`AsMut<{U}>` has no derivative for `{Self}`",
    note = "put `#[differentiate]` on that impl, or pass the result of `.as_mut()`"
)]
pub trait LendsMut<U: ?Sized> {
    fn __ad_lend_mut<'t, M: Mode>(
        &mut self,
        cx: Cx<'t, M>,
        this: Source<'t, M>,
    ) -> (&mut U, Source<'t, M>);
}

/// Types that have the shadow of what they lend.
macro_rules! transparent {
    ($trait:ident $method:ident $plain:ident $borrow:tt: $([$($generics:tt)*] $type:ty => $target:ty;)*) => {
        $(transparent!(@one $trait $method $plain $borrow [$($generics)*] $type => $target);)*
    };
    (@one $trait:ident $method:ident $plain:ident [$($mut:tt)?] [$($generics:tt)*] $type:ty => $target:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $trait<$target> for $type {
            #[inline]
            fn $method<'t, M: Mode>(&$($mut)? self, _: Cx<'t, M>, this: Source<'t, M>)
                -> (&$($mut)? $target, Source<'t, M>)
            {
                (self.$plain(), this)
            }
        }
    };
}

transparent! { Lends __ad_lend as_ref []:
    [T] [T] => [T];
    [T, const N: usize] [T; N] => [T];
    [T] Vec<T> => [T];
    [T] Vec<T> => Vec<T>;
    [T: ?Sized] Box<T> => T;
    [T: ?Sized] Rc<T> => T;
    [T: ?Sized] Arc<T> => T;
}

transparent! { LendsMut __ad_lend_mut as_mut [mut]:
    [T] [T] => [T];
    [T, const N: usize] [T; N] => [T];
    [T] Vec<T> => [T];
    [T] Vec<T> => Vec<T>;
    [T: ?Sized] Box<T> => T;
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<T: Lends<U> + ?Sized, U: ?Sized> Lends<U> for $reference {
            #[inline]
            fn __ad_lend<'t, M: Mode>(&self, cx: Cx<'t, M>, this: Source<'t, M>) -> (&U, Source<'t, M>) {
                T::__ad_lend(self, cx, this)
            }
        }
    )*};
}
references!(&T, &mut T);

impl<T: LendsMut<U> + ?Sized, U: ?Sized> LendsMut<U> for &mut T {
    #[inline]
    fn __ad_lend_mut<'t, M: Mode>(
        &mut self,
        cx: Cx<'t, M>,
        this: Source<'t, M>,
    ) -> (&mut U, Source<'t, M>) {
        T::__ad_lend_mut(self, cx, Source::linked(this.shadow.link.collapsed()))
    }
}

/// A type whose `Borrow<U>` lends floats with the shadow that it has itself.
#[diagnostic::on_unimplemented(
    message = "`Borrow<{U}>` has no derivative for `{Self}`",
    note = "pass the floats themselves, or references to them"
)]
pub trait Borrows<U: ?Sized> {
    fn __ad_borrowed(&self) -> &U;
}

macro_rules! borrows {
    ($([$($generics:tt)*] $type:ty => $target:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Primitive, $($generics)*> Borrows<$target> for $type {
            #[inline]
            fn __ad_borrowed(&self) -> &$target {
                self
            }
        }
    )*};
}

borrows! {
    [] T => T;
    [] &T => T;
    [] &[T] => [T];
    [] Vec<T> => [T];
    [const N: usize] [T; N] => [T];
}

pub struct Borrower<U: ?Sized>(PhantomData<U>);
pub struct PlainBorrower<U: ?Sized>(PhantomData<U>);
pub struct Shared<U: ?Sized>(PhantomData<U>);
pub struct Exclusive<U: ?Sized>(PhantomData<U>);

// The second type is left to be inferred.
answers! { as_lender:
    0 [T: Lends<U> + ?Sized, U: ?Sized] Both<T, U> => Detour<Shared<U>, T>;
    1 [T: ?Sized] Both<T, ()> => Direct;
}

answers! { as_mutable_lender:
    0 [T: LendsMut<U> + ?Sized, U: ?Sized] Both<T, U> => Detour<Exclusive<U>, T>;
    1 [T: ?Sized] Both<T, ()> => Direct;
}

answers! { as_borrower:
    0 [T: Borrows<U> + ?Sized, U: ?Sized] Both<T, U> => Detour<Borrower<U>, T>;
    1 [T: ?Sized] Both<T, ()> => Direct;
}

// Where the derivative could not ask for `Borrows`: in a trait's impl, and for other targets than floats.
answers! { as_plain_borrower:
    0 [T: Borrow<U> + ?Sized, U: ?Sized] Both<T, U> => Detour<PlainBorrower<U>, T>;
    1 [T: ?Sized, U: ?Sized] Both<T, U> => Direct;
}

pub struct Lender<R, U: ?Sized>(R, PhantomData<U>);
pub struct PlainLender<'a, T: ?Sized, U: ?Sized>(&'a T, PhantomData<U>);

detours! {
    [T: ?Sized, U: ?Sized] PlainBorrower<U>, T => ByRef<No>,
        |this: &'a T| -> PlainLender<'a, T, U> { PlainLender(this, PhantomData) }
    [T: ?Sized, U: ?Sized] Borrower<U>, T => ByRef<No>,
        |this: &'a T| -> Lender<&'a T, U> { Lender(this, PhantomData) }
    [T: ?Sized, U: ?Sized] Shared<U>, T => ByRef<No>,
        |this: &'a T| -> Lender<&'a T, U> { Lender(this, PhantomData) }
    [T: ?Sized, U: ?Sized] Exclusive<U>, T => ByMut,
        |this: &'a mut T| -> Lender<&'a mut T, U> { Lender(this, PhantomData) }
}

impl<'a, T: Lends<U> + ?Sized, U: ?Sized> Lender<&'a T, U> {
    #[inline]
    pub fn __ad_as_ref<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, &'a U, 1> {
        call.defer(|cx, [this]| self.0.__ad_lend(cx, this))
    }
}

impl<'a, T: LendsMut<U> + ?Sized, U: ?Sized> Lender<&'a mut T, U> {
    #[inline]
    pub fn __ad_as_mut<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, &'a mut U, 1> {
        call.defer(move |cx, [this]| T::__ad_lend_mut(self.0, cx, this))
    }
}

impl<'a, T: Borrows<U> + ?Sized, U: ?Sized> Lender<&'a T, U> {
    #[inline]
    pub fn __ad_borrow<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, &'a U, 1> {
        call.defer(|_, [this]| (self.0.__ad_borrowed(), this))
    }
}

impl<'a, T: Borrow<U> + ?Sized, U: ?Sized> PlainLender<'a, T, U> {
    #[inline]
    #[track_caller]
    pub fn __ad_borrow<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, &'a U, 1> {
        let transparent = [
            type_id::<U>(),
            type_id::<&U>(),
            type_id::<&mut U>(),
            type_id::<Box<U>>(),
            type_id::<Rc<U>>(),
            type_id::<Arc<U>>(),
        ];
        let is_sequence = lends_slice::<T, U>();
        assert!(
            transparent.contains(&type_id::<T>()) || is_sequence || call.shadows[0].link.is_none(),
            "`Borrow<{}>` has no derivative for `{}`: pass what it lends",
            type_name::<U>(),
            type_name::<T>()
        );
        call.defer(|_, [this]| (self.0.borrow(), this))
    }
}
