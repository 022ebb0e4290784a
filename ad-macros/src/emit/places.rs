//! Places: a variable or a temporary, and the steps to a part of it.

use super::indices::Known;
use super::registers::Register;
use super::variables::Storage;
use super::{Emitter, Flow, Value, dead, refusals};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::{code, hidden, key, member_name};
use crate::tree::{Expr, Node, Var};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Ident, Member};

/// A place whose indices have been evaluated, so that its code can be repeated.
pub struct Place {
    pub code: TokenStream,
    pub span: Span,
    pub flow: Flow,
    pub variable: Option<Var>,
    pub root: Option<Storage>,
    /// Whether the root is known to be a `&mut`, whose shadow is a link to write through.
    pub is_reference: bool,
    pub projections: Vec<Projection>,
    /// The `Late` of its type, if one has learnt that.
    pub ty: Option<Ident>,
    /// Flags that are all set unless the place is in a skipped field.
    pub followed: Vec<TokenStream>,
    /// Flags that are all set unless the place is in a type without a tangent.
    declared: Vec<TokenStream>,
}

pub enum Projection {
    /// A position in a tuple.
    Position(usize),
    /// A `Step`.
    Field(TokenStream),
    /// A `Via`, which leads into the field of a wrapper and else stays.
    Via { via: TokenStream, key: TokenStream },
    /// An index into what is known to be a sequence.
    Element { container: TokenStream, index: Ident, known: Known },
    /// Any other index, with a `Late` of the two types.
    Subscript { container: TokenStream, index: Ident, known: Known, types: Ident },
    /// A `Class`.
    Pointee(TokenStream),
}

