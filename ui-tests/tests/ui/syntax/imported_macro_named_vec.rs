use ad_runtime::prelude::*;

mod reversed {
    macro_rules! items {
        ($($x:expr),*) => {
            Vec::from_iter([$($x),*].into_iter().rev())
        };
    }
    pub(crate) use items as vec;
}
use reversed::vec;

#[differentiate]
fn first(x: f64) -> f64 {
    vec![x, 2.0 * x][0]
}

fn main() {}
