//! Makes one mistake in a function give one error.
//!
//! The compiler drops an error that it has already shown, and any about a value whose type is itself
//! in error. So a *canary* repeats the body word for word and returns an opaque type, which is in
//! error if the body is. The derivative passes its arguments through that type's size. A generic
//! function gets no canary, since its size cannot be taken.

use super::derivative::Original;
use super::results::is_retyped;
use super::signature;
use crate::names::{allow_lints, local, runtime};
use crate::tokens::may_return;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Signature, Type, parse_quote};

#[derive(Default)]
pub struct Canary {
    /// Hidden functions, for the derivative's impl block.
    pub items: TokenStream,
    /// The derivative's first statements.
    pub gate: TokenStream,
}

pub fn of(original: &Original) -> Canary {
    let (signature, result) = (original.signature, signature::result(original.signature));
    let is_transformed = !original.options.is_constant
        && !original.options.is_custom()
        && signature.asyncness.is_none();
    let is_concrete = original.owner.is_concrete
        && !original.is_generic()
        && !is_retyped(signature)
        && !matches!(result, Type::Never(_));
    let Some(body) = original.body.filter(|_| is_transformed && is_concrete) else {
        return Canary::default();
    };

    let (rt, name) = (runtime(Span::call_site()), signature.ident.unraw());
    let (copy, canary) = (format_ident!("__copy_of_{name}"), format_ident!("__canary_of_{name}"));
    let body = if may_return(body.to_token_stream()) {
        quote!(#rt::once(move || -> #result #body);)
    } else {
        quote!(let _: #result = #body;)
    };
    let signature = Signature {
        ident: copy.clone(),
        constness: None,
        abi: None,
        output: parse_quote!(-> impl Sized + use<>),
        ..signature.clone()
    };
    let call = vec![quote!(#rt::never()); signature.inputs.len()];
    let call = if matches!(signature.safety, syn::Safety::Unsafe(_)) {
        quote!(unsafe { Self::#copy(#(#call),*) })
    } else {
        quote!(Self::#copy(#(#call),*))
    };
    let (conditions, allow) =
        (signature::inherited(original.attributes, "cfg allow"), allow_lints());
    let arguments =
        original.arguments().into_iter().skip(usize::from(signature.receiver().is_some()));
    let names: Vec<_> =
        arguments.chain([local("call", Span::call_site()).into_token_stream()]).collect();
    Canary {
        items: quote! {
            #conditions #allow #signature { #body }
            #conditions #allow fn #canary() -> impl Sized + use<> { #call }
        },
        gate: quote!(let (#(#names,)*) = <[(); #rt::size_of_result(Self::#canary)] as
            #rt::Gate>::pass((#(#names,)*));),
    }
}
