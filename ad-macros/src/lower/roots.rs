//! `implicit!`, whose solution is plain code inside differentiated code.

use super::{Lowering, Position};
use crate::kind::Kind;
use crate::names::{code, mentions, runtime};
use crate::operator::Operator;
use crate::solvers::Implicit;
use crate::tokens::is_punct;
use crate::tree::{Expr, Node, Uses, Var, Variable};
use crate::vocabulary::among;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr as E, ExprClosure, Result};

impl<'a> Lowering<'a> {
    pub(super) fn implicit(
        &mut self,
        source: &'a E,
        function: &ExprClosure,
        solution: &E,
    ) -> Expr<'a> {
        self.root(source, function, solution).unwrap_or_else(|error| {
            self.errors.push(error);
            self.constant(source, Kind::Unknown)
        })
    }

    fn root(&mut self, source: &'a E, function: &ExprClosure, solution: &E) -> Result<Expr<'a>> {
        let (span, implicit) = (function.inputs_begin.span, Implicit::new(function)?);
        let (rt, bodies) = (runtime(span), implicit.bodies()?);
        let solver = self.solver(solution, &implicit.typed(solution))?;
        let root = move |parts: &[TokenStream]| code!(span => #rt::root(#(#parts,)* #bodies));
        let written =
            self.syntax.expressions.alloc(E::Verbatim(root(&[solver.source.to_token_stream()])));
        let root = self.observe(written, span, vec![solver], Kind::Unknown, Rc::new(root));
        Ok(self.nested(source, (Operator::Implicit, None), implicit.residual, vec![root]))
    }

    /// A `?` in plain code cannot leave the derivative, which has a backward sweep to prepare. So it only
    /// leaves the solver, and a `return` that is lowered follows.
    fn solver(&mut self, solution: &E, typed: &TokenStream) -> Result<Expr<'a>> {
        let (span, mut returns) = (solution.span(), Returns(None));
        returns.visit_expr(solution);
        if let Some(span) = returns.0 {
            let message = "the solution of `implicit!` is not differentiated, so it may return only \
                `Err(..)` or `None`: move this `return` in front of it";
            return Err(syn::Error::new(span, message));
        }
        if !may_leave(solution.to_token_stream()) {
            return Ok(self.plain(self.syntax.expressions.alloc(syn::parse2(typed.clone())?)));
        }
        let (rt, [value, failure]) = (runtime(span), [(); 2].map(|()| self.fresh_name(span)));
        let meaning = code!(span => match #rt::__ad_solved!(#typed) {
            ::core::result::Result::Ok(#value) => #value,
            ::core::result::Result::Err(#failure) => return #failure,
        });
        Ok(self
            .positioned(self.syntax.expressions.alloc(syn::parse2(meaning)?), Position::default()))
    }

    /// Code that runs as it was written. It may read active variables, and change only others.
    pub(super) fn plain(&mut self, source: &'a E) -> Expr<'a> {
        let mut exposed = self.named_in(source.to_token_stream());
        exposed.retain(|&variable| self.variables[variable].is_writable());
        let is_given = |&variable: &Var| {
            let Variable { name, is_mutable, .. } = &self.variables[variable];
            !is_mutable || is_only_passed(name, source.to_token_stream())
        };
        let given = exposed.iter().copied().filter(is_given).collect();
        let uses = Uses { exposed, ..Uses::default() };
        self.finish(source, source.span(), Node::Solver(given), Kind::Unknown, uses)
    }
}

/// Whether each mention of a variable is a whole argument of a function, and so passes it by value.
fn is_only_passed(name: &Ident, tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().all(|(index, token)| match token {
        TokenTree::Ident(word) => word != name,
        TokenTree::Group(group) => {
            let is_name = |before: &TokenTree| syn::parse2::<Ident>(before.clone().into()).is_ok();
            let is_call = group.delimiter() == Delimiter::Parenthesis
                && tokens[..index].last().is_some_and(is_name);
            let inner = Vec::from_iter(group.stream());
            inner.split(|token| is_punct(token, ',')).all(|argument| {
                is_call && matches!(argument, [TokenTree::Ident(_)])
                    || is_only_passed(name, argument.iter().cloned().collect())
            })
        }
        _ => true,
    })
}

fn may_leave(tokens: TokenStream) -> bool {
    fn has_question_mark(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Punct(punct) => punct.as_char() == '?',
            TokenTree::Group(group) => has_question_mark(group.stream()),
            _ => false,
        })
    }
    has_question_mark(tokens.clone())
        || mentions(tokens, &|word| among("return bail ensure", &word.to_string()))
}

/// Finds a `return` from the function that may not be a failure.
struct Returns(Option<Span>);

impl Visit<'_> for Returns {
    fn visit_expr(&mut self, expr: &E) {
        match expr {
            E::Closure(_) | E::Async(_) => {}
            E::Return(exit) if !exit.expr.as_deref().is_none_or(is_failure) => {
                self.0 = self.0.or(Some(exit.return_token.span));
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn is_failure(value: &E) -> bool {
    match value {
        E::Call(call) => is_failure(&call.func),
        _ => among("Err None", &quote!(#value).to_string()),
    }
}
