//! The part of the circuit that activates the parameters of stored closures. Types rule out most of the
//! calls that `analysis::stored` has found: what has a `Tangent` holds no closure, but in a `dyn`.

use super::values::temporary;
use super::{Emitter, Value};
use crate::analysis::stored::{self, Stored};
use crate::analysis::witness::{Circuit, Feedback, Witness};
use crate::tree::{Expr, Label, Node, Vars};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

#[derive(Clone, Copy)]
pub struct Reach<'p> {
    closure: &'p Stored,
    is_stored: Witness,
    /// Whether something active is at a call that may reach its holder.
    is_offered: Feedback,
}

pub fn reaches<'p>(all: &'p [Stored], circuit: &mut Circuit) -> Vec<Reach<'p>> {
    let reach = |closure: &'p Stored| {
        let is_stored = circuit.any(closure.is_stored_here.then_some(circuit.always));
        let is_offered = circuit.feedback();
        if closure.leaves {
            circuit.feed(is_offered.input, circuit.always);
        }
        Reach { closure, is_stored, is_offered }
    };
    all.iter().filter(|closure| closure.label.is_some()).map(reach).collect()
}

impl Emitter<'_> {
    /// Whether this closure is stored, and may be called from there with something active.
    pub(super) fn is_reached(&mut self, label: Label, span: Span) -> Witness {
        let Some(&Reach { is_stored, is_offered, closure }) =
            self.reaches.iter().find(|reach| reach.closure.label == Some(label))
        else {
            return self.circuit.never;
        };
        let gate = (!closure.is_stored_here).then(|| self.flag_of(is_stored, span));
        self.circuit.gated([is_offered.output], gate)
    }

    /// Emits an expression, and notes which stored closures it may call.
    pub(super) fn offering(&mut self, expr: &Expr, emit: impl FnOnce(&mut Self) -> Value) -> Value {
        let holds = |reach: &Reach| reach.closure.may_be_in(&expr.uses.flows);
        if !self.reaches.iter().any(holds) {
            return emit(self);
        }
        let site = stored::site(expr).unwrap_or_default();
        let visible =
            Vars::from_iter(site.given.into_iter().filter(|given| self.states.contains_key(given)));
        let active = self
            .circuit
            .any(Vec::from_iter(visible.iter().map(|given| self.states[given].version)));
        let mut value = emit(self);
        // Past a `&`, it is these conditions alone that tell whether the closure is called.
        value.flow.sink = value.flow.sink.filter(|_| expr.kind.may_lend());
        for Reach { closure, is_offered, .. } in self.reaches.clone() {
            // A closure that is itself an argument is activated as what the call may write.
            for part in site.holding.iter().filter(|part| !closure.is(part)) {
                for gate in self.may_hold(part, closure, &visible) {
                    let offered = self.circuit.gated([active], gate);
                    self.circuit.feed(is_offered.input, offered);
                }
            }
        }
        if temporary(&value.code).is_some() {
            let ty = self.type_of(&value.code, expr.span);
            self.result_types.insert(std::ptr::from_ref(expr).addr(), ty);
        }
        value
    }

    /// The conditions under which a part that has been emitted may hold the closure. Any one is enough.
    /// Only the `visible` variables are declared outside the part.
    fn may_hold(
        &mut self,
        part: &Expr,
        closure: &Stored,
        visible: &Vars,
    ) -> Vec<Option<TokenStream>> {
        let flows = &part.uses.flows;
        if !closure.may_be_in(flows) || !stored::may_hold_closure(&part.kind) {
            return Vec::new();
        } else if let Some(ty) = self.result_types.get(&std::ptr::from_ref(part).addr()) {
            return vec![Some(may_be_closure(ty))];
        }
        match &part.node {
            Node::Borrow { place: whole, .. } | Node::Field(whole, _) | Node::Deref(whole) => {
                self.may_hold(whole, closure, visible)
            }
            Node::Closure { function, .. } if Some(function.label) != closure.label => {
                self.may_hold(&function.body, closure, visible)
            }
            _ if !closure.parameters.is_disjoint(flows) => vec![None],
            _ => {
                let holders =
                    closure.holders.intersection(flows).filter(|holder| visible.contains(holder));
                holders.map(|holder| self.holder_types.get(holder).map(may_be_closure)).collect()
            }
        }
    }

    /// Notes which closures a call may store, in its `result` or in what it writes.
    pub(super) fn note_stores(&mut self, call: &Expr, result: &Ident, ruled: &TokenStream) {
        for Reach { closure, is_stored, .. } in self.reaches.clone() {
            let Some(argument) = call.node.parts().into_iter().find(|part| closure.is(part)) else {
                continue;
            };
            let mut written = closure.holders.intersection(&call.uses.writes);
            let is_written = written.any(|&holder| Some(holder) != closure.variable);
            // A function without a derivative is given the plain twin of a literal.
            let is_literal =
                crate::tree::any(argument, &|part| matches!(part.node, Node::Closure { .. }));
            let gates =
                [(!is_written).then(|| may_be_closure(result)), is_literal.then(|| ruled.clone())];
            let stored = self.circuit.gated([self.circuit.always], gates.into_iter().flatten());
            self.circuit.feed(is_stored, stored);
        }
    }
}

/// A flag for whether the type of this `Late` could hold a closure.
fn may_be_closure(ty: &Ident) -> TokenStream {
    let is_opaque = quote!(__rt::not(#ty.probe().has_tangent()));
    quote!(__rt::or(#is_opaque, #ty.probe().unless(#is_opaque).may_hold_object()))
}
