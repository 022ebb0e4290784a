//! `Tangent` for `dyn Trait`. Each impl of the trait describes its own value.

use super::{bounds, signature};
use crate::names::{allow_lints, mentions, runtime, tangent_trait};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ItemImpl, ItemTrait, TraitItem, TypeParamBound};

/// The hidden methods of a trait.
pub fn declarations() -> [TokenStream; 2] {
    let rt = runtime(Span::call_site());
    [
        quote!(#[doc(hidden)] fn __ad_parts(&self) -> #rt::Parts),
        quote!(#[doc(hidden)] fn __ad_rewrite(&mut self, __rewriter: #rt::Rewriter<'_>)),
    ]
}

/// Those of an impl. `is_abstract` if its type is a parameter.
pub fn methods(block: &ItemImpl, is_abstract: bool) -> TokenStream {
    let (rt, [parts, rewrite]) = (runtime(Span::call_site()), declarations());
    let is_pointer = matches!(*block.self_ty, syn::Type::Reference(_))
        || mentions(block.self_ty.to_token_stream(), &|word| {
            among("Box Rc Arc", &word.to_string())
        });
    let probe = quote!(#rt::probe(&*self));
    // Nothing tells whether such a type is a constant.
    let check = (is_abstract || is_pointer).then(|| {
        quote!(if !#rt::is(#probe.has_tangent()) && ::core::mem::size_of_val(self) > 0 {
            return #rt::unbounded::<Self>();
        })
    });
    quote! {
        #[inline] #[allow(clippy::size_of_ref)] #parts { #check #probe.parts(self) }
        #[inline] #rewrite { #probe.rewrite(self, __rewriter) }
    }
}

/// Nothing, unless the trait can be `dyn`. Its own text has to prove that, where the user has not said that it
/// `is_object`.
pub fn tangents(declaration: &ItemTrait, is_object: bool) -> TokenStream {
    let is_compatible = |item: &TraitItem| match item {
        TraitItem::Fn(method) => {
            super::traits::needs_sized(&method.sig)
                || super::traits::is_dispatchable(&method.sig)
                    && method.sig.asyncness.is_none()
                    && method.sig.generics.where_clause.is_none()
        }
        _ => false,
    };
    let is_known = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            among("Send Sync Debug Display Any", &bounds::name(&bound.path))
        }
        _ => true,
    };
    let (generics, clause) = (&declaration.generics, &declaration.generics.where_clause);
    let is_proved = declaration.items.iter().all(is_compatible)
        && declaration.supertraits.iter().all(is_known)
        && !mentions(quote!(#generics #clause), &|word| word == "Self");
    if !is_proved && !is_object {
        return TokenStream::new();
    }
    let (rt, tangent, name) =
        (runtime(Span::call_site()), tangent_trait(Span::call_site()), &declaration.ident);
    let (parameters, arguments, clause) = generics.split_for_impl();
    let (conditions, allow) = (signature::inherited(&declaration.attrs, "cfg"), allow_lints());
    let (send, sync) = (quote!(+ ::core::marker::Send), quote!(+ ::core::marker::Sync));
    let own = quote!(<Self as #name #arguments>);
    let markers = [quote!(), send.clone(), quote!(#send #sync), sync];
    quote!(#(
        #conditions #allow
        impl #parameters #tangent for dyn #name #arguments #markers + '_ #clause {
            type Tangent = #rt::Parts;
            type Active = #rt::Yes;

            #[inline]
            fn zero_tangent(&self) -> #rt::Parts {
                #tangent::zero_tangent(&#own::__ad_parts(self))
            }

            fn walk(&self, __walker: &mut impl #rt::Walker) {
                #tangent::walk(&#own::__ad_parts(self), __walker)
            }

            fn walk_mut(&mut self, __walker: &mut impl #rt::WalkerMut) {
                #rt::rewrite_object(__walker, |__rewriter| #own::__ad_rewrite(self, __rewriter))
            }
        }
    )*)
}
