//! From the tree to the code of a derivative.
//!
//! Each node becomes steps: its own code with the shadow beside it, and the pullback for the
//! backward sweep. `sweeps` prints them.

mod adjoints;
mod agenda;
mod associated;
mod bodies;
mod calls;
mod clones;
mod closures;
mod companions;
mod control;
mod conversions;
mod detours;
mod entries;
mod escapes;
mod failures;
mod functions;
mod fusion;
mod hiders;
mod hints;
mod holders;
mod indices;
mod keepers;
mod kernel;
mod lates;
mod lengths;
mod literals;
mod loops;
mod methods;
mod named;
mod operators;
mod patterns;
mod piles;
mod pins;
mod places;
mod read_only;
mod reads;
mod receivers;
mod refusals;
mod registers;
mod scalings;
mod segments;
mod stored;
mod sweeps;
mod tables;
mod temporaries;
mod values;
mod variables;
mod verbatim;
mod withdrawals;
mod writes;
mod zips;

pub use variables::clear;

use crate::analysis::live::{self, Live};
use crate::analysis::tracked;
use crate::analysis::witness::{Circuit, Feedback, Printed, Witness};
use crate::doubts::Doubt;
use crate::lower::{Context, Convention};
use crate::names::{code, hidden, local, runtime};
use crate::sharing::shared;
use crate::tree::{Expr, Label, Node, Program, Template, Var, Variable, Vars};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use registers::Register;
use std::collections::{BTreeSet, HashMap};
use sweeps::{Block, Form, Step};
use syn::{Error, Ident};
use variables::State;

/// An expression of type `Outcome`. The arguments are in these variables, and `__call` is the call.
///
/// If the convention is typed, its pullback comes after a flag for whether that has to be hidden.
pub fn derivative(
    program: &Program,
    context: &Context,
    arguments: &[TokenStream],
) -> syn::Result<TokenStream> {
    let is_typed = matches!(context.convention, Convention::Typed | Convention::InPlace);
    let mut circuit = Circuit::new();
    let mut emitter = Emitter {
        variables: &program.variables,
        plain_functions: &program.plain_functions,
        own_names: &program.own_names,
        context,
        tracked: tracked::variables(program),
        doubts: verbatim::by_span(&program.doubts),
        skipped: Vars::new(),
        parameters: (program.function.parameters.iter().filter(|parameter| !parameter.is_skipped))
            .flat_map(|parameter| parameter.pattern.variables())
            .collect(),
        locked: keepers::locked(&program.function.body),
        failures: failures::Failures::default(),
        states: HashMap::new(),
        live: is_typed.then(|| live::variables(program)),
        generic_result: entries::generic_result(&program.function, context),
        are_short: None,
        in_place: None,
        nesting: entries::Nesting::new(&program.function),
        joins: HashMap::new(),
        steps: Vec::new(),
        closures: Vec::new(),
        held_writes: circuit.feedback(),
        reaches: stored::reaches(&program.stored, &mut circuit),
        circuit,
        lates: Vec::new(),
        agenda: agenda::Agenda::default(),
        types: HashMap::new(),
        temporaries: HashMap::new(),
        asked_about: holders::asked_about(program),
        holder_types: HashMap::new(),
        result_types: HashMap::new(),
        left: BTreeSet::new(),
        counters: HashMap::new(),
        pins: HashMap::new(),
        piles: HashMap::new(),
        is_fallback: false,
        outside_loops: HashMap::new(),
        is_observed: false,
        keeps_type: false,
        is_walked: false,
        mapped: None,
        count: 0,
        errors: Vec::new(),
    };
    let function = &program.function;
    let enter = |this: &mut Emitter, shadows: &[Register]| {
        this.captures();
        this.parameters(function, arguments, shadows);
    };
    let (outcome, result) = match context.convention {
        Convention::Erased => emitter.function(function, &[], enter),
        Convention::Point => {
            emitter.varying_function(function, (&[registers::Form::Typed], None), enter)
        }
        Convention::Typed | Convention::InPlace => emitter.typed_function(function, arguments),
    };
    if let Some(sink) = result.sink {
        emitter.circuit.feed(sink, emitter.circuit.always);
    }
    if let Some(error) = emitter.errors.into_iter().next() {
        return Err(error);
    }
    let (rt, outcome_name) = (runtime(Span::call_site()), local("outcome", Span::call_site()));
    let checks = program
        .stops
        .iter()
        .map(refusals::own_stop)
        .chain(program.trait_calls.iter().map(refusals::own_trait));
    let Printed { code: circuit, constants } = emitter.circuit.print();
    let questions = shared(emitter.agenda.remaining().into_iter().chain(circuit).collect());
    let lates::Declared { head, body, ending } =
        lates::declare((&emitter.lates, &constants), outcome, checks.chain([questions]).collect());
    let ending = dead(&ending);
    Ok(quote!({
        use #rt::{self as __rt, methods::*};
        #head
        let #outcome_name = #body;
        #ending
        #outcome_name
    }))
}

