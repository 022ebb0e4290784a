//! Products such as `0.5 * Matrix3::identity()`, in which nothing tells the float type. They have no type
//! until literals become `f64`s, which is too late for a probe, so they are given that of their matrix.

use crate::lower::bare;
use crate::vocabulary::among;
use syn::{BinOp, Expr, Lit};

/// The matrix, if the expression is such a product.
pub fn scaled_matrix(expr: &Expr) -> Option<&Expr> {
    let Expr::Binary(product) = bare(expr) else { return None };
    let is_scaling = matches!(product.op, BinOp::Mul(_)) && is_number(&product.left);
    (is_scaling && makes_matrix(&product.right)).then_some(&product.right)
}

fn is_number(factor: &Expr) -> bool {
    match bare(factor) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Float(_)),
        Expr::Unary(unary) => is_number(&unary.expr),
        Expr::Binary(binary) => is_number(&binary.left) && is_number(&binary.right),
        _ => false,
    }
}

fn makes_matrix(expr: &Expr) -> bool {
    let Expr::Call(call) = bare(expr) else { return false };
    let Expr::Path(callee) = &*call.func else { return false };
    let [.., owner, name] = Vec::from_iter(&callee.path.segments)[..] else { return false };
    let (owner, name) = (owner.ident.to_string(), name.ident.to_string());
    let family = owner.trim_end_matches(|last: char| last.is_ascii_digit());
    among("Vector RowVector DVector Matrix DMatrix", family)
        && (name.starts_with("from") || among("new identity repeat x y z w", &name))
}
