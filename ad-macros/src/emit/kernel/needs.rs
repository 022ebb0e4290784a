//! What the backward sweep needs of a kernel, and whether it redoes each thing or reads it back.

use super::plan::{Access, Id, Item, Op, Plan, Target};
use crate::analysis::live::Live;
use proc_macro2::TokenStream;
use std::collections::{BTreeMap, BTreeSet};

/// Something that the forward sweep saves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Saved {
    Value(Id),
    /// What a node's rule has recorded for one of its operands, which is mostly the slope.
    Slope(Id, usize),
    Pullback(Id),
    /// The records of the loop with this `Turn`.
    Turns(Id),
    /// The values in a window of a root without rows.
    Window(usize),
}

#[derive(Default)]
pub struct Needs {
    /// For each level's `Turn`, or `None` before the nest, what it saves.
    saved: BTreeSet<(Option<Id>, Saved)>,
    pub redone: BTreeSet<Id>,
    /// The windows whose values are read again.
    pub copied: BTreeSet<usize>,
    /// The parameters whose derivatives read each float or window.
    readers: BTreeMap<Saved, Live>,
    /// The `Turn` of each node's loop.
    owners: Vec<Option<Id>>,
}

/// How a node's slopes are found.
#[derive(PartialEq)]
pub enum Slopes {
    /// `Add`, `Sub` and `Neg`.
    Signs,
    Product,
    /// A quotient by what is the same on every turn.
    Quotient,
    Square,
    /// `exp`, whose slope is its value.
    Itself,
    Saved,
}

pub fn slopes(plan: &Plan, id: Id) -> Slopes {
    let is_outer = |operand: Id| plan.nodes[operand].level < plan.nodes[id].level;
    match &plan.nodes[id].op {
        Op::Arithmetic(operator, operands) if operator.name == "Div" && is_outer(operands[1]) => {
            Slopes::Quotient
        }
        Op::Arithmetic(operator, _) if matches!(operator.name, "Add" | "Sub" | "Neg") => {
            Slopes::Signs
        }
        Op::Arithmetic(operator, _) if operator.name == "Mul" => Slopes::Product,
        Op::Method(_, _, Some(exponent)) if exponent.to_string() == "2" => Slopes::Square,
        Op::Method(name, ..) if *name == "exp" => Slopes::Itself,
        _ => Slopes::Saved,
    }
}

/// The part of a rule's record that the slope by this operand needs beside its own. A quotient and a
/// negative power keep factors in place of slopes, which may be out of range.
pub fn other_factor(plan: &Plan, op: &Op, operand: usize) -> Option<usize> {
    let is_divisor =
        matches!(op, Op::Arithmetic(operator, _) if operator.name == "Div" && operand == 1);
    (is_divisor || is_negative_power(plan, op)).then(|| 1 - operand)
}

/// Whether it is a `powf` whose exponent is a constant that starts with a minus.
pub fn is_negative_power(plan: &Plan, op: &Op) -> bool {
    let Op::Method(name, operands, _) = op else { return false };
    let exponent = operands.get(1).filter(|_| *name == "powf").map(|&id| &plan.nodes[id].op);
    matches!(exponent, Some(Op::Literal(code) | Op::Constant(code)) if code.to_string().starts_with('-'))
}

/// Whether the backward sweep can repeat an exponent, which it can a literal.
pub fn is_literal(exponent: &TokenStream) -> bool {
    exponent.to_string().replace(' ', "").parse::<i32>().is_ok()
}

impl Needs {
    pub fn of(plan: &Plan) -> Needs {
        let mut needs = Needs { owners: vec![None; plan.nodes.len()], ..Needs::default() };
        needs.own(&plan.items, None);
        needs.visit(plan, &plan.items, None);
        for (index, window) in plan.windows.iter().enumerate() {
            if !plan.roots[window.root].is_constant || needs.copied.contains(&index) {
                needs.value(plan, window.start, Live::ALWAYS);
            }
        }
        needs.link(&plan.items, None);
        needs
    }

    pub fn copies(&self, plan: &Plan, root: usize) -> bool {
        self.copied.iter().any(|&window| plan.windows[window].root == root)
    }

    pub fn readers(&self, saved: Saved) -> Live {
        self.readers.get(&saved).copied().unwrap_or(Live::NEVER)
    }

    /// The parameters whose derivatives read any of a root's values.
    pub fn root_readers(&self, plan: &Plan, root: usize) -> Live {
        let windows = self.copied.iter().filter(|&&window| plan.windows[window].root == root);
        windows.fold(Live::NEVER, |live, &window| live | self.readers(Saved::Window(window)))
    }

