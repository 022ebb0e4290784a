//! Method calls. A probe of the receiver's type tells whether there is a derivative, and how it takes
//! `self`. There is one branch for each way.

use super::calls::{Argument, Passed, Site, dispatch, forwarded};
use super::detours::{Clues, find_how, is_float_method, may_detour, radix};
use super::hints::Hint;
use super::places::{Place, Projection};
use super::receivers::{Early, receiver};
use super::registers::{self, Form, live, shadow, typed};
use super::values::{is_closure, is_library};
use super::{Emitter, Flow, Value, dead, refusals};
use crate::doubts::{Claim, Holder};
use crate::kind::Kind;
use crate::libraries::{TUPLING, small_method};
use crate::names::{code, derivative_name, dynamic_name, inner_flag, mentions};
use crate::tree::{Expr, Method, Node};
use crate::vocabulary::{
    FLOAT_METHODS, INSERTERS, ITERATOR_METHODS, ITERATOR_SOURCES, JOINERS, MAPS, ORDERINGS,
    POINTER_METHODS, READERS, SLICE_METHODS, WRITERS, among, operator_method,
};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;

/// What the receiver's type says of a method.
pub struct Lookup {
    /// The `Late` of that type.
    pub ty: Ident,
    /// The `How` for this receiver, and the one that the method declares.
    pub how: TokenStream,
    pub declared: TokenStream,
    /// A variable that holds `how`, for the code of the call itself.
    pub here: TokenStream,
    /// What wraps the receiver for its derivative, if anything may.
    pub detour: Option<TokenStream>,
    /// A flag for whether the method is that of a wrapper's field, if it may be.
    pub is_beyond: Option<TokenStream>,
    /// A probe of the type that has the method.
    pub owner: TokenStream,
    /// The `Late` of the result's type, if the lookup may need that.
    pub result: Option<Ident>,
}

/// All of a call but its receiver.
struct Target<'t> {
    lookup: &'t Lookup,
    arguments: &'t [Argument],
    /// What `start_argument` gives.
    start: Option<TokenStream>,
}

