//! Shadows in variables of generated code, and the steps from one to the next.

use super::hints::Hint;
use super::sweeps::{Step, is_lent};
use super::{Emitter, cx};
use crate::analysis::live::Live;
use crate::names::{code, local};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Ident;

/// What the macro knows of a shadow's type.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A `Shadow`, as rules and closures take it.
    Erased,
    /// A `Typed` of any shape.
    Typed,
    /// A `Typed` whose shape is `Float`.
    Float,
}

/// A shadow in a variable of the forward sweep, and its adjoint in one of the backward sweep.
#[derive(Clone, Copy)]
pub struct Register {
    pub number: usize,
    pub form: Form,
    pub live: Live,
    /// Whether it may be overwritten.
    pub is_variable: bool,
}

impl Register {
    pub fn shadow(self) -> Ident {
        local(&format!("s{}", self.number), Span::call_site())
    }

    pub fn adjoint(self) -> Ident {
        adjoint(self.number)
    }

    /// The number of the register whose adjoint has this name.
    pub fn of_adjoint(name: &Ident) -> Option<usize> {
        name.to_string().strip_prefix("__b")?.parse().ok()
    }

    /// Declares its adjoint.
    pub fn zeroed(self) -> TokenStream {
        let adjoint = self.adjoint();
        match self.form {
            Form::Erased => code!(Span::call_site() => let mut #adjoint = __zero;),
            _ => quote!(let mut #adjoint = __rt::zero();),
        }
    }
}

pub fn adjoint(number: usize) -> Ident {
    local(&format!("b{number}"), Span::call_site())
}

/// The `Shadow` in an erased register.
pub fn shadow(register: Option<Register>) -> TokenStream {
    let cx = cx();
    register
        .map_or_else(|| quote!(#cx.constant()), |register| register.shadow().into_token_stream())
}

/// The `Typed` in any register.
pub fn typed(register: Option<Register>) -> TokenStream {
    let (cx, shadow) = (cx(), shadow(register));
    match register {
        None => quote!(#cx.nothing()),
        Some(Register { form: Form::Erased, .. }) => quote!(#shadow.typed()),
        Some(_) => shadow,
    }
}

/// A `&mut` to its adjoint.
pub fn sum(register: Option<Register>) -> TokenStream {
    let adjoint = register.map(Register::adjoint);
    adjoint.map_or(quote!(&mut __rt::zero()), |adjoint| quote!(&mut #adjoint))
}

/// Adds each of the cotangents in `parts` to the adjoint of its argument.
pub fn sums(arguments: &[Option<Register>], parts: &[Ident]) -> TokenStream {
    let sum = |(argument, part): (&Option<Register>, &Ident)| {
        let adjoint = argument.map(Register::adjoint)?;
        Some(quote!(__rt::add(&mut #adjoint, #part);))
    };
    arguments.iter().zip(parts).filter_map(sum).collect()
}

/// The parameters that any of these depend on.
pub fn live(registers: &[Option<Register>]) -> Live {
    registers.iter().flatten().fold(Live::NEVER, |all, register| all | register.live)
}

/// The `Call` with these erased arguments.
pub fn call(arguments: &[Option<Register>], span: Span) -> TokenStream {
    let shadows = arguments.iter().copied().map(shadow);
    code!(span => __cx.call([#(#shadows),*]))
}

/// The `Shadows` of these arguments.
pub fn list(arguments: &[Option<Register>], span: Span) -> TokenStream {
    let shadows = arguments.iter().rev().copied().map(typed);
    code!(span => __cx.none() #(.after(#shadows))*)
}

impl Emitter<'_> {
    /// A register that the next step fills.
    pub(super) fn register(&mut self, form: Form, live: Live) -> Register {
        self.count += 1;
        let register = Register { number: self.count, form, live, is_variable: false };
        self.steps.push(Step::Define(register));
        register
    }

    pub(super) fn backward(&mut self, saved: &[&Ident], code: TokenStream) {
        self.steps.push(Step::Backward { saved: saved.iter().copied().cloned().collect(), code });
    }

    /// Emits `code`, which gives a `Typed` and a record with an `undo`.
    pub(super) fn step(
        &mut self,
        code: &TokenStream,
        from: Option<Register>,
        kind: (Form, Live),
        span: Span,
    ) -> Register {
        self.named_step(code, from, kind, span).0
    }

    /// The same, which also returns the record's name.
    pub(super) fn named_step(
        &mut self,
        code: &TokenStream,
        from: Option<Register>,
        (form, live): (Form, Live),
        span: Span,
    ) -> (Register, Ident) {
        let (to, undo) = (self.register(form, live), self.name("p", span));
        let (shadow, adjoint, from) = (to.shadow(), to.adjoint(), sum(from));
        self.forward(quote!(let (mut #shadow, #undo) = #code;));
        self.backward(&[&undo], code!(span => #undo.undo(__cx, #from, #adjoint);));
        (to, undo)
    }

    /// Has the backward sweep give the adjoint of `result` to those of the arguments, by a `Pull`.
    pub(super) fn give(
        &mut self,
        pullback: &Ident,
        result: Register,
        arguments: &[Option<Register>],
    ) {
        let gifts = arguments.iter().map(|argument| match argument.map(Register::adjoint) {
            Some(adjoint) => quote!(.give(&mut #adjoint)),
            None => quote!(.skip()),
        });
        let bar = result.adjoint();
        let pull = if is_lent(pullback) { quote!(pull_lent) } else { quote!(pull) };
        let code = code!(pullback.span() => __rt::#pull(#pullback, __cx, #bar) #(#gifts)*;);
        self.backward(&[pullback], code);
    }

    /// Emits `code`, which gives a `Typed` of this form and its `Pull`.
    pub(super) fn combine(
        &mut self,
        code: &TokenStream,
        arguments: &[Option<Register>],
        form: Form,
        span: Span,
    ) -> Register {
        let (result, pullback) = (self.register(form, live(arguments)), self.name("p", span));
        let shadow = result.shadow();
        self.forward(quote!(let (#shadow, #pullback) = #code;));
        self.give(&pullback, result, arguments);
        result
    }

    pub(super) fn reshaped(
        &mut self,
        from: Option<Register>,
        Hint { code, form }: &Hint,
        live: Live,
        span: Span,
    ) -> Register {
        let (flag, shadow) = (live.flag(), typed(from));
        let code = code!(span => __cx.reshape::<#flag, _, _, _>(#code, #shadow));
        self.step(&code, from, (*form, live), span)
    }

    pub(super) fn as_float(&mut self, register: Option<Register>, span: Span) -> Option<Register> {
        register.map(|from| match from.form {
            Form::Float => from,
            _ => self.reshaped(register, &Hint::float(), from.live, span),
        })
    }

    pub(super) fn erased(&mut self, register: Option<Register>, span: Span) -> Option<Register> {
        register.map(|from| match from.form {
            Form::Erased => from,
            _ => self.erased_copy(from, span),
        })
    }

    pub(super) fn erased_copy(&mut self, from: Register, span: Span) -> Register {
        let shadow = typed(Some(from));
        self.step(
            &code!(span => __cx.erased(#shadow)),
            Some(from),
            (Form::Erased, Live::ALWAYS),
            span,
        )
    }

    pub(super) fn all_erased(
        &mut self,
        registers: impl IntoIterator<Item = Option<Register>>,
        span: Span,
    ) -> Vec<Option<Register>> {
        registers.into_iter().map(|register| self.erased(register, span)).collect()
    }

    /// A register that keeps what this one has now.
    pub(super) fn snapshot(&mut self, register: Option<Register>, span: Span) -> Option<Register> {
        register.map(|from| match from.is_variable {
            false => from,
            true => {
                let shadow = from.shadow();
                self.step(
                    &code!(span => __cx.snapshot(#shadow)),
                    register,
                    (from.form, from.live),
                    span,
                )
            }
        })
    }

    /// Overwrites a register that is not erased.
    pub(super) fn copy(&mut self, from: Option<Register>, to: Register, span: Span) {
        if from.is_some_and(|from| from.number == to.number) {
            return;
        }
        let (undo, value, target) = (self.name("p", span), typed(from), to.shadow());
        self.forward(code!(span => let #undo = __cx.replace(&mut #target, #value);));
        let (from, adjoint) = (sum(from), to.adjoint());
        let code =
            code!(span => let __c0 = __rt::take(&mut #adjoint); #undo.undo(__cx, #from, __c0););
        self.backward(&[&undo], code);
    }

    /// A register for the erased shadow `code`, which has no adjoint of its own.
    pub(super) fn linked(&mut self, code: &TokenStream) -> Register {
        let register = self.register(Form::Erased, Live::ALWAYS);
        let name = register.shadow();
        self.forward(quote!(let #name = #code;));
        register
    }

    /// Has the backward sweep pull the adjoint of `result` back to those of the arguments, which are
    /// all erased, by a `Pullback`.
    pub(super) fn pull(
        &mut self,
        pullback: &Ident,
        result: Option<Register>,
        arguments: &[Option<Register>],
    ) {
        let span = pullback.span();
        let bar = result.map_or_else(|| local("zero", span), Register::adjoint);
        let parts: Vec<_> =
            (0..arguments.len()).map(|index| local(&format!("c{index}"), span)).collect();
        let sums = sums(arguments, &parts);
        let code =
            code!(span => let [#(#parts),*] = __rt::pull_erased(#pullback, __cx, #bar); #sums);
        self.backward(&[pullback], code);
    }

    /// Emits `code`, which gives an erased shadow and its `Pullback`.
    pub(super) fn derive(
        &mut self,
        code: &TokenStream,
        arguments: &[Option<Register>],
        span: Span,
    ) -> Register {
        let (result, pullback) = (self.register(Form::Erased, Live::ALWAYS), self.name("p", span));
        let shadow = result.shadow();
        self.forward(quote!(let (#shadow, #pullback) = #code;));
        self.pull(&pullback, Some(result), arguments);
        result
    }

    /// Emits `code`, which gives an `Outcome`.
    pub(super) fn outcome(
        &mut self,
        code: &TokenStream,
        arguments: &[Option<Register>],
        span: Span,
    ) -> (Ident, Register) {
        let (value, pullback) = (self.name("t", span), self.name("p", span));
        let result = self.register(Form::Erased, Live::ALWAYS);
        let shadow = result.shadow();
        self.forward(quote!(let (mut #value, #shadow, #pullback) = #code;));
        self.pull(&pullback, Some(result), arguments);
        (value, result)
    }

    /// Has the backward sweep run the events that the next steps leave.
    pub(super) fn mark(&mut self, span: Span) {
        self.mark_if(&quote!(__rt::Yes), span);
    }

    /// The same, if they can only leave any where the flag is set.
    pub(super) fn mark_if(&mut self, flag: &TokenStream, span: Span) {
        let mark = self.name("m", span);
        self.forward(code!(span => let #mark = __cx.mark_if(#flag);));
        self.backward(&[&mark], code!(span => #mark.unwind(__cx);));
    }
}
