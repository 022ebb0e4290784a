//! The consistent tangent of a return mapping, beside finite differences. It is the Jacobian of a
//! Newton solve that takes a Jacobian at every iteration.

#[path = "models/plasticity.rs"]
mod model;

use ad_runtime::prelude::*;
use model::{ROCK, stress};
use nalgebra::{Matrix4, Vector3, Vector4};

#[differentiate]
fn from_rest(strain: &Vector4<f64>) -> Vector4<f64> {
    stress(strain, &Vector3::zeros(), 0.0, &ROCK)
}

fn central_differences(strain: &Vector4<f64>) -> Matrix4<f64> {
    const STEP: f64 = 1e-6;
    Matrix4::from_columns(&[0, 1, 2, 3].map(|index| {
        let shift = Vector4::ith(index, STEP);
        (from_rest(&(strain + shift)) - from_rest(&(strain - shift))) / (2.0 * STEP)
    }))
}

fn main() {
    let elastic = Vector4::new(0.1, -0.1, 0.0, -0.05);
    let yielding = Vector4::new(0.9, -0.7, 0.3, -0.05);
    for (regime, strain) in [("elastic", elastic), ("yielding", yielding)] {
        let tangent: Matrix4<f64> = jacobian!(from_rest, &strain);
        let differences = central_differences(&strain);

        println!("{regime}, at the strain rate {:?}", strain.as_slice());
        println!("{:<43}finite differences", "consistent tangent");
        for (exact, estimate) in tangent.row_iter().zip(differences.row_iter()) {
            println!("{:8.5?}   {:8.5?}", Vec::from_iter(&exact), Vec::from_iter(&estimate));
        }
        println!("largest difference: {:.1e}\n", (tangent - differences).amax());
    }
}
