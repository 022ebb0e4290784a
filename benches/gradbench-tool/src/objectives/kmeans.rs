//! The cost of a k-means clustering, and the direction that Newton's method takes from it.

use ad_runtime::prelude::*;

/// The sum of the squared distances from each point to its nearest centroid.
#[differentiate]
pub fn cost(centroids: &[f64], points: &[f64], d: usize) -> f64 {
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
