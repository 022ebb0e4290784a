//! Trains a neural ODE by a trust-region Newton method. The 252 × 252 Hessian is never formed:
//! conjugate gradients need only its products with vectors.

#[path = "models/neural_ode.rs"]
mod model;

use ad_runtime::prelude::*;
use model::{loss, observations, trajectory, untrained};
use nalgebra::DVector;

type Flat = DVector<f64>;

/// Steihaug's conjugate gradients: a step within `radius` that lowers the quadratic model of the
/// loss, and the fall that the model predicts.
fn newton_step(
    gradient: &Flat,
    radius: f64,
    mut hessian_times: impl FnMut(&Flat) -> Flat,
) -> (Flat, f64) {
    let (mut step, mut residual, mut direction) = (gradient * 0.0, -gradient, -gradient);
    for _ in 0..20 {
        let bent = hessian_times(&direction);
        let (curvature, before) = (direction.dot(&bent), residual.norm_squared());
        let (along, square) = (step.dot(&direction), direction.norm_squared());
        let room = radius * radius - step.norm_squared();
        let to_edge = ((along * along + square * room).sqrt() - along) / square;
        let is_inside = before < curvature * to_edge;
        let length = if is_inside { before / curvature } else { to_edge };
        step += &direction * length;
        residual -= bent * length;
        if !is_inside || residual.norm() < 0.05 * gradient.norm() {
            break;
        }
        direction = &residual + direction * (residual.norm_squared() / before);
    }
    let fall = 0.5 * step.dot(&(residual - gradient));
    (step, fall)
}

fn main() {
    let (mut network, data) = (untrained(), observations());
    let (mut radius, mut products) = (0.5, 0);

    println!("step       loss  Hessian-vector products");
    for iteration in 0..100 {
        let (before, gradient) = value_and_gradient!(|network| loss(network, &data), &network);
        println!("{iteration:4} {before:10.4} {products:8}");
        if before < 0.02 {
            break;
        }
        let mut tangent = network.zero_tangent();
        let (step, predicted) = newton_step(&gradient.to_flat().into(), radius, |direction| {
            products += 1;
            tangent.set_flat(direction.as_slice());
            hvp!(|network| loss(network, &data), &network, &tangent).to_flat().into()
        });
        tangent.set_flat(step.as_slice());
        network.move_along(&tangent, 1.0);

        let agreement = (before - loss(&network, &data)) / predicted;
        if agreement < 0.0 {
            network.move_along(&tangent, -1.0);
        }
        if agreement < 0.25 {
            radius = 0.5 * step.norm();
        } else if agreement > 0.75 {
            radius = radius.max(2.0 * step.norm());
        }
    }

    println!("\nobserved          fitted");
    for (seen, fitted) in data.iter().zip(trajectory(&network)).skip(2).step_by(3) {
        println!("{:6.3?}  {:6.3?}", seen.as_slice(), fitted.as_slice());
    }
}
