//! A parameter or a loop's item that is a `&mut` to a few floats works on a copy of their shadow, which
//! is written back at the end. Nothing else can see them in between.

use super::Emitter;
use super::registers::{Form, Register};
use super::variables::Storage;
use crate::kind::Kind;
use crate::names::code;
use crate::optimisations::Optimisation;
use crate::tree::{self, Expr, Node, Pattern, Var};
use quote::quote;
use syn::Ident;

/// With fewer uses, following the links each time is quicker.
const FEWEST_USES: usize = 3;

/// The variable of the runtime's `Withdrawn`, and the register of the copy.
pub struct Withdrawn(Ident, Register);

impl Emitter<'_> {
    /// Withdraws what the pattern's variables point to, where `scope` makes that worth while.
    pub(super) fn withdraw(&mut self, pattern: &Pattern, scope: &Expr) -> Vec<Withdrawn> {
        let chosen =
            pattern.variables().into_iter().filter(|&variable| self.is_worth(variable, scope));
        Vec::from_iter(chosen).into_iter().filter_map(|variable| self.copy_out(variable)).collect()
    }

    pub(super) fn deposit(&mut self, all: Vec<Withdrawn>) {
        for Withdrawn(name, copy) in all {
            let (shadow, adjoint) = (copy.shadow(), copy.adjoint());
            self.forward(quote!(#name.deposit(#shadow);));
            self.backward(&[&name], quote!(#name.undeposit(&mut #adjoint);));
        }
    }

    /// Whether the variable may be a `&mut` that is only followed, never passed on.
    fn is_worth(&self, variable: Var, scope: &Expr) -> bool {
        let tree::Variable { kind, is_mutable, is_enclosed, is_in_macro, is_short, .. } =
            &self.variables[variable];
        let may_be_flat = match kind {
            Kind::Exclusive(target) => {
                *is_short || matches!(**target, Kind::Unknown | Kind::Tuple(_))
            }
            _ => *kind == Kind::Unknown,
        };
        let is_own = |part: &Expr| matches!(part.node, Node::Variable(used) if used == variable);
        let is_followed = |part: &Expr| match &part.node {
            Node::Field(base, _) | Node::Index(base, _) | Node::Deref(base) => is_own(base),
            _ => false,
        };
        let is_unseen = |part: &Expr| {
            matches!(
                part.node,
                Node::Unsupported(_) | Node::Solver(_) | Node::Operator { .. } | Node::Each { .. }
            ) && part.uses.names.contains(&variable)
        };
        Optimisation::Withdrawals.is_on()
            && may_be_flat
            && !(*is_mutable || *is_enclosed || *is_in_macro)
            && self.in_place != Some(variable)
            && scope.uses.writes.contains(&variable)
            && tree::count(scope, is_own) >= FEWEST_USES
            && tree::count(scope, is_own) == tree::count(scope, is_followed)
            && !tree::any(scope, &is_unseen)
    }

    fn copy_out(&mut self, variable: Var) -> Option<Withdrawn> {
        let (span, original) =
            (self.variables[variable].name.span(), self.states.get(&variable)?.storage.clone());
        let (from, ty) = (original.register()?, self.type_of_variable(variable, span));
        let withdrawal = self.about(variable, &quote!(#ty.probe().withdrawal()), span);
        let (is_written, is_linked) = (self.circuit.any([]), self.circuit.any([]));
        let is_linked_flag = self.flag_of(is_linked, span);
        let is_copied = quote!(__rt::and(#withdrawal.is_possible, __rt::not(#is_linked_flag)));
        if let Storage::Local { is_homed: needs_home, is_written: is_changed, .. } = original {
            let stays = quote!(__rt::not(#withdrawal.is_possible));
            let written = self.circuit.gated([is_written], [stays]);
            self.circuit.feed(is_changed, written);
            self.circuit.feed(needs_home, is_linked);
        }
        let shadow = original.typed();
        let code = code!(span => __cx.withdraw((#withdrawal, #is_copied), #shadow));
        let (register, name) = self.named_step(&code, Some(from), (Form::Typed, from.live), span);
        let is_reference = matches!(original, Storage::Register(_));
        self.states.get_mut(&variable)?.storage =
            Storage::Local { register, is_homed: is_linked, is_written, is_reference };
        Some(Withdrawn(name, register))
    }
}
