//! Swings a pendulum up with the least effort, by Newton's method on a sparse Hessian.

mod curves;

use ad_runtime::prelude::*;
use nalgebra::DVector;
use nalgebra_sparse::CscMatrix;
use nalgebra_sparse::factorization::CscCholesky;
use std::error::Error;
use std::f64::consts::PI;

const STEPS: usize = 300;
const PAUSE: f64 = 7.0 / STEPS as f64;

/// The torques that take the pendulum through these angles, from rest at the bottom to rest at the top.
#[differentiate]
fn torques(angles: &[f64]) -> Vec<f64> {
    let path = [&[0.0, 0.0], angles, &[PI, PI]].concat();
    path.windows(3)
        .map(|at| (at[0] - 2.0 * at[1] + at[2]) / (PAUSE * PAUSE) + at[1].sin())
        .collect()
}

#[differentiate]
fn effort(angles: &[f64]) -> f64 {
    torques(angles).iter().map(|torque| PAUSE * torque * torque).sum()
}

/// A Newton step, damped until it goes downhill.
fn descend(angles: &[f64], slopes: &DVector<f64>, hessian: &CscMatrix<f64>) -> Option<Vec<f64>> {
    let mut dampings = [0.0].into_iter().chain((-12..40).map(|power| 2.0_f64.powi(power)));
    dampings.find_map(|damping| {
        let damped = hessian + CscMatrix::identity(angles.len()) * damping;
        let step = CscCholesky::factor(&damped).ok()?.solve(slopes);
        let next = Vec::from_iter(angles.iter().zip(&step).map(|(angle, step)| angle - step));
        (effort(&next) < effort(angles)).then_some(next)
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let ease = |step: usize| PI * (1.0 - (PI * step as f64 / STEPS as f64).cos()) / 2.0;
    let start = Vec::from_iter((1..STEPS).map(ease));
    let (mut angles, mut sparsity) = (start.clone(), Sparsity::default());
    for iteration in 0.. {
        let slopes = DVector::from_vec(gradient!(effort, &angles[..]));
        println!(
            "iteration {iteration:2}  effort {:.8}  slope {:.1e}",
            effort(&angles),
            slopes.amax()
        );
        if slopes.amax() < 1e-6 {
            break;
        }
        let hessian = sparse_hessian!(effort, &angles[..], reuse = &mut sparsity);
        angles = descend(&angles, &slopes, &hessian).ok_or("no step goes downhill")?;
    }
    println!("each Hessian of {} unknowns took {} directions", angles.len(), sparsity.colors());

    let (mut angle, mut speed) = (0.0_f64, 0.0);
    for torque in torques(&angles) {
        speed += PAUSE * (torque - angle.sin());
        angle += PAUSE * speed;
    }
    assert!(
        (angle - PI).abs() < 1e-6 && speed.abs() < 1e-6,
        "the pendulum does not end at the top"
    );
    assert!(effort(&angles) < 0.75 * effort(&start), "the swing saves little");
    assert!(angles.iter().any(|&angle| angle < -0.3), "the pendulum does not gather speed first");

    let timed =
        |values: &[f64]| (1..).map(|step| f64::from(step) * PAUSE).zip(values.to_vec()).collect();
    let (first, best, torque) = (timed(&start), timed(&angles), timed(&torques(&angles)));
    curves::draw("trajectory.svg", &[("first guess", first), ("angle", best), ("torque", torque)])
}
