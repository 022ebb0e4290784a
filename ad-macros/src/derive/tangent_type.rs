//! `NameTangent`.

use super::input::{Field, Input, Style, Variant};
use super::mentions::Mentions;
use super::{bounds, lifetimes, spelling};
use crate::names::{member_name, runtime, tangent_trait};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{GenericParam, Member, Type};

/// Describes the tangent type of `primal`.
pub fn of(primal: &Input) -> Input {
    let mut tangent = primal.clone();
    let span = Span::call_site().located_at(primal.name.span());
    tangent.name = format_ident!("{}Tangent", primal.name, span = span);
    tangent.generics = bounds::bounded(primal);
    for field in tangent.variants.iter_mut().flat_map(|variant| &mut variant.fields) {
        let runtime = runtime(field.span);
        field.is_foreign = false;
        let is_marker = spelling::name(&field.ty).is_some_and(|name| name == "PhantomData");
        field.ty = Type::Verbatim(if field.is_walked && !is_marker {
            let ty = lifetimes::without_borrows(&field.ty, &primal.generics);
            let implemented = tangent_trait(field.span);
            quote_spanned!(field.span=> <#ty as #implemented>::Tangent)
        } else {
            quote!(#runtime::NoTangent)
        });
    }
    let fields = tangent.variants.iter().flat_map(|variant| &variant.fields);
    let field_types: Vec<_> = fields.map(|field| &field.ty).collect();
    lifetimes::drop_unused(&mut tangent.generics, &field_types);
    mention_unused_parameters(&mut tangent);
    tangent
}

/// Rust refuses a parameter that no field uses. A marker field would spoil the user's literals, so
/// the first field's type names them instead, in a way that leaves that type as it is.
fn mention_unused_parameters(tangent: &mut Input) {
    let field_types = tangent.fields().map(|field| &field.ty);
    let used = Mentions::of(quote!(#(#field_types)*));
    let unused: Vec<_> = (tangent.generics.params.iter())
        .filter(|parameter| !used.has_parameter(parameter))
        .filter_map(|parameter| match parameter {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                Some(quote!(&#lifetime ()))
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(*const #ident)),
            GenericParam::Const(_) => None,
        })
        .collect();
    let first = tangent.variants.iter_mut().find_map(|variant| variant.fields.first_mut());
    if let Some(Field { ty, .. }) = first
        && !unused.is_empty()
    {
        let runtime = runtime(Span::call_site());
        *ty = Type::Verbatim(quote!(<(#(#unused,)*) as #runtime::Mention>::Beside<#ty>));
    }
}

pub fn declare(tangent: &Input, primal: &Input) -> TokenStream {
    let Input { visibility, name, generics, .. } = tangent;
    let clause = &generics.where_clause;
    let item = match tangent.variants.as_slice() {
        [only @ Variant { name: None, .. }] => {
            let fields = declare_fields(only);
            match only.style {
                Style::Named => quote!(struct #name #generics #clause #fields),
                Style::Tuple | Style::Unit => quote!(struct #name #generics #fields #clause;),
            }
        }
        variants => {
            let variants = variants.iter().map(|variant| {
                let (name, fields) = (&variant.name, declare_fields(variant));
                quote!(#[doc = "The tangent of the variant of this name."] #name #fields)
            });
            quote!(enum #name #generics #clause { #(#variants),* })
        }
    };
    let doc = format!("The tangent of [`{}`].", primal.name);
    // The user's type has already been linted for whatever this one repeats of it.
    quote! {
        #[doc = #doc]
        #[allow(dead_code, nonstandard_style, private_bounds, private_interfaces)]
        #[allow(clippy::all, clippy::pedantic)]
        #visibility #item
    }
}

fn declare_fields(variant: &Variant) -> TokenStream {
    let fields = variant.fields.iter().map(|field| {
        let Field { visibility, member, ty, .. } = field;
        let doc = format!("The tangent of field `{}`.", member_name(member));
        match member {
            Member::Named(name) => quote!(#[doc = #doc] #visibility #name: #ty),
            Member::Unnamed(_) => quote!(#[doc = #doc] #visibility #ty),
        }
    });
    match variant.style {
        Style::Named => quote!({ #(#fields),* }),
        Style::Tuple => quote!((#(#fields),*)),
        Style::Unit => TokenStream::new(),
    }
}
