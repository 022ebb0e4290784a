//! Values that exist only if a flag is set, which is how a constant comes to cost nothing.

use crate::flag::{Flag, No};

pub type Or<A, B> = <A as Flag>::Or<B>;
pub type And<A, B> = <A as Flag>::And<B>;
pub type Not<A> = <A as Flag>::Not;

/// A `T` if the flag `L` is set, and nothing otherwise.
pub struct If<L: Flag, T: Copy>(L::Kept<T>);

impl<L: Flag, T: Copy> If<L, T> {
    #[inline(always)]
    pub(super) fn new(value: Option<T>) -> Self {
        If(L::keep_some(value))
    }

    #[inline(always)]
    pub(super) fn get(self) -> Option<T> {
        L::recall(self.0)
    }

    /// For code that has tested the flag.
    #[inline(always)]
    pub(super) fn open(self) -> T {
        match L::recall(self.0) {
            Some(value) => value,
            None => unreachable!(),
        }
    }

    #[inline(always)]
    pub(super) fn open_mut(&mut self) -> &mut T {
        match L::edit(&mut self.0) {
            Some(value) => value,
            None => unreachable!(),
        }
    }
}

/// `when!(L, value)` is an `If<L, _>`. Unless `L` is set, `value` is not even compiled.
macro_rules! when {
    ($flag:ty, $value:expr) => {
        $crate::typed::gate::If::<$flag, _>::new(
            if const { <$flag as $crate::flag::Flag>::IS_SET } { Some($value) } else { None },
        )
    };
}

/// Implements `Clone` and `Copy` without the bounds that deriving them would add.
macro_rules! copyable {
    ($([$($generics:tt)*] $type:ty $(where [$($clause:tt)*])?),* $(,)?) => {$(
        impl<$($generics)*> Clone for $type where $($($clause)*)? {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> Copy for $type where $($($clause)*)? {}
    )*};
}
pub(super) use {copyable, when};

copyable!([L: Flag, T: Copy] If<L, T>);

/// The flag that says that no derivative is at stake.
#[diagnostic::on_unimplemented(
    message = "a derivative would be lost here",
    label = "this takes an active value to a place that keeps no derivative",
    note = "derive `Tangent` for the type that receives it, or use `stop_gradient`"
)]
pub trait Inactive {}

impl Inactive for No {}

/// Calls `turn` with each index below `N`. The optimiser does not unroll a large body reliably, and
/// an array that is indexed at run time cannot stay in registers.
#[inline(always)]
pub(super) fn unrolled<const N: usize>(mut turn: impl FnMut(usize)) {
    macro_rules! turns {
        ($($index:literal)*) => { $(if const { $index < N } { turn($index) })* };
    }
    if const { N <= 12 && !cfg!(debug_assertions) } {
        turns!(0 1 2 3 4 5 6 7 8 9 10 11);
    } else {
        for index in 0..N {
            turn(index);
        }
    }
}

/// The first `N` items. Thousands of inlined loops take the optimiser minutes, and this is none.
#[inline(always)]
pub(super) fn leading<T: Copy, const ALL: usize, const N: usize>(items: [T; ALL]) -> [T; N] {
    match items.first_chunk() {
        Some(first) => *first,
        None => unreachable!(),
    }
}

/// `[item; N]`, which is a loop too.
#[inline(always)]
pub(super) fn copies<T: Copy, const N: usize>(item: T) -> [T; N] {
    if const { N <= 4 && size_of::<T>() > 0 } {
        leading([item, item, item, item])
    } else {
        [item; N]
    }
}

/// `array::from_fn`, which leaves a short array in memory.
#[inline(always)]
pub(super) fn tabulated<T, const N: usize>(mut item: impl FnMut(usize) -> T) -> [T; N] {
    macro_rules! lengths {
        ($($len:literal: $($index:literal)*;)*) => {$(
            if const { N == $len && !cfg!(debug_assertions) } {
                return crate::tape::same_length([$(item($index)),*]);
            }
        )*};
    }
    lengths!(1: 0; 2: 0 1; 3: 0 1 2; 4: 0 1 2 3;);
    std::array::from_fn(item)
}
