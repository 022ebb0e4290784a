//! Gradient of a neo-Hookean mesh's energy, on nalgebra's `Vector3` and `Matrix3`.

use everyday::prelude::*;
use nalgebra::{Matrix3, Vector3};

#[derive(Tangent)]
struct Material {
    mu: f64,
    lambda: f64,
}

#[derive(Tangent)]
struct Tetrahedron {
    nodes: [usize; 4],
    rest_inverse: Matrix3<f64>,
    volume: f64,
}

#[differentiate]
impl Material {
    fn energy_density(&self, f: &Matrix3<f64>) -> f64 {
        let stretch = (f.transpose() * f).trace();
        let log_j = f.determinant().ln();
        0.5 * self.mu * (stretch - 3.0) - self.mu * log_j + 0.5 * self.lambda * log_j * log_j
    }
}

#[differentiate]
fn edges(nodes: [usize; 4], positions: &[Vector3<f64>]) -> Matrix3<f64> {
    let [a, b, c, d] = nodes.map(|node| positions[node]);
    Matrix3::from_columns(&[b - a, c - a, d - a])
}

#[differentiate]
fn elastic_energy(positions: &[Vector3<f64>], mesh: &[Tetrahedron], material: &Material) -> f64 {
    mesh.iter()
        .map(|tet| {
            let deformation = edges(tet.nodes, positions) * tet.rest_inverse;
            tet.volume * material.energy_density(&deformation)
        })
        .sum()
}

fn main() {
    const N: usize = 7;
    let corner = |i: usize| Vector3::new(i % N, i / N % N, i / (N * N));
    let rest: Vec<Vector3<f64>> = (0..N * N * N).map(|i| corner(i).cast()).collect();
    let mut mesh = Vec::new();
    for i in (0..rest.len()).filter(|&i| corner(i).max() < N - 1) {
        for (a, b) in [(1, N), (N, 1), (1, N * N), (N * N, 1), (N, N * N), (N * N, N)] {
            let nodes = [i, i + a, i + a + b, i + 1 + N + N * N];
            let shape = edges(nodes, &rest);
            let (rest_inverse, volume) =
                (shape.try_inverse().unwrap(), shape.determinant().abs() / 6.0);
            mesh.push(Tetrahedron { nodes, rest_inverse, volume });
        }
    }
    let (mut rng, rubber) = (everyday::Rng(4), Material { mu: 1.0, lambda: 4.0 });
    let deformed: Vec<_> = rest.iter().map(|x| x + Vector3::from(rng.array::<3>(0.1))).collect();
    everyday::gradient(
        "tetrahedra",
        &deformed,
        |x| elastic_energy(x, &mesh, &rubber),
        |x| gradient!(|x| elastic_energy(x, &mesh, &rubber), x),
    );
}
