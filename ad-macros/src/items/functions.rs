//! A free function gets a companion: a type of the same name, which every `use` brings along.

use super::derivative::Original;
use super::options::Options;
use super::signature::{self, Owner, Pullback};
use crate::kind::Kind;
use crate::names::{allow_lints, flag, how_type, mentions, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Ident, ItemFn, Signature};

/// An attribute cannot see whether it is inside an `impl`, but `self` and `Self` give that away.
pub fn is_associated(signature: &Signature) -> bool {
    signature.receiver().is_some() || mentions(signature.to_token_stream(), &|word| word == "Self")
}

/// What the macros would take a function of this name for.
fn namesake(name: &Ident) -> Option<&'static str> {
    if name == "stop_gradient" {
        return Some("`ad_runtime::stop_gradient`");
    }
    (Kind::named(name, &[]) != Kind::Unknown).then_some("a type")
}

pub fn expand(mut function: ItemFn, options: &Options, errors: &mut Vec<Error>) -> TokenStream {
    if let Some(namesake) = namesake(&function.sig.ident) {
        let message = format!(
            "a function with a derivative cannot share its name with {namesake}: rename it"
        );
        errors.push(Error::new(function.sig.ident.span(), message));
        return function.into_token_stream();
    }
    let skips = signature::take_skips(&mut function.sig, errors);
    let flags: Vec<_> = skips.iter().map(|&is_skipped| flag(is_skipped)).collect();
    let (name, visibility, rt) = (&function.sig.ident, &function.vis, runtime(Span::call_site()));
    let original = Original {
        attributes: &function.attrs,
        signature: &function.sig,
        skips,
        body: Some(&function.block),
        owner: &Owner { is_concrete: true, ..Owner::default() },
        options,
        paths: [quote!(#name), quote!(Self::derivative)],
    };
    let (attributes, signature, body) =
        original.derivative(format_ident!("derivative"), Pullback::Inline, errors);
    let how = how_type(&function.sig, false, options.is_constant, original.skips.contains(&true));
    let (conditions, allow) = (signature::inherited(&function.attrs, "cfg"), allow_lints());
    quote! {
        #function

        #conditions
        #[doc(hidden)]
        #allow
        #visibility struct #name {}

        #conditions
        #[doc(hidden)]
        #allow
        impl #name {
            pub const IS_RULED: bool = true;

            #[inline]
            pub fn how() -> #how {
                #rt::default()
            }

            pub fn skips() -> (#(#flags,)*) {
                #rt::never()
            }

            #[inline]
            pub fn is_standard() -> #rt::No {
                #rt::No
            }

            #attributes
            pub #signature #body
        }
    }
}
