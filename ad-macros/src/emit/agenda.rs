//! When generated code asks for the shapes of types.
//!
//! Asked before a type is inferred, a probe takes it for a flat one, and the build fails if it is not.
//! But the compiler revisits all that waits for an answer at every expression, which takes quadratic
//! time. So each statement's questions follow it as soon as its spelling makes that safe.

use super::Emitter;
use super::sweeps::Step;
use crate::kind::{Kind, is_associated, names_type};
use crate::names::{code, mentions};
use crate::sharing::shared;
use crate::tree::{self, Expr, Let, Node, Pattern, Statement, Var, Vars};
use crate::vocabulary::{INFERRED_RESULTS, ITERATOR_METHODS, SLICE_METHODS, among};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::VecDeque;
use syn::ExprPath;

/// How many statements may yet tell the generic arguments of a call.
const PATIENCE: usize = 6;
/// How many `Late`s those may declare between them. There are about four for an operator.
const PATIENCE_IN_LATES: usize = 256;

#[derive(Default)]
pub struct Agenda {
    /// The questions of the current statement.
    current: TokenStream,
    /// Those of the calls of free functions since the last statement ended.
    calls: TokenStream,
    /// Those of the last statements that call a function, oldest first, after the number of `Late`s then.
    waiting: VecDeque<(usize, TokenStream)>,
    /// Those for the end of the function.
    last: TokenStream,
    /// How many closures around the current statement only learn their parameters' types when called.
    pub untyped_closures: usize,
    /// The variables whose types follow from types that are spelt out.
    settled: Vars,
    /// Those that may have the length of an array in their types, which only later code tells.
    open: Vars,
    /// Whether the next value meets a pattern, which may tell its type.
    pub is_matched: bool,
}

impl Agenda {
    pub fn remaining(self) -> TokenStream {
        let waiting = self.waiting.into_iter().map(|(_, questions)| questions);
        waiting.chain([self.calls, self.last, self.current]).collect()
    }

    /// The questions that have waited long enough, now that there are this many `Late`s.
    fn overdue(&mut self, lates: usize) -> TokenStream {
        let old = self.waiting.partition_point(|(then, _)| lates - then > PATIENCE_IN_LATES);
        let count = old.max(self.waiting.len().saturating_sub(PATIENCE));
        self.waiting.drain(..count).map(|(_, questions)| questions).collect()
    }
}

