use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Metres(f64);

impl std::ops::Add for Metres {
    type Output = f64;
    fn add(self, other: Self) -> f64 {
        self.0 + other.0
    }
}

#[differentiate]
fn total(a: Metres, b: Metres) -> f64 {
    a + b
}

fn main() {}
