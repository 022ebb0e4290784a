//! The functions of an `impl` block get hidden siblings.

use super::derivative::{Derivative, Original};
use super::options::Options;
use super::signature::{self, Owner, Pullback};
use super::twins;
use super::{bounds, overloads, slices, std_traits, traits};
use crate::kind::{Kind, type_arguments};
use crate::names::{
    How, allow_lints, code, derivative_name, how_name, inherent_name, inlining, mentions, runtime,
    without_arguments,
};
use crate::questions::ask;
use crate::tokens::replace_names;
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Error, Generics, Ident, ImplItem, ImplItemFn, ItemImpl, Lifetime, Path, PredicateType,
    Signature, Type, TypePath, WherePredicate, parse_quote,
};

/// Traits of std and serde whose impls have no derivative to give.
const INERT: &str = "Copy Debug Display Default PartialEq Eq PartialOrd Ord Hash Error FromStr Send Sync \
    ExactSizeIterator FusedIterator LowerExp UpperExp Serialize Deserialize";

/// Traits of std whose impls could have a derivative, but get none.
const UNFOLLOWED: &str = "Clone Drop Borrow BorrowMut";

/// Traits of num-traits, approx and rand that number types often have.
const OF_LIBRARIES: &str = "Zero One ConstZero ConstOne Bounded Num Signed NumCast ToPrimitive \
    FromPrimitive AbsDiffEq RelativeEq UlpsEq Distribution";

fn trait_name(block: &ItemImpl) -> Option<&Ident> {
    Some(&block.trait_.as_ref()?.0.segments.last()?.ident)
}

pub fn unfollowed_trait(block: &ItemImpl) -> Option<&Ident> {
    trait_name(block).filter(|name| among(UNFOLLOWED, &name.to_string()))
}

pub fn is_of_a_library(block: &ItemImpl) -> bool {
    trait_name(block).is_some_and(|name| among(OF_LIBRARIES, &name.to_string()))
}

/// Whether its trait is none of std's, and none that its module has `declared`.
pub fn is_of_an_unseen_trait(block: &ItemImpl, declared: &[Ident]) -> bool {
    trait_name(block).is_some_and(|name| {
        let text = name.to_string();
        let is_standard =
            [INERT, UNFOLLOWED, "Deref DerefMut"].iter().any(|list| among(list, &text))
                || overloads::is_operator(&text)
                || std_traits::followed_method(&text).is_some();
        !is_standard && !declared.contains(name)
    })
}