/// Whether it leaves nothing to inference.
pub fn is_complete(ty: &syn::Type) -> bool {
    !mentions(quote!(#ty), &|word| word == "_")
}

/// Whether only later code may tell its type.
fn is_inferred(part: &Expr) -> bool {
    match &part.node {
        Node::Method(method) => {
            method.turbofish.is_none() && among(INFERRED_RESULTS, &method.name.to_string())
        }
        Node::Call(_, arguments) => arguments.is_empty(),
        Node::Convert(..) | Node::Table(_) | Node::Unsupported(_) => true,
        _ => false,
    }
}

impl Emitter<'_> {
    /// Whether it is a call such as `Buffer::new()`, which may leave a const argument to later code.
    fn leaves_length(&self, part: &Expr) -> bool {
        let Node::Call(ExprPath { qself: None, path, .. }, arguments) = &part.node else {
            return false;
        };
        let Some(owner) = path.segments.iter().rev().nth(1).filter(|it| names_type(&it.ident))
        else {
            return arguments.is_empty();
        };
        let name = owner.ident.to_string();
        let has_no_length = name.ends_with(|last: char| last.is_ascii_digit())
            || among("Self Vec VecDeque HashMap BTreeMap String DVector DMatrix", &name);
        part.kind == Kind::Unknown
            && owner.arguments.is_none()
            && !has_no_length
            && (arguments.is_empty() || !self.context.constants.is_empty())
    }

    fn is_open(&self, part: &Expr) -> bool {
        matches!(part.node, Node::Variable(variable) if self.agenda.open.contains(&variable))
    }

    /// Notes that a pattern binds the parts of this value, whose type may be open.
    pub(super) fn note_open(&mut self, pattern: &Pattern, value: &Expr) {
        if tree::any(value, &|part| self.is_open(part) || self.leaves_length(part)) {
            let may_be = |variable: &Var| {
                matches!(self.variables[*variable].kind.peeled(), Kind::Unknown | Kind::Sequence(_))
            };
            self.agenda.open.extend(Vec::from_iter(pattern.variables().into_iter().filter(may_be)));
        }
    }

    /// The value of `code`, which has no size, and may only name `Late`s.
    pub(super) fn later(&mut self, code: &TokenStream, span: Span) -> TokenStream {
        let late = self.late(span);
        self.agenda.current.extend(code!(span => #late.learn(&#code);));
        code!(span => #late.get())
    }

    /// The same once the whole function is typed, before the questions of the code that follows.
    pub(super) fn at_end(&mut self, code: &TokenStream, span: Span) -> TokenStream {
        let late = self.late(span);
        self.tell_at_end(&late, code);
        code!(span => #late.get())
    }

    pub(super) fn tell_at_end(&mut self, late: &syn::Ident, code: &TokenStream) {
        self.agenda.last.extend(code!(late.span() => #late.learn(&#code);));
    }

    /// Emits an expression. If its type follows from its operands', its questions are due at once. A call
    /// whose type `is_expected` by the code around it may take its generic arguments from that.
    pub(super) fn asking<T>(
        &mut self,
        (expr, is_expected): (&Expr, bool),
        emit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let may_be_open = |part: &Expr| {
            is_inferred(part)
                || self.is_open(part)
                || matches!(part.node, Node::Call(path, _) if is_associated(path))
        };
        let is_emitted = match &expr.node {
            Node::Method(_) => !is_expected,
            Node::Arithmetic(..) | Node::Clone(_) | Node::Call(..) => true,
            Node::Borrow { place, .. } => place.root().is_some(),
            _ => expr.is_place(),
        };
        if !is_emitted || self.agenda.untyped_closures > 0 || tree::any(expr, &may_be_open) {
            return emit(self);
        }
        let (result, own) = self.off_agenda(emit);
        match expr.node {
            Node::Call(..) => self.agenda.calls.extend(own),
            _ => self.ask_now(own),
        }
        result
    }

    /// Whether its type follows from types that are spelt out, so that no later code can add to it.
    pub(super) fn is_settled(&self, expr: &Expr) -> bool {
        let is_scalar = |part: &Expr| matches!(part.kind, Kind::Float | Kind::Integer);
        !tree::any(expr, &|part| match &part.node {
            Node::Variable(variable) => !is_scalar(part) && !self.agenda.settled.contains(variable),
            Node::Constant | Node::Observe(..) => !is_scalar(part),
            Node::Method(method) => {
                let name = method.name.to_string();
                let of_std =
                    [ITERATOR_METHODS, SLICE_METHODS, "as_deref as_deref_mut values values_mut"];
                is_inferred(part) || !of_std.iter().any(|names| among(names, &name))
            }
            Node::Field(..) | Node::Index(..) | Node::Deref(_) | Node::Borrow { .. } => false,
            Node::Arithmetic(..) | Node::Clone(_) | Node::Repeat(..) => false,
            _ => true,
        })
    }

    /// Notes the variables of a `let` as settled, if they are.
    fn settle(&mut self, local: &Let) {
        let is_settled = local.value.as_ref().is_some_and(|value| self.is_settled(value));
        if local.ty.map_or(is_settled, is_complete) {
            self.agenda.settled.extend(local.pattern.variables());
        } else if let Some(value) = &local.value {
            self.note_open(&local.pattern, value);
        }
    }

    /// Puts questions back that `off_agenda` took.
    pub(super) fn resume(&mut self, questions: TokenStream) {
        self.agenda.current.extend(questions);
    }

    /// Emits the bindings of a pattern, whose value's type may be settled.
    pub(super) fn binding(
        &mut self,
        (pattern, is_settled): (&Pattern, bool),
        emit: impl FnOnce(&mut Self),
    ) {
        if is_settled {
            self.agenda.settled.extend(pattern.variables());
        }
        self.at_once_if(is_settled, emit);
    }

    /// Like `later`, for a question about this variable's type alone.
    pub(super) fn about(&mut self, variable: Var, code: &TokenStream, span: Span) -> TokenStream {
        self.at_once_if(self.agenda.settled.contains(&variable), |this| this.later(code, span))
    }

    fn at_once_if<T>(&mut self, is_due: bool, emit: impl FnOnce(&mut Self) -> T) -> T {
        if !is_due {
            return emit(self);
        }
        let (result, own) = self.off_agenda(emit);
        self.ask_now(own);
        result
    }

    /// Emits something, and takes its questions off the agenda.
    pub(super) fn off_agenda<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> (T, TokenStream) {
        let outer = std::mem::take(&mut self.agenda.current);
        let result = emit(self);
        (result, std::mem::replace(&mut self.agenda.current, outer))
    }

    /// Asks these questions here, with any that are overdue.
    fn ask_now(&mut self, mut due: TokenStream) {
        due.extend(self.agenda.overdue(self.lates.len()));
        self.steps.extend((!due.is_empty()).then(|| Step::Dead(shared(due))));
    }

    /// Asks about a closure's own types. Those that only its calls tell wait for the end of the function.
    pub(super) fn once_typed<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        let (result, own) = self.off_agenda(ask);
        let agenda = &mut self.agenda;
        if agenda.untyped_closures > 0 { &mut agenda.last } else { &mut agenda.current }
            .extend(own);
        result
    }

    /// Emits a statement, and then the questions that are due.
    pub(super) fn with_questions(&mut self, statement: &Statement, emit: impl FnOnce(&mut Self)) {
        let ((), own) = self.off_agenda(emit);
        if let Statement::Let(local) = statement {
            self.settle(local);
        }
        let (is_spelt, value) = match statement {
            Statement::Item(_) => return,
            Statement::Expr(expr) => (matches!(expr.node, Node::Call(..)), Some(&**expr)),
            Statement::Let(local) => (local.ty.is_some_and(is_complete), local.value.as_ref()),
        };
        let has = |test: &dyn Fn(&Expr) -> bool| {
            !is_spelt && value.is_none_or(|value| tree::any(value, &test))
        };
        let is_open = value.is_some_and(|value| tree::any(value, &|part| self.is_open(part)));
        let agenda = &mut self.agenda;
        let (mut due, mut waiting) = (TokenStream::new(), std::mem::take(&mut agenda.calls));
        if agenda.untyped_closures > 0 || is_open || has(&is_inferred) {
            agenda.last.extend(own);
        } else if has(&|part| matches!(part.node, Node::Call(..))) {
            waiting.extend(own);
        } else {
            due = own;
        }
        agenda.waiting.push_back((self.lates.len(), waiting));
        self.ask_now(due);
    }
}
