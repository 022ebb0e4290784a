//! Products such as `0.5 * Matrix3::identity()`, in which nothing tells the float type. They have no type
//! until literals become `f64`s, which is too late for a probe, so they are given that of their right side.

use super::Emitter;
use crate::kind::Kind;
use crate::lower::bare;
use crate::vocabulary::among;
use syn::{BinOp, Expr, Lit};

/// The types of libraries that keep their type when they are scaled, without their dimensions.
const SCALABLE: &str = "Vector RowVector SVector DVector Matrix SMatrix DMatrix Array Complex";
const CONSTRUCTORS: &str = "new identity repeat x y z w i cis eye ones linspace";

impl Emitter<'_> {
    /// The right side, if the expression is such a product.
    pub(super) fn scaled<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let Expr::Binary(product) = bare(expr) else { return None };
        let is_product = matches!(product.op, BinOp::Mul(_));
        (is_product && is_made_here(&product.right) && self.is_number(&product.left))
            .then_some(&product.right)
    }

    fn is_number(&self, factor: &Expr) -> bool {
        match bare(factor) {
            Expr::Lit(literal) => matches!(literal.lit, Lit::Float(_)),
            Expr::Unary(unary) => self.is_number(&unary.expr),
            Expr::Binary(binary) => self.is_number(&binary.left) && self.is_number(&binary.right),
            Expr::Path(path) => {
                let named = || self.variables.iter().filter(|it| path.path.is_ident(&it.name));
                named().next().is_some() && named().all(|variable| variable.kind == Kind::Float)
            }
            _ => false,
        }
    }
}

fn is_made_here(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Macro(literal) => literal.mac.path.segments.last().is_some_and(|name| {
            among("vector matrix dvector dmatrix array", &name.ident.to_string())
        }),
        Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
            let [.., owner, name] = Vec::from_iter(&callee.path.segments)[..] else { return false };
            let (owner, name) = (owner.ident.to_string(), name.ident.to_string());
            among(SCALABLE, owner.trim_end_matches(|last: char| last.is_ascii_digit()))
                && (name.starts_with("from") || among(CONSTRUCTORS, &name))
        }
        _ => false,
    }
}
