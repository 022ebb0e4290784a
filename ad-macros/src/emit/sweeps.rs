//! Prints a function's steps twice: in order as the forward sweep, and reversed as the backward sweep.
//!
//! The forward sweep keeps the user's control flow. Each *run*, a stretch of steps that no exit
//! interrupts, saves one tuple, which is an `Option` unless the run always happens. So the backward
//! sweep needs no branches of its own: it goes through the runs in reverse, and undoes those that
//! happened. A loop logs the runs of each turn.

use super::registers::Register;
use super::{adjoints, dead};
use crate::names::{hidden, inlining, local};
use crate::tree::{Label, Template};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use std::collections::{BTreeMap, BTreeSet};
use syn::{Ident, Index, Lifetime};

pub enum Step {
    Forward(TokenStream),
    /// Statements that are only type-checked. Neighbours share one branch.
    Dead(TokenStream),
    /// Code of the backward sweep, and the variables of the forward sweep that it uses.
    Backward {
        saved: Vec<Ident>,
        code: TokenStream,
    },
    Define(Register),
    /// Saves a variable for the backward code of the loop that follows.
    Keep(Ident),
    /// Control flow around blocks.
    Nested {
        form: Form,
        blocks: Vec<Block>,
        template: Template,
    },
    Exit(Label, TokenStream),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Block(Option<Label>),
    Branches,
    Loop(Label),
    /// A loop that no exit leaves. Its template opens and closes a log of its own.
    Counted(Label),
}

#[derive(Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub tail: TokenStream,
    /// The flag that keeps it alive, if it may be dead.
    pub flag: Option<TokenStream>,
}

pub fn label(label: Label) -> Lifetime {
    Lifetime::new(&format!("'__l{label}"), hidden(Span::call_site()))
}

/// The variables for the log of a counted loop, while it is open and once it is finished.
pub fn log_names(label: Label) -> [Ident; 2] {
    [numbered("open", label), numbered("turns", label)]
}

/// The variable for a counted loop's `Turn`.
pub fn turn_name(label: Label) -> Ident {
    numbered("turn", label)
}

fn numbered(prefix: &str, number: usize) -> Ident {
    local(&format!("{prefix}{number}"), Span::call_site())
}

/// Labels a turn. There a `break` that a macro hides is an error instead of a lost turn.
fn guard(label: Label) -> Lifetime {
    Lifetime::new(&format!("'__turn{label}"), hidden(Span::call_site()))
}

/// The macro that logs a loop's turn. Exits are printed before it is known what a turn saves.
fn end_of_turn(label: Label) -> Ident {
    format_ident!("__end_turn{label}")
}

impl Step {
    /// The labels outside this step that it may jump to.
    fn exits(&self) -> BTreeSet<Label> {
        match self {
            Step::Exit(label, _) => BTreeSet::from([*label]),
            Step::Nested { form, blocks, .. } => {
                let inner = blocks.iter().flat_map(|block| &block.steps).flat_map(Step::exits);
                inner
                    .filter(|&label| {
                        *form != Form::Loop(label) && *form != Form::Block(Some(label))
                    })
                    .collect()
            }
            _ => BTreeSet::new(),
        }
    }
}

/// A function's body, or a loop's turn.
#[derive(Default)]
struct Region {
    registers: Vec<Register>,
    runs: Vec<Ident>,
    declarations: TokenStream,
    /// Those of the blocks around the current step.
    flags: Vec<TokenStream>,
}

#[derive(Default)]
struct Run {
    saved: Vec<Ident>,
    positions: BTreeMap<Ident, usize>,
    /// Those that the code of a loop uses.
    kept: Vec<Ident>,
    /// Each piece of backward code, after the names that it uses.
    backward: Vec<(Vec<Ident>, TokenStream)>,
}

impl Run {
    fn save(&mut self, name: &Ident) {
        if !self.positions.contains_key(name) {
            self.positions.insert(name.clone(), self.saved.len());
            self.saved.push(name.clone());
        }
    }

    fn keep(&mut self, name: Ident) {
        self.save(&name);
        self.kept.push(name);
    }

