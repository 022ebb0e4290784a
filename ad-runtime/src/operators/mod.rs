//! What the operator macros call.

mod arguments;
mod body;
mod checkpoint;
mod copies;
mod custom;
mod entry;
mod exact;
mod implicit;
#[cfg(feature = "nalgebra")]
mod jacobian;
mod mirror;
mod nested;
mod nested_flat;
#[cfg(feature = "nalgebra")]
mod nested_jacobian;
mod outermost;
mod passes;
mod point;
mod recording;
mod recursion;
mod root;
#[cfg(feature = "sparse")]
mod sparse;
mod streaming;

pub use body::{Frame, Inputs};
pub use checkpoint::Replayed;
pub use copies::{Keeps, Saved, probe_result};
pub use custom::*;
pub use exact::Exact;
pub use implicit::{__ad_solved, solution};
#[cfg(feature = "nalgebra")]
pub use jacobian::{by_columns, by_rows, by_shape, hessian};
pub use nested::Nest;
pub use nested_flat::ShapedNest;
pub use outermost::*;
pub use recording::record;
pub use recursion::Deep;
pub use root::root;
#[cfg(feature = "sparse")]
pub use sparse::{sparse_hessian, sparse_jacobian};
pub use streaming::Stream;

/// Returns its argument as a constant, at every level of nesting.
///
/// ```
/// use ad_runtime::prelude::*;
///
/// assert_eq!(derivative!(|x: f64| x * stop_gradient(x), 3.0), 3.0);
/// ```
#[inline]
pub fn stop_gradient<T>(value: T) -> T {
    value
}
