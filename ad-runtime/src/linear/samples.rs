//! A map whose closure is sampled, which keeps one slope for each entry.

use super::pointwise::Shadows;
use crate::dispatch::can_sample;
use crate::mode::Mode;
use crate::number::Number;
use crate::real::arithmetic::Mul;
use crate::shadow::{Cx, Link, Message, Scalar, Source};
use crate::tape::type_id;
use std::slice::IterMut;

/// Whether a closure from `A` to `B` with this shadow can be sampled.
#[inline]
pub fn samples<M: Mode, A, B>(closure: Source<'_, M>) -> bool {
    let floats = [type_id::<f64>(), type_id::<f32>()];
    can_sample::<M>()
        && closure.shadow.link.is_closed()
        && floats.contains(&type_id::<A>())
        && floats.contains(&type_id::<B>())
}

pub struct Sampler<'s, 't, M: Mode> {
    cx: Cx<'t, M>,
    slopes: IterMut<'s, M::Bar>,
}

impl<M: Mode> Sampler<'_, '_, M> {
    /// The closure, which now leaves its slope at each call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn calling<A, B>(mut self, mut closure: impl FnMut(A) -> B) -> impl FnMut(A) -> B {
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |entry| {
            self.cx.mailbox().send(Message::Sample);
            let value = closure(entry);
            let (Message::Slope(slope), Some(place)) =
                (self.cx.mailbox().peek(), self.slopes.next())
            else {
                unreachable!("a closed closure gives its slope, once for each entry")
            };
            *place = Number::constant(slope);
            value
        }
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// `map` makes `len` calls, in the order of the `inputs` and of the result's slots. A constant has no inputs.
    #[inline]
    pub(crate) fn sampled<R>(
        self,
        (len, inputs): (usize, &'t [Scalar<M>]),
        map: impl FnOnce(Sampler<'_, 't, M>) -> R,
    ) -> (R, Source<'t, M>) {
        let slopes = self.tape().fill(len, |_| -M::Bar::ZERO);
        let made = map(Sampler { cx: self, slopes: slopes.iter_mut() });
        self.mailbox().clear();
        let (block, slopes) = (self.zeros(len), &*slopes);
        let outputs = block.scalars.get();
        self.event(move || Shadows::Each(inputs).add_pulled::<0>(Mul, outputs, [slopes; 2]));
        (made, Source::linked(Link::owning(block)))
    }
}
