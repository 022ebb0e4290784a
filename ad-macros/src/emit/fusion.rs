//! A `collect` or a `sum` whose result's type is not spelt. The loop runs if that turns out to be a `Vec`
//! or has a flat shape, and else the call.

use super::hints::Hint;
use super::{Emitter, Value};
use crate::names::code;
use crate::tree::{Expr, Fusion, Target, Uses, Var};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

impl Emitter<'_> {
    pub(super) fn fusion(&mut self, fusion: &Fusion, span: Span, is_observed: bool) -> Value {
        let [wanted, made] = [(); 2].map(|()| self.late(span));
        let is_looped = match &fusion.target {
            Target::Vector => {
                self.at_end(&code!(span => #wanted.beside(#made.copied()).is_collected()), span)
            }
            Target::Sum(handle) => {
                let item = self.late(span);
                let question = code!(span => #wanted.beside(#made.and(#item.copied())).is_summed());
                let is_looped = self.at_end(&question, span);
                self.forward(code!(span => let #handle = (#is_looped, #item.copied());));
                is_looped
            }
        };
        let branch = |this: &mut Self, (expr, is_observed), ty: &Ident, flag: &TokenStream| {
            this.circuit.begin_branch(flag);
            (this.is_observed, this.keeps_type) = (is_observed, true);
            let value = this.value(expr);
            let value = this.bound(value, span);
            this.circuit.end_branch();
            let code = &value.code;
            this.forward(super::dead(&code!(span => #ty.learn(&#code);)));
            value
        };
        let (called, looped) = ((&*fusion.called, is_observed), (&*fusion.looped, false));
        self.by_flag(
            (&is_looped, true),
            |this| branch(this, called, &wanted, &quote!(__rt::not(#is_looped))),
            |this| branch(this, looped, &made, &is_looped),
        )
    }

    pub(super) fn add_term(&mut self, total: Var, item: &Expr, handle: &syn::Expr) -> Value {
        self.keeps_type = true;
        let (span, value) = (item.span, self.operand(item, &Uses::default()));
        if let Some(sum) = self.states.get(&total).and_then(|state| state.storage.register()) {
            let (shadow, adjoint) = (sum.shadow(), sum.adjoint());
            let term =
                self.reshaped(value.shadow, &Hint::of(quote!(#shadow.hint())), sum.live, span);
            let (term_shadow, term_adjoint) = (term.shadow(), term.adjoint());
            self.forward(code!(span => __rt::Typed::add(&mut #shadow, #term_shadow);));
            self.backward(&[], code!(span => __rt::add(&mut #term_adjoint, #adjoint);));
            self.activate(total, value.flow.activity);
        }
        let (name, code) = (&self.variables[total].name, &value.code);
        self.forward(code!(span => __rt::__ad_add(#handle, &mut #name, #code);));
        self.constant(quote!(()))
    }
}
