//! Assertions, printing and logging: macros that only look at their arguments.

use super::Lowering;
use crate::kind::Kind;
use crate::tree::{Expr, Uses};
use crate::vocabulary::{LOGGERS, OBSERVERS, among};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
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
    /// Arguments that may change a variable are evaluated first, with their derivatives.
    pub(super) fn observer(
        &mut self,
        source: &'a E,
        invocation: &'a Macro,
        name: &str,
    ) -> Expr<'a> {
        let (mut operands, mut slots, mut in_place) = (Vec::new(), Vec::new(), Uses::default());
        for (mut tokens, argument) in invocation.parse_body_with(arguments).unwrap_or_default() {
            let mut operand = None;
            if let Some(argument) = argument {
                let lowered = self.expr(self.syntax.expressions.alloc(argument));
                if lowered.uses.writes.is_empty() && lowered.uses.exits.is_empty() {
                    lowered.source.to_tokens(&mut tokens);
                    if !lowered.uses.exposed.is_empty() {
                        in_place.add_effects(&lowered.uses);
                    }
                } else {
                    operand = Some(operands.len());
                    operands.push(lowered);
                }
            }
            slots.push((tokens, operand));
        }
        let path = invocation.path.clone();
        let template = move |operands: &[TokenStream]| {
            let arguments = slots.iter().map(|(tokens, operand)| {
                let operand = operand.map(|index| &operands[index]);
                quote!(#tokens #operand)
            });
            quote!(#path!(#(#arguments)*))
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
