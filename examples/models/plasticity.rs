//! The return mapping of Drucker-Prager plasticity: Newton's method, which takes a Jacobian.

use ad_runtime::prelude::*;
use nalgebra::{Vector3, Vector4};

#[derive(Tangent)]
pub struct Material {
    pub shear: f64,
    pub bulk: f64,
    pub cohesion: f64,
    pub friction_degrees: f64,
    pub dilation_degrees: f64,
    pub viscosity: f64,
    #[tangent(skip)]
    pub dt: f64,
}

#[differentiate]
fn invariant(x: &Vector3<f64>) -> f64 {
    (0.5 * x[0].powi(2) + 0.5 * x[1].powi(2) + x[2].powi(2)).sqrt()
}

/// Zero where `x` holds the stress invariant, the pressure and the plastic flow that end the step.
#[differentiate]
fn residual(x: &Vector3<f64>, rate: f64, divergence: f64, p0: f64, m: &Material) -> Vector3<f64> {
    let (stress, pressure, flow) = (x.x, x.y, x.z);
    let (sin, cos) = m.friction_degrees.to_radians().sin_cos();
    let excess = stress - m.cohesion * cos - pressure * sin;
    let plastic = if excess >= -1e-13 { flow } else { 0.0 };
    Vector3::new(
        rate - stress / (2.0 * m.shear * m.dt) - plastic,
        divergence + (pressure - p0) / (m.bulk * m.dt)
            - plastic * m.dilation_degrees.to_radians().sin(),
        if excess >= -1e-13 { excess - m.viscosity * flow } else { flow },
    )
}

/// The deviatoric stress and the pressure, from the deviatoric and volumetric strain rates.
/// `old` and `p0` are those of the step before.
#[differentiate]
pub fn stress(strain: &Vector4<f64>, old: &Vector3<f64>, p0: f64, m: &Material) -> Vector4<f64> {
    let deviator = strain.fixed_rows::<3>(0).into_owned();
    let rate = invariant(&deviator);
    let mut x = Vector3::new(invariant(old), p0, 0.0);
    for _ in 0..10 {
        let (r, j) = value_and_jacobian!(|x| residual(x, rate, strain[3], p0, m), &x);
        x -= j.lu().solve(&r).expect("singular Jacobian");
        if r.norm() < 1e-10 {
            break;
        }
    }
    let scaled = deviator * x[0] / rate;
    Vector4::new(scaled[0], scaled[1], scaled[2], x[1])
}

pub const ROCK: Material = Material {
    shear: 1.0,
    bulk: 3.0,
    cohesion: 1.0,
    friction_degrees: 35.0,
    dilation_degrees: 10.0,
    viscosity: 0.5,
    dt: 1.0,
};
