use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Reset<'a>(Option<&'a mut f64>);

impl Drop for Reset<'_> {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|place| **place = 0.0);
    }
}

#[differentiate]
fn f(mut x: f64) -> f64 {
    drop(Reset(Some(&mut x)));
    x
}

fn main() {}
