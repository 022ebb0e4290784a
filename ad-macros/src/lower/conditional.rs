//! The `#[cfg]`s that `configurations` has left in a body.

use super::Lowering;
use crate::kind::Kind;
use crate::names::mentions;
use crate::tree::{Expr, Node};
use proc_macro2::TokenStream;
use quote::ToTokens;

use syn::{Attribute, Meta};

/// Whether it may remove what it stands on.
pub fn is_conditional(attribute: &Attribute) -> bool {
    (attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr"))
        && mentions(attribute.to_token_stream(), &|word| word == "cfg")
}

impl<'a> Lowering<'a> {
    /// Puts a statement under the conditions that are written on it.
    pub(super) fn conditioned(&mut self, statement: Expr<'a>) -> Expr<'a> {
        let (source, mut predicates) = (statement.source, Vec::new());
        let attributes = crate::configurations::attributes(source);
        for attribute in attributes.into_iter().filter(is_conditional) {
            match (attribute.meta, &statement.node) {
                (Meta::List(list), Node::Observe(..)) if list.path.is_ident("cfg") => {
                    predicates.push(list.tokens);
                }
                _ => return self.unsupported(source, "a statement with `#[cfg]`"),
            }
        }
        predicates.iter().fold(statement, |inner, predicate| self.only_if(predicate, inner))
    }

    /// `if cfg!(predicate) { statement }`
    pub(super) fn only_if(&mut self, predicate: &TokenStream, statement: Expr<'a>) -> Expr<'a> {
        let holds = self.syntax.expressions.alloc(syn::parse_quote!(::core::cfg!(#predicate)));
        let holds = Box::new(self.constant(holds, Kind::Inert));
        let (source, span, uses) = (statement.source, statement.span, statement.uses.clone());
        self.finish(source, span, Node::If(holds, Box::new(statement), None), Kind::Inert, uses)
    }
}
