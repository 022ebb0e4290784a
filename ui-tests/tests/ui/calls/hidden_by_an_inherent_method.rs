use ad_runtime::prelude::*;

#[differentiate]
trait Potential {
    fn energy(&self, r: f64) -> f64;
    fn force(&self, r: f64) -> f64;
}

#[derive(Tangent)]
struct Spring<T, const N: usize>([T; N]);

impl<T, const N: usize> Spring<T, N> {
    fn energy(&self, r: f64) -> f64 {
        r * r
    }

    fn force(&self, r: f64) -> f64 {
        r
    }
}

#[differentiate]
impl<T: Copy, const N: usize> Potential for Spring<T, N> {
    fn energy(&self, r: f64) -> f64 {
        r
    }

    fn force(&self, r: f64) -> f64 {
        Self::force(self, r)
    }
}

#[differentiate]
fn f(r: f64) -> f64 {
    Spring([r]).energy(r)
}

fn main() {}
