//! Gradient of an SEIR model's misfit, through a generic RK4 that takes a closure on `[f64; N]`.

use everyday::prelude::*;
use std::array;

#[differentiate]
fn advanced<const N: usize>(y: &[f64; N], slope: &[f64; N], h: f64) -> [f64; N] {
    array::from_fn(|i| y[i] + h * slope[i])
}

#[differentiate]
fn rk4_step<const N: usize>(
    f: impl Fn(f64, &[f64; N]) -> [f64; N],
    t: f64,
    y: &[f64; N],
    h: f64,
) -> [f64; N] {
    let k1 = f(t, y);
    let k2 = f(t + h / 2.0, &advanced(y, &k1, h / 2.0));
    let k3 = f(t + h / 2.0, &advanced(y, &k2, h / 2.0));
    let k4 = f(t + h, &advanced(y, &k3, h));
    array::from_fn(|i| y[i] + h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]))
}

#[derive(Tangent, Clone)]
struct Rates {
    contact: f64,
    incubation: f64,
    recovery: f64,
    waning: f64,
    caution: f64,
}

#[differentiate]
impl Rates {
    fn flow(&self, t: f64, &[s, e, i, r]: &[f64; 4]) -> [f64; 4] {
        let infections = self.contact / (1.0 + self.caution * t) * s * i;
        let (onsets, recoveries, losses) =
            (self.incubation * e, self.recovery * i, self.waning * r);
        [losses - infections, infections - onsets, onsets - recoveries, recoveries - losses]
    }
}

#[differentiate]
fn misfit(rates: &Rates, daily_cases: &[f64]) -> f64 {
    const STEPS_A_DAY: usize = 5;
    let h = 1.0 / STEPS_A_DAY as f64;
    let (mut state, mut t, mut total) = ([0.99, 0.01, 0.0, 0.0], 0.0, 0.0);
    for observed in daily_cases {
        for _ in 0..STEPS_A_DAY {
            state = rk4_step(|t, y| rates.flow(t, y), t, &state, h);
            t += h;
        }
        total += (state[2] - observed).powi(2);
    }
    total
}

fn main() {
    let mut rng = everyday::Rng(8);
    let cases: Vec<f64> = (0..150).map(|_| rng.uniform(0.0, 0.1)).collect();
    let rates =
        Rates { contact: 0.5, incubation: 0.25, recovery: 0.14, waning: 0.02, caution: 0.01 };
    everyday::gradient(
        "epidemic",
        &rates,
        |r| misfit(r, &cases),
        |r| gradient!(|r| misfit(r, &cases), r),
    );
}
