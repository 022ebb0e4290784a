//! What can be told from tokens without parsing them, as inside an unknown macro.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;

/// Whether there is a `return` or a `?`, at any depth.
pub fn spells_return(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == "return",
        TokenTree::Punct(punct) => punct.as_char() == '?',
        TokenTree::Group(group) => spells_return(group.stream()),
        TokenTree::Literal(_) => false,
    })
}

/// The paths such as `name.a.b` in `tokens`, or `None` if `name` also stands by itself.
pub fn fields_named(name: &Ident, tokens: TokenStream) -> Option<Vec<TokenStream>> {
    let (tokens, mut fields) = (Vec::from_iter(tokens), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => fields.extend(fields_named(name, group.stream())?),
            TokenTree::Ident(ident) if ident == name && !follows_a_dot(&tokens[..index]) => {
                let rest = &tokens[index + 1..];
                let steps =
                    (0..rest.len()).step_by(2).take_while(|at| starts_with_field(&rest[*at..]));
                let path = &rest[..2 * steps.count()];
                fields.push((!path.is_empty()).then(|| quote!(#name #(#path)*))?);
            }
            _ => {}
        }
    }
    Some(fields)
}

/// One dot, which makes the next name a member. Two make a range.
pub fn follows_a_dot(before: &[TokenTree]) -> bool {
    before.iter().rev().take_while(|token| is_punct(token, '.')).count() == 1
}

fn starts_with_field(tokens: &[TokenTree]) -> bool {
    let [dot, TokenTree::Ident(_) | TokenTree::Literal(_), rest @ ..] = tokens else {
        return false;
    };
    let is_method = rest.first().is_some_and(|next| match next {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Parenthesis,
        _ => is_punct(next, ':'),
    });
    is_punct(dot, '.') && !is_method
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
