//! Impls of std's operator traits cannot gain methods, so each gets a twin impl of a runtime trait.

use super::derivative::{Body, Original, typed_outcome};
use super::impls::{methods, original};
use super::options::Options;
use super::signature::{self, Owner};
use super::{bounds, twins};
use crate::kind::type_arguments;
use crate::lower::{Convention, any};
use crate::names::{allow_lints, code, flag, inlining, runtime, without_arguments};
use crate::vocabulary::{among, operator_token};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Error, Expr, Generics, Ident, ImplItem, ItemImpl, Path, Stmt, Type, TypePath, parse_quote,
};

pub fn is_operator(name: &str) -> bool {
    operator_token(name.trim_end_matches("Assign")).is_some()
        || among("Neg Not Index IndexMut From Sum Product", name)
}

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
    if !is_operator(&name) {
        return None;
    }
    let (span, rt, self_type) =
        (Span::call_site(), runtime(Span::call_site()), block.self_ty.clone());
    let right = type_arguments(&last.arguments)
        .first()
        .map_or(quote!(#self_type), ToTokens::to_token_stream);
    let mut output = Output(output(block, path));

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
    let convention = match name.as_str() {
        "IndexMut" | "Sum" | "Product" | "From" => Convention::Erased,
        _ if !original.is_typed() => Convention::Erased,
        _ if name.ends_with("Assign") => Convention::InPlace,
        _ => Convention::Typed,
    };
    let mut whole = original.body(convention, errors);
    whole.code = with_trait(path, &whole.code);
    let (mut body, mut typed) = (whole.code.clone(), None);
    if whole.is_typed {
        let (twin, call) = typed_twin(block, &original, (&name, &right), &whole)?;
        (typed, body) = (Some(twin_impl(block, twin)), call);
    }
    let has_references = |ty: &TokenStream| ty.to_string().contains(['&', '\'']);
    let is_inline =
        whole.is_typed && original.can_be_opaque() && !has_references(&quote!(#self_type #right));
    let is_inlined = whole.is_inlined && !whole.is_typed;
    let (inline, arguments, result) =
        (inlining(is_inlined), original.arguments(), signature::result(original.signature));
    let (this, other, operator) = (
        arguments.first()?,
        arguments.get(1).cloned().unwrap_or(quote!(_)),
        format_ident!("{operator}"),
    );
    let this_mut = original.signature.receiver().and_then(|receiver| receiver.mutability);

    let (cx, call) =
        (code!(span => __cx: #rt::Cx<'__t, __M>), code!(span => __call: #rt::Call<'__t, __M, 2>));
    let (source, link) = (quote!(#rt::Source<'__t, __M>), quote!(#rt::Link<'__t, __M>));
    let binary = |right: &TokenStream, sources: TokenStream| {
        let by_value = is_inline.then(|| by_value(&block.generics, &operator, right));
        code!(span => #rt::Binary<#rt::op::#operator, #right>, {
            type Value = #result;
            type Pullback<'__t, __M: #rt::Mode> = #rt::Deferred<'__t, __M, 2>;

            #inline
            fn binary<'__t, __M: #rt::Mode>(#this_mut #this, #other: #right, #call) -> #rt::Ruled<'__t, __M, #result, 2> {
                __call.defer(|__cx, __sources| __cx.follow(#sources, |__call| #body))
            }

            #by_value
        })
    };
    let lent = match original.body.is_some_and(only_lends) {
        true => code!(span =>
            let __call = __cx.call([#rt::Shadow::linked(__whole), __cx.constant()]);
            (#body).1.link
        ),
        false => code!(span =>
            let __sources = [#rt::Source::linked(__whole.collapsed()), #rt::Source::CONSTANT];
            __cx.follow(__sources, |__call| #body).1.shadow.link
        ),
    };
    let compound = match whole.is_typed {
        true => {
            code!(span => __call.defer(|__cx, __sources| __cx.follow(__sources, |__call| #body)))
        }
        false => code!(span => __call.cx.in_place(__call.shadows, |__call| #body)),
    };
    let twin = match name.as_str() {
        "Neg" | "Not" => binary(&quote!(()), code!(span => [__sources[0]])),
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
                #lent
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
            type Pullback<'__t, __M: #rt::Mode> = #rt::Deferred<'__t, __M, 2>;

            #inline
            fn compound<'__t, __M: #rt::Mode>(&mut #this, #other: #right, #call)
                -> #rt::Ruled<'__t, __M, (), 2>
            {
                #compound
            }
        }),
        _ => binary(&right, code!(span => __sources)),
    };
    let twin = twin_impl(block, twin);
    Some(quote!(#typed #twin))
}

/// The method by which generic code reaches the twin that takes typed shadows.
fn by_value(generics: &Generics, operator: &Ident, right: &TokenStream) -> TokenStream {
    let (rt, inline) = (runtime(Span::call_site()), inlining(true));
    let back = signature::opaque([generics]);
    code!(Span::call_site() =>
        #inline
        fn by_value<'__t, __M: #rt::Mode, __C: #rt::Given<'__t, __M>>(self, __other: #right, __call: __C)
            -> (Self::Value, __C::Result, #back) {
            <Self as #rt::Overload<#rt::op::#operator, #right>>::overload(self, __other, __call)
        }
    )
}

/// The twin that takes typed shadows, and its call from the other, which generic code uses.
fn typed_twin(
    block: &ItemImpl,
    original: &Original,
    (name, right): (&str, &TokenStream),
    body: &Body,
) -> Option<(TokenStream, TokenStream)> {
    let (span, rt, arguments) =
        (Span::call_site(), runtime(Span::call_site()), original.arguments());
    let (this, operator) =
        (arguments.first()?, format_ident!("{}", name.trim_end_matches("Assign")));
    let (other, right) =
        arguments.get(1).map_or((quote!(()), quote!(())), |other| (other.clone(), right.clone()));
    let (statements, inline) = (body.typed(arguments.len()), inlining(body.is_inlined));
    let (pullback, back) = match original.can_be_opaque() {
        true => (
            code!(span => __cx.hide_if(__is_hidden, __pullback)),
            signature::opaque([&block.generics]),
        ),
        false => (
            code!(span => __cx.hide(#rt::No, __pullback)),
            quote!(#rt::Back<#rt::HiddenFor<'__t, __M, __C>>),
        ),
    };
    let outcome = typed_outcome(&pullback);
    let (generics, recurs) =
        (quote!(<'__t, __M: #rt::Mode, __C: #rt::Given<'__t, __M>>), flag(body.may_recurse));
    let result = signature::result(original.signature);
    let (parameters, answer) =
        (code!(span => #other: #right, __call: __C), quote!(__C::Result, #back));
    let given = code!(span => #this, #other, __call);
    Some(match name {
        "Index" => (
            code!(span => #rt::Subscript<#right>, {
                #inline
                fn __ad_subscript #generics(&#this, #parameters) -> (#answer) {
                    #statements
                    let (_, __shadow, __pullback) = #outcome;
                    (__shadow, __pullback)
                }
            }),
            code!(span => {
                let (__shadow, __pullback) = <Self as #rt::Subscript<#right>>::__ad_subscript(#given);
                ((), __shadow, __pullback)
            }),
        ),
        _ if name.ends_with("Assign") => (
            code!(span => #rt::OverloadInPlace<#rt::op::#operator, #right>, {
                type Recurs = #recurs;

                #inline
                fn overload #generics(&mut #this, #parameters) -> ((), #answer) { #statements #outcome }
            }),
            quote!(<Self as #rt::OverloadInPlace<#rt::op::#operator, #right>>::overload(#given)),
        ),
        _ => {
            let this_mut = original.signature.receiver().and_then(|receiver| receiver.mutability);
            (
                code!(span => #rt::Overload<#rt::op::#operator, #right>, {
                    type Value = #result;
                    type Recurs = #recurs;

                    #inline
                    fn overload #generics(#this_mut #this, #parameters) -> (#result, #answer) { #statements #outcome }
                }),
                quote!(<Self as #rt::Overload<#rt::op::#operator, #right>>::overload(#given)),
            )
        }
    })
}

/// Whether the body writes nothing, and ends by borrowing a place. Then its pullback has nothing to do
/// but to run events, which its caller's does too.
fn only_lends(body: &syn::Block) -> bool {
    let Some((Stmt::Expr(Expr::Reference(last), None), before)) = body.stmts.split_last() else {
        return false;
    };
    let may_write = |part: &Expr| match part {
        Expr::Binary(binary) => binary
            .op
            .to_token_stream()
            .to_string()
            .strip_suffix('=')
            .is_some_and(|rest| !among("< > = !", rest)),
        Expr::Path(_)
        | Expr::Lit(_)
        | Expr::Field(_)
        | Expr::Index(_)
        | Expr::Paren(_)
        | Expr::Cast(_) => false,
        _ => true,
    };
    let is_harmless = |statement: &Stmt| match statement {
        Stmt::Local(local) => {
            local.init.iter().all(|init| init.diverge.is_none() && !any(&init.expr, may_write))
        }
        Stmt::Macro(check) => check
            .mac
            .path
            .get_ident()
            .is_some_and(|name| among("assert debug_assert", &name.to_string())),
        _ => false,
    };
    !any(&last.expr, may_write) && before.iter().all(is_harmless)
}

/// An impl for the same type and generics as `block`. `twin` is its trait, a comma and its braces.
pub fn twin_impl(block: &ItemImpl, twin: TokenStream) -> TokenStream {
    let mut twin: Vec<_> = twin.into_iter().collect();
    let items = twin.pop();
    twin.pop();

    let (mut generics, self_type) = (block.generics.clone(), &block.self_ty);
    generics.make_where_clause().predicates.extend(twins::added(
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

/// The impl's `Output`. Its definition is best, since the trait's path may elide a lifetime.
fn output(block: &ItemImpl, path: &Path) -> Type {
    let declared = Vec::from_iter(block.items.iter().filter_map(|item| match item {
        ImplItem::Type(output) => Some(&output.ty),
        _ => None,
    }));
    match (&declared[..], bounds::argument(path)) {
        ([only], _) => Type::clone(only),
        (_, Some(index)) if bounds::name(path) == "IndexMut" => {
            parse_quote!(<Self as ::core::ops::Index<#index>>::Output)
        }
        _ => parse_quote!(<Self as #path>::Output),
    }
}

/// Spells `Self::Output` out, since the twin is an impl of another trait.
struct Output(Type);

impl VisitMut for Output {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let is_output = matches!(ty, Type::Path(TypePath { qself: None, path, .. })
            if path.segments.iter().map(|segment| segment.ident.to_string()).eq(["Self", "Output"]));
        match is_output {
            true => *ty = self.0.clone(),
            false => syn::visit_mut::visit_type_mut(self, ty),
        }
    }
}
