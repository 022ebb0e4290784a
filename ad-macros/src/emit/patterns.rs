//! The shadows of a pattern's bindings. The pattern itself only ever matches the value.

use super::loops::Item;

use super::reads::Reading;
use super::registers::shadow;
use super::variables::Storage;
use super::{Emitter, Flow, Value, dead, refusals};
use crate::kind::Kind;
use crate::names::{code, is_capitalised, member_name};
use crate::tree::{Arm, Binding, Expr, Pattern, PatternStep, Var, Variable, Vars};
use proc_macro2::TokenStream;
use quote::quote;

/// The way from a scrutinee to a binding.
pub struct Route {
    variable: Var,
    /// Each is a `Path`.
    steps: Vec<TokenStream>,
    /// The `Keys` of those steps.
    keys: TokenStream,
    gates: Vec<TokenStream>,
    /// Flags that are all set unless the way leads through a type without a tangent.
    declared: Vec<TokenStream>,
    is_error: bool,
    sources: Option<Vars>,
}

impl Emitter<'_> {
    /// A value whose code can be matched and named again.
    pub(super) fn scrutinee(&mut self, expr: &Expr, borrows_mutably: bool) -> Value {
        if borrows_mutably && expr.is_place() && self.is_active(expr) {
            let value = self.borrow_mut(expr, expr.span);
            return Value { code: value.code.into_iter().skip(2).collect(), ..value };
        }
        if !expr.is_place() {
            (self.keeps_type, self.agenda.is_matched) = (true, true);
            let value = self.value(expr);
            return self.kept(value, expr);
        }
        // Only the bindings are moved, so nothing is shared yet, and the place may be unsized.
        let place = self.place(expr);
        let register = place.bare_register().or_else(|| {
            let hint = (!place.is_constant())
                .then(|| self.hint(&expr.kind, |this| this.type_of_place(&place)))?;
            self.fetch(&place, Reading { is_matched: true, ..Reading::lazy(hint, quote!(split())) })
        });
        Value { code: place.code.clone(), shadow: register, flow: self.flow_by_value(&place, expr) }
    }

    /// Looks at the scrutinee, which has to happen before it is matched.
    pub(super) fn routes(&mut self, pattern: &Pattern, scrutinee: &Value) -> Vec<Route> {
        let bindings = self.tracked_bindings(pattern).into_iter();
        bindings.map(|binding| self.route(binding, &binding.path, scrutinee)).collect()
    }

    fn tracked_bindings<'b>(&self, pattern: &'b Pattern) -> Vec<&'b Binding> {
        pattern.bindings.iter().filter(|binding| self.tracked.contains(&binding.variable)).collect()
    }

    fn route(&mut self, binding: &Binding, path: &[PatternStep], scrutinee: &Value) -> Route {
        let mut route = Route {
            variable: binding.variable,
            steps: Vec::new(),
            keys: quote!(()),
            gates: Vec::new(),
            declared: Vec::new(),
            is_error: false,
            sources: binding.sources.clone(),
        };
        for step in path.iter().filter(|_| scrutinee.shadow.is_some()) {
            let ([step, key], before) = (self.path_step(step, scrutinee, &mut route), &route.keys);
            route.keys = quote!((#before, #key));
            route.steps.push(step);
        }
        route
    }

    /// The step's `Path` and its `Key`.
    fn path_step(
        &mut self,
        step: &PatternStep,
        scrutinee: &Value,
        route: &mut Route,
    ) -> [TokenStream; 2] {
        let (span, code) = (self.variables[route.variable].name.span(), &scrutinee.code);
        let part =
            |index: TokenStream| quote!(__rt::Path::Part(::core::option::Option::Some(#index)));
        match step {
            PatternStep::Position(index) => [part(quote!(#index)), quote!(__rt::Nth::<#index>)],
            PatternStep::Error => {
                route.is_error = true;
                [part(quote!(0)), quote!(__rt::Unkeyed)]
            }
            PatternStep::Suffix(start) => {
                [quote!(__rt::Path::Suffix(#start)), quote!(__rt::Unkeyed)]
            }
            PatternStep::Deref => [quote!(__rt::Path::Deref), quote!(__rt::Whole {})],
            PatternStep::FromEnd { finder, distance } => {
                let index = self.name("i", span);
                self.forward(code!(span =>
                    let #index = match &#code { #finder => __rt::Arity::arity(__node)
                    .wrapping_sub(#distance), _ => 0 };));
                [part(quote!(#index)), quote!(__rt::Unkeyed)]
            }
            PatternStep::Field { finder, variant, member } => {
                let late = self.late(span);
                self.forward(dead(
                    &code!(span => if let #finder = &#code { #late.learn(__node); }),
                ));
                let step = self.field_step(&late, variant, member);
                let unknown = self.circuit.gated(
                    [scrutinee.flow.activity],
                    route.gates.iter().cloned().chain([quote!(__rt::not(#step.known))]),
                );
                self.circuit.refuse(unknown, refusals::field(&member_name(member), span));
                route.gates.push(quote!(#step.followed));
                route.declared.push(quote!(#step.declared));
                [quote!(__rt::Path::Part(#step.index())), quote!(#step.key())]
            }
        }
    }

    /// Declares the bindings, once the pattern has matched.
    pub(super) fn bind(&mut self, routes: Vec<Route>, scrutinee: &Value) {
        routes.into_iter().for_each(|route| self.bind_route(route, scrutinee, false));
    }

    /// If the variable `is_whole`, it takes the scrutinee's shadow as it is.
    fn bind_route(&mut self, route: Route, scrutinee: &Value, is_whole: bool) {
        let Route { variable, steps, keys, mut gates, declared, is_error, sources } = route;
        let Variable { name, kind, .. } = &self.variables[variable];
        let span = name.span();
        let mut register = scrutinee.shadow.map(|whole| {
 if is_whole { return whole; }
                let ty = (*kind != Kind::Float).then(|| self.type_of(name, span));
                if let Some(ty) = ty.as_ref().filter(|_| kind.may_lend()) {
                    let is_exclusive = self.later(&quote!(#ty.probe().is_exclusive()), span);
                    self.mark_if(&is_exclusive, span);
                }
                let policy = self.policy(kind, |this| ty.unwrap_or_else(|| this.type_of(name, span)));
                let bound = code!(span => __cx.bind(__rt::probe(&#name).class(), &#name, __source, &[#(#steps),*]));
                self.part(&Storage::Register(whole), &policy, [&keys, &super::indices::redone(&[])], &bound, span)
            });
        if is_capitalised(name) && register.is_some() {
            register = self.erased(register, span);
            // A constant in a pattern looks like a binding, but no closure has to capture it.
            let (is_bound, bound) =
                (quote!(::core::mem::size_of_val(&|| { let _ = &#name; }) > 0), shadow(register));
            register = Some(self.derive(
                &code!(span => __rt::keep_when(#is_bound, #bound)),
                &[register],
                span,
            ));
        }
        self.failures.variables.extend(is_error.then_some(variable));
        self.bind_failure(variable, &declared);
        if *kind.peeled() != Kind::Float {
            // An error type without a tangent is a constant, not a closure or an iterator.
            let (ty, test) = (
                self.type_of(name, span),
                if is_error { quote!(carries) } else { quote!(may_carry) },
            );
            gates.push(quote!(#ty.probe().#test()));
        }
        let versions = |sources: Vars| {
            sources.iter().filter_map(|source| Some(self.states.get(source)?.version)).collect()
        };
        // A `Result` counts as active by its value's type alone.
        let whole = if is_error { self.circuit.always } else { scrutinee.flow.activity };
        let activity = self.circuit.gated(sources.map_or_else(|| vec![whole], versions), gates);
        self.declare(variable, register, Flow { activity, ..scrutinee.flow });
        for flag in declared {
            let ty = self.type_of(name, span);
            let gates = [
                quote!(__rt::not(#flag)),
                quote!(#ty.probe().is_exclusive()),
                quote!(#ty.probe().carries()),
            ];
            let lost = self.circuit.gated([self.states[&variable].sink], gates);
            self.circuit.refuse(lost, refusals::stored(span));
        }
    }

    /// A guard has no steps, so what it binds has no shadow, and the arm may use only constants of it.
    pub(super) fn bind_guard(&mut self, arm: &Arm) {
        let constant = self.constant(quote!());
        for pattern in &arm.guard_patterns {
            let routes = self.routes(pattern, &constant);
            self.bind(routes, &constant);
            for variable in pattern.variables().intersection(&arm.body.uses.names) {
                let Some(state) = self.states.get(variable) else { continue };
                let Variable { name, may_lend, .. } = &self.variables[*variable];
                let lost = [state.version].into_iter().chain(may_lend.then_some(state.sink));
                let lost = self.circuit.any(lost);
                self.circuit.refuse(lost, refusals::guard_binding(name.span()));
            }
        }
    }

    /// Emits `let pattern = item;`. Each variable is bound from the part that it is in.
    pub(super) fn bind_item(&mut self, pattern: &Pattern, item: &Item) {
        if let Item::Whole(value) = item {
            return self.bind_value(pattern, value.clone());
        }
        let whole = self
            .bound(self.constant(item.code()), syn::spanned::Spanned::span(pattern.source))
            .code;
        let mut routes = Vec::new();
        for binding in self.tracked_bindings(pattern) {
            let (mut part, mut path) = (item, binding.path.as_slice());
            while let (Item::Pair(parts), [PatternStep::Position(index @ (0 | 1)), rest @ ..]) =
                (part, path)
            {
                (part, path) = (&parts[*index], rest);
            }
            let value = Value { code: whole.clone(), ..self.assembled(part) };
            let is_moved = path.is_empty() && binding.by_ref.is_none();
            routes.push((self.route(binding, path, &value), value, is_moved));
        }
        let source = pattern.source;
        self.forward(quote!(let #source = #whole;));
        for (route, value, is_moved) in routes {
            self.bind_route(route, &value, is_moved);
        }
    }

    /// An item as one value.
    fn assembled(&mut self, item: &Item) -> Value {
        let parts = match item {
            Item::Whole(value) => return value.clone(),
            Item::Pair(parts) => parts.each_ref().map(|part| self.assembled(part)),
        };
        let span = proc_macro2::Span::call_site();
        let registers = self.all_erased(parts.iter().map(|part| part.shadow), span);
        let shadows = registers.iter().copied().map(shadow);
        let register = self.derive(&code!(span => __cx.list([#(#shadows),*])), &registers, span);
        Value {
            code: item.code(),
            shadow: Some(register),
            flow: self.merged(parts.map(|part| part.flow)),
        }
    }

    /// Emits `let pattern = value;`.
    pub(super) fn bind_value(&mut self, pattern: &Pattern, value: Value) {
        let (source, code) = (pattern.source, &value.code);
        if let Some(variable) = pattern.simple() {
            if self.variables[variable].name != "self" {
                self.forward(quote!(let #source = #code;));
            }
            if self.tracked.contains(&variable) {
                self.declare(variable, value.shadow, value.flow);
                self.bind_failure(variable, &[]);
            }
        } else {
            let routes = self.routes(pattern, &value);
            self.forward(quote!(let #source = #code;));
            self.bind(routes, &value);
        }
    }
}
