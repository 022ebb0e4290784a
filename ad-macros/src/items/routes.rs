//! The way from `Type::name(..)` to the derivative of a trait's function: a type whose inherent
//! methods forward to them. `dispatch/paths.rs` in the runtime tells why.

use super::derivative::Original;
use super::results::is_retyped;
use super::signature;
use crate::names::{allow_lints, code, inlining, route_name, runtime};
use crate::tokens::replace_names;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{FnArg, GenericParam, Ident, ItemTrait, ReceiverKind, Signature, parse_quote};

pub struct Route {
    name: Ident,
    /// The trait, with its parameters as arguments.
    bound: TokenStream,
    arguments: Vec<TokenStream>,
    methods: TokenStream,
}

impl Route {
    pub fn new(declaration: &ItemTrait) -> Route {
        let (name, (_, arguments, _)) = (&declaration.ident, declaration.generics.split_for_impl());
        let argument = |parameter: &GenericParam| match parameter {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => quote!(#lifetime),
            GenericParam::Type(syn::TypeParam { ident, .. })
            | GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
        };
        Route {
            name: format_ident!("__{name}Route"),
            bound: quote!(#name #arguments),
            arguments: declaration.generics.params.iter().map(argument).collect(),
            methods: TokenStream::new(),
        }
    }

    /// Adds a function, and returns the trait's hidden method that leads here.
    pub fn add(
        &mut self,
        original: &Original,
        derivative: &Signature,
        is_object: bool,
    ) -> TokenStream {
        let (rt, mut signature) = (runtime(Span::call_site()), derivative.clone());
        let (mut arguments, this) = (original.arguments(), code!(Span::call_site() => __this));
        let receiver: FnArg = match original.signature.receiver() {
            _ if is_retyped(original.signature) => return TokenStream::new(),
            None => parse_quote!(self),
            Some(receiver) => {
                // A result's elided lifetime is that of `self`, so both get the same.
                let (ty, own) = match &receiver.kind {
                    ReceiverKind::Reference(_, lifetime, mutability) => {
                        let lifetime = lifetime.clone().unwrap_or_else(|| {
                            signature.generics.params.insert(0, parse_quote!('__s));
                            parse_quote!('__s)
                        });
                        (quote!(&#lifetime #mutability Self), parse_quote!(&#lifetime self))
                    }
                    ReceiverKind::Value => (quote!(Self), parse_quote!(self)),
                    _ => return TokenStream::new(),
                };
                (signature.inputs[0], arguments[0]) = (parse_quote!(#this: #ty), this);
                own
            }
        };
        signature.inputs.insert(0, receiver);
        let (Route { name, bound, arguments: parameters, .. }, hidden) =
            (&*self, &derivative.ident);
        let forwarding = Original {
            paths: [quote!(), quote!(<Self as #bound>::#hidden)],
            skips: Vec::new(),
            ..*original
        };
        let call = forwarding.derivative_call(&arguments, &code!(Span::call_site() => __call));
        let (conditions, inline) =
            (signature::inherited(original.attributes, "cfg"), inlining(true));
        let (probe, sized) =
            (route_name(&original.signature.ident), is_object.then(|| quote!(where Self: Sized)));
        let probe = quote! {
            #conditions #[doc(hidden)]
            fn #probe(&self) -> (#rt::Yes, #name<#(#parameters,)* Self>) #sized { #rt::default() }
        };
        self.methods.extend(implementor(quote!(#conditions #inline pub #signature { #call })));
        probe
    }

    pub fn finish(self, declaration: &ItemTrait) -> TokenStream {
        let Route { name, bound, arguments, methods } = self;
        if methods.is_empty() {
            return methods;
        }
        let (visibility, allow) = (&declaration.vis, allow_lints());
        let conditions = signature::inherited(&declaration.attrs, "cfg");
        let (mut bare, mut phantoms) = (Vec::new(), Vec::new());
        for parameter in &declaration.generics.params {
            let (declared, phantom) = match parameter {
                GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                    (quote!(#lifetime), quote!(&#lifetime ()))
                }
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    (quote!(#ident: ?Sized), quote!(fn(&#ident)))
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    (quote!(const #ident: #ty), quote!(()))
                }
            };
            bare.push(declared);
            phantoms.push(phantom);
        }
        let mut generics = declaration.generics.clone();
        generics.params.push(parse_quote!(__S: ?Sized + #bound));
        let (parameters, _, clause) = generics.split_for_impl();
        let (parameters, clause) = (implementor(quote!(#parameters)), implementor(quote!(#clause)));
        let (bare, ty) = (quote!(<#(#bare,)* __S: ?Sized>), quote!(#name<#(#arguments,)* __S>));
        let (head, phantom) =
            (quote!(#conditions #allow impl #bare), quote!(::core::marker::PhantomData));
        quote! {
            #conditions #[doc(hidden)] #allow
            #visibility struct #name #bare(#phantom<(#(#phantoms,)* fn(&__S))>);

            #head ::core::default::Default for #ty { fn default() -> Self { Self(#phantom) } }
            #head ::core::clone::Clone for #ty { fn clone(&self) -> Self { *self } }
            #head ::core::marker::Copy for #ty {}
            #head #ty { #[inline] pub fn lent<'__s>(self) -> &'__s Self { &Self(#phantom) } }

            #conditions #[doc(hidden)] #allow
            impl #parameters #ty #clause { #methods }
        }
    }
}

/// Puts the route's type parameter in the place of `Self`.
fn implementor(tokens: TokenStream) -> TokenStream {
    replace_names(tokens, &|name, _| (name == "Self").then(|| quote!(__S)))
}
