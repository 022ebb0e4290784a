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
