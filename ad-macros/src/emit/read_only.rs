//! Code that runs as it was written, while borrows prove that it changes nothing active.

use super::{Emitter, Value, refusals};
use crate::analysis::witness::Witness;
use crate::doubts::Claim;
use crate::kind::Kind;
use crate::names::code;
use crate::tokens::{enclose_fields, fields_named};
use crate::tree::{self, Expr, Node, Variable};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

impl Emitter<'_> {
    /// Whether any variable that it names is active.
    pub(super) fn named_by(&mut self, expr: &Expr) -> Witness {
        let named = expr.uses.names.iter().filter_map(|variable| self.states.get(variable));
        let versions = Vec::from_iter(named.map(|state| state.version));
        self.circuit.any(versions)
    }

    /// A constant, or a condition, with a macro in it that cannot be read.
    pub(super) fn only_reading(&mut self, expr: &Expr) -> Value {
        let read = self.named_by(expr);
        let code = self.read_only(expr, read);
        if !expr.uses.exposed.is_disjoint(&self.tracked) {
            self.forward(code!(expr.span => __cx.forget();));
        }
        self.constant(code)
    }

    /// Code that lowering cannot read, which is refused if it names something active. A macro is
    /// spared if it only reads, and gives nothing that could carry a derivative.
    pub(super) fn unsupported(&mut self, expr: &Expr, what: &str) -> Value {
        let (span, read) = (expr.span, self.named_by(expr));
        let fails = self.has_doubt(span, |claim| matches!(claim, Claim::Fails));
        let refusal = match expr.is_unknown_macro() && what.starts_with("the macro") && !fails {
            true => refusals::unknown_macro(what, span),
            false => refusals::unsupported(what, span),
        };
        if !fails && !self.has_doubt(span, |claim| matches!(claim, Claim::Decides)) {
            self.circuit.refuse(read, refusal);
            self.forward(code!(span => __cx.forget();));
            return self.constant(expr.source);
        }
        let mut reasons = Vec::new();
        for &variable in expr.uses.names.iter().filter(|_| !fails) {
            if *self.variables[variable].kind.peeled() == Kind::Unknown {
                let ty = self.type_of_variable(variable, span);
                let keeper = self.keeper(ty, None, false);
                reasons.push(self.put_in_cell(&keeper, read, &quote!(__rt::No)));
            }
        }
        let (ty, code) = (self.late(span), self.only_reading(expr).code);
        let (result, mut code) = (quote!(#ty.probe()), code!(span => #ty.pass(#code)));
        let is_lost = if fails {
            let checked = self.circuit.gated([read], [quote!(#result.is_plain_failure())]);
            let is_checked = self.flag_of(checked, span);
            code = quote_spanned!(span=> __rt::Failing::only_failure(#is_checked, #code));
            quote!(__rt::not(#result.is_plain_failure()))
        } else {
            quote!(__rt::or(__rt::or(#result.may_carry(), #result.is_unit()), #result.hides_floats()))
        };
        reasons.push(self.circuit.gated([read], [is_lost]));
        let lost = self.circuit.any(reasons);
        self.circuit.refuse(lost, refusal);
        self.constant(code)
    }

    /// Code as it was written, which fails to build if it changes an active variable, or one that
    /// could keep an active value that it has `read`.
    pub(super) fn read_only(&mut self, expr: &Expr, read: Witness) -> TokenStream {
        let written = expr
            .uses
            .changes()
            .into_iter()
            .filter_map(|variable| Some((variable, self.states.get(&variable)?.version)));
        let (mut holds, source, mut named) = (Vec::new(), expr.source, Vec::new());
        for (variable, version) in Vec::from_iter(written) {
            let Variable { name, kind, is_in_macro, .. } = &self.variables[variable];
            // The other fields may be borrowed mutably meanwhile.
            let fields = (!is_in_macro && !expr.uses.writes.contains(&variable))
                .then(|| fields_named(name, source.to_token_stream()))
                .flatten();
            for field in fields.iter().flatten() {
                let held = self.typed([version], field, expr);
                let kept = self.if_carried(read, field, expr.span);
                let lost = self.circuit.any([held, kept]);
                holds.push(self.hold(lost, field, expr.span));
            }
            named.extend(fields.is_some().then_some(name));
            if fields.is_none() {
                let kept = match kind {
                    Kind::Closure => read,
                    _ => self.if_carried(read, name, expr.span),
                };
                let mut lost = self.circuit.any([version, kept]);
                if matches!(&expr.node, Node::Solver(given) if given.contains(&variable)) {
                    let ty = self.type_of(name, expr.span);
                    lost = self.circuit.gated([lost], [quote!(#ty.probe().may_hold_exclusive())]);
                }
                holds.push(self.hold(lost, name, expr.span));
            }
        }
        let mut source = self.verbatim(source);
        if tree::any(expr, &|part| part.is_unknown_macro()) {
            source = named.into_iter().fold(source, |code, name| enclose_fields(name, code, false));
        }
        if holds.is_empty() {
            quote!(#source)
        } else {
            code!(expr.span => __rt::holding((#(#holds,)*), #source))
        }
    }

    fn if_carried(&mut self, input: Witness, place: &impl ToTokens, span: Span) -> Witness {
        let ty = self.type_of(place, span);
        self.circuit.gated([input], Some(quote!(#ty.probe().carries())))
    }

    fn hold(&mut self, is_active: Witness, place: &impl ToTokens, span: Span) -> TokenStream {
        let is_active = self.flag_of(is_active, span);
        quote!(__rt::hold(#is_active, &#place))
    }
}
