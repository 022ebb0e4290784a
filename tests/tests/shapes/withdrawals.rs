//! A few floats behind a `&mut`, which a function or a turn of a loop changes in registers.

use ad_runtime::prelude::*;
use nalgebra::Vector3;

#[derive(Tangent, Clone, Copy, Default)]
pub struct Filter {
    pub gain: f64,
    pub delays: [f64; 2],
    pub phase: usize,
}

#[differentiate]
impl Filter {
    fn of(x: &[f64]) -> Self {
        Filter { gain: x[0], delays: [x[1], x[2]], phase: 0 }
    }

    fn step(&mut self, input: f64) -> f64 {
        let output = self.gain * input;
        self.gain = self.delays[0] * output;
        self.delays[self.phase] += output * self.gain;
        self.phase = 1 - self.phase;
        if output < 0.0 {
            return self.delays[1];
        }
        self.delays[0] *= output;
        output
    }

    fn loaded(&mut self, input: f64) -> &mut f64 {
        self.gain *= input;
        self.delays[0] = self.gain;
        &mut self.delays[0]
    }
}

cases! {
    fn every_way_out_writes_back_and_a_copy_stays(x) {
        let mut filter = Filter::of(x);
        let before = filter;
        let outputs = filter.step(x[3]) * filter.step(x[5]);
        outputs * filter.gain * filter.delays[0] * filter.delays[1] * before.gain
    }

    fn a_part_that_is_returned_stays_in_memory(x) {
        let mut filter = Filter::of(x);
        *filter.loaded(x[3]) *= x[1];
        filter.gain * filter.delays[0]
    }

    fn items_change_while_a_clone_shares_them(x) {
        let mut filters = vec![Filter::of(x); 3];
        let before = filters.clone();
        for (filter, input) in filters.iter_mut().zip(x) {
            filter.gain += input;
            filter.delays[0] = filter.gain * filter.gain;
            filter.delays[1] *= filter.delays[0];
        }
        filters[1].delays[0] * filters[2].delays[1] * before[0].gain
    }

    fn small_vectors_are_summed_in_a_loop(x) {
        let sum: Vector3<f64> = x.iter().map(|&a| Vector3::new(a, a * x[0], 1.0)).sum();
        sum.norm()
    }
}
