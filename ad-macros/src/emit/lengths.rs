//! Whether a function's const parameters are short lengths, which the shapes of its call may show. Arrays
//! of such lengths are then flat.

use super::Emitter;
use super::agenda::is_complete;
use crate::names::{code, mentions};
use crate::tree::{Expr, Function};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Type};

impl Emitter<'_> {
    /// Asks about the lengths, if the parameters and the result spell them all.
    pub(super) fn ask_about_lengths(&mut self, function: &Function) {
        let span = Span::call_site();
        let parameters = function.parameters.iter().enumerate().map(|(index, parameter)| {
            let shape = format_ident!("Shape{index}");
            (parameter.ty, quote!(<__C as __rt::Positions>::#shape))
        });
        let result = (function.result, quote!(<__C as __rt::Signed>::Shape));
        let can_be_asked =
            |ty: &&Type| is_complete(ty) && !mentions(quote!(#ty), &|word| word == "impl");
        let given = Vec::from_iter(
            parameters
                .chain([result])
                .filter_map(|(ty, shape)| Some((ty.filter(can_be_asked)?, shape))),
        );
        let is_shown = |length: &Ident| {
            let is_named = |word: &Ident| word == length || word == "Self";
            let answers = given.iter().filter(|(ty, _)| mentions(quote!(#ty), &is_named));
            let answers = answers.map(|(ty, shape)| {
                let stretch = self.stretch(&quote!(__rt::default::<__rt::Probe<#ty>>()), span);
                quote!(__rt::shows_short::<#shape, _, _>(#stretch))
            });
            answers.reduce(|left, right| quote!(__rt::or(#left, #right)))
        };
        let all: Option<Vec<_>> = self.context.lengths.iter().map(is_shown).collect();
        let all = all.into_iter().flatten().reduce(|left, right| quote!(__rt::and(#left, #right)));
        self.are_short = all.map(|all| {
            let late = self.type_of(&all, span);
            quote!(#late.get())
        });
    }

    fn stretch(&self, probe: &TokenStream, span: Span) -> TokenStream {
        let lengths = self.context.lengths.iter().cycle().take(2);
        code!(span => #probe.with::<(#([(); #lengths]),*)>().stretch().inside())
    }

    /// The hint for the probe's type, given the one that does not know the lengths.
    pub(super) fn stretched(
        &self,
        probe: &TokenStream,
        hint: TokenStream,
        span: Span,
    ) -> TokenStream {
        let Some(are_short) = &self.are_short else { return hint };
        let stretch = self.stretch(probe, span);
        code!(span => __rt::stretched_or(#are_short, #stretch, #hint))
    }

    /// Where a loop over `0..N` keeps its records.
    pub(super) fn keeping_for_length(&self, iterable: &Expr) -> Option<TokenStream> {
        let (are_short, source) = (self.are_short.as_ref()?, crate::lower::bare(iterable.source));
        let is_spelt = |length: &&Ident| {
            quote!(#source).to_string().replace(' ', "") == format!("0..{length}")
        };
        let length = self.context.lengths.iter().find(is_spelt)?;
        Some(quote!(__rt::keeping_for_length::<#length, _>(#are_short)))
    }

    /// Whether the expression names a length that may be known to be short.
    pub(super) fn names_length(&self, Expr { source, .. }: &Expr) -> bool {
        self.are_short.is_some()
            && mentions(quote!(#source), &|word| self.context.lengths.contains(word))
    }
}
