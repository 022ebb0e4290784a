//! Bundle adjustment: how far from its observed feature each point appears in a camera's image.

use ad_runtime::prelude::*;

pub const CAMERA_LENGTH: usize = 11;
/// A reprojection error depends on one camera, one point and one weight.
pub const BLOCK_WIDTH: usize = CAMERA_LENGTH + 3 + 1;

pub type Vector = [f64; 3];

/// A rotation (its axis scaled by its angle), a centre, a focal length, a principal point and two
/// coefficients of radial distortion.
pub type Camera = [f64; CAMERA_LENGTH];

pub struct Observation {
    pub camera: usize,
    pub point: usize,
    pub weight: f64,
    pub feature: [f64; 2],
}

pub struct Scene {
    pub cameras: Vec<Camera>,
    pub points: Vec<Vector>,
    pub observations: Vec<Observation>,
}

#[differentiate]
#[inline]
pub fn reprojection_error(
    camera: &Camera,
    point: &Vector,
    weight: f64,
    #[tangent(skip)] feature: [f64; 2],
) -> [f64; 2] {
    let (u, v) = project(camera, point);
    [weight * (u - feature[0]), weight * (v - feature[1])]
}

#[differentiate]
pub fn weight_error(weight: f64) -> f64 {
    1.0 - weight * weight
}

#[differentiate]
#[inline]
fn project(camera: &[f64; CAMERA_LENGTH], point: &[f64; 3]) -> (f64, f64) {
    let [x, y, depth] =
        rotate(camera, point[0] - camera[3], point[1] - camera[4], point[2] - camera[5]);
    let u = x / depth;
    let v = y / depth;
    let squared_radius = u * u + v * v;
    let scale = camera[6] * (1.0 + squared_radius * (camera[9] + camera[10] * squared_radius));
    (scale * u + camera[7], scale * v + camera[8])
}

/// Applies the camera's rotation, by Rodrigues' formula. The floats travel one by one, which is
/// cheaper to differentiate than packing them into arrays.
#[differentiate]
#[inline]
fn rotate(camera: &[f64; CAMERA_LENGTH], x: f64, y: f64, z: f64) -> [f64; 3] {
    let a = camera[0];
    let b = camera[1];
    let c = camera[2];
    let cross_x = b * z - c * y;
    let cross_y = c * x - a * z;
    let cross_z = a * y - b * x;
    let squared_angle = a * a + b * b + c * c;
    if squared_angle == 0.0 {
        // The cross product is zero, but its derivative is the rotation's.
        return [x + cross_x, y + cross_y, z + cross_z];
    }
    let angle = squared_angle.sqrt();
    let (sin, cos) = angle.sin_cos();
    let inverse = 1.0 / angle;
    let across = sin * inverse;
    let along = (a * x + b * y + c * z) * inverse * inverse * (1.0 - cos);
    [
        cos * x + across * cross_x + along * a,
        cos * y + across * cross_y + along * b,
        cos * z + across * cross_z + along * c,
    ]
}

pub fn fill_errors(scene: &Scene, reprojections: &mut Vec<[f64; 2]>, weights: &mut Vec<f64>) {
    reprojections.clear();
    reprojections.extend(scene.observations.iter().map(|seen| {
        let (camera, point) = (&scene.cameras[seen.camera], &scene.points[seen.point]);
        reprojection_error(camera, point, seen.weight, seen.feature)
    }));
    weights.clear();
    weights.extend(scene.observations.iter().map(|seen| weight_error(seen.weight)));
}

/// A matrix in compressed sparse row form.
pub struct SparseMatrix {
    /// Where each row starts in the other two, and where the last one ends.
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl SparseMatrix {
    fn clear(&mut self) {
        self.starts.clear();
        self.starts.push(0);
        self.columns.clear();
        self.values.clear();
    }

    fn push_row<const N: usize>(&mut self, columns: [usize; N], values: [f64; N]) {
        self.columns.extend(columns.map(|column| column as u32));
        self.values.extend(values);
        self.starts.push(self.values.len() as u32);
    }
}

/// The rows are the reprojection errors and then the weight errors. The columns are the cameras,
/// the points and then the weights.
pub fn fill_jacobian(
    scene: &Scene,
    jacobian: &mut SparseMatrix,
    block_row: impl Fn(&Scene, &Observation, [f64; 2]) -> [f64; BLOCK_WIDTH],
    weight_slope: impl Fn(f64) -> f64,
) {
    let first_point = CAMERA_LENGTH * scene.cameras.len();
    let first_weight = first_point + 3 * scene.points.len();
    jacobian.clear();
    for (index, seen) in scene.observations.iter().enumerate() {
        let columns = std::array::from_fn(|i| match i {
            ..CAMERA_LENGTH => CAMERA_LENGTH * seen.camera + i,
            _ if i < BLOCK_WIDTH - 1 => first_point + 3 * seen.point + (i - CAMERA_LENGTH),
            _ => first_weight + index,
        });
        for axis in [[1.0, 0.0], [0.0, 1.0]] {
            jacobian.push_row(columns, block_row(scene, seen, axis));
        }
    }
    for (index, seen) in scene.observations.iter().enumerate() {
        jacobian.push_row([first_weight + index], [weight_slope(seen.weight)]);
    }
}
