use ad_runtime::prelude::*;

struct Solver(Vec<f64>);

impl Solver {
    fn solve(&mut self, right: f64) -> bool {
        self.0.push(right);
        true
    }
}

fn solve(solver: &mut Solver, right: f64) -> bool {
    solver.solve(right)
}

fn fill<'a>(outputs: impl IntoIterator<Item = &'a mut f64>, value: f64) -> usize {
    outputs.into_iter().map(|output| *output = value).count()
}

#[differentiate]
fn receiver(x: f64, solver: &mut Solver) -> f64 {
    if solver.solve(x) { solver.0[0] } else { x }
}

#[differentiate]
fn in_a_guard(x: f64, solver: &mut Solver) -> f64 {
    match x {
        y if solver.solve(y) => solver.0[0],
        _ => x,
    }
}

#[differentiate]
fn argument(x: f64, solver: &mut Solver) -> f64 {
    if solve(solver, x) { solver.0[0] } else { x }
}

#[differentiate]
fn optional(x: f64, output: Option<&mut f64>) -> usize {
    fill(output, x)
}

#[differentiate]
fn iterator(x: f64, outputs: &mut [f64]) -> usize {
    fill(outputs.iter_mut(), x)
}

fn main() {}
