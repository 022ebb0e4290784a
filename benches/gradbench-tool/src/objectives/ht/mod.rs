//! Hand tracking: the offsets of measured points from the skin of a posed hand.

pub mod transform;

use ad_runtime::prelude::*;

use transform::{Transform, apply, compose, joint_rotation, rigid_motion};

const FINGERS: usize = 5;
/// The wrist, and four bones for each finger.
pub const MIN_BONES: usize = 1 + 4 * FINGERS;

/// The whole hand's rotation and translation, and then four angles for each finger.
pub type Pose = [f64; 6 + 4 * FINGERS];
/// The shares of a triangle's first two corners in a spot on it.
pub type Shares = [f64; 2];

pub struct Bone {
    /// An earlier bone.
    pub parent: Option<usize>,
    /// From the bone's frame to its parent's.
    pub rest_relative: Transform,
    /// From the hand's frame to the bone's.
    pub inverse_rest_absolute: Transform,
}

pub struct Model {
    pub bones: Vec<Bone>,
    /// The vertices, in homogeneous coordinates.
    pub rest_positions: Vec<[f64; 4]>,
    /// Each bone's pull on a vertex, one vertex after another.
    pub weights: Vec<f64>,
    pub triangles: Vec<[usize; 3]>,
    pub is_mirrored: bool,
}

pub struct Measurements {
    pub points: Vec<[f64; 3]>,
    /// What each point is matched to: a triangle if there are shares, and otherwise a vertex.
    pub matches: Vec<usize>,
}

#[differentiate]
pub fn residuals(
    pose: &Pose,
    shares: &[Shares],
    model: &Model,
    measured: &Measurements,
) -> Vec<f64> {
    let vertices = posed_vertices(pose, model);
    let mut residuals = vec![0.0; 3 * measured.points.len()];
    for (i, &matched) in measured.matches.iter().enumerate() {
        for axis in 0..3 {
            let on_skin = if shares.is_empty() {
                vertices[3 * matched + axis]
            } else {
                let ([a, b, c], [u, v]) = (model.triangles[matched], shares[i]);
                u * vertices[3 * a + axis]
                    + v * vertices[3 * b + axis]
                    + (1.0 - u - v) * vertices[3 * c + axis]
            };
            residuals[3 * i + axis] = measured.points[i][axis] - on_skin;
        }
    }
    residuals
}

/// The three coordinates of each vertex in turn.
#[differentiate]
fn posed_vertices(pose: &Pose, model: &Model) -> Vec<f64> {
    let mut vertices = vec![0.0; 3 * model.rest_positions.len()];
    skin(&bone_motions(pose, model), &model.rest_positions, &model.weights, &mut vertices);
    let placement = rigid_motion([pose[0], pose[1], pose[2]], [pose[3], pose[4], pose[5]]);
    apply(&placement, model.is_mirrored, &mut vertices);
    vertices
}

/// The top three rows of each bone's motion from rest, one after another.
#[differentiate]
fn bone_motions(pose: &Pose, model: &Model) -> Vec<f64> {
    let mut absolutes: Vec<Transform> = Vec::with_capacity(model.bones.len());
    let mut motions = Vec::with_capacity(12 * model.bones.len());
    for (index, bone) in model.bones.iter().enumerate() {
        let (bend, spread) = joint_angles(pose, index);
        let relative = compose(&bone.rest_relative, &joint_rotation(bend, spread));
        let absolute = match bone.parent {
            Some(parent) => compose(&absolutes[parent], &relative),
            None => relative,
        };
        motions.extend_from_slice(&compose(&absolute, &bone.inverse_rest_absolute)[..12]);
        absolutes.push(absolute);
    }
    motions
}

/// A finger's first bone is fixed, its second bends and spreads, and the other two only bend.
#[differentiate]
fn joint_angles(pose: &Pose, bone: usize) -> (f64, f64) {
    if !(1..MIN_BONES).contains(&bone) {
        return (0.0, 0.0);
    }
    let first = 6 + (bone - 1) / 4 * 4;
    match (bone - 1) % 4 {
        0 => (0.0, 0.0),
        1 => (pose[first], pose[first + 1]),
        joint => (pose[first + joint], 0.0),
    }
}

/// Puts each vertex at the weighted sum of where the bones would take it.
#[differentiate]
fn skin(
    motions: &[f64],
    #[tangent(skip)] rest_positions: &[[f64; 4]],
    #[tangent(skip)] weights: &[f64],
    out: &mut [f64],
) {
    let bones = motions.len() / 12;
    for vertex in 0..rest_positions.len() {
        let [a, b, c, d]: [f64; 4] = rest_positions[vertex];
        let weights = &weights[vertex * bones..][..bones];
        let mut x = 0.0;
        let mut y = 0.0;
        let mut z = 0.0;
        for bone in 0..bones {
            let m = &motions[12 * bone..][..12];
            let weight = weights[bone];
            x += weight * (m[0] * a + m[1] * b + m[2] * c + m[3] * d);
            y += weight * (m[4] * a + m[5] * b + m[6] * c + m[7] * d);
            z += weight * (m[8] * a + m[9] * b + m[10] * c + m[11] * d);
        }
        out[3 * vertex] = x;
        out[3 * vertex + 1] = y;
        out[3 * vertex + 2] = z;
    }
}

#[differentiate]
pub fn shifted(#[tangent(skip)] shares: &[Shares], shift: Shares) -> Vec<Shares> {
    shares.iter().map(|&[u, v]| [u + shift[0], v + shift[1]]).collect()
}
