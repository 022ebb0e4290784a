//! Indices that the backward sweep knows without reading them from a record.
//!
//! With those, the optimiser keeps the adjoints of a short array in registers.

use super::Emitter;
use super::loops::adapter;
use super::places::Projection;
use super::sweeps::turn_name;
use crate::optimisations::Optimisation;
use crate::tree::{Expr, For, Node, PatternStep};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

#[derive(Clone)]
pub enum Known {
    No,
    Literal(usize),
    /// The code that computes it from the numbers of the turns.
    Redone(TokenStream),
}

impl Known {
    /// A subscript's `Key`, from a probe of its types. `arguments` are the container and the index.
    pub fn key(&self, probe: &TokenStream, arguments: &TokenStream) -> TokenStream {
        match self {
            Known::Literal(index) => quote!(#probe.literal_key::<#index>()),
            _ => self.recorded(quote!(#probe.key #arguments)),
        }
    }

    /// The key, in the type that a record needs of it.
    pub fn recorded(&self, key: TokenStream) -> TokenStream {
        if let Known::Redone(_) = self { quote!(__rt::Key::redone(#key)) } else { key }
    }
}

/// The value of an integer literal.
pub fn literal(source: &syn::Expr) -> Option<usize> {
    match crate::lower::bare(source) {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => {
            number.base10_parse::<u32>().ok()?.try_into().ok()
        }
        _ => None,
    }
}

/// The indices of these steps that their record leaves out.
pub fn redone(steps: &[Projection]) -> TokenStream {
    let indices = Vec::from_iter(steps.iter().map(|step| match step {
        Projection::Element { known: Known::Redone(code), .. }
        | Projection::Subscript { known: Known::Redone(code), .. } => Some(code),
        _ => None,
    }));
    let options = indices.iter().map(|index| match index {
        Some(code) => quote!(::core::option::Option::Some(#code)),
        None => quote!(::core::option::Option::None),
    });
    if indices.iter().any(Option::is_some) { quote!(&[#(#options),*]) } else { quote!(&[]) }
}

impl Emitter<'_> {
    pub(super) fn known(&self, index: &Expr) -> Known {
        literal(index.source)
            .map(Known::Literal)
            .or_else(|| self.recomputed(index).map(Known::Redone))
            .unwrap_or(Known::No)
    }

    /// The arithmetic wraps, because only a `usize` is a key and any other index is computed in vain.
    fn recomputed(&self, index: &Expr) -> Option<TokenStream> {
        match &index.node {
            Node::Variable(variable) => self.counters.get(variable).cloned(),
            Node::Arithmetic(operator, left, Some(right)) => {
                let (first, second) = (self.recomputed(left)?, self.recomputed(right)?);
                let divides = matches!(operator.name, "Div" | "Rem")
                    && literal(right.source).is_some_and(|divisor| divisor > 0);
                let method = format_ident!("wrapping_{}", operator.name.to_lowercase());
                (divides || matches!(operator.name, "Add" | "Sub" | "Mul"))
                    .then(|| quote!(usize::#method(#first, #second)))
            }
            _ => literal(index.source).map(|number| quote!(#number)),
        }
    }

    /// Notes the variables of a loop that numbers its turns, which count up from a literal.
    pub(super) fn note_counters(&mut self, For { label, pattern, iterable, .. }: &For) {
        let (mut counting, turn) = (Vec::new(), turn_name(*label));
        if Optimisation::Counters.is_on() {
            self.find_counters(iterable, &[], &mut counting);
        }
        for binding in pattern.bindings.iter().filter(|binding| binding.by_ref.is_none()) {
            let position = |step: &PatternStep| match step {
                PatternStep::Position(position) => Some(*position),
                _ => None,
            };
            let path: Option<Vec<_>> = binding.path.iter().map(position).collect();
            if let Some((_, start)) = counting.iter().find(|it| Some(&it.0) == path.as_ref())
                && !self.variables[binding.variable].is_mutable
            {
                self.counters.insert(binding.variable, quote!((#turn.number + #start)));
            }
        }
    }

    /// Adds the positions in an iterator's items that count the turns, each with its first number. `path`
    /// leads to those items.
    fn find_counters(&self, items: &Expr, path: &[usize], found: &mut Vec<(Vec<usize>, usize)>) {
        let range = |items: &Expr| match crate::lower::bare(items.source) {
            syn::Expr::Range(range) => Some(range.start.as_deref().and_then(literal)),
            _ => None,
        };
        found.extend(range(items).flatten().map(|start| (path.to_vec(), start)));
        let Some((method, ty)) = adapter(items) else { return };
        // An iterator without a shadow keeps its spelling, and may have methods of its own.
        if self.is_active(items) || range(&method.receiver).is_some() {
            let then = |position: usize| [path, &[position]].concat();
            if ty == "Enumerate" {
                found.push((then(0), 0));
                self.find_counters(&method.receiver, &then(1), found);
            } else if ty == "Zip" {
                self.find_counters(&method.receiver, &then(0), found);
            }
        }
    }
}
