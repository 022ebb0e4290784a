//! Closures.
//!
//! A closure becomes its own derivative, which takes a `Call` after its arguments. What it captures
//! is moved to slots first, so the closure itself has no shadow and its callers need none for it.

use super::calls::Pending;
use super::patterns::Parts;
use super::{Differentiator, Frame, State, Value};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Function, Method, Node, Pattern};
use crate::typed::steps::{
    Argument, Body, Callee, Closure, Code, Head, Selector, Step, Table, Writes,
};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ExprPath, Ident};

impl Differentiator<'_> {
    /// Whether a call of the closure may give it active arguments.
    pub(super) fn is_given_derivatives(&self, function: &Function) -> bool {
        let mut variables =
            function.parameters.iter().flat_map(|parameter| parameter.pattern.variables());
        variables.any(|variable| self.tracked.contains(&variable))
    }

    fn closure(&mut self, expr: &Expr) -> Option<Closure> {
        let Node::Closure { function, source } = &expr.node else { return None };
        let (span, is_move, outer) = (expr.span, source.capture.is_some(), self.states.clone());
        // A closure's backward sweep is not inside that of the table around it.
        let (mut imports, row_numbers) = (Vec::new(), std::mem::take(&mut self.row_numbers));
        for &variable in &expr.uses.names {
            let Some(state) = outer.get(&variable).filter(|state| !state.is_closure) else {
                continue;
            };
            if is_move && self.variables[variable].is_mutable && state.is_homed {
                self.refuse(
                    span,
                    "a `move` closure that takes a variable which is borrowed mutably",
                );
            }
            let from = if state.is_homed {
                state.register
            } else {
                self.select(state.register, &["Home"], span)
            };
            let to = self.fresh();
            imports.push(Step::Import { to, from });
            self.states.insert(variable, State { register: to, is_homed: true, ..*state });
        }
        let names = Vec::from_iter(function.parameters.iter().map(|_| self.temporary(span)));
        let incoming = Vec::from_iter(names.iter().map(|_| self.fresh()));
        let mut body = self.inner_body(function, false, |this| {
            this.steps.extend(imports);
            for ((parameter, name), &given) in function.parameters.iter().zip(&names).zip(&incoming)
            {
                this.pin(given, name, span);
                this.bind(
                    &parameter.pattern,
                    None,
                    Parts::One(Value { code: quote!(#name), register: Some(given) }),
                );
            }
        });
        (body.incoming, self.states, self.row_numbers) = (incoming, outer, row_numbers);
        let types = function.parameters.iter().map(|parameter| parameter.ty.into_iter());
        let parameters =
            names.iter().zip(types).map(|(name, ty)| quote!(#name #(: #ty)*)).collect();
        Some(Closure { is_move, parameters, body })
    }

    /// The body of a closure in the output. `bind` adds the steps of its parameters.
    fn inner_body(
        &mut self,
        function: &Function,
        is_row: bool,
        bind: impl FnOnce(&mut Self),
    ) -> Body {
        // A table may be empty, which could end a recursion. But an array's length is a constant, and
        // recursion on that has an end of its own.
        let is_conditional = is_row && self.frame.is_conditional;
        let own =
            Frame { first_variable: function.first_variable, is_conditional, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, own);
        let (steps, (value, result)) = self.nested(|this| {
            bind(this);
            let shape = (function.body.kind == Kind::Float).then(|| quote!(__ty::Float));
            this.function_body(function, shape, !is_row)
        });
        let Frame { conditional_calls, .. } = std::mem::replace(&mut self.frame, outer);
        Body { incoming: Vec::new(), result, value, steps, conditional_calls }
    }

    fn name_closure(&mut self, pattern: &Pattern) {
        let state = State { is_closure: true, ..State::of(self.declare(quote!(__ty::Nil), true)) };
        self.states.extend(pattern.simple().map(|variable| (variable, state)));
    }

    pub(super) fn local_closure(&mut self, pattern: &Pattern, expr: &Expr) {
        let step = self
            .closure(expr)
            .map(|closure| Step::Closure { pattern: pattern.source.to_token_stream(), closure });
        self.steps.extend(step);
        self.name_closure(pattern);
    }

    pub(super) fn closure_parameter(&mut self, pattern: &Pattern, argument: &TokenStream) {
        self.parameter(pattern, Value::constant(argument));
        self.name_closure(pattern);
    }

    /// The argument's code, if it is a closure or a reference to one.
    pub(super) fn closure_argument(&mut self, expr: &Expr) -> Option<Code> {
        match &expr.node {
            Node::Closure { .. } => self.closure(expr).map(Code::Closure),
            Node::Borrow { place, .. } => self.closure_argument(place),
            Node::Variable(index)
                if self.states.get(index).is_some_and(|state| state.is_closure) =>
            {
                let (variable, name) = (&self.variables[*index], expr.source);
                let is_exclusive = variable.is_mutable || variable.kind.is_exclusive();
                Some(Code::ClosureName(match (variable.kind == Kind::Closure, is_exclusive) {
                    (true, true) => quote!(&mut #name),
                    (true, false) => quote!(&#name),
                    (false, _) => quote!(#name),
                }))
            }
            _ => None,
        }
    }

    pub(super) fn invoke(&mut self, expr: &Expr, callee: &Expr, exprs: &[Expr]) -> Value {
        let span = expr.span;
        if !matches!(callee.node, Node::Variable(index) if self.states.get(&index).is_some_and(|state| state.is_closure))
        {
            return self.refuse(span, "a call of this value");
        }
        let (pending, mut opened) = (self.arguments(exprs, false), Vec::new());
        let exclusive = Vec::from_iter(
            pending.iter().map(|argument| matches!(argument, Pending::Exclusive(..))),
        );
        let mut arguments = Vec::new();
        // A closure is not generic, so each shadow is given the very type that it takes.
        for (Argument { code, register: from, .. }, is_exclusive) in
            self.ready(pending, &mut opened).into_iter().zip(exclusive)
        {
            let register = match from.filter(|_| is_exclusive) {
                Some(place) => [quote!(__ty::Convert::KEY), quote!(__ty::Home)].into_iter().fold(
                    place,
                    |whole, key| {
                        let part = self.open(whole, Selector::Key(key), Some(Writes::Surely), span);
                        opened.push((whole, String::new(), part));
                        part
                    },
                ),
                None => {
                    let to = self.declare(quote!(_), true);
                    self.steps.push(Step::Assign { to, from, span });
                    to
                }
            };
            arguments.push(Argument { code, register: Some(register), is_updated: is_exclusive });
        }
        let value = self.finish_call(
            Callee::Closure(callee.source.to_token_stream()),
            arguments,
            false,
            span,
        );
        self.close(opened);
        value
    }

    /// The value of a closure's body, written out in place with these arguments.
    pub(super) fn inlined(&mut self, function: &Function, arguments: Vec<Parts>) -> Value {
        let (span, label) = (function.body.span, function.label);
        let head = Head::Body(label, function.result.map(ToTokens::to_token_stream));
        let kind =
            if function.body.uses.exits.is_empty() { &function.body.kind } else { &Kind::Unknown };
        self.join(Some(label), head, kind, span, |this| {
            let body = |this: &mut Self| {
                for (parameter, argument) in function.parameters.iter().zip(arguments) {
                    this.bind(&parameter.pattern, parameter.ty, argument);
                }
                this.inner_value(&function.body)
            };
            vec![this.arm(body, span)]
        })
    }

    pub(super) fn array_from_fn(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        arguments: &[Expr],
    ) -> Option<Value> {
        let names =
            Vec::from_iter(path.path.segments.iter().map(|segment| segment.ident.to_string()));
        let [Expr { node: Node::Closure { function, .. }, .. }] = arguments else { return None };
        names.ends_with(&["array".into(), "from_fn".into()]).then_some(())?;
        let (span, mut bare) = (expr.span, path.clone());
        bare.path.segments.last_mut()?.arguments = syn::PathArguments::None;
        let (turn, index) = (self.temporary(span), function.parameters.first()?.pattern.simple());
        let index = index.filter(|&variable| !self.variables[variable].is_mutable);
        self.row_numbers.extend(index.map(|variable| (variable, turn.clone())));
        let value = self.table(function, Value::constant(quote!(__ty::indices())), turn, span);
        let (code, pinned) = (&value.code, quote!(::<(), 0, fn(usize)>));
        self.check(
            &code!(span =>
                __ty::same(&#bare #pinned, &::core::array::from_fn #pinned);
                __ty::same(&#code, &#path(|_| __ty::never()));
            ),
            span,
        );
        Some(value)
    }

    /// `map` on an array or an `Option`. An iterator's is part of a chain, and never comes here.
    pub(super) fn map(&mut self, expr: &Expr, method: &Method) -> Option<Value> {
        let [Expr { node: Node::Closure { function, .. }, .. }] = &method.arguments[..] else {
            return None;
        };
        (method.name == "map" && function.parameters.len() == 1).then_some(())?;
        let source = self.value(&method.receiver);
        let source = self.bound(source, expr.span);
        let turn = self.temporary(expr.span);
        Some(self.table(function, source, turn, expr.span))
    }

    fn table(&mut self, function: &Function, source: Value, turn: Ident, span: Span) -> Value {
        let [value, item]: [Ident; 2] = std::array::from_fn(|_| self.temporary(span));
        let walk = source.register.map(|whole| (whole, self.walk(whole, &quote!(0), span)));
        let mut row = self.inner_body(function, true, |this| {
            let register =
                walk.as_ref().map(|(whole, walk)| this.item(*whole, walk, quote!(#turn)));
            let parameter = &function.parameters[0];
            this.bind(
                &parameter.pattern,
                parameter.ty,
                Parts::One(Value { code: quote!(#item), register }),
            );
        });
        self.frame.conditional_calls.append(&mut row.conditional_calls);
        let (result, code) = (self.fresh(), quote!(#value));
        let kept = Vec::from_iter(walk.map(|(_, walk)| walk));
        self.steps.push(Step::Table(Table {
            value,
            result,
            source: source.code,
            turn,
            item,
            kept,
            row,
            span,
        }));
        Value { code, register: Some(result) }
    }
}
