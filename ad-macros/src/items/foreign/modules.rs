//! Rules for free functions. The module stands for the library's: it exports all of that one, and
//! hides each function that has a rule behind one that calls it and has a derivative.

use super::Rule;
use crate::items::functions;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Error, FnArg, Item, ItemFn, ItemMod, Pat, Path, Result, parse_quote};

pub fn expand(
    options: TokenStream,
    module: ItemMod,
    errors: &mut Vec<Error>,
) -> Result<TokenStream> {
    let name = &module.ident;
    let library = if options.is_empty() { parse_quote!(::#name) } else { syn::parse2(options)? };
    covered(module, &library, errors)
}

fn covered(mut module: ItemMod, library: &Path, errors: &mut Vec<Error>) -> Result<TokenStream> {
    let Some((_, items)) = &mut module.content else {
        return Err(Error::new(module.ident.span(), "`#[rules]` needs the module's code inline"));
    };
    for item in items.iter_mut() {
        *item = Item::Verbatim(match item.clone() {
            Item::Fn(rule) => function(rule, library, errors)?,
            Item::Mod(mut inner) => {
                inner.vis = parse_quote!(pub);
                let name = inner.ident.clone();
                covered(inner, &parse_quote!(#library::#name), errors)?
            }
            other => other.into_token_stream(),
        });
    }
    items.push(parse_quote!(#[allow(unused_imports)] pub use #library::*;));
    Ok(module.into_token_stream())
}

fn function(mut function: ItemFn, library: &Path, errors: &mut Vec<Error>) -> Result<TokenStream> {
    let name = |input: &FnArg| match input {
        FnArg::Typed(typed) if let Pat::Ident(binding) = &*typed.pat => Ok(binding.ident.clone()),
        _ => Err(Error::new_spanned(input, "each parameter of this rule needs a plain name")),
    };
    let arguments = function.sig.inputs.iter().map(name).collect::<Result<Vec<_>>>()?;
    let (options, called) = (Rule::options(&function.block, false), &function.sig.ident);
    function.block = parse_quote!({ #library::#called(#(#arguments),*) });
    function.vis = parse_quote!(pub);
    function.attrs.extend([
        parse_quote!(#[inline]),
        parse_quote!(#[allow(unused_mut, dead_code, missing_docs)]),
    ]);
    Ok(functions::expand(function, &options, errors))
}
