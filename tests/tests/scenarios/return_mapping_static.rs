//! The consistent tangent of Drucker-Prager plasticity, elastic and yielding: a Jacobian of Newton's
//! method on an inner Jacobian, from a constant stress of zero. The expected values are JAX's.

#[path = "../../../examples/models/plasticity.rs"]
mod model;

use ad_runtime::prelude::*;
use ad_tests::assert_close;
use model::{Material, ROCK, stress};
use nalgebra::{Matrix4, Vector3, Vector4};

#[test]
fn below_the_yield_stress() {
    let old = Vector3::new(0.0, -0.0, 0.0);
    let m = Material { dilation_degrees: 0.0, viscosity: 0.0, ..ROCK };
    let strain = Vector4::new(0.1, -0.1, 0.0, -0.05);
    let elastic: Matrix4<f64> = jacobian!(|e| stress(e, &old, 0.0, &m), &strain);
    assert_close(
        "elastic",
        elastic.as_slice(),
        &[2.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, -3.0],
    );
}

#[test]
fn while_yielding() {
    let (old, m) = (Vector3::new(0.0, -0.0, 0.0), ROCK);
    let strain = Vector4::new(0.9, -0.7, 0.3, -0.05);
    let plastic = jacobian!(|e| stress(e, &old, 0.0, &m), &strain);
    assert_close(
        "plastic",
        plastic.as_slice(),
        &[
            0.9112204437429,
            0.3200810057338,
            -0.1371775738859,
            0.1947359057767,
            0.3200810057338,
            1.0738012720521,
            0.1066936685779,
            -0.1514612600486,
            -0.2743551477718,
            0.2133873371558,
            1.2313014494767,
            0.1298239371845,
            -1.2864624134351,
            1.0005818771162,
            -0.4288208044784,
            -2.6797184353678,
        ],
    );
    let g = gradient!(|m| stress(&strain, &old, 0.0, m)[0], &m);
    assert_close(
        "by material",
        &g.to_flat(),
        &[
            0.3397723985969,
            0.0431320078067,
            0.6124195771653,
            -0.0042590245499,
            0.0064410812357,
            0.2177796993565,
        ],
    );
}
