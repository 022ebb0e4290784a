//! Reads and writes a value's active floats as one sequence.

use super::Tangent;
use super::locate::{self, place};
use super::walk::{Walker, WalkerMut};

/// How many active floats a value holds.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn flat_len(value: &(impl Tangent + ?Sized)) -> usize {
    struct Count(usize);
    impl Walker for Count {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn float(&mut self, _: f64) {
            self.0 += 1;
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn floats(&mut self, values: &[f64]) {
            self.0 += values.len();
        }
    }
    let mut count = Count(0);
    value.walk(&mut count);
    count.0
}

pub fn gather(value: &(impl Tangent + ?Sized)) -> Vec<f64> {
    struct Gather(Vec<f64>);
    impl Walker for Gather {
        fn float(&mut self, value: f64) {
            self.0.push(value);
        }
        fn floats(&mut self, values: &[f64]) {
            self.0.extend_from_slice(values);
        }
    }
    let mut gather = Gather(Vec::with_capacity(flat_len(value)));
    value.walk(&mut gather);
    gather.0
}

/// Whether `walk_mut` reaches all of the value's active floats.
pub fn is_writable(value: &(impl Tangent + ?Sized)) -> bool {
    struct FindShared(bool);
    impl Walker for FindShared {
        fn float(&mut self, _: f64) {}
        fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
            self.0 |= flat_len(target) > 0;
        }
    }
    let mut found = FindShared(false);
    value.walk(&mut found);
    !found.0
}

#[track_caller]
pub fn check_writable(method: &str, value: &(impl Tangent + ?Sized)) {
    if !is_writable(value) {
        panic!(
            "`{method}` cannot change the value: {} is behind a `&`, or an `Rc` or `Arc` that is \
             shared; own it, borrow it with `&mut`, or mark the field `#[tangent(skip)]`",
            place(&locate::first_shared(value))
        );
    }
}

pub fn overwrite(value: &mut (impl Tangent + ?Sized), values: &[f64]) {
    value.walk_mut(&mut Combine::<_, false> { rest: values, combine: |_, new| new });
}

pub fn add_scaled(value: &mut (impl Tangent + ?Sized), direction: &[f64], step: f64) {
    value.walk_mut(&mut Combine::<_, true> {
        rest: direction,
        combine: |old, slope| old + step * slope,
    });
}

pub fn scale(value: &mut impl Tangent, factor: f64) {
    struct Scale(f64);
    impl WalkerMut for Scale {
        fn float(&mut self, old: f64) -> f64 {
            old * self.0
        }
    }
    value.walk_mut(&mut Scale(factor));
}

/// Combines each float with the next of a slice, which the caller has checked to be long enough.
struct Combine<'a, F, const RESTORES: bool> {
    rest: &'a [f64],
    combine: F,
}

impl<F: Fn(f64, f64) -> f64, const RESTORES: bool> WalkerMut for Combine<'_, F, RESTORES> {
    const RESTORES_INVARIANTS: bool = RESTORES;

    fn float(&mut self, old: f64) -> f64 {
        let mut value = [old];
        self.floats(&mut value);
        value[0]
    }

    fn floats(&mut self, values: &mut [f64]) {
        let (others, rest) = self.rest.split_at(values.len());
        self.rest = rest;
        for (value, other) in values.iter_mut().zip(others) {
            *value = (self.combine)(*value, *other);
        }
    }
}
