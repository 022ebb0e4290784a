//! The procedural macros of `ad-runtime`. Depend on that crate instead.

mod derive;
mod names;

use proc_macro::TokenStream;

#[proc_macro_derive(Tangent, attributes(tangent))]
pub fn derive_tangent(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}
