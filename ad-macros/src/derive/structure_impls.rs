//! `Classed`, `Carrier`, `Field`, `Shaped` and the conversion to itself, which hold whether or not the type's
//! arguments have tangents.

use super::input::{Field, Input, Variant};
use crate::kind::lengths;
use crate::names::{key, member_name, mentions, runtime};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Ident, parse_quote};

pub fn expand(input: &Input) -> TokenStream {
    let runtime = runtime(Span::call_site());
    let (parameters, _, clause) = input.generics.split_for_impl();
    let ty = input.ty();
    let mut items = quote! {
        #[automatically_derived]
        impl #parameters #runtime::Classed for #ty #clause {
            const CLASS: #runtime::Class = #runtime::Class::Value;
            type Pointee = Self;
            type Exclusive = #runtime::No;
            type Unit = #runtime::No;
        }

        #[automatically_derived]
        impl #parameters #runtime::Carrier for #ty #clause {}

        #[automatically_derived]
        impl #parameters #runtime::HasParts for #ty #clause {}

        #[automatically_derived]
        impl #parameters #runtime::Conversion<Self> for #ty #clause {
            #[inline]
            fn convert<'__t, __M: #runtime::Mode>(
                __value: Self,
                __plain: impl ::core::ops::FnOnce(Self) -> Self,
                _: #runtime::Cx<'__t, __M>,
                __source: #runtime::Source<'__t, __M>,
            ) -> (Self, #runtime::Source<'__t, __M>) {
                (__plain(__value), __source)
            }
        }
    };
    for variant in &input.variants {
        let mut generics = input.generics.clone();
        let variant_key = if let Some(name) = &variant.name {
            key(&name.unraw().to_string()).into_token_stream()
        } else {
            generics.params.push(parse_quote!(const __VARIANT: ::core::primitive::u64));
            quote!(__VARIANT)
        };
        let (parameters, _, _) = generics.split_for_impl();
        for field in &variant.fields {
            let (name, index) = (key(&member_name(&field.member)), field.index);
            let followed = if field.is_skipped { quote!(No) } else { quote!(Yes) };
            items.extend(quote! {
                #[automatically_derived]
                impl #parameters #runtime::Field<#variant_key, #name> for #ty
                    #clause {
                    const INDEX: ::core::primitive::usize = #index;
                    type Key = #runtime::Nth<#index>;
                    type Followed = #runtime::#followed;
                }
            });
        }
    }
    items.extend(shaped(input, None));
    items.extend(lengths(&input.generics).next().and_then(|first| shaped(input, Some(first))));
    items
}

/// The flat shape of a struct, which it has if all of its fields have one. With the `length` that is its
/// first const parameter, it is the shape that generic code gives it.
fn shaped(input: &Input, length: Option<&Ident>) -> Option<TokenStream> {
    const MOST_FIELDS: usize = 16;
    let [Variant { name: None, fields, .. }] = input.variants.as_slice() else { return None };
    // A field that has a lifetime, or that leads back to the struct, is sure to have no shape.
    let may_be_flat = |field: &Field| {
        let ty = &field.ty;
        let is_pointer = |word: &Ident| {
            *word == input.name || among("Vec Box Rc Arc Option dyn", &word.to_string())
        };
        field.is_skipped
            || field.is_walked && !field.is_foreign && !mentions(quote!(#ty), &is_pointer)
    };
    if input.generics.lifetimes().next().is_some()
        || fields.len() > MOST_FIELDS
        || !fields.iter().all(may_be_flat)
    {
        return None;
    }
    let (runtime, mut generics) = (runtime(Span::call_site()), input.generics.clone());
    let types = fields.iter().rev().fold(quote!(()), |rest, Field { ty, is_skipped, .. }| {
        let is_length = |word: &Ident| lengths(&input.generics).any(|length| length == word);
        if *is_skipped {
            quote!(((), #rest))
        } else if length.is_some() && mentions(quote!(#ty), &is_length) {
            quote!((#runtime::Stretched<#ty>, #rest))
        } else {
            quote!((#ty, #rest))
        }
    });
    // As a parameter, the shape names no private type. Under a `for`, a field without one is no error.
    generics.params.push(parse_quote!(__Parts: #runtime::ShapeParts));
    let bound = parse_quote!(for<'__any> #types: #runtime::ShapedFields<Parts = __Parts>);
    generics.make_where_clause().predicates.push(bound);
    let ((parameters, _, clause), ty) = (generics.split_for_impl(), input.ty());
    let (name, length) = match length {
        Some(length) => (quote!(Stretchy), quote!(type Length = [(); #length];)),
        None => (quote!(Shaped), quote!()),
    };
    Some(quote! {
        #[automatically_derived]
        impl #parameters #runtime::#name for #ty #clause {
            #length
            type Shape = #runtime::Record<__Parts>;
        }
    })
}
