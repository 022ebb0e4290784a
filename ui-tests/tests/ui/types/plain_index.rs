use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Row(Vec<f64>);

impl std::ops::Index<usize> for Row {
    type Output = f64;
    fn index(&self, i: usize) -> &f64 {
        &self.0[i]
    }
}

#[differentiate]
fn first(row: &Row) -> f64 {
    row[0]
}

fn main() {}
