//! The iterators of a kernel: what each gives on a turn, in terms of the turn's number.

use super::indices::{ends, is_pure};
use super::plan::{Id, Op};
use super::presumptions::{Presumption, may_be_sequence};
use super::recognise::{Local, Recogniser, Slice};
use crate::kind::Kind;
use crate::lower::bare;
use crate::tree::{Expr, Method, Node};
use quote::quote;

pub enum Items {
    /// The integers from this one on.
    Counting(Id),
    Elements(Slice),
    /// Parts of at most `size` elements, which start `step` apart.
    Pieces {
        whole: Slice,
        size: Id,
        step: Id,
    },
    Pair(Box<Items>, Box<Items>),
    /// The items of another iterator, in another order.
    Reordered(Box<Items>, Order),
    Inactive,
}

/// Which of an iterator's items each turn gets.
#[derive(Clone, Copy)]
pub enum Order {
    Skipping(Id),
    Stepping(Id),
    /// Backwards, from the item with this number.
    DownFrom(Id),
}

impl Items {
    /// Whether they are those of a range, perhaps enumerated.
    fn counts(&self) -> bool {
        match self {
            Items::Counting(_) => true,
            Items::Pair(left, right) => left.counts() && right.counts(),
            Items::Reordered(inner, _) => inner.counts(),
            _ => false,
        }
    }
}

pub struct Course {
    pub items: Items,
    /// `None` if only the iterator knows.
    pub len: Option<Id>,
}

fn is_temporary(expr: &Expr) -> bool {
    match &expr.node {
        Node::Borrow { place: base, .. }
        | Node::Field(base, _)
        | Node::Index(base, _)
        | Node::Deref(base) => is_temporary(base),
        node => !matches!(node, Node::Variable(_)),
    }
}

