//! The floats of a kernel: what it reads, computes and assigns to.

use super::indices::is_pure;
use super::needs::is_literal;
use super::plan::{Cell, Id, Item, Op, Target};
use super::presumptions::{Presumption, may_be_float, presumed};
use super::recognise::{Local, Recogniser};
use crate::kind::Kind;
use crate::tree::{Arithmetic, Expr, Method, Node, Var};
use crate::vocabulary::{among, float_method_arguments};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

fn is_of_floats(operator: &Arithmetic) -> bool {
    among("Add Sub Mul Div Rem Neg", operator.name)
}

impl<'e> Recogniser<'e, '_> {
    pub fn assign(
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
                    known.is_spelt_like(place)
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

    pub fn float(&mut self, expr: &'e Expr<'e>) -> Option<Id> {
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
    pub fn call(&mut self, expr: &'e Expr<'e>, arguments: &'e [Expr<'e>]) -> Option<Id> {
        let operands = arguments
            .iter()
            .map(|argument| self.float(argument).filter(|_| argument.kind == Kind::Float));
        let operands = operands.collect::<Option<_>>()?;
        Some(self.define(Op::Call(expr, operands), true))
    }
}