impl Projection {
    /// Its `Key`.
    pub fn key(&self, span: Span) -> TokenStream {
        match self {
            Projection::Position(index) => quote!(__rt::Nth::<#index>),
            Projection::Field(step) => quote!(#step.key()),
            Projection::Via { key, .. } => key.clone(),
            Projection::Element { known: Known::Literal(index), .. } => quote!(__rt::Nth::<#index>),
            Projection::Element { index, known, .. } => {
                known.recorded(code!(span => __rt::Offset::key(&#index)))
            }
            Projection::Subscript { container, index, known, .. } => {
                let both = code!(span => (#container.__ad_shared(), &#index));
                known.key(&code!(span => __rt::probe_both #both), &both)
            }
            Projection::Pointee(_) => quote!(__rt::Whole {}),
        }
    }

    /// Whether it may lead to the value that it starts from.
    pub fn may_stay(&self) -> bool {
        matches!(self, Projection::Pointee(_) | Projection::Via { .. })
    }

    /// Whether a flat value is sure to take it by value, on the way to a float.
    pub fn is_inline(&self) -> bool {
        matches!(self, Projection::Position(_) | Projection::Pointee(_))
    }
}

impl Place {
    /// A temporary.
    pub fn of_value(value: &Value, span: Span) -> Place {
        Place {
            code: value.code.clone(),
            span,
            flow: value.flow,
            variable: None,
            root: value.shadow.map(Storage::Register),
            is_reference: false,
            projections: Vec::new(),
            ty: None,
            followed: Vec::new(),
            declared: Vec::new(),
        }
    }

    /// The register, if the place is nothing else.
    pub fn bare_register(&self) -> Option<Register> {
        match self.root {
            Some(Storage::Register(register)) if self.projections.is_empty() => Some(register),
            _ => None,
        }
    }

    /// The same, if it can be overwritten.
    pub fn variable_register(&self) -> Option<Register> {
        self.bare_register().filter(|register| register.is_variable)
    }

    pub fn is_constant(&self) -> bool {
        self.root.is_none()
    }

    pub fn class(&self) -> TokenStream {
        let code = &self.code;
        code!(self.span => __rt::probe(&#code).class())
    }
}

impl Emitter<'_> {
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let span = expr.span;
        let mut place = match &expr.node {
            Node::Field(base, member) => self.field(base, member, span),
            Node::Index(base, index) => self.element(base, index, span),
            Node::Deref(pointer) => self.pointee(pointer, span),
            _ => return self.root(expr),
        };
        place.ty = None;
        if !place.is_constant() {
            place.ty =
                (*expr.kind.peeled() != Kind::Float).then(|| self.type_of(&place.code, span));
            let carries = place.ty.as_ref().map(|ty| code!(span => #ty.probe().may_carry()));
            place.flow.activity = self.circuit.gated([place.flow.activity], carries);
            self.unpin_if_lent(&place, expr);
        }
        Place { span, ..place }
    }

    fn root(&mut self, expr: &Expr) -> Place {
        let (code, root, flow, variable) = match expr.node {
            Node::Variable(variable) if let Some(state) = self.states.get(&variable) => (
                expr.source.to_token_stream(),
                Some(state.storage.clone()),
                Flow { activity: state.version, sink: None },
                Some(variable),
            ),
            Node::Variable(_) | Node::Constant => {
                (expr.source.to_token_stream(), None, self.constant(quote!()).flow, None)
            }
            _ => {
                self.keeps_type = true;
                let value = self.value(expr);
                let value = self.kept(value, expr);
                (value.code, value.shadow.map(Storage::Register), value.flow, None)
            }
        };
        let place = Place::of_value(&Value { code, shadow: None, flow }, expr.span);
        Place { variable, root, is_reference: expr.kind.is_exclusive(), ..place }
    }

    /// A `Late` of a place's type. It is learnt outside any closure that captures the place, which
    /// would otherwise capture all of it, not just the field that it uses.
    pub(super) fn type_of_place(&mut self, place: &Place) -> Ident {
        if let Some(known) = &place.ty {
            return known.clone();
        }
        if let Some(variable) =
            place.variable.filter(|&variable| place.projections.is_empty() && self.is_own(variable))
        {
            let late = self
                .types
                .get(&variable)
                .cloned()
                .unwrap_or_else(|| self.type_of(&place.code, place.span));
            self.types.insert(variable, late.clone());
            return format_ident!("{late}", span = hidden(place.span));
        }
        let has_indices = place
            .projections
            .iter()
            .any(|step| matches!(step, Projection::Element { .. } | Projection::Subscript { .. }));
        let captor = place.variable.and_then(|variable| {
            self.closures
                .iter()
                .position(|closure| variable < closure.0 || self.variables[variable].is_capture)
        });
        let Some(captor) = captor.filter(|_| !has_indices) else {
            return self.type_of(&place.code, place.span);
        };
        let (late, code) = (self.late(place.span), &place.code);
        self.closures[captor].1.extend(dead(&code!(place.span => #late.learn(&#code);)));
        late
    }

    pub(super) fn type_of_variable(&mut self, variable: Var, span: Span) -> Ident {
        let place = Place::of_value(&self.constant(&self.variables[variable].name), span);
        self.type_of_place(&Place { variable: Some(variable), ..place })
    }

    /// The step into a field, from the type that the `Late` called `whole` has learnt.
    pub(super) fn field_step(
        &mut self,
        whole: &Ident,
        variant: &str,
        member: &Member,
    ) -> TokenStream {
        let (span, variant, name) = (whole.span(), key(variant), key(&member_name(member)));
        let step = self
            .type_of(&code!(span => #whole.with::<__rt::Named<#variant, #name>>().field()), span);
        code!(span => #step.get())
    }

    /// Lets the place's activity through a step, and refuses it where the step is not known.
    fn follow(
        &mut self,
        place: &mut Place,
        step: &TokenStream,
        refusal: crate::analysis::witness::Refusal,
    ) {
        let unknown = self.circuit.gated([place.flow.activity], [quote!(__rt::not(#step.known))]);
        self.circuit.refuse(unknown, refusal);
        place.flow.activity = self.circuit.gated([place.flow.activity], [quote!(#step.followed)]);
        place.followed.push(quote!(#step.followed));
        place.declared.push(quote!(#step.declared));
    }

    fn field(&mut self, base: &Expr, member: &Member, span: Span) -> Place {
        let mut place = self.place(base);
        if let (Kind::Tuple(_), Member::Unnamed(position)) = (base.kind.peeled(), member) {
            place.projections.push(Projection::Position(position.index as usize));
        } else if !place.is_constant() {
            let whole = self.type_of_place(&place);
            let step = self.field_step(&whole, "", member);
            self.follow(&mut place, &step, refusals::field(&member_name(member), span));
            place.projections.push(Projection::Field(step));
        }
        let code = &place.code;
        Place { code: code!(span => #code.#member), ..place }
    }

    fn element(&mut self, base: &Expr, index: &Expr, span: Span) -> Place {
        let mut place = self.place(base);
        let (position, container) = (self.observed(index).code, place.code.clone());
        let (name, is_sequence, known) =
            (self.name("i", span), base.kind.element().is_some(), self.known(index));
        self.forward(quote!(let #name = #position;));
        let mut projection = Projection::Element {
            container: container.clone(),
            index: name.clone(),
            known: known.clone(),
        };
        if !is_sequence && !place.is_constant() {
            let types =
                self.type_of(&code!(span => __rt::both(#container.__ad_shared(), &#name)), span);
            self.follow(
                &mut place,
                &code!(span => #types.probe().element()),
                refusals::index(span),
            );
            projection = Projection::Subscript {
                container: container.clone(),
                index: name.clone(),
                known,
                types,
            };
        }
        let position = if index.kind == Kind::Integer {
            quote!(#name)
        } else {
            code!(span => ::core::clone::Clone::clone(&#name))
        };
        place.projections.push(projection);
        // The user's span on both ends gives a panic the user's line.
        Place { code: quote_spanned!(span=> (#container)[#position]), ..place }
    }

    fn pointee(&mut self, pointer: &Expr, span: Span) -> Place {
        let mut place = self.place(pointer);
        let class = match pointer.kind {
            _ if place.is_constant() => quote!(),
            Kind::Shared(_) => quote!(__rt::Class::Shared),
            Kind::Exclusive(_) => quote!(__rt::Class::Exclusive),
            _ => {
                let ty = self.type_of_place(&place);
                let step = code!(span => #ty.with::<()>().pointer());
                self.follow(&mut place, &step, refusals::pointer(span));
                place
                    .projections
                    .push(Projection::Via { via: quote!(#step.via()), key: quote!(#step.key()) });
                code!(span => #ty.probe().class())
            }
        };
        if !matches!(pointer.node, Node::Variable(variable) if Some(variable) == self.in_place) {
            place.projections.push(Projection::Pointee(class));
        }
        let code = &place.code;
        Place { code: code!(span => (*#code)), ..place }
    }

    /// A sink for what is written to the place.
    pub(super) fn sink(&mut self, place: &Place, is_borrow: bool) -> Witness {
        let (sink, span) = (self.circuit.any([]), place.span);
        // A callee cannot store a derivative in a type without a tangent, such as a generator.
        let carries = is_borrow
            .then(|| self.type_of(&place.code, span))
            .map(|ty| code!(span => #ty.probe().carries()));
        let declared =
            if place.is_constant() { vec![quote!(__rt::No)] } else { place.declared.clone() };
        for flag in declared {
            let lost = self
                .circuit
                .gated([sink], carries.iter().cloned().chain([quote!(__rt::not(#flag))]));
            self.circuit.refuse(lost, refusals::stored(span));
        }
        let arriving = self.circuit.gated([sink], place.followed.clone());
        let target =
            place.variable.map(|variable| self.lend(variable, carries)).or(place.flow.sink);
        target.into_iter().for_each(|target| self.circuit.feed(target, arriving));
        sink
    }

    /// The flow of a place that is used by value. It may hold a `&mut`.
    pub(super) fn flow_by_value(&mut self, place: &Place, expr: &Expr) -> Flow {
        let Some(variable) = place.variable.filter(|_| !expr.uses.lends.is_empty()) else {
            return place.flow;
        };
        let ty = self.type_of_value(&place.code, expr);
        let gates = [quote!(#ty.probe().is_exclusive()), quote!(#ty.probe().carries())];
        let sink = self.lend(variable, gates.into_iter().chain(place.followed.clone()));
        Flow { sink: Some(sink), ..place.flow }
    }
}
