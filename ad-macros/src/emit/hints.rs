//! Which shape a value's shadow should have.

use super::Emitter;
use super::registers::Form;
use crate::kind::Kind;
use crate::names::code;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

/// The code of a `Hint` or a `Policy`, and the form of the registers that it makes.
#[derive(Clone)]
pub struct Hint {
    pub code: TokenStream,
    pub form: Form,
}

impl Hint {
    pub fn float() -> Hint {
        Hint { code: quote!(__rt::FLOAT), form: Form::Float }
    }

    pub fn any() -> Hint {
        Hint::of(quote!(__rt::ANY))
    }

    pub fn of(code: TokenStream) -> Hint {
        Hint { code, form: Form::Typed }
    }

    /// The hint for a kind that tells the shape.
    pub fn known(kind: &Kind) -> Option<Hint> {
        match kind {
            _ if kind.is_float_operand() => Some(Hint::float()),
            _ if kind.is_inert() => Some(Hint::of(quote!(__rt::BLANK))),
            Kind::Exclusive(_) | Kind::Closure | Kind::Iterator(_) | Kind::Parallel(_) => {
                Some(Hint::of(quote!(__rt::LINKED)))
            }
            _ => None,
        }
    }

    /// The policy that leaves a value in memory if the flag is set.
    pub fn lazy_if(self, flag: &TokenStream) -> Hint {
        let code = &self.code;
        match self.form {
            Form::Float => self,
            _ => Hint::of(quote!(__rt::Borrowed(#flag, #code))),
        }
    }

    pub fn lazy(self) -> Hint {
        self.lazy_if(&quote!(__rt::Yes))
    }
}

impl Emitter<'_> {
    /// The hint for a value of this kind. If that is not enough, `ty` gives a `Late` of its type.
    pub(super) fn hint(&mut self, kind: &Kind, ty: impl FnOnce(&mut Self) -> Ident) -> Hint {
        Hint::known(kind).unwrap_or_else(|| {
            let ty = ty(self);
            self.probed_hint(&quote!(#ty.probe()), ty.span())
        })
    }

    pub(super) fn probed_hint(&mut self, probe: &TokenStream, span: Span) -> Hint {
        Hint::of(self.later(&self.shape_of(probe, span), span))
    }

    /// The question for a hint, which has to be asked `later`.
    pub(super) fn shape_of(&self, probe: &TokenStream, span: Span) -> TokenStream {
        let own = self.stretched(probe, code!(span => #probe.shape()), span);
        match &self.generic_result {
            Some(result) => {
                let is_like = code!(span => #probe.with::<#result>().is_like());
                code!(span => __rt::like_result::<__C, _, _>(#is_like, #own))
            }
            None => own,
        }
    }

    /// The hint for a place that is written.
    pub(super) fn stored_hint(&mut self, kind: &Kind, ty: impl FnOnce(&mut Self) -> Ident) -> Hint {
        match Hint::known(kind) {
            Some(_) if matches!(kind, Kind::Shared(_)) => Hint::any(),
            Some(hint) => hint,
            None => {
                let ty = ty(self);
                let owned = quote!(#ty.probe().unless(#ty.probe().is_reference()));
                let hint = code!(ty.span() => #ty.probe().own_shape());
                let hint = self.stretched(&owned, hint, ty.span());
                Hint::of(self.later(&hint, ty.span()))
            }
        }
    }

    /// The policy for a value that may be a reference.
    pub(super) fn policy(&mut self, kind: &Kind, ty: impl FnOnce(&mut Self) -> Ident) -> Hint {
        Hint::known(kind).unwrap_or_else(|| {
            let ty = ty(self);
            let hint = self.probed_hint(&quote!(#ty.probe()), ty.span());
            match kind {
                Kind::Shared(_) => hint.lazy(),
                Kind::Unknown => {
                    hint.lazy_if(&self.later(&quote!(#ty.probe().is_reference()), ty.span()))
                }
                _ => hint,
            }
        })
    }
}
