//! The input and output of the `ba` eval.

use serde_json::{Value, json};

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::ba::{BLOCK_WIDTH, Observation, Scene, SparseMatrix, fill_errors};
use crate::timing::Runs;

pub const MODULE: Module = &[("objective", time_primal), ("jacobian", time_jacobian)];

/// Above the eval's largest problem, and low enough for the Jacobian's indices to fit in `u32`.
const MAX_COUNT: usize = 1 << 25;

impl SparseMatrix {
    fn with_capacity(rows: usize, entries: usize) -> Result<Self, String> {
        Ok(Self { starts: buffer(rows + 1)?, columns: buffer(entries)?, values: buffer(entries)? })
    }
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
    let ((), timings) = runs.time(|| derivatives::ba(&scene, &mut jacobian));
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
