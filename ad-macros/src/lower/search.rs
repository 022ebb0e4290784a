//! Looking through syntax that has not been lowered.

use crate::vocabulary::is_known_macro;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr as E, Ident, Local, Pat, PatIdent, Stmt};

/// Whether any part of the expression passes the test.
pub fn any(expression: &E, test: fn(&E) -> bool) -> bool {
    struct Finder(fn(&E) -> bool, bool);

    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, part: &E) {
            self.1 |= self.0(part);
            visit::visit_expr(self, part);
        }
    }

    let mut finder = Finder(test, false);
    finder.visit_expr(expression);
    finder.1
}

/// Whether a closure's body may leave it, which it could not do from inside a loop.
pub fn may_return(body: &E) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_macro(&mut self, invocation: &syn::Macro) {
            self.0 |= crate::tokens::may_return(quote!(#invocation));
        }
    }

    let mut finder = Finder(false);
    finder.visit_expr(body);
    finder.0 || any(body, |part| matches!(part, E::Return(_) | E::Try(_)))
}

/// The name, if the pattern is nothing else.
pub fn plain_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. }) => {
            Some(ident)
        }
        _ => None,
    }
}

/// The name and the value of a `let name = value;`.
pub fn plain_binding(local: &Local) -> Option<(&Ident, &E)> {
    let init =
        local.init.as_ref().filter(|init| init.diverge.is_none() && local.attrs.is_empty())?;
    Some((plain_name(&local.pat)?, super::bare(&init.expr)))
}

/// What the code after a variable's declaration does with its name.
pub struct Sequel<'n> {
    name: &'n Ident,
    pub mentions: usize,
    pub calls: usize,
    /// Whether one of the mentions is in a loop or a closure.
    pub is_repeated: bool,
    /// Whether no item, macro or `move` can give a name another meaning or another owner.
    pub is_clear: bool,
    bound: Vec<Ident>,
}

impl<'n> Sequel<'n> {
    fn new(name: &'n Ident) -> Self {
        Sequel {
            name,
            mentions: 0,
            calls: 0,
            is_repeated: false,
            is_clear: true,
            bound: Vec::new(),
        }
    }

    pub fn of(name: &'n Ident, statements: &[Stmt]) -> Self {
        let mut sequel = Sequel::new(name);
        statements.iter().for_each(|statement| sequel.visit_stmt(statement));
        sequel
    }

    pub fn of_expr(name: &'n Ident, expr: &E) -> Self {
        let mut sequel = Sequel::new(name);
        sequel.visit_expr(expr);
        sequel
    }

    pub fn binds(&self, name: &Ident) -> bool {
        self.bound.contains(&name.unraw())
    }

    /// The names that it binds and that `code` may use.
    pub fn hidden_from(&self, code: TokenStream) -> impl Iterator<Item = &Ident> {
        self.bound.iter().filter(move |name| has_word(&code, name))
    }

    fn repeating(&mut self, visit: impl FnOnce(&mut Self)) {
        let before = self.mentions;
        visit(self);
        self.is_repeated |= self.mentions > before;
    }
}

impl Visit<'_> for Sequel<'_> {
    fn visit_expr(&mut self, expr: &E) {
        let (before, is_own) = (
            self.mentions,
            |part: &E| matches!(part, E::Path(path) if path.path.get_ident().is_some_and(|name| name.unraw() == self.name.unraw())),
        );
        match expr {
            E::Path(_) => self.mentions += usize::from(is_own(expr)),
            E::Call(call) if is_own(&call.func) => {
                self.calls += 1;
                visit::visit_expr(self, expr);
            }
            E::ForLoop(counted) => {
                self.visit_pat(&counted.pat);
                self.visit_expr(&counted.expr);
                self.repeating(|this| this.visit_block(&counted.body));
            }
            E::Loop(_) | E::While(_) | E::Closure(_) => {
                self.repeating(|this| visit::visit_expr(this, expr))
            }
            E::Verbatim(_) | E::Async(_) => self.is_clear = false,
            _ => visit::visit_expr(self, expr),
        }
        let is_moving = matches!(expr, E::Closure(closure) if closure.capture.is_some());
        self.is_clear &= !is_moving || self.mentions == before;
    }

    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        self.bound.push(pattern.ident.unraw());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_item(&mut self, _: &syn::Item) {
        self.is_clear = false;
    }

    /// A format string may name it too.
    fn visit_macro(&mut self, invocation: &syn::Macro) {
        let is_known =
            invocation.path.get_ident().is_some_and(|it| is_known_macro(&it.to_string()));
        self.is_clear &= is_known && !has_word(&invocation.tokens, self.name);
    }
}

/// Whether the code has this name, even in a format string.
pub fn has_word(code: &TokenStream, name: &Ident) -> bool {
    let (text, name) = (code.to_string(), name.unraw());
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| name == word)
}
