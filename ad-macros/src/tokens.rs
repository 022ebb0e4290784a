//! What can be told from tokens without parsing them, as inside an unknown macro.

use crate::doubts::key;
use crate::vocabulary::{among, is_known_macro};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

/// Whether there is a `return`, a `?` or a macro that could hide one, at any depth.
pub fn may_return(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).any(|index| match &tokens[index..] {
        [TokenTree::Ident(name), bang, TokenTree::Group(_), ..] if is_punct(bang, '!') => {
            !is_known_macro(&name.to_string()) && !among("if while match", &name.to_string())
        }
        [TokenTree::Ident(word), ..] => word == "return",
        [TokenTree::Group(group), ..] => may_return(group.stream()),
        rest => is_punct(&rest[0], '?'),
    })
}

/// Puts `hole` in the place of a macro's first invocation, if the tokens have it.
pub fn replace_invocation(
    tokens: TokenStream,
    invocation: &syn::Macro,
    hole: &Ident,
) -> Option<TokenStream> {
    let (name, mut tokens) = (invocation.path.get_ident()?, Vec::from_iter(tokens));
    for index in 0..tokens.len() {
        match &tokens[index..] {
            [TokenTree::Ident(found), bang, TokenTree::Group(arguments), rest @ ..]
                if found == name
                    && is_punct(bang, '!')
                    && key(found.span()) == key(name.span())
                    && arguments.stream().to_string() == invocation.tokens.to_string() =>
            {
                // A statement in braces needs no semicolon, but its expansion may.
                let before = &tokens[..index];
                let starts_statement = before
                    .last()
                    .is_none_or(|last| is_punct(last, ';') || matches!(last, TokenTree::Group(_)));
                let is_followed = rest.first().is_some_and(|next| {
                    !matches!(next, TokenTree::Punct(punct) if !"#*'".contains(punct.as_char()))
                });
                let end =
                    (arguments.delimiter() == Delimiter::Brace && starts_statement && is_followed)
                        .then(|| quote!(;));
                return Some(quote!(#(#before)* #hole #end #(#rest)*));
            }
            [TokenTree::Group(group), ..]
                if let Some(inner) = replace_invocation(group.stream(), invocation, hole) =>
            {
                tokens[index] = regrouped(group, inner);
                return Some(tokens.into_iter().collect());
            }
            _ => {}
        }
    }
    None
}

/// A group like this one, around other tokens.
pub fn regrouped(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut rebuilt = Group::new(group.delimiter(), tokens);
    rebuilt.set_span(group.span());
    rebuilt.into()
}

/// Replaces the identifiers for which `replace` has something. It also sees the tokens before each.
pub fn replace_names(
    tokens: TokenStream,
    replace: &impl Fn(&Ident, &[TokenTree]) -> Option<TokenStream>,
) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let replaced = tokens.iter().enumerate().map(|(index, token)| match token {
        TokenTree::Ident(name) if let Some(other) = replace(name, &tokens[..index]) => other,
        TokenTree::Group(group) => regrouped(group, replace_names(group.stream(), replace)).into(),
        other => other.clone().into(),
    });
    replaced.collect()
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
                regrouped(group, inner).into()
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

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
