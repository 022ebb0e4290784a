//! `Classed`, `Carrier`, `Field` and the conversion to itself, which hold whether or not the type's
//! arguments have tangents.

use super::input::Input;
use crate::names::{member_name, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse_quote;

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
            let name = name.unraw().to_string();
            quote!({ #runtime::key(#name) })
        } else {
            generics.params.push(parse_quote!(const __VARIANT: ::core::primitive::u64));
            quote!(__VARIANT)
        };
        let (parameters, _, _) = generics.split_for_impl();
        for field in &variant.fields {
            let (name, index) = (member_name(&field.member), field.index);
            let followed = if field.is_skipped { quote!(No) } else { quote!(Yes) };
            items.extend(quote! {
                #[automatically_derived]
                impl #parameters #runtime::Field<#variant_key, { #runtime::key(#name) }> for #ty
                    #clause {
                    const INDEX: ::core::primitive::usize = #index;
                    type Followed = #runtime::#followed;
                }
            });
        }
    }
    items
}
