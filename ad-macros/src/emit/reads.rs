//! Reading a place, and borrowing it to read.

use super::hints::Hint;
use super::indices::redone;
use super::places::{Place, Projection};
use super::registers::{Register, list, sum, typed};
use super::variables::Storage;
use super::{Emitter, Flow, Value};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Node};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Type;

/// How a part is read.
pub struct Reading {
    pub hint: Hint,
    /// A flag for whether a flat value in memory stays there.
    pub is_lazy: Option<TokenStream>,
    /// The part's `Class`, where that is quicker.
    pub class: TokenStream,
    /// The method of its `Source` that gives its shadow and its adjoint.
    pub method: TokenStream,
    /// Whether a pattern may move its parts out, although it stays in memory.
    pub is_matched: bool,
}

impl Reading {
    pub fn eager(hint: Hint, method: TokenStream) -> Reading {
        Reading {
            hint,
            is_lazy: None,
            class: quote!(__rt::Class::Value),
            method,
            is_matched: false,
        }
    }

    pub fn lazy(hint: Hint, method: TokenStream) -> Reading {
        Reading { is_lazy: Some(quote!(__rt::Yes)), ..Reading::eager(hint, method) }
    }
}

/// The `Keys` of these steps.
pub fn keys(projections: &[Projection], span: Span) -> TokenStream {
    projections.iter().fold(quote!(()), |before, projection| {
        let key = projection.key(span);
        quote!((#before, #key))
    })
}

impl Emitter<'_> {
    /// The register of what is at a place. `None` if that is a constant.
    pub(super) fn fetch(&mut self, place: &Place, reading: Reading) -> Option<Register> {
        let (span, mut root, mut start) = (place.span, place.root.clone()?, 0);
        for (depth, projection) in place.projections.iter().enumerate() {
            let Projection::Subscript { container, index, types, .. } = projection else {
                continue;
            };
            let whole = match (&root, &place.projections[start..depth]) {
                (Storage::Register(register), []) => *register,
                (_, steps) => {
                    let hint = self.probed_hint(&quote!(#types.probe().first()), span).code;
                    let whole = root.typed();
                    let stays = crate::names::inner_flag(steps.iter().all(Projection::may_stay));
                    let policy = Hint::of(quote!(#whole.container(#hint, #stays)));
                    let shared = quote!(__rt::Class::Shared);
                    let source = source(steps, [&shared, &shared], span);
                    let keys = [&keys(steps, span), &redone(steps)];
                    self.part(&root, &policy, keys, &quote!(#source.split()), span)
                }
            };
            let (policy, class) = match place.projections.get(depth + 1) {
                None => (reading.hint.clone().lazy(), reading.class.clone()),
                Some(_) => {
                    let ty = self.type_of(
                        &code!(span => #container[::core::clone::Clone::clone(&#index)]),
                        span,
                    );
                    let hint = self.hint(&Kind::Unknown, |_| ty).code;
                    (Hint::of(quote!(__rt::on_the_way(#hint))), quote!(__rt::Class::Value))
                }
            };
            let element = self.subscript(whole, projection, policy, &class, span)?;
            (root, start) = (Storage::Register(element), depth + 1);
        }
        let (steps, Reading { mut hint, is_lazy, class, method, is_matched }) =
            (&place.projections[start..], reading);
        if let (Storage::Register(register), [], Some(_)) = (&root, steps, start.checked_sub(1))
            && register.form == super::registers::Form::Float
        {
            return Some(*register);
        }
        let (any, is_float) =
            (quote!(__rt::Class::Value), hint.form == super::registers::Form::Float);
        let [before, last] = match () {
            () if is_matched => [any, class],
            () if is_float => [quote!(__rt::Class::Shared), class],
            () => [any, class].map(|class| code!(span => __reading.passing(#class))),
        };
        let (keys, source) = (keys(steps, span), source(steps, [&before, &last], span));
        let found = match is_float {
            true => quote!(#source.#method),
            false => code!(span => {
                let __part = #source;
                if __reading.is_loaded() { __part.split() } else { __part.#method }
            }),
        };
        if !is_float && steps.iter().all(Projection::may_stay) {
            let (whole, code) = (root.typed(), &hint.code);
            hint = Hint::of(quote!(#whole.hint_within(#code, #keys)));
        }
        let policy = is_lazy.map_or(hint.clone(), |flag| hint.lazy_if(&flag));
        Some(self.part(&root, &policy, [&keys, &redone(steps)], &found, span))
    }

    /// Reads a part of `root`. In memory it is what `found` makes of `__source`.
    pub(super) fn part(
        &mut self,
        root: &Storage,
        Hint { code: policy, form }: &Hint,
        [keys, redone]: [&TokenStream; 2],
        found: &TokenStream,
        span: Span,
    ) -> Register {
        let (flag, whole) = (root.live().flag(), root.typed());
        let code = code!(span => {
            let __reading = __cx.reading::<#flag, _, _, _, _>(#policy, &#whole, #keys);
            let __source = __reading.source();
            __reading.taken(#found)
        });
        let (part, read) = (self.register(*form, root.live()), self.name("p", span));
        let (shadow, adjoint, from) = (part.shadow(), part.adjoint(), sum(root.register()));
        self.forward(quote!(let (mut #shadow, #read) = #code;));
        self.backward(&[&read], code!(span => #read.undo(__cx, #from, #adjoint, #redone);));
        part
    }

    /// An element of a container that the macro does not know, whose `Index` may be annotated.
    fn subscript(
        &mut self,
        whole: Register,
        step: &Projection,
        Hint { code: policy, form }: Hint,
        class: &TokenStream,
        span: Span,
    ) -> Option<Register> {
        let Projection::Subscript { container, index, known, types } = step else { return None };
        let key = known.key(&code!(span => __types), &code!(span => (__container, &#index)));
        let shadow = typed(Some(whole));
        let (flag, arguments) = (whole.live.flag(), [Some(whole), None]);
        let shadows = list(&arguments, span);
        self.note_call(&quote!(#types.probe().indexing().recurs), None);
        let code = code!(span => {
            let __container = #container.__ad_shared();
            let (__hint, __types) = (__rt::element_hint(#policy, #shadow), __rt::probe_both(__container, &#index));
            let __keyed = (__container, (#key, #class));
            let (__shadow, __rt::Back(__pullback)) = __types
                .indexing()
                .container(__cx, __keyed, |__whole| __types.element().read(__container, &#index, __cx, __whole, #class))
                .__ad_subscript(::core::clone::Clone::clone(&#index), __cx.typed_call::<#flag, _, _>(__hint, #shadows));
            (__shadow, __pullback)
        });
        let (element, pullback) = (self.register(form, whole.live), self.name("p", span));
        let (shadow, bar, sum) = (element.shadow(), element.adjoint(), whole.adjoint());
        self.forward(quote!(let (#shadow, #pullback) = #code;));
        let redone = redone(std::slice::from_ref(step));
        self.backward(
            &[&pullback],
            code!(span => __rt::Pull::pull_into(#pullback, __cx, #bar, &mut #sum, #redone);),
        );
        Some(element)
    }

    /// The shadow of a `&` to the place.
    pub(super) fn lent(&mut self, place: &Place, kind: &Kind) -> Option<Register> {
        match place.bare_register() {
            _ if place.is_constant() => None,
            Some(register) if kind.is_float_operand() => Some(register),
            _ => {
                // Through a `&mut`, only the type can tell the shape of what is borrowed.
                let hint = self.hint(kind.peeled(), |this| this.type_of_place(place));
                let class = self.class_of(place, kind);
                self.fetch(place, Reading { class, ..Reading::lazy(hint, quote!(lend())) })
            }
        }
    }

    /// The place's `Class`, if that may save time. Unlike `Place::class`, it does not evaluate the place.
    pub(super) fn class_of(&mut self, place: &Place, kind: &Kind) -> TokenStream {
        match kind {
            Kind::Float => quote!(__rt::Class::Float),
            Kind::Unknown if !place.projections.is_empty() => {
                let ty = self.type_of_place(place);
                quote!(#ty.probe().class())
            }
            _ => quote!(__rt::Class::Value),
        }
    }

    /// The place's `Source`, for code that works on memory.
    pub(super) fn source(&mut self, place: &Place) -> TokenStream {
        let register = self.fetch(place, Reading::eager(Hint::any(), quote!(split())));
        let shadow = super::registers::shadow(self.erased(register, place.span));
        quote!(#shadow.source())
    }

    pub(super) fn read(&mut self, expr: &Expr) -> Value {
        let place = self.place(expr);
        let (code, span) = (place.code.clone(), place.span);
        let is_plain = matches!(expr.kind, Kind::Float | Kind::Shared(_) | Kind::Exclusive(_));
        let register = match place.bare_register() {
            _ if place.is_constant() || expr.kind.is_inert() => None,
            Some(register) => {
                let shadow = typed(Some(register));
                if !is_plain {
                    self.forward(code!(span => #shadow.moved(&#code);));
                }
                Some(register)
            }
            None => self.taken(&place, &expr.kind),
        };
        Value { code, shadow: register, flow: self.flow_by_value(&place, expr) }
    }

    /// The shadow of what is read from a place by value.
    pub(super) fn taken(&mut self, place: &Place, kind: &Kind) -> Option<Register> {
        let code = &place.code;
        let class = if *kind == Kind::Float { quote!(__rt::Class::Float) } else { place.class() };
        let method = match place.projections.last() {
            Some(Projection::Pointee(_)) => quote!(take(#class, &#code)),
            _ => quote!(take_stored(#class, &#code)),
        };
        let hint = self
            .hint(kind, |this| place.ty.clone().unwrap_or_else(|| this.type_of(code, place.span)));
        let is_lazy = matches!(kind, Kind::Shared(_)).then(|| quote!(__rt::Yes));
        self.fetch(place, Reading { is_lazy, class, ..Reading::eager(hint, method) })
    }

    pub(super) fn borrow(&mut self, target: &Expr, ty: Option<&Type>, span: Span) -> Value {
        if let Node::Closure { .. } = target.node {
            let closure = self.value_as(target, ty);
            let code = &closure.code;
            return Value { code: code!(span => &#code), ..closure };
        }
        let place = self.place(target);
        let register = self.lent(&place, &target.kind);
        let flow = if target.kind == Kind::Closure {
            self.flow_by_value(&place, target)
        } else {
            Flow { sink: None, ..place.flow }
        };
        let code = &place.code;
        Value { code: code!(span => &#code), shadow: register, flow }
    }
}

/// The `Source` that these steps lead to from `__source`. The last has a `Class` of its own.
fn source(
    projections: &[Projection],
    [before, last]: [&TokenStream; 2],
    span: Span,
) -> TokenStream {
    let is_one_step = projections
        .split_last()
        .is_some_and(|(last, before)| !last.may_stay() && before.iter().all(Projection::may_stay));
    let start = if is_one_step { code!(span => __reading.far()) } else { code!(span => __source) };
    let source = projections.iter().enumerate().fold(start, |source, (depth, projection)| {
        let class = if depth + 1 == projections.len() { last } else { before };
        match projection {
            Projection::Position(index) => quote!(#source.part_of(#index, #class)),
            Projection::Field(step) => quote!(#source.field_at(#step.path(), #class)),
            Projection::Via { via, .. } => quote!(#via.read(#source)),
            Projection::Pointee(class) => quote!(#source.pointee(#class)),
            Projection::Element { index, .. } | Projection::Subscript { index, .. } => {
                code!(span => __rt::Offset::read(&#index, #source, #class))
            }
        }
    });
    if is_one_step { code!(span => __reading.nearer(#source, #last)) } else { source }
}
