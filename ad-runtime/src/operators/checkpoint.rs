//! Calls that are not taped, but run again in the backward sweep from a copy of their inputs.
//!
//! The derivative of such a function calls itself twice, each time on a tape of its own: in forward
//! mode for the tangents, and later in reverse mode with `Message::Replay`.

use crate::mode::{Forward, Mode, Tail};
use crate::order::Order;
use crate::rules::parts::Elements;
use crate::seeds::{Seeded, each_float};
use crate::shadow::{Adjoint, Cx, Message, Source, Tie};
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::Tape;

/// The tangents and the adjoints of an argument's floats.
#[derive(Clone, Copy)]
pub struct Saved<'t, M: Mode>(&'t [(Tail<M>, Adjoint<'t, M>)]);

impl<M: Mode> Saved<'_, M> {
    /// The shadow of the argument or its copy, in another context.
    pub fn seed<'i, I: Mode<Order = M::Order>>(
        self,
        cx: Cx<'i, I>,
        argument: &impl Tangent,
    ) -> Seeded<'i, I> {
        let mut tails = self.0.iter().map(|float| float.0);
        Seeded::new(cx, argument, || tails.next().expect("a copy has its original's shape"))
    }

    pub fn collect(self, copy: Seeded<'_, M>) {
        self.0.iter().zip(copy.bars()).for_each(|(float, bar)| _ = float.1.give(bar));
    }
}

impl<M: Mode> Seeded<'_, M> {
    /// Hands the adjoints on to the same value, computed again.
    pub fn weigh(self, value: &(impl Tangent + ?Sized), source: Source<'_, M>) {
        const SAME: &str = "a `checkpoint` function gave another result when it ran again: \
            it may depend on its arguments alone";
        let mut scalars = self.scalars();
        each_float(value, source, |_, float| float.add(scalars.next().expect(SAME).take()));
        assert!(scalars.next().is_none(), "{SAME}");
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// Whether this call is to be left out of the tape.
    pub fn is_checkpoint_due(self) -> bool {
        let message = self.exchange(Message::Nothing);
        let is_replay = matches!(message, Message::Replay);
        if !is_replay {
            self.exchange(message);
        }
        M::REVERSE && !is_replay
    }

    /// A context for the call in the forward sweep, unless the plain function serves.
    pub fn ahead(self, tape: &Tape) -> Option<Cx<'_, Forward<M::Order>>> {
        (M::Order::LEVELS > 0).then(|| Cx::new(tape))
    }

    /// A context for the call in the backward sweep.
    pub fn replay(self, tape: &Tape) -> Cx<'_, M> {
        let cx = Cx::new(tape);
        cx.exchange(Message::Replay);
        cx
    }

    pub fn save(self, argument: &impl Tangent, source: Source<'t, M>) -> Saved<'t, M> {
        let floats = self.tape().fill(flat_len(argument), |_| (M::Order::NO_TAIL, Adjoint(None)));
        let mut blanks = floats.iter_mut();
        each_float(argument, source, |_, float| {
            blanks
                .next()
                .into_iter()
                .for_each(|blank| *blank = (float.shadow.tail, Adjoint(float.scalar)));
        });
        Saved(floats)
    }

    /// A new shadow for a result, with the tangents that the call in the forward sweep gave it.
    pub fn renew(
        self,
        tape: &Tape,
        value: &(impl Tangent + ?Sized),
        source: Source<'_, Forward<M::Order>>,
    ) -> Seeded<'t, M> {
        if M::Order::LEVELS == 0 {
            return Seeded::new(self, value, || M::Order::NO_TAIL);
        }
        Seeded::with(self, value, tape.floats(value, source).iter().map(|float| float.0))
    }

    /// Gives what a `&mut` points to its new shadow.
    pub fn overwrite(self, place: Source<'t, M>, new: Seeded<'t, M>) {
        match (place.shadow.link.collapsed().get(), new.source.shadow.link.first()) {
            (Some((Tie::Place, slot)), _) => self.assign(slot, new.source),
            (Some((Tie::ViewMut, first)), Some(elements)) => {
                Elements { cx: self, first: Some(first) }
                    .adopt(elements.block, elements.block.extent());
            }
            _ => {}
        }
    }
}
