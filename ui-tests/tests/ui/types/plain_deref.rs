use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Point {
    x: f64,
}

#[derive(Tangent)]
struct Wrapper(Point);

impl std::ops::Deref for Wrapper {
    type Target = Point;
    fn deref(&self) -> &Point {
        &self.0
    }
}

#[differentiate]
fn field(wrapper: &Wrapper) -> f64 {
    wrapper.x
}

#[differentiate]
fn dereferenced(wrapper: Wrapper) -> f64 {
    (*wrapper).x
}

#[differentiate]
fn optional(wrapper: &Option<Wrapper>) -> Option<&Point> {
    wrapper.as_deref()
}

fn main() {}
