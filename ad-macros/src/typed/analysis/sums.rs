//! Which loops only add to one variable. Every turn of such a loop has the same cotangent.

use crate::typed::steps::{Body, Call, Callee, Code, Form, Loop, Register, Step};
use std::collections::BTreeSet;

pub struct Sum {
    pub total: Register,
    /// The other registers from outside the loop, which it only reads.
    pub sources: Vec<Register>,
}

pub fn of(repeated: &Loop) -> Option<Sum> {
    let mut uses = Uses::default();
    uses.steps(&repeated.body);
    let outer =
        |registers: &BTreeSet<Register>| Vec::from_iter(registers.difference(&uses.own).copied());
    let (sources, [total]) = (outer(&uses.read), outer(&uses.added_to).try_into().ok()?);
    let is_sum = repeated.items.is_some()
        && repeated.exits.iter().all(|exit| *exit == repeated.label)
        && !uses.calls_closure
        && outer(&uses.written).is_empty()
        && !sources.contains(&total);
    is_sum.then_some(Sum { total, sources })
}

#[derive(Default)]
struct Uses {
    own: BTreeSet<Register>,
    read: BTreeSet<Register>,
    /// Written in any other way than by `+=` or `-=`.
    written: BTreeSet<Register>,
    added_to: BTreeSet<Register>,
    /// A closure that has a name reaches slots for which the loop has no register.
    calls_closure: bool,
}

impl Uses {
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Plain(_) | Step::Exit { .. } => {}
                Step::Declare { register, .. } => _ = self.own.insert(*register),
                Step::Assign { to, from, .. } => {
                    self.written.insert(*to);
                    self.read.extend(from);
                }
                Step::Import { to: part, from: whole }
                | Step::Open { part, whole, .. }
                | Step::Item { item: part, whole, .. } => {
                    self.own.insert(*part);
                    self.read.insert(*whole);
                }
                Step::Close { whole, .. } => _ = self.written.insert(*whole),
                Step::Call(call) => self.call(call),
                Step::Branch { arms, .. } => arms.iter().for_each(|arm| self.steps(&arm.steps)),
                Step::Loop(repeated) => self.steps(&repeated.body),
                Step::Table(table) => {
                    self.own.insert(table.result);
                    self.body(&table.row);
                }
                Step::Closure { closure, .. } => self.body(&closure.body),
            }
        }
    }

    fn body(&mut self, body: &Body) {
        self.own.extend(&body.incoming);
        self.steps(&body.steps);
    }

    fn call(&mut self, call: &Call) {
        let adds = matches!(
            call.callee,
            Callee::Operator { name: "Add" | "Sub", form: Form::Compound, .. }
        );
        self.calls_closure |= matches!(call.callee, Callee::Closure(_));
        self.own.insert(call.result);
        for argument in &call.arguments {
            match &argument.code {
                Code::Closure(closure) => self.body(&closure.body),
                Code::ClosureName(_) => self.calls_closure = true,
                Code::Plain(_) => {}
            }
            let registers = match (argument.is_updated, adds) {
                (false, _) => &mut self.read,
                (true, false) => &mut self.written,
                (true, true) => &mut self.added_to,
            };
            registers.extend(argument.register);
        }
    }
}
