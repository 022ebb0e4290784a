use ad_runtime::prelude::*;

fn square(t: f64) -> f64 {
    t * t
}

#[differentiate]
trait Model {
    fn at(&self, t: f64) -> f64;
}

#[derive(Tangent)]
struct Curve<F>(F);

#[differentiate]
impl<F: Fn(f64) -> f64> Model for Curve<F> {
    fn at(&self, t: f64) -> f64 {
        (self.0)(t)
    }
}

#[differentiate]
fn in_an_array(x: f64) -> f64 {
    let curves: [&dyn Fn(f64) -> f64; 1] = [&|t| x * square(t)];
    curves.iter().map(|curve| curve(x)).sum()
}

#[differentiate]
fn in_an_object(x: f64) -> f64 {
    let curve = Curve(|t| x * square(t));
    let model: &dyn Model = &curve;
    model.at(x)
}

#[differentiate]
fn lends_its_argument(x: f64) -> f64 {
    fn plain<F: Fn(&mut [f64]) -> &mut f64>(closure: F) -> F {
        closure
    }
    let (first, mut pair) = (plain(|all| &mut all[0]), [1.0, 2.0]);
    *first(&mut pair) = x;
    pair[0]
}

fn main() {}
