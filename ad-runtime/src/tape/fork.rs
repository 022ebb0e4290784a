//! Lending tapes to other threads.
#![allow(unsafe_code)]

use rayon::prelude::*;

struct Lent<T>(T);

// SAFETY: see `in_parallel`, the only user.
unsafe impl<T> Send for Lent<T> {}

/// Runs `job` on each input, on rayon's threads, and returns when all are done.
///
/// It is private to the crate because it relies on its callers in `parallel`. What is not `Send` in an
/// input or an output refers only to the tape of one lane, which no other input refers to and which
/// the calling thread leaves alone meanwhile. `job` is `Sync`, so it captures no tape.
pub(crate) fn in_parallel<T, R>(
    inputs: impl Iterator<Item = T>,
    job: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let inputs = Vec::from_iter(inputs.map(Lent));
    let outputs: Vec<_> = inputs.into_par_iter().map(|Lent(input)| Lent(job(input))).collect();
    outputs.into_iter().map(|Lent(output)| output).collect()
}
