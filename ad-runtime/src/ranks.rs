//! MPI. Each exchange is linear, so tangents travel as values do, and cotangents travel the other way.

use crate::flag::No;
use crate::mode::Mode;
use crate::order::Order;
use crate::seeds::{Seeded, floats_of};
use crate::shadow::{Adjoint, Cx, Source};
use crate::solvers::by_planes;
use crate::tangent::{Tangent, inactive};
use ad_macros::rules;
use mpi::collective::SystemOperation;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence};
use std::rc::Rc;

/// The processes of an MPI communicator, with exchanges that derivatives flow through.
///
/// All of them have to make the same calls under the same operator. A rank's gradient is that of the sum
/// of all ranks' results, by its own point.
#[derive(Clone)]
pub struct Ranks(Rc<SimpleCommunicator>);

inactive!([] Ranks);

impl Ranks {
    /// It uses a duplicate of the communicator, so its messages meet no others. All ranks call it.
    pub fn new(communicator: &impl Communicator) -> Ranks {
        Ranks(Rc::new(communicator.duplicate()))
    }

    /// Sends `values` to the rank that is `distance` further round a ring, and returns what arrives from
    /// the other side.
    ///
    /// # Panics
    ///
    /// If fewer floats arrive than were sent. More are an error of MPI's.
    pub fn shift(&self, values: &[f64], distance: i32) -> Vec<f64> {
        let (rank, size) = (self.0.rank(), self.0.size());
        let [to, from] = [distance % size, -(distance % size)]
            .map(|offset| self.0.process_at_rank((rank + offset).rem_euclid(size)));
        let mut arrived = vec![0.0; values.len()];
        let count = send_receive_into(values, &to, &mut arrived[..], &from)
            .count(f64::equivalent_datatype());
        let len = values.len();
        assert!(
            usize::try_from(count) == Ok(len),
            "`shift` sent {len} floats, but received {count}"
        );
        arrived
    }

    /// The sum of all ranks' values, on each of them.
    pub fn total(&self, value: f64) -> f64 {
        let mut total = 0.0;
        self.0.all_reduce_into(&value, &mut total, SystemOperation::sum());
        total
    }
}

#[derive(Clone, Copy)]
enum Exchange {
    Shift(i32),
    Total,
}

impl Exchange {
    fn transposed(self) -> Exchange {
        if let Exchange::Shift(distance) = self { Exchange::Shift(-distance) } else { self }
    }

    fn apply(self, ranks: &Ranks, plane: &mut [f64]) {
        match self {
            Exchange::Shift(distance) => plane.copy_from_slice(&ranks.shift(plane, distance)),
            Exchange::Total => plane[0] = ranks.total(plane[0]),
        }
    }

    /// The result and its shadow. It sends zeros too, since another rank may be waiting with more.
    fn follow<'t, M: Mode, Y: Tangent>(
        self,
        (cx, ranks): (Cx<'t, M>, &Ranks),
        (sent, source): (&(impl Tangent + ?Sized), Source<'t, M>),
        result: Y,
    ) -> (Y, Source<'t, M>) {
        let (mut numbers, inputs) = floats_of(sent, source);
        if M::Order::LEVELS > 0 {
            by_planes(&mut numbers, &|plane| self.apply(ranks, plane));
        }
        let outputs = Seeded::with(cx, &result, numbers);
        if M::REVERSE {
            let inputs = &*cx.tape().fill(inputs.len(), |index| Adjoint(inputs[index].scalar));
            let ranks = cx.tape().keep(No, ranks.clone(), 0);
            cx.event(move || {
                let mut bars = Vec::from_iter(outputs.scalars().map(|output| output.take()));
                by_planes(&mut bars, &|plane| self.transposed().apply(&ranks.get(), plane));
                inputs.iter().zip(bars).for_each(|(input, bar)| _ = input.give(bar));
            });
        }
        (result, outputs.source)
    }
}

#[rules(Ranks)]
impl Ranks {
    fn shift(&self, values: &[f64], distance: i32, [_, source, _]: Sources) -> Vec<f64> {
        Exchange::Shift(distance).follow((cx, self), (values, source), self.shift(values, distance))
    }

    fn total(&self, value: f64, [_, source]: Sources) -> f64 {
        Exchange::Total.follow((cx, self), (&value, source), self.total(value))
    }
}
