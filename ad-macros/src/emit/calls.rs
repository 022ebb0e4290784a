//! What calls of functions and of methods share.
//!
//! The macro cannot know whether a callee has a derivative. So it writes both calls, and a fallback
//! for each name that may be missing. A flag keeps one of the calls alive, and the circuit refuses
//! the plain one if a derivative would flow into it.

use super::hints::Hint;
use super::indices::redone;
use super::keepers::Keeper;
use super::named::{Capture, Named};
use super::registers::{Form, Register, list, typed};

use super::values::{effects, is_closure};
use super::variables::Storage;
use super::{Emitter, Flow, Value, refusals};
use crate::analysis::live::Live;
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Node, Uses};
use crate::vocabulary::{COLLECTORS, SMUGGLERS, among};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{AngleBracketedGenericArguments, GenericArgument, Ident, Type};

/// An argument, for the derivative and for the plain call.
pub struct Argument {
    pub value: Value,
    pub plain: TokenStream,
    /// A flag for whether the callee can change something active through it.
    exclusive: Option<TokenStream>,
    /// A flag for whether the callee can write floats through it.
    output: Option<TokenStream>,
    pub function: Option<Named>,
    pub capture: Option<Capture>,
    pub keeper: Option<Keeper>,
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Argument {
            plain: value.code.clone(),
            value,
            exclusive: None,
            output: None,
            function: None,
            capture: None,
            keeper: None,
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
    pub receiver: Option<Keeper>,
    /// The `Late` of a method's receiver.
    pub receiver_type: Option<Ident>,
    /// A flag for whether its one argument is a closure that gets nothing but the receiver's items.
    pub maps_items: Option<TokenStream>,
}

/// A call whose callee may have either convention.
pub struct Passed<'p> {
    /// The flags that tell which.
    pub convention: TokenStream,
    /// Makes the call, with `__passing`.
    pub code: TokenStream,
    pub arguments: &'p [Option<Register>],
    pub live: Live,
    /// The result's hint, after the `Late` that it needs of the result's type.
    pub result: (Option<Ident>, Hint),
}

/// The `Outcome` of either call. `prelude` goes before the plain one.
pub fn dispatch(
    how: &TokenStream,
    prelude: &TokenStream,
    plain: &TokenStream,
    derivative: &TokenStream,
    span: Span,
) -> TokenStream {
    code!(span => if #how.is_plain() {
        #how.only_plain();
        #prelude
        #how.plain(__cx, #plain)
    } else {
        #how.only_ruled();
        #derivative
    })
}

