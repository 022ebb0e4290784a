//! The bounds under which a generic type has a tangent.
//!
//! # Note: bounds and recursion
//!
//! A bound on a field's type is exact: `SMatrix<R, N, N>: Tangent` asks no more of `R` than the
//! matrix does. But if that type leads back to the one being derived, the compiler cannot prove
//! either. A derive sees one type, so it cannot tell; it does know that every such cycle passes
//! through the heap. An unknown type inside a `Box`, `Vec` or the like therefore has its arguments
//! bounded instead. Where that asks too much, the user can write the exact bound in a where clause.

use super::input::Input;
use super::mentions::Mentions;
use super::spelling;
use crate::names::{runtime, tangent_trait};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, Type, TypeParamBound, WherePredicate, parse_quote};

/// The type's generics, with the bounds that its fields need.
pub fn bounded(input: &Input) -> Generics {
    let mut bounds = Bounds { input, predicates: Vec::new() };
    for field in input.fields().filter(|field| field.is_walked) {
        bounds.require_tangent(&field.ty, false);
    }
    if input.is_own_tangent && !input.generics.params.is_empty() {
        let ty = input.ty();
        bounds.add(quote!(#ty: ::core::clone::Clone + ::core::fmt::Debug + ::core::cmp::PartialEq));
    }
    let mut generics = input.generics.clone();
    let predicates = bounds.predicates.iter();
    (generics.make_where_clause().predicates)
        .extend(predicates.map(|tokens| -> WherePredicate { parse_quote!(#tokens) }));
    generics
}

struct Bounds<'a> {
    input: &'a Input,
    predicates: Vec<TokenStream>,
}

impl Bounds<'_> {
    fn require_tangent(&mut self, ty: &Type, is_on_heap: bool) {
        let runtime = runtime(Span::call_site());
        let (mentions, generics) = (Mentions::of(ty), &self.input.generics);
        let is_self = matches!(ty, Type::Path(path) if path.path.segments.len() == 1
            && path.path.segments[0].ident == self.input.name);
        if is_self || !mentions.has_type_parameter(generics) {
            return;
        }
        if let Some(container) = spelling::container(ty) {
            if let Some(key) = container.key
                && Mentions::of(key).has_type_parameter(generics)
            {
                self.add(quote!(#key: #runtime::MapKey));
            }
            for item in container.items {
                self.require_tangent(item, is_on_heap || container.is_indirect);
            }
            return;
        }
        if spelling::is_inactive(ty) {
            return;
        }
        let arguments = spelling::type_arguments(ty);
        let tangent = tangent_trait(Span::call_site());
        if let Type::TraitObject(object) = ty {
            // In a bound, a trait object without a lifetime would be `'static`.
            let traits =
                object.bounds.iter().filter(|bound| matches!(bound, TypeParamBound::Trait(_)));
            let object = quote!(dyn #(#traits +)* '__object);
            return self.add(quote!(for<'__object> #object: #tangent<Tangent = #runtime::Parts>));
        }
        let may_recurse = mentions.has(&self.input.name)
            || is_on_heap && !spelling::is_numeric(ty) && !self.is_bounded_by_user(ty);
        if may_recurse && !arguments.is_empty() {
            for argument in arguments {
                self.require_tangent(argument, true);
            }
        } else if self.input.is_own_tangent {
            self.add(quote!(#ty: #tangent<Tangent = #ty, Active = #runtime::Yes>));
        } else {
            self.add(quote!(#ty: #tangent));
        }
    }

    fn is_bounded_by_user(&self, ty: &Type) -> bool {
        let clause = self.input.generics.where_clause.iter();
        clause.flat_map(|clause| &clause.predicates).any(|predicate| {
            matches!(predicate, WherePredicate::Type(bound) if same_tokens(&bound.bounded_ty, ty))
        })
    }

    fn add(&mut self, predicate: TokenStream) {
        if !self.predicates.iter().any(|known| same_tokens(known, &predicate)) {
            self.predicates.push(predicate);
        }
    }
}

fn same_tokens<T: ToTokens>(a: &T, b: &T) -> bool {
    a.to_token_stream().to_string() == b.to_token_stream().to_string()
}
