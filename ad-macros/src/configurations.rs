//! `#[cfg]` inside a body. The macro cannot tell whether it holds, so it differentiates the body
//! both ways and lets the compiler keep one.

use crate::operator::Operator;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{AttrStyle, Attribute, Expr, Item, Macro, Meta, Result, Token};

/// Each predicate doubles the work. Lowering deals with any beyond these, or refuses them.
const PREDICATES: usize = 5;

/// An expression that is `expand` of the body as the compiler configures it.
pub fn each(
    body: &Expr,
    expand: &mut impl FnMut(&Expr) -> Result<TokenStream>,
) -> Result<TokenStream> {
    crate::limits::check_depth(body)?;
    split(body, PREDICATES, expand)
}

fn split(
    body: &Expr,
    budget: usize,
    expand: &mut impl FnMut(&Expr) -> Result<TokenStream>,
) -> Result<TokenStream> {
    let mut first = FirstPredicate(None);
    first.visit_expr(body);
    let Some(predicate) = first.0.filter(|_| budget > 0) else { return expand(body) };
    let [on, off] = [true, false].map(|holds| {
        Setting { predicate: predicate.to_string(), holds }
            .apply(body)
            .and_then(|body| split(&body, budget - 1, expand))
            .unwrap_or_else(syn::Error::into_compile_error)
    });
    Ok(quote!(match () {
        #[cfg(#predicate)]
        () => { #on }
        #[cfg(not(#predicate))]
        () => { #off }
    }))
}

/// The outer attributes that a node starts with.
pub fn attributes(node: &impl ToTokens) -> Vec<Attribute> {
    let leading = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<TokenStream>()?;
        Ok(attributes)
    };
    leading.parse2(node.to_token_stream()).unwrap_or_default()
}

/// The predicate of a `cfg(..)` without any `not` around it, and the value that it asks of that.
fn condition(meta: &Meta) -> Option<(TokenStream, bool)> {
    let list = meta.require_list().ok().filter(|list| list.path.is_ident("cfg"))?;
    Some(match syn::parse2(list.tokens.clone()) {
        Ok(Meta::List(inner)) if inner.path.is_ident("not") => (inner.tokens, false),
        _ => (list.tokens.clone(), true),
    })
}

/// The arguments of a nested operator, whose body is differentiated with the one around it.
fn operands(invocation: &Macro) -> Option<Punctuated<Expr, Token![,]>> {
    Operator::named(&invocation.path.segments.last()?.ident.to_string())?;
    invocation.parse_body_with(Punctuated::parse_terminated).ok()
}

struct FirstPredicate(Option<TokenStream>);

impl Visit<'_> for FirstPredicate {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        if self.0.is_none() && matches!(attribute.style, AttrStyle::Outer) {
            self.0 = condition(&attribute.meta).map(|(predicate, _)| predicate);
        }
    }

    fn visit_item(&mut self, _: &Item) {}

    fn visit_macro(&mut self, invocation: &Macro) {
        operands(invocation).iter().flatten().for_each(|operand| self.visit_expr(operand));
    }
}

struct Setting {
    predicate: String,
    holds: bool,
}

impl Setting {
    fn apply(mut self, body: &Expr) -> Result<Expr> {
        let mut body = body.clone();
        self.visit_expr_mut(&mut body);
        syn::parse2(self.without_met(body.into_token_stream()))
    }

    /// `None` if the attribute is no `cfg` of this predicate.
    fn meets(&self, meta: &Meta) -> Option<bool> {
        let (predicate, wanted) = condition(meta)?;
        (predicate.to_string() == self.predicate).then_some(wanted == self.holds)
    }

    fn keeps(&self, node: &impl ToTokens) -> bool {
        attributes(node).iter().all(|attribute| self.meets(&attribute.meta) != Some(false))
    }

    fn sift<T: ToTokens, P>(&self, list: &mut Punctuated<T, P>) {
        *list = std::mem::take(list).into_pairs().filter(|pair| self.keeps(pair.value())).collect();
    }

    /// Removes the attributes whose condition is met.
    fn without_met(&self, tokens: TokenStream) -> TokenStream {
        let mut kept: Vec<TokenTree> = Vec::new();
        for token in tokens {
            let TokenTree::Group(group) = token else {
                kept.push(token);
                continue;
            };
            let is_met = group.delimiter() == Delimiter::Bracket
                && matches!(kept.last(), Some(TokenTree::Punct(pound)) if pound.as_char() == '#')
                && syn::parse2(group.stream()).is_ok_and(|meta| self.meets(&meta) == Some(true));
            if is_met {
                kept.pop();
            } else {
                let mut rebuilt = Group::new(group.delimiter(), self.without_met(group.stream()));
                rebuilt.set_span(group.span());
                kept.push(rebuilt.into());
            }
        }
        kept.into_iter().collect()
    }
}

impl VisitMut for Setting {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain(|statement| self.keeps(statement));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Array(syn::ExprArray { elems: parts, .. })
            | Expr::Tuple(syn::ExprTuple { elems: parts, .. })
            | Expr::Call(syn::ExprCall { args: parts, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args: parts, .. }) => self.sift(parts),
            Expr::Struct(literal) => self.sift(&mut literal.fields),
            Expr::Match(choice) => choice.arms.retain(|arm| self.keeps(arm)),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_macro_mut(&mut self, invocation: &mut Macro) {
        if let Some(mut operands) = operands(invocation) {
            operands.iter_mut().for_each(|operand| self.visit_expr_mut(operand));
            invocation.tokens = operands.into_token_stream();
        }
    }

    fn visit_pat_struct_mut(&mut self, pattern: &mut syn::PatStruct) {
        self.sift(&mut pattern.fields);
        visit_mut::visit_pat_struct_mut(self, pattern);
    }
}
