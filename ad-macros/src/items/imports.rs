//! `#[differentiate]` on a `use`, for a function that is named like a module beside it, as in
//! `mod lerp; use lerp::lerp;`. The function's companion would clash with that module. So the names
//! come through a glob, which gives way to it.

use super::signature;
use crate::names::allow_lints;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::{ItemUse, UseTree, Visibility};

pub fn expand(ItemUse { attrs, vis, leading_colon, tree, .. }: &ItemUse) -> TokenStream {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(quote!(#tree).to_string());
    let (module, conditions) =
        (format_ident!("__ad_names{hash:x}"), signature::inherited(attrs, "cfg"));
    let tree = if leading_colon.is_some() { quote!(::#tree) } else { from_child(tree) };
    let (inner, allow) = (visibility_from_child(vis), allow_lints());
    quote! {
        #conditions
        #allow
        mod #module { #inner use #tree; }
        #(#attrs)*
        #vis use #module::*;
    }
}

/// The same paths, as a module inside this one writes them.
fn from_child(tree: &UseTree) -> TokenStream {
    match tree {
        UseTree::Group(group) => {
            let trees = group.items.iter().map(from_child);
            quote!({ #(#trees),* })
        }
        UseTree::Path(path) if path.ident == "crate" => quote!(#tree),
        UseTree::Path(syn::UsePath { ident, tree, .. }) if ident == "self" => quote!(super::#tree),
        _ => quote!(super::#tree),
    }
}

fn visibility_from_child(visibility: &Visibility) -> TokenStream {
    match visibility {
        Visibility::Inherited => quote!(pub(super)),
        Visibility::Restricted(scope) if scope.path.is_ident("super") => {
            quote!(pub(in super::super))
        }
        other => other.to_token_stream(),
    }
}
