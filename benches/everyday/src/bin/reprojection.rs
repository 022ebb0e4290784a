//! 2×12 Jacobians of a camera's reprojection error, through `[f64; 3]` helper functions.

use everyday::prelude::*;

type Vec3 = [f64; 3];

#[derive(Tangent, Clone, Copy)]
struct Camera {
    rotation: Vec3,
    centre: Vec3,
    focal: f64,
    distortion: [f64; 2],
}

#[differentiate]
fn add(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[differentiate]
fn sub(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[differentiate]
fn scale(a: Vec3, factor: f64) -> Vec3 {
    a.map(|x| x * factor)
}

#[differentiate]
fn dot(a: Vec3, b: Vec3) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[differentiate]
fn cross(a: Vec3, b: Vec3) -> Vec3 {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Rodrigues' formula.
#[differentiate]
fn rotate(rotation: Vec3, point: Vec3) -> Vec3 {
    let angle = dot(rotation, rotation).sqrt();
    if angle < 1e-8 {
        return add(point, cross(rotation, point));
    }
    let axis = scale(rotation, 1.0 / angle);
    let (sin, cos) = angle.sin_cos();
    let in_plane = add(scale(point, cos), scale(cross(axis, point), sin));
    add(in_plane, scale(axis, dot(axis, point) * (1.0 - cos)))
}

#[differentiate]
impl Camera {
    fn project(&self, point: Vec3) -> [f64; 2] {
        let [x, y, z] = rotate(self.rotation, sub(point, self.centre));
        let (u, v) = (x / z, y / z);
        let r2 = u * u + v * v;
        let [k1, k2] = self.distortion;
        let gain = self.focal * (1.0 + r2 * (k1 + k2 * r2));
        [gain * u, gain * v]
    }
}

#[differentiate]
fn residual(camera: &Camera, point: Vec3, observed: [f64; 2]) -> [f64; 2] {
    let [u, v] = camera.project(point);
    [u - observed[0], v - observed[1]]
}

fn main() {
    let mut rng = everyday::Rng(2);
    let mut case = |_| {
        let camera = Camera {
            rotation: rng.array(0.4),
            centre: rng.array(1.0),
            focal: 2.0,
            distortion: rng.array(0.1),
        };
        ((camera, add(rng.array(1.0), [0.0, 0.0, 6.0])), rng.array::<2>(1.0))
    };
    let cases: Vec<_> = (0..1000).map(&mut case).collect();
    everyday::jacobians(
        "reprojection",
        &cases,
        |(camera, point), &seen| residual(camera, *point, seen),
        |at, &seen| jacobian!(|(camera, point)| residual(camera, *point, seen), at),
    );
}
