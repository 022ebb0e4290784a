//! Turns a `for` loop into a `Plan`, if it is a kernel. Any `None` leaves it to the general code.

use super::plan::{Access, Cell, Id, Item, Loop, Node as Planned, Op, Plan};
use super::presumptions::may_be_float;
use super::search;
use crate::analysis::live::Live;
use crate::emit::Emitter;
use crate::kind::Kind;
use crate::names::{code, local};
use crate::optimisations::Optimisation;
use crate::tree::{Block, Expr, For, Let, Node, PatternStep, Statement, Var, Vars};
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
    is_searching: bool,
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
        is_searching: trust == Trust::Searching,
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
        let search =
            search::recognise(counted, self.emitter.variables).filter(|_| self.is_searching);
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

    pub fn block<T>(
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
        let local = if is_open && !declared.is_mutable && self.is_no_float(variable, value) {
            let local = match &value.node {
                Node::Variable(alias) if let Some(local) = self.alias(*alias) => local,
                Node::Borrow { .. } => Local::Slice(self.held(value, &value.kind)?),
                _ => Local::Integer(self.integer(value)?),
            };
            self.push(Item::Plain(source.to_token_stream()));
            local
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

    /// Whether a variable of an unknown type is no new float, by its value or by its use.
    fn is_no_float(&self, variable: Var, value: &Expr) -> bool {
        match value.node {
            Node::Variable(alias) if self.alias(alias).is_some() => true,
            Node::Borrow { .. } => true,
            _ => self.indices.contains(&variable),
        }
    }

    /// What another name for this variable would stand for, unless that is a float or a whole sequence.
    fn alias(&self, variable: Var) -> Option<Local> {
        let local = self.locals.get(&variable)?;
        matches!(local, Local::Element(_) | Local::Inactive | Local::Integer(_))
            .then(|| local.clone())
    }
}
