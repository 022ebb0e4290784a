//! The names that generated code uses.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::Member;
use syn::ext::IdentExt;

/// The path of the runtime's private module. Errors about the path point at `span`.
pub fn runtime(span: Span) -> TokenStream {
    quote_spanned!(span=> ::ad_runtime::__private)
}

/// A field's name or position, as `key` hashes it.
pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}
