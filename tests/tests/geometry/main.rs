//! nalgebra's points, translations, rotations and isometries.
#![allow(clippy::op_ref, reason = "a case spells out the operator that it tests")]

#[macro_use(cases)]
extern crate ad_tests;

use ad_runtime::prelude::*;
use nalgebra::{Isometry2, Isometry3, UnitQuaternion, Vector2, Vector3};

const POINT: [f64; 7] = [0.7, -0.4, 0.9, 0.3, -1.1, 0.5, 0.2];

mod homogeneous;
mod identity;
mod motions;
mod points;
mod tangents;

/// Depends on each element in a way of its own.
#[differentiate]
fn weigh(values: &[f64]) -> f64 {
    let mut total = 0.0;
    for (i, value) in values.iter().enumerate() {
        total += (0.3 * value + i as f64).sin() * (1.0 + 0.1 * i as f64);
    }
    total
}

#[differentiate]
fn arrow(x: &[f64], start: usize) -> Vector3<f64> {
    Vector3::new(x[start], x[start + 1], x[start + 2])
}

#[differentiate]
fn pose(x: &[f64], start: usize) -> Isometry3<f64> {
    Isometry3::new(arrow(x, start + 2), arrow(x, start))
}

#[differentiate]
fn plane_pose(x: &[f64], start: usize) -> Isometry2<f64> {
    Isometry2::new(Vector2::new(x[start], x[start + 1]), x[start + 2])
}

#[differentiate]
fn of_arrow(v: Vector3<f64>) -> f64 {
    weigh(&[v.x, v.y, v.z])
}

/// Tells a quaternion from its negative.
#[differentiate]
fn of_turn(q: UnitQuaternion<f64>) -> f64 {
    weigh(&[q.i, q.j, q.k, q.w])
}

#[differentiate]
fn of_pose(pose: Isometry3<f64>) -> f64 {
    of_turn(pose.rotation) * of_arrow(pose.translation.vector)
}

#[differentiate]
fn of_plane_pose(pose: Isometry2<f64>) -> f64 {
    weigh(&[pose.rotation.re, pose.rotation.im, pose.translation.x, pose.translation.y])
}
