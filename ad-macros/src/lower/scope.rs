//! Which variable a name means, and which loop a `break` leaves.

use super::Lowering;
use crate::kind::Kind;
use crate::names::is_capitalised;
use crate::tokens::follows_a_dot;
use crate::tree::{Expr, Label, Node, Uses, Var, Variable, Vars};
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::{Ident, Item, Lifetime, Stmt};

/// Two identifiers from `macro_rules!` can be spelt alike and still differ.
#[derive(Clone, Default, PartialEq)]
pub struct Name {
    text: String,
    hygiene: String,
}

impl Name {
    pub fn of(ident: &Ident) -> Name {
        // Stable Rust shows a span's hygiene only in its `Debug` form, as in `#7 bytes(1..4)`.
        let span = format!("{:?}", ident.span());
        let hygiene =
            span.split(' ').next().filter(|word| word.starts_with('#')).unwrap_or_default();
        Name { text: ident.unraw().to_string(), hygiene: hygiene.to_owned() }
    }
}

/// A function, a closure or an operator's body that is being lowered.
#[derive(Default)]
pub struct Frame {
    pub label: Label,
    pub first_variable: Var,
    pub targets: Vec<Target>,
    /// What its `return`s give.
    pub returned: Uses,
    /// Whether it may borrow what it captures mutably.
    pub may_mutate: bool,
    /// Captures that are borrowed elsewhere while it runs.
    pub borrowed: Vars,
    pub is_closure: bool,
}

pub struct Target {
    pub label: Label,
    pub name: Option<Name>,
    pub is_loop: bool,
    /// What its `break`s give.
    pub value: Uses,
}

impl<'a> Lowering<'a> {
    pub(super) fn declare(&mut self, mut variable: Variable) -> Var {
        variable.is_holder = self.holders.contains(&self.variables.len());
        variable.may_lend |= variable.is_holder;
        self.scope.push((Name::of(&variable.name), self.variables.len()));
        self.variables.push(variable);
        self.variables.len() - 1
    }

    pub(super) fn lookup(&self, ident: &Ident) -> Option<Var> {
        let name = Name::of(ident);
        let declared = self.scope.iter().rev().find(|entry| entry.0 == name).map(|entry| entry.1);
        declared.or_else(|| {
            self.variables
                .iter()
                .position(|variable| variable.is_capture && Name::of(&variable.name) == name)
        })
    }

    /// Takes the names from the variables that a block's items hide, and returns them by position.
    pub(super) fn hide_behind_items(&mut self, statements: &[Stmt]) -> Vec<(usize, Name)> {
        let items = Vec::from_iter(statements.iter().filter_map(|statement| match statement {
            Stmt::Item(Item::Const(item)) => Some(Name::of(&item.ident)),
            Stmt::Item(Item::Static(item)) => Some(Name::of(&item.ident)),
            Stmt::Item(Item::Fn(item)) => Some(Name::of(&item.sig.ident)),
            _ => None,
        }));
        let entries = self.scope.iter_mut().enumerate();
        let hidden = entries.filter(|(_, entry)| items.contains(&entry.0));
        hidden.map(|(index, entry)| (index, std::mem::take(&mut entry.0))).collect()
    }

