//! Reading the bounds of an item's generics.

use crate::kind::{is_float_trait, type_arguments};
use crate::names::without_arguments;
use crate::vocabulary::{FLOAT_TRAITS, FOREIGN_BOUNDS, among, operator_token};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{
    BoundLifetimes, GenericArgument, Generics, Ident, Path, PathArguments, Signature, Token,
    TraitBound, Type, TypeParamBound, WherePredicate, parse_quote,
};

pub type List = Punctuated<TypeParamBound, Token![+]>;

/// `for<binder> subject: path`.
pub struct Bound<'g> {
    pub binder: Option<&'g BoundLifetimes>,
    pub subject: Type,
    pub path: &'g Path,
}

impl Bound<'_> {
    /// Whether it makes its subject a float, as a `ComplexField` that is its own `RealField` is.
    pub fn is_float(&self) -> bool {
        let is_subject =
            |ty: &Type| quote!(#ty).to_string() == self.subject.to_token_stream().to_string();
        let is_real = name(self.path) == "ComplexField"
            && binding(self.path, "RealField").is_some_and(is_subject);
        self.plain_subject().is_some() && (is_float_trait(self.path) || is_real)
    }

    /// The subject, if it is a path without arguments, such as `T` or `T::State`, and has no binder.
    pub fn plain_subject(&self) -> Option<&Path> {
        let Type::Path(syn::TypePath { qself: None, path, .. }) = &self.subject else {
            return None;
        };
        let is_plain = path.segments.iter().all(|segment| segment.arguments.is_none());
        (is_plain && self.binder.is_none()).then_some(path)
    }
}

pub fn all(generics: &Generics) -> impl Iterator<Item = Bound<'_>> {
    let inline = generics.type_params().map(|parameter| {
        let name = &parameter.ident;
        (None, parse_quote!(#name), &parameter.bounds)
    });
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let clauses = clauses.filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate) => {
            Some((predicate.lifetimes.as_ref(), predicate.bounded_ty.clone(), &predicate.bounds))
        }
        _ => None,
    });
    inline.chain(clauses).flat_map(|(outer, subject, bounds)| {
        bounds.iter().filter_map(move |bound| {
            let TypeParamBound::Trait(bound) = bound else { return None };
            let binder = outer.or(bound.lifetimes.as_ref());
            Some(Bound { binder, subject: subject.clone(), path: &bound.path })
        })
    })
}

/// Each plain subject, with a trait that bounds it.
pub fn of(generics: &Generics) -> impl Iterator<Item = (Path, &Path)> {
    all(generics).filter_map(|bound| Some((bound.plain_subject()?.clone(), bound.path)))
}

pub fn traits(bounds: &List) -> impl Iterator<Item = &Path> {
    bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => Some(&bound.path),
        _ => None,
    })
}

pub fn name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

pub fn argument(bound: &Path) -> Option<&Type> {
    type_arguments(&bound.segments.last()?.arguments).first().copied()
}

/// What the bound says of the associated type of this name.
pub fn binding<'p>(bound: &'p Path, name: &str) -> Option<&'p Type> {
    let PathArguments::AngleBracketed(list) = &bound.segments.last()?.arguments else {
        return None;
    };
    list.args.iter().find_map(|argument| match argument {
        GenericArgument::AssocType(binding) if binding.ident == name => Some(&binding.ty),
        _ => None,
    })
}

/// The type parameters that a float trait bounds.
pub fn floats(generics: &Generics) -> Vec<Ident> {
    parameters_with(generics, Bound::is_float)
}

/// The same for integers. `Unsigned` would not do: a wrapper of a float may implement it.
pub fn integers(generics: &Generics) -> Vec<Ident> {
    parameters_with(generics, |bound| name(bound.path) == "PrimInt")
}

fn parameters_with<'g>(generics: &'g Generics, test: fn(&Bound<'g>) -> bool) -> Vec<Ident> {
    all(generics)
        .filter(test)
        .filter_map(|bound| bound.plain_subject()?.get_ident().cloned())
        .collect()
}

/// The targets of the `Borrow` bounds of a function and its owner, unless they name a lifetime.
pub fn borrowed(owner: &Generics, signature: &Signature) -> Vec<Type> {
    struct Targets(Vec<Type>);

    impl Visit<'_> for Targets {
        fn visit_trait_bound(&mut self, bound: &TraitBound) {
            let target = argument(&bound.path).filter(|_| name(&bound.path) == "Borrow");
            let is_plain = |target: &&Type| !quote!(#target).to_string().contains(['&', '\'']);
            self.0.extend(target.filter(is_plain).cloned());
            visit::visit_trait_bound(self, bound);
        }
    }

    let mut targets = Targets(Vec::new());
    targets.visit_generics(owner);
    targets.visit_signature(signature);
    targets.0
}

/// The bounds of type parameters that may be annotated traits.
pub fn own(generics: &Generics) -> impl Iterator<Item = (Ident, Path)> {
    let is_foreign = |name: &str| {
        among(FOREIGN_BOUNDS, name)
            || among(FLOAT_TRAITS, name)
            || operator_token(name.trim_end_matches("Assign")).is_some()
    };
    let own = of(generics).filter(move |(_, path)| !is_foreign(&name(path)));
    own.filter_map(|(name, path)| Some((name.get_ident()?.clone(), without_arguments(path))))
}
