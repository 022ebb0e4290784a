//! Impls of std's traits for conversion and iteration. Like an operator's, each gets a twin impl of
//! a runtime trait.

use super::bounds;
use super::impls::{methods, original};
use super::options::Options;
use super::overloads::{twin_impl, with_trait};
use super::signature::{self, Owner};
use crate::lower::Convention;
use crate::names::{allow_lints, code, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, ItemImpl, Path, parse_quote};

/// Each trait, and the method that is followed.
const TRAITS: [(&str, &str); 9] = [
    ("AsRef", "as_ref"),
    ("AsMut", "as_mut"),
    ("Into", "into"),
    ("TryFrom", "try_from"),
    ("FromIterator", "from_iter"),
    ("Extend", "extend"),
    ("IntoIterator", "into_iter"),
    ("Iterator", "next"),
    ("DoubleEndedIterator", "next_back"),
];

pub fn followed_method(name: &str) -> Option<&'static str> {
    TRAITS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// `None` if the trait is another.
pub fn expand(
    block: &mut ItemImpl,
    path: &Path,
    owner: &Owner,
    options: &Options,
    errors: &mut Vec<Error>,
) -> Option<TokenStream> {
    let name = bounds::name(path);
    let followed = followed_method(&name)?;
    let method = methods(&mut block.items).find(|method| method.sig.ident == followed)?;
    let options = options.overridden(&mut method.attrs, errors);
    let mut twin = method.clone();
    signature::take_skips(&mut method.sig, &mut Vec::new());
    if options.is_constant {
        return Some(TokenStream::new());
    }
    if name == "IntoIterator" {
        // In a derivative the iterator has another type.
        twin.sig.output = parse_quote!(-> impl Sized);
    }
    let mut original = original(&mut twin, owner, &options, errors);
    let method = &original.signature.ident;
    original.paths[0] = quote!(<Self as #path>::#method);
    let (body, this) = (
        with_trait(path, &original.body(Convention::Erased, errors).code),
        original.arguments().pop()?,
    );
    let this_mut = original.signature.receiver().and_then(|receiver| receiver.mutability);

    let (span, rt, other) = (Span::call_site(), runtime(Span::call_site()), bounds::argument(path));
    let (mode, source) = (quote!(<'__t, __M: #rt::Mode>), quote!(#rt::Source<'__t, __M>));
    let cx = code!(span => __cx: #rt::Cx<'__t, __M>);
    let inputs = code!(span => #cx, __source: #source);
    let follow = code!(span => __cx.follow([__source], move |__call| #body));
    let item = quote!(::core::option::Option<Self::Item>);
    let twin = match name.as_str() {
        "AsRef" => quote!(#rt::Lends<#other>, {
            #[inline] fn __ad_lend #mode(&#this, #inputs) -> (&#other, #source) { #follow }
        }),
        "AsMut" => quote!(#rt::LendsMut<#other>, {
            #[inline] fn __ad_lend_mut #mode(&mut #this, #inputs) -> (&mut #other, #source) { #follow }
        }),
        "Into" => quote!(#rt::OwnInto<#other>, {
            #[inline] fn own_into #mode(#this_mut #this, #inputs) -> (#other, #source) { #follow }
        }),
        "TryFrom" => quote!(#rt::TryConversion<#other>, {
            #[inline]
            fn try_convert #mode(#this: #other, #inputs)
                -> (::core::result::Result<Self, Self::Error>, #source) { #follow }
        }),
        "FromIterator" => code!(span => #rt::Collect<#other>, {
            #[inline]
            fn collect #mode(#cx, __pairs: impl Iterator<Item = (#other, #source)>) -> (Self, #source) {
                let (#this, __source) = __cx.trace(__pairs);
                #follow
            }
        }),
        "Extend" => {
            let receiver = &original.arguments()[0];
            code!(span => #rt::OwnExtend<#other>, {
                #[inline]
                fn own_extend #mode(&mut #receiver, #inputs, __pairs: impl Iterator<Item = (#other, #source)>) {
                    let (#this, __items) = __cx.trace(__pairs);
                    __cx.follow([__source, __items], move |__call| #body);
                }
            })
        }
        "IntoIterator" => code!(span => #rt::OwnItems, {
            #[inline]
            fn own_items #mode(#this_mut #this, #inputs) -> impl Iterator<Item = (Self::Item, #source)> {
                let (__items, __source) = #follow;
                let __way = #rt::probe(&__items).iteration();
                #rt::require_items(__way.known);
                __way.start(__items, __cx.call([__source.shadow])).0
            }
        }),
        "Iterator" => quote!(#rt::Stepping, {
            #[inline] fn step #mode(&mut #this, #inputs) -> (#item, #source) { #follow }
        }),
        _ => quote!(#rt::SteppingBack, {
            #[inline] fn step_back #mode(&mut #this, #inputs) -> (#item, #source) { #follow }
        }),
    };
    let (twin, conversion) = (twin_impl(block, twin), other.filter(|_| name == "Into"));
    let conversion = conversion.map(|target| {
        let (mut generics, from) = (block.generics.clone(), &block.self_ty);
        generics.make_where_clause().predicates.push(parse_quote!(#from: #rt::OwnInto<#target>));
        let ((parameters, _, clause), conditions, allow) =
            (generics.split_for_impl(), signature::inherited(&block.attrs, "cfg"), allow_lints());
        code!(span => #conditions #allow impl #parameters #rt::Conversion<#from> for #target #clause {
            #[inline]
            fn convert #mode(__value: #from, _: impl FnOnce(#from) -> Self, #inputs) -> (Self, #source) {
                #rt::OwnInto::own_into(__value, __cx, __source)
            }
        })
    });
    Some(quote!(#twin #conversion))
}
