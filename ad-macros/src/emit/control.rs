//! Blocks, branches, loops and exits.

use super::calls::is_checked_exactly;
use super::hints::Hint;
use super::registers::{self, Register, shadow, typed};
use super::sweeps::{Form, Step, label};
use super::{Emitter, Flow, Value};
use crate::analysis::live::Live;
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::{code, local, mentions};
use crate::tree::{Arm, Block, Expr, For, Label, Let, Node, Statement};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{Error, Ident, Type};

/// Where several ways of computing one value meet.
#[derive(Clone)]
pub struct Join {
    /// Its flag and its form follow from those of what has arrived.
    register: Register,
    /// A `Late` of the hint of the first shadow, unless that is a float's.
    first: Option<Ident>,
    arrivals: usize,
    activity: Witness,
    sink: Witness,
    has_shadow: bool,
    has_sink: bool,
}

impl Emitter<'_> {
    fn join(&mut self, target: Option<Label>) -> Label {
        self.count += 1;
        let (number, form) = (self.count, registers::Form::Float);
        let join = Join {
            register: Register { number, form, live: Live::NEVER, is_variable: false },
            first: None,
            arrivals: 0,
            activity: self.circuit.any([]),
            sink: self.circuit.any([]),
            has_shadow: false,
            has_sink: false,
        };
        let key = target.unwrap_or(Label::MAX - number);
        self.joins.insert(key, join);
        key
    }

    /// Hands a value's shadow to a join, and returns its code.
    fn arrive(&mut self, key: Label, value: Value) -> TokenStream {
        let Some(mut join) = self.joins.remove(&key) else { return value.code };
        if let Some(register) = value.shadow {
            let span = Span::call_site();
            if register.form != registers::Form::Float {
                let shadow = typed(value.shadow);
                join.first =
                    (join.arrivals == 0).then(|| self.type_of(&quote!(#shadow.hint()), span));
                join.register.form = registers::Form::Typed;
            }
            join.register.live = join.register.live | register.live;
            self.copy(value.shadow, join.register, span);
        }
        join.arrivals += 1;
        join.has_shadow |= value.shadow.is_some();
        join.has_sink |= value.flow.sink.is_some();
        self.circuit.feed(join.activity, value.flow.activity);
        value.flow.sink.into_iter().for_each(|sink| self.circuit.feed(sink, join.sink));
        self.joins.insert(key, join);
        value.code
    }

    /// Declares the register of a join. Returns the `Late` that has to learn its value's type, if any.
    fn prepare(&mut self, Join { register, first, arrivals, .. }: &Join) -> Option<Ident> {
        let (span, mut ty) = (Span::call_site(), None);
        let hint = match (register.form, first) {
            (registers::Form::Float, _) => Hint::float(),
            (_, Some(first)) if *arrivals == 1 => Hint::of(quote!(#first.get())),
            _ => self.hint(&Kind::Unknown, |this| ty.insert(this.late(span)).clone()),
        };
        let (shadow, flag, hint) = (register.shadow(), register.live.flag(), hint.code);
        self.steps.push(Step::Define(*register));
        self.forward(code!(span => let mut #shadow = __cx.blank::<#flag, _>(#hint);));
        ty
    }

    /// Emits control flow whose value meets at a join.
    fn joined(
        &mut self,
        key: Label,
        form: Form,
        blocks: Vec<super::sweeps::Block>,
        ty: Option<&Type>,
        template: impl Fn(&[TokenStream]) -> TokenStream + 'static,
    ) -> Value {
        let name = self.name("t", Span::call_site());
        let ty = ty
            .filter(|ty| {
                !mentions(ty.to_token_stream(), &|word| word == "impl")
                    && !matches!(ty, Type::Never(_))
            })
            .into_iter();
        let (head, join) = (quote!(let mut #name #(: #ty)*), self.joins[&key].clone());
        let late = join.has_shadow.then(|| self.prepare(&join)).flatten();
        self.nest(
            form,
            blocks,
            Rc::new(move |blocks| {
                let value = template(blocks);
                quote!(#head = #value;)
            }),
        );
        self.learn(late, &name);
        let flow = Flow { activity: join.activity, sink: join.has_sink.then_some(join.sink) };
        Value { code: quote!(#name), shadow: join.has_shadow.then_some(join.register), flow }
    }

    /// A block, which is left by a `break` to `target`. `keyword` goes before it.
    pub(super) fn labelled(
        &mut self,
        target: Option<Label>,
        keyword: TokenStream,
        ty: Option<&Type>,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (key, mut only) = (self.join(target), None);
        let block = self.block(|this| {
            let value = body(this);
            if this.left.contains(&key) {
                return this.arrive(key, value);
            }
            let (shadow, carrier) =
                (this.snapshot(value.shadow, Span::call_site()), this.name("e", Span::call_site()));
            let name = shadow.map(Register::shadow).into_iter();
            this.forward(quote!(#(#carrier = #name;)*));
            only = Some((shadow, value.flow, carrier));
            value.code
        });
        let name = target.map(label).into_iter();
        let prefix = quote!(#(#name:)* #keyword);
        let template = move |blocks: &[TokenStream]| quote!(#prefix { #(#blocks)* });
        let Some((shadow, flow, carrier)) = only else {
            return self.joined(key, Form::Block(target), vec![block], ty, template);
        };
        // The one shadow keeps its register, and only has to be carried out of the braces.
        self.steps.extend(shadow.map(|_| Step::Forward(quote!(let #carrier;))));
        let Value { code, .. } = self.joined(key, Form::Block(target), vec![block], ty, template);
        let name = shadow.map(Register::shadow).into_iter();
        self.forward(quote!(#(let mut #name = #carrier;)*));
        Value { code, shadow, flow }
    }

    pub(super) fn statements(&mut self, block: &Block, ty: Option<&Type>) -> Value {
        let keyword = if block.is_unsafe { quote!(unsafe) } else { quote!() };
        self.labelled(block.label, keyword, ty, |this| this.contents(block, ty))
    }

    /// Emits a block's statements into the current one.
    fn contents(&mut self, block: &Block, ty: Option<&Type>) -> Value {
        for statement in &block.statements {
            self.with_questions(statement, |this| match statement {
                Statement::Item(item) => this.forward(crate::items::inner(item)),
                Statement::Let(local) => this.local(local),
                Statement::Expr(expr) => this.discard(expr),
            });
        }
        match &block.tail {
            Some(tail) => self.value_as(tail, ty),
            None => self.constant(quote!()),
        }
    }

    /// A value whose temporaries are dropped at once, as at the end of a statement or a condition.
    fn finished(&mut self, expr: &Expr, ty: Option<&Type>) -> Value {
        // What is evaluated outside any braces of its own. A borrow extends its temporary's life.
        let head = match &expr.node {
            Node::Method(_)
            | Node::Call(..)
            | Node::Invoke(..)
            | Node::Assign { .. }
            | Node::Arithmetic(..)
            | Node::Observe(..)
            | Node::Range(..)
            | Node::Cast(..)
            | Node::Try(..)
            | Node::Convert(..)
            | Node::Clone(_) => Some(expr),
            Node::Field(..) | Node::Index(..) | Node::Deref(_) => {
                expr.root().is_none().then_some(expr)
            }
            Node::Match(head, _) | Node::For(For { iterable: head, .. }) => {
                may_hold_guard(head).then_some(&**head)
            }
            Node::List(..) | Node::Build { .. } => {
                let borrows =
                    crate::tree::any(expr, &|part| matches!(part.node, Node::Borrow { .. }));
                (!borrows && may_hold_guard(expr)).then_some(expr)
            }
            _ => None,
        };
        let has_temporaries = |head: &Expr| {
            crate::tree::any(head, &|part| {
                matches!(part.node, Node::Method(_) | Node::Call(..)) && part.kind != Kind::Float
            })
        };
        if !(self.is_active(expr) && head.is_some_and(has_temporaries)) {
            return self.value_as(expr, ty);
        }
        self.labelled(None, quote!(), ty, |this| this.value_as(expr, ty))
    }

    fn discard(&mut self, expr: &Expr) {
        self.keeps_type = true;
        let code = self.finished(expr, None).code;
        self.forward(quote!(#code;));
    }

    /// The value of an expression that is about to be put in braces anyway.
    pub(super) fn scoped(&mut self, expr: &Expr, ty: Option<&Type>) -> Value {
        match &expr.node {
            Node::Block(block)
                if block.label.is_none() && !block.is_unsafe && self.is_active(expr) =>
            {
                self.contents(block, ty)
            }
            Node::Block(_) => self.value_as(expr, ty),
            // In braces, a closure's `if a { b } else { c } * d` would start with a statement.
            _ => {
                let Value { code, shadow, flow } = self.value_as(expr, ty);
                Value { code: code!(expr.span => (#code)), shadow, flow }
            }
        }
    }

    fn local(&mut self, Let { source, pattern, ty, value, otherwise }: &Let) {
        let variables = pattern.variables();
        let is_active = value.iter().chain(otherwise).any(|part| self.is_active(part));
        if !is_active && variables.is_disjoint(&self.tracked) {
            let code = self.verbatim_local(source);
            return self.forward(code);
        }
        value.iter().for_each(|value| self.match_failure(pattern, value));
        let whole = &source.pat;
        let Some(value) = value else {
            self.forward(source.to_token_stream());
            let flow = self.constant(quote!()).flow;
            return variables
                .intersection(&self.tracked.clone())
                .for_each(|&variable| self.declare(variable, None, flow));
        };
        if let (Some(variable), None) = (pattern.simple(), otherwise) {
            self.keeps_type = ty.is_none() || is_checked_exactly(value);
            let mut lowered = self.initial(value, *ty);
            self.keeps_type = false;
            let code = self.coerced(&mut lowered, value, ty.is_some());
            let told = ty.filter(|_| !matches!(whole, syn::Pat::Type(_))).into_iter();
            self.forward(quote!(let #whole #(: #told)* = #code;));
            if self.tracked.contains(&variable) {
                self.declare(variable, lowered.shadow, lowered.flow);
                self.bind_failure(variable, &[]);
            }
            return;
        }
        if let (syn::Pat::Tuple(tuple), Node::List(parts, _), Kind::Tuple(_), None) =
            (pattern.source, &value.node, &value.kind, otherwise)
            && tuple.elems.len() == parts.len()
            && pattern
                .bindings
                .iter()
                .all(|binding| binding.path.len() == 1 && binding.by_ref.is_none())
            && pattern.bindings.len() == parts.len()
        {
            // The parts go straight to their variables, so the tuple needs no block.
            let values = self.operands(&Vec::from_iter(parts), false);
            let codes = values.iter().map(|value| &value.code);
            self.forward(quote!(let #whole = (#(#codes,)*);));
            for (binding, value) in pattern
                .bindings
                .iter()
                .zip(values)
                .filter(|(binding, _)| self.tracked.contains(&binding.variable))
                .collect::<Vec<_>>()
            {
                self.declare(binding.variable, value.shadow, value.flow);
            }
            return;
        }
        let mut scrutinee = self.scrutinee(value, pattern.borrows_mutably());
        if let Some(ty) = ty {
            let (name, code) = (self.name("t", value.span), &scrutinee.code);
            self.forward(quote!(let mut #name: #ty = #code;));
            scrutinee.code = quote!(#name);
        }
        let (routes, code, source) =
            (self.routes(pattern, &scrutinee), &scrutinee.code, pattern.source);
        let head = quote!(let #source = #code);
        if let Some(otherwise) = otherwise {
            let block = self.conditionally(|this| this.scoped(otherwise, None).code);
            self.nest(
                Form::Branches,
                vec![block],
                Rc::new(move |blocks| quote!(#head else { #(#blocks)* };)),
            );
        } else {
            self.forward(quote!(#head;));
        }
        self.bind(routes, &scrutinee);
    }

    /// The first value of a tracked variable. Even a constant `&mut` needs somewhere to write.
    fn initial(&mut self, value: &Expr, ty: Option<&Type>) -> Value {
        match &value.node {
            Node::Borrow { place, is_exclusive: true } => self.borrow_mut(place, value.span),
            Node::Call(path, arguments) if !self.is_active(value) => {
                self.constant_call(value, path, arguments)
            }
            _ => self.finished(value, ty),
        }
    }

    pub(super) fn branch(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
        ty: Option<&Type>,
    ) -> Value {
        self.is_observed = true;
        let (condition, key) = (self.finished(condition, None).code, self.join(None));
        let blocks = [then].into_iter().chain(otherwise).map(|branch| {
            self.conditionally(|this| {
                let value = this.scoped(branch, ty);
                this.arrive(key, value)
            })
        });
        let blocks = blocks.collect();
        self.joined(
            key,
            Form::Branches,
            blocks,
            ty,
            move |blocks| quote!(if #condition #({ #blocks })else*),
        )
    }

    /// One of two values, of which the flag keeps the second. The other may have any type, unless it is
    /// the first and that `leads`.
    pub(super) fn by_flag(
        &mut self,
        (flag, leads): (&TokenStream, bool),
        unset: impl FnOnce(&mut Self) -> Value,
        set: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (key, opposite) = (self.join(None), quote!(__rt::not(#flag)));
        let blocks = vec![
            self.live_if(key, (&opposite, leads), unset),
            self.live_if(key, (flag, false), set),
        ];
        self.joined(
            key,
            Form::Branches,
            blocks,
            None,
            move |blocks| quote!(if __rt::is(#opposite) #({ #blocks })else*),
        )
    }

    fn live_if(
        &mut self,
        key: Label,
        (flag, leads): (&TokenStream, bool),
        emit: impl FnOnce(&mut Self) -> Value,
    ) -> super::sweeps::Block {
        let block = self.block(|this| {
            this.forward(quote!(__rt::only_if(#flag);));
            let value = emit(this);
            let code = this.arrive(key, value);
            // A flag that depends on the caller can pick no type, and a loop's needs no picking.
            if leads || code.to_string() == "()" { code } else { quote!(__rt::pick(#flag, #code)) }
        });
        super::sweeps::Block { flag: Some(flag.clone()), ..block }
    }

    pub(super) fn choice(&mut self, scrutinee: &Expr, arms: &[Arm], ty: Option<&Type>) -> Value {
        let cases: Vec<_> = arms
            .iter()
            .flat_map(|arm| arm.alternatives.iter().map(move |pattern| (pattern, arm)))
            .collect();
        // A pattern tells an `Option`'s `as_ref` from that of the trait, whose result may be open.
        let is_settled = self.is_settled(match &scrutinee.node {
            Node::Method(it) if it.name == "as_ref" || it.name == "as_mut" => &it.receiver,
            _ => scrutinee,
        });
        let mut questions = TokenStream::new();
        let value =
            if cases.iter().any(|(pattern, _)| !pattern.variables().is_disjoint(&self.tracked)) {
                let borrows_mutably = cases.iter().any(|(pattern, _)| pattern.borrows_mutably());
                let value;
                (value, questions) =
                    self.off_agenda(|this| this.scrutinee(scrutinee, borrows_mutably));
                value
            } else if scrutinee.is_place() {
                let place = self.place(scrutinee);
                self.constant(place.code)
            } else if scrutinee.uses.exits.is_empty()
                && scrutinee.uses.changes().is_disjoint(&self.tracked)
            {
                self.as_written(scrutinee)
            } else {
                self.observed(scrutinee)
            };
        cases.iter().for_each(|(pattern, _)| self.match_failure(pattern, scrutinee));
        let routes: Vec<_> =
            cases.iter().map(|(pattern, _)| self.routes(pattern, &value)).collect();
        let (key, mut heads, mut blocks) = (self.join(None), Vec::new(), Vec::new());
        for ((pattern, arm), routes) in cases.into_iter().zip(routes) {
            let (source, guard) =
                (pattern.source, arm.guard.iter().map(|guard| self.guard(guard, arm, &value)));
            heads.push(quote!(#source #(if #guard)*));
            blocks.push(self.conditionally(|this| {
                this.binding((pattern, is_settled), |this| {
                    this.resume(std::mem::take(&mut questions));
                    this.bind(routes, &value);
                });
                this.bind_guard(arm);
                if let syn::Pat::Lit(syn::ExprLit { lit: syn::Lit::Float(literal), .. }) = source {
                    let ties = local("ties", literal.span());
                    this.forward(quote_spanned!(literal.span()=> #ties.matched();));
                }
                let value = this.scoped(&arm.body, ty);
                this.arrive(key, value)
            }));
        }
        self.joined(key, Form::Branches, blocks, ty, move |blocks| {
            let code = &value.code;
            quote!(match #code { #(#heads => { #blocks })* })
        })
    }

    /// A guard cannot have steps. It can only read, which the compiler checks for its own bindings.
    fn guard(&mut self, guard: &Expr, arm: &Arm, scrutinee: &Value) -> TokenStream {
        let changes = crate::tree::any(guard, &|part| match &part.node {
            _ if !part.uses.writes.iter().any(|written| self.states.contains_key(written)) => false,
            Node::Method(method) => {
                crate::vocabulary::among(crate::vocabulary::WRITERS, &method.name.to_string())
            }
            Node::Assign { .. } | Node::Borrow { is_exclusive: true, .. } => true,
            _ => false,
        });
        if !guard.uses.exits.is_empty() || changes {
            self.errors.push(Error::new(
                guard.source.span(),
                "a guard that changes a variable or \
                jumps cannot be differentiated: move that into the arm",
            ));
        }
        let named = self.named_by(guard);
        let read = self.circuit.any([named, scrutinee.flow.activity]);
        match &guard.node {
            // A `let` cannot be an argument.
            Node::Observe(operands, template) if !arm.guard_patterns.is_empty() => template(
                &Vec::from_iter(operands.iter().map(|operand| self.read_only(operand, read))),
            ),
            _ => self.read_only(guard, read),
        }
    }

    pub(super) fn endless(&mut self, target: Label, body: &Expr, ty: Option<&Type>) -> Value {
        let key = self.join(Some(target));
        let block =
            self.repeated(&body.uses.writes, |this| this.conditionally(|this| this.turn(body)));
        let name = label(target);
        self.joined(
            key,
            Form::Loop(target),
            vec![block],
            ty,
            move |blocks| quote!(#name: loop { #(#blocks)* }),
        )
    }

    pub(super) fn turn(&mut self, body: &Expr) -> TokenStream {
        let code = self.scoped(body, None).code;
        self.forward(quote!(#code;));
        TokenStream::new()
    }

    fn jump(&mut self, target: Label, code: TokenStream) -> Value {
        self.steps.push(Step::Exit(target, code));
        self.left.insert(target);
        self.nesting.conditions += 1;
        self.constant(quote!(__rt::never()))
    }

    pub(super) fn leave(&mut self, target: Label, value: Option<&Expr>, span: Span) -> Value {
        let value = value.map(|value| self.value(value)).map(|value| self.arrive(target, value));
        let name = label(target);
        self.jump(target, code!(span => break #name #value;))
    }

    pub(super) fn next_turn(&mut self, target: Label) -> Value {
        let name = label(target);
        self.jump(target, quote!(continue #name;))
    }

    pub(super) fn attempt(&mut self, expr: &Expr, target: Label, operand: &Expr) -> Value {
        let (span, name) = (expr.span, label(target));
        let (fallible, value) = (self.value(operand), self.name("t", span));
        let (code, whole) = (&fallible.code, shadow(self.erased(fallible.shadow, span)));
        let exit = self.block(|this| {
            let (failure, register) =
                (this.name("t", span), this.register(registers::Form::Erased, Live::ALWAYS));
            let shadow = register.shadow();
            this.forward(code!(span => let (#failure, #shadow) = __rt::fail(__failure, #whole);));
            let ends = [&code!(span => __failure), &quote!(#failure)];
            this.refuse_converted_error(fallible.flow.activity, ends, span);
            let code = this.arrive(
                target,
                Value {
                    code: quote!(#failure),
                    shadow: fallible.shadow.map(|_| register),
                    ..fallible.clone()
                },
            );
            this.jump(target, code!(span => break #name #code;)).code
        });
        let head = code!(span => let mut #value = match __rt::Fallible::branch(#code));
        self.nest(
            Form::Branches,
            vec![exit],
            Rc::new(move |blocks| {
                code!(span => #head {
            ::core::result::Result::Ok(__value) => __value,
            ::core::result::Result::Err(__failure) => { #(#blocks)* }
        };)
            }),
        );
        let Some(_) = fallible.shadow else { return self.constant(value) };
        let register = self.derive(&code!(span => #whole.source().part(0).split()), &[None], span);
        let activity = self.typed([fallible.flow.activity], &value, expr);
        Value {
            code: quote!(#value),
            shadow: Some(register),
            flow: Flow { activity, ..fallible.flow },
        }
    }
}

/// Whether it has a call whose result could be a lock, or the borrow of a cell.
fn may_hold_guard(expr: &Expr) -> bool {
    crate::tree::any(expr, &|part| {
        part.kind == Kind::Unknown
            && match &part.node {
                Node::Method(method) => *method.receiver.kind.peeled() == Kind::Unknown,
                node => matches!(node, Node::Call(..)),
            }
    })
}
