//! The shadows of a pattern's bindings. The pattern itself only ever matches the value.

use super::places::field_step;
use super::{Emitter, Flow, Value, dead, refusals, shadow};
use crate::kind::Kind;
use crate::names::{code, is_capitalised, member_name};
use crate::tree::{Arm, Expr, Pattern, PatternStep, Var, Variable, Vars};
use proc_macro2::TokenStream;
use quote::quote;

/// The way from a scrutinee to a binding.
pub struct Route {
    variable: Var,
    /// Each is a `Path`.
    steps: Vec<TokenStream>,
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
            self.keeps_type = true;
            let value = self.value(expr);
            return self.kept(value, expr);
        }
        // Only the bindings are moved, so nothing is shared yet, and the place may be unsized.
        let place = self.place(expr);
        let register = place.bare_register().or_else(|| {
            let source = (!place.is_constant()).then(|| self.source(&place))?;
            Some(self.derive(&quote!(#source.split()), &[place.register()], expr.span))
        });
        Value { code: place.code.clone(), shadow: register, flow: self.flow_by_value(&place, expr) }
    }

    /// Looks at the scrutinee, which has to happen before it is matched.
    pub(super) fn routes(&mut self, pattern: &Pattern, scrutinee: &Value) -> Vec<Route> {
        let mut routes = Vec::new();
        for binding in pattern
            .bindings
            .iter()
            .filter(|binding| self.tracked.contains(&binding.variable))
            .collect::<Vec<_>>()
        {
            let mut route = Route {
                variable: binding.variable,
                steps: Vec::new(),
                gates: Vec::new(),
                declared: Vec::new(),
                is_error: false,
                sources: binding.sources.clone(),
            };
            for step in binding.path.iter().filter(|_| scrutinee.shadow.is_some()) {
                let step = self.path_step(step, scrutinee, &mut route);
                route.steps.push(step);
            }
            routes.push(route);
        }
        routes
    }

    fn path_step(
        &mut self,
        step: &PatternStep,
        scrutinee: &Value,
        route: &mut Route,
    ) -> TokenStream {
        let (span, code) = (self.variables[route.variable].name.span(), &scrutinee.code);
        let part =
            |index: TokenStream| quote!(__rt::Path::Part(::core::option::Option::Some(#index)));
        match step {
            PatternStep::Position(index) => part(quote!(#index)),
            PatternStep::Error => {
                route.is_error = true;
                part(quote!(0))
            }
            PatternStep::Suffix(start) => quote!(__rt::Path::Suffix(#start)),
            PatternStep::Deref => quote!(__rt::Path::Deref),
            PatternStep::FromEnd { finder, distance } => {
                let index = self.name("i", span);
                self.forward(code!(span =>
                    let #index = match &#code { #finder => __rt::Arity::arity(__node)
                    .wrapping_sub(#distance), _ => 0 };));
                part(quote!(#index))
            }
            PatternStep::Field { finder, variant, member } => {
                let late = self.late(span);
                self.forward(dead(
                    &code!(span => if let #finder = &#code { #late.learn(__node); }),
                ));
                let step = field_step(&late, variant, member);
                let unknown = self.circuit.gated(
                    [scrutinee.flow.activity],
                    route.gates.iter().cloned().chain([quote!(__rt::not(#step.known))]),
                );
                self.circuit.refuse(unknown, refusals::field(&member_name(member), span));
                route.gates.push(quote!(#step.followed));
                route.declared.push(quote!(#step.declared));
                quote!(__rt::Path::Part(#step.index()))
            }
        }
    }

    /// Declares the bindings, once the pattern has matched.
    pub(super) fn bind(&mut self, routes: Vec<Route>, scrutinee: &Value) {
        for Route { variable, steps, mut gates, declared, is_error, sources } in routes {
            let (name, kind) = (&self.variables[variable].name, &self.variables[variable].kind);
            let (span, whole) = (name.span(), shadow(scrutinee.shadow));
            let bound = code!(span => __cx.bind(__rt::probe(&#name).class(), &#name, #whole,
                &[#(#steps),*]));
            let mut register =
                scrutinee.shadow.map(|_| self.derive(&bound, &[scrutinee.shadow], span));
            if is_capitalised(name) && register.is_some() {
                // A constant in a pattern looks like a binding, but no closure has to capture it.
                let (is_bound, bound) = (
                    quote!(::core::mem::size_of_val(&|| { let _ = &#name; }) > 0),
                    shadow(register),
                );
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
