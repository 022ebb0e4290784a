//! A call's arguments by their positions.
//!
//! In generic code the compiler walks a path such as `C::Inputs::Rest::Rest::Live` again in every type
//! that holds it. These names are one step from `C`.

use super::{Cotangent, Cotangents, Shadows, Signature, Signed, Typed};
use crate::flag::Flag;
use crate::mode::Mode;
use crate::shape::Shape;

macro_rules! positions {
    ([$($done:tt)*] $inputs:ty, $next:tt $($more:tt)*) => {
        positions!([$($done)* ($next $inputs)] <$inputs as Signature>::Rest, $($more)*);
    };
    ([$(($index:tt $inputs:ty))*] $rest:ty,) => { pastey::paste! {
        pub trait Positions: Signed {
            $(type [<Live $index>]: Flag; type [<Shape $index>]: Shape;)*
            arities!(declared [] $($index)*);
        }

        impl<C: Signed> Positions for C {
            $(
                type [<Live $index>] = <$inputs as Signature>::Live;
                type [<Shape $index>] = <$inputs as Signature>::Shape;
            )*
            arities!(defined [] $($index)*);
        }
    } };
}

/// `split_to_N` gives the shadows up to position `N`, and `join_to_N` lists their cotangents.
macro_rules! arities {
    ($kind:ident [$($before:tt)*]) => {};
    ($kind:ident [$($before:tt)*] $last:tt $($more:tt)*) => {
        arities!(@one $kind $last: $($before)* $last);
        arities!($kind [$($before)* $last] $($more)*);
    };
    (@one $kind:ident $last:tt: $($index:tt)*) => { pastey::paste! {
        $kind! {
            [fn [<split_to_ $last>]<'t, M: Mode>(rest: Shadows<'t, M, Self::Inputs>)
                -> ($(Typed<'t, M, Self::[<Live $index>], Self::[<Shape $index>]>,)*)]
            {
                $(let ([<shadow $index>], rest) = rest.split();)*
                let _ = rest;
                ($([<shadow $index>],)*)
            }
        }
        $kind! {
            [fn [<join_to_ $last>]<M: Mode>(
                bars: ($(Cotangent<M, Self::[<Live $index>], Self::[<Shape $index>]>,)*),
            ) -> Cotangents<M, Self::Inputs>]
            { joined!($(bars.$index),*) }
        }
    } };
}

macro_rules! declared {
    ([$($signature:tt)*] $body:block) => { $($signature)*; };
}

macro_rules! defined {
    ([$($signature:tt)*] $body:block) => { #[cfg_attr(not(debug_assertions), inline(always))] $($signature)* $body };
}

macro_rules! joined {
    () => { Cotangents::zeros() };
    ($first:expr $(, $rest:expr)*) => { Cotangents::join($first, joined!($($rest),*)) };
}

positions!([] <C as Signed>::Inputs, 0 1 2 3 4 5 6 7 8 9 10 11);
