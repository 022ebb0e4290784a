//! Reading the hand's skeleton and skin.

use crate::input::Fields;
use crate::objectives::ht::transform::Transform;
use crate::objectives::ht::{Bone, MIN_BONES, Model};

impl Model {
    pub fn read(model: Fields) -> Result<Self, String> {
        let bones = read_bones(model)?;
        let rest_positions: Vec<[f64; 4]> = model.nonempty("base_positions")?;
        let triangles: Vec<[usize; 3]> = model.get("triangles")?;
        check_indices("triangles", triangles.as_flattened(), "vertices", rest_positions.len())?;
        let weights = model.matrix("weights", rest_positions.len(), bones.len())?;
        let is_mirrored = model.get("is_mirrored")?;
        Ok(Self { bones, rest_positions, weights, triangles, is_mirrored })
    }
}

fn read_bones(model: Fields) -> Result<Vec<Bone>, String> {
    let count = model.count("bone_count", MIN_BONES)?;
    let parents: Vec<i64> = model.vector("parents", count)?;
    let relatives = read_transforms(model, "base_relatives", count)?;
    let inverses = read_transforms(model, "inverse_base_absolutes", count)?;
    let bone = |(index, &parent): (usize, &i64)| {
        if !(-1..index as i64).contains(&parent) {
            return Err(format!("`parents[{index}]` is {parent}, expected -1 or an earlier bone"));
        }
        Ok(Bone {
            parent: usize::try_from(parent).ok(),
            rest_relative: relatives[index],
            inverse_rest_absolute: inverses[index],
        })
    };
    parents.iter().enumerate().map(bone).collect()
}

fn read_transforms(model: Fields, name: &str, count: usize) -> Result<Vec<Transform>, String> {
    let matrices: Vec<[[f64; 4]; 4]> = model.vector(name, count)?;
    Ok(matrices.iter().map(|rows| std::array::from_fn(|i| rows[i / 4][i % 4])).collect())
}

/// Checks that the field `name` refers only to things of which there are `count`.
pub fn check_indices(
    name: &str,
    indices: &[usize],
    things: &str,
    count: usize,
) -> Result<(), String> {
    match indices.iter().find(|&&index| index >= count) {
        Some(index) => Err(format!("`{name}` has the index {index}, with only {count} {things}")),
        None => Ok(()),
    }
}
