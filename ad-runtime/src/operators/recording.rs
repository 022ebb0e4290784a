//! `pullback!`: one forward sweep, and as many backward sweeps as are asked for.

use super::body::{Answer, Inputs, enter};
use crate::mode::{Forward, Reverse};
use crate::order::Base;
use crate::seeds::{Seeded, each_float};
use crate::shadow::{Adjoint, Source};
use crate::tangent::Tangent;
use crate::tangent::private::{check_shape, flat_len};
use crate::tape::{Handles, Rewindable};

type Swept = Reverse<Base>;

/// Where a backward sweep starts and ends.
#[derive(Clone, Copy)]
struct Ends<'t> {
    inputs: Inputs<'t, Swept, 1>,
    point: Seeded<'t, Swept>,
    outputs: &'t [Adjoint<'t, Swept>],
}

impl Handles for Ends<'static> {
    type On<'t> = Ends<'t>;
}

/// `W` and `G` are zeros of the value's tangent and of the point's.
pub struct Recording<W, G> {
    tape: Rewindable<Ends<'static>>,
    cotangent: W,
    gradient: G,
}

pub fn record<X: Tangent, Y: Tangent>(
    at: X,
    body: impl for<'i> FnOnce(X, Inputs<'i, Swept, 1>) -> Answer<'i, Swept, Y>,
) -> (Y, Recording<Y::Tangent, X::Tangent>) {
    let gradient = at.zero_tangent();
    let (value, tape) = Rewindable::<Ends>::fill(|tape| {
        let (inputs, point) = enter(tape, &at, || ());
        let (value, source) = body(at, inputs);
        let (outputs, mut count) = (tape.fill(flat_len(&value), |_| Adjoint(None)), 0);
        each_float(&value, source, |_, float| {
            outputs[count] = Adjoint(float.scalar);
            count += 1;
        });
        (value, Ends { inputs, point, outputs })
    });
    let cotangent = value.zero_tangent();
    (value, Recording { tape, cotangent, gradient })
}

impl<W: Tangent, G: Tangent + Clone> Recording<W, G> {
    /// Its type names only tangents, so it outlives what the body has borrowed.
    pub fn closure(mut self) -> impl FnMut(&W) -> G {
        move |cotangent| {
            check_shape("the cotangent", &self.cotangent, cotangent);
            let mut gradient = self.gradient.clone();
            self.tape.replay(|Ends { inputs, point, outputs }| {
                let mut outputs = outputs.iter();
                each_float(cotangent, Source::<Forward<Base>>::CONSTANT, |weight, _| {
                    outputs.next().into_iter().for_each(|output| _ = output.give(weight));
                });
                inputs.sweep();
                point.read_into(&mut gradient, |slope| slope + 0.0);
            });
            gradient
        }
    }
}
