//! The names that this engine's generated code uses.

use super::steps::Register;
use crate::names::{hidden, local, runtime_crate};
use crate::tree::Label;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Lifetime, Member};

/// The path of the runtime's module. Inside a body it is `__ty`.
pub fn engine() -> TokenStream {
    let root = runtime_crate(Span::call_site());
    quote!(::#root::__typed)
}

pub fn shadow(register: Register) -> Ident {
    local(&format!("s{register}"), Span::call_site())
}

pub fn adjoint(register: Register) -> Ident {
    local(&format!("b{register}"), Span::call_site())
}

pub fn label(label: Label) -> Lifetime {
    Lifetime::new(&format!("'__l{label}"), hidden(Span::call_site()))
}

/// The hidden method that is the derivative of `method`.
pub fn derivative_name(method: &Ident) -> Ident {
    format_ident!("__typed_{}", method.unraw(), span = method.span())
}

/// The hidden method whose return type is the `Way` of `method`.
pub fn way_name(method: &Ident) -> Ident {
    format_ident!("__way_{}", method.unraw(), span = method.span())
}

/// The FNV-1a hash, as the runtime's `key` computes it for the fields of other crates' types.
pub fn hash(name: &str) -> Literal {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Literal::u64_unsuffixed(name.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// The names of a rule for an associated function of another crate's type, and of its `Way`. Both
/// are methods of that type's `PhantomData`.
pub fn static_names(function: &Ident) -> [Ident; 2] {
    ["static", "static_way"]
        .map(|prefix| format_ident!("__{prefix}_{}", function.unraw(), span = function.span()))
}

/// The `NAME` of a field's `Member`.
pub fn member_key(member: &Member) -> Literal {
    match member {
        Member::Named(name) => hash(&name.unraw().to_string()),
        Member::Unnamed(position) => Literal::u64_unsuffixed(position.index.into()),
    }
}
