//! Times a function and its derivative in turn, so that a busy machine slows both alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUND_NANOSECONDS: f64 = 3e5;
const FEWEST_ROUNDS: usize = 30;
const PATIENCE: Duration = Duration::from_millis(1500);

/// Prints the name, each one's least nanoseconds, and their ratio.
#[inline(never)]
pub fn race(name: &str, plain: &dyn Fn(), derivative: &dyn Fn()) {
    let (rivals, start) = (black_box([plain, derivative]), Instant::now());
    let mut least = [f64::INFINITY; 2];
    for _ in (0..).take_while(|&round| round < FEWEST_ROUNDS || start.elapsed() < PATIENCE) {
        for (rival, least) in rivals.iter().zip(&mut least) {
            let (calls, before) = ((ROUND_NANOSECONDS / *least) as u32 + 1, Instant::now());
            (0..calls).for_each(|_| rival());
            *least = least.min(before.elapsed().as_secs_f64() * 1e9 / f64::from(calls));
        }
    }
    println!("{name} {:.0} {:.0} {:.2}", least[0], least[1], least[1] / least[0]);
}
