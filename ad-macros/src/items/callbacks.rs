//! Parameters that are closures. A derivative is given another closure than its function, which refers
//! to the tape.

use super::bounds;
use super::derivative::Original;
use crate::names::mentions;
use crate::vocabulary::among;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{FnArg, Generics, Ident, Pat, Signature, Type, TypeParamBound, WherePredicate};

fn is_closure_trait(path: &syn::Path) -> bool {
    among("Fn FnMut FnOnce", &bounds::name(path))
}

/// The type parameters that stand for closures.
fn closures(generics: &Generics) -> impl Iterator<Item = Ident> {
    let bounded = bounds::of(generics).filter(|(_, bound)| is_closure_trait(bound));
    bounded.filter_map(|(name, _)| name.get_ident().cloned())
}

/// Whether a parameter is a closure that may get active arguments, and none is skipped. `invokes` is set
/// if the body itself gives some to any closure.
pub fn calls_closure(
    Original { signature, owner, skips, body, .. }: &Original,
    invokes: bool,
) -> bool {
    let names = Vec::from_iter(closures(&signature.generics).chain(closures(&owner.generics)));
    let is_closure =
        |word: &Ident| among("Fn FnMut FnOnce", &word.to_string()) || names.contains(word);
    let body = body.filter(|_| !invokes && !owner.is_abstract).map(ToTokens::to_token_stream);
    let may_be_called = |input: &FnArg| {
        mentions(input.to_token_stream(), &is_closure)
            && body.as_ref().is_none_or(|body| !only_calls(body, input))
    };
    !skips.contains(&true) && signature.inputs.iter().any(may_be_called)
}

fn only_calls(body: &TokenStream, input: &FnArg) -> bool {
    matches!(input, FnArg::Typed(syn::PatType { pat, .. })
        if matches!(&**pat, Pat::Ident(name) if is_only_called(&name.ident, body.clone())))
}

/// Whether the result may hold a closure that the function is given, as a solver's constructor does.
pub fn keeps_closure(Original { signature, owner, skips, .. }: &Original) -> bool {
    let is_given = |name: &Ident| {
        let mut inputs = signature.inputs.iter().zip(skips);
        inputs.any(|(input, is_skipped)| {
            !is_skipped && mentions(quote!(#input), &|word| word == name)
        })
    };
    let returns = |name: &str| mentions(signature.output.to_token_stream(), &|word| word == name);
    let is_kept = |name: &Ident| is_given(name) && returns(&name.to_string());
    !owner.is_sealed
        && !owner.is_abstract
        && (closures(&signature.generics).any(|name| is_kept(&name))
            || closures(&owner.generics)
                .any(|name| is_kept(&name) || is_given(&name) && returns("Self")))
}

/// Takes `Send`, `Sync` and `'static` from the closures that the body does nothing but call.
pub fn relax(derivative: &mut Signature, original: &Original) {
    let Original { signature, owner, body: Some(body), .. } = original else { return };
    let body = body.to_token_stream();
    let has_threads = mentions(body.clone(), &|word| {
        word.to_string().split('_').any(|part| among("par spawn scope join", part))
    });
    if owner.is_sealed || owner.is_abstract || has_threads || !original.is_typed() {
        return;
    }
    let is_only_called = |input: &FnArg| only_calls(&body, input);
    for (input, written) in derivative.inputs.iter_mut().zip(&signature.inputs) {
        if let FnArg::Typed(input) = input
            && let Type::ImplTrait(ty) = &mut *input.ty
            && bounds::traits(&ty.bounds).any(is_closure_trait)
            && is_only_called(written)
        {
            loosen(&mut ty.bounds);
        }
    }
    let is_free = |name: &Ident| {
        let names = |code: TokenStream| mentions(code, &|word| word == name);
        let is_bare = |input: &FnArg| {
            let FnArg::Typed(input) = input else { return false };
            let ty = if let Type::Reference(to) = &*input.ty { &to.elem } else { &input.ty };
            matches!(&**ty, Type::Path(ty) if ty.path.is_ident(name))
        };
        let mut holders = signature.inputs.iter().filter(|input| names(quote!(#input)));
        !names(body.clone())
            && !names(signature.output.to_token_stream())
            && holders.all(|input| is_bare(input) && is_only_called(input))
    };
    let free = Vec::from_iter(closures(&signature.generics).filter(is_free));
    let generics = &mut derivative.generics;
    for parameter in generics.type_params_mut().filter(|parameter| free.contains(&parameter.ident))
    {
        loosen(&mut parameter.bounds);
    }
    for predicate in generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates) {
        if let WherePredicate::Type(predicate) = predicate
            && let Type::Path(ty) = &predicate.bounded_ty
            && free.iter().any(|name| ty.path.is_ident(name))
        {
            loosen(&mut predicate.bounds);
        }
    }
}

fn loosen(list: &mut bounds::List) {
    let stays = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => !among("Send Sync", &bounds::name(&bound.path)),
        TypeParamBound::Lifetime(lifetime) => lifetime.ident != "static",
        _ => true,
    };
    *list = std::mem::take(list).into_iter().filter(stays).collect();
}

/// Whether arguments follow the name wherever the code has it.
fn is_only_called(name: &Ident, code: TokenStream) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().all(|(index, token)| match token {
        TokenTree::Group(group) => is_only_called(name, group.stream()),
        TokenTree::Ident(word) if word == name => matches!(tokens.get(index + 1),
            Some(TokenTree::Group(arguments)) if arguments.delimiter() == Delimiter::Parenthesis),
        _ => true,
    })
}