impl Emitter<'_> {
    /// The hint for a result that has yet to be computed.
    pub(super) fn result_hint(&mut self, kind: &Kind, span: Span) -> (Option<Ident>, Hint) {
        let mut ty = None;
        let hint = self.hint(kind, |this| ty.insert(this.late(span)).clone());
        (ty, hint)
    }

    /// The same for a call that may follow a law.
    pub(super) fn fresh_hint(&mut self, span: Span) -> (Option<Ident>, Hint) {
        let ty = self.late(span);
        let probe = quote!(#ty.probe());
        let stored = self.shape_of(&probe, span);
        (Some(ty), Hint::of(self.later(&code!(span => #probe.fresh_shape_or(#stored)), span)))
    }

    /// Emits a call, and returns its value and its shadow.
    pub(super) fn pass(&mut self, call: Passed, span: Span) -> (Ident, Register) {
        let Passed { convention, code, arguments, live, result: (ty, Hint { code: hint, form }) } =
            call;
        let (value, result, pullback) =
            (self.name("t", span), self.register(form, live), self.name(super::sweeps::LENT, span));
        // What a rule has put in memory stays there, since the next step may be another rule.
        let hint =
            if form == Form::Float { hint } else { quote!(__rt::result_hint(#convention, #hint)) };
        let (flag, count, shadows, shadow) =
            (live.flag(), arguments.len(), list(arguments, span), result.shadow());
        self.forward(code!(span =>
            let __passing = __cx.pass::<#flag, #count, _, _, _, _>(#convention, #hint, #shadows);
            let (mut #value, __shadow, __pullback) = #code;
            let (#shadow, #pullback) = __passing.finish((__shadow, __pullback));
        ));
        self.learn(ty, &value);
        self.give(&pullback, result, arguments);
        (value, result)
    }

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
                output: None,
                function: None,
                capture: None,
                keeper: None,
            };
        }
        if let Some((function, [code, plain])) = self.passed_function(expr) {
            let shadow = Some(self.linked(&code!(expr.span => __cx.opaque())));
            let value = Value { shadow, ..self.constant(code) };
            return Argument { plain, function: Some(function), ..Argument::from(value) };
        }
        let value = match &expr.node {
            Node::Call(path, arguments) if !self.is_active(expr) => {
                self.constant_call(expr, path, arguments)
            }
            _ => {
                self.is_observed = is_observed;
                self.keeps_type = is_checked_exactly(expr);
                self.expected_operand(expr, later)
            }
        };
        let mut value =
            if matches!(expr.node, Node::Call(..)) { self.bound(value, expr.span) } else { value };
        let may_be_exclusive = value.shadow.is_some() && !expr.uses.lends.is_empty();
        let ty = may_be_exclusive.then(|| self.type_of_value(&value.code, expr));
        let exclusive = ty.as_ref().map(|ty| match spells_borrow(expr) {
            true => quote!(__rt::Yes),
            false => quote!(#ty.probe().is_exclusive()),
        });
        let output = exclusive
            .as_ref()
            .zip(ty)
            .map(|(exclusive, ty)| quote!(__rt::and(#exclusive, #ty.probe().carries())));
        let named = if let Node::Borrow { place, .. } = &expr.node { place } else { expr };
        let capture = match named.node {
            Node::Variable(variable) if self.variables[variable].is_capture => Some(Capture {
                name: self.variables[variable].name.clone(),
                ty: self.type_of(named.source, expr.span),
                is_borrowed: matches!(expr.node, Node::Borrow { .. }),
                may_be_function: !later.names.contains(&variable) && !expr.kind.is_exclusive(),
                is_followed: quote!(__rt::No),
            }),
            _ => None,
        };
        if matches!(expr.node, Node::Variable(variable) if self.variables[variable].was_pointer) {
            let (code, exclusive) = (&value.code, Some(quote!(__rt::Yes)));
            let plain = code!(expr.span => __rt::pointer_for(&#code));
            return Argument { plain, exclusive, ..Argument::from(value) };
        }
        let keeper = self.kept_in(expr, &value.code);
        if let Some(keeper) = keeper.as_ref().filter(|_| may_be_exclusive) {
            value.flow.activity = self.unless_inert(value.flow.activity, keeper);
        }

        Argument {
            plain: self.coerced(&mut value, expr, true),
            keeper,
            value,
            exclusive,
            output,
            function: None,
            capture,
        }
    }

    /// The value's code. If it may be coerced, its shadow follows a wrapper's `Deref`, and any other
    /// `Deref` of the user's is refused.
    pub(super) fn coerced(
        &mut self,
        value: &mut Value,
        expr: &Expr,
        may_be_coerced: bool,
    ) -> TokenStream {
        let (code, span) = (&value.code, expr.span);
        let Some(whole) = value.shadow.filter(|_| may_be_coerced && is_checked_exactly(expr))
        else {
            return code.clone();
        };
        let (before, after) = (self.type_of_value(code, expr), self.late(span));
        let [given, taken] =
            [&before, &after].map(|ty| code!(span => #ty.probe().peel().peel().peel()));
        let is_passed = quote!(__rt::and(#given.is_wrapper(), #given.against(#taken).is_coerced()));
        let passes = self.later(&is_passed, span);
        let shadow = typed(value.shadow);
        let hint = Hint::of(code!(span => __rt::either_hint(#passes, __rt::ANY, #shadow.hint())));
        let keys = code!(span => ((), #before.probe().via_key(#passes)));
        let coerced = code!(span => __cx.coerce(#passes, #before.probe(), __source));
        if !expr.uses.lends.is_empty() {
            self.mark_if(&passes, span);
        }
        value.shadow = Some(self.part(
            &Storage::Register(whole),
            &hint,
            [&keys, &redone(&[])],
            &coerced,
            span,
        ));

        let changed =
            code!(span => #given.beyond(#is_passed).peel().peel().against(#taken).is_coerced());
        let lost =
            self.circuit.gated([value.flow.activity].into_iter().chain(value.flow.sink), [changed]);
        self.circuit.refuse(lost, refusals::coercion(span));
        code!(span => if false { __rt::never(); #after.pass(#code) } else { #code })
    }

    /// `before` and `after` are the `Late`s of a value's types.
    pub(super) fn refuse_coercion(
        &mut self,
        [before, after]: [&Ident; 2],
        activities: impl IntoIterator<Item = Witness>,
        span: Span,
    ) {
        let changed = code!(span => #before.probe().peel().peel().peel().against(#after.probe()
        .peel().peel().peel()).is_coerced());
        let lost = self.circuit.gated(activities, [changed]);
        self.circuit.refuse(lost, refusals::coercion(span));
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
            let ty = self.type_of_value(&value.code, expr);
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
        let Site { expr, name, how, is_observed, .. } = site;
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
        match (&site.maps_items, receiver, arguments) {
            (Some(maps_items), Some(items), [closure]) => {
                let mapped = self.circuit.gated([items.activity], [ruled.clone()]);
                let other = self.circuit.gated([written], [quote!(__rt::not(#maps_items))]);
                let given = self.circuit.any([mapped, other]);
                closure.value.flow.sink.into_iter().for_each(|sink| self.circuit.feed(sink, given));
                items.sink.into_iter().for_each(|sink| self.circuit.feed(sink, written));
            }
            _ => sinks.iter().for_each(|&sink| self.circuit.feed(sink, written)),
        }
        self.store_borrows(expr, arguments, &ruled);
        self.note_stores(expr, &ty, &ruled);
        let called = self.circuit.gated(sink, [quote!(#how.retyped)]);

        if among(COLLECTORS, &name.to_string()) && !is_observed {
            self.refuse_active_keys(active, &ty, name.span());
        }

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
            reasons.push(
                self.circuit.gated([active], [quote!(#ty.probe().unless(#ruled).hides_floats())]),
            );
        }
        // A name such as `iter_mut` tells of a borrow in any type.
        let lends =
            (!name.to_string().ends_with("_mut")).then(|| quote!(#ty.probe().is_exclusive()));
        reasons.push(self.circuit.gated(sink, lends));
        if let Some(gates) = self.lent_inside(site, &ty, arguments) {
            reasons.push(self.circuit.gated(sink, gates));
        }
        for argument in arguments {
            if let Some(keeper) = &argument.keeper {
                reasons.push(self.written_through(keeper, active, &ruled));
                self.refuse_pointer(keeper, active, how);
            }
            reasons
                .extend(argument.output.clone().map(|flag| self.circuit.gated([active], [flag])));
            reasons.extend(
                argument
                    .exclusive
                    .clone()
                    .map(|flag| self.circuit.gated([argument.value.flow.activity], [flag])),
            );
            if let Some(Named { name, is_followed }) = &argument.function {
                let gates = [ruled.clone(), quote!(#how.varies), quote!(__rt::not(#is_followed))];
                let passed = self.circuit.gated([active, called], gates);
                self.circuit
                    .refuse(passed, refusals::function_name(&name.to_string(), name.span()));
            }
        }
        let refused = self.circuit.gated(reasons, [unruled]);
        let keepers = receiver
            .map(|_| &site.receiver)
            .into_iter()
            .chain(arguments.iter().map(|argument| &argument.keeper));
        for (own, keeper) in keepers.enumerate() {
            let Some(keeper) = keeper else { continue };
            let others = flows.iter().enumerate().filter(|other| other.0 != own);
            let others = self.circuit.any(others.map(|(_, flow)| flow.activity));
            let lost = self.put_in_cell(keeper, others, &ruled);
            self.circuit.refuse_unless(lost, refused, refusals::cell(name));
        }
        if self.context.is_rule {
            self.forward(code!(expr.span => __cx.require_rule(#how.ruled);));
        } else {
            let may_be_closure = self.context.is_operator
                && matches!(expr.node, Node::Call(path, _) if path.path.get_ident().is_some());
            let refusal = refusals::unruled(&name.to_string(), may_be_closure, name.span());
            self.circuit.refuse(refused, refusal);
        }

        let activity = self
            .circuit
            .gated([active, called], [ruled, quote!(#how.varies), quote!(#ty.probe().may_carry())]);
        Flow { activity, sink }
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
        let (blanks, receiver) =
            (vec![quote!(_: impl Sized); arguments], is_method.then(|| quote!(self,)));
        quote!(<'t, #(#generics,)* M: __rt::Mode, C: __rt::InContext<'t, M>>(#receiver #(#blanks,)* _: C))
    }
}

/// The user's generic arguments, and blanks for the mode and the call.
pub fn forwarded(turbofish: Option<&AngleBracketedGenericArguments>) -> Option<TokenStream> {
    let arguments =
        turbofish?.args.iter().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
    Some(quote!(::<#(#arguments,)* _, _>))
}

/// Whether `coerced` looks at it.
pub fn is_checked_exactly(expr: &Expr) -> bool {
    matches!(expr.node, Node::Borrow { .. } | Node::Variable(_))
        && *expr.kind.peeled() == Kind::Unknown
}

/// Whether it is a literal with a `&mut` among its parts, such as `Some(&mut x)`.
fn spells_borrow(expr: &Expr) -> bool {
    let holds = |part: &Expr| {
        matches!(part.node, Node::Borrow { is_exclusive: true, .. }) && part.kind.may_lend()
            || spells_borrow(part)
    };
    match &expr.node {
        Node::List(parts, _) => parts.iter().any(holds),
        Node::Build { fields, .. } => fields.iter().any(|(_, part)| holds(part)),
        _ => false,
    }
}
