//! A derivative that calls the user's `jvp` and `vjp` rules.
//!
//! The arguments travel as one tuple. Each call of a rule is itself differentiated, in forward mode,
//! which gives the higher orders if the rule has a derivative.

use super::checkpoint::Copies;
use super::derivative::Original;
use super::signature;
use crate::emit;
use crate::kind::Kind;
use crate::lower::{self, Context, Input, Syntax};
use crate::names::{code, is_capitalised, local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, ExprPath, Ident, Index, Result, ReturnType, Type, parse_quote};

struct Parameter {
    name: Ident,
    argument: TokenStream,
    ty: Type,
    is_skipped: bool,
}

pub fn body(original: &Original) -> Result<TokenStream> {
    let (span, rt, options) = (Span::call_site(), runtime(Span::call_site()), original.options);
    let context = Context { is_rule: true, ..original.owner.context(original.signature) };
    let parameters = original
        .parameters()
        .into_iter()
        .zip(original.arguments())
        .zip(&original.skips)
        .enumerate();
    let mut parameters: Vec<_> = parameters
        .map(|(index, (((_, ty), argument), &is_skipped))| Parameter {
            name: local(&format!("x{index}"), span),
            argument,
            ty,
            is_skipped,
        })
        .collect();
    if let Some(parameter) =
        parameters.iter().find(|parameter| Kind::of(&parameter.ty, &[]).is_exclusive())
    {
        return Err(Error::new(
            parameter.ty.span(),
            "a function with a custom rule cannot take `&mut`: return the new value instead",
        ));
    }

    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
    let ([function, derivative], count) = (&original.paths, parameters.len());
    let (plain_generics, generics) =
        (original.turbofish(quote!()), original.turbofish(quote!(_, _)));
    let (mut prelude, mut plain) =
        (TokenStream::new(), quote!(#function #plain_generics(#(#names),*)));
    if let Some(save) = &options.save {
        let (name, arguments) =
            (local("saved", span), parameters.iter().map(|parameter| &parameter.argument));
        prelude = quote!(let #name =
            ::std::sync::Arc::new(#save(#(::core::clone::Clone::clone(&#arguments)),*)););
        plain = quote!(::core::clone::Clone::clone(&#name.0));
        parameters.push(Parameter {
            argument: quote!(#name),
            name,
            ty: parse_quote!(_),
            is_skipped: true,
        });
    }
    let rules = Rules { parameters: &parameters, count, context: &context };
    let (pattern, arguments) = (
        rules.tuple(|_, parameter| parameter.name.clone()),
        rules.tuple(|_, parameter| parameter.argument.clone()),
    );

    let (jvp, vjp) = (
        options.jvp.as_ref().map(|rule| rules.jvp(rule)).transpose()?,
        options.vjp.as_ref().map(|rule| rules.vjp(rule)).transpose()?,
    );
    let tangents =
        jvp.as_ref().map_or_else(|| quote!(extend_by_vjp(#vjp)), |jvp| quote!(extend_by_jvp(#jvp)));
    // A float's one row can be had at once, which spares a copy of arguments that may have none.
    let is_plain = parameters[..count]
        .iter()
        .all(|parameter| is_plain_data(&Kind::of(&parameter.ty, &context.floats)));
    let cotangents = match &vjp {
        None => code!(span => __custom.pull_by_jvp(#jvp)),
        Some(_)
            if !is_plain
                && Kind::of(&signature::result(original.signature), &context.floats)
                    == Kind::Float =>
        {
            code!(span => __custom.pull_by_vjp(#vjp))
        }
        Some(_) => rules.deferred(&pattern, &vjp),
    };
    let checks = order_checks(original);
    // A view or an alias does not spell `&mut`.
    let read_only = parameters[..count].iter().map(|Parameter { argument, ty, .. }| {
        let is_exclusive = code!(ty.span() => #rt::probe(&#argument).is_exclusive());
        code!(ty.span() => #rt::require_read_only(#is_exclusive);)
    });
    Ok(code!(span => {
        #(#read_only)*
        #checks
        #prelude
        __call.defer(|__cx, __sources| {
            let __custom = #rt::Custom::new(__cx, #arguments, &__sources, |#pattern| #plain, |#pattern, __call| {
                let (__value, __shadow, _) = #derivative #generics(#(#names,)* __call);
                (__value, __shadow)
            }).#tangents;
            #cotangents
        })
    }))
}

fn is_plain_data(kind: &Kind) -> bool {
    match kind.peeled() {
        Kind::Sequence(element) => matches!(**element, Kind::Float | Kind::Integer),
        kind => matches!(kind, Kind::Float | Kind::Integer | Kind::Inert),
    }
}

struct Rules<'r> {
    parameters: &'r [Parameter],
    /// How many of them the function has. What `save` returned may follow.
    count: usize,
    context: &'r Context,
}

impl Rules<'_> {
    /// The tuple of the arguments, as a pattern or as a value.
    fn tuple<T: quote::ToTokens>(&self, part: impl Fn(usize, &Parameter) -> T) -> TokenStream {
        let rt = runtime(Span::call_site());
        let parts = self.parameters.iter().enumerate().map(|(index, parameter)| {
            let part = part(index, parameter);
            if parameter.is_skipped { quote!(#rt::Skipped(#part)) } else { quote!(#part) }
        });
        quote!((#(#parts,)*))
    }

    fn jvp(&self, rule: &ExprPath) -> Result<TokenStream> {
        let seed = local("seed", rule.span());
        let active =
            self.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_skipped);
        self.closure(
            rule,
            active
                .map(|(index, _)| Index::from(index))
                .map(|index| quote!(&#seed.#index))
                .collect(),
        )
    }

    fn vjp(&self, rule: &ExprPath) -> Result<TokenStream> {
        let seed = local("seed", rule.span());
        self.closure(rule, vec![quote!(#seed)])
    }

    /// The derivative of `|arguments, seed| rule(..)`.
    fn closure(&self, rule: &ExprPath, seeds: Vec<TokenStream>) -> Result<TokenStream> {
        let (span, (own, saved)) = (rule.span(), self.parameters.split_at(self.count));
        let (names, saved) = (
            own.iter().map(|parameter| &parameter.name),
            Vec::from_iter(saved.iter().map(|parameter| &parameter.name)),
        );
        let body =
            syn::parse2(code!(span => #rule(#(#names,)* #(&#saved.0, &#saved.1,)* #(#seeds),*)))?;
        let (arguments, seed) = (local("arguments", span), local("seed", span));
        let pattern = self.tuple(|_, parameter| parameter.name.clone());
        let patterns: [syn::Pat; 2] = [parse_quote!(#pattern), parse_quote!(#seed)];
        let (syntax, inputs) =
            (Syntax::default(), patterns.iter().map(Input::of_closure).collect());
        let program = lower::lower(&syntax, self.context, inputs, &ReturnType::Default, &body)?;
        let outcome =
            emit::derivative(&program, self.context, &[quote!(#arguments), quote!(#seed)])?;
        Ok(code!(span => |#arguments, #seed, __call| {
            let (__value, __shadow, _) = #outcome;
            (__value, __shadow)
        }))
    }

    /// Keeps copies of the arguments and calls the rule in the backward sweep, where that is best.
    fn deferred(&self, pattern: &TokenStream, vjp: &Option<TokenStream>) -> TokenStream {
        let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
        let arguments =
            self.parameters.iter().map(|Parameter { name, ty, .. }| (quote!(#name), ty));
        let Copies { owned, are_possible, bytes, keep, restore, names } =
            Copies::of(arguments, false);
        let restored = self.tuple(|index, _| names[index].clone());
        let active =
            self.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_skipped);
        let saved = active.map(
            |(index, Parameter { name, .. })| code!(span => __cx.save(&#name, __sources[#index])),
        );
        code!(span =>
            let #pattern = __custom.arguments();
            let __is_send = #rt::probe_result(|| (#owned, __custom.shape())).may_change_threads();
            if #are_possible && __custom.may_wait(__is_send, #bytes) {
                #keep
                __custom.pull_later([#(#saved),*], __is_send, move |__pending| {
                    #restore
                    __pending.run(#restored, #vjp)
                })
            } else {
                __custom.pull_by_vjp(#vjp)
            }
        )
    }
}

/// Refuses, at build time, an order that the rules cannot give.
fn order_checks(original: &Original) -> TokenStream {
    let (options, rt, name) =
        (original.options, runtime(Span::call_site()), &original.signature.ident);
    let (levels, is_reverse) = (
        quote!(<<__M as #rt::Mode>::Order as #rt::Order>::LEVELS),
        quote!(<__M as #rt::Mode>::REVERSE),
    );
    if let Some(save) = &options.save {
        let message = format!(
            "`{name}` has only first derivatives, because its rules use what `save` computed"
        );
        return code!(save.span() =>
            const { ::core::assert!(#levels + #is_reverse as usize <= 1, #message) };);
    }
    let (jvp, vjp) = (options.jvp.as_ref(), options.vjp.as_ref());
    let uses =
        [(jvp.or(vjp), quote!(#levels <= 1)), (vjp.or(jvp), quote!(#levels == 0 || !#is_reverse))];
    let checks =
        uses.into_iter().filter_map(|(rule, is_first_order)| {
            let path = &rule?.path;
            let is_free =
                path.segments.iter().rev().nth(1).is_none_or(|owner| !is_capitalised(&owner.ident));
            let message = format!(
                "a higher derivative of `{name}` needs `#[differentiate]` on its \
            rule `{}`",
                path.segments.last()?.ident
            );
            let mut path = path.clone();
            path.segments.last_mut()?.arguments = syn::PathArguments::None;
            is_free.then(|| code!(path.span() => {
            struct __Rule;
            impl __Rule { const IS_RULED: bool = false; }
            { use #path as __Rule; const { ::core::assert!(__Rule::IS_RULED || #is_first_order,
                #message) }; }
        }))
        });
    checks.collect()
}
