//! The start and the end of a function, a closure or an operator's body.

use super::agenda::is_complete;
use super::hints::Hint;
use super::places::Place;
use super::reads::Reading;
use super::registers::{Form, Register, shadow, typed};
use super::sweeps::{self, Step, Sweeps};
use super::{Emitter, Flow, Value, dead, segments};
use crate::analysis::live::Live;
use crate::analysis::witness::Witness;
use crate::kind::Kind;
use crate::lower::{Context, Convention};
use crate::names::{code, inlining};
use crate::tree::{self, Expr, Function, Node, Var};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// Whether a function's pullback has to be hidden behind a pointer.
///
/// Otherwise its type holds those of its callees, which recursion would make infinite. Every cycle of
/// calls has a conditional one, where it is cut. So is a chain of three free functions, since the
/// compiler limits how deep types go.
pub struct Nesting {
    /// How many branches, loops and closures are around the current step, and one more after an exit.
    pub conditions: usize,
    cuts: Vec<Witness>,
    is_method: bool,
}

impl Nesting {
    pub fn new(function: &Function) -> Nesting {
        let may_exit = tree::any(&function.body, &|part| part.is_unknown_macro());
        let is_method = function.parameters.first().is_some_and(
            |first| matches!(first.pattern.source, syn::Pat::Ident(name) if name.ident == "self"),
        );
        Nesting { conditions: usize::from(may_exit), cuts: Vec::new(), is_method }
    }
}

/// The function's result type, if generic parameters may hide its shape.
pub fn generic_result(function: &Function, context: &Context) -> Option<TokenStream> {
    let is_generic = !(context.constants.is_empty() && context.opaque.is_empty());
    let result = function.result.filter(|ty| !matches!(ty, syn::Type::Never(_)))?;
    (is_generic && context.convention == Convention::Typed).then(|| result.to_token_stream())
}

