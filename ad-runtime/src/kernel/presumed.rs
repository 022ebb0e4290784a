//! A kernel whose types are not spelt. It runs if they turn out to be those of floats, and otherwise has
//! only to compile. So whatever needs such a type takes the flag of that outcome.

use crate::dispatch::{Operand, Probe, answers};
use crate::flag::{No, Yes};
use crate::real::Primitive;
use num_traits::{AsPrimitive, PrimInt};

/// A sequence whose items have the slots of one block, in order. An array is quicker in general code.
pub trait Packed {
    type Item;

    fn items(&self) -> &[Self::Item];

    /// How far apart the columns of a matrix are.
    #[inline]
    fn height(&self) -> usize {
        self.items().len()
    }
}

macro_rules! slices {
    ($($type:ty),*) => {$(
        impl<T> Packed for $type {
            type Item = T;

            #[inline]
            fn items(&self) -> &[T] {
                self
            }
        }
    )*};
}
slices!([T], Vec<T>);

macro_rules! references {
    ($($type:ty),*) => {$(
        impl<S: Packed + ?Sized> Packed for $type {
            type Item = S::Item;

            #[inline]
            fn items(&self) -> &[S::Item] {
                S::items(self)
            }

            #[inline]
            fn height(&self) -> usize {
                S::height(self)
            }
        }
    )*};
}
references!(&S, &mut S);

answers! { is_number:
    0 [T: Primitive] T => Yes;
    1 [T: ?Sized] T => No;
}
answers! { is_number_or_lent:
    0 [T: Primitive] T => Yes;
    1 [T: Primitive] &T => Yes;
    2 [T: ?Sized] T => No;
}
answers! { is_position:
    0 [T: PrimInt + AsPrimitive<usize>] T => Yes;
    1 [T: ?Sized] T => No;
}
answers! { has_numbers:
    0 [S: Packed<Item: Primitive> + ?Sized] S => Yes;
    1 [T: ?Sized] T => No;
}
answers! { has_members:
    0 [S: Packed<Item: Packed<Item: Primitive>> + ?Sized] S => Yes;
    1 [T: ?Sized] T => No;
}
answers! { knows_length:
    0 [S: Packed + ?Sized] S => Yes;
    1 [T, const N: usize] [T; N] => Yes;
    2 [T, const N: usize] &[T; N] => Yes;
    3 [T: ?Sized] T => No;
}

/// `fn name<T: bound>(value) -> Output`, for a `T` that needs the bound only if the flag is set.
macro_rules! functions {
    ($($trait:ident: fn $name:ident<T: $bound:path $(, ?$sized:ident)?>($value:ident) -> $output:ty { $body:expr })*) => {$(
        pub trait $trait<T $(: ?$sized)?> {
            fn $name(_: &T) -> $output {
                unreachable!()
            }
        }

        impl<T $(: ?$sized)?> $trait<T> for No {}

        impl<T: $bound $(+ ?$sized)?> $trait<T> for Yes {
            #[inline(always)]
            fn $name($value: &T) -> $output {
                $body
            }
        }

        #[inline(always)]
        pub fn $name<F: $trait<T>, T $(: ?$sized)?>(_: F, value: &T) -> $output {
            F::$name(value)
        }
    )*};
}

functions! {
    HasNumber: fn number<T: Operand, ?Sized>(value) -> f64 { value.number() }
    HasPosition: fn position<T: AsPrimitive<usize>>(value) -> usize { value.as_() }
    HasCopy: fn copied<T: Copy>(value) -> T { *value }
    HasHeight: fn height<T: Packed, ?Sized>(value) -> usize { value.height() }
}

pub trait HasItems<S: ?Sized> {
    type Item;

    fn items(_: &S) -> &[Self::Item] {
        unreachable!()
    }
}

impl<S: ?Sized> HasItems<S> for No {
    type Item = f64;
}

impl<S: Packed + ?Sized> HasItems<S> for Yes {
    type Item = S::Item;

    #[inline(always)]
    fn items(sequence: &S) -> &[S::Item] {
        sequence.items()
    }
}

#[inline(always)]
pub fn items<F: HasItems<S>, S: ?Sized>(_: F, sequence: &S) -> &[F::Item] {
    F::items(sequence)
}
