//! Finds the shape of a hanging chain with argmin's L-BFGS, and compares it with a catenary.

use ad_runtime::prelude::*;
use argmin::core::observers::{Observe, ObserverMode};
use argmin::core::{CostFunction, Error, Executor, Gradient, KV, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

const LINKS: usize = 40;
/// Each link is a spring, stiff enough to stretch by a thousandth.
const STIFFNESS: f64 = 2e3;

/// The ends are fixed, so the optimiser sees the joints alone.
#[derive(Clone, Tangent)]
struct Chain {
    joints: Vec<[f64; 2]>,
    #[tangent(skip)]
    ends: [[f64; 2]; 2],
    #[tangent(skip)]
    link: f64,
}

#[differentiate]
impl Chain {
    fn energy(&self) -> f64 {
        let (mut energy, mut last) = (0.0, self.ends[0]);
        for &next in self.joints.iter().chain([&self.ends[1]]) {
            let strain = (next[0] - last[0]).hypot(next[1] - last[1]) / self.link - 1.0;
            energy += self.link * (0.5 * STIFFNESS * strain * strain + next[1].midpoint(last[1]));
            last = next;
        }
        energy
    }
}

impl Chain {
    fn with(&self, parameters: &[f64]) -> Chain {
        let mut chain = self.clone();
        chain.set_flat(parameters);
        chain
    }
}

impl CostFunction for Chain {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, parameters: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.with(parameters).energy())
    }
}

impl Gradient for Chain {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, parameters: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(gradient!(|chain| chain.energy(), &self.with(parameters)).to_flat())
    }
}

struct Progress;

impl<S: State<Float = f64>> Observe<S> for Progress {
    fn observe_iter(&mut self, state: &S, _: &KV) -> Result<(), Error> {
        println!("iteration {:4}  energy {:.8}", state.get_iter(), state.get_cost());
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    // A chain of length 2 sinh(1) between these ends hangs along y = cosh(x).
    let (top, length) = (1.0_f64.cosh(), 2.0 * 1.0_f64.sinh());
    let on_a_vee = |joint: usize| {
        let x = 2.0 * joint as f64 / LINKS as f64 - 1.0;
        [x, top - 0.7 * (1.0 - x.abs())]
    };
    let start = Chain {
        joints: (1..LINKS).map(on_a_vee).collect(),
        ends: [[-1.0, top], [1.0, top]],
        link: length / LINKS as f64,
    };

    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 10).with_tolerance_cost(1e-12)?;
    let result = Executor::new(start.clone(), solver)
        .configure(|state| state.param(start.to_flat()).max_iters(5000))
        .add_observer(Progress, ObserverMode::Every(200))
        .run()?;
    let best = result.state.get_best_param().ok_or_else(|| Error::msg("no step was taken"))?;
    let chain = start.with(best);

    println!("{} after {} iterations", result.state.termination_status, result.state.get_iter());
    println!("\n      x        y  cosh(x)");
    for [x, y] in chain.joints.iter().skip(4).step_by(5) {
        println!("{x:7.4} {y:8.4} {:8.4}", x.cosh());
    }
    let is_on_the_curve = |[x, y]: &[f64; 2]| (y - x.cosh()).abs() < 5e-3;
    assert!(chain.joints.iter().all(is_on_the_curve), "the chain is no catenary");
    Ok(())
}
