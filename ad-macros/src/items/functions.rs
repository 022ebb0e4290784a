//! A free function gets a companion: a type of the same name, which every `use` brings along.

use super::derivative::{Derivative, Original};
use super::options::Options;
use super::results::is_retyped;
use super::signature::{self, Owner, Pullback};
use crate::kind::Kind;
use crate::names::{allow_lints, code, companion_name, flag, is_capitalised, mentions, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Ident, ItemFn, Signature, Type};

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
        owner: &Owner { is_concrete: true, is_seen: true, ..Owner::default() },
        options,
        paths: [quote!(#name), quote!(Self::__Companion.derivative)],
    };
    let Derivative { preamble: attributes, mut signature, block: body, how } =
        original.derivative(format_ident!("derivative"), Pullback::Opaque, errors);
    let how = how.ty(None);
    let (conditions, allow) = (signature::inherited(&function.attrs, "cfg"), allow_lints());
    let (passed, companion) = (passed(&original, &signature), companion_name(name));
    let accepting = super::pointers::accepting_closures(&original);
    signature.inputs.insert(0, syn::parse_quote!(self));
    let answerer = is_capitalised(name).then(
        || quote!(#conditions #[doc(hidden)] #allow #visibility use #rt::annotated_function as #name;),
    );
    quote! {
        #function
        #answerer

        #conditions
        #[doc(hidden)]
        #allow
        #visibility enum #companion { __Companion }

        #conditions
        #[doc(hidden)]
        #allow
        impl #companion {
            pub const IS_RULED: bool = true;

            #[inline]
            pub fn or(self, _: impl Sized) -> Self {
                self
            }

            #[inline]
            pub fn how(&self) -> #how {
                #rt::default()
            }

            pub fn skips(&self) -> (#(#flags,)*) {
                #rt::never()
            }

            #[inline]
            pub fn is_standard(&self) -> #rt::No {
                #rt::No
            }

            #passed
            #accepting

            #attributes
            pub #signature #body
        }
    }
}

/// `closure`, which stands for the function where that is passed by name, and `is_passable`.
fn passed(original: &Original, derivative: &Signature) -> TokenStream {
    let (span, rt, function) = (Span::call_site(), runtime(Span::call_site()), original.signature);
    let is_passable = matches!(function.safety, syn::Safety::Default)
        && function.abi.is_none()
        && function.asyncness.is_none()
        && !matches!(signature::result(function), Type::Never(_))
        && !is_retyped(function)
        && !mentions(quote!(#function), &|word| word == "impl" || word == "dyn")
        && !mentions(function.inputs.to_token_stream(), &|word| word == "fn");
    let answer = flag(is_passable);
    let answer = quote!(#[inline] pub fn is_passable(&self) -> #answer { #answer });
    if !is_passable {
        return quote!(#answer pub fn closure<F>(self, _: impl Sized, function: F) -> F { function });
    }
    let mut generics = derivative.generics.clone();
    generics.params.pop();
    let types = Vec::from_iter(original.parameters().into_iter().map(|(_, ty)| ty));
    // The `where` clause may rest on what the parameters' types imply of their lifetimes.
    for ty in &types {
        if let Type::Reference(syn::TypeReference { lifetime: Some(lifetime), elem, .. }) = ty
            && let Type::Path(target) = &**elem
            && function.generics.type_params().any(|name| target.path.is_ident(&name.ident))
        {
            generics.make_where_clause().predicates.push(syn::parse_quote!(#target: #lifetime));
        }
    }
    let (clause, output, arguments) =
        (&generics.where_clause, &function.output, original.arguments());
    let (bound, count) = (quote!(::core::ops::Fn(#(#types),*) #output), arguments.len());
    let call = original.derivative_call(&arguments, &code!(span => __entry.call(__cx)));
    // Edition 2021 would not let the closure hold the lifetimes otherwise.
    let lifetimes = generics.lifetimes().map(|parameter| &parameter.lifetime);
    code!(span =>
        #answer

        #[inline]
        pub fn closure #generics(self, __cx: #rt::Cx<'__t, __M>, _: impl #bound)
            -> impl ::core::marker::Copy #(+ #rt::Captures<#lifetimes>)* + #bound
        #clause
        {
            move |#(#arguments),*| {
                let __entry = __cx.enter::<#count>();
                let (__value, __shadow, __pullback) = #call;
                __entry.leave(__cx, __shadow, __pullback);
                __value
            }
        }
    )
}
