//! Branches, loops and jumps.

use super::{Printer, Scope, Sweeps, forced_inlining};
use crate::names::code;
use crate::tree::Label;
use crate::typed::analysis::sums::{self, Sum};
use crate::typed::names::{self, adjoint, shadow};
use crate::typed::steps::{Block, Bound, Head, Jump, Loop, Register, SHORT_TURNS, Table};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Ident;

/// A loop that may stop early starts with room for this many records.
const CAUTIOUS_TURNS: usize = 8;

impl Printer<'_> {
    pub(super) fn branch(&mut self, value: &Ident, head: &Head, arms: &[Block]) -> TokenStream {
        let (before, span) = (self.seal(false), value.span());
        let (label, depth) = match head {
            Head::Block(label) => (*label, 0),
            Head::Body(label, _) => (Some(*label), 0),
            _ => (None, 1),
        };
        self.scopes.extend(label.map(|label| Scope { label, ends: None }));
        self.region().depth += depth;
        let arms = Vec::from_iter(arms.iter().map(|Block { steps, tail }| {
            let (steps, last) = (self.steps(steps), self.seal(false));
            quote!({ #steps #last #tail })
        }));
        self.region().depth -= depth;
        self.scopes.truncate(self.scopes.len() - usize::from(label.is_some()));
        let label = label.map(names::label).into_iter();
        let statement = match head {
            Head::Block(_) => quote!(let mut #value = #(#label:)* #(#arms)*;),
            Head::Body(_, ty) => {
                let ty = ty.iter();
                quote!(let mut #value #(: #ty)* = #(#label:)* #(#arms)*;)
            }
            Head::If(condition) => code!(span => let mut #value = if (#condition) #(#arms)else*;),
            Head::Match(scrutinee, heads) => {
                code!(span => let mut #value = match (#scrutinee) { #(#heads => #arms)* };)
            }
            Head::Otherwise(binding) => quote!(#binding else #(#arms)*;),
        };
        quote!(#before #statement)
    }

    pub(super) fn repetition(&mut self, repeated: &Loop) -> TokenStream {
        let Loop { value, label, items, turn, kept, body, exits, .. } = repeated;
        let (span, before) = (Span::call_site(), self.seal(false));
        let (log, turns) = (self.name("log"), self.name("turns"));
        let record = (!exits.is_empty()).then(|| self.name("turn"));

        // The loop is a run of its own, which a jump out of it has to keep before its code is known.
        let sum = sums::of(repeated);
        let kept = kept.iter().filter(|_| sum.is_none());
        self.region().open.records = Vec::from_iter([&turns].into_iter().chain(kept).cloned());
        self.undo(None, quote!());
        let keep = self.seal(exits.iter().any(|exit| exit != label));
        let (position, finish) =
            (self.region().runs.len() - 1, quote!(let #turns = #log.finish(); #keep));

        let number = sum.as_ref().map(|_| quote!(#turn,));
        let ends = Some((quote!(#log.push(#number #record);), finish.clone()));
        self.scopes.push(Scope { label: *label, ends });
        let Sweeps { forward, records, pattern, backward } = self.sweeps(body, record, &[]);
        self.scopes.pop();

        let head = match items {
            Some((item, iterator)) => {
                quote!(for (#turn, #item) in ::core::iter::Iterator::enumerate(#iterator))
            }
            None => quote!(loop),
        };
        let (keeping, inline, numbered) = (keeping(repeated), forced_inlining(), numbered(turn));
        let (start, undo) = match sum {
            Some(sum) => {
                let (shadows, adjoints) =
                    (listed(&sum, shadow), listed(&sum, |own| self.adjoint(own)));
                let variables = listed(&sum, |own| {
                    let adjoint = adjoint(own);
                    quote!(mut #adjoint)
                });
                (
                    code!(span => __cx.sum((#keeping), #shadows,
                        #inline move |#numbered, #pattern, #variables, __care| { #backward #adjoints })),
                    code!(span => #adjoints = __ty::unsum(#turns, #adjoints, __care);),
                )
            }
            None => (
                code!(span => __cx.log(#keeping)),
                code!(span => __ty::rewind(#turns, #inline |#numbered, &#pattern| { #backward });),
            ),
        };
        self.region().runs[position].undo = vec![undo];
        let label = names::label(*label);
        quote! {
            #before
            let mut #log = #start;
            let mut #value = #label: #head { #forward #log.push(#number #records); };
            #finish
        }
    }

    pub(super) fn table(&mut self, table: &Table) -> TokenStream {
        let Table { value, result, source, turn, item, kept, row, span } = table;
        let outer = std::mem::take(&mut self.scopes);
        let Sweeps { forward, records, pattern, backward } =
            self.sweeps(&row.steps, None, &[row.result]);
        self.scopes = outer;
        let (rows, whole, inline) = (self.name("rows"), self.adjoint(*result), forced_inlining());
        let (entry, part, seed) = (&row.value, shadow(row.result), adjoint(row.result));
        let numbered = numbered(turn);
        kept.iter().for_each(|walk| self.undo(Some(walk.clone()), quote!()));
        self.undo(
            Some(rows.clone()),
            code!(*span => __ty::Rows::rewind(#rows, #whole, #inline |#numbered, &#pattern, mut #seed| { #backward });),
        );
        let result = self.define(*result);
        code!(*span =>
            let (mut #value, mut #result, #rows) = __ty::Table::tabulate(#source, __cx,
                #inline |#turn, #item| { #forward (#entry, #part, #records) });
        )
    }

    /// Each loop on the way out keeps its last turn, and all but the target end.
    pub(super) fn exit(&mut self, label: Label, jump: &Jump) -> TokenStream {
        let mut code = self.seal(false);
        let mut regions = self.regions.iter_mut().rev();
        for scope in self.scopes.iter().rev() {
            if let Some((end_turn, end_loop)) = &scope.ends {
                code.extend(end_turn.clone());
                code.extend((scope.label != label).then(|| end_loop.clone()));
                regions.next().into_iter().for_each(|region| region.has_jumped = true);
            }
            if scope.label == label {
                regions
                    .next()
                    .filter(|_| scope.ends.is_none())
                    .into_iter()
                    .for_each(|region| region.has_jumped = true);
                break;
            }
        }
        let label = names::label(label);
        match jump {
            Jump::Break(value) => quote!(#code break #label #value;),
            Jump::Continue => quote!(#code continue #label;),
        }
    }
}

/// `(total, (first, (second, ())))`, each by its `name`.
fn listed<T: ToTokens>(sum: &Sum, name: impl FnMut(Register) -> T) -> TokenStream {
    let names = [sum.total].into_iter().chain(sum.sources.iter().copied()).map(name);
    names.rfold(quote!(()), |rest, name| quote!((#name, #rest)))
}

/// Where a loop keeps its records, and how many it expects.
fn keeping(Loop { items, bound, exits, .. }: &Loop) -> TokenStream {
    let (on_tape, expected) = match items {
        Some((_, iterator)) if exits.is_empty() => (
            quote!(__ty::probe(&#iterator).keeping()),
            quote!(::core::iter::Iterator::size_hint(&#iterator).0),
        ),
        _ => (quote!(__ty::Paged), quote!(#CAUTIOUS_TURNS)),
    };
    match bound {
        Bound::Literal(turns @ 1..=SHORT_TURNS) => quote!(__ty::Short::<#turns>, #turns),
        Bound::Walk(walk) => quote!(__ty::probe(&#walk).short_or(#on_tape), #expected),
        _ => quote!(#on_tape, #expected),
    }
}

/// The pattern of a `Turn` in the backward sweep.
fn numbered(turn: &Ident) -> TokenStream {
    code!(Span::call_site() => __ty::Turn { number: #turn, count: __count })
}
