//! `for` loops. The sequences in an iterator that is written out, as in `a.iter().zip(b)`, are walked
//! side by side, so no item needs a tuple of shadows in memory.

use super::hints::Hint;
use super::places::{Place, Projection};
use super::registers::{Register, sum, typed};
use super::sweeps::{Form, Step, label, log_names, turn_name};
use super::{Emitter, Flow, Value, dead, refusals};
use crate::kind::Kind;
use crate::names::{code, inner_flag};
use crate::tree::{self, Expr, For, Label, Method, Node, Uses};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::rc::Rc;
use syn::Ident;

/// The most nodes in a body whose records may be kept in an array.
const SHORT_BODY: usize = 48;

/// The items of an iterator, as its parts give them.
enum Items {
    Constant(Ident),
    Walked(Box<Walk>),
    Pair(Box<[Items; 2]>),
}

/// An iterable with a shadow.
struct Walk {
    /// The variables for what the runtime calls by these names.
    walk: Ident,
    trail: Ident,
    token: Ident,
    item: Ident,
    /// The `Late`s of the iterable and of an item.
    types: [Ident; 2],
    whole: Register,
    hint: Hint,
    flow: Flow,
    is_shuffled: bool,
    /// The kind of what `copied` makes of an item.
    copied: Option<Kind>,
}

/// An item, in the parts that have shadows of their own.
pub enum Item {
    Whole(Value),
    Pair(Box<[Item; 2]>),
}

