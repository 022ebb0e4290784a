//! Gradient of a thin shell's energy by its vertices and its pose, on glam's `DVec3` and `DQuat`.

use everyday::prelude::*;
use glam::{DQuat, DVec3};

/// An edge, and the far corners of the two triangles that share it.
#[derive(Tangent)]
struct Hinge {
    ends: [usize; 2],
    wings: [usize; 2],
    rest_length: f64,
}

#[derive(Tangent, Clone)]
struct Shell {
    vertices: Vec<DVec3>,
    attitude: DQuat,
    origin: DVec3,
}

#[differentiate]
fn normal(a: DVec3, b: DVec3, c: DVec3) -> DVec3 {
    (b - a).cross(c - a).normalize()
}

#[differentiate]
impl Shell {
    fn energy(&self, hinges: &[Hinge]) -> f64 {
        let mut energy = 0.0;
        for hinge in hinges {
            let [a, b] = hinge.ends.map(|end| self.vertices[end]);
            let [left, right] = hinge.wings.map(|wing| self.vertices[wing]);
            let strain = a.distance(b) / hinge.rest_length - 1.0;
            let bend = 1.0 - normal(a, b, left).dot(normal(b, a, right));
            energy += 50.0 * strain * strain + 0.1 * bend;
        }
        let attitude = self.attitude.normalize();
        for &vertex in &self.vertices {
            let placed = attitude * vertex + self.origin;
            energy += 9.8 * placed.dot(DVec3::Z) + 0.01 * placed.length_squared();
        }
        energy
    }
}

fn main() {
    const N: usize = 20;
    let corner = |i: usize| DVec3::new((i % N) as f64, (i / N) as f64, 0.0);
    let mut hinges = Vec::new();
    for i in (N..N * N - N).filter(|i| (1..N - 1).contains(&(i % N))) {
        let edges =
            [(i + 1, i + N + 1, i - N), (i + N, i - 1, i + N + 1), (i + N + 1, i + N, i + 1)];
        hinges.extend(edges.map(|(end, left, right)| Hinge {
            ends: [i, end],
            wings: [left, right],
            rest_length: corner(i).distance(corner(end)),
        }));
    }
    let mut rng = everyday::Rng(13);
    let shell = Shell {
        vertices: (0..N * N).map(|i| corner(i) + DVec3::from(rng.array(0.1))).collect(),
        attitude: DQuat::from_rotation_x(0.3),
        origin: DVec3::from(rng.array(1.0)),
    };
    everyday::gradient(
        "shell",
        &shell,
        |shell| shell.energy(&hinges),
        |shell| gradient!(|shell| shell.energy(&hinges), shell),
    );
}
