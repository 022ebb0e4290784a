use ad_runtime::prelude::*;

trait Soft {
    fn abs(&self) -> f64;
    fn to_f64(self) -> f64;
}

impl Soft for f64 {
    fn abs(&self) -> f64 {
        (self * self + 1.0).sqrt()
    }

    fn to_f64(self) -> f64 {
        6.0 * self
    }
}

#[differentiate]
fn total(x: &[f64]) -> f64 {
    x.iter().map(|x| x.abs()).sum()
}

#[differentiate]
fn first(x: &[f64]) -> f64 {
    x.first().unwrap().abs()
}

#[differentiate]
fn converted(x: f64) -> f64 {
    x.to_f64()
}

trait Backwards {
    fn iter(&self) -> std::iter::Rev<std::slice::Iter<'_, f64>>;
}

impl Backwards for Vec<f64> {
    fn iter(&self) -> std::iter::Rev<std::slice::Iter<'_, f64>> {
        self.as_slice().iter().rev()
    }
}

#[differentiate]
fn horner(coefficients: Vec<f64>, x: f64) -> f64 {
    let mut sum = 0.0;
    for coefficient in coefficients.iter() {
        sum = sum * x + coefficient;
    }
    sum
}

fn main() {}
