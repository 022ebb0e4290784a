//! Iterator chains whose stages are in plain sight. Each becomes one loop.
//!
//! The user's own iterators give the values, without the `map`s and `filter`s, which move into the
//! loop's body. An item's shadow is found from the number of the turn. The names of the stages only
//! suggest all this: the types of the iterators have to confirm it.

use super::patterns::Parts;
use super::values::{bare, integer, verbatim};
use super::{Differentiator, Target, Value};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Function, Label, Method, Node};
use crate::typed::names::shadow;
use crate::typed::steps::{
    Argument, Bound, Callee, Code, Form, Head, Loop, Receiver, Register, Selector, Step,
};
use crate::vocabulary::{ITERATOR_SOURCES, among};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

pub struct Chain<'e, 'a> {
    /// The variable that has the iterator.
    iterator: Ident,
    items: Items<'e, 'a>,
    /// The variables that `items` needs to find a shadow.
    kept: Vec<Ident>,
    bound: Bound,
}

enum Items<'e, 'a> {
    Constant,
    Each {
        whole: Register,
        walk: Ident,
    },
    /// Slices of `size` items, one every `stride`. `len` is the whole's, if they are borrowed mutably.
    Slices {
        whole: Register,
        size: Ident,
        stride: TokenStream,
        len: Option<Ident>,
    },
    /// The inner turn is `first + turn * step`. Going backwards, the step wraps.
    Spaced {
        inner: Box<Self>,
        first: TokenStream,
        step: TokenStream,
    },
    Zip(Box<Self>, Box<Self>),
    Enumerate(Box<Self>),
    Cloned(Box<Self>),
    Map(Box<Self>, &'e Function<'a>),
    Filter(Box<Self>, &'e Function<'a>),
}

impl Items<'_, '_> {
    /// Whether its turns are those of the iterator, and may be dropped without being missed.
    fn is_regular(&self, has_effects: &impl Fn(&Function) -> bool) -> bool {
        match self {
            Items::Filter(..) => false,
            Items::Map(inner, function) => !has_effects(function) && inner.is_regular(has_effects),
            Items::Cloned(inner) => inner.is_regular(has_effects),
            _ => true,
        }
    }
}

const ADAPTERS: &str = "zip enumerate copied cloned rev skip take step_by map filter";

/// Consumers that give a `bool` or an integer.
const SEARCHES: &str = "any all count position rposition";

fn is_chain(expr: &Expr) -> bool {
    match &expr.node {
        Node::Method(method) => {
            let name = method.name.to_string();
            among(ITERATOR_SOURCES, &name) || among(ADAPTERS, &name) && is_chain(&method.receiver)
        }
        _ => matches!(expr.kind, Kind::Iterator(_)) && !expr.is_place(),
    }
}

/// How many items a range of two literals has.
fn literal_range(source: &syn::Expr) -> Option<usize> {
    let syn::Expr::Range(range) = bare(source) else { return None };
    let [start, end] = [&range.start, &range.end].map(|end| integer(end.as_deref()?));
    let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
    end?.checked_sub(start?)?.checked_add(is_closed.into())
}

