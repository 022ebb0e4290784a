//! Short arrays in hot code.

/// `repeat!(len, |index| statement)` is a loop that has no way back if `len` is a constant 1. Nested
/// dual numbers inline thousands of such loops, and unrolling them all takes minutes.
macro_rules! repeat {
    ($len:expr, |$index:ident| $statement:expr) => {{
        let mut $index = 0;
        while $index < $len {
            $statement;
            if $len == 1 {
                break;
            }
            $index += 1;
        }
    }};
}

/// `array!(blank; |index| item)` is `std::array::from_fn` without the closure, which the optimiser
/// often leaves as a call, and which costs a debug build several functions.
macro_rules! array {
    ($blank:expr; |$index:ident| $item:expr) => {{
        let mut items = [$blank; _];
        $crate::array::repeat!($crate::array::len(&items), |$index| items[$index] = $item);
        items
    }};
}
pub(crate) use {array, repeat};

#[inline(always)]
pub const fn len<T, const N: usize>(_: &[T; N]) -> usize {
    N
}

/// A number that is known when code is instantiated.
pub trait Count {
    const COUNT: usize;
}

impl<const N: usize> Count for [(); N] {
    const COUNT: usize = N;
}

/// `unrolled!(Count, |index| statement)` runs for each index below the count. The optimiser does not unroll reliably,
/// and an array that is indexed at run time cannot stay in registers.
#[cfg(not(debug_assertions))]
macro_rules! unrolled {
    ($count:ty, |$index:ident| $statement:expr $(,)?) => {
        $crate::array::each_index::<$count>(
            #[inline(always)]
            |$index| $statement,
        )
    };
}

/// In a debug build it is a loop, which spares that two functions.
#[cfg(debug_assertions)]
macro_rules! unrolled {
    ($count:ty, |$index:ident| $statement:expr $(,)?) => {
        $crate::array::repeat!(<$count as $crate::array::Count>::COUNT, |$index| $statement)
    };
}
pub(crate) use unrolled;

#[cfg(not(debug_assertions))]
#[inline(always)]
pub fn each_index<C: Count>(mut turn: impl FnMut(usize)) {
    macro_rules! turns {
        ($($index:literal)*) => { $(if const { $index < C::COUNT } { turn($index) })* };
    }
    if const { C::COUNT <= 16 } {
        turns!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    } else {
        repeat!(C::COUNT, |index| turn(index));
    }
}

/// `[item; N]`, which would be a loop.
#[inline(always)]
pub fn copies<T: Copy, const N: usize>(item: T) -> [T; N] {
    if const { N <= 4 && size_of::<T>() > 0 && !cfg!(debug_assertions) }
        && let Some(first) = [item, item, item, item].first_chunk()
    {
        return *first;
    }
    [item; N]
}

/// `std::array::from_fn`, which would leave a short array in memory.
#[inline(always)]
pub fn tabulated<T, const N: usize>(mut item: impl FnMut(usize) -> T) -> [T; N] {
    macro_rules! lengths {
        ($($len:literal: $($index:literal)*;)*) => {$(
            if const { N == $len && !cfg!(debug_assertions) } {
                return crate::tape::same_length([$(item($index)),*]);
            }
        )*};
    }
    lengths!(1: 0; 2: 0 1; 3: 0 1 2; 4: 0 1 2 3; 5: 0 1 2 3 4; 6: 0 1 2 3 4 5;);
    std::array::from_fn(item)
}
