//! The log-likelihood of a Gaussian mixture, as in GradBench. Every library runs the same source.

use crate::timing::{assert_agree, compare, rival, scatter};
use ad_runtime::prelude::*;
use echidna::{BReverse64, BytecodeTape, Dual, Reverse64};
use num_dual::{Dual64, DualSVec, DualSVec64};
use reverse::Gradient;
use std::hint::black_box;

const DIMENSION: usize = 10;
const COMPONENTS: usize = 25;
const POINTS: usize = 1000;
/// A component has a weight, a mean and a triangular factor of its precision matrix.
const PARAMETERS: usize = COMPONENTS * (1 + DIMENSION + DIMENSION * (DIMENSION + 1) / 2);
/// With all the points, a derivative by forward passes takes seconds.
const FEW_POINTS: usize = 50;
/// The parameters that num-dual takes in one pass.
const LANES: usize = 8;

// The source keeps to what all the scalars have. `reverse` has no `+=`, and needs its tape to make
// a zero. num-dual has no float on the left of an operator. `$lift` serves scalars that do not mix
// with floats at all.
macro_rules! functions {
    ($(
        $(#[$attribute:meta])? mod $module:ident: $scalar:ty
        $(, constants #[$constant:meta])? $(, lift $lift:path)? { $($import:item)* }
    )*) => {$(
        $(#[$attribute])?
        #[allow(clippy::assign_op_pattern, clippy::needless_range_loop)]
        mod $module {
            $($import)*

            /// `x` has the weights' logarithms, the means, the logarithms of the factors' diagonals,
            /// and the entries below those by column.
            pub fn log_likelihood(
                x: &[$scalar],
                $(#[$constant])? points: &[f64],
                d: usize,
                $(#[$constant])? zero: $scalar,
            ) -> $scalar {
                let components: usize = x.len() / (1 + d + d * (d + 1) / 2);
                let count: usize = points.len() / d;
                let alpha: &[$scalar] = &x[..components];
                let means: &[$scalar] = &x[components..][..components * d];
                let q: &[$scalar] = &x[components * (1 + d)..][..components * d];
                let lowers = lower_rows(&x[components * (1 + 2 * d)..], components, d, zero);

                let mut diagonals = vec![zero; q.len()];
                let mut log_peaks = alpha.to_vec();
                for k in 0..components {
                    for i in k * d..(k + 1) * d {
                        diagonals[i] = q[i].exp();
                        log_peaks[k] = log_peaks[k] + q[i];
                    }
                }

                let mut centered = vec![zero; components * d];
                let mut log_densities = vec![zero; components];
                let mut total: $scalar = zero;
                for i in 0..count {
                    center(&points[i * d..(i + 1) * d], means, &mut centered);
                    score(&log_peaks, &diagonals, &lowers, &centered, &mut log_densities, zero);
                    total = total + log_sum_exp(&log_densities, zero);
                }
                let normalizer: f64 = 0.5 * d as f64 * std::f64::consts::TAU.ln();
                total - (log_sum_exp(alpha, zero) + $($lift)?(normalizer)) * $($lift)?(count as f64)
            }

            fn lower_rows(
                by_column: &[$scalar],
                components: usize,
                d: usize,
                $(#[$constant])? zero: $scalar,
            ) -> Vec<$scalar> {
                let mut by_row = vec![zero; by_column.len()];
                let mut next = 0;
                for k in 0..components {
                    let start = k * (d * (d - 1) / 2);
                    for column in 0..d {
                        for row in column + 1..d {
                            by_row[start + row * (row - 1) / 2 + column] = by_column[next];
                            next += 1;
                        }
                    }
                }
                by_row
            }

            fn center($(#[$constant])? point: &[f64], means: &[$scalar], out: &mut [$scalar]) {
                let d = point.len();
                for k in 0..means.len() / d {
                    let mean = &means[k * d..][..d];
                    let offset = &mut out[k * d..][..d];
                    for i in 0..d {
                        offset[i] = mean[i] - $($lift)?(point[i]);
                    }
                }
            }

            fn score(
                log_peaks: &[$scalar],
                diagonals: &[$scalar],
                lowers: &[$scalar],
                offsets: &[$scalar],
                out: &mut [$scalar],
                $(#[$constant])? zero: $scalar,
            ) {
                let d = offsets.len() / out.len();
                let triangle: usize = d * (d - 1) / 2;
                for k in 0..out.len() {
                    let x = &offsets[k * d..][..d];
                    let diagonal = &diagonals[k * d..][..d];
                    let lower = &lowers[k * triangle..][..triangle];
                    let mut squares: $scalar = zero;
                    for i in 0..d {
                        let row = &lower[i * (i + 1) / 2 - i..][..i];
                        let mut entry = diagonal[i] * x[i];
                        for j in 0..i {
                            entry = entry + row[j] * x[j];
                        }
                        squares = squares + entry * entry;
                    }
                    out[k] = log_peaks[k] - squares * $($lift)?(0.5);
                }
            }

            fn log_sum_exp(x: &[$scalar], $(#[$constant])? zero: $scalar) -> $scalar {
                // The result does not depend on the shift, so a recorded tape holds at other points.
                let mut shift: $scalar = x[0];
                for i in 1..x.len() {
                    if x[i] > shift {
                        shift = x[i];
                    }
                }
                let mut sum: $scalar = zero;
                for i in 0..x.len() {
                    sum = sum + (x[i] - shift).exp();
                }
                shift + sum.ln()
            }
        }
    )*};
}

/// echidna's forward mode inside its reverse mode.
type Nested = Dual<Reverse64>;

fn nested_constant(value: f64) -> Nested {
    Dual::constant(Reverse64::constant(value))
}

functions! {
    #[differentiate]
    mod ours: f64, constants #[tangent(skip)] {}
    mod by_num_dual: num_dual::DualSVec64<{ super::LANES }> { use num_dual::DualNum; }
    mod by_num_dual_nested: num_dual::DualSVec<num_dual::Dual64, { super::LANES }> {
        use num_dual::DualNum;
    }
    mod by_echidna: echidna::Reverse64 { use num_traits::Float; }
    mod by_echidna_bytecode: echidna::BReverse64 { use num_traits::Float; }
    mod by_echidna_nested: super::Nested, lift super::nested_constant {}
    mod by_reverse: reverse::Var<'static> {}
}

/// Its methods hide the sizes from the optimiser, as if they had been read from a file.
struct Problem {
    x: Vec<f64>,
    direction: Vec<f64>,
    points: Vec<f64>,
}

impl Problem {
    fn new(points: usize) -> Self {
        let numbers = |start, length| Vec::from_iter((start..start + length).map(scatter));
        Self {
            x: numbers(0, PARAMETERS),
            direction: numbers(PARAMETERS, PARAMETERS),
            points: numbers(2 * PARAMETERS, points * DIMENSION),
        }
    }

    fn evaluate<T>(&self, f: fn(&[T], &[f64], usize, T) -> T, x: &[T], zero: T) -> T {
        f(x, black_box(&self.points), black_box(DIMENSION), zero)
    }

    fn plain(&self) -> f64 {
        self.evaluate(ours::log_likelihood, &self.x, 0.0)
    }

    fn gradient(&self) -> Vec<f64> {
        let (x, points, d) = black_box((&self.x[..], &self.points[..], DIMENSION));
        gradient!(|x| ours::log_likelihood(x, points, d, 0.0), x)
    }

    fn product(&self) -> Vec<f64> {
        let (x, points, d) = black_box((&self.x[..], &self.points[..], DIMENSION));
        hvp!(|x| ours::log_likelihood(x, points, d, 0.0), x, &self.direction)
    }

    /// The gradient at `x`, by one forward pass for each `LANES` of its entries.
    fn by_passes<T: num_dual::DualNum + Copy>(
        x: impl Iterator<Item = T>,
        f: impl Fn(&[DualSVec<T, LANES>]) -> DualSVec<T, LANES>,
    ) -> Vec<T> {
        let mut x = Vec::from_iter(x.map(DualSVec::from_re));
        let mut gradient = Vec::with_capacity(x.len());
        for start in (0..x.len()).step_by(LANES) {
            let lanes = start..x.len().min(start + LANES);
            lanes.clone().for_each(|i| x[i] = x[i].derivative(i - start));
            let slopes = f(&x).eps.unwrap_generic(nalgebra::Const::<LANES>, nalgebra::U1);
            gradient.extend(slopes.iter().take(lanes.len()));
            lanes.for_each(|i| x[i] = DualSVec::from_re(x[i].re));
        }
        gradient
    }

    fn num_dual_gradient(&self) -> Vec<f64> {
        let f = |x: &[_]| self.evaluate(by_num_dual::log_likelihood, x, DualSVec64::from(0.0));
        Self::by_passes(self.x.iter().copied(), f)
    }

    fn num_dual_product(&self) -> Vec<f64> {
        let x = self.x.iter().zip(&self.direction).map(|(&x, &v)| Dual64::new(x, v));
        let f = |x: &[_]| self.evaluate(by_num_dual_nested::log_likelihood, x, 0.0.into());
        Self::by_passes(x, f).iter().map(|slope| slope.eps).collect()
    }

    fn echidna_gradient(&self) -> Vec<f64> {
        let zero = Reverse64::constant(0.0);
        echidna::grad(|x| self.evaluate(by_echidna::log_likelihood, x, zero), &self.x)
    }

    /// The gradient of the slope along the direction.
    fn echidna_product(&self) -> Vec<f64> {
        let slope = |x: &[Reverse64]| {
            let pairs = x.iter().zip(&self.direction);
            let x = Vec::from_iter(pairs.map(|(&x, &v)| Dual::new(x, Reverse64::constant(v))));
            self.evaluate(by_echidna_nested::log_likelihood, &x, nested_constant(0.0)).eps
        };
        echidna::grad(slope, &self.x)
    }

    fn echidna_tape(&self) -> BytecodeTape<f64> {
        let zero = BReverse64::constant(0.0);
        let f = |x: &[_]| self.evaluate(by_echidna_bytecode::log_likelihood, x, zero);
        let (mut tape, _) = echidna::record(f, &self.x);
        tape.optimize();
        tape
    }

    fn reverse_gradient(&self, tape: &'static reverse::Tape) -> Vec<f64> {
        tape.clear();
        let x = tape.add_vars(&self.x);
        self.evaluate(by_reverse::log_likelihood, &x, tape.add_var(0.0)).grad().wrt(&x)
    }
}

fn title(what: &str, points: usize) -> String {
    format!(
        "{what} of a Gaussian mixture: d = {DIMENSION}, {COMPONENTS} components, {points} points"
    )
}

/// num-dual's times for the gradient and the product, scaled to all the points.
fn num_dual() -> [f64; 2] {
    let problem = Problem::new(FEW_POINTS);
    assert_agree("num-dual", &problem.num_dual_gradient(), &problem.gradient());
    assert_agree("num-dual", &problem.num_dual_product(), &problem.product());
    let [_, gradient, product] = compare(
        &title("Forward passes", FEW_POINTS),
        [
            rival("plain", || problem.plain()),
            rival("num-dual, gradient", || problem.num_dual_gradient()),
            rival("num-dual, product", || problem.num_dual_product()),
        ],
    );
    let (passes, scale) = (PARAMETERS.div_ceil(LANES), POINTS as f64 / FEW_POINTS as f64);
    let [gradient, product] = [gradient * scale, product * scale];
    println!("  num-dual has no reverse mode, and makes {passes} passes, so it gets fewer points");
    println!("  scaled to {POINTS} points: gradient {gradient:.2} s, product {product:.2} s");
    [gradient, product]
}

/// Our time, and the best of the peers'.
fn gradients(problem: &Problem, recorded: &mut BytecodeTape<f64>) -> (f64, f64) {
    // A `'static` tape spares the shared source a lifetime parameter.
    let tape: &reverse::Tape = Box::leak(Box::default());
    let mut adjoints = Vec::new();
    let mut replay = || recorded.gradient_with_buf(&problem.x, &mut adjoints);
    let want = problem.gradient();
    assert_agree("echidna", &problem.echidna_gradient(), &want);
    assert_agree("echidna's recorded tape", &replay(), &want);
    assert_agree("reverse", &problem.reverse_gradient(tape), &want);
    let [_, ours, peers @ ..] = compare(
        &title("The gradient", POINTS),
        [
            rival("plain", || problem.plain()),
            rival("ad-runtime", || problem.gradient()),
            rival("echidna, grad", || problem.echidna_gradient()),
            rival("echidna, recorded tape", replay),
            rival("reverse, reused tape", || problem.reverse_gradient(tape)),
        ],
    );
    (ours, peers.into_iter().fold(f64::INFINITY, f64::min))
}

/// Our time, and the best of the peers'.
fn products(problem: &Problem, recorded: &BytecodeTape<f64>) -> (f64, f64) {
    let (mut values, mut adjoints) = (Vec::new(), Vec::new());
    let mut replay =
        || recorded.hvp_with_buf(&problem.x, &problem.direction, &mut values, &mut adjoints).1;
    let want = problem.product();
    assert_agree("echidna", &problem.echidna_product(), &want);
    assert_agree("echidna's recorded tape", &replay(), &want);
    let [_, ours, nested, replayed] = compare(
        &title("A Hessian-vector product", POINTS),
        [
            rival("plain", || problem.plain()),
            rival("ad-runtime", || problem.product()),
            rival("echidna, grad of a Dual", || problem.echidna_product()),
            rival("echidna, recorded tape", replay),
        ],
    );
    println!("  reverse has no second derivatives");
    (ours, nested.min(replayed))
}

pub fn run() {
    let problem = Problem::new(POINTS);
    // Recording and optimising this tape is not timed.
    let mut recorded = problem.echidna_tape();
    let (gradient, peer_gradient) = gradients(&problem, &mut recorded);
    let (product, peer_product) = products(&problem, &recorded);
    let [forward_gradient, forward_product] = num_dual();
    println!("The Gaussian mixture's ratios");
    for (name, ratio) in [
        ("gradient, the best peer over ad-runtime", peer_gradient.min(forward_gradient) / gradient),
        ("product, the best peer over ad-runtime", peer_product.min(forward_product) / product),
        ("ad-runtime, product over gradient", product / gradient),
    ] {
        println!("  {name:<44} {ratio:>8.2}");
    }
}
