//! Compares what a method of std has cloned with its original. The rule cannot, since it does not know
//! whether its type has a `Tangent`.

use super::Emitter;
use super::calls::Argument;
use super::places::Place;
use crate::analysis::witness::Witness;
use crate::names::code;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;

/// A call of `fill`, `resize`, `extend_from_slice` or `extend_from_within`.
pub struct Filling {
    flag: TokenStream,
    start: Ident,
    original: TokenStream,
}

impl Emitter<'_> {
    /// Before a call that puts clones in a sequence: its flag, and the variable for where they start.
    pub(super) fn watch_filling(
        &mut self,
        name: &Ident,
        receiver: &Place,
        arguments: &[Argument],
    ) -> Option<Filling> {
        let (span, this) = (name.span(), &receiver.code);
        let (given, activity) = match (name.to_string().as_str(), arguments) {
            ("fill" | "extend_from_slice", [given]) | ("resize", [_, given]) => {
                given.value.shadow?;
                (&given.value.code, given.value.flow.activity)
            }
            ("extend_from_within", [range]) => (&range.value.code, receiver.flow.activity),
            _ => return None,
        };
        let ty = self.type_of_place(receiver);
        let gates = [
            quote!(#ty.probe().peel().peel().peel().peel().is_sequence()),
            quote!(#ty.probe().peel().peel().peel().peel().has_floats()),
        ];
        let is_checked = self.circuit.gated([activity], gates);
        let (flag, start) = (self.flag_of(is_checked, span), self.name("t", span));
        let len =
            if name == "fill" { quote!(0) } else { quote!(__rt::Receives::len(#flag, &#this)) };
        self.forward(code!(span => let #start = #len;));
        let original = match name == "extend_from_within" {
            true => {
                let first = self.name("t", span);
                self.forward(code!(span => let #first = __rt::Within::first(#flag, &#given);));
                code!(span => __rt::Receives::within(#flag, &#this, #first, #start))
            }
            false => given.clone(),
        };
        Some(Filling { flag, start, original })
    }

    pub(super) fn check_filling(&mut self, name: &Ident, receiver: &Place, filling: Filling) {
        let (Filling { flag, start, original }, span, this) =
            (filling, name.span(), &receiver.code);
        let check = match name.to_string().starts_with("extend") {
            true => quote_spanned!(span=>
                let __added = __rt::Receives::from(#flag, &#this, #start);
                __rt::CopyCheck::check_copy(#flag, __added, &#original)),
            false => quote_spanned!(span=> __rt::Receives::check_repeated(#flag, &#this, #start)),
        };
        self.forward(code!(span => if __rt::is(#flag) { __rt::only_if(#flag); #check; }));
    }

    /// Has `iterator` compare each clone that it makes, if it is one that makes any.
    pub(super) fn watch_clones(&mut self, iterator: &Ident, activity: Witness, span: Span) {
        let made = self.type_of(iterator, span);
        let is_watched = self.circuit.gated([activity], [quote!(#made.probe().clones_fields())]);
        let flag = self.flag_of(is_watched, span);
        self.forward(quote_spanned!(span=> __rt::Watch::watch(#flag, &mut #iterator);));
    }

    /// `ty` is the `Late` of the receiver's type.
    pub(super) fn check_clones(
        &mut self,
        name: &Ident,
        (receiver, ty): (&Place, &Ident),
        arguments: &[Argument],
        result: &Ident,
    ) {
        let (span, this, activity) = (name.span(), &receiver.code, receiver.flow.activity);
        let (copy, original, active) = match (name.to_string().as_str(), arguments) {
            ("to_vec" | "to_owned", []) if !receiver.is_constant() => {
                // Only the rules of std are known to clone.
                let gate = quote!(#ty.probe().peel().peel().peel().peel().is_sequence());
                let active =
                    self.circuit.gated([activity], [gate, quote!(#ty.probe().has_floats())]);
                (quote!(#result), this, active)
            }
            ("clone_from" | "clone_from_slice", [Argument { value, .. }])
                if value.shadow.is_some() =>
            {
                let given = self.type_of(&value.code, span);
                let gate = quote!(#given.probe().has_floats());
                (this.clone(), &value.code, self.circuit.gated([value.flow.activity], [gate]))
            }
            ("cloned", []) if !receiver.is_constant() => {
                self.watch_clones(result, activity, span);
                // An `Option` of a reference is still there to be compared.
                let gates = [quote!(#ty.probe().is_copy()), quote!(#ty.probe().has_floats())];
                (quote!(#result), this, self.circuit.gated([activity], gates))
            }
            ("concat", []) if !receiver.is_constant() => {
                let pieces = quote!(#ty.probe().peel().peel().peel().peel());
                let active = self.circuit.gated([activity], [quote!(#pieces.has_pieces())]);
                let flag = self.checks_clone(active, &quote!(#result), span);
                let check =
                    quote_spanned!(span=> __rt::Joins::check_joined(#flag, &#result, &#this));
                self.forward(code!(span => if __rt::is(#flag) { __rt::only_if(#flag); #check; }));
                return;
            }
            _ => return,
        };
        let flag = self.checks_clone(active, &copy, span);
        let check = quote_spanned!(span=> __rt::CopyCheck::check_copy(#flag, &#copy, &#original));
        self.forward(code!(span => if __rt::is(#flag) { __rt::only_if(#flag); #check; }));
    }
}
