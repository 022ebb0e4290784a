use ad_runtime::prelude::*;

#[differentiate]
trait Samples {
    fn spread(&self) -> f64;
}

#[differentiate]
impl Samples for [f64] {
    fn spread(&self) -> f64 {
        self[1] - self[0]
    }
}

trait Owned {
    fn spread(&self) -> f64;
}

impl Owned for Vec<f64> {
    fn spread(&self) -> f64 {
        self[1] * self[0]
    }
}

#[differentiate]
fn spread(values: Vec<f64>) -> f64 {
    values.spread()
}

fn main() {}
