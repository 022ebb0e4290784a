use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Tail(Vec<f64>);

#[differentiate]
impl std::ops::Deref for Tail {
    type Target = [f64];
    fn deref(&self) -> &[f64] {
        &self.0[1..]
    }
}

fn main() {}
