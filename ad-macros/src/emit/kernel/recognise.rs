//! Turns a `for` loop into a `Plan`, if it is a kernel. Any `None` leaves it to the general code.

use super::indices::{is_pure, is_spelt_alike};
use super::needs::is_literal;
use super::plan::{Access, Cell, Id, Item, Loop, Node as Planned, Op, Plan, Target};
use super::presumptions::{Presumption, may_be_float, presumed};
use super::search;
use crate::analysis::live::Live;
use crate::emit::Emitter;
use crate::kind::Kind;
use crate::names::{code, local};
use crate::optimisations::Optimisation;
use crate::tree::{
    Arithmetic, Block, Expr, For, Let, Method, Node, PatternStep, Statement, Var, Vars,
};
use crate::vocabulary::{among, float_method_arguments};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashMap;

/// What a variable of the nest stands for.
#[derive(Clone)]
pub enum Local {
    Integer(Id),
    Float(Id),
    Cell(usize),
    /// A reference to an element.
    Element(Access),
    Slice(Slice),
    Tuple(Vec<Local>),
    Inactive,
}

#[derive(Clone, Copy)]
pub struct Slice {
    pub root: usize,
    pub start: Id,
    pub len: Id,
}

/// The code before the nest, or the body of one of its loops.
pub struct Level<'e> {
    pub items: Vec<Item<'e>>,
    /// The variables that are neither declared nor written inside it are the same on every turn.
    pub changes: Vars,
    pub first_variable: Var,
}

pub struct Recogniser<'e, 'r> {
    pub emitter: &'r Emitter<'r>,
    pub plan: Plan<'e>,
    pub levels: Vec<Level<'e>>,
    pub locals: HashMap<Var, Local>,
    trust: Trust,
    /// The variables that the nest has in an index.
    indices: Vars,
}

/// How far a plan goes beyond the loop's spelling.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Spelt,
    /// A search is cut down to its winning turns.
    Searching,
    Presuming,
}

pub fn plan<'e>(
    emitter: &Emitter,
    expr: &'e Expr<'e>,
    counted: &'e For<'e>,
    trust: Trust,
) -> Option<Plan<'e>> {
    let index = |part: &'e Expr| {
        if let Node::Index(_, index) = &part.node { Some(&index.uses.names) } else { None }
    };
    let outside = Level { items: Vec::new(), changes: Vars::new(), first_variable: 0 };
    let mut recogniser = Recogniser {
        emitter,
        plan: Plan { is_presumed: trust == Trust::Presuming, ..Plan::default() },
        levels: vec![outside],
        locals: HashMap::new(),
        trust,
        indices: crate::tree::all(expr).filter_map(index).flatten().copied().collect(),
    };
    (Optimisation::Kernels.is_on() && expr.uses.exits.is_empty())
        .then(|| recogniser.nest(expr, counted))??;
    recogniser.plan.spread_over_aliases();
    if recogniser.plan.roots.iter().any(|root| root.is_copied && root.is_written) {
        return None;
    }
    let items = recogniser.levels.pop()?.items;
    Some(Plan { items, ..recogniser.plan })
}

fn is_of_floats(operator: &Arithmetic) -> bool {
    among("Add Sub Mul Div Rem Neg", operator.name)
}

