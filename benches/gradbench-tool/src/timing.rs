//! Running a function repeatedly under a clock.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::input::Fields;

#[derive(Serialize)]
pub struct Timing {
    name: &'static str,
    nanoseconds: u128,
}

/// How long to keep running a function: until both minimums are met, and at least once.
#[derive(Clone, Copy, Default)]
pub struct Runs {
    min_runs: usize,
    min_time: Duration,
}

impl Runs {
    pub fn read(input: Fields) -> Result<Self, String> {
        Ok(Self {
            min_runs: input.get("min_runs")?,
            min_time: Duration::try_from_secs_f64(input.get("min_seconds")?)
                .map_err(|error| format!("field `min_seconds`: {error}"))?,
        })
    }

    /// Gives the last result of `run`, and the time of every call.
    pub fn time<T>(self, mut run: impl FnMut() -> T) -> (T, Vec<Timing>) {
        let mut timings = Vec::new();
        let mut total = Duration::ZERO;
        loop {
            let start = Instant::now();
            // Hiding the closure hides what it captures: its inputs may have changed since the
            // last call, and the buffers that it writes may be read.
            let result = black_box(black_box(&mut run)());
            let elapsed = start.elapsed();
            total += elapsed;
            timings.push(Timing { name: "evaluate", nanoseconds: elapsed.as_nanos() });
            if timings.len() >= self.min_runs && total >= self.min_time {
                return (result, timings);
            }
        }
    }
}
