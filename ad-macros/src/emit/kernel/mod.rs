//! Faster code for loops that do nothing but float arithmetic on scalars and slices.
//!
//! General code saves an address for each element that it reads, and each product's operands. A
//! kernel finds its sequences' adjoints once, redoes its indices and its arithmetic in the backward
//! sweep, and keeps one copy of a sequence for as long as that does not change.

mod backward;
mod courses;
mod extremum;
mod floats;
mod forward;
mod indices;
mod needs;
mod plan;
mod presumptions;
mod recognise;
mod schedule;
mod search;

use super::Emitter;
use super::registers::{Register, shadow};
use super::sweeps::Step;
use super::variables::Storage;
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::{code, local};
use crate::tree::{Expr, For};
use backward::Backward;
use forward::Forward;
use needs::{Needs, Saved};
use plan::{Id, Item, Op, Plan};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use recognise::Trust;
use std::collections::HashMap;
use syn::{Ident, Index};

/// The variables of one kernel.
#[derive(Clone, Copy)]
struct Names {
    kernel: usize,
    span: Span,
}

impl Names {
    fn name(self, role: &str, number: impl std::fmt::Display) -> Ident {
        local(&format!("k{}_{role}{number}", self.kernel), self.span)
    }

    /// What the backward sweep calls something that it has read back or redone.
    fn saved(self, saved: Saved) -> Ident {
        match saved {
            Saved::Value(id) => self.name("value", id),
            Saved::Slope(id, operand) => self.name("slope", format!("{id}_{operand}")),
            Saved::Pullback(id) => self.name("pullback", id),
            Saved::Turns(turn) => self.name("turns", turn),
            Saved::Window(window) => self.name("values", window),
        }
    }
}

macro_rules! roles {
    ($($role:ident)*) => {
        impl Names {$(
            fn $role(self, number: usize) -> Ident {
                self.name(stringify!($role), number)
            }
        )*}
    };
}
roles!(plain jet slopes adjoint cell cell_adjoint first lane source rows window);

fn is_integer(op: &Op) -> bool {
    matches!(op, Op::Count(_) | Op::Integer(_) | Op::Turn | Op::Calculate(..))
}

