//! The chain rule for a function of floats, on erased shadows.

use crate::array::array;
use crate::dispatch::Operand;
use crate::mode::{Jet, Mode};
use crate::number::{Number, Rule, linearise};
use crate::order::Order;
use crate::pullback::{Outcome, Pullback};
use crate::shadow::{Cx, Shadow};

/// The pullback of a rule with `N` inputs, in a call with `N` arguments or more.
#[derive(Clone, Copy)]
pub struct Slopes<M: Mode, R, const N: usize>(R, [M::Bar; N]);

impl<'t, M: Mode, R: Rule<N>, const N: usize, const ALL: usize> Pullback<'t, M, ALL>
    for Slopes<M, R, N>
{
    #[inline(always)]
    fn pull(self, _: Cx<'_, M>, bar: M::Bar) -> [M::Bar; ALL] {
        array!(M::Bar::ZERO; |i| if i < N { self.0.pull(bar, self.1, i, false) } else { M::Bar::ZERO })
    }
}

#[inline(always)]
pub fn apply<'t, M: Mode, F: Operand, R: Rule<N>, const N: usize>(
    rule: R,
    inputs: [F; N],
    shadows: &[Shadow<'t, M>],
    output: F,
) -> Outcome<'t, M, F, Slopes<M, R, N>> {
    let inputs = array!(Jet::<M>::ZERO; |i| M::Order::join(inputs[i].number(), shadows[i].tail));
    let (extended, record) = linearise(rule, inputs, [true; N], output.number(), M::REVERSE);
    (output, Shadow::of(extended), Slopes(rule, array!(M::Bar::ZERO; |i| M::keep(record[i]))))
}
