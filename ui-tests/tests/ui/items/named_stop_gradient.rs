use ad_runtime::differentiate;

#[differentiate]
fn stop_gradient(x: f64) -> f64 {
    x.clamp(-1.0, 1.0)
}

fn main() {}
