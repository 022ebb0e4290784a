//! Gradient of a volatility smile's misfit to option prices, in libm's functions, as `no_std` code has it.

use everyday::prelude::*;
use libm::{erfc, exp, log, pow, sqrt};
use std::f64::consts::FRAC_1_SQRT_2;

#[derive(Tangent)]
struct Quote {
    strike: f64,
    years: f64,
    price: f64,
}

#[derive(Tangent, Clone)]
struct Market {
    spot: f64,
    rate: f64,
    level: f64,
    skew: f64,
    curvature: f64,
    decay: f64,
}

#[differentiate]
fn normal_cdf(x: f64) -> f64 {
    0.5 * erfc(-x * FRAC_1_SQRT_2)
}

#[differentiate]
impl Market {
    /// Black's formula, with a volatility that is quadratic in the log-moneyness.
    fn call(&self, strike: f64, years: f64) -> f64 {
        let discounted = strike * exp(-self.rate * years);
        let moneyness = log(self.spot / discounted);
        let smile = (self.skew + self.curvature * moneyness) * moneyness * pow(years, -self.decay);
        let spread = (self.level + smile) * sqrt(years);
        let upper = moneyness / spread + 0.5 * spread;
        self.spot * normal_cdf(upper) - discounted * normal_cdf(upper - spread)
    }

    fn misfit(&self, quotes: &[Quote]) -> f64 {
        quotes
            .iter()
            .map(|quote| (self.call(quote.strike, quote.years) - quote.price).powi(2))
            .sum()
    }
}

fn main() {
    let mut rng = everyday::Rng(15);
    let mut quote = |_| Quote {
        strike: rng.uniform(0.7, 1.3),
        years: rng.uniform(0.2, 3.0),
        price: rng.uniform(0.05, 0.3),
    };
    let quotes: Vec<_> = (0..1000).map(&mut quote).collect();
    let market =
        Market { spot: 1.0, rate: 0.03, level: 0.25, skew: 0.1, curvature: 0.2, decay: 0.4 };
    everyday::gradient(
        "smile",
        &market,
        |market| market.misfit(&quotes),
        |market| gradient!(|market| market.misfit(&quotes), market),
    );
}
