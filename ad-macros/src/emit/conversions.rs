//! `from`, `into` and their kin.

use super::registers::call;
use super::values::is_closure;
use super::{Emitter, Flow, Value, dead, refusals};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::lower::Context;
use crate::names::{code, is_capitalised, key, mentions};
use crate::tree::{Expr, Template, Uses};
use crate::vocabulary::{CONTEXTS, among};
use quote::quote;
use syn::{ExprPath, Ident, Type};

impl Emitter<'_> {
    pub(super) fn convert(
        &mut self,
        expr: &Expr,
        operand: &Expr,
        template: &Template,
        ty: Option<&Type>,
    ) -> Value {
        let (span, is_boxed_closure) = (expr.span, is_closure(operand));
        let value = if is_boxed_closure {
            self.value_as(operand, ty)
        } else {
            self.operand(operand, &Uses::default())
        };
        if !expr.uses.writes.is_disjoint(&operand.uses.lends) {
            self.consume(operand, &value, value.flow.activity);
        }
        let register = self.erased(value.shadow, span);
        let (is_active, plain, call, code) = (
            self.late(span),
            template(&[code!(span => __value)]),
            call(&[register], span),
            &value.code,
        );
        let (mut given, mut written) = (value.flow.activity, value.flow.sink);
        if !is_boxed_closure {
            // In a loop the circuit may err towards active, even for an integer.
            let ty = self.type_of(code, span);
            given = self.circuit.gated([given], [quote!(#ty.probe().may_carry())]);
            if let syn::Expr::MethodCall(call) = expr.source {
                self.refuse_own_conversion(&call.method, &ty, given);
            }
            // A borrow that is constant so far needs a rule too, if derivatives are written through it.
            written = written
                .map(|sink| self.circuit.gated([sink], [quote!(#ty.probe().is_exclusive())]));
        }
        let has_message = mentions(plain.clone(), &|word| among(CONTEXTS, &word.to_string()));
        let function = if has_message { quote!(rewrap) } else { quote!(convert) };
        let (converted, result) = self.outcome(
            &code!(span => __rt::#function(#is_active.get(), #code, |__value| #plain, #call)),
            &[register],
            span,
        );
        let activity = self.typed([given], &converted, expr);
        if expr.kind == Kind::Unknown {
            let ty = self.type_of(&converted, span);
            self.refuse_active_keys(given, &ty, span);
        }
        let needs_rule = self.circuit.any([activity].into_iter().chain(written));
        if let Some(path) = called_from(expr.source, self.context).filter(|_| !is_boxed_closure) {
            // An inherent `from` would get the derivative of the `From` impl that it hides.
            let (standard, pinned) = (
                quote!(::core::convert::From::from),
                quote!(<() as ::core::convert::From<()>>::from),
            );
            let named = code!(span => __rt::confirm(#is_active.get(), #path, #pinned, #standard));
            self.forward(dead(&code!(span => [#named(#code), #converted];)));
        }
        self.circuit.export(needs_rule, is_active);
        Value {
            code: quote!(#converted),
            shadow: Some(result),
            flow: Flow { activity, ..value.flow },
        }
    }

    /// An inherent `into` would get the derivative of the `From` impl that it hides. `ty` is the receiver's.
    fn refuse_own_conversion(&mut self, name: &Ident, ty: &Ident, active: Witness) {
        let (span, key) = (name.span(), key(&name.to_string()));
        let is_hidden = code!(span => #ty.probe().peel().peel().method::<#key, _>().is_hidden());
        let is_hidden = self.at_end(&is_hidden, span);
        let lost = self.circuit.gated([active], [is_hidden]);
        self.circuit.refuse(lost, refusals::own_conversion(name));
    }
}

/// The path, if the expression calls `Type::from`. A type parameter has no inherent one, and that
/// of a generic float is `NumCast`'s.
fn called_from<'s>(source: &'s syn::Expr, context: &Context) -> Option<&'s ExprPath> {
    let syn::Expr::Call(syn::ExprCall { func, .. }) = source else { return None };
    let syn::Expr::Path(path) = &**func else { return None };
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, owner) = (names.next()?, names.next()?);
    let is_cast =
        context.floats.contains(owner) || context.opaque.contains(owner) || owner == "NumCast";
    (name == "from" && is_capitalised(owner) && !is_cast).then_some(path)
}
