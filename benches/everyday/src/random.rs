//! Inputs that are the same in every run, and that the optimiser cannot foresee.

use std::hint::black_box;

/// The state of a SplitMix64 generator.
pub struct Rng(pub u64);

impl Rng {
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.0 = black_box(self.0).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((z ^ (z >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform(1e-12, 1.0).ln()).sqrt()
            * self.uniform(0.0, std::f64::consts::TAU).cos()
    }

    pub fn array<const N: usize>(&mut self, scale: f64) -> [f64; N] {
        std::array::from_fn(|_| self.uniform(-scale, scale))
    }

    pub fn vec(&mut self, len: usize, scale: f64) -> Vec<f64> {
        (0..len).map(|_| self.uniform(-scale, scale)).collect()
    }
}
