//! Function pointers, which carry no derivative.

use super::arithmetic::Operand;
use super::closures::Decision;
use super::probe::{Probe, answers, never};
use crate::flag::{No, Settled};
use crate::tangent::{FunctionPointer, Tangent};

/// Bounds the closure that a derivative takes where its function takes a `Pointer`.
pub trait ForPointer<Pointer> {}

impl<F, Pointer> ForPointer<Pointer> for F {}

/// What a plain call is given in that closure's place. Such a call is dead, or else refused.
pub fn pointer_for<Pointer>(_: &impl ForPointer<Pointer>) -> Pointer {
    never()
}

// Whether it is a pointer that computes something from floats.
answers! { is_pointer_on_floats:
    0 [T: Operand] T => No;
    1 [F: FunctionPointer<Result: Decision>] F => No;
    2 [F: FunctionPointer<Parameters: Tangent<Active: Settled>>] F => <F::Parameters as Tangent>::Active;
    3 [T: ?Sized] T => No;
}
