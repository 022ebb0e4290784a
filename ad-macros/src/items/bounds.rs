//! The bounds that a derivative adds to its function's: where a type parameter is a float, or has
//! an operator or a conversion, the derivative asks for that one's derivative.

use crate::derive::is_inactive;
use crate::kind::{Kind, type_arguments};
use crate::names::{mentions, runtime, without_arguments};
use crate::vocabulary::{FLOAT_TRAITS, FOREIGN_BOUNDS, among, implied_operators, operator_token};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    BoundLifetimes, GenericArgument, Generics, Ident, Path, PathArguments, Token, Type,
    TypeParamBound, WherePredicate, parse_quote,
};

/// Each trait that bounds a type parameter, or an associated type such as `T::State`.
pub fn of(generics: &Generics) -> impl Iterator<Item = (Path, &Path)> {
    let inline =
        generics.type_params().map(|parameter| (parameter.ident.clone().into(), &parameter.bounds));
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
        |predicate| match predicate {
            WherePredicate::Type(predicate) if predicate.lifetimes.is_none() => {
                Some((plain_path(&predicate.bounded_ty)?.clone(), &predicate.bounds))
            }
            _ => None,
        },
    );
    inline
        .chain(clauses)
        .flat_map(|(name, bounds): (Path, _)| traits(bounds).map(move |path| (name.clone(), path)))
}

pub fn traits(bounds: &Punctuated<TypeParamBound, Token![+]>) -> impl Iterator<Item = &Path> {
    bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => Some(&bound.path),
        _ => None,
    })
}

pub fn name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

pub fn is_float(path: &Path) -> bool {
    among(FLOAT_TRAITS, &name(path))
}

