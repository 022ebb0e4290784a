//! `#[differentiate]` on each kind of item. The item is always emitted, with its derivatives beside it.

mod bounds;
mod callbacks;
mod canary;
mod checkpoint;
mod custom;
mod derivative;
pub mod foreign;
mod functions;
mod impls;
mod imports;
mod leaves;
pub mod macros;
pub mod namesakes;
mod objects;
mod options;
mod overloads;
mod pointers;
#[cfg(feature = "print")]
mod print;
mod results;
mod routes;
pub mod signature;
mod slices;
mod std_traits;
mod traits;
mod twins;
mod wrappers;

use options::Options;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, ImplItemFn, Item, ItemMod, Meta, Stmt};

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Vec::new();
    let options = Options::parse(options, &mut errors);
    let expanded = match syn::parse2(tokens.clone()) {
        Ok(Item::Impl(ref block)) if let Some(name) = impls::unfollowed_trait(block) => {
            let message = format!(
                "derivatives are not followed through an impl of `{name}`: write an annotated \
                    method instead, or remove the attribute"
            );
            errors.push(Error::new(name.span(), message));
            tokens
        }
        Ok(Item::Impl(block))
            if !options.is_constant
                && let Some(error) = wrappers::check(&block) =>
        {
            errors.push(error);
            tokens
        }
        Ok(Item::Impl(block)) if impls::is_of_a_library(&block) => {
            impls::expand_if_annotated(block, &options.for_members(&mut errors))
        }
        Ok(Item::Fn(function)) if functions::is_associated(&function.sig) => {
            method(&tokens, &options, &mut errors)
        }
        Ok(parsed @ (Item::Fn(_) | Item::Impl(_) | Item::Trait(_) | Item::Mod(_))) => {
            item(parsed, &options, &mut errors)
        }
        Ok(Item::Macro(definition)) if definition.ident.is_some() => macros::expand(definition),
        Ok(Item::Use(import)) => imports::expand(&import),
        Ok(_) => {
            let message = "`#[differentiate]` goes on a function, a method, an `impl` block, a \
                trait, a `macro_rules!`, a `use` or an inline module; for a type, use \
                `#[derive(Tangent)]`";
            errors.push(Error::new(proc_macro2::Span::call_site(), message));
            tokens
        }
        // The compiler reports the syntax error itself.
        Err(_) => tokens,
    };
    let errors = errors.iter().map(Error::to_compile_error);
    quote!(#(#errors)* #expanded)
}

/// An item of a body, for its derivative. An annotated function is expanded at once: if it hides
/// another, an import from an earlier expansion could not tell which is meant.
pub fn inner(statement: &Stmt) -> TokenStream {
    if let Stmt::Item(Item::Fn(function)) = statement
        && let Some(position) = function.attrs.iter().position(|attribute| {
            matches!(&attribute.meta, Meta::Path(path) if path.is_ident("differentiate"))
        })
    {
        let mut function = function.clone();
        function.attrs.remove(position);
        return expand(TokenStream::new(), function.into_token_stream());
    }
    statement.to_token_stream()
}

fn method(tokens: &TokenStream, options: &Options, errors: &mut Vec<Error>) -> TokenStream {
    let Ok(mut method) = syn::parse2::<ImplItemFn>(tokens.clone()) else { return tokens.clone() };
    let hidden = impls::inherent_method(&mut method, &signature::Owner::default(), options, errors);
    quote!(#method #hidden)
}

fn item(item: Item, options: &Options, errors: &mut Vec<Error>) -> TokenStream {
    match item {
        Item::Fn(function) => functions::expand(function, options, errors),
        Item::Impl(block) => impls::expand(block, &options.for_members(errors), errors),
        Item::Trait(declaration) => {
            traits::expand(declaration, &options.for_members(errors), errors)
        }
        Item::Mod(module) => self::module(module, &options.for_members(errors), errors),
        Item::Macro(definition) => macros::expand(definition),
        other => other.into_token_stream(),
    }
}

fn module(mut module: ItemMod, options: &Options, errors: &mut Vec<Error>) -> TokenStream {
    let Some((_, items)) = &mut module.content else {
        errors.push(Error::new(
            module.ident.span(),
            "`#[differentiate]` needs the module's code \
            inline: annotate the items in its file instead",
        ));
        return module.into_token_stream();
    };
    let declared = Vec::from_iter(items.iter().filter_map(|item| match item {
        Item::Trait(declaration) => Some(declaration.ident.clone()),
        _ => None,
    }));
    for member in items {
        let attributes = match member {
            Item::Fn(syn::ItemFn { attrs, .. })
            | Item::Impl(syn::ItemImpl { attrs, .. })
            | Item::Trait(syn::ItemTrait { attrs, .. }) => attrs,
            // Other modules could no longer name an exported macro by its path.
            Item::Macro(syn::ItemMacro { attrs, ident: Some(_), .. })
                if signature::inherited(attrs, "macro_export").is_empty() =>
            {
                attrs
            }
            Item::Mod(ItemMod { attrs, content: Some(_), .. }) => attrs,
            _ => continue,
        };
        let is_test = |attribute: &syn::Attribute| {
            crate::names::mentions(attribute.meta.to_token_stream(), &|word| word == "test")
        };
        if !attributes.iter().any(is_test) {
            let options = options.overridden(attributes, errors);
            *member = Item::Verbatim(match member.clone() {
                Item::Impl(block) if impls::is_of_an_unseen_trait(&block, &declared) => {
                    impls::expand_if_annotated(block, &options.for_members(errors))
                }
                other => item(other, &options, errors),
            });
        }
    }
    module.into_token_stream()
}
