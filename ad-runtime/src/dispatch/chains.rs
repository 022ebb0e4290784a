//! Whether a loop means what the consumer of an iterator chain does, which the result's type decides.

use super::probe::{Both, Late, Probe, answers};
use crate::flag::{No, Yes};
use crate::shape::Shaped;
use std::iter::{Sum, empty};
use std::ops::AddAssign;

impl<T> Late<T> {
    pub fn beside<U>(self, _: Late<U>) -> Probe<Both<T, U>> {
        Probe::default()
    }

    pub fn and<U>(self, _: Late<U>) -> Late<(T, U)> {
        Late::default()
    }
}

// The result's type, and the loop's. The second level tells the items' type to a loop that will not run.
answers! { is_collected:
    0 [T] Both<Vec<T>, Vec<T>> => Yes;
    1 [B: FromIterator<T>, T] Both<B, Vec<T>> => No;
    2 [B, V] Both<B, V> => No;
}

// The result's type, and those of the loop's total and items. The third level gives a type to a total that
// is not needed, unless a function's bounds have already suggested one.
answers! { is_summed:
    0 [S: Additive + Sum + AddAssign] Both<S, (S, S)> => Yes;
    1 ['a, S: Additive + Sum<&'a S> + AddAssign<&'a S>] Both<S, (S, &'a S)> => Yes;
    2 [S, I] Both<S, (f64, I)> => No;
    3 [S, V] Both<S, V> => No;
}

/// A type with a flat shape, whose `Sum` adds the items one by one and float by float.
pub trait Additive: Shaped {}

/// The flag of a loop that adds items of the type `I` to an `S`. If it is not set, they may have any type.
pub trait Summing<S, I> {
    fn start() -> S;
    fn add(total: &mut S, item: I);
}

impl<S: Sum<I> + AddAssign<I>, I> Summing<S, I> for Yes {
    #[inline(always)]
    fn start() -> S {
        empty().sum()
    }

    #[inline(always)]
    fn add(total: &mut S, item: I) {
        *total += item;
    }
}

impl<S, I> Summing<S, I> for No {
    fn start() -> S {
        unreachable!()
    }

    fn add(_: &mut S, _: I) {
        unreachable!()
    }
}

#[inline(always)]
pub fn __ad_start_sum<F: Summing<S, I>, S, I>(_: (F, Late<I>)) -> S {
    F::start()
}

#[inline(always)]
pub fn __ad_add<F: Summing<S, I>, S, I>(_: (F, Late<I>), total: &mut S, item: I) {
    F::add(total, item);
}

/// Whether a search has no best item yet. It tells that one's type.
#[inline(always)]
pub fn __ad_is_unset<T>(best: &Option<T>, _: &T) -> bool {
    best.is_none()
}
