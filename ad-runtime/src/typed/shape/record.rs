//! The shapes of tuples, structs and enums, whose fields travel by value.

use super::{Overloaded, Owned, Sequences, Shape};
use crate::flag::No;
use crate::typed::gate::Or;
use crate::typed::mode::Mode;

/// A shape whose parts are reached by `Field`.
pub trait Record: Owned {}

/// Names a field by hashes. `VARIANT` is zero outside patterns and literals, and the `NAME` of an
/// unnamed field is its position.
#[derive(Clone, Copy)]
pub struct Member<const VARIANT: u64, const NAME: u64>;

/// Names a field or an item.
pub trait Address: Copy + 'static {
    /// The address that a plain integer gives, if this one is of that kind.
    #[inline(always)]
    fn moved(self, _index: usize) -> Self {
        self
    }
}

impl<const VARIANT: u64, const NAME: u64> Address for Member<VARIANT, NAME> {}

impl Address for usize {
    #[inline(always)]
    fn moved(self, index: usize) -> usize {
        index
    }
}

/// The position of an item. A `Member` is one that takes no space in a record.
pub trait Position: Address {
    fn index(self) -> usize;
}

impl Position for usize {
    #[inline(always)]
    fn index(self) -> usize {
        self
    }
}

impl<const INDEX: u64> Position for Member<0, INDEX> {
    #[inline(always)]
    fn index(self) -> usize {
        INDEX as usize
    }
}

/// Has a part of shape `P` at `I`. An associated type could not name the shape of a private field.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot reach this part",
    note = "a field that is reached through a `Deref` has to be named in full"
)]
pub trait Field<I, P: Shape>: Shape {
    fn of<'a, 't, M: Mode>(whole: &'a mut Self::Of<'t, M>, at: I) -> &'a mut P::Of<'t, M>;
    fn bar<M: Mode>(whole: &mut Self::Bar<M>, at: I) -> &mut P::Bar<M>;
    fn slot_of<'a, 't, M: Mode>(whole: &'a Self::Slot<'t, M>, at: I) -> &'a P::Slot<'t, M>;
}

macro_rules! any {
    ($property:ident:) => { No };
    ($property:ident: $first:ident $($rest:ident)*) => {
        Or<$first::$property, any!($property: $($rest)*)>
    };
}

