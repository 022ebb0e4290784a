//! Short arrays in hot code.

/// `array!(blank; |index| item)` is `std::array::from_fn` without the closure, which the optimiser
/// often leaves as a call, and which costs a debug build several functions.
macro_rules! array {
    ($blank:expr; |$index:ident| $item:expr) => {{
        let (mut items, mut $index) = ([$blank; _], 0);
        while $index < items.len() {
            items[$index] = $item;
            $index += 1;
        }
        items
    }};
}
pub(crate) use array;
