use ad_runtime::prelude::*;

#[derive(Clone, Copy, Tangent)]
#[allow(non_camel_case_types)]
struct f32(f64);

impl std::ops::Neg for f32 {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[differentiate]
fn opposite(x: f32) -> f32 {
    -x
}

fn main() {}
