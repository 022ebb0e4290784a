use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Clock(f64);

impl Clock {
    fn tick(&mut self) -> bool {
        self.0 *= 2.0;
        true
    }
}

#[differentiate]
fn later(mut clock: Clock) -> f64 {
    if clock.tick() { clock.0 } else { 0.0 }
}

fn main() {}