    /// Returns whether any of the readers is new.
    fn read(&mut self, saved: Saved, live: Live) -> bool {
        let all = self.readers(saved) | live;
        self.readers.insert(saved, all) != Some(all)
    }

    pub fn keeps_rows(&self, plan: &Plan, root: usize) -> bool {
        self.copies(plan, root) && plan.has_rows(root)
    }

    pub fn saved_by(&self, turn: Option<Id>) -> Vec<Saved> {
        self.saved.iter().filter(|entry| entry.0 == turn).map(|entry| entry.1).collect()
    }

    fn own(&mut self, items: &[Item], turn: Option<Id>) {
        for item in items {
            match item {
                Item::Define(id) => self.owners[*id] = turn,
                Item::Loop(body) => self.own(&body.items, Some(body.turn)),
                _ => {}
            }
        }
    }

    /// A loop's records are part of the enclosing turn's.
    fn link(&mut self, items: &[Item], turn: Option<Id>) {
        for item in items {
            if let Item::Loop(body) = item {
                self.link(&body.items, Some(body.turn));
                if !self.saved_by(Some(body.turn)).is_empty() {
                    self.saved.insert((turn, Saved::Turns(body.turn)));
                }
            }
        }
    }

    fn visit(&mut self, plan: &Plan, items: &[Item], turn: Option<Id>) {
        for item in items {
            match item {
                Item::Define(id) if plan.nodes[*id].is_active => self.slopes(plan, *id, turn),
                Item::Store { target: Target::Element(access), .. } => self.position(plan, access),
                Item::Loop(body) => {
                    self.value(plan, body.len, Live::ALWAYS);
                    self.visit(plan, &body.items, Some(body.turn));
                }
                _ => {}
            }
        }
    }

    fn position(&mut self, plan: &Plan, access: &Access) {
        if access.window.is_none() {
            self.value(plan, access.index, Live::ALWAYS);
        }
    }

    fn slopes(&mut self, plan: &Plan, id: Id, turn: Option<Id>) {
        let (op, operands) = (&plan.nodes[id].op, plan.operands(id));
        let active = (0..operands.len()).filter(|&index| plan.nodes[operands[index]].is_active);
        let live = |index: usize| plan.nodes[operands[index]].live;
        match (op, slopes(plan, id)) {
            (Op::Read(access, _), _) => self.position(plan, access),
            (Op::Call(..), _) => _ = self.saved.insert((turn, Saved::Pullback(id))),
            (_, Slopes::Signs) => {}
            (_, Slopes::Product) => {
                active.for_each(|index| self.value(plan, operands[1 - index], live(index)))
            }
            (_, Slopes::Quotient) => active.for_each(|index| {
                self.value(plan, operands[1], live(index));
                if index == 1 {
                    self.value(plan, id, live(index));
                }
            }),
            (_, Slopes::Square) => self.value(plan, operands[0], live(0)),
            (_, Slopes::Itself) => self.value(plan, id, live(0)),
            (_, Slopes::Saved) => {
                for index in active {
                    for part in other_factor(plan, op, index).into_iter().chain([index]) {
                        self.saved.insert((turn, Saved::Slope(id, part)));
                        self.read(Saved::Slope(id, part), live(index));
                    }
                }
            }
        }
    }

    /// Arithmetic is redone, and so is reading a sequence that the nest does not write.
    fn value(&mut self, plan: &Plan, id: Id, live: Live) {
        if !self.read(Saved::Value(id), live) {
            return;
        }
        let op = &plan.nodes[id].op;
        let is_cheap = match op {
            Op::Count(_) | Op::Literal(_) | Op::Turn | Op::Calculate(..) => true,
            Op::Arithmetic(..) | Op::Method(..) => {
                matches!(slopes(plan, id), Slopes::Signs | Slopes::Product | Slopes::Square)
            }
            Op::Read(Access { root, window: Some(window), .. }, _)
                if !plan.roots[*root].is_written && !plan.roots[*root].is_unborrowable =>
            {
                self.copied.insert(*window);
                self.read(Saved::Window(*window), live);
                if !plan.has_rows(*root) {
                    self.saved.insert((None, Saved::Window(*window)));
                }
                true
            }
            _ => false,
        };
        if !is_cheap {
            self.saved.insert((self.owners[id], Saved::Value(id)));
        } else {
            self.redone.insert(id);
            plan.operands(id).into_iter().for_each(|operand| self.value(plan, operand, live));
        }
    }
}
