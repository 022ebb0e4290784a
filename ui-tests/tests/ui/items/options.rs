use ad_runtime::prelude::*;

#[differentiate(backward)]
fn unknown(x: f64) -> f64 {
    x
}

#[differentiate(constant, jvp = rule)]
fn constant_with_a_rule(x: f64) -> f64 {
    x
}

#[differentiate(save = solve)]
fn save_without_a_rule(x: f64) -> f64 {
    x
}

#[differentiate(jvp = rule)]
mod rule_on_a_module {}

#[differentiate]
fn on_a_parameter(#[tangent(constant)] x: f64) -> f64 {
    x
}

fn main() {}
