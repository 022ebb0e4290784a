//! The part of the circuit for values that hold a `&mut`, and get or use it where no assignment shows that.

use super::calls::{Argument, Site};
use super::values::is_closure;
use super::{Emitter, Value};
use crate::analysis::witness::{Feedback, Witness};
use crate::kind::Kind;
use crate::names::inner_flag;
use crate::tree::{self, Expr, Node, Program, Vars};
use crate::vocabulary::{ITERATOR_METHODS, SLICE_METHODS, WRITERS, among};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

/// The variables whose types the circuit may ask about where they cannot be named.
pub fn asked_about(program: &Program) -> Vars {
    let entrusted = tree::all(&program.function.body).flat_map(|expr| &expr.uses.entrusted);
    entrusted.chain(program.stored.iter().flat_map(|closure| &closure.holders)).copied().collect()
}

impl Emitter<'_> {
    /// Notes that an operator, a conversion or a loop that is `active` may write through a `&mut` in its operand.
    pub(super) fn consume(&mut self, operand: &Expr, value: &Value, active: Witness) {
        let may_hold = operand.kind == Kind::Unknown || operand.kind.is_exclusive();
        if let Some(sink) = value.flow.sink.filter(|_| may_hold && !is_closure(operand)) {
            let ty = self.type_of_value(&value.code, operand);
            self.feed_holder(sink, active, &may_hold_borrow(&quote!(#ty.probe())));
        }
    }

    /// The same for a method with a reader's name, if it takes its receiver `by_value`.
    pub(super) fn read_through(
        &mut self,
        sink: Witness,
        written: Witness,
        ty: &Ident,
        by_value: &TokenStream,
    ) {
        let holds = may_hold_borrow(&quote!(#ty.probe()));
        self.feed_holder(sink, written, &quote!(__rt::and(#by_value, #holds)));
    }

    /// A derivative may store its other arguments in a variable that it borrows. What is later
    /// written through that variable then reaches whatever they borrow.
    pub(super) fn store_borrows(
        &mut self,
        call: &Expr,
        arguments: &[Argument],
        ruled: &TokenStream,
    ) {
        let exprs = match &call.node {
            Node::Call(_, exprs) => exprs,
            Node::Method(method) => &method.arguments,
            _ => return,
        };
        for holder in call.uses.writes.iter().filter(|&&holder| self.variables[holder].is_holder) {
            let Some(state) = self.states.get(holder) else { continue };
            let holds = self.holder_types.get(holder).map(|ty| {
                let is_opaque = quote!(__rt::not(#ty.probe().has_tangent()));
                quote!(__rt::or(#is_opaque, #ty.probe().unless(#is_opaque).may_lend()))
            });
            let written =
                self.circuit.gated([state.sink], holds.into_iter().chain([ruled.clone()]));
            let others = exprs.iter().zip(arguments).filter(|(expr, _)| {
                !is_closure(expr)
                    && !expr.uses.writes.contains(holder)
                    && !expr.uses.lends.contains(holder)
            });
            for sink in others.filter_map(|(_, argument)| argument.value.flow.sink) {
                self.circuit.feed(sink, written);
            }
        }
    }

    /// The same for any holder that a call or an assignment can reach, also through a reference or a closure.
    pub(super) fn entrust(&mut self, expr: &Expr) {
        if !matches!(
            expr.node,
            Node::Call(..) | Node::Method(_) | Node::Invoke(..) | Node::Assign { .. }
        ) {
            return;
        }
        let lent =
            Vars::from_iter(expr.node.parts().iter().flat_map(|part| part.uses.lends.clone()));
        for &holder in &expr.uses.entrusted {
            let (Some(state), Some(ty)) =
                (self.states.get(&holder), self.holder_types.get(&holder))
            else {
                continue;
            };
            let (written, ty) = (state.sink, ty.clone());
            // A `&mut` is itself replaced only through a `&mut` to it.
            let target = (!self.variables[holder].is_borrowed).then(|| quote!(.peel_reference()));
            let (sink, gate) =
                (self.circuit.any([]), may_hold_borrow(&quote!(#ty.probe() #target)));
            self.feed_holder(sink, written, &gate);
            for &lender in lent.iter().filter(|&&lender| lender != holder) {
                let carries =
                    self.holder_types.get(&lender).map(|ty| quote!(#ty.probe().carries()));
                let reached = self.lend(lender, carries);
                self.circuit.feed(reached, sink);
            }
        }
    }

    /// The gates for whether the `result` of a call without a derivative holds a `&mut` into an operand, as
    /// an `Option<&mut f64>` or an iterator may. An operand that is always active is refused without them.
    pub(super) fn lent_inside(
        &self,
        site: &Site,
        result: &Ident,
        arguments: &[Argument],
    ) -> Option<[TokenStream; 2]> {
        let Site { expr, name, how, receiver_type, .. } = site;
        let is_known_to_std = matches!(&expr.node, Node::Method(method)
            if matches!(method.receiver.kind.peeled(), Kind::Sequence(_) | Kind::Iterator(_))
                && [ITERATOR_METHODS, SLICE_METHODS, WRITERS].iter().any(|list| among(list, &name.to_string())));
        if is_known_to_std || expr.uses.lends.is_subset(&self.parameters) {
            return None;
        }
        let lending = arguments.iter().filter(|argument| argument.value.flow.sink.is_some());
        let types = lending.filter_map(|argument| Some(&argument.keeper.as_ref()?.ty));
        let operands = Vec::from_iter(types.chain(receiver_type));
        let contents = |ty: &Ident| quote!(#ty.probe().unless(#how.ruled).unpacked().unpacked());
        let carries = operands.iter().map(|ty| contents(ty)).map(|part| quote!(#part.carries()));
        let has_floats = carries.reduce(|left, right| quote!(__rt::or(#left, #right)))?;
        // Auto traits are undecided for a type that has a closure of this function in it.
        let has_closures = expr.node.parts().into_iter().any(is_closure);
        let is_decided = operands.iter().fold(
            inner_flag(!has_closures),
            |others, ty| quote!(__rt::and(#others, #ty.probe().has_tangent())),
        );
        let part = contents(result);
        let is_opaque = quote!(__rt::and(#is_decided, __rt::not(#part.unpacked().has_tangent())));
        let is_asked = quote!(__rt::or(#part.unpacked().has_floats(), #is_opaque));
        let holds = quote!(#part.unpacked().unless(__rt::not(#is_asked)).lends());
        Some([has_floats, quote!(__rt::or(#part.unpacked().is_exclusive(), #holds))])
    }

    /// Feeds a sink if the gate is open. It seldom is, and the input may depend on that sink.
    fn feed_holder(&mut self, sink: Witness, input: Witness, gate: &TokenStream) {
        let Feedback { input: all, output } = self.held_writes;
        let [given, written] =
            [input, output].map(|node| self.circuit.gated([node], [gate.clone()]));
        self.circuit.feed(all, given);
        self.circuit.feed(sink, written);
    }
}

/// A flag for whether the probe's type may be or hold a `&mut` to something active.
fn may_hold_borrow(probe: &TokenStream) -> TokenStream {
    let is_opaque = quote!(__rt::not(#probe.has_tangent()));
    quote!(__rt::or(__rt::and(#is_opaque, #probe.carries()), #probe.unless(#is_opaque).may_lend()))
}
