//! Loops that are kernels if their unspelt types are those of floats, and general code if not.

use ad_runtime::prelude::*;
use nalgebra::{DMatrix, DVector};
use std::ops::{Deref, DerefMut};

#[derive(Tangent, Clone)]
pub struct Rod {
    pub heat: Vec<f64>,
    pub flux: Vec<f64>,
    pub rate: f64,
    pub width: usize,
}

#[derive(Tangent)]
struct Coated(Rod);

#[derive(Tangent)]
struct Table {
    rows: Vec<Vec<f64>>,
    columns: Vec<DVector<f64>>,
    order: Vec<usize>,
}

#[differentiate]
mod rods {
    use super::*;

    impl Rod {
        pub fn of(x: &[f64]) -> Rod {
            Rod { heat: x.to_vec(), flux: vec![x[1]; 6], rate: x[2], width: 3 }
        }

        pub fn step(&mut self) {
            for i in 1..self.heat.len() {
                self.heat[i] += self.flux[i] - self.flux[i - 1];
            }
        }

        pub fn summary(&self) -> f64 {
            self.heat.iter().chain(&self.flux).fold(self.rate, |sum, part| 0.7 * sum + part.sin())
        }
    }

    impl Deref for Coated {
        type Target = Rod;

        fn deref(&self) -> &Rod {
            &self.0
        }
    }

    impl DerefMut for Coated {
        fn deref_mut(&mut self) -> &mut Rod {
            &mut self.0
        }
    }
}

cases! {
    fn fields_are_sequences_scalars_and_strides(x) {
        let mut rod = Coated(Rod::of(x));
        let before = rod.0.clone();
        for row in 0..2 {
            let mut total = rod.rate;
            for column in 0..rod.width {
                let at = row * rod.width + column;
                total += rod.flux[at].powi(2) * x[column] / rod.rate;
            }
            rod.heat[row + 1] *= total / rod.width as f64 + rod.0.heat[row];
        }
        rod.step();
        rod.summary() * before.summary()
    }

    fn a_matrix_takes_pairs(x) {
        let mut matrix = DMatrix::from_column_slice(3, 2, x);
        for column in 0..matrix.ncols() {
            for row in 1..matrix.nrows() {
                matrix[(row, column)] *= matrix[(row - 1, column)].cos();
            }
        }
        matrix.norm()
    }

    fn members_and_other_types_than_floats(x) {
        let mut sum = DVector::from_column_slice(x);
        let mut table = Table { rows: vec![x.to_vec(); 2], columns: vec![sum.clone(); 6], order: vec![5, 0, 0, 3, 1, 2] };
        for (i, &order) in table.order.iter().enumerate() {
            table.rows[1][i] -= table.rows[0][order] * table.rows[1][order];
        }
        for i in 0..x.len() {
            table.columns[i] *= x[i];
            sum = sum * x[i] + table.columns[i].abs();
        }
        sum.norm() * table.rows[1][4]
    }
}
