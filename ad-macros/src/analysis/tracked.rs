//! The variables that get a shadow. Without types this has to err towards too many.

use crate::tree::{Program, Var, Vars};
use std::collections::HashMap;

pub fn variables(program: &Program) -> Vars {
    reached(program, &program.seeds)
}

/// The variables that a derivative in these may reach.
pub fn reached(program: &Program, seeds: &Vars) -> Vars {
    let mut edges_from: HashMap<Var, Vec<&Vars>> = HashMap::new();
    for (sources, targets) in &program.edges {
        sources.iter().for_each(|&source| edges_from.entry(source).or_default().push(targets));
    }
    let (mut tracked, mut pending) = (Vars::new(), Vec::from_iter(seeds));
    while let Some(&variable) = pending.pop() {
        if !program.variables[variable].kind.is_inert() && tracked.insert(variable) {
            pending.extend(edges_from.remove(&variable).into_iter().flatten().flatten());
        }
    }
    tracked
}
