//! The operators, and the syntax of their arguments.

use crate::names::{code, local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Ident, Result, Token, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Gradient,
    ValueAndGradient,
    GradientInto,
    Vjp,
    Jvp,
    Derivative,
    Hvp,
    Jacobian,
    ValueAndJacobian,
    Hessian,
    Pullback,
    Implicit,
    SparseJacobian,
    ValueAndSparseJacobian,
    SparseHessian,
}

/// The `mode` of a Jacobian.
#[derive(Clone, Copy, PartialEq)]
pub enum Sweep {
    Forward,
    Reverse,
}

/// Each operator's name, and its argument after the point.
const OPERATORS: [(Operator, &str, Option<&str>); 15] = [
    (Operator::Gradient, "gradient", None),
    (Operator::ValueAndGradient, "value_and_gradient", None),
    (Operator::GradientInto, "gradient_into", Some("&mut gradient")),
    (Operator::Vjp, "vjp", Some("&cotangent")),
    (Operator::Jvp, "jvp", Some("&direction")),
    (Operator::Derivative, "derivative", None),
    (Operator::Hvp, "hvp", Some("&direction")),
    (Operator::Jacobian, "jacobian", None),
    (Operator::ValueAndJacobian, "value_and_jacobian", None),
    (Operator::Hessian, "hessian", None),
    (Operator::Pullback, "pullback", None),
    (Operator::Implicit, "implicit", None),
    (Operator::SparseJacobian, "sparse_jacobian", None),
    (Operator::ValueAndSparseJacobian, "value_and_sparse_jacobian", None),
    (Operator::SparseHessian, "sparse_hessian", None),
];

pub struct Arguments {
    pub function: ExprClosure,
    pub point: Expr,
    /// A direction, a buffer, or the `reuse` of a sparse operator.
    pub seed: Option<Expr>,
    pub sweep: Option<Sweep>,
}

impl Operator {
    pub fn named(name: &str) -> Option<Operator> {
        OPERATORS.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        OPERATORS[self as usize].1
    }

    pub fn is_jacobian(self) -> bool {
        matches!(self, Operator::Jacobian | Operator::ValueAndJacobian)
    }

    pub fn is_sparse(self) -> bool {
        use Operator::{SparseHessian, SparseJacobian, ValueAndSparseJacobian};
        matches!(self, SparseJacobian | ValueAndSparseJacobian | SparseHessian)
    }

    /// Whether a derivative can flow through it.
    pub fn nests(self) -> bool {
        !self.is_sparse() && self != Operator::Pullback
    }

    pub fn parse(self, tokens: TokenStream, span: Span) -> Result<Arguments> {
        let (_, name, seed) = OPERATORS[self as usize];
        let mut arguments =
            Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?.into_iter();
        match (arguments.next(), arguments.next(), arguments.next(), arguments.next()) {
            (Some(function), Some(point), given, None) if given.is_some() == seed.is_some() => {
                Ok(Arguments { function: closure(function)?, point, seed: given, sweep: None })
            }
            (Some(function), Some(point), Some(option), None) if self.is_jacobian() => {
                let sweep = Some(sweep(&option)?);
                Ok(Arguments { function: closure(function)?, point, seed: None, sweep })
            }
            (Some(function), Some(point), Some(option), None) if self.is_sparse() => {
                let seed = Some(reuse(option)?);
                Ok(Arguments { function: closure(function)?, point, seed, sweep: None })
            }
            _ if self == Operator::Implicit => Err(Error::new(
                span,
                "wrong number of arguments: write `implicit!(|x| residual, solution)`",
            )),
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

pub fn sweep(option: &Expr) -> Result<Sweep> {
    match option.to_token_stream().to_string().as_str() {
        "mode = forward" => Ok(Sweep::Forward),
        "mode = reverse" => Ok(Sweep::Reverse),
        _ => Err(Error::new_spanned(option, "expected `mode = forward` or `mode = reverse`")),
    }
}

fn reuse(option: Expr) -> Result<Expr> {
    match option {
        Expr::Assign(pair) if pair.left.to_token_stream().to_string() == "reuse" => Ok(*pair.right),
        _ => Err(Error::new_spanned(option, "expected `reuse = &mut sparsity`")),
    }
}

pub fn closure(function: Expr) -> Result<ExprClosure> {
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

/// Turns `slopes`, which gives a value and the `Slopes` of it by `point`, into the operator's result.
/// The types of the value and the point decide the matrix's.
pub fn matrix(operator: Operator, point: &Ident, slopes: &TokenStream, span: Span) -> TokenStream {
    let rt = runtime(span);
    let [value, shape, columns] = ["value", "shape", "columns"].map(|name| local(name, span));
    let probe = |of: &Ident| quote!(#rt::probe(&#of).peel_reference().peel_reference());
    let (by_point, by_value) = (probe(point), probe(&value));
    let shape_probe = if operator == Operator::Hessian { quote!(&#columns) } else { by_value };
    let finish = if operator == Operator::ValueAndJacobian {
        code!(span => (#value, __matrix))
    } else {
        code!(span => __matrix)
    };
    code!(span => {
        let #columns = #by_point;
        let (#value, __slopes) = #slopes;
        let #shape = #shape_probe;
        let __matrix = __slopes.matrix(#shape.extent(), #columns.extent(), #shape.entry());
        #finish
    })
}

/// A closure for a body that may run on a tape of its own. `outcome` is its derivative.
pub fn detached(point: &impl ToTokens, outcome: &TokenStream, span: Span) -> TokenStream {
    code!(span => |#point, __inputs| { let __call = __inputs.call(); __inputs.conclude(#outcome) })
}

/// Refuses a second float in the result of `outcome`, if the operator would drop it unseen.
pub fn with_one_result(operator: Operator, outcome: TokenStream, span: Span) -> TokenStream {
    use Operator::{Gradient, Hessian, Hvp, SparseHessian};
    if !matches!(operator, Gradient | Hvp | Hessian | SparseHessian) {
        return outcome;
    }
    let rt = runtime(span);
    code!(span => {
        let __outcome = #outcome;
        if false {
            #rt::never();
            #rt::require_one_result(#rt::probe(&__outcome.0).has_second_float());
        }
        __outcome
    })
}
