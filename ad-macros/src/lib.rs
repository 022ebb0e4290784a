//! The procedural macros of `ad-runtime`. Depend on that crate instead.

mod derive;
mod names;
mod rules;

use proc_macro::TokenStream;

#[proc_macro_derive(Tangent, attributes(tangent))]
pub fn derive_tangent(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn rules(options: TokenStream, item: TokenStream) -> TokenStream {
    rules::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
