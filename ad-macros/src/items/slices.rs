//! Lets a slice implement a trait that could be `dyn`.
//!
//! The derivatives of such a trait are for sized types, and others reach them through the methods that
//! take the mode as an enum. So the trait has one more of those for each method, its *entry*. A slice's
//! impl keeps its derivatives in a trait of its own, which the entries and the trait's derivatives call.

use super::derivative::{Derivative, Original};
use super::results::is_retyped;
use super::signature::{self, Pullback};
use super::traits::{dispatcher, is_dispatchable};
use crate::names::{allow_lints, code, derivative_name, inlining, runtime, without_arguments};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Generics, Ident, ImplItem, ItemImpl, Path, Signature, Type, WherePredicate};

fn entry_name(method: &Ident) -> Ident {
    format_ident!("__slice_{}", method.unraw(), span = method.span())
}

fn has_entry(original: &Original) -> bool {
    is_dispatchable(original.signature) && !is_retyped(original.signature)
}

fn entry(original: &Original, derivative: &TokenStream) -> (Signature, TokenStream) {
    let (signature, body) = dispatcher(original, derivative);
    (Signature { ident: entry_name(&original.signature.ident), ..signature }, body)
}

/// The trait's entry. A slice that leaves the method to its default is refused where that is used.
pub fn declaration(original: &Original) -> Option<TokenStream> {
    has_entry(original).then_some(())?;
    let ((signature, _), rt) = (entry(original, &quote!()), runtime(Span::call_site()));
    let (conditions, allow) = (signature::inherited(original.attributes, "cfg"), allow_lints());
    let name = &original.signature.ident;
    let advice = format!("a slice's `{name}` has no derivative: repeat the default in its impl");
    let refusal = code!(name.span() => const { ::core::assert!(#rt::is_thin::<Self>(), #advice) });
    Some(quote!(#conditions #[doc(hidden)] #[inline] #allow #signature { #refusal; #rt::never() }))
}

/// The body of a slice's method of the object supertrait. `owner` is `<Self as Trait>`.
pub fn forward(original: &Original, owner: &TokenStream) -> TokenStream {
    let (name, arguments) = (entry_name(&original.signature.ident), original.arguments());
    code!(Span::call_site() => { #owner::#name(#(#arguments,)* __mode) })
}

/// The trait that holds the derivatives of an impl for a slice.
pub struct Holder {
    generics: Generics,
    declarations: TokenStream,
    derivatives: TokenStream,
}

impl Holder {
    /// `None` unless the impl is for a slice, and its own text allows that the trait could be `dyn`.
    pub fn of(block: &ItemImpl) -> Option<Holder> {
        let is_compatible = |item: &ImplItem| match item {
            ImplItem::Fn(method) => {
                method.sig.receiver().is_some() && method.sig.generics.type_params().count() == 0
            }
            _ => false,
        };
        (matches!(*block.self_ty, Type::Slice(_)) && block.items.iter().all(is_compatible)).then(
            || {
                let generics = block.generics.clone();
                Holder { generics, declarations: quote!(), derivatives: quote!() }
            },
        )
    }

    /// Takes a method's derivative, which has the `inherited` bounds, and gives the items that call it.
    pub fn hold(
        &mut self,
        original: &mut Original,
        inherited: &[WherePredicate],
        errors: &mut Vec<Error>,
    ) -> Option<TokenStream> {
        (has_entry(original) && original.options.only.is_none()).then_some(())?;
        let name = &original.signature.ident;
        let held = format_ident!("__held_{}", name.unraw(), span = name.span());
        let (_, arguments, _) = self.generics.split_for_impl();
        original.paths[1] = quote!(<Self as __Holder #arguments>::#held);
        let Derivative { preamble, mut signature, block, .. } =
            original.derivative(held, Pullback::Hidden, errors);
        let (mut entry, dispatch) = entry(original, &original.paths[1]);
        for signature in [&mut signature, &mut entry] {
            signature.generics.make_where_clause().predicates.extend(inherited.iter().cloned());
        }
        let conditions = signature::inherited(original.attributes, "cfg");
        self.declarations.extend(quote!(#conditions #signature;));
        self.derivatives.extend(quote!(#preamble #signature #block));
        let derivative = Signature { ident: derivative_name(name), ..signature };
        let call =
            original.derivative_call(&original.arguments(), &code!(Span::call_site() => __call));
        let (allow, inline) = (allow_lints(), inlining(true));
        Some(quote! {
            #conditions #inline #allow #derivative { #call }
            #conditions #[inline] #allow #entry #dispatch
        })
    }

    /// The impl of the trait at `path`, in a scope with the holder.
    pub fn around(self, block: &ItemImpl, path: &Path) -> TokenStream {
        let Holder { generics, declarations, derivatives } = self;
        let ((parameters, arguments, clause), ty) = (generics.split_for_impl(), &block.self_ty);
        let (conditions, allow) = (signature::inherited(&block.attrs, "cfg"), allow_lints());
        let import = without_arguments(path);
        quote!(#conditions const _: () = {
            #allow use #import as _;
            #allow trait __Holder #parameters #clause { #declarations }
            #allow impl #parameters __Holder #arguments for #ty #clause { #derivatives }
            #block
        };)
    }
}
