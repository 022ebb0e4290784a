use ad_runtime::prelude::*;
use std::ops::Add;

#[derive(Clone, Copy, Tangent)]
struct Metres(f64);

impl Add for Metres {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[differentiate]
fn twice<V: Copy + Add<Output = V>>(value: V) -> V {
    value + value
}

fn main() {
    gradient!(|x: f64| twice(Metres(x)).0, 1.0);
}
