use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Metres(f64);

#[differentiate]
impl Clone for Metres {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

fn main() {}
