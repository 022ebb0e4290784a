//! Variables that hold one of a few functions, as in `let f = if smooth { softplus } else { relu };`.
//!
//! A function pointer has no derivative. So each branch also notes its number, and a call of the
//! variable becomes a `match` on that, whose arms call the functions by name.

use super::{Lowering, Position, bare};
use crate::names::{code, mentions};
use crate::tree::{Expr, Var};
use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr as E, ExprCall, ExprPath, Ident, Item, Local, Pat, Stmt, parse_quote};

pub struct Choice {
    /// The variable for the number of the branch. One function needs none.
    selector: Option<Ident>,
    functions: Vec<ExprPath>,
    /// How many items had been met. A later one may hide a function.
    items: usize,
}

impl<'a> Lowering<'a> {
    /// If the `let` is such a variable's: the choice, and the statements that stand for the `let`.
    pub(super) fn function_choice(&mut self, local: &'a Local) -> Option<(Choice, Vec<&'a Local>)> {
        let pattern = if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
        let Pat::Ident(syn::PatIdent { by_ref: None, mutability: None, subpat: None, .. }) =
            pattern
        else {
            return None;
        };
        let init = local.init.as_ref().filter(|init| init.diverge.is_none())?;
        (local.attrs.is_empty() && self.gives_functions(&init.expr)).then_some(())?;
        let (selector, items) = (self.fresh_name(init.eq_token.span), self.items.len());
        let (mut noting, mut functions) = (local.clone(), Vec::new());
        for leaf in leaves(&mut noting.init.as_mut()?.expr) {
            let (number, Some(path)) = (functions.len(), function(leaf)) else { continue };
            functions.push(path.clone());
            *leaf = parse_quote!({ #selector = #number; #leaf });
        }
        // A pattern in the choice may bind what looks like a function's name.
        let is_bound =
            |path: &ExprPath| path.path.get_ident().is_some_and(|name| binds(&init.expr, name));
        if functions.is_empty() || functions.iter().any(is_bound) {
            return None;
        } else if functions.len() == 1 {
            return Some((Choice { selector: None, functions, items }, vec![local]));
        }
        let Stmt::Local(declaration) = parse_quote!(let #selector: usize;) else { return None };
        let locals = [declaration, noting].map(|local| &*self.syntax.locals.alloc(local));
        Some((Choice { selector: Some(selector), functions, items }, locals.into()))
    }

    /// Whether each branch gives a function by its name, or else never finishes.
    fn gives_functions(&self, source: &E) -> bool {
        let is_function = |leaf: &E| match function(leaf) {
            Some(path) => self.function_name(path, false).is_some(),
            None => diverges(leaf),
        };
        let may_be =
            |source: &E| matches!(source, E::Path(_) | E::Cast(_) | E::If(_) | E::Match(_));
        may_be(bare(source))
            && leaves(&mut source.clone()).into_iter().all(|leaf| is_function(leaf))
    }

    /// What the call means, if its callee is such a variable.
    pub(super) fn chosen_call(&mut self, source: &'a E, call: &ExprCall) -> Option<Expr<'a>> {
        let E::Path(callee) = bare(&call.func) else { return None };
        let (Choice { selector, functions, .. }, arguments) = (self.choice_in(callee)?, &call.args);
        let span = callee.span();
        let calls = Vec::from_iter(functions.iter().map(|path| quote!(#path(#arguments))));
        let meaning: TokenStream = match (selector, calls.split_last()?) {
            (Some(selector), (last, others)) => {
                let numbers = 0..others.len();
                code!(span => match #selector { #(#numbers => #others,)* _ => #last })
            }
            (None, (only, _)) => only.clone(),
        };
        Some(self.desugared(source, meaning, Position::default()))
    }

    /// The choice that a path names, unless something has hidden one of its functions since.
    pub(super) fn choice_in(&self, variable: &ExprPath) -> Option<&Choice> {
        let variable: Var = self.lookup(variable.path.get_ident()?)?;
        self.choices.get(&variable).filter(|Choice { functions, items, .. }| {
            functions.iter().all(|path| {
                let is_hidden = self.items[*items..].iter().any(|item| may_hide(item, path));
                !is_hidden && self.function_name(path, false).is_some()
            })
        })
    }
}

fn may_hide(item: &Stmt, ExprPath { path, .. }: &ExprPath) -> bool {
    let is_glob =
        matches!(item, Stmt::Item(Item::Use(_))) && quote!(#item).to_string().contains('*');
    is_glob || mentions(quote!(#item), &|word| *word == path.segments[0].ident)
}

/// The path of a leaf, past any cast to a pointer.
fn function(leaf: &E) -> Option<&ExprPath> {
    match bare(leaf) {
        E::Path(path) => Some(path),
        E::Cast(cast) if matches!(*cast.ty, syn::Type::FnPtr(_)) => function(&cast.expr),
        _ => None,
    }
}

fn diverges(leaf: &E) -> bool {
    match bare(leaf) {
        E::Macro(call) => call.mac.path.get_ident().is_some_and(|name| {
            crate::vocabulary::among(crate::vocabulary::DIVERGERS, &name.to_string())
        }),
        other => matches!(other, E::Return(_) | E::Break(_) | E::Continue(_)),
    }
}

/// The expressions that give the values of the branches. A block with statements counts as one.
fn leaves(source: &mut E) -> Vec<&mut E> {
    fn only(block: &mut syn::Block) -> Vec<&mut E> {
        match &mut block.stmts[..] {
            [Stmt::Expr(tail, None)] => leaves(tail),
            _ => Vec::new(),
        }
    }
    let is_bare = |block: &syn::Block| matches!(block.stmts[..], [Stmt::Expr(_, None)]);
    let is_branching = match &*source {
        E::If(branch) => branch.else_branch.is_some() && is_bare(&branch.then_branch),
        E::Block(block) => block.label.is_none() && is_bare(&block.block),
        other => matches!(other, E::Match(_)),
    };
    if !is_branching {
        return vec![source];
    }
    match source {
        E::If(syn::ExprIf { then_branch, else_branch: Some((_, otherwise)), .. }) => {
            only(then_branch).into_iter().chain(leaves(otherwise)).collect()
        }
        E::Block(block) => only(&mut block.block),
        E::Match(choice) => choice.arms.iter_mut().flat_map(|arm| leaves(&mut arm.body)).collect(),
        _ => Vec::new(),
    }
}

/// Whether a pattern in the expression has this name.
fn binds(source: &E, name: &Ident) -> bool {
    struct Search<'n>(&'n Ident, bool);

    impl syn::visit::Visit<'_> for Search<'_> {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.1 |= pattern.ident == *self.0;
            syn::visit::visit_pat_ident(self, pattern);
        }
    }

    let mut search = Search(name, false);
    syn::visit::Visit::visit_expr(&mut search, source);
    search.1
}
