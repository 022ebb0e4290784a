//! Keeps alive what a constant borrows. In `f(x, table().as_slice())` the table lasts for the whole
//! statement, but it would not outlast the `let` that names the slice.

use super::{Emitter, Value};
use crate::kind::Kind;
use crate::names::mentions;
use crate::tree::Expr;
use crate::vocabulary::{BORROWERS, GUARDS, among};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr as E, parse_quote};

impl Emitter<'_> {
    /// Puts `value`, which is that of `expr`, in a variable.
    pub(super) fn kept(&mut self, value: Value, expr: &Expr) -> Value {
        // A guard that lasted longer than it was written to could block the next one.
        let has_guard =
            || mentions(expr.source.to_token_stream(), &|name| among(GUARDS, &name.to_string()));
        let may_borrow = !matches!(expr.kind, Kind::Float | Kind::Integer);
        if self.is_active(expr) || !may_borrow || has_guard() {
            return self.bound(value, expr.span);
        }
        let mut source = syn::parse2(value.code.clone()).unwrap_or(E::Verbatim(value.code.clone()));
        self.name_temporaries(&mut source, false);
        self.bound(Value { code: source.into_token_stream(), ..value }, expr.span)
    }

    /// Follows the receivers, which are evaluated before anything else.
    fn name_temporaries(&mut self, expr: &mut E, is_borrowed: bool) {
        match expr {
            E::MethodCall(call) => {
                let borrows = among(BORROWERS, &call.method.to_string());
                self.name_temporaries(&mut call.receiver, borrows);
            }
            E::Index(index) => self.name_temporaries(&mut index.expr, true),
            E::Field(field) => self.name_temporaries(&mut field.base, is_borrowed),
            E::Paren(inner) => self.name_temporaries(&mut inner.expr, is_borrowed),
            E::Group(inner) => self.name_temporaries(&mut inner.expr, is_borrowed),
            E::Reference(inner) => self.name_temporaries(&mut inner.expr, false),
            _ => {}
        }
        // An array of literals is no temporary, and may have to stay `'static`.
        let is_computed = match expr {
            E::Array(array) => array.elems.iter().any(|part| !is_literal(part)),
            _ => matches!(expr, E::Call(_) | E::MethodCall(_) | E::Macro(_)),
        };
        if is_borrowed && is_computed {
            let name = self.name("t", expr.span());
            self.forward(quote!(let mut #name = #expr;));
            *expr = parse_quote!(#name);
        }
    }
}

fn is_literal(expr: &E) -> bool {
    match expr {
        E::Unary(unary) => is_literal(&unary.expr),
        _ => matches!(expr, E::Lit(_)),
    }
}
