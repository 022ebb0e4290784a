//! The signature of a derivative: the function's own, with a `Call` added and an `Outcome` returned.

use super::options::{Direction, Options};
use crate::kind::type_arguments;
use crate::lower::Context;
use crate::names::{local, mentions, runtime};
use crate::vocabulary::{FLOAT_TRAITS, among, operator_token};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Error, FnArg, Generics, Ident, ReturnType, Signature, Type, TypeParamBound,
    WherePredicate, parse_quote,
};

/// The impl or trait that a function is in.
#[derive(Clone, Default)]
pub struct Owner {
    pub generics: Generics,
    /// Whether nothing is known of `Self`.
    pub is_abstract: bool,
    /// Whether it is an inherent impl that is known to have no generics.
    pub is_concrete: bool,
    /// For a trait's impl, its functions.
    pub siblings: Vec<Ident>,
    /// Its type parameters to which a method may not add bounds.
    pub sealed: Vec<Ident>,
}

/// Each trait that bounds a type parameter, or an associated type such as `T::State`.
pub fn bounds(generics: &Generics) -> impl Iterator<Item = (syn::Path, &syn::Path)> {
    let inline =
        generics.type_params().map(|parameter| (parameter.ident.clone().into(), &parameter.bounds));
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
        |predicate| match predicate {
            WherePredicate::Type(syn::PredicateType {
                bounded_ty: Type::Path(ty @ syn::TypePath { qself: None, .. }),
                bounds,
                lifetimes: None,
                ..
            }) if ty.path.segments.iter().all(|segment| segment.arguments.is_none()) => {
                Some((ty.path.clone(), bounds))
            }
            _ => None,
        },
    );
    inline.chain(clauses).flat_map(|(name, bounds): (syn::Path, _)| {
        bounds.iter().filter_map(move |bound| match bound {
            TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => {
                Some((name.clone(), &bound.path))
            }
            _ => None,
        })
    })
}

/// The type parameters that a float trait bounds.
pub fn floats(generics: &Generics) -> Vec<Ident> {
    let is_float = |path: &syn::Path| {
        path.segments.last().is_some_and(|last| among(FLOAT_TRAITS, &last.ident.to_string()))
    };
    bounds(generics)
        .filter(|(_, path)| is_float(path))
        .filter_map(|(name, _)| name.get_ident().cloned())
        .collect()
}

