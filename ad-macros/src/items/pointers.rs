//! Parameters that are function pointers. A pointer cannot carry a derivative, so where the body
//! only calls it or passes it on, the derivative takes a closure in its place.

use super::derivative::Original;
use crate::derive::is_inactive;
use crate::kind::is_associated;
use crate::names::{is_capitalised, mentions, runtime};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Ident, Pat, Signature, Type, parse_quote};

/// The signature with closures for such parameters, if it has any.
pub fn with_closures(original: &Original) -> Option<Signature> {
    let Original { signature, skips, owner, body, .. } = original;
    let body = body.filter(|_| original.is_typed() && !owner.is_sealed && !owner.is_abstract)?;
    let (mut signature, mut is_changed) = (Signature::clone(signature), false);
    for (input, is_skipped) in signature.inputs.iter_mut().zip(skips) {
        if let FnArg::Typed(input) = input
            && let Pat::Ident(name) = &*input.pat
            && let Some(closure) = closure_for(&input.ty).filter(|_| !is_skipped)
            && is_only_called_or_passed(&name.ident, body)
        {
            (*input.ty, is_changed) = (closure, true);
        }
    }
    is_changed.then_some(signature)
}

/// The bound of a closure that can stand for the type, if that is a pointer that takes floats.
fn closure_bound(ty: &Type) -> Option<TokenStream> {
    let Type::FnPtr(syn::TypeFnPtr {
        lifetimes, inputs, output, unsafety: None, abi: None, ..
    }) = ty
    else {
        return None;
    };
    let inputs = inputs.iter().map(|input| &input.ty);
    (!inputs.clone().all(is_inactive))
        .then(|| quote!(#lifetimes ::core::ops::Fn(#(#inputs),*) #output))
}

fn closure_for(ty: &Type) -> Option<Type> {
    let (rt, bound) = (runtime(Span::call_site()), closure_bound(ty)?);
    Some(parse_quote!(impl ::core::marker::Copy + #rt::ForPointer<#ty> + #bound))
}

/// The companion's `accepting_closures`, through which the plain function is called in dead code. The
/// closures of that call capture what learns their types, so they cannot become pointers.
pub fn accepting_closures(original: &Original) -> TokenStream {
    let (rt, function) = (runtime(Span::call_site()), original.signature);
    let is_nameable =
        !mentions(quote!(#function), &|word| among("impl unsafe extern", &word.to_string()));
    let Some(retyped) = with_closures(original).filter(|_| is_nameable) else {
        return quote!(
            pub fn accepting_closures<F>(&self, function: F) -> F {
                function
            }
        );
    };
    let (mut generics, output) = (function.generics.clone(), &function.output);
    let written = Vec::from_iter(original.parameters().into_iter().map(|(_, ty)| ty));
    let mut accepted = Vec::from_iter(written.iter().map(ToTokens::to_token_stream));
    for (index, input) in retyped.inputs.iter().enumerate() {
        if matches!(input, FnArg::Typed(input) if matches!(*input.ty, Type::ImplTrait(_))) {
            let (name, bound) = (format_ident!("__F{index}"), closure_bound(&written[index]));
            generics.params.push(parse_quote!(#name: #bound));
            accepted[index] = quote!(#name);
        }
    }
    let clause = &generics.where_clause;
    quote! {
        pub fn accepting_closures #generics(&self, _: fn(#(#written),*) #output) -> fn(#(#accepted),*) #output
        #clause
        {
            #rt::never()
        }
    }
}

fn is_only_called_or_passed(name: &Ident, body: &Block) -> bool {
    let mut uses = Uses { name, count: 0 };
    uses.visit_block(body);
    uses.count > 0 && uses.count == count(name, body.to_token_stream())
}

fn count(name: &Ident, code: TokenStream) -> usize {
    let in_token = |token| match token {
        TokenTree::Group(group) => count(name, group.stream()),
        TokenTree::Ident(word) => usize::from(word == *name),
        _ => 0,
    };
    code.into_iter().map(in_token).sum()
}

/// Counts where a variable is called, or is an argument of a function that is unlikely to store it.
struct Uses<'n> {
    name: &'n Ident,
    count: usize,
}

impl Uses<'_> {
    fn note<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        self.count +=
            exprs.into_iter().filter(|expr| is_named(expr, &self.name.to_string())).count();
    }
}

fn is_named(expr: &Expr, name: &str) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident(name))
}

impl Visit<'_> for Uses<'_> {
    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        self.note([&*call.func]);
        if let Expr::Path(callee) = &*call.func
            && !is_associated(callee)
            && callee.path.segments.last().is_some_and(|last| !is_capitalised(&last.ident))
        {
            self.note(&call.args);
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if is_named(&call.receiver, "self") || call.method == "map" {
            self.note(&call.args);
        }
        visit::visit_expr_method_call(self, call);
    }
}
