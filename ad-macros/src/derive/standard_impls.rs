//! The standard traits of a tangent type. Their own derives would bound its parameters, which are
//! the primal's and need not be `Clone` or `Debug`.

use super::input::{Field, Input, Style};
use crate::names::{member_name, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

pub fn expand(tangent: &Input) -> TokenStream {
    let runtime = runtime(Span::call_site());
    let (parameters, _, clause) = tangent.generics.split_for_impl();
    let ty = tangent.ty();
    let (clone, debug, equal) = (clone(tangent), debug(tangent), equal(tangent));
    let copy = copy(tangent);
    quote! {
        #copy

        #[automatically_derived]
        impl #parameters ::core::clone::Clone for #ty #clause {
            #[inline]
            fn clone(&self) -> Self {
                #clone
            }
        }

        #[automatically_derived]
        impl #parameters ::core::fmt::Debug for #ty #clause {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #debug
            }
        }

        #[automatically_derived]
        impl #parameters ::core::cmp::PartialEq for #ty #clause {
            #[inline]
            fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                #equal
            }
        }

        #[automatically_derived]
        impl #parameters ::core::ops::Add for #ty #clause {
            type Output = Self;
            #[track_caller]
            fn add(self, __other: Self) -> Self {
                #runtime::add_tangents(self, &__other, 1.0)
            }
        }

        #[automatically_derived]
        impl #parameters ::core::ops::Sub for #ty #clause {
            type Output = Self;
            #[track_caller]
            fn sub(self, __other: Self) -> Self {
                #runtime::add_tangents(self, &__other, -1.0)
            }
        }

        #[automatically_derived]
        impl #parameters ::core::ops::Mul<::core::primitive::f64> for #ty #clause {
            type Output = Self;
            #[inline]
            fn mul(self, __factor: ::core::primitive::f64) -> Self {
                #runtime::scale_tangent(self, __factor)
            }
        }
    }
}

fn copy(tangent: &Input) -> TokenStream {
    let (parameters, _, clause) = tangent.generics.split_for_impl();
    let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
    let field_types = tangent.fields().map(|field| &field.ty);
    let ty = tangent.ty();
    // Under a `for`, a bound that is plainly false disables the impl and is not an error.
    quote! {
        #[automatically_derived]
        impl #parameters ::core::marker::Copy for #ty
        where
            #(#predicates,)*
            #(for<'__any> #field_types: ::core::marker::Copy,)*
        {}
    }
}

fn clone(tangent: &Input) -> TokenStream {
    tangent.match_self(|variant| {
        variant.build(tangent, |field| {
            let binding = field.binding();
            quote_spanned!(field.span=> ::core::clone::Clone::clone(#binding))
        })
    })
}

fn debug(tangent: &Input) -> TokenStream {
    tangent.match_self(|variant| {
        let name = variant.name.as_ref().unwrap_or(&tangent.name).unraw().to_string();
        let bindings = variant.fields.iter().map(Field::binding);
        let labels = variant.fields.iter().map(|field| member_name(&field.member));
        match variant.style {
            Style::Named => {
                quote!(__formatter.debug_struct(#name) #(.field(#labels, #bindings))* .finish())
            }
            Style::Tuple => quote!(__formatter.debug_tuple(#name) #(.field(#bindings))* .finish()),
            Style::Unit => quote!(__formatter.write_str(#name)),
        }
    })
}

fn equal(tangent: &Input) -> TokenStream {
    tangent.match_self(|variant| {
        let pattern = variant.build(tangent, |field| field.variable("other"));
        let comparisons = variant.fields.iter().map(|field| {
            let (left, right) = (field.binding(), field.variable("other"));
            quote_spanned!(field.span=> ::core::cmp::PartialEq::eq(#left, #right))
        });
        quote!(::core::matches!(__other, #pattern if true #(&& #comparisons)*))
    })
}
