//! The bounds that a derivative adds to its function's. Where a type parameter is a float, or has an
//! operator or a conversion, the derivative asks for a *twin*: the trait with that one's derivative.

use super::bounds::{self, Bound, List, argument, binding, name, traits};
use crate::derive::is_inactive;
use crate::kind::{Kind, is_float_trait, type_arguments};
use crate::names::{mentions, runtime, without_arguments};
use crate::vocabulary::{among, implied_operators, operator_token};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, Ident, Path, Type, TypeParamBound, WherePredicate, parse_quote};

/// The predicates for these generics. `is_left_out` tells the type parameters that get none, and
/// `converts` those whose conversions are followed.
pub fn added(
    generics: &Generics,
    is_left_out: impl Fn(&Ident) -> bool,
    converts: impl Fn(&Ident) -> bool,
) -> Vec<WherePredicate> {
    let (rt, floats) = (runtime(Span::call_site()), bounds::floats(generics));
    let parameters = || generics.type_params().map(|parameter| &parameter.ident);
    let is_float = |subject: &Path| floats.iter().any(|float| subject.is_ident(float));
    let mut predicates = Vec::new();
    for bound in bounds::all(generics) {
        let Bound { binder, subject, path } = &bound;
        let is_generic = |name: &&Ident| mentions(quote!(#subject), &|word| word == *name);
        let has_parameter = parameters().any(|name| is_generic(&name));
        if let Some(source) = parameters().find(|source| is_made_from(&bound, source))
            && !has_parameter
        {
            if !is_left_out(source) && converts(source) && !floats.contains(source) {
                predicates.push(parse_quote!(#source: #rt::ConversionInto<#subject>));
            }
            continue;
        }
        let plain = bound.plain_subject();
        let names = match plain {
            Some(plain) => vec![&plain.segments[0].ident],
            None => parameters().filter(is_generic).filter(|name| !floats.contains(name)).collect(),
        };
        if names.iter().all(|name| is_left_out(name)) {
            continue;
        }
        if bound.is_float() {
            let twin = of_a_float();
            predicates.push(parse_quote!(#subject: #twin));
        } else if plain.is_some_and(is_float) {
            // A float has its operators with its own type already.
            let right = argument(path).map(|right| Kind::of(right, &floats));
            if right.is_some_and(|right| *right.peeled() != Kind::Float) {
                let twins = operators(&quote!(#subject), path).into_iter();
                predicates
                    .extend(twins.map(|twin| -> WherePredicate { parse_quote!(#subject: #twin) }));
            }
        } else {
            let is_followed =
                (has_parameter || name(path) != "From") && names.iter().all(|name| converts(name));
            let (subject, conversion) =
                (quote!(#subject), conversion(path, &floats).filter(|_| is_followed));
            let attempt = attempt(&subject, path).filter(|_| is_followed);
            let twins = operators(&subject, path).into_iter().chain(conversion).chain(attempt);
            predicates.extend(
                twins.map(|twin| -> WherePredicate { parse_quote!(#binder #subject: #twin) }),
            );
            predicates.extend(of_num_traits(&subject, path).filter(|_| binder.is_none()));
        }
    }
    predicates
}

/// Whether the bound is like `Meters: From<A>`, which says what `A: Into<Meters>` does.
fn is_made_from(bound: &Bound, source: &Ident) -> bool {
    let is_source =
        matches!(argument(bound.path), Some(Type::Path(ty)) if ty.path.is_ident(source));
    let is_followed = |target: &Path| {
        conversion(&parse_quote!(Into<#target>), &[]).is_some() && !name(target).contains("Err")
    };
    name(bound.path) == "From" && is_source && bound.plain_subject().is_some_and(is_followed)
}

pub fn of_a_float() -> TokenStream {
    let rt = runtime(Span::call_site());
    quote!(#rt::Primitive)
}

/// Adds the twins of a supertrait's or an associated type's bounds to them.
pub fn extend(subject: &TokenStream, bounds: &mut List) {
    let twins = match traits(bounds).any(is_float_trait) {
        true => vec![of_a_float()],
        false => traits(bounds).flat_map(|bound| operators(subject, bound)).collect(),
    };
    bounds.extend(twins.iter().map(|twin| -> TypeParamBound { parse_quote!(#twin) }));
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

/// The derivative of a bound such as `Into`, `AsRef` or `Index`, unless what that gives is inactive.
pub fn conversion(bound: &Path, floats: &[Ident]) -> Option<TokenStream> {
    let (rt, target) = (runtime(Span::call_site()), argument(bound)?);
    let is_text = matches!(target, Type::Path(ty) if among("Path OsStr OsString CStr CString Cow Box", &name(&ty.path)));
    let is_float = |ty: &Type| Kind::of(ty, floats) == Kind::Float;
    match name(bound).as_str() {
        "Index" => {
            binding(bound, "Output").is_some_and(is_float).then(|| quote!(#rt::Indexed<#target>))
        }
        "IndexMut" => (binding(bound, "Output").is_none_or(is_float))
            .then(|| quote!(#rt::Indexed<#target> + #rt::IndexedMut<#target>)),
        "FromIterator" => is_float(target).then(|| quote!(#rt::Collect<#target>)),
        "SliceIndex" => {
            matches!(target, Type::Slice(_)).then(|| quote!(#rt::Offset + ::core::clone::Clone))
        }
        _ if is_text || is_inactive(target) => None,
        "Into" => Some(quote!(#rt::ConversionInto<#target>)),
        "From" => {
            (!quote!(#target).to_string().contains("Err")).then(|| quote!(#rt::Conversion<#target>))
        }
        "RangeBounds" => Some(quote!(#rt::HasEnds)),
        "AsRef" => Some(quote!(#rt::Lends<#target>)),
        "AsMut" => Some(quote!(#rt::LendsMut<#target>)),
        // What else is borrowed is mostly the key of a map.
        "Borrow" => [Kind::Float, Kind::Float.sequence()]
            .contains(&Kind::of(target, floats))
            .then(|| quote!(#rt::Borrows<#target>)),
        _ => None,
    }
}

/// The derivative of `TryInto`, where that gives what `Into` would have a derivative for.
fn attempt(subject: &TokenStream, bound: &Path) -> Option<TokenStream> {
    let target = argument(bound).filter(|_| name(bound) == "TryInto")?;
    conversion(&parse_quote!(Into<#target>), &[])?;
    let (rt, error) = (
        runtime(Span::call_site()),
        quote!(<#subject as ::core::convert::TryInto<#target>>::Error),
    );
    Some(quote!(#rt::ConversionInto<::core::result::Result<#target, #error>>))
}
