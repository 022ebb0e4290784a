use ad_runtime::prelude::*;

trait Geometry {
    fn len(&self) -> f64;
}

impl Geometry for [f64; 2] {
    fn len(&self) -> f64 {
        self[0].hypot(self[1])
    }
}

#[differentiate]
fn length(points: &[[f64; 2]], x: f64) -> f64 {
    let mut total = 0.0;
    for i in 0..points.len() {
        total += x * points[i].len();
    }
    total
}

#[derive(Tangent)]
struct Gauge(f64);

#[differentiate]
impl From<f64> for Gauge {
    fn from(value: f64) -> Gauge {
        Gauge(value)
    }
}

impl Gauge {
    fn from(value: f64) -> Gauge {
        Gauge(2.0 * value)
    }

    fn get(&mut self) -> f64 {
        self.0 *= 2.0;
        self.0
    }
}

#[differentiate]
fn conversion(x: f64) -> f64 {
    Gauge::from(x).0
}

#[differentiate]
fn reader(x: f64) -> f64 {
    let mut gauge = Gauge(x);
    if gauge.get() > 0.0 { gauge.0 } else { x }
}

macro_rules! format {
    ($value:expr) => {
        2.0 * $value
    };
}

#[differentiate]
fn printer(x: f64) -> f64 {
    x * format!(x)
}

fn main() {}
