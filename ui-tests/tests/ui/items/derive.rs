use ad_runtime::prelude::*;

struct Handle;

#[derive(Tangent)]
struct FieldWithoutTangent {
    handle: Handle,
    weight: f64,
}

#[derive(Tangent)]
struct UnknownOption {
    #[tangent(ignore)]
    weight: f64,
}

#[derive(Clone, Debug, PartialEq, Tangent)]
#[tangent(self)]
struct NotItsOwnTangent {
    weight: f64,
    count: usize,
}

#[derive(Tangent)]
union Bits {
    float: f64,
    integer: u64,
}

fn main() {}
