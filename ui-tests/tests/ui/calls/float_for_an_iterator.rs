use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Solver(f64);

#[differentiate]
impl Solver {
    fn iter(&self) -> f64 {
        self.0
    }
}

#[differentiate]
fn progress(solver: &Solver) -> f64 {
    solver.iter()
}

fn main() {}
