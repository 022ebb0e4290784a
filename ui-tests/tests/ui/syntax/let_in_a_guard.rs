use ad_runtime::prelude::*;

#[differentiate]
fn reads(x: &[f64], index: Option<usize>) -> f64 {
    match index {
        Some(i) if let Some(y) = x.get(i) => *y,
        _ => 0.0,
    }
}

#[differentiate]
fn writes(x: f64, index: Option<usize>) -> f64 {
    let mut cells = [0.0; 2];
    match index {
        Some(i) if let Some(cell) = cells.get_mut(i) => *cell = x,
        _ => {}
    }
    cells[0]
}

#[differentiate]
fn borrows(x: f64, index: usize) -> f64 {
    let mut held = Some(0.0);
    match index {
        0 if let Some(ref mut cell) = held => *cell = x,
        _ => {}
    }
    held.unwrap()
}

#[differentiate]
fn chains(pair: Option<(f64, Option<f64>)>) -> f64 {
    let mut total = 0.0;
    match pair {
        Some((a, rest)) if a > 0.0 && let copy = rest && let Some(b) = copy => total += b,
        _ => {}
    }
    total
}

fn main() {}
