//! `array::from_fn`, and the `map` of an array, as counted loops whose body stays a closure.

use super::hints::Hint;
use super::reads::Reading;
use super::registers::{sum, typed};
use super::sweeps::{Form, log_names, turn_name};
use super::variables::Storage;
use super::{Emitter, Flow, Value, dead};
use crate::analysis::live::Live;
use crate::kind::Kind;
use crate::names::{code, inlining};
use crate::tree::{Expr, Table};
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;

impl Emitter<'_> {
    pub(super) fn table(&mut self, expr: &Expr, table: &Table, is_observed: bool) -> Value {
        if let Table { items: Some(items), otherwise: Some(method), .. } = table {
            return self.table_or(expr, (table, items), method, is_observed);
        }
        let items = table.items.as_ref().map(|items| {
            let value = self.operand(items, &table.function.body.uses);
            self.bound(value, expr.span)
        });
        self.filled(expr, table, items)
    }

    /// The table if its items are an array, and else the `method` call.
    fn table_or(
        &mut self,
        expr: &Expr,
        (table, items): (&Table, &Expr),
        method: &Expr,
        is_observed: bool,
    ) -> Value {
        let (span, place) = (expr.span, self.place(items));
        let ty = self.type_of_place(&place);
        let is_array = self.type_of(&code!(span => #ty.probe().is_array()), span);
        let (is_array, item) = (quote!(#is_array.get()), self.late(span));
        let [given, element] = [(); 2].map(|()| self.late(span));
        let call = |this: &mut Self| {
            this.mapped = Some((item.clone(), given.clone()));
            (this.is_observed, this.keeps_type) = (is_observed, true);
            let value = this.value(method);
            this.mapped = None;
            value
        };
        let fill = |this: &mut Self| {
            let (code, flow) =
                (&place.code, this.circuit.gated([place.flow.activity], [is_array.clone()]));
            let copy =
                this.constant(code!(span => __rt::Tabulate::items(#is_array, &#code, #item)));
            let code = this.bound(copy, span).code;
            let hint = this.hint(&Kind::Unknown, |this| this.type_of(&code, span));
            let shadow =
                this.fetch(&place, Reading::eager(hint, quote!(cloned(__rt::Class::Value))));
            let items = Value { code, shadow, flow: Flow { activity: flow, sink: None } };
            let value = this.filled(expr, table, Some(items));
            // Where there is no array, only the method's closure can tell the table's element type.
            let filled = &value.code;
            this.forward(dead(
                &code!(span => #element.learn(&#filled[0]); #element.taken_as(*#given).tie();),
            ));
            let activity = this.circuit.gated([value.flow.activity], [is_array.clone()]);
            Value { flow: Flow { activity, ..value.flow }, ..value }
        };
        self.by_flag((&is_array, false), call, fill)
    }

    fn filled(
        &mut self,
        expr: &Expr,
        Table { path, function, .. }: &Table,
        items: Option<Value>,
    ) -> Value {
        let (span, label, parameter) = (expr.span, function.label, &function.parameters[0]);
        let (ty, hint) = self.result_hint(&Kind::Unknown, span);
        let (ty, Hint { code: hint, form }) = (ty.unwrap_or_else(|| self.late(span)), hint);
        let flows = expr.uses.flows.iter().map(|&variable| self.live_of(variable));
        let table = self.register(form, flows.fold(Live::NEVER, |all, one| all | one));
        let (shadow, flag) = (table.shadow(), table.live.flag());
        self.forward(
            code!(span => let mut #shadow = __cx.unfilled::<#flag, _>(#hint, __rt::indices(#ty));),
        );

        let [value, index, item] = ["t", "i", "t"].map(|prefix| self.name(prefix, span));
        let (mut flow, turn) = (None, turn_name(label));
        if let Some(index) = parameter
            .pattern
            .simple()
            .filter(|&index| items.is_none() && !self.variables[index].is_mutable)
        {
            self.counters.insert(index, quote!(#turn.number));
        }
        self.closures.push((function.first_variable, TokenStream::new()));
        let block = self.repeated(&expr.uses.writes, |this| {
            this.block(|this| {
                this.forward(code!(span => let #turn = __rt::Turn::of_unknown_count(#index);));
                let given = match &items {
                    Some(items) => this.element_of(items, [&item, &index, &turn], &parameter.kind),
                    None => this.constant(&item),
                };
                this.bind_value(&parameter.pattern, given);
                let result = this.labelled(None, quote!(), function.result, |this| {
                    this.scoped(&function.body, function.result)
                });
                let (filled, part, sum) =
                    (this.name("p", span), typed(result.shadow), sum(result.shadow));
                let adjoint = table.adjoint();
                this.forward(
                    code!(span => let #filled = __cx.fill((&mut #shadow, #index), #part);),
                );
                this.backward(
                    &[&filled],
                    code!(span => #filled.undo(__cx, #sum, (#adjoint, #turn));),
                );
                flow = Some(result.flow);
                result.code
            })
        });
        let outside = self.closures.pop().unwrap_or_default().1;
        self.forward(outside);

        let ([log, finished], inline, input) =
            (log_names(label), inlining(true), parameter.ty.into_iter());
        let head = code!(span => #inline |#index, mut #item #(: #input)*|);
        let (start, check) = match (path, &items) {
            (_, Some(Value { code, .. })) => (Some(code.clone()), quote!()),
            (path, None) => {
                let (named, standard) = (quote!(#path), quote!(::core::array::from_fn));
                let check = code!(span => __rt::confirm(__rt::Yes, #named, #standard::<(), 0, fn(usize)>, #standard)(|_| __rt::never()));
                (None, dead(&code!(span => #ty.learn(&#check);)))
            }
        };
        let result = value.clone();
        let template = move |blocks: &[TokenStream]| {
            let filled = match &start {
                Some(items) => code!(span => __rt::mapped(#items, #head { #(#blocks)* })),
                None => code!(span => __rt::indexed(#head { #(#blocks)* })),
            };
            code!(span =>
                let mut #log = __cx.turns(__rt::keeping_for(#hint), &__rt::indices(#ty));
                #check
                let mut #result = if true { #filled } else { #ty.pass(__rt::never()) };
                #finished = #log.finish();
            )
        };
        self.nest(Form::Counted(label), vec![block], Rc::new(template));
        let flow = flow.unwrap_or(self.constant(quote!()).flow);
        Value { code: quote!(#value), shadow: Some(table), flow }
    }

    /// The `item` that an array gives up at this index.
    fn element_of(
        &mut self,
        array: &Value,
        [item, index, turn]: [&syn::Ident; 3],
        kind: &Kind,
    ) -> Value {
        let span = item.span();
        let shadow = array.shadow.map(|whole| {
            let policy = self.policy(kind, |this| this.type_of(item, span));
            let class = code!(span => __rt::probe(&#item).class());
            let found = code!(span => __source.part(#index).take_stored(#class, &#item));
            let (whole, keys) = (Storage::Register(whole), quote!(((), __rt::Key::redone(#index))));
            let redone = quote!(&[::core::option::Option::Some(#turn.number)]);
            self.part(&whole, &policy, [&keys, &redone], &found, span)
        });
        Value { code: quote!(#item), shadow, flow: array.flow }
    }
}
