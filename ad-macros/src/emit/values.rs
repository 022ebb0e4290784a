//! Operators, assignments and literals.

use super::places::{Place, field_step};
use super::sweeps::Register;
use super::{Emitter, Flow, Value, dead, refusals, shadow};
use crate::kind::Kind;
use crate::names::{code, inner_flag};
use crate::tree::{Arithmetic, Expr, Node, Shape, Template, Uses};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Member, Type};

impl Emitter<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        self.value_as(expr, None)
    }

    /// A value that is only looked at. Calls without a derivative may read active values for it.
    pub(super) fn observed(&mut self, expr: &Expr) -> Value {
        self.is_observed = true;
        self.value(expr)
    }

    /// `ty` is the type that branches are coerced to.
    pub(super) fn value_as(&mut self, expr: &Expr, ty: Option<&Type>) -> Value {
        let (is_observed, keeps_type) =
            (std::mem::take(&mut self.is_observed), std::mem::take(&mut self.keeps_type));
        if !self.is_active(expr) {
            return self.as_written(expr);
        }
        if !self.has_steps(expr) || is_observed && expr.is_unknown_macro() {
            return self.only_reading(expr);
        }
        let value = self.active_value(expr, ty, is_observed);
        if !keeps_type && !is_observed {
            self.refuse_own_deref(&value, expr);
        }
        if !is_observed {
            self.refuse_failure(&value, expr);
        }
        value
    }

    pub(super) fn as_written(&mut self, expr: &Expr) -> Value {
        let code = self.verbatim(expr.source);
        self.constant(code)
    }

    fn active_value(&mut self, expr: &Expr, ty: Option<&Type>, is_observed: bool) -> Value {
        let span = expr.span;
        match &expr.node {
            Node::Constant | Node::Solver(_) | Node::FunctionName(_) => self.constant(expr.source),
            Node::Variable(_) | Node::Field(..) | Node::Index(..) | Node::Deref(_) => {
                self.read(expr)
            }
            Node::Borrow { place, is_exclusive: false } => self.borrow(place, ty, span),
            Node::Borrow { place, is_exclusive: true } => self.borrow_mut(place, span),
            Node::Observe(operands, template) => {
                let operands = codes(&self.operands(&Vec::from_iter(operands), true));
                let watched =
                    operands.clone().try_into().ok().and_then(|pair| self.watched(span, pair));
                self.constant(template(&watched.map_or(operands, Vec::from)))
            }
            Node::Range(ends, template) => self.range(expr, ends, template, is_observed),
            Node::Unsupported(what) => self.unsupported(expr, what),
            Node::Arithmetic(operator, left, right) => {
                self.arithmetic(expr, operator, left, right.as_deref(), is_observed)
            }
            Node::Assign { place, operator, value } => {
                self.assign(place, operator.as_ref(), value, span)
            }
            Node::Cast(operand, ty) => self.cast(expr, operand, ty),
            Node::Convert(operand, template) => self.convert(expr, operand, template, ty),
            Node::Clone(original) => self.clone_of(original, span),
            Node::List(parts, template) => {
                self.list(parts, template, ty.filter(|_| expr.kind.element().is_some()), span)
            }
            Node::Repeat(item, len, template) => self.repeat(item, len, template, span),
            Node::Build { shape, fields, base, is_error } => {
                self.build(expr, shape, fields, base.as_deref(), *is_error)
            }
            Node::Call(path, arguments) => self.call(expr, path, arguments, is_observed),
            Node::Invoke(callee, arguments) => self.invoke(expr, callee, arguments),
            Node::Method(method) => self.method(expr, method, is_observed),
            Node::Closure { function, source } => self.closure(expr, function, source, &[], ty),
            Node::Operator { operator, sweep, function, operands } => {
                self.nested(expr, (*operator, *sweep), function, operands)
            }
            Node::Each { name, items, function } => self.each(expr, name, items, function),
            Node::Block(block) => self.statements(block, ty),
            Node::If(condition, then, otherwise) => {
                self.branch(condition, then, otherwise.as_deref(), ty)
            }
            Node::Match(scrutinee, arms) => self.choice(scrutinee, arms, ty),
            Node::Loop(label, body) => self.endless(*label, body, ty),
            Node::For(counted) => self.counted(expr, counted),
            Node::Break(label, value) => self.leave(*label, value.as_deref(), span),
            Node::Continue(label) => self.next_turn(*label),
            Node::Try(label, operand) => self.attempt(expr, *label, operand),
        }
    }

    /// Puts a value in a variable, so that it is evaluated now and can be named again.
    pub(super) fn bound(&mut self, value: Value, span: Span) -> Value {
        if is_temporary(&value.code) {
            return value;
        }
        let (name, code) = (self.name("t", span), &value.code);
        self.forward(quote!(let mut #name = #code;));
        Value { code: name.into_token_stream(), ..value }
    }

    /// Evaluates an operand, which `later` ones follow. A place stays unevaluated if it can, so that
    /// a `&mut` in it is reborrowed and not moved.
    pub(super) fn operand(&mut self, expr: &Expr, later: &Uses) -> Value {
        let mut value = self.value(expr);
        let is_overwritten = !later.changes().is_disjoint(&expr.uses.names);
        if is_overwritten && value.shadow.is_some_and(|register| self.is_variable(register)) {
            value.shadow = Some(self.alias(&shadow(value.shadow), value.shadow));
        }
        let stays = match expr.node {
            Node::Variable(variable) => {
                !is_overwritten || !self.variables[variable].is_mutable || expr.kind.is_exclusive()
            }
            Node::Field(..) | Node::Deref(_) => {
                !is_overwritten && expr.root().is_some() && !has_index(expr)
            }
            Node::Constant => matches!(expr.kind, Kind::Integer | Kind::Inert),
            _ => is_closure(expr),
        };
        if stays { value } else { self.kept(value, expr) }
    }

    pub(super) fn operands(&mut self, exprs: &[&Expr], is_observed: bool) -> Vec<Value> {
        let evaluate = |(index, expr): (usize, &&Expr)| {
            self.is_observed = is_observed;
            self.operand(expr, &effects(&exprs[index + 1..]))
        };
        exprs.iter().enumerate().map(evaluate).collect()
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
        let later = effects(right.as_slice());
        let operand = |(operand, later): (&Expr, Uses)| {
            (self.is_observed, self.keeps_type) = (is_observed, true);
            self.operand(operand, &later)
        };
        let mut operands: Vec<_> = [(left, later)]
            .into_iter()
            .chain(right.map(|right| (right, Uses::default())))
            .map(operand)
            .collect();
        let flow = Flow {
            activity: self.circuit.any(operands.iter().map(|operand| operand.flow.activity)),
            sink: None,
        };
        operands.resize(2, self.constant(quote!(())));
        let (a, b) = (&operands[0].code, &operands[1].code);
        let plain = if right.is_some() { quote!(#a #token #b) } else { quote!(#token #a) };
        if expr.kind == Kind::Integer {
            // The user's span on both ends gives a panic the user's line.
            let right = right.map(|_| quote_spanned!(span=> (#b)));
            return self.constant(match right {
                Some(right) => quote_spanned!(span=> ((#a) #token #right)),
                None => quote!((#plain)),
            });
        }
        let registers = [operands[0].shadow, operands[1].shadow];
        if expr.kind == Kind::Float {
            let value = self.name("t", span);
            self.forward(quote!(let mut #value = #plain;));
            let result = self.primitive(operator, [a, b], registers, span);
            return Value { code: quote!(#value), shadow: Some(result), flow };
        }
        let (value, result, ruled) =
            self.overloaded(operator, [a, b], registers, &plain, flow, false);
        let activity = self.circuit.gated([flow.activity], [ruled]);
        Value {
            code: quote!(#value),
            shadow: Some(result),
            flow: Flow { activity: self.typed([activity], &value, expr), sink: None },
        }
    }

    /// The shadow of an operator on floats.
    fn primitive(
        &mut self,
        operator: &Arithmetic,
        [a, b]: [&TokenStream; 2],
        registers: [Option<Register>; 2],
        span: Span,
    ) -> Register {
        let (name, [left, right]) = (format_ident!("{}", operator.name), registers.map(input));
        self.derive(
            &code!(span => __rt::arithmetic(__rt::op::#name, &#a, #left, &#b, #right)),
            &registers,
            span,
        )
    }

    /// An operator on types that the macro does not know. Returns its `ruled` flag too.
    fn overloaded(
        &mut self,
        operator: &Arithmetic,
        [a, b]: [&TokenStream; 2],
        registers: [Option<Register>; 2],
        plain: &TokenStream,
        flow: Flow,
        is_compound: bool,
    ) -> (syn::Ident, Register, TokenStream) {
        let span = syn::spanned::Spanned::span(&operator.token);
        let (name, [left, right]) = (format_ident!("{}", operator.name), registers.map(input));
        let form = if is_compound { quote!(compound) } else { quote!(binary) };
        let site =
            self.type_of(&code!(span => __rt::site(__rt::op::#name, &#a, &#b).#form()), span);
        let how = code!(span => #site.get().how);
        let derivative = if is_compound {
            // The right side may read the left, as in `*v *= *v`, so it comes before the borrow.
            code!(span => {
                let __operand = #b;
                #site.get().compound(&mut #a, __operand, __cx, (#left, #right))
            })
        } else {
            code!(span => #site.get().binary(#a, #b, __cx, (#left, #right)))
        };
        let (value, result) = self.outcome(
            &super::calls::dispatch(&how, &quote!(), plain, &derivative, span),
            &registers,
            span,
        );
        let unruled = self.circuit.gated([flow.activity], [quote!(__rt::not(#how.ruled))]);
        let name = format!("{}{}", operator.name, if is_compound { "Assign" } else { "" });
        self.circuit.refuse(unruled, refusals::operator(&name, &operator.token.to_string(), span));
        (value, result, quote!(#how.ruled))
    }

    fn assign(
        &mut self,
        target: &Expr,
        operator: Option<&Arithmetic>,
        source: &Expr,
        span: Span,
    ) -> Value {
        self.keeps_type = operator.is_some();
        let value = self.operand(source, &target.uses);
        let mut place = self.place(target);
        let (a, b) = (place.code.clone(), &value.code);
        let token = operator.map_or(code!(span => =), |operator| operator.token.clone());
        let plain = quote!(#a #token #b);
        let is_variable = matches!(target.node, Node::Variable(_));
        match operator {
            _ if place.is_constant() || target.kind.is_inert() => self.forward(quote!(#plain;)),
            None => {
                self.forward(quote!(#plain;));
                if let Some(register) = place.bare_register() {
                    self.copy(value.shadow, register);
                } else {
                    let slot = self.slot(&mut place);
                    self.store(&slot, value.shadow);
                }
            }
            Some(operator) => self.compound(
                &mut place,
                operator,
                &value,
                &plain,
                target.kind == Kind::Float && source.kind.is_float_operand(),
            ),
        }
        if let (true, Some(variable)) = (is_variable, place.variable) {
            self.activate(variable, value.flow.activity);
            if operator.is_some() && target.kind.may_lend() && !target.uses.lends.is_empty() {
                let ty = self.type_of(&place.code, span);
                let written =
                    self.circuit.gated([value.flow.activity], [quote!(#ty.probe().may_be_view())]);
                self.circuit.feed(self.states[&variable].sink, written);
            }
        } else {
            let sink = self.sink(&place, false);
            self.circuit.feed(sink, value.flow.activity);
        }
        if let Some((lent, holder)) = value
            .flow
            .sink
            .zip(place.variable.filter(|_| operator.is_none() && target.kind.may_lend()))
        {
            self.circuit.feed(lent, self.states[&holder].sink);
        }
        self.constant(quote!(()))
    }

    fn compound(
        &mut self,
        place: &mut Place,
        operator: &Arithmetic,
        value: &Value,
        plain: &TokenStream,
        is_float: bool,
    ) {
        let span = place.span;
        let slot = place.bare_register().is_none().then(|| self.slot(place));
        let old = slot
            .as_ref()
            .map(|slot| self.derive(&code!(span => __cx.load(#slot)), &[None], span))
            .or(place.bare_register());
        let (operands, registers) = ([&place.code, &value.code], [old, value.shadow]);
        let new = if is_float {
            let new = self.primitive(operator, operands, registers, span);
            self.forward(quote!(#plain;));
            new
        } else {
            let flow = self.merged([place.flow, value.flow]);
            self.overloaded(operator, operands, registers, plain, flow, true).1
        };
        match (slot, old) {
            (Some(slot), _) => self.store(&slot, Some(new)),
            (None, register) => {
                register.into_iter().for_each(|register| self.copy(Some(new), register))
            }
        }
    }

    fn cast(&mut self, expr: &Expr, operand: &Expr, ty: &Type) -> Value {
        self.is_observed = expr.kind.is_inert();
        let value = self.operand(operand, &Uses::default());
        let (code, span) = (&value.code, expr.span);
        let cast = Value { code: code!(span => (#code as #ty)), ..value };
        match expr.kind {
            Kind::Unknown => self.shadowed_if(quote!(keeps_slope), cast, expr),
            _ if expr.kind.is_inert() => self.constant(cast.code),
            _ => cast,
        }
    }

    fn clone_of(&mut self, original: &Expr, span: Span) -> Value {
        let place = self.place(original);
        let (code, source) = (&place.code, self.source(&place));
        let clone = self.bound(self.constant(code!(span => #code.clone())), span).code;
        let register = self.derive(
            &code!(span => #source.cloned(__rt::probe(&#clone).class())),
            &[place.register()],
            span,
        );
        if !is_library(&original.kind) && !place.is_constant() {
            let flag = self.checks_clone(place.flow.activity, &clone, span);
            self.forward(
                quote_spanned!(span=> __rt::CloneCheck::check_clone(#flag, &#clone, &#code);),
            );
        }
        Value { code: clone, shadow: Some(register), flow: self.flow_by_value(&place, original) }
    }

    /// The parts of a literal. A constant stays in place if it can, where its type is expected.
    ///
    /// `ty` is that of a sequence, which tells the parameters' types to the closures that it boxes.
    fn parts(&mut self, exprs: &[&Expr], ty: Option<&Type>) -> Vec<Value> {
        let evaluate = |(index, expr): (usize, &&Expr)| {
            let later = effects(&exprs[index + 1..]);
            let stays = !self.is_active(expr)
                && later.names.is_disjoint(&expr.uses.names)
                && later.exits.is_empty()
                && expr.uses.changes().is_empty();
            let is_last_call = || {
                !exprs[index + 1..].iter().any(|part| {
                    crate::tree::any(part, &|inner| {
                        matches!(inner.node, Node::Call(..) | Node::Method(_) | Node::Invoke(..))
                            && inner.kind != Kind::Float
                    })
                })
            };
            if stays && is_last_call() {
                self.as_written(expr)
            } else if matches!(&expr.node, Node::Convert(boxed, _) if is_closure(boxed)) {
                let value = self.value_as(expr, ty);
                self.bound(value, expr.span)
            } else {
                self.operand(expr, &later)
            }
        };
        exprs.iter().enumerate().map(evaluate).collect()
    }

    fn list(
        &mut self,
        parts: &[Expr],
        template: &Template,
        ty: Option<&Type>,
        span: Span,
    ) -> Value {
        let parts = self.parts(&Vec::from_iter(parts), ty);
        let registers: Vec<_> = parts.iter().map(|part| part.shadow).collect();
        let shadows = registers.iter().copied().map(shadow);
        let register = registers
            .iter()
            .any(Option::is_some)
            .then(|| self.derive(&code!(span => __cx.list([#(#shadows),*])), &registers, span));
        Value {
            code: template(&codes(&parts)),
            shadow: register,
            flow: self.merged(parts.iter().map(|part| part.flow)),
        }
    }

    /// A range of integers is an iterator, which must have no shadow.
    fn range(
        &mut self,
        expr: &Expr,
        ends: &[Expr],
        template: &Template,
        is_observed: bool,
    ) -> Value {
        if is_observed {
            let ends = self.operands(&Vec::from_iter(ends), true);
            return self.constant(template(&codes(&ends)));
        }
        let range = self.list(ends, template, None, expr.span);
        self.shadowed_if(quote!(may_carry), range, expr)
    }

    /// The value, which keeps its shadow only if its type gives `Yes` to the `question`.
    fn shadowed_if(&mut self, question: TokenStream, value: Value, expr: &Expr) -> Value {
        let (span, value) = (expr.span, self.bound(value, expr.span));
        let (code, shadow) = (&value.code, shadow(value.shadow));
        let kept = code!(span => __rt::keep_if(__rt::probe(&#code).#question(), #shadow));
        Value {
            shadow: Some(self.derive(&kept, &[value.shadow], span)),
            flow: Flow { activity: self.typed([value.flow.activity], code, expr), ..value.flow },
            ..value
        }
    }

    fn repeat(&mut self, item: &Expr, len: &Expr, template: &Template, span: Span) -> Value {
        let is_checked = !is_library(&item.kind);
        let item = self.operand(item, &len.uses);
        let len = self.observed(len);
        let list = self.bound(Value { code: template(&[item.code, len.code]), ..item }, span);
        let (code, item) = (&list.code, shadow(list.shadow));
        if is_checked && list.shadow.is_some() {
            let flag = self.checks_clone(list.flow.activity, &quote!(#code[0]), span);
            self.forward(quote_spanned!(span=> __rt::check_repeated(#flag, &#code);));
        }
        let (_, register) =
            self.outcome(&code!(span => __cx.repeat(#item, #code.len())), &[list.shadow], span);
        Value { shadow: Some(register), ..list }
    }

    fn build(
        &mut self,
        expr: &Expr,
        shape: &Shape,
        fields: &[(Member, Expr)],
        base: Option<&Expr>,
        is_error: bool,
    ) -> Value {
        let span = expr.span;
        let was_building = std::mem::replace(&mut self.failures.is_building, is_error);
        let parts = self.parts(&fields.iter().map(|field| &field.1).collect::<Vec<_>>(), None);
        self.failures.is_building = was_building;
        let base = base.map(|base| self.operand(base, &Uses::default()));
        let mut lent = Vec::new();
        let (members, codes) = (fields.iter().map(|field| &field.0), codes(&parts));
        let (path, literal) = match shape {
            Shape::Positional(path) => (&path.path, quote!(#path(#(#codes),*))),
            Shape::Named(syn::ExprStruct { path, .. }) => {
                let rest = base.iter().map(|base| &base.code);
                (path, code!(span => #path { #(#members: #codes,)* #(..#rest)* }))
            }
        };
        for ((_, part), value) in fields.iter().zip(&parts) {
            lent.push(value.flow.sink.map(|_| self.type_of(&value.code, part.span)));
        }
        let value = self.bound(self.constant(literal), span).code;
        if let Shape::Positional(path) = shape {
            // A function with a capital initial is no constructor, and fails here.
            self.forward(dead(&code!(span => if let #path(..) = #value {})));
        }
        let (ty, variant) = (
            self.type_of(&value, span),
            path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default(),
        );
        let (mut slots, mut flows) =
            (Vec::new(), Vec::from_iter(base.as_ref().map(|base| base.flow)));
        for (((member, _), part), lent) in fields.iter().zip(&parts).zip(lent) {
            let (step, shadow) = (field_step(&ty, &variant, member), shadow(part.shadow));
            slots.push(quote!((#step.index(), #shadow)));
            flows.push(Flow {
                activity: self.circuit.gated([part.flow.activity], [quote!(#step.followed)]),
                ..part.flow
            });
            if let Some(lent) = &lent {
                let active =
                    self.circuit.any([part.flow.activity].into_iter().chain(part.flow.sink));
                self.refuse_destructor([&ty, lent], active, span);
            }
            if let Some(ty) = lent {
                let hidden = self.circuit.gated(
                    [part.flow.activity],
                    [
                        quote!(#step.declared),
                        quote!(__rt::not(#step.followed)),
                        quote!(#ty.probe().is_exclusive()),
                    ],
                );
                self.circuit.refuse(hidden, refusals::skipped_borrow(span));
            }
            if !is_error {
                let lost = self.circuit.gated(
                    [part.flow.activity].into_iter().chain(part.flow.sink),
                    [quote!(__rt::not(#step.declared))],
                );
                self.circuit.refuse(lost, refusals::stored(span));
            }
        }
        let (base, registers) = (
            shadow(base.and_then(|base| base.shadow)),
            Vec::from_iter(parts.iter().map(|part| part.shadow)),
        );
        let register =
            self.derive(&code!(span => __cx.build(#base, [#(#slots),*])), &registers, span);
        Value { code: value, shadow: Some(register), flow: self.merged(flows) }
    }
}

pub fn codes(values: &[Value]) -> Vec<TokenStream> {
    values.iter().map(|value| value.code.clone()).collect()
}

pub fn effects(exprs: &[&Expr]) -> Uses {
    let mut uses = Uses::default();
    exprs.iter().for_each(|expr| uses.add_effects(&expr.uses));
    uses
}

/// A closure has to be written where it is passed, or the types of its parameters are unknown.
pub fn is_closure(expr: &Expr) -> bool {
    match &expr.node {
        Node::Borrow { place, .. } => is_closure(place),
        node => matches!(node, Node::Closure { .. }),
    }
}

/// Whether no code of the user's runs when a value of this kind is cloned.
pub fn is_library(kind: &Kind) -> bool {
    match kind.peeled() {
        Kind::Unknown => false,
        Kind::Sequence(element) | Kind::Iterator(element) => is_library(element),
        Kind::Tuple(parts) => parts.iter().all(is_library),
        _ => true,
    }
}

pub fn has_index(place: &Expr) -> bool {
    match &place.node {
        Node::Field(base, _) | Node::Deref(base) => has_index(base),
        node => matches!(node, Node::Index(..)),
    }
}

fn is_temporary(code: &TokenStream) -> bool {
    let mut tokens = code.clone().into_iter();
    let is_ours = |name: &syn::Ident| {
        name.to_string().strip_prefix("__t").is_some_and(|number| number.parse::<usize>().is_ok())
    };
    matches!((tokens.next(), tokens.next()), (Some(proc_macro2::TokenTree::Ident(name)), None) if
        is_ours(&name))
}

/// An operand's shadow, and whether it can be active.
fn input(register: Option<Register>) -> TokenStream {
    let (shadow, is_active) = (shadow(register), inner_flag(register.is_some()));
    quote!((#shadow, #is_active))
}
