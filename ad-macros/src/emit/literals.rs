//! Tuples, arrays, ranges and struct literals.

use super::registers::{self, Form, Register, live, shadow};
use super::values::{codes, coerces_parts, effects, is_closure, is_library};
use super::{Emitter, Flow, Value, dead, refusals};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Node, Shape, Template, Uses};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Ident, Member, Type};

/// The most parts that a flat value has.
const MOST_PARTS: usize = 16;

impl Emitter<'_> {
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
                self.expected_operand(expr, &later)
            }
        };
        exprs.iter().enumerate().map(evaluate).collect()
    }

    pub(super) fn list(
        &mut self,
        expr: &Expr,
        exprs: &[Expr],
        template: &Template,
        ty: Option<&Type>,
    ) -> Value {
        let (span, parts) = (expr.span, self.parts(&Vec::from_iter(exprs), ty));
        let (mut code, flow) =
            (template(&codes(&parts)), self.merged(parts.iter().map(|part| part.flow)));
        let registers = Vec::from_iter(parts.iter().map(|part| part.shadow));
        if registers.iter().all(Option::is_none) {
            return Value { code, shadow: None, flow };
        }
        let is_spelt =
            matches!(crate::lower::bare(expr.source), syn::Expr::Tuple(_) | syn::Expr::Array(_));
        let register = if is_spelt
            && exprs.len() <= MOST_PARTS
            && exprs.iter().all(may_be_flat)
            && !coerces_parts(expr)
        {
            let (ty, keys) =
                (self.late(span), (0..exprs.len()).map(|index| quote!(__rt::Nth::<#index>)));
            code = code!(span => (if true { #code } else { #ty.pass(__rt::never()) }));
            self.composed(&ty, keys.collect(), registers, span)
        } else {
            let registers = self.all_erased(registers, span);
            let shadows = registers.iter().copied().map(shadow);
            self.derive(&code!(span => __cx.list([#(#shadows),*])), &registers, span)
        };
        Value { code, shadow: Some(register), flow }
    }

    /// The shadow of a literal that may be flat. `ty` is a `Late`.
    fn composed(
        &mut self,
        ty: &Ident,
        keys: Vec<TokenStream>,
        parts: Vec<Option<Register>>,
        span: Span,
    ) -> Register {
        let hint = self.hint(&Kind::Unknown, |_| ty.clone()).code;
        let keys = keys.iter().rev().fold(quote!(()), |rest, key| quote!((#key, #rest)));
        let (flag, count, shadows) =
            (live(&parts).flag(), parts.len(), registers::list(&parts, span));
        let code = code!(span => __cx.composed::<#flag, #count, _, _, _>(#hint, #keys, #shadows));
        self.combine(&code, &parts, Form::Typed, span)
    }

    /// A range of integers is an iterator, which must have no shadow.
    pub(super) fn range(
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
        let range = self.list(expr, ends, template, None);
        self.shadowed_if(quote!(may_carry), range, expr)
    }

    pub(super) fn repeat(
        &mut self,
        item: &Expr,
        len: &Expr,
        template: &Template,
        span: Span,
    ) -> Value {
        let is_checked = !is_library(&item.kind);
        let item = self.operand(item, &len.uses);
        let len = self.observed(len);
        let item = Value { shadow: self.erased(item.shadow, span), ..item };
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

    pub(super) fn build(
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
        let (mut steps, mut flows) =
            (Vec::new(), Vec::from_iter(base.as_ref().map(|base| base.flow)));
        for (((member, _), part), lent) in fields.iter().zip(&parts).zip(lent) {
            let step = self.field_step(&ty, &variant, member);
            steps.push(step.clone());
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
        let registers = Vec::from_iter(parts.iter().map(|part| part.shadow));
        let register = if base.is_none() && parts.len() <= MOST_PARTS {
            self.composed(
                &ty,
                steps.iter().map(|step| quote!(#step.key())).collect(),
                registers,
                span,
            )
        } else {
            let base = shadow(self.erased(base.and_then(|base| base.shadow), span));
            let registers = self.all_erased(registers, span);
            let shadows = registers.iter().copied().map(shadow);
            let code = code!(span => __cx.build(#base, [#((#steps.index(), #shadows)),*]));
            self.derive(&code, &registers, span)
        };
        Value { code: value, shadow: Some(register), flow: self.merged(flows) }
    }
}

/// Whether a tuple or an array with this part may be flat. A borrow in a literal may have to extend the
/// life of a temporary.
fn may_be_flat(part: &Expr) -> bool {
    let is_borrow = |part: &Expr| matches!(part.node, Node::Borrow { .. } | Node::Closure { .. });
    let holds_borrow =
        matches!(part.node, Node::List(..) | Node::Build { .. } | Node::Cast(..) | Node::Block(_))
            && crate::tree::any(part, &is_borrow);
    let is_owned = matches!(
        part.kind,
        Kind::Unknown | Kind::Float | Kind::Integer | Kind::Sequence(_) | Kind::Tuple(_)
    );
    is_owned && !is_borrow(part) && !holds_borrow
}
