//! `impl Exact`, by which checkpoints and custom rules share one copy of a value that has not changed.

use super::input::Input;
use crate::names::runtime;
use proc_macro2::{Span, TokenStream};
use quote::quote;

/// A field whose type cannot be compared makes every two values differ. An enum with fields gets none.
pub fn expand(input: &Input) -> TokenStream {
    let (runtime, ty) = (runtime(Span::call_site()), input.ty());
    let members = Vec::from_iter(input.fields().map(|field| &field.member));
    let is_struct = input.variants.iter().any(|variant| variant.name.is_none());
    let body = if is_struct {
        quote! {
            fn is_same(&self, __other: &Self) -> bool {
                true #(&& #runtime::probe(&self.#members).is_replica(&self.#members, &__other.#members))*
            }

            fn bytes(&self) -> usize {
                0 #(+ #runtime::probe(&self.#members).clone_bytes(&self.#members))*
            }
        }
    } else if members.is_empty() {
        quote! {
            fn is_same(&self, __other: &Self) -> bool {
                ::core::mem::discriminant(self) == ::core::mem::discriminant(__other)
            }
        }
    } else {
        return TokenStream::new();
    };
    let (parameters, _, clause) = input.generics.split_for_impl();
    quote!(#[automatically_derived] impl #parameters #runtime::Exact for #ty #clause { #body })
}
