//! `#[differentiate(checkpoint)]`. `operators/checkpoint.rs` in the runtime has the scheme.

use super::derivative::Original;
use super::signature;
use crate::names::{code, local, runtime};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, Result, Type};

/// One parameter's part in each step.
struct Parameter {
    /// Its owned copy, and the argument that is made of that.
    owned: TokenStream,
    restored: TokenStream,
    /// The argument as the derivative is given it, and as a `Tangent`, in each of the two calls.
    passed: [TokenStream; 2],
    seen: [TokenStream; 2],
    is_written: bool,
}

fn parameter(index: usize, argument: &TokenStream, ty: &Type, is_skipped: bool) -> Parameter {
    let (span, rt, copy) = (ty.span(), runtime(ty.span()), local(&format!("x{index}"), ty.span()));
    let names = [argument.clone(), quote!(#copy)];
    let (owned, restored, is_exclusive) = match ty {
        Type::Reference(syn::TypeReference { mutability, elem, .. }) => {
            let borrow = match mutability {
                Some(_) => {
                    code!(span => ::core::borrow::BorrowMut::<#elem>::borrow_mut(&mut #copy))
                }
                None => code!(span => ::core::borrow::Borrow::<#elem>::borrow(&#copy)),
            };
            (
                code!(span => ::std::borrow::ToOwned::to_owned(&*#argument)),
                borrow,
                mutability.is_some(),
            )
        }
        _ => (code!(span => ::core::clone::Clone::clone(&#argument)), quote!(#copy), false),
    };
    Parameter {
        owned,
        restored: quote!(let #copy = #restored;),
        passed: names.clone().map(|name| if is_exclusive { quote!(&mut *#name) } else { name }),
        seen: names
            .map(|name| if is_skipped { quote!(&#rt::Skipped(())) } else { code!(span => &#name) }),
        is_written: is_exclusive && !is_skipped,
    }
}

fn borrows(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(punct) => matches!(punct.as_char(), '&' | '\''),
        TokenTree::Group(group) => borrows(group.stream()),
        _ => false,
    })
}

/// The `Outcome` of the function, where `taped` is that of its body.
pub fn body(original: &Original, taped: &TokenStream) -> Result<TokenStream> {
    let result = signature::result(original.signature);
    if borrows(result.to_token_stream()) {
        return Err(Error::new_spanned(
            result,
            "a `checkpoint` function cannot return a borrow: return an owned value",
        ));
    }
    let (span, rt, arguments) =
        (Span::call_site(), runtime(Span::call_site()), original.arguments());
    let parameters = original.parameters();
    let parameters =
        Vec::from_iter(parameters.iter().enumerate().map(|(index, (_, ty))| {
            parameter(index, &arguments[index], ty, original.skips[index])
        }));
    let (written, outputs): (Vec<_>, Vec<_>) =
        (0..parameters.len()).filter(|&index| parameters[index].is_written).zip(1_usize..).unzip();
    let (derivative, generics) = (&original.paths[1], original.turbofish(quote!(_, _)));
    let indices = Vec::from_iter(0..parameters.len());

    // Each call ends with its value and its source, and the `Seeded` of each argument.
    let [first, second] = [0, 1].map(|call| {
        let (seen, passed) = (parameters.iter().map(|p| &p.seen[call]), parameters.iter().map(|p| &p.passed[call]));
        code!(span =>
            let __seeds = [#(__saved[#indices].seed(__run, #seen)),*];
            let __inputs = __seeds.map(|__seed| __seed.source);
            let (__value, __source) = __run.follow(__inputs, |__call| #derivative #generics(#(#passed,)* __call));
        )
    });
    let changed =
        |call: usize| Vec::from_iter(written.iter().map(|&index| &parameters[index].passed[call]));
    let (changed, changed_again) = (changed(0), changed(1));
    let (owned, restored) =
        (parameters.iter().map(|p| &p.owned), parameters.iter().map(|p| &p.restored));
    let (seen, copies) = (
        parameters.iter().map(|p| &p.seen[0]),
        indices.iter().map(|index| local(&format!("x{index}"), span)),
    );
    let (plain, count, clears) =
        (original.plain_call(), parameters.len(), original.clears(|index| original.skips[index]));
    Ok(code!(span => if __call.cx.is_checkpoint_due() {
        let (__value, __shadow, __pullback) = __call.defer(|__cx, __sources| {
            let __kept = __cx.tape().own(::core::cell::Cell::new(::core::option::Option::Some((#(#owned,)*))));
            let __saved: [#rt::Saved<_>; #count] = [#(__cx.save(#seen, __sources[#indices])),*];
            #clears
            let __tape = #rt::Tape::acquire();
            let (__value, __source, __inputs) = match __cx.ahead(&__tape) {
                ::core::option::Option::Some(__run) => { #first (__value, __source, __inputs) }
                ::core::option::Option::None => (#plain, #rt::Source::CONSTANT, [#rt::Source::CONSTANT; #count]),
            };
            let __outputs = [__cx.renew(&__tape, &__value, __source), #(__cx.renew(&__tape, #changed, __inputs[#written])),*];
            __cx.event(move || {
                let ::core::option::Option::Some((#(mut #copies,)*)) = __kept.get().take() else { return };
                #(#restored)*
                let __tape = #rt::Tape::acquire();
                let __run = __cx.replay(&__tape);
                let __start = __run.mark();
                #second
                __outputs[0].weigh(&__value, __source);
                #(__outputs[#outputs].weigh(#changed_again, __inputs[#written]);)*
                __run.unwind(__start);
                #(__saved[#indices].collect(__seeds[#indices]);)*
            });
            #(__cx.overwrite(__sources[#written], __outputs[#outputs]);)*
            (__value, __outputs[0].source)
        });
        (__value, __shadow, __call.cx.erase(__pullback))
    } else {
        let (__value, __shadow, __pullback) = #taped;
        (__value, __shadow, __call.cx.erase(__pullback))
    }))
}
