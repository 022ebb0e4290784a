//! The gradients of scalar objectives, in reverse mode.
//!
//! Enzyme gets the objectives themselves, whose references tell it that nothing aliases. Every
//! `unsafe` block relies on a shadow with the shape of its value, which is how the evals make them.

use ad_runtime::enzyme;
use ad_runtime::intrinsics::*;

use crate::objectives::det::determinant;
use crate::objectives::gmm::{Mixture, Wishart, log_posterior};
use crate::objectives::llsq::fit_error;
use crate::objectives::lse::log_sum_exp;
use crate::objectives::lstm::{Network, loss};
use crate::objectives::ode::last_component;

/// A macro, because Enzyme has to see a constant function.
macro_rules! counted {
    ($name:ident, $objective:expr) => {
        pub fn $name(x: &[f64], count: usize, gradient: &mut [f64]) {
            const _: fn(&[f64], usize) -> f64 = $objective;
            gradient.fill(0.0);
            unsafe {
                enzyme!(__enzyme_autodiff, $objective;
                    enzyme_dup, x.as_ptr(), gradient.as_mut_ptr(); enzyme_const, x.len();
                    enzyme_const, count);
            }
        }
    };
}

counted!(det, determinant);
counted!(llsq, fit_error);
counted!(ode, last_component);

pub fn lse(x: &[f64], gradient: &mut [f64]) {
    gradient.fill(0.0);
    unsafe {
        enzyme!(__enzyme_autodiff, log_sum_exp;
            enzyme_dup, x.as_ptr(), gradient.as_mut_ptr(); enzyme_const, x.len());
    }
}

pub fn gmm(mixture: &Mixture, points: &[f64], prior: &Wishart, gradient: &mut Mixture) {
    for field in [&mut gradient.alpha, &mut gradient.mu, &mut gradient.q, &mut gradient.l] {
        field.fill(0.0);
    }
    unsafe {
        enzyme!(__enzyme_autodiff, log_posterior;
            enzyme_dup, mixture, gradient;
            enzyme_const, points.as_ptr(); enzyme_const, points.len();
            enzyme_const, prior);
    }
}

pub fn lstm(network: &Network, sequence: &[f64], gradient: &mut Network) {
    for field in [&mut gradient.layers, &mut gradient.ends, &mut gradient.initial_state] {
        field.fill(0.0);
    }
    unsafe {
        enzyme!(__enzyme_autodiff, loss;
            enzyme_dup, network, gradient;
            enzyme_const, sequence.as_ptr(); enzyme_const, sequence.len());
    }
}
