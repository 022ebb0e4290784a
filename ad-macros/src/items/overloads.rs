//! Impls of std's operator traits cannot gain methods, so each gets a twin impl of a runtime trait.

use super::bounds;
use super::derivative::Body;
use super::impls::{methods, original};
use super::options::Options;
use super::signature::{self, Owner};
use crate::kind::type_arguments;
use crate::names::{allow_lints, code, inlining, runtime, without_arguments};
use crate::vocabulary::{among, operator_token};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Error, ItemImpl, Path, TypePath, parse_quote};

/// `None` if the trait is no operator.
pub fn expand(
    block: &mut ItemImpl,
    path: &Path,
    owner: &Owner,
    options: &Options,
    errors: &mut Vec<Error>,
) -> Option<TokenStream> {
    let last = path.segments.last()?;
    let name = last.ident.to_string();
    let operator = name.trim_end_matches("Assign");
    if operator_token(operator).is_none()
        && !among("Neg Not Index IndexMut From Sum Product", &name)
    {
        return None;
    }
    let (span, rt, self_type) =
        (Span::call_site(), runtime(Span::call_site()), block.self_ty.clone());
    let right = type_arguments(&last.arguments)
        .first()
        .map_or(quote!(#self_type), ToTokens::to_token_stream);
    let mut output = Output(if name == "IndexMut" {
        parse_quote!(::core::ops::Index<#right>)
    } else {
        path.clone()
    });

    let method = methods(&mut block.items).next()?;
    let options = options.overridden(&mut method.attrs, errors);
    let mut twin = method.clone();
    signature::take_skips(&mut method.sig, &mut Vec::new());
    output.visit_impl_item_fn_mut(&mut twin);
    let mut original = original(&mut twin, owner, &options, errors);
    original.paths[0] = {
        let method = &original.signature.ident;
        quote!(<Self as #path>::#method)
    };
    let Body { code: body, is_inlined, .. } = original.body(errors);
    let body = with_trait(path, &body);
    let (inline, arguments, result) =
        (inlining(is_inlined), original.arguments(), signature::result(original.signature));
    let (this, other, operator) = (
        arguments.first()?,
        arguments.get(1).cloned().unwrap_or(quote!(_)),
        format_ident!("{operator}"),
    );
    let this_mut = original.signature.receiver().and_then(|receiver| receiver.mutability);

    let (cx, input) =
        (code!(span => __cx: #rt::Cx<'__t, __M>), |flag| quote!(#rt::Input<'__t, __M, #flag>));
    let (source, link) = (quote!(#rt::Source<'__t, __M>), quote!(#rt::Link<'__t, __M>));
    let (left_input, right_input, own_input) =
        (input(quote!(__L)), input(quote!(__R)), input(quote!(#rt::Yes)));
    let binary = |right: &TokenStream, shadows: TokenStream, pullback: TokenStream| {
        code!(span =>
            #rt::Binary<#rt::op::#operator, #right>, {
                type Value = #result;
                type Pullback<'__t, __M: #rt::Mode, __L: #rt::Flag, __R: #rt::Flag> =
                    #rt::Erased<'__t, __M, 2>;

                #inline
                fn binary<'__t, __M: #rt::Mode, __L: #rt::Flag, __R: #rt::Flag>(#this_mut #this,
                    #other: #right, #cx, __inputs: (#left_input, #right_input))
                    -> #rt::Outcome<'__t, __M, #result, #rt::Erased<'__t, __M, 2>>
                {
                    let __call = __cx.call(#shadows);
                    let (__value, __shadow, __pullback) = #body;
                    (__value, __shadow, __cx.erase(#pullback))
                }
            }
        )
    };
    let twin = match name.as_str() {
        "Neg" | "Not" => binary(
            &quote!(()),
            code!(span => [__inputs.0.0]),
            code!(span => #rt::Unary(__pullback)),
        ),
        "Index" => code!(span => #rt::Indexed<#right>, {
            type Eventful = #rt::Yes;

            #inline
            fn element<'__t, __M: #rt::Mode>(&#this, #other: #right, #cx, __whole: #source, _: #rt::Class) -> #source {
                __cx.follow([__whole.resolved().map(#rt::Shadow::borrowed),
                    #rt::Source::CONSTANT], |__call| #body).1.resolved()
            }
        }),
        "IndexMut" => code!(span => #rt::IndexedMut<#right>, {
            #inline
            fn element_mut<'__t, __M: #rt::Mode>(&mut #this, #other: #right, #cx, __whole: #link)
                -> #link {
                __cx.follow([#rt::Source::linked(__whole.collapsed()), #rt::Source::CONSTANT],
                    |__call| #body).1.shadow.link
            }
        }),
        "Sum" | "Product" => {
            let operator = if name == "Sum" { quote!(Add) } else { quote!(Mul) };
            code!(span => #rt::Accumulate<#rt::op::#operator, #right>, {
                #inline
                fn accumulate<'__t, __M: #rt::Mode>(#cx, __pairs: impl Iterator<Item =
                    (#right, #source)>) -> (Self, #source) {
                    let (#this, __source) = __cx.trace(__pairs);
                    __cx.follow([__source], |__call| #body)
                }
            })
        }
        "From" => code!(span => #rt::Conversion<#right>, {
            #inline
            fn convert<'__t, __M: #rt::Mode>(#this: #right, _: impl FnOnce(#right) -> Self, #cx,
                __source: #source) -> (Self, #source) {
                __cx.follow([__source], |__call| #body)
            }
        }),
        _ if name.ends_with("Assign") => code!(span => #rt::Compound<#rt::op::#operator, #right>, {
            type Pullback<'__t, __M: #rt::Mode, __R: #rt::Flag> = #rt::Deferred<'__t, __M, 2>;

            #inline
            fn compound<'__t, __M: #rt::Mode, __R: #rt::Flag>(&mut #this, #other: #right, #cx,
                __inputs: (#own_input, #right_input))
                -> #rt::Ruled<'__t, __M, (), 2>
            {
                __cx.in_place([__inputs.0.0, __inputs.1.0], |__call| #body)
            }
        }),
        _ => binary(&right, code!(span => [__inputs.0.0, __inputs.1.0]), code!(span => __pullback)),
    };
    Some(twin_impl(block, twin))
}

/// An impl for the same type and generics as `block`. `twin` is its trait, a comma and its braces.
pub fn twin_impl(block: &ItemImpl, twin: TokenStream) -> TokenStream {
    let mut twin: Vec<_> = twin.into_iter().collect();
    let items = twin.pop();
    twin.pop();

    let (mut generics, self_type) = (block.generics.clone(), &block.self_ty);
    generics.make_where_clause().predicates.extend(bounds::added(
        &block.generics,
        |_| false,
        |_| true,
    ));
    let ((parameters, _, clause), conditions, allow) =
        (generics.split_for_impl(), signature::inherited(&block.attrs, "cfg"), allow_lints());
    quote!(#conditions #[doc(hidden)] #allow impl #parameters #(#twin)* for #self_type #clause #items)
}

/// The body of a twin, in which the trait's methods are in scope as they are in its own impl.
pub fn with_trait(path: &Path, body: &TokenStream) -> TokenStream {
    let path = without_arguments(path);
    quote!({ use #path as _; #body })
}

/// Spells `Self::Output` out, since the twin is an impl of another trait.
struct Output(Path);

impl VisitMut for Output {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        let (names, path) = (
            Vec::from_iter(ty.path.segments.iter().map(|segment| segment.ident.to_string())),
            &self.0,
        );
        if ty.qself.is_none() && names == ["Self", "Output"] {
            *ty = parse_quote!(<Self as #path>::Output);
        } else {
            syn::visit_mut::visit_type_path_mut(self, ty);
        }
    }
}
