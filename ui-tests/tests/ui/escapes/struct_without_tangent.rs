use ad_runtime::prelude::*;

struct Workspace {
    total: f64,
}

#[differentiate]
fn assigned(workspace: &mut Workspace, x: f64) -> f64 {
    workspace.total = x;
    workspace.total
}

#[differentiate]
fn built(x: f64) -> f64 {
    let workspace = Workspace { total: x };
    workspace.total
}

fn main() {}
