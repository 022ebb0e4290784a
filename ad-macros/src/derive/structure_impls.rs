//! `Classed`, `Carrier`, `Field`, `Shaped` and the conversion to itself, which hold whether or not the type's
//! arguments have tangents.

use super::input::{Field, Input, Variant};
use crate::kind::{is_short, lengths};
use crate::names::{key, member_name, mentions, runtime};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{Expr, Ident, parse_quote};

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
    items.extend(stretching(input).and_then(|lengths| shaped(input, Some(lengths))));
    items
}

/// The `Length` and the `Inner` of a struct that is small exactly if its one or two lengths are short.
fn stretching(input: &Input) -> Option<TokenStream> {
    struct Finder<'l>(&'l [&'l Ident], bool);

    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, len: &Expr) {
            let is_own = |name: &&Ident| *name == &len.to_token_stream().to_string();
            self.1 |= !is_short(len) && !self.0.iter().any(is_own);
        }
    }

    let all = Vec::from_iter(lengths(&input.generics));
    let fields = input.variants.first()?.fields.iter().filter(|field| !field.is_skipped);
    let (types, mut finder) = (Vec::from_iter(fields.map(|field| &field.ty)), Finder(&all, false));
    types.iter().for_each(|ty| finder.visit_type(ty));
    let is_used = |length: &&Ident| mentions(quote!(#(#types)*), &|word| word == *length);
    (!finder.1 && all.iter().all(is_used)).then_some(())?;
    match all[..] {
        [only] => Some(quote!(type Length = [(); #only]; type Inner = ();)),
        [outer, inner] => Some(quote!(type Length = [(); #outer]; type Inner = [(); #inner];)),
        _ => None,
    }
}

/// The flat shape of a struct, which it has if all of its fields have one. With the items of `stretching`, it
/// is the shape that generic code gives it.
fn shaped(input: &Input, stretching: Option<TokenStream>) -> Option<TokenStream> {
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
        } else if stretching.is_some() && mentions(quote!(#ty), &is_length) {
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
    let name = if stretching.is_some() { quote!(Stretchy) } else { quote!(Shaped) };
    Some(quote! {
        #[automatically_derived]
        impl #parameters #runtime::#name for #ty #clause {
            #stretching
            type Shape = #runtime::Record<__Parts>;
        }
    })
}
