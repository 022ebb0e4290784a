//! The input and output of the `kmeans` eval.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::{Fields, flatten};
use crate::objectives::kmeans::cost;
use crate::timing::Runs;

pub const MODULE: Module = &[("cost", time_primal), ("dir", time_direction)];

/// Each vector holds its rows one after another.
struct Clustering {
    dimension: usize,
    points: Vec<f64>,
    centroids: Vec<f64>,
}

/// The gradient divided by the Hessian. That is diagonal, so its product with `ones` is all of it.
fn newton_direction(clustering: &Clustering, ones: &[f64]) -> Result<Vec<f64>, String> {
    let (points, d) = (clustering.points.as_slice(), clustering.dimension);
    let (mut direction, curvatures) = derivatives::kmeans(&clustering.centroids, points, d, ones);
    if let Some(flat) = curvatures.iter().position(|&curvature| curvature == 0.0) {
        return Err(format!("`centroids[{}]` is the nearest to no point", flat / d));
    }
    for (slope, curvature) in direction.iter_mut().zip(&curvatures) {
        *slope /= curvature;
    }
    Ok(direction)
}

fn read(input: &Value) -> Result<(Clustering, Runs), String> {
    let input = Fields::of("`input`", input)?;
    let points: Vec<Vec<f64>> = input.nonempty("points")?;
    let dimension = points[0].len();
    if dimension == 0 {
        return Err("`points[0]` is empty".into());
    }
    let clustering = Clustering {
        dimension,
        points: flatten("points", &points, dimension)?,
        centroids: flatten("centroids", &input.nonempty("centroids")?, dimension)?,
    };
    Ok((clustering, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (Clustering { dimension, points, centroids }, runs) = read(input)?;
    let (value, timings) = runs.time(|| cost(&centroids, &points, dimension));
    Ok(Evaluation::new(value, timings))
}

fn time_direction(input: &Value) -> Result<Evaluation, String> {
    let (clustering, runs) = read(input)?;
    let ones = vec![1.0; clustering.centroids.len()];
    let (direction, timings) = runs.time(|| newton_direction(&clustering, &ones));
    Ok(Evaluation::new(direction?.chunks(clustering.dimension).collect::<Vec<_>>(), timings))
}
