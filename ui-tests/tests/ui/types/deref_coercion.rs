use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Samples(Vec<f64>);

impl std::ops::Deref for Samples {
    type Target = [f64];
    fn deref(&self) -> &[f64] {
        &self.0
    }
}

#[differentiate]
fn first(samples: &Samples) -> f64 {
    let values: &[f64] = samples;
    values[0]
}

fn main() {}
