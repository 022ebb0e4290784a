//! Whether a loop means what the consumer of an iterator chain does, which the result's type decides.

use super::probe::{Both, Late, Probe, answers};
use crate::flag::{No, Yes};
use crate::real::Primitive;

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

// The result's type, and those of the loop's total and items.
answers! { is_summed:
    0 [F: Primitive] Both<F, (F, F)> => Yes;
    1 [F: Primitive] Both<F, (F, &F)> => Yes;
    2 [S, I] Both<S, (f64, I)> => No;
}

/// The flag of a loop that adds items of the type `I` to an `F`.
pub trait Term<I, F> {
    fn float(item: I) -> F;
}

impl<I: std::borrow::Borrow<F>, F: Copy> Term<I, F> for Yes {
    #[inline(always)]
    fn float(item: I) -> F {
        *item.borrow()
    }
}

impl<I, F> Term<I, F> for No {
    fn float(_: I) -> F {
        unreachable!()
    }
}

/// An item as a float, whatever its type is in a loop that will not run.
#[inline(always)]
pub fn __ad_term<Runs: Term<I, F>, I, F>(_: (Runs, Late<I>), _total: &F, item: I) -> F {
    Runs::float(item)
}

/// Whether a search has no best item yet. It tells that one's type.
#[inline(always)]
pub fn __ad_is_unset<T>(best: &Option<T>, _: &T) -> bool {
    best.is_none()
}
