//! `best = best.min(term)` at the end of each turn, and no other effect. The loop first runs plainly, and
//! then only the turn that has won is differentiated, or those from the first of a tie to the last.

use crate::kind::Kind;
use crate::names::code;
use crate::tree::{self, Expr, For, Node, Statement, Var, Variable};
use proc_macro2::TokenStream;
use syn::Ident;

pub struct Search<'a> {
    /// The variable that keeps the extremum.
    pub best: &'a Ident,
    /// `max` or `min`.
    method: &'a Ident,
}

/// The search that a loop is, if the loop can run twice.
pub fn recognise<'a>(counted: &'a For<'a>, variables: &'a [Variable]) -> Option<Search<'a>> {
    let Node::Assign { place, operator: None, value } = &last_statement(&counted.body)?.node else {
        return None;
    };
    let (&Node::Variable(best), Node::Method(method)) = (&place.node, &value.node) else {
        return None;
    };
    let is_best = |part: &Expr| matches!(part.node, Node::Variable(variable) if variable == best);
    let is_inner =
        |variable: Var| variable >= counted.first_variable && !variables[variable].is_capture;
    let writes_elsewhere = |part: &Expr| match &part.node {
        Node::Assign { place, .. } => {
            !is_best(place) && !matches!(place.node, Node::Variable(variable) if is_inner(variable))
        }
        _ => false,
    };
    let is_search = (method.name == "min" || method.name == "max")
        && place.kind == Kind::Float
        && !is_inner(best)
        && is_best(&method.receiver)
        && tree::count(&counted.body, is_best) == 2
        && !counted.iterable.uses.names.contains(&best)
        && !tree::any(&counted.body, &writes_elsewhere)
        && [&counted.iterable, &counted.body]
            .iter()
            .all(|part| !tree::any(part, &may_have_effects));
    (is_search && can_repeat(&counted.iterable))
        .then_some(Search { best: &variables[best].name, method: method.name })
}

fn last_statement<'e>(expr: &'e Expr<'e>) -> Option<&'e Expr<'e>> {
    let Node::Block(block) = &expr.node else { return Some(expr) };
    match (block.tail.as_deref(), block.statements.last()) {
        (Some(last), _) => last_statement(last),
        (None, Some(Statement::Expr(last))) => last_statement(last),
        _ => None,
    }
}

/// Apart from assignments. It also counts whatever may move a value or run the user's code.
fn may_have_effects(part: &Expr) -> bool {
    let is_number = |expr: &Expr| matches!(expr.kind.peeled(), Kind::Float | Kind::Integer);
    let is_lent = |expr: &Expr| match &expr.node {
        Node::Observe(..) => matches!(expr.source, syn::Expr::Range(_)),
        Node::Method(_) => matches!(expr.kind, Kind::Iterator(_)),
        _ => matches!(expr.kind, Kind::Shared(_)),
    };
    let is_harmless = match &part.node {
        Node::Variable(_) | Node::Assign { .. } => true,
        Node::Constant => matches!(part.source, syn::Expr::Lit(_) | syn::Expr::Path(_)),
        Node::Index(base, _) => base.kind.element().is_some(),
        Node::Deref(pointer) => matches!(pointer.kind, Kind::Shared(_)),
        Node::Borrow { is_exclusive, .. } => !is_exclusive,
        Node::Observe(..) => matches!(part.source, syn::Expr::Range(_)),
        Node::Arithmetic(..) | Node::Cast(..) => is_number(part),
        Node::Method(method) => match method.name.to_string().as_str() {
            _ if is_number(&method.receiver) => is_number(part),
            "len" | "iter" => method.receiver.kind.element().is_some(),
            "zip" | "enumerate" | "copied" | "cloned" => {
                is_lent(&method.receiver)
                    && method.arguments.iter().map(Expr::unstarted).all(is_lent)
                    && is_lent(part)
            }
            _ => false,
        },
        Node::For(counted) => is_lent(&counted.iterable),
        Node::Block(block) => block.statements.iter().all(|statement| match statement {
            Statement::Item(_) => false,
            Statement::Let(local) => local.value.as_ref().is_some_and(|value| {
                is_number(value) && !value.kind.is_exclusive()
                    || matches!(value.kind, Kind::Shared(_))
            }),
            Statement::Expr(expr) => !expr.is_place(),
        }),
        _ => false,
    };
    !is_harmless
        || matches!(&part.node, Node::Assign { value, place, .. } if !is_number(value) || !matches!(place.kind, Kind::Float | Kind::Integer))
}

/// Whether the loop's own iterator can be made twice.
fn can_repeat(iterable: &Expr) -> bool {
    matches!(iterable.kind, Kind::Shared(_))
        || matches!(iterable.source, syn::Expr::Range(_))
        || matches!(iterable.node, Node::Method(_))
}

/// Declares `found`: the extremum, the first turn that gave it, and the count of turns up to the last.
pub fn run(counted: &For, Search { best, method }: &Search, found: &Ident) -> TokenStream {
    let (pattern, iterable, body) =
        (counted.pattern.source, counted.iterable.source, counted.body.source);
    code!(counted.iterable.span =>
        let #found = {
            let (mut __best, mut __first, mut __end) = (#best, usize::MAX, 0);
            for (__turn, #pattern) in ::core::iter::Iterator::enumerate(::core::iter::IntoIterator::into_iter(#iterable)) {
                let (__before, mut #best) = (__best, __rt::not_a_number(&__best));
                #body;
                __best = __before.#method(#best);
                if __best != __before { __first = __turn; }
                if __best == #best {
                    (__first, __end) = (::core::cmp::min(__first, __turn), __turn + 1);
                }
            }
            (__best, ::core::cmp::min(__first, __end), usize::saturating_sub(__end, __first))
        };
    )
}
