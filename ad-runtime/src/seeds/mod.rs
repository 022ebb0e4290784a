//! Between a value's shadow and its floats in flat order.

mod build;
mod read;

pub use build::Seeded;
pub use read::{Float, Floats, each_float, floats_of};

use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::shadow::{Adjoint, Cx, Scalar, Source};
use crate::tangent::Tangent;
use crate::tangent::private::WalkerMut;

/// Overwrites the active floats of `target`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn fill(target: &mut (impl Tangent + ?Sized), values: impl IntoIterator<Item = f64>) {
    struct Filler<I>(I);

    impl<I: Iterator<Item = f64>> WalkerMut for Filler<I> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn float(&mut self, _: f64) -> f64 {
            self.0.next().expect("the shapes agree")
        }
    }

    target.walk_mut(&mut Filler(values.into_iter()));
}

impl<'t, M: Mode> Cx<'t, M> {
    pub(crate) fn adjoints(self, sources: &[Source<'t, M>]) -> &'t [Adjoint<'t, M>] {
        self.tape().fill(sources.len(), |i| Adjoint(sources[i].scalar))
    }

    /// Leaves the pullback of one output, whose slopes by the inputs are known.
    #[inline]
    pub(crate) fn row(
        self,
        output: &'t Scalar<M>,
        inputs: &'t [Adjoint<'t, M>],
        slopes: impl Iterator<Item = Jet<M>>,
    ) {
        self.weigh(
            output,
            inputs,
            self.tape().collect(inputs.len(), slopes, |_, slope| M::keep(slope)),
        );
    }

    /// The same for slopes that are on the tape.
    #[inline]
    pub(crate) fn weigh(
        self,
        output: &'t Scalar<M>,
        inputs: &'t [Adjoint<'t, M>],
        slopes: &'t [M::Bar],
    ) {
        self.event(move || {
            let bar = output.take();
            inputs
                .iter()
                .zip(slopes)
                .for_each(|(input, &slope)| _ = input.give(bar.guarded_mul(slope)));
        });
    }
}

/// One at `position`, and zero elsewhere.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unit<T: Number>(position: usize, len: usize) -> impl Iterator<Item = T> {
    (0..len).map(move |index| T::constant(f64::from(index == position)))
}

/// The tangent of this value's shape that holds these numbers' values.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tangent_with<T: Tangent + ?Sized>(
    shape: &T,
    numbers: impl Iterator<Item: Number>,
) -> T::Tangent {
    let mut tangent = shape.zero_tangent();
    fill(&mut tangent, numbers.map(|number| number.value() + 0.0));
    tangent
}
