//! Compares what a method of std has cloned with its original. The rule cannot, since it does not know
//! whether its type has a `Tangent`.

use super::Emitter;
use super::calls::Argument;
use super::places::Place;
use crate::names::code;
use quote::{quote, quote_spanned};
use syn::Ident;

impl Emitter<'_> {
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
                let made = self.type_of(result, span);
                let is_watched =
                    self.circuit.gated([activity], [quote!(#made.probe().clones_fields())]);
                let flag = self.flag_of(is_watched, span);
                self.forward(quote_spanned!(span=> __rt::Watch::watch(#flag, &mut #result);));
                // An `Option` of a reference is still there to be compared.
                let gates = [quote!(#ty.probe().is_copy()), quote!(#ty.probe().has_floats())];
                (quote!(#result), this, self.circuit.gated([activity], gates))
            }
            _ => return,
        };
        let flag = self.checks_clone(active, &copy, span);
        let check = quote_spanned!(span=> __rt::CopyCheck::check_copy(#flag, &#copy, &#original));
        self.forward(code!(span => if __rt::is(#flag) { __rt::only_if(#flag); #check; }));
    }
}
