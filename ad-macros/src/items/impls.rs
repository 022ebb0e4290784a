//! The functions of an `impl` block get hidden siblings.

use super::derivative::Original;
use super::options::Options;
use super::overloads;
use super::signature::{self, Owner, Pullback};
use super::traits;
use crate::names::{allow_lints, derivative_name, how_name, how_type, mentions, runtime};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, ImplItem, ImplItemFn, ItemImpl};

/// Traits of std whose impls have no derivative to give.
const INERT: &str =
    "Copy Debug Display Default PartialEq Eq PartialOrd Ord Hash Error FromStr Send Sync";

/// Traits of std whose impls could have a derivative, but get none.
const UNFOLLOWED: &str =
    "Clone Drop Deref DerefMut AsRef AsMut Borrow Iterator IntoIterator FromIterator TryFrom Into";

pub fn unfollowed_trait(block: &ItemImpl) -> Option<syn::Ident> {
    let name = &block.trait_.as_ref()?.0.segments.last()?.ident;
    among(UNFOLLOWED, &name.to_string()).then(|| name.clone())
}

pub fn expand(mut block: ItemImpl, options: &Options, errors: &mut Vec<Error>) -> TokenStream {
    let is_abstract = block
        .generics
        .type_params()
        .any(|parameter| parameter.ident == block.self_ty.to_token_stream().to_string());
    let mut owner = Owner { generics: block.generics.clone(), is_abstract, ..Owner::default() };
    let Some((path, _)) = block.trait_.clone() else {
        owner.is_concrete = block.generics.params.is_empty()
            && !mentions(block.self_ty.to_token_stream(), &|word| word == "_");
        let hidden: TokenStream = methods(&mut block.items)
            .map(|method| inherent_method(method, &owner, options, errors))
            .collect();
        block.items.push(ImplItem::Verbatim(hidden));
        return block.into_token_stream();
    };
    let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    if among(INERT, &name) || among(UNFOLLOWED, &name) {
        return block.into_token_stream();
    }
    if let Some(overload) = overloads::expand(&mut block, &path, &owner, options, errors) {
        return quote!(#block #overload);
    }
    owner.siblings = methods(&mut block.items).map(|method| method.sig.ident.clone()).collect();
    let parameters = block.generics.type_params().map(|parameter| parameter.ident.clone());
    owner.sealed =
        parameters.filter(|name| !mentions(path.to_token_stream(), &|word| word == name)).collect();
    let (marker, namesakes) = (traits::marker(), super::namesakes::expand(&block));
    let mut hidden = quote!(#[doc(hidden)] #marker {});
    for method in methods(&mut block.items) {
        let options = options.overridden(&mut method.attrs, errors);
        let mut original = original(method, &owner, &options, errors);
        // Another trait, or the type itself, may have a method of this name.
        let name = &original.signature.ident;
        original.paths =
            [name.clone(), derivative_name(name)].map(|name| quote!(<Self as #path>::#name));
        let (attributes, signature, body) = original.derivative(
            derivative_name(&original.signature.ident),
            Pullback::Erased,
            errors,
        );
        hidden.extend(quote!(#attributes #signature #body));
    }
    block.items.push(ImplItem::Verbatim(hidden));
    quote!(#block #namesakes)
}

pub fn methods(items: &mut [ImplItem]) -> impl Iterator<Item = &mut ImplItemFn> {
    items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })
}

pub fn original<'o>(
    method: &'o mut ImplItemFn,
    owner: &'o Owner,
    options: &'o Options,
    errors: &mut Vec<Error>,
) -> Original<'o> {
    let skips = signature::take_skips(&mut method.sig, errors);
    let (name, hidden) = (&method.sig.ident, derivative_name(&method.sig.ident));
    let paths = [quote!(Self::#name), quote!(Self::#hidden)];
    Original {
        attributes: &method.attrs,
        signature: &method.sig,
        skips,
        body: Some(&method.block),
        owner,
        options,
        paths,
    }
}

pub fn inherent_method(
    method: &mut ImplItemFn,
    owner: &Owner,
    options: &Options,
    errors: &mut Vec<Error>,
) -> TokenStream {
    let (options, visibility) = (options.overridden(&mut method.attrs, errors), method.vis.clone());
    let original = original(method, owner, &options, errors);
    let pullback = if options.is_constant {
        Pullback::Cleared
    } else if original.signature.receiver().is_none() && original.skips.contains(&true) {
        Pullback::Skipping
    } else {
        Pullback::Erased
    };
    let (attributes, signature, body) =
        original.derivative(derivative_name(&original.signature.ident), pullback, errors);
    let probe =
        probe(&original, false).map(|(attributes, probe)| quote!(#attributes #visibility #probe));
    quote!(#probe #attributes #visibility #signature #body)
}

/// The method that describes a method's derivative, after its attributes.
pub fn probe(original: &Original, is_dynamic: bool) -> Option<(TokenStream, TokenStream)> {
    original.signature.receiver()?;
    let (name, how) = (
        how_name(&original.signature.ident),
        how_type(
            original.signature,
            is_dynamic,
            original.options.is_constant,
            original.skips.contains(&true),
        ),
    );
    let (conditions, allow, rt) = (
        signature::inherited(original.attributes, "cfg"),
        allow_lints(),
        runtime(Span::call_site()),
    );
    Some((
        quote!(#conditions #[doc(hidden)] #allow),
        quote!(fn #name(&self) -> #how { #rt::default() }),
    ))
}
