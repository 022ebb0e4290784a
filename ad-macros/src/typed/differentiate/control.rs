//! Blocks, branches, loops and jumps.

use super::patterns::Parts;
use super::{Differentiator, Target, Value};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{self, Arm, Expr, For, Label, Let, Node, Statement};
use crate::typed::steps::{Block, Bound, Head, Jump, Loop, Selector, Step};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};

impl Differentiator<'_> {
    /// The value of an expression that has braces of its own in the output.
    pub(super) fn inner_value(&mut self, expr: &Expr) -> Value {
        match &expr.node {
            Node::Block(block)
                if block.label.is_none() && !block.is_unsafe && self.is_active(expr) =>
            {
                self.statements(block)
            }
            _ => self.value(expr),
        }
    }

    fn statements(&mut self, block: &tree::Block) -> Value {
        self.statements_before_tail(block);
        block.tail.as_ref().map_or(Value::constant(quote!()), |tail| self.value(tail))
    }

    pub(super) fn statements_before_tail(&mut self, block: &tree::Block) {
        for statement in &block.statements {
            match statement {
                Statement::Item(item) => self.plain(item.to_token_stream()),
                Statement::Let(local) => self.local(local),
                Statement::Expr(expr) => self.statement(expr),
            }
        }
    }

    pub(super) fn statement(&mut self, expr: &Expr) {
        let code = if self.is_active(expr) {
            self.value(expr).code
        } else {
            expr.source.to_token_stream()
        };
        self.plain(quote!(#code;));
    }

    fn local(&mut self, local: &Let) {
        if let Some(closure @ Expr { node: Node::Closure { function, .. }, .. }) = &local.value
            && (self.is_active(closure) || self.is_given_derivatives(function))
        {
            return self.local_closure(&local.pattern, closure);
        }
        let is_active =
            |part: &Option<Expr>| part.as_ref().is_some_and(|part| self.is_active(part));
        let Some(value) =
            local.value.as_ref().filter(|_| is_active(&local.value) || is_active(&local.otherwise))
        else {
            self.plain(local.source.to_token_stream());
            return self.bind_shadows(&local.pattern, &Parts::One(Value::constant(quote!())));
        };
        let parts = self.scrutinee(value);
        let Some(otherwise) = &local.otherwise else {
            return self.bind(&local.pattern, local.ty, parts);
        };
        let parts = self.fitted(parts, local.pattern.source);
        let (pattern, code) = (&local.source.pat, parts.code());
        self.join(
            None,
            Head::Otherwise(quote!(let #pattern = #code)),
            &Kind::Inert,
            otherwise.span,
            |this| vec![this.conditional_arm(|this| this.inner_value(otherwise), otherwise.span)],
        );
        self.bind_shadows(&local.pattern, &parts);
    }

    /// A construct whose value comes from one of its arms, or from a `break`.
    pub(super) fn join(
        &mut self,
        label: Option<Label>,
        head: Head,
        kind: &Kind,
        span: Span,
        arms: impl FnOnce(&mut Self) -> Vec<Block>,
    ) -> Value {
        let value = self.temporary(span);
        self.targets.push(Target { label, result: None });
        let step = Step::Branch { value: value.clone(), head, arms: arms(self) };
        self.conclude(step, quote!(#value), kind, span)
    }

    /// Adds the step of the innermost target, with the register of its value.
    fn conclude(&mut self, step: Step, code: TokenStream, kind: &Kind, span: Span) -> Value {
        let register = self.targets.pop().and_then(|target| target.result);
        let shape = if *kind == Kind::Float { quote!(__ty::Float) } else { quote!(_) };
        self.steps.extend(register.map(|register| Step::Declare {
            register,
            shape,
            is_wide: false,
        }));
        self.steps.push(step);
        if let Some(register) = register.filter(|_| *kind != Kind::Float) {
            self.pin(register, &code, span);
        }
        Value { code, register }
    }

    pub(super) fn conditional<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let was_conditional = std::mem::replace(&mut self.frame.is_conditional, true);
        let exits = self.frame.exits;
        let built = build(self);
        // What follows a jump out may be skipped too.
        self.frame.is_conditional = was_conditional || self.frame.exits > exits;
        built
    }

    pub(super) fn conditional_arm(
        &mut self,
        build: impl FnOnce(&mut Self) -> Value,
        span: Span,
    ) -> Block {
        self.conditional(|this| this.arm(build, span))
    }

    pub(super) fn block(&mut self, expr: &Expr, block: &tree::Block) -> Value {
        if block.is_unsafe {
            return self.refuse(expr.span, "an `unsafe` block");
        }
        self.join(block.label, Head::Block(block.label), &expr.kind, expr.span, |this| {
            vec![this.arm(|this| this.statements(block), expr.span)]
        })
    }

    pub(super) fn observed(&mut self, expr: &Expr) -> TokenStream {
        self.is_observed = true;
        self.value(expr).code
    }

    pub(super) fn branch(
        &mut self,
        expr: &Expr,
        condition: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
    ) -> Value {
        let head = Head::If(self.observed(condition));
        self.join(None, head, &expr.kind, expr.span, |this| {
            let arm = |arm: &Expr| this.conditional_arm(|this| this.inner_value(arm), arm.span);
            [then].into_iter().chain(otherwise).map(arm).collect()
        })
    }

    pub(super) fn choice(&mut self, expr: &Expr, scrutinee: &Expr, arms: &[Arm]) -> Value {
        let (parts, mut heads) = (Parts::One(self.value(scrutinee)), Vec::new());
        let cases = || {
            arms.iter().flat_map(|arm| arm.alternatives.iter().map(move |pattern| (pattern, arm)))
        };
        for (pattern, Arm { guard, guard_patterns, .. }) in cases() {
            if let Some(guard) = guard
                && (!guard_patterns.is_empty()
                    || !guard.uses.exits.is_empty()
                    || guard.uses.changes().iter().any(|&variable| self.may_change(variable)))
            {
                return self.refuse(guard.span, "a guard that binds, jumps or writes");
            }
            let (pattern, guard) = (pattern.source, guard.iter().map(|guard| guard.source));
            heads.push(quote!(#pattern #(if #guard)*));
        }
        self.join(None, Head::Match(parts.code(), heads), &expr.kind, expr.span, |this| {
            let arm = |(pattern, arm): (_, &Arm)| {
                let body = |this: &mut Self| {
                    this.bind_shadows(pattern, &parts);
                    this.inner_value(&arm.body)
                };
                this.conditional_arm(body, arm.body.span)
            };
            cases().map(arm).collect()
        })
    }

    /// Whether a write to this variable, or through it, could reach a shadow.
    pub(super) fn may_change(&self, variable: tree::Var) -> bool {
        self.tracked.contains(&variable) && self.variables[variable].is_writable()
    }

    pub(super) fn endless(&mut self, expr: &Expr, label: Label, body: &Expr) -> Value {
        let (value, turn) = (self.temporary(expr.span), self.temporary(expr.span));
        self.targets.push(Target { label: Some(label), result: None });
        let (steps, ()) = self.conditional(|this| this.nested(|this| this.statement_block(body)));
        let exits = Vec::from_iter(body.uses.exits.iter().copied());
        let step = Loop {
            value: value.clone(),
            label,
            items: None,
            bound: Bound::Unknown,
            turn,
            kept: Vec::new(),
            body: steps,
            exits,
        };
        self.conclude(Step::Loop(step), quote!(#value), &expr.kind, expr.span)
    }

    fn statement_block(&mut self, body: &Expr) {
        let code = self.inner_value(body).code;
        self.plain(quote!(#code;));
    }

    pub(super) fn counted(&mut self, expr: &Expr, counted: &For) -> Value {
        let exits = Vec::from_iter(counted.body.uses.exits.iter().copied());
        let chain = self.chain(&counted.iterable);
        self.for_each(chain, Some(counted.label), exits, expr.span, &mut |this, item| {
            this.bind(&counted.pattern, None, item);
            this.statement_block(&counted.body);
        });
        Value::constant(quote!(()))
    }

    pub(super) fn exit(&mut self, label: Label, value: Option<&Expr>, span: Span) -> Value {
        let value = value.map(|value| self.value(value));
        self.jump(label, value, span)
    }

    fn jump(&mut self, label: Label, value: Option<Value>, span: Span) -> Value {
        let Some(target) = self.targets.iter().rposition(|target| target.label == Some(label))
        else {
            return self.refuse(span, "this jump");
        };
        self.give(target, value.as_ref().and_then(|value| value.register), span);
        self.leave(label, Jump::Break(value.map(|value| value.code)))
    }

    pub(super) fn next_turn(&mut self, label: Label) -> Value {
        self.leave(label, Jump::Continue)
    }

    fn leave(&mut self, label: Label, jump: Jump) -> Value {
        self.frame.exits += 1;
        self.steps.push(Step::Exit { label, jump });
        Value::constant(quote!(__ty::never()))
    }

    /// `operand?`. An error keeps no derivative, and building one from an active value is refused.
    pub(super) fn attempt(&mut self, label: Label, operand: &Expr, span: Span) -> Value {
        let (Value { code, register }, payload) = (self.value(operand), self.temporary(span));
        let heads = [quote!(Continue), quote!(Break)]
            .map(|arm| quote!(::core::ops::ControlFlow::#arm(#payload)));
        let head = Head::Match(code!(span => __ty::Attempt::split(#code)), heads.into());
        let code = self.join(None, head, &Kind::Unknown, span, |this| {
            let failure = Value::constant(code!(span => __ty::Failed::failed(#payload)));
            let leave = this.conditional_arm(|this| this.jump(label, Some(failure), span), span);
            vec![Block { steps: Vec::new(), tail: quote!(#payload) }, leave]
        });
        let key = Selector::Key(super::places::member(None, &Literal::usize_unsuffixed(0)));
        Value { code: code.code, register: register.map(|whole| self.open(whole, key, None, span)) }
    }
}
