//! The scalars of an array of floats, lane by lane, which spares a rule a link and an event for each.

use super::slots::{lowest, offset_of, span};
use crate::formula::block_of;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Scalar, Slot, Source};
use ndarray::{ArrayRef, Axis, Dimension};

/// The lanes along one axis, in logical order.
#[derive(Clone, Copy)]
pub struct Lines<'t, M: Mode> {
    scalars: &'t [Scalar<M>],
    /// The slot of each lane's first element.
    starts: &'t [usize],
    len: usize,
    stride: isize,
}

impl<'t, M: Mode> Lines<'t, M> {
    /// `None` unless the array has a scalar for each element, and nothing else.
    pub fn along<A, D: Dimension>(
        cx: Cx<'t, M>,
        (array, source): (&ArrayRef<A, D>, Source<'t, M>),
        axis: Axis,
    ) -> Option<Self> {
        let first = source.shadow.link.first().filter(|first| first.block.links.get().is_empty());
        let (lowest, span) = (lowest(array), span(array));
        let scalars = Slot::scalars_from(first).get(..span).filter(|_| span > 0)?;
        let len = array.len_of(axis);
        let lanes = array.lanes(axis).into_iter();
        let starts =
            cx.tape().collect(lanes.len(), lanes, |_, lane| offset_of(lane.as_ptr(), lowest));
        Some(Lines { scalars, starts, len, stride: array.stride_of(axis) })
    }

    #[inline]
    fn lane(self, start: usize) -> impl Iterator<Item = &'t Scalar<M>> {
        (0..self.len)
            .map(move |at| &self.scalars[start.wrapping_add_signed(at.cast_signed() * self.stride)])
    }

    /// Adds to the adjoints of a lane.
    #[inline]
    fn add(self, start: usize, bars: impl Iterator<Item = M::Bar>) {
        if self.stride == 1 {
            self.scalars[start..][..self.len].iter().zip(bars).for_each(|(to, bar)| to.add(bar));
        } else {
            self.lane(start).zip(bars).for_each(|(to, bar)| to.add(bar));
        }
    }

    /// A new sequence with one lane after another.
    pub fn joined(self, cx: Cx<'t, M>) -> Source<'t, M> {
        let copies = &*cx.tape().fill(self.starts.len() * self.len, |_| Scalar::<M>::zero());
        let pairs = move || self.starts.iter().zip(copies.chunks_exact(self.len));
        if const { M::Order::LEVELS > 0 } {
            for (&start, copies) in pairs() {
                self.lane(start).zip(copies).for_each(|(from, to)| to.tail.set(from.tail.get()));
            }
        }
        cx.event(move || {
            for (&start, copies) in pairs() {
                self.add(start, copies.iter().map(|copy| copy.bar.get()));
            }
        });
        block_of(cx, &mut { copies }, copies.len())
    }

    /// A new sequence with each lane's sum, times a constant.
    pub fn summed(self, cx: Cx<'t, M>, weight: f64) -> Source<'t, M> {
        let sums = cx.tape().collect(self.starts.len(), self.starts.iter(), |_, &start| {
            if const { M::Order::LEVELS == 0 } {
                return Scalar::<M>::zero();
            }
            let jets = self.lane(start).map(|term| M::Order::join(0.0, term.tail.get()));
            Scalar::new(M::Order::tail(
                jets.fold(Jet::<M>::ZERO, |sum, jet| sum + jet).scaled(weight),
            ))
        });
        cx.event(move || {
            for (&start, sum) in self.starts.iter().zip(sums) {
                self.add(start, std::iter::repeat(sum.bar.get().scaled(weight)));
            }
        });
        block_of(cx, &mut { sums }, sums.len())
    }
}
