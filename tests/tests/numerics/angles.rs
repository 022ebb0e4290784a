//! Angles near 0 and π.

use ad_runtime::prelude::*;
use ad_tests::{assert_within, check};
use nalgebra::{Matrix3, Rotation3, Vector2, Vector3};
use std::f64::consts::PI;

#[test]
fn between_nearly_parallel_and_nearly_opposite_vectors() {
    #[differentiate]
    fn between(angle: f64) -> f64 {
        (Vector2::new((0.3 + angle).cos(), (0.3 + angle).sin()) * 1e9)
            .angle(&Vector2::new(0.3_f64.cos(), 0.3_f64.sin()))
    }
    for angle in [1e-11, 1e-8, 1e-4, 1.0, PI - 1e-4, PI - 1e-8] {
        let got = [gradient!(between, angle), derivative!(between, angle)];
        assert_within(&format!("at {angle}"), &got, &[1.0; 2], 1e-7);
    }
}

#[differentiate]
fn logarithm<T: nalgebra::RealField + Copy>(v: Vector3<T>) -> Vector3<T> {
    let rotation = Rotation3::new(v);
    rotation.scaled_axis() + rotation.axis().unwrap().into_inner() * rotation.angle()
}

#[test]
fn a_matrix_near_half_a_turn_in_both_precisions() {
    let (axis, want) = (Vector3::new(2.0, -1.0, 2.0) / 3.0, Matrix3::identity() * 2.0);
    for gap in [1e-1, 1e-2, 1e-3, 1e-5, 1e-7] {
        let got = jacobian!(logarithm, axis * (PI - gap));
        assert_within(&format!("at {gap}"), got.as_slice(), want.as_slice(), 1e-7);
    }
    for angle in [0.01, 0.1, 3.0, 3.13] {
        let got = jacobian!(logarithm, (axis * angle).cast::<f32>()).cast::<f64>();
        assert_within(&format!("f32 at {angle}"), got.as_slice(), want.as_slice(), 2e-3);
    }
}

#[test]
fn a_drifted_matrix_has_the_derivatives_of_what_nalgebra_reads() {
    #[differentiate]
    fn drifted(x: &[f64]) -> f64 {
        let step = Matrix3::identity() + Vector3::from_column_slice(x).cross_matrix() * 0.002;
        let attitude = Rotation3::from_matrix_unchecked(step * step * step);
        attitude.angle() + attitude.scaled_axis().sum() + attitude.angle_to(&Rotation3::identity())
    }
    check!(|x| drifted(x), [0.6, -1.1, 0.8]);
}
