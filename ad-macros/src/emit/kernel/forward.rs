//! The forward sweep of a kernel: the user's loops, with a jet beside each float.

use super::needs::{Needs, Saved, is_literal, is_negative_power};
use super::plan::{Id, Item, Loop, Op, Plan, Target};
use super::{Names, is_integer};
use crate::analysis::live::Live;
use crate::analysis::witness::Witness;
use crate::emit::sweeps::Step;
use crate::emit::{Emitter, Flow, Value};
use crate::names::code;
use crate::tree::{Expr, Node};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use std::collections::HashMap;

pub struct Forward<'f, 'p> {
    pub emitter: &'f mut Emitter<'p>,
    pub plan: &'f Plan<'f>,
    pub needs: &'f Needs,
    pub names: Names,
    /// The activity of each node, cell and root.
    pub nodes: HashMap<Id, Witness>,
    pub cells: Vec<Witness>,
    pub roots: Vec<Witness>,
    /// How many loops the current item is inside.
    pub depth: usize,
    /// The flags of the presumptions.
    pub answers: Vec<TokenStream>,
}

impl Forward<'_, '_> {
    /// One level. Its variables are declared first, so that they outlive the user's inner blocks.
    pub fn level(&mut self, items: &[Item]) -> TokenStream {
        let (mut declared, mut scopes) = (Vec::new(), vec![TokenStream::new()]);
        for item in items {
            let code = match item {
                Item::Open => {
                    scopes.push(TokenStream::new());
                    continue;
                }
                Item::Close => scopes.pop().map(|inner| quote!({ #inner })).unwrap_or_default(),
                Item::Plain(code) => code.clone(),
                Item::Presume(presumption) => {
                    let (code, answer) = self.emitter.ask(*presumption, self.names);
                    self.answers.extend(answer);
                    code
                }
                Item::Define(id) => self.define(*id, &mut declared),
                Item::Let(pattern, value, cell) => {
                    let (plain, jet, name) = (
                        self.value(*value),
                        self.names.jet(*value),
                        cell.map(|cell| self.names.cell(cell)).into_iter(),
                    );
                    cell.iter().for_each(|&cell| {
                        self.emitter.circuit.feed(self.cells[cell], self.nodes[value])
                    });
                    quote!(let #pattern = #plain; #(let mut #name = #jet;)*)
                }
                Item::Store { target, place, value, .. } => {
                    self.store(*target, place.as_ref(), *value)
                }
                Item::Loop(body) => self.nest(body, &mut declared),
            };
            scopes.last_mut().into_iter().for_each(|scope| scope.extend(code.clone()));
        }
        quote!(#(let #declared;)* #(#scopes)*)
    }

    /// The user's value of a node.
    fn value(&self, id: Id) -> TokenStream {
        let (plain, node) = (self.names.plain(id), &self.plan.nodes[id]);
        let is_spelt = is_integer(&node.op) || matches!(node.op, Op::Literal(_));
        if is_spelt || node.level == self.depth { quote!(#plain) } else { self.plan.copied(&plain) }
    }

    fn activity(&self, target: Target) -> Witness {
        match target {
            Target::Cell(cell) => self.cells[cell],
            Target::Element(access) => self.roots[access.root],
        }
    }

    fn store(&mut self, target: Target, place: Option<&TokenStream>, value: Id) -> TokenStream {
        self.emitter.circuit.feed(self.activity(target), self.nodes[&value]);
        let (names, plain, jet) = (self.names, self.value(value), self.names.jet(value));
        let place = place.into_iter();
        match target {
            Target::Cell(cell) => {
                let cell = names.cell(cell);
                quote!(#(#place = #plain;)* #cell = #jet;)
            }
            Target::Element(access) => {
                let (lane, index) = (names.lane(access.root), names.plain(access.index));
                quote!(#(#place = #plain;)* #lane.set(#index, #jet);)
            }
        }
    }

    fn define(&mut self, id: Id, declared: &mut Vec<syn::Ident>) -> TokenStream {
        let (names, op, operands) = (self.names, &self.plan.nodes[id].op, self.plan.operands(id));
        let (span, plain, jet) = (names.span, names.plain(id), names.jet(id));
        let values: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        if is_integer(op) {
            let code = match op {
                Op::Count(code) | Op::Integer(code) => code.clone(),
                Op::Calculate(method, ..) => {
                    let method = format_ident!("{method}");
                    quote!(__rt::position::#method(#(#values),*))
                }
                _ => return TokenStream::new(),
            };
            declared.push(plain.clone());
            return quote!(#plain = #code;);
        }
        declared.extend([plain.clone(), jet.clone()]);
        let number = self.plan.operand(&plain);
        let activity = match op {
            Op::Get(cell, _) => self.cells[*cell],
            Op::Read(access, _) => self.roots[access.root],
            _ => self.emitter.circuit.any(operands.iter().map(|operand| self.nodes[operand])),
        };
        self.nodes.insert(id, activity);
        let (value, rule) = match op {
            Op::Get(cell, code) => {
                let cell = names.cell(*cell);
                return quote!(#plain = #code; #jet = #cell;);
            }
            Op::Read(access, code) if !self.plan.is_datum(access) => {
                let (lane, index) = (names.lane(access.root), names.plain(access.index));
                let constant = code!(span => __cx.jet(&#number, __cx.constant()));
                let read = self.plan.roots[access.root]
                    .has_lane()
                    .choose(quote!(#lane.get(#index, &#number)), &constant);
                return quote!(#plain = #code; #jet = #read;);
            }
            Op::Literal(code) | Op::Constant(code) | Op::Read(_, code) => {
                return code!(span => #plain = #code; #jet = __cx.jet(&#number, __cx.constant()););
            }
            Op::Call(expr, _) => return self.call(id, expr, &operands, declared),
            Op::Arithmetic(operator, _) => {
                let (name, symbol) = (
                    format_ident!("{}", operator.name),
                    operator
                        .token
                        .to_string()
                        .replace('=', "")
                        .parse::<TokenStream>()
                        .unwrap_or_default(),
                );
                let (last, first) = (&values[values.len() - 1], &values[..values.len() - 1]);
                let value = match &self.plan.nodes[id].update {
                    Some((place, symbol)) => {
                        let updated = self.plan.operand(place);
                        quote!({ #place #symbol #last; #updated })
                    }
                    None => quote!(#(#first)* #symbol #last),
                };
                (value, quote!(__rt::op::#name))
            }
            Op::Method(name, ..) if is_negative_power(self.plan, op) => {
                let (base, exponent) = (&values[0], &values[1]);
                (quote!(#base.#name(#exponent)), quote!(__rt::slopes::Power { is_negative: true }))
            }
            Op::Method(name, _, exponent) => {
                let (receiver, arguments, exponents) = (&values[0], &values[1..], exponent.iter());
                (
                    quote!(#receiver.#name(#(#arguments,)* #exponent)),
                    quote!(__rt::slopes::#name #((#exponents))*),
                )
            }
            _ => return TokenStream::new(),
        };
        let mut inputs =
            Vec::from_iter(operands.iter().map(|&id| (names.jet(id), self.plan.nodes[id].live)));
        if matches!(op, Op::Arithmetic(..)) {
            inputs.resize(2, (inputs[0].0.clone(), Live::NEVER));
        }
        let (jets, vary): (Vec<_>, Vec<_>) =
            inputs.into_iter().map(|(jet, live)| (jet, live.test())).unzip();
        let slopes = names.slopes(id);
        declared.push(slopes.clone());
        let mut applied = code!(span => __cx.apply(#rule, [#(#jets),*], [#(#vary),*], &#number));
        if matches!(op, Op::Method(_, _, Some(exponent)) if !is_literal(exponent)) {
            applied = code!(span => {
                let (__jet, __record) = #applied;
                (__jet, [__rt::Rule::recorded_slope(#rule, __record, 0)])
            });
        }
        code!(span => #plain = #value; (#jet, #slopes) = #applied;)
    }

    /// The general code of a call, with its pullback saved in the turn's record.
    fn call(
        &mut self,
        id: Id,
        expr: &Expr,
        operands: &[Id],
        declared: &mut Vec<syn::Ident>,
    ) -> TokenStream {
        let (names, span) = (self.names, expr.span);
        let Node::Call(path, _) = &expr.node else { return TokenStream::new() };
        self.emitter.nesting.conditions += 1;
        let (steps, result) = self.emitter.collect(|emitter| {
            let arguments = operands.iter().map(|operand| {
                let (plain, jet) = (names.plain(*operand), names.jet(*operand));
                let shadow = Some(emitter.linked(&code!(span => __cx.shadow_of(#jet))));
                Value {
                    code: quote!(#plain),
                    shadow,
                    flow: Flow { activity: self.nodes[operand], sink: None },
                }
                .into()
            });
            let arguments = arguments.collect();
            emitter.function_call(expr, path, arguments, false, false)
        });
        self.emitter.nesting.conditions -= 1;
        self.nodes.insert(id, result.flow.activity);
        let (plain, jet, pullback) =
            (names.plain(id), names.jet(id), names.saved(Saved::Pullback(id)));
        let steps = steps.into_iter().map(|step| match step {
            Step::Forward(code) => code,
            Step::Dead(code) => crate::emit::dead(&code),
            Step::Backward { saved, .. } => quote!(#(#pullback = __rt::Back(#saved);)*),
            _ => TokenStream::new(),
        });
        declared.push(pullback.clone());
        let (value, shadow) = (&result.code, crate::emit::registers::typed(result.shadow));
        code!(span => #(#steps)* #plain = #value; #jet = __cx.jet(&#plain, __cx.erased(#shadow).0);)
    }

    fn nest(&mut self, body: &Loop, declared: &mut Vec<syn::Ident>) -> TokenStream {
        let (names, span, len) = (self.names, self.names.span, self.names.plain(body.len));
        // Rows follow the loop, so that the backward sweep finds them above its inner loops' rows. The
        // rest precede it, or its sums would have to outlast a call, and be kept in memory.
        let (mut before, mut copies) = (TokenStream::new(), TokenStream::new());
        for &index in
            self.needs.copied.iter().filter(|&&index| self.plan.windows[index].turn == body.turn)
        {
            let window = self.plan.windows[index];
            let (source, rows, start) =
                (names.source(window.root), names.rows(window.root), names.plain(window.start));
            if self.plan.has_rows(window.root) {
                // The nest may borrow the rest of a field's struct mutably, through a `DerefMut`.
                let source = if self.plan.roots[window.root].field.is_some() {
                    super::values(self.plan, self.needs, names, window.root)
                } else {
                    quote!(#source)
                };
                copies.extend(quote!(#rows.keep(#source, #start, #len);));
            } else {
                let saved = names.saved(Saved::Window(index));
                declared.push(saved.clone());
                before.extend(quote!(#saved = #source.copy(#start, #len);));
            }
        }
        self.depth += 1;
        let (Loop { pattern, iterator, .. }, turn, code) =
            (body, names.plain(body.turn), self.level(&body.items));
        self.depth -= 1;
        let record = self.record(Some(body.turn));
        let has_rows = |root: &usize| {
            self.plan.nodes[body.turn].level == 1 && self.needs.keeps_rows(self.plan, *root)
        };
        let rows = (0..self.plan.roots.len())
            .filter(has_rows)
            .map(|root| (names.rows(root), names.source(root)));
        let rows: TokenStream =
            rows.map(|(rows, source)| quote!(let #rows = #source.rows(#len);)).collect();
        if record.is_empty() {
            return quote!(#before #rows for (#turn, #pattern) in
                ::core::iter::Iterator::enumerate(#iterator) { #code } #copies);
        }
        let (turns, guard) = (names.saved(Saved::Turns(body.turn)), self.plan.guard());
        declared.push(turns.clone());
        code!(span =>
            #before #rows #turns = __cx.ledger(#iterator, #len, #[cfg_attr(not(debug_assertions),
            inline(always))] |#turn, #pattern| { #guard #code (#(#record,)*) }); #copies)
    }

    /// The code of what a level saves.
    pub fn record(&self, turn: Option<Id>) -> Vec<TokenStream> {
        let (names, span) = (self.names, self.names.span);
        let field = |saved| {
            let flag = self.needs.readers(saved).flag();
            match saved {
                Saved::Value(id) if is_integer(&self.plan.nodes[id].op) => {
                    names.plain(id).into_token_stream()
                }
                Saved::Value(id) => {
                    let jet = names.jet(id);
                    code!(span => __cx.keep::<#flag>(#jet))
                }
                Saved::Slope(id, operand) => {
                    let slopes = names.slopes(id);
                    code!(span => __cx.keep::<#flag>(#slopes[#operand]))
                }
                other => names.saved(other).into_token_stream(),
            }
        };
        self.needs.saved_by(turn).into_iter().map(field).collect()
    }
}
