//! `#[differentiate(print)]`, which shows a derivative while the compiler runs.

use crate::names::{allow_lints, runtime};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Ident, Result, Signature};

pub fn print(name: &Ident, signature: &Signature, body: &TokenStream) -> Result<()> {
    let code = without(quote!(#signature #body), &noise());
    let text = prettyplease::unparse(&syn::parse2(code)?);
    let (file, line) = (name.span().unwrap().file(), name.span().unwrap().line());
    eprintln!("// The derivative of `{name}`, at {file}:{line}\n{text}");
    Ok(())
}

/// Runs of tokens that would fill the page and tell the reader nothing.
fn noise() -> [Vec<String>; 2] {
    let rt = runtime(Span::call_site());
    [quote!(#rt::), allow_lints()]
        .map(|run| run.into_iter().map(|token| token.to_string()).collect())
}

fn without(tokens: TokenStream, runs: &[Vec<String>]) -> TokenStream {
    let (tokens, mut kept) = (Vec::from_iter(tokens), Vec::new());
    let mut rest = &tokens[..];
    while let Some(token) = rest.first() {
        let starts_here = |run: &&Vec<String>| {
            run.len() <= rest.len() && run.iter().zip(rest).all(|(a, b)| *a == b.to_string())
        };
        if let Some(run) = runs.iter().find(starts_here) {
            rest = &rest[run.len()..];
            continue;
        }
        kept.push(match token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), without(group.stream(), runs)).into()
            }
            other => other.clone(),
        });
        rest = &rest[1..];
    }
    kept.into_iter().collect()
}
