//! Notes what the names of calls were taken to mean.

use super::Lowering;
use crate::doubts::{Claim, Doubt, Holder};
use crate::kind::Kind;
use crate::tree::{Expr, Method, Vars};
use crate::vocabulary::{among, closure_arity};
use proc_macro2::Span;

impl Lowering<'_> {
    pub(super) fn doubt(&mut self, span: Span, flows: Vars, claim: Claim) {
        if !flows.is_empty() {
            self.doubts.push(Doubt { span, flows, claim });
        }
    }

    /// Lowers code whose value only decides something, so that it does no harm if that is a float.
    pub(super) fn deciding<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.doubts.len();
        let lowered = lower(self);
        let is_of_value = |doubt: &mut Doubt| matches!(doubt.claim, Claim::Counts | Claim::Reports);
        self.doubts.extract_if(start.., is_of_value).for_each(drop);
        lowered
    }

    /// Each operand might keep a float of the others. `is_lent` tells of the first.
    pub(super) fn doubt_operands(&mut self, span: Span, operands: &[&Expr], is_lent: bool) {
        for (index, operand) in operands.iter().enumerate() {
            if *operand.kind.peeled() == Kind::Unknown
                && let Some(holder) = Holder::of(operand)
            {
                let others = operands.iter().enumerate().filter(|other| other.0 != index);
                let flows = others.flat_map(|(_, other)| &other.uses.flows).copied().collect();
                self.doubt(
                    span,
                    flows,
                    Claim::KeepsNothing(Holder { is_lent: is_lent && index == 0, ..holder }),
                );
            }
        }
    }

    pub(super) fn doubt_method(&mut self, method: &Method, result: &Kind, is_reader: bool) {
        let Method { receiver, arguments, .. } = method;
        let (name, span) = (method.name.to_string(), method.name.span());
        if *result == Kind::Integer && among("len count", &name) {
            self.doubt(span, receiver.uses.flows.clone(), Claim::Counts);
        }
        if *receiver.kind.peeled() != Kind::Unknown {
            return;
        }
        if !is_reader {
            if closure_arity(&name, 0, arguments.len()).is_none() {
                let operands = Vec::from_iter([&**receiver].into_iter().chain(arguments));
                self.doubt_operands(span, &operands, method.may_mutate);
            }
        } else if let Some(holder) = Holder::of(receiver)
            && self.is_writable(receiver)
            && !among("into_owned copied cloned", &name)
            && arguments.iter().all(|argument| !argument.uses.changes().contains(&holder.root))
        {
            self.doubt(span, receiver.uses.flows.clone(), Claim::Reads(holder));
        }
    }
}
