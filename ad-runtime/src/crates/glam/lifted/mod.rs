//! glam's types over dual numbers.

mod matrix;
mod rotation;
mod vector;

pub use matrix::{Affine, Matrix};
pub use rotation::Quaternion;
pub use vector::Vector;

use crate::formula::Lifted;
use crate::number::Number;

#[inline]
pub fn c<N: Number>(constant: f64) -> Lifted<N> {
    Lifted::of(constant)
}

/// `[generics] Left, Right => Output: Trait method |left, right| result;`
macro_rules! operators {
    ($([$($generics:tt)*] $left:ty, $right:ty => $output:ty: $trait:ident $method:ident |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl<N: Number, $($generics)*> std::ops::$trait<$right> for $left {
            type Output = $output;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $result
            }
        }
    )*};
}
use operators;
