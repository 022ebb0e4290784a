//! The names that Enzyme looks for. It replaces every use, so none of them reaches the linker.
//!
//! After the function come its parameters as rustc lowers them, a slice being a pointer and then a
//! length. Enzyme refuses a list that does not fit.

#![allow(non_upper_case_globals)]

unsafe extern "C" {
    /// Reverse mode. It adds to the inputs' shadows, and clears the outputs'.
    pub fn __enzyme_autodiff(function: *const (), ...);
    /// Forward mode.
    pub fn __enzyme_fwddiff(function: *const (), ...);

    /// Comes before an argument without derivatives.
    pub safe static enzyme_const: i32;
    /// Comes before a pointer and its shadow.
    pub safe static enzyme_dup: i32;
    /// The same, for an output of which only the shadow is wanted.
    pub safe static enzyme_dupnoneed: i32;
    /// Comes before a distance in bytes, a pointer and the first of its evenly spaced shadows.
    pub safe static enzyme_dupv: i32;
    /// The same, for an output of which only the shadows are wanted.
    pub safe static enzyme_dupnoneedv: i32;
    /// Comes before the number of directions that one pass carries.
    pub safe static enzyme_width: i32;
}

/// Calls an intrinsic on a function, with a semicolon before each marker and what it marks.
#[macro_export]
macro_rules! enzyme {
    ($intrinsic:ident, $function:expr $(; $($argument:expr),+)+) => {
        $intrinsic($function as *const () $($(, $argument)+)+)
    };
}
