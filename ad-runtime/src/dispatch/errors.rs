//! What generated code raises compile errors with, or keeps from repeating them.

use super::probe::never;
use crate::flag::{Flag, No, Yes};

/// A check's trait is implemented for `bool` alone. These types show no name of ours in the error.
pub trait Verdict {
    type Type;
}

impl Verdict for No {
    type Type = bool;
}

impl Verdict for Yes {
    type Type = ();
}

pub fn verdict<F: Flag, E: Flag>(
    _is_refused: F,
    _is_excused: E,
) -> <F::And<E::Not> as Verdict>::Type
where
    F::And<E::Not>: Verdict,
{
    never()
}

pub fn once<R>(_: impl FnOnce() -> R) {}

pub const fn size_of_result<R>(_: fn() -> R) -> usize {
    size_of::<R>()
}

/// Passes values on. If the length is in error, so are their types.
pub trait Gate {
    type Passed<T>;

    fn pass<T>(values: T) -> Self::Passed<T>;
}

impl Gate for [(); 0] {
    type Passed<T> = T;

    #[inline]
    fn pass<T>(values: T) -> T {
        values
    }
}

/// The flag `has_second_float` of a body that has a gradient.
#[diagnostic::on_unimplemented(
    message = "a gradient needs a body that returns one float, and this returns more",
    label = "only the first would be differentiated",
    note = "pick one with `.0`, or use `jacobian!`; `value_and_gradient!` passes the rest through"
)]
pub trait OneResult {}

#[diagnostic::do_not_recommend]
impl OneResult for No {}

pub fn require_one_result(_: impl OneResult) {}
