//! `#[rules]`: derivatives for another crate's methods and operators, written as ordinary code.
//!
//! ```ignore
//! #[rules(ComplexRules)]
//! impl<T: Real> Complex<T> {
//!     fn norm_sqr(&self) -> T { self.re * self.re + self.im * self.im }
//! }
//! ```
//!
//! A rule's body computes what the library's function does, and is differentiated like any other, so
//! it serves every mode and order. The value itself comes from the library's call. With the option
//! `exact`, the body is known to give the very same value, and runs in its place. An impl of an
//! operator's trait is written in the same way, and needs no name.

use super::derivative::{Original, shapes, way};
use super::items::owner_of;
use super::overloads::Twin;
use super::shapes::Shapes;
use super::signature::captured;
use crate::items::signature::{name_arguments, take_skips};
use crate::kind::type_arguments;
use crate::names::{allow_lints, borrows_exclusively, code};
use crate::typed::names::{derivative_name, engine, static_names};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{
    Error, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl, PathArguments, Result, Signature, Token,
    Type, TypeSlice, parse_quote,
};

pub fn expand(options: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let options = Vec::from_iter(Punctuated::<Ident, Token![,]>::parse_terminated.parse2(options)?);
    let (block, mut errors): (ItemImpl, _) = (syn::parse2(tokens)?, Vec::new());
    let items = match (&block.trait_, &options[..]) {
        (Some((path, _)), []) => operator(&block, path, false, &mut errors),
        (Some((path, _)), [exact]) if exact == "exact" => operator(&block, path, true, &mut errors),
        (None, [name]) => methods(&block, name, false, &mut errors),
        (None, [name, exact]) if exact == "exact" => methods(&block, name, true, &mut errors),
        _ => {
            return Err(Error::new(
                Span::call_site(),
                "write `#[rules(Name)]`, or `#[rules]` on an operator",
            ));
        }
    };
    let errors = errors.iter().map(Error::to_compile_error);
    Ok(quote!(#(#errors)* #items))
}

fn functions(block: &ItemImpl) -> impl Iterator<Item = ImplItemFn> {
    block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method.clone()),
        _ => None,
    })
}

fn operator(
    block: &ItemImpl,
    path: &syn::Path,
    is_exact: bool,
    errors: &mut Vec<Error>,
) -> TokenStream {
    let (Some(last), owner) = (path.segments.last(), owner_of(block)) else { return quote!() };
    let right = type_arguments(&last.arguments)
        .first()
        .map_or(Type::clone(&block.self_ty), |ty| Type::clone(ty));
    let twin = Twin {
        name: &last.ident.to_string(),
        right,
        self_type: &block.self_ty,
        owner: &owner,
        is_rule: true,
        is_exact,
    };
    let expand = |mut method: ImplItemFn| {
        let skips = take_skips(&mut method.sig, errors);
        twin.expand(&method, skips, errors)
    };
    functions(block).map(expand).collect()
}

