//! Writing a place, and borrowing it to write.

use super::hints::Hint;
use super::indices::redone;
use super::operators::Usage;
use super::places::{Place, Projection};
use super::reads::keys;
use super::registers::{Form, Register, sum, typed};
use super::variables::Storage;
use super::{Emitter, Flow, Value};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Arithmetic, Expr, Node};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

/// A place that is open for writing.
struct Opened {
    place: Ident,
    slot: Ident,
    /// The variable whose register holds the place, if it is flat.
    root: Option<Register>,
    form: Form,
    /// The indices that its record leaves out.
    redone: TokenStream,
}

impl Opened {
    /// The `Typed` of the root. Any other than a variable's is in memory, and needs none.
    fn root(&self) -> TokenStream {
        match self.root {
            Some(_) => typed(self.root),
            None => code!(self.place.span() => __cx.constant().typed()),
        }
    }
}

impl Emitter<'_> {
    /// Makes a variable of a temporary, so that it can be written.
    pub(super) fn make_writable(&mut self, place: &mut Place) {
        if place.variable.is_none()
            && !place.is_reference
            && let Some(Storage::Register(register)) = place.root
        {
            place.root =
                Some(self.local_storage(Some(register), &Hint::any(), register.live, place.span));
        }
    }

    /// The link of a `&mut` to the place, which is only used if `is_used` is set. Finding it may leave
    /// events.
    pub(super) fn link(&mut self, place: &Place, is_used: Witness) -> TokenStream {
        let span = place.span;
        let Some(root) = &place.root else { return code!(span => __cx.constant().link) };
        if let Storage::Local { is_homed, .. } = root {
            self.circuit.feed(*is_homed, is_used);
        }
        if let Some(pin) = place.variable.and_then(|variable| self.pins.get(&variable)) {
            self.circuit.feed(pin.is_lent, is_used);
        }
        // The link of a `&mut` in a register is already that of what it points to.
        let is_followed =
            matches!(root, Storage::Register(_) | Storage::Local { is_reference: true, .. });
        let first = first_pointee(&place.projections).filter(|_| is_followed);
        let steps = place.projections.iter().enumerate().filter(|step| Some(step.0) != first);
        let steps = steps.map(|(_, projection)| match projection {
            Projection::Position(index) => code!(span => __cx.part_mut(__link, #index, #index + 1)),
            Projection::Field(step) => code!(span => __cx.field_mut_at(__link, #step.path())),
            Projection::Via { via, .. } => code!(span => #via.open(__cx, __link)),
            Projection::Pointee(class) => code!(span => __cx.pointee_mut(__link, #class)),
            Projection::Element { container, index, .. } => {
                code!(span => __rt::Offset::open(&#index, __cx, __link, #container.len()))
            }
            Projection::Subscript { container, index, .. } => code!(span =>
                __rt::probe_both(&#container, &#index).element_mut()
                    .open(#container.__ad_exclusive(), &#index, __cx, __link)
            ),
        });
        let start = root.typed();
        code!(span => { let __link = #start.link(); #(let __link = #steps;)* __link })
    }

    pub(super) fn borrow_mut(&mut self, target: &Expr, span: Span) -> Value {
        if let Node::Closure { .. } = target.node {
            let closure = self.value(target);
            let code = &closure.code;
            return Value { code: code!(span => &mut #code), ..closure };
        }
        let mut place = self.place(target);
        if place.is_constant() && !target.is_place() {
            place.root = Some(self.home(None, span));
        }
        self.make_writable(&mut place);
        self.mark(span);
        let (link, code) = (self.link(&place, self.circuit.always), place.code.clone());
        let register = self.linked(&code!(span => __rt::Shadow::linked(#link)));
        let flow = Flow { sink: Some(self.sink(&place, true)), ..place.flow };
        Value { code: code!(span => &mut #code), shadow: Some(register), flow }
    }

    fn open(&mut self, place: &mut Place, kind: &Kind, is_replaced: bool) -> Opened {
        self.make_writable(place);
        let (span, code) = (place.span, place.code.clone());
        let hint = self.stored_hint(kind, |this| this.type_of(&code, span));
        let link = self.link(place, self.circuit.never);
        let (root, keys) = match &place.root {
            Some(Storage::Local { register, is_homed, is_written, .. }) => {
                let keys = keys(&place.projections, span);
                self.circuit.feed(*is_written, self.circuit.always);
                if hint.form != Form::Float || !place.projections.iter().all(Projection::is_inline)
                {
                    let (keys, hint) = (self.type_of(&keys, span), &hint.code);
                    let gate = quote!(__rt::needs_memory(#hint, #keys.get()));
                    let needs_memory = self.circuit.gated([self.circuit.always], [gate]);
                    self.circuit.feed(*is_homed, needs_memory);
                }
                (Some(*register), keys)
            }
            _ => (None, quote!(())),
        };
        let slot = code!(span => slot(__cx, #link, &#code));
        let old = is_replaced.then_some(&code);
        let opened = self.open_slot(root, (&hint, &keys), &slot, old, span);
        Opened { redone: redone(if root.is_some() { &place.projections } else { &[] }), ..opened }
    }

    /// `old` is the value that is replaced, unless it is only changed.
    fn open_slot(
        &mut self,
        root: Option<Register>,
        (Hint { code: hint, form }, keys): (&Hint, &TokenStream),
        slot: &TokenStream,
        old: Option<&TokenStream>,
        span: Span,
    ) -> Opened {
        let opened = Opened {
            place: self.name("w", span),
            slot: self.name("q", span),
            root,
            form: *form,
            redone: redone(&[]),
        };
        let (Opened { place, slot: name, .. }, whole) = (&opened, opened.root());
        let open = match old {
            Some(old) => code!(span => clear(__cx, #name, &#old)),
            None => code!(span => open(__cx, #name)),
        };
        self.forward(code!(span =>
            let #place = __cx.writing(#hint, #whole, #keys);
            let #name = if #place.is_in_memory() { #place.#slot } else { ::core::option::Option::None };
            let #place = #place.#open;
        ));
        self.backward(&[place], code!(span => #place.unopen(__cx);));
        opened
    }

    fn load(&mut self, opened: &Opened) -> Register {
        let (Opened { place, slot, root, form, redone }, whole) = (opened, opened.root());
        let live = root.map_or(crate::analysis::live::Live::ALWAYS, |root| root.live);
        let old = self.register(*form, live);
        let (shadow, adjoint, sum) = (old.shadow(), old.adjoint(), sum(*root));
        self.forward(quote!(let #shadow = #place.load(&#whole, #slot, #redone);));
        self.backward(&[place], quote!(#place.unload(#sum, #adjoint, #redone);));
        old
    }

    fn store(&mut self, opened: &Opened, value: Option<Register>) {
        let (Opened { place, slot, root, redone, .. }, whole) = (opened, opened.root());
        let (span, shadow) = (place.span(), typed(value));
        let (undo, from, root) = (self.name("p", span), sum(value), sum(*root));
        self.forward(
            code!(span => let #undo = #place.store(__cx, (&mut #whole, #slot), #shadow, #redone);),
        );
        let code = code!(span => let __c0 = #place.unstore(#root, #redone); #undo.undo(__cx, #from, __c0););
        self.backward(&[place, &undo], code);
    }

    pub(super) fn assign(
        &mut self,
        target: &Expr,
        operator: Option<&Arithmetic>,
        source: &Expr,
        span: Span,
    ) -> Value {
        self.keeps_type = operator.is_some();
        let value = match operator {
            None => self.expected_operand(source, &target.uses),
            Some(_) => self.operand(source, &target.uses),
        };
        let mut place = self.place(target);
        if operator.is_some() && !source.uses.writes.is_empty() {
            self.consume(source, &value, place.flow.activity);
        }
        let (a, b) = (place.code.clone(), &value.code);
        let token = operator.map_or(code!(span => =), |operator| operator.token.clone());
        let plain = quote!(#a #token #b);
        let is_variable = matches!(target.node, Node::Variable(_));
        match operator {
            _ if place.is_constant() || target.kind.is_inert() => self.forward(quote!(#plain;)),
            None => {
                self.forward(quote!(#plain;));
                if let Some(register) = place.variable_register() {
                    self.copy(value.shadow, register, span);
                } else {
                    let opened = self.open(&mut place, &target.kind, true);
                    self.store(&opened, value.shadow);
                }
            }
            Some(operator) => self.compound(&mut place, operator, &value, &plain, [target, source]),
        }
        if let (true, Some(variable)) = (is_variable, place.variable) {
            self.activate(variable, value.flow.activity);
            if operator.is_some() && target.kind.may_lend() && !target.uses.lends.is_empty() {
                let ty = self.type_of(&place.code, span);
                let written =
                    self.circuit.gated([value.flow.activity], [quote!(#ty.probe().may_be_view())]);
                self.circuit.feed(self.states[&variable].sink, written);
            }
        } else {
            let sink = self.sink(&place, false);
            self.circuit.feed(sink, value.flow.activity);
        }
        if let Some((lent, holder)) = value
            .flow
            .sink
            .zip(place.variable.filter(|_| operator.is_none() && target.kind.may_lend()))
        {
            self.circuit.feed(lent, self.states[&holder].sink);
        }
        self.constant(quote!(()))
    }

    fn compound(
        &mut self,
        place: &mut Place,
        operator: &Arithmetic,
        value: &Value,
        plain: &TokenStream,
        [target, source]: [&Expr; 2],
    ) {
        let (span, variable) = (place.span, place.variable_register());
        let opened = variable.is_none().then(|| self.open(place, &target.kind, false));
        let old = opened.as_ref().map(|opened| self.load(opened)).or(variable);
        let (operands, registers) = ([&place.code, &value.code], [old, value.shadow]);
        let new = if target.kind == Kind::Float && source.kind.is_float_operand() {
            let new =
                self.primitive(operator, (operands, registers), [Some(target), Some(source)], span);
            self.forward(quote!(#plain;));
            new
        } else {
            let (flow, shadow) = (self.merged([place.flow, value.flow]), typed(old));
            let hint = Hint {
                code: quote!(#shadow.hint()),
                form: old.map_or(Form::Typed, |old| old.form),
            };
            self.overloaded(operator, (operands, registers), plain, flow, Usage::Compound(hint)).1
        };
        opened.iter().for_each(|opened| self.store(opened, Some(new)));
        variable.into_iter().for_each(|variable| self.copy(Some(new), variable, span));
    }
}

/// Where the path dereferences its root, if it starts with that.
fn first_pointee(projections: &[Projection]) -> Option<usize> {
    let first = projections.iter().position(|step| !matches!(step, Projection::Via { .. }))?;
    matches!(projections[first], Projection::Pointee(_)).then_some(first)
}
