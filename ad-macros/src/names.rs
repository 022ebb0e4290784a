//! The names that generated code uses.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Literal, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use syn::ext::IdentExt;
use syn::{Ident, Member, Path, PathArguments, Receiver, ReceiverKind, Type};

/// The path of the runtime's private module. Errors about the path point at `span`.
pub fn runtime(span: Span) -> TokenStream {
    let root = runtime_crate(span);
    quote_spanned!(span=> ::#root::__private)
}

/// The path of the `Tangent` trait.
pub fn tangent_trait(span: Span) -> TokenStream {
    let root = runtime_crate(span);
    quote_spanned!(span=> ::#root::Tangent)
}

/// What the user's Cargo.toml calls the runtime. Without a manifest it has its own name.
pub fn runtime_crate(span: Span) -> Ident {
    thread_local! {
        // By package, since an editor expands the macros of many in one process.
        static NAMES: RefCell<BTreeMap<Option<OsString>, String>> = RefCell::default();
    }
    let look_up = || match crate_name("ad-runtime") {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => "ad_runtime".to_owned(),
    };
    let package = std::env::var_os("CARGO_MANIFEST_DIR");
    NAMES.with_borrow_mut(|names| Ident::new(names.entry(package).or_insert_with(look_up), span))
}

/// Whether the user's Cargo.toml has a crate of this name.
pub fn is_dependency(name: &Ident) -> bool {
    matches!(crate_name(&name.to_string()), Ok(FoundCrate::Name(known)) if *name == known)
}

/// A field's name or position, as `key` hashes it.
pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

/// The number that the runtime's `key` gives a name. As a call it would be a constant of its own,
/// which the compiler has to check and evaluate.
pub fn key(name: &str) -> Literal {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Literal::u64_unsuffixed(name.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// The hidden method that is the derivative of `method`.
pub fn derivative_name(method: &Ident) -> Ident {
    format_ident!("__ad_{}", method.unraw(), span = method.span())
}

/// The hidden method whose return type describes the derivative of `method`. With a shorter prefix, the
/// compiler would offer it for a misspelt method.
pub fn how_name(method: &Ident) -> Ident {
    format_ident!("__how_to_differentiate_{}", method.unraw(), span = method.span())
}

/// The hidden function that a call such as `Type::name(..)` looks for. No trait has one.
pub fn inherent_name(function: &Ident) -> Ident {
    format_ident!("__fn_{}", function.unraw(), span = function.span())
}

/// The hidden method of a trait that tells such a call how to reach the trait's derivative.
pub fn route_name(function: &Ident) -> Ident {
    format_ident!("__route_{}", function.unraw(), span = function.span())
}

/// What a function's companion is called. One with the name of a crate of std would hide that.
pub fn companion_name(function: &Ident) -> Ident {
    match ["std", "core", "alloc"].iter().any(|name| function == name) {
        true => format_ident!("__ad_{function}", span = function.span()),
        false => function.clone(),
    }
}

/// The hidden method that serves calls of `method` through `dyn Trait`.
pub fn dynamic_name(method: &Ident) -> Ident {
    format_ident!("__dyn_{}", method.unraw(), span = method.span())
}

/// What a function's `How` says of it, apart from its receiver.
#[derive(Default)]
pub struct How {
    pub is_retyped: bool,
    pub is_dynamic: bool,
    pub is_iterating: bool,
    pub is_constant: bool,
    pub skips: bool,
    pub is_typed: bool,
    /// Its flag, unless that is `No`.
    pub recurs: Option<TokenStream>,
    pub nests: bool,
    pub calls: bool,
    pub takes: Option<Type>,
}

impl How {
    pub fn ty(&self, receiver: Option<&Receiver>) -> TokenStream {
        let (rt, exclusive) = (runtime(Span::call_site()), receiver.and_then(borrows_exclusively));
        let passing = [true, exclusive == Some(false), exclusive == Some(true)];
        let result = [self.is_retyped, self.is_dynamic, self.is_iterating, !self.is_constant];
        let recurs = self.recurs.clone().unwrap_or_else(|| flag(false));
        let flags = passing.into_iter().chain(result).chain([self.skips, self.is_typed]).map(flag);
        let flags = flags.chain([recurs, flag(self.nests), flag(self.calls)]);
        let takes = self.takes.iter();
        quote!(#rt::How<#(#flags),* #(, #rt::Late<#takes>)*>)
    }
}

/// The type, and the value, of a flag.
pub fn flag(is_set: bool) -> TokenStream {
    let rt = runtime(Span::call_site());
    if is_set { quote!(#rt::Yes) } else { quote!(#rt::No) }
}

/// The same inside a derivative's body, where the runtime has a short name.
pub fn inner_flag(is_set: bool) -> TokenStream {
    if is_set { quote!(__rt::Yes) } else { quote!(__rt::No) }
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

/// A span whose variables the user's code cannot see, and whose errors point at `span`.
pub fn hidden(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// A variable of generated code.
pub fn local(name: &str, span: Span) -> Ident {
    format_ident!("__{name}", span = hidden(span))
}

/// Like `quote_spanned!`, but hygienic.
macro_rules! code {
    ($span:expr => $($tokens:tt)*) => {{
        let span = $crate::names::hidden($span);
        ::quote::quote_spanned!(span=> $($tokens)*)
    }};
}
pub(crate) use code;

/// The path as a `use` takes it.
pub fn without_arguments(path: &Path) -> Path {
    let mut bare = path.clone();
    bare.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    bare
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// Silences the lints that generated code, and its copy of the user's code, would raise.
pub fn allow_lints() -> TokenStream {
    quote! {
        #[allow(
            unused, unused_results, unused_qualifications, unused_lifetimes,
                single_use_lifetimes, nonstandard_style,
            irrefutable_let_patterns, private_interfaces, private_bounds, unreachable_pub,
                deprecated, trivial_casts,
            trivial_numeric_casts, let_underscore_drop, elided_lifetimes_in_paths,
                mismatched_lifetime_syntaxes,
            refining_impl_trait, missing_debug_implementations, missing_copy_implementations, noop_method_call,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}

/// A debug build never inlines, since that would only make its stack frames larger.
pub fn inlining(is_forced: bool) -> TokenStream {
    if is_forced {
        quote!(#[cfg_attr(not(debug_assertions), inline(always))])
    } else {
        quote!(#[inline])
    }
}
