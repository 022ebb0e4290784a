//! Expressions that compute a value: operators, literals and conversions.

use super::places::member;
use super::{Differentiator, Value};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Arithmetic, Expr, Node, Shape, Template};
use crate::typed::names::{member_key, shadow};
use crate::typed::steps::{Argument, Callee, Code, Form, Register, Selector, Step, Writes};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr as E, Member};

impl Differentiator<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let is_observed = std::mem::take(&mut self.is_observed);
        if !self.is_active(expr) {
            return Value::constant(verbatim(expr));
        }
        let span = expr.span;
        match &expr.node {
            Node::Variable(_) | Node::Field(..) | Node::Index(..) | Node::Deref(_) => {
                let place = self.place(expr, false);
                self.read(&place)
            }
            Node::Borrow { place, is_exclusive } => self.borrow(place, *is_exclusive, span),
            Node::Observe(operands, template) => {
                let operands = self.operands(&Vec::from_iter(operands), true);
                self.bound(Value::constant(template(&codes(&operands))), span)
            }
            Node::Range(ends, template) => {
                let ends = self.operands(&Vec::from_iter(ends), false);
                ends.iter().for_each(|end| self.require_inactive(end.register, span));
                Value::constant(template(&codes(&ends)))
            }
            Node::Arithmetic(operator, left, right) => {
                self.arithmetic(expr, operator, left, right.as_deref(), is_observed)
            }
            Node::Assign { place, operator, value } => {
                self.assign(place, operator.as_ref(), value, span);
                Value::constant(quote!(()))
            }
            Node::Cast(operand, ty) => {
                let operand = self.value(operand);
                let code = &operand.code;
                let cast = quote!((#code as #ty));
                if expr.kind.is_inert() {
                    Value::constant(cast)
                } else {
                    self.converted(operand, cast, expr)
                }
            }
            Node::Convert(operand, template) => {
                let operand = self.value(operand);
                let code = template(std::slice::from_ref(&operand.code));
                self.converted(operand, code, expr)
            }
            Node::Clone(original) => {
                let place = self.place(original, false);
                let Value { code, register } = self.read(&place);
                let register =
                    register.map(|whole| self.select(whole, &["Pointee", "Cloned"], span));
                self.bound(Value { code: code!(span => #code.clone()), register }, span)
            }
            Node::List(parts, template) => self.list(expr, parts, template),
            Node::Repeat(item, len, template) => self.repeat(expr, [item, len], template),
            Node::Build { shape, fields, base, .. } => {
                self.build(expr, shape, fields, base.as_deref())
            }
            Node::Call(path, arguments) => self.call(expr, path, arguments, is_observed),
            Node::Method(method) => self.method(expr, method, is_observed),
            Node::Invoke(callee, arguments) => self.invoke(expr, callee, arguments),
            Node::Block(block) => self.block(expr, block),
            Node::If(condition, then, otherwise) => {
                self.branch(expr, condition, then, otherwise.as_deref())
            }
            Node::Match(scrutinee, arms) => self.choice(expr, scrutinee, arms),
            Node::Loop(label, body) => self.endless(expr, *label, body),
            Node::For(counted) => self.counted(expr, counted),
            Node::Break(label, value) => self.exit(*label, value.as_deref(), span),
            Node::Continue(label) => self.next_turn(*label),
            Node::Try(label, operand) => self.attempt(*label, operand, span),
            Node::Unsupported(what) => self.refuse(span, what),
            Node::Closure { .. } => self.refuse(span, "a closure that is stored or returned"),
            Node::Operator { .. } => self.refuse(span, "a nested operator"),
            _ => self.refuse(span, "this expression"),
        }
    }

    /// The value in a variable of its own.
    pub(super) fn bound(&mut self, value: Value, span: Span) -> Value {
        let (name, code) = (self.temporary(span), value.code);
        self.plain(quote!(let mut #name = #code;));
        Value { code: quote!(#name), register: value.register.map(|own| self.snapshot(own, span)) }
    }

    /// A register that keeps this one's present shadow.
    pub(super) fn snapshot(&mut self, register: Register, span: Span) -> Register {
        if self.changing.contains(&register) {
            self.select(register, &["Whole"], span)
        } else {
            register
        }
    }

    /// The value as code that may be evaluated twice.
    pub(super) fn repeatable(&mut self, value: Value, span: Span) -> Value {
        let is_simple = |token| match token {
            proc_macro2::TokenTree::Group(_) => false,
            proc_macro2::TokenTree::Punct(mark) => ".:&*-".contains(mark.as_char()),
            _ => true,
        };
        let mut tokens = value.code.clone();
        while let [proc_macro2::TokenTree::Group(group)] = &Vec::from_iter(tokens.clone())[..]
            && group.delimiter() == proc_macro2::Delimiter::Parenthesis
        {
            tokens = group.stream();
        }
        if tokens.into_iter().all(is_simple) { value } else { self.bound(value, span) }
    }

    /// Evaluates in order. An operand is left in place unless a later one's steps could overtake it.
    pub(super) fn operands(&mut self, exprs: &[&Expr], is_observed: bool) -> Vec<Value> {
        let evaluate = |(index, expr): (usize, &&Expr)| {
            self.is_observed = is_observed;
            self.operand(expr, &exprs[index + 1..])
        };
        exprs.iter().enumerate().map(evaluate).collect()
    }

    pub(super) fn operand(&mut self, expr: &Expr, later: &[&Expr]) -> Value {
        let value = self.value(expr);
        let is_changed = |other: &&Expr| match other.node {
            Node::Closure { .. } => false,
            _ => !other.uses.changes().is_disjoint(&expr.uses.names) && self.is_active(other),
        };
        let is_computed = |other: &&Expr| self.is_active(other) && !is_lookup(other);
        let has_effects = !is_lookup(expr) && !self.is_active(expr);
        if later.iter().any(is_changed) || has_effects && later.iter().any(is_computed) {
            self.bound(value, expr.span)
        } else {
            value
        }
    }

    fn arithmetic(
        &mut self,
        expr: &Expr,
        operator: &Arithmetic,
        left: &Expr,
        right: Option<&Expr>,
        is_observed: bool,
    ) -> Value {
        let (span, token) = (expr.span, &operator.token);
        let operands = self.operands(&Vec::from_iter([left].into_iter().chain(right)), is_observed);
        let mut operands =
            Vec::from_iter(operands.into_iter().map(|value| self.repeatable(value, span)));
        if is_observed
            || expr.kind.is_inert()
            || operands.iter().all(|value| value.register.is_none())
        {
            let code = match &codes(&operands)[..] {
                [left, right] => quote!(#left #token #right),
                only => quote!(#token #(#only)*),
            };
            return self.bound(Value::constant(code), span);
        }
        let form = if right.is_some() { Form::Binary } else { Form::Unary };
        operands.resize(2, Value::constant(quote!(())));
        let on_floats = expr.kind == Kind::Float;
        let callee =
            Callee::Operator { name: operator.name, token: token.clone(), form, on_floats };
        self.finish_call(callee, operands.into_iter().map(Argument::from).collect(), false, span)
    }

    fn assign(&mut self, target: &Expr, operator: Option<&Arithmetic>, source: &Expr, span: Span) {
        let value = self.operand(source, &[target]);
        let is_aliased = !source.uses.names.is_disjoint(&target.uses.names);
        let value = match operator {
            Some(_) if is_aliased && source.is_place() => self.bound(value, span),
            Some(_) => self.repeatable(value, span),
            None => value,
        };
        let place = self.place(target, true);
        let (code, given) = (place.code.clone(), value.code.clone());
        let token = operator.map_or(quote!(=), |operator| operator.token.clone());
        let mut opened = Vec::new();
        let Some(part) = self.open_place(&place, &Writes::Surely, &mut opened) else {
            self.require_inactive(value.register, span);
            return self.plain(quote!(#code #token #given;));
        };
        if let Some(operator) = operator {
            let on_floats = target.kind == Kind::Float && source.kind.is_float_operand();
            let callee =
                Callee::Operator { name: operator.name, token, form: Form::Compound, on_floats };
            let left = Argument { code: Code::Plain(code), register: Some(part), is_updated: true };
            self.finish_call(callee, vec![left, value.into()], false, span);
        } else {
            self.plain(quote!(#code = #given;));
            self.steps.push(Step::Assign { to: part, from: value.register, span });
        }
        self.close(opened);
    }

    /// `converted` is the code of a conversion of `operand`.
    fn converted(&mut self, operand: Value, converted: TokenStream, expr: &Expr) -> Value {
        let (span, code) = (expr.span, self.bound(Value::constant(converted), expr.span).code);
        let Some(given) = operand.register else { return Value::constant(code) };
        let (from, own, original) =
            (self.select(given, &["Pointee", "Cloned"], span), shadow(given), operand.code);
        let to = self.declare_like(&code, &expr.kind, false, span);
        self.steps.push(Step::Assign { to, from: Some(from), span });
        if !self.is_rule {
            self.check(&code!(span => __ty::require_faithful(#own, &#original, &#code);), span);
        }
        Value { code, register: Some(to) }
    }

    fn list(&mut self, expr: &Expr, parts: &[Expr], template: &Template) -> Value {
        let parts = self.operands(&Vec::from_iter(parts), false);
        let code = template(&codes(&parts));
        let is_error = matches!(bare(expr.source), E::Call(call) if call.func.to_token_stream().to_string() == "Err");
        if is_error {
            parts.iter().for_each(|part| self.require_inactive(part.register, expr.span));
            return self.bound(Value::constant(code), expr.span);
        }
        if matches!(bare(expr.source), E::Macro(_)) && expr.kind.element().is_none() {
            return self.refuse(expr.span, "this macro");
        }
        self.tuple(code, &parts, expr.span)
    }

    /// A value whose parts are these, by position.
    pub(super) fn tuple(&mut self, code: TokenStream, parts: &[Value], span: Span) -> Value {
        let len = parts.len();
        let keyed = parts.iter().enumerate().map(|(index, part)| {
            let index = Literal::usize_unsuffixed(index);
            (quote!(__ty::At { position: __ty::Member::<0, #index>, len: #len }), part.register)
        });
        self.aggregate(code, None, keyed.collect(), span)
    }

    fn aggregate(
        &mut self,
        code: TokenStream,
        base: Option<Register>,
        parts: Vec<(TokenStream, Option<Register>)>,
        span: Span,
    ) -> Value {
        let code = self.bound(Value::constant(code), span).code;
        if base.is_none() && parts.iter().all(|part| part.1.is_none()) {
            return Value::constant(code);
        }
        let whole = self.declare_like(&code, &Kind::Unknown, false, span);
        self.steps.extend(base.map(|_| Step::Assign { to: whole, from: base, span }));
        for (key, from) in parts.into_iter().filter(|part| base.is_some() || part.1.is_some()) {
            let part = self.open(whole, Selector::Key(key), Some(Writes::Surely), span);
            self.steps.extend([Step::Assign { to: part, from, span }, Step::Close { part, whole }]);
        }
        Value { code, register: Some(whole) }
    }

    fn repeat(&mut self, expr: &Expr, parts: [&Expr; 2], template: &Template) -> Value {
        let (span, parts) = (expr.span, self.operands(&parts, false));
        let code = self.bound(Value::constant(template(&codes(&parts))), span).code;
        let key = match bare(expr.source) {
            E::Repeat(_) => code!(span => __ty::Repeated::like(&#code)),
            _ => code!(span => __ty::Filled(#code.len())),
        };
        let register = parts[0].register.map(|register| {
            // The item gets its type's own shape first, in case it is a constant's.
            let item = self.declare_like(&quote!(#code[0]), &Kind::Unknown, false, span);
            self.steps.push(Step::Assign { to: item, from: Some(register), span });
            self.open(item, Selector::Key(key), None, span)
        });
        Value { code, register }
    }

    fn build(
        &mut self,
        expr: &Expr,
        shape: &Shape,
        fields: &[(Member, Expr)],
        base: Option<&Expr>,
    ) -> Value {
        let exprs = Vec::from_iter(fields.iter().map(|field| &field.1).chain(base));
        let mut values = self.operands(&exprs, false);
        let base = base.and_then(|_| values.pop());
        let (members, parts) = (fields.iter().map(|field| &field.0), codes(&values));
        let (path, code) = match shape {
            Shape::Positional(path) => (&path.path, quote!(#path(#(#parts),*))),
            Shape::Named(literal) => {
                let (path, rest) = (&literal.path, base.iter().map(|base| &base.code));
                (path, quote!(#path { #(#members: #parts,)* #(..#rest)* }))
            }
        };
        let name = path.segments.last().map(|last| last.ident.unraw().to_string());
        let keyed = fields.iter().zip(&values).map(|((name_of_field, _), value)| {
            (member(name.as_deref(), &member_key(name_of_field)), value.register)
        });
        let built =
            self.aggregate(code, base.and_then(|base| base.register), keyed.collect(), expr.span);
        // A function with a capital looks like a variant, but is no pattern.
        if let (Shape::Positional(path), Some(_)) = (shape, built.register) {
            let code = &built.code;
            self.check(&quote!(if let #path(..) = #code {}), expr.span);
        }
        built
    }
}

impl From<Value> for Argument {
    fn from(value: Value) -> Argument {
        Argument { code: Code::Plain(value.code), register: value.register, is_updated: false }
    }
}

pub fn codes(values: &[Value]) -> Vec<TokenStream> {
    values.iter().map(|value| value.code.clone()).collect()
}

/// The user's code, safe to put inside any other.
pub fn verbatim(expr: &Expr) -> TokenStream {
    match expr.source {
        E::Lit(_)
        | E::Path(_)
        | E::Field(_)
        | E::Paren(_)
        | E::Call(_)
        | E::MethodCall(_)
        | E::Index(_) => expr.source.to_token_stream(),
        source => quote::quote_spanned!(crate::names::hidden(expr.span)=> (#source)),
    }
}

/// Whether evaluating it has no effect.
fn is_lookup(expr: &Expr) -> bool {
    match &expr.node {
        Node::Constant | Node::Variable(_) | Node::Closure { .. } => true,
        Node::Field(base, _) | Node::Deref(base) | Node::Borrow { place: base, .. } => {
            is_lookup(base)
        }
        Node::Index(base, index) => is_lookup(base) && is_lookup(index),
        _ => false,
    }
}

pub fn bare(source: &E) -> &E {
    match source {
        E::Paren(inner) => bare(&inner.expr),
        E::Group(inner) => bare(&inner.expr),
        _ => source,
    }
}

/// The value of an integer's literal.
pub fn integer(source: &E) -> Option<usize> {
    let E::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) = bare(source) else { return None };
    number.base10_parse().ok()
}
