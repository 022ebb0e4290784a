//! Finds the un-annotated inherent methods that hide those of an annotated trait's impl. A call of
//! one would otherwise get the trait's derivative.
//!
//! In a module of its own the trait is out of scope. There `Type::name` is the inherent function,
//! whose size is zero, or else a constant of one byte that every type has.

use super::signature;
use crate::names::{allow_lints, how_name, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, ImplItem, ItemImpl, Lifetime, Type, parse_quote};

/// An impl of `Hides` for each method, which has the method's key only if it is hidden.
pub fn expand(block: &ItemImpl) -> Option<TokenStream> {
    let example = example(block)?;
    let names = Vec::from_iter(block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method)
            if method.sig.receiver().is_some()
                && method.attrs.iter().all(|attribute| !attribute.path().is_ident("cfg")) =>
        {
            Some(&method.sig.ident)
        }
        _ => None,
    }));
    let hows = Vec::from_iter(names.iter().map(|name| how_name(name)));
    let (rt, owner) = (runtime(Span::call_site()), &block.self_ty);
    let (parameters, _, clause) = block.generics.split_for_impl();
    let impls = names.iter().map(|name| {
        let text = name.unraw().to_string();
        let key = quote!(if __inherent::#name { #rt::key(#text) } else { !#rt::key(#text) });
        quote!(impl #parameters #rt::Hides<{ #key }, __inherent::Impl> for #owner #clause {})
    });
    let (conditions, allow) = (signature::inherited(&block.attrs, "cfg"), allow_lints());
    Some(quote! {
        #conditions #allow
        const _: () = {
            #[no_implicit_prelude]
            mod __inherent {
                use #rt::OutsideLibrary as _;
                use ::core::mem::size_of_val as __size;

                pub(super) struct Impl;
                pub(super) trait Names { type Owner: ?::core::marker::Sized; }
                type Owner = <Impl as Names>::Owner;

                trait Absent { #(const #names: u8 = 0; const #hows: u8 = 0;)* }
                impl<T: ?::core::marker::Sized> Absent for T {}

                // A function with a derivative is not named, since it may be generic.
                #(pub(super) const #names: bool = __size(&<#rt::Unless<
                    { <#rt::Library<Owner>>::IS_RULED || __size(&<Owner>::#hows) == 0 },
                    Owner,
                >>::#names) == 0;)*
            }
            impl __inherent::Names for __inherent::Impl { type Owner = #example; }
            #(#impls)*
        };
    })
}

/// The impl's type without generics, if those are only floats and lifetimes.
fn example(block: &ItemImpl) -> Option<Type> {
    struct Example(Vec<Ident>);

    impl VisitMut for Example {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::Path(path) if self.0.iter().any(|float| path.path.is_ident(float)) => {
                    *ty = parse_quote!(f64);
                }
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = parse_quote!('static);
        }

        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime = Some(parse_quote!('static));
            self.visit_type_mut(&mut reference.elem);
        }
    }

    let (generics, mut ty) = (&block.generics, Type::clone(&block.self_ty));
    let floats = signature::floats(generics);
    let is_known = generics.const_params().count() == 0
        && generics.type_params().all(|parameter| floats.contains(&parameter.ident));
    Example(floats).visit_type_mut(&mut ty);
    (is_known && matches!(ty, Type::Path(_) | Type::Group(_))).then_some(ty)
}
