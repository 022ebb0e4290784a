//! Methods of traits that hide the ones which generated code knows by name. One that takes `&self` comes
//! before a float's own where the receiver is a reference, and before a slice's on a `Vec` or an array.

use super::detours::{Clues, is_float_method, is_hidden, stand_ins};
use super::{Emitter, refusals};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{self, Expr, Method, Node};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;
use syn::Ident;

impl Emitter<'_> {
    /// `ty` is the `Late` of the receiver's type. The probe's `question` tells the floats that would get
    /// the derivative of std's method.
    pub(super) fn refuse_float_hider(
        &mut self,
        method: &Method,
        asked: (&Ident, TokenStream),
        active: Witness,
    ) {
        let is_hidden = self.float_hider(method, asked);
        let refused = self.circuit.gated([active], [is_hidden]);
        self.circuit.refuse(refused, refusals::float_hider(method.name));
    }

    /// The flag of that refusal.
    pub(super) fn float_hider(
        &mut self,
        method: &Method,
        (ty, question): (&Ident, TokenStream),
    ) -> TokenStream {
        let span = method.name.span();
        let float = code!(span => #ty.probe().peel_reference().peel_reference());
        let is_lent = code!(span =>
            __rt::and(#ty.probe().is_reference(), __rt::not(#ty.probe().is_exclusive())));
        let is_asked = code!(span => __rt::and(#is_lent, #float.#question()));
        let is_hidden = self.type_of(&hides_float_method(method, &float, &is_asked), span);
        quote!(#is_hidden.get())
    }

    /// A flag for whether a method with a slice's name is another, if it may be.
    pub(super) fn slice_hider(&mut self, method: &Method) -> Option<TokenStream> {
        let (span, is_hidden) = (method.name.span(), is_hidden(method.name, &Clues::default())?);
        let ty = self.type_of(method.receiver.source, span);
        let flag = code!(span => { let __core = #ty.probe().peel().peel(); #is_hidden });
        let flag = self.type_of(&flag, span);
        Some(quote!(#flag.get()))
    }

    /// The same for a loop whose calls are not emitted one by one. It reads these `sequences` of floats.
    pub(super) fn refuse_hiders_in(&mut self, nest: &Expr, sequences: &[&Expr]) {
        let (mut asked, always) = (BTreeSet::new(), self.circuit.always);
        for part in tree::all(nest) {
            let Node::Method(method) = &part.node else { continue };
            let (name, span, receiver) = (method.name, method.name.span(), &*method.receiver);
            let is_outside = receiver.root().is_some_and(|root| self.states.contains_key(&root));
            let is_lent = is_float_method(name) && matches!(receiver.kind, Kind::Shared(_));
            if is_lent && is_outside && matches!(receiver.node, Node::Variable(_)) {
                let ty = self.type_of(receiver.source, span);
                self.refuse_float_hider(method, (&ty, quote!(is_float)), always);
            } else if is_lent && asked.insert(name.to_string()) {
                for Expr { source, .. } in sequences {
                    let ty = self.type_of(&code!(span => &#source[0]), span);
                    self.refuse_float_hider(method, (&ty, quote!(is_float)), always);
                }
            } else if sequences.iter().any(|sequence| sequence.is_spelt_like(receiver))
                && let Some(is_hidden) = self.slice_hider(method)
            {
                let refused = self.circuit.gated([always], [is_hidden]);
                self.circuit.refuse(refused, refusals::unruled(&name.to_string(), false, span));
            }
        }
    }
}

/// A flag for whether `is_asked` is set, and a `&` to the probe's `float` has another method of this name.
fn hides_float_method(method: &Method, float: &TokenStream, is_asked: &TokenStream) -> TokenStream {
    let (name, span, count) = (method.name, method.name.span(), method.arguments.len());
    let (blanks, nevers) = stand_ins(count);
    let finds = |receiver: TokenStream| code!(span => __rt::not(__rt::probe(&#receiver.#name(#(#nevers),*)).is_absent()));
    let mut is_hidden =
        finds(code!(span => __rt::choose(#is_asked, #float.value(), &__rt::Absent)));
    if name == "abs" || name == "signum" {
        // Those of num-traits' `Signed` are the float's own.
        let is_imported = finds(code!(span => __rt::signed_sample()));
        is_hidden = code!(span => __rt::and(#is_hidden, __rt::not(#float.is_signed(#is_imported))));
    }
    // Lookup tries the fallback after the methods that take the reference, and before it derefs.
    code!(span => {
        trait __Absent { fn #name(&self, #(#blanks),*) -> __rt::Absent { __rt::Absent } }
        impl<T: ?Sized> __Absent for &T {}
        #is_hidden
    })
}
