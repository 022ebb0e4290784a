//! The input and output of the `ht` eval.

mod model;

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::{Fields, check_length};
use crate::objectives::ht::{Measurements, Model, Pose, Shares, residuals};
use crate::timing::Runs;
use model::check_indices;

pub const MODULE: Module = &[("objective", time_primal), ("jacobian", time_jacobian)];

fn read(input: &Value) -> Result<(Pose, Vec<Shares>, Model, Measurements, Runs), String> {
    let input = Fields::of("`input`", input)?;
    let data = input.object("data")?;
    let model = Model::read(data.object("model")?)?;
    let matches: Vec<usize> = data.nonempty("correspondences")?;
    let shares: Vec<Shares> = input.get("us")?;
    if shares.is_empty() {
        check_indices("correspondences", &matches, "vertices", model.rest_positions.len())?;
    } else {
        check_length("us", shares.len(), matches.len())?;
        check_indices("correspondences", &matches, "triangles", model.triangles.len())?;
    }
    let measured = Measurements { points: data.vector("points", matches.len())?, matches };
    Ok((input.array("theta")?, shares, model, measured, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (pose, shares, model, measured, runs) = read(input)?;
    let (values, timings) = runs.time(|| residuals(&pose, &shares, &model, &measured));
    Ok(Evaluation::new(values, timings))
}

fn time_jacobian(input: &Value) -> Result<Evaluation, String> {
    let (pose, shares, model, measured, runs) = read(input)?;
    let (jacobian, timings) = runs.time(|| derivatives::ht(&pose, &shares, &model, &measured));
    // Without shares those columns are left out. They fill spare lanes, and cost no pass.
    let unused = if shares.is_empty() { 2 } else { 0 };
    let rows: Vec<Vec<f64>> =
        jacobian.row_iter().map(|row| row.iter().skip(unused).copied().collect()).collect();
    Ok(Evaluation::new(rows, timings))
}
