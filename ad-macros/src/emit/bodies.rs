//! Bodies that run in a context of their own: those of nested operators, parallel loops and
//! streaming sums.
//!
//! Each becomes a function of what it captures, which it may only read, and of one argument.

use super::hints::Hint;
use super::places::Place;
use super::reads::Reading;
use super::registers::{Form, Register, call, list};
use super::values::has_index;
use super::{Emitter, Flow, Value, refusals};
use crate::analysis::live::Live;
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::{code, inlining};
use crate::operator::{Operator, Sweep, detached, matrix, with_one_result};
use crate::tree::{self, Expr, Function, Node, Uses, Var, Variable};
use crate::vocabulary::{BORROWERS, among};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

/// A body that has been emitted.
struct Body {
    code: TokenStream,
    /// The shadows of its captures.
    registers: Vec<Option<Register>>,
    /// Whether any capture is active.
    captures: Witness,
    result: Flow,
}

impl Emitter<'_> {
    /// `bind` gets the shadow of the argument. `what` names the body in errors. Its shadows are typed if
    /// there is a `Late` for its `result`.
    fn body(
        &mut self,
        function: &Function,
        (what, span): (&str, Span),
        result: Option<Ident>,
        bind: impl FnOnce(&mut Self, Register),
    ) -> Body {
        let captured = self.captured(function);
        let outer: Vec<_> = captured.iter().map(|variable| self.states[variable].clone()).collect();
        let capture = |&variable: &Var| {
            if result.is_some() { self.typed_capture(variable) } else { self.capture(variable) }
        };
        let registers = captured.iter().map(capture).collect();
        let enter = |this: &mut Self, shadows: &[Register]| {
            for ((&variable, &register), state) in captured.iter().zip(shadows).zip(&outer) {
                this.declare(
                    variable,
                    Some(register),
                    Flow { activity: state.version, sink: None },
                );
            }
            bind(this, shadows[captured.len()]);
        };
        let (code, result) = match result {
            Some(_) => self.varying_function(
                function,
                (&vec![Form::Typed; captured.len() + 1], result),
                enter,
            ),
            None => self.function(function, &captured, enter),
        };
        for (&variable, state) in captured.iter().zip(&outer) {
            let name = self.variables[variable].name.to_string();
            let is_called = tree::any(
                &function.body,
                &|part| matches!(&part.node, Node::Invoke(callee, _) if callee.root() == Some(variable)),
            );
            let kind = self.variables[variable].kind.peeled();
            if is_called || matches!(kind, Kind::Closure | Kind::Iterator(_)) {
                self.circuit
                    .refuse(self.circuit.always, refusals::nested_closure(what, &name, span));
            }
            let written = self.states[&variable].version;
            self.circuit.refuse_unless(
                written,
                state.version,
                refusals::nested_write(what, &name, span),
            );
            self.states.insert(variable, state.clone());
        }
        let captures = self.circuit.any(outer.iter().map(|state| state.version));
        Body { code, registers, captures, result }
    }

    pub(super) fn nested(
        &mut self,
        expr: &Expr,
        (operator, sweep): (Operator, Option<Sweep>),
        function: &Function,
        operands: &[Expr],
    ) -> Value {
        let (span, mut values) = (expr.span, self.operands(&Vec::from_iter(operands), false));
        let point = self.name("t", span);
        let (ty, code) = (function.parameters[0].ty.into_iter(), &values[0].code);
        self.forward(quote!(let #point #(: #ty)* = #code;));
        values[0].code = quote!(#point);

        let is_typed = sweep.is_none()
            && matches!(operator, Operator::Derivative | Operator::Jvp | Operator::Gradient);
        let (ty, hint) =
            self.result_hint(&if is_typed { Kind::Unknown } else { Kind::Float }, span);
        let Body { code: inner, mut registers, captures, .. } =
            self.body(function, ("a nested operator's body", span), ty, |this, shadow| {
                this.parameters(function, &[quote!(#point)], &[shadow]);
            });
        let active =
            self.circuit.any(values.iter().map(|value| value.flow.activity).chain([captures]));
        let name = match sweep {
            Some(Sweep::Reverse) => format_ident!("by_rows"),
            _ if operator.is_jacobian() => format_ident!("by_columns"),
            _ if matches!(operator, Operator::Derivative | Operator::Jvp)
                && (operator == Operator::Derivative || is_copied(&operands[0].kind))
                && self.may_repeat(function) =>
            {
                format_ident!("repeatable_{}", operator.name())
            }
            _ => format_ident!("{}", operator.name()),
        };
        let (inner, count) =
            (with_one_result(operator, inner, function.body.span), registers.len() + 1);
        if is_typed {
            let (inline, codes, hint, all) =
                (inlining(true), values.iter().map(|value| &value.code), hint.code, count + 1);
            let body = code!(span => #inline |#point, __inputs| {
                let __call = __inputs.call;
                __inputs.conclude(#inner)
            });
            let run = code!(span =>
                __rt::ShapedNest::<_, _, _, _, _, #all, #count>::new(__given, __rt::agreed(#hint))
                    .#name(#(#codes,)* #body)
            );
            let (value, result) =
                self.shaped_nest(&run, registers, operands.iter().zip(&values), span);
            let flow = Flow { activity: self.typed([active], &value, expr), sink: None };
            return Value { code: quote!(#value), shadow: Some(result), flow };
        }
        registers.extend(self.all_erased(values.iter().map(|value| value.shadow), span));
        registers.resize(count + 1, None);
        let (inline, inner) = (inlining(true), detached(&point, &inner, span));
        let (codes, call) = (values.iter().map(|value| &value.code), call(&registers, span));
        let mut code =
            code!(span => __rt::Nest::<_, _, #count>::new(#call).#name(#(#codes,)* #inline #inner));
        if operator.is_jacobian() {
            let slopes = code!(span => { let (__pair, __rest) = #code; __traces = __rest; __pair });
            let (result, has_value) =
                (matrix(operator, &point, &slopes, span), operator == Operator::ValueAndJacobian);
            code = code!(span => { let __traces; let __result = #result; __traces.outcome(__result, #has_value) });
        }
        let (value, result) = self.outcome(&code, &registers, span);
        let flow = Flow { activity: self.typed([active], &value, expr), sink: None };
        Value { code: quote!(#value), shadow: Some(result), flow }
    }

    /// Emits `run`, whose call is `__given`. That has the direction, the captures and then the point.
    fn shaped_nest<'e>(
        &mut self,
        run: &TokenStream,
        captures: Vec<Option<Register>>,
        operands: impl Iterator<Item = (&'e Expr<'e>, &'e Value)>,
        span: Span,
    ) -> (Ident, Register) {
        let mut agreed = Vec::from_iter(operands.map(|(expr, value)| {
            let hint = self.hint(&Kind::Unknown, |this| this.type_of_value(&value.code, expr)).code;
            (value.shadow, Hint::of(quote!(__rt::agreed(#hint))))
        }));
        agreed.resize(2, (None, Hint::of(quote!(__rt::BLANK))));
        let [point, direction] = [0, 1].map(|index| {
            Some(self.reshaped(agreed[index].0, &agreed[index].1, Live::ALWAYS, span))
        });
        let arguments = Vec::from_iter([direction].into_iter().chain(captures).chain([point]));
        let (ty, Hint { code: hint, form }) = self.result_hint(&Kind::Unknown, span);
        let (value, result, pullback) =
            (self.name("t", span), self.register(form, Live::ALWAYS), self.name("p", span));
        let (shadow, shadows) = (result.shadow(), list(&arguments, span));
        self.forward(code!(span =>
            let __given = __cx.typed_call::<__rt::Yes, _, _>(#hint, #shadows);
            let (mut #value, #shadow, #pullback) = #run;
        ));
        self.learn(ty, &value);
        self.give(&pullback, result, &arguments);
        (value, result)
    }

    /// Whether the body is sure to change nothing around it, and to move nothing from there.
    fn may_repeat(&self, Function { body, first_variable, .. }: &Function) -> bool {
        let is_outside =
            |variable: &Var| variable < first_variable || self.variables[*variable].is_capture;
        let is_owned = |place: &Expr| {
            place
                .root()
                .is_some_and(|root| is_outside(&root) && !is_copied(&self.variables[root].kind))
        };
        // Each use of such a variable is the root of a place, and none of those may be moved.
        let is_kept = |part: &Expr| match &part.node {
            Node::Borrow { place, .. } | Node::Clone(place) | Node::Index(place, _) => {
                is_owned(place) && !has_index(place)
            }
            Node::Method(method) => {
                let name = method.name.to_string();
                among(BORROWERS, &name)
                    && is_owned(&method.receiver)
                    && !has_index(&method.receiver)
            }
            _ => false,
        };
        let uses =
            tree::count(body, |part| matches!(part.node, Node::Variable(_)) && is_owned(part));
        !body.uses.changes().iter().any(is_outside)
            && !tree::any(body, &|part| matches!(part.node, Node::Unsupported(_)))
            && uses == tree::count(body, is_kept)
    }

    pub(super) fn each(
        &mut self,
        expr: &Expr,
        name: &Ident,
        items: &Expr,
        function: &Function,
    ) -> Value {
        let (span, items) = (expr.span, self.operand(items, &Uses::default()));
        let (item, parameter) = (self.name("t", span), &function.parameters[0]);
        let Body { code, mut registers, result, .. } = self.body(
            function,
            (
                if name == "sum" {
                    "the term of a streaming sum"
                } else {
                    "a parallel loop's body"
                },
                span,
            ),
            None,
            |this, shadow| {
                let ty = this.type_of(&item, span);
                let activity =
                    this.circuit.gated([items.flow.activity], [quote!(#ty.probe().may_carry())]);
                let flow = Flow { activity, ..items.flow };
                this.bind_value(
                    &parameter.pattern,
                    Value { code: quote!(#item), shadow: Some(shadow), flow },
                );
            },
        );
        registers.push(self.erased(items.shadow, span));
        let (iterator, call, ty) = (&items.code, call(&registers, span), parameter.ty.into_iter());
        let code = if name == "sum" {
            let own = self.type_of(iterator, span);
            let lost = self.circuit.gated([items.flow.activity], [quote!(#own.probe().carries())]);
            self.circuit.refuse(lost, refusals::iteration(span));
            let body = detached(&quote!(#item #(: #ty)*), &code, span);
            code!(span => __rt::Stream::new(#call).sum(#iterator, #body))
        } else {
            code!(span => __rt::Fork::new(#call).#name(#iterator, |#item #(: #ty)*, __call| #code))
        };
        let (value, shadow) = self.outcome(&code, &registers, span);
        Value { code: quote!(#value), shadow: Some(shadow), flow: result }
    }

    /// The shadow of a variable, as a `&` to it would have it.
    pub(super) fn capture(&mut self, variable: Var) -> Option<Register> {
        let register = self.lend_whole(variable, Hint::any());
        self.erased(register, self.variables[variable].name.span())
    }

    /// The same, in the shape that a closure would get it in.
    fn typed_capture(&mut self, variable: Var) -> Option<Register> {
        let Variable { name, kind, .. } = &self.variables[variable];
        let hint = self.hint(kind.peeled(), |this| this.type_of_variable(variable, name.span()));
        let register = self.lend_whole(variable, hint.clone());
        Some(self.offered(register, &hint, name.span()))
    }

    fn lend_whole(&mut self, variable: Var, hint: Hint) -> Option<Register> {
        let name = &self.variables[variable].name;
        let mut place = Place::of_value(&self.constant(name), name.span());
        place.root = Some(self.states[&variable].storage.clone());
        self.fetch(&place, Reading::eager(hint, quote!(lend())))
    }
}

fn is_copied(kind: &Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Integer | Kind::Shared(_))
}
