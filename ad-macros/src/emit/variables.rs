//! Where a variable's shadow is, and what the circuit knows of it so far.

use super::hints::Hint;
use super::registers::{Form, Register, shadow, typed};
use super::{Emitter, Flow, Value, dead};
use crate::analysis::live::Live;
use crate::analysis::witness::Witness;
use crate::kind::{Kind, type_arguments};
use crate::names::{code, mentions};
use crate::tree::{Function, Parameter, Var, Variable, Vars};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Ident, Type};

#[derive(Clone)]
pub enum Storage {
    Register(Register),
    /// A variable whose parts may be written. Its register points to a slot if it `is_homed`.
    Local {
        register: Register,
        is_homed: Witness,
        is_written: Witness,
        /// Whether its link is that of the `&mut` that the variable holds, and not that of a slot for it.
        is_reference: bool,
    },
    /// A `Slot`, which closures can use.
    Home(Ident, Live),
}

impl Storage {
    /// Its `Typed`.
    pub fn typed(&self) -> TokenStream {
        match self {
            Storage::Home(home, _) => quote!(#home.typed()),
            _ => typed(self.register()),
        }
    }

    pub fn register(&self) -> Option<Register> {
        match self {
            Storage::Register(register) | Storage::Local { register, .. } => Some(*register),
            Storage::Home(..) => None,
        }
    }

    pub fn live(&self) -> Live {
        match self {
            Storage::Register(register) | Storage::Local { register, .. } => register.live,
            Storage::Home(_, live) => *live,
        }
    }
}

#[derive(Clone)]
pub struct State {
    pub storage: Storage,
    /// Its storage inside closures, if they use it.
    pub enclosed: Option<Storage>,
    /// Whether it is active here. Every write makes a new node, with the old one as an input.
    pub version: Witness,
    /// Whether something active is ever written through it.
    pub sink: Witness,
}

impl Emitter<'_> {
    pub(super) fn declare(&mut self, variable: Var, register: Option<Register>, flow: Flow) {
        let Variable { name, kind, is_mutable, is_opened, is_enclosed, .. } =
            &self.variables[variable];
        let (span, is_assigned) = (name.span(), *is_mutable || register.is_none());
        let live = self.live_of(variable);
        self.types.remove(&variable);
        if self.asked_about.contains(&variable) {
            let ty = self.type_of_variable(variable, span);
            self.holder_types.insert(variable, ty);
        }
        let hint = |this: &mut Self| this.hint(kind, |this| this.type_of_variable(variable, span));
        let enclosed = is_enclosed.then(|| match self.home(register, span) {
            Storage::Home(home, _) => Storage::Home(home, live),
            other => other,
        });
        let storage = match (&enclosed, register) {
            (Some(home), _) if is_assigned || *is_opened => home.clone(),
            // What is written through an immutable variable is no part of it.
            _ if *is_opened => {
                let hint = if is_assigned { hint(self) } else { Hint::any() };
                self.local_storage(register, &hint, live, span)
            }
            (_, Some(first)) if !is_assigned => {
                let register =
                    if kind.is_float_operand() { self.as_float(register, span) } else { register };
                Storage::Register(self.snapshot(register, span).unwrap_or(first))
            }
            _ => {
                let hint = hint(self);
                Storage::Register(Register {
                    is_variable: true,
                    ..self.reshaped(register, &hint, live, span)
                })
            }
        };
        let sink = self.circuit.any([]);
        flow.sink.into_iter().for_each(|origin| self.circuit.feed(origin, sink));
        self.states.insert(variable, State { storage, enclosed, version: flow.activity, sink });
    }

    pub(super) fn live_of(&self, variable: Var) -> Live {
        match &self.live {
            Some(all) => all.get(&variable).copied().unwrap_or(Live::NEVER),
            None if self.tracked.contains(&variable) => Live::ALWAYS,
            None => Live::NEVER,
        }
    }

