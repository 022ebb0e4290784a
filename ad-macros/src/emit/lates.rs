//! Declares a function's `Late`s close to where they learn their types.
//!
//! The compiler revisits every open type at every expression. If all were declared at the top, a
//! function would take quadratic time. So they are declared in batches, and the last lines of the
//! function get them back from one more `Late` for each batch.

use super::dead;
use crate::names::{inner_flag, local, mentions};
use crate::tokens::is_punct;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use syn::Ident;

/// A block that has fewer to itself leaves them to the block around it.
const FEWEST: usize = 8;
const BATCH: usize = 24;

/// How often some code names each `Late`, by its position in the list.
type Mentions = BTreeMap<usize, usize>;

/// The `Late`s of flags that the macro knows.
type Constants = HashMap<Ident, bool>;

pub struct Declared {
    /// Goes before `body`.
    pub head: TokenStream,
    pub body: TokenStream,
    /// Dead code that follows `body`.
    pub ending: TokenStream,
}

pub fn declare(
    (lates, constants): (&[Ident], &Constants),
    body: TokenStream,
    ending: TokenStream,
) -> Declared {
    if lates.len() <= 2 * BATCH {
        return Declared { head: declaration(&Vec::from_iter(lates), constants), body, ending };
    }
    let mut placer = Placer {
        lates,
        constants,
        positions: lates.iter().map(Ident::to_string).zip(0..).collect(),
        in_body: Mentions::new(),
        in_ending: Mentions::new(),
        is_placed: vec![false; lates.len()],
        carriers: Vec::new(),
        recalls: TokenStream::new(),
    };
    [placer.in_body, placer.in_ending] = [&body, &ending].map(|code| {
        let mut mentions = Mentions::new();
        placer.count(code.clone(), &mut mentions);
        mentions
    });
    let body = placer.tokens(body, &mut Mentions::new());
    let left = lates.iter().zip(&placer.is_placed).filter(|(_, is_placed)| !**is_placed);
    let left = Vec::from_iter(left.map(|(late, _)| late).chain(&placer.carriers));
    let head = declaration(&left, constants);
    let recalls = placer.recalls;
    Declared { head, body, ending: quote!(#recalls #ending) }
}

/// Starts a closure with this body, so that it captures none of the `Late`s.
pub fn uncaptured(lates: &[Ident], body: &TokenStream) -> TokenStream {
    let words = RefCell::new(HashSet::new());
    mentions(body.clone(), &|word| {
        words.borrow_mut().insert(word.to_string());
        false
    });
    let named =
        Vec::from_iter(lates.iter().filter(|late| words.borrow().contains(&late.to_string())));
    quote!(let (#(#named,)*) = (#(__rt::uncaptured!(#named),)*);)
}

/// One `let` for all, as each is a scope that every later name is looked up through.
fn declaration(lates: &[&Ident], constants: &Constants) -> TokenStream {
    let values = lates.iter().map(|&late| {
        let flag = constants.get(late).map(|&is_set| inner_flag(is_set)).into_iter();
        quote!(__rt::late #(::<#flag>)* ())
    });
    quote!(let (#(#lates,)*) = (#(#values,)*);)
}

struct Placer<'l> {
    lates: &'l [Ident],
    constants: &'l Constants,
    positions: HashMap<String, usize>,
    in_body: Mentions,
    in_ending: Mentions,
    is_placed: Vec<bool>,
    /// The `Late`s that take batches to the ending.
    carriers: Vec<Ident>,
    /// Declares those batches again.
    recalls: TokenStream,
}

impl Placer<'_> {
    fn note(&self, token: &TokenTree, mentions: &mut Mentions) {
        if let TokenTree::Ident(name) = token
            && let Some(&position) = self.positions.get(&name.to_string())
        {
            *mentions.entry(position).or_default() += 1;
        }
    }

    fn count(&self, code: TokenStream, mentions: &mut Mentions) {
        for token in code {
            match &token {
                TokenTree::Group(group) => self.count(group.stream(), mentions),
                _ => self.note(&token, mentions),
            }
        }
    }

    /// The code with declarations in its blocks. `open` gets the `Late`s that these do not declare.
    fn tokens(
        &mut self,
        code: impl IntoIterator<Item = TokenTree>,
        open: &mut Mentions,
    ) -> TokenStream {
        let mut follows_bang = false;
        let rewrite = |token: TokenTree| {
            let is_macro = std::mem::replace(&mut follows_bang, is_punct(&token, '!'));
            let TokenTree::Group(group) = &token else {
                self.note(&token, open);
                return token;
            };

            let inner = match group.delimiter() {
                Delimiter::Brace if !is_macro => self.block(group.stream(), open),
                _ => self.tokens(group.stream(), open),
            };
            let mut rewritten = Group::new(group.delimiter(), inner);
            rewritten.set_span(group.span());
            rewritten.into()
        };
        code.into_iter().map(rewrite).collect()
    }

    fn block(&mut self, code: TokenStream, open: &mut Mentions) -> TokenStream {
        let (tokens, mut whole) = (Vec::from_iter(code), Mentions::new());
        let statements = tokens.split_inclusive(|token| is_punct(token, ';')).map(|statement| {
            let mut mentions = Mentions::new();
            let code = self.tokens(statement.iter().cloned(), &mut mentions);
            mentions.iter().for_each(|(&late, count)| *whole.entry(late).or_default() += count);
            (code, mentions)
        });
        let statements = Vec::from_iter(statements);
        let (mut own, shared): (Mentions, Mentions) =
            whole.into_iter().partition(|(late, count)| self.in_body[late] == *count);
        // Without a `;`, the braces may be those of a struct or of a `match`.
        let declares = own.len() >= FEWEST && tokens.iter().any(|token| is_punct(token, ';'));
        let left = if declares { Mentions::new() } else { std::mem::take(&mut own) };
        for (late, count) in shared.into_iter().chain(left) {
            *open.entry(late).or_default() += count;
        }
        let (mut result, mut batch, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        let mut statements = statements.into_iter().peekable();
        while let Some((code, mentions)) = statements.next() {
            batch.extend(mentions.into_keys().filter(|late| own.remove(late).is_some()));
            waiting.push(code);
            if batch.len() >= BATCH || statements.peek().is_none() {
                result.extend(self.batch(&std::mem::take(&mut batch)));
                result.append(&mut waiting);
            }
        }
        result.into_iter().collect()
    }

    fn batch(&mut self, positions: &[usize]) -> Option<TokenStream> {
        positions.iter().for_each(|&late| self.is_placed[late] = true);
        let names = Vec::from_iter(positions.iter().map(|&late| &self.lates[late]));
        let mut code = (!names.is_empty()).then(|| declaration(&names, self.constants))?;
        let needed = positions.iter().filter(|late| self.in_ending.contains_key(late));
        let needed = Vec::from_iter(needed.map(|&late| &self.lates[late]));
        if !needed.is_empty() {
            let carrier = local(&format!("batch{}", self.carriers.len()), Span::call_site());
            code.extend(dead(&quote!(__rt::uncaptured!(#carrier).learn(&(#(#needed,)*));)));
            self.recalls.extend(quote!(let (#(#needed,)*) = #carrier.value();));
            self.carriers.push(carrier);
        }
        Some(code)
    }
}
