//! What the code of a kernel calls. A kernel is a nest of loops over floats.

mod lanes;
pub mod position;
mod values;

pub use lanes::{Lane, Lanes, chunk, recede};

use crate::dispatch::Operand;
use crate::mode::{Jet, Mode};
use crate::number::{Number, Rule};
use crate::order::Order;
use crate::shadow::{Adjoint, Cx, Shadow, Source};

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub fn jet(self, value: &impl Operand, shadow: Shadow<'t, M>) -> Jet<M> {
        M::Order::join(value.number(), shadow.tail)
    }

    #[inline]
    pub fn shadow_of(self, jet: Jet<M>) -> Shadow<'t, M> {
        Shadow::of(jet)
    }

    #[inline]
    pub fn keep(self, jet: Jet<M>) -> M::Bar {
        M::keep(jet)
    }

    /// The jet and the slopes of a rule whose plain output is known.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply<const N: usize>(
        self,
        rule: impl Rule<N>,
        inputs: [Jet<M>; N],
        vary: [bool; N],
        output: &impl Operand,
    ) -> (Jet<M>, [Jet<M>; N]) {
        let jet = Jet::<M>::extend_by(rule, inputs, vary, output.number());
        (jet, if M::REVERSE { rule.slopes(inputs, jet) } else { inputs })
    }

    /// Runs a loop of `len` turns, and keeps what each returns.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn turns<I, R>(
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

/// The shadow and the pullback of `best`, the extremum of `first` and `len` elements from `start` on.
/// On a tie the earliest wins, as the receiver of `max` does.
#[inline]
pub fn choose_element<'t, M: Mode, T: PartialEq + Copy>(
    (first, shadow): (T, Shadow<'t, M>),
    best: T,
    (elements, source): (&[T], Source<'t, M>),
    start: usize,
    len: usize,
) -> (Shadow<'t, M>, Adjoint<'t, M>) {
    const CHUNK: usize = 32;
    let window = if len == 0 || first == best { &[] } else { &elements[start..start + len] };
    // Without an early exit inside a chunk, its comparisons are vectorised.
    let has_best =
        |chunk: &&[T; CHUNK]| chunk.iter().fold(false, |found, &element| found | (element == best));
    let skipped = CHUNK * window.as_chunks().0.iter().take_while(|chunk| !has_best(chunk)).count();
    match window[skipped..].iter().position(|&element| element == best) {
        Some(offset) => source.part(start + skipped + offset).split(),
        None => (shadow, Adjoint(None)),
    }
}
