//! A clone gets its original's shadow, which is right only if it is an exact copy. The compiler
//! cannot tell a derived `Clone` from one that is written by hand, so the floats are compared.

use super::arithmetic::Operand;
use super::probe::{Probe, answers};
use crate::flag::{No, Yes};
use crate::indices::start_of;
use crate::tangent::Tangent;
use crate::tangent::private::Walker;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::RangeBounds;

/// Compares values of type `T`, if the flag is set.
pub trait CloneCheck<T: ?Sized>: Sized {
    #[track_caller]
    fn check_clone(self, clone: &T, original: &T);
}

impl<T: ?Sized> CloneCheck<T> for No {
    #[inline]
    fn check_clone(self, _: &T, _: &T) {}
}

impl<T: Tangent + ?Sized> CloneCheck<T> for Yes {
    #[inline]
    fn check_clone(self, clone: &T, original: &T) {
        compare(clone, original, false);
    }
}

/// The same for methods such as `to_vec`, where the original may be behind any pointers.
pub trait CopyCheck<Copy: ?Sized, Original: ?Sized>: Sized {
    #[track_caller]
    fn check_copy(self, copy: &Copy, original: &Original);
}

impl<C: ?Sized, O: ?Sized> CopyCheck<C, O> for No {
    #[inline]
    fn check_copy(self, _: &C, _: &O) {}
}

impl<C: Tangent + ?Sized, O: Tangent + ?Sized> CopyCheck<C, O> for Yes {
    #[inline]
    fn check_copy(self, copy: &C, original: &O) {
        compare(copy, original, true);
    }
}

/// Has an iterator compare each clone that it makes, if the flag is set.
pub trait Watch<I> {
    fn watch(self, iterator: &mut I);
}

impl<I> Watch<I> for No {
    #[inline]
    fn watch(self, _: &mut I) {}
}

/// A sequence, or any pointers to one.
pub trait Sliced {
    type Element;
    fn elements(&self) -> &[Self::Element];
}

macro_rules! sliced {
    ($([$($generics:tt)*] $type:ty: $element:ty, |$this:ident| $elements:expr;)*) => {$(
        impl<$($generics)*> Sliced for $type {
            type Element = $element;

            #[inline]
            fn elements(&self) -> &[$element] {
                let $this = self;
                $elements
            }
        }
    )*};
}

sliced! {
    [T] [T]: T, |this| this;
    [T, const N: usize] [T; N]: T, |this| this;
    [T] Vec<T>: T, |this| this;
    [S: Sliced + ?Sized] &S: S::Element, |this| S::elements(this);
    [S: Sliced + ?Sized] &mut S: S::Element, |this| S::elements(this);
    [S: Sliced + ?Sized] Box<S>: S::Element, |this| S::elements(this);
}

/// Looks at a sequence that a call puts clones in, if the flag is set.
pub trait Receives<S: ?Sized>: Sized {
    type Element;

    fn len(self, sequence: &S) -> usize;
    fn from(self, sequence: &S, start: usize) -> &[Self::Element];
    /// The originals, from `first` on, of the clones from `start` on.
    fn within(self, sequence: &S, first: usize, start: usize) -> &[Self::Element] {
        let tail = self.from(sequence, first);
        &tail[..tail.len().saturating_sub(start - first)]
    }
    #[track_caller]
    fn check_repeated(self, sequence: &S, start: usize);
}

impl<S: ?Sized> Receives<S> for No {
    type Element = ();

    #[inline]
    fn len(self, _: &S) -> usize {
        0
    }

    #[inline]
    fn from(self, _: &S, _: usize) -> &[()] {
        &[]
    }

    #[inline]
    fn check_repeated(self, _: &S, _: usize) {}
}

impl<S: Sliced<Element: Tangent> + ?Sized> Receives<S> for Yes {
    type Element = S::Element;

    #[inline]
    fn len(self, sequence: &S) -> usize {
        sequence.elements().len()
    }

    #[inline]
    fn from(self, sequence: &S, start: usize) -> &[S::Element] {
        sequence.elements().get(start..).unwrap_or_default()
    }

