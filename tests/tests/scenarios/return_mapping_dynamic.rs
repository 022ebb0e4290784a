//! The Jacobian of a function that runs Newton's method on an inner Jacobian, with lengths known
//! only at run time. The expected values are JAX's.

use ad_runtime::prelude::*;
use ad_tests::assert_close;
use nalgebra::{DMatrix, DVector};

struct Material {
    shear: f64,
    bulk: f64,
    cohesion: f64,
}

#[differentiate]
fn residual(x: &DVector<f64>, rate: f64, divergence: f64, moduli: [f64; 3]) -> DVector<f64> {
    let [shear, bulk, cohesion] = moduli;
    let excess = x[0] - cohesion;
    let yielding = f64::from(excess >= -1e-13);
    DVector::from_vec(vec![
        rate - x[0] / shear - x[2] * yielding,
        divergence + x[1] / bulk,
        excess * yielding + x[2] * (1.0 - yielding),
    ])
}

#[differentiate]
fn stress(strain: &[f64], moduli: [f64; 3]) -> (Vec<f64>, f64) {
    let (deviator, divergence) = (&strain[..3], strain[3]);
    let rate = 1.0;
    let mut x = DVector::from_vec(vec![1.5, 1.0, 0.0]);
    for _ in 0..10 {
        let (r, j) = value_and_jacobian!(|x| residual(x, rate, divergence, moduli), &x);
        x -= j.lu().solve(&r).expect("singular Jacobian");
        if r.norm() < 1e-10 {
            break;
        }
    }
    let mut stress: Vec<f64> = deviator.iter().map(|e| e * x[0] / rate).collect();
    stress.push(x[1]);
    (stress, x[2])
}

#[test]
fn the_tangent_in_both_modes() {
    let m = Material { shear: 2.0, bulk: 3.0, cohesion: 1.0 };
    let strain = [0.1, -0.1, 0.0, -0.05];
    let want = [
        1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0,
        -3.0, 0.0,
    ];
    let forward: DMatrix<f64> =
        jacobian!(|e| stress(e, [m.shear, m.bulk, m.cohesion]), &strain[..], mode = forward);
    assert_eq!(forward.shape(), (5, 4));
    assert_close("forward", forward.as_slice(), &want);
    let reverse =
        jacobian!(|e| stress(e, [m.shear, m.bulk, m.cohesion]), &strain[..], mode = reverse);
    assert_close("reverse", reverse.as_slice(), &want);
}
