use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Stack(Vec<f64>);

#[differentiate]
impl Stack {
    fn last(&mut self) -> f64 {
        self.0.pop().unwrap()
    }
}

#[differentiate]
fn top(mut stack: Stack) -> f64 {
    stack.last()
}

fn main() {}
