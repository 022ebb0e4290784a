//! Small problems, where the cost of a call counts. Every library runs the same source.

use crate::timing::{assert_agree, compare, rival, scatter};
use ad_runtime::prelude::*;
use nalgebra::{SMatrix, SVector};
use std::array::from_fn;
use std::hint::black_box;

macro_rules! functions {
    ($($(#[$attribute:meta])? mod $module:ident: $vector:ty, $scalar:ty { $($import:item)* })*) => {$(
        $(#[$attribute])?
        mod $module {
            $($import)*

            /// The forces on a ring of coupled pendulums.
            pub fn forces(x: &[$vector; 8]) -> [$vector; 8] {
                let mut forces = *x;
                for i in 0..8 {
                    let (left, right) = (x[(i + 7) % 8] - x[i], x[(i + 1) % 8] - x[i]);
                    forces[i] = left * (left * left * -0.5).exp() + right * right * right - x[i].sin();
                }
                forces
            }

            pub fn wave(x: $scalar) -> $scalar {
                (x * x * -0.5).exp() * (x * 3.0).sin() / (x * x + 1.0).sqrt()
            }
        }
    )*};
}

functions! {
    #[differentiate]
    mod ours: f64, f64 {}
    mod by_num_dual: num_dual::DualSVec64<8>, num_dual::Dual3_64 { use num_dual::DualNum; }
    mod by_echidna: echidna::DualVec64<8>, echidna::Taylor64<4> {}
}

#[differentiate]
fn rosenbrock(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 1..x.len() {
        sum += 100.0 * (x[i] - x[i - 1].powi(2)).powi(2) + (1.0 - x[i - 1]).powi(2);
    }
    sum
}

fn jacobian() {
    let x: [f64; 8] = from_fn(scatter);
    let ours = || jacobian!(ours::forces, black_box(&x));
    let num_dual = || {
        num_dual::jacobian(
            |x| SVector::from(by_num_dual::forces(&x.into())),
            &SVector::from(*black_box(&x)),
        )
        .1
    };
    let echidna = || {
        let forces =
            by_echidna::forces(&from_fn(|i| echidna::DualVec::with_tangent(black_box(&x)[i], i)));
        SMatrix::<f64, 8, 8>::from_fn(|i, j| forces[i].eps[j])
    };
    assert_agree("num-dual", num_dual().as_slice(), ours().as_slice());
    assert_agree("echidna", echidna().as_slice(), ours().as_slice());
    compare(
        "A static 8×8 Jacobian",
        [
            rival("plain", || ours::forces(black_box(&x))),
            rival("ad-runtime", ours),
            rival("num-dual", num_dual),
            rival("echidna", echidna),
        ],
    );
}

fn third_derivative() {
    let ours = || {
        derivative!(|x: f64| derivative!(|y: f64| derivative!(ours::wave, y), x), black_box(0.7))
    };
    let num_dual = || num_dual::third_derivative(by_num_dual::wave, black_box(0.7)).3;
    let echidna = || by_echidna::wave(echidna::Taylor::variable(black_box(0.7))).derivative(3);
    assert_agree("num-dual and echidna", &[num_dual(), echidna()], &[ours(); 2]);
    compare(
        "A scalar third derivative",
        [
            rival("plain", || ours::wave(black_box(0.7))),
            rival("ad-runtime", ours),
            rival("num-dual", num_dual),
            rival("echidna", echidna),
        ],
    );
}

pub fn run() {
    jacobian();
    third_derivative();
    let (x, mut gradient) = (Vec::from_iter((0..100).map(scatter)), vec![0.0; 100]);
    compare(
        "The gradient of a 100-variable Rosenbrock function",
        [
            rival("plain", || rosenbrock(black_box(&x))),
            rival("ad-runtime", || gradient_into!(rosenbrock, black_box(&x[..]), &mut gradient)),
        ],
    );
}
