//! Between a value's shadow and its floats in flat order.

mod build;
mod digest;
mod read;

pub use build::Seeded;
pub use digest::{Digest, note_free_order};
pub use read::{Float, Floats, each_float, floats_of};

use crate::mode::Mode;
use crate::number::Number;
use crate::shadow::{Adjoint, Cx, Scalar};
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
    /// Leaves the pullback of one output, from its slopes by some inputs. It keeps only those that
    /// matter, so that the tape does not grow with what a call could have read.
    pub(crate) fn sparse_row(
        self,
        output: &'t Scalar<M>,
        slopes: impl Iterator<Item = (Adjoint<'t, M>, M::Bar)> + Clone,
    ) {
        let slopes = slopes.filter(|(input, slope)| input.0.is_some() && !slope.is_zero());
        let slopes = self.tape().collect(slopes.clone().count(), slopes, |_, slope| slope);
        self.event(move || {
            let bar = output.take();
            slopes.iter().for_each(|&(input, slope)| _ = input.give(bar.guarded_mul(slope)));
        });
    }

    /// Leaves the pullback of one output, whose slopes by the inputs are on the tape.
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