impl Emitter<'_> {
    pub(super) fn method(&mut self, expr: &Expr, method: &Method, is_observed: bool) -> Value {
        if expr.kind == Kind::Float
            && *method.receiver.kind.peeled() == Kind::Float
            && !method.receiver.kind.is_exclusive()
        {
            return self.float_method(expr, method, is_observed);
        }
        let (span, name, is_walked) = (expr.span, method.name, std::mem::take(&mut self.is_walked));
        self.is_observed = is_observed && !method.receiver.is_place();
        let mut place = self.place(&method.receiver);
        self.handle_failure(method);
        if method.may_mutate {
            self.make_writable(&mut place);
        }
        let early = self.early_receiver(method, &place);
        let mut arguments = self.arguments(&method.arguments, is_observed && !method.may_mutate);
        self.read_before_the_borrow(method, &mut arguments);
        self.untape_comparator(method, &mut arguments);
        self.store_closure(method, &mut arguments);
        if let Some(Early { held, .. }) = &early {
            self.forward(code!(span => __rt::holding(#held, ());));
        }
        if let Some(path) = method.path {
            self.coerce_receiver(path, &mut place, &arguments);
        }
        let filling = (!is_library(method.receiver.kind.peeled()) && method.may_mutate)
            .then(|| self.watch_filling(name, &place, &arguments));
        let first = (arguments.first().zip(method.arguments.first()))
            .filter(|(argument, expr)| has_own_type(&argument.value, expr) && !is_of_std(method))
            .map(|(argument, expr)| self.type_of_value(&argument.value.code, expr));
        if let Some(Early { first: Some(guessed), .. }) = &early {
            let first = first.clone().unwrap_or_else(|| self.type_of(&quote!(()), span));
            self.forward(dead(&code!(span => #guessed.taken_as(#first.copied()).tie();)));
        }
        let lookup = self.look_up(method, &place, (&arguments, first), is_walked);
        arguments.iter_mut().for_each(|argument| self.follow_capture(argument, &lookup.declared));
        let start = self.start_argument(method, &lookup, &mut arguments);
        if let Lookup { ty, is_beyond: Some(is_beyond), .. } = &lookup {
            let (via, key) =
                (quote!(#ty.probe().via(#is_beyond)), quote!(#ty.probe().via_key(#is_beyond)));
            place.projections.push(Projection::Via { via, key });
        }
        let mut receiver =
            self.received(method, &place, (method.may_mutate, method.may_move), &lookup);
        if let Some(Early { flag, copy: Some(copy), .. }) = &early {
            let original =
                Place::of_value(&Value { code: place.code.clone(), ..copy.clone() }, span);
            let copied = self.received(method, &original, (false, false), &lookup);
            let both = self.all_erased([copied, receiver], span);
            let shadows = both.iter().copied().map(shadow);
            receiver = Some(self.derive(
                &code!(span => __rt::either(#flag, [#(#shadows),*])),
                &both,
                span,
            ));
        }
        let given = arguments.iter().map(|argument| argument.value.shadow);
        let registers = Vec::from_iter([receiver].into_iter().chain(given));
        let target = Target { lookup: &lookup, arguments: &arguments, start };
        let mut outcome =
            self.either_call(expr, method, &place, (method.may_mutate, method.may_move), &target);
        if let Some(Early { flag, copy: Some(copy), .. }) = &early {
            let copied = self.either_call(
                expr,
                method,
                &Place::of_value(copy, span),
                (false, false),
                &target,
            );
            outcome = code!(span => if __rt::is(#flag) {
                __rt::only_if(#flag);
                #copied
            } else {
                __rt::only_if(__rt::not(#flag));
                #outcome
            });
        }
        let how = &lookup.how;
        let result = match is_walked {
            false if small_method(&name.to_string(), arguments.len()) => self.fresh_hint(span),
            false => self.result_hint(&expr.kind, span),
            true => {
                let (is_lent, whole) =
                    (quote!(__rt::and(#how.typed, #how.retyped)), typed(receiver));
                (
                    None,
                    Hint::of(code!(span => __rt::either_hint(#is_lent, #whole.hint(), __rt::ANY))),
                )
            }
        };
        let (here, live) = (&lookup.here, live(&registers));
        let convention = quote!(#here.convention());
        let call = Passed { convention, code: outcome, arguments: &registers, live, result };
        let (value, result) = self.pass(call, span);
        if let Some(told) = &lookup.result {
            self.forward(dead(&code!(span => #told.learn(&#value);)));
        }
        self.note_call(&quote!(#how.recurs), None);
        self.check_call(method, &place, &target, &value);
        filling.flatten().into_iter().for_each(|filling| self.check_filling(name, &place, filling));
        let maps_items = maps_items(method, &lookup);
        let Lookup { ty, how, owner, .. } = lookup;

        if let Some(key) = arguments.first().filter(|_| among(INSERTERS, &name.to_string())) {
            let owner = self.type_of(&quote!(#owner.value()), span);
            self.refuse_active_keys(key.value.flow.activity, &owner, span);
        }
        let receiver = self.receiver_flow((expr, method), &place, &how, &ty);
        let receiver_type = (!place.is_constant()).then(|| ty.clone());
        let keeper = (*method.receiver.kind.peeled() == Kind::Unknown && !arguments.is_empty())
            .then(|| self.keeper(ty, Holder::of(&method.receiver).as_ref(), false));
        let flow = self.conclude(
            &Site { expr, name, how, is_observed, receiver: keeper, receiver_type, maps_items },
            &value,
            Some(receiver),
            &arguments,
        );
        Value { code: quote!(#value), shadow: (!expr.kind.is_inert()).then_some(result), flow }
    }

    /// A sort or a search is given the plain closure, unless that may change an active variable, so that no
    /// comparison is taped. The derivative's is still checked, for what it refuses.
    fn untape_comparator(&self, method: &Method, arguments: &mut [Argument]) {
        let (Some(closure), Some(argument)) = (method.arguments.last(), arguments.last_mut())
        else {
            return;
        };
        if among(ORDERINGS, &method.name.to_string())
            && matches!(closure.node, Node::Closure { .. })
            && closure.uses.changes().is_disjoint(&self.tracked)
        {
            let (followed, plain) = (&argument.value.code, &argument.plain);
            let checked = dead(&quote!(let _ = #followed;));
            argument.value.code = quote!({ #checked #plain });
            argument.value.shadow = None;
        }
    }

    /// A rule of std iterates its argument in generic code, which knows no iterator of the user's. So one
    /// of those starts here. The result is a statement that takes its shadow out of the call.
    fn start_argument(
        &mut self,
        method: &Method,
        Lookup { how, owner, .. }: &Lookup,
        arguments: &mut [Argument],
    ) -> Option<TokenStream> {
        let ([argument], [expr]) = (arguments, &method.arguments[..]) else { return None };
        let is_possible = among(JOINERS, &method.name.to_string())
            && *expr.kind.peeled() == Kind::Unknown
            && argument.value.shadow.is_some()
            && has_own_type(&argument.value, expr);
        is_possible.then_some(())?;
        let (span, ty) = (expr.span, self.type_of_value(&argument.value.code, expr));
        let is_ruled_by_std = code!(span =>
            __rt::and(#how.ruled, __rt::or(#how.iterating, #owner.is_extensible())));
        let code = &argument.value.code;
        argument.value.code = code!(span => __start.pass(#code));
        Some(code!(span =>
            let (__start, __last) = #ty.probe().unless(__rt::not(#is_ruled_by_std)).as_argument().prepare(__last);
        ))
    }

    /// What is checked once the call has its `result`.
    fn check_call(&mut self, method: &Method, place: &Place, target: &Target, result: &Ident) {
        let Target { lookup: Lookup { ty, how, declared, .. }, arguments, .. } = target;
        let (name, span, kind) = (method.name, method.name.span(), method.receiver.kind.peeled());
        let given = self.circuit.any(arguments.iter().map(|argument| argument.value.flow.activity));

        let active = self.circuit.any([place.flow.activity, given]);
        self.refuse_passed_closures(arguments, active, how, &quote!(#declared.skips));
        if self.has_doubt(span, |claim| matches!(claim, Claim::Counts)) {
            self.forward(dead(&code!(span => __rt::counted(#result);)));
        }
        if !is_library(kind) {
            self.check_clones(name, (place, ty), arguments, result);
        }
        if is_float_method(name) && !matches!(method.receiver.node, Node::Arithmetic(..)) {
            self.refuse_float_hider(method, (ty, quote!(is_concrete_float)), active);
        }
        if method
            .of_float_trait
            .is_some_and(|path| mentions(quote!(#path), &|word| word == "ComplexField"))
        {
            // A complex number has methods of these names too, which are not the trait's.
            let other = self.circuit.gated([active], [quote!(__rt::not(#ty.probe().is_float()))]);
            self.circuit.refuse(other, refusals::unruled(&name.to_string(), false, span));
        }
        if *kind == Kind::Unknown && among(ITERATOR_SOURCES, &name.to_string()) {
            let ty = self.type_of(result, span);
            let lost = self.circuit.gated([active], [quote!(#ty.probe().peel().peel().is_float())]);
            self.circuit.refuse(lost, refusals::float_for_iterator(&name.to_string(), span));
        }
        if name == "zip" {
            self.refuse_writes_before_zip(&method.receiver, quote!(#how.iterating));
        }
    }

    pub(super) fn look_up(
        &mut self,
        method: &Method,
        place: &Place,
        (arguments, first): (&[Argument], Option<Ident>),
        is_walked: bool,
    ) -> Lookup {
        let (name, span, ty) = (method.name, method.name.span(), self.type_of_place(place));
        let count = method.arguments.len();
        let operand = (arguments.first().zip(method.arguments.first()))
            .filter(|(_, expr)| {
                (operator_method(&name.to_string(), count).is_some()
                    || small_method(&name.to_string(), count))
                    && !is_closure(expr)
            })
            .map(|(argument, expr)| {
                first.clone().unwrap_or_else(|| self.type_of_value(&argument.value.code, expr))
            });
        let may_be_own = *method.receiver.kind.peeled() == Kind::Unknown;
        let text = name.to_string();
        let may_be_wrapped = may_be_own
            && (method.receiver.is_place()
                || matches!(method.receiver.node, Node::Call(..) | Node::Arithmetic(..)))
            && !among(POINTER_METHODS, &text)
            && operator_method(&text, count).is_none();
        let may_extend_slices = may_extend_slices(method);
        let clues = Clues {
            may_be_own,
            may_be_wrapped,
            may_extend_slices,
            arguments: count,
            radix: radix(method),
            operand,
            first,
            result: (count == 0 && !is_well_known(&text)).then(|| self.late(span)),
            borrowed: self.context.borrowed.clone(),
            is_walked,
        };
        let declared = self.type_of(&find_how(name, &ty, &clues), span);
        let declared = quote!(#declared.get());
        let is_into_iter = inner_flag(name == "into_iter" || name == "into_par_iter");
        // A mutable view is exclusive too, but it cannot be reborrowed.
        let is_reborrowed =
            code!(span => __rt::and(#ty.probe().is_exclusive(), #ty.probe().is_reference()));
        let how = code!(span => #declared.0.on(__rt::or(#is_reborrowed, #declared.3), #declared.1, #is_into_iter));
        let how = self.type_of(&how, span);
        let (is_beyond, owner) = (may_be_wrapped.then(|| quote!(#declared.3)), quote!(#declared.4));
        let detour = may_detour(name, &clues).then(|| quote!(#declared.2));
        let here = self.name("k", span);
        self.forward(code!(span => let #here = #how.get();));
        Lookup {
            ty,
            how: quote!(#how.get()),
            here: quote!(#here),
            declared: quote!(#declared.0),
            detour,
            is_beyond,
            owner,
            result: clues.result,
        }
    }

    /// The `Outcome` of the derivative or of the plain call. `access` says whether the receiver may be
    /// borrowed mutably, and whether it may be moved.
    fn either_call(
        &mut self,
        expr: &Expr,
        method: &Method,
        place: &Place,
        access: (bool, bool),
        target: &Target,
    ) -> TokenStream {
        let Target { lookup: lookup @ Lookup { ty, here: how, .. }, arguments, start } = target;
        let (span, name, code) = (expr.span, method.name, &place.code);
        let mut plain =
            method.called(code, &Vec::from_iter(arguments.iter().map(|given| &given.plain)));
        let this = receiver(method, place, access, how);
        let derivative = self.derivative_call(method, arguments, how, access.0);
        let wrap = lookup
            .detour
            .as_ref()
            .map(|detour| code!(span => let (__this, __last) = #detour.wrap(__this, __last);));
        let bounds = (name == "clamp").then(|| {
            let is_float = code!(span => #ty.probe().peel().peel().peel().peel().is_float());
            code!(span => if __rt::is(#is_float) { __rt::only_if(#is_float); let _ = #plain; })
        });
        let derivative = code!(span => {
            #bounds
            let (__this, __last) = (#this, __passing.call());
            #wrap
            #start
            #derivative
        });

        // While the receiver is held, a method without a derivative can only read it.
        if let Some(active) = self.held(method, place, ty, arguments) {
            let declared = &lookup.how;
            let unruled = self.circuit.gated([active], [quote!(__rt::not(#declared.ruled))]);
            let is_active = self.flag_of(unruled, span);
            plain = code!(span => __rt::holding(__rt::hold(#is_active, &#code), #plain));
        }
        let prelude =
            if expr.uses.writes.is_empty() { quote!() } else { code!(span => __cx.forget();) };
        if among(TUPLING, &name.to_string()) && arguments.is_empty() {
            // Nothing else would tell the plain call its items.
            let item = self.late(span);
            let outcome =
                dispatch(how, &prelude, &code!(span => #item.yielding(#plain)), &derivative, span);
            return code!(span => #item.yielded(#outcome));
        }
        dispatch(how, &prelude, &plain, &derivative, span)
    }

    /// The methods of a float are inherent, so only a reference to one may mean another.
    fn float_method(&mut self, expr: &Expr, method: &Method, is_observed: bool) -> Value {
        let operands = self.operands(
            &Vec::from_iter([&*method.receiver].into_iter().chain(&method.arguments)),
            is_observed,
        );
        let (span, name) = (expr.span, derivative_name(method.name));
        let registers = Vec::from_iter(operands.iter().map(|operand| operand.shadow));
        let (receiver, arguments) =
            (&operands[0].code, operands[1..].iter().map(|operand| &operand.code));
        let (flag, shadows) = (live(&registers).flag(), registers::list(&registers, span));
        let call = code!(span => __cx.typed_call::<#flag, _, _>(__rt::FLOAT, #shadows));
        if method.name == "clamp" {
            // Only the plain method knows whether bounds that cross are an error.
            let plain = method.called(receiver, &Vec::from_iter(arguments.clone()));
            self.forward(quote!(let _ = #plain;));
        }
        let radix = radix(method);
        let called =
            quote_spanned!(span=> #receiver.__ad_inherent() #radix.#name(#(#arguments,)* #call));
        let (value, pullback) = (self.name("t", span), self.name("p", span));
        let result = self.register(Form::Float, live(&registers));
        let shadow = result.shadow();
        self.forward(quote!(let (mut #value, #shadow, __rt::Back(#pullback)) = #called;));
        self.give(&pullback, result, &registers);
        let activity = self.circuit.any(operands.iter().map(|operand| operand.flow.activity));
        if method.receiver.kind != Kind::Float {
            let ty = self.type_of_value(receiver, &method.receiver);
            self.refuse_float_hider(method, (&ty, quote!(is_float)), activity);
        }
        Value { code: quote!(#value), shadow: Some(result), flow: Flow { activity, sink: None } }
    }

    /// Calls the derivative on `__this`, or on a stand-in wherever the method would be missing.
    fn derivative_call(
        &self,
        method: &Method,
        arguments: &[Argument],
        how: &TokenStream,
        may_mutate: bool,
    ) -> TokenStream {
        let (span, name, dynamic) =
            (method.name.span(), derivative_name(method.name), dynamic_name(method.name));
        let call = code!(span => __last);
        let (codes, generics) = (
            Vec::from_iter(arguments.iter().map(|argument| &argument.value.code)),
            forwarded(method.turbofish),
        );
        let (signature, blanks) = (
            self.fallback_signature(method.turbofish, arguments.len(), true),
            vec![quote!(_: impl Sized); arguments.len()],
        );
        let usable = if may_mutate {
            quote!(#how.ruled)
        } else {
            quote!(__rt::and(#how.ruled, __rt::not(#how.exclusive)))
        };
        let this = code!(span => __rt::choose(__rt::and(#usable, __rt::not(#how.dynamic)), __this, __Fallback));
        // The user's span on the name and the parentheses gives a panic the user's line.
        let direct = quote_spanned!(span=> #this.#name #generics(#(#codes,)* #call));
        let may_be_dynamic = (*method.receiver.kind.peeled() == Kind::Unknown
            || may_extend_slices(method))
            && generics.is_none()
            && !method.arguments.iter().any(is_closure);
        let call = if may_be_dynamic {
            code!(span => if __rt::is(#how.dynamic) {
                __rt::only_if(#how.dynamic);
                let mut __exchange = __rt::Exchange::new(__passing.erased());
                let __is_usable = __rt::and(#usable, #how.dynamic);
                let __value =
                    __rt::choose(__is_usable, __this, __Fallback).#dynamic(#(#codes,)* __exchange.any());
                __rt::pick(__is_usable, __exchange.outcome(__value))
            } else {
                __rt::only_if(__rt::not(#how.dynamic));
                #direct
            })
        } else {
            direct
        };
        code!(span => {
            struct __Fallback;
            impl __Fallback {
                fn #name #signature -> ! { __rt::never() }
                fn #dynamic(self, #(#blanks,)* _: impl Sized) {}
            }
            #call
        })
    }
}

/// Whether the receiver is known to be a sequence, and the method is none of std's common ones.
fn may_extend_slices(method: &Method) -> bool {
    let name = method.name.to_string();
    matches!(method.receiver.kind.peeled(), Kind::Sequence(_))
        && ![SLICE_METHODS, POINTER_METHODS, "len push into_iter"]
            .iter()
            .any(|known| among(known, &name))
}

/// For a call such as `items.map(|item| ..)`, a flag for whether it is a rule of the runtime. A method
/// of the user's might give the closure its own results too.
fn maps_items(method: &Method, Lookup { declared, owner, .. }: &Lookup) -> Option<TokenStream> {
    let is_map = among(MAPS, &method.name.to_string())
        && matches!(&method.arguments[..], [Expr { node: Node::Closure { .. }, .. }]);
    is_map.then(|| {
        let is_known = quote!(__rt::or(#declared.iterating, #owner.is_mapped()));
        quote!(__rt::and(#is_known, __rt::not(#declared.calls)))
    })
}

/// Whether a method of this name is hardly ever that of a generic trait.
fn is_well_known(name: &str) -> bool {
    [READERS, WRITERS, SLICE_METHODS, POINTER_METHODS, ITERATOR_METHODS, FLOAT_METHODS[0], "unwrap"]
        .iter()
        .any(|known| among(known, name))
}

/// Whether a copy of the argument has a type without the help of the call.
fn has_own_type(value: &Value, expr: &Expr) -> bool {
    let is_spelt = match &expr.node {
        Node::Borrow { place, .. } => place.is_place(),
        _ => expr.is_place() || expr.kind == Kind::Float,
    };
    is_spelt || super::values::temporary(&value.code).is_some()
}

/// Whether the method is most likely one of std's for sequences and iterators.
fn is_of_std(method: &Method) -> bool {
    matches!(method.receiver.kind.peeled(), Kind::Sequence(_) | Kind::Iterator(_))
        && !may_extend_slices(method)
}