    #[inline]
    fn check_repeated(self, sequence: &S, start: usize) {
        check_repeated(Yes, Receives::from(Yes, sequence, start));
    }
}

/// Tells where a range starts, if the flag is set.
pub trait Within<R> {
    fn first(self, range: &R) -> usize;
}

impl<R> Within<R> for No {
    #[inline]
    fn first(self, _: &R) -> usize {
        0
    }
}

impl<R: RangeBounds<usize>> Within<R> for Yes {
    #[inline]
    fn first(self, range: &R) -> usize {
        start_of(range)
    }
}

/// Compares what `concat` has made with its pieces, if the flag is set.
pub trait Joins<Whole, Pieces: ?Sized> {
    #[track_caller]
    fn check_joined(self, whole: &Whole, pieces: &Pieces);
}

impl<W, P: ?Sized> Joins<W, P> for No {
    #[inline]
    fn check_joined(self, _: &W, _: &P) {}
}

impl<T: Tangent, P: Sliced<Element: Sliced<Element = T>> + ?Sized> Joins<Vec<T>, P> for Yes {
    fn check_joined(self, whole: &Vec<T>, pieces: &P) {
        let originals = pieces.elements().iter().flat_map(Sliced::elements);
        for (clone, original) in whole.iter().zip(originals).filter(|_| !T::IS_FLOAT) {
            compare(clone, original, false);
        }
    }
}

answers! { has_pieces:
    0 [P: Sliced<Element: Sliced> + ?Sized] P => Yes;
    1 [T: ?Sized] T => No;
}

answers! { is_sequence:
    0 [T: Operand] T => No;
    1 [T: Sliced + ?Sized] T => Yes;
    2 [T: ?Sized] T => No;
}

#[inline]
#[track_caller]
fn compare<T: Tangent + ?Sized>(clone: &T, original: &(impl Tangent + ?Sized), derefs: bool) {
    assert!(
        fingerprint(clone, derefs) == fingerprint(original, derefs),
        "a clone of `{}` differs from its original, so its derivative is unknown: derive `Clone`, \
         or make the new value in a `#[differentiate]` method",
        std::any::type_name::<T>()
    );
}

/// Checks `vec![item; len]`, whose last element is the original.
#[inline]
#[track_caller]
pub fn check_repeated<T>(flag: impl CloneCheck<T>, items: &[T]) {
    if let [clone, .., original] = items {
        flag.check_clone(clone, original);
    }
}

#[inline]
fn fingerprint(value: &(impl Tangent + ?Sized), derefs: bool) -> u64 {
    let mut walker = Fingerprint { sum: 0, weight: 1, is_in_field: false, derefs };
    value.walk(&mut walker);
    walker.sum
}

/// Floats that are in no field are passed over, since only a library's code has cloned them.
struct Fingerprint {
    sum: u64,
    /// Odd, so that no change of one float cancels.
    weight: u64,
    is_in_field: bool,
    /// Whether it is still on its way through the pointers to a sequence.
    derefs: bool,
}

impl Walker for Fingerprint {
    #[inline]
    fn float(&mut self, value: f64) {
        // The sign goes to a low bit too, where two changes of it do not cancel.
        let bits = value.to_bits() ^ (value.to_bits() >> 32);
        self.sum = self.sum.wrapping_add(bits.wrapping_mul(self.weight));
        self.weight = self.weight.wrapping_add(2);
    }

    #[inline]
    fn field<T: Tangent + ?Sized>(&mut self, _: usize, _: &'static str, value: &T) {
        let was_in_field = std::mem::replace(&mut self.is_in_field, true);
        value.walk(self);
        self.is_in_field = was_in_field;
    }

    #[inline]
    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.derefs = false;
        if self.is_in_field || !T::IS_FLOAT {
            items.for_each(|item| item.walk(self));
        }
    }

    fn entries<'a, K: Hash + Debug + 'a, T: Tangent + 'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    ) {
        self.items(entries.map(|(_, value)| value));
    }

    // Inside the values, both point to the same target.
    fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
        if self.derefs {
            target.walk(self);
        }
    }
}
