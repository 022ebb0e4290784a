//! An error without a `Tangent` may be built from active values, since most are only reported. It
//! keeps no derivative, so a float that is taken out of one to compute with is refused.

use super::{Emitter, Value, refusals};
use crate::analysis::witness::Witness;
use crate::tree::{Expr, Method, Node, Pattern, Var, Vars};
use crate::vocabulary::{ERROR_GETTERS, ERROR_HANDLERS, among};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashMap;

#[derive(Default)]
pub struct Failures {
    /// The variables that hold an error, or a part of one.
    pub variables: Vars,
    /// Whether each has lost its derivatives.
    lost: HashMap<Var, Witness>,
    /// Whether an error is being built, which may take another's floats.
    pub is_building: bool,
}

impl Emitter<'_> {
    /// Notes a pattern's variables, if it matches an error.
    pub(super) fn match_failure(&mut self, pattern: &Pattern, scrutinee: &Expr) {
        if self.origin(scrutinee).is_some() {
            self.failures.variables.extend(pattern.variables());
        }
    }

    /// Notes the parameter of a closure that is given an error, unless it only builds another.
    pub(super) fn handle_failure(&mut self, method: &Method) {
        if among(ERROR_HANDLERS, &method.name.to_string())
            && self.has_steps(&method.receiver)
            && let Some(Node::Closure { function, .. }) =
                method.arguments.first().map(|handler| &handler.node)
            && !(method.name == "map_err" && matches!(function.body.node, Node::Build { .. }))
        {
            let parameters = function.parameters.iter();
            self.failures
                .variables
                .extend(parameters.flat_map(|parameter| parameter.pattern.variables()));
        }
    }

    /// `declared` are the flags of the steps from the scrutinee to the variable.
    pub(super) fn bind_failure(&mut self, variable: Var, declared: &[TokenStream]) {
        if self.failures.variables.contains(&variable) {
            let name = &self.variables[variable].name;
            let ty = self.type_of(name, name.span());
            let whole = quote!(#ty.probe().has_tangent());
            let kept = declared.iter().fold(whole, |all, step| quote!(__rt::and(#all, #step)));
            let lost = self.circuit.gated([self.circuit.always], [quote!(__rt::not(#kept))]);
            self.failures.lost.insert(variable, lost);
        }
    }

    /// Refuses a value with floats that comes out of an error.
    pub(super) fn refuse_failure(&mut self, value: &Value, expr: &Expr) {
        let origin = match &expr.node {
            _ if self.failures.is_building => None,
            Node::Method(method) => self.origin(&method.receiver),
            Node::Call(_, arguments) => arguments.iter().find_map(|argument| self.origin(argument)),
            _ => self.origin(expr),
        };
        let Some(origin) = origin else { return };
        let ty = self.type_of(&value.code, expr.span);
        let lost = self.circuit.gated([origin], [quote!(#ty.probe().has_floats())]);
        // The type of an error that has no variable is not at hand, but a followed float is active.
        let excuse =
            if origin == self.circuit.always { value.flow.activity } else { self.circuit.never };
        self.circuit.refuse_unless(lost, excuse, refusals::failure(expr.span));
    }

    /// Whether the error that a value is part of has lost its derivatives.
    fn origin(&self, expr: &Expr) -> Option<Witness> {
        match &expr.node {
            Node::Variable(variable) => self.failures.lost.get(variable).copied(),
            Node::Field(whole, _)
            | Node::Index(whole, _)
            | Node::Deref(whole)
            | Node::Clone(whole)
            | Node::Try(_, whole)
            | Node::Borrow { place: whole, .. } => self.origin(whole),
            Node::Method(method) if among(ERROR_GETTERS, &method.name.to_string()) => {
                self.has_steps(&method.receiver).then_some(self.circuit.always)
            }
            Node::Method(method) => self.origin(&method.receiver),
            Node::Table(table) => self.origin(table.otherwise.as_ref()?),
            Node::Fusion(fusion) => self.origin(&fusion.called),
            _ => None,
        }
    }
}
