//! Declares each adjoint just before the backward code first names it.
//!
//! Only its use tells an adjoint's type, and the compiler revisits every open type at every expression.
//! If all were declared at the top, a backward sweep would take quadratic time to check.

use super::registers::Register;
use crate::tokens::is_punct;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::BTreeMap;

/// How often some code names each adjoint, by the number of its register.
pub type Mentions = BTreeMap<usize, usize>;

pub fn note(code: impl IntoIterator<Item = TokenTree>, mentions: &mut Mentions) {
    for token in code {
        match token {
            TokenTree::Ident(name) if let Some(register) = Register::of_adjoint(&name) => {
                *mentions.entry(register).or_default() += 1;
            }
            TokenTree::Group(group) => note(group.stream(), mentions),
            _ => {}
        }
    }
}

/// `code`, which is all that names the adjoints of these registers, with their declarations.
pub fn declare(registers: &[Register], code: TokenStream) -> TokenStream {
    let mut all = Mentions::new();
    note(code.clone(), &mut all);
    let mut undeclared = registers.iter().map(|&register| (register.number, register)).collect();
    place(code, &mut undeclared, &all)
}

fn place(
    code: TokenStream,
    undeclared: &mut BTreeMap<usize, Register>,
    all: &Mentions,
) -> TokenStream {
    let (mut result, mut statement) = (Vec::new(), Vec::new());
    let mut tokens = code.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let starts_a_branch =
            matches!(statement.first(), Some(TokenTree::Ident(word)) if word == "if");
        let is_branch = starts_a_branch
            && matches!(&token, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace);
        let is_end = is_branch || is_punct(&token, ';') || tokens.peek().is_none();
        statement.push(token);
        if !is_end {
            continue;
        }
        let (mut named, mut inside) = (Mentions::new(), BTreeMap::new());
        note(statement.iter().cloned(), &mut named);
        for (number, count) in named {
            match undeclared.remove(&number) {
                Some(register) if is_branch && count == all[&number] => {
                    inside.insert(number, register);
                }
                register => result.extend(register.into_iter().flat_map(Register::zeroed)),
            }
        }
        if let Some(TokenTree::Group(body)) = statement.last_mut().filter(|_| !inside.is_empty()) {
            *body = Group::new(Delimiter::Brace, place(body.stream(), &mut inside, all));
        }
        result.append(&mut statement);
    }
    result.into_iter().collect()
}