/// The impl with its derivatives if its trait is annotated, and else as it is.
pub fn expand_if_annotated(block: ItemImpl, options: &Options) -> TokenStream {
    let (mut errors, plain) = (Vec::new(), block.to_token_stream());
    let Some((path, _)) = &block.trait_ else { return plain };
    let (path, conditions) = (without_arguments(path), signature::inherited(&block.attrs, "cfg"));
    let expanded = expand(block, options, &mut errors);
    let errors = errors.iter().map(Error::to_compile_error);
    let answers = [quote!(#(#errors)* #expanded), plain];
    let asked = ask(&path, &format_ident!("__Implemented"), "is_trait", answers);
    quote!(#conditions const _: () = #asked;)
}

pub fn expand(mut block: ItemImpl, options: &Options, errors: &mut Vec<Error>) -> TokenStream {
    let is_abstract = block
        .generics
        .type_params()
        .any(|parameter| parameter.ident == block.self_ty.to_token_stream().to_string());
    let is_float = Kind::of(&block.self_ty, &bounds::floats(&block.generics)) == Kind::Float;
    let generics = block.generics.clone();
    let mut owner = Owner { generics, is_abstract, is_float, is_seen: true, ..Owner::default() };
    let Some((path, _)) = block.trait_.clone() else {
        owner.is_concrete = block.generics.params.is_empty()
            && !mentions(block.self_ty.to_token_stream(), &|word| word == "_");
        let hidden: TokenStream = methods(&mut block.items)
            .map(|method| inherent_method(method, &owner, options, errors))
            .collect();
        block.items.push(ImplItem::Verbatim(hidden));
        return block.into_token_stream();
    };
    let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    if among(INERT, &name) || among(UNFOLLOWED, &name) {
        return block.into_token_stream();
    }
    if let Some(twin) = super::wrappers::expand(&block, options) {
        return quote!(#block #twin);
    }
    let (mut named, named_path) = with_lifetimes_named(&block, &path);
    let twin = overloads::expand(&mut named, &named_path, &owner, options, errors)
        .or_else(|| std_traits::expand(&mut named, &named_path, &owner, options, errors));
    block.items = named.items;
    if let Some(twin) = twin {
        let namesakes = super::namesakes::expand(&block);
        return quote!(#block #twin #namesakes);
    }
    owner.siblings = methods(&mut block.items).map(|method| method.sig.ident.clone()).collect();
    owner.is_sealed = true;
    let namesakes = super::namesakes::expand(&block);
    let [narrowed, inherited] = narrowing(&block, &path);
    block.generics.make_where_clause().predicates.extend(narrowed);
    let (marker, parts) = (traits::marker(), super::objects::methods(&block, is_abstract));
    let mut hidden = quote!(#[doc(hidden)] #marker {} #parts);
    let mut holder = slices::Holder::of(&block);
    for method in methods(&mut block.items) {
        let options = options.overridden(&mut method.attrs, errors);
        let mut original = original(method, &owner, &options, errors);
        // Another trait, or the type itself, may have a method of this name.
        let name = &original.signature.ident;
        original.paths =
            [name.clone(), derivative_name(name)].map(|name| quote!(<Self as #path>::#name));
        if let Some(holder) = &mut holder
            && let Some(callers) = holder.hold(&mut original, &inherited, errors)
        {
            hidden.extend(callers);
            continue;
        }
        let Derivative { preamble, mut signature, block, .. } = original.derivative(
            derivative_name(&original.signature.ident),
            Pullback::Hidden,
            errors,
        );
        signature.generics.make_where_clause().predicates.extend(inherited.clone());
        hidden.extend(quote!(#preamble #signature #block));
    }
    block.items.push(ImplItem::Verbatim(hidden));
    let block = holder.map_or_else(|| quote!(#block), |holder| holder.around(&block, &path));
    quote!(#block #namesakes)
}

/// The impl and its trait, where a conversion's elided lifetimes have names. Its twin has their types in
/// the bound of a closure, where they would stand for any lifetime.
fn with_lifetimes_named(block: &ItemImpl, path: &Path) -> (ItemImpl, Path) {
    struct Namer(Vec<Lifetime>);

    impl VisitMut for Namer {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                *lifetime = Lifetime::new(&format!("'__e{}", self.0.len()), Span::call_site());
                self.0.push(lifetime.clone());
            }
        }

        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::FnPtr(_) | Type::TraitObject(_) => return,
                Type::Reference(to) => _ = to.lifetime.get_or_insert(parse_quote!('_)),
                _ => {}
            }
            syn::visit_mut::visit_type_mut(self, ty);
        }
    }

    let (mut block, mut path, mut namer) = (block.clone(), path.clone(), Namer(Vec::new()));
    if among("From Into", &bounds::name(&path)) {
        namer.visit_path_mut(&mut path);
        namer.visit_type_mut(&mut block.self_ty);
    }
    namer.0.iter().for_each(|name| block.generics.params.insert(0, parse_quote!(#name)));
    (block, path)
}

/// The bounds that the derivatives need of an impl's type parameters: those for the impl itself, and
/// those for its methods. A method may repeat a bound that the trait's own derivative has. Any other
/// has to go on the impl, which then holds for fewer types.
fn narrowing(block: &ItemImpl, path: &Path) -> [Vec<WherePredicate>; 2] {
    let (rt, generics) = (runtime(Span::call_site()), &block.generics);
    let is_argument = |name: &Ident| mentions(path.to_token_stream(), &|word| word == name);
    // The items of a sequence are active, so without its twin their conversion would be refused.
    let is_item =
        |name: &Ident| items(&block.self_ty).is_some_and(|ty| *name == quote!(#ty).to_string());
    let (mut own, inherited) = (
        twins::added(generics, is_argument, is_item),
        twins::added(generics, |name| !is_argument(name), |_| true),
    );
    // A trait seldom bounds a type that follows from its parameters, such as `A::Output`.
    let is_projected = |predicate: &&WherePredicate| match predicate {
        WherePredicate::Type(PredicateType { bounded_ty: Type::Path(ty), .. }) => {
            let names = &ty.path.segments;
            ty.qself.is_some() || names.len() > 1 && is_argument(&names[0].ident)
        }
        _ => false,
    };
    own.extend(inherited.iter().filter(is_projected).cloned());
    let arguments =
        path.segments.last().map(|last| type_arguments(&last.arguments)).unwrap_or_default();
    let import = without_arguments(path);
    for (position, argument) in arguments.into_iter().enumerate() {
        let Type::Path(TypePath { path: parameter, .. }) = argument else { continue };
        let Some(parameter) = parameter.get_ident() else { continue };
        let is_unbounded = quote!({
            #[allow(dead_code)]
            const __BOUNDED: u64 = !0;
            { #[allow(unused_imports)] use #import as __BOUNDED; __BOUNDED >> #position & 1 == 0 }
        });
        // `f64` stands in for the parameters where nothing is narrowed, so it has to meet the bound.
        let is_parameter = |name: &str| generics.type_params().any(|known| known.ident == name);
        let suits_f64 = |bound: &Path| {
            bounds::argument(bound).is_none_or(|right| is_parameter(&quote!(#right).to_string()))
        };
        let mut simple = Generics::default();
        simple.make_where_clause().predicates.extend(
            bounds::of(generics)
                .filter(|(subject, bound)| subject.is_ident(parameter) && suits_f64(bound))
                .map(|(_, bound)| -> WherePredicate { parse_quote!(#parameter: #bound) }),
        );
        for predicate in twins::added(&simple, |_| false, |_| false) {
            let narrowed = replace_names(quote!(#predicate), &|word, _| {
                is_parameter(&word.to_string()).then(|| quote!(#rt::Narrowed<#is_unbounded, #word>))
            });
            own.push(parse_quote!(#narrowed));
        }
    }
    [own, inherited]
}

/// The innermost items, if the type is a sequence or a reference to one.
fn items(ty: &Type) -> Option<&Type> {
    let item = match ty {
        Type::Reference(reference) => return items(&reference.elem),
        Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
            &**elem
        }
        Type::Path(ty) if bounds::name(&ty.path) == "Vec" => bounds::argument(&ty.path)?,
        _ => return None,
    };
    items(item).or(Some(item))
}

pub fn methods(items: &mut [ImplItem]) -> impl Iterator<Item = &mut ImplItemFn> {
    items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })
}

pub fn original<'o>(
    method: &'o mut ImplItemFn,
    owner: &'o Owner,
    options: &'o Options,
    errors: &mut Vec<Error>,
) -> Original<'o> {
    let skips = signature::take_skips(&mut method.sig, errors);
    let (name, hidden) = (&method.sig.ident, derivative_name(&method.sig.ident));
    let paths = [quote!(Self::#name), quote!(Self::#hidden)];
    Original {
        attributes: &method.attrs,
        signature: &method.sig,
        skips,
        body: Some(&method.block),
        owner,
        options,
        paths,
    }
}

pub fn inherent_method(
    method: &mut ImplItemFn,
    owner: &Owner,
    options: &Options,
    errors: &mut Vec<Error>,
) -> TokenStream {
    let (options, visibility) = (options.overridden(&mut method.attrs, errors), method.vis.clone());
    let original = original(method, owner, &options, errors);
    let pullback = if options.is_constant {
        Pullback::Cleared
    } else if original.signature.receiver().is_none() && original.skips.contains(&true) {
        Pullback::Skipping
    } else {
        Pullback::Opaque
    };
    let Derivative { preamble: attributes, signature, block: body, how } =
        original.derivative(derivative_name(&original.signature.ident), pullback, errors);
    let probe =
        probe(&original, &how).map(|(attributes, probe)| quote!(#attributes #visibility #probe));
    let by_path =
        Signature { ident: inherent_name(&original.signature.ident), ..signature.clone() };
    let call = original.derivative_call(&original.arguments(), &code!(Span::call_site() => __call));
    let (shared, allow) =
        (signature::inherited(original.attributes, "cfg track_caller"), allow_lints());
    let inline = inlining(true);
    quote! {
        #probe
        #attributes #visibility #signature #body
        #shared #[doc(hidden)] #inline #allow #visibility #by_path { #call }
    }
}

/// The method that describes a method's derivative, after its attributes.
pub fn probe(original: &Original, how: &How) -> Option<(TokenStream, TokenStream)> {
    let (name, how) =
        (how_name(&original.signature.ident), how.ty(Some(original.signature.receiver()?)));
    let (conditions, allow, rt) = (
        signature::inherited(original.attributes, "cfg"),
        allow_lints(),
        runtime(Span::call_site()),
    );
    Some((
        quote!(#conditions #[doc(hidden)] #allow),
        quote!(fn #name(&self) -> #how { #rt::default() }),
    ))
}
