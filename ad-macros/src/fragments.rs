//! Keeps the precedence of `macro_rules!` fragments.
//!
//! An `$expr` arrives in an invisible group, which the compiler ignores in a procedural macro's
//! output: `2.0 * $sum` would change its meaning. So such groups become parentheses.

use crate::names::hidden;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::{Expr, Type};

pub fn parenthesise(tokens: TokenStream) -> TokenStream {
    tokens.into_iter().map(token).collect()
}

fn token(token: TokenTree) -> TokenTree {
    let TokenTree::Group(group) = &token else { return token };
    let inner = parenthesise(group.stream());
    let is_loose = group.delimiter() == Delimiter::None && binds_loosely(&inner);
    let mut rebuilt =
        Group::new(if is_loose { Delimiter::Parenthesis } else { group.delimiter() }, inner);
    rebuilt.set_span(if is_loose { hidden(group.span()) } else { group.span() });
    rebuilt.into()
}

fn binds_loosely(tokens: &TokenStream) -> bool {
    let expression = syn::parse2(tokens.clone());
    matches!(
        expression,
        Ok(Expr::Binary(_)
            | Expr::Cast(_)
            | Expr::Range(_)
            | Expr::Unary(_)
            | Expr::Reference(_)
            | Expr::Closure(_))
    ) && syn::parse2::<Type>(tokens.clone()).is_err()
}
