//! Function pointers, which are inactive.
//!
//! `fn(A)` does not cover `fn(&A)`, which is generic over a lifetime, so every way of passing each
//! argument needs an impl of its own.
#![allow(coherence_leak_check, reason = "the lint warns of just that distinction")]

use super::inactive::inactive;

pub trait FunctionPointer {
    /// A tuple, with a `Box` in the place of each reference.
    type Parameters;
    type Result;
}

macro_rules! pointers {
    ([$($generics:tt)*] [$($inputs:tt)*] [$($owned:tt)*]) => {
        inactive!([$($generics)* R] fn($($inputs)*) -> R);

        impl<$($generics)* R> FunctionPointer for fn($($inputs)*) -> R {
            type Parameters = ($($owned)*);
            type Result = R;
        }
    };
    ([$($generics:tt)*] [$($inputs:tt)*] [$($owned:tt)*] $next:ident $($rest:ident)*) => {
        pointers!([$($generics)*] [$($inputs)*] [$($owned)*]);
        pointers!([$($generics)* $next,] [$($inputs)* $next,] [$($owned)* $next,] $($rest)*);
        pointers!([$($generics)* $next: ?Sized,] [$($inputs)* &$next,] [$($owned)* Box<$next>,] $($rest)*);
        pointers!([$($generics)* $next: ?Sized,] [$($inputs)* &mut $next,] [$($owned)* Box<$next>,] $($rest)*);
    };
}

pointers!([] [] [] A B C);
pointers!([A, B, C, D,] [A, B, C, D,] [A, B, C, D,]);
pointers!([A, B, C, D, E,] [A, B, C, D, E,] [A, B, C, D, E,]);
pointers!([A, B, C, D, E, F,] [A, B, C, D, E, F,] [A, B, C, D, E, F,]);
