//! Finds the un-annotated inherent methods that hide those of an annotated trait's impl, or those that any
//! type with a tangent has. A call of one would otherwise get the trait's derivative.
//!
//! In a module of its own the trait is out of scope. There `Type::name` is the inherent function,
//! whose size is zero, or else a constant of one byte that every type has.

use super::{bounds, signature};
use crate::kind::Kind;
use crate::names::{allow_lints, how_name, mentions, runtime};
use crate::vocabulary::{CONVERSION_METHODS, ITERATOR_METHODS, UNIVERSAL_METHODS, among};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Generics, Ident, ImplItem, ItemImpl, Lifetime, Type, parse_quote};

pub fn of_type(generics: &Generics, owner: &Type) -> Option<TokenStream> {
    hidden(
        &Vec::from_iter(named(UNIVERSAL_METHODS).chain(named(CONVERSION_METHODS))),
        generics,
        owner,
    )
}

fn named(list: &str) -> impl Iterator<Item = Ident> {
    list.split_whitespace().map(|name| format_ident!("{name}"))
}

pub fn expand(block: &ItemImpl) -> Option<TokenStream> {
    let mut names = Vec::from_iter(block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method)
            if method.sig.receiver().is_some()
                && method.attrs.iter().all(|attribute| !attribute.path().is_ident("cfg")) =>
        {
            Some(method.sig.ident.clone())
        }
        _ => None,
    }));
    if block.trait_.as_ref().is_some_and(|(path, _)| bounds::name(path) == "Iterator") {
        names.extend(Vec::from_iter(named(ITERATOR_METHODS).filter(|name| !names.contains(name))));
    }
    let conditions = signature::inherited(&block.attrs, "cfg");
    hidden(&names, &block.generics, &block.self_ty).map(|impls| quote!(#conditions #impls))
}

/// An impl of `Hides` for each method, which has the method's key only if it is hidden.
fn hidden(names: &[Ident], generics: &Generics, owner: &Type) -> Option<TokenStream> {
    let example = example(generics, owner)?;
    let hows = Vec::from_iter(names.iter().map(how_name));
    let (rt, allow) = (runtime(Span::call_site()), allow_lints());
    let (parameters, _, clause) = generics.split_for_impl();
    // A call of `into` is taken for a conversion, even if the method has a derivative.
    let derived = names.iter().zip(&hows).map(|(name, how)| {
        among(CONVERSION_METHODS, &name.to_string()).then(|| quote!(__size(&<Owner>::#how) == 0 ||))
    });
    let impls = names.iter().map(|name| {
        let text = name.unraw().to_string();
        let key = quote!(if __inherent::#name { #rt::key(#text) } else { !#rt::key(#text) });
        quote!(impl #parameters #rt::Hides<{ #key }, __inherent::Impl> for #owner #clause {})
    });
    Some(quote! {
        #allow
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
                #(pub(super) const #names: bool = #derived __size(&<#rt::Unless<
                    { <#rt::Library<Owner>>::IS_RULED || __size(&<Owner>::#hows) == 0 },
                    Owner,
                >>::#names) == 0;)*
            }
            impl __inherent::Names for __inherent::Impl { type Owner = #example; }
            #(#impls)*
        };
    })
}

/// Bounds that `f64` is known to meet.
const FLOAT_BOUNDS: &str =
    "Copy Clone Debug Display Default PartialEq PartialOrd Send Sync Sized Tangent";

/// One of the impl's types, if `f64`, 1 and `'static` can stand for its generics.
fn example(generics: &Generics, owner: &Type) -> Option<Type> {
    struct Example<'g>(&'g Generics);

    impl VisitMut for Example<'_> {
        fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
            match argument {
                GenericArgument::Type(Type::Path(path))
                    if self.0.const_params().any(|size| path.path.is_ident(&size.ident)) =>
                {
                    *argument = parse_quote!(1);
                }
                _ => visit_mut::visit_generic_argument_mut(self, argument),
            }
        }

        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::Path(path)
                    if self.0.type_params().any(|float| path.path.is_ident(&float.ident)) =>
                {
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

    let (mut ty, floats) = (owner.clone(), bounds::floats(generics));
    let is_met = |(bounded, bound): (syn::Path, &syn::Path)| {
        bounded.get_ident().is_some_and(|name| floats.contains(name))
            || bound
                .segments
                .last()
                .is_some_and(|last| among(FLOAT_BOUNDS, &last.ident.to_string()))
    };
    // A `where` clause may ask anything of a type that is built from the parameters.
    let is_known = if generics.where_clause.is_some() {
        generics.params.len() == generics.lifetimes().count() + floats.len()
    } else {
        bounds::of(generics).all(is_met)
            && generics.const_params().all(|size| Kind::of(&size.ty, &[]) == Kind::Integer)
    };
    let parameters = || {
        let types = generics.type_params().map(|ty| &ty.ident);
        types.chain(generics.const_params().map(|size| &size.ident))
    };
    let is_constrained = parameters().all(|name| mentions(quote!(#ty), &|word| word == name));
    Example(generics).visit_type_mut(&mut ty);
    let is_parameter = |word: &Ident| parameters().any(|name| name == word);
    let is_known = is_known
        && is_constrained
        && !mentions(quote!(#ty), &is_parameter)
        && !mentions(quote!(#generics), &|word| word == "for");
    (is_known && matches!(ty, Type::Path(_) | Type::Group(_))).then_some(ty)
}
