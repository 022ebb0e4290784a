//! The Jacobians, in the modes that the library's tool uses for them.

use ad_runtime::enzyme;
use ad_runtime::intrinsics::*;
use ad_runtime::prelude::*;

use crate::objectives::ba::{
    BLOCK_WIDTH, CAMERA_LENGTH, Camera, Observation, Scene, SparseMatrix, Vector, fill_jacobian,
    reprojection_error, weight_error,
};
use crate::objectives::ht::{Measurements, Model, Pose, Shares, residuals, shifted};

pub fn ba(scene: &Scene, jacobian: &mut SparseMatrix) {
    let block =
        |scene: &_, seen: &_| [[1.0, 0.0], [0.0, 1.0]].map(|axis| block_row(scene, seen, axis));
    fill_jacobian(scene, jacobian, block, |weight| derivative!(weight_error, weight));
}

fn block_row(scene: &Scene, seen: &Observation, mut axis: [f64; 2]) -> [f64; BLOCK_WIDTH] {
    let mut row = [0.0; BLOCK_WIDTH];
    let (slopes, mut error) = (row.as_mut_ptr(), [0.0; 2]);
    // SAFETY: the arguments are those of `write_error`, and the row has room for three shadows.
    unsafe {
        enzyme!(__enzyme_autodiff, write_error;
            enzyme_dup, &scene.cameras[seen.camera], slopes;
            enzyme_dup, &scene.points[seen.point], slopes.add(CAMERA_LENGTH);
            enzyme_dup, &seen.weight, slopes.add(BLOCK_WIDTH - 1);
            enzyme_const, &seen.feature;
            enzyme_dupnoneed, &raw mut error, &raw mut axis);
    }
    row
}

fn write_error(camera: &Camera, point: &Vector, weight: &f64, seen: &[f64; 2], out: &mut [f64; 2]) {
    *out = reprojection_error(camera, point, *weight, *seen);
}

const COLUMNS: usize = size_of::<(Shares, Pose)>() / size_of::<f64>();
/// The columns in one pass of vector forward mode. 1, 2, 7 and 14 are slower, and 28 is wrong.
const WIDTH: usize = 4;
const _: () = assert!(COLUMNS.is_multiple_of(WIDTH));

/// Two columns for a shift of all the shares, and then the pose's.
pub fn ht(pose: &Pose, shares: &[Shares], model: &Model, measured: &Measurements) -> Vec<f64> {
    let height = 3 * measured.points.len();
    let (mut values, mut jacobian) = (vec![0.0; height], vec![0.0; height * COLUMNS]);
    let shift: Shares = [0.0; 2];
    for first in (0..COLUMNS).step_by(WIDTH) {
        let mut seeds = [[0.0; COLUMNS]; WIDTH];
        for (lane, seed) in seeds.iter_mut().enumerate() {
            seed[first + lane] = 1.0;
        }
        let seeds = seeds.as_flattened().as_ptr();
        let columns = jacobian[first * height..].as_mut_ptr();
        let (seed_bytes, column_bytes) = (size_of::<[f64; COLUMNS]>(), size_of_val(&values[..]));
        // SAFETY: the arguments are those of `write_residuals`, with `WIDTH` shadows each.
        unsafe {
            enzyme!(__enzyme_fwddiff, write_residuals; enzyme_width, WIDTH;
                enzyme_dupv, seed_bytes, &shift, seeds;
                enzyme_dupv, seed_bytes, pose, seeds.add(shift.len());
                enzyme_const, shares.as_ptr(); enzyme_const, shares.len();
                enzyme_const, model;
                enzyme_const, measured;
                enzyme_dupnoneedv, column_bytes, values.as_mut_ptr(), columns;
                enzyme_const, height);
        }
    }
    jacobian
}

fn write_residuals(
    shift: &Shares,
    pose: &Pose,
    shares: &[Shares],
    model: &Model,
    measured: &Measurements,
    out: &mut [f64],
) {
    out.copy_from_slice(&residuals(pose, &shifted(shares, *shift), model, measured));
}
