use ad_runtime::prelude::*;

struct Workspace {
    total: f64,
}

#[differentiate]
fn relay(workspace: &mut Workspace, x: f64) -> f64 {
    let Workspace { total } = workspace;
    *total = x;
    workspace.total
}

fn main() {}
