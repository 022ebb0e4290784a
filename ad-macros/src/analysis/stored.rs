//! Closures that are stored, and so may be called from wherever their holder is seen.
//!
//! A closure's parameters are active if it is called with something active. Lowering finds that out
//! through `Uses::lends`, which a `&` and a clone do not pass on. So here every call that is given
//! something which may hold a stored closure counts as a call of it.

use super::tracked::{self, reached};
use crate::kind::Kind;
use crate::names::mentions;
use crate::tree::{
    self, Caller, Expr, Function, Label, Node, Program, Shape, Statement, Var, Vars,
};
use crate::vocabulary::{ITERATOR_METHODS, among};
use quote::ToTokens;
use std::collections::HashMap;
use syn::Type;

#[derive(Default)]
pub struct Stored {
    /// That of its function. A function that is passed by name has none.
    pub label: Option<Label>,
    pub parameters: Vars,
    /// The variable of its `let`.
    pub variable: Option<Var>,
    /// Unset if it is only ever called or an argument. Then a callee may still store it.
    pub is_stored_here: bool,
    /// Unset while it can stay as written, and so be `Send` or become a function pointer, which its
    /// derivative cannot. A call that gives it something active all the same is refused or panics.
    is_followed: bool,
    may_be_pointer: bool,
    /// Its parameters, and what it reads and writes.
    used: Vars,
    /// Whether the function's caller may get hold of it.
    pub leaves: bool,
    /// The other variables that may hold it.
    pub holders: Vars,
}

/// A place where code runs that the macro does not see.
#[derive(Default)]
pub struct Site<'e, 'a> {
    /// The parts that may hold a closure.
    pub holding: Vec<&'e Expr<'a>>,
    /// What flows into any part.
    pub given: Vars,
    is_call: bool,
}

impl Stored {
    pub fn may_be_in(&self, variables: &Vars) -> bool {
        !(self.holders.is_disjoint(variables) && self.parameters.is_disjoint(variables))
    }

    /// The `sites` are those that may see it.
    fn needs_derivative(&self, sites: &[&Site], program: &Program) -> bool {
        let tracked = tracked::variables(program);
        let is_active_call = |site: &&Site| site.is_call && !site.given.is_disjoint(&tracked);
        self.leaves
            || !self.used.is_disjoint(&tracked)
            || !self.may_be_pointer && sites.iter().any(is_active_call)
    }

    /// Whether the argument is this closure, or a reference to it.
    pub fn is(&self, argument: &Expr) -> bool {
        match &unborrowed(argument).node {
            Node::Closure { function, .. } => Some(function.label) == self.label,
            Node::Variable(variable) => self.variable == Some(*variable),
            _ => false,
        }
    }
}

pub fn site<'e, 'a>(expr: &'e Expr<'a>) -> Option<Site<'e, 'a>> {
    let (parts, skipped) = match &expr.node {
        // These call a closure in their receiver only if they own that, which `lends` follows.
        Node::Method(method) if among(ITERATOR_METHODS, &method.name.to_string()) => {
            (expr.node.parts(), 1)
        }
        Node::Call(..) | Node::Method(_) | Node::Invoke(..) => (expr.node.parts(), 0),
        Node::Arithmetic(..) | Node::Assign { .. } if expr.may_call() => (expr.node.parts(), 0),
        Node::Convert(operand, _) => (vec![&**operand], 0),
        Node::For(counted) => (vec![&*counted.iterable], 0),
        _ => return None,
    };
    let given = parts.iter().flat_map(|part| part.uses.flows.clone()).collect();
    let holding = parts.into_iter().skip(skipped).filter(|part| may_hold_closure(&part.kind));
    let is_call = matches!(expr.node, Node::Call(..) | Node::Method(_) | Node::Invoke(..));
    Some(Site { holding: holding.collect(), given, is_call })
}

/// Finds the stored closures, and adds the flows into their parameters.
pub fn connect(program: &mut Program) {
    let (mut all, exits) = (find(program), exits(&program.function));
    let sites = Vec::from_iter(tree::all(&program.function.body).filter_map(site));
    let mut given = vec![Vars::new(); all.len()];
    // One closure may be an argument of another, so each new flow may lead to more holders.
    let mut is_growing = !all.is_empty();
    while std::mem::take(&mut is_growing) {
        for (closure, given) in all.iter_mut().zip(&mut given) {
            let mut holders = &reached(program, &closure.parameters) - &closure.parameters;
            holders.retain(|&holder| may_hold_closure(&program.variables[holder].kind));
            closure.holders = holders;
            if !closure.leaves && closure.may_be_in(&exits) {
                program.seeds.extend(&closure.parameters);
                (closure.leaves, is_growing) = (true, true);
            }
            let holds = |part: &&Expr| closure.may_be_in(&part.uses.flows);
            let calls = Vec::from_iter(sites.iter().filter(|site| site.holding.iter().any(holds)));
            closure.is_followed = closure.is_followed || closure.needs_derivative(&calls, program);
            let new = &calls.iter().flat_map(|site| &site.given).copied().collect() - &*given;
            if !Vars::is_empty(&new) && closure.is_followed {
                given.extend(&new);
                program.edges.push((new, closure.parameters.clone()));
                is_growing = true;
            }
        }
    }
    all.retain(|closure| closure.is_followed);
    program.stored = all;
}

