//! Calls by path, of free functions and of associated ones.

use super::calls::{Argument, Passed, Site, dispatch, forwarded};
use super::named::{Pieces, function_path, try_renamed};
use super::values::is_closure;
use super::{Emitter, Value, dead, registers};
use crate::analysis::live::Live;
use crate::kind::{Kind, is_associated};
use crate::libraries::{SMALL_CONSTRUCTORS, library_function};
use crate::names::{code, companion_name, hidden, local, without_arguments};
use crate::tree::{Expr, Node};
use crate::vocabulary::{STANDARD_FUNCTIONS, Standard, among};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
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
            || self.is_unconfirmed(path)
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
        let may_skip = arguments
            .iter()
            .any(|argument| argument.capture.is_some() || argument.function.is_some());
        let (late, skips) = (
            self.late(span),
            (may_skip && !is_associated(path) && standard(&path.path).is_none())
                .then(|| self.late(span)),
        );
        for (index, argument) in arguments.iter_mut().enumerate() {
            // A parameter that is skipped, or in a call that is not made, may be a function pointer.
            if let (Some(function), Some(skips)) = (&mut argument.function, &skips) {
                let (index, code, plain) =
                    (Index::from(index), &argument.value.code, &argument.plain);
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
            signature: self.fallback_signature(turbofish, arguments.len(), false),
            prelude: if expr.uses.writes.is_empty() {
                quote!()
            } else {
                code!(span => __cx.forget();)
            },
            plain: quote_spanned!(span=> (#(#plain),*)),
            generics,
            lowered,
        };
        let found = is_associated(path).then(|| self.late(span));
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
            &Site { expr, name: &last.ident, how, is_observed, receiver: None },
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

    /// A function's companion is a type of its name, so `use` finds it, or else leaves the fallback.
    ///
    /// A constant call has the `Late` of its result's type.
    fn free(&self, callee: &Callee, constant: Option<&Ident>) -> (TokenStream, TokenStream) {
        let is_constant = constant.is_some();
        let Callee { path, name, late, plain, generics, lowered, .. } = callee;
        let mut prelude = callee.prelude.clone();
        let (span, standard, import) =
            (name.span(), standard(&path.path), self.import(path, name, callee.has_closures));
        let (mut bind, mut check, mut function) = (quote!(), quote!(), path.to_token_stream());
        if let Some(Standard { module, arguments, .. }) = standard {
            let (module, pinned) =
                (format_ident!("{module}"), arguments.parse::<TokenStream>().unwrap_or_default());
            let original = code!(span => ::core::#module::#name);
            function = code!(span =>
                __rt::confirm({ #import __Callee::is_standard() }, #path, #original::<#pinned>,
                    #original)
            );
        } else if !callee.has_closures && !is_constant {
            // A call by path is what tells a closure its parameters' types, so it gets no check.
            bind = code!(span => let __function = &#path;);
            check = code!(span => __rt::check_companion::<__Callee>(__function););
            // The user's span on the call's ends gives a panic the user's line.
            let name = local("function", span);
            function = quote_spanned!(span=> (*#name));
        } else if callee.may_pass_pointer {
            prelude.extend(import.clone());
            function = code!(span => __Callee::accepting_closures(#path));
        }
        let (how, skips) = (quote!(#late.get()), callee.skips.iter());
        let restrict = is_constant.then(|| quote!(.if_retyped()));
        let mut described = code!(span => __Callee::how() #restrict);
        let mut called = code!(span => #import #check __Callee::derivative #generics #lowered);
        if let Some(pinned) = library_function(&name.to_string()).filter(|_| !bind.is_empty()) {
            // The name is common, so only the function's own type can tell that it is the library's.
            let pinned: TokenStream = pinned.parse().unwrap_or_default();
            let blanks = vec![quote!(_: impl Sized); callee.arguments + 1];
            bind.extend(code!(span =>
                let __original = &__rt::library::#name;
                let __is = __rt::probe_both(__function, __original).is_same();
                __rt::confirm(__is, __function, &__rt::library::#name::<#pinned>, __original);
            ));
            described = code!(span => __rt::choose(__is, __rt::default::<__rt::ByValue<__rt::No>>(), #described));
            let arguments = &callee.lowered;
            called = code!(span => if __rt::is(__is) {
                __rt::only_if(__is);
                struct __Other;
                impl __Other { fn #name(self, #(#blanks),*) -> ! { __rt::never() } }
                __rt::choose(__is, __rt::library::Rules, __Other).#name #arguments
            } else {
                __rt::only_if(__rt::not(__is));
                #called
            });
        }
        if !bind.is_empty() && generics.is_none() && path.path.get_ident().is_some() {
            let pieces = Pieces { bind: &mut bind, described: &mut described, called: &mut called };
            try_renamed(name, callee.exprs, lowered, pieces);
        }
        if let Some(result) = constant {
            // Here the derivative may exist and still go unused. Then only its value's type counts,
            // which may be all that tells its generic arguments.
            let exists = code!(span => { #import __Callee::how().ruled });
            called = code!(span => __rt::pick(#how.ruled, #result.gives(#exists, { #called })));
        }
        let learn = dead(&code!(span =>
            #import
            #late.learn(&#described);
            #(#skips.learn(&__Callee::skips());)*
        ));
        let branches = dispatch(&how, &prelude, &quote!(#function #plain), &called, span);
        let fallback = fallback(callee, standard);
        (how, code!(span => { #bind #fallback #learn #branches }))
    }

    /// The `How` of a free function, which is not called through its derivative.
    pub(super) fn companion_how(&self, path: &ExprPath) -> Option<TokenStream> {
        let name = &path.path.segments.last().filter(|_| !is_associated(path))?.ident;
        let import = self.import(path, name, false);
        Some(code!(name.span() => {
            struct __Callee;
            impl __Callee { fn how() -> __rt::NoRule { __rt::default() } }
            { #import __Callee::how() }
        }))
    }

    fn is_unconfirmed(&self, path: &ExprPath) -> bool {
        self.unconfirmed.iter().any(|callee| std::ptr::eq(*callee, path))
    }

    /// Gives the name `__Callee` to the function's companion, if it has one.
    pub(super) fn import(&self, path: &ExprPath, name: &Ident, has_closures: bool) -> TokenStream {
        let (span, mut bare) = (name.span(), without_arguments(&path.path));
        if self.is_unconfirmed(path) {
            return quote!();
        }
        let companion = companion_name(name);
        if companion != *name && !self.plain_functions.contains(name) {
            bare.segments.pop();
            let (colon, names) = (bare.leading_colon, bare.segments.iter());
            let module = (!bare.segments.is_empty()).then(|| quote!(use #colon #(#names::)* *;));
            // With a constant of that name, the import resolves even without a companion.
            return code!(span => #module const #companion: () = (); use #companion as __Callee;);
        }
        match bare.get_ident() {
            Some(name)
                if self.plain_functions.contains(name)
                    || among("self super crate", &name.to_string()) =>
            {
                quote!()
            }
            // On its own the name is ambiguous with a type that the language has reserved.
            Some(name) if among("f16 f128", &name.to_string()) => {
                code!(span => use self::#name as __Callee;)
            }
            // `use` may not name a variable, and this span sees none. Beside the item it finds the
            // companion alone.
            Some(name) if !has_closures => {
                let name = Ident::new_raw(&name.unraw().to_string(), hidden(span));
                code!(span => fn #name() {} use #name as __Callee;)
            }
            _ => code!(span => use #bare as __Callee;),
        }
    }
}

/// What `__Callee` is where the function has no companion.
fn fallback(
    Callee { name, signature, arguments, may_pass_pointer, .. }: &Callee,
    standard: Option<&Standard>,
) -> TokenStream {
    if let Some(Standard { companion, .. }) = standard {
        let companion = format_ident!("{companion}");
        return quote!(use __rt::functions::#companion as __Callee;);
    }
    let flags = vec![quote!(__rt::No); *arguments];
    let accepting = may_pass_pointer.then(|| {
        quote!(
            fn accepting_closures<F>(function: F) -> F {
                function
            }
        )
    });
    code!(name.span() =>
        struct __Callee;
        impl __Callee {
            fn how() -> __rt::NoRule { __rt::default() }
            fn skips() -> (#(#flags,)*) { __rt::never() }
            #accepting
            fn derivative #signature -> ! { __rt::never() }
        }
    )
}

/// The function of std that the path may name.
fn standard(path: &Path) -> Option<&'static Standard> {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, module) = (names.next()?, names.next());
    // Without a module, these are mostly the user's own.
    if module.is_none() && among("identity from_ref", &name.to_string()) {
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
