//! A trait gets a hidden derivative for each function.
//!
//! A derivative is generic over the mode, so it cannot be in a vtable. A trait that may be used as
//! `dyn` gets a supertrait whose methods take the mode as an enum, implemented for every implementor.

use super::derivative::{Derivative, Original};
use super::options::Options;
use super::results::is_retyped;
use super::routes::Route;
use super::signature::{self, Owner, Pullback};
use super::twins;
use super::{bounds, impls, objects, slices};
use crate::kind::is_float_trait;
use crate::names::{
    How, allow_lints, borrows_exclusively, code, derivative_name, dynamic_name, mentions, runtime,
};
use crate::vocabulary::{among, operator_token};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Error, FnArg, Ident, ItemTrait, ReceiverKind, Signature, TraitItem, TraitItemType, Type,
    parse_quote,
};

/// The variants of the runtime's `AnyMode`.
const MODES: &str = "Forward0 Forward1 Forward2 Forward3 Forward4 Reverse1 Reverse2 Reverse3 Reverse4 \
    WideForward1 WideForward2 WideForward3 WideForward4 WideReverse2 WideReverse3 WideReverse4";

/// Those that it gains with the feature `sparse`.
const TRACED_MODES: &str = if cfg!(feature = "sparse") {
    "TracedForward1 TracedForward2 TracedReverse2 TracedReverse3"
} else {
    ""
};

/// A required method. Without it, an un-annotated impl that overrides a default method would
/// inherit the default's derivative. Its name is the error's advice.
pub fn marker() -> TokenStream {
    quote!(fn annotate_both_the_trait_and_its_impls_with_differentiate(&self))
}

