//! The signature of a derivative: the function's own, with a `Call` added and an `Outcome` returned.

use super::bounds;
use super::derivative::Original;
use super::options::Direction;
use super::results::derivative_output;
use super::twins;
use crate::kind::{is_float_trait, lengths};
use crate::lower::Context;
use crate::names::{local, mentions, runtime};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Error, FnArg, Generics, Ident, ReturnType, Signature, Token, Type, TypeParamBound,
    parse_quote,
};

/// The impl or trait that a function is in.
#[derive(Clone, Default)]
pub struct Owner {
    pub generics: Generics,
    /// Whether nothing is known of `Self`.
    pub is_abstract: bool,
    /// Whether it is an inherent impl that is known to have no generics.
    pub is_concrete: bool,
    /// Whether `Self` is a float.
    pub is_float: bool,
    /// Whether the macro has seen the block, and so knows its generics.
    pub is_seen: bool,
    /// For a trait's impl, its functions.
    pub siblings: Vec<Ident>,
    /// Whether it is a trait's impl, whose methods may add no bounds to its type parameters.
    pub is_sealed: bool,
}

impl Owner {
    pub fn context(&self, signature: &Signature) -> Context {
        let all = [&self.generics, &signature.generics];
        let own = self.is_float.then(|| format_ident!("Self"));
        let floats: Vec<_> = all.into_iter().flat_map(bounds::floats).chain(own).collect();
        let types = all
            .into_iter()
            .flat_map(Generics::type_params)
            .map(|parameter| parameter.ident.clone());
        let opaque: Vec<_> = types
            .chain(self.is_abstract.then(|| format_ident!("Self")))
            .filter(|name| !floats.contains(name))
            .collect();
        let bounds = all
            .into_iter()
            .flat_map(bounds::own)
            .filter(|bound| opaque.contains(&bound.0))
            .collect();
        let constants = all
            .into_iter()
            .flat_map(Generics::const_params)
            .map(|parameter| parameter.ident.clone())
            .collect();
        let (siblings, knows_generics) = (self.siblings.clone(), self.is_seen);
        Context {
            floats,
            opaque,
            integers: all.into_iter().flat_map(bounds::integers).collect(),
            constants,
            lengths: all.into_iter().flat_map(lengths).cloned().collect(),
            siblings,
            bounds,
            borrowed: bounds::borrowed(&self.generics, signature),
            knows_generics,
            ..Context::default()
        }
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
    match derivative_output(signature) {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => *ty,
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
    /// For typed shadows, by value unless the body decides to hide it.
    Opaque,
    /// For typed shadows, behind a pointer.
    Hidden,
    Erased,
    Skipping,
    Retyped,
    Cleared,
}

impl Pullback {
    pub fn is_typed(self) -> bool {
        matches!(self, Pullback::Opaque | Pullback::Hidden)
    }
}

/// The `Back` of a function with these generics, whose pullback has a type of its own.
pub fn opaque<'g>(generics: impl IntoIterator<Item = &'g Generics>) -> TokenStream {
    let rt = runtime(Span::call_site());
    let parameters = generics.into_iter().flat_map(|generics| &generics.params);
    let names = parameters.filter_map(|parameter| match parameter {
        syn::GenericParam::Type(parameter) => Some(&parameter.ident),
        syn::GenericParam::Const(parameter) => Some(&parameter.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    quote!(#rt::Back<impl #rt::PullFor<'__t, __M, __C> + use<'__t, #(#names,)* __M, __C>>)
}

pub fn derivative(function: &Original, name: Ident, pullback: Pullback) -> Signature {
    let Original { signature: original, options, .. } = function;
    let (rt, count) = (runtime(Span::call_site()), original.inputs.len());
    let mut signature = Signature {
        ident: name,
        constness: None,
        asyncness: None,
        abi: None,
        ..Signature::clone(original)
    };
    name_arguments(&mut signature);
    let mut result = result(original);
    if let Type::Never(_) = result {
        result = parse_quote!(::core::convert::Infallible);
    }
    let mut in_result = TapeLifetime { is_result: true, outlived: Vec::new() };
    in_result.visit_type_mut(&mut result);

    signature.inputs.iter_mut().for_each(|input| TapeLifetime::default().visit_fn_arg_mut(input));

    let mode = match options.only {
        None => quote!(#rt::Mode),
        Some(Direction::Forward) => quote!(#rt::ForwardOnly<Self>),
        Some(Direction::Reverse) => quote!(#rt::ReverseOnly<Self>),
    };
    super::callbacks::relax(&mut signature, function);
    add_bounds(&mut signature, function);
    let generics = &mut signature.generics;
    generics.params.insert(0, parse_quote!('__t));
    generics.params.push(parse_quote!(__M: #mode));
    generics.params.push(match pullback.is_typed() {
        true => parse_quote!(__C: #rt::Given<'__t, __M>),
        false => parse_quote!(__C: #rt::Is<#rt::Call<'__t, __M, #count>>),
    });
    let call = local("call", Span::call_site());
    signature.inputs.push(parse_quote!(#call: __C));

    let erased = quote!(#rt::Erased<'__t, __M, #count>);
    let shadow = match pullback.is_typed() {
        true => quote!(<__C as #rt::Given<'__t, __M>>::Result),
        false => quote!(#rt::Shadow<'__t, __M>),
    };
    // A lifetime may be elided, so only a type can say that the tape outlives it.
    let shadow = match &in_result.outlived[..] {
        [] => shadow,
        lifetimes => quote!(<(#(&#lifetimes &'__t (),)*) as #rt::Mention>::Beside<#shadow>),
    };
    let pullback = match pullback {
        Pullback::Opaque => opaque([&function.owner.generics, &original.generics]),
        Pullback::Hidden => quote!(#rt::Back<#rt::HiddenFor<'__t, __M, __C>>),
        Pullback::Erased => erased,
        Pullback::Skipping => quote!(#rt::Skipping<#erased>),
        Pullback::Retyped => quote!(#rt::Retyped<#erased>),
        Pullback::Cleared => quote!(#rt::Cleared),
    };
    signature.output = parse_quote!(-> (#result, #shadow, #pullback));
    signature
}

fn add_bounds(signature: &mut Signature, Original { owner, options, skips, .. }: &Original) {
    /// Adds twins to the bounds of an `impl Trait`.
    struct Anonymous {
        converts: bool,
    }

    impl VisitMut for Anonymous {
        fn visit_type_impl_trait_mut(&mut self, ty: &mut syn::TypeImplTrait) {
            syn::visit_mut::visit_type_impl_trait_mut(self, ty);
            let twin = |bound| match is_float_trait(bound) {
                true => Some(twins::of_a_float()),
                false => twins::conversion(bound, &[]).filter(|_| self.converts),
            };
            let twins = Vec::from_iter(bounds::traits(&ty.bounds).filter_map(twin));
            let twins: Punctuated<TypeParamBound, Token![+]> = parse_quote!(#(#twins)+*);
            ty.bounds.extend(twins);
        }

        fn visit_type_reference_mut(&mut self, ty: &mut syn::TypeReference) {
            self.visit_type_mut(&mut ty.elem);
            if let elem @ Type::ImplTrait(_) = &mut *ty.elem {
                *elem = parse_quote!((#elem));
            }
        }
    }

    let is_followed = !options.is_constant && !options.is_custom();
    let inputs = Vec::from_iter(signature.inputs.iter().map(ToTokens::to_token_stream));
    let converts = |name: &Ident| {
        let mut having = inputs
            .iter()
            .zip(skips)
            .filter(|(input, _)| mentions(quote!(#input), &|word| word == name))
            .peekable();
        is_followed && (having.peek().is_none() || having.any(|(_, is_skipped)| !is_skipped))
    };
    let mut predicates = twins::added(&owner.generics, |_| owner.is_sealed, converts);
    predicates.extend(twins::added(&signature.generics, |_| false, converts));
    signature.generics.make_where_clause().predicates.extend(predicates);
    for (input, is_skipped) in signature.inputs.iter_mut().zip(skips) {
        Anonymous { converts: is_followed && !is_skipped }.visit_fn_arg_mut(input);
    }
}

/// Lets closures and iterators refer to the tape, which they need not outlive.
#[derive(Default)]
struct TapeLifetime {
    is_result: bool,
    /// Those of the boxed closures and iterators, which hold the tape too.
    outlived: Vec<syn::Lifetime>,
}

impl VisitMut for TapeLifetime {
    fn visit_type_impl_trait_mut(&mut self, ty: &mut syn::TypeImplTrait) {
        syn::visit_mut::visit_type_impl_trait_mut(self, ty);
        if !self.is_result {
            return;
        }
        let rt = runtime(Span::call_site());
        let bounds = std::mem::take(&mut ty.bounds).into_iter().zip(1_usize..);
        let bounds = bounds.filter_map(|(bound, number)| match bound {
            TypeParamBound::Lifetime(lifetime) => {
                Some(parse_quote!(#rt::Captures<#lifetime, #number>))
            }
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
        let holds_tape = mentions(ty.to_token_stream(), &|word| {
            among("Fn FnMut FnOnce", &word.to_string())
                || self.is_result && word.to_string().ends_with("Iterator")
        });
        let lifetime = ty.bounds.iter().find_map(|bound| match bound {
            TypeParamBound::Lifetime(lifetime) => Some(lifetime.clone()),
            _ => None,
        });
        match lifetime {
            _ if !holds_tape => {}
            None => ty.bounds.push(parse_quote!('__t)),
            Some(lifetime) if lifetime.ident == "static" => {}
            Some(lifetime) => self.outlived.push(lifetime),
        }
    }
}
