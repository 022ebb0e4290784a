//! Gradient of a gravitational simulation, on the user's own `Vec3` with operator overloads.

use everyday::prelude::*;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

#[derive(Tangent, Clone, Copy, Default)]
struct Vec3 {
    x: f64,
    y: f64,
    z: f64,
}

#[differentiate]
impl Vec3 {
    fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }
    fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
    fn length_squared(self) -> f64 {
        self.dot(self)
    }
}
#[differentiate]
impl Add for Vec3 {
    type Output = Self;
    fn add(self, rhs: Self) -> Self {
        Self::new(self.x + rhs.x, self.y + rhs.y, self.z + rhs.z)
    }
}
#[differentiate]
impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, rhs: Self) -> Self {
        Self::new(self.x - rhs.x, self.y - rhs.y, self.z - rhs.z)
    }
}
#[differentiate]
impl Mul<f64> for Vec3 {
    type Output = Self;
    fn mul(self, rhs: f64) -> Self {
        Self::new(self.x * rhs, self.y * rhs, self.z * rhs)
    }
}
#[differentiate]
impl AddAssign for Vec3 {
    fn add_assign(&mut self, rhs: Self) {
        *self = *self + rhs;
    }
}
#[differentiate]
impl SubAssign for Vec3 {
    fn sub_assign(&mut self, rhs: Self) {
        *self = *self - rhs;
    }
}

#[derive(Tangent, Clone)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    mass: f64,
}

#[differentiate]
fn step(bodies: &mut [Body], dt: f64) {
    let mut forces = vec![Vec3::default(); bodies.len()];
    for (i, a) in bodies.iter().enumerate() {
        for (j, b) in bodies.iter().enumerate().skip(i + 1) {
            let offset = b.position - a.position;
            let r2 = offset.length_squared() + 0.01;
            let force = offset * (a.mass * b.mass / (r2 * r2.sqrt()));
            forces[i] += force;
            forces[j] -= force;
        }
    }
    for (body, &force) in bodies.iter_mut().zip(&forces) {
        body.velocity += force * (dt / body.mass);
        body.position += body.velocity * dt;
    }
}

#[differentiate]
fn final_spread(start: &[Body], steps: usize, dt: f64) -> f64 {
    let mut bodies = start.to_vec();
    for _ in 0..steps {
        step(&mut bodies, dt);
    }
    bodies.iter().map(|body| body.mass * body.position.length_squared()).sum()
}

fn main() {
    let mut rng = everyday::Rng(1);
    let mut vector = || Vec3::new(rng.normal(), rng.normal(), rng.normal());
    let bodies: Vec<Body> = (0..24)
        .map(|i| Body { position: vector(), velocity: vector(), mass: 0.5 + 0.02 * i as f64 })
        .collect();
    everyday::gradient(
        "nbody",
        &bodies,
        |b| final_spread(b, 20, 0.01),
        |b| gradient!(|b| final_spread(b, 20, 0.01), b),
    );
}
