//! The second derivative of the k-means cost, in forward mode over reverse.

use ad_runtime::enzyme;
use ad_runtime::intrinsics::*;

use crate::objectives::kmeans::cost;

/// The gradient, and the Hessian's product with `along`.
pub fn gradient_and_product(
    centroids: &[f64],
    points: &[f64],
    d: usize,
    along: &[f64],
) -> (Vec<f64>, Vec<f64>) {
    assert_eq!(along.len(), centroids.len());
    let (mut gradient, mut product) = (vec![0.0; along.len()], vec![0.0; along.len()]);
    // SAFETY: the arguments are those of `add_gradient`, and the shadows have their values' length.
    unsafe {
        enzyme!(__enzyme_fwddiff, add_gradient;
            enzyme_dup, centroids.as_ptr(), along.as_ptr(); enzyme_const, centroids.len();
            enzyme_const, points.as_ptr(); enzyme_const, points.len();
            enzyme_const, d;
            enzyme_dup, gradient.as_mut_ptr(), product.as_mut_ptr(); enzyme_const, gradient.len());
    }
    (gradient, product)
}

/// # Safety
///
/// `gradient` is as long as `centroids`.
unsafe fn add_gradient(centroids: &[f64], points: &[f64], d: usize, gradient: &mut [f64]) {
    unsafe {
        enzyme!(__enzyme_autodiff, cost;
            enzyme_dup, centroids.as_ptr(), gradient.as_mut_ptr(); enzyme_const, centroids.len();
            enzyme_const, points.as_ptr(); enzyme_const, points.len();
            enzyme_const, d);
    }
}