impl Emitter<'_> {
    /// Notes a call, with the flags of these names from its `How`.
    pub(super) fn note_call(&mut self, recurs: &TokenStream, nests: Option<TokenStream>) {
        let nests = nests.filter(|_| !self.nesting.is_method);
        let gate = if self.nesting.conditions > 0 { Some(recurs.clone()) } else { nests };
        let cut = gate.map(|gate| self.circuit.gated([self.circuit.always], [gate]));
        self.nesting.cuts.extend(cut);
    }

    fn result(&mut self, function: &Function) -> Value {
        let parameters = function.parameters.iter();
        let copies = parameters.flat_map(|given| self.withdraw(&given.pattern, &function.body));
        let copies = Vec::from_iter(copies);
        let result = self.labelled(Some(function.label), quote!(), function.result, |this| {
            this.scoped(&function.body, function.result)
        });
        self.deposit(copies);
        result
    }

    /// The `Outcome` of a function, whose `Call` has these captures first. `enter` binds them all.
    pub(super) fn function(
        &mut self,
        function: &Function,
        captures: &[Var],
        enter: impl FnOnce(&mut Self, &[Register]),
    ) -> (TokenStream, Flow) {
        let (span, count) = (function.body.span, captures.len() + function.parameters.len());
        let (steps, (shadows, result)) = self.apart(|this| {
            let shadows =
                Vec::from_iter((0..count).map(|_| this.register(Form::Erased, Live::ALWAYS)));
            let names = shadows.iter().map(|register| register.shadow());
            this.forward(code!(span => let [#(#names),*] = __call.shadows;));
            enter(this, &shadows);
            let result = this.result(function);
            (shadows, Value { shadow: this.erased(result.shadow, span), ..result })
        });

        let adjoints = shadows.iter().map(|register| register.adjoint());
        let [forward, pullback] =
            printed(function, steps, (&shadows, result.shadow), &quote!([#(#adjoints),*]));
        let (value, shadow) = (&result.code, shadow(result.shadow));
        (code!(span => { #forward (#value, #shadow, __cx.code(#pullback)) }), result.flow)
    }

    /// The same for a function whose call is a `TypedCall`.
    pub(super) fn typed_function(
        &mut self,
        function: &Function,
        arguments: &[TokenStream],
    ) -> (TokenStream, Flow) {
        let span = function.body.span;
        let (steps, (shadows, result)) = self.collect(|this| {
            let count = function.parameters.len();
            let shadows = Vec::from_iter(
                (0..count).map(|index| this.register(Form::Typed, Live::parameter(index))),
            );
            let names = shadows.iter().map(|register| register.shadow());
            let split = up_to("split", count)
                .map(|split| code!(span => let (#(#names,)*) = #split(__call.shadows);));
            this.forward(split.unwrap_or_default());
            this.ask_about_lengths(function);
            let own = (this.context.convention == Convention::InPlace)
                .then(|| this.own_place(function, &shadows));
            let shadows_inside = Vec::from_iter(
                own.iter().map(|own| own.1).chain(shadows.iter().copied().skip(own.iter().len())),
            );
            this.parameters(function, arguments, &shadows_inside);
            if let Some(((place, _), variable)) = own.as_ref().zip(this.in_place)
                && let Some((state, storage)) =
                    this.states.get_mut(&variable).zip(place.root.clone())
            {
                state.storage = storage;
            }
            let mut result = this.result(function);
            if let Some((place, _)) = &own {
                let hint = Hint::of(code!(span => __call.blank().hint()));
                result.shadow = this.fetch(place, Reading::eager(hint, quote!(split())));
            }
            let shadow = typed(result.shadow);
            let reshaped = code!(span => __call.reshaped(#shadow));
            let last = this.step(&reshaped, result.shadow, (Form::Typed, Live::ALWAYS), span);
            (shadows, Value { shadow: Some(last), ..result })
        });
        let adjoints = shadows.iter().map(|register| register.adjoint());
        let adjoints = up_to("join", shadows.len())
            .map_or(quote!(__rt::Cotangents::zeros()), |join| quote!(#join((#(#adjoints,)*))));
        let [forward, pullback] = printed(function, steps, (&shadows, result.shadow), &adjoints);
        let cut = self.circuit.any(self.nesting.cuts.clone());
        let (value, shadow, is_hidden) =
            (&result.code, shadow(result.shadow), self.flag_of(cut, span));
        (
            code!(span => { #forward (#value, #shadow, (#is_hidden, __call.code(#pullback))) }),
            result.flow,
        )
    }

    /// The same for a closure with these parameters, after the statements that give it its call.
    pub(super) fn typed_closure(
        &mut self,
        function: &Function,
        names: &[Ident],
        enter: impl FnOnce(&mut Self, &[Register]),
    ) -> (TokenStream, (TokenStream, Flow)) {
        let (span, mut learn) = (function.body.span, TokenStream::new());
        let (hints, questions) = self.off_agenda(|this| {
            let hint = |(parameter, name): (&tree::Parameter, &Ident)| {
                this.hint(&parameter.kind, |this| {
                    let ty = this.late(span);
                    learn.extend(code!(span => #ty.learn(&#name);));
                    ty
                })
            };
            Vec::from_iter(function.parameters.iter().zip(names).map(hint))
        });
        let is_settled = function.parameters.iter().all(|it| it.ty.is_some_and(is_complete));
        match is_settled {
            true => learn.extend(questions),
            false => self.once_typed(|this| this.resume(questions)),
        }
        let (ty, result_hint) = self.once_typed(|this| this.result_hint(&Kind::Unknown, span));
        let forms = Vec::from_iter(hints.iter().map(|hint| hint.form));
        let body = self.varying_function(function, (&forms, ty), enter);
        let (learn, result_hint, hints) =
            (dead(&learn), result_hint.code, hints.iter().rev().map(|hint| &hint.code));
        let count = names.len();
        let start = code!(span =>
            #learn
            let __expected = __cx.none() #(.after(__cx.blank::<__rt::Yes, _>(__rt::agreed(#hints))))*;
            let __entry = __cx
                .typed_call::<__rt::Yes, _, _>(__rt::agreed(#result_hint), __expected)
                .enter::<#count>();
            let __call = __entry.call;
        );
        (start, body)
    }

    /// The `Outcome` of a `TypedCall` whose arguments all vary, and have these forms. `ty` learns the result's type.
    pub(super) fn varying_function(
        &mut self,
        function: &Function,
        (forms, ty): (&[Form], Option<Ident>),
        enter: impl FnOnce(&mut Self, &[Register]),
    ) -> (TokenStream, Flow) {
        let span = function.body.span;
        let (steps, (shadows, result)) = self.apart(|this| {
            let shadows =
                Vec::from_iter(forms.iter().map(|&form| this.register(form, Live::ALWAYS)));
            let names = shadows.iter().map(|register| register.shadow());
            this.forward(code!(span =>
                let __rest = __call.shadows;
                #(let (#names, __rest) = __rest.split();)*
            ));
            enter(this, &shadows);
            let result = this.result(function);
            let (shadow, value) = (typed(result.shadow), &result.code);
            this.steps.extend(ty.map(|ty| Step::Dead(code!(span => #ty.learn(&#value);))));
            let reshaped = code!(span => __call.reshaped(#shadow));
            let last = this.step(&reshaped, result.shadow, (Form::Typed, Live::ALWAYS), span);
            (shadows, Value { shadow: Some(last), ..result })
        });
        let adjoints = shadows.iter().map(|register| register.adjoint()).rfold(
            quote!(__rt::Cotangents::zeros()),
            |rest, first| quote!(__rt::Cotangents::join(#first, #rest)),
        );
        let [forward, pullback] = printed(function, steps, (&shadows, result.shadow), &adjoints);
        let (value, shadow) = (&result.code, shadow(result.shadow));
        (code!(span => { #forward (#value, #shadow, __call.code(#pullback)) }), result.flow)
    }

    /// The place of `*self` in an operator such as `+=`, and the shadow of `self`.
    fn own_place(&mut self, function: &Function, shadows: &[Register]) -> (Place, Register) {
        let (span, body) = (function.body.span, &function.body);
        let variable = function
            .parameters
            .first()
            .filter(|own| !own.is_skipped)
            .and_then(|own| own.pattern.simple());
        let is_own =
            |part: &Expr| matches!(part.node, Node::Variable(used) if Some(used) == variable);
        let is_followed = |part: &Expr| match &part.node {
            Node::Field(base, _) | Node::Deref(base) => is_own(base),
            _ => false,
        };
        let is_direct = variable.is_some_and(|variable| !self.variables[variable].is_enclosed)
            && tree::count(body, is_own) == tree::count(body, is_followed);
        self.in_place = variable.filter(|_| is_direct);

        let hint = self.probed_hint(&quote!(__rt::default::<__rt::Probe<Self>>()), span);
        let live = (0..shadows.len()).map(Live::parameter).fold(Live::NEVER, |all, one| all | one);
        let mut place = Place::of_value(&self.constant(quote!()), span);
        place.root = Some(self.local_storage(shadows.first().copied(), &hint, live, span));
        let is_lent = if is_direct { self.circuit.never } else { self.circuit.always };
        let link = self.link(&place, is_lent);
        let own = self.linked(&code!(span => __rt::Shadow::linked(#link)));
        (place, own)
    }
}

/// The function of `Positions` for this many arguments, if there are any.
fn up_to(action: &str, count: usize) -> Option<TokenStream> {
    let name = format_ident!("{action}_to_{}", count.checked_sub(1)?);
    Some(quote!(<__C as __rt::Positions>::#name))
}

/// The forward sweep, and the closure of the backward sweep, which returns `adjoints`.
fn printed(
    function: &Function,
    mut steps: Vec<Step>,
    (parameters, result): (&[Register], Option<Register>),
    adjoints: &TokenStream,
) -> [TokenStream; 2] {
    segments::cut(&mut steps, parameters.iter().copied().chain(result));
    let Sweeps { forward, registers, backward } = sweeps::print(steps);
    let (span, seed) = (function.body.span, result.map(Register::adjoint).into_iter());
    let backward = code!(span => #(#seed = __bar;)* #backward #adjoints);
    let (backward, inline) =
        (super::adjoints::declare(&registers, backward), inlining(function.is_small()));
    [
        code!(span => let __cx = __call.cx; let __ties = __cx.ties(); #forward),
        code!(span => #inline move |__cx, __bar| {
            let __zero = __cx.zero();
            #backward
        }),
    ]
}
