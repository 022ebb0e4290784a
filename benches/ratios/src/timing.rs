//! Times rivals in turn, and keeps each one's best, so that a busy machine slows them all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

const BATCH: Duration = Duration::from_micros(200);
const PATIENCE: Duration = Duration::from_millis(1500);
const FEWEST_ROUNDS: usize = 5;

/// A name, and something that makes this many calls.
pub type Rival<'a> = (&'static str, Box<dyn FnMut(u32) + 'a>);

pub fn rival<'a, T>(name: &'static str, mut call: impl FnMut() -> T + 'a) -> Rival<'a> {
    (name, Box::new(move |calls| (0..calls).for_each(|_| _ = black_box(&black_box(&mut call)()))))
}

fn time(rival: &mut Rival, calls: u32) -> Duration {
    let start = Instant::now();
    rival.1(calls);
    start.elapsed()
}

/// Prints and returns the seconds of one call of each. The first is the plain call.
pub fn compare<const N: usize>(title: &str, mut rivals: [Rival; N]) -> [f64; N] {
    let batch = |rival: &mut Rival| {
        (0..24).map(|bits| 1 << bits).find(|&calls| time(rival, calls) >= BATCH)
    };
    let calls = rivals.each_mut().map(|rival| batch(rival).unwrap_or(1 << 24));
    let (start, mut best) = (Instant::now(), [f64::INFINITY; N]);
    for _ in (0..).take_while(|&round| round < FEWEST_ROUNDS || start.elapsed() < PATIENCE) {
        for (index, rival) in rivals.iter_mut().enumerate() {
            best[index] =
                best[index].min(time(rival, calls[index]).as_secs_f64() / f64::from(calls[index]));
        }
    }
    println!("{title}");
    for ((name, _), seconds) in rivals.iter().zip(best) {
        println!("  {name:<28} {:>12.3} µs {:>8.2}", seconds * 1e6, seconds / best[0]);
    }
    best
}

/// Rivals have to agree before their times mean anything.
pub fn assert_agree(what: &str, got: &[f64], want: &[f64]) {
    let scale = want.iter().fold(1.0_f64, |scale, entry| scale.max(entry.abs()));
    let is_close =
        got.len() == want.len() && got.iter().zip(want).all(|(a, b)| (a - b).abs() < 1e-9 * scale);
    assert!(is_close, "{what} gives another derivative");
}

/// Numbers in (-1, 1) without a pattern.
pub fn scatter(index: usize) -> f64 {
    (0.37 * (index * index) as f64 + 0.5).sin()
}
