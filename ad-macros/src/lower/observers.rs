//! Assertions, printing and logging: macros that only look at their arguments.

use super::Lowering;
use crate::kind::Kind;
use crate::tree::{Expr, Uses, Vars};
use crate::vocabulary::{LOGGERS, OBSERVERS, among};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr as E, LitStr, Macro, Token};

/// A user's own `trace!` or `error!` may compute a float. A logger has a message or no value.
pub fn is_observer(name: &str, invocation: &Macro, is_statement: bool) -> bool {
    let is_text = |token: TokenTree| syn::parse2::<LitStr>(token.into()).is_ok();
    among(OBSERVERS, name)
        || among(LOGGERS, name)
            && (is_statement || invocation.tokens.clone().into_iter().any(is_text))
}

impl<'a> Lowering<'a> {
    /// Arguments that may change a variable are evaluated first, with their derivatives. Those that
    /// the macro may never evaluate stay where they are.
    pub(super) fn observer(
        &mut self,
        source: &'a E,
        invocation: &'a Macro,
        name: &str,
    ) -> Expr<'a> {
        // A panic follows an assertion's message, so nothing that it does can matter.
        let before_message = match name.trim_start_matches("debug_") {
            "assert" => 1,
            "assert_eq" | "assert_ne" => 2,
            _ => usize::MAX,
        };
        let parsed = invocation.parse_body_with(arguments).unwrap_or_default();
        let lower = |(index, (tokens, argument)): (usize, (TokenStream, Option<E>))| match argument
        {
            Some(argument) if index < before_message => {
                (tokens, Some(self.expr(self.syntax.expressions.alloc(argument))))
            }
            _ => (quote!(#tokens #argument), None),
        };
        let lowered = Vec::from_iter(parsed.into_iter().enumerate().map(lower));
        let (mut operands, mut slots) = (Vec::new(), Vec::new());
        let (mut in_place, mut later) = (Uses::default(), Vars::new());
        for (mut tokens, argument) in lowered.into_iter().rev() {
            let is_early = |Expr { uses, .. }: &Expr| {
                !uses.exits.is_empty()
                    || !uses.writes.is_empty() && !among(LOGGERS, name)
                    || !later.is_disjoint(&uses.names)
                        && !argument.as_ref().is_some_and(Expr::is_place)
            };
            let is_operand = argument.as_ref().is_some_and(is_early);
            match argument {
                Some(argument) if is_operand => {
                    later.extend(&argument.uses.writes);
                    operands.insert(0, argument);
                }
                Some(Expr { source, uses, .. }) => {
                    source.to_tokens(&mut tokens);
                    if !uses.changes().is_empty() {
                        in_place.exposed.extend(uses.changes());
                        in_place.names.extend(uses.names);
                    }
                }
                None => {}
            }
            slots.insert(0, (tokens, is_operand));
        }
        let (path, brackets) = (invocation.path.clone(), invocation.delimiter.span().join());
        let template = move |operands: &[TokenStream]| {
            let mut operands = operands.iter();
            let arguments = slots.iter().map(|(tokens, is_operand)| {
                let operand = is_operand.then(|| operands.next()).flatten();
                quote!(#tokens #operand)
            });
            quote_spanned!(brackets=> #path!(#(#arguments)*))
        };
        let span = invocation.path.span();
        let mut observed = self.observe(source, span, operands, Kind::Inert, Rc::new(template));
        observed.uses.add_effects(&in_place);
        if name.starts_with("debug_") {
            self.only_if(&quote!(debug_assertions), observed)
        } else {
            observed
        }
    }
}

/// The expressions that end an argument, each after the tokens that lead to it, such as `, key = %`.
fn arguments(input: ParseStream) -> syn::Result<Vec<(TokenStream, Option<E>)>> {
    let (mut found, mut tokens) = (Vec::new(), TokenStream::new());
    while !input.is_empty() {
        let ahead = input.fork();
        let is_value = ahead.parse().is_ok_and(|argument| !matches!(argument, E::Assign(_)));
        if is_value && (ahead.is_empty() || ahead.peek(Token![,]) || ahead.peek(Token![;])) {
            found.push((std::mem::take(&mut tokens), Some(input.parse()?)));
        } else {
            input.parse::<TokenTree>()?.to_tokens(&mut tokens);
        }
    }
    found.push((tokens, None));
    Ok(found)
}