impl<'e> Recogniser<'e, '_> {
    pub fn course(&mut self, iterable: &'e Expr<'e>) -> Option<Course> {
        match &iterable.node {
            Node::Observe(limits, _) if let syn::Expr::Range(range) = bare(iterable.source) => {
                let is_bounded = range.start.is_some() && range.end.is_some();
                (is_bounded && !self.emitter.is_active(iterable))
                    .then(|| self.range(iterable, limits))?
            }
            Node::Method(method) if self.plan.is_presumed && method.path.is_some() => None,
            Node::Method(method) if method.iterates_slice() => {
                self.presume(Presumption::SliceMethod(method));
                self.source(method)
            }
            Node::Method(method) => {
                let is_open =
                    self.plan.is_presumed && matches!(method.receiver.node, Node::Method(_));
                (is_open || matches!(method.receiver.kind, Kind::Iterator(_)))
                    .then(|| self.adapter(method))?
            }
            _ => self.elements(iterable, &iterable.kind),
        }
    }

    fn range(&mut self, range: &'e Expr<'e>, limits: &'e [Expr<'e>]) -> Option<Course> {
        let start = self.integer(limits.first()?)?;
        // A start such as `usize::MAX`, which stands for none, would count as negative.
        let is_small =
            self.is_length(start) || !matches!(self.plan.nodes[start].op, Op::Integer(_));
        let end = ends(range)
            .and_then(|ends| ends.1)
            .filter(|_| is_small)
            .and_then(|end| self.integer(end));
        Some(Course {
            items: Items::Counting(start),
            len: end.map(|end| self.calculate("beyond", end, start)),
        })
    }

    fn source(&mut self, method: &'e Method<'e>) -> Option<Course> {
        let name = method.name.to_string();
        let held_as = Kind::Unknown.borrowed(name.ends_with("_mut"));
        let Some(size) = method.arguments.first() else {
            return self.elements(&method.receiver, &held_as);
        };
        let whole = self
            .emitter
            .is_active(&method.receiver)
            .then(|| self.held(&method.receiver, &held_as))??;
        let size = self.integer(size)?;
        let step = if name == "windows" { self.count(quote!(1)) } else { size };
        Some(Course { items: Items::Pieces { whole, size, step }, len: None })
    }

    fn adapter(&mut self, method: &'e Method<'e>) -> Option<Course> {
        let Course { items, len } = self.course(&method.receiver)?;
        let pair = |left, right| Items::Pair(Box::new(left), Box::new(right));
        Some(match (method.name.to_string().as_str(), method.arguments.as_slice()) {
            ("copied" | "cloned", []) => Course { items, len },
            ("enumerate", []) => Course { items: pair(Items::Counting(self.zero()), items), len },
            ("take", [count]) if is_pure(count) => Course { items, len: None },
            (name @ ("skip" | "step_by"), [count]) => {
                let order = if name == "skip" { Order::Skipping } else { Order::Stepping };
                Course {
                    items: Items::Reordered(Box::new(items), order(self.integer(count)?)),
                    len: None,
                }
            }
            ("rev", []) => {
                let len = len.or_else(|| self.size_of_range(&method.receiver))?;
                let one = self.count(quote!(1));
                let last = self.calculate("minus", len, one);
                Course {
                    items: Items::Reordered(Box::new(items), Order::DownFrom(last)),
                    len: Some(len),
                }
            }
            ("zip", [other]) => {
                let other = self.course(other.unstarted())?;
                // An end such as `usize::MAX`, which stands for no limit, would count as negative.
                let lens = len.zip(other.len).filter(|_| !items.counts() && !other.items.counts());
                let len = lens.map(|(left, right)| self.calculate("least", left, right));
                Course { items: pair(items, other.items), len }
            }
            _ => return None,
        })
    }

    fn size_of_range(&mut self, range: &Expr) -> Option<Id> {
        let (Node::Observe(limits, _), source) = (&range.node, range.source) else { return None };
        let size = quote!(::core::iter::Iterator::size_hint(&(#source)).0);
        limits.iter().all(is_pure).then(|| self.define(Op::Integer(size), false))
    }

    fn elements(&mut self, sequence: &'e Expr<'e>, held_as: &Kind) -> Option<Course> {
        let is_active = self.emitter.is_active(sequence);
        let slice =
            (is_active || self.levels.len() > 1).then(|| self.held(sequence, held_as)).flatten();
        match slice {
            Some(slice) => Some(Course { items: Items::Elements(slice), len: Some(slice.len) }),
            // The iterator gets a `let` of its own, which a temporary would not outlast.
            None if is_active || is_temporary(sequence) => None,
            None => {
                if sequence.kind.element().is_none() {
                    self.presume(Presumption::Of(sequence, "knows_length"))
                        .filter(|()| may_be_sequence(&sequence.kind))?;
                }
                Some(Course { items: Items::Inactive, len: None })
            }
        }
    }

    pub fn item(&mut self, items: &Items, turn: Id) -> Local {
        match *items {
            Items::Counting(start) => Local::Integer(self.calculate("plus", start, turn)),
            Items::Elements(slice) => Local::Element(self.access(slice, turn)),
            Items::Pieces { whole, size, step } => {
                let offset = self.calculate("times", turn, step);
                let (start, rest) = (
                    self.calculate("plus", whole.start, offset),
                    self.calculate("beyond", whole.len, offset),
                );
                Local::Slice(Slice {
                    root: whole.root,
                    start,
                    len: self.calculate("least", size, rest),
                })
            }
            Items::Pair(ref left, ref right) => {
                Local::Tuple(vec![self.item(left, turn), self.item(right, turn)])
            }
            Items::Reordered(ref inner, order) => {
                let turn = match order {
                    Order::Skipping(count) => self.calculate("plus", turn, count),
                    Order::Stepping(step) => self.calculate("times", turn, step),
                    Order::DownFrom(last) => self.calculate("minus", last, turn),
                };
                self.item(inner, turn)
            }
            Items::Inactive => Local::Inactive,
        }
    }
}
