use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Overshoot(f64);

impl From<f64> for Overshoot {
    fn from(excess: f64) -> Self {
        Overshoot(excess)
    }
}

#[differentiate]
fn bounded(x: f64) -> Result<f64, f64> {
    if x > 1.0 { Err(x - 1.0) } else { Ok(x) }
}

#[differentiate]
fn doubled(x: f64) -> Result<f64, Overshoot> {
    Ok(2.0 * bounded(x)?)
}

fn main() {}