impl<'e> Recogniser<'e, '_> {
    pub fn push(&mut self, item: Item<'e>) {
        let level = self.levels.len() - 1;
        self.levels[level].items.push(item);
    }

    /// A node at an outer level goes right before the loop that is being read.
    pub fn define_at(&mut self, level: usize, op: Op<'e>, is_active: bool) -> Id {
        let plan = &mut self.plan;
        let live = match &op {
            Op::Get(cell, _) => self.emitter.live_of(plan.cells[*cell].variable),
            Op::Read(access, _) => plan.roots[access.root].live,
            Op::Arithmetic(_, operands) | Op::Method(_, operands, _) => {
                operands.iter().fold(Live::NEVER, |live, &id| live | plan.nodes[id].live)
            }
            Op::Call(..) => Live::ALWAYS,
            _ => Live::NEVER,
        };
        plan.nodes.push(Planned { op, level, is_active, live, update: None });
        self.levels[level].items.push(Item::Define(self.plan.nodes.len() - 1));
        self.plan.nodes.len() - 1
    }

    pub fn define(&mut self, op: Op<'e>, is_active: bool) -> Id {
        self.define_at(self.levels.len() - 1, op, is_active)
    }

    /// The outermost level at which these variables have the values that they have here.
    pub fn level_of(&self, variables: &Vars) -> usize {
        let is_new = |variable: &Var, level: &Level| {
            *variable >= level.first_variable && !self.emitter.variables[*variable].is_capture
        };
        let varies = |level: &Level| {
            variables
                .iter()
                .any(|variable| is_new(variable, level) || level.changes.contains(variable))
        };
        self.levels.iter().rposition(varies).unwrap_or(0)
    }

    fn nest(&mut self, expr: &'e Expr<'e>, counted: &'e For<'e>) -> Option<()> {
        let For { pattern, iterable, body, first_variable, .. } = counted;
        if !body.uses.exits.is_empty() {
            return None;
        }
        let (iterator, source) =
            (local(&format!("n{}", self.plan.nodes.len()), iterable.span), iterable.source);
        let course = self.course(iterable)?;
        let (span, found) =
            (iterable.span, local(&format!("w{}", self.plan.nodes.len()), iterable.span));
        let search = search::recognise(counted, self.emitter.variables)
            .filter(|_| self.trust == Trust::Searching);
        let items = code!(span => ::core::iter::IntoIterator::into_iter(#source));
        let (start, len) = if let Some(search) = &search {
            let (search, winner) = (
                search::run(counted, search, &found),
                quote!(#items.skip(#found.1).take(#found.2)),
            );
            self.push(Item::Plain(quote!(#search let #iterator = #winner;)));
            let start = self.define(Op::Integer(quote!(#found.1)), false);
            (start, self.define(Op::Integer(quote!(#found.2)), false))
        } else {
            self.push(Item::Plain(quote!(let #iterator = #items;)));
            let counted = || Op::Integer(quote!(#iterator.size_hint().0));
            (self.zero(), course.len.unwrap_or_else(|| self.define(counted(), false)))
        };

        self.levels.push(Level {
            items: Vec::new(),
            changes: expr.uses.changes(),
            first_variable: *first_variable,
        });
        let turn = self.define(Op::Turn, false);
        let position = self.calculate("plus", start, turn);
        let item = self.item(&course.items, position);
        for binding in &pattern.bindings {
            let local =
                binding.path.iter().try_fold(item.clone(), |local, step| match (local, step) {
                    (Local::Tuple(parts), PatternStep::Position(index)) => {
                        parts.get(*index).cloned()
                    }
                    (Local::Element(access), PatternStep::Deref) => Some(Local::Element(access)),
                    (Local::Inactive, _) => Some(Local::Inactive),
                    _ => None,
                })?;
            let variable = &self.emitter.variables[binding.variable];
            if binding.by_ref.is_some() || variable.is_mutable {
                return None;
            }
            let local = match local {
                Local::Element(access)
                    if variable.kind == Kind::Float && !self.plan.is_datum(&access) =>
                {
                    Local::Float(
                        self.define(Op::Read(access, variable.name.to_token_stream()), true),
                    )
                }
                other => other,
            };
            self.locals.insert(binding.variable, local);
        }
        self.statement(body)?;
        let items = self.levels.pop()?.items;
        self.push(Item::Loop(Loop { pattern: pattern.source, iterator, turn, len, items }));
        if let Some(search::Search { best, .. }) = search {
            // Of two zeros, the plain loop may have kept the other.
            self.push(Item::Plain(quote!(#best = #found.0;)));
        }
        Some(())
    }

    fn statement(&mut self, expr: &'e Expr<'e>) -> Option<()> {
        match &expr.node {
            _ if !self.emitter.is_active(expr) => {
                let source = expr.source;
                self.push(Item::Plain(quote!(#source;)));
            }
            Node::Block(block) => {
                self.block(block, |this, tail| tail.map_or(Some(()), |tail| this.statement(tail)))?
            }
            Node::For(counted) => self.nest(expr, counted)?,
            Node::Assign { place, operator, value } => {
                self.assign(place, operator.as_ref(), value)?
            }
            _ => return None,
        }
        Some(())
    }

    fn block<T>(
        &mut self,
        block: &'e Block<'e>,
        tail: impl FnOnce(&mut Self, Option<&'e Expr<'e>>) -> Option<T>,
    ) -> Option<T> {
        if block.label.is_some() || block.is_unsafe {
            return None;
        }
        self.push(Item::Open);
        for statement in &block.statements {
            match statement {
                Statement::Item(_) => return None,
                Statement::Let(local) => self.local(local)?,
                Statement::Expr(expr) => self.statement(expr)?,
            }
        }
        let result = tail(self, block.tail.as_deref());
        self.push(Item::Close);
        result
    }

    fn local(&mut self, Let { source, pattern, value, otherwise, .. }: &'e Let<'e>) -> Option<()> {
        let (value, variables) =
            (value.as_ref().filter(|_| otherwise.is_none())?, &self.emitter.variables);
        let simple = pattern.simple().map(|variable| (variable, &variables[variable]));
        if !self.emitter.is_active(value) && pattern.variables().is_disjoint(&self.emitter.tracked)
        {
            if let Some((variable, declared)) = simple.filter(|(_, declared)| !declared.is_mutable)
            {
                let local = match declared.kind {
                    Kind::Integer => self.integer(value).map(Local::Integer),
                    Kind::Shared(_) => self.slice(value).map(Local::Slice),
                    _ => None,
                };
                self.locals.extend(local.map(|local| (variable, local)));
            }
            self.push(Item::Plain(source.to_token_stream()));
            return Some(());
        }
        let (variable, declared) = simple?;
        let is_open = self.plan.is_presumed && may_be_float(&declared.kind);
        let unspelt = if is_open && !declared.is_mutable {
            self.other_than_float(variable, value)
        } else {
            None
        };
        let local = if let Some(local) = unspelt {
            self.push(Item::Plain(source.to_token_stream()));
            local?
        } else if declared.kind == Kind::Float || is_open {
            let value = if let Node::Call(_, arguments) = &value.node
                && !self.plan.is_presumed
                && self.emitter.is_active(value)
            {
                self.call(value, arguments)?
            } else {
                self.float(value)?
            };
            let cell = declared.is_mutable.then(|| {
                self.plan.cells.push(Cell { variable, outside: None, is_written: true });
                self.plan.cells.len() - 1
            });
            self.push(Item::Let(&source.pat, value, cell));
            cell.map_or(Local::Float(value), Local::Cell)
        } else {
            let local = match &value.node {
                _ if declared.is_mutable => return None,
                Node::Variable(alias) if value.kind.is_float_operand() => {
                    self.locals.get(alias)?.clone()
                }
                _ => Local::Slice(self.held(value, &value.kind)?),
            };
            self.push(Item::Plain(source.to_token_stream()));
            local
        };
        self.locals.insert(variable, local);
        Some(())
    }

    /// What a variable of an unknown type stands for, if its value or its use is not that of a new float.
    fn other_than_float(&mut self, variable: Var, value: &'e Expr<'e>) -> Option<Option<Local>> {
        match &value.node {
            Node::Variable(alias)
                if let Some(local @ (Local::Element(_) | Local::Inactive | Local::Integer(_))) =
                    self.locals.get(alias) =>
            {
                Some(Some(local.clone()))
            }
            Node::Borrow { .. } => Some(self.held(value, &value.kind).map(Local::Slice)),
            _ if self.indices.contains(&variable) => Some(self.integer(value).map(Local::Integer)),
            _ => None,
        }
    }

    fn assign(
        &mut self,
        place: &'e Expr<'e>,
        operator: Option<&'e Arithmetic>,
        value: &'e Expr<'e>,
    ) -> Option<()> {
        let operand = self.float(value)?;
        let is_spelt = place.kind == Kind::Float && value.kind.is_float_operand();
        let is_open = self.plan.is_presumed
            && matches!(place.kind, Kind::Unknown | Kind::Float)
            && operator.is_none_or(is_of_floats);
        let (target, code) = self.target(place).filter(|_| is_spelt || is_open)?;
        match target {
            Target::Cell(_) if !matches!(place.node, Node::Variable(_)) => return None,
            Target::Cell(cell) => self.plan.cells[cell].is_written = true,
            Target::Element(access) => self.plan.roots[access.root].is_written = true,
        }
        let summand = operator
            .filter(|operator| matches!(operator.name, "Add" | "Sub"))
            .map(|operator| (operand, operator.name == "Sub"));
        // Another type may have the compound operator alone.
        let update = operator.filter(|_| !is_spelt).map(|operator| &operator.token);
        let value = operator.map_or(operand, |operator| {
            let read = if is_spelt { code.clone() } else { presumed("number", &code) };
            let old = self.load(target, read, summand.is_none());
            self.define(Op::Arithmetic(operator, vec![old, operand]), summand.is_none())
        });
        if let Some(symbol) = update {
            self.plan.nodes[value].update = Some((code.clone(), symbol));
        }
        self.push(Item::Store { target, place: update.is_none().then_some(code), value, summand });
        Some(())
    }

    fn load(&mut self, target: Target, code: TokenStream, is_active: bool) -> Id {
        match target {
            Target::Cell(cell) => self.define(Op::Get(cell, code), is_active),
            Target::Element(access) => self.define(Op::Read(access, code), is_active),
        }
    }

    /// A float in a variable or a sequence, and the code that names it.
    fn target(&mut self, place: &'e Expr<'e>) -> Option<(Target, TokenStream)> {
        let source = place.source;
        let is_bare = place.kind == Kind::Float || may_be_float(&place.kind);
        let code = if is_bare { quote!(#source) } else { quote!((*#source)) };
        let target = match &place.node {
            Node::Index(sequence, index) => Target::Element(self.element(sequence, index)?),
            Node::Deref(pointer) => self.target(pointer)?.0,
            Node::Variable(variable) => match self.locals.get(variable) {
                Some(Local::Cell(cell)) => Target::Cell(*cell),
                Some(Local::Element(access)) => Target::Element(*access),
                None => Target::Cell(self.outside_cell(place)?),
                _ => return None,
            },
            Node::Field(..) => Target::Cell(self.outside_cell(place)?),
            _ => return None,
        };
        match target {
            Target::Element(access) if self.plan.is_datum(&access) => None,
            _ => Some((target, code)),
        }
    }

    fn outside_cell(&mut self, place: &'e Expr<'e>) -> Option<usize> {
        let is_field = matches!(place.node, Node::Field(..));
        let is_same = |cell: &Cell| {
            cell.outside.is_some_and(|known| {
                if is_field {
                    is_spelt_alike(known, place)
                } else {
                    matches!(known.node, Node::Variable(_))
                }
            })
        };
        let variable = self.outside_variable(place)?;
        if let Some(known) =
            self.plan.cells.iter().position(|cell| cell.variable == variable && is_same(cell))
        {
            return Some(known);
        }
        if place.kind != Kind::Float && (is_field || !place.kind.is_float_operand()) {
            self.presume_at(0, Presumption::Of(place, "is_number"))
                .filter(|()| place.kind == Kind::Unknown)?;
        }
        self.plan.cells.push(Cell { variable, outside: Some(place), is_written: false });
        Some(self.plan.cells.len() - 1)
    }

    /// The tracked variable from outside the nest that this is, or is a field of. The nest changes only
    /// the floats that it assigns to.
    pub fn outside_variable(&self, place: &Expr) -> Option<Var> {
        match place.node {
            Node::Field(ref base, _) => self.outside_variable(base),
            Node::Variable(variable) => (self.emitter.states.contains_key(&variable)
                && !self.locals.contains_key(&variable))
            .then_some(variable),
            _ => None,
        }
    }

    /// A float without a derivative.
    fn constant(&mut self, expr: &'e Expr<'e>) -> Option<Id> {
        let source = expr.source;

        let code = match expr.kind {
            Kind::Float => quote!(#source),
            _ if expr.kind.is_float_operand() => quote!(*#source),
            _ if expr.is_place() => self.plan.copied(source),
            _ => quote!(#source),
        };
        if let Some(access) = self.datum(expr) {
            return Some(self.define(Op::Read(access, code), false));
        }
        let id = match (&expr.node, source) {
            (_, syn::Expr::Lit(_)) => self.define_at(0, Op::Literal(code), false),
            (Node::Variable(_), _) => {
                self.define_at(self.level_of(&expr.uses.names), Op::Constant(code), false)
            }
            (Node::Closure { .. }, _) => return None,
            _ => self.define(Op::Constant(code), false),
        };
        self.presume_float(id, expr)
    }

    fn float(&mut self, expr: &'e Expr<'e>) -> Option<Id> {
        if !(expr.kind.is_float_operand() || self.plan.is_presumed && may_be_float(&expr.kind)) {
            return None;
        }
        match &expr.node {
            _ if !self.emitter.is_active(expr) => self.constant(expr),
            Node::Variable(variable) if let Some(Local::Float(id)) = self.locals.get(variable) => {
                Some(*id)
            }
            Node::Variable(variable) if let Some(Local::Inactive) = self.locals.get(variable) => {
                self.constant(expr)
            }
            Node::Cast(count, _) if may_be_float(&count.kind) && is_pure(count) => {
                self.presume(Presumption::Of(count, "is_position"))?;
                self.constant(expr)
            }
            Node::Variable(_) | Node::Field(..) | Node::Index(..) | Node::Deref(_) => {
                let (target, code) = self.target(expr)?;
                let code = if expr.kind == Kind::Float { code } else { self.plan.copied(&code) };
                let Target::Cell(cell) = target else {
                    let id = self.load(target, code, true);
                    return if let Node::Variable(_) = expr.node {
                        self.presume_float(id, expr)
                    } else {
                        Some(id)
                    };
                };
                let level = if let Node::Field(..) = expr.node {
                    0
                } else {
                    self.level_of(&expr.uses.names)
                };
                self.recent_value(level, cell)
                    .or_else(|| Some(self.define_at(level, Op::Get(cell, code), true)))
            }
            Node::Arithmetic(operator, left, right) if is_of_floats(operator) => {
                let operands = [left]
                    .into_iter()
                    .chain(right)
                    .map(|operand| self.float(operand))
                    .collect::<Option<_>>()?;
                Some(self.define(Op::Arithmetic(operator, operands), true))
            }
            Node::Method(method)
                if method.receiver.kind.is_float_operand() && !self.plan.is_presumed
                    || self.may_be_of_float(method) =>
            {
                let mut operands = vec![self.float(&method.receiver)?];
                self.presume_method(method, operands[0]);
                let exponent = method.arguments.first().filter(|_| method.name == "powi");
                if exponent.is_some_and(|exponent| !is_pure(exponent)) {
                    return None;
                }
                for argument in &method.arguments[usize::from(exponent.is_some())..] {
                    operands.push(self.float(argument)?);
                }
                Some(self.define(
                    Op::Method(
                        method.name,
                        operands,
                        exponent.map(|exponent| exponent.source.to_token_stream()),
                    ),
                    true,
                ))
            }
            Node::Block(block) => self.block(block, |this, tail| this.float(tail?)),
            _ => None,
        }
    }

    /// Whether a rule of the call would compile for any receiver.
    fn may_be_of_float(&self, method: &Method) -> bool {
        let is_spelt = method.receiver.kind.is_float_operand();
        let has_count = |exponent: &Expr| is_literal(&exponent.source.to_token_stream());
        self.plan.is_presumed
            && float_method_arguments(&method.name.to_string()) == Some(method.arguments.len())
            && (is_spelt
                || method.path.is_none()
                    && method.turbofish.is_none()
                    && (method.name != "powi" || has_count(&method.arguments[0])))
    }

    /// A read of the cell at this level that nothing can have outdated, so that it is saved once.
    fn recent_value(&self, level: usize, cell: usize) -> Option<Id> {
        let defined = |item: &Item| if let Item::Define(id) = item { Some(*id) } else { None };
        self.levels[level].items.iter().rev().map_while(defined).find(|&id| {
            let node = &self.plan.nodes[id];
            node.is_active && matches!(node.op, Op::Get(known, _) if known == cell)
        })
    }

    /// A call of floats, whose result a `let` declares to be a float.
    fn call(&mut self, expr: &'e Expr<'e>, arguments: &'e [Expr<'e>]) -> Option<Id> {
        let operands = arguments
            .iter()
            .map(|argument| self.float(argument).filter(|_| argument.kind == Kind::Float));
        let operands = operands.collect::<Option<_>>()?;
        Some(self.define(Op::Call(expr, operands), true))
    }
}
