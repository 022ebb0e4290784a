//! 9×9 Hessians of a three-atom molecule's bond and angle energy, one for each of many molecules.

use everyday::prelude::*;

#[derive(Tangent, Clone, Copy)]
struct Morse {
    depth: f64,
    width: f64,
    length: f64,
}

#[derive(Tangent, Clone, Copy)]
struct ForceField {
    bond: Morse,
    stiffness: f64,
    rest_angle: f64,
}

#[differentiate]
impl Morse {
    fn energy(&self, r: f64) -> f64 {
        self.depth * (1.0 - (-self.width * (r - self.length)).exp()).powi(2)
    }
}

#[differentiate]
fn dot(a: &[f64; 3], b: &[f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiate]
fn displacement(coordinates: &[f64; 9], from: usize, to: usize) -> [f64; 3] {
    std::array::from_fn(|axis| coordinates[3 * to + axis] - coordinates[3 * from + axis])
}

#[differentiate]
fn energy(coordinates: &[f64; 9], field: &ForceField) -> f64 {
    let (u, v) = (displacement(coordinates, 0, 1), displacement(coordinates, 0, 2));
    let (r1, r2) = (dot(&u, &u).sqrt(), dot(&v, &v).sqrt());
    let angle = (dot(&u, &v) / (r1 * r2)).acos();
    let bending = 0.5 * field.stiffness * (angle - field.rest_angle).powi(2);
    field.bond.energy(r1) + field.bond.energy(r2) + bending
}

fn main() {
    let mut rng = everyday::Rng(11);
    let water = ForceField {
        bond: Morse { depth: 4.4, width: 2.3, length: 0.96 },
        stiffness: 3.3,
        rest_angle: 1.82,
    };
    let rest = [0.0, 0.0, 0.0, 0.96, 0.0, 0.0, -0.24, 0.93, 0.0];
    let cases: Vec<_> =
        (0..600).map(|_| (rest.map(|x| x + rng.uniform(-0.1, 0.1)), water)).collect();
    everyday::hessians("bond_angle", &cases, energy, |x, field| hessian!(|x| energy(x, field), x));
}
