//! Keeps a value's lifetimes out of its tangent type, so that a gradient can outlive the borrows.

use super::mentions::Mentions;
use super::spelling;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericParam, Generics, Lifetime, Type, TypeParamBound, WherePredicate};

/// A type with the same tangent as `ty`, and as few of its lifetimes as possible.
pub fn without_borrows(ty: &Type, generics: &Generics) -> Type {
    match ty {
        Type::Reference(reference) => without_borrows(&reference.elem, generics),
        Type::Group(group) => without_borrows(&group.elem, generics),
        _ => {
            let mut ty = ty.clone();
            MakeStatic(generics).visit_type_mut(&mut ty);
            ty
        }
    }
}

struct MakeStatic<'a>(&'a Generics);

impl VisitMut for MakeStatic<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        // The tangent of any other type may itself hold the lifetime.
        if spelling::container(ty).is_none() && !spelling::is_inactive(ty) {
            return;
        }
        let is_generic = Mentions::of(&*ty).has_type_parameter(self.0);
        match ty {
            Type::Reference(reference) => {
                self.visit_type_mut(&mut reference.elem);
                // `&'static T` would need `T: 'static`.
                if !is_generic && !Mentions::of(&reference.elem).has_lifetime(self.0) {
                    reference.lifetime.iter_mut().for_each(|each| self.visit_lifetime_mut(each));
                }
            }
            // A map's tangent keeps its keys.
            Type::Path(_) if spelling::container(ty).is_some_and(|map| map.key.is_some()) => {}
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = Lifetime::new("'static", lifetime.span());
    }
}

/// Removes the lifetime parameters that only outlives bounds mention, along with those bounds.
pub fn drop_unused(generics: &mut Generics, field_types: &[&Type]) {
    let mut needed = generics.clone();
    remove(
        &mut needed,
        &generics.lifetimes().map(|each| each.lifetime.clone()).collect::<Vec<_>>(),
    );
    let (parameters, clause) = (&needed.params, &needed.where_clause);
    let used = Mentions::of(quote!(#parameters #clause #(#field_types)*));
    let unused: Vec<_> = (generics.lifetimes())
        .map(|each| each.lifetime.clone())
        .filter(|lifetime| !used.has(lifetime))
        .collect();
    remove(generics, &unused);
}

fn remove(generics: &mut Generics, lifetimes: &[Lifetime]) {
    let stays = |lifetime: &Lifetime| !lifetimes.contains(lifetime);
    let bound_stays = |bound: &mut TypeParamBound| match bound {
        TypeParamBound::Lifetime(lifetime) => stays(lifetime),
        _ => true,
    };
    retain(&mut generics.params, |parameter| match parameter {
        GenericParam::Lifetime(parameter) => {
            retain(&mut parameter.bounds, |bound| stays(bound));
            stays(&parameter.lifetime)
        }
        GenericParam::Type(parameter) => {
            retain(&mut parameter.bounds, bound_stays);
            true
        }
        GenericParam::Const(_) => true,
    });
    let Some(clause) = &mut generics.where_clause else {
        return;
    };
    retain(&mut clause.predicates, |predicate| match predicate {
        WherePredicate::Lifetime(predicate) => {
            retain(&mut predicate.bounds, |bound| stays(bound));
            stays(&predicate.lifetime)
        }
        WherePredicate::Type(predicate) => {
            retain(&mut predicate.bounds, bound_stays);
            !predicate.bounds.is_empty()
        }
        _ => true,
    });
}

fn retain<T, P: Default>(list: &mut Punctuated<T, P>, keep: impl Fn(&mut T) -> bool) {
    let mut items: Vec<_> = std::mem::take(list).into_iter().collect();
    items.retain_mut(keep);
    list.extend(items);
}
