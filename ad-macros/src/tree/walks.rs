//! Visiting the parts of an expression.

use super::{Expr, Fusion, Method, Node, Statement, Table};

/// Whether the expression, or any part of it, passes the test.
pub fn any(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    test(expr) || expr.node.parts().into_iter().any(|part| any(part, test))
}

/// The expression and all of its parts.
pub fn all<'e, 'a>(expr: &'e Expr<'a>) -> impl Iterator<Item = &'e Expr<'a>> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.node.parts())))
}

pub fn count(expr: &Expr, test: impl Fn(&Expr) -> bool) -> usize {
    all(expr).filter(|part| test(part)).count()
}

impl<'a> Node<'a> {
    pub fn parts(&self) -> Vec<&Expr<'a>> {
        match self {
            Node::Constant
            | Node::Solver(_)
            | Node::Variable(_)
            | Node::Unsupported(_)
            | Node::FunctionName(_)
            | Node::Continue(_) => Vec::new(),
            Node::Field(part, _)
            | Node::Deref(part)
            | Node::Borrow { place: part, .. }
            | Node::Cast(part, _) => vec![part],
            Node::Convert(part, _)
            | Node::Clone(part)
            | Node::Loop(_, part)
            | Node::Push(_, part)
            | Node::Add { item: part, .. }
            | Node::Try(_, part) => vec![part],
            Node::Index(a, b) | Node::Assign { place: a, value: b, .. } | Node::Repeat(a, b, _) => {
                vec![a, b]
            }
            Node::Fusion(Fusion { looped, called, .. }) => vec![looped, called],
            Node::For(counted) => vec![&counted.iterable, &counted.body],
            Node::Observe(parts, _)
            | Node::Range(parts, _)
            | Node::List(parts, _)
            | Node::Call(_, parts) => parts.iter().collect(),
            Node::Invoke(first, rest)
            | Node::Method(Method { receiver: first, arguments: rest, .. }) => {
                [&**first].into_iter().chain(rest).collect()
            }
            Node::Arithmetic(_, left, right) => {
                [left].into_iter().chain(right).map(Box::as_ref).collect()
            }
            Node::Build { fields, base, .. } => {
                fields.iter().map(|field| &field.1).chain(base.as_deref()).collect()
            }
            Node::Closure { function, .. } => vec![&function.body],
            Node::Table(Table { items, function, otherwise, .. }) => {
                items.iter().chain([&function.body]).chain(otherwise).map(Box::as_ref).collect()
            }
            Node::Each { items, function, .. } => vec![items, &function.body],
            Node::Operator { function, operands, .. } => {
                operands.iter().chain([&*function.body]).collect()
            }
            Node::If(condition, then, otherwise) => {
                [condition, then].into_iter().chain(otherwise).map(Box::as_ref).collect()
            }
            Node::Match(scrutinee, arms) => arms
                .iter()
                .flat_map(|arm| arm.guard.iter().chain([&arm.body]))
                .chain([&**scrutinee])
                .collect(),
            Node::Break(_, value) => value.as_deref().into_iter().collect(),
            Node::Block(block) => block
                .statements
                .iter()
                .flat_map(Statement::parts)
                .chain(block.tail.as_deref())
                .collect(),
        }
    }
}

impl<'a> Statement<'a> {
    fn parts(&self) -> Vec<&Expr<'a>> {
        match self {
            Statement::Item(_) => Vec::new(),
            Statement::Let(local) => local.value.iter().chain(&local.otherwise).collect(),
            Statement::Expr(expr) => vec![expr],
        }
    }
}
