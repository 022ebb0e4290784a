//! A closure that a `let` names, and that later code only calls, is written out at each call. That spares
//! it messages, a hidden pullback and slots for its captures.
//!
//! The plain closure stays. Calls that no derivative flows through use it, and it keeps their types alike.

use super::chains::may_be_open;
use super::patterns::Origin;
use super::search::{Sequel, any, has_word, may_return};
use super::{Lowering, bare};
use crate::kind::{Kind, is_associated};
use crate::names::{code, mentions};
use crate::optimisations::Optimisation;
use crate::tree::{Expr, Let};
use crate::vocabulary::among;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr as E, ExprCall, ExprClosure, Ident, Local, Pat, ReturnType, Stmt};

/// The most characters in all the copies of one closure.
const LONGEST: usize = 2400;

#[derive(Clone, Copy)]
pub struct Inlined<'a> {
    closure: &'a ExprClosure,
    /// Its characters, with those of the closures that it writes out.
    size: usize,
}

impl<'a> Lowering<'a> {
    /// The closure of this `let`, if the `rest` of its block allows it to be written out.
    pub(super) fn inlinable(&self, local: &'a Local, rest: &[Stmt]) -> Option<Inlined<'a>> {
        let (name, E::Closure(closure)) = super::search::plain_binding(local)? else { return None };
        let is_plain_input = |input: &Pat| !matches!(input, Pat::Type(it) if mentions(quote!(#it), &|word| word == "dyn" || word == "fn"));
        let is_plain = Optimisation::Closures.is_on()
            && (closure.capture.is_none() || self.moves_only_copies(closure))
            && closure.asyncness.is_none()
            && closure.lifetimes.is_none()
            && closure.inputs.iter().all(is_plain_input)
            && !may_return(&closure.body)
            && has_own_result(closure);
        is_plain.then_some(())?;
        let (sequel, inside) = (Sequel::of(name, rest), Sequel::of_expr(name, &closure.body));
        let parameters = &closure.inputs;
        let is_parameter = |word: &Ident| has_word(&quote!(#parameters), word);
        // One that is called once may move what it captures.
        let is_repeated = sequel.calls > 1 || sequel.is_repeated;
        let is_safe = sequel.is_clear && inside.is_clear && sequel.calls == sequel.mentions;
        let body = &closure.body;
        // In its own body, its name means something older.
        let keeps_meaning = inside.mentions == 0
            && !sequel.binds(name)
            && sequel.hidden_from(quote!(#body)).all(is_parameter);
        (is_safe && is_repeated && keeps_meaning).then_some(())?;
        let named = self.named_in(quote!(#body));
        let copies = named.iter().filter_map(|variable| {
            let calls = Sequel::of_expr(&self.variables[*variable].name, body).mentions;
            Some(self.inlined.get(variable)?.size * calls)
        });
        let size = quote!(#closure).to_string().len() + copies.sum::<usize>();
        (size * sequel.calls <= LONGEST).then_some(Inlined { closure, size })
    }

    /// The `let` of such a closure, which is emitted as it was written.
    pub(super) fn plain_closure(&mut self, source: &'a Local, inlined: Inlined<'a>) -> Let<'a> {
        let pattern = self.irrefutable(&source.pat, &Origin::default());
        self.inlined.extend(pattern.simple().map(|variable| (variable, inlined)));
        let value = source.init.as_ref().map(|init| self.constant(&init.expr, Kind::Unknown));
        Let { source, pattern, ty: None, value, otherwise: None }
    }

    /// What the call means, if its callee is such a closure.
    pub(super) fn inlined_call(&mut self, source: &'a E, call: &ExprCall) -> Option<Expr<'a>> {
        let E::Path(callee) = bare(&call.func) else { return None };
        let Inlined { closure, .. } = *self.inlined.get(&self.lookup(callee.path.get_ident()?)?)?;
        (closure.inputs.len() == call.args.len()).then_some(())?;
        let (span, ExprClosure { inputs, output, body, .. }) = (callee.span(), closure);
        let names = Vec::from_iter(inputs.iter().map(|_| self.fresh_name(span)));
        let given = names.iter().zip(inputs).zip(&call.args).map(|((name, input), argument)| {
            let ty = if let Pat::Type(typed) = input { Some(&typed.ty) } else { None }.into_iter();
            code!(span => let #name #(: #ty)* = #argument;)
        });
        let given = Vec::from_iter(given);
        let (result, patterns) = (self.fresh_name(span), inputs.iter());
        let ty = if let ReturnType::Type(_, ty) = output { Some(ty) } else { None }.into_iter();
        let meaning = code!(span => {
            #(#given)*
            let #result #(: #ty)* = { #(let #patterns = #names;)* (#body) };
            #result
        });
        let plain = code!(span => #callee(#(#names),*));
        let plain = if is_operation(body) { quote!([#plain, #result]) } else { plain };
        Some(self.checked(source, meaning, &quote!(let _ = #plain;)))
    }
}

/// The expression that gives a closure's body its value.
pub fn tail(body: &E) -> &E {
    match bare(body) {
        E::Block(inner) if let Some(Stmt::Expr(last, None)) = inner.block.stmts.last() => {
            tail(last)
        }
        other => other,
    }
}

/// Whether it ends with an operator, whose result has the same type in the plain closure.
fn is_operation(body: &E) -> bool {
    matches!(tail(body), E::Binary(_) | E::Unary(_))
}

/// Whether the type of its result needs no help from its calls.
fn has_own_result(ExprClosure { output, body, .. }: &ExprClosure) -> bool {
    let is_open = |part: &E| match part {
        E::Path(path) => {
            path.path.get_ident().is_some_and(|name| among("Ok Err None", &name.to_string()))
        }
        _ => may_be_open(part),
    };
    let may_convert = match tail(body) {
        E::Call(call) => {
            call.args.len() < 2 || matches!(&*call.func, E::Path(path) if is_associated(path))
        }
        E::MethodCall(call) => among("unwrap expect cast", &call.method.to_string()),
        other => matches!(other, E::Lit(_) | E::Macro(_) | E::Closure(_)),
    };
    matches!(output, ReturnType::Type(..))
        || is_operation(body)
        || !(may_convert || any(body, is_open))
}
