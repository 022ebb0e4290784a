//! ndarray.
//!
//! An array has a block with a slot for each element, in the order of its memory, and its link is to
//! the slot of its lowest address. So a view is a link into its parent's block, whatever its strides.
//! Arithmetic goes through nalgebra's rules, on *listed* shadows: those in logical order.

mod constructors;
mod edits;
mod float_maps;
mod iteration;
mod lines;
mod maps;
mod operators;
mod products;
mod reductions;
mod shapes;
mod slots;
mod types;
mod views;
mod zip;

pub use constructors::originals;

/// The traits of the methods. Those of an `ArrayRef` serve every array that derefs to one.
pub mod methods {
    macro_rules! traits {
        ($($module:ident: [$($borrowed:ident)*] $($name:ident)*;)*) => {
            pastey::paste! {$(
                pub use super::$module::{
                    $([<$borrowed How>] as _, [<$borrowed Rules>] as _,)*
                    $([<$name How>] as _, [<$name Rules>] as _,)*
                };

                $(impl<S: ndarray::Data, D> super::$module::[<$borrowed How>] for ndarray::ArrayBase<S, D>
                where
                    ndarray::ArrayRef<S::Elem, D>: super::$module::[<$borrowed How>],
                {
                })*
            )*}
        };
    }

    traits! {
        edits: [Edit Update] Growth Rows Shrinking;
        iteration: [Iteration];
        maps: [Map Pointwise] OwnedMap;
        products: [Product];
        reductions: [Reduction];
        shapes: [Copy Triangle Vector] Reshape Narrow Single Dimensions;
        views: [View Lines Element] Split SplitMut;
        zip: [] Zip1 Zip2 Zip3 Zip4 Zip5 Zip6 And1 And2 And3 And4 And5;
    }
}
