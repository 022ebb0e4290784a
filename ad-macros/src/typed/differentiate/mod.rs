//! From the tree to steps. An expression that touches no shadow stays as the user wrote it.

mod calls;
mod chains;
mod closures;
mod control;
mod patterns;
mod places;
mod values;

use super::analysis::storage::{self, Storage};
use super::names::shadow;
use super::steps::{Block, Body, Head, Register, Selector, Step, Writes};
use crate::analysis::tracked;
use crate::kind::Kind;
use crate::names::{code, local};
use crate::tree::{Expr, Function, Label, Node, Program, Var, Variable, Vars};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{HashMap, HashSet};
use syn::{Error, Ident};

/// What a derivative does with a parameter's shadow. The tokens are a shape.
#[derive(Clone)]
pub enum Role {
    Ignored,
    /// It comes in the shape of its type already.
    Given,
    Read(TokenStream),
    /// A `&mut`, whose target's shadow comes in and goes out by value.
    Updated(TokenStream),
    Closure,
}

/// What the steps need to know of a function's signature.
pub struct Interface {
    /// The code of each argument, and its role.
    pub parameters: Vec<(TokenStream, Role)>,
    /// The result's shape, if the signature gives it.
    pub result: Option<TokenStream>,
    /// Whether the body is a rule, which may say what shadow a library's value has.
    pub is_rule: bool,
}

pub fn body(program: &Program, interface: &Interface) -> syn::Result<Body> {
    let mut this = Differentiator::new(program, interface);
    let body = this.outermost(&program.function, interface);
    this.errors.map_or(Ok(body), Err)
}

/// For an `index_mut` that only borrows a place of `self`, which has this `shape`: the register of the receiver's shadow,
/// and the steps that open the place in it.
pub fn accessor(
    program: &Program,
    interface: &Interface,
    shape: &TokenStream,
) -> Option<(Register, Vec<Step>)> {
    let mut this = Differentiator::new(program, interface);
    let whole = this.accessor(&program.function, interface, shape)?;
    // What the steps compute on the way can only choose the place, so it needs no backward sweep.
    let is_path = |step: &Step| match step {
        Step::Call(call) => !call.arguments.iter().any(|argument| argument.is_updated),
        _ => matches!(step, Step::Plain(_) | Step::Open { .. }),
    };
    (this.errors.is_none() && this.steps.iter().all(is_path)).then_some((whole, this.steps))
}

struct Differentiator<'p> {
    variables: &'p [Variable],
    plain_functions: &'p [Ident],
    /// The variables that a derivative may reach.
    tracked: Vars,
    storage: Storage,
    is_rule: bool,
    /// The variables that have a shadow.
    states: HashMap<Var, State>,
    /// The tracked variables that have not been bound yet.
    unbound: Vars,
    /// For the parameter of each `array::from_fn`, the variable for the number of its row.
    row_numbers: HashMap<Var, Ident>,
    /// The registers of variables that may be written.
    changing: HashSet<Register>,
    steps: Vec<Step>,
    targets: Vec<Target>,
    frame: Frame,
    /// Whether the next value is only compared or printed.
    is_observed: bool,
    /// Whether the next call's result is written through.
    is_lending: bool,
    count: usize,
    errors: Option<Error>,
}

/// What belongs to the innermost function or closure.
#[derive(Default)]
struct Frame {
    /// Whether the code at hand may be skipped, or repeated.
    is_conditional: bool,
    conditional_calls: Vec<Register>,
    /// How many jumps it has had so far.
    exits: usize,
    /// The variables before this one belong to the code around a closure.
    first_variable: Var,
}

#[derive(Clone, Copy)]
struct State {
    register: Register,
    /// Whether the register points to a slot that has the shadow.
    is_homed: bool,
    /// Whether the variable is a `&mut`, and the shadow is that of its target.
    is_target: bool,
    is_closure: bool,
}

/// A loop, a block or a body that a jump can leave.
struct Target {
    label: Option<Label>,
    /// The register of its value, once that may be active.
    result: Option<Register>,
}

