//! The receiver of a method call: when it is read, how the derivative takes it, and what flows through it.

use super::calls::Argument;
use super::hints::Hint;
use super::methods::Lookup;
use super::places::Place;
use super::reads::Reading;
use super::registers::{Form, Register, live, typed};
use super::values::is_closure;
use super::{Emitter, Flow, Value, dead, refusals};
use crate::analysis::witness::Witness;
use crate::doubts::Holder;
use crate::kind::Kind;
use crate::names::{code, inner_flag};
use crate::tree::{Expr, Method, Node};
use crate::vocabulary::{ITERATOR_METHODS, among, is_reader};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ExprPath, Ident};

/// A receiver whose variable the arguments may change.
pub struct Early {
    /// Whether the call uses the copy.
    pub flag: TokenStream,
    pub copy: Option<Value>,
    /// Otherwise this borrows the receiver while they are evaluated.
    pub held: Ident,
    /// The `Late` of the first argument's type, which the method's lookup needed before its time.
    pub first: Option<Ident>,
}

impl Emitter<'_> {
    /// `Type::name(receiver, ..)` takes a `Type`, whatever methods the receiver's own type has.
    pub(super) fn coerce_receiver(
        &mut self,
        path: &ExprPath,
        place: &mut Place,
        arguments: &[Argument],
    ) {
        let (span, code) = (place.span, &place.code);
        let (before, after, name) =
            (self.type_of(code, span), self.late(span), self.name("t", span));
        let rest = arguments.iter().map(|argument| &argument.plain);
        self.forward(dead(&code!(span => #path(#after.pass(#code), #(#rest),*);)));
        self.forward(code!(span => let mut #name = #after.pass(#code);));
        self.refuse_coercion([&before, &after], [place.flow.activity], span);
        (place.code, place.variable, place.ty) = (quote!(#name), None, None);
    }

    /// A receiver that is taken by value is read before the arguments, which may change its place.
    pub(super) fn early_receiver(&mut self, method: &Method, place: &Place) -> Option<Early> {
        let root = method.receiver.root()?;
        let writes =
            |argument: &Expr| !is_closure(argument) && argument.uses.changes().contains(&root);
        method.arguments.iter().any(writes).then_some(())?;
        let (span, code, held) =
            (method.name.span(), &place.code, self.name("t", method.name.span()));
        // Two calls would need two types of closure.
        let first = (!method.arguments.iter().any(is_closure)).then(|| self.late(span));
        let (flag, copy) = if first.is_none() {
            (inner_flag(false), None)
        } else {
            let Lookup { ty, how, .. } = self.look_up(method, place, (&[], first.clone()), false);
            let is_number =
                quote!(__rt::and(__rt::not(#ty.probe().may_be_view()), __rt::not(#how.exclusive)));
            let is_taken = quote!(__rt::and(#how.ruled, #how.by_value()));
            let flag = self.type_of(
                &code!(span => __rt::and(__rt::or(#is_number, #is_taken), __rt::and(#ty.probe().is_copy(), __rt::not(#ty.probe().is_wrapper())))),
                span,
            );
            let (flag, copy) = (quote!(#flag.get()), self.name("t", span));
            self.forward(code!(span => let #copy = __rt::Early::early(#flag, &#code);));
            let cloned = code!(span => cloned_if(#flag, __rt::probe(&#code).class()));
            let shadow = self.fetch(place, Reading::eager(Hint::any(), cloned));
            (flag, Some(Value { code: code!(span => (*#copy)), shadow, flow: place.flow }))
        };
        // Without a copy, the compiler refuses arguments that change the receiver.
        self.forward(code!(span => let #held = __rt::hold(__rt::not(#flag), &#code);));
        Some(Early { flag, copy, held, first })
    }

    /// In `self.step(self.size)` the plain call reads its argument before it borrows the receiver.
    pub(super) fn read_before_the_borrow(&mut self, method: &Method, arguments: &mut [Argument]) {
        for (expr, argument) in method.arguments.iter().zip(arguments) {
            if method.may_mutate && is_part_of(expr, &method.receiver) {
                argument.value = self.bound(argument.value.clone(), expr.span);
                // The first spelling may be what learns the parameter's type.
                let (first, read) = (&argument.plain, &argument.value.code);
                argument.plain =
                    code!(expr.span => if false { __rt::never(); #first } else { #read });
            }
        }
    }

    /// The shadow of the receiver, as the derivative takes it.
    pub(super) fn received(
        &mut self,
        method: &Method,
        place: &Place,
        (may_mutate, may_move): (bool, bool),
        Lookup { ty, how, here, declared, is_beyond, .. }: &Lookup,
    ) -> Option<Register> {
        let (span, code, class) = (method.name.span(), &place.code, place.class());
        let is_beyond = is_beyond.clone().unwrap_or(inner_flag(false));
        let owner = code!(span => #ty.probe().beyond(#is_beyond));
        let read = (!place.is_constant()).then(|| {
            let hint =
                Hint::known(&method.receiver.kind).filter(|_| !method.receiver.kind.is_exclusive());
            let hint = hint.unwrap_or_else(|| self.probed_hint(&owner, span));
            let flags = quote!((#here.shared, #here.by_value(), #declared.by_value()));
            let reading =
                Reading::eager(hint, code!(span => received(#flags, #class, #may_move, &#code)));
            self.fetch(
                place,
                Reading {
                    is_lazy: Some(quote!(__rt::not(#declared.by_value()))),
                    class: quote!(#ty.probe().class()),
                    ..reading
                },
            )
        });
        let read = read.flatten();
        if !may_mutate || place.is_constant() {
            return read;
        }
        let exclusive = quote!(#how.exclusive);
        let is_lent = self.circuit.gated([self.circuit.always], [exclusive.clone()]);
        let (link, shadow) = (self.link(place, is_lent), typed(read));
        self.mark_if(&exclusive, span);
        let code = code!(span => __cx.receiver(#exclusive, #shadow, if __rt::is(#exclusive) {
            __rt::only_if(#exclusive);
            __cx.receiver_at(#link, #owner.peel().peel().peel().is_exclusive())
        } else {
            __cx.constant()
        }));
        Some(self.step(&code, read, (Form::Typed, live(&[read])), span))
    }

    /// When the plain call has to be proved not to change the receiver.
    pub(super) fn held(
        &mut self,
        method: &Method,
        place: &Place,
        ty: &Ident,
        arguments: &[Argument],
    ) -> Option<Witness> {
        let gate = match place.variable {
            _ if place.is_constant() => return None,
            Some(variable) if self.variables[variable].is_writable() => None,
            None if !method.receiver.uses.lends.is_empty() => {
                Some(quote!(#ty.probe().is_exclusive()))
            }
            _ => return None,
        };
        // A receiver that is constant so far could be given an active argument to keep.
        let given = (method.may_mutate && !arguments.is_empty()).then(|| {
            let activities = arguments.iter().map(|argument| argument.value.flow.activity);
            let activity = self.circuit.any(activities);
            let keeper = self.keeper(ty.clone(), Holder::of(&method.receiver).as_ref(), true);
            self.given_to(&keeper, activity)
        });
        Some(self.circuit.gated([place.flow.activity].into_iter().chain(given), gate))
    }

    pub(super) fn receiver_flow(
        &mut self,
        (call, method): (&Expr, &Method),
        place: &Place,
        how: &TokenStream,
        ty: &Ident,
    ) -> Flow {
        let span = method.name.span();
        let mut gates = vec![quote!(#how.iterating), quote!(#ty.probe().carries())];
        if among(ITERATOR_METHODS, &method.name.to_string())
            && *method.receiver.kind.peeled() == Kind::Unknown
        {
            gates.push(quote!(__rt::not(#ty.probe().peel().peel().is_stepping())));
        }
        let own_iterator = self.circuit.gated([place.flow.activity], gates);
        self.circuit.refuse(own_iterator, refusals::iteration(span));
        if !method.may_mutate {
            let exclusive = self.circuit.gated([self.circuit.always], [quote!(#how.exclusive)]);
            self.circuit.refuse(exclusive, refusals::receiver(&method.name.to_string(), span));
        }
        let sink = self.circuit.any([]);
        let mut moved = self.flow_by_value(place, &method.receiver).sink;
        if is_reader(&method.name.to_string())
            && method.receiver.kind == Kind::Unknown
            && !among("copied cloned last", &method.name.to_string())
            && !call.uses.writes.is_disjoint(&method.receiver.uses.lends)
            && let Some(target) = moved.take()
        {
            self.read_through(target, sink, ty, &quote!(#how.by_value()));
        }
        let moved = moved.map(|target| (target, quote!(#how.by_value())));
        let borrowed = (method.may_mutate && !place.is_constant())
            .then(|| (self.sink(place, true), quote!(#how.exclusive)));
        for (target, gate) in moved.into_iter().chain(borrowed) {
            let written = self.circuit.gated([sink], [gate]);
            self.circuit.feed(target, written);
        }
        Flow { activity: place.flow.activity, sink: Some(sink) }
    }
}

/// The receiver as the derivative takes it.
pub fn receiver(
    method: &Method,
    place: &Place,
    (may_mutate, may_move): (bool, bool),
    how: &TokenStream,
) -> TokenStream {
    let (span, code) = (method.name.span(), &place.code);
    let branch = |flag: &TokenStream, this: TokenStream| code!(span => if __rt::is(#flag) { __rt::only_if(#flag); #this } else);
    let (shared, exclusive, by_value) =
        (quote!(#how.shared), quote!(#how.exclusive), quote!(#how.by_value()));
    let mut branches = match method.receiver.kind.is_exclusive() {
        true => branch(&shared, quote!(__rt::pick(#shared, &*#code))),
        false => branch(&shared, code!(span => __rt::pick(#shared, #code.__ad_shared()))),
    };
    let mut is_dead = quote!(__rt::not(#how.ruled));
    if may_mutate {
        branches.extend(branch(
            &exclusive,
            code!(span => __rt::pick(#exclusive, #code.__ad_exclusive())),
        ));
    } else {
        is_dead = quote!(__rt::or(#is_dead, #exclusive));
    }
    branches.extend(match may_move {
        true => branch(&by_value, quote!(__rt::pick(#by_value, #code))),
        false => branch(&by_value, quote!(__rt::duplicate(#by_value, &#code))),
    });
    // A receiver that seemed to stay here would keep its borrows until the end of the scope.
    code!(span => #branches { __rt::only_if(__rt::not(#by_value)); __rt::pick(#is_dead, ()) })
}

/// Whether it is the same place as `whole`, or a field of that.
fn is_part_of(part: &Expr, whole: &Expr) -> bool {
    let is_same =
        || part.source.to_token_stream().to_string() == whole.source.to_token_stream().to_string();
    match &part.node {
        Node::Variable(_) => is_same(),
        Node::Field(base, _) | Node::Deref(base) => is_same() || is_part_of(base, whole),
        _ => false,
    }
}
