//! The operators, and the syntax of their arguments.

use crate::names::local;
use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Result, Token, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Gradient,
    ValueAndGradient,
    GradientInto,
    Vjp,
    Jvp,
    Derivative,
    Hvp,
}

/// Each operator's name, and its argument after the point.
const OPERATORS: [(Operator, &str, Option<&str>); 7] = [
    (Operator::Gradient, "gradient", None),
    (Operator::ValueAndGradient, "value_and_gradient", None),
    (Operator::GradientInto, "gradient_into", Some("&mut gradient")),
    (Operator::Vjp, "vjp", Some("&cotangent")),
    (Operator::Jvp, "jvp", Some("&direction")),
    (Operator::Derivative, "derivative", None),
    (Operator::Hvp, "hvp", Some("&direction")),
];

pub struct Arguments {
    pub function: ExprClosure,
    pub point: Expr,
    pub seed: Option<Expr>,
}

impl Operator {
    pub fn named(name: &str) -> Option<Operator> {
        OPERATORS.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        OPERATORS[self as usize].1
    }

    pub fn parse(self, tokens: TokenStream, span: Span) -> Result<Arguments> {
        let (_, name, seed) = OPERATORS[self as usize];
        let mut arguments =
            Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?.into_iter();
        match (arguments.next(), arguments.next(), arguments.next(), arguments.next()) {
            (Some(function), Some(point), given, None) if given.is_some() == seed.is_some() => {
                Ok(Arguments { function: closure(function)?, point, seed: given })
            }
            _ => {
                let seed = seed.map(|seed| format!(", {seed}")).unwrap_or_default();
                Err(Error::new(
                    span,
                    format!("wrong number of arguments: write `{name}!(|x| body, point{seed})`"),
                ))
            }
        }
    }
}

fn closure(function: Expr) -> Result<ExprClosure> {
    match function {
        Expr::Group(group) => closure(*group.expr),
        Expr::Paren(inner) => closure(*inner.expr),
        Expr::Path(path) => {
            let point = local("point", path.span());
            Ok(parse_quote!(|#point| #path(#point)))
        }
        Expr::Closure(closure) if closure.inputs.len() == 1 => Ok(closure),
        Expr::Closure(closure) => Err(Error::new_spanned(
            closure.inputs,
            "an operator's closure has one parameter: for several inputs write `|(a, b)| ..` and \
                pass a tuple",
        )),
        other => Err(Error::new_spanned(
            other,
            "expected a closure, such as `|x| f(x)`, or the path of a function",
        )),
    }
}
