//! From steps to tokens: forwards as the forward sweep, and reversed as the backward one.
//!
//! A *region* is a body or a loop's turn. A *run* is a stretch of its steps that is always executed
//! whole. Each run keeps its records in one tuple, in an `Option` if it may be skipped, so the
//! backward sweep needs no copy of the region's branches.

mod calls;
mod control;

use super::analysis::liveness::Liveness;
use super::names::{adjoint, engine, shadow};
use super::steps::{Body, Closure, Register, Selector, Step, Writes};
use crate::names::{code, local, runtime};
use crate::tree::Label;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use syn::{Ident, Index};

/// The live flags that a body may name.
pub struct Flags {
    pub parameters: Vec<TokenStream>,
    /// The one that is set if any of them is.
    pub any: TokenStream,
}

/// A block whose value is the `Outcome` of the body, for the `Call` in `__call`.
pub fn outcome(body: &Body, flags: &Flags, is_erased: bool) -> TokenStream {
    let mut printer = Printer::new(flags, Liveness::of(body));
    let (span, imports) = (Span::call_site(), imports());
    let (incoming, code) =
        (body.incoming.iter().copied().map(shadow), printer.body(body, is_erased));
    code!(span => {
        #imports
        let (__cx, (#(mut #incoming,)*)) = (__call.cx, __call.shadows);
        #code
    })
}

/// The body of `IndexingMut::open` for an `index_mut` whose steps only open a place of `__whole`.
pub fn accessor(whole: Register, steps: &[Step], flags: &Flags) -> TokenStream {
    let (mut printer, span) = (Printer::new(flags, Liveness::default()), Span::call_site());
    printer.regions.push(Region::default());
    let code = printer.steps(steps);
    let opened = Vec::from_iter(steps.iter().filter_map(|step| match step {
        Step::Open { part, writes: Some(_), .. } => Some(*part),
        _ => None,
    }));
    let own = |&part| {
        let closer = if printer.closers.contains(&part) { closer(part) } else { site(part) };
        (shadow(part), site(part).into_token_stream(), closer.into_token_stream())
    };
    let path = opened.iter().map(own).reduce(|(middle, outer, first), (part, inner, second)| {
        (part, quote!(__ty::Then(#outer, #inner)), quote!(__ty::Through(#first, #middle, #second)))
    });
    let (result, imports) =
        (path.map(|(part, site, closer)| quote!((#part, #site, #closer))), imports());
    let whole = shadow(whole);
    code!(span => #imports let mut #whole = *__whole; #code *__whole = #whole; #result)
}

fn imports() -> TokenStream {
    let (engine, runtime) = (engine(), runtime(Span::call_site()));
    code!(Span::call_site() => use {#engine as __ty, #engine::methods::*, #runtime as __rt};)
}

struct Printer<'f> {
    flags: &'f Flags,
    liveness: Liveness,
    regions: Vec<Region>,
    /// What a jump may leave, innermost last.
    scopes: Vec<Scope>,
    /// The registers whose adjoints the backward sweep names.
    adjoints: HashSet<Register>,
    /// The results of the calls whose pullbacks' types decide whether their body's is erased.
    watched: HashSet<Register>,
    /// The parts that are closed by something other than their site.
    closers: HashSet<Register>,
    count: usize,
}

#[derive(Default)]
struct Region {
    registers: Vec<Register>,
    runs: Vec<Run>,
    open: Run,
    /// How many branches enclose the step at hand.
    depth: usize,
    has_jumped: bool,
    /// A turn that may end early keeps all its runs in this one tuple, which each jump can push.
    record: Option<Ident>,
}

#[derive(Default)]
struct Run {
    /// The place that keeps its records.
    place: TokenStream,
    is_optional: bool,
    records: Vec<Ident>,
    /// The backward part of each step, in forward order.
    undo: Vec<TokenStream>,
}

struct Scope {
    label: Label,
    /// For a loop: the code that ends a turn, and the code that ends the loop.
    ends: Option<(TokenStream, TokenStream)>,
}

/// A region that has been printed.
struct Sweeps {
    forward: TokenStream,
    /// An expression for all its records, and the pattern that `backward` expects them in.
    records: TokenStream,
    pattern: TokenStream,
    backward: TokenStream,
}

fn site(register: Register) -> Ident {
    local(&format!("p{register}"), Span::call_site())
}

fn closer(register: Register) -> Ident {
    local(&format!("k{register}"), Span::call_site())
}

/// The variable that learns the type of a call's pullback.
fn watcher(result: Register) -> Ident {
    local(&format!("u{result}"), Span::call_site())
}

/// A list as a balanced tree of pairs.
fn pairs(items: &[Ident]) -> TokenStream {
    match items {
        [] => quote!(()),
        [item] => quote!(#item),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            let (left, right) = (pairs(left), pairs(right));
            quote!((#left, #right))
        }
    }
}

/// A debug build never inlines, since that would only make its stack frames larger.
fn forced_inlining() -> TokenStream {
    crate::names::inlining(true)
}

impl<'f> Printer<'f> {
    fn new(flags: &'f Flags, liveness: Liveness) -> Self {
        let [adjoints, watched, closers] = Default::default();
        let (regions, scopes) = Default::default();
        Printer { flags, liveness, regions, scopes, adjoints, watched, closers, count: 0 }
    }

    fn name(&mut self, stem: &str) -> Ident {
        self.count += 1;
        local(&format!("{stem}{}", self.count), Span::call_site())
    }

    fn region(&mut self) -> &mut Region {
        self.regions.last_mut().expect("steps are printed inside a region")
    }

    fn flag(&self, register: Register) -> TokenStream {
        let sources = self.liveness.sources(register);
        if sources.is_wide {
            return self.flags.any.clone();
        }
        let flags =
            sources.parameters.iter().rev().map(|&index| self.flags.parameters[index].clone());
        flags.reduce(|rest, flag| quote!(__ty::Or<#flag, #rest>)).unwrap_or(quote!(__ty::No))
    }

    fn shadow_or_nil(register: Option<Register>) -> TokenStream {
        register.map_or(code!(Span::call_site() => __cx.nil()), |register| {
            let shadow = shadow(register);
            quote!(#shadow)
        })
    }

    fn adjoint(&mut self, register: Register) -> Ident {
        self.adjoints.insert(register);
        adjoint(register)
    }

    /// The shadow of a register that the step at hand defines.
    fn define(&mut self, register: Register) -> Ident {
        self.region().registers.push(register);
        shadow(register)
    }

    fn undo(&mut self, record: Option<Ident>, code: TokenStream) {
        let run = &mut self.region().open;
        run.records.extend(record.filter(|record| !run.records.contains(record)));
        run.undo.push(code);
    }

    /// Ends the open run. Gives the statement that keeps its records.
    fn seal(&mut self, may_be_skipped: bool) -> TokenStream {
        let name = self.name("r");
        let region = self.region();
        let mut run = std::mem::take(&mut region.open);
        if run.undo.is_empty() {
            return quote!();
        }
        let position = Index::from(region.runs.len());
        run.place =
            region.record.as_ref().map_or(quote!(#name), |record| quote!(#record.#position));
        run.is_optional =
            may_be_skipped || region.depth > 0 || region.has_jumped || region.record.is_some();
        let keep = run.keep();
        region.runs.push(run);
        keep
    }

    /// Prints a region. The adjoints of its `inputs` are left for the caller to declare.
    fn sweeps(&mut self, steps: &[Step], record: Option<Ident>, inputs: &[Register]) -> Sweeps {
        self.regions.push(Region { record, ..Region::default() });
        let (code, last) = (self.steps(steps), self.seal(false));
        let Region { registers, runs, record, .. } = self.regions.pop().unwrap_or_default();
        let names = Vec::from_iter(runs.iter().map(|_| self.name("r")));
        let places = Vec::from_iter(runs.iter().map(|run| &run.place));
        let (head, records) = match &record {
            Some(record) => {
                let blanks = runs.iter().map(|_| quote!(::core::option::Option::None));
                (quote!(let mut #record = (#(#blanks,)*);), quote!(#record))
            }
            None => (runs.iter().map(Run::declaration).collect(), quote!((#(#places,)*))),
        };
        let own = registers
            .into_iter()
            .filter(|own| self.adjoints.contains(own) && !inputs.contains(own));
        let (adjoints, undo) =
            (own.map(adjoint), runs.iter().zip(&names).rev().map(|(run, name)| run.reversed(name)));
        Sweeps {
            forward: quote!(#head #code #last),
            records,
            pattern: quote!((#(#names,)*)),
            backward: quote!(#(let mut #adjoints = __ty::zero();)* #(#undo)*),
        }
    }

    fn body(&mut self, body: &Body, is_erased: bool) -> TokenStream {
        let watched = if is_erased { &[][..] } else { &body.conditional_calls };
        self.watched.extend(watched);
        let watchers = Vec::from_iter(watched.iter().copied().map(watcher));
        let outer = std::mem::take(&mut self.scopes);
        let Sweeps { forward, records, pattern, backward } =
            self.sweeps(&body.steps, None, &[body.result]);
        self.scopes = outer;
        let (span, value, inline) = (Span::call_site(), &body.value, forced_inlining());
        let (result, seed) = (shadow(body.result), adjoint(body.result));
        let shadows = Vec::from_iter(body.incoming.iter().copied().map(shadow));
        let adjoints = Vec::from_iter(body.incoming.iter().copied().map(adjoint));
        let mut pullback = code!(span => __cx.pullback(#result, (#(#shadows,)*),
            #inline move |mut #seed, (#(mut #adjoints,)*), __care| { #backward (#(#adjoints,)*) }));
        if is_erased {
            pullback = code!(span => __cx.erase(#pullback));
        } else if !watchers.is_empty() {
            let calls = pairs(&watchers);
            pullback = code!(span => __cx.erase_if(__ty::probe(&#calls).may_recur(), #pullback));
        }
        quote!(#(let #watchers = __ty::late();)* #forward let #pattern = #records; (#value, #result, (#(#shadows,)*), #pullback))
    }

    fn closure(&mut self, Closure { is_move, parameters, body }: &Closure) -> TokenStream {
        let (span, any) = (Span::call_site(), &self.flags.any);
        let incoming = body.incoming.iter().copied().map(shadow);
        let types = vec![quote!(__ty::Shadow<_, #any, _>); body.incoming.len()];
        let (capture, code) = (is_move.then(|| quote!(move)), self.body(body, false));
        code!(span => #capture |#(#parameters,)* __call| {
            let (#(mut #incoming,)*): (#(#types,)*) = __cx.enter::<#any, _>(__call);
            #code
        })
    }

    fn steps(&mut self, steps: &[Step]) -> TokenStream {
        steps.iter().map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &Step) -> TokenStream {
        match step {
            Step::Plain(code) => code.clone(),
            Step::Declare { register, shape, .. } => {
                let (shadow, flag) = (self.define(*register), self.flag(*register));
                code!(Span::call_site() => let mut #shadow = __cx.constant::<#flag, #shape>();)
            }
            Step::Import { to, from } => {
                let (to, from) = (self.define(*to), shadow(*from));
                quote!(let mut #to = #from;)
            }
            Step::Assign { to, from, span } => self.assign(*to, *from, *span),
            Step::Open { part, whole, selector, writes, span } => {
                self.open(*part, *whole, selector, writes.as_ref(), *span)
            }
            Step::Close { part, whole } => {
                let (site, [part_bar, whole_bar]) =
                    (site(*part), [*part, *whole].map(|own| self.adjoint(own)));
                self.undo(
                    Some(site.clone()),
                    quote!(#part_bar = __ty::Site::unclose(#site, &mut #whole_bar);),
                );
                let closer = if self.closers.contains(part) { closer(*part) } else { site };
                let (part, whole) = (shadow(*part), shadow(*whole));
                quote!(__ty::Close::close(#closer, &mut #whole, #part);)
            }
            Step::Item { item, whole, walk, index } => {
                let [item_bar, whole_bar] = [*item, *whole].map(|own| self.adjoint(own));
                // Only an index that is the turn's own number is bounded by the count of turns.
                let is_turn = index.clone().into_iter().count() == 1;
                let count = if is_turn { code!(Span::call_site() => __count) } else { quote!(0) };
                let turn = quote!(__ty::Turn { number: #index, count: #count });
                self.undo(None, quote!(__ty::unitem(#walk, &mut #whole_bar, #turn, #item_bar);));
                let (item, whole) = (self.define(*item), shadow(*whole));
                quote!(let mut #item = __ty::item(#walk, &#whole, #index);)
            }
            Step::Call(call) => self.call(call),
            Step::Branch { value, head, arms } => self.branch(value, head, arms),
            Step::Loop(repeated) => self.repetition(repeated),
            Step::Table(table) => self.table(table),
            Step::Exit { label, jump } => self.exit(*label, jump),
            Step::Closure { pattern, closure } => {
                let closure = self.closure(closure);
                quote!(let #pattern = #closure;)
            }
        }
    }

    fn assign(&mut self, to: Register, from: Option<Register>, span: Span) -> TokenStream {
        let (record, target) = (self.name("w"), self.adjoint(to));
        let undo = quote!(__ty::unassign(#record, &mut #target));
        let undo = match from.map(|from| self.adjoint(from)) {
            Some(source) => code!(span => let __bar = #undo; __ty::add(&mut #source, __bar);),
            None => quote!(#undo;),
        };
        self.undo(Some(record.clone()), undo);
        let (to, from) = (shadow(to), at(span, Self::shadow_or_nil(from)));
        code!(span => let #record = __cx.assign(&mut #to, #from);)
    }

    fn open(
        &mut self,
        part: Register,
        whole: Register,
        selector: &Selector,
        writes: Option<&Writes>,
        span: Span,
    ) -> TokenStream {
        let (site, [part_bar, whole_bar]) =
            (site(part), [part, whole].map(|own| self.adjoint(own)));
        let known = match selector {
            Selector::Index { turn: Some(turn), .. } => quote!(__ty::Site::at(#site, #turn)),
            _ => quote!(#site),
        };
        self.undo(
            Some(site.clone()),
            quote!(__ty::Site::unopen(#known, &mut #whole_bar, #part_bar);),
        );
        let is_written_item =
            matches!((selector, writes), (Selector::Index { .. }, Some(Writes::Surely)));
        let closer = is_written_item.then(|| closer(part));
        self.closers.extend(is_written_item.then_some(part));
        let (part, whole) = (self.define(part), at(span, Self::shadow_or_nil(Some(whole))));
        let (flag, place) = match writes {
            None => (quote!(__ty::No), quote!(&mut { #whole })),
            Some(Writes::Surely) => (quote!(__ty::Yes), quote!(&mut #whole)),
            Some(Writes::If(flag)) => (flag.clone(), quote!(&mut #whole)),
        };
        let opening = match selector {
            Selector::Key(key) if writes.is_none() => code!(span => __cx.read(#whole, #key)),
            Selector::Key(key) => code!(span => __cx.open(#place, #key, #flag)),
            Selector::Index { base, index, literal, .. } => {
                let (indexing, borrow) = match writes {
                    Some(Writes::Surely) => (quote!(IndexingMut), quote!(__ad_exclusive)),
                    _ => (quote!(Indexing), quote!(__ad_shared)),
                };
                code!(span => __ty::#indexing::open(#base.#borrow(),
                    (__ty::indexer(#whole), #index, #literal, #flag), __cx, #place))
            }
        };
        quote!(let (mut #part, #site, #closer) = #opening;)
    }
}

/// Hidden tokens that errors report at `span`.
fn at(span: Span, tokens: TokenStream) -> TokenStream {
    let moved = |mut token: proc_macro2::TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.into_iter().map(moved).collect()
}

impl Run {
    fn declaration(&self) -> TokenStream {
        let place = &self.place;
        if self.is_optional {
            quote!(let mut #place = ::core::option::Option::None;)
        } else {
            quote!(let #place;)
        }
    }

    fn keep(&self) -> TokenStream {
        let Run { place, records, .. } = self;
        if self.is_optional {
            quote!(#place = ::core::option::Option::Some((#(#records,)*));)
        } else {
            quote!(#place = (#(#records,)*);)
        }
    }

    /// The backward sweep of the run, whose records are in `kept`.
    fn reversed(&self, kept: &Ident) -> TokenStream {
        let (records, undo) = (&self.records, self.undo.iter().rev());
        if self.is_optional {
            quote!(if let ::core::option::Option::Some((#(#records,)*)) = #kept { #(#undo)* })
        } else {
            quote!(let (#(#records,)*) = #kept; #(#undo)*)
        }
    }
}
