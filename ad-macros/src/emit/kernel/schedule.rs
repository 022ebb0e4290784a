//! In what order the turns of a loop may be undone, and when they need not be.

use super::needs::{Slopes, slopes};
use super::plan::{Access, Id, Item, Loop, Op, Plan, Target};
use std::collections::{BTreeMap, BTreeSet};

impl Plan<'_> {
    /// Whether the turns of a loop can be undone in any order, and so several at a time.
    pub fn commutes(&self, body: &Loop) -> bool {
        let (mut accesses, mut stored) = (Vec::new(), Vec::new());
        let (mut read, mut summed, mut own) = (Vec::new(), Vec::new(), Vec::new());
        for item in &body.items {
            match item {
                Item::Loop(_) => return false,
                Item::Define(id) if self.nodes[*id].is_active => match &self.nodes[*id].op {
                    Op::Call(..) => return false,
                    Op::Read(access, _) => accesses.push(*access),
                    Op::Get(cell, _) => read.push(*cell),
                    _ => {}
                },
                Item::Let(_, _, cell) => own.extend(*cell),
                Item::Store { target: Target::Element(access), .. } => {
                    accesses.push(*access);
                    stored.push(self.holder(access.root));
                }
                Item::Store { target: Target::Cell(cell), summand, .. } if !own.contains(cell) => {
                    match summand {
                        Some(_) => summed.push(*cell),
                        None => return false,
                    }
                }
                _ => {}
            }
        }
        let is_own_window = |access: &Access| {
            access.window.is_some_and(|window| self.windows[window].turn == body.turn)
        };
        let clash = |a: &Access, b: &Access| {
            let [from, to] =
                [a, b].map(|access| access.window.map(|window| self.windows[window].start));
            self.holder(a.root) == self.holder(b.root)
                && stored.contains(&self.holder(a.root))
                && from != to
        };
        accesses.iter().all(|a| is_own_window(a) && !accesses.iter().any(|b| clash(a, b)))
            && !summed.iter().any(|cell| read.contains(cell))
    }

    /// The cells that a loop whose turns commute sums into, if it does nothing else and the nest
    /// selects among floats. Such a loop often gets no cotangent, and is then passed over.
    pub fn sums_that_may_lose(&self, body: &Loop) -> Option<Vec<usize>> {
        let is_selection = |op: &Op| matches!(op, Op::Method(name, ..) if *name == "min" || *name == "max" || *name == "clamp");
        let (own, mut summed) = (body.cells(), Vec::new());
        for item in &body.items {
            match item {
                Item::Store { target: Target::Element(_), .. } => return None,
                Item::Store { target: Target::Cell(cell), .. } if !own.contains(cell) => {
                    summed.push(*cell)
                }
                _ => {}
            }
        }
        self.nodes.iter().any(|node| is_selection(&node.op)).then_some(summed)
    }

    /// The nodes of a loop that reach a sum outside it through signs and outer factors. Their adjoints
    /// are the same on every turn, unless they have other uses. Only speed depends on that.
    pub fn steady_adjoints(&self, body: &Loop) -> BTreeSet<Id> {
        let (own, mut steady) = (body.cells(), BTreeSet::new());
        let is_outer = |id: Id| self.nodes[id].level < self.nodes[body.turn].level;
        for item in body.items.iter().rev() {
            match item {
                Item::Store { target: Target::Cell(cell), summand: Some((term, _)), .. }
                    if !own.contains(cell) =>
                {
                    steady.insert(*term);
                }
                Item::Define(id) if steady.contains(id) => {
                    let operands = self.operands(*id);
                    match slopes(self, *id) {
                        Slopes::Signs | Slopes::Quotient => steady.extend(operands),
                        Slopes::Product if operands.iter().any(|&factor| is_outer(factor)) => {
                            steady.extend(operands)
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        steady
    }

    /// For a loop whose turns commute, the windows that are added to in an earlier pass of their
    /// own, and that pass's number, from one.
    ///
    /// `x[i]` and `x[i - 1]` overlap, and a processor stalls on reading a vector of which it has
    /// just written a part.
    pub fn early_passes(&self, body: &Loop) -> BTreeMap<usize, usize> {
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for item in &body.items {
            let (access, is_store) = match item {
                Item::Define(id) if self.nodes[*id].is_active => match &self.nodes[*id].op {
                    Op::Read(access, _) => (access, false),
                    _ => continue,
                },
                Item::Store { target: Target::Element(access), .. } => (access, true),
                _ => continue,
            };
            // An early pass changes no adjoint that it reads, so it cannot follow a float that is
            // stored and then used.
            if written.contains(&self.holder(access.root)) {
                return BTreeMap::new();
            }
            if is_store {
                written.push(self.holder(access.root));
            } else {
                read.extend(access.window.filter(|window| !read.contains(window)));
            }
        }
        let neighbourhood =
            |window: usize| (self.windows[window].root, self.base(self.windows[window].start));
        let pass = |position: usize| {
            let own = neighbourhood(read[position]);
            read[..position].iter().filter(|&&other| neighbourhood(other) == own).count()
        };
        (0..read.len())
            .map(|position| (read[position], pass(position)))
            .filter(|entry| entry.1 > 0)
            .collect()
    }

    /// An integer without the literals that are added to it. `None` if they are all there is.
    fn base(&self, id: Id) -> Option<Id> {
        match self.nodes[id].op {
            Op::Count(_) => None,
            Op::Calculate(method @ ("plus" | "minus"), left, right) => {
                match (self.base(left), self.base(right)) {
                    (base, None) => base,
                    (None, base) if method == "plus" => base,
                    _ => Some(id),
                }
            }
            _ => Some(id),
        }
    }
}