    /// Code that fails to build if a `use` has put a constant in the place of a visible variable.
    pub(super) fn not_imported(&self, named: &Vars) -> Expr<'a> {
        let names = self.scope.iter().filter_map(|(_, variable)| {
            let Variable { name, kind, .. } = &self.variables[*variable];
            let may_be_constant = self.refutable.contains(variable) && is_capitalised(name);
            (named.contains(variable) && !kind.is_inert() && !may_be_constant && name != "self")
                .then_some(name)
        });
        let check = self.syntax.expressions.alloc(syn::parse_quote!({ #(let ref #names = ();)* }));
        self.constant(check, Kind::Inert)
    }

    /// Like `lookup`, but in an operator's body an unknown name is taken for a capture.
    pub(super) fn resolve(&mut self, ident: &Ident) -> Option<Var> {
        self.lookup(ident).or_else(|| {
            (self.context.is_operator && !is_capitalised(ident)).then(|| {
                self.variables.push(Variable {
                    is_mutable: true,
                    may_lend: true,
                    is_capture: true,
                    ..Variable::new(ident.clone(), Kind::Unknown)
                });
                self.variables.len() - 1
            })
        })
    }

    /// A variable that no code names. It stands for the parameters of a function that is passed by name.
    pub(super) fn stand_in(&mut self, span: Span) -> Var {
        let name = self.fresh_name(span);
        self.variables.push(Variable::new(name, Kind::Unknown));
        self.variables.len() - 1
    }

    /// The frames that capture a variable, outermost first.
    pub(super) fn capturing(&self, variable: Var) -> impl Iterator<Item = &Frame> {
        let is_capture = self.variables[variable].is_capture;
        self.frames.iter().filter(move |frame| is_capture || variable < frame.first_variable)
    }

    pub(super) fn variable(
        &mut self,
        source: &'a syn::Expr,
        ident: &Ident,
        variable: Var,
    ) -> Expr<'a> {
        let is_copied = self.fallback.is_some_and(|first| variable < first);
        if !is_copied && self.capturing(variable).any(|frame| frame.is_closure) {
            self.variables[variable].is_enclosed = true;
        }
        let Variable { kind, may_lend, .. } = &self.variables[variable];
        let itself = Vars::from([variable]);
        let lends = if *may_lend { itself.clone() } else { Vars::new() };
        let is_exposed = kind.is_inert() && kind.lends_inert();
        let exposed = if is_exposed { itself.clone() } else { Vars::new() };
        let uses = Uses { names: itself.clone(), flows: itself, lends, exposed, ..Uses::default() };
        self.finish(source, ident.span(), Node::Variable(variable), kind.clone(), uses)
    }

    /// Notes that a place may change, and returns the variables that this reaches.
    pub(super) fn open(&mut self, place: &Expr) -> Vars {
        let Some(root) = place.root() else { return innermost(place).uses.lends.clone() };
        let variable = &mut self.variables[root];
        variable.is_opened |= !variable.kind.is_exclusive();
        Vars::from([root])
    }

    /// What the operand lends, if it may be a value of the user's with a `&mut` inside.
    /// Whatever takes that may write through it, be it an operator or a method with a reader's name.
    pub(super) fn held_loans(&self, operand: &Expr) -> Vars {
        let mut pending = match operand.root() {
            _ if operand.kind != Kind::Unknown && !operand.kind.is_exclusive() => Vec::new(),
            Some(root) => Vec::from_iter(self.loans.get(&root).into_iter().flatten()),
            None => Vec::from_iter(&operand.uses.lends),
        };
        let mut seen = Vars::new();
        while let Some(&lender) = pending.pop() {
            let variable = &self.variables[lender];
            // A variable that is not `mut` can lend only what it has borrowed.
            let is_own = variable.is_mutable || !self.loans.contains_key(&lender);
            let lends = variable.is_opened && is_own || variable.kind.is_exclusive();
            if lends && !variable.kind.is_inert() {
                return operand.uses.lends.clone();
            } else if seen.insert(lender) {
                pending.extend(self.loans.get(&lender).into_iter().flatten());
            }
        }
        Vars::new()
    }

    /// The uses of an operator or a conversion. It lends and writes only the `held_loans` of its operands.
    pub(super) fn consuming(&mut self, operands: &[&Expr<'a>]) -> Uses {
        let mut uses = super::uses_of(operands.iter().copied());
        uses.lends = operands.iter().flat_map(|operand| self.held_loans(operand)).collect();
        self.connect(&uses.flows, &uses.lends);
        uses.writes.extend(&uses.lends);
        uses
    }

    /// Notes that what is written through the borrowers may reach the lenders.
    pub(super) fn note_loan(&mut self, borrowers: &Vars, lenders: &Vars) {
        self.connect(borrowers, lenders);
        for &borrower in borrowers {
            self.loans.entry(borrower).or_default().extend(lenders);
        }
    }

    /// Notes that these variables, and those that they borrow, may be given a `&mut` to keep.
    /// Returns those of them that can be changed.
    pub(super) fn entrust(&mut self, variables: &Vars) -> Vars {
        let (mut pending, mut seen) = (Vec::from_iter(variables.iter().copied()), Vars::new());
        while let Some(holder) = pending.pop() {
            let variable = &mut self.variables[holder];
            if !variable.may_lend && variable.kind.may_lend() {
                variable.may_lend = true;
                self.holders.insert(holder);
            }
            if seen.insert(holder) {
                pending.extend(self.loans.get(&holder).into_iter().flatten());
            }
        }
        seen.retain(|&holder| {
            let Variable { kind, is_opened, .. } = &self.variables[holder];
            *is_opened && kind.may_lend()
        });
        seen
    }

    /// Whether it is a parameter of the function itself, which may have been given a `&mut` inside it.
    pub(super) fn is_parameter(&self, variable: Var) -> bool {
        self.parameters.contains(&variable) && self.variables[variable].may_lend
    }

    /// Whether a method could take this receiver by `&mut`.
    pub(super) fn is_writable(&self, receiver: &Expr) -> bool {
        let is_frozen =
            matches!(receiver.kind, Kind::Shared(_)) && !matches!(receiver.node, Node::Variable(_));
        !is_frozen && receiver.root().is_none_or(|root| self.variables[root].is_writable())
    }

    /// The variables among tokens that the macro cannot interpret.
    pub(super) fn named_in(&self, tokens: TokenStream) -> Vars {
        let (tokens, mut found) = (Vec::from_iter(tokens), Vars::new());
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(name) if !follows_a_dot(&tokens[..index]) => {
                    found.extend(self.lookup(name));
                    found.extend(
                        self.local_macros
                            .iter()
                            .filter(|local| local.name == *name)
                            .flat_map(|local| &local.variables),
                    );
                }
                TokenTree::Group(group) => found.extend(self.named_in(group.stream())),
                _ => {}
            }
        }
        found
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("lowering happens inside a function")
    }

    /// Lowers the inside of a loop or a labelled block. Returns what its `break`s give too.
    pub(super) fn inside<T>(
        &mut self,
        name: Option<&syn::Label>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (Label, T, Uses) {
        let (label, name) = (self.fresh(), name.map(|label| Name::of(&label.name.ident)));
        self.frame().targets.push(Target { label, name, is_loop, value: Uses::default() });
        let inner = lower(self);
        (label, inner, self.frame().targets.pop().map(|target| target.value).unwrap_or_default())
    }

    pub(super) fn target(&mut self, name: Option<&Lifetime>) -> Option<&mut Target> {
        let name = name.map(|name| Name::of(&name.ident));
        self.frame()
            .targets
            .iter_mut()
            .rev()
            .find(|target| if name.is_some() { target.name == name } else { target.is_loop })
    }
}

/// The temporary that a place is part of.
fn innermost<'e, 'a>(place: &'e Expr<'a>) -> &'e Expr<'a> {
    match &place.node {
        Node::Field(base, _) | Node::Index(base, _) | Node::Deref(base) => innermost(base),
        _ => place,
    }
}
