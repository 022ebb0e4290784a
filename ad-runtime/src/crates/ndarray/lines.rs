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

    /// The rows of an array whose elements are not in logical order.
    pub fn scattered<A, D: Dimension>(
        cx: Cx<'t, M>,
        operand @ (array, _): (&ArrayRef<A, D>, Source<'t, M>),
    ) -> Option<Self> {
        (!array.is_standard_layout()).then(|| Lines::along(cx, operand, Axis(array.ndim() - 1)))?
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
        let copies = &*cx.tape().fill(self.starts.len() * self.len, Scalar::<M>::zero_at);
        self.add_to(cx, copies, 1.0);
        block_of(cx, &mut { copies }, copies.len())
    }

    /// Adds one lane after another, times a sign, to the floats of a sequence that a rule has just made.
    pub fn add_to(self, cx: Cx<'t, M>, sums: &'t [Scalar<M>], sign: f64) {
        let pairs = move || self.starts.iter().zip(sums.chunks_exact(self.len));
        if const { M::Order::LEVELS > 0 } {
            let jet = |scalar: &Scalar<M>| M::Order::join(0.0, scalar.tail.get());
            for (&start, sums) in pairs() {
                for (term, sum) in self.lane(start).zip(sums) {
                    sum.tail.set(M::Order::tail(jet(sum) + jet(term).scaled(sign)));
                }
            }
        }
        cx.event(move || {
            for (&start, sums) in pairs() {
                self.add(start, sums.iter().map(|sum| sum.bar.get().scaled(sign)));
            }
        });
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
