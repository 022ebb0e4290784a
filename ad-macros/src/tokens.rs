//! What can be told from tokens without parsing them, as inside an unknown macro.

use crate::vocabulary::{RETURNERS, among};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

/// Whether there is a `return`, a `?` or a macro such as `bail!`, at any depth.
pub fn spells_return(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == "return" || among(RETURNERS, &word.to_string()),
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
                let path = leading_fields(&tokens[index + 1..]);
                fields.push((!path.is_empty()).then(|| quote!(#name #(#path)*))?);
            }
            _ => {}
        }
    }
    Some(fields)
}

/// Puts each path such as `name.a.b` among a macro's arguments in parentheses, so that the macro
/// cannot take it apart and reach another field.
pub fn enclose_fields(name: &Ident, tokens: TokenStream, is_in_macro: bool) -> TokenStream {
    let (tokens, mut enclosed, mut index) = (Vec::from_iter(tokens), TokenStream::new(), 0);
    while let Some(token) = tokens.get(index) {
        let (before, rest) = (&tokens[..index], &tokens[index + 1..]);
        index += 1;
        enclosed.extend(match token {
            TokenTree::Group(group) => {
                let is_called = matches!(before, [.., TokenTree::Ident(callee), bang] if is_punct(bang, '!') && !among("if while match", &callee.to_string()));
                let inner = enclose_fields(name, group.stream(), is_in_macro || is_called);
                let mut rebuilt = Group::new(group.delimiter(), inner);
                rebuilt.set_span(group.span());
                quote!(#rebuilt)
            }
            TokenTree::Ident(ident) if is_in_macro && ident == name && !follows_a_dot(before) => {
                let path = leading_fields(rest);
                index += path.len();
                quote_spanned!(ident.span()=> (#ident #(#path)*))
            }
            _ => quote!(#token),
        });
    }
    enclosed
}

/// The `.a.b` that the tokens start with.
fn leading_fields(tokens: &[TokenTree]) -> &[TokenTree] {
    let steps = (0..tokens.len()).step_by(2).take_while(|at| starts_with_field(&tokens[*at..]));
    &tokens[..2 * steps.count()]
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
