//! Code that runs as it was written, while borrows prove that it changes nothing active.

use super::{Emitter, Value};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Variable};
use proc_macro2::TokenStream;
use quote::quote;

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

    /// Code as it was written, which fails to build if it changes an active variable, or one that
    /// could keep an active value that it has `read`.
    pub(super) fn read_only(&mut self, expr: &Expr, read: Witness) -> TokenStream {
        let written = expr
            .uses
            .changes()
            .into_iter()
            .filter_map(|variable| Some((variable, self.states.get(&variable)?.version)));
        let holds = written.collect::<Vec<_>>().into_iter().map(|(variable, version)| {
            let Variable { name, kind, .. } = &self.variables[variable];
            let ty = self.type_of(name, expr.span);
            let carries = (*kind != Kind::Closure).then(|| quote!(#ty.probe().carries()));
            let kept = self.circuit.gated([read], carries);
            let lost = self.circuit.any([version, kept]);
            let is_active = self.flag_of(lost, expr.span);
            quote!(__rt::hold(#is_active, &#name))
        });
        let (holds, source) = (Vec::from_iter(holds), expr.source);
        if holds.is_empty() {
            quote!(#source)
        } else {
            code!(expr.span => __rt::holding((#(#holds,)*), #source))
        }
    }
}
