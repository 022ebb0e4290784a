//! `#[rules]`, with which `ad-runtime` writes the derivatives of std. It is private.
//!
//! A rule has the signature of what it covers, and one more parameter: a pattern for the array of
//! the arguments' sources. Its body sees `cx`, `'t` and `M`, and returns the value and its source.
//! It is retyped if its return type mentions `'t`, and `#[constant]` says that its result is inactive.

use crate::names::{How, derivative_name, how_name, mentions, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Block, Error, FnArg, GenericParam, Ident, ImplItem, Item, ItemFn, ItemImpl, Result, ReturnType,
    Signature, parse_quote,
};

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    match syn::parse2(item)? {
        Item::Fn(function) => companion(&function),
        Item::Impl(block) => traits(&syn::parse2(options)?, &block),
        other => Err(Error::new_spanned(other, "expected a function or an impl block")),
    }
}

fn is_retyped(signature: &Signature) -> bool {
    mentions(signature.output.to_token_stream(), &|name| name == "t")
}

/// The derivative's signature and body.
fn derivative(mut signature: Signature, body: &Block) -> Result<(Signature, TokenStream)> {
    let rt = runtime(Span::call_site());
    let Some(FnArg::Typed(sources)) = signature.inputs.pop() else {
        return Err(Error::new_spanned(signature, "the last parameter takes the sources"));
    };
    let (sources, count) = (sources.pat, signature.inputs.len());
    let result = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, result) => quote!(#result),
    };
    signature.generics.params.insert(0, parse_quote!('t));
    signature.generics.params.extend::<[GenericParam; 2]>([
        parse_quote!(M: #rt::Mode),
        parse_quote!(Given: #rt::Is<#rt::Call<'t, M, #count>>),
    ]);
    signature.inputs.push(parse_quote!(call: Given));
    signature.output = parse_quote!(-> #rt::Ruled<'t, M, #result, #count>);
    Ok((
        signature,
        quote!({
            let call = call.itself();
            let (cx, mark) = (call.cx, call.cx.mark());
            let sources = call.sources();
            let #sources = sources;
            let (value, result): (#result, #rt::Source<'t, M>) = #body;
            (value, result.shadow, #rt::Deferred::new(mark, sources, result))
        }),
    ))
}

fn companion(function: &ItemFn) -> Result<TokenStream> {
    let rt = runtime(Span::call_site());
    let (name, attributes) = (&function.sig.ident, &function.attrs);
    let how = How { is_retyped: is_retyped(&function.sig), ..How::default() }.ty(None);
    let (mut signature, body) = derivative(function.sig.clone(), &function.block)?;
    signature.ident = format_ident!("derivative");
    signature.inputs.insert(0, parse_quote!(self));
    Ok(quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub enum #name { __Companion }

        impl #name {
            #[inline]
            pub fn or(self, _: impl Sized) -> Self {
                self
            }

            #[inline]
            pub fn how(&self) -> #how {
                #rt::default()
            }

            pub fn skips(&self) -> (#rt::No,) {
                (#rt::No,)
            }

            pub fn is_standard(&self) -> #rt::Yes {
                #rt::Yes
            }

            #(#attributes)*
            #[inline]
            #[track_caller]
            pub #signature #body
        }
    })
}

/// `NameRules`, `NameHow`, which types that deref to this one implement too, and `NAME_METHODS`.
fn traits(name: &Ident, block: &ItemImpl) -> Result<TokenStream> {
    let rt = runtime(Span::call_site());
    let (mut names, mut hows, mut declarations, mut definitions) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for item in &block.items {
        let ImplItem::Fn(method) = item else {
            return Err(Error::new_spanned(item, "expected a method"));
        };
        let (is_retyped, is_iterating) = (is_retyped(&method.sig), name == "Iterator");
        let (marks, attributes): (Vec<_>, Vec<_>) =
            method.attrs.iter().partition(|attribute| attribute.path().is_ident("constant"));
        let how =
            How { is_retyped, is_iterating, is_constant: !marks.is_empty(), ..How::default() };
        let how = how.ty(method.sig.receiver());
        let probe = how_name(&method.sig.ident);
        names.push(method.sig.ident.to_string());
        hows.push(quote!(fn #probe(&self) -> #how { #rt::default() }));

        let (mut signature, body) = derivative(method.sig.clone(), &method.block)?;
        signature.ident = derivative_name(&signature.ident);
        let is_inlined = crate::names::mentions(quote!(#(#attributes)*), &|word| word == "inline");
        let inline = (!is_inlined).then(|| quote!(#[inline]));
        definitions.push(quote!(#(#attributes)* #inline #[track_caller] #signature #body));
        for input in &mut signature.inputs {
            match input {
                FnArg::Receiver(receiver) => receiver.mutability = None,
                FnArg::Typed(typed) => typed.pat = parse_quote!(_),
            }
        }
        declarations.push(quote!(#[allow(clippy::type_complexity)] #signature;));
    }
    let (how_trait, rules_trait) = (format_ident!("{name}How"), format_ident!("{name}Rules"));
    let (parameters, arguments, clause) = block.generics.split_for_impl();
    let owner = &block.self_ty;
    let list = format_ident!("{}_METHODS", name.to_string().to_uppercase());
    Ok(quote! {
        pub const #list: &[&str] = &[#(#names),*];
        pub trait #how_trait { #(#hows)* }
        impl #parameters #how_trait for #owner #clause {}
        pub trait #rules_trait #parameters #clause { #(#declarations)* }
        impl #parameters #rules_trait #arguments for #owner #clause { #(#definitions)* }
    })
}
