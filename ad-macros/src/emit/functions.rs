//! Calls by path, of free functions and of associated ones.

use super::calls::{Argument, Passed, Site, dispatch, forwarded};
use super::named::{Pieces, function_path, try_libraries, try_number_trait, try_renamed};
use super::values::is_closure;
use super::{Emitter, Value, dead, registers};
use crate::analysis::live::Live;
use crate::kind::{Kind, is_associated};
use crate::libraries::{SMALL_CONSTRUCTORS, number_trait};
use crate::names::{code, local};
use crate::tree::{Expr, Node};
use crate::vocabulary::{STANDARD_FUNCTIONS, Standard, among};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{ExprPath, Ident, Index, Path, PathArguments};

/// The pieces of one call.
pub struct Callee<'c> {
    pub path: &'c ExprPath,
    pub name: &'c Ident,
    /// Learns what the derivative is like.
    pub late: Ident,
    /// Learns which parameters are skipped, where that matters.
    skips: Option<Ident>,
    pub arguments: usize,
    exprs: &'c [Expr<'c>],
    pub has_closures: bool,
    /// Whether one of those could be a function pointer.
    may_pass_pointer: bool,
    /// The generics and the parameters of the fallback.
    pub signature: TokenStream,
    pub prelude: TokenStream,
    /// What follows the path in each of the two calls.
    pub plain: TokenStream,
    pub generics: Option<TokenStream>,
    pub lowered: TokenStream,
}

