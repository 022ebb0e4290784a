//! `impl Tangent`.

use super::input::{Field, Input, Variant};
use crate::names::{member_name, runtime, tangent_trait};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Generics;
use syn::ext::IdentExt;

/// Implements `Tangent` for `input`, whose tangent type is `tangent`, under `generics`.
pub fn expand(input: &Input, tangent: &Input, generics: &Generics) -> TokenStream {
    let runtime = runtime(Span::call_site());
    let implemented = tangent_trait(Span::call_site());
    let (parameters, _, clause) = generics.split_for_impl();
    let (ty, tangent_type) = (input.ty(), tangent.ty());
    let zero = input.match_self(|variant| {
        let (copies, zero) =
            (stand_ins(variant), variant.build(tangent, |field| zero(input, field)));
        quote!(#copies #zero)
    });
    let (active, walk, walk_mut) = if input.is_active {
        (quote!(Yes), input.match_self(walk), input.match_self(walk_mut))
    } else {
        (quote!(No), quote!(), quote!())
    };
    quote! {
        #[automatically_derived]
        impl #parameters #implemented for #ty #clause {
            type Tangent = #tangent_type;
            type Active = #runtime::#active;

            #[inline]
            fn zero_tangent(&self) -> #tangent_type {
                #zero
            }

            #[inline]
            fn walk(&self, __walker: &mut impl #runtime::Walker) {
                #walk
            }

            #[inline]
            fn walk_mut(&mut self, __walker: &mut impl #runtime::WalkerMut) {
                #walk_mut
            }
        }
    }
}

/// Binds each foreign field to a copy in the type that stands for it.
fn stand_ins(variant: &Variant) -> TokenStream {
    let copy = |field: &Field| {
        let (runtime, binding, ty) = (runtime(field.span), field.binding(), &field.ty);
        quote_spanned!(field.span=> let #binding = &<#ty as #runtime::StandsFor<_>>::copy_of(#binding);)
    };
    variant.fields.iter().filter(|field| field.is_foreign && field.is_walked).map(copy).collect()
}

fn zero(input: &Input, field: &Field) -> TokenStream {
    let (runtime, binding) = (runtime(field.span), field.binding());
    if !field.is_walked {
        quote!(#runtime::NoTangent)
    } else if input.is_own_tangent {
        quote_spanned!(field.span=> #runtime::zero_of_own_tangent(#binding))
    } else if input.is_active {
        let tangent = tangent_trait(field.span);
        quote_spanned!(field.span=> #tangent::zero_tangent(#binding))
    } else {
        quote_spanned!(field.span=> #runtime::zero_of_inactive(#binding))
    }
}

fn walk(variant: &Variant) -> TokenStream {
    let runtime = runtime(Span::call_site());
    let name = variant.name.iter().map(|name| name.unraw().to_string());
    let fields = variant.fields.iter().filter(|field| field.is_walked).map(|field| {
        let (index, name, binding) = (field.index, member_name(&field.member), field.binding());
        quote_spanned!(field.span=> #runtime::walk_field(__walker, #index, #name, #binding);)
    });
    let count = variant.fields.len();
    let are_floats = variant.fields.iter().map(|field| match (field.is_walked, field.binding()) {
        (true, binding) => quote_spanned!(field.span=> #runtime::is_float(#binding)),
        (false, _) => quote!(false),
    });
    let header =
        (count > 0).then(|| quote!(#runtime::Walker::fields(__walker, #count, #(#are_floats)&&*);));
    let copies = stand_ins(variant);
    quote!(#copies #(#runtime::Walker::variant(__walker, #name);)* #header #(#fields)*)
}

fn walk_mut(variant: &Variant) -> TokenStream {
    let fields = variant.fields.iter().filter(|field| field.is_walked).map(|field| {
        let (tangent, binding) = (tangent_trait(field.span), field.binding());
        let (runtime, ty) = (runtime(field.span), &field.ty);
        match field.is_foreign {
            true => quote_spanned!(field.span=> <#ty as #runtime::StandsFor<_>>::walk_foreign(#binding, __walker);),
            false => quote_spanned!(field.span=> #tangent::walk_mut(#binding, __walker);),
        }
    });
    quote!(#(#fields)*)
}
