//! Control flow, data, mutation, closures and overloads.

use ad_runtime::prelude::*;
use std::ops::{AddAssign, Index, IndexMut, Mul};

#[derive(Tangent, Clone, Copy)]
struct Pair {
    a: f64,
    b: f64,
}

#[differentiate]
impl Mul<f64> for Pair {
    type Output = Pair;

    fn mul(self, factor: f64) -> Pair {
        Pair { a: self.a * factor, b: self.b * factor }
    }
}

#[differentiate]
impl AddAssign for Pair {
    fn add_assign(&mut self, other: Pair) {
        (self.a, self.b) = (self.a + other.a, self.b + other.b * self.a);
    }
}

#[differentiate]
impl Index<bool> for Pair {
    type Output = f64;

    fn index(&self, is_second: bool) -> &f64 {
        if is_second { &self.b } else { &self.a }
    }
}

#[differentiate]
impl IndexMut<bool> for Pair {
    fn index_mut(&mut self, is_second: bool) -> &mut f64 {
        if is_second { &mut self.b } else { &mut self.a }
    }
}

#[derive(Tangent, Clone)]
pub struct Table {
    pub columns: usize,
    pub cells: Vec<f64>,
}

#[differentiate]
impl Index<(usize, usize)> for Table {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.cells[row * self.columns + column]
    }
}

#[differentiate]
impl IndexMut<(usize, usize)> for Table {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.cells[row * self.columns + column]
    }
}

#[derive(Tangent)]
enum Spring {
    Slack,
    Linear(f64),
    Cubic { stiffness: f64, label: String },
}

#[differentiate]
impl Spring {
    fn force(&self, stretch: f64) -> f64 {
        match self {
            Spring::Slack => 0.0,
            Spring::Linear(stiffness) => stiffness * stretch,
            Spring::Cubic { stiffness, label } => stiffness * stretch.powi(label.len() as i32),
        }
    }
}

#[differentiate]
fn payload<T>(option: Option<T>) -> T {
    match option {
        Some(value) => value,
        None => panic!("the option is empty"),
    }
}

#[differentiate]
fn power(x: f64, exponent: u32) -> f64 {
    if exponent == 0 { 1.0 } else { x * power(x, exponent - 1) }
}

#[differentiate]
fn twice(mut step: impl FnMut(f64) -> f64, start: f64) -> f64 {
    let middle = step(start);
    step(middle)
}

#[differentiate]
fn ratio(x: &[f64], index: usize) -> Option<f64> {
    Some(x.get(index)? / x[0])
}

#[differentiate]
fn rotate(values: &mut [f64], angle: f64) {
    let (sin, cos) = angle.sin_cos();
    (values[0], values[1]) = (cos * values[0] - sin * values[1], sin * values[0] + cos * values[1]);
}

cases! {
    fn a_value_that_only_a_pattern_or_a_block_names(x) {
        payload(Some(x[0] * x[1])) * { let inner = x[2]; inner } * Some(x[3]).expect("a value")
    }

    fn enums(x) {
        let cubic = Spring::Cubic { stiffness: x[1], label: "abc".to_owned() };
        Spring::Slack.force(x[0]) + Spring::Linear(x[0]).force(x[2]) * cubic.force(x[3])
    }

    fn exits_from_nested_loops(x) {
        let mut total = x[0];
        'rows: for row in 0..x.len() {
            for column in 0..x.len() {
                if column > row {
                    continue 'rows;
                }
                if row + column == 7 {
                    break 'rows;
                }
                total = total.sin() + x[row] * x[column];
            }
        }
        total * ratio(x, 2).unwrap() + ratio(x, 9).unwrap_or(x[4])
    }

    fn recursion(x) {
        power(x[0] * x[1], 5)
    }

    fn a_closure_writes_what_it_captures(x) {
        let mut trace = x[1];
        twice(|y| { trace *= y; y * x[0] + trace }, x[2]) * trace
    }

    fn overloads(x) {
        let mut pair = Pair { a: x[0], b: x[1] };
        pair += pair * x[2];
        pair[true] *= pair[false];
        let mut table = Table { columns: 2, cells: vec![1.0; 4] };
        table[(1, 0)] = pair.b * x[3];
        table[(0, 1)] *= table[(1, 0)] * pair.a;
        table[(0, 1)] + table[(1, 1)] * x[4]
    }

    fn vectors_grow_and_are_copied(x) {
        let mut values = x[..2].to_vec();
        for index in 2..100 {
            values.push((values[index - 1] * values[index - 2] + x[2]).sin());
        }
        let mut copy = values.clone();
        rotate(&mut copy[98..], x[3]);
        std::mem::swap(&mut values, &mut copy);
        values[99] * copy[99]
    }

    fn a_loan_outlives_its_statement(x) {
        let mut array = [x[0], x[1], 2.0];
        let chosen = if x[2] > 0.0 { &mut array[1] } else { &mut array[0] };
        *chosen *= x[3];
        rotate(&mut array, x[4]);
        array[0] * array[1]
    }
}
