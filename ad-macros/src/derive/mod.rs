//! `#[derive(Tangent)]`.
//!
//! `input` reads the type. `spelling`, `bounds` and `tangent_type` work out the tangent type and
//! its generics, and the other modules each emit one group of impls.

mod bounds;
mod exact_impl;
pub mod input;
mod lifetimes;
mod mentions;
mod spelling;
mod standard_impls;
mod structure_impls;
mod tangent_impl;
mod tangent_type;

pub use spelling::is_inactive;

use input::Input;
use proc_macro2::TokenStream;
use quote::quote;

pub fn expand(tokens: TokenStream) -> TokenStream {
    let mut errors = Vec::new();
    // A mistaken option still leaves a type to expand, so that one mistake gives one error.
    let items = match syn::parse2(tokens).and_then(|item| Input::read(item, &mut errors)) {
        Ok(input) => items(&input),
        Err(error) => error.into_compile_error(),
    };
    let errors = errors.iter().map(syn::Error::to_compile_error);
    quote!(#(#errors)* #items)
}

fn items(primal: &Input) -> TokenStream {
    let mut items = structure_impls::expand(primal);
    items.extend(exact_impl::expand(primal));
    let ty = primal.ty();
    items.extend(crate::items::namesakes::of_type(&primal.generics, &syn::parse_quote!(#ty)));
    if primal.is_own_tangent {
        items.extend(tangent_impl::expand(primal, primal, &bounds::bounded(primal)));
        return items;
    }
    let tangent = tangent_type::of(primal);
    items.extend([
        tangent_impl::expand(primal, &tangent, &bounds::bounded(primal)),
        tangent_type::declare(&tangent, primal),
        tangent_impl::expand(&tangent, &tangent, &tangent.generics),
        structure_impls::expand(&tangent),
        standard_impls::expand(&tangent),
    ]);
    items
}