    /// The backward code, which reads each value from the tuple `run` only when it needs it. The optimiser
    /// would not move the reads, and would run out of registers.
    fn undo(&self, run: &Ident) -> TokenStream {
        let read = |name: &Ident| {
            let (position, borrow) =
                (Index::from(self.positions[name]), is_lent(name).then(|| quote!(&)));
            quote!(let #name = #borrow #run.#position;)
        };
        let pieces = self
            .backward
            .iter()
            .rev()
            .flat_map(|(names, code)| names.iter().map(read).chain([code.clone()]));
        self.kept.iter().map(read).chain(pieces).collect()
    }
}

/// The prefix of the pullbacks that may be large, which the backward code borrows.
pub const LENT: &str = "x";

pub fn is_lent(name: &Ident) -> bool {
    name.to_string().trim_start_matches('_').starts_with(LENT)
}

#[derive(Default)]
struct Printer {
    region: Region,
    enclosing: Vec<Form>,
    logs: Vec<Ident>,
    count: usize,
}

pub struct Sweeps {
    pub forward: TokenStream,
    /// Those whose adjoints `backward` leaves to be declared.
    pub registers: Vec<Register>,
    pub backward: TokenStream,
}

pub fn print(steps: Vec<Step>) -> Sweeps {
    let mut printer = Printer::default();
    let (forward, backward) = printer.block(Block { steps, ..Block::default() }, false);
    let (logs, Region { declarations, registers, .. }) = (printer.logs, printer.region);
    let cx = local("cx", Span::call_site());
    Sweeps {
        forward: quote!(#(let mut #logs = #cx.log();)* #declarations #forward #(let #logs =
            #logs.finish();)*),
        registers,
        backward: quote!(#(let mut #logs = #logs;)* #backward),
    }
}

impl Printer {
    fn block(&mut self, block: Block, mut is_optional: bool) -> (TokenStream, TokenStream) {
        let (mut forward, mut backward, mut run) = (TokenStream::new(), Vec::new(), Run::default());
        let depth = self.region.flags.len();
        self.region.flags.extend(block.flag);
        let mut steps = block.steps.into_iter().peekable();
        while let Some(mut step) = steps.next() {
            while let Step::Dead(code) = &mut step
                && let Some(Step::Dead(more)) = steps.next_if(|next| matches!(next, Step::Dead(_)))
            {
                code.extend(more);
            }
            let may_exit = !step.exits().is_empty();
            let (code, undo) = self.step(step, is_optional, &mut run, &mut forward);
            if may_exit {
                backward.push(self.save(std::mem::take(&mut run), is_optional, &mut forward));
                backward.push(undo);
                is_optional = true;
            } else if !undo.is_empty() {
                run.backward.push((Vec::new(), undo));
            }
            forward.extend(code);
        }
        backward.push(self.save(run, is_optional, &mut forward));
        self.region.flags.truncate(depth);
        // A last step that ends in braces would be the value of a block that has none, and diverges.
        forward.extend(if block.tail.is_empty() { quote!(;) } else { block.tail });
        (forward, backward.into_iter().rev().collect())
    }

    /// Ends a run, and returns the code that undoes it.
    fn save(&mut self, run: Run, is_optional: bool, forward: &mut TokenStream) -> TokenStream {
        if run.backward.is_empty() {
            return TokenStream::new();
        }
        self.count += 1;
        let (name, saved) = (numbered("run", self.count), &run.saved);
        let (saved, backward) = (quote!((#(#saved,)*)), run.undo(&name));
        self.region.runs.push(name.clone());
        let flag = self.region.flags.iter().cloned().reduce(|a, b| quote!(__rt::and(#a, #b)));
        if let Some(flag) = flag {
            self.region.declarations.extend(quote!(let mut #name = __rt::Flagged::none();));
            forward.extend(quote!(#name = __rt::Flagged::some(#flag, #saved);));
            quote!(if let ::core::option::Option::Some(#name) = __rt::Flagged::get(&#name) { #backward })
        } else if is_optional {
            self.region.declarations.extend(quote!(let mut #name = ::core::option::Option::None;));
            forward.extend(quote!(#name = ::core::option::Option::Some(#saved);));
            quote!(if let ::core::option::Option::Some(#name) = &#name { #backward })
        } else {
            self.region.declarations.extend(quote!(let #name;));
            forward.extend(quote!(#name = #saved;));
            quote!(let #name = &#name; #backward)
        }
    }

    /// The step's forward code, and the backward code of the runs inside it.
    fn step(
        &mut self,
        step: Step,
        is_optional: bool,
        run: &mut Run,
        forward: &mut TokenStream,
    ) -> (TokenStream, TokenStream) {
        let code = match step {
            Step::Forward(code) => code,
            Step::Dead(code) => dead(&code),
            Step::Backward { saved, code } => {
                saved.iter().for_each(|name| run.save(name));
                run.backward.push((saved, code));
                TokenStream::new()
            }
            Step::Define(register) => {
                self.region.registers.push(register);
                TokenStream::new()
            }
            Step::Keep(name) => {
                run.keep(name);
                TokenStream::new()
            }
            Step::Exit(label, code) => self.exit(label, &code),
            Step::Nested { form: Form::Loop(label), blocks, template } => {
                let turns: Vec<_> =
                    blocks.into_iter().map(|body| self.turn(label, body, run, forward)).collect();
                template(&turns)
            }
            Step::Nested { form: Form::Counted(label), blocks, template } => {
                let turns =
                    Vec::from_iter(blocks.into_iter().map(|body| self.counted(label, body, run)));
                let (finished, code) = (&log_names(label)[1], template(&turns));
                quote!(let #finished; #code)
            }
            Step::Nested { form, blocks, template } => {
                self.enclosing.push(form);
                let printed = blocks
                    .into_iter()
                    .map(|block| self.block(block, is_optional || form == Form::Branches));
                let (forward, backward): (Vec<_>, TokenStream) = printed.unzip();
                self.enclosing.pop();
                return (template(&forward), backward);
            }
        };
        (code, TokenStream::new())
    }

    fn exit(&self, target: Label, code: &TokenStream) -> TokenStream {
        let is_target =
            |form: &Form| *form == Form::Loop(target) || *form == Form::Block(Some(target));
        let left = &self.enclosing[self.enclosing.iter().rposition(is_target).unwrap_or(0)..];
        let turns = left.iter().filter_map(|form| match form {
            Form::Loop(label) => Some(end_of_turn(*label)),
            _ => None,
        });
        quote!(#(#turns!();)* #code)
    }

    /// The body of a counted loop. Its backward code joins the run that the loop is in.
    fn counted(
        &mut self,
        label: Label,
        Block { steps, tail, .. }: Block,
        run: &mut Run,
    ) -> TokenStream {
        let outer = std::mem::take(&mut self.region);
        let (forward, backward) = self.block(Block { steps, ..Block::default() }, false);
        let region = std::mem::replace(&mut self.region, outer);

        let ([log, finished], turn, runs) = (log_names(label), turn_name(label), &region.runs);
        let (backward, inline, declarations) =
            (adjoints::declare(&region.registers, backward), inlining(true), &region.declarations);
        let code = quote!(__rt::rewind(#finished, #inline |#turn, (#(#runs,)*)| { #backward }););
        run.save(&finished);
        run.backward.push((vec![finished], code));
        let (guard, value) = (guard(label), local("value", Span::call_site()));
        quote!(#declarations let #value = #guard: { #forward #tail }; #log.push((#(#runs,)*)); #value)
    }

    /// The body of any other loop. Its backward code joins the run that the loop starts in.
    fn turn(
        &mut self,
        label: Label,
        body: Block,
        run: &mut Run,
        before: &mut TokenStream,
    ) -> TokenStream {
        let outer = std::mem::take(&mut self.region);
        self.enclosing.push(Form::Loop(label));
        let (forward, backward) = self.block(body, false);
        self.enclosing.pop();
        let region = std::mem::replace(&mut self.region, outer);

        let mut push = TokenStream::new();
        if !backward.is_empty() {
            self.count += 1;
            let (log, start, runs, backward) = (
                numbered("log", self.count),
                numbered("start", self.count),
                &region.runs,
                adjoints::declare(&region.registers, backward),
            );
            before.extend(quote!(let #start = #log.count();));
            push = quote!(#log.push((#(#runs,)*)));
            let code = quote! {
                while let ::core::option::Option::Some((#(#runs,)*)) = #log.pop_above(#start) {
                    #backward
                }
            };
            run.save(&start);
            run.backward.push((vec![start], code));
            self.logs.push(log);
        }
        let (declarations, end, guard) = (region.declarations, end_of_turn(label), guard(label));
        quote! {
            #declarations
            macro_rules! #end { () => { #push } }
            #guard: { #forward }
            #end!();
        }
    }
}
