//! The operators `+`, `*=` and their kin.

use super::hints::Hint;
use super::registers::{Form, Register, list, live, sums};
use super::values::effects;
use super::{Emitter, Flow, Value, refusals};
use crate::kind::Kind;
use crate::names::{code, local};
use crate::tree::{self, Arithmetic, Expr, Node, Uses};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

pub enum Usage {
    /// With the code of the left operand, if that may bring a cheaper rule.
    Binary(Option<TokenStream>),
    /// With the hint of its place.
    Compound(Hint),
}

impl Emitter<'_> {
    pub(super) fn arithmetic(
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
        let is_square =
            operator.name == "Mul" && right.is_some_and(|right| is_repeated(left, right));
        let mut operands: Vec<_> = [(left, later)]
            .into_iter()
            .chain(right.filter(|_| !is_square).map(|right| (right, Uses::default())))
            .map(operand)
            .collect();
        let is_literal = matches!(left.node, Node::Constant) && left.kind == Kind::Integer;
        if is_literal && matches!(operator.name, "Shl" | "Shr") && expr.kind != Kind::Integer {
            // Only later code tells the type of a shifted literal, and its copies would not hear of that.
            operands[0] = self.bound(self.constant(operands[0].code.clone()), span);
        }
        if is_square {
            let Value { ref code, shadow, flow } = operands[0];
            operands.push(Value { code: code.clone(), shadow, flow });
        }
        let flow = Flow {
            activity: self.circuit.any(operands.iter().map(|operand| operand.flow.activity)),
            sink: (!expr.uses.lends.is_empty()).then(|| self.circuit.any([])),
        };
        if let Some(sink) = flow.sink {
            let written = self.circuit.any([flow.activity, sink]);
            let pairs = [left].into_iter().chain(right).zip(&operands);
            pairs.for_each(|(operand, value)| self.consume(operand, value, written));
        }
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
            let result = self.primitive(operator, ([a, b], registers), [Some(left), right], span);
            return Value { code: quote!(#value), shadow: Some(result), flow };
        }
        let shortcut = match factor(operator, [Some(left), right]) {
            Some((factor, is_first)) => Some((
                times(factor),
                right.filter(|_| is_first).map_or((a, left), |right| (b, right)),
            )),
            None => is_square.then(|| (quote!(Square), (a, left))),
        };
        let shortcut = shortcut.map(|(rule, (code, operand))| {
            let ty = self.type_of_value(code, operand);
            let is_float = self.later(&quote!(#ty.probe().is_number_or_lent()), span);
            code!(span => __rt::OfFloats::left(#is_float, __rt::op::#rule, #a))
        });
        let form = Usage::Binary(shortcut);
        let (value, result, ruled) =
            self.overloaded(operator, ([a, b], registers), &plain, flow, form);
        if self.scaled(expr.source).is_some() {
            self.forward(super::dead(&quote!([&#value, &#b];)));
        }
        let activity = self.circuit.gated([flow.activity], [ruled]);
        Value {
            code: quote!(#value),
            shadow: Some(result),
            flow: Flow { activity: self.typed([activity], &value, expr), ..flow },
        }
    }

    /// The shadow of an operator on floats.
    pub(super) fn primitive(
        &mut self,
        operator: &Arithmetic,
        (mut codes, mut registers): ([&TokenStream; 2], [Option<Register>; 2]),
        operands: [Option<&Expr>; 2],
        span: Span,
    ) -> Register {
        let mut name = format_ident!("{}", operator.name).into_token_stream();
        if let Some((factor, is_first)) = factor(operator, operands) {
            name = times(factor);
            if is_first {
                codes.reverse();
                registers.reverse();
            }
        } else if operator.name == "Mul"
            && let [Some(left), Some(right)] = registers
            && left.number == right.number
            && codes[0].to_string() == codes[1].to_string()
        {
            (name, registers[1]) = (quote!(Square), None);
        }
        let ([a, b], registers) = (codes, registers.map(|register| self.as_float(register, span)));
        let [left, right] = registers.map(|register| match register {
            Some(register) => register.shadow().into_token_stream(),
            None => code!(span => __cx.fixed_float()),
        });
        let flag = live(&registers).flag();
        let code = code!(span =>
            __cx.arithmetic::<#flag, _, _, _>(__rt::op::#name, (&#a, #left), (&#b, #right)));
        let (result, pullback) =
            (self.register(Form::Float, live(&registers)), self.name("p", span));
        let (shadow, bar) = (result.shadow(), result.adjoint());
        self.forward(quote!(let (#shadow, #pullback) = #code;));
        let parts = [local("c0", span), local("c1", span)];
        let sums = sums(&registers, &parts);
        self.backward(
            &[&pullback],
            code!(span => let (#(#parts),*) = #pullback.pull(__cx, #bar); #sums),
        );
        result
    }

    /// An operator on types that the macro does not know. Returns its `ruled` flag too.
    pub(super) fn overloaded(
        &mut self,
        operator: &Arithmetic,
        ([a, b], registers): ([&TokenStream; 2], [Option<Register>; 2]),
        plain: &TokenStream,
        flow: Flow,
        usage: Usage,
    ) -> (syn::Ident, Register, TokenStream) {
        let span = syn::spanned::Spanned::span(&operator.token);
        let (in_place, left) = match usage {
            Usage::Binary(left) => (None, left),
            Usage::Compound(hint) => (Some(hint), None),
        };
        let left = left.as_ref().unwrap_or(a);
        let (name, is_compound) = (format_ident!("{}", operator.name), in_place.is_some());
        let form = if is_compound { quote!(compound) } else { quote!(binary) };
        let mut site = code!(span => __rt::site(__rt::op::#name, &#a, &#b).#form());
        if let Some(result) = self.generic_result.as_ref().filter(|_| !is_compound)
            && self.context.opaque.iter().any(|parameter| *parameter == result.to_string())
        {
            // Only values of the result's type can be flat in generic code.
            let is_lent = code!(span => __rt::or(__rt::probe(&#a).is_reference(), __rt::probe(&#b).is_reference()));
            let is_like = code!(span => __rt::probe(&#a).with::<#result>().is_like());
            // The site comes first, since its bound may tell the type of the right side.
            site = code!(span => __rt::bounded(#site, __rt::and(#is_like, __rt::not(#is_lent))));
        }
        let site = self.type_of(&site, span);
        // The right side may read the left, as in `*v *= *v`, so it comes before the borrow.
        let derivative = match is_compound {
            true => code!(span =>
                let __right = #b;
                __site.ruled(__rt::OverloadInPlace::<__rt::op::#name, _>::overload(
                    &mut *__site.place(&mut #a), __right, __given
                ))
            ),
            false => code!(span =>
                __site.ruled(__rt::Overload::<__rt::op::#name, _>::overload(__site.left(#left), #b, __given))
            ),
        };
        let (ty, Hint { code: hint, form }) = match in_place {
            Some(hint) => (None, hint),
            None => self.fresh_hint(span),
        };
        let (value, pullback) = (self.name("t", span), self.name("p", span));
        let result = self.register(form, live(&registers));
        let (flag, shadows, shadow) = (result.live.flag(), list(&registers, span), result.shadow());
        self.forward(code!(span =>
            let __site = #site.get();
            let __given = __cx.typed_call::<#flag, _, _>(__site.hint(#hint), #shadows);
            let (mut #value, #shadow, __rt::Back(#pullback)) = if __site.is_plain() {
                __site.only_plain();
                __site.plain(__given, #plain)
            } else {
                __site.only_ruled();
                #derivative
            };
        ));
        self.learn(ty, &value);
        self.give(&pullback, result, &registers);
        let how = quote!(#site.get());
        self.note_call(&quote!(#how.recurs), None);
        let unruled = self.circuit.gated([flow.activity], [quote!(#how.is_lost)]);
        let name = format!("{}{}", operator.name, if is_compound { "Assign" } else { "" });
        self.circuit.refuse(unruled, refusals::operator(&name, &operator.token.to_string(), span));
        (value, result, quote!(#how.ruled))
    }
}

/// Whether the second is sure to have the value of the first.
fn is_repeated(first: &Expr, second: &Expr) -> bool {
    let may_differ = |part: &Expr| match part.node {
        Node::Arithmetic(..) => !matches!(part.kind, Kind::Float | Kind::Integer),
        Node::Constant => !matches!(part.source, syn::Expr::Lit(_) | syn::Expr::Path(_)),
        _ => !part.is_place(),
    };
    first.uses.names == second.uses.names
        && !tree::any(first, &may_differ)
        && first.is_spelt_like(second)
}

fn times(factor: f64) -> TokenStream {
    let bits = factor.to_bits();
    quote!(Times::<#bits>)
}

/// What a product or a quotient multiplies by, if it has a literal, and whether that comes first.
fn factor(operator: &Arithmetic, [left, right]: [Option<&Expr>; 2]) -> Option<(f64, bool)> {
    let [left, right] = [left, right].map(|operand| literal(operand?.source));
    let found = match operator.name {
        "Mul" => right.map(|factor| (factor, false)).or(left.map(|factor| (factor, true))),
        "Div" => right.map(|divisor| (divisor.recip(), false)),
        _ => None,
    };
    // The operands may be `f32`s, which round a literal in another way outside this range.
    found.filter(|(factor, _)| (1e-30..1e30).contains(&factor.abs()))
}

fn literal(source: &syn::Expr) -> Option<f64> {
    match crate::lower::bare(source) {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Float(number), .. }) => {
            number.base10_parse().ok()
        }
        syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
            literal(expr).map(|number| -number)
        }
        _ => None,
    }
}