/// An expression that has been differentiated. Its code may still be a place, or the user's own.
#[derive(Clone)]
struct Value {
    code: TokenStream,
    register: Option<Register>,
}

impl Value {
    fn constant(code: impl ToTokens) -> Value {
        Value { code: code.into_token_stream(), register: None }
    }
}

impl State {
    fn of(register: Register) -> State {
        State { register, is_homed: false, is_target: false, is_closure: false }
    }
}

impl<'p> Differentiator<'p> {
    fn new(program: &'p Program, interface: &Interface) -> Self {
        let tracked = tracked::variables(program);
        let is_own = |variable: &&Var| !program.variables[**variable].is_capture;
        Differentiator {
            unbound: tracked.iter().filter(is_own).copied().collect(),
            variables: &program.variables,
            plain_functions: &program.plain_functions,
            tracked,
            storage: storage::of(program),
            is_rule: interface.is_rule,
            states: HashMap::new(),
            row_numbers: HashMap::new(),
            changing: HashSet::new(),
            steps: Vec::new(),
            targets: Vec::new(),
            frame: Frame::default(),
            is_observed: false,
            is_lending: false,
            count: 0,
            errors: None,
        }
    }

    fn accessor(
        &mut self,
        function: &Function,
        interface: &Interface,
        shape: &TokenStream,
    ) -> Option<Register> {
        let ([receiver, index], [_, (argument, _)], Node::Block(block)) =
            (&function.parameters[..], &interface.parameters[..], &function.body.node)
        else {
            return None;
        };
        let (variable, tail) = (receiver.pattern.simple()?, block.tail.as_deref()?);
        let Node::Borrow { place, is_exclusive: true } = &tail.node else { return None };
        (place.root() == Some(variable) && function.body.uses.exits.is_empty()).then_some(())?;
        let (whole, key) = (self.fresh(), quote!(__ty::Convert::<#shape>::KEY));
        let own = self.open(whole, Selector::Key(key), Some(Writes::Surely), tail.span);
        self.states.insert(variable, State { is_target: true, ..State::of(own) });
        self.parameter(&index.pattern, Value::constant(argument));
        self.statements_before_tail(block);
        let place = self.place(place, true);
        self.open_place(&place, &Writes::Surely, &mut Vec::new()).and(Some(whole))
    }

    fn outermost(&mut self, function: &Function, interface: &Interface) -> Body {
        let span = function.body.span;
        let incoming = Vec::from_iter(interface.parameters.iter().map(|_| self.fresh()));
        let mut exits = Vec::new();
        let parameters = interface.parameters.iter().zip(&function.parameters).zip(&incoming);
        for (((argument, role), parameter), &given) in parameters {
            let pattern = &parameter.pattern;
            let convert = |shape| Selector::Key(quote!(__ty::Convert::<#shape>::KEY));
            match role {
                Role::Ignored => self.parameter(pattern, Value::constant(argument)),
                Role::Given => {
                    self.parameter(pattern, Value { code: argument.clone(), register: Some(given) })
                }
                Role::Closure => self.closure_parameter(pattern, argument),
                Role::Read(shape) => {
                    let register = Some(self.open(given, convert(shape), None, span));
                    self.parameter(pattern, Value { code: argument.clone(), register });
                }
                Role::Updated(shape) => {
                    let part = self.open(given, convert(shape), Some(Writes::Surely), span);
                    let own = self.declare(quote!(#shape), true);
                    self.steps.push(Step::Assign { to: own, from: Some(part), span });
                    exits.push(Step::Close { part, whole: given });
                    exits.push(Step::Assign { to: part, from: Some(own), span });
                    exits.extend(self.exclusive_parameter(pattern, argument, own));
                }
            }
        }
        for (index, variable) in self.variables.iter().enumerate() {
            if variable.is_capture && self.storage.written.contains(&index) {
                self.declare_variable(index, None);
            }
        }
        let (value, result) = self.function_body(function, interface.result.clone(), true);
        self.steps.extend(exits.into_iter().rev());
        let Frame { conditional_calls, .. } = std::mem::take(&mut self.frame);
        Body { incoming, result, value, steps: std::mem::take(&mut self.steps), conditional_calls }
    }

    /// The variable and the register that have a function's result.
    fn function_body(
        &mut self,
        function: &Function,
        shape: Option<TokenStream>,
        is_wide: bool,
    ) -> (Ident, Register) {
        let (span, is_known) = (function.body.span, shape.is_some());
        let result = self.declare(shape.unwrap_or(quote!(_)), is_wide);
        self.targets.push(Target { label: Some(function.label), result: Some(result) });
        let arm = self.arm(|this| this.inner_value(&function.body), span);
        self.targets.pop();
        let value = self.temporary(span);
        let head = Head::Body(function.label, function.result.map(ToTokens::to_token_stream));
        self.steps.push(Step::Branch { value: value.clone(), head, arms: vec![arm] });
        if !is_known {
            self.pin(result, &value, span);
        }
        (value, result)
    }

    fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn temporary(&mut self, span: Span) -> Ident {
        local(&format!("t{}", self.fresh()), span)
    }

    fn plain(&mut self, code: TokenStream) {
        self.steps.push(Step::Plain(code));
    }

    /// Code for the type checker alone.
    fn check(&mut self, code: &TokenStream, span: Span) {
        self.plain(code!(span => if false { __ty::never(); #code }));
    }

    fn declare(&mut self, shape: TokenStream, is_wide: bool) -> Register {
        let register = self.fresh();
        self.steps.push(Step::Declare { register, shape, is_wide });
        register
    }

    /// A register with the shape of this value's type.
    fn declare_like(
        &mut self,
        value: &impl ToTokens,
        kind: &Kind,
        is_wide: bool,
        span: Span,
    ) -> Register {
        if *kind == Kind::Float {
            return self.declare(quote!(__ty::Float), is_wide);
        }
        let register = self.declare(quote!(_), is_wide);
        self.pin(register, value, span);
        register
    }

    fn pin(&mut self, register: Register, value: &impl ToTokens, span: Span) {
        let shadow = shadow(register);
        self.check(&code!(span => __ty::pin(#shadow, __ty::probe(&#value).shape());), span);
    }

    /// The steps that `build` adds.
    fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let outer = std::mem::take(&mut self.steps);
        let built = build(self);
        (std::mem::replace(&mut self.steps, outer), built)
    }

    /// A block whose value goes to the innermost target.
    fn arm(&mut self, build: impl FnOnce(&mut Self) -> Value, span: Span) -> Block {
        let (steps, tail) = self.nested(|this| {
            let value = build(this);
            this.give(this.targets.len() - 1, value.register, span);
            value.code
        });
        Block { steps, tail }
    }

    fn give(&mut self, target: usize, from: Option<Register>, span: Span) {
        if from.is_some() {
            let to = self.targets[target].result.unwrap_or_else(|| self.fresh());
            self.targets[target].result = Some(to);
            self.steps.push(Step::Assign { to, from, span });
        }
    }

    /// One that an expression binds itself has no state yet, but may get one.
    fn has_shadow(&self, variables: &Vars) -> bool {
        variables.iter().any(|own| self.states.contains_key(own) || self.unbound.contains(own))
    }

    /// Whether it needs steps. Every jump does, since the sweeps have to agree on it.
    fn is_active(&self, expr: &Expr) -> bool {
        let uses = &expr.uses;
        !uses.exits.is_empty()
            || [&uses.flows, &uses.writes, &uses.exposed]
                .into_iter()
                .any(|set| self.has_shadow(set))
    }

    fn refuse(&mut self, span: Span, what: &str) -> Value {
        let error = Error::new(span, format!("{what} cannot be differentiated"));
        match &mut self.errors {
            Some(errors) => errors.combine(error),
            None => self.errors = Some(error),
        }
        Value::constant(quote!(__ty::never()))
    }

    fn require_inactive(&mut self, register: Option<Register>, span: Span) {
        if let Some(shadow) = register.map(shadow) {
            let shadow = local(&shadow.to_string()[2..], span);
            self.check(&code!(span => __ty::require_inactive(#shadow);), span);
        }
    }
}
