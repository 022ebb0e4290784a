use ad_runtime::prelude::*;

fn improve(guess: &mut f64) -> f64 {
    *guess *= 0.5;
    *guess
}

#[differentiate]
fn half(p: f64) -> f64 {
    let mut guess = p;
    implicit!(|x: f64| 2.0 * x - p, improve(&mut guess)) + guess
}

#[differentiate]
fn half_in_place(p: f64, guess: &mut f64) -> f64 {
    implicit!(|x: f64| 2.0 * x - p, improve(guess))
}

fn main() {}
