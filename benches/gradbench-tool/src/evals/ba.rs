//! Bundle adjustment: how far from its observed feature each point appears in a camera's image.

use ad_runtime::prelude::*;
use serde_json::{Value, json};

use super::{Evaluation, Module};
use crate::input::Fields;
use crate::timing::Runs;

pub const MODULE: Module = &[("objective", time_primal), ("jacobian", time_jacobian)];

/// Above the eval's largest problem, and low enough for the Jacobian's indices to fit in `u32`.
const MAX_COUNT: usize = 1 << 25;
const CAMERA_LENGTH: usize = 11;
/// A reprojection error depends on one camera, one point and one weight.
const BLOCK_WIDTH: usize = CAMERA_LENGTH + 3 + 1;

type Vector = [f64; 3];

/// A rotation (its axis scaled by its angle), a centre, a focal length, a principal point and two
/// coefficients of radial distortion.
type Camera = [f64; CAMERA_LENGTH];

struct Observation {
    camera: usize,
    point: usize,
    weight: f64,
    feature: [f64; 2],
}

struct Scene {
    cameras: Vec<Camera>,
    points: Vec<Vector>,
    observations: Vec<Observation>,
}

#[differentiate]
#[inline]
fn reprojection_error(
    camera: &Camera,
    point: &Vector,
    weight: f64,
    #[tangent(skip)] feature: [f64; 2],
) -> [f64; 2] {
    let (u, v) = project(camera, point);
    [weight * (u - feature[0]), weight * (v - feature[1])]
}

#[differentiate]
fn weight_error(weight: f64) -> f64 {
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

fn fill_errors(scene: &Scene, reprojections: &mut Vec<[f64; 2]>, weights: &mut Vec<f64>) {
    reprojections.clear();
    reprojections.extend(scene.observations.iter().map(|seen| {
        let (camera, point) = (&scene.cameras[seen.camera], &scene.points[seen.point]);
        reprojection_error(camera, point, seen.weight, seen.feature)
    }));
    weights.clear();
    weights.extend(scene.observations.iter().map(|seen| weight_error(seen.weight)));
}

/// A matrix in compressed sparse row form.
struct SparseMatrix {
    /// Where each row starts in the other two, and where the last one ends.
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl SparseMatrix {
    fn with_capacity(rows: usize, entries: usize) -> Result<Self, String> {
        Ok(Self { starts: buffer(rows + 1)?, columns: buffer(entries)?, values: buffer(entries)? })
    }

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
fn fill_jacobian(scene: &Scene, jacobian: &mut SparseMatrix) {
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
        jacobian.push_row([first_weight + index], [derivative!(weight_error, seen.weight)]);
    }
}

/// The slopes of an observation's error along one axis of the image.
fn block_row(scene: &Scene, seen: &Observation, axis: [f64; 2]) -> [f64; BLOCK_WIDTH] {
    let feature = seen.feature;
    let (_, (camera, point, weight)) = vjp!(
        |(camera, point, weight)| reprojection_error(camera, point, weight, feature),
        (&scene.cameras[seen.camera], &scene.points[seen.point], seen.weight),
        &axis
    );
    let mut row = [0.0; BLOCK_WIDTH];
    row[..CAMERA_LENGTH].copy_from_slice(&camera);
    row[CAMERA_LENGTH..BLOCK_WIDTH - 1].copy_from_slice(&point);
    row[BLOCK_WIDTH - 1] = weight;
    row
}

/// A short message can ask for more memory than there is.
fn buffer<T>(capacity: usize) -> Result<Vec<T>, String> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(capacity).map_err(|error| format!("too large a problem: {error}"))?;
    Ok(buffer)
}

fn tabulate<T>(length: usize, item: impl FnMut(usize) -> T) -> Result<Vec<T>, String> {
    let mut items = buffer(length)?;
    items.extend((0..length).map(item));
    Ok(items)
}

/// The input has one of everything, which the eval wants copied and then treated as distinct.
fn read(input: &Value) -> Result<(Scene, Runs), String> {
    let input = Fields::of("`input`", input)?;
    let cameras = input.bounded_count("n", MAX_COUNT)?;
    let points = input.bounded_count("m", MAX_COUNT)?;
    let observations = input.bounded_count("p", MAX_COUNT)?;
    let camera = input.array("cam")?;
    let (point, weight, feature) = (input.array("x")?, input.get("w")?, input.array("feat")?);
    let observation = |i| Observation { camera: i % cameras, point: i % points, weight, feature };
    let scene = Scene {
        cameras: tabulate(cameras, |_| camera)?,
        points: tabulate(points, |_| point)?,
        observations: tabulate(observations, observation)?,
    };
    Ok((scene, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (scene, runs) = read(input)?;
    let count = scene.observations.len();
    let (mut reprojections, mut weights) = (buffer(count)?, buffer(count)?);
    let ((), timings) = runs.time(|| fill_errors(&scene, &mut reprojections, &mut weights));
    let output = json!({
        "reproj_error": { "elements": reprojections[0], "repeated": count },
        "w_err": { "element": weights[0], "repeated": count },
    });
    Ok(Evaluation::new(output, timings))
}

fn time_jacobian(input: &Value) -> Result<Evaluation, String> {
    let (scene, runs) = read(input)?;
    let count = scene.observations.len();
    let mut jacobian = SparseMatrix::with_capacity(3 * count, (2 * BLOCK_WIDTH + 1) * count)?;
    let ((), timings) = runs.time(|| fill_jacobian(&scene, &mut jacobian));
    let output = json!({
        "rows": excerpt(&jacobian.starts),
        "cols": excerpt(&jacobian.columns),
        "vals": excerpt(&jacobian.values),
    });
    Ok(Evaluation::new(output, timings))
}

/// What the eval wants to see of each list: one block's worth from its start, and its last item.
fn excerpt<T>(items: &[T]) -> Vec<&T> {
    items.iter().take(2 * BLOCK_WIDTH).chain(items.last()).collect()
}
