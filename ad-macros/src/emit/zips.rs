//! When its second iterator ends, a `zip` has taken one more item from the first, unless std knows
//! both lengths by a trait that is not stable. A derivative cannot tell which it would do.

use super::{Emitter, refusals};
use crate::tree::{self, Expr, Function, Node};
use crate::vocabulary::among;
use proc_macro2::TokenStream;

/// The adapters through which std may know a length.
const MEASURED: &str = "chain cloned copied enumerate fuse map rev skip step_by take zip";

impl Emitter<'_> {
    /// Refuses a `map` in `first` that writes a variable outside it, if the flag `is_zipped` is set.
    pub(super) fn refuse_writes_before_zip(&mut self, mut first: &Expr, is_zipped: TokenStream) {
        while let Node::Method(stage) = &first.node
            && among(MEASURED, &stage.name.to_string())
        {
            if let [Expr { node: Node::Closure { function, .. }, .. }] = &stage.arguments[..]
                && self.writes_outside(function)
            {
                let refused = self.circuit.gated([self.circuit.always], [is_zipped]);
                return self.circuit.refuse(refused, refusals::write_before_zip(stage.name.span()));
            }
            first = &stage.receiver;
        }
    }

    /// A method call does not count, since most that could change their receiver do not.
    fn writes_outside(&self, Function { body, first_variable, .. }: &Function) -> bool {
        tree::any(body, &|part| match &part.node {
            Node::Assign { place, .. } | Node::Borrow { place, is_exclusive: true } => place
                .root()
                .is_some_and(|root| root < *first_variable || self.variables[root].is_capture),
            _ => false,
        })
    }
}
