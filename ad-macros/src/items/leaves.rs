//! Functions that cannot recurse, although their spelling does not prove it.
//!
//! With `type Point = [f64; 3]`, `a[0] * b[0]` could call an operator of the user's. It cannot if the
//! function names only types of std, and the compiler can tell that.

use super::derivative::Original;
use crate::names::{mentions, runtime};
use crate::vocabulary::{
    FLOAT_METHODS, FLOAT_TYPES, INTEGER_METHODS, ITERATOR_METHODS, READERS, among,
};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Type};

#[derive(Default)]
struct Survey<'s> {
    types: Vec<&'s Type>,
    variables: Vec<&'s Ident>,
    names: Vec<&'s Ident>,
    /// Whether it has something whose type is not spelt, and may be the user's.
    is_open: bool,
}

impl<'s> Visit<'s> for Survey<'s> {
    fn visit_type(&mut self, ty: &'s Type) {
        self.is_open |= mentions(quote!(#ty), &|word| among("_ Self impl dyn", &word.to_string()));
        self.types.push(ty);
    }

    fn visit_pat_ident(&mut self, pattern: &'s syn::PatIdent) {
        self.variables.push(&pattern.ident);
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_expr(&mut self, expr: &'s Expr) {
        match expr {
            Expr::Path(path) if let Some(name) = path.path.get_ident() => self.names.push(name),
            Expr::Path(path) => {
                let root = path.path.segments.first().map(|root| root.ident.to_string());
                let is_known =
                    |root: String| among("std core", &root) || FLOAT_TYPES.contains(&&*root);
                self.is_open |= !root.is_some_and(is_known);
            }
            Expr::MethodCall(call) => {
                let mut lists =
                    FLOAT_METHODS.into_iter().chain([INTEGER_METHODS, ITERATOR_METHODS, READERS]);
                self.is_open |= !lists.any(|list| among(list, &call.method.to_string()));
            }
            Expr::Struct(_) => self.is_open = true,
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, _: &'s syn::Macro) {
        self.is_open = true;
    }

    fn visit_item(&mut self, _: &'s syn::Item) {
        self.is_open = true;
    }

    // A type under `#[cfg]` may not exist.
    fn visit_attribute(&mut self, _: &'s syn::Attribute) {
        self.is_open = true;
    }
}

/// The flag that is set unless all of the function's values have types of std, if its body leaves
/// that to its types.
pub fn has_own_types(original: &Original) -> Option<TokenStream> {
    let (signature, mut survey) = (original.signature, Survey::default());
    survey.visit_signature(signature);
    survey.visit_block(original.body?);
    let is_closed = original.owner.is_concrete
        && signature.generics.params.is_empty()
        && signature.receiver().is_none()
        && !survey.is_open
        && survey.names.iter().all(|name| survey.variables.contains(name));
    let rt = runtime(Span::call_site());
    let list = survey.types.iter().fold(quote!(()), |rest, ty| quote!((&#ty, #rest)));
    is_closed.then(|| {
        quote!(#rt::FlagOf<{
            use #rt::MayBeOwn as _;
            <#rt::Types<#list>>::HAS_OWN
        }>)
    })
}
