//! Calls such as `Type::name(..)`. The derivative is an inherent function of the type, a trait's
//! that is reached by a route, or a `Constructor`.

use super::calls::{Argument, dispatch};
use super::functions::Callee;
use super::{Emitter, dead, refusals};
use crate::kind::names_type;
use crate::names::{
    code, derivative_name, inherent_name, key, local, route_name, without_arguments,
};
use crate::questions::ask;
use crate::vocabulary::{FLOAT_TYPES, INTEGER_TYPES, operator_method};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{ExprPath, Ident, Path};

impl Emitter<'_> {
    /// Every type has the fallback, through a trait. `found` learns what either returns.
    pub(super) fn associated(
        &mut self,
        callee: &Callee,
        found: &Ident,
    ) -> (TokenStream, TokenStream) {
        let Callee { path, name, late, prelude, plain, generics, lowered, .. } = callee;
        let (span, hash) = (name.span(), key(&name.to_string()));
        let target = |hidden: &Ident| {
            let mut target = ExprPath::clone(path);
            target
                .path
                .segments
                .last_mut()
                .into_iter()
                .for_each(|last| *last = hidden.clone().into());
            quote!(#target #generics)
        };
        let names_trait = path.qself.as_ref().is_some_and(|qself| qself.as_token.is_some());
        let is_certain = names_trait || self.is_sibling(path);
        // A bound's functions come before those of any trait in scope, the fallback included.
        let is_direct = is_certain || self.has_generic_owner(path);
        let hidden = if is_direct { derivative_name(name) } else { inherent_name(name) };
        let function = match self.importable_owner(path).filter(|_| !is_direct) {
            Some(owner) => {
                let answers = [target(&derivative_name(name)), target(&hidden)];
                let asked = ask(&owner, &format_ident!("__Owner"), "is_trait", answers);
                quote!((#asked))
            }
            None => target(&hidden),
        };
        let fallback = (!is_certain).then(|| fallback(callee, &hidden));
        let mut outcome = code!(span => {
            #fallback
            let __outcome = #function #lowered;
            if false { __rt::never(); #found.learn(&__outcome); }
            #found.with::<__rt::Named<0, #hash>>().constructor().run(__outcome, __passing.both())
        });
        let (mut bind, mut function) = (quote!(), quote!(#path));
        // A closure cannot be written twice.
        if !is_direct && !callee.has_closures {
            outcome = self.or_by_route(callee, found, &outcome);
            let name = local("function", span);
            (bind, function) = (quote!(let #name = &#path;), quote_spanned!(span=> (*#name)));
        }
        let how = quote!(#late.how());
        let derivative = code!(span => {
            let __outcome = #outcome;
            if false { __rt::never(); #late.learn(&__outcome); }
            __rt::pick(#how.ruled, __outcome)
        });
        let code = dispatch(&how, prelude, &quote!(#function #plain), &derivative, span);
        (how, code!(span => { #bind #code }))
    }

    /// The `Outcome` of an annotated trait's function, if the type has one and `inherent` is the
    /// fallback's.
    fn or_by_route(
        &mut self,
        callee: &Callee,
        found: &Ident,
        inherent: &TokenStream,
    ) -> TokenStream {
        let Callee { name, generics, lowered, signature, .. } = callee;
        let (span, route) = (name.span(), self.late(name.span()));
        let (probe, hidden, is_hidden) =
            (route_name(name), derivative_name(name), is_hidden(name, found));
        let learn = dead(&code!(span =>
            trait __Fallback { fn #probe(&self) -> __rt::NoRoute { __rt::never() } }
            impl<T: ?Sized> __Fallback for &T {}
            #route.learn(&#found.lacking().unless(#is_hidden).value().#probe());
        ));
        let (is_found, method) = (quote!(#route.is_found()), with_receiver(signature));
        code!(span => if __rt::is(__rt::not(#is_found)) {
            __rt::only_if(__rt::not(#is_found));
            let __outcome = #inherent;
            #learn
            __rt::pick(__rt::not(#is_found), __outcome)
        } else {
            __rt::only_if(#is_found);
            __rt::check_route(__function);
            struct __Fallback;
            impl __Fallback { fn #hidden #method -> ! { __rt::never() } }
            __rt::choose(#is_found, #route.get().1.lent(), __Fallback).#hidden #generics #lowered
        })
    }

    /// What is checked once the call has its `result`.
    pub(super) fn check_associated(
        &mut self,
        Callee { path, name, late, .. }: &Callee,
        arguments: &[Argument],
        found: &Ident,
        result: &Ident,
    ) {
        let (span, text, how) = (name.span(), name.unraw().to_string(), quote!(#late.how()));
        let hash = key(&text);
        self.forward(dead(&code!(span => #found.owner(&#result).unify();)));
        let active =
            self.circuit.any(arguments.iter().map(|argument| argument.value.flow.activity));
        let hidden = if self.is_sibling(path) {
            Some(quote!(__rt::default::<__rt::Probe<Self>>().method::<#hash, _>().is_hidden()))
        } else {
            operator_method(&text, 1).map(|_| is_hidden(name, found))
        };
        if let Some(hidden) = hidden {
            let lost = self.circuit.gated([active], [hidden, quote!(#how.ruled)]);
            self.circuit.refuse(lost, refusals::unruled(&text, false, span));
        }
        // Only an inherent function's derivative tells whether it skips anything.
        if path.qself.is_none()
            && path.path.segments[0].ident != "Self"
            && !self.has_generic_owner(path)
        {
            self.refuse_passed_closures(arguments, active, &how, &quote!(#how.skips));
        }
    }

    /// Whether it is `Self::name`, in an annotated trait's impl that has a function of that name.
    fn is_sibling(&self, ExprPath { path, .. }: &ExprPath) -> bool {
        path.segments[0].ident == "Self"
            && path.segments.last().is_some_and(|last| self.context.siblings.contains(&last.ident))
    }

    fn has_generic_owner(&self, ExprPath { qself, path, .. }: &ExprPath) -> bool {
        let first = &path.segments[0].ident;
        let is_parameter =
            self.context.opaque.contains(first) || self.context.floats.contains(first);
        qself.is_none() && path.segments.len() == 2 && is_parameter
    }

    /// The owner, if it may be a trait. No `use` can name a type parameter or an associated type.
    fn importable_owner(&self, ExprPath { qself, path, .. }: &ExprPath) -> Option<Path> {
        let mut owner = without_arguments(path);
        owner.segments = owner.segments.into_iter().take(path.segments.len() - 1).collect();
        let mut names = owner.segments.iter().map(|segment| &segment.ident);
        let name = names.next_back()?;
        let may_be_parameter = !self.context.knows_generics && name.to_string().len() <= 2;
        // A glob may bring in a module named `f64` or `usize`, which would make the import ambiguous.
        let is_type =
            name == "Self" || FLOAT_TYPES.iter().chain(INTEGER_TYPES).any(|ty| name == ty);
        let is_importable = qself.is_none() && !is_type && !names.any(names_type);
        (is_importable && !may_be_parameter).then_some(owner)
    }
}

/// Whether an un-annotated inherent method hides the trait's of this name.
fn is_hidden(name: &Ident, found: &Ident) -> TokenStream {
    let hash = key(&name.unraw().to_string());
    quote!(#found.lacking().method::<#hash, _>().is_hidden())
}

/// A fallback's signature, with `self` before its parameters.
fn with_receiver(signature: &TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(signature.clone());
    let parameters = match tokens.pop() {
        Some(proc_macro2::TokenTree::Group(group)) => group.stream(),
        _ => TokenStream::new(),
    };
    quote!(#(#tokens)* (self, #parameters))
}

fn fallback(
    Callee { name, generics, signature, arguments, .. }: &Callee,
    hidden: &Ident,
) -> TokenStream {
    let span = name.span();
    let body = match generics {
        Some(_) => code!(span => #signature -> __rt::Unruled<Self> { __rt::never() }),
        None => packing(*arguments, span),
    };
    code!(span => trait __Fallback { #[inline] fn #hidden #body } impl<T: ?Sized> __Fallback for T {})
}

/// The signature and the body of a fallback that hands its arguments on to a `Constructor`.
fn packing(count: usize, span: Span) -> TokenStream {
    let (names, types): (Vec<_>, Vec<_>) =
        (0..count).map(|index| (format_ident!("__a{index}"), format_ident!("A{index}"))).unzip();
    code!(span =>
        <#(#types,)* C>(#(#names: #types,)* _: C) -> __rt::Unruled<Self, (#(#types,)*)> {
            __rt::unruled((#(#names,)*))
        }
    )
}