/// A trait called `name` for the methods, and one that ends in `ByPath` for the other functions.
fn methods(block: &ItemImpl, name: &Ident, is_exact: bool, errors: &mut Vec<Error>) -> TokenStream {
    let (ty, (own, by_path)) =
        (&block.self_ty, functions(block).partition(|method| method.sig.receiver().is_some()));
    let marker = parse_quote!(::core::marker::PhantomData<::core::marker::PhantomData<#ty>>);
    let traits: [(_, _, Vec<_>); 2] =
        [(name.clone(), Type::clone(ty), own), (format_ident!("{name}ByPath"), marker, by_path)];
    let ((parameters, _, clause), arguments) =
        (block.generics.split_for_impl(), captured(&[&block.generics]));
    let expand = |(name, implementor, functions): (Ident, Type, Vec<_>)| {
        let rules = functions.into_iter().map(|function| rule(block, function, is_exact, errors));
        let (declared, defined): (TokenStream, TokenStream) = rules.unzip();
        quote! {
            pub trait #name #parameters #clause { #declared }

            #[allow(refining_impl_trait)]
            impl #parameters #name<#(#arguments),*> for #implementor #clause { #defined }
        }
    };
    let items: TokenStream =
        traits.into_iter().filter(|parts| !parts.2.is_empty()).map(expand).collect();
    let ways = slice_ways(block, name);
    quote!(#items #ways)
}

/// A `Way` is looked up without auto-deref, so vectors and arrays get those of their slice, in a trait
/// whose name ends in `Ways`.
fn slice_ways(block: &ItemImpl, name: &Ident) -> Option<TokenStream> {
    let (Type::Slice(TypeSlice { elem, .. }), name) =
        (&*block.self_ty, format_ident!("{name}Ways"))
    else {
        return None;
    };
    let ways = functions(block).filter_map(|method| way(&method.attrs, &method.sig));
    let (ways, parameters) =
        (ways.map(|(attributes, way)| quote!(#attributes #way)), &block.generics.params);
    Some(quote! {
        pub trait #name { #(#ways)* }

        impl<#parameters> #name for ::std::vec::Vec<#elem> {}
        impl<#parameters, const __N: usize> #name for [#elem; __N] {}
    })
}

/// One rule's items in its trait, and in the trait's impl.
fn rule(
    block: &ItemImpl,
    mut function: ImplItemFn,
    is_exact: bool,
    errors: &mut Vec<Error>,
) -> (TokenStream, TokenStream) {
    let (owner, ty, name) = (owner_of(block), &block.self_ty, function.sig.ident.clone());
    let (skips, is_method) =
        (take_skips(&mut function.sig, errors), function.sig.receiver().is_some());
    if !is_method {
        SpellOwner(ty).visit_impl_item_fn_mut(&mut function);
    }
    let ImplItemFn { attrs, sig, block, .. } = &function;
    let shapes = Shapes { owner: Some(Type::clone(ty)), ..shapes(&owner, sig) };
    let original = Original { attributes: attrs, signature: sig, skips, block, owner: &owner };
    let mut convention = original.convention(&shapes);
    convention.interface.is_rule = true;
    let derivative = original.differentiate(&convention, errors);
    let (mut signature, body) =
        derivative.function(&convention, derivative_name(&name), &owner.generics);
    let body = if is_exact { body } else { beside(&quote!(<#ty>::#name), sig, &body) };
    let way = way(attrs, sig).map_or_else(
        || {
            let (engine, [rule, way]) = (engine(), static_names(&name));
            signature.ident = rule;
            signature.inputs.insert(0, parse_quote!(&self));
            quote!(fn #way(&self) -> #engine::ByRef { #engine::never() })
        },
        |(attributes, way)| quote!(#attributes #way),
    );
    let (attributes, allow, mut declaration) =
        (&derivative.attributes, allow_lints(), signature.clone());
    Declaration.visit_signature_mut(&mut declaration);
    SpellOwner(ty).visit_signature_mut(&mut declaration);
    (quote!(#way #allow #declaration;), quote!(#attributes #signature #body))
}

/// Writes this type in the place of `Self`.
struct SpellOwner<'t>(&'t Type);

impl VisitMut for SpellOwner<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if path.path.is_ident("Self") => *ty = self.0.clone(),
            _ => syn::visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        if let (Some(first), Type::Path(owner)) = (expr.path.segments.first_mut(), self.0)
            && let Some(last) = owner.path.segments.last().filter(|_| first.ident == "Self")
        {
            *first = last.clone();
            if let PathArguments::AngleBracketed(arguments) = &mut first.arguments {
                arguments.colon2_token = Some(Default::default());
            }
        }
    }
}

/// Turns a function's signature in an impl into its signature in a trait.
struct Declaration;

impl VisitMut for Declaration {
    fn visit_receiver_mut(&mut self, receiver: &mut syn::Receiver) {
        receiver.mutability = None;
    }

    fn visit_precise_capture_mut(&mut self, capture: &mut syn::PreciseCapture) {
        capture.params.push(syn::CapturedParam::Ident(format_ident!("Self")));
    }
}

/// The derivative in `block`, with the value that the library's `function` gives.
fn beside(function: &TokenStream, signature: &Signature, block: &TokenStream) -> TokenStream {
    let (span, arguments) = (Span::call_site(), name_arguments(&mut signature.clone()));
    let is_exclusive = |input: &FnArg| match input {
        FnArg::Receiver(receiver) => borrows_exclusively(receiver) == Some(true),
        FnArg::Typed(typed) => matches!(&*typed.ty, Type::Reference(to) if to.mutability.is_some()),
    };
    // The library works on a copy of what it changes, which takes the original's place at the end.
    let (mut copies, mut given, mut stores) = (quote!(), Vec::new(), quote!());
    for (index, (input, argument)) in signature.inputs.iter().zip(&arguments).enumerate() {
        let copy = crate::names::local(&format!("copy{index}"), span);
        if is_exclusive(input) {
            copies.extend(quote!(let mut #copy = ::core::clone::Clone::clone(&*#argument);));
            stores.extend(quote!(*#argument = #copy;));
            given.push(quote!(&mut #copy));
        } else {
            given.push(quote!(::core::clone::Clone::clone(&#argument)));
        }
    }
    code!(span => {
        #copies
        let __value = #function(#(#given),*);
        let (_, __shadow, __shadows, __pullback) = #block;
        #stores
        (__value, __shadow, __shadows, __pullback)
    })
}

pub fn beside_operator(name: &str, signature: &Signature, block: &TokenStream) -> TokenStream {
    let (name, method) = (format_ident!("{name}"), &signature.ident);
    beside(&quote!(::core::ops::#name::#method), signature, block)
}
