//! The derivatives of `ln Γ`, by the recurrence, the reflection formula and the asymptotic series.

use std::f64::consts::PI;

/// B₂, B₄ and so on.
const BERNOULLI: [f64; 8] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
];

/// From here on, the terms that the series leaves out are below rounding, up to order four.
const LARGE: f64 = 16.0;

fn factorial(n: u8) -> f64 {
    (1..=n).map(f64::from).product()
}

/// The derivative of `ln Γ` whose order is `order + 1`.
pub fn polygamma(order: u8, mut x: f64) -> f64 {
    let sign = if order.is_multiple_of(2) { 1.0 } else { -1.0 };
    if x < 0.0 {
        let cotangent = (PI * (x - x.round())).tan().recip();
        return sign * polygamma(order, 1.0 - x) - PI * cotangent_derivative(order, cotangent);
    }
    let (scale, power, mut steps) = (factorial(order), i32::from(order) + 1, 0.0);
    while x < LARGE {
        steps += x.recip().powi(power);
        x += 1.0;
    }
    let inverse = x.recip();
    let leading = match order {
        0 => -x.ln(),
        _ => factorial(order - 1) * inverse.powi(order.into()),
    };
    let terms = BERNOULLI.iter().zip(1..).map(|(bernoulli, k): (_, u8)| {
        let weight = factorial(2 * k + order - 1) / factorial(2 * k);
        bernoulli * weight * inverse.powi((2 * k + order).into())
    });
    -sign * (terms.sum::<f64>() + scale * (0.5 * inverse.powi(power) + steps) + leading)
}

/// A derivative of `cot πx`, whose first is `-π (1 + cot² πx)`. The rest follow by Leibniz's rule.
fn cotangent_derivative(order: u8, cotangent: f64) -> f64 {
    let Some(below) = order.checked_sub(1) else { return cotangent };
    let term = |left| {
        let binomial = factorial(below) / (factorial(left) * factorial(below - left));
        binomial
            * cotangent_derivative(left, cotangent)
            * cotangent_derivative(below - left, cotangent)
    };
    -PI * (f64::from(below == 0) + (0..=below).map(term).sum::<f64>())
}
