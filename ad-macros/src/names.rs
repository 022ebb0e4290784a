//! The names that generated code uses.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Member, Receiver, ReceiverKind, Type};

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

/// The hidden method that is the derivative of `method`.
pub fn derivative_name(method: &Ident) -> Ident {
    format_ident!("__ad_{}", method.unraw(), span = method.span())
}

/// The hidden method whose return type describes the derivative of `method`.
pub fn how_name(method: &Ident) -> Ident {
    format_ident!("__how_{}", method.unraw(), span = method.span())
}

/// The hidden method that serves calls of `method` through `dyn Trait`.
pub fn dynamic_name(method: &Ident) -> Ident {
    format_ident!("__dyn_{}", method.unraw(), span = method.span())
}

/// The `How` of a derivative with this receiver.
pub fn how_type(
    receiver: Option<&Receiver>,
    is_retyped: bool,
    is_dynamic: bool,
    is_iterating: bool,
) -> TokenStream {
    let rt = runtime(Span::call_site());
    let exclusive = receiver.and_then(borrows_exclusively);
    let flags = [
        true,
        exclusive == Some(false),
        exclusive == Some(true),
        is_retyped,
        is_dynamic,
        is_iterating,
    ];
    let flags = flags.map(flag);
    quote!(#rt::How<#(#flags),*>)
}

/// The type, and the value, of a flag.
pub fn flag(is_set: bool) -> TokenStream {
    let rt = runtime(Span::call_site());
    if is_set { quote!(#rt::Yes) } else { quote!(#rt::No) }
}

/// `None` if it takes `self` by value.
pub fn borrows_exclusively(receiver: &Receiver) -> Option<bool> {
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => Some(mutability.is_some()),
        ReceiverKind::Typed(_, ty) => match &**ty {
            Type::Reference(reference) => Some(reference.mutability.is_some()),
            _ => None,
        },
        _ => None,
    }
}

/// Whether any identifier among the tokens, at any depth, passes the test.
pub fn mentions(tokens: TokenStream, test: &impl Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => test(&name),
        TokenTree::Group(group) => mentions(group.stream(), test),
        _ => false,
    })
}
