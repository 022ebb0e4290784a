//! A loop finds what it only reads once. Whatever else it does with a variable has to be seen.

use crate::records::{Grid, Pair};
use ad_runtime::prelude::*;

#[derive(Tangent, Clone)]
struct Model {
    gain: f64,
    weights: Vec<f64>,
    pairs: Vec<Pair>,
}

#[differentiate]
impl Model {
    fn of(x: &[f64]) -> Model {
        Model { gain: x[0], weights: x[1..4].to_vec(), pairs: vec![Pair { a: x[4], b: x[5] }; 3] }
    }

    fn term(&self, index: usize) -> f64 {
        self.gain * self.weights[index % 3] * self.pairs[index % 3].b
    }

    fn decay(&mut self, index: usize) -> f64 {
        self.weights[index % 3] *= self.gain;
        self.weights.push(self.gain);
        self.gain
    }

    fn into_weights(self) -> Vec<f64> {
        self.weights
    }

    fn run(&mut self) -> f64 {
        let mut total = 0.0;
        for index in 0..5 {
            total += self.term(index) * self.decay(index);
        }
        total
    }

    fn spread(&mut self) -> f64 {
        let mut total = 0.0;
        for index in 0..5 {
            let (pair, gain) = (self.pairs[index % 3], self.gain);
            total += pair.a * gain * self.pairs[2].b;
        }
        self.gain = total;
        total
    }
}

#[derive(Tangent)]
struct Window<'a> {
    gain: f64,
    cells: &'a mut [f64],
}

#[differentiate]
impl Window<'_> {
    fn smear(&mut self) -> f64 {
        let mut total = 0.0;
        for index in 0..5 {
            let gain = self.gain;
            put(self.cells, index, gain * gain);
            total += self.cells[index] * self.cells[0];
        }
        total
    }
}

#[differentiate]
fn put(cells: &mut [f64], index: usize, value: f64) {
    cells[index] = value;
}

#[differentiate]
fn nudge(pair: &mut Pair) {
    pair.a *= pair.b;
}

cases! {
    fn methods_that_only_read(x) {
        let (mut model, mut total) = (Model::of(x), 0.0);
        for round in 0..5 {
            for index in 0..5 {
                total += model.term(index) * model.weights[0] + model.pairs[1].a;
            }
            model.weights[round % 3] = total.sin();
        }
        total
    }

    fn methods_that_write(x) {
        let (mut model, mut total) = (Model::of(x), 0.0);
        for index in 0..5 {
            total += model.term(index) * model.decay(index);
        }
        total * model.run()
    }

    fn parts_are_copied_out_of_a_borrow(x) {
        let mut model = Model::of(x);
        model.spread() * model.gain
    }

    fn a_borrow_in_a_field_is_passed_on(x) {
        let mut cells = Vec::from([x[1]]);
        cells.resize(5, 1.0);
        Window { gain: x[0], cells: &mut cells }.smear() * cells[4]
    }

    fn a_borrow_that_is_passed_on(x) {
        let (mut pair, mut total) = (Pair { a: x[0], b: x[1] }, 0.0);
        let lent = &mut pair;
        for _ in 0..5 {
            total += lent.a;
            nudge(lent);
        }
        total
    }

    fn a_copy_outlives_a_write_to_its_original(x) {
        let mut long = [x[0]; 20];
        let mut copies = Vec::new();
        for index in 0..5 {
            copies.push((long, long[index]));
        }
        long[1] = x[1];
        copies[2].0[1] * long[1] * copies[4].1
    }

    fn a_part_is_moved_out_of_a_clone(x) {
        let (model, mut index) = (Model::of(x), 0);
        let twin = model.clone();
        let mut weights = loop {
            index += 1;
            if model.term(index) > 100.0 || index == 3 {
                break model.into_weights();
            }
        };
        weights[0] *= x[0];
        weights[0] * twin.weights[0]
    }

    fn constants_among_the_parts(x) {
        let mut grid = Grid { columns: 2, cells: vec![1.5; 6] };
        grid[(0, 1)] = x[0];
        let model = Model { gain: 2.0, weights: vec![0.5; 3], pairs: vec![Pair { a: 1.0, b: x[1] }; 3] };
        (0..6)
            .map(|at| grid[(at / 2, at % 2)] * model.term(at) * grid.cells.iter().sum::<f64>())
            .sum()
    }

    fn counters_as_indices(x) {
        let (mut turned, given) = ([x[0]; 3], [x[1], x[2], x[3]]);
        for i in 1..3 {
            for j in 0..2 {
                turned[(i + j) % 3] *= given[2 * j] + turned[i - 1];
            }
        }
        turned[0] + turned[1] * turned[2]
    }
}
