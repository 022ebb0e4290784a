use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Arm {
    angle: f64,
}

fn main() {
    let _ = jacobian!(|arm: Arm| [arm.angle.cos(), arm.angle.sin()], Arm { angle: 0.3 });
}
