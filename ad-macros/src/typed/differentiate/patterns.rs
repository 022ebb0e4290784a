//! Patterns. The user's own pattern binds the values, and each binding's shadow is read by its path.

use super::places::member;
use super::{Differentiator, State, Value};
use crate::names::code;
use crate::tree::{Binding, Expr, Node, Pattern, PatternStep};
use crate::typed::names::member_key;
use crate::typed::steps::{Register, Selector, Step, Writes};
use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use syn::Pat;
use syn::spanned::Spanned;

/// A value, or a tuple whose parts keep their own shadows, so that a constant stays one.
pub enum Parts {
    One(Value),
    Tuple(Vec<Parts>),
}

impl Parts {
    pub fn code(&self) -> TokenStream {
        match self {
            Parts::One(value) => value.code.clone(),
            Parts::Tuple(parts) => {
                let parts = parts.iter().map(Parts::code);
                quote!((#(#parts,)*))
            }
        }
    }
}

impl Differentiator<'_> {
    /// What a pattern is about to match. A place stays one, since the pattern may only borrow it.
    pub(super) fn scrutinee(&mut self, expr: &Expr) -> Parts {
        match (&expr.node, expr.source) {
            (Node::List(parts, _), syn::Expr::Tuple(_)) if self.is_active(expr) => Parts::Tuple(
                self.operands(&Vec::from_iter(parts), false).into_iter().map(Parts::One).collect(),
            ),
            _ => Parts::One(self.value(expr)),
        }
    }

    pub(super) fn joined(&mut self, parts: Parts, span: Span) -> Value {
        match parts {
            Parts::One(value) => value,
            Parts::Tuple(parts) => {
                let parts = Vec::from_iter(parts.into_iter().map(|part| self.joined(part, span)));
                let codes = super::values::codes(&parts);
                self.tuple(quote!((#(#codes,)*)), &parts, span)
            }
        }
    }

    /// Joins the tuples that the pattern does not take apart.
    pub(super) fn fitted(&mut self, parts: Parts, pattern: &Pat) -> Parts {
        match (parts, pattern) {
            (Parts::Tuple(parts), Pat::Tuple(tuple))
                if parts.len() == tuple.elems.len()
                    && !tuple.elems.iter().any(|inner| matches!(inner, Pat::Rest(_))) =>
            {
                let pairs = parts.into_iter().zip(&tuple.elems);
                Parts::Tuple(pairs.map(|(part, inner)| self.fitted(part, inner)).collect())
            }
            (parts, _) => Parts::One(self.joined(parts, pattern.span())),
        }
    }

    /// `let pattern = parts;`
    pub(super) fn bind(&mut self, pattern: &Pattern, ty: Option<&syn::Type>, parts: Parts) {
        let parts = self.fitted(parts, pattern.source);
        let (source, ty, code) = (pattern.source, ty.into_iter(), parts.code());
        self.plain(quote!(let #source #(: #ty)* = #code;));
        self.bind_shadows(pattern, &parts);
    }

    /// Follows a pattern that has matched.
    pub(super) fn bind_shadows(&mut self, pattern: &Pattern, parts: &Parts) {
        for binding in &pattern.bindings {
            let register = self.bound_part(binding, &binding.path, parts);
            self.declare_variable(binding.variable, register);
        }
    }

    fn bound_part(
        &mut self,
        binding: &Binding,
        path: &[PatternStep],
        parts: &Parts,
    ) -> Option<Register> {
        let variable = &self.variables[binding.variable];
        let (span, mut whole) = match (parts, path) {
            (Parts::Tuple(parts), [PatternStep::Position(index), rest @ ..]) => {
                return self.bound_part(binding, rest, parts.get(*index)?);
            }
            (Parts::One(value), _) if !variable.kind.is_inert() => {
                (variable.name.span(), value.register?)
            }
            _ => return None,
        };
        if binding.by_ref == Some(true) {
            return self.refuse(span, "`ref mut`").register;
        }
        for step in path {
            let key = match step {
                PatternStep::Error => return None,
                PatternStep::Deref => quote!(__ty::Pointee),
                PatternStep::Position(index) => {
                    let key = member(None, &Literal::usize_unsuffixed(*index));
                    quote!(__ty::Lend(#key))
                }
                PatternStep::Field { variant, member: name, .. } => {
                    let key = member(Some(variant), &member_key(name));
                    quote!(__ty::Lend(#key))
                }
                _ => return self.refuse(span, "a binding at or after `..`").register,
            };
            whole = self.open(whole, Selector::Key(key), None, span);
        }
        Some(whole)
    }

    pub(super) fn parameter(&mut self, pattern: &Pattern, argument: Value) {
        if argument.code.to_string() != "self" {
            let (source, code) = (pattern.source, &argument.code);
            self.plain(quote!(let #source = #code;));
        }
        self.bind_shadows(pattern, &Parts::One(argument));
    }

    /// A `&mut` parameter, whose target's shadow is in `own`. Gives any step that has to end the body.
    pub(super) fn exclusive_parameter(
        &mut self,
        pattern: &Pattern,
        argument: &TokenStream,
        own: Register,
    ) -> Option<Step> {
        let span = pattern.source.span();
        let is_direct = |index: &usize| {
            !self.storage.homed.contains(index) && !self.variables[*index].is_mutable
        };
        if let Some(variable) = pattern.simple().filter(is_direct) {
            self.parameter(pattern, Value::constant(argument));
            self.changing.insert(own);
            self.states.insert(variable, State { is_target: true, ..State::of(own) });
            return None;
        }
        let part =
            self.open(own, Selector::Key(code!(span => __ty::Home)), Some(Writes::Surely), span);
        self.parameter(pattern, Value { code: argument.clone(), register: Some(part) });
        Some(Step::Close { part, whole: own })
    }
}
