//! Euclidean lengths, whose squares keep their curvature at the origin.

use super::{Lifted, Output};
use crate::mode::Mode;
use crate::number::{Number, Rule, linearise};
use crate::order::Order;
use crate::real::slopes::hypot;
use crate::shadow::{Cx, Scalar, Shadow, Source};

/// A formula's result that is the length of a vector. A dual number cannot hold its kink.
pub enum Length<N, const D: usize> {
    Smooth(Lifted<N>),
    /// The parts of a vector that is zero.
    Origin([Lifted<N>; D]),
}

impl<N: Number, const D: usize> Length<N, D> {
    #[inline]
    pub fn of(parts: [Lifted<N>; D], length: impl FnOnce() -> Lifted<N>) -> Self {
        let is_origin = parts.iter().all(|part| part.value() == 0.0);
        if is_origin { Length::Origin(parts) } else { Length::Smooth(length()) }
    }
}

impl<M: Mode, N: Number, const D: usize> Output<M, N> for Length<N, D> {
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
        match self {
            Length::Smooth(length) => visit(*length),
            Length::Origin(parts) => parts.iter().copied().for_each(visit),
        }
    }

    #[inline]
    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
        match self {
            Length::Smooth(length) => length.arrange(cx, scalars),
            Length::Origin(parts) => {
                cx.length_at_origin(parts.map(|part| part.arrange(cx, scalars)).into_iter())
            }
        }
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of the length of a zero vector with these parts.
    #[cold]
    pub(crate) fn length_at_origin(
        self,
        parts: impl Iterator<Item = Source<'t, M>>,
    ) -> Source<'t, M> {
        if M::Order::LEVELS + usize::from(M::REVERSE) <= 1 && !M::Sloped::IS_TRACED {
            return Source::CONSTANT;
        }
        parts.fold(Source::CONSTANT, |length, part| {
            let inputs = [length, part].map(|input| M::Order::join(0.0, input.shadow.tail));
            let (jet, record) = linearise(hypot, inputs, [true; 2], 0.0, M::REVERSE);
            let (longer, record) = (self.source(Shadow::of(jet)), record.map(M::keep));
            if let Some(output) = longer.scalar {
                self.event(move || {
                    length.add(hypot.pull(output.bar.get(), record, 0, false));
                    part.add(hypot.pull(output.bar.get(), record, 1, false));
                });
            }
            longer
        })
    }
}