impl Emitter<'_> {
    pub(super) fn call(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        arguments: &[Expr],
        is_observed: bool,
    ) -> Value {
        if let [first, _] = arguments
            && path.path.segments.last().is_some_and(|last| last.ident == "zip")
        {
            self.refuse_writes_before_zip(first, quote!(__rt::Yes));
        }
        let arguments = self.arguments(arguments, is_observed);
        self.function_call(expr, path, arguments, is_observed, false)
    }

    /// A call without active arguments. It needs its derivative only if it returns a closure.
    pub(super) fn constant_call(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        arguments: &[Expr],
    ) -> Value {
        let is_generic = path.path.segments.iter().any(|segment| !segment.arguments.is_none());
        if !arguments.iter().all(can_be_named)
            || expr.kind != Kind::Unknown
            || is_associated(path)
            || is_generic
        {
            return self.constant(expr.source);
        }
        let arguments = self.arguments(arguments, false);
        self.function_call(expr, path, arguments, false, true)
    }

    pub(super) fn function_call(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        mut arguments: Vec<Argument>,
        is_observed: bool,
        is_constant: bool,
    ) -> Value {
        let (Some(last), span) = (path.path.segments.last(), expr.span) else {
            return self.constant(expr.source);
        };
        let turbofish = match &last.arguments {
            PathArguments::AngleBracketed(arguments) => Some(arguments),
            _ => None,
        };
        let is_free = !is_associated(path) || self.number_trait(path).is_some();
        let may_skip = arguments
            .iter()
            .any(|argument| argument.capture.is_some() || argument.function.is_some());
        let (late, skips) = (
            self.late(span),
            (may_skip && is_free && standard(&path.path).is_none()).then(|| self.late(span)),
        );
        for (index, argument) in arguments.iter_mut().enumerate() {
            let (Some(skips), index) = (&skips, Index::from(index)) else { break };
            self.follow_capture(argument, &quote!(#late.get()));
            // A parameter that is skipped, or in a call that is not made, may be a function pointer.
            if let Some(function) = &mut argument.function {
                let (code, plain) = (&argument.value.code, &argument.plain);
                let is_plain = quote!(__rt::or(#skips.get().#index, __rt::not(#late.get().ruled)));
                argument.value.code = code!(span => __rt::choose(#is_plain, #plain, #code));
                let is_followed = &function.is_followed;
                function.is_followed = quote!(__rt::or(#is_plain, #is_followed));
            }
        }
        let registers: Vec<_> = arguments.iter().map(|argument| argument.value.shadow).collect();
        let plain = arguments.iter().map(|argument| &argument.plain);
        let lowered = arguments.iter().map(|argument| &argument.value.code);
        let (generics, call) = (forwarded(turbofish), code!(span => __passing.call()));
        let lowered = quote!((#(#lowered,)* #call));
        let exprs: &[Expr] = if let Node::Call(_, exprs) = &expr.node { exprs } else { &[] };
        let callee = Callee {
            path,
            name: &last.ident,
            late,
            skips,
            arguments: arguments.len(),
            exprs,
            has_closures: exprs.iter().any(is_closure),
            may_pass_pointer: exprs.iter().any(|argument| self.captures_nothing(argument)),
            signature: self.fallback_signature(turbofish, arguments.len(), is_free),
            prelude: if expr.uses.writes.is_empty() {
                quote!()
            } else {
                code!(span => __cx.forget();)
            },
            plain: quote_spanned!(span=> (#(#plain),*)),
            generics,
            lowered,
        };
        let found = (!is_free).then(|| self.late(span));
        let mut value_type = None;
        let (how, code) = match &found {
            Some(found) => self.associated(&callee, found),
            None => {
                let result = is_constant.then(|| value_type.insert(self.late(span)).clone());
                self.free(&callee, result.as_ref())
            }
        };
        // The `How` is learnt inside the call, whose last argument depends on it.
        let convention = self.late(span);
        let call = Passed {
            convention: quote!(#convention.get()),
            code,
            arguments: &registers,
            live: if is_constant { Live::ALWAYS } else { registers::live(&registers) },
            result: match found.is_some() && among(SMALL_CONSTRUCTORS, &last.ident.to_string()) {
                true => self.fresh_hint(span),
                false => self.result_hint(&expr.kind, span),
            },
        };
        let (value, result) = self.pass(call, span);
        self.learn(value_type, &value);
        self.steps.push(super::sweeps::Step::Dead(quote!(#convention.learn(&#how.convention());)));
        self.note_call(&quote!(#how.recurs), found.is_none().then(|| quote!(#how.nests)));
        if let Some(found) = found {
            self.check_associated(&callee, &arguments, &found, &value);
        }
        if let (true, Some(repeated)) =
            (among("repeat repeat_n", &last.ident.to_string()), arguments.first())
        {
            self.watch_clones(&value, repeated.value.flow.activity, span);
        }
        if let Some(skips) = &callee.skips {
            self.refuse_outside_closures(&arguments, &how, skips);
        }
        let flow = self.conclude(
            &Site {
                expr,
                name: &last.ident,
                how,
                is_observed,
                receiver: None,
                receiver_type: None,
                maps_items: None,
            },
            &value,
            None,
            &arguments,
        );
        Value { code: quote!(#value), shadow: Some(result), flow }
    }

    fn refuse_outside_closures(
        &mut self,
        arguments: &[Argument],
        how: &TokenStream,
        skips: &Ident,
    ) {
        for (index, argument) in arguments.iter().enumerate() {
            let (Some(capture), index) = (&argument.capture, Index::from(index)) else {
                continue;
            };
            let gates = [
                quote!(#how.ruled),
                quote!(#how.varies),
                quote!(__rt::not(#skips.probe().value().#index)),
            ];
            let passed = self.circuit.gated([self.circuit.always], gates);
            self.refuse_outside_closure(capture, passed);
        }
    }

    /// The trait of num-traits whose method the path is spelt like, unless that is an annotated namesake.
    fn number_trait<'c>(&self, path: &'c ExprPath) -> Option<(&'c Ident, &'static str)> {
        number_trait(&path.path).filter(|(owner, _)| !self.context.annotated.contains(owner))
    }

    /// A constant call has the `Late` of its result's type.
    fn free(&self, callee: &Callee, constant: Option<&Ident>) -> (TokenStream, TokenStream) {
        let Callee { path, name, late, prelude, plain, generics, lowered, .. } = callee;
        let (span, standard) = (name.span(), standard(&path.path));
        let (fallback, number_trait) = (fallback(callee, standard), self.number_trait(path));
        let companion = match number_trait {
            Some(_) => fallback,
            None => self.companion(path, name, &fallback),
        };
        let (mut bind, mut check) = (code!(span => let __callee = #companion;), quote!());
        // The user's span on the call's ends gives a panic the user's line.
        let held = local("function", span);
        let mut function = match standard {
            Some(Standard { module, arguments, .. }) => {
                let (module, pinned) = (
                    format_ident!("{module}"),
                    arguments.parse::<TokenStream>().unwrap_or_default(),
                );
                let original = code!(span => ::core::#module::#name);
                code!(span => __rt::confirm(__callee.is_standard(), #path, #original::<#pinned>, #original))
            }
            // A closure learns its parameters' types only from a function that is named in the call.
            None if callee.has_closures => {
                bind.extend(code!(span => let __function = __rt::late();));
                check = code!(span => __rt::check_companion(&__callee, __function.probe()););
                // The tuple keeps it from being coerced to a pointer too early.
                quote_spanned!(span=> (#held.pass(#path),).0)
            }
            None => {
                bind.extend(code!(span => let __function = &#path;));
                check = code!(span => __rt::check_companion(&__callee, __rt::probe(__function)););
                quote_spanned!(span=> (*#held))
            }
        };
        if standard.is_none() && callee.may_pass_pointer {
            function = code!(span => __callee.accepting_closures(#function));
        }
        let may_be_foreign = standard.is_none() && !callee.has_closures && constant.is_none();
        let (how, skips) = (quote!(#late.get()), callee.skips.iter());
        let restrict = constant.map(|_| quote!(.if_retyped()));
        let mut described = code!(span => __callee.how() #restrict);
        let mut called = code!(span => #check __callee.derivative #generics #lowered);
        if may_be_foreign {
            let mut pieces =
                Pieces { bind: &mut bind, described: &mut described, called: &mut called };
            match number_trait {
                Some(owner) => try_number_trait(owner, callee, &mut pieces),
                None => try_libraries(name, callee.arguments, lowered, &mut pieces),
            }
            if generics.is_none() && path.path.get_ident().is_some() {
                try_renamed(name, callee.exprs, lowered, &mut pieces);
            }
        }
        if let Some(result) = constant {
            // Here the derivative may exist and still go unused. Then only its value's type counts,
            // which may be all that tells its generic arguments.
            let exists = code!(span => __callee.how().ruled);
            called = code!(span => __rt::pick(#how.ruled, #result.gives(#exists, { #called })));
        }
        let learn = dead(&code!(span =>
            #late.learn(&#described);
            #(#skips.learn(&__callee.skips());)*
        ));
        let branches = dispatch(&how, prelude, &quote!(#function #plain), &called, span);
        (how, code!(span => { #bind #learn #branches }))
    }
}

/// What stands in for a companion where the function has none.
fn fallback(
    Callee { name, signature, arguments, may_pass_pointer, .. }: &Callee,
    standard: Option<&Standard>,
) -> TokenStream {
    if let Some(Standard { companion, .. }) = standard {
        let companion = format_ident!("{companion}");
        return quote!(__rt::functions::#companion::__Companion);
    }
    let flags = vec![quote!(__rt::No); *arguments];
    let accepting = may_pass_pointer.then(|| {
        quote!(
            fn accepting_closures<F>(&self, function: F) -> F {
                function
            }
        )
    });
    code!(name.span() => {
        struct __Fallback;
        impl __Fallback {
            fn how(&self) -> __rt::NoRule { __rt::default() }
            fn skips(&self) -> (#(#flags,)*) { __rt::never() }
            #accepting
            fn derivative #signature -> ! { __rt::never() }
        }
        __Fallback
    })
}

/// The function of std that the path may name.
fn standard(path: &Path) -> Option<&'static Standard> {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, module) = (names.next()?, names.next());
    // Without a module, these are mostly the user's own.
    if module.is_none() && among("identity from_ref max max_by min min_by", &name.to_string()) {
        return None;
    }
    STANDARD_FUNCTIONS
        .iter()
        .find(|entry| name == entry.name && module.is_none_or(|module| module == entry.module))
}

/// Whether a variable can stand for an argument. Others might lose their expected types that way, or
/// outlive a temporary that they borrow.
fn can_be_named(argument: &Expr) -> bool {
    match &argument.node {
        _ if argument.is_place() || matches!(argument.kind, Kind::Float | Kind::Integer) => true,
        _ if function_path(argument).is_some() => true,
        Node::Constant | Node::Arithmetic(..) | Node::Cast(..) => true,
        Node::Borrow { place, .. } => place.root().is_some(),
        Node::Call(_, parts) => parts.iter().all(can_be_named),
        Node::Method(method) => {
            (method.receiver.root().is_some() || method.receiver.kind == Kind::Float)
                && method.arguments.iter().all(can_be_named)
        }
        _ => false,
    }
}
