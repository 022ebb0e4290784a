//! Small structs, tuples and arrays, on their way between registers and memory.

use ad_runtime::prelude::*;
use std::array;
use std::ops::{Add, AddAssign, Index, IndexMut, Mul, MulAssign};

#[derive(Tangent, Clone, Copy, Default)]
pub struct Pair {
    pub a: f64,
    pub b: f64,
}

#[derive(Tangent, Clone)]
struct Labelled {
    label: String,
    #[tangent(skip)]
    cached: f64,
    pair: Pair,
    count: u8,
    gains: [f64; 2],
}

#[derive(Tangent, Clone)]
pub struct Grid {
    pub columns: usize,
    pub cells: Vec<f64>,
}

#[differentiate]
mod operators {
    use super::*;

    impl Pair {
        pub fn dot(self, other: &Pair) -> f64 {
            self.a * other.a + self.b * other.b
        }

        pub fn turn(&mut self) {
            *self = Pair { a: -self.b, b: self.a * self.b };
        }
    }

    impl Add for Pair {
        type Output = Pair;

        fn add(self, other: Pair) -> Pair {
            Pair { a: self.a + other.a, b: self.b + other.b }
        }
    }

    impl Mul<f64> for Pair {
        type Output = Pair;

        fn mul(self, factor: f64) -> Pair {
            Pair { a: self.a * factor, b: self.b * factor }
        }
    }

    impl AddAssign for Pair {
        fn add_assign(&mut self, other: Pair) {
            *self = *self + other;
        }
    }

    impl MulAssign<f64> for Pair {
        fn mul_assign(&mut self, factor: f64) {
            if factor < 0.0 {
                return self.turn();
            }
            let Pair { a, b } = self;
            *a *= factor * *b;
        }
    }

    impl Index<bool> for Pair {
        type Output = f64;

        fn index(&self, is_second: bool) -> &f64 {
            if is_second { &self.b } else { &self.a }
        }
    }

    impl IndexMut<bool> for Pair {
        fn index_mut(&mut self, is_second: bool) -> &mut f64 {
            if is_second { &mut self.b } else { &mut self.a }
        }
    }

    impl Index<(usize, usize)> for Grid {
        type Output = f64;

        fn index(&self, (row, column): (usize, usize)) -> &f64 {
            &self.cells[row * self.columns + column]
        }
    }

    impl IndexMut<(usize, usize)> for Grid {
        fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
            &mut self.cells[row * self.columns + column]
        }
    }
}

#[differentiate]
fn ends(values: &[f64]) -> f64 {
    values[0] * values[values.len() - 1] + values[1..].iter().map(|v| v.sin()).sum::<f64>()
}

#[differentiate]
fn shifted<const N: usize>(values: &[f64; N], by: f64) -> [f64; N] {
    let mut result = [1.0; N];
    for index in 1..N {
        result[index] = result[index - 1] * by + values[index];
    }
    array::from_fn(|index| result[index] * values[0])
}

#[differentiate]
fn is_even(pair: Pair, depth: u32) -> Pair {
    if depth == 0 { pair } else { is_odd(pair, depth - 1) }
}

#[differentiate]
fn is_odd(pair: Pair, depth: u32) -> Pair {
    is_even(pair * pair.b.cos(), depth)
}

cases! {
    fn operators_in_place(x) {
        let mut pair = Pair { a: x[0], b: 2.0 };
        let before = pair;
        pair += pair * x[2];
        pair *= x[3];
        pair *= x[4];
        pair[true] *= pair[false];
        let mut grid = Grid { columns: 2, cells: vec![1.0; 4] };
        grid[(1, 0)] = pair.b * x[3];
        grid[(0, 1)] *= grid[(1, 0)] * pair.a;
        grid[(0, 1)] + before.dot(&pair)
    }

    fn fields_without_floats_take_no_place(x) {
        let pair = Pair { a: x[0], b: x[1] };
        let mut first = Labelled { gains: [x[2], x[3]], label: "a".into(), count: 2, pair, cached: 3.0 };
        first.gains[usize::from(first.count) - 1] *= first.pair.b * first.cached;
        let second = Labelled { pair: pair * x[4], ..first.clone() };
        let Labelled { pair: Pair { b, .. }, gains: [.., last], .. } = second;
        let Labelled { gains: [ref mut gain, _], .. } = first;
        *gain *= b;
        first.gains[0] * last + first.pair.a
    }

    fn a_copy_in_a_vector_outlives_a_write(x) {
        let mut pairs = vec![Pair { a: x[0], b: x[1] }; 3];
        let (copy, first) = (pairs.clone(), pairs[0]);
        pairs[0] += copy[1] * x[2];
        pairs[1] = pairs[0];
        pairs[1].turn();
        pairs[2].b = x[3];
        pairs.iter().zip(&copy).map(|(new, old)| new.dot(old)).sum::<f64>() * first.a
    }

    fn arrays_of_two_lengths_meet_as_slices(x) {
        let (short, long) = ([x[0], x[1]], [x[2], 2.0, x[3], x[4], x[5]]);
        let mut chosen: &[f64] = if x[0] < 0.0 { &short } else { &long };
        let first = ends(chosen) * ends(&short) * ends({ &long });
        chosen = &short;
        first * chosen[1]
    }

    fn a_slot_may_hold_a_reference(x) {
        let (mut own, other) = (x[0], Pair { a: x[1], b: x[2] });
        let mut references: (&f64, &Pair) = (&mut own, &Pair { a: 1.0, b: 2.0 });
        let before = references.0 * references.1.b;
        references.0 = &x[3];
        references.1 = &other;
        before * references.0 * references.1.b
    }

    fn generic_lengths(x) {
        let long: [f64; 20] = array::from_fn(|index| x[index % 6] / 3.0);
        shifted(&[x[0], x[1], x[2]], x[3])[2] * shifted(&long, x[4])[19]
    }

    fn a_large_value_stays_in_memory(x) {
        let mut large = [[[x[0], x[1], x[2]]; 4]; 4];
        large[1][2] = large[0][0].map(|entry| entry * x[3]);
        let row = large[1];
        large[1][2][0] = x[4];
        row[2][0] * large[1][2][0] * large[3][3][1]
    }

    fn tables(x) {
        let mut count = x[5];
        let row: [f64; 3] = array::from_fn(|i| {
            count *= x[i];
            if i == 1 { 2.0 } else { count }
        });
        let grid: [[f64; 3]; 2] = array::from_fn(|i| array::from_fn(|j| row[i] * row[j]));
        let owned = [vec![x[0]], vec![x[1], x[2]]].map(|mut part| {
            part.push(part[0] * count);
            part
        });
        grid[0][2] * grid[1][0] * owned[1][2] * [x[0], x[1]].map(|value| Pair { a: value, b: count })[1].a
    }

    fn mutual_recursion(x) {
        is_even(Pair { a: x[0], b: x[1] }, 4).a
    }
}
