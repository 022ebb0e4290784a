//! The adjoint of a data-parallel leapfrog step, checked by its closed form and a dot-product test.

#[path = "models/leapfrog.rs"]
mod model;

use ad_runtime::prelude::*;
use model::{DT, FILTER, Owned, step, waves};
use num_complex::Complex32;

#[differentiate]
fn stepped((mut field, tendency): (Owned, &Owned)) -> Owned {
    step(&mut field, tendency);
    field
}

fn dot(left: &impl Tangent, right: &impl Tangent) -> f64 {
    left.to_flat().iter().zip(right.to_flat()).map(|(a, b)| a * b).sum()
}

fn main() {
    let (field, tendency) = (waves(2, 1.0), waves(1, 0.7));
    let newer = tendency.data.len();

    let mut seed = field.zero_tangent();
    seed.data[newer] = Complex32::ONE;
    let (_, (by_field, by_tendency)) = vjp!(stepped, (field.clone(), &tendency), &seed);
    println!("the slope of a new coefficient by    adjoint  closed form");
    for (input, adjoint, exact) in [
        ("its older time level", by_field.data[0], 1.0 - 2.0 * FILTER.1),
        ("its newer time level", by_field.data[newer], 2.0 * FILTER.1),
        ("its tendency", by_tendency.data[0], DT * (1.0 - FILTER.1)),
    ] {
        println!("  {input:<32} {:9.6} {exact:12.6}", adjoint.re);
    }

    // The step is linear, so a plain call is its own derivative: <w, step(x)> = <adjoint(w), x>.
    seed.data = waves(2, 1.01).data;
    let (_, adjoint) = vjp!(stepped, (field.clone(), &tendency), &seed);
    let point = (field, &tendency);
    println!("\n<adjoint(w), x> = {:.5}", dot(&adjoint, &point));
    println!("<w, step(x)>    = {:.5}", dot(&seed, &stepped(point)));
}
