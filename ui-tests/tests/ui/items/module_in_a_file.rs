use ad_runtime::prelude::*;

#[differentiate]
#[path = "../accepted.rs"]
mod elsewhere;

fn main() {}
