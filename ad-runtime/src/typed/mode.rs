//! The type parameter of every derivative: which sweeps run, and on which numbers.

use super::memory::Memory;
use crate::flag::{Flag, No, Yes};
use crate::number::{Dual, Number};
use std::marker::PhantomData;

/// A number that comes apart into its value, which stays in the user's variable, and the rest.
pub trait Split: Number {
    type Tangents: Copy + 'static;
    const NO_TANGENTS: Self::Tangents;
    /// Whether its products can let a zero beat an infinity.
    const IS_GUARDED: bool = true;

    fn join(value: f64, tangents: Self::Tangents) -> Self;
    fn tangents(self) -> Self::Tangents;
}

impl Split for f64 {
    type Tangents = ();
    const NO_TANGENTS: () = ();

    #[inline(always)]
    fn join(value: f64, (): ()) -> f64 {
        value
    }

    #[inline(always)]
    fn tangents(self) {}
}

impl<T: Split, const W: usize> Split for Dual<T, W> {
    type Tangents = (T::Tangents, [T; W]);
    const NO_TANGENTS: Self::Tangents = (T::NO_TANGENTS, [T::ZERO; W]);

    #[inline(always)]
    fn join(value: f64, (lower, lanes): Self::Tangents) -> Self {
        Dual(T::join(value, lower), lanes)
    }

    #[inline(always)]
    fn tangents(self) -> Self::Tangents {
        (self.0.tangents(), self.1)
    }
}

pub trait Mode: Copy + 'static {
    /// A float with its tangents. A cotangent is one too.
    type Number: Split;
    /// Whether a backward sweep follows.
    type Reverse: Flag;
}

pub type Tangents<M> = <<M as Mode>::Number as Split>::Tangents;

/// The forward sweep alone. It records nothing.
#[derive(Clone, Copy)]
pub struct Forward<N>(PhantomData<N>);

/// The forward sweep, and then the backward sweep.
#[derive(Clone, Copy)]
pub struct Reverse<N>(PhantomData<N>);

impl<N: Split> Mode for Forward<N> {
    type Number = N;
    type Reverse = No;
}

impl<N: Split> Mode for Reverse<N> {
    type Number = N;
    type Reverse = Yes;
}

/// Whether a backward sweep guards its products. One that does not is redone if it gives a NaN, so
/// code that meets no infinity does not pay for the guards.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    Hasty,
    Guarded,
}

/// The context of a derivative: its tape and its mode.
#[derive(Clone, Copy)]
pub struct Cx<'t, M> {
    pub(super) tape: &'t Memory<'t>,
    mode: PhantomData<M>,
}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline(always)]
    pub(super) fn new(tape: &'t Memory<'t>) -> Self {
        Cx { tape, mode: PhantomData }
    }
}
