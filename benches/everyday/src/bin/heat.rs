//! Gradient of a 2-D diffusion's misfit by its conductivity, through a `Grid` with `Index`.

use everyday::prelude::*;
use std::ops::{Index, IndexMut};

#[derive(Tangent, Clone)]
struct Grid {
    rows: usize,
    cols: usize,
    cells: Vec<f64>,
}

#[differentiate]
impl Index<(usize, usize)> for Grid {
    type Output = f64;
    fn index(&self, (row, col): (usize, usize)) -> &f64 {
        &self.cells[row * self.cols + col]
    }
}

#[differentiate]
impl IndexMut<(usize, usize)> for Grid {
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut f64 {
        &mut self.cells[row * self.cols + col]
    }
}

#[differentiate]
impl Grid {
    fn laplacian(&self, i: usize, j: usize) -> f64 {
        self[(i - 1, j)] + self[(i + 1, j)] + self[(i, j - 1)] + self[(i, j + 1)]
            - 4.0 * self[(i, j)]
    }

    fn squared_distance(&self, other: &Grid) -> f64 {
        self.cells.iter().zip(&other.cells).map(|(a, b)| (a - b).powi(2)).sum()
    }
}

#[differentiate]
fn diffuse(initial: &Grid, conductivity: &Grid, steps: usize, dt: f64) -> Grid {
    let (mut current, mut next) = (initial.clone(), initial.clone());
    for _ in 0..steps {
        for i in 1..current.rows - 1 {
            for j in 1..current.cols - 1 {
                next[(i, j)] =
                    current[(i, j)] + dt * conductivity[(i, j)] * current.laplacian(i, j);
            }
        }
        std::mem::swap(&mut current, &mut next);
    }
    current
}

fn main() {
    let mut rng = everyday::Rng(10);
    let mut grid =
        || Grid { rows: 40, cols: 40, cells: (0..1600).map(|_| rng.uniform(0.5, 1.5)).collect() };
    let (initial, measured, conductivity) = (grid(), grid(), grid());
    everyday::gradient(
        "heat",
        &conductivity,
        |k| diffuse(&initial, k, 20, 0.05).squared_distance(&measured),
        |k| gradient!(|k| diffuse(&initial, k, 20, 0.05).squared_distance(&measured), k),
    );
}
