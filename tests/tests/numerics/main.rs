//! Kinks, infinities, extreme scales and degenerate matrices, where finite differences are no oracle.
#![allow(clippy::needless_range_loop, reason = "a case spells out the form that it tests")]

mod angles;
mod constants;
mod determinants;
mod kinks;
mod range;
mod spectra;
mod zeros;

/// The gradient of a function of a slice by each mode, and its Hessian by each nesting of modes.
macro_rules! derivatives {
    ($function:ident, $at:expr) => {{
        let at: &[f64] = $at;
        let axes = nalgebra::DMatrix::<f64>::identity(at.len(), at.len());
        let axes = Vec::from_iter(axes.as_slice().chunks(at.len()));
        let gradients = [
            gradient!($function, at),
            axes.iter().map(|&axis| jvp!($function, at, axis).1).collect(),
        ];
        let twice = |u: &[f64], v: &[f64]| jvp!(|x: &[f64]| jvp!($function, x, v).1, at, u).1;
        let hessians: [Vec<f64>; 3] = [
            hessian!($function, at).as_slice().to_vec(),
            axes.iter().flat_map(|&axis| hvp!($function, at, axis)).collect(),
            axes.iter().flat_map(|u| axes.iter().map(|v| twice(u, v))).collect(),
        ];
        $crate::Derivatives { gradients, hessians }
    }};
}
use derivatives;

struct Derivatives {
    gradients: [Vec<f64>; 2],
    hessians: [Vec<f64>; 3],
}

impl Derivatives {
    #[track_caller]
    fn assert_are(&self, what: &str, gradient: &[f64], hessian: &[f64], tolerance: f64) {
        for (way, got) in ["reverse", "forward"].iter().zip(&self.gradients) {
            ad_tests::assert_within(&format!("{what}, {way}"), got, gradient, tolerance);
        }
        for (way, got) in ["hessian", "hvp", "jvp of jvp"].iter().zip(&self.hessians) {
            ad_tests::assert_within(&format!("{what}, {way}"), got, hessian, tolerance);
        }
    }

    /// The oracle is a form of the same function that has no kink and no special case.
    #[track_caller]
    fn assert_match(&self, what: &str, oracle: fn(&[f64]) -> f64, at: &[f64]) {
        let gradient = |x: &[f64]| ad_tests::difference_gradient(oracle, x);
        let axis = |i| Vec::from_iter((0..at.len()).map(|j| f64::from(i == j)));
        let hessian = (0..at.len()).flat_map(|i| ad_tests::difference(gradient, at, &axis(i)));
        self.assert_are(what, &gradient(at), &Vec::from_iter(hessian), 2e-6);
    }
}