    /// The storage of a variable whose parts may be written.
    pub(super) fn local_storage(
        &mut self,
        first: Option<Register>,
        hint: &Hint,
        live: Live,
        span: Span,
    ) -> Storage {
        let (is_written, hint) = (self.circuit.any([]), &hint.code);
        let in_memory = self.circuit.gated([is_written], [quote!(__rt::not(__rt::is_flat(#hint)))]);
        let is_homed = self.circuit.any([in_memory]);
        let (homed, flag, shadow) = (self.flag_of(is_homed, span), live.flag(), typed(first));
        let code = code!(span => __cx.local::<#flag, _, _, _, _>(#hint, #homed, #shadow));
        Storage::Local {
            register: self.step(&code, first, (Form::Typed, live), span),
            is_homed,
            is_written,
            is_reference: false,
        }
    }

    /// Moves a shadow to memory.
    pub(super) fn home(&mut self, register: Option<Register>, span: Span) -> Storage {
        let register = self.erased(register, span);
        let (home, pullback, shadow) =
            (self.name("h", span), self.name("p", span), shadow(register));
        self.forward(code!(span => let (#home, #pullback) = __cx.settle_in(#shadow);));
        self.pull(&pullback, None, &[register]);
        Storage::Home(home, Live::ALWAYS)
    }

    pub(super) fn activate(&mut self, variable: Var, written: Witness) {
        if let Some(state) = self.states.get_mut(&variable) {
            state.version = self.circuit.any([state.version, written]);
        }
    }

    /// A sink that leads into a variable. The variable itself changes only if the gates are open.
    pub(super) fn lend(
        &mut self,
        variable: Var,
        gates: impl IntoIterator<Item = TokenStream>,
    ) -> Witness {
        let sink = self.circuit.any([]);
        if let Some(state) = self.states.get(&variable) {
            self.circuit.feed(state.sink, sink);
        }
        let written = self.circuit.gated([sink], gates);
        self.activate(variable, written);
        sink
    }

    /// Emits code that may run again, and then sees its own writes.
    pub(super) fn repeated<T>(&mut self, writes: &Vars, emit: impl FnOnce(&mut Self) -> T) -> T {
        writes.iter().for_each(|&variable| self.activate(variable, self.circuit.never));
        let heads: Vec<_> = writes
            .iter()
            .filter_map(|variable| Some((variable, self.states.get(variable)?.version)))
            .collect();
        let result = emit(self);
        heads
            .into_iter()
            .for_each(|(variable, head)| self.circuit.feed(head, self.states[variable].version));
        result
    }

    /// What an operator's body captures starts as a constant, but may be written.
    pub(super) fn captures(&mut self) {
        for variable in self.tracked.clone() {
            let captured = &self.variables[variable];
            if captured.is_capture {
                let (span, ty) =
                    (captured.name.span(), self.type_of(&captured.name, captured.name.span()));
                let register = self.linked(&code!(span => __cx.writable(#ty.probe().class())));
                self.declare(
                    variable,
                    Some(register),
                    Flow { activity: self.circuit.never, sink: None },
                );
            }
        }
    }

    /// Binds the parameters of a function or of an operator's body.
    pub(super) fn parameters(
        &mut self,
        function: &Function,
        arguments: &[TokenStream],
        shadows: &[Register],
    ) {
        for ((parameter, argument), &register) in
            function.parameters.iter().zip(arguments).zip(shadows)
        {
            let is_settled = parameter.ty.is_some_and(super::agenda::is_complete);
            self.binding((&parameter.pattern, is_settled), |this| {
                let value = if parameter.is_skipped {
                    this.skipped.extend(parameter.pattern.variables());
                    this.skipped(parameter, argument, register)
                } else {
                    this.active(parameter, argument, register)
                };
                this.bind_value(&parameter.pattern, value);
            });
        }
    }

    fn skipped(
        &mut self,
        parameter: &Parameter,
        argument: &TokenStream,
        register: Register,
    ) -> Value {
        let span = Span::call_site();
        if parameter.kind.may_lend() || parameter.kind.is_exclusive() {
            let shadow = shadow(self.erased(Some(register), span));
            self.mark(span);
            self.forward(clear(&code!(span => __cx), argument, &quote!(#shadow)));
        }
        if !parameter.kind.is_exclusive() {
            return self.constant(argument);
        }
        Value {
            shadow: Some(self.linked(&code!(span => __cx.borrowed_mut(__cx.constant())))),
            ..self.constant(argument)
        }
    }

    fn active(
        &mut self,
        parameter: &Parameter,
        argument: &TokenStream,
        mut register: Register,
    ) -> Value {
        let span = Span::call_site();
        let is_in_place = self.in_place.is_some() && self.in_place == parameter.pattern.simple();
        if parameter.kind.is_exclusive() && !parameter.kind.is_inert() && !is_in_place {
            let shadow = shadow(self.erased(Some(register), span));
            register = self.linked(&code!(span => __cx.borrowed_mut(#shadow)));
        }
        if parameter.kind.element().is_some() {
            // The kind came from a name, and this `Vec` could be the user's own.
            self.forward(dead(&quote!(__rt::require_sequence(&#argument);)));
        }
        let gate = match parameter.ty {
            _ if *parameter.kind.peeled() == Kind::Float => None,
            Some(ty) => self.carries(ty),
            None => {
                let ty = self.type_of(argument, span);
                Some(quote!(#ty.probe().may_carry()))
            }
        };
        let flow = Flow { activity: self.circuit.gated([self.circuit.always], gate), sink: None };
        Value { code: argument.clone(), shadow: Some(register), flow }
    }

    /// Whether a parameter of this type is active. `None` if it has to count as such.
    fn carries(&self, ty: &Type) -> Option<TokenStream> {
        let parts = match ty {
            Type::Paren(syn::TypeParen { elem, .. })
            | Type::Group(syn::TypeGroup { elem, .. })
            | Type::Reference(syn::TypeReference { elem, .. })
            | Type::Slice(syn::TypeSlice { elem, .. })
            | Type::Array(syn::TypeArray { elem, .. }) => vec![&**elem],
            Type::Tuple(tuple) => tuple.elems.iter().collect(),
            Type::Path(path)
                if let Some(last) = path.path.segments.last()
                    && among("Vec Option Box Rc Arc", &last.ident.to_string()) =>
            {
                type_arguments(&last.arguments)
            }
            _ if Kind::of(ty, &self.context.floats) == Kind::Float => return None,
            _ if mentions(ty.to_token_stream(), &|name| {
                among("dyn impl _", &name.to_string()) || self.context.opaque.contains(name)
            }) =>
            {
                return None;
            }
            _ => return Some(quote!(__rt::default::<__rt::Probe<#ty>>().carries())),
        };
        let gates = parts.into_iter().map(|part| self.carries(part)).collect::<Option<Vec<_>>>()?;
        Some(
            gates
                .into_iter()
                .reduce(|left, right| quote!(__rt::or(#left, #right)))
                .unwrap_or(quote!(__rt::No)),
        )
    }
}

/// Makes a constant of all that an argument borrows mutably.
pub fn clear(cx: &TokenStream, argument: &TokenStream, shadow: &TokenStream) -> TokenStream {
    let (span, rt) = (Span::call_site(), crate::names::runtime(Span::call_site()));
    code!(span =>
        #rt::probe(&#argument).clear(#cx, &#argument, #shadow, #rt::probe(&#argument).class());)
}
