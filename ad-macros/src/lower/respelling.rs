//! Other spellings of a loop that mean the same, and for which there is faster code.

use super::search::{Sequel, any, plain_binding, plain_name};
use super::stages::{is_visible, last_stage};
use super::{Lowering, bare};
use crate::names::{code, mentions};
use crate::optimisations::Optimisation;
use crate::tree::Expr;
use crate::vocabulary::{ITERATOR_METHODS, among};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr as E, ExprForLoop, Ident, Pat, Stmt, parse_quote};

impl<'a> Lowering<'a> {
    /// If the first statement names a chain that one of the others consumes: the others, with the chain
    /// in place of its name. It can then become a loop.
    pub(super) fn with_chain_in_place(&self, statements: &[Stmt]) -> Option<&'a [Stmt]> {
        let [Stmt::Local(local), rest @ ..] = statements else { return None };
        let (name, chain) = plain_binding(local)?;
        (Optimisation::Chains.is_on() && is_visible(chain) && starts_quietly(chain))
            .then_some(())?;
        last_stage(chain)?;
        let is_user = |statement: &Stmt| mentions(quote!(#statement), &|word| word == name);
        let user = rest.iter().position(is_user)?;
        let (before, all) = (&rest[..=user], Sequel::of(name, rest));
        let (sequel, named) = (Sequel::of(name, before), self.named_in(quote!(#chain)));
        let may_differ = |word: &Ident| {
            let may_change = self.lookup(word).map_or(self.context.is_operator, |variable| {
                named.contains(&variable) && self.variables[variable].is_writable()
            });
            may_change && mentions(quote!(#(#before)*), &|other| other == word)
        };
        let is_safe = sequel.is_clear && !sequel.is_repeated && all.mentions == 1;
        let keeps_meaning = sequel.hidden_from(quote!(#chain)).next().is_none();
        (is_safe && keeps_meaning && !mentions(quote!(#chain), &may_differ)).then_some(())?;
        let (mut rest, mut consumer) = (rest.to_vec(), Consumer { name, chain: Some(chain) });
        consumer.visit_stmt_mut(&mut rest[user]);
        consumer.chain.is_none().then(|| &*self.syntax.statements.alloc_extend(rest))
    }

    /// The loop with an index in place of each `&mut` to an item of an array. The array can then stay flat.
    pub(super) fn with_indices(
        &mut self,
        source: &'a E,
        counted: &ExprForLoop,
    ) -> Option<Expr<'a>> {
        let is_borrow = |word: &Ident| word == "iter_mut" || word == "mut";
        (Optimisation::Counters.is_on() && mentions(counted.expr.to_token_stream(), &is_borrow))
            .then_some(())?;
        let mut respelt = counted.clone();
        let ExprForLoop { pat, expr, body, .. } = &mut respelt;
        let (pattern, items, array) = self.lender(pat, expr)?;
        let ident = plain_name(pattern)?.clone();
        let (index, root) = (self.fresh_name(ident.span()), root(&array)?.clone());
        // A trait of the user's could give the array another `iter_mut`.
        let check = code!(ident.span() => let _: ::core::slice::IterMut<_> = ::core::iter::IntoIterator::into_iter(#items););
        let spelt = self.variables[self.lookup(&root)?].length.clone();
        let len = spelt.filter(|_| matches!(array, E::Path(_))).unwrap_or(quote!(#array.len()));
        (*pattern, *items) = (parse_quote!(#index), parse_quote!((0..#len)));
        (!mentions(quote!(#pat), &|word| *word == root)).then_some(())?;
        let followed = followed(&ident, parse_quote!(#array[#index]), parse_quote!(#body))?;
        *body = parse_quote!(#followed);
        Some(self.checked(source, quote!({ #respelt }), &check))
    }

    /// The part of a loop's pattern and of its iterable that lend an array's items, and that array.
    fn lender<'e>(
        &self,
        pattern: &'e mut Pat,
        items: &'e mut E,
    ) -> Option<(&'e mut Pat, &'e mut E, E)> {
        let lent = match &*items {
            E::MethodCall(call) if call.method == "iter_mut" => Some(&call.receiver),
            E::Reference(borrow) if borrow.mutability.is_some() => Some(&borrow.expr),
            _ => None,
        };
        if let Some(array) = lent {
            let array = self.is_array(array).then(|| E::clone(array))?;
            return Some((pattern, items, array));
        }
        let E::MethodCall(call) = items else { return None };
        let position = match call.method.to_string().as_str() {
            "rev" | "skip" | "take" => return self.lender(pattern, &mut call.receiver),
            "zip" => 0,
            "enumerate" => 1,
            _ => return None,
        };
        let Pat::Tuple(pair) = pattern else { return None };
        (pair.elems.len() == 2)
            .then(|| self.lender(&mut pair.elems[position], &mut call.receiver))?
    }

    /// Whether it is a variable that is spelt as an array, or a row that `with_indices` has made of one.
    fn is_array(&self, place: &E) -> bool {
        let Some(variable) = root(place).and_then(|root| self.lookup(root)) else { return false };
        let (variable, mut place) = (&self.variables[variable], place);
        let mut kind = variable.kind.clone();
        while let E::Index(row) = place {
            let is_made = |word: &Ident| word.to_string().starts_with("__");
            if !matches!(&*row.index, E::Path(index) if index.path.get_ident().is_some_and(is_made))
            {
                return false;
            }
            (kind, place) = (kind.element().unwrap_or_default(), &row.expr);
        }
        variable.is_array && kind.element().is_some()
    }
}

/// The code with a place wherever it follows the `&mut` of this name, unless it does more with that.
pub fn followed(name: &Ident, place: E, mut code: E) -> Option<E> {
    let sequel = Sequel::of_expr(name, &code);
    let is_hidden = sequel.binds(name) || sequel.binds(root(&place)?);
    let mut item = Item { name, place, replaced: 0 };
    item.visit_expr_mut(&mut code);
    (sequel.is_clear && !is_hidden && item.replaced == sequel.mentions).then_some(code)
}

/// The variable that an element is in.
fn root(place: &E) -> Option<&Ident> {
    match place {
        E::Index(element) => root(&element.expr),
        E::Path(path) => path.path.get_ident(),
        _ => None,
    }
}

/// Whether making the chain only reads variables, so that it can be done later.
fn starts_quietly(chain: &E) -> bool {
    let may_act = |part: &E| match part {
        E::MethodCall(call) => call.method != "len",
        E::Path(_) | E::Lit(_) | E::Field(_) | E::Index(_) | E::Range(_) => false,
        E::Paren(_) | E::Group(_) | E::Reference(_) => false,
        E::Binary(binary) => !matches!(binary.op, syn::BinOp::Add(_) | syn::BinOp::Sub(_)),
        _ => true,
    };
    match bare(chain) {
        E::Closure(_) => true,
        E::MethodCall(stage) if is_visible(chain) => {
            starts_quietly(&stage.receiver) && stage.args.iter().all(starts_quietly)
        }
        other => !any(other, may_act),
    }
}

/// Puts a chain where its name is iterated.
struct Consumer<'c> {
    name: &'c Ident,
    chain: Option<&'c E>,
}

impl VisitMut for Consumer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut E) {
        let items = match expr {
            E::MethodCall(call) if among(ITERATOR_METHODS, &call.method.to_string()) => {
                Some(&mut *call.receiver)
            }
            E::ForLoop(counted) => Some(&mut *counted.expr),
            _ => None,
        };
        match items.filter(|items| matches!(items, E::Path(path) if path.path.is_ident(self.name)))
        {
            Some(items) => {
                self.chain.take().into_iter().for_each(|chain| *items = parse_quote!((#chain)))
            }
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

/// Puts a place where the `&mut` to it is followed.
struct Item<'i> {
    name: &'i Ident,
    place: E,
    replaced: usize,
}

impl VisitMut for Item<'_> {
    fn visit_expr_mut(&mut self, expr: &mut E) {
        let is_item = |part: &E| matches!(part, E::Path(path) if path.path.is_ident(self.name));
        let is_pointee =
            |it: &syn::ExprUnary| matches!(it.op, syn::UnOp::Deref(_)) && is_item(&it.expr);
        let followed = match expr {
            E::Closure(_) => return,
            E::Unary(unary) if is_pointee(unary) => {
                self.replaced += 1;
                return *expr = self.place.clone();
            }
            E::Field(field) => Some(&mut *field.base),
            E::Index(element) => Some(&mut *element.expr),
            E::MethodCall(call) if call.method == "iter_mut" => Some(&mut *call.receiver),
            _ => None,
        };
        let is_replaced = followed.as_deref().is_some_and(is_item);
        if let Some(followed) = followed.filter(|_| is_replaced) {
            (*followed, self.replaced) = (self.place.clone(), self.replaced + 1);
        }
        match expr {
            E::Index(element) if is_replaced => self.visit_expr_mut(&mut element.index),
            _ if is_replaced => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
