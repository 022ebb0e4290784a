//! Names the chains of calls that dead code repeats, so that the compiler checks each once.
//!
//! Such a chain starts at a `Late`, as `__l7.probe().peel().peel()` does, and only computes a type.

use crate::names::local;
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;
use std::collections::HashMap;

/// The methods that such chains repeat.
const STEPS: [&str; 7] = ["get", "probe", "peel", "unless", "handed", "unpacked", "beyond"];

#[derive(Default)]
struct Sharer {
    /// The variable of each call, by its code.
    names: HashMap<String, Ident>,
    /// Declares those that the current statement is the first to use.
    declarations: TokenStream,
}

/// `statements` may not bind any name that the arguments of those methods use more than once.
pub fn shared(statements: TokenStream) -> TokenStream {
    let (mut sharer, mut result, mut statement) =
        (Sharer::default(), TokenStream::new(), Vec::new());
    for token in statements {
        let is_last = matches!(&token, TokenTree::Punct(end) if end.as_char() == ';');
        statement.push(token);
        if is_last {
            let code = sharer.rewrite(std::mem::take(&mut statement));
            result.extend([std::mem::take(&mut sharer.declarations), code]);
        }
    }
    result.extend(statement);
    result
}

impl Sharer {
    fn rewrite(&mut self, tokens: impl IntoIterator<Item = TokenTree>) -> TokenStream {
        let mut done = Vec::new();
        for token in tokens {
            let TokenTree::Group(group) = &token else {
                done.push(token);
                continue;
            };
            if group.delimiter() != Delimiter::Parenthesis {
                done.push(token);
                continue;
            }
            let mut arguments = Group::new(Delimiter::Parenthesis, self.rewrite(group.stream()));
            arguments.set_span(group.span());
            match done.as_slice() {
                [.., TokenTree::Ident(start), TokenTree::Punct(dot), TokenTree::Ident(method)]
                    if dot.as_char() == '.' && is_chain(start, method) =>
                {
                    let name = self.name(start, method, &arguments);
                    done.truncate(done.len() - 3);
                    done.push(name.into());
                }
                _ => done.push(arguments.into()),
            }
        }
        done.into_iter().collect()
    }

    fn name(&mut self, start: &Ident, method: &Ident, arguments: &Group) -> Ident {
        let count = self.names.len();
        let name = self.names.entry(format!("{start}.{method}{arguments}")).or_insert_with(|| {
            let name = local(&format!("l_{count}"), start.span());
            self.declarations.extend(quote!(let #name = #start.#method #arguments;));
            name
        });
        Ident::new(&name.to_string(), start.span())
    }
}

fn is_chain(start: &Ident, method: &Ident) -> bool {
    let is_late = |name: &str| {
        name.strip_prefix("__l")
            .is_some_and(|rest| rest.trim_start_matches('_').parse::<usize>().is_ok())
    };
    STEPS.iter().any(|step| method == step) && is_late(&start.to_string())
}
