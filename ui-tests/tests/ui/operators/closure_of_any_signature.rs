use ad_runtime::prelude::*;

#[differentiate]
fn step(rhs: impl Fn(usize, &[f64], &mut [f64]) -> bool, x: f64) -> f64 {
    let mut rate = [0.0];
    if rhs(0, &[x], &mut rate) { rate[0] } else { x }
}

struct Solver;

#[differentiate]
impl Solver {
    fn run(&self, cost: &dyn Fn([f64; 2]) -> f64, x: f64) -> f64 {
        cost([x, x])
    }

    fn once(cost: impl Fn([f64; 2]) -> f64, x: f64) -> f64 {
        cost([x, x])
    }
}

fn main() {
    let rhs = |_: usize, y: &[f64], rate: &mut [f64]| {
        rate[0] = y[0];
        true
    };
    let cost = |[a, b]: [f64; 2]| a * b;
    gradient!(|x| step(rhs, x), 1.0);
    gradient!(|x| Solver.run(&cost, x), 1.0);
    gradient!(|x| Solver::once(cost, x), 1.0);
}
