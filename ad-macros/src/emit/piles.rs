//! The `Vec` that a loop collects, whose shadow is only put together when the loop has ended.

use super::registers::{Form, sum, typed};
use super::sweeps::{self, Step, turn_name};
use super::{Emitter, Value};
use crate::names::code;
use crate::tree::{Collection, Expr, For, Label, Uses, Var};
use quote::quote;
use std::rc::Rc;
use syn::Ident;

pub struct Pile {
    /// The runtime's `Pile`, and the `Piled` that the backward sweep gets.
    open: Ident,
    finished: Ident,
    /// The loop whose turns number the items, if one does.
    numbered_by: Option<Label>,
}

impl Emitter<'_> {
    pub(super) fn collecting(
        &mut self,
        counted: &For,
        emit: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let register_of = |collection: Collection| {
            Some((collection, self.states.get(&collection.vector)?.storage.register()?))
        };
        let Some((Collection { vector, is_exact }, whole)) =
            counted.collection.and_then(register_of)
        else {
            return emit(self);
        };
        let (span, flag) = (counted.iterable.span, whole.live.flag());
        let (open, finished) = (self.name("k", span), self.name("p", span));
        self.forward(code!(span => let mut #open = __cx.pile::<#flag>();));
        let numbered_by = (is_exact && counted.body.uses.exits.is_empty()).then_some(counted.label);
        self.piles
            .insert(vector, Pile { open: open.clone(), finished: finished.clone(), numbered_by });
        let value = emit(self);
        let register = self.register(Form::Typed, whole.live);
        let shadow = register.shadow();
        self.forward(code!(span => let (#shadow, #finished) = #open.finish(__cx);));
        self.steps.push(Step::Keep(finished));
        self.copy(Some(register), whole, span);
        value
    }

    pub(super) fn push(&mut self, vector: Var, item: &Expr) -> Value {
        self.keeps_type = true;
        let (span, value) = (item.span, self.operand(item, &Uses::default()));
        let (items, code) = (&self.variables[vector].name, &value.code);
        if self.piles.contains_key(&vector) {
            // In a block of its own it stays out of a segment, which would capture `finished` too early.
            let block = self.block(|this| {
                let [position, undo] = ["i", "p"].map(|prefix| this.name(prefix, span));
                let Pile { open, finished, numbered_by } = &this.piles[&vector];
                let (shadow, sum) = (typed(value.shadow), sum(value.shadow));
                let (saved, at) = match numbered_by.map(turn_name) {
                    Some(turn) => (vec![&undo], quote!(#turn.number)),
                    None => (vec![&undo, &position], quote!(#position)),
                };
                let push =
                    code!(span => let (#position, #undo) = #open.push(__cx, &#items, #shadow););
                let take = code!(span => #undo.undo(__cx, #sum, #finished.take(#at)););
                this.forward(push);
                this.backward(&saved, take);
                quote!()
            });
            self.nest(
                sweeps::Form::Block(None),
                vec![block],
                Rc::new(|blocks| quote!({ #(#blocks)* })),
            );
            self.activate(vector, value.flow.activity);
            let holder = self.states[&vector].sink;
            value.flow.sink.into_iter().for_each(|lent| self.circuit.feed(lent, holder));
        }
        self.forward(quote!(#items.push(#code);));
        self.constant(quote!(()))
    }
}
