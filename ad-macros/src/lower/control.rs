//! Blocks, branches, loops and exits.

use super::by_path::float_closure;
use super::conditional::is_conditional;
use super::patterns::Origin;
use super::questions::LocalMacro;
use super::values::common_kind;
use super::{Lowering, Position, any, bare, uses_of};
use crate::kind::Kind;
use crate::names::{code, hidden};
use crate::tree::{Arm, Block, Expr, For, Let, Node, Pattern, Statement, Uses};
use crate::vocabulary::{BORROWERS, among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{BinOp, Expr as E, ExprIf, ExprMatch, Item, Lifetime, Local, Pat, Stmt};

impl<'a> Lowering<'a> {
    pub(super) fn block(
        &mut self,
        source: &'a E,
        block: &'a syn::Block,
        name: Option<&syn::Label>,
        is_unsafe: bool,
        position: Position,
    ) -> Expr<'a> {
        let (depth, hidden) = (self.scope.len(), self.hide_behind_items(&block.stmts));
        self.items.extend(block.stmts.iter().filter(|part| matches!(part, Stmt::Item(_))));
        let (label, (mut statements, tail, mut uses), broken) =
            self.inside(name, false, |this| this.statements(&block.stmts, position));
        self.scope.truncate(depth);
        if block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(Item::Use(_)))) {
            statements.insert(0, Statement::Expr(Box::new(self.not_imported(&uses.names))));
        }
        hidden.into_iter().for_each(|(index, name)| self.scope[index].0 = name);
        uses.add(&broken);
        uses.exits.remove(&label);
        let kind = tail.as_ref().filter(|_| name.is_none()).map(|tail| tail.kind.clone());
        let node = Node::Block(Block { label: name.map(|_| label), is_unsafe, statements, tail });
        self.finish(source, block.brace_token.span.open(), node, kind.unwrap_or_default(), uses)
    }

    fn statements(
        &mut self,
        mut sources: &'a [Stmt],
        position: Position,
    ) -> (Vec<Statement<'a>>, Option<Box<Expr<'a>>>, Uses) {
        let (mut statements, mut tail, mut uses) = (Vec::new(), None, Uses::default());
        while let Some((source, rest)) = sources.split_first() {
            if let Some(respelt) = self.with_chain_in_place(sources) {
                sources = respelt;
                continue;
            }
            sources = rest;
            let (expression, has_semicolon) = match source {
                Stmt::Item(item) => {
                    self.item(item);
                    statements.push(Statement::Item(source));
                    continue;
                }
                Stmt::Local(local) if let Some(inlined) = self.inlinable(local, rest) => {
                    statements.push(Statement::Let(Box::new(self.plain_closure(local, inlined))));
                    continue;
                }
                Stmt::Local(local) => {
                    let (choice, locals) = self.function_choice(local).unzip();
                    let mut variable = None;
                    for local in locals.unwrap_or_else(|| vec![local]) {
                        let local = self.local(local);
                        uses.add(&uses_of(local.value.iter().chain(&local.otherwise)));
                        variable = local.pattern.simple();
                        statements.push(Statement::Let(Box::new(local)));
                    }
                    self.choices.extend(variable.zip(choice));
                    continue;
                }
                Stmt::Expr(expression, semicolon) => (expression, semicolon.is_some()),
                Stmt::Macro(statement) => {
                    let invocation = syn::ExprMacro {
                        attrs: statement.attrs.clone(),
                        mac: statement.mac.clone(),
                    };
                    (
                        &*self.syntax.expressions.alloc(E::Macro(invocation)),
                        statement.semi_token.is_some(),
                    )
                }
            };
            if has_semicolon || !rest.is_empty() {
                let lowered = self.statement(expression);
                uses.add(&lowered.uses);
                statements.push(Statement::Expr(Box::new(lowered)));
            } else {
                let lowered = self.positioned(expression, position.clone());
                tail = Some(Box::new(self.conditioned(lowered)));
            }
        }
        uses.lends.clear();
        uses.add(&uses_of(tail.as_deref()));
        (statements, tail, uses)
    }

    fn statement(&mut self, source: &'a E) -> Expr<'a> {
        let lowered =
            self.positioned(source, Position { is_statement: true, ..Position::default() });
        self.conditioned(lowered)
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Macro(definition) => {
                let variables = self.named_in(definition.mac.tokens.clone());
                for variable in &variables {
                    self.variables[*variable].is_in_macro = true;
                }
                let rules = definition.mac.tokens.clone();
                let name = definition.ident.clone();
                self.local_macros.extend(name.map(|name| LocalMacro { name, rules, variables }));
            }
            Item::Static(_) if self.context.is_operator => {}
            Item::Static(item) => self.refuse(
                item.static_token.span,
                "the derivative would get \
                its own copy of this `static`: move it out of the function",
            ),
            _ => {}
        }
    }

    fn local(&mut self, source: &'a Local) -> Let<'a> {
        let (pattern, ty) = match &source.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        if source.attrs.iter().any(is_conditional)
            && self
                .named_in(source.to_token_stream())
                .iter()
                .any(|&named| !self.variables[named].kind.is_inert())
        {
            self.refuse(
                source.let_token.span,
                "a `let` with `#[cfg]` cannot be differentiated: use `if cfg!(..)`",
            );
        }
        let expected = self.kind_of(ty);
        let may_mutate = matches!(pattern, Pat::Ident(binding) if binding.mutability.is_some());
        let position = Position { may_mutate, ..self.expecting(ty) };
        let mut value = source.init.as_ref().map(|init| match bare(&init.expr) {
            E::Path(path)
                if ty.is_none()
                    && let Some(closure) = float_closure(path, &self.context.floats) =>
            {
                self.desugared(&init.expr, closure, position)
            }
            _ => self.positioned(&init.expr, position),
        });
        let otherwise = source
            .init
            .as_ref()
            .and_then(|init| init.diverge.as_ref())
            .map(|(_, block)| self.expr(block));
        let mut origin = value.as_ref().map(Origin::of).unwrap_or_default();
        // A function may return a closure, whose parameters its callers activate.
        let is_result = matches!(&value, Some(Expr { node: Node::Call(path, _), .. }) if
            path.path.get_ident().is_some());
        origin.may_lend |= is_result;
        if ty.is_some() {
            let is_borrowed_closure =
                origin.kind == Kind::Closure && matches!(expected, Kind::Shared(_));
            let kind = if is_borrowed_closure { Kind::Closure } else { expected };
            origin = Origin { kind, parts: Vec::new(), ..origin };
        }
        let pattern = self.irrefutable(pattern, &origin);
        self.note_container(&pattern, ty, value.as_ref());
        self.results.extend(pattern.simple().filter(|_| is_result && origin.kind == Kind::Unknown));
        match &mut value {
            Some(value) => self.scrutinise(value, [&pattern]),
            None => pattern
                .variables()
                .iter()
                .for_each(|&variable| self.variables[variable].is_mutable = true),
        }
        Let { source, pattern, ty, value, otherwise }
    }

    /// Notes what `ref mut` does to a scrutinee.
    fn scrutinise<'p>(
        &mut self,
        scrutinee: &mut Expr,
        patterns: impl IntoIterator<Item = &'p Pattern<'p>>,
    ) {
        if patterns.into_iter().any(Pattern::borrows_mutably) {
            let reached = self.open(scrutinee);
            scrutinee.uses.lends.extend(&reached);
            scrutinee.uses.writes.extend(reached);
        }
    }

    pub(super) fn branch(
        &mut self,
        source: &'a E,
        branch: &'a ExprIf,
        position: Position,
    ) -> Expr<'a> {
        let mut conditions = Vec::new();
        conjuncts(&branch.cond, &mut conditions);
        if conditions.iter().any(|condition| matches!(condition, E::Let(_))) {
            let meaning = self.as_matches(branch, &conditions);
            return self.desugared(source, meaning, position);
        }
        let condition = self.child(&branch.cond);
        let then = self.syntax.expressions.alloc(block_expression(&branch.then_branch));
        let then = Box::new(self.positioned(then, position.clone()));
        let otherwise = branch
            .else_branch
            .as_ref()
            .map(|(_, block)| Box::new(self.positioned(block, position)));
        let branches = || [&*then].into_iter().chain(otherwise.as_deref());
        let (kind, mut uses) =
            (common_kind(branches().map(|branch| &branch.kind)), uses_of(branches()));
        uses.add_effects(&condition.uses);
        self.finish(source, branch.if_token.span, Node::If(condition, then, otherwise), kind, uses)
    }

    /// `if let`, and chains of it.
    fn as_matches(&mut self, branch: &ExprIf, conditions: &[&E]) -> TokenStream {
        let (span, then) = (branch.if_token.span, &branch.then_branch);
        let otherwise = branch.else_branch.as_ref().map_or(quote!({}), |(_, block)| quote!(#block));
        let test = |condition: &E, then: TokenStream, otherwise: TokenStream| match condition {
            E::Let(syn::ExprLet { pat, expr, .. }) => {
                code!(span => match #expr { #pat => #then, _ => #otherwise })
            }
            _ => code!(span => if #condition { #then }),
        };
        // As an arm, `else` would run before the scrutinee's temporaries, such as a lock, are dropped.
        let may_block = |condition: &E| {
            matches!(condition, E::Let(binding) if has_temporary(&binding.expr))
                && branch.else_branch.as_ref().is_some_and(|(_, block)| any(block, is_call))
        };
        if let [condition] = conditions
            && !may_block(condition)
        {
            return test(condition, quote!(#then), otherwise);
        }
        let label = Lifetime::new(&format!("'__chain{}", self.fresh()), hidden(span));
        let tests =
            conditions.iter().rev().fold(code!(span => break #label #then), |inner, condition| {
                test(condition, inner, quote!({}))
            });
        code!(span => #label: { #tests; #otherwise })
    }

    pub(super) fn choice(
        &mut self,
        source: &'a E,
        choice: &'a ExprMatch,
        position: &Position,
    ) -> Expr<'a> {
        let mut scrutinee = self.child(&choice.expr);
        let origin = Origin::of(&scrutinee);
        let arms: Vec<_> =
            choice.arms.iter().map(|arm| self.arm(arm, &origin, position.clone())).collect();
        self.scrutinise(&mut scrutinee, arms.iter().flat_map(|arm| &arm.alternatives));
        let (kind, mut uses) = (
            common_kind(arms.iter().map(|arm| &arm.body.kind)),
            uses_of(arms.iter().map(|arm| &arm.body)),
        );
        uses.add_effects(&uses_of(
            arms.iter().filter_map(|arm| arm.guard.as_ref()).chain([&*scrutinee]),
        ));
        self.finish(source, choice.match_token.span, Node::Match(scrutinee, arms), kind, uses)
    }

    fn arm(&mut self, arm: &'a syn::Arm, origin: &Origin, position: Position) -> Arm<'a> {
        if arm.attrs.iter().any(is_conditional) {
            self.refuse(
                arm.fat_arrow_token.span(),
                "an arm with `#[cfg]` cannot be differentiated: use a guard with `cfg!(..)`",
            );
        }
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            pattern => (pattern, None),
        };
        let depth = self.scope.len();
        let alternatives = self.alternatives(pattern, origin);
        let mut guard_patterns = Vec::new();
        let guard = guard.map(|guard| self.guard(guard, &mut guard_patterns));
        let patterns = alternatives.iter().chain(&guard_patterns);
        self.refutable.extend(patterns.flat_map(Pattern::variables));
        let body = self.positioned(&arm.body, position);
        self.scope.truncate(depth);
        Arm { alternatives, guard, guard_patterns, body }
    }

    /// Declares what the guard's `let`s bind, and adds their patterns to `patterns`.
    fn guard(&mut self, guard: &'a E, patterns: &mut Vec<Pattern<'a>>) -> Expr<'a> {
        let mut conditions = Vec::new();
        conjuncts(guard, &mut conditions);
        if !conditions.iter().any(|condition| matches!(condition, E::Let(_))) {
            return self.expr(guard);
        }
        let operands = conditions.iter().map(|&condition| {
            let E::Let(syn::ExprLet { pat, expr, .. }) = condition else {
                return self.expr(condition);
            };
            let value = self.expr(expr);
            let mut pattern = self.alternatives(pat, &Origin::of(&value)).swap_remove(0);
            for binding in &mut pattern.bindings {
                binding.sources.get_or_insert_with(|| value.uses.flows.clone());
            }
            patterns.push(pattern);
            value
        });
        let operands = operands.collect();
        let heads = Vec::from_iter(conditions.iter().map(|condition| match condition {
            E::Let(syn::ExprLet { pat, .. }) => quote!(let #pat =),
            _ => quote!(),
        }));
        let template = Rc::new(move |operands: &[TokenStream]| quote!(#(#heads #operands)&&*));
        self.observe(guard, guard.span(), operands, Kind::Unknown, template)
    }

    pub(super) fn repetition(&mut self, source: &'a E) -> Expr<'a> {
        let body = |this: &mut Self, body| {
            let body = this.syntax.expressions.alloc(block_expression(body));
            Box::new(this.positioned(body, Position { is_statement: true, ..Position::default() }))
        };
        let (span, label, node, mut uses) = match bare(source) {
            E::While(syn::ExprWhile { label, while_token, cond, body, .. }) => {
                let meaning =
                    code!(while_token.span => #label loop { if #cond #body else { break; } });
                return self.desugared(source, meaning, Position::default());
            }
            E::Loop(endless) => {
                let (label, body, mut uses) =
                    self.inside(endless.label.as_ref(), true, |this| body(this, &endless.body));
                uses.add(&Uses { lends: Default::default(), ..body.uses.clone() });
                (endless.loop_token.span, label, Node::Loop(label, body), uses)
            }
            E::ForLoop(counted) if let Some(indexed) = self.with_indices(source, counted) => {
                return indexed;
            }
            E::ForLoop(counted) if let Some(fused) = self.fuse_loop(source, counted) => {
                return fused;
            }
            E::ForLoop(counted) => {
                let (iterable, depth) = (self.counter(&counted.expr), self.scope.len());
                let first_variable = self.variables.len();
                let pattern = self.irrefutable(&counted.pat, &Origin::item_of(&iterable));
                let (label, body, _) =
                    self.inside(counted.label.as_ref(), true, |this| body(this, &counted.body));
                self.scope.truncate(depth);
                if iterable.kind == Kind::Unknown {
                    self.consuming(&[&*iterable]);
                }
                let mut uses = uses_of([&*iterable, &*body]);
                uses.writes.append(&mut uses.lends);
                (
                    counted.for_token.span,
                    label,
                    Node::For(For {
                        label,
                        first_variable,
                        pattern,
                        iterable,
                        body,
                        collection: None,
                    }),
                    uses,
                )
            }
            _ => return self.unsupported(source, "this loop"),
        };
        uses.exits.remove(&label);
        self.finish(source, span, node, Kind::Unknown, uses)
    }

    pub(super) fn exit(&mut self, source: &'a E) -> Expr<'a> {
        let operand = match bare(source) {
            E::Break(syn::ExprBreak { expr, .. }) | E::Return(syn::ExprReturn { expr, .. }) => {
                expr.as_ref()
            }
            E::Try(attempt) => Some(&attempt.expr),
            _ => None,
        };
        let operand = operand.map(|operand| self.child(operand));
        let (mut uses, function) = (uses_of(operand.as_deref()), self.frame().label);
        let value = Uses { exits: Default::default(), ..uses.clone() };
        let (span, label, node): (Span, _, _) = match (bare(source), operand) {
            (E::Try(attempt), Some(operand)) => {
                self.frame().returned.flows.extend(value.flows);
                (attempt.question_token.span, function, Node::Try(function, operand))
            }
            (E::Return(exit), operand) => {
                self.frame().returned.add(&value);
                (exit.return_token.span, function, Node::Break(function, operand))
            }
            (E::Break(exit), operand) if let Some(target) = self.target(exit.label.as_ref()) => {
                target.value.add(&value);
                (exit.break_token.span, target.label, Node::Break(target.label, operand))
            }
            (E::Continue(exit), _) if let Some(target) = self.target(exit.label.as_ref()) => {
                (exit.continue_token.span, target.label, Node::Continue(target.label))
            }
            _ => return self.unsupported(source, "a jump out of the body"),
        };
        uses.exits.insert(label);
        self.finish(source, span, node, Kind::Unknown, uses)
    }
}

fn conjuncts<'e>(condition: &'e E, found: &mut Vec<&'e E>) {
    match condition {
        E::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            conjuncts(&both.left, found);
            conjuncts(&both.right, found);
        }
        _ => found.push(condition),
    }
}

fn is_call(expr: &E) -> bool {
    matches!(expr, E::Call(_) | E::MethodCall(_) | E::Macro(_))
}

/// Whether it borrows from the result of a call, and that could have a destructor.
fn has_temporary(scrutinee: &E) -> bool {
    any(scrutinee, |part| {
        let base = match part {
            E::MethodCall(call) => &call.receiver,
            E::Field(field) => &field.base,
            E::Index(index) => &index.expr,
            E::Unary(unary) => &unary.expr,
            E::Reference(borrow) => &borrow.expr,
            _ => return false,
        };
        match bare(base) {
            E::MethodCall(call) => !among(BORROWERS, &call.method.to_string()),
            other => is_call(other) || matches!(other, E::Try(_)),
        }
    })
}

fn block_expression(block: &syn::Block) -> E {
    E::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block.clone() })
}
