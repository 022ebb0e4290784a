//! Calls of functions, and what they share with calls of methods.
//!
//! The macro cannot know whether a callee has a derivative. So it writes both calls, and a fallback
//! for each name that may be missing. A flag keeps one of the calls alive, and the circuit refuses
//! the plain one if a derivative would flow into it.

use super::values::{effects, is_closure};
use super::{Emitter, Flow, Value, call, dead, refusals};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::{code, derivative_name, is_capitalised};
use crate::tree::{Expr, Node, Uses};
use crate::vocabulary::{SMUGGLERS, STANDARD_FUNCTIONS, among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{AngleBracketedGenericArguments, ExprPath, GenericArgument, Ident, PathArguments, Type};

/// An argument, for the derivative and for the plain call.
pub struct Argument {
    pub value: Value,
    pub plain: TokenStream,
    /// A flag for whether the callee can change something active through it.
    exclusive: Option<TokenStream>,
    /// The name, if it is that of a function.
    function: Option<Ident>,
    /// The name and the `Late` of an operator's capture, which may be a plain closure.
    capture: Option<(Ident, Ident)>,
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Argument {
            plain: value.code.clone(),
            value,
            exclusive: None,
            function: None,
            capture: None,
        }
    }
}

/// A call that has been emitted.
pub struct Site<'s> {
    pub expr: &'s Expr<'s>,
    pub name: &'s Ident,
    /// Its `How`.
    pub how: TokenStream,
    pub is_observed: bool,
}

