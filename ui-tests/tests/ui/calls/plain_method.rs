use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Span(f64);

impl Span {
    fn len(&self) -> f64 {
        self.0
    }
}

#[differentiate]
fn moment(span: &Span) -> f64 {
    span.len()
}

fn main() {}
