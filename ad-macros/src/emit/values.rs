//! The value of any expression, and the order in which operands are evaluated.

use super::reads::Reading;
use super::registers::shadow;
use super::{Emitter, Flow, Value};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Node, Uses};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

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
        let is_expected = std::mem::take(&mut self.agenda.is_matched) || !keeps_type;
        if !self.is_active(expr) {
            return self.as_written(expr);
        }
        if !self.has_steps(expr) || is_observed && expr.is_unknown_macro() {
            return self.only_reading(expr);
        }
        let value = self.asking((expr, is_expected), |this| {
            this.offering(expr, |this| this.active_value(expr, ty, is_observed))
        });
        self.entrust(expr);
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
                let operands = self.looked_at(&Vec::from_iter(operands));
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
                self.list(expr, parts, template, ty.filter(|_| expr.kind.element().is_some()))
            }
            Node::Repeat(item, len, template) => self.repeat(item, len, template, span),
            Node::Build { shape, fields, base, is_error } => {
                self.build(expr, shape, fields, base.as_deref(), *is_error)
            }
            Node::Call(path, arguments) => self.call(expr, path, arguments, is_observed),
            Node::Invoke(callee, arguments) => self.invoke(expr, callee, arguments),
            Node::Method(method) => self.method(expr, method, is_observed),
            Node::Closure { function, source, .. } => self.closure(expr, function, source, &[], ty),
            Node::Operator { operator, sweep, function, operands } => {
                self.nested(expr, (*operator, *sweep), function, operands)
            }
            Node::Each { name, items, function } => self.each(expr, name, items, function),
            Node::Table(table) => self.table(expr, table, is_observed),
            Node::Push(vector, item) => self.push(*vector, item),
            Node::Add { total, item, handle } => self.add_term(*total, item, handle),
            Node::Fusion(fusion) => self.fusion(fusion, expr.span, is_observed),
            Node::Block(block) => self.statements(block, ty),
            Node::If(condition, then, otherwise) => {
                self.branch(condition, then, otherwise.as_deref(), ty)
            }
            Node::Match(scrutinee, arms) => self.choice(scrutinee, arms, ty),
            Node::Loop(label, body) => {
                self.pinning(expr, (*label, body), |this| this.endless(*label, body, ty))
            }
            Node::For(counted) => self.counted(expr, counted),
            Node::Break(label, value) => self.leave(*label, value.as_deref(), span),
            Node::Continue(label) => self.next_turn(*label),
            Node::Try(label, operand) => self.attempt(expr, *label, operand),
        }
    }

    /// Puts a value in a variable, so that it is evaluated now and can be named again.
    pub(super) fn bound(&mut self, value: Value, span: Span) -> Value {
        if temporary(&value.code).is_some() {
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
        if is_overwritten {
            value.shadow = self.snapshot(value.shadow, expr.span);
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

    /// The same where a type is expected. A literal stays unbuilt if it can, so that its parts are
    /// coerced, as in `Some(&vector)`.
    pub(super) fn expected_operand(&mut self, expr: &Expr, later: &Uses) -> Value {
        let is_undisturbed =
            later.changes().is_disjoint(&expr.uses.names) && later.exits.is_empty();
        if is_undisturbed && self.is_active(expr) && coerces_parts(expr) && self.only_moves(expr) {
            self.value(expr)
        } else {
            self.operand(expr, later)
        }
    }

    /// Whether a literal's code does nothing but move its parts.
    fn only_moves(&self, expr: &Expr) -> bool {
        match &expr.node {
            Node::List(parts, _) => parts.iter().all(|part| self.only_moves(part)),
            _ => {
                let is_plain = |part: &Expr| {
                    matches!(part.node, Node::List(..) | Node::Borrow { .. } | Node::Variable(_))
                        || matches!(
                            crate::lower::bare(part.source),
                            syn::Expr::Lit(_) | syn::Expr::Path(_)
                        )
                };
                self.has_steps(expr) || !crate::tree::any(expr, &|part| !is_plain(part))
            }
        }
    }

    pub(super) fn operands(&mut self, exprs: &[&Expr], is_observed: bool) -> Vec<Value> {
        let evaluate = |(index, expr): (usize, &&Expr)| {
            self.is_observed = is_observed;
            self.operand(expr, &effects(&exprs[index + 1..]))
        };
        exprs.iter().enumerate().map(evaluate).collect()
    }

    /// The code of operands that are only looked at. A comparison does not move what a reference leads to.
    fn looked_at(&mut self, exprs: &[&Expr]) -> Vec<TokenStream> {
        let evaluate = |(index, expr): (usize, &&Expr)| {
            let later = effects(&exprs[index + 1..]);
            self.is_observed = true;
            let stays = matches!(expr.node, Node::Deref(_) | Node::Field(..) | Node::Index(..))
                && expr.kind == Kind::Unknown
                && self.is_active(expr)
                && later.changes().is_disjoint(&expr.uses.names);
            if stays { self.value(expr).code } else { self.operand(expr, &later).code }
        };
        exprs.iter().enumerate().map(evaluate).collect()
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
        let code = &place.code;
        let clone = self.bound(self.constant(code!(span => #code.clone())), span).code;
        let kind = if *original.kind.peeled() == Kind::Float { Kind::Float } else { Kind::Unknown };
        let hint = self.hint(&kind, |this| this.type_of(&clone, span));
        let cloned = code!(span => cloned(__rt::probe(&#clone).class()));
        let register = self.fetch(&place, Reading::eager(hint, cloned));
        if !is_library(&original.kind) && !place.is_constant() {
            let flag = self.checks_clone(place.flow.activity, &clone, span);
            self.forward(
                quote_spanned!(span=> __rt::CloneCheck::check_clone(#flag, &#clone, &#code);),
            );
        }
        Value { code: clone, shadow: register, flow: self.flow_by_value(&place, original) }
    }

    /// The value, which keeps its shadow only if its type gives `Yes` to the `question`.
    pub(super) fn shadowed_if(
        &mut self,
        question: TokenStream,
        value: Value,
        expr: &Expr,
    ) -> Value {
        let (span, value) = (expr.span, self.bound(value, expr.span));
        let register = self.erased(value.shadow, span);
        let (code, shadow) = (&value.code, shadow(register));
        let kept = code!(span => __rt::keep_if(__rt::probe(&#code).#question(), #shadow));
        Value {
            shadow: Some(self.derive(&kept, &[register], span)),
            flow: Flow { activity: self.typed([value.flow.activity], code, expr), ..value.flow },
            ..value
        }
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

/// Whether it is a literal with a reference or a new `Box` among its parts.
pub fn coerces_parts(expr: &Expr) -> bool {
    let Node::List(parts, _) = &expr.node else { return false };
    parts.iter().any(|part| {
        matches!(part.node, Node::Borrow { .. })
            || matches!(part.node, Node::Convert(..)) && is_new_pointer(part.source)
            || matches!(part.kind, Kind::Shared(_) | Kind::Exclusive(_))
                && part.kind.element().is_some()
            || coerces_parts(part)
    })
}

fn is_new_pointer(source: &syn::Expr) -> bool {
    let syn::Expr::Call(call) = crate::lower::bare(source) else { return false };
    let syn::Expr::Path(path) = &*call.func else { return false };
    path.path.segments.last().is_some_and(|last| last.ident == "new")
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

/// The name, if the code is just that of a temporary.
pub fn temporary(code: &TokenStream) -> Option<String> {
    let mut tokens = code.clone().into_iter();
    let (Some(TokenTree::Ident(name)), None) = (tokens.next(), tokens.next()) else { return None };
    Some(name.to_string()).filter(|name| {
        name.strip_prefix("__t").is_some_and(|number| number.parse::<usize>().is_ok())
    })
}
