//! Bounds on the size of the input, so that no input overflows the stack or takes for ever.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree, token_stream};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Error, Expr, Result};

/// How many brackets may be open at once.
const NESTING: usize = 256;

/// How many tokens an expression may have, with those that lead up to it in the ones around it. This
/// bounds the depth of its syntax tree.
const LENGTH: usize = 100_000;

/// How deep an expression may be, apart from its arithmetic. Each call in a chain, each `else if` and
/// each `&&` is a level. The cost of these grows faster than their number.
const DEPTH: usize = 512;

/// A debug build of the macros needs about half of this for a level of syntax.
const STACK_PER_TOKEN: usize = 16 << 10;

/// Runs `expand` on a stack that is large enough for these tokens.
pub fn within<T>(tokens: &TokenStream, expand: impl FnOnce() -> T) -> Result<T> {
    let stack = (1 << 20) + STACK_PER_TOKEN * longest_expression(tokens)?;
    Ok(on_stack(stack, expand))
}

/// Where there is no other stack to be had, the compiler's own has to do.
fn on_stack<T>(_bytes: usize, run: impl FnOnce() -> T) -> T {
    #[cfg(any(
        all(
            any(target_os = "linux", target_os = "macos"),
            any(target_arch = "x86_64", target_arch = "aarch64")
        ),
        all(windows, target_arch = "x86_64")
    ))]
    if let Ok(stack) = corosensei::stack::DefaultStack::new(_bytes) {
        return corosensei::on_stack(stack, run);
    }
    run()
}

/// An open bracket.
struct Level {
    rest: token_stream::IntoIter,
    /// The length where it opened, and now.
    start: usize,
    length: usize,
    /// Whether a comma may belong to a closure's parameters or to generic arguments.
    has_lists: bool,
    follows_block: bool,
}

impl Level {
    fn new(tokens: TokenStream, start: usize) -> Level {
        let rest = tokens.into_iter();
        Level { rest, start, length: start, has_lists: false, follows_block: false }
    }

    fn count(&mut self, token: &TokenTree) {
        let starts_anew = match token {
            TokenTree::Punct(punct) => {
                self.has_lists |= matches!(punct.as_char(), '|' | '<');
                punct.as_char() == ';' || punct.as_char() == ',' && !self.has_lists
            }
            TokenTree::Ident(word) => self.follows_block && word != "else" && word != "as",
            _ => false,
        };
        if starts_anew {
            (self.length, self.has_lists) = (self.start, false);
        }
        self.length += 1;
        self.follows_block =
            matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    }
}

fn longest_expression(tokens: &TokenStream) -> Result<usize> {
    let (mut levels, mut longest) = (vec![Level::new(tokens.clone(), 0)], 0);
    while let Some(level) = levels.last_mut() {
        let Some(token) = level.rest.next() else {
            levels.pop();
            continue;
        };
        level.count(&token);
        let length = level.length;
        longest = longest.max(length);
        if length > LENGTH {
            return Err(too(token.span(), "long", &format!("{LENGTH} tokens")));
        }
        if let TokenTree::Group(group) = token {
            if levels.len() > NESTING {
                return Err(too(group.span_open(), "deep", &format!("{NESTING} brackets")));
            }
            levels.push(Level::new(group.stream(), length));
        }
    }
    Ok(longest)
}

pub fn check_depth(body: &Expr) -> Result<()> {
    let mut diver = Diver { depth: 0, beyond: None };
    diver.visit_expr(body);
    diver.beyond.map_or(Ok(()), |span| Err(too(span, "deep", &format!("{DEPTH} levels"))))
}

struct Diver {
    depth: usize,
    beyond: Option<Span>,
}

impl Visit<'_> for Diver {
    fn visit_expr(&mut self, expr: &Expr) {
        let cost = usize::from(match expr {
            Expr::Binary(binary) => matches!(binary.op, BinOp::And(_) | BinOp::Or(_)),
            _ => !matches!(expr, Expr::Paren(_) | Expr::Group(_)),
        });
        self.depth += cost;
        if self.depth <= DEPTH {
            visit::visit_expr(self, expr);
        } else if self.beyond.is_none() {
            self.beyond = expr.to_token_stream().into_iter().last().map(|token| token.span());
        }
        self.depth -= cost;
    }
}

fn too(span: Span, quality: &str, limit: &str) -> Error {
    let advice = "move parts of it into `let`s or functions";
    Error::new(span, format!("this expression is too {quality}: the limit is {limit}; {advice}"))
}
