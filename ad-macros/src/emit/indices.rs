//! Indices that the backward sweep knows without reading them from a record.
//!
//! With those, the optimiser keeps the adjoints of a short array in registers.

use super::Emitter;
use super::places::Projection;
use super::sweeps::{Step, turn_name};
use crate::optimisations::Optimisation;
use crate::tree::{Expr, For, Node};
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
    /// The call that gets a subscript's `Key` from a probe. `arguments` are the container and the index.
    pub fn key(&self, arguments: &TokenStream) -> TokenStream {
        match self {
            Known::Literal(index) => quote!(literal_key::<#index>()),
            _ => quote!(key #arguments),
        }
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

/// The argument of `redone` for these steps, if any has such an index.
pub fn redone(steps: &[Projection]) -> Option<TokenStream> {
    let indices = Vec::from_iter(steps.iter().map(|step| match step {
        Projection::Element { known: Known::Redone(code), .. }
        | Projection::Subscript { known: Known::Redone(code), .. } => Some(code),
        _ => None,
    }));
    let options = indices.iter().map(|index| match index {
        Some(code) => quote!(::core::option::Option::Some(#code)),
        None => quote!(::core::option::Option::None),
    });
    indices.iter().any(Option::is_some).then(|| quote!(&[#(#options),*]))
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

    /// Notes the variable of a loop that numbers its turns, if that counts up from a literal.
    pub(super) fn note_counter(&mut self, For { label, pattern, iterable, .. }: &For) {
        if Optimisation::Counters.is_on()
            && let syn::Expr::Range(range) = crate::lower::bare(iterable.source)
            && let Some(start) = range.start.as_deref().and_then(literal)
            && let Some(variable) =
                pattern.simple().filter(|&variable| !self.variables[variable].is_mutable)
        {
            let turn = turn_name(*label);
            self.counters.insert(variable, quote!((#turn.number + #start)));
        }
    }

    /// Gives the record of the last backward step these indices.
    pub(super) fn redo(&mut self, indices: Option<&TokenStream>, is_pullback: bool) {
        if let (Some(indices), Some(Step::Backward { saved, code })) =
            (indices, self.steps.last_mut())
        {
            let record = &saved[0];
            *code = match is_pullback {
                true => quote!({ let #record = __rt::Pull::redone(#record, #indices); #code }),
                false => quote!({ let #record = #record.redone(#indices); #code }),
            };
        }
    }
}
