use ad_runtime::prelude::*;

mod kelvin {
    pub fn from(celsius: f64) -> f64 {
        celsius + 273.15
    }
}

#[differentiate]
fn pressure(celsius: f64) -> f64 {
    kelvin::from(celsius) * 8.314
}

fn main() {}