pub fn expand(
    mut declaration: ItemTrait,
    options: &Options,
    errors: &mut Vec<Error>,
) -> TokenStream {
    // `FloatCore` lacks most methods, so a trait built on it may have its own of those names.
    let has_float_methods = bounds::traits(&declaration.supertraits)
        .any(|path| is_float_trait(path) && bounds::name(path) != "FloatCore");
    let owner = Owner {
        generics: declaration.generics.clone(),
        is_abstract: true,
        is_float: has_float_methods,
        is_seen: true,
        ..Owner::default()
    };
    let (is_object, name, marker) =
        (may_be_object(&declaration), declaration.ident.clone(), marker());
    let (mut route, [parts, rewrite]) = (Route::new(&declaration), objects::declarations());
    let mut beside = objects::tangents(&declaration, options.is_object);
    beside.extend(companions(&declaration, has_float_methods));
    add_twins(&mut declaration);
    let (rt, allow) = (runtime(Span::call_site()), allow_lints());
    // With defaults, an impl without the attribute lacks the marker alone.
    let mut hidden = quote! {
        #[doc(hidden)] #marker;
        #allow #parts { #rt::never() }
        #allow #rewrite {}
    };
    let (mut dynamic, mut forwards) = (Vec::new(), Vec::new());
    let generics = declaration.generics.clone();
    let (_, arguments, _) = generics.split_for_impl();
    for item in &mut declaration.items {
        let TraitItem::Fn(method) = item else { continue };
        let (options, skips) = (
            options.overridden(&mut method.attrs, errors),
            signature::take_skips(&mut method.sig, errors),
        );
        let (plain, derivative) = (&method.sig.ident, derivative_name(&method.sig.ident));
        let paths = [quote!(Self::#plain), quote!(Self::#derivative)];
        let original = Original {
            attributes: &method.attrs,
            signature: &method.sig,
            skips,
            body: method.default.as_ref(),
            owner: &owner,
            options: &options,
            paths,
        };
        let Derivative { preamble: attributes, mut signature, block: body, how } =
            original.derivative(derivative.clone(), Pullback::Hidden, errors);
        if is_object || has_self_by_value(&method.sig) {
            signature.generics.make_where_clause().predicates.push(parse_quote!(Self: Sized));
        }
        hidden.extend(route.add(&original, &signature, is_object));
        let is_dynamic = is_object
            && is_dispatchable(&method.sig)
            && options.only.is_none()
            && !is_retyped(&method.sig);
        if is_dynamic {
            let own = quote!(<Self as #name #arguments>);
            let (signature, body) = dispatcher(&original, &quote!(#own::#derivative));
            let conditions = signature::inherited(&method.attrs, "cfg");
            dynamic.push((quote!(#conditions #signature), body));
            forwards.push(slices::forward(&original, &own));
        }
        hidden.extend(slices::declaration(&original));
        let probe = impls::probe(
            &original,
            &How { is_dynamic, takes: telling_type(&method.sig, &generics), ..how },
        )
        .map(|(attributes, probe)| quote!(#attributes #probe));
        if method.default.is_none() && is_retyped(&method.sig) {
            let conditions = signature::inherited(&method.attrs, "cfg");
            hidden.extend(quote!(#probe #conditions #[doc(hidden)] #signature;));
        } else {
            hidden.extend(quote!(#probe #attributes #signature #body));
        }
    }
    declaration.items.push(TraitItem::Verbatim(hidden));
    beside.extend(route.finish(&declaration));
    if dynamic.is_empty() {
        return quote!(#declaration #beside);
    }

    let (object, visibility) = (format_ident!("__{name}Object"), declaration.vis.clone());
    declaration.colon_token.get_or_insert_default();
    declaration.supertraits.push(parse_quote!(#object #arguments));
    let (signatures, bodies): (Vec<_>, Vec<_>) = dynamic.into_iter().unzip();
    let mut blanket = generics.clone();
    blanket.params.push(parse_quote!(__Implementor: #name #arguments));
    let ((parameters, _, clause), conditions) =
        (blanket.split_for_impl(), signature::inherited(&declaration.attrs, "cfg"));
    let mut sliced = generics.clone();
    sliced.params.push(parse_quote!(__Element));
    sliced.make_where_clause().predicates.push(parse_quote!([__Element]: #name #arguments));
    let (slice_parameters, _, slice_clause) = sliced.split_for_impl();
    quote! {
        #declaration
        #beside

        #conditions #[doc(hidden)] #allow
        #visibility trait #object #generics #clause { #(#signatures;)* }

        #conditions #allow
        impl #parameters #object #arguments for __Implementor #clause { #(#signatures #bodies)* }

        #conditions #allow
        impl #slice_parameters #object #arguments for [__Element] #slice_clause {
            #(#signatures #forwards)*
        }
    }
}

/// Code that is generic over the trait gets the derivatives of what its supertraits give, and the
/// bounds of its associated types.
fn add_twins(declaration: &mut ItemTrait) {
    twins::extend(&quote!(Self), &mut declaration.supertraits);
    for item in &mut declaration.items {
        if let TraitItem::Type(TraitItemType { ident, generics, bounds, .. }) = item
            && generics.params.is_empty()
        {
            twins::extend(&quote!(Self::#ident), bounds);
        }
    }
}

/// A macro of the trait's name, which answers `questions`. With type parameters there is a constant
/// too, with a bit for each that the trait's derivatives have a bound on.
fn companions(declaration: &ItemTrait, is_float: bool) -> TokenStream {
    let ItemTrait { attrs, vis, ident, generics, .. } = declaration;
    let (rt, conditions, allow) =
        (runtime(Span::call_site()), signature::inherited(attrs, "cfg"), allow_lints());
    let answerer = if is_float { quote!(float_trait) } else { quote!(annotated_trait) };
    let is_bounded =
        |name: &Ident| !twins::added(generics, |other| other != name, |_| false).is_empty();
    let bits = generics
        .type_params()
        .take(64)
        .enumerate()
        .map(|(index, parameter)| u64::from(is_bounded(&parameter.ident)) << index);
    let bounded = bits.reduce(|all, bit| all | bit).into_iter();
    let head = quote!(#conditions #[doc(hidden)] #allow #vis);
    quote!(#head use #rt::#answerer as #ident; #(#head const #ident: u64 = #bounded;)*)
}

/// What tells the trait's parameters in a call of this method.
fn telling_type(signature: &Signature, generics: &syn::Generics) -> Option<Type> {
    telling_argument(signature, generics).or_else(|| telling_result(signature, generics))
}

/// The `Yielded` of a method that takes only `self`, if its result has a parameter of the trait, and
/// nothing that only the method could name.
fn telling_result(signature: &Signature, generics: &syn::Generics) -> Option<Type> {
    let (rt, result) = (runtime(Span::call_site()), signature::result(signature));
    let is_parameter = |word: &Ident| generics.type_params().any(|known| known.ident == *word);
    let is_told = signature.inputs.len() == 1
        && signature.generics.params.is_empty()
        && signature.generics.where_clause.is_none()
        && mentions(quote!(#result), &is_parameter)
        && !mentions(quote!(#result), &|word| among("Self impl dyn", &word.to_string()))
        && !quote!(#result).to_string().contains(['&', '\'']);
    is_told.then(|| parse_quote!(#rt::Yielded<#result>))
}

/// The type of a method's first argument, if that is a parameter of the trait or a reference to one.
fn telling_argument(signature: &Signature, generics: &syn::Generics) -> Option<Type> {
    let FnArg::Typed(first) = signature.inputs.iter().nth(1)? else { return None };
    let mut ty = Type::clone(&first.ty);
    let target = match &mut ty {
        Type::Reference(reference) => {
            reference.lifetime = None;
            &*reference.elem
        }
        other => other,
    };
    let name = quote!(#target).to_string();
    generics.type_params().any(|parameter| parameter.ident == name).then_some(ty)
}

/// Whether `Self` is a parameter's type or the result's, which a body needs to be sized.
fn has_self_by_value(signature: &Signature) -> bool {
    let is_self = |ty: &Type| quote!(#ty).to_string() == "Self";
    let takes_self = signature.inputs.iter().any(|input| match input {
        FnArg::Receiver(receiver) => matches!(receiver.kind, ReceiverKind::Value),
        FnArg::Typed(typed) => is_self(&typed.ty),
    });
    takes_self || is_self(&signature::result(signature))
}

/// A method that takes the mode as an enum, and its body.
pub fn dispatcher(original: &Original, derivative: &TokenStream) -> (Signature, TokenStream) {
    let (span, rt, arguments) =
        (Span::call_site(), runtime(Span::call_site()), original.arguments());
    let (mut signature, count) = (original.signature.clone(), arguments.len());
    signature::name_arguments(&mut signature);
    signature.ident = dynamic_name(&signature.ident);
    let mode = code!(span => __mode: #rt::AnyMode<'_, '_, #count>);
    signature.inputs.push(parse_quote!(#mode));
    let Owner { generics, is_sealed, .. } = original.owner;
    let added = twins::added(generics, |_| *is_sealed, |_| true);
    signature.generics.make_where_clause().predicates.extend(added);
    let (modes, call) = (
        MODES.split(' ').chain(TRACED_MODES.split_whitespace()).map(|mode| format_ident!("{mode}")),
        code!(span => #derivative(#(#arguments,)* __exchange.call)),
    );
    let body = code!(span => {
        match __mode {
            #(#rt::AnyMode::#modes(__exchange) => {
                let __outcome = #call;
                __exchange.reply(__outcome)
            })*
        }
    });
    (signature, body)
}

pub fn needs_sized(signature: &Signature) -> bool {
    mentions(signature.generics.where_clause.to_token_stream(), &|word| word == "Sized")
}

/// Whether a method can be called on `dyn Trait`, and the supertrait can repeat its signature.
pub fn is_dispatchable(signature: &Signature) -> bool {
    let types = signature
        .inputs
        .iter()
        .skip(1)
        .map(ToTokens::to_token_stream)
        .chain([signature.output.to_token_stream()]);
    signature.receiver().and_then(borrows_exclusively).is_some()
        && signature.generics.params.len() == signature.generics.lifetimes().count()
        && !mentions(types.collect(), &|word| word == "Self" || word == "impl")
        && !needs_sized(signature)
}

/// Whether the trait may be used as `dyn`, as far as its own text tells.
fn may_be_object(declaration: &ItemTrait) -> bool {
    let is_compatible = |item: &TraitItem| match item {
        TraitItem::Const(_) => false,
        TraitItem::Fn(method) => {
            needs_sized(&method.sig)
                || method.sig.receiver().is_some() && method.sig.generics.type_params().count() == 0
        }
        _ => true,
    };
    let needs_size = |word: &syn::Ident| {
        among(
            "Sized Clone Copy Default PartialEq Real Float FloatCore RealField Num NumAssign Signed",
            &word.to_string(),
        ) || operator_token(word.to_string().trim_end_matches("Assign")).is_some()
    };
    declaration.items.iter().all(is_compatible)
        && !mentions(declaration.supertraits.to_token_stream(), &needs_size)
}
