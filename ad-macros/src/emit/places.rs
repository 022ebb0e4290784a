//! Reading, borrowing and writing places.

use super::sweeps::Register;
use super::variables::Storage;
use super::{Emitter, Flow, Value, dead, refusals, shadow};
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::{code, hidden, member_name};
use crate::tree::{Expr, Node, Var};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Ident, Member, Type};

/// A place whose indices have been evaluated, so that its code can be repeated.
pub struct Place {
    pub code: TokenStream,
    pub span: Span,
    pub flow: Flow,
    pub variable: Option<Var>,
    root: Option<Storage>,
    /// Whether the root is known to be a `&mut`, whose shadow is a link to write through.
    is_reference: bool,
    projections: Vec<Projection>,
    /// Flags that are all set unless the place is in a skipped field.
    followed: Vec<TokenStream>,
    /// Flags that are all set unless the place is in a type without a tangent.
    declared: Vec<TokenStream>,
}

enum Projection {
    /// A position in a tuple.
    Position(usize),
    /// A `Via` and an `Option<usize>`.
    Field(TokenStream),
    /// A `Via`, which leads into the field of a wrapper and else stays.
    Via(TokenStream),
    /// The container's code, the index's, and whether the container is known to be a sequence.
    Element(TokenStream, Ident, bool),
    /// A `Class`.
    Pointee(TokenStream),
}

/// Where the path dereferences its root, if it starts with that.
fn first_pointee(projections: &[Projection]) -> Option<usize> {
    let first = projections.iter().position(|step| !matches!(step, Projection::Via(_)))?;
    matches!(projections[first], Projection::Pointee(_)).then_some(first)
}

