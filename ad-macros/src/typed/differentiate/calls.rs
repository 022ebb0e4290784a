//! Calls of functions and methods.

use super::places::{Opened, Place};
use super::{Differentiator, Value};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Method, Node};
use crate::typed::analysis::storage::is_lending;
use crate::typed::names::way_name;
use crate::typed::steps::{Argument, Call, Callee, Code, Receiver, Step, Writes};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{ExprPath, Ident};

/// An argument whose operands have been evaluated.
pub enum Pending {
    Ready(Argument),
    /// A `&mut` with this code. Its place is opened only when all arguments are ready.
    Exclusive(TokenStream, Place),
}

impl Differentiator<'_> {
    pub(super) fn arguments(&mut self, exprs: &[Expr], is_lending: bool) -> Vec<Pending> {
        let exprs = Vec::from_iter(exprs);
        let evaluate = |(index, expr): (usize, &&Expr)| {
            if let Some(code) = self.closure_argument(expr) {
                return Pending::Ready(Argument { code, register: None, is_updated: false });
            }
            match &expr.node {
                Node::Borrow { place, is_exclusive: true }
                    if !is_lending && place.root().is_some() =>
                {
                    let place = self.place(place, true);
                    let code = &place.code;
                    Pending::Exclusive(code!(expr.span => &mut #code), place)
                }
                Node::Variable(_) if self.is_target(expr) => {
                    Pending::Exclusive(super::values::verbatim(expr), self.base(expr, true))
                }
                _ => Pending::Ready(self.operand(expr, &exprs[index + 1..]).into()),
            }
        };
        exprs.iter().enumerate().map(evaluate).collect()
    }

    pub(super) fn ready(&mut self, pending: Vec<Pending>, opened: &mut Opened) -> Vec<Argument> {
        let open = |argument| match argument {
            Pending::Ready(argument) => argument,
            Pending::Exclusive(code, place) => {
                let register = self.open_place(&place, &Writes::Surely, opened);
                Argument { code: Code::Plain(code), register, is_updated: true }
            }
        };
        pending.into_iter().map(open).collect()
    }

    pub(super) fn finish_call(
        &mut self,
        callee: Callee,
        arguments: Vec<Argument>,
        is_observed: bool,
        span: Span,
    ) -> Value {
        let is_leaf = matches!(
            callee,
            Callee::Operator { on_floats: true, .. }
                | Callee::Method { receiver: Receiver::Known, .. }
        );
        let is_wide = matches!(callee, Callee::Closure(_))
            || arguments.iter().any(|argument| !matches!(argument.code, Code::Plain(_)));
        let (value, result) = (self.temporary(span), self.fresh());
        self.frame
            .conditional_calls
            .extend((self.frame.is_conditional && !is_leaf).then_some(result));
        let code = quote!(#value);
        self.steps.push(Step::Call(Call {
            value,
            result,
            callee,
            arguments,
            is_wide,
            is_observed,
            span,
        }));
        Value { code, register: Some(result) }
    }

    pub(super) fn call(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        exprs: &[Expr],
        is_observed: bool,
    ) -> Value {
        let is_lending = std::mem::take(&mut self.is_lending) || is_lending(expr);
        if let (true, [value, source]) = (self.is_rule && path.path.is_ident("relabelled"), exprs) {
            return self.relabelled(value, source);
        }
        if let Some(table) = self.array_from_fn(expr, path, exprs) {
            return table;
        }
        let (pending, mut opened) = (self.arguments(exprs, is_lending), Vec::new());
        let arguments = self.ready(pending, &mut opened);
        let is_hidden =
            path.path.get_ident().is_some_and(|name| self.plain_functions.contains(name));
        let value = match plain_codes(&arguments) {
            Some(codes) => self.bound(Value::constant(quote!(#path(#(#codes),*))), expr.span),
            None => {
                let callee = Callee::Function { path: path.clone(), is_hidden };
                self.finish_call(callee, arguments, is_observed, expr.span)
            }
        };
        self.close(opened);
        value
    }

    /// In a rule, `relabelled(value, source)` is `value` with the shadow of `source`.
    fn relabelled(&mut self, value: &Expr, source: &Expr) -> Value {
        let (span, from) = (value.span, self.value(source).register);
        let code = self.bound(Value::constant(value.source), span).code;
        let to = self.declare_like(&code, &Kind::Unknown, false, span);
        self.steps.push(Step::Assign { to, from, span });
        Value { code, register: Some(to) }
    }

    pub(super) fn method(&mut self, expr: &Expr, method: &Method, is_observed: bool) -> Value {
        let is_lending = std::mem::take(&mut self.is_lending) || is_lending(expr);
        if let Some(value) = self.consumer(expr, method).or_else(|| self.map(expr, method)) {
            return value;
        }
        let (span, name, turbofish) = (expr.span, method.name.clone(), method.turbofish.cloned());
        if expr.kind == Kind::Float && method.receiver.kind.is_float_operand() {
            let exprs = Vec::from_iter([&*method.receiver].into_iter().chain(&method.arguments));
            let arguments = self.operands(&exprs, false).into_iter().map(Argument::from).collect();
            let callee = Callee::Method { name, turbofish, receiver: Receiver::Known };
            return self.finish_call(callee, arguments, is_observed, span);
        }
        let place = self.base(&method.receiver, is_lending);
        let may_write = self.may_write(method, &place);
        let is_changed = |argument: &Expr| {
            let changes = argument.uses.changes();
            !matches!(argument.node, Node::Closure { .. })
                && method
                    .receiver
                    .root()
                    .is_some_and(|root| changes.contains(&root) && self.variables[root].is_mutable)
        };
        // A receiver that is taken by value would be read before the arguments. It is read after
        // them here, so it is borrowed while they run, and a change to it does not build.
        let held = method.arguments.iter().any(is_changed).then(|| self.temporary(span));
        let code = &place.code;
        self.plain(held.iter().map(|held| code!(span => let #held = &#code;)).collect());
        let (pending, mut opened) = (self.arguments(&method.arguments, is_lending), Vec::new());
        self.plain(held.iter().map(|held| code!(span => __ty::holding(#held, ());)).collect());
        let way = self.way(&name, &place.code);
        let register = if is_lending && may_write {
            self.lend(&place)
        } else if may_write {
            self.open_place(&place, &Writes::If(quote!(#way.exclusive)), &mut opened)
        } else {
            self.read(&place).register
        };
        let receiver = Argument { code: Code::Plain(place.code), register, is_updated: may_write };
        let arguments =
            Vec::from_iter([receiver].into_iter().chain(self.ready(pending, &mut opened)));
        let value = if let Some([receiver, codes @ ..]) = plain_codes(&arguments).as_deref() {
            self.bound(Value::constant(quote!(#receiver.#name #turbofish(#(#codes),*))), span)
        } else {
            let may_move = method.may_move && !method.receiver.kind.is_exclusive();
            let receiver = Receiver::Unknown { way, may_write, may_move };
            self.finish_call(
                Callee::Method { name, turbofish, receiver },
                arguments,
                is_observed,
                span,
            )
        };
        self.close(opened);
        value
    }

    /// Even dead code that borrows a variable mutably would change how a closure captures it.
    fn may_write(&self, method: &Method, place: &Place) -> bool {
        let Some(root) = method.receiver.root() else { return method.may_mutate };
        let variable = &self.variables[root];
        if variable.is_capture {
            return method.may_mutate && !place.is_constant();
        }
        let is_own = root >= self.frame.first_variable;
        method.may_mutate && (is_own || variable.is_mutable || variable.kind.is_exclusive())
    }

    /// The fallback is on `&T`, so lookup finds it before it could deref to another type's method.
    fn way(&mut self, method: &Ident, receiver: &TokenStream) -> Ident {
        let (span, name) = (method.span(), way_name(method));
        let way = self.temporary(span);
        self.plain(code!(span =>
            let #way = if false {
                trait __Fallback { fn #name(&self) -> __ty::NoRule { __ty::never() } }
                impl<T: ?Sized> __Fallback for &T {}
                __ty::never();
                __ty::probe(&#receiver).peel_reference().peel_reference().peel_reference().value().#name()
            } else {
                ::core::default::Default::default()
            };
        ));
        way
    }
}

/// The arguments' code, if none of them has a shadow.
fn plain_codes(arguments: &[Argument]) -> Option<Vec<TokenStream>> {
    let code = |argument: &Argument| match argument {
        Argument { code: Code::Plain(code), register: None, .. } => Some(code.clone()),
        _ => None,
    };
    arguments.iter().map(code).collect()
}