/// The type parameters that a float trait bounds.
pub fn floats(generics: &Generics) -> Vec<Ident> {
    let bounded = of(generics).filter(|(_, path)| is_float(path));
    bounded.filter_map(|(name, _)| name.get_ident().cloned()).collect()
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

/// Adds the twins of a supertrait's or an associated type's bounds to them.
pub fn extend(subject: &TokenStream, bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
    let rt = runtime(Span::call_site());
    let twins = match traits(bounds).any(is_float) {
        true => vec![quote!(#rt::Primitive)],
        false => traits(bounds).flat_map(|bound| operators(subject, bound)).collect(),
    };
    bounds.extend(twins.iter().map(|twin| -> TypeParamBound { parse_quote!(#twin) }));
}

/// The derivatives of the operators and the casts that `bound` gives to `subject`.
fn arithmetic(subject: &TokenStream, bound: &Path) -> Vec<WherePredicate> {
    let twins = operators(subject, bound).into_iter().map(|twin| parse_quote!(#subject: #twin));
    twins.chain(of_num_traits(subject, bound)).collect()
}

/// The twin of a trait whose name many crates use for one of their own. For such a namesake it is
/// asked of `f64` instead.
fn of_num_traits(subject: &TokenStream, bound: &Path) -> Option<WherePredicate> {
    let (rt, own, path) = (runtime(Span::call_site()), name(bound), without_arguments(bound));
    let arguments = type_arguments(&bound.segments.last()?.arguments).len();
    let sample = match (own.as_str(), arguments) {
        ("Zero" | "One" | "ToPrimitive" | "NumCast", 0) => quote!(#path),
        ("AsPrimitive", 1) => quote!(#path<()>),
        _ => return None,
    };
    let subject = quote!(#rt::Narrowed<{
        struct __Has<__T>(__T);
        impl<__T: #sample> __Has<__T> { const IT: bool = true; }
        trait __Lacks { const IT: bool = false; }
        impl<__T> __Lacks for __Has<__T> {}
        <__Has<#rt::Specimen>>::IT
    }, #subject>);
    let operator = match own.as_str() {
        "Zero" => quote!(Add),
        "One" => quote!(Mul),
        _ => return Some(parse_quote!(#subject: #rt::Numeral)),
    };
    Some(parse_quote!(#subject: #rt::Binary<#rt::op::#operator, #subject, Value = #subject>))
}

/// The derivatives of the operators that `bound` gives to `subject`.
fn operators(subject: &TokenStream, bound: &Path) -> Vec<TokenStream> {
    let (rt, own) = (runtime(Span::call_site()), name(bound));
    let right = argument(bound).map_or(subject.clone(), ToTokens::to_token_stream);
    let twin = |text: &str| {
        let operator = format_ident!("{}", text.trim_end_matches("Assign"));
        Some(match operator_token(&operator.to_string()) {
            _ if text == "Sum" => quote!(#rt::Accumulate<#rt::op::Add, #right>),
            _ if text == "Product" => quote!(#rt::Accumulate<#rt::op::Mul, #right>),
            _ if text == "Neg" => quote!(
                #rt::Binary<#rt::op::Neg, (), Value = <#subject as ::core::ops::Neg>::Output>
            ),
            Some(_) if operator == text => quote!(
                #rt::Binary<#rt::op::#operator, #right, Value = <#subject as ::core::ops::#operator<#right>>::Output>
            ),
            Some(_) => quote!(#rt::Compound<#rt::op::#operator, #right>),
            None => return None,
        })
    };
    implied_operators(&own).split_whitespace().chain([own.as_str()]).filter_map(twin).collect()
}

/// The derivative of a bound such as `Into`, `AsRef` or `Index`, unless what that gives is inactive.
pub fn conversion(bound: &Path, floats: &[Ident]) -> Option<TokenStream> {
    let (rt, target) = (runtime(Span::call_site()), argument(bound)?);
    let is_text = matches!(target, Type::Path(ty) if among("Path OsStr OsString CStr CString Cow Box", &name(&ty.path)));
    let is_float = |ty: &Type| Kind::of(ty, floats) == Kind::Float;
    match name(bound).as_str() {
        "Index" => output(bound).is_some_and(is_float).then(|| quote!(#rt::Indexed<#target>)),
        "IndexMut" => (output(bound).is_none_or(is_float))
            .then(|| quote!(#rt::Indexed<#target> + #rt::IndexedMut<#target>)),
        "FromIterator" => is_float(target).then(|| quote!(#rt::Collect<#target>)),
        _ if is_text || is_inactive(target) => None,
        "Into" => Some(quote!(#rt::ConversionInto<#target>)),
        "From" => {
            (!quote!(#target).to_string().contains("Err")).then(|| quote!(#rt::Conversion<#target>))
        }
        "AsRef" => Some(quote!(#rt::Lends<#target>)),
        "AsMut" => Some(quote!(#rt::LendsMut<#target>)),
        // What else is borrowed is mostly the key of a map.
        "Borrow" => [Kind::Float, Kind::Float.sequence()]
            .contains(&Kind::of(target, floats))
            .then(|| quote!(#rt::Borrows<#target>)),
        _ => None,
    }
}

/// The type parameter `A` in `Meters: From<A>`, which says what `A: Into<Meters>` does.
fn converted<'g>(generics: &'g Generics, subject: &Path, bound: &Path) -> Option<&'g Ident> {
    let Type::Path(source) = argument(bound).filter(|_| name(bound) == "From")? else {
        return None;
    };
    let is_followed = conversion(&parse_quote!(Into<#subject>), &[]).is_some()
        && !name(subject).contains("Err")
        && !generics.type_params().any(|parameter| subject.is_ident(&parameter.ident));
    let mut parameters = generics.type_params().map(|parameter| &parameter.ident);
    parameters.find(|&parameter| is_followed && source.path.is_ident(parameter))
}

fn output(bound: &Path) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = &bound.segments.last()?.arguments else {
        return None;
    };
    list.args.iter().find_map(|argument| match argument {
        GenericArgument::AssocType(binding) if binding.ident == "Output" => Some(&binding.ty),
        _ => None,
    })
}

pub fn argument(bound: &Path) -> Option<&Type> {
    type_arguments(&bound.segments.last()?.arguments).first().copied()
}

/// The predicates for these generics. `is_left_out` tells the type parameters that get none, and
/// `converts` those whose conversions are followed.
pub fn added(
    generics: &Generics,
    is_left_out: impl Fn(&Ident) -> bool,
    converts: impl Fn(&Ident) -> bool,
) -> Vec<WherePredicate> {
    let (rt, floats) = (runtime(Span::call_site()), floats(generics));
    let mut predicates = Vec::new();
    for (subject, bound) in of(generics) {
        let first = &subject.segments[0].ident;
        let is_generic = generics.type_params().any(|parameter| parameter.ident == *first);
        if name(bound) == "From" && !is_generic && converted(generics, &subject, bound).is_none() {
            continue;
        }
        if let Some(source) = converted(generics, &subject, bound) {
            if !is_left_out(source) && converts(source) && !floats.contains(source) {
                predicates.push(parse_quote!(#source: #rt::ConversionInto<#subject>));
            }
            continue;
        }
        let twins = match subject.get_ident() {
            _ if is_left_out(first) => Vec::new(),
            _ if is_float(bound) => vec![quote!(#rt::Primitive)],
            Some(name) if floats.contains(name) => Vec::new(),
            _ => {
                predicates.extend(arithmetic(&quote!(#subject), bound));
                Vec::from_iter(conversion(bound, &floats).filter(|_| converts(first)))
            }
        };
        predicates
            .extend(twins.iter().map(|twin| -> WherePredicate { parse_quote!(#subject: #twin) }));
    }
    for (binder, subject, bound) in compound(generics) {
        let names = generics.type_params().map(|parameter| &parameter.ident);
        let names = names.filter(|&name| !floats.contains(name));
        let names =
            Vec::from_iter(names.filter(|&name| mentions(quote!(#subject), &|word| word == name)));
        if names.iter().all(|name| is_left_out(name)) {
            continue;
        }
        let conversion =
            conversion(bound, &floats).filter(|_| names.iter().all(|name| converts(name)));
        let twins = operators(&quote!(#subject), bound).into_iter().chain(conversion);
        predicates.extend(of_num_traits(&quote!(#subject), bound).filter(|_| binder.is_none()));
        predicates
            .extend(twins.map(|twin| -> WherePredicate { parse_quote!(#binder #subject: #twin) }));
    }
    predicates
}

/// The bounds that `of` leaves out, each after its `for<..>` and its subject, such as `&'a T` or `(T, T)`.
fn compound(generics: &Generics) -> impl Iterator<Item = (Option<&BoundLifetimes>, Type, &Path)> {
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
            (binder.is_some() || plain_path(&subject).is_none())
                .then(|| (binder, subject.clone(), &bound.path))
        })
    })
}

/// The path of a type that has no generic arguments.
fn plain_path(ty: &Type) -> Option<&Path> {
    let Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return None };
    path.segments.iter().all(|segment| segment.arguments.is_none()).then_some(path)
}