/// The runtime's `Values` of a root.
fn values(plan: &Plan, needs: &Needs, names: Names, root: usize) -> TokenStream {
    let (first, plan::Root { floats, is_constant, .. }) = (names.first(root), &plan.roots[root]);
    let first = if *is_constant { quote!(::core::option::Option::None) } else { quote!(#first) };
    let floats = needs.root_readers(plan, root).choose(floats.clone(), &quote!(&[]));
    code!(names.span => __cx.values(#first, #floats))
}

impl<'p> Emitter<'p> {
    /// Emits the loop, if it is a kernel.
    pub(super) fn kernel(&mut self, expr: &Expr, counted: &For) -> bool {
        let Some(mut plan) = recognise::plan(self, expr, counted, Trust::Spelt) else {
            return false;
        };
        if extremum::recognise(&plan).is_none() {
            plan = recognise::plan(self, expr, counted, Trust::Searching).unwrap_or(plan);
        }
        let suits = self.suits(&plan, counted) && !self.may_be_short(&plan, counted);
        if suits {
            self.refuse_hiders_in(expr, &Vec::from_iter(plan.roots.iter().map(|root| root.expr)));
            self.planned(expr, &plan, self.circuit.always);
        }
        suits
    }

    fn suits(&self, plan: &Plan, counted: &For) -> bool {
        // General code keeps short arrays in registers, and the records of a few turns too.
        let is_short = |root: &plan::Root| self.variables[root.variable].is_short;
        let has_loops =
            crate::tree::any(&counted.body, &|part| matches!(part.node, crate::tree::Node::For(_)));
        let is_brief = super::loops::few_turns(&counted.iterable).is_some() && !has_loops;
        let is_in_memory = |cell: &plan::Cell| {
            cell.outside.is_some()
                && cell.is_written
                && !matches!(self.states[&cell.variable].storage, Storage::Register(_))
        };
        // The checks of a kernel's doubts come after it, in a copy that needs the `Vec` again.
        let is_spent = !self.doubts.is_empty() && self.consumes_vector(&counted.iterable);
        !(is_brief
            || is_spent
            || !plan.roots.is_empty() && plan.roots.iter().all(is_short)
            || plan.cells.iter().any(is_in_memory))
    }

    fn consumes_vector(&self, items: &Expr) -> bool {
        match &items.node {
            crate::tree::Node::Variable(variable) => {
                let crate::tree::Variable { is_array, kind, .. } = &self.variables[*variable];
                !is_array && matches!(kind, Kind::Sequence(_))
            }
            crate::tree::Node::Method(method) => {
                let is_taken = method.name == "into_iter" || !method.receiver.is_place();
                is_taken && self.consumes_vector(&method.receiver)
                    || method.arguments.iter().any(|other| self.consumes_vector(other))
            }
            _ => false,
        }
    }

    /// Whether it is for general code if the function's lengths are short.
    fn may_be_short(&self, plan: &Plan, counted: &For) -> bool {
        let has_arrays = |root: &plan::Root| self.variables[root.variable].has_arrays;
        self.names_length(&counted.iterable)
            || self.are_short.is_some()
                && !plan.roots.is_empty()
                && plan.roots.iter().all(has_arrays)
    }

    /// Emits a kernel that runs if `is_used` is set, and returns the flags that it depends on.
    fn planned(&mut self, expr: &Expr, plan: &Plan, is_used: Witness) -> Vec<TokenStream> {
        self.count += 1;
        let (names, mut answers) = (Names { kernel: self.count, span: expr.span }, Vec::new());
        let mut inputs: Vec<_> = plan
            .cells
            .iter()
            .map(|cell| cell.outside.and_then(|outside| self.input(outside)))
            .collect();
        match (extremum::recognise(plan), inputs.as_slice()) {
            (Some(extremum), &[Some(best)]) => {
                inputs[0] = Some(self.extremum(expr, plan, names, &extremum, best))
            }
            _ => answers = self.nest_of_loops(plan, (names, is_used), &inputs),
        }
        for (cell, input) in plan.cells.iter().zip(inputs).filter(|(cell, _)| cell.is_written) {
            let variable =
                cell.outside.and_then(|_| self.states[&cell.variable].storage.register());
            variable.into_iter().for_each(|variable| self.copy(input, variable, expr.span));
        }
        answers
    }

    /// A copy of the register of a float from outside the nest.
    fn input(&mut self, variable: &Expr) -> Option<Register> {
        let place = self.place(variable);
        let lent = self.lent(&place, &Kind::Float)?;
        Some(self.erased_copy(lent, variable.span))
    }

    fn forward_sweep<'f>(
        &'f mut self,
        plan: &'f Plan,
        needs: &'f Needs,
        names: Names,
    ) -> Forward<'f, 'p> {
        let version = |this: &mut Self, variable| {
            let version = this.states.get(&variable).map(|state| state.version);
            this.circuit.any(version)
        };
        let cells = plan.cells.iter().map(|cell| version(self, cell.variable)).collect();
        let mut versions = HashMap::new();
        let roots = plan
            .roots
            .iter()
            .map(|root| {
                *versions.entry(root.variable).or_insert_with(|| version(self, root.variable))
            })
            .collect();
        Forward {
            emitter: self,
            plan,
            needs,
            names,
            nodes: Default::default(),
            cells,
            roots,
            depth: 0,
            answers: Vec::new(),
        }
    }

    fn extremum(
        &mut self,
        expr: &Expr,
        plan: &Plan,
        names: Names,
        extremum: &extremum::Extremum,
        best: Register,
    ) -> Register {
        let (needs, root, span) = (Needs::default(), &plan.roots[0], expr.span);
        let before: Vec<_> = plan
            .items
            .iter()
            .filter_map(|item| match item {
                Item::Define(id) if is_integer(&plan.nodes[*id].op) => Some(Item::Define(*id)),
                Item::Plain(code) => Some(Item::Plain(code.clone())),
                _ => None,
            })
            .collect();
        let (before, place) =
            (self.forward_sweep(plan, &needs, names).level(&before), self.place(root.expr));
        let (variable, old, source) = (plan.cells[0].variable, names.cell(0), expr.source);
        let (name, start, len) = (
            &self.variables[variable].name,
            names.plain(extremum.window.start),
            names.plain(extremum.len),
        );
        let Some(Item::Loop(plan::Loop { pattern, iterator, .. })) = plan.items.last() else {
            return best;
        };
        let (sequence, whole, shadow) = (&place.code, self.source(&place), best.shadow());
        let body = if let crate::tree::Node::For(counted) = &expr.node {
            counted.body.source
        } else {
            source
        };
        self.forward(quote!(#before let #old = #name; for #pattern in #iterator #body));
        let method = &extremum.method;
        let chosen = self.derive(
            &code!(span =>
            __cx.extremum(__rt::slopes::#method, (#old, #shadow), #name, (&#sequence[..], #whole),
            (#start, #len))),
            &[Some(best)],
            span,
        );
        self.activate(variable, place.flow.activity);
        chosen
    }

    /// Finds the adjoints of the sequences, and prepares to copy their values. Returns flags that are all
    /// set unless a skipped field is written.
    fn lanes(
        &mut self,
        plan: &Plan,
        needs: &Needs,
        (names, is_used): (Names, Witness),
    ) -> Vec<TokenStream> {
        let (span, mut followed) = (names.span, Vec::new());
        // Two of them may share a block, so every block has grown before any adjoints are taken.
        for index in plan.active_roots() {
            let root = &plan.roots[index];
            let (first, code) = (names.first(index), &root.floats);
            let place = self.place(root.member.as_ref().map_or(root.expr, |member| member.whole));
            let (method, mut from) = if root.is_written {
                followed.extend(place.followed.clone());
                (quote!(reserve_mut), self.link(&place, is_used))
            } else {
                (quote!(reserve), self.source(&place))
            };
            if let Some(plan::Member { index, members, .. }) = &root.member {
                from = match root.is_written {
                    true => code!(span => __cx.member_mut(#from, #index, #members.len())),
                    false => code!(span => #from.part_of(#index, __rt::Class::Shared)),
                };
            }
            self.mark(span);
            self.forward(code!(span => let #first = __cx.#method(#from, #code.len());));
        }
        for (index, root) in plan.roots.iter().enumerate() {
            let (first, lane, source, code) =
                (names.first(index), names.lane(index), names.source(index), &root.floats);
            if !root.is_constant {
                let len = root.has_lane().choose(quote!(#code.len()), &quote!(0));
                self.forward(code!(span => let #lane = __cx.lane(#first, #len);));
            }
            if needs.copies(plan, index) {
                let values = values(plan, needs, names, index);
                self.forward(quote!(let #source = #values;));
            }
        }
        followed
    }

    fn nest_of_loops(
        &mut self,
        plan: &Plan,
        (names, is_used): (Names, Witness),
        inputs: &[Option<Register>],
    ) -> Vec<TokenStream> {
        let (needs, span) = (Needs::of(plan), names.span);
        let followed = self.lanes(plan, &needs, (names, is_used));
        let rows = (0..plan.roots.len()).filter(|&root| needs.keeps_rows(plan, root));
        let (mut enter, mut leave, mut open, mut close) =
            <(TokenStream, TokenStream, TokenStream, TokenStream)>::default();
        for (index, (cell, register)) in plan.cells.iter().zip(inputs).enumerate() {
            let (Some(outside), Some(register)) = (cell.outside, register) else { continue };
            let (jet, adjoint, source, shadow, outer) = (
                names.cell(index),
                names.cell_adjoint(index),
                plan.operand(outside.source),
                shadow(Some(*register)),
                register.adjoint(),
            );
            enter.extend(code!(span => let mut #jet = __cx.jet(&#source, #shadow);));
            if cell.is_written {
                leave.extend(code!(span => #shadow = __cx.shadow_of(#jet);));
                open.extend(quote!(let mut #adjoint = __rt::Lanes([__rt::Bar::get(#outer)]);));
                close.extend(quote!(#outer = __rt::Bar::of(#adjoint.0[0]);));
            } else {
                open.extend(code!(span => let mut #adjoint = __cx.lanes::<1>();));
                close.extend(quote!(__rt::add(&mut #outer, __rt::Bar::of(#adjoint.0[0]));));
            }
        }

        let mut forward = self.forward_sweep(plan, &needs, names);
        let (code, record, saved) =
            (forward.level(&plan.items), forward.record(None::<Id>), names.name("saved", ""));
        let Forward { cells, roots, answers, .. } = forward;
        self.forward(quote!(#enter #code #leave let #saved = (#(#record,)*);));
        // The general code beside a presumed kernel tells what becomes active.
        let gate = plan.is_presumed.then(|| quote!(__rt::No));
        for (cell, activity) in plan.cells.iter().zip(cells).filter(|(cell, _)| cell.is_written) {
            let activity = self.circuit.gated([activity], gate.clone());
            self.activate(cell.variable, activity);
        }
        for (root, activity) in plan.roots.iter().zip(roots).filter(|(root, _)| root.is_written) {
            let sink = self.lend(root.variable, []);
            let activity = self.circuit.gated([activity], gate.clone());
            self.circuit.feed(sink, activity);
        }

        let undo = Backward::new(plan, &needs, names).level(
            &plan.items,
            None,
            |field: Index| quote!(#saved.#field),
        );
        let code = quote!({  #open #undo #close });
        let saved = plan
            .active_roots()
            .map(|root| names.lane(root))
            .chain(rows.map(|root| names.rows(root)))
            .chain([saved])
            .collect();
        self.steps.push(Step::Backward { saved, code });
        [followed, answers].concat()
    }
}