/// The variables through which a closure could reach the function's caller.
fn exits(function: &Function) -> Vars {
    let has = |ty: Option<&Type>, words: &str| {
        mentions(ty.to_token_stream(), &|word| among(words, &word.to_string()))
    };
    let outputs = function.parameters.iter().filter(|parameter| {
        parameter.kind.is_exclusive()
            && has(parameter.ty, "Box")
            && has(parameter.ty, "Fn FnMut FnOnce")
    });
    let returned = has(function.result, "Fn FnMut FnOnce").then_some(&function.body.uses.flows);
    let outputs = outputs.flat_map(|parameter| parameter.pattern.variables());
    outputs.chain(returned.into_iter().flatten().copied()).collect()
}

/// The closures with parameters that are not just called, nor the argument of a method of std.
fn find(program: &Program) -> Vec<Stored> {
    let body = &program.function.body;
    let [mut calls, mut passes, mut uses, mut taken] = [(); 4].map(|()| Counts::new());
    let mut variables = HashMap::new();
    for expr in tree::all(body) {
        count(&mut uses, expr);
        taken_as_closures(expr).into_iter().for_each(|part| count(&mut taken, part));
        let arguments = match &expr.node {
            Node::Invoke(callee, arguments) => {
                count(&mut calls, callee);
                &arguments[..]
            }
            Node::Call(_, arguments) => arguments,
            Node::Method(method) => &method.arguments,
            Node::Block(block) => {
                variables.extend(block.statements.iter().filter_map(named_closure));
                continue;
            }
            _ => continue,
        };
        arguments.iter().for_each(|argument| count(&mut passes, unborrowed(argument)));
    }
    let stored = |expr: &Expr| {
        let used = || &expr.uses.flows | &expr.uses.writes;
        let function = match &expr.node {
            Node::Closure { function, caller: Caller::GeneratedCode, .. } => function,
            Node::FunctionName(_) => {
                return Some(Stored { parameters: used(), used: used(), ..Stored::default() });
            }
            _ => return None,
        };
        let (label, variable) = (function.label, variables.get(&function.label).copied());
        let name = variable.map_or(Name::Literal(label), Name::Variable);
        let [calls, passes, uses] =
            [&calls, &passes, &uses].map(|all| all.get(&name).map_or(0, |n| *n));
        let parameters = function.parameters.iter().flat_map(|input| input.pattern.variables());
        (uses > calls).then(|| Stored {
            label: Some(label),
            parameters: parameters.collect(),
            variable,
            is_stored_here: uses > calls + passes,
            may_be_pointer: function.captures_nothing(&program.variables)
                && !taken.contains_key(&name),
            used: used(),
            ..Stored::default()
        })
    };
    tree::all(body).filter_map(stored).filter(|closure| !closure.parameters.is_empty()).collect()
}

/// The parts where no function pointer is expected, or as in `Solver::new(rhs, 0.1)` seldom is.
fn taken_as_closures<'e, 'a>(expr: &'e Expr<'a>) -> Vec<&'e Expr<'a>> {
    let wrapped = |statement: &'e Statement<'a>| match statement {
        Statement::Let(local) if local.ty.is_none() => {
            let value = local.value.as_ref()?;
            let is_wrapper = match &value.node {
                Node::Build { shape: Shape::Positional(path), .. } => path.path.is_ident("Some"),
                // Closures of several types in one array become pointers.
                Node::List(parts, _) => parts.len() == 1 || matches!(value.kind, Kind::Tuple(_)),
                _ => false,
            };
            is_wrapper.then(|| value.node.parts())
        }
        _ => None,
    };
    match &expr.node {
        Node::Borrow { .. } | Node::Convert(..) | Node::Call(..) => expr.node.parts(),
        Node::Block(block) => block.statements.iter().filter_map(wrapped).flatten().collect(),
        _ => Vec::new(),
    }
}

/// What a closure goes by.
#[derive(PartialEq, Eq, Hash)]
enum Name {
    Literal(Label),
    Variable(Var),
}

type Counts = HashMap<Name, usize>;

fn count(uses: &mut Counts, expr: &Expr) {
    let name = match &expr.node {
        Node::Closure { function, .. } => Name::Literal(function.label),
        Node::Variable(variable) => Name::Variable(*variable),
        _ => return,
    };
    *uses.entry(name).or_default() += 1;
}

/// The closure and the variable of `let name = |..| ..;`.
fn named_closure(statement: &Statement) -> Option<(Label, Var)> {
    let Statement::Let(local) = statement else { return None };
    let Node::Closure { function, .. } = &local.value.as_ref()?.node else { return None };
    Some((function.label, local.pattern.simple()?))
}

fn unborrowed<'e, 'a>(expr: &'e Expr<'a>) -> &'e Expr<'a> {
    if let Node::Borrow { place, .. } = &expr.node { place } else { expr }
}

pub fn may_hold_closure(kind: &Kind) -> bool {
    match kind.peeled() {
        Kind::Sequence(inner) | Kind::Iterator(inner) | Kind::Parallel(inner) => {
            may_hold_closure(inner)
        }
        Kind::Tuple(parts) => parts.iter().any(may_hold_closure),
        other => matches!(other, Kind::Unknown | Kind::Closure),
    }
}