macro_rules! tuples {
    ([$($done:ident $at:tt)*]) => {};
    ([$($done:ident $at:tt)*] $next:ident $next_at:tt $($rest:tt)*) => {
        tuples!(@shape [$($done)* $next] $($done $at)* $next $next_at);
        tuples!([$($done $at)* $next $next_at] $($rest)*);
    };
    (@shape $all:tt $($K:ident $at:tt)*) => {
        impl<$($K: Shape),*> Owned for ($($K,)*) {}
        impl<$($K: Shape),*> Record for ($($K,)*) {}

        impl<$($K: Shape),*> Shape for ($($K,)*) {
            type Active = any!(Active: $($K)*);
            type Inline = any!(Inline: $($K)*);
            type Lends = any!(Lends: $($K)*);
            type Indexer = Overloaded;
            type Of<'t, M: Mode> = ($($K::Of<'t, M>,)*);
            type Bar<M: Mode> = ($($K::Bar<M>,)*);
            type Slot<'t, M: Mode> = ($($K::Slot<'t, M>,)*);

            #[inline(always)]
            fn constant<'t, M: Mode>() -> Self::Of<'t, M> {
                ($($K::constant::<M>(),)*)
            }

            #[inline(always)]
            fn zero<M: Mode>() -> Self::Bar<M> {
                ($($K::zero::<M>(),)*)
            }

            #[inline(always)]
            fn add<M: Mode>(sum: &mut Self::Bar<M>, term: Self::Bar<M>) {
                $($K::add::<M>(&mut sum.$at, term.$at);)*
            }

            #[inline(always)]
            fn slot<'t, M: Mode>(shadow: Self::Of<'t, M>) -> Self::Slot<'t, M> {
                ($($K::slot::<M>(shadow.$at),)*)
            }

            #[inline(always)]
            fn load<'t, M: Mode>(slot: &Self::Slot<'t, M>) -> Self::Of<'t, M> {
                ($($K::load::<M>(&slot.$at),)*)
            }

            #[inline(always)]
            fn store<'t, M: Mode>(slot: &Self::Slot<'t, M>, shadow: Self::Of<'t, M>) {
                $($K::store::<M>(&slot.$at, shadow.$at);)*
            }

            #[inline(always)]
            fn give<M: Mode>(slot: &Self::Slot<'_, M>, bar: Self::Bar<M>) {
                $($K::give::<M>(&slot.$at, bar.$at);)*
            }

            #[inline(always)]
            fn take<M: Mode>(slot: &Self::Slot<'_, M>) -> Self::Bar<M> {
                ($($K::take::<M>(&slot.$at),)*)
            }

            #[inline(always)]
            fn each<M: Mode>(bar: &mut Self::Bar<M>, visit: &mut impl FnMut(&mut M::Number)) {
                $($K::each::<M>(&mut bar.$at, visit);)*
            }

            #[inline(always)]
            fn sequences<'t, M: Mode>(shadow: &mut Self::Of<'t, M>, visitor: &mut impl Sequences<'t, M>) {
                $($K::sequences::<M>(&mut shadow.$at, visitor);)*
            }
        }

        $(tuples!(@field $all $K $at);)*
    };
    (@field [$($K:ident)*] $P:ident $at:tt) => {
        impl<$($K: Shape,)* const VARIANT: u64> Field<Member<VARIANT, $at>, $P> for ($($K,)*) {
            crate::__ad_field_accessors!(Member<VARIANT, $at>, $P, .$at);
        }
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

/// The items of a `Field` whose part is at this path in all three of a shape's types.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_field_accessors {
    ($key:ty, $part:ty, $($path:tt)*) => {
        #[inline(always)]
        fn of<'a, 't, M: $crate::__typed::Mode>(
            whole: &'a mut Self::Of<'t, M>,
            _: $key,
        ) -> &'a mut <$part as $crate::__typed::Shape>::Of<'t, M> {
            &mut (*whole) $($path)*
        }

        #[inline(always)]
        fn bar<M: $crate::__typed::Mode>(
            whole: &mut Self::Bar<M>,
            _: $key,
        ) -> &mut <$part as $crate::__typed::Shape>::Bar<M> {
            &mut (*whole) $($path)*
        }

        #[inline(always)]
        fn slot_of<'a, 't, M: $crate::__typed::Mode>(
            whole: &'a Self::Slot<'t, M>,
            _: $key,
        ) -> &'a <$part as $crate::__typed::Shape>::Slot<'t, M> {
            &(*whole) $($path)*
        }
    };
}

