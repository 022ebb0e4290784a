//! What lowering has assumed of code that may be emitted as it was written. `emit::verbatim` has the
//! compiler confirm it.

use crate::tree::{Expr, Node, Var, Vars};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

pub struct Doubt {
    /// That of the operator, or of the name of the function, the method or the macro.
    pub span: Span,
    /// The variables whose derivatives are at stake.
    pub flows: Vars,
    pub claim: Claim,
}

pub enum Claim {
    /// A comparison is not tied. Only `check_gradient!` asks.
    Untied,
    /// A method is std's `len` or `count`.
    Counts,
    /// A macro is std's or a logger's, and so gives no float.
    Reports,
    /// An unknown macro only reads, and gives something inactive.
    Decides,
    /// A `bail!` or an `ensure!` only reads, and returns nothing but an error.
    Fails,
    /// A method that is named like a reader does not change its receiver.
    Reads(Holder),
    /// An operator does not write through this parameter, which it takes by value.
    Spares(Holder),
    /// A call keeps no float in this operand.
    KeepsNothing(Holder),
}

/// A variable or one of its fields, which can be named again without any effect.
pub struct Holder {
    pub code: TokenStream,
    pub root: Var,
    pub is_field: bool,
    /// Whether the call is a method's that could take it as `&mut self`.
    pub is_lent: bool,
}

impl Holder {
    /// The innermost one that an operand is in, or borrows from.
    pub fn of(operand: &Expr) -> Option<Holder> {
        let code = operand.source.to_token_stream();
        match &operand.node {
            Node::Variable(root) => {
                Some(Holder { code, root: *root, is_field: false, is_lent: false })
            }
            Node::Borrow { place: base, .. } | Node::Index(base, _) | Node::Deref(base) => {
                Holder::of(base)
            }
            Node::Field(base, _) => {
                let whole = Holder::of(base)?;
                Some(Holder {
                    code: if base.is_path() { code } else { whole.code },
                    is_field: true,
                    ..whole
                })
            }
            _ => None,
        }
    }
}

/// Stable Rust can compare spans only by their `Debug` form.
pub fn key(span: Span) -> String {
    format!("{span:?}")
}
