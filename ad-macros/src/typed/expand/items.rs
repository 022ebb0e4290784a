//! `#[differentiate]` on each kind of item. The item is always emitted, with its derivatives beside it.

use super::derivative::{Original, parameters, shapes, way};
use super::overloads;
use super::signature::Convention;
use crate::items::signature::{Owner, inherited, take_skips};
use crate::names::{allow_lints, mentions};
use crate::typed::names::{derivative_name, engine};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Error, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, ItemTrait, TraitItem, parse_quote};

/// Traits of std whose impls have no derivative to give.
const INERT: &str =
    "Copy Debug Display Default PartialEq Eq PartialOrd Ord Hash Error FromStr Send Sync";

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Vec::new();
    let is_recomputed = options.to_string() == "recomputed";
    if !options.is_empty() && !is_recomputed {
        errors.push(Error::new(options.span(), "this engine has no such option"));
    }
    let expanded = match syn::parse2(tokens.clone()) {
        Ok(Item::Fn(function)) if crate::items::is_associated(&function.sig) => {
            let mut method: ImplItemFn = parse_quote!(#function);
            // The impl's generics cannot be seen from here, so no opaque type could list them.
            let hidden = siblings(&mut method, &Owner::default(), true, &mut errors);
            quote!(#method #hidden)
        }
        Ok(Item::Fn(free)) => function(free, is_recomputed, &mut errors),
        Ok(parsed) => item(parsed, &mut errors),
        // The compiler reports the syntax error itself.
        Err(_) => tokens,
    };
    let errors = errors.iter().map(Error::to_compile_error);
    quote!(#(#errors)* #expanded)
}

fn item(item: Item, errors: &mut Vec<Error>) -> TokenStream {
    match item {
        Item::Fn(free) => function(free, false, errors),
        Item::Impl(block) => implementation(block, errors),
        Item::Trait(declaration) => declared(declaration, errors),
        Item::Mod(mut module) => {
            for member in module.content.iter_mut().flat_map(|content| &mut content.1) {
                if matches!(member, Item::Fn(_) | Item::Impl(_) | Item::Trait(_) | Item::Mod(_)) {
                    *member = Item::Verbatim(self::item(member.clone(), errors));
                }
            }
            module.into_token_stream()
        }
        other => {
            let message = "`#[differentiate]` goes on a function, a method, an `impl` block, a trait or an inline module";
            errors.push(Error::new(Span::call_site(), message));
            other.into_token_stream()
        }
    }
}

/// A free function gets a companion: a type of the same name, which every `use` brings along.
fn function(mut function: ItemFn, is_recomputed: bool, errors: &mut Vec<Error>) -> TokenStream {
    let (skips, owner) =
        (take_skips(&mut function.sig, errors), Owner { is_concrete: true, ..Owner::default() });
    let ItemFn { attrs, vis, sig, block, .. } = &function;
    let original = Original { attributes: attrs, signature: sig, skips, block, owner: &owner };
    let (attributes, derivative) = match is_recomputed {
        true => original.recomputed(errors),
        false => original.function(format_ident!("derivative"), false, errors),
    };
    let (engine, name, conditions, allow) =
        (engine(), &sig.ident, inherited(attrs, "cfg"), allow_lints());
    quote! {
        #function

        #conditions #[doc(hidden)] #allow
        #vis struct #name {}

        #conditions #[doc(hidden)] #allow
        impl #name {
            pub const IS_PLAIN: #engine::No = #engine::No;

            #attributes pub #derivative
        }
    }
}

pub fn owner_of(block: &ItemImpl) -> Owner {
    let is_concrete = block.generics.params.is_empty()
        && !mentions(block.self_ty.to_token_stream(), &|word| word == "_");
    Owner { generics: block.generics.clone(), is_concrete, ..Owner::default() }
}

fn implementation(mut block: ItemImpl, errors: &mut Vec<Error>) -> TokenStream {
    let (owner, mut hidden) = (owner_of(&block), TokenStream::new());
    let name = block
        .trait_
        .as_ref()
        .and_then(|(path, _)| path.segments.last())
        .map(|last| last.ident.to_string());
    if name.as_ref().is_some_and(|name| among(INERT, name)) {
        return block.into_token_stream();
    }
    if let Some(twin) = overloads::expand(&mut block, &owner, errors) {
        return quote!(#block #twin);
    }
    for item in &mut block.items {
        match item {
            ImplItem::Fn(method) if name.is_none() => {
                hidden.extend(siblings(method, &owner, false, errors))
            }
            ImplItem::Fn(method) => {
                let skips = take_skips(&mut method.sig, errors);
                let ImplItemFn { attrs, sig, block, .. } = &*method;
                let original =
                    Original { attributes: attrs, signature: sig, skips, block, owner: &owner };
                let (attributes, derivative) =
                    original.function(derivative_name(&sig.ident), true, errors);
                hidden.extend(quote!(#attributes #derivative));
            }
            _ => {}
        }
    }
    block.items.push(ImplItem::Verbatim(hidden));
    block.into_token_stream()
}

/// The hidden siblings of an inherent method.
fn siblings(
    method: &mut ImplItemFn,
    owner: &Owner,
    must_erase: bool,
    errors: &mut Vec<Error>,
) -> TokenStream {
    let skips = take_skips(&mut method.sig, errors);
    let ImplItemFn { attrs, vis, sig, block, .. } = &*method;
    let original = Original { attributes: attrs, signature: sig, skips, block, owner };
    let derivative = original.function(derivative_name(&sig.ident), must_erase, errors);
    let items = way(attrs, sig).into_iter().chain([derivative]);
    items.map(|(attributes, item)| quote!(#attributes #vis #item)).collect()
}

/// A trait's derivatives are erased, since an opaque pullback would capture `Self`.
fn declared(mut declaration: ItemTrait, errors: &mut Vec<Error>) -> TokenStream {
    let owner =
        Owner { generics: declaration.generics.clone(), is_abstract: true, ..Owner::default() };
    let (engine, allow, mut hidden) = (engine(), allow_lints(), TokenStream::new());
    for item in &mut declaration.items {
        let TraitItem::Fn(method) = item else { continue };
        let (skips, shapes) = (take_skips(&mut method.sig, errors), shapes(&owner, &method.sig));
        let name = derivative_name(&method.sig.ident);
        let convention = Convention::new(&method.sig, &parameters(&method.sig).1, &skips, &shapes);
        let (mut signature, block) = match &method.default {
            Some(block) => {
                let original = Original {
                    attributes: &method.attrs,
                    signature: &method.sig,
                    skips,
                    block,
                    owner: &owner,
                };
                let mut derivative = original.differentiate(&convention, errors);
                derivative.is_erased = true;
                derivative.function(&convention, name, &owner.generics)
            }
            None => (convention.derivative(name, &owner.generics, true), quote!(;)),
        };
        signature.generics.make_where_clause().predicates.push(
            parse_quote!(Self: Sized + #engine::Shaped<Shape: #engine::Owned<Lends = #engine::No>>),
        );
        let (conditions, way) = (inherited(&method.attrs, "cfg"), way(&method.attrs, &method.sig));
        hidden.extend(way.map(|(attributes, way)| quote!(#attributes #way)));
        hidden.extend(quote!(#conditions #[doc(hidden)] #allow #signature #block));
    }
    declaration.items.push(TraitItem::Verbatim(hidden));
    declaration.into_token_stream()
}
