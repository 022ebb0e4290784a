//! *Sampling* a closure from a float to a float. If it captures only constants, its pullback can run
//! as soon as it has returned, and the tape keeps one slope for the call.

use super::Entry;
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::pullback::{Call, Pullback};
use crate::shadow::{Cx, Message, Shadow};

/// Whether a slope is one float, and a shadow has no tangents.
pub(crate) const fn can_sample<M: Mode>() -> bool {
    M::REVERSE && M::Bar::IS_PLAIN && M::Order::LEVELS == 0
}

/// A call of a closure, from the inside.
pub enum Sampled<'t, M: Mode, const N: usize> {
    Yes,
    No(Entry<'t, M, N>),
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter_or_sample<const N: usize>(self) -> Sampled<'t, M, N> {
        if const { can_sample::<M>() && N == 1 } && matches!(self.mailbox().peek(), Message::Sample)
        {
            self.mailbox().clear();
            return Sampled::Yes;
        }
        Sampled::No(self.enter())
    }
}

impl<'t, M: Mode, const N: usize> Sampled<'t, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(&self, cx: Cx<'t, M>) -> Call<'t, M, N> {
        match self {
            Sampled::Yes => cx.call([Shadow::CONSTANT; N]),
            Sampled::No(entry) => entry.call(cx),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(self, cx: Cx<'t, M>, result: Shadow<'t, M>, pullback: impl Pullback<'t, M, N>) {
        if let Sampled::No(entry) = self {
            entry.leave(cx, result, pullback);
        } else if const { can_sample::<M>() && N == 1 } {
            let slopes = pullback.pull(cx, Number::constant(1.0));
            cx.mailbox().send(Message::Slope(slopes.as_slice()[0].value()));
        }
    }
}
