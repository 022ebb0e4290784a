//! Bundle adjustment: how far from its observed feature each point appears in a camera's image.

use ad_runtime::prelude::*;

pub const CAMERA_LENGTH: usize = 11;
/// A reprojection error depends on one camera, one point and one weight.
pub const BLOCK_WIDTH: usize = CAMERA_LENGTH + 3 + 1;

pub type Vector = [f64; 3];

/// A rotation (its axis scaled by its angle), a centre, a focal length, a principal point and two
/// coefficients of radial distortion.
pub type Camera = [f64; CAMERA_LENGTH];

/// The slopes of an observation's error, in a row for each axis of the image.
pub type Block = [[f64; BLOCK_WIDTH]; 2];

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
pub fn reprojection_error(
    camera: &Camera,
    point: &Vector,
    weight: f64,
    feature: [f64; 2],
) -> [f64; 2] {
    let (u, v) = project(camera, point);
    [weight * (u - feature[0]), weight * (v - feature[1])]
}

#[differentiate]
pub fn weight_error(weight: f64) -> f64 {
    1.0 - weight * weight
}

#[differentiate]
fn project(camera: &Camera, point: &Vector) -> (f64, f64) {
    let rotation = [camera[0], camera[1], camera[2]];
    let centred = std::array::from_fn(|i| point[i] - camera[3 + i]);
    let [x, y, depth] = rotate(&rotation, &centred);
    let (u, v) = (x / depth, y / depth);
    let squared_radius = u * u + v * v;
    let scale = camera[6] * (1.0 + squared_radius * (camera[9] + camera[10] * squared_radius));
    (scale * u + camera[7], scale * v + camera[8])
}

/// Rodrigues' formula.
#[differentiate]
fn rotate(rotation: &Vector, point: &Vector) -> Vector {
    let squared_angle = dot(rotation, rotation);
    if squared_angle == 0.0 {
        // The cross product is zero, but its derivative is the rotation's.
        let across = cross(rotation, point);
        return std::array::from_fn(|i| point[i] + across[i]);
    }
    let angle = squared_angle.sqrt();
    let (sin, cos) = angle.sin_cos();
    let axis = rotation.map(|part| part / angle);
    let (across, along) = (cross(&axis, point), dot(&axis, point) * (1.0 - cos));
    std::array::from_fn(|i| cos * point[i] + sin * across[i] + along * axis[i])
}

#[differentiate]
fn dot(a: &Vector, b: &Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[differentiate]
fn cross(a: &Vector, b: &Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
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
    block: impl Fn(&Scene, &Observation) -> Block,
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
        for row in block(scene, seen) {
            jacobian.push_row(columns, row);
        }
    }
    for (index, seen) in scene.observations.iter().enumerate() {
        jacobian.push_row([first_weight + index], [weight_slope(seen.weight)]);
    }
}
