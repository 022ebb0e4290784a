use ad_runtime::prelude::*;

#[derive(Tangent)]
struct State {
    seen: usize,
    total: f64,
}

macro_rules! visit {
    ($state:ident . $field:ident) => {{
        $state.total *= 2.0;
        $state.$field > 0
    }};
}

#[differentiate]
fn field(x: f64) -> f64 {
    let mut state = State { seen: 1, total: x };
    if visit!(state.seen) { state.total } else { x }
}

fn main() {}
