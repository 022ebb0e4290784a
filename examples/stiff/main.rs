//! Fits the three rates of Robertson's reactions, which span nine orders of magnitude. diffsol integrates
//! the sensitivities, from products with the Jacobians that `jvp!` gives it.

use ad_runtime::prelude::*;
use diffsol::{DenseMatrix, NalgebraLU, NalgebraMat, OdeBuilder, SensitivitiesOdeSolverMethod};
use nalgebra::{DMatrix, DVector};
use std::error::Error;

const TIMES: [f64; 7] = [1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0, 1000.0];

/// The second species is scarce, so it is measured in smaller units.
const WEIGHTS: [f64; 3] = [1.0, 1e4, 1.0];

/// The parameters are the logarithms of the rates.
#[differentiate]
fn change(y: &[f64], p: &[f64]) -> [f64; 3] {
    let (decay, back, pair) =
        (p[0].exp() * y[0], p[1].exp() * y[1] * y[2], p[2].exp() * y[1] * y[1]);
    [back - decay, decay - back - pair, pair]
}

/// The measurements, and their slopes by the parameters.
fn simulate(parameters: &[f64]) -> Result<(DVector<f64>, DMatrix<f64>), Box<dyn Error>> {
    let problem = OdeBuilder::<NalgebraMat<f64>>::new()
        .p(parameters.to_vec())
        .rtol(1e-8)
        .atol([1e-10, 1e-14, 1e-10])
        .rhs_sens_implicit(
            |y, p, _, out| out.copy_from_slice(&change(y, p)),
            |y, p, _, v, out| out.copy_from_slice(&jvp!(|y: &[f64]| change(y, p), y, v).1),
            |y, p, _, v, out| out.copy_from_slice(&jvp!(|p: &[f64]| change(y, p), p, v).1),
        )
        .init_sens(|_, _, y| y.copy_from_slice(&[1.0, 0.0, 0.0]), |_, _, _, out| out.fill(0.0), 3)
        .build()?;
    let (states, slopes, _) =
        problem.bdf_sens::<NalgebraLU<f64>>()?.solve_dense_sensitivities(&TIMES)?;
    let read =
        |table: &NalgebraMat<f64>, row: usize| WEIGHTS[row % 3] * table.get_index(row % 3, row / 3);
    let rows = 3 * TIMES.len();
    Ok((
        DVector::from_fn(rows, |row, _| read(&states, row)),
        DMatrix::from_fn(rows, 3, |row, parameter| read(&slopes[parameter], row)),
    ))
}

fn main() -> Result<(), Box<dyn Error>> {
    let truth = DVector::from_vec(vec![0.04, 1e4, 3e7]).map(f64::ln);
    let (measured, _) = simulate(truth.as_slice())?;
    let mut fit = DVector::from_vec(vec![0.1, 3e3, 1e7]).map(f64::ln);
    for iteration in 0..8 {
        let (model, slopes) = simulate(fit.as_slice())?;
        let (misfit, rates) = (model - &measured, fit.map(f64::exp));
        println!(
            "iteration {iteration}  misfit {:.2e}  rates {:.4?}",
            misfit.norm(),
            rates.as_slice()
        );
        let normal = slopes.tr_mul(&slopes).cholesky().ok_or("the data do not settle the rates")?;
        let step = normal.solve(&slopes.tr_mul(&misfit));
        fit -= &step / step.amax().max(1.0);
    }
    assert!((fit - truth).amax() < 1e-5, "the rates were not recovered");
    Ok(())
}
