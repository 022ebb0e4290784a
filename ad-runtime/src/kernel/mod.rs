//! What the code of a kernel calls. A kernel is a nest of loops over floats.

mod extremum;
mod lanes;
pub mod position;
pub mod presumed;
mod values;

pub use extremum::{Winners, not_a_number};
pub use lanes::{Lane, Lanes, chunk, recede};

use crate::dispatch::Operand;
use crate::flag::{Flag, Kept};
use crate::mode::{Jet, Mode};
use crate::number::{Rule, linearise};
use crate::order::Order;
use crate::shadow::{Cx, Shadow};

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub fn jet(self, value: &impl Operand, shadow: Shadow<'t, M>) -> Jet<M> {
        M::Order::join(value.number(), shadow.tail)
    }

    #[inline]
    pub fn shadow_of(self, jet: Jet<M>) -> Shadow<'t, M> {
        Shadow::of(jet)
    }

    /// Keeps a jet for the backward sweep, if the flag says that it will be read.
    #[inline]
    pub fn keep<F: Flag>(self, jet: Jet<M>) -> Kept<F, M::Bar> {
        F::keep(M::keep(jet))
    }

    /// The jet and the record of a rule whose plain output is known.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply<const N: usize>(
        self,
        rule: impl Rule<N>,
        inputs: [Jet<M>; N],
        vary: [bool; N],
        output: &impl Operand,
    ) -> (Jet<M>, [Jet<M>; N]) {
        linearise(rule, inputs, vary, output.number(), M::REVERSE)
    }

    /// Runs a loop of `len` turns, and keeps what each returns.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ledger<I, R>(
        self,
        items: impl Iterator<Item = I>,
        len: usize,
        mut turn: impl FnMut(usize, I) -> R,
    ) -> &'t [R] {
        if M::REVERSE {
            return self.tape().collect(len, items, turn);
        }
        items.enumerate().for_each(|(index, item)| _ = turn(index, item));
        &[]
    }
}