type Consume<'c, 'p> = dyn FnMut(&mut Differentiator<'p>, Parts) + 'c;

impl<'p> Differentiator<'p> {
    pub(super) fn chain<'e, 'a>(&mut self, expr: &'e Expr<'a>) -> Chain<'e, 'a> {
        let span = expr.span;
        match &expr.node {
            _ if !self.is_active(expr) => {
                let source = verbatim(expr);
                let chain = self
                    .start(&code!(span => ::core::iter::IntoIterator::into_iter(#source)), span);
                Chain {
                    bound: literal_range(expr.source).map_or(Bound::Unknown, Bound::Literal),
                    ..chain
                }
            }
            Node::Method(method) if is_chain(expr) && among(ADAPTERS, &method.name.to_string()) => {
                self.adapter(method, span)
            }
            Node::Method(method) if is_chain(expr) => self.source(method, span),
            _ => {
                let Value { code, register } = self.value(expr);
                let chain =
                    self.start(&code!(span => ::core::iter::IntoIterator::into_iter(#code)), span);
                self.each_item(chain, register, span)
            }
        }
    }

    fn start<'e, 'a>(&mut self, code: &TokenStream, span: Span) -> Chain<'e, 'a> {
        let iterator = self.temporary(span);
        self.plain(quote!(let #iterator = #code;));
        Chain { iterator, items: Items::Constant, kept: Vec::new(), bound: Bound::Unknown }
    }

    fn each_item<'e, 'a>(
        &mut self,
        chain: Chain<'e, 'a>,
        whole: Option<Register>,
        span: Span,
    ) -> Chain<'e, 'a> {
        let Some(whole) = whole.map(|whole| self.snapshot(whole, span)) else { return chain };
        let (iterator, own) = (&chain.iterator, shadow(whole));
        self.check(&code!(span => __ty::require_walk(#own, __rt::probe_both(&#iterator, &__ty::InOrder).is_foreign());), span);
        let walk = self.walk(whole, &quote!(::core::iter::Iterator::size_hint(&#iterator).0), span);
        Chain {
            kept: vec![walk.clone()],
            bound: Bound::Walk(walk.clone()),
            items: Items::Each { whole, walk },
            ..chain
        }
    }

    pub(super) fn walk(&mut self, whole: Register, len: &TokenStream, span: Span) -> Ident {
        let (walk, whole) = (self.temporary(span), shadow(whole));
        self.plain(code!(span => let #walk = __cx.walk(#whole, #len);));
        walk
    }

    pub(super) fn item(&mut self, whole: Register, walk: &Ident, index: TokenStream) -> Register {
        let item = self.fresh();
        self.steps.push(Step::Item { item, whole, walk: walk.clone(), index });
        item
    }

    fn named(&mut self, value: &TokenStream, span: Span) -> Ident {
        let name = self.temporary(span);
        self.plain(quote!(let #name: ::core::primitive::usize = #value;));
        name
    }

    fn source<'e, 'a>(&mut self, method: &'e Method<'a>, span: Span) -> Chain<'e, 'a> {
        let (name, text) = (method.name, method.name.to_string());
        let is_lending = text.ends_with("_mut");
        let place = if text == "into_iter" && !self.is_target(&method.receiver) {
            self.place(&method.receiver, false)
        } else {
            self.base(&method.receiver, is_lending)
        };
        let whole = match text.as_str() {
            _ if is_lending => self.lend(&place),
            "into_iter" => self.read(&place).register,
            _ => self.read(&place).register.map(|whole| self.select(whole, &["Pointee"], span)),
        };
        let code = &place.code;
        let Some(size) = method.arguments.first().map(|size| self.value(size).code) else {
            let chain = self.start(&quote!(#code.#name()), span);
            return self.each_item(chain, whole, span);
        };
        let size = self.named(&size, span);
        let len = is_lending.then(|| self.named(&code!(span => #code.len()), span));
        let chain = self.start(&quote!(#code.#name(#size)), span);
        let Some(mut whole) = whole else { return chain };
        let (kind, stride) = if text == "windows" {
            (quote!(Windows), quote!(1))
        } else {
            (quote!(Chunks), quote!(#size))
        };
        let (iterator, own) = (&chain.iterator, shadow(whole));
        self.check(&code!(span => __ty::require_walk(#own, __rt::probe_both(&#iterator, &__ty::#kind).is_foreign());), span);
        if !is_lending {
            let all = quote!(__ty::Span { start: 0, end: ::core::primitive::usize::MAX, len: 0 });
            whole = self.open(whole, Selector::Key(all), None, span);
        }
        Chain { items: Items::Slices { whole, size, stride, len }, ..chain }
    }

    fn adapter<'e, 'a>(&mut self, method: &'e Method<'a>, span: Span) -> Chain<'e, 'a> {
        let (Chain { iterator, items, mut kept, bound }, name) =
            (self.chain(&method.receiver), method.name);
        let has_effects = |function: &Function| {
            function.body.uses.changes().iter().any(|&variable| {
                variable < function.first_variable && self.variables[variable].is_mutable
            })
        };
        let (is_regular, inner) = (items.is_regular(&has_effects), Box::new(items));
        let (items, argument) = match (name.to_string().as_str(), &method.arguments[..]) {
            ("map", [Expr { node: Node::Closure { function, .. }, .. }]) => {
                return Chain { iterator, items: Items::Map(inner, function), kept, bound };
            }
            ("filter", [Expr { node: Node::Closure { function, .. }, .. }]) => {
                return Chain { iterator, items: Items::Filter(inner, function), kept, bound };
            }
            ("copied" | "cloned", []) => {
                return Chain { iterator, items: Items::Cloned(inner), kept, bound };
            }
            ("enumerate", []) if is_regular => (Items::Enumerate(inner), None),
            ("zip", [other]) if is_regular => {
                let other = self.chain(other);
                if !other.items.is_regular(&|_| false) {
                    self.refuse(span, "`zip` with a `filter`");
                }
                kept.extend(other.kept);
                let second = other.iterator;
                (Items::Zip(inner, Box::new(other.items)), Some(quote!(#second)))
            }
            ("rev", []) if is_regular => {
                let last = quote!(::core::iter::ExactSizeIterator::len(&#iterator).wrapping_sub(1));
                let last = self.named(&last, span);
                kept.push(last.clone());
                (
                    Items::Spaced {
                        inner,
                        first: quote!(#last),
                        step: quote!(::core::primitive::usize::MAX),
                    },
                    None,
                )
            }
            (stage @ ("skip" | "take" | "step_by"), [count]) if is_regular => {
                let count = self.value(count).code;
                let count = self.named(&count, span);
                kept.extend((stage != "take").then(|| count.clone()));
                let items = match stage {
                    "skip" => Items::Spaced { inner, first: quote!(#count), step: quote!(1) },
                    "step_by" => Items::Spaced { inner, first: quote!(0), step: quote!(#count) },
                    _ => *inner,
                };
                (items, Some(quote!(#count)))
            }
            _ => {
                self.refuse(span, &format!("`{name}` at this place in a chain"));
                (Items::Constant, None)
            }
        };
        let argument = argument.into_iter();
        let iterator = self
            .start(&code!(span => ::core::iter::Iterator::#name(#iterator #(, #argument)*)), span)
            .iterator;
        Chain { iterator, items, kept, bound }
    }

    /// Gives `consume` the item that `items` makes of the iterator's `value` in this `turn`.
    fn deliver(
        &mut self,
        items: &Items,
        value: Ident,
        turn: TokenStream,
        consume: &mut Consume<'_, 'p>,
    ) {
        let span = value.span();
        let one = |register| Parts::One(Value { code: quote!(#value), register });
        match items {
            Items::Constant => consume(self, one(None)),
            Items::Each { whole, walk } => {
                let item = self.item(*whole, walk, turn);
                consume(self, one(Some(item)));
            }
            Items::Slices { whole, size, stride, len } => {
                let count = len.as_ref().map_or(quote!(0), |len| quote!(#len));
                let start = quote!(#turn * #stride);
                let key = quote!(__ty::Lend(__ty::Span { start: #start, end: #size.saturating_add(#start), len: #count }));
                let slice = self.open(*whole, Selector::Key(key), None, span);
                consume(self, one(Some(slice)));
            }
            Items::Spaced { inner, first, step } => {
                self.deliver(
                    inner,
                    value,
                    quote!(#turn.wrapping_mul(#step).wrapping_add(#first)),
                    consume,
                );
            }
            Items::Zip(left, right) => {
                let (first, second) = (self.temporary(span), self.temporary(span));
                self.plain(quote!(let (#first, #second) = #value;));
                self.deliver(left, first, turn.clone(), &mut |this, first| {
                    let mut first = Some(first);
                    this.deliver(right, second.clone(), turn.clone(), &mut |this, second| {
                        consume(
                            this,
                            Parts::Tuple(first.take().into_iter().chain([second]).collect()),
                        );
                    });
                });
            }
            Items::Enumerate(inner) => {
                let (count, item) = (self.temporary(span), self.temporary(span));
                self.plain(quote!(let (#count, #item) = #value;));
                self.deliver(inner, item, turn, &mut |this, item| {
                    consume(this, Parts::Tuple(vec![Parts::One(Value::constant(&count)), item]));
                });
            }
            Items::Cloned(inner) => self.deliver(inner, value, turn, &mut |this, item| {
                let Value { code, register } = this.joined(item, span);
                let register = register.map(|whole| this.select(whole, &["Cloned"], span));
                let copy = this.bound(
                    Value { code: quote!(::core::clone::Clone::clone(#code)), register },
                    span,
                );
                consume(this, Parts::One(copy));
            }),
            Items::Map(inner, function) => self.deliver(inner, value, turn, &mut |this, item| {
                let mapped = this.inlined(function, vec![item]);
                consume(this, Parts::One(mapped));
            }),
            Items::Filter(inner, function) => {
                self.deliver(inner, value, turn, &mut |this, item| {
                    let item = this.joined(item, span);
                    let (item, borrowed) = (item.clone(), item.code);
                    let reference = Value { code: quote!(&#borrowed), register: item.register };
                    let test = this.inlined(function, vec![Parts::One(reference)]).code;
                    this.join(None, Head::If(test), &Kind::Inert, span, |this| {
                        let body = |this: &mut Self| {
                            consume(this, Parts::One(item));
                            Value::constant(quote!())
                        };
                        vec![this.conditional_arm(body, span)]
                    });
                })
            }
        }
    }

    pub(super) fn for_each(
        &mut self,
        chain: Chain,
        label: Option<Label>,
        exits: Vec<Label>,
        span: Span,
        consume: &mut Consume<'_, 'p>,
    ) {
        let [value, turn, item]: [Ident; 3] = std::array::from_fn(|_| self.temporary(span));
        // Lowering counts its labels upwards from one.
        let label = label.unwrap_or_else(|| Label::MAX - self.fresh());
        self.targets.push(Target { label: Some(label), result: None });
        let turns =
            |this: &mut Self| this.deliver(&chain.items, item.clone(), quote!(#turn), consume);
        let (body, ()) = self.conditional(|this| this.nested(turns));
        self.targets.pop();
        let items = Some((item, chain.iterator));
        self.steps.push(Step::Loop(Loop {
            value,
            label,
            items,
            turn,
            bound: chain.bound,
            kept: chain.kept,
            body,
            exits,
        }));
    }

    /// A method that ends a chain.
    pub(super) fn consumer(&mut self, expr: &Expr, method: &Method) -> Option<Value> {
        let (span, name) = (expr.span, method.name.to_string());
        is_chain(&method.receiver).then_some(())?;
        Some(match (name.as_str(), &method.arguments[..]) {
            ("collect", []) => self.collect(method, span),
            ("sum", []) => self.total(method, "Add", quote!(+=), -0.0, span),
            ("product", []) => self.total(method, "Mul", quote!(*=), 1.0, span),
            ("fold", [first, Expr { node: Node::Closure { function, .. }, .. }]) => {
                self.fold(method, first, function, span)
            }
            ("for_each", [Expr { node: Node::Closure { function, .. }, .. }]) => {
                let chain = self.chain(&method.receiver);
                self.for_each(chain, None, Vec::new(), span, &mut |this, item| {
                    _ = this.inlined(function, vec![item])
                });
                Value::constant(quote!(()))
            }
            _ if among(SEARCHES, &name)
                && !expr.uses.changes().iter().any(|&variable| {
                    self.states.contains_key(&variable) && self.may_change(variable)
                }) =>
            {
                let found = self.bound(Value::constant(verbatim(expr)), span);
                let code = &found.code;
                self.check(
                    &code!(span => __ty::require_inert(__ty::probe(&#code).is_inert());),
                    span,
                );
                found
            }
            _ => self.refuse(span, &format!("`{name}` on an iterator")),
        })
    }

    fn collect(&mut self, method: &Method, span: Span) -> Value {
        let (chain, vector) = (self.chain(&method.receiver), self.temporary(span));
        let iterator = &chain.iterator;
        let expected = if chain.items.is_regular(&|_| false) {
            quote!(::core::iter::Iterator::size_hint(&#iterator).0)
        } else {
            quote!(0)
        };
        self.plain(code!(span => let mut #vector = ::std::vec::Vec::with_capacity(#expected);));
        let register = self.declare(quote!(_), false);
        self.for_each(chain, None, Vec::new(), span, &mut |this, item| {
            let item = this.joined(item, span);
            let code = &item.code;
            this.check(&code!(span => #vector.push(#code);), span);
            this.pin(register, &vector, span);
            let receiver = Argument {
                code: Code::Plain(quote!(#vector)),
                register: Some(register),
                is_updated: true,
            };
            let name = format_ident!("push", span = span);
            let callee = Callee::Method { name, turbofish: None, receiver: Receiver::Known };
            this.finish_call(callee, vec![receiver, item.into()], false, span);
        });
        let ty = method.turbofish.into_iter().map(|turbofish| &turbofish.args);
        let value = self.temporary(span);
        self.plain(code!(span => let mut #value #(: #ty)* = ::core::iter::FromIterator::from_iter(#vector);));
        // No other collection than a `Vec` has a shape that active items fit.
        let to = self.declare_like(&value, &Kind::Unknown, false, span);
        self.steps.push(Step::Assign { to, from: Some(register), span });
        Value { code: quote!(#value), register: Some(to) }
    }

    /// A sum or a product of floats.
    fn total(
        &mut self,
        method: &Method,
        name: &'static str,
        token: TokenStream,
        start: f64,
        span: Span,
    ) -> Value {
        let (chain, total) = (self.chain(&method.receiver), self.temporary(span));
        let ty = method.turbofish.into_iter().map(|turbofish| &turbofish.args);
        self.plain(code!(span => let mut #total #(: #ty)* = __rt::__ad_float(#start);));
        let register = Some(self.declare(quote!(__ty::Float), false));
        self.for_each(chain, None, Vec::new(), span, &mut |this, item| {
            let term = this.joined(item, span).into();
            let sum = Argument { code: Code::Plain(quote!(#total)), register, is_updated: true };
            let callee = Callee::Operator {
                name,
                token: token.clone(),
                form: Form::Compound,
                on_floats: true,
            };
            this.finish_call(callee, vec![sum, term], false, span);
        });
        Value { code: quote!(#total), register }
    }

    fn fold(&mut self, method: &Method, first: &Expr, function: &Function, span: Span) -> Value {
        let (chain, start) = (self.chain(&method.receiver), self.value(first));
        let Value { code, register: from } = self.bound(start, span);
        let to = self.declare_like(&code, &first.kind, false, span);
        self.steps.push(Step::Assign { to, from, span });
        self.changing.insert(to);
        let state = Value { code: code.clone(), register: Some(to) };
        self.for_each(chain, None, Vec::new(), span, &mut |this, item| {
            let Value { code: next, register: from } =
                this.inlined(function, vec![Parts::One(state.clone()), item]);
            this.plain(quote!(#code = #next;));
            this.steps.push(Step::Assign { to, from, span });
        });
        state
    }
}
