//! The library's attributes, made to do nothing: Enzyme works on the compiled plain functions.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

#[proc_macro_attribute]
pub fn differentiate(_options: TokenStream, item: TokenStream) -> TokenStream {
    without_markers(item)
}

#[proc_macro_derive(Tangent, attributes(tangent))]
pub fn derive_tangent(_item: TokenStream) -> TokenStream {
    TokenStream::new()
}

/// Drops every `#[tangent(..)]`, which rustc would refuse on a parameter.
fn without_markers(tokens: TokenStream) -> TokenStream {
    let mut kept = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if is_marker(kept.last(), &group) => drop(kept.pop()),
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), without_markers(group.stream()));
                inner.set_span(group.span());
                kept.push(inner.into());
            }
            other => kept.push(other),
        }
    }
    kept.into_iter().collect()
}

fn is_marker(before: Option<&TokenTree>, group: &Group) -> bool {
    matches!(before, Some(TokenTree::Punct(punct)) if *punct == '#')
        && group.delimiter() == Delimiter::Bracket
        && group.stream().into_iter().next().is_some_and(|name| name.to_string() == "tangent")
}
