use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Layer {
    weight: f64,
    activation: fn(f64) -> f64,
}

#[differentiate]
fn called(layer: &Layer) -> f64 {
    (layer.activation)(layer.weight)
}

#[differentiate]
fn apply(f: fn(f64) -> f64, x: f64) -> f64 {
    f(x)
}

#[differentiate]
fn passed(layer: &Layer) -> f64 {
    apply(layer.activation, layer.weight)
}

fn main() {}
