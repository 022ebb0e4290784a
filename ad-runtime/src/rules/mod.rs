//! The derivatives of std. Each file mirrors the type or module that it covers.

mod adapters;
pub mod arithmetic;
mod array;
mod attempt;
mod collect;
mod conversions;
mod entry;
mod float;
pub mod functions;
mod indexing;
mod inherent;
mod into_iter;
mod iterator;
mod maps;
mod option;
mod parts;
mod pointers;
mod result;
mod slice;
pub mod slopes;
mod sort;
mod stages;
mod sums;
mod tangent;
mod vec;

pub use float::FloatRules;
pub use indexing::Offset;
pub use sums::Accumulate;

/// The traits that generated code searches, unnamed so that they hide none of the user's.
pub mod methods {
    pub use super::float::FloatRules as _;
    pub use crate::dispatch::Reborrow as _;

    macro_rules! register {
        ($($module:ident: $($name:ident)*;)*) => {
            pastey::paste! {
                $($(pub use super::$module::{[<$name How>] as _, [<$name Rules>] as _};)*)*

                /// Each module's methods. A test holds the manual to it.
                pub const __TABLE: &[(&str, &[&str])] = &[
                    ("float", super::float::FLOAT_METHODS),
                    $($((stringify!($module), super::$module::[<$name:upper _METHODS>]),)*)*
                ];
            }
        };
    }

    register! {
        adapters: Iterator;
        array: Array;
        collect: Extend;
        entry: HashEntry HashOccupied HashVacant TreeEntry TreeOccupied TreeVacant;
        into_iter: Positional Iterable;
        iterator: Iterator;
        maps: HashMap BTreeMap Hashed Ordered;
        option: Option OptionRef OptionMut OptionOption OptionResult OptionPair Bool;
        pointers: Owner Borrow Pointer BoxedSlice Clone OwnedSlice;
        result: Result ResultRef ResultOption;
        slice: Slice Concat;
        sort: Sort;
        tangent: Tangent;
        vec: Vec Deque GrowableVec GrowableDeque;
    }
}
