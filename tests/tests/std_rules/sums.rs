use ad_runtime::prelude::*;

cases! {
    fn sums(x) {
        let mut v = x.to_vec();
        let count: usize = x.iter().map(|v| usize::from(*v > 0.0)).sum();
        let scaled: f64 = v.iter_mut().map(|v| &*v).sum();
        x.iter().sum::<f64>() * x.iter().map(|v| v * v).sum::<f64>() * count as f64 + scaled
    }

    fn an_empty_sum_is_negative_zero(x) {
        x[..0].iter().sum::<f64>()
    }

    fn products_with_zeros(x) {
        x.iter().product::<f64>()
            + x.iter().map(|v| v - 0.9).product::<f64>()
            + [x[0] - 0.7, x[1], x[2] - 0.9].into_iter().product::<f64>()
            + x[..0].iter().product::<f64>()
    }

    fn fallible(x) {
        let whole: Option<f64> = x.iter().map(|v| Some(v * v)).sum();
        let cut: Option<f64> = x.iter().map(|v| (*v > 0.0).then_some(*v)).product();
        let error: Result<f64, f64> = x.iter().map(|&v| if v > 0.0 { Ok(v) } else { Err(v) }).sum();
        whole.unwrap() * cut.unwrap_or(x[0]) * error.unwrap_err()
    }

    fn generic(x) {
        moments(x)
    }
}

#[differentiate]
fn moments<T: Real>(x: &[T]) -> T {
    x.iter().sum::<T>() * x.iter().map(|&v| v.cos()).product::<T>()
}
