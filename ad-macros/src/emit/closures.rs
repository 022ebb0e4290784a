//! Closures and their calls.
//!
//! A closure keeps the user's signature. It is a function of its own, whose `Call` arrives as a
//! message, and whose pullback is left as an event.

use super::calls::Argument;
use super::hints::Hint;
use super::registers::{Register, list, typed};
use super::values::is_closure;
use super::variables::{State, Storage};
use super::{Emitter, Flow, Value, dead, refusals};
use crate::analysis::live::Live;
use crate::kind::Kind;
use crate::names::{code, inlining};
use crate::tree::{self, Caller, Expr, Function, Method, Node, Var};
use crate::vocabulary::{INFERRED_RESULTS, STORERS, among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::Visit;
use syn::{ExprClosure, Ident, Type};

/// The parameter types of the `Fn(..)` in a type.
#[derive(Default)]
struct Signature<'t>(Vec<&'t Type>);

impl<'t> Visit<'t> for Signature<'t> {
    fn visit_parenthesized_generic_arguments(
        &mut self,
        arguments: &'t syn::ParenthesizedGenericArguments,
    ) {
        self.0.extend(arguments.inputs.iter().map(|input| &input.ty));
    }
}

impl Emitter<'_> {
    /// The tracked variables that a function uses from around it.
    pub(super) fn captured(&self, function: &Function) -> Vec<Var> {
        let is_outside = |variable: &Var| {
            *variable < function.first_variable || self.variables[*variable].is_capture
        };
        function
            .body
            .uses
            .names
            .iter()
            .copied()
            .filter(|variable| is_outside(variable) && self.states.contains_key(variable))
            .collect()
    }

    /// Whether it is a closure that could be a function pointer.
    pub(super) fn captures_nothing(&self, expr: &Expr) -> bool {
        matches!(&expr.node, Node::Closure { function, .. } if function.captures_nothing(self.variables))
    }

    /// Names for a closure's parameters, and their declarations. `ty` is the type expected of it.
    fn inputs(&mut self, function: &Function, ty: Option<&Type>) -> (Vec<Ident>, Vec<TokenStream>) {
        let mut expected = Signature::default();
        ty.into_iter().for_each(|ty| expected.visit_type(ty));
        let input = |(index, parameter): (usize, &tree::Parameter)| {
            let (name, ty) = (
                self.name("t", function.body.span),
                parameter.ty.or(expected.0.get(index).copied()).into_iter(),
            );
            (name.clone(), quote!(mut #name #(: #ty)*))
        };
        function.parameters.iter().enumerate().map(input).unzip()
    }

    /// A container has one type of item, so a closure that goes into one can have no twin. It needs none
    /// if its parameters have types.
    pub(super) fn store_closure(&mut self, method: &Method, arguments: &mut [Argument]) {
        if let (Some(expr), Some(argument)) = (method.arguments.last(), arguments.last_mut())
            && let Node::Closure { function, .. } = &expr.node
            && among(STORERS, &method.name.to_string())
            && function.parameters.iter().all(|parameter| parameter.ty.is_some())
        {
            let closure = self.constant(argument.value.code.clone());
            argument.plain = self.bound(closure, expr.span).code;
            argument.value.code = argument.plain.clone();
        }
    }

    /// A closure as an argument, and its plain twin. If the callee has no derivative, only the twin
    /// can tell the types of the parameters.
    pub(super) fn closure_argument(&mut self, expr: &Expr) -> (Value, TokenStream) {
        match &expr.node {
            Node::Borrow { place, is_exclusive } => {
                let ((value, plain), borrow) = (
                    self.closure_argument(place),
                    if *is_exclusive { quote!(&mut) } else { quote!(&) },
                );
                let code = &value.code;
                (Value { code: quote!(#borrow #code), ..value }, quote!(#borrow #plain))
            }
            Node::Closure { function, source, .. } => {
                let (names, inputs) = self.inputs(function, None);
                let (mut item, mapped) = self.mapped.take().unzip();
                let hint = |_| item.take().unwrap_or_else(|| self.late(expr.span));
                let hints: Vec<_> = names.iter().map(hint).collect();
                let (learn, patterns) = (
                    dead(&quote!(#(#hints.learn(&#names);)*)),
                    function.parameters.iter().map(|parameter| parameter.pattern.source),
                );
                let ExprClosure { capture, output, body, .. } = source;
                // Its result may have nothing but the real closure to be inferred from.
                let is_alike = !may_be_retyped(&function.body);
                let result = mapped.or_else(|| is_alike.then(|| self.late(expr.span)));
                let learn_result = result
                    .as_ref()
                    .filter(|_| is_alike)
                    .map(|result| dead(&code!(expr.span => #result.learn(&__value);)));
                let body = match learn_result {
                    Some(learn) => code!(expr.span => let __value = #body; #learn __value),
                    None => quote!((#body)),
                };
                let body =
                    self.uncapturing(source, &quote!(#learn #(let #patterns = #names;)* #body));
                let plain = quote!(#capture |#(#inputs),*| #output { #body });
                (
                    self.closure(
                        expr,
                        function,
                        source,
                        &Vec::from_iter(hints.into_iter().chain(result)),
                        None,
                    ),
                    plain,
                )
            }
            _ => (self.value(expr), expr.source.to_token_stream()),
        }
    }

    /// `hints` learn the types of the parameters, and then of the result.
    pub(super) fn closure(
        &mut self,
        expr: &Expr,
        function: &Function,
        source: &ExprClosure,
        hints: &[Ident],
        ty: Option<&Type>,
    ) -> Value {
        let (span, captured, is_move) =
            (expr.span, self.captured(function), source.capture.is_some());
        let is_moved = |variable: &Var| is_move && self.variables[*variable].is_mutable;
        let moved = Vec::from_iter(captured.iter().copied().filter(is_moved));
        let originals = Vec::from_iter(
            captured.iter().map(|variable| (*variable, self.states[variable].clone())),
        );
        let caller =
            if let Node::Closure { caller, .. } = expr.node { caller } else { Caller::default() };
        let captures =
            originals.iter().fold(Live::NEVER, |all, (_, state)| all | state.storage.live());
        let can_be_sampled =
            caller == Caller::Map && captures != Live::ALWAYS && expr.uses.writes.is_empty();
        let homes = Vec::from_iter(
            captured
                .iter()
                .filter_map(|variable| self.enclose(*variable, moved.contains(variable))),
        );

        let ((names, inputs), sink) = (self.inputs(function, ty), self.circuit.any([]));
        let is_reached = self.is_reached(function.label, span);
        self.circuit.feed(sink, is_reached);
        self.closures.push((function.first_variable, TokenStream::new()));
        let is_untyped =
            hints.is_empty() && function.parameters.iter().any(|parameter| parameter.ty.is_none());
        self.agenda.untyped_closures += usize::from(is_untyped);
        let bind = |this: &mut Self, shadows: &[Register]| {
            for ((parameter, name), &register) in
                function.parameters.iter().zip(&names).zip(shadows)
            {
                let gate =
                    (*parameter.kind.peeled() != Kind::Float).then(|| this.type_of(name, span));
                let activity =
                    this.circuit.gated([sink], gate.map(|ty| quote!(#ty.probe().may_carry())));
                let (pattern, flow) = (&parameter.pattern, Flow { activity, sink: None });
                let value = Value { code: quote!(#name), shadow: Some(register), flow };
                let is_settled = parameter.ty.is_some_and(super::agenda::is_complete);
                this.binding((pattern, is_settled), |this| this.bind_value(pattern, value));
            }
        };
        let (enter, (outcome, result)) = self.repeated(&expr.uses.writes, |this| {
            if caller == Caller::GeneratedCode {
                return this.typed_closure(function, &names, bind);
            }
            let (count, name) =
                (names.len(), if can_be_sampled { "enter_or_sample" } else { "enter" });
            let name = Ident::new(name, span);
            let enter = code!(span =>
                let __entry = __cx.#name::<#count>();
                let __call = __entry.call(__cx);
            );
            (enter, this.function(function, &[], bind))
        });
        let leave = match caller {
            Caller::GeneratedCode => code!(span => __entry.leave(__shadow, __pullback)),
            _ => code!(span => __entry.leave(__cx, __shadow, __pullback)),
        };
        self.agenda.untyped_closures -= usize::from(is_untyped);
        let outside = self.closures.pop().unwrap_or_default().1;
        result.sink.into_iter().for_each(|returned| self.circuit.feed(returned, sink));
        let versions = captured.iter().map(|variable| self.states[variable].version);
        let activity =
            self.circuit.any(versions.chain([result.activity, is_reached]).collect::<Vec<_>>());
        for (variable, State { storage, enclosed, .. }) in originals {
            self.states
                .entry(variable)
                .and_modify(|state| (state.storage, state.enclosed) = (storage, enclosed));
        }

        let result_hint =
            hints.get(names.len()).map(|hint| dead(&code!(span => #hint.learn(&__value);)));
        let environment = self.name("k", span);
        // Without slots there is no copy on the tape, so the optimiser sees that the closure has its caller's context.
        let (packed, unpack) = match homes.is_empty() {
            true => (code!(span => __cx.sweep()), code!(span => let __cx = (*#environment).cx();)),
            false => (
                code!(span => __cx.environment([#(#homes),*])),
                code!(span => let (__cx, [#(#homes),*]) = *#environment;),
            ),
        };
        self.forward(quote!(#outside let #environment = #packed;));
        let unique = moved.iter().any(|variable| expr.uses.writes.contains(variable)).then(|| {
            let name = self.name("u", span);
            self.forward(quote!(let #name = __rt::Unique;));
            quote!(let _ = &#name;)
        });
        let outcome = match tree::any(&function.body, &|part| part.is_unknown_macro()) {
            true => code!(span => __rt::without_return(|| #outcome)),
            false => outcome,
        };
        let (learn, ExprClosure { capture, output, .. }) =
            (dead(&quote!(#(#hints.learn(&#names);)*)), source);
        let body = code!(span =>
            #learn
            #unique
            #unpack
            #enter
            let (__value, __shadow, __pullback) = #outcome;
            #leave;
            #result_hint
            __value
        );
        let body = self.uncapturing(source, &body);
        let code = code!(span => #capture |#(#inputs),*| #output { #body });
        // An attribute may stand on the last expression of a block, and on few others.
        let inline = inlining(true);
        let is_inlined = !hints.is_empty() && function.is_inlined();
        let code = if is_inlined { code!(span => { #inline #code }) } else { code };
        let varies = captures.test();
        let register = self.linked(&match can_be_sampled {
            true => code!(span => __cx.closed_unless(#varies)),
            false => code!(span => __cx.opaque()),
        });
        Value { code, shadow: Some(register), flow: Flow { activity, sink: Some(sink) } }
    }

    /// A closure's body that captures no `Late`. One that a `move` closure took would be borrowed by the
    /// closure around it, and a closure that is returned would ask its type to outlive the tape.
    fn uncapturing(&self, source: &ExprClosure, body: &TokenStream) -> TokenStream {
        let may_matter = source.capture.is_some() || !self.context.opaque.is_empty();
        let lates = may_matter.then(|| super::lates::uncaptured(&self.lates, body));
        quote!(#lates #body)
    }

    /// Has a variable use its slot, which it returns. One that `is_moved` gets a slot of its own.
    fn enclose(&mut self, variable: Var, is_moved: bool) -> Option<Ident> {
        // A closure that only reads may get a copy of a shadow that has no slot.
        let storage = self.states[&variable].enclosed.clone().unwrap_or_else(|| {
            let lent = self.capture(variable);
            self.home(lent, self.variables[variable].name.span())
        });
        let Storage::Home(mut home, live) = storage else { return None };
        if is_moved {
            let span = self.variables[variable].name.span();
            let old = std::mem::replace(&mut home, self.name("h", span));
            self.mark(span);
            self.forward(code!(span => let #home = __cx.rehome(#old);));
        }
        let state = self.states.get_mut(&variable)?;
        state.storage = Storage::Home(home.clone(), live);
        state.enclosed = Some(state.storage.clone());
        Some(home)
    }

    /// A shadow in the shape that a closure and its caller agree on for this hint.
    pub(super) fn offered(
        &mut self,
        register: Option<Register>,
        hint: &Hint,
        span: Span,
    ) -> Register {
        let (shadow, hint) = (typed(register), &hint.code);
        self.reshaped(register, &Hint::of(quote!(#shadow.agreed(#hint))), Live::ALWAYS, span)
    }

    pub(super) fn invoke(&mut self, expr: &Expr, callee: &Expr, arguments: &[Expr]) -> Value {
        let (span, place) = (expr.span, self.place(callee));
        let (exprs, arguments) = (arguments, self.operands(&Vec::from_iter(arguments), false));
        let given = self.merged(arguments.iter().map(|argument| argument.flow));
        // What is written through the result reaches the arguments too.
        let (mut outputs, returned) = (Vec::new(), self.circuit.any([]));
        for (expr, argument) in exprs.iter().zip(&arguments) {
            if !expr.uses.lends.is_empty() && !is_closure(expr) {
                let ty = self.type_of(&argument.code, span);
                let gates = [quote!(#ty.probe().is_exclusive()), quote!(#ty.probe().carries())];
                outputs.push(self.circuit.gated([given.activity, returned], gates));
            }
        }
        let writes = self.circuit.any(outputs);
        let may_write = self.flag_of(writes, span);
        let offered = |(expr, argument): (&Expr, &Value)| {
            let hint = match is_closure(expr) {
                true => Hint::any(),
                false => self.hint(&expr.kind, |this| this.type_of_value(&argument.code, expr)),
            };
            Some(self.offered(argument.shadow, &hint, span))
        };
        let registers = Vec::from_iter(exprs.iter().zip(&arguments).map(offered));
        let (code, codes, shadows) =
            (&place.code, arguments.iter().map(|argument| &argument.code), list(&registers, span));
        let present: Vec<_> =
            arguments.iter().map(|argument| self.flag_of(argument.flow.activity, span)).collect();
        let (ty, Hint { code: hint, form }) = self.result_hint(&expr.kind, span);
        let (value, result, pullback) =
            (self.name("t", span), self.register(form, Live::ALWAYS), self.name("p", span));
        let shadow = result.shadow();
        self.forward(code!(span =>
            let (mut #value, #shadow, #pullback) = __cx
                .typed_call::<__rt::Yes, _, _>(__rt::agreed(#hint), #shadows)
                .open([#(__rt::is(#present)),*], __rt::is(#may_write))
                .close((#code)(#(#codes),*));
        ));
        self.learn(ty, &value);
        self.give(&pullback, result, &registers);
        let closure = self.flow_by_value(&place, callee);
        let active = self.circuit.any([given.activity, closure.activity]);
        let all = self.merged([given, closure]);
        let written = self.circuit.any([active, returned]);
        all.sink.into_iter().for_each(|sink| self.circuit.feed(sink, written));
        let (ty, activity) = (self.type_of(&value, span), self.typed([active], &value, expr));
        self.note_stores(expr, &ty, &quote!(__rt::Yes));
        if callee.kind != Kind::Closure {
            let lost = self.circuit.gated(
                [given.activity].into_iter().chain(given.sink.map(|_| returned)),
                [quote!(__rt::or(#ty.probe().may_carry(), #ty.probe().is_unit()))],
            );
            let lost = self.circuit.any([lost, writes]);
            self.circuit.refuse_unless(lost, closure.activity, refusals::closure(span));
        }
        Value {
            code: quote!(#value),
            shadow: Some(result),
            flow: Flow { activity, sink: all.sink.map(|_| returned) },
        }
    }
}

/// Whether a value may be or hold an iterator or a closure, whose type differs in a derivative.
fn may_be_retyped(value: &Expr) -> bool {
    match &value.node {
        Node::Block(block) => block.tail.as_deref().is_some_and(may_be_retyped),
        Node::If(_, then, otherwise) => {
            may_be_retyped(then) || otherwise.as_deref().is_some_and(may_be_retyped)
        }
        Node::Match(_, arms) => arms.iter().any(|arm| may_be_retyped(&arm.body)),
        Node::List(parts, _) => parts.iter().any(may_be_retyped),
        Node::Convert(operand, _) => may_be_retyped(operand),
        Node::Table(table) => table.otherwise.is_some(),
        Node::Fusion(fusion) => may_be_retyped(&fusion.called),
        Node::Method(method) => !among(INFERRED_RESULTS, &method.name.to_string()),
        Node::Call(_, arguments) => !arguments.is_empty(),
        Node::Closure { .. } | Node::Invoke(..) | Node::Clone(_) => true,
        _ => matches!(value.kind, Kind::Iterator(_) | Kind::Closure),
    }
}