/// Declares `__Shape`, which wraps the shape `$fields`. Having types of its own lets a struct
/// contain itself, and keeps the types of its private fields private.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_record_shape {
    ([$($K:ident)*] $fields:ty, active: $active:ty, lends: $lends:ty) => {
        use $crate::__typed as __ty;

        pub struct __Shape<$($K),*>(::core::marker::PhantomData<($($K,)*)>);
        pub struct __Of<'t, __M: __ty::Mode, $($K: __ty::Shape),*>(<$fields as __ty::Shape>::Of<'t, __M>);
        pub struct __Bar<__M: __ty::Mode, $($K: __ty::Shape),*>(<$fields as __ty::Shape>::Bar<__M>);
        pub struct __Slot<'t, __M: __ty::Mode, $($K: __ty::Shape),*>(<$fields as __ty::Shape>::Slot<'t, __M>);

        impl<__M: __ty::Mode, $($K: __ty::Shape),*> ::core::marker::Copy for __Of<'_, __M, $($K),*> {}
        impl<__M: __ty::Mode, $($K: __ty::Shape),*> ::core::marker::Copy for __Bar<__M, $($K),*> {}

        impl<__M: __ty::Mode, $($K: __ty::Shape),*> ::core::clone::Clone for __Of<'_, __M, $($K),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<__M: __ty::Mode, $($K: __ty::Shape),*> ::core::clone::Clone for __Bar<__M, $($K),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($K: __ty::Shape),*> __ty::Owned for __Shape<$($K),*> {}
        impl<$($K: __ty::Shape),*> __ty::Record for __Shape<$($K),*> {}

        impl<$($K: __ty::Shape),*> __ty::Shape for __Shape<$($K),*> {
            type Active = $active;
            type Inline = $active;
            type Lends = $lends;
            type Indexer = __ty::Overloaded;
            type Of<'t, __M: __ty::Mode> = __Of<'t, __M, $($K),*>;
            type Bar<__M: __ty::Mode> = __Bar<__M, $($K),*>;
            type Slot<'t, __M: __ty::Mode> = __Slot<'t, __M, $($K),*>;

            #[inline(always)]
            fn constant<'t, __M: __ty::Mode>() -> Self::Of<'t, __M> {
                __Of(<$fields as __ty::Shape>::constant::<__M>())
            }

            #[inline(always)]
            fn zero<__M: __ty::Mode>() -> Self::Bar<__M> {
                __Bar(<$fields as __ty::Shape>::zero::<__M>())
            }

            #[inline(always)]
            fn add<__M: __ty::Mode>(sum: &mut Self::Bar<__M>, term: Self::Bar<__M>) {
                <$fields as __ty::Shape>::add::<__M>(&mut sum.0, term.0);
            }

            #[inline(always)]
            fn slot<'t, __M: __ty::Mode>(shadow: Self::Of<'t, __M>) -> Self::Slot<'t, __M> {
                __Slot(<$fields as __ty::Shape>::slot::<__M>(shadow.0))
            }

            #[inline(always)]
            fn load<'t, __M: __ty::Mode>(slot: &Self::Slot<'t, __M>) -> Self::Of<'t, __M> {
                __Of(<$fields as __ty::Shape>::load::<__M>(&slot.0))
            }

            #[inline(always)]
            fn store<'t, __M: __ty::Mode>(slot: &Self::Slot<'t, __M>, shadow: Self::Of<'t, __M>) {
                <$fields as __ty::Shape>::store::<__M>(&slot.0, shadow.0);
            }

            #[inline(always)]
            fn give<__M: __ty::Mode>(slot: &Self::Slot<'_, __M>, bar: Self::Bar<__M>) {
                <$fields as __ty::Shape>::give::<__M>(&slot.0, bar.0);
            }

            #[inline(always)]
            fn take<__M: __ty::Mode>(slot: &Self::Slot<'_, __M>) -> Self::Bar<__M> {
                __Bar(<$fields as __ty::Shape>::take::<__M>(&slot.0))
            }

            #[inline(always)]
            fn each<__M: __ty::Mode>(bar: &mut Self::Bar<__M>, visit: &mut impl FnMut(&mut __M::Number)) {
                <$fields as __ty::Shape>::each::<__M>(&mut bar.0, visit);
            }

            #[inline(always)]
            fn sequences<'t, __M: __ty::Mode>(shadow: &mut Self::Of<'t, __M>, visitor: &mut impl __ty::Sequences<'t, __M>) {
                <$fields as __ty::Shape>::sequences::<__M>(&mut shadow.0, visitor);
            }
        }
    };
}
pub use {
    crate::__ad_field_accessors as field_accessors, crate::__ad_record_shape as record_shape,
};

/// Names the fields of another crate's type: `[generics] Shape: name => Part, [path];`.
macro_rules! named_fields {
    ($generics:tt $whole:ty: $($name:ident => $part:ty, $path:tt;)*) => {
        $($crate::typed::shape::named_fields!(@one $generics $whole, $name, $part, $path);)*
    };
    (@one [$($generics:tt)*] $whole:ty, $name:ident, $part:ty, [$($path:tt)*]) => {
        const _: () = {
            use $crate::typed::shape::{Field, Member, field_accessors};
            const NAME: u64 = $crate::structure::key(stringify!($name));

            impl<const VARIANT: u64, $($generics)*> Field<Member<VARIANT, NAME>, $part> for $whole {
                field_accessors!(Member<VARIANT, NAME>, $part, $($path)*);
            }
        };
    };
}
pub(in crate::typed) use named_fields;
