use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Best(f64);

#[differentiate]
impl Best {
    fn offer(&mut self, value: f64) -> bool {
        self.0 = self.0.max(value);
        self.0 == value
    }
}

#[differentiate]
fn highest(x: f64) -> f64 {
    let mut best = Best(0.0);
    match x {
        y if best.offer(y) => best.0,
        _ => 0.0,
    }
}

fn main() {}
