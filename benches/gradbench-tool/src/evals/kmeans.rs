//! The cost of a k-means clustering, and the direction that Newton's method takes from it.

use ad_runtime::prelude::*;
use serde_json::Value;

use super::{Evaluation, Module};
use crate::input::{Fields, flatten};
use crate::timing::Runs;

pub const MODULE: Module = &[("cost", time_primal), ("dir", time_direction)];

/// Each vector holds its rows one after another.
struct Clustering {
    dimension: usize,
    points: Vec<f64>,
    centroids: Vec<f64>,
}

/// The sum of the squared distances from each point to its nearest centroid.
#[differentiate]
fn cost(centroids: &[f64], #[tangent(skip)] points: &[f64], d: usize) -> f64 {
    let clusters = centroids.len() / d;
    let mut total = 0.0;
    for i in 0..points.len() / d {
        let point = &points[i * d..][..d];
        let mut nearest = f64::INFINITY;
        for k in 0..clusters {
            let centroid = &centroids[k * d..][..d];
            let mut squares = 0.0;
            for j in 0..d {
                let offset = point[j] - centroid[j];
                squares += offset * offset;
            }
            nearest = nearest.min(squares);
        }
        total += nearest;
    }
    total
}

/// The gradient divided by the Hessian. That is diagonal, so its product with `ones` is all of it.
fn newton_direction(clustering: &Clustering, ones: &[f64]) -> Result<Vec<f64>, String> {
    let (points, d) = (clustering.points.as_slice(), clustering.dimension);
    let (mut direction, curvatures) = jvp!(
        |centroids| gradient!(|centroids| cost(centroids, points, d), centroids),
        clustering.centroids.as_slice(),
        ones
    );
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
