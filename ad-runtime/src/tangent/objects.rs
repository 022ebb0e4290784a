//! The `Tangent` of `dyn Trait`. A walker is generic and so cannot pass through a vtable. Instead the
//! value describes itself as `Parts`, which are walked in its place and also serve as its tangent.

use super::Tangent;
use super::walk::{AnyMap, Walker, WalkerMut};
use crate::dispatch::Probe;
use crate::flag::Yes;
use crate::structure::Carrier;
use std::any::type_name;
use std::fmt::Debug;

/// The tangent of a trait object: what the value behind it shows a walker.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parts(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Float(f64),
    Floats(Vec<f64>),
    Fields(usize, bool),
    /// A field that is a float, which some walkers treat apart.
    FloatField(usize, &'static str, f64),
    Field(usize, &'static str, Parts),
    Variant(&'static str),
    Rows(usize),
    Constrained,
    Items(Vec<Parts>),
    /// Items, and the slot of each.
    Spaced(Vec<Parts>, Vec<usize>),
    Exclusive(Parts),
    Shared(Parts),
}

impl Parts {
    pub fn of(value: &(impl Tangent + ?Sized)) -> Parts {
        let mut parts = Parts::default();
        value.walk(&mut parts);
        parts
    }
}

impl Walker for Parts {
    fn float(&mut self, value: f64) {
        self.0.push(Part::Float(value));
    }

    fn floats(&mut self, values: &[f64]) {
        self.0.push(Part::Floats(values.to_vec()));
    }

    fn fields(&mut self, count: usize, are_floats: bool) {
        self.0.push(Part::Fields(count, are_floats));
    }

    fn field<T: Tangent + ?Sized>(&mut self, index: usize, name: &'static str, value: &T) {
        let parts = Parts::of(value);
        self.0.push(match parts.0[..] {
            [Part::Float(value)] if T::IS_FLOAT => Part::FloatField(index, name, value),
            _ => Part::Field(index, name, parts),
        });
    }

    fn variant(&mut self, name: &'static str) {
        self.0.push(Part::Variant(name));
    }

    fn rows(&mut self, count: usize) {
        self.0.push(Part::Rows(count));
    }

    fn constrained(&mut self) {
        self.0.push(Part::Constrained);
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.0.push(Part::Items(items.map(Parts::of).collect()));
    }

    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        let slots = (0..items.len()).map(slot).collect();
        self.0.push(Part::Spaced(items.map(Parts::of).collect(), slots));
    }

    fn map<'a, C: AnyMap<Key: Debug, Value: Tangent>>(
        &mut self,
        _: &'a C,
        _: impl ExactSizeIterator<Item = (&'a C::Key, &'a C::Value)>,
    ) {
        panic!(
            "a map of floats behind a `dyn` has no tangent: use a `Vec`, or `#[tangent(skip)]` on \
             the `{}`",
            type_name::<C>()
        );
    }

    fn exclusive<T: Tangent + ?Sized>(&mut self, target: &T) {
        self.0.push(Part::Exclusive(Parts::of(target)));
    }

    fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
        self.0.push(Part::Shared(Parts::of(target)));
    }
}

impl Tangent for Parts {
    type Tangent = Parts;
    type Active = Yes;

    /// A tangent owns its floats, side by side.
    fn zero_tangent(&self) -> Parts {
        let zero = |part: &Part| match part {
            Part::Float(_) => vec![Part::Float(0.0)],
            Part::Floats(values) => vec![Part::Floats(vec![0.0; values.len()])],
            Part::FloatField(index, name, _) => vec![Part::FloatField(*index, name, 0.0)],
            Part::Field(index, name, parts) => {
                vec![Part::Field(*index, name, parts.zero_tangent())]
            }
            Part::Items(items) | Part::Spaced(items, _) => vec![Part::Items(items.zero_tangent())],
            Part::Exclusive(parts) | Part::Shared(parts) => parts.zero_tangent().0,
            Part::Constrained => Vec::new(),
            Part::Fields(..) | Part::Variant(_) | Part::Rows(_) => vec![part.clone()],
        };
        Parts(self.0.iter().flat_map(zero).collect())
    }

    fn walk(&self, walker: &mut impl Walker) {
        for part in &self.0 {
            match part {
                Part::Float(value) => walker.float(*value),
                Part::Floats(values) => walker.floats(values),
                Part::Fields(count, are_floats) => walker.fields(*count, *are_floats),
                Part::FloatField(index, name, value) => walker.field(*index, name, value),
                Part::Field(index, name, parts) => walker.field(*index, name, parts),
                Part::Variant(name) => walker.variant(name),
                Part::Rows(count) => walker.rows(*count),
                Part::Constrained => walker.constrained(),
                Part::Items(items) => walker.items(items.iter()),
                Part::Spaced(items, slots) => walker.spaced(items.iter(), |index| slots[index]),
                Part::Exclusive(parts) => walker.exclusive(parts),
                Part::Shared(parts) => walker.shared(parts),
            }
        }
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        for part in &mut self.0 {
            match part {
                Part::Float(value) | Part::FloatField(_, _, value) => *value = walker.float(*value),
                Part::Floats(values) => walker.floats(values),
                Part::Field(_, _, parts) | Part::Exclusive(parts) | Part::Shared(parts) => {
                    parts.walk_mut(walker);
                }
                Part::Items(items) | Part::Spaced(items, _) => items.walk_mut(walker),
                Part::Fields(..) | Part::Variant(_) | Part::Rows(_) | Part::Constrained => {}
            }
        }
    }
}

/// A `WalkerMut` on its way through a vtable.
pub struct Rewriter<'w> {
    float: &'w mut dyn FnMut(f64) -> f64,
    restores_invariants: bool,
}

/// Hands the walker to a trait object's `rewrite`.
pub fn rewrite_object<W: WalkerMut>(walker: &mut W, rewrite: impl FnOnce(Rewriter<'_>)) {
    let float = &mut |old| walker.float(old);
    rewrite(Rewriter { float, restores_invariants: W::RESTORES_INVARIANTS });
}

struct Arrived<'w, const RESTORES: bool>(&'w mut dyn FnMut(f64) -> f64);

impl<const RESTORES: bool> WalkerMut for Arrived<'_, RESTORES> {
    const RESTORES_INVARIANTS: bool = RESTORES;

    fn float(&mut self, old: f64) -> f64 {
        self.0(old)
    }
}

// What an annotated trait's impl does with its `self`.
impl<T: Tangent + ?Sized> Probe<T> {
    pub fn parts(&self, value: &T) -> Parts {
        Parts::of(value)
    }

    pub fn rewrite(&self, value: &mut T, rewriter: Rewriter<'_>) {
        match rewriter.restores_invariants {
            true => value.walk_mut(&mut Arrived::<true>(rewriter.float)),
            false => value.walk_mut(&mut Arrived::<false>(rewriter.float)),
        }
    }
}

impl<T: Carrier + ?Sized> Probe<T, 1> {
    pub fn parts(&self, _: &T) -> Parts {
        unbounded::<T>()
    }
}

/// A type without a `Tangent` is a constant.
impl<T: ?Sized> Probe<T, 2> {
    pub fn parts(&self, _: &T) -> Parts {
        Parts::default()
    }

    pub fn rewrite(&self, _: &mut T, _: Rewriter<'_>) {}
}

/// For a type that may hold floats, where an impl's bounds do not prove that it has a `Tangent`.
pub fn unbounded<T: ?Sized>() -> Parts {
    panic!(
        "`{}` has no tangent behind a `dyn`: bound the type parameters of its impl by `Tangent`",
        type_name::<T>()
    )
}
