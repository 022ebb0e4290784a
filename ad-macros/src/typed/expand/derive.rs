//! The part of `#[derive(Tangent)]` that gives a type its shape.
//!
//! The shape has every field of every variant, so an enum's shadow needs no tag.

use super::shapes::Shapes;
use crate::derive::input::{Field, Input};
use crate::names::{flag, mentions};
use crate::typed::names::{engine, hash, member_key};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Index, parse_quote};

/// Fields are kept in a tree of tuples of this many.
const FANOUT: usize = 8;

/// A field's shape, and its path in the tree.
struct Leaf<'i> {
    field: &'i Field,
    variant: Option<&'i syn::Ident>,
    shape: TokenStream,
    path: Vec<Index>,
}

pub fn expand(tokens: TokenStream) -> TokenStream {
    let items = crate::derive::expand(tokens.clone());
    // The rest of the derive reports any mistakes.
    let input = syn::parse2(tokens).and_then(|item| Input::read(item, &mut Vec::new()));
    let shape = input.map(|input| shape(&input)).unwrap_or_default();
    quote!(#items #shape)
}

fn shape(input: &Input) -> TokenStream {
    let engine = engine();
    let generic = input.generics.type_params().map(|own| own.ident.clone());
    let generic =
        generic.chain(input.generics.const_params().map(|own| own.ident.clone())).collect();
    let (shapes, mut generics) = (Shapes { generic, ..Shapes::default() }, input.generics.clone());

    // A shape may name no lifetime, so it is generic over its fields' shapes and not their types.
    let (mut leaves, mut parameters, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &input.variants {
        for field in &variant.fields {
            let (ty, fixed) = (&field.ty, Shapes::without_lifetimes(&field.ty));
            let shape = if !field.is_walked {
                quote!(#engine::Skipped)
            } else if shapes.is_generic(ty) {
                generics.make_where_clause().predicates.push(parse_quote!(#ty: #engine::Shaped));
                arguments.push(quote!(#engine::ShapeOf<#ty>));
                parameters.push(format_ident!("__K{}", parameters.len()));
                parameters.last().to_token_stream()
            } else {
                quote!(#engine::ShapeOf<#fixed>)
            };
            leaves.push(Leaf { field, variant: variant.name.as_ref(), shape, path: Vec::new() });
        }
    }
    let fields = tree(&mut leaves);
    let lends = input.fields().any(|field| {
        field.is_walked && mentions(field.ty.to_token_stream(), &|word| word == "mut")
    });
    let lends =
        parameters.iter().fold(flag(lends), |rest, own| quote!(#engine::Or<#own::Lends, #rest>));
    let (active, accessors) =
        (flag(input.is_active), leaves.iter().map(|leaf| accessors(leaf, &parameters)));
    let shaped = shaped(input, &generics, &leaves, &arguments);
    quote! {
        #[allow(nonstandard_style, unnameable_types, missing_debug_implementations, missing_docs, clippy::all, clippy::pedantic)]
        const _: () = {
            #engine::record_shape!([#(#parameters)*] #fields, active: #active, lends: #lends);
            #(#accessors)*
            #shaped
        };
    }
}

/// The tuple of tuples that holds the leaves, each of which learns its path.
fn tree(leaves: &mut [Leaf]) -> TokenStream {
    let engine = engine();
    match leaves {
        [] => quote!(#engine::Nil),
        [leaf] => leaf.shape.clone(),
        _ => {
            let branches = leaves.chunks_mut(leaves.len().div_ceil(FANOUT)).enumerate().map(
                |(position, branch)| {
                    branch.iter_mut().for_each(|leaf| leaf.path.push(Index::from(position)));
                    tree(branch)
                },
            );
            quote!((#(#branches,)*))
        }
    }
}

fn accessors(
    Leaf { field, variant, shape, path }: &Leaf,
    parameters: &[syn::Ident],
) -> TokenStream {
    let (engine, name) = (engine(), member_key(&field.member));
    let (any, variant) = match variant {
        Some(variant) => (quote!(), hash(&variant.unraw().to_string()).into_token_stream()),
        None => (quote!(const __VARIANT: ::core::primitive::u64), quote!(__VARIANT)),
    };
    let key = quote!(#engine::Member<#variant, #name>);
    quote! {
        impl<#(#parameters: #engine::Shape,)* #any> #engine::Field<#key, #shape> for __Shape<#(#parameters),*> {
            #engine::field_accessors!(#key, #shape, .0 #(. #path)*);
        }
    }
}

fn shaped(
    input: &Input,
    generics: &syn::Generics,
    leaves: &[Leaf],
    arguments: &[TokenStream],
) -> TokenStream {
    let (engine, ty, (parameters, _, clause)) = (engine(), input.ty(), generics.split_for_impl());
    let walked = || leaves.iter().filter(|leaf| leaf.field.is_walked);
    let visit = input.match_self(|variant| {
        let visits = walked().filter(|leaf| leaf.variant == variant.name.as_ref()).map(|Leaf { field, path, .. }| {
            let binding = field.binding();
            quote!(#engine::Shaped::visit::<__M>(#binding, &__slot.0 #(. #path)*, __tape, __visitor);)
        });
        visits.collect()
    });
    let types = walked().map(|leaf| &leaf.field.ty);
    let floats = match &input.variants[..] {
        _ if !input.is_active => quote!(::core::option::Option::Some(0)),
        [_] => quote!(#engine::total_floats(&[#(<#types as #engine::Shaped>::FLOATS),*])),
        _ => quote!(::core::option::Option::None),
    };
    quote! {
        impl #parameters #engine::Shaped for #ty #clause {
            type Shape = __Shape<#(#arguments),*>;
            const FLOATS: ::core::option::Option<::core::primitive::usize> = #floats;

            #[inline]
            fn visit<'__s, '__t: '__s, __M: #engine::Mode>(
                &self,
                __slot: &'__s #engine::SlotOf<'__t, __M, Self>,
                __tape: &'__t #engine::Memory<'__t>,
                __visitor: &mut impl #engine::Visitor<'__s, __M>,
            ) {
                #visit
            }
        }
    }
}
