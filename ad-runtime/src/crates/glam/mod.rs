//! glam.
//!
//! A vector or a quaternion has a block of its floats, a matrix one of its columns, and an affine map
//! one of its two fields. glam's types are not generic, so formulas run on the look-alikes in `lifted`.
//! Outside memory all are flat, and `small` has the laws that keep them so.

mod conversions;
mod floats;
mod laws;
mod lifted;
mod matrices;
mod operators;
mod rotations;
mod small;
mod types;
mod vectors;

pub use conversions::originals;

/// The traits of the methods.
pub mod methods {
    pub use super::matrices::traits::*;
    pub use super::rotations::traits::*;
    pub use super::vectors::traits::*;
}

/// Declares the module `traits`, with the unnamed traits of these `formulas!` or `#[rules]` blocks.
macro_rules! traits {
    ($($name:ident)*) => {
        pub mod traits {
            pastey::paste! { $(pub use super::{[<$name How>] as _, [<$name Rules>] as _};)* }
        }
    };
}
use traits;

/// One `#[rules]` block for a type: what `formulas!` takes, then rules that are written out, and
/// then the methods that are flat wherever they are continuous. The attribute and its `cx` come from
/// the caller, whose rules would not see them otherwise.
macro_rules! rules_of {
    ($hash:tt $attribute:tt $cx:ident $type:ident { $(fn $name:ident($this:ident $(, $argument:ident: $kind:ty)*) -> $output:ty = $formula:expr;)* }
        { $($written:tt)* } [$($step:ident($($other:ident: $other_kind:ty)?))*]) => {
        $hash $attribute
        impl $type {
            $(fn $name(&self, $($argument: $kind,)* given: Sources) -> $output {
                let value = self.$name($($argument),*);
                (value, $crate::formula::formula!($cx, given, |$this = self $(, $argument = $argument)*| $formula))
            })*

            $(fn $step(&self, $($other: $other_kind,)? _: Sources) -> $type {
                $crate::rules::parts::constant(self.$step($($other)?))
            })*

            $($written)*
        }
    };
}
use rules_of;

/// Lets these methods be called by path too, as in `map(Vec3::length)`.
macro_rules! by_path {
    ($type:ident: $($name:ident($($argument:ident: $kind:ty),*) -> $output:ty),*) => {
        pastey::paste! {
            $crate::formula::constructors! {
                ['b] $type {$(
                    fn $name(this: $type $(, $argument: $kind)*) -> $output = pair {
                        |cx, sources| cx.follow(std::array::from_fn(|index| sources[index]), |call| {
                            this.[<__ad_ $name>]($($argument,)* call)
                        })
                    };
                )*}
            }
        }
    };
}
use by_path;
