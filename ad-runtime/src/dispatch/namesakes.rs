//! The macros know `stop_gradient` and `vec!` by name. These refuse a user's own of either name.

/// Holds only for the function `F` itself, since each function has a type of its own.
#[diagnostic::on_unimplemented(
    message = "this `stop_gradient` is not the one of `ad_runtime`",
    label = "differentiated code takes this name for a constant",
    note = "rename your function, or call `ad_runtime::stop_gradient`"
)]
pub trait IsStop<F> {}

impl<F> IsStop<F> for F {}

pub fn check_stop<F>(_ours: F, _named: impl IsStop<F>) {}

/// An import from a deeper expansion cannot shadow another `vec!`: the name becomes ambiguous.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_import_vec {
    () => {
        #[allow(unused_imports)]
        use ::std::vec;
    };
}
pub use crate::__ad_import_vec as import_vec;

/// The check is an argument, since a block around `items` would end its temporaries' lives.
#[inline]
pub fn checked_vec<T>(_check: Vec<()>, items: Vec<T>) -> Vec<T> {
    items
}
