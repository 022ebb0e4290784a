//! Finds the shadows of the variables that a loop only reads once, before the loop.

use super::places::Place;
use super::registers::Form;
use super::variables::Storage;
use super::{Emitter, Value};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::code;
use crate::optimisations::Optimisation;
use crate::tree::{Expr, Label, Node, Var, Vars};
use quote::quote;

/// What is done with a place.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Operand,
    Value,
    Borrowed,
    Receiver,
    Written,
}

/// What a loop does with the variables from outside it.
struct Survey {
    /// Whether it always runs to its end, and so cannot move any of them.
    is_whole: bool,
    /// Those whose parts it may read.
    opened: Vars,
    /// Those with a method that may take `&mut self`, and those that may be moved.
    lent: Vars,
    taken: Vars,
    written: Vars,
    /// The parts that it takes by value, which lend their variable if they are a `&mut`.
    may_lend: Vec<*const syn::Expr>,
}

/// A variable that is pinned, unless it `is_lent` after all.
pub struct Pin {
    pub is_lent: Witness,
    may_lend: Vec<*const syn::Expr>,
}

impl Survey {
    fn visit(&mut self, expr: &Expr, role: Role) {
        if let Some(root) = expr.root() {
            return self.place(expr, root, role);
        }
        let (first, role) = match &expr.node {
            Node::Assign { place, .. } | Node::Borrow { place, is_exclusive: true } => {
                (Some(place), Role::Written)
            }
            Node::Borrow { place, .. } | Node::Clone(place) => (Some(place), Role::Borrowed),
            Node::Method(method) => {
                self.lent.extend(method.receiver.root().filter(|_| method.may_mutate));
                (Some(&method.receiver), Role::Receiver)
            }
            Node::Table(table) if table.otherwise.is_some() => {
                (table.items.as_ref(), Role::Borrowed)
            }
            Node::Unsupported(_) | Node::Solver(_) => return self.written.extend(&expr.uses.names),
            _ => (None, Role::Value),
        };
        let computes =
            matches!(expr.node, Node::Arithmetic(..) | Node::Observe(..) | Node::Range(..));
        for part in expr.node.parts() {
            let is_first = first.is_some_and(|first| std::ptr::eq(&**first, part));
            self.visit(
                part,
                if is_first {
                    role
                } else if computes {
                    Role::Operand
                } else {
                    Role::Value
                },
            );
        }
    }

    fn place(&mut self, expr: &Expr, root: Var, role: Role) {
        // A `ref mut` in a pattern counts as a write by its scrutinee.
        let may_be_exclusive = role == Role::Value && expr.uses.lends.contains(&root);
        let is_whole = matches!(expr.node, Node::Variable(_));
        if role == Role::Written || may_be_exclusive && is_whole || expr.uses.writes.contains(&root)
        {
            self.written.insert(root);
        } else if may_be_exclusive {
            self.may_lend.push(expr.source);
        }
        if role != Role::Operand || !is_whole {
            self.opened.insert(root);
        }
        let (mut place, mut is_movable) =
            (expr, role != Role::Borrowed && expr.kind != Kind::Float);
        while let Node::Field(base, _) | Node::Deref(base) | Node::Index(base, _) = &place.node {
            if let Node::Index(_, index) = &place.node {
                self.visit(index, Role::Operand);
                is_movable = false;
            }
            place = base;
        }
        self.taken.extend((is_movable && !self.is_whole).then_some(root));
    }
}

impl Emitter<'_> {
    /// Emits the loop `expr`, which has this label and this body.
    pub(super) fn pinning(
        &mut self,
        expr: &Expr,
        (label, body): (Label, &Expr),
        emit: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let [opened, lent, taken] = Default::default();
        let mut survey = Survey {
            is_whole: body.uses.exits.is_empty(),
            opened,
            lent,
            taken,
            written: expr.uses.exposed.clone(),
            may_lend: Vec::new(),
        };
        survey.visit(body, Role::Value);
        let opened = std::mem::take(&mut survey.opened);
        if let Node::For(counted) = &expr.node {
            survey.visit(&counted.iterable, Role::Value);
        }
        let named = opened.into_iter().filter(|variable| self.states.contains_key(variable));
        let outside = self.outside_loops.entry(label).or_insert_with(|| named.collect()).clone();
        let pinned = outside.into_iter().filter(|variable| {
            let kind = &self.variables[*variable].kind;
            let is_borrowed = matches!(kind, Kind::Shared(_) | Kind::Exclusive(_));
            let is_enclosed = matches!(self.states[variable].storage, Storage::Home(..));
            let may_change = survey.written.contains(variable)
                || !is_borrowed && survey.taken.contains(variable)
                || is_enclosed && survey.lent.contains(variable);
            Optimisation::Pins.is_on()
                && matches!(kind.peeled(), Kind::Unknown | Kind::Sequence(_) | Kind::Tuple(_))
                && !may_change
                && !self.pins.contains_key(variable)
        });
        let pinned = Vec::from_iter(pinned).into_iter();
        let originals = Vec::from_iter(
            pinned.map(|variable| (variable, self.pin(variable, expr, &survey.may_lend))),
        );
        let value = emit(self);
        for (variable, storage) in originals {
            self.pins.remove(&variable);
            self.states.entry(variable).and_modify(|state| state.storage = storage);
        }
        value
    }

    /// Undoes the pin of a place's variable if the place may be taken to write through. A flat value holds no `&mut`.
    pub(super) fn unpin_if_lent(&mut self, place: &Place, expr: &Expr) {
        if let Some(pin) = place.variable.and_then(|variable| self.pins.get(&variable))
            && pin.may_lend.contains(&std::ptr::from_ref(expr.source))
        {
            let (is_lent, ty) = (pin.is_lent, place.ty.iter());
            let gate = ty.map(|ty| quote!(__rt::not(__rt::is_flat(#ty.probe().own_shape()))));
            let lends = self.circuit.gated([self.circuit.always], gate);
            self.circuit.feed(is_lent, lends);
        }
    }

    /// Returns the storage that the variable had.
    fn pin(&mut self, variable: Var, expr: &Expr, may_lend: &[*const syn::Expr]) -> Storage {
        let (span, original) = (expr.span, self.states[&variable].storage.clone());
        let (ty, is_lent) = (self.type_of_variable(variable, span), self.circuit.any([]));
        let pinning = self.about(variable, &quote!(#ty.probe().peel().peel().pinning()), span);
        let (flag, shadow) = (self.flag_of(is_lent, span), original.typed());
        let code = code!(span => __cx.pin(#pinning, #flag, #shadow));
        let register = self.step(&code, original.register(), (Form::Typed, original.live()), span);
        let storage = match original {
            Storage::Local { is_homed, is_written, is_reference, .. } => {
                Storage::Local { register, is_homed, is_written, is_reference }
            }
            _ => Storage::Register(register),
        };
        self.pins.insert(variable, Pin { is_lent, may_lend: may_lend.to_vec() });
        self.states.entry(variable).and_modify(|state| state.storage = storage);
        original
    }
}
