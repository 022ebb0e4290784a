use ad_runtime::prelude::*;

#[differentiate]
fn by_method(x: &[f64]) -> f64 {
    let (mut seen, mut total) = (0.0, 0.0);
    for ((_, a), b) in x.iter().map(|a| { seen += a; a }).enumerate().zip(&x[1..]) {
        total += a * b;
    }
    total + seen
}

#[differentiate]
fn by_function(x: &[f64]) -> f64 {
    let mut count = 0;
    let pairs = std::iter::zip((0..9).map(|i| { count += 1; i }), x);
    pairs.map(|(i, x)| x.powi(i)).sum::<f64>() / f64::from(count)
}

fn main() {}
