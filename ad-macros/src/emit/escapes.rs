//! Refuses active values on their way into the parts of std's types that keep no derivative: the
//! keys of a collection, and an error that `?` converts.

use super::{Emitter, refusals};
use crate::analysis::witness::Witness;
use crate::names::code;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

impl Emitter<'_> {
    /// `collection` is the `Late` of a type that takes items with this `activity`.
    pub(super) fn refuse_active_keys(&mut self, activity: Witness, collection: &Ident, span: Span) {
        let is_keyed = code!(span => #collection.probe().peel().peel().has_active_keys());
        let lost = self.circuit.gated([activity], [is_keyed]);
        self.circuit.refuse(lost, refusals::key(span));
    }

    /// `failure` leaves the function as `result`.
    pub(super) fn refuse_converted_error(
        &mut self,
        activity: Witness,
        [failure, result]: [&TokenStream; 2],
        span: Span,
    ) {
        let types = self.type_of(&code!(span => __rt::both(&#failure, &#result)), span);
        let lost = self.circuit.gated([activity], [quote!(#types.probe().converts_floats())]);
        self.circuit.refuse(lost, refusals::converted_error(span));
    }
}
