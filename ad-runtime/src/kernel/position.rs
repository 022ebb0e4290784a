//! Arithmetic on indices that cannot panic, since a kernel may do it for a loop that has no turns.

use std::sync::atomic::{Ordering, compiler_fence};

macro_rules! operations {
    ($($name:ident: $operation:expr;)*) => {$(
        #[inline]
        pub fn $name(left: usize, right: usize) -> usize {
            $operation(left, right)
        }
    )*};
}

operations! {
    plus: usize::wrapping_add;
    minus: usize::wrapping_sub;
    times: usize::wrapping_mul;
    // These two go by sign, since a loop may count with negative integers.
    over: |left: usize, right: usize| left.cast_signed().checked_div(right.cast_signed())
        .unwrap_or(0).cast_unsigned();
    beyond: |end: usize, start| end.wrapping_sub(start).cast_signed().max(0).cast_unsigned();
    least: Ord::min;
}

/// Unlike `as usize`, this leaves the type of a literal to be inferred from its other uses.
#[inline]
pub fn of(integer: impl num_traits::AsPrimitive<usize>) -> usize {
    integer.as_()
}

/// The first turn of a block of `W`.
#[inline(always)]
pub fn block<const W: usize>(number: usize) -> usize {
    // This costs no instruction. It stops the optimiser from vectorising across blocks, with shuffles.
    compiler_fence(Ordering::Release);
    number * W
}