/// The `Outcome` of either call. `prelude` goes before the plain one.
pub fn dispatch(
    how: &TokenStream,
    prelude: &TokenStream,
    plain: &TokenStream,
    derivative: &TokenStream,
    span: Span,
) -> TokenStream {
    code!(span => if !__rt::is(#how.ruled) {
        __rt::only_if(__rt::not(#how.ruled));
        #prelude
        #how.plain(__cx, #plain)
    } else {
        __rt::only_if(#how.ruled);
        #derivative
    })
}

impl Emitter<'_> {
    /// Evaluates arguments, which `later` code follows.
    pub(super) fn arguments(&mut self, exprs: &[Expr], is_observed: bool) -> Vec<Argument> {
        let exprs = Vec::from_iter(exprs);
        let is_observed =
            is_observed && exprs.iter().all(|expr| expr.uses.lends.is_disjoint(&self.tracked));
        let evaluate = |(index, expr): (usize, &&Expr)| {
            self.argument(expr, &effects(&exprs[index + 1..]), is_observed)
        };
        exprs.iter().enumerate().map(evaluate).collect()
    }

    fn argument(&mut self, expr: &Expr, later: &Uses, is_observed: bool) -> Argument {
        let changes = !expr.uses.writes.is_disjoint(&self.tracked);
        if is_closure(expr) {
            let (value, plain) = self.closure_argument(expr);
            let written = expr
                .uses
                .writes
                .iter()
                .filter_map(|variable| Some(self.states.get(variable)?.version));
            let written = self.circuit.any(Vec::from_iter(written));
            return Argument {
                value,
                plain,
                exclusive: changes.then(|| self.flag_of(written, expr.span)),
                function: None,
                capture: None,
            };
        }
        let value = match &expr.node {
            Node::Call(path, arguments) if !self.is_active(expr) => {
                self.constant_call(expr, path, arguments)
            }
            _ => {
                self.is_observed = is_observed;
                self.keeps_type = is_checked_exactly(expr);
                self.operand(expr, later)
            }
        };
        let value =
            if matches!(expr.node, Node::Call(..)) { self.bound(value, expr.span) } else { value };
        let may_be_exclusive = value.shadow.is_some() && !expr.uses.lends.is_empty();
        let exclusive = may_be_exclusive
            .then(|| self.type_of(&value.code, expr.span))
            .map(|ty| quote!(#ty.probe().is_exclusive()));
        let function = match &expr.node {
            Node::FunctionName(path) => {
                path.path.segments.last().map(|segment| segment.ident.clone())
            }
            _ => None,
        };
        let named = if let Node::Borrow { place, .. } = &expr.node { place } else { expr };
        let capture = match named.node {
            Node::Variable(variable) if self.variables[variable].is_capture => {
                Some((self.variables[variable].name.clone(), self.type_of(named.source, expr.span)))
            }
            _ => None,
        };
        Argument { plain: self.coerced(&value, expr, true), value, exclusive, function, capture }
    }

    /// The value's code. If it may be coerced, a coercion by a user's `Deref` is refused: the shadow
    /// would not follow it.
    pub(super) fn coerced(
        &mut self,
        value: &Value,
        expr: &Expr,
        may_be_coerced: bool,
    ) -> TokenStream {
        let (code, span) = (&value.code, expr.span);
        if !(may_be_coerced && is_checked_exactly(expr) && value.shadow.is_some()) {
            return code.clone();
        }
        let (before, after) = (self.type_of(code, span), self.late(span));
        let changed = code!(span => #before.probe().peel().peel().peel().against(#after.probe().peel().peel().peel()).is_coerced());
        let lost =
            self.circuit.gated([value.flow.activity].into_iter().chain(value.flow.sink), [changed]);
        self.circuit.refuse(lost, refusals::coercion(span));
        code!(span => if false { __rt::never(); #after.pass(#code) } else { #code })
    }

    /// Elsewhere the type that a value is coerced to cannot be seen, so any reference to a type with
    /// a `Deref` of its own is refused.
    pub(super) fn refuse_own_deref(&mut self, value: &Value, expr: &Expr) {
        let may_be_reference = expr.is_place()
            || matches!(
                expr.node,
                Node::Borrow { .. } | Node::Call(..) | Node::Method(_) | Node::Try(..)
            );
        if may_be_reference
            && !is_closure(expr)
            && *expr.kind.peeled() == Kind::Unknown
            && value.shadow.is_some()
        {
            let ty = self.type_of(&value.code, expr.span);
            let gates = [
                quote!(#ty.probe().is_reference()),
                quote!(#ty.probe().peel().peel().peel().has_own_deref()),
            ];
            let lost =
                self.circuit.gated([value.flow.activity].into_iter().chain(value.flow.sink), gates);
            self.circuit.refuse(lost, refusals::coercion(expr.span));
        }
    }

    /// Joins a call to the circuit. `receiver` comes before the arguments.
    pub(super) fn conclude(
        &mut self,
        site: &Site,
        result: &Ident,
        receiver: Option<Flow>,
        arguments: &[Argument],
    ) -> Flow {
        let Site { expr, name, how, is_observed } = site;
        let flows: Vec<_> = receiver
            .into_iter()
            .chain(arguments.iter().map(|argument| argument.value.flow))
            .collect();
        let (ty, active) = (
            self.type_of(result, expr.span),
            self.circuit.any(flows.iter().map(|flow| flow.activity)),
        );
        let (ruled, unruled) = (quote!(#how.ruled), quote!(__rt::not(#how.ruled)));

        // A derivative may write any argument through any other, or return a way to write it.
        let sinks: Vec<_> = flows.iter().filter_map(|flow| flow.sink).collect();
        let sink = (!sinks.is_empty() || expr.kind.may_lend()).then(|| self.circuit.any([]));
        let written = self
            .circuit
            .gated([active].into_iter().chain(sink), [ruled.clone(), quote!(#how.varies)]);
        sinks.iter().for_each(|&sink| self.circuit.feed(sink, written));

        let mut reasons: Vec<Witness> = Vec::new();
        if among(SMUGGLERS, &name.to_string())
            && !(*is_observed && name.to_string().starts_with("to_"))
        {
            reasons.push(active);
        } else if !is_observed {
            reasons.push(self.circuit.gated(
                [active],
                [quote!(__rt::or(#ty.probe().may_carry(), #ty.probe().is_unit()))],
            ));
        }
        reasons.push(self.circuit.gated(sink, [quote!(#ty.probe().is_exclusive())]));
        for argument in arguments {
            reasons.extend(
                argument
                    .exclusive
                    .clone()
                    .map(|flag| self.circuit.gated([argument.value.flow.activity], [flag])),
            );
            if let Some(function) = &argument.function {
                let passed = self.circuit.gated([active], [ruled.clone()]);
                self.circuit.refuse(
                    passed,
                    refusals::function_name(&function.to_string(), function.span()),
                );
            }
        }
        let refused = self.circuit.gated(reasons, [unruled]);
        if self.context.is_rule {
            self.forward(code!(expr.span => __cx.require_rule(#how.ruled);));
        } else {
            self.circuit.refuse(refused, refusals::unruled(&name.to_string(), name.span()));
        }

        let called = self.circuit.gated(sink, [quote!(#how.retyped)]);
        let activity = self
            .circuit
            .gated([active, called], [ruled, quote!(#how.varies), quote!(#ty.probe().may_carry())]);
        Flow { activity, sink }
    }

    /// A call without active arguments. It needs its derivative only if it returns a closure.
    pub(super) fn constant_call(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        arguments: &[Expr],
    ) -> Value {
        let is_simple = arguments
            .iter()
            .all(|argument| matches!(argument.node, Node::Constant | Node::Variable(_)));
        // In an operator's body the name may be a variable's, which `use` cannot take.
        let may_be_variable = self.context.is_operator && path.path.get_ident().is_some();
        if !is_simple
            || may_be_variable
            || expr.kind != Kind::Unknown
            || is_associated(path)
            || path.path.segments.iter().any(|segment| !segment.arguments.is_none())
        {
            return self.constant(expr.source);
        }
        let arguments = self.arguments(arguments, false);
        self.function_call(expr, path, arguments, false, true)
    }

    pub(super) fn call(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        arguments: &[Expr],
        is_observed: bool,
    ) -> Value {
        let arguments = self.arguments(arguments, is_observed);
        self.function_call(expr, path, arguments, is_observed, false)
    }

    pub(super) fn function_call(
        &mut self,
        expr: &Expr,
        path: &ExprPath,
        arguments: Vec<Argument>,
        is_observed: bool,
        is_constant: bool,
    ) -> Value {
        let (Some(last), span) = (path.path.segments.last(), expr.span) else {
            return self.constant(expr.source);
        };
        let registers: Vec<_> = arguments.iter().map(|argument| argument.value.shadow).collect();
        let turbofish = match &last.arguments {
            PathArguments::AngleBracketed(arguments) => Some(arguments),
            _ => None,
        };
        let (plain, lowered) = (
            arguments.iter().map(|argument| &argument.plain),
            arguments.iter().map(|argument| &argument.value.code),
        );
        let (generics, call) = (forwarded(turbofish), call(registers.clone(), span));
        let is_standard = STANDARD_FUNCTIONS.iter().any(|entry| last.ident == entry.name);
        let skips = (arguments.iter().any(|argument| argument.capture.is_some())
            && !is_associated(path)
            && !is_standard)
            .then(|| self.late(span));
        let callee = Callee {
            path,
            skips: skips.clone(),
            arguments: arguments.len(),
            has_closures: matches!(&expr.node, Node::Call(_, parts) if parts.iter().any(is_closure)),
            name: &last.ident,
            late: self.late(span),
            signature: self.fallback_signature(turbofish, arguments.len(), false),
            prelude: if expr.uses.writes.is_empty() {
                quote!()
            } else {
                code!(span => __cx.forget();)
            },
            plain: quote!((#(#plain),*)),
            derivative: quote!(#generics(#(#lowered,)* #call)),
        };
        let (how, code) = if is_associated(path) {
            self.associated(&callee)
        } else {
            self.free(&callee, is_constant)
        };
        let (value, result) = self.outcome(&code, &registers, span);
        if is_associated(path) {
            let late = &callee.late;
            self.forward(dead(&code!(span => #late.owner(&#value).unify();)));
        }
        for (index, argument) in arguments.iter().enumerate() {
            if let Some((skips, (name, ty))) = skips.as_ref().zip(argument.capture.as_ref()) {
                let index = syn::Index::from(index);
                let gates = [
                    quote!(#how.ruled),
                    quote!(#how.varies),
                    quote!(__rt::not(#skips.probe().value().#index)),
                    quote!(#ty.probe().takes_floats()),
                ];
                let passed = self.circuit.gated([self.circuit.always], gates);
                self.circuit
                    .refuse(passed, refusals::outside_closure(&name.to_string(), name.span()));
            }
        }
        let flow = self.conclude(
            &Site { expr, name: &last.ident, how, is_observed },
            &value,
            None,
            &arguments,
        );
        Value { code: quote!(#value), shadow: Some(result), flow }
    }

    /// A function's companion is a type of its name, so `use` finds it, or else leaves the fallback.
    fn free(
        &self,
        Callee {
            path,
            name,
            late,
            skips,
            arguments,
            has_closures,
            signature,
            prelude,
            plain,
            derivative,
        }: &Callee,
        is_constant: bool,
    ) -> (TokenStream, TokenStream) {
        let (span, mut bare) = (name.span(), path.path.clone());
        bare.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
        if among("f16 f128", &name.to_string()) && bare.segments.len() == 1 {
            // On its own the name is ambiguous with a type that the language has reserved.
            bare = syn::parse_quote_spanned!(span=> self::#bare);
        }
        let module = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
        let standard = STANDARD_FUNCTIONS.iter().find(|entry| {
            *name == entry.name && module.is_none_or(|module| module == entry.module)
        });
        let (fallback, callee) = if let Some(standard) = standard {
            let [module, companion] =
                [standard.module, standard.companion].map(|name| format_ident!("{name}"));
            let pinned: TokenStream = standard.arguments.parse().unwrap_or_default();
            let confirmed = code!(span => __rt::confirm(__Callee::is_standard(), #path, ::core::#module::#name::<#pinned>, ::core::#module::#name));
            (quote!(use __rt::functions::#companion as __Callee;), confirmed)
        } else {
            let flags = vec![quote!(__rt::No); *arguments];
            let fallback = code!(span =>
                struct __Callee;
                impl __Callee {
                    fn how() -> __rt::NoRule { __rt::default() }
                    fn skips() -> (#(#flags,)*) { __rt::never() }
                    fn derivative #signature -> ! { __rt::never() }
                }
            );
            (fallback, path.to_token_stream())
        };
        // A call by path is what tells a closure its parameters' types.
        let is_bound = standard.is_none() && !has_closures;
        let import = match bare.get_ident() {
            Some(name) if self.plain_functions.contains(name) => quote!(),
            // `use` cannot name a variable, or nothing. Beside this item it finds the companion alone.
            Some(name) if is_bound => code!(span => fn #name() {} use #name as __Callee;),
            _ => code!(span => use #bare as __Callee;),
        };
        let (how, restrict, skips) =
            (quote!(#late.get()), is_constant.then(|| quote!(.if_retyped())), skips.iter());
        let learn = dead(
            &code!(span => #late.learn(&__Callee::how() #restrict); #(#skips.learn(&__Callee::skips());)*),
        );
        let (bind, check, callee) = if is_bound {
            (
                code!(span => let __function = &#callee;),
                code!(span => __rt::check_companion::<__Callee>(__function);),
                code!(span => (*__function)),
            )
        } else {
            (quote!(), quote!(), callee)
        };
        let branches = dispatch(
            &how,
            prelude,
            &quote!(#callee #plain),
            &code!(span => #check __Callee::derivative #derivative),
            span,
        );
        (how, code!(span => { #bind #fallback { #import #learn #branches } }))
    }

    /// An associated function's derivative is one too. Every type has the fallback, through a trait.
    fn associated(
        &self,
        Callee { path, name, late, signature, prelude, plain, derivative, .. }: &Callee,
    ) -> (TokenStream, TokenStream) {
        let (span, hidden, mut target) =
            (name.span(), derivative_name(name), ExprPath::clone(path));
        if let Some(last) = target.path.segments.last_mut() {
            *last = hidden.clone().into();
        }
        // A trait's derivative would be ambiguous with the fallback.
        let names_trait = path.qself.as_ref().is_some_and(|qself| qself.as_token.is_some());
        let is_known = names_trait
            || path.path.segments[0].ident == "Self" && self.context.siblings.contains(name);
        let fallback = (!is_known).then(|| {
            code!(span =>
                trait __Fallback { fn #hidden #signature -> __rt::Unruled<Self> { __rt::never() } }
                impl<T: ?Sized> __Fallback for T {}
            )
        });
        let how = quote!(#late.how());
        let derivative = code!(span => {
            #fallback
            let __outcome = #target #derivative;
            if false { __rt::never(); #late.learn(&__outcome); }
            __rt::pick(#how.ruled, __outcome)
        });
        let code = dispatch(&how, prelude, &quote!(#path #plain), &derivative, span);
        (how, code)
    }

    /// The generics and parameters of a function that accepts any call of a derivative.
    pub(super) fn fallback_signature(
        &self,
        turbofish: Option<&AngleBracketedGenericArguments>,
        arguments: usize,
        is_method: bool,
    ) -> TokenStream {
        let generics =
            turbofish.iter().flat_map(|turbofish| &turbofish.args).enumerate().filter_map(
                |(index, argument)| {
                    let name = format_ident!("G{index}");
                    let is_constant = |name: &Ident| {
                        self.context.constants.contains(name)
                            || name.to_string().len() > 2
                                && !name.to_string().contains(char::is_lowercase)
                    };
                    match argument {
                        GenericArgument::Lifetime(_) => None,
                        GenericArgument::Const(syn::Expr::Lit(syn::ExprLit {
                            lit: syn::Lit::Bool(_),
                            ..
                        })) => Some(quote!(const #name: bool)),
                        GenericArgument::Const(_) => Some(quote!(const #name: usize)),
                        GenericArgument::Type(Type::Path(path))
                            if path.path.get_ident().is_some_and(is_constant) =>
                        {
                            Some(quote!(const #name: usize))
                        }
                        _ => Some(quote!(#name: ?Sized)),
                    }
                },
            );
        let (blanks, receiver, count) = (
            vec![quote!(_: impl Sized); arguments],
            is_method.then(|| quote!(self,)),
            arguments + usize::from(is_method),
        );
        quote!(<'t, #(#generics,)* M: __rt::Mode, C: __rt::Is<__rt::Call<'t, M, #count>>>(#receiver #(#blanks,)* _: C))
    }
}

struct Callee<'c> {
    path: &'c ExprPath,
    name: &'c Ident,
    late: Ident,
    /// Learns which parameters are skipped, where that matters.
    skips: Option<Ident>,
    arguments: usize,
    has_closures: bool,
    signature: TokenStream,
    prelude: TokenStream,
    /// What follows the path in each call.
    plain: TokenStream,
    derivative: TokenStream,
}

/// The user's generic arguments, and blanks for the mode and the call.
pub fn forwarded(turbofish: Option<&AngleBracketedGenericArguments>) -> Option<TokenStream> {
    let arguments =
        turbofish?.args.iter().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
    Some(quote!(::<#(#arguments,)* _, _>))
}

fn is_associated(path: &ExprPath) -> bool {
    let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
    let is_primitive = |owner: &Ident| Kind::named(owner, &[]) != Kind::Unknown;
    path.qself.is_some() || owner.is_some_and(|owner| is_capitalised(owner) || is_primitive(owner))
}

/// Whether `coerced` looks at it.
pub fn is_checked_exactly(expr: &Expr) -> bool {
    matches!(expr.node, Node::Borrow { .. } | Node::Variable(_))
        && *expr.kind.peeled() == Kind::Unknown
}
