//! Forward and reverse automatic differentiation of ordinary Rust, at compile time.
//!
//! Put [`macro@differentiate`] on functions and [`derive(Tangent)`](macro@Tangent) on structs, and
//! call an operator such as [`gradient!`].
//!
//! ```
//! use ad_runtime::prelude::*;
//!
//! #[differentiate]
//! fn energy(x: &[f64]) -> f64 {
//!     x.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum()
//! }
//!
//! assert_eq!(gradient!(energy, &[0.0, 1.0, 3.0][..]), [-2.0, -2.0, 4.0]);
//! ```
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | `nalgebra` (default) | rules for nalgebra's types, and `jacobian!`, `value_and_jacobian!` and `hessian!` |
//! | `nalgebra-034`, `nalgebra-033` | that version of nalgebra, in the place of the current one |
//! | `rayon` | rules for parallel iterators |
//! | `sparse` | `sparse_jacobian!` and `sparse_hessian!`, and sparse factors for a large `implicit!` |
//! | `mpi` | `Ranks`, whose exchanges between processes have derivatives |
//! | `glam`, `libm`, `ndarray`, `smallvec` | rules for the crate of that name |
//! | `print` | `#[differentiate(print)]`, which shows the generated code |
#![deny(unsafe_code)]
// Impls return pullbacks that capture less than their traits allow, which callers rely on.
#![allow(refining_impl_trait)]

// Generated code names this crate, in the crate's own rules too.
extern crate self as ad_runtime;

#[cfg(all(feature = "nalgebra-033", not(feature = "nalgebra-034")))]
extern crate nalgebra_033 as nalgebra;
#[cfg(feature = "nalgebra-034")]
extern crate nalgebra_034 as nalgebra;
#[cfg(any(feature = "nalgebra-033", feature = "nalgebra-034"))]
extern crate simba_09 as simba;

#[cfg(all(feature = "sparse", any(feature = "nalgebra-033", feature = "nalgebra-034")))]
compile_error!(
    "the feature `sparse` needs nalgebra 0.35: remove `nalgebra-033` and `nalgebra-034`"
);

mod array;
mod check;
mod cold;
mod complex;
mod crates;
mod detours;
mod dispatch;
mod dynamic;
mod flag;
mod formula;
mod indices;
mod iteration;
mod kernel;
mod library;
#[cfg(feature = "nalgebra")]
mod linear;
mod methods;
mod mode;
mod number;
mod operators;
mod order;
#[cfg(feature = "rayon")]
mod parallel;
mod pullback;
#[cfg(feature = "mpi")]
mod ranks;
mod real;
mod rules;
mod seeds;
mod shadow;
mod shape;
mod small;
mod solvers;
mod stack;
mod structure;
mod tangent;
mod tape;
mod typed;

#[doc(inline)]
pub use ad_macros::foreign_rules as rules;
pub use ad_macros::{
    Tangent, check_gradient, derivative, differentiate, gradient, gradient_into, hvp, implicit,
    jvp, pullback, value_and_gradient, vjp,
};
#[cfg(feature = "nalgebra")]
pub use ad_macros::{hessian, jacobian, value_and_jacobian};
#[cfg(feature = "sparse")]
pub use ad_macros::{sparse_hessian, sparse_jacobian, value_and_sparse_jacobian};
pub use check::GradientCheck;
#[cfg(feature = "nalgebra")]
pub use linear::functions::{matrix_log, matrix_sqrt};
pub use operators::stop_gradient;
#[cfg(feature = "mpi")]
pub use ranks::Ranks;
pub use real::Real;
#[cfg(feature = "sparse")]
pub use solvers::Sparsity;
pub use tangent::{Tangent, TangentOf};
pub use tape::last_tape_size;

/// Everything that users write.
///
/// ```
/// use ad_runtime::prelude::*;
///
/// assert_eq!(derivative!(|x: f64| x * x, 3.0), 6.0);
/// ```
pub mod prelude {
    pub use crate::{
        Real, Tangent, TangentOf, check_gradient, derivative, differentiate, gradient,
        gradient_into, hvp, implicit, jvp, stop_gradient, value_and_gradient, vjp,
    };
    #[cfg(feature = "sparse")]
    pub use crate::{Sparsity, sparse_hessian, sparse_jacobian, value_and_sparse_jacobian};
    #[cfg(feature = "nalgebra")]
    pub use crate::{hessian, jacobian, value_and_jacobian};
    // At the root, a private module has this name too.
    pub use ad_macros::pullback;
}

/// What generated code calls. It is private: any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::check::{CheckByValue, Checked, compared, watched};
    pub use crate::detours::*;
    pub use crate::dispatch::*;
    pub use crate::dynamic::*;
    pub use crate::flag::*;
    pub use crate::iteration::*;
    pub use crate::kernel::*;
    pub mod library {
        pub use crate::library::*;
    }
    pub mod methods {
        pub use crate::methods::*;
    }
    pub use crate::mode::*;
    pub use crate::number::*;
    pub use crate::operators::*;
    pub use crate::order::Order;
    #[cfg(feature = "rayon")]
    pub use crate::parallel::Fork;
    pub use crate::pullback::*;
    pub use crate::real::numeral::{Numeral, Specimen};
    pub use crate::real::{__ad_float, Primitive, arithmetic as op, slopes};
    pub use crate::rules::counted::{make_mut, unwrap_or_clone};
    pub use crate::rules::ranges::HasEnds;
    pub use crate::rules::{Accumulate, Offset, collect::Collect, functions, functions::iterate};
    pub use crate::shadow::*;
    pub use crate::shape::{
        HasParts, Key, Nth, Parts as ShapeParts, Record, Shaped, ShapedFields, Stretched, Stretchy,
        Unkeyed, Whole, keeping_for_length, shows_short, stretched_or,
    };
    pub use crate::stack::{is_stack_low, with_more_stack};
    pub use crate::structure::*;
    pub use crate::tangent::private::*;
    pub use crate::tape::Tape;
    pub use crate::typed::*;
}
