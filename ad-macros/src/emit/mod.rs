//! From the tree to the code of a derivative.
//!
//! Each node becomes steps: its own code with the shadow beside it, and the pullback for the
//! backward sweep. `sweeps` prints them.

mod associated;
mod bodies;
mod calls;
mod clones;
mod closures;
mod control;
mod conversions;
mod detours;
mod escapes;
mod failures;
mod functions;
mod keepers;
mod kernel;
mod methods;
mod named;
mod patterns;
mod places;
mod read_only;
mod refusals;
mod segments;
mod sweeps;
mod temporaries;
mod values;
mod variables;
mod verbatim;
mod zips;

pub use variables::clear;

use crate::analysis::tracked;
use crate::analysis::witness::{Circuit, Witness};
use crate::doubts::Doubt;
use crate::lower::Context;
use crate::names::{code, inlining, local, runtime};
use crate::tree::{Expr, Function, Label, Program, Template, Var, Variable, Vars};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeSet, HashMap};
use sweeps::{Block, Form, Register, Step};
use syn::{Error, Ident};
use variables::State;

/// An expression of type `Outcome`. The arguments are in these variables, and `__call` is the `Call`.
pub fn derivative(
    program: &Program,
    context: &Context,
    arguments: &[TokenStream],
) -> syn::Result<TokenStream> {
    let mut emitter = Emitter {
        variables: &program.variables,
        plain_functions: &program.plain_functions,
        context,
        tracked: tracked::variables(program),
        doubts: verbatim::by_span(&program.doubts),
        skipped: Vars::new(),
        locked: keepers::locked(&program.function.body),
        failures: failures::Failures::default(),
        states: HashMap::new(),
        mutable_registers: BTreeSet::new(),
        joins: HashMap::new(),
        steps: Vec::new(),
        closures: Vec::new(),
        circuit: Circuit::new(),
        lates: Vec::new(),
        types: HashMap::new(),
        is_observed: false,
        keeps_type: false,
        count: 0,
        errors: Vec::new(),
    };
    let (outcome, result) = emitter.function(&program.function, &[], |this, shadows| {
        this.captures();
        this.parameters(&program.function, arguments, shadows);
    });
    if let Some(sink) = result.sink {
        emitter.circuit.feed(sink, emitter.circuit.always);
    }
    if let Some(error) = emitter.errors.into_iter().next() {
        return Err(error);
    }
    let (rt, lates, outcome_name) =
        (runtime(Span::call_site()), emitter.lates, local("outcome", Span::call_site()));
    let checks = program
        .stops
        .iter()
        .map(refusals::own_stop)
        .chain(program.trait_calls.iter().map(refusals::own_trait));
    let circuit = dead(&checks.chain([emitter.circuit.print()]).collect());
    Ok(quote!({
        use #rt::{self as __rt, methods::*};
        #(let #lates = __rt::late();)*
        let #outcome_name = #outcome;
        #circuit
        #outcome_name
    }))
}

struct Emitter<'p> {
    variables: &'p [Variable],
    plain_functions: &'p [Ident],
    context: &'p Context,
    tracked: Vars,
    doubts: HashMap<String, Vec<&'p Doubt>>,
    /// The parameters that are constants on purpose.
    skipped: Vars,
    locked: Vars,
    failures: failures::Failures,
    states: HashMap<Var, State>,
    mutable_registers: BTreeSet<Register>,
    joins: HashMap<Label, control::Join>,
    /// The block that is being written.
    steps: Vec<Step>,
    /// For each closure that is being written, its first variable and the code to put before it.
    closures: Vec<(Var, TokenStream)>,
    circuit: Circuit,
    lates: Vec<Ident>,
    /// The `Late` of each variable's type, once it has been learnt outside any closure.
    types: HashMap<Var, Ident>,
    /// Whether the next value is only looked at, as in a condition.
    is_observed: bool,
    /// Whether the next value is not coerced, or has its coercion checked by whoever takes it.
    keeps_type: bool,
    count: usize,
    errors: Vec<Error>,
}

/// How a value takes part in the circuit.
#[derive(Clone, Copy)]
struct Flow {
    /// Whether it is active.
    activity: Witness,
    /// Whether something active is written through it.
    sink: Option<Witness>,
}

#[derive(Clone)]
struct Value {
    /// To be used once, before any later step, unless it is a variable.
    code: TokenStream,
    /// `None` for a constant.
    shadow: Option<Register>,
    flow: Flow,
}