impl Item {
    pub fn code(&self) -> TokenStream {
        match self {
            Item::Whole(value) => value.code.clone(),
            Item::Pair(parts) => {
                let [first, second] = parts.each_ref().map(Item::code);
                quote!((#first, #second))
            }
        }
    }
}

impl Items {
    /// What matches an item of the iterator.
    fn pattern(&self) -> TokenStream {
        match self {
            Items::Constant(name) => quote!(#name),
            Items::Walked(walk) => {
                let Walk { token, item, .. } = &**walk;
                quote!((#token, #item))
            }
            Items::Pair(parts) => {
                let [first, second] = parts.each_ref().map(Items::pattern);
                quote!((#first, #second))
            }
        }
    }

    fn walks(&self) -> Vec<&Walk> {
        match self {
            Items::Constant(_) => Vec::new(),
            Items::Walked(walk) => vec![walk],
            Items::Pair(parts) => parts.iter().flat_map(Items::walks).collect(),
        }
    }
}

/// The method, if it is an adapter of `Iterator` that a loop takes apart, with the type that it gives.
pub fn adapter<'e, 'a>(expr: &'e Expr<'a>) -> Option<(&'e Method<'a>, &'static str)> {
    let Node::Method(method) = &expr.node else { return None };
    let ty = match (method.name.to_string().as_str(), method.arguments.len()) {
        ("zip", 1) => "Zip",
        ("enumerate", 0) => "Enumerate",
        ("rev", 0) => "Rev",
        ("skip", 1) => "Skip",
        ("take", 1) => "Take",
        ("step_by", 1) => "StepBy",
        ("copied", 0) if source(&method.receiver).is_some() => "Copied",
        _ => return None,
    };
    let receiver = &method.receiver;
    let is_visible = is_of_slice(receiver)
        || adapter(receiver).is_some()
        || matches!(crate::lower::bare(receiver.source), syn::Expr::Range(_));
    let is_plain =
        method.path.is_none() && method.turbofish.is_none() && expr.uses.exits.is_empty();
    (is_visible && is_plain).then_some((method, ty))
}

/// The method, if it is `iter` or `iter_mut`.
fn source<'e, 'a>(expr: &'e Expr<'a>) -> Option<&'e Method<'a>> {
    let Node::Method(method) = &expr.node else { return None };
    let is_named = method.name == "iter" || method.name == "iter_mut";
    (is_named && method.arguments.is_empty() && method.path.is_none()).then_some(method)
}

/// Whether it is a method by which a slice gives its items or its pieces.
fn is_of_slice(expr: &Expr) -> bool {
    matches!(&expr.node, Node::Method(method) if method.iterates_slice() && method.path.is_none())
}

/// Whether the loop has a turn for each item of the one sequence that it walks.
fn takes_every_item(iterable: &Expr) -> bool {
    adapter(iterable).is_none_or(|(method, ty)| {
        matches!(ty, "Enumerate" | "Rev" | "Copied") && takes_every_item(&method.receiver)
    })
}

/// The number of turns, if the iterable is a range of a few between literals.
pub fn few_turns(iterable: &Expr) -> Option<usize> {
    let syn::Expr::Range(range) = crate::lower::bare(iterable.source) else { return None };
    let number = |end: &Option<Box<syn::Expr>>| super::indices::literal(end.as_deref()?);
    let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
    let turns = number(&range.end)?
        .checked_sub(number(&range.start)?)?
        .checked_add(usize::from(is_closed))?;
    (1..=4).contains(&turns).then_some(turns)
}

impl Emitter<'_> {
    pub(super) fn counted(&mut self, expr: &Expr, counted: &For) -> Value {
        if self.kernel(expr, counted) {
            self.check_copy(expr.source);
            return self.constant(quote!(()));
        }
        self.beside_kernel(expr, counted, |this| {
            this.collecting(counted, |this| match few_turns(&counted.iterable) {
                Some(_) => this.turns(expr, counted),
                None => this.pinning(expr, (counted.label, &counted.body), |this| {
                    this.turns(expr, counted)
                }),
            })
        })
    }

    fn turns(&mut self, expr: &Expr, counted: &For) -> Value {
        let For { label: target, pattern, iterable, body, .. } = counted;
        let span = iterable.span;
        self.note_open(pattern, iterable);
        // The type of an item is learnt in the turn.
        let ((iterator, items), questions) = self.off_agenda(|this| {
            if this.is_active(iterable) {
                return this.iterator(iterable, &expr.uses, false);
            }
            let code = this.as_written(iterable).code;
            (
                code!(span => ::core::iter::IntoIterator::into_iter(#code)),
                Items::Constant(this.name("t", span)),
            )
        });
        let walks = items.walks();
        self.steps.extend(walks.iter().map(|walk| Step::Keep(walk.trail.clone())));
        let unwalked = walks
            .iter()
            .map(|Walk { types: [ty, _], .. }| quote!(__rt::not(#ty.probe().walking().is_walked)));
        let is_eventful = unwalked.reduce(|left, right| quote!(__rt::or(#left, #right)));

        let (is_whole, mark) = (body.uses.exits.is_empty(), self.name("m", span));
        if is_whole {
            self.note_counters(counted);
        }
        let block = self.repeated(&expr.uses.writes, |this| {
            this.conditionally(|this| {
                if is_eventful.is_some() {
                    this.backward(&[&mark], code!(span => #mark.unwind(__cx);));
                }
                this.binding((pattern, this.is_settled(iterable)), |this| {
                    this.resume(questions);
                    let item = this.item(&items, *target, is_whole);
                    this.bind_item(pattern, &item);
                });
                let copies = if is_whole { this.withdraw(pattern, body) } else { Vec::new() };
                let tail = this.turn(body);
                this.deposit(copies);
                tail
            })
        });

        let (name, turn, item) = (label(*target), turn_name(*target), items.pattern());
        let (end, is_eventful) = (self.name("m", span), is_eventful.unwrap_or(inner_flag(false)));
        let (saved_end, undo_end) =
            (end.clone(), (!walks.is_empty()).then(|| code!(span => #end.unwind(__cx);)));
        let (mut open, mut close, mut form) = (quote!(), quote!(), Form::Loop(*target));
        if is_whole {
            let (ty, [log, finished]) = (self.late(span), log_names(*target));
            let keeping = self.keeping(&ty, counted, &walks);
            let learn = dead(&code!(span => #ty.learn(__items.items());));
            let exact = counted.collection.iter().filter(|collection| collection.is_exact);
            let collection = exact.map(|collection| &self.variables[collection.vector].name);
            open = code!(span =>
                #learn
                #(#collection.reserve(::core::iter::Iterator::size_hint(__items.items()).0);)*
                let mut #log = __cx.turns(#keeping, __items.items());
            );
            (close, form) = (quote!(#finished = #log.finish();), Form::Counted(*target));
        }
        // A `match` keeps the iterator's temporaries alive, as `for` does.
        let head = code!(span => let #end = match __cx.paced(#is_eventful, #iterator));
        let template = move |blocks: &[TokenStream]| {
            code!(span => #head {
                mut __items => {
                    #open
                    #name: while let ::core::option::Option::Some((#turn, #mark, #item)) = __items.advance() {
                        #(#blocks)*
                    }
                    #close
                    __items.finish()
                }
            };)
        };
        self.nest(form, vec![block], Rc::new(template));
        if let Some(undo) = undo_end {
            self.backward(&[&saved_end], undo);
        }
        self.constant(quote!(()))
    }

    /// Where the records of a loop that always runs to its end are kept. `ty` is the iterator's.
    fn keeping(
        &mut self,
        ty: &Ident,
        For { iterable, body, .. }: &For,
        walks: &[&Walk],
    ) -> TokenStream {
        let is_small = tree::count(body, |_| true) <= SHORT_BODY;
        if let Some(turns) = few_turns(iterable).filter(|_| is_small) {
            return quote!(__rt::Full::<#turns>);
        }
        if let Some(keeping) = self.keeping_for_length(iterable).filter(|_| is_small) {
            return keeping;
        }
        let arrays = walks.iter().filter(|_| is_small).map(|walk| &walk.types[0]);
        let method = if takes_every_item(iterable) { quote!(full_or) } else { quote!(short_or) };
        let keeping = arrays.fold(
            quote!(#ty.probe().keeping()),
            |otherwise, array| quote!(#array.probe().#method(#otherwise)),
        );
        self.later(&keeping, iterable.span)
    }

    /// Evaluates an iterable, which `later` code follows.
    fn iterator(&mut self, expr: &Expr, later: &Uses, is_shuffled: bool) -> (TokenStream, Items) {
        let Some((method, ty)) = adapter(expr).filter(|_| self.is_active(expr)) else {
            return self.walk(expr, later, is_shuffled);
        };
        let (span, name) = (expr.span, method.name);
        if is_of_slice(&method.receiver) && *method.receiver.kind.peeled() == Kind::Unknown {
            // The user's own iterator may have an inherent method of this name.
            let (ty, source) = (format_ident!("{ty}"), expr.source);
            self.forward(dead(&code!(span => let ::core::iter::#ty { .. } = #source;)));
        }
        let shuffles = is_shuffled || name == "rev" || name == "skip" || name == "step_by";
        let (inner, mut items) = self.iterator(&method.receiver, later, shuffles);
        let mut argument = None;
        match (ty, method.arguments.first(), &mut items) {
            ("Copied", _, Items::Walked(walk)) => {
                walk.copied = Some(expr.kind.item());
                return (inner, items);
            }
            ("Zip", Some(other), _) => {
                let (iterator, others) = self.iterator(other.unstarted(), later, is_shuffled);
                (argument, items) = (Some(iterator), Items::Pair(Box::new([items, others])));
            }
            ("Enumerate", ..) => {
                items = Items::Pair(Box::new([Items::Constant(self.name("t", span)), items]));
            }
            (_, count, _) => argument = count.map(|count| self.observed(count).code),
        }
        let code = code!(span => ::core::iter::Iterator::#name(#inner, #argument));
        (self.bound(self.constant(code), span).code, items)
    }

    fn walk(&mut self, expr: &Expr, later: &Uses, is_shuffled: bool) -> (TokenStream, Items) {
        let (span, item) = (expr.span, self.name("t", expr.span));
        self.is_walked = is_of_slice(expr);
        self.keeps_type = self.is_walked;
        let iterable = self.operand(expr, later);
        self.is_walked = false;
        let iterable = self.bound(iterable, span);
        if expr.kind == Kind::Unknown {
            self.consume(expr, &iterable, iterable.flow.activity);
        }
        let Value { code, shadow, flow } = iterable;
        let Some(whole) = shadow else {
            return (
                code!(span => ::core::iter::IntoIterator::into_iter(#code)),
                Items::Constant(item),
            );
        };
        let (ty, item_type) = (self.type_of(&code, span), self.late(span));
        let is_known =
            quote!(__rt::or(#ty.probe().iteration().known, #ty.probe().walking().is_walked));
        let unknown = self.circuit.gated([flow.activity], [quote!(__rt::not(#is_known))]);
        self.circuit.refuse(unknown, refusals::iteration(span));

        let hint = Hint::known(&expr.kind.item()).unwrap_or_else(|| {
            let probe = quote!(#item_type.probe());
            let shape = self.shape_of(&probe, span);
            Hint::of(self.later(&quote!(__rt::Borrowed(#probe.is_reference(), #shape)), span))
        });
        let is_floats = self.later(&quote!(#ty.probe().walking().element().is_float()), span);
        let [walk, trail, token, items] =
            ["k", "p", "i", "t"].map(|prefix| self.name(prefix, span));
        let (policy, shadow, sum) = (&hint.code, typed(shadow), sum(shadow));
        self.forward(code!(span =>
            let (#walk, #trail) = __cx.walk((#policy, #is_floats), #shadow, __rt::probe(&#code).walking().extent(&#code));
            let #items = __rt::probe(&#code).walking().items(#code, |__iterable| {
                #ty.probe().iteration().start(__iterable, __cx.call([#walk.erased()])).0
            });
        ));
        self.backward(&[&trail], code!(span => #trail.undo(__cx, #sum);));
        let types = [ty, item_type];
        let walk =
            Walk { walk, trail, token, item, types, whole, hint, flow, is_shuffled, copied: None };
        (quote!(#items), Items::Walked(Box::new(walk)))
    }

    /// Finds the shadows of a turn's item. The log of a loop that `is_whole` numbers the turns.
    fn item(&mut self, items: &Items, target: Label, is_whole: bool) -> Item {
        let walk = match items {
            Items::Constant(name) => return Item::Whole(self.constant(name)),
            Items::Pair(parts) => {
                return Item::Pair(Box::new(
                    parts.each_ref().map(|part| self.item(part, target, is_whole)),
                ));
            }
            Items::Walked(walk) => walk,
        };
        let Walk {
            walk,
            trail,
            token,
            item,
            types: [_, ty],
            whole,
            hint,
            flow,
            is_shuffled,
            copied,
        } = &**walk;
        let (span, register) = (item.span(), self.register(hint.form, whole.live));
        let (footprint, shadow, adjoint) =
            (self.name("p", span), register.shadow(), register.adjoint());
        let (is_shuffled, sum) = (inner_flag(*is_shuffled || !is_whole), sum(Some(*whole)));
        let turn = match is_whole {
            true => turn_name(target).into_token_stream(),
            false => quote!(__rt::Turn::of_unknown_count(0)),
        };
        self.steps.push(Step::Dead(code!(span => #ty.learn(&#item);)));
        self.forward(quote!(let (#shadow, #footprint) = #walk.item(#token, #is_shuffled);));
        self.backward(&[&footprint], quote!(#trail.unitem((#footprint, #turn), #sum, #adjoint);));
        let value = Value { code: quote!(#item), shadow: Some(register), flow: *flow };
        Item::Whole(match copied {
            Some(kind) => self.copied(value, kind, span),
            None => value,
        })
    }

    fn copied(&mut self, Value { code, shadow, flow }: Value, kind: &Kind, span: Span) -> Value {
        let mut place =
            Place::of_value(&Value { code: code!(span => (*#code)), shadow, flow }, span);
        place.projections.push(Projection::Pointee(quote!(__rt::Class::Shared)));
        let shadow = self.taken(&place, kind);
        self.bound(Value { code: place.code, shadow, flow }, span)
    }
}
