use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Kelvin(f64);

impl From<f64> for Kelvin {
    fn from(celsius: f64) -> Self {
        Self(celsius + 273.15)
    }
}

#[differentiate]
fn absolute(celsius: f64) -> Kelvin {
    celsius.into()
}

fn main() {}