struct Emitter<'p> {
    variables: &'p [Variable],
    plain_functions: &'p [Ident],
    own_names: &'p [Ident],
    context: &'p Context,
    tracked: Vars,
    doubts: HashMap<String, Vec<&'p Doubt>>,
    /// The parameters that are constants on purpose.
    skipped: Vars,
    /// The other parameters.
    parameters: Vars,
    locked: Vars,
    failures: failures::Failures,
    states: HashMap<Var, State>,
    /// What each variable depends on, if the function has flags for its parameters.
    live: Option<HashMap<Var, Live>>,
    /// The type of the result, where only the caller may know its shape.
    generic_result: Option<TokenStream>,
    /// The flag for whether the const parameters are known to be short lengths.
    are_short: Option<TokenStream>,
    /// The `self` of an operator such as `+=`, if its storage is that of `*self`.
    in_place: Option<Var>,
    nesting: entries::Nesting,
    joins: HashMap<Label, control::Join>,
    /// The labels that have been jumped to.
    left: BTreeSet<Label>,
    /// What the backward sweep computes each loop's counter from.
    counters: HashMap<Var, TokenStream>,
    /// The variables that are pinned, and whether a method borrows each mutably after all.
    pins: HashMap<Var, pins::Pin>,
    /// Whether the current loop only runs if the kernel beside it cannot.
    is_fallback: bool,
    /// The vectors that are being collected.
    piles: HashMap<Var, piles::Pile>,
    /// The variables from outside that each loop names. An arm's loop may be written more than once.
    outside_loops: HashMap<Label, Vars>,
    /// The block that is being written.
    steps: Vec<Step>,
    /// For each closure that is being written, its first variable and the code to put before it.
    closures: Vec<(Var, TokenStream)>,
    /// Whether anything active is written through a holder of a `&mut`, in a way that only its type allows.
    held_writes: Feedback,
    reaches: Vec<stored::Reach<'p>>,
    circuit: Circuit,
    lates: Vec<Ident>,
    agenda: agenda::Agenda,
    /// The `Late`s that have learnt the types of variables and of temporaries.
    types: HashMap<Var, Ident>,
    temporaries: HashMap<String, Ident>,
    /// Those of the variables that may hold a `&mut` or a closure, which are learnt where they are declared.
    holder_types: HashMap<Var, Ident>,
    asked_about: Vars,
    /// Those of the values that may hold a stored closure, by their expressions' addresses.
    result_types: HashMap<usize, Ident>,
    /// Whether the next value is only looked at, as in a condition.
    is_observed: bool,
    /// Whether the next value is not coerced, or has its coercion checked by whoever takes it.
    keeps_type: bool,
    /// Whether the next value is a method such as `iter` that may give its receiver to a loop.
    is_walked: bool,
    /// The `Late`s that have to learn the types of the next closure's parameter and result.
    mapped: Option<(Ident, Ident)>,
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

impl Emitter<'_> {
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

    fn forward(&mut self, code: TokenStream) {
        self.steps.push(Step::Forward(code));
    }

    fn collect<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let outer = std::mem::take(&mut self.steps);
        let result = emit(self);
        (std::mem::replace(&mut self.steps, outer), result)
    }

    /// The steps of a body with a backward sweep of its own, which knows nothing of the loops around it.
    fn apart<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let (counters, is_counted) =
            (std::mem::take(&mut self.counters), usize::from(self.live.is_some()));
        self.nesting.conditions += is_counted;
        let result = self.collect(emit);
        self.nesting.conditions -= is_counted;
        self.counters = counters;
        result
    }

    fn block(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> Block {
        let (steps, tail) = self.collect(emit);
        Block { steps, tail, flag: None }
    }

    /// A block that may run any number of times.
    fn conditionally(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> Block {
        self.nesting.conditions += 1;
        let block = self.block(emit);
        self.nesting.conditions -= 1;
        block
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
        let temporary = values::temporary(&code.to_token_stream());
        if let Some(known) = temporary.as_ref().and_then(|name| self.temporaries.get(name)) {
            return format_ident!("{known}", span = hidden(span));
        }
        let late = self.late(span);
        self.steps.push(Step::Dead(code!(span => #late.learn(&#code);)));
        self.temporaries.extend(temporary.map(|name| (name, late.clone())));
        late
    }

    /// The same for `code` that gives the value of `expr`.
    fn type_of_value(&mut self, code: &impl ToTokens, expr: &Expr) -> Ident {
        match expr.node {
            Node::Variable(variable)
                if self.is_own(variable)
                    && values::temporary(&code.to_token_stream()).is_none() =>
            {
                self.type_of_variable(variable, expr.span)
            }
            _ => self.type_of(code, expr.span),
        }
    }

    /// Whether no closure that is being written captures the variable.
    fn is_own(&self, variable: Var) -> bool {
        self.closures
            .last()
            .is_none_or(|closure| variable >= closure.0 && !self.variables[variable].is_capture)
    }

    /// Tells a `Late`, if there is one, the type of a temporary.
    fn learn(&mut self, late: Option<Ident>, value: &Ident) {
        let Some(late) = late else { return };
        self.steps.push(Step::Dead(code!(late.span() => #late.learn(&#value);)));
        self.temporaries.insert(value.to_string(), late);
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
        let late = self.type_of_value(code, expr);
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
