//! `#[differentiate(checkpoint)]`. `operators/checkpoint.rs` in the runtime has the scheme.

use super::derivative::Original;
use super::signature;
use crate::names::{code, local, runtime};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, Index, Result, Type};

/// The copies of arguments that a checkpoint or a custom rule keeps for the backward sweep.
pub struct Copies {
    /// An expression with the type of them all, which is never run.
    pub owned: TokenStream,
    /// An expression for whether they can all be made.
    pub are_possible: TokenStream,
    /// An expression for their size.
    pub bytes: TokenStream,
    /// Statements that put them on the tape of `__cx`, if it admits them by `__is_send`.
    pub keep: TokenStream,
    /// Statements that make new arguments of them, called `names`.
    pub restore: TokenStream,
    pub names: Vec<Ident>,
}

impl Copies {
    /// What is behind a `&` is kept apart, since other calls may share its copy. Unless the copies
    /// `are_needed`, it does not have to be `Clone`.
    pub fn of<'a>(
        arguments: impl Iterator<Item = (TokenStream, &'a Type)>,
        are_needed: bool,
    ) -> Self {
        let [mut all, mut sizes, mut apart, mut together, mut own_sizes, mut restored] =
            [const { Vec::new() }; 6];
        let (mut names, mut flags) = (Vec::new(), Vec::new());
        for (index, (argument, ty)) in arguments.enumerate() {
            let ty = bare(ty);
            let (span, rt, position) = (ty.span(), runtime(ty.span()), Index::from(together.len()));
            let [name, kept, flag] =
                ["y", "k", "c"].map(|prefix| local(&format!("{prefix}{index}"), span));
            let (target, owned) = match ty {
                Type::Reference(_) => {
                    (quote!(&*#argument), code!(span => ::std::borrow::ToOwned::to_owned))
                }
                _ => (quote!(&#argument), code!(span => ::core::clone::Clone::clone)),
            };
            let bytes = code!(span => #rt::probe(#target).clone_bytes(#target));
            sizes.push(bytes.clone());
            restored.push(match ty {
                Type::Reference(syn::TypeReference { mutability: None, elem, .. }) => {
                    let is_possible = match are_needed {
                        true => code!(span => #rt::Yes),
                        false => code!(span => #rt::probe(#target).can_be_kept()),
                    };
                    all.push(code!(span => #rt::Keeps::copy(#is_possible, #target)));
                    apart.push(code!(span => let #flag = #is_possible;
                        let #kept = __cx.keep_borrowed((#flag, __is_send), #target, #bytes,
                        |__old, __new| #rt::probe(__new).is_replica(__old, __new));));
                    flags.push(code!(span => #rt::is(#is_possible)));
                    code!(span => let #name = #kept.get();
                        let #name = #rt::Keeps::<#elem>::lend(#flag, &*#name);)
                }
                Type::Reference(syn::TypeReference { elem, .. }) => code!(span =>
                    let mut #name = #owned(::core::borrow::Borrow::<#elem>::borrow(&__values.#position));
                    let #name = ::core::borrow::BorrowMut::<#elem>::borrow_mut(&mut #name);),
                _ => code!(span => let #name = #owned(&__values.#position);),
            });
            if !matches!(ty, Type::Reference(syn::TypeReference { mutability: None, .. })) {
                all.push(code!(span => #owned(#target)));
                together.push(code!(span => #owned(#target)));
                own_sizes.push(bytes);
            }
            names.push(name);
        }
        let span = Span::call_site();
        Copies {
            owned: quote!((#(#all,)*)),
            are_possible: quote!(true #(&& #flags)*),
            bytes: quote!(0 #(+ #sizes)*),
            keep: code!(span => #(#apart)*
                let __kept = __cx.tape().keep(__is_send, (#(#together,)*), 0 #(+ #own_sizes)*);),
            restore: code!(span => let __values = __kept.get(); #(#restored)*),
            names,
        }
    }
}

fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(inner) => bare(&inner.elem),
        Type::Paren(inner) => bare(&inner.elem),
        _ => ty,
    }
}

/// One parameter's part in the two calls.
struct Parameter {
    /// The argument as the derivative is given it, and as a `Tangent`, in each.
    passed: [TokenStream; 2],
    seen: [TokenStream; 2],
    is_written: bool,
}

fn parameter(names: [TokenStream; 2], ty: &Type, is_skipped: bool) -> Parameter {
    let (span, rt) = (ty.span(), runtime(ty.span()));
    let is_exclusive =
        matches!(bare(ty), Type::Reference(reference) if reference.mutability.is_some());
    Parameter {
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
    let Copies { owned, bytes, keep, restore, names, .. } =
        Copies::of(arguments.iter().cloned().zip(parameters.iter().map(|(_, ty)| ty)), true);
    let parameters = Vec::from_iter(parameters.iter().enumerate().map(|(index, (_, ty))| {
        let names = [arguments[index].clone(), names[index].to_token_stream()];
        parameter(names, ty, original.skips[index])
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
            let __before = __run.footprint();
            let (__value, __source) = __run.follow(__inputs, |__call| #derivative #generics(#(#passed,)* __call));
        )
    });
    let changed =
        |call: usize| Vec::from_iter(written.iter().map(|&index| &parameters[index].passed[call]));
    let (changed, changed_again) = (changed(0), changed(1));
    let seen = parameters.iter().map(|p| &p.seen[0]);
    let (plain, count, clears) =
        (original.plain_call(), parameters.len(), original.clears(|index| original.skips[index]));
    let output_count = 1 + written.len();
    Ok(code!(span => {
        let __is_send = #rt::probe_result(|| #owned).may_change_threads();
        let __checkpoint = __call.cx.checkpoint(|| (), __is_send);
        if __checkpoint.is_due() {
            let (__value, __shadow, __pullback) = __call.defer(|__cx, __sources| {
                #keep
                let __saved: [#rt::Saved<_>; #count] = [#(__cx.save(#seen, __sources[#indices])),*];
                // Without outputs it is a trial, which is not swept.
                let __again = move |__outputs: ::core::option::Option<[#rt::Replayed<_>; #output_count]>| {
                    #restore
                    let __tape = #rt::Tape::acquire();
                    let __run = __cx.replay(&__tape);
                    let __start = __run.mark();
                    #second
                    if let ::core::option::Option::Some(__outputs) = __outputs {
                        __outputs[0].weigh(&__value, __source);
                        #(__outputs[#outputs].weigh(#changed_again, __inputs[#written]);)*
                        __run.unwind(__start);
                        #(__saved[#indices].collect(__seeds[#indices]);)*
                    }
                    __run.footprint() - __before
                };
                __checkpoint.copied(#bytes, || __again(::core::option::Option::None));
                #clears
                let __tape = #rt::Tape::acquire();
                let (__value, __source, __inputs) = match __cx.ahead(&__tape) {
                    ::core::option::Option::Some(__run) => { #first (__value, __source, __inputs) }
                    ::core::option::Option::None => (#plain, #rt::Source::CONSTANT, [#rt::Source::CONSTANT; #count]),
                };
                let __outputs = [__cx.renew(&__tape, &__value, __source), #(__cx.renew(&__tape, #changed, __inputs[#written])),*];
                __cx.event(move || _ = __again(::core::option::Option::Some(__outputs)));
                #(__cx.overwrite(__sources[#written], __outputs[#outputs]);)*
                (__value, __outputs[0].source())
            });
            (__value, __shadow, __call.cx.erase(__pullback))
        } else {
            let (__value, __shadow, __pullback) = #taped;
            __checkpoint.taped();
            (__value, __shadow, __call.cx.erase(__pullback))
        }
    }))
}