/// Code that is only type-checked.
fn dead(code: &TokenStream) -> TokenStream {
    quote!(if false { __rt::never(); #code })
}

fn cx() -> Ident {
    local("cx", Span::call_site())
}

fn shadow(register: Option<Register>) -> TokenStream {
    let cx = cx();
    register
        .map_or_else(|| quote!(#cx.constant()), |register| register.shadow().into_token_stream())
}

/// The `Call` with these arguments.
fn call(arguments: impl IntoIterator<Item = Option<Register>>, span: Span) -> TokenStream {
    let shadows = arguments.into_iter().map(shadow);
    code!(span => __cx.call([#(#shadows),*]))
}

impl Emitter<'_> {
    /// The `Outcome` of a function, whose `Call` has these captures first. `enter` binds them all.
    fn function(
        &mut self,
        function: &Function,
        captures: &[Var],
        enter: impl FnOnce(&mut Self, &[Register]),
    ) -> (TokenStream, Flow) {
        let span = function.body.span;
        let (mut block, (shadows, result)) = self.collect(|this| {
            let shadows: Vec<_> =
                (0..captures.len() + function.parameters.len()).map(|_| this.register()).collect();
            let names = shadows.iter().map(|register| register.shadow());
            this.forward(code!(span => let [#(#names),*] = __call.shadows;));
            enter(this, &shadows);
            (
                shadows,
                this.labelled(Some(function.label), quote!(), function.result, |this| {
                    this.scoped(&function.body, function.result)
                }),
            )
        });
        segments::cut(&mut block, shadows.iter().copied().chain(result.shadow));
        let sweeps::Sweeps { forward, prologue, backward } = sweeps::print(block);
        let (value, result_shadow) = (&result.code, shadow(result.shadow));
        let (seed, adjoints) = (
            result.shadow.map(Register::adjoint).into_iter(),
            shadows.iter().map(|register| register.adjoint()),
        );
        let inline = inlining(function.is_small());
        let outcome = code!(span => {
            let __cx = __call.cx;
            let __ties = __cx.ties();
            #forward
            (#value, #result_shadow, __cx.code(#inline move |__cx, __bar| {
                let __zero = __cx.zero();
                #prologue
                #(#seed = __bar;)*
                #backward
                [#(#adjoints),*]
            }))
        });
        (outcome, result.flow)
    }

    fn is_active(&self, expr: &Expr) -> bool {
        self.has_steps(expr) || !expr.uses.exposed.is_disjoint(&self.tracked)
    }

    fn has_steps(&self, expr: &Expr) -> bool {
        !(expr.uses.exits.is_empty()
            && expr.uses.flows.is_disjoint(&self.tracked)
            && expr.uses.writes.is_disjoint(&self.tracked))
    }

    fn name(&mut self, prefix: &str, span: Span) -> Ident {
        self.count += 1;
        local(&format!("{prefix}{}", self.count), span)
    }

    fn register(&mut self) -> Register {
        self.count += 1;
        self.steps.push(Step::Define(Register(self.count)));
        Register(self.count)
    }

    fn forward(&mut self, code: TokenStream) {
        self.steps.push(Step::Forward(code));
    }

    /// Has the backward sweep pull the adjoint of `result` back to those of the arguments.
    fn pull(&mut self, pullback: &Ident, result: Option<Register>, arguments: &[Option<Register>]) {
        let span = pullback.span();
        let bar = result.map_or_else(|| local("zero", span), Register::adjoint);
        let parts: Vec<_> =
            (0..arguments.len()).map(|index| local(&format!("c{index}"), span)).collect();
        let sums = arguments.iter().zip(&parts).filter_map(|(argument, part)| {
            let adjoint = argument.map(Register::adjoint)?;
            Some(quote!(#adjoint = #adjoint + #part;))
        });
        let code = code!(span => let [#(#parts),*] = __rt::pull(#pullback, __cx, #bar); #(#sums)*);
        self.steps.push(Step::Backward { saved: vec![pullback.clone()], code });
    }

    /// Emits `code`, which gives a shadow and its pullback.
    fn derive(
        &mut self,
        code: &TokenStream,
        arguments: &[Option<Register>],
        span: Span,
    ) -> Register {
        let (result, pullback) = (self.register(), self.name("p", span));
        let shadow = result.shadow();
        self.forward(quote!(let (#shadow, #pullback) = #code;));
        self.pull(&pullback, Some(result), arguments);
        result
    }

    /// Emits `code`, which gives an `Outcome`.
    fn outcome(
        &mut self,
        code: &TokenStream,
        arguments: &[Option<Register>],
        span: Span,
    ) -> (Ident, Register) {
        let (value, result, pullback) =
            (self.name("t", span), self.register(), self.name("p", span));
        let shadow = result.shadow();
        self.forward(quote!(let (mut #value, #shadow, #pullback) = #code;));
        self.pull(&pullback, Some(result), arguments);
        (value, result)
    }

    /// Has the backward sweep run the events that the next steps leave.
    fn mark(&mut self, span: Span) {
        let mark = self.name("m", span);
        self.forward(code!(span => let #mark = __cx.mark();));
        self.pull(&mark, None, &[]);
    }

    /// Overwrites a register.
    fn copy(&mut self, from: Option<Register>, to: Register) {
        let (value, target, adjoint) = (shadow(from), to.shadow(), to.adjoint());
        self.forward(quote!(#target = #value;));
        let from = from.map(Register::adjoint).into_iter();
        let code = code!(Span::call_site() => let __c0 = #adjoint; #adjoint = __zero;
            #(#from = #from + __c0;)*);
        self.steps.push(Step::Backward { saved: Vec::new(), code });
    }

    /// A new register whose shadow is `code`, and whose adjoint goes to `from`.
    fn alias(&mut self, code: &TokenStream, from: Option<Register>) -> Register {
        let register = self.register();
        let (name, adjoint) = (register.shadow(), register.adjoint());
        self.forward(quote!(let mut #name = #code;));
        if let Some(from) = from.map(Register::adjoint) {
            self.steps.push(Step::Backward {
                saved: Vec::new(),
                code: quote!(#from = #from + #adjoint;),
            });
        }
        register
    }

    fn collect<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let outer = std::mem::take(&mut self.steps);
        let result = emit(self);
        (std::mem::replace(&mut self.steps, outer), result)
    }

    fn block(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> Block {
        let (steps, tail) = self.collect(emit);
        Block { steps, tail }
    }

    fn nest(&mut self, form: Form, blocks: Vec<Block>, template: Template) {
        self.steps.push(Step::Nested { form, blocks, template });
    }

    fn late(&mut self, span: Span) -> Ident {
        let late = self.name("l", span);
        self.lates.push(late.clone());
        late
    }

    /// A `Late` of this expression's type.
    fn type_of(&mut self, code: &impl ToTokens, span: Span) -> Ident {
        let late = self.late(span);
        self.steps.push(Step::Dead(code!(span => #late.learn(&#code);)));
        late
    }

    /// The flag of a node of the circuit, for use in live code.
    fn flag_of(&mut self, node: Witness, span: Span) -> TokenStream {
        let late = self.late(span);
        self.circuit.export(node, late.clone());
        code!(span => #late.get())
    }

    /// Passes `inputs` on if the type of `code` can hold a derivative.
    fn typed(
        &mut self,
        inputs: impl IntoIterator<Item = Witness>,
        code: &impl ToTokens,
        expr: &Expr,
    ) -> Witness {
        if *expr.kind.peeled() == crate::kind::Kind::Float {
            return self.circuit.any(inputs);
        }
        let late = self.type_of(code, expr.span);
        self.circuit.gated(inputs, [code!(expr.span => #late.probe().may_carry())])
    }

    fn constant(&self, code: impl ToTokens) -> Value {
        Value {
            code: code.into_token_stream(),
            shadow: None,
            flow: Flow { activity: self.circuit.never, sink: None },
        }
    }

    /// The flow of a value that holds these.
    fn merged(&mut self, flows: impl IntoIterator<Item = Flow>) -> Flow {
        let (activities, sinks): (Vec<_>, Vec<_>) =
            flows.into_iter().map(|flow| (flow.activity, flow.sink)).unzip();
        let sinks: Vec<_> = sinks.into_iter().flatten().collect();
        let sink = (!sinks.is_empty()).then(|| self.circuit.any([]));
        sinks
            .iter()
            .zip(sink.iter().cycle())
            .for_each(|(&inner, &outer)| self.circuit.feed(inner, outer));
        Flow { activity: self.circuit.any(activities), sink }
    }
}
