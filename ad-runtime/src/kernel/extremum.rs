//! The derivative of a loop that has only kept the largest or the smallest element.

use crate::dispatch::Operand;
use crate::mode::Mode;
use crate::number::{Rule, linearise};
use crate::order::Order;
use crate::pullback::Pullback;
use crate::shadow::{Adjoint, Cx, Shadow, Source};

/// The pullback from an extremum to the value that it started from, and to the elements.
#[derive(Clone, Copy)]
pub struct Winners<'t, M: Mode, R> {
    rule: R,
    /// The first to reach the extremum. It has no adjoint here if it is the starting value.
    first: Adjoint<'t, M>,
    last_tie: Option<&'t Tie<'t, M>>,
}

struct Tie<'t, M: Mode> {
    element: Adjoint<'t, M>,
    record: [M::Bar; 2],
    earlier: Option<&'t Tie<'t, M>>,
}

impl<'t, M: Mode, R: Rule<2>> Pullback<'t, M, 1> for Winners<'t, M, R> {
    #[inline]
    fn pull(self, _: Cx<'_, M>, mut bar: M::Bar) -> [M::Bar; 1] {
        for tie in std::iter::successors(self.last_tie, |tie| tie.earlier) {
            tie.element.give(self.rule.pull(bar, tie.record, 1, false));
            bar = self.rule.pull(bar, tie.record, 0, false);
        }
        [self.first.give(bar)]
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow and the pullback of `best`, which `rule` has chosen from `first` and `len` elements
    /// from `start` on.
    #[inline]
    pub fn extremum<T: Operand + PartialEq + Copy, R: Rule<2>>(
        self,
        rule: R,
        (first, shadow): (T, Shadow<'t, M>),
        best: T,
        (elements, source): (&[T], Source<'t, M>),
        (mut start, len): (usize, usize),
    ) -> (Shadow<'t, M>, Winners<'t, M, R>) {
        let end = start + len;
        let mut next = || {
            let index = start + position(elements.get(start..end)?, best)?;
            start = index + 1;
            Some(source.part(index).split())
        };
        let winner = if first == best { None } else { next() };
        let ((mut shadow, first), mut last_tie) = (winner.unwrap_or((shadow, Adjoint(None))), None);
        while let Some((rival, element)) = next() {
            std::hint::cold_path();
            let inputs = [shadow, rival].map(|shadow| M::Order::join(best.number(), shadow.tail));
            let (jet, record) = linearise(rule, inputs, [true; 2], best.number(), M::REVERSE);
            shadow = Shadow::of(jet);
            if M::REVERSE {
                let tie = Tie { element, record: record.map(M::keep), earlier: last_tie };
                last_tie = Some(self.tape().put(tie));
            }
        }
        (shadow, Winners { rule, first, last_tie })
    }
}

#[inline]
fn position<T: PartialEq + Copy>(elements: &[T], wanted: T) -> Option<usize> {
    const CHUNK: usize = 32;
    // Without an early exit inside a chunk, its comparisons are vectorised.
    let has_it = |chunk: &[T]| chunk.iter().fold(false, |found, &item| found | (item == wanted));
    let skipped =
        CHUNK * elements.as_chunks::<CHUNK>().0.iter().take_while(|c| !has_it(*c)).count();
    Some(skipped + elements[skipped..].iter().position(|&item| item == wanted)?)
}

/// `max` and `min` pass over it, so a search that starts a turn from it ends with that turn's term.
#[inline(always)]
pub fn not_a_number<T: num_traits::Zero + std::ops::Div<Output = T>>(_like: &T) -> T {
    T::zero() / T::zero()
}
