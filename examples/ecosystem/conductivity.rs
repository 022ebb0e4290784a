//! Recovers a plate's conductivity from its temperatures, through the root of a nonlinear PDE.

mod curves;

use ad_runtime::prelude::*;
use nalgebra::{DMatrix, DVector};
use nalgebra_sparse::factorization::CscCholesky;
use std::error::Error;

/// The plate has this many cells a side, and its conductivity this many knots.
const SIDE: usize = 14;
const KNOTS: usize = 4;

/// Its logarithm is bilinear between the knots. The coordinates run from 0 to 1.
#[differentiate]
fn conductivity(knots: &[f64], #[tangent(skip)] place: [f64; 2]) -> f64 {
    let hat = |at: f64, knot: usize| (1.0 - (at * (KNOTS - 1) as f64 - knot as f64).abs()).max(0.0);
    let weight = |knot: usize| hat(place[0], knot / KNOTS) * hat(place[1], knot % KNOTS);
    (0..knots.len()).map(|knot| weight(knot) * knots[knot]).sum::<f64>().exp()
}

fn centre(cell: usize) -> [f64; 2] {
    [cell / SIDE, cell % SIDE].map(|index| (index as f64 + 0.5) / SIDE as f64)
}

/// `-div(k grad u) + u³ - 20` in each cell, with cold edges.
#[differentiate]
fn imbalance(u: &[f64], k: &[f64]) -> Vec<f64> {
    let flow = |cell: usize, neighbour: Option<usize>| match neighbour {
        Some(other) => k[cell].midpoint(k[other]) * (u[cell] - u[other]),
        None => 2.0 * k[cell] * u[cell],
    };
    let loss =
        |cell: usize| neighbours(cell).into_iter().map(|other| flow(cell, other)).sum::<f64>();
    (0..u.len()).map(|cell| (SIDE * SIDE) as f64 * loss(cell) + u[cell].powi(3) - 20.0).collect()
}

fn neighbours(cell: usize) -> [Option<usize>; 4] {
    let (row, column) = (cell / SIDE, cell % SIDE);
    let (above, below) = (cell.checked_sub(SIDE), (row + 1 < SIDE).then_some(cell + SIDE));
    [above, below, (column > 0).then(|| cell - 1), (column + 1 < SIDE).then_some(cell + 1)]
}

fn newton(k: &[f64]) -> Result<Vec<f64>, String> {
    let (mut u, mut sparsity) = (vec![0.0; k.len()], Sparsity::default());
    for _ in 0..30 {
        let (residual, jacobian) =
            value_and_sparse_jacobian!(|u: &[f64]| imbalance(u, k), &u, reuse = &mut sparsity);
        let factors = CscCholesky::factor(&jacobian).map_err(|error| error.to_string())?;
        let step = factors.solve(&DVector::from_vec(residual));
        u.move_along(&step.as_slice().to_vec(), -1.0);
        if step.amax() < 1e-10 {
            return Ok(u);
        }
    }
    Err("Newton's method does not settle".into())
}

#[differentiate]
fn temperatures(knots: &[f64]) -> Result<Vec<f64>, String> {
    let k: Vec<f64> = (0..SIDE * SIDE).map(|cell| conductivity(knots, centre(cell))).collect();
    Ok(implicit!(|u: &[f64]| imbalance(u, &k), newton(&k)?))
}

fn main() -> Result<(), Box<dyn Error>> {
    let truth = Vec::from_iter((0..KNOTS * KNOTS).map(|knot| 0.8 * (1.1 * knot as f64).sin()));
    // The thermometers are off by up to a ten-thousandth.
    let noise = DVector::from_fn(SIDE * SIDE, |cell, _| 1e-4 * ((cell * cell) as f64).sin());
    let measured = DVector::from_vec(temperatures(&truth)?) + noise;

    let mut knots = vec![0.0; truth.len()];
    for iteration in 0..7 {
        let (model, slopes): (_, DMatrix<f64>) = value_and_jacobian!(temperatures, &knots[..]);
        let misfit = DVector::from_vec(model?) - &measured;
        println!("iteration {iteration}  largest misfit {:.2e}", misfit.amax());
        let normal = slopes.tr_mul(&slopes).cholesky().ok_or("the data do not settle the knots")?;
        let step = normal.solve(&slopes.tr_mul(&misfit));
        knots.move_along(&step.as_slice().to_vec(), -1.0 / step.amax().max(1.0));
    }
    let error = knots.iter().zip(&truth).fold(0.0, |most, (a, b)| (a - b).abs().max(most));
    println!("the conductivity is within {:.2}% of the truth", 100.0 * error);
    assert!(error < 0.01, "the field was not recovered");

    let diagonal = |knots: &[f64]| {
        (0..=60)
            .map(|i| f64::from(i) / 60.0)
            .map(|at| (at, conductivity(knots, [at, at])))
            .collect()
    };
    let curves =
        [("first guess", &vec![0.0; truth.len()]), ("recovered", &knots), ("truth", &truth)];
    curves::draw("conductivity.svg", &curves.map(|(name, knots)| (name, diagonal(knots))))
}