/// Where a type parameter has an operator, a derivative asks for that operator's derivative.
pub fn operator_bounds(generics: &Generics, owner: &Owner) -> Vec<WherePredicate> {
    let (rt, floats) = (runtime(Span::call_site()), floats(generics));
    let twin = |(name, path): (syn::Path, &syn::Path)| {
        let first = &name.segments.first()?.ident;
        let last = path
            .segments
            .last()
            .filter(|_| !floats.contains(first) && !owner.sealed.contains(first))?;
        let (text, right) = (
            last.ident.to_string(),
            type_arguments(&last.arguments)
                .first()
                .map_or(quote!(#name), ToTokens::to_token_stream),
        );
        let operator = format_ident!("{}", text.trim_end_matches("Assign"));
        Some(match operator_token(&operator.to_string()) {
            _ if text == "Neg" => {
                parse_quote!(#name: #rt::Binary<#rt::op::Neg, (), Value =
                    <#name as ::core::ops::Neg>::Output>)
            }
            Some(_) if operator == text => {
                parse_quote!(#name: #rt::Binary<#rt::op::#operator, #right, Value =
                    <#name as ::core::ops::#operator<#right>>::Output>)
            }
            Some(_) => parse_quote!(#name: #rt::Compound<#rt::op::#operator, #right>),
            None => return None,
        })
    };
    bounds(generics).filter_map(twin).collect()
}

impl Owner {
    pub fn context(&self, signature: &Signature) -> Context {
        let all = [&self.generics, &signature.generics];
        let floats: Vec<_> = all.into_iter().flat_map(floats).collect();
        let types = all
            .into_iter()
            .flat_map(Generics::type_params)
            .map(|parameter| parameter.ident.clone());
        let opaque = types
            .filter(|name| !floats.contains(name))
            .chain(self.is_abstract.then(|| format_ident!("Self")))
            .collect();
        let constants = all
            .into_iter()
            .flat_map(Generics::const_params)
            .map(|parameter| parameter.ident.clone())
            .collect();
        Context { floats, opaque, constants, siblings: self.siblings.clone(), ..Context::default() }
    }
}

/// Removes `#[tangent(skip)]` from the parameters, and tells which had it.
pub fn take_skips(signature: &mut Signature, errors: &mut Vec<Error>) -> Vec<bool> {
    let take = |input: &mut FnArg| {
        let (FnArg::Receiver(syn::Receiver { attrs, .. })
        | FnArg::Typed(syn::PatType { attrs, .. })) = input;
        let ours: Vec<Attribute> =
            attrs.extract_if(.., |attribute| attribute.path().is_ident("tangent")).collect();
        let mistakes = ours.iter().filter(|attribute| {
            !attribute.parse_args::<Ident>().is_ok_and(|option| option == "skip")
        });
        errors.extend(mistakes.map(|attribute| {
            Error::new(
                attribute.meta.span(),
                "on a parameter, the only option is `#[tangent(skip)]`",
            )
        }));
        !ours.is_empty()
    };
    signature.inputs.iter_mut().map(take).collect()
}

/// The attributes that a derivative shares with its function.
pub fn inherited(attributes: &[Attribute], names: &str) -> TokenStream {
    let is_shared = |attribute: &&Attribute| {
        attribute.path().get_ident().is_some_and(|name| among(names, &name.to_string()))
    };
    attributes.iter().filter(is_shared).map(ToTokens::to_token_stream).collect()
}

pub fn result(signature: &Signature) -> Type {
    match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => Type::clone(ty),
    }
}

/// Renames the parameters, and returns the code of each.
pub fn name_arguments(signature: &mut Signature) -> Vec<TokenStream> {
    let name = |(index, input): (usize, &mut FnArg)| match input {
        FnArg::Receiver(receiver) => receiver.self_token.to_token_stream(),
        FnArg::Typed(typed) => {
            let name = local(&format!("a{index}"), typed.pat.span());
            *typed.pat = parse_quote!(#name);
            name.into_token_stream()
        }
    };
    signature.inputs.iter_mut().enumerate().map(name).collect()
}

/// The type of a derivative's pullback.
#[derive(Clone, Copy, PartialEq)]
pub enum Pullback {
    Inline,
    Erased,
    Skipping,
    Retyped,
    Cleared,
}

/// `owner` names the function in the error for a missing direction.
pub fn derivative(
    original: &Signature,
    name: Ident,
    owner: &Owner,
    options: &Options,
    pullback: Pullback,
) -> Signature {
    let (rt, count) = (runtime(Span::call_site()), original.inputs.len());
    let mut signature =
        Signature { ident: name, constness: None, asyncness: None, abi: None, ..original.clone() };
    name_arguments(&mut signature);
    let mut result = result(original);
    if let Type::Never(_) = result {
        result = parse_quote!(::core::convert::Infallible);
    }
    TapeLifetime { is_result: true }.visit_type_mut(&mut result);
    signature
        .inputs
        .iter_mut()
        .for_each(|input| TapeLifetime { is_result: false }.visit_fn_arg_mut(input));

    let mode = match options.only {
        None => quote!(#rt::Mode),
        Some(Direction::Forward) => quote!(#rt::ForwardOnly<Self>),
        Some(Direction::Reverse) => quote!(#rt::ReverseOnly<Self>),
    };
    let floats =
        owner.context(original).floats.into_iter().filter(|name| !owner.sealed.contains(name));
    let overloads = [&owner.generics, &original.generics]
        .into_iter()
        .flat_map(|generics| operator_bounds(generics, owner));
    let generics = &mut signature.generics;
    generics.make_where_clause().predicates.extend(overloads);
    generics
        .make_where_clause()
        .predicates
        .extend(floats.map(|name| -> WherePredicate { parse_quote!(#name: #rt::Primitive) }));
    generics.params.insert(0, parse_quote!('__t));
    generics.params.push(parse_quote!(__M: #mode));
    generics.params.push(parse_quote!(__C: #rt::Is<#rt::Call<'__t, __M, #count>>));
    let call = local("call", Span::call_site());
    signature.inputs.push(parse_quote!(#call: __C));

    let erased = quote!(#rt::Erased<'__t, __M, #count>);
    let pullback = match pullback {
        Pullback::Inline => quote!(impl #rt::Pullback<'__t, __M, #count> + use<'__t, __M, __C>),
        Pullback::Erased => erased,
        Pullback::Skipping => quote!(#rt::Skipping<#erased>),
        Pullback::Retyped => quote!(#rt::Retyped<#erased>),
        Pullback::Cleared => quote!(#rt::Cleared),
    };
    signature.output = parse_quote!(-> (#result, #rt::Shadow<'__t, __M>, #pullback));
    signature
}

/// Lets closures and iterators refer to the tape, which they need not outlive.
struct TapeLifetime {
    is_result: bool,
}

impl VisitMut for TapeLifetime {
    fn visit_type_impl_trait_mut(&mut self, ty: &mut syn::TypeImplTrait) {
        syn::visit_mut::visit_type_impl_trait_mut(self, ty);
        if !self.is_result {
            return;
        }
        let rt = runtime(Span::call_site());
        let bounds = std::mem::take(&mut ty.bounds).into_iter().filter_map(|bound| match bound {
            TypeParamBound::Lifetime(lifetime) => Some(parse_quote!(#rt::Captures<#lifetime>)),
            TypeParamBound::PreciseCapture(capture) => {
                let captured = capture.params.iter();
                Some(parse_quote!(use<'__t, #(#captured,)* __M, __C>))
            }
            TypeParamBound::Trait(bound)
                if among("Send Sync", &bound.path.to_token_stream().to_string()) =>
            {
                None
            }
            other => Some(other),
        });
        ty.bounds = [parse_quote!(#rt::Captures<'__t>)].into_iter().chain(bounds).collect();
    }

    fn visit_type_reference_mut(&mut self, ty: &mut syn::TypeReference) {
        if !matches!(*ty.elem, Type::TraitObject(_) | Type::Paren(_)) {
            syn::visit_mut::visit_type_reference_mut(self, ty);
        }
        // With the bound that it has gained, `&impl Trait` needs parentheses.
        if let (true, elem @ Type::ImplTrait(_)) = (self.is_result, &mut *ty.elem) {
            *elem = parse_quote!((#elem));
        }
    }

    fn visit_type_ptr_mut(&mut self, _: &mut syn::TypePtr) {}

    fn visit_type_trait_object_mut(&mut self, ty: &mut syn::TypeTraitObject) {
        let is_closure =
            mentions(ty.to_token_stream(), &|word| among("Fn FnMut FnOnce", &word.to_string()));
        if is_closure && !ty.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_)))
        {
            ty.bounds.push(parse_quote!('__t));
        }
    }
}
