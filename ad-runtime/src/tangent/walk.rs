//! Visitors over a value's active floats. A value and its tangent show a walker the same things,
//! apart from `exclusive` and `shared`, and that a sequence of pointers to `f64` shows `items`
//! where its tangent shows `floats`.

use super::Tangent;
use super::activity::is_active;
use std::fmt::Debug;
use std::hash::Hash;

/// A `HashMap` or a `BTreeMap`.
pub trait AnyMap {
    type Key: Hash;
    type Value;
    /// Whether it is a `HashMap`, whose entries move only when it grows.
    const IS_HASHED: bool;

    /// Its entries, in the order of its own iterators.
    fn listed(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Value)>;
}

/// Reads a value. Inactive and skipped parts are not shown.
pub trait Walker: Sized {
    /// One active float.
    fn float(&mut self, value: f64);

    /// May come before the fields of a struct or tuple, with skipped and inactive ones counted.
    #[inline]
    fn fields(&mut self, _count: usize, _are_floats: bool) {}

    /// A field of a struct, tuple or variant, whose `Field::INDEX` is `index`.
    #[inline]
    fn field<T: Tangent + ?Sized>(&mut self, _index: usize, _name: &'static str, value: &T) {
        value.walk(self);
    }

    /// Comes before the fields of an enum, an `Option` or a `Result`.
    fn variant(&mut self, _name: &'static str) {}

    /// A whole sequence of anything but `f64`s that lie in a slice.
    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        items.for_each(|item| item.walk(self));
    }

    /// Comes before the floats of a value that `move_along` normalises.
    fn constrained(&mut self) {}

    /// Comes before the entries of a matrix.
    fn rows(&mut self, _count: usize) {}

    /// A whole sequence whose items lie apart, each in the `slot` of its index.
    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        _slot: impl Fn(usize) -> usize,
    ) {
        self.items(items);
    }

    /// A whole slice, array or `Vec` of `f64`s.
    fn floats(&mut self, values: &[f64]) {
        self.items(values.iter());
    }

    /// A whole map, beside its entries sorted by key.
    fn map<'a, C: AnyMap<Key: Debug, Value: Tangent>>(
        &mut self,
        _map: &'a C,
        sorted: impl ExactSizeIterator<Item = (&'a C::Key, &'a C::Value)>,
    ) {
        self.entries(sorted);
    }

    /// The entries of a map, sorted by key.
    fn entries<'a, K: Hash + Debug + 'a, T: Tangent + 'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    ) {
        entries.for_each(|(_, value)| value.walk(self));
    }

    /// What a `&mut` points to.
    fn exclusive<T: Tangent + ?Sized>(&mut self, target: &T) {
        target.walk(self);
    }

    /// What a `&`, or an `Rc` or `Arc` with other handles, points to: `walk_mut` cannot reach it.
    /// A sole owner shows its target directly.
    #[inline]
    fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
        target.walk(self);
    }
}

/// Changes a value's active floats.
pub trait WalkerMut {
    /// Whether a type with an invariant, such as unit length, should restore it after the walk.
    const RESTORES_INVARIANTS: bool = false;

    /// The new value of the next float.
    fn float(&mut self, old: f64) -> f64;

    /// The next floats, in place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn floats(&mut self, values: &mut [f64]) {
        for value in values {
            *value = self.float(*value);
        }
    }
}

#[inline]
pub const fn is_float<T: Tangent + ?Sized>(_: &T) -> bool {
    T::IS_FLOAT
}

/// Shows the walker a field, unless it is inactive.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn walk_field<T: Tangent + ?Sized>(
    walker: &mut impl Walker,
    index: usize,
    name: &'static str,
    value: &T,
) {
    if is_active::<T>() {
        walker.field(index, name, value);
    }
}
