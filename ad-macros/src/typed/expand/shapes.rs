//! The shape of a type that a signature or a field spells.

use crate::kind::Kind;
use crate::names::mentions;
use crate::typed::names::engine;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Ident, Lifetime, Type, parse_quote};

/// What is known of the names in a type.
#[derive(Clone, Default)]
pub struct Shapes {
    /// The type parameters that stand for floats.
    pub floats: Vec<Ident>,
    /// All generic parameters but lifetimes, and `Self` unless it is known to have none.
    pub generic: Vec<Ident>,
    /// What `Self` stands for, where the shape is written outside its impl.
    pub owner: Option<Type>,
}

impl Shapes {
    pub fn of(&self, ty: &Type) -> TokenStream {
        let engine = engine();
        match (ty, Kind::of(ty, &self.floats)) {
            (_, Kind::Float) => quote!(#engine::Float),
            (_, Kind::Integer | Kind::Inert) | (Type::Never(_), _) => quote!(#engine::Inert),
            (Type::Paren(inner), _) => self.of(&inner.elem),
            (Type::Group(inner), _) => self.of(&inner.elem),
            (Type::Reference(to), _) if to.mutability.is_none() => self.of(&to.elem),
            (Type::Reference(to), _) => {
                let target = self.of(&to.elem);
                quote!(#engine::Mut<#target>)
            }
            (Type::Slice(slice), _) if self.is_float(&slice.elem) => {
                quote!(#engine::Seq<#engine::Float>)
            }
            (Type::Tuple(tuple), _) if tuple.elems.is_empty() => quote!(#engine::Inert),
            (Type::Path(path), _)
                if path.path.is_ident("Self")
                    && let Some(owner) = &self.owner =>
            {
                self.of(owner)
            }
            _ if self.is_generic(ty) => {
                let ty = Self::spelt(ty);
                quote!(#engine::ShapeOf<#ty>)
            }
            _ => {
                let ty = Self::without_lifetimes(ty);
                quote!(#engine::shape_or_nil!(#ty))
            }
        }
    }

    fn is_float(&self, ty: &Type) -> bool {
        Kind::of(ty, &self.floats) == Kind::Float
    }

    pub fn is_generic(&self, ty: &Type) -> bool {
        mentions(ty.to_token_stream(), &|word| self.generic.contains(word))
    }

    /// A `&'static T` would ask `T` to be `'static`, so a generic type loses its shared references.
    fn spelt(ty: &Type) -> Type {
        struct Unborrow;

        impl VisitMut for Unborrow {
            fn visit_type_mut(&mut self, ty: &mut Type) {
                syn::visit_mut::visit_type_mut(self, ty);
                match ty {
                    Type::Reference(to)
                        if to.mutability.is_none() && matches!(*to.elem, Type::Slice(_)) =>
                    {
                        let Type::Slice(slice) = &*to.elem else { return };
                        let item = &slice.elem;
                        *ty = parse_quote!(::std::vec::Vec<#item>);
                    }
                    Type::Reference(to) if to.mutability.is_none() => *ty = Type::clone(&to.elem),
                    _ => {}
                }
            }
        }

        let mut ty = ty.clone();
        Unborrow.visit_type_mut(&mut ty);
        Self::without_lifetimes(&ty)
    }

    pub fn without_lifetimes(ty: &Type) -> Type {
        struct Static;

        impl VisitMut for Static {
            fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
                *lifetime = parse_quote!('static);
            }

            fn visit_type_reference_mut(&mut self, to: &mut syn::TypeReference) {
                to.lifetime = Some(parse_quote!('static));
                self.visit_type_mut(&mut to.elem);
            }

            fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
        }

        let mut ty = ty.clone();
        Static.visit_type_mut(&mut ty);
        ty
    }
}