/// The step from the type that `late` has learnt into a field.
pub fn field_step(late: &Ident, variant: &str, member: &Member) -> TokenStream {
    let name = member_name(member);
    code!(late.span() => #late.with::<__rt::Named<{ __rt::key(#variant) },
        { __rt::key(#name) }>>().field())
}

impl Place {
    /// A copy of `original`, which is only read.
    pub fn temporary(code: TokenStream, register: Register, original: &Place) -> Place {
        Place {
            code,
            span: original.span,
            flow: original.flow,
            variable: None,
            root: Some(Storage::Register(register)),
            is_reference: false,
            projections: Vec::new(),
            followed: Vec::new(),
            declared: Vec::new(),
        }
    }

    /// The register that gets the adjoint if it is not in memory.
    pub fn register(&self) -> Option<Register> {
        let is_whole = self
            .projections
            .iter()
            .all(|projection| matches!(projection, Projection::Pointee(_) | Projection::Via(_)));
        match self.root {
            Some(Storage::Register(register)) if is_whole => Some(register),
            _ => None,
        }
    }

    /// The register, if the place is nothing else.
    pub fn bare_register(&self) -> Option<Register> {
        self.register().filter(|_| self.projections.is_empty())
    }

    /// Steps into a wrapper's field, if the `Via` says so.
    pub fn pass(&mut self, via: TokenStream) {
        self.projections.push(Projection::Via(via));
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
        if !place.is_constant() {
            place.flow.activity = self.typed([place.flow.activity], &place.code, expr);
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
        let (projections, followed, declared) = Default::default();
        Place {
            code,
            span: expr.span,
            flow,
            variable,
            root,
            is_reference: expr.kind.is_exclusive(),
            projections,
            followed,
            declared,
        }
    }

    /// A `Late` of a place's type. It is learnt outside any closure that captures the place, which
    /// would otherwise capture all of it, not just the field that it uses.
    pub(super) fn type_of_place(&mut self, place: &Place) -> Ident {
        if let Some(variable) =
            place.variable.filter(|_| place.projections.is_empty() && self.closures.is_empty())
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
            .any(|projection| matches!(projection, Projection::Element(..)));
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
        let (code, flow) =
            (self.variables[variable].name.to_token_stream(), self.constant(quote!()).flow);
        let (projections, followed, declared) = Default::default();
        self.type_of_place(&Place {
            code,
            span,
            flow,
            variable: Some(variable),
            root: None,
            is_reference: false,
            projections,
            followed,
            declared,
        })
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
            let step = field_step(&self.type_of_place(&place), "", member);
            self.follow(&mut place, &step, refusals::field(&member_name(member), span));
            place.projections.push(Projection::Field(quote!(#step.path())));
        }
        let code = &place.code;
        Place { code: code!(span => #code.#member), ..place }
    }

    fn element(&mut self, base: &Expr, index: &Expr, span: Span) -> Place {
        let mut place = self.place(base);
        let (position, container) = (self.observed(index).code, place.code.clone());
        let (name, is_sequence) = (self.name("i", span), base.kind.element().is_some());
        self.forward(quote!(let #name = #position;));
        if !is_sequence && !place.is_constant() {
            let types =
                self.type_of(&code!(span => __rt::both(#container.__ad_shared(), &#name)), span);
            self.follow(
                &mut place,
                &code!(span => #types.probe().element()),
                refusals::index(span),
            );
        }
        let position = if index.kind == Kind::Integer {
            quote!(#name)
        } else {
            code!(span => ::core::clone::Clone::clone(&#name))
        };
        place.projections.push(Projection::Element(container.clone(), name, is_sequence));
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
                place.pass(quote!(#step.via()));
                code!(span => #ty.probe().class())
            }
        };
        place.projections.push(Projection::Pointee(class));
        let code = &place.code;
        Place { code: code!(span => (*#code)), ..place }
    }

    /// The place's `Source`.
    pub(super) fn source(&mut self, place: &Place) -> TokenStream {
        self.source_of(place, &quote!(__rt::Class::Value))
    }

    /// The same, which is quicker if `class` says that the place is a float.
    fn source_of(&mut self, place: &Place, class: &TokenStream) -> TokenStream {
        let span = place.span;
        let mut source = match &place.root {
            None => return code!(span => __cx.constant().source()),
            Some(Storage::Home(home)) => quote!(#home.read()),
            Some(Storage::Register(register)) => {
                let shadow = register.shadow();
                quote!(#shadow.source())
            }
        };
        let any = quote!(__rt::Class::Value);
        for (depth, projection) in place.projections.iter().enumerate() {
            let class = if depth + 1 == place.projections.len() { class } else { &any };
            source = match projection {
                Projection::Position(index) => quote!(#source.part_of(#index, #class)),
                Projection::Field(path) => quote!(#source.field_at(#path, #class)),
                Projection::Via(via) => quote!(#via.read(#source)),
                Projection::Pointee(class) => quote!(#source.pointee(#class)),
                Projection::Element(_, index, true) => {
                    code!(span => __rt::Offset::read(&#index, #source, #class))
                }
                Projection::Element(container, index, false) => {
                    let (element, pending) = (self.name("e", span), self.name("p", span));
                    self.forward(code!(span =>
                        let (#element, #pending) = __rt::probe_both(#container.__ad_shared(),
                            &#index).element().read(#container.__ad_shared(), &#index, __cx, #source, #class);
                    ));
                    self.pull(&pending, None, &[]);
                    quote!(#element)
                }
            };
        }
        source
    }

    /// Moves the shadow of a temporary to memory, where it can be written.
    pub(super) fn make_writable(&mut self, place: &mut Place) {
        if place.variable.is_none()
            && !place.is_reference
            && let Some(Storage::Register(register)) = place.root
        {
            place.root = Some(Storage::Home(self.home(Some(register), place.span)));
        }
    }

    /// The link of a `&mut` to the place. Finding it may leave events.
    pub(super) fn link(&mut self, place: &Place) -> TokenStream {
        let span = place.span;
        let start = match &place.root {
            None => return code!(span => __cx.constant().link),
            Some(Storage::Home(home)) => quote!(#home.place()),
            Some(Storage::Register(register)) => {
                let shadow = register.shadow();
                quote!(#shadow.link)
            }
        };
        // The link of a `&mut` in a register is already that of what it points to.
        let first = first_pointee(&place.projections)
            .filter(|_| matches!(place.root, Some(Storage::Register(_))));
        let mut steps = Vec::new();
        for (_, projection) in
            place.projections.iter().enumerate().filter(|step| Some(step.0) != first)
        {
            steps.push(match projection {
                Projection::Position(index) => {
                    code!(span => __cx.part_mut(__link, #index, #index + 1))
                }
                Projection::Field(path) => code!(span => __cx.field_mut_at(__link, #path)),
                Projection::Via(via) => code!(span => #via.open(__cx, __link)),
                Projection::Pointee(class) => code!(span => __cx.pointee_mut(__link, #class)),
                Projection::Element(container, index, true) => code!(span =>
                    __rt::Offset::open(&#index, __cx, __link, #container.len())),
                Projection::Element(container, index, false) => code!(span =>
                    __rt::probe_both(&#container, &#index).element_mut()
                        .open(#container.__ad_exclusive(), &#index, __cx, __link)
                ),
            });
        }
        code!(span => { let __link = #start; #(let __link = #steps;)* __link })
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
        let ty = self.type_of(&place.code, place.span);
        let gates = [quote!(#ty.probe().is_exclusive()), quote!(#ty.probe().carries())];
        let sink = self.lend(variable, gates.into_iter().chain(place.followed.clone()));
        Flow { sink: Some(sink), ..place.flow }
    }

    /// Emits `code`, which reads a place. A sequence has no adjoint of its own to save.
    fn derive_from(&mut self, code: &TokenStream, place: &Place, kind: &Kind) -> Register {
        if kind.element().is_some() {
            self.alias(&quote!(#code.0), None)
        } else {
            self.derive(code, &[place.register()], place.span)
        }
    }

    pub(super) fn read(&mut self, expr: &Expr) -> Value {
        let place = self.place(expr);
        let (code, span) = (place.code.clone(), place.span);
        let is_plain = matches!(expr.kind, Kind::Float | Kind::Shared(_) | Kind::Exclusive(_));
        let register = match place.bare_register() {
            _ if place.is_constant() || expr.kind.is_inert() => None,
            Some(register) => {
                let shadow = register.shadow();
                if !is_plain {
                    self.forward(code!(span => __rt::moved(&#code, #shadow);));
                }
                Some(register)
            }
            None => {
                let class = if expr.kind == Kind::Float {
                    quote!(__rt::Class::Float)
                } else {
                    place.class()
                };
                let source = self.source_of(&place, &class);
                let taken = if let Some(Projection::Pointee(_)) = place.projections.last() {
                    quote!(#source.take(#class, &#code))
                } else {
                    quote!(#source.take_stored(#class, &#code))
                };
                Some(self.derive_from(&taken, &place, &expr.kind))
            }
        };
        Value { code, shadow: register, flow: self.flow_by_value(&place, expr) }
    }

    pub(super) fn borrow(&mut self, target: &Expr, ty: Option<&Type>, span: Span) -> Value {
        if let Node::Closure { .. } = target.node {
            let closure = self.value_as(target, ty);
            let code = &closure.code;
            return Value { code: code!(span => &#code), ..closure };
        }
        let place = self.place(target);
        let register = match place.bare_register() {
            _ if place.is_constant() => None,
            Some(register) if target.kind.is_float_operand() => Some(register),
            _ => {
                let source = self.source(&place);
                Some(self.derive_from(&quote!(#source.lend()), &place, &target.kind))
            }
        };
        let flow = if target.kind == Kind::Closure {
            self.flow_by_value(&place, target)
        } else {
            Flow { sink: None, ..place.flow }
        };
        let code = &place.code;
        Value { code: code!(span => &#code), shadow: register, flow }
    }

    pub(super) fn borrow_mut(&mut self, target: &Expr, span: Span) -> Value {
        if let Node::Closure { .. } = target.node {
            let closure = self.value(target);
            let code = &closure.code;
            return Value { code: code!(span => &mut #code), ..closure };
        }
        let mut place = self.place(target);
        if place.is_constant() && !target.is_place() {
            place.root = Some(Storage::Home(self.home(None, span)));
        }
        self.make_writable(&mut place);
        self.mark(span);
        let (link, code) = (self.link(&place), place.code.clone());
        let register = self.alias(&code!(span => __rt::Shadow::linked(#link)), None);
        let flow = Flow { sink: Some(self.sink(&place, true)), ..place.flow };
        Value { code: code!(span => &mut #code), shadow: Some(register), flow }
    }

    /// Finds the slot of a place that is written, and returns its name.
    pub(super) fn slot(&mut self, place: &mut Place) -> Ident {
        self.make_writable(place);
        self.mark(place.span);
        let (slot, link, code) = (self.name("q", place.span), self.link(place), &place.code);
        self.forward(code!(place.span => let #slot = __cx.slot(#link, &#code);));
        slot
    }

    pub(super) fn store(&mut self, slot: &Ident, value: Option<Register>) {
        let (pullback, shadow) = (self.name("p", slot.span()), shadow(value));
        self.forward(code!(slot.span() => let #pullback = __cx.store(#slot, #shadow);));
        self.pull(&pullback, None, &[value]);
    }
}
