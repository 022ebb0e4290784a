//! Transforms of space in homogeneous coordinates.

use ad_runtime::prelude::*;

/// A 4 by 4 matrix, row after row.
pub type Transform = [f64; 16];

/// The eval takes a smaller angle for no rotation at all.
const MIN_ANGLE: f64 = 1e-4;

#[differentiate]
pub fn compose(left: &[f64; 16], right: &[f64; 16]) -> Transform {
    let mut product = [0.0; 16];
    for i in 0..4 {
        for j in 0..4 {
            let mut entry = 0.0;
            for k in 0..4 {
                entry += left[4 * i + k] * right[4 * k + j];
            }
            product[4 * i + j] = entry;
        }
    }
    product
}

/// A rotation by `bend` about the x axis, and then by `spread` about the z axis.
#[differentiate]
pub fn joint_rotation(bend: f64, spread: f64) -> Transform {
    let (sin_x, cos_x) = bend.sin_cos();
    let (sin_z, cos_z) = spread.sin_cos();
    from_rows(
        [cos_z, -sin_z * cos_x, sin_z * sin_x, 0.0],
        [sin_z, cos_z * cos_x, -cos_z * sin_x, 0.0],
        [0.0, sin_x, cos_x, 0.0],
    )
}

/// A rotation, given as its axis scaled by its angle, and then a translation.
#[differentiate]
pub fn rigid_motion([a, b, c]: [f64; 3], [dx, dy, dz]: [f64; 3]) -> Transform {
    let angle = (a * a + b * b + c * c).sqrt();
    if angle < MIN_ANGLE {
        return from_rows([1.0, 0.0, 0.0, dx], [0.0, 1.0, 0.0, dy], [0.0, 0.0, 1.0, dz]);
    }
    let (x, y, z) = (a / angle, b / angle, c / angle);
    let (sin, cos) = angle.sin_cos();
    let rest = 1.0 - cos;
    from_rows(
        [rest * x * x + cos, rest * x * y - sin * z, rest * x * z + sin * y, dx],
        [rest * y * x + sin * z, rest * y * y + cos, rest * y * z - sin * x, dy],
        [rest * z * x - sin * y, rest * z * y + sin * x, rest * z * z + cos, dz],
    )
}

#[differentiate]
fn from_rows(x: [f64; 4], y: [f64; 4], z: [f64; 4]) -> Transform {
    [x[0], x[1], x[2], x[3], y[0], y[1], y[2], y[3], z[0], z[1], z[2], z[3], 0.0, 0.0, 0.0, 1.0]
}

/// Moves each triple of coordinates by an affine transform, after negating its x if `is_mirrored`.
#[differentiate]
pub fn apply(m: &[f64; 16], is_mirrored: bool, points: &mut [f64]) {
    let sign: f64 = if is_mirrored { -1.0 } else { 1.0 };
    for i in 0..points.len() / 3 {
        let x = sign * points[3 * i];
        let y = points[3 * i + 1];
        let z = points[3 * i + 2];
        points[3 * i] = m[0] * x + m[1] * y + m[2] * z + m[3];
        points[3 * i + 1] = m[4] * x + m[5] * y + m[6] * z + m[7];
        points[3 * i + 2] = m[8] * x + m[9] * y + m[10] * z + m[11];
    }
}
