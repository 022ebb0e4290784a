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
    let (job, mut cells) = (&job, Vec::from_iter(inputs.map(|input| Lent((Some(input), None)))));
    let tasks = cells.iter_mut().map(|cell| -> Task<'_> {
        Box::new(move || {
            let Lent((input, output)) = { cell };
            *output = input.take().map(job);
        })
    });
    run(tasks.collect());
    cells.into_iter().filter_map(|Lent((_, output))| output).collect()
}

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Not generic, so that rayon's machinery is not compiled again for each loop and mode.
fn run(tasks: Vec<Task<'_>>) {
    tasks.into_par_iter().for_each(|task| task());
}
