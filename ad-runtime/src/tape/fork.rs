//! Lending tapes to other threads.
#![allow(unsafe_code)]

use rayon::prelude::*;

/// References into the tape of one lane.
struct Lent<H>(H);

// SAFETY: see `in_parallel`, the only user.
unsafe impl<H: Copy> Send for Lent<H> {}

/// Runs `job` on each input, on rayon's threads, and returns when all are done.
///
/// An input or an output is a handle beside the user's values, which are `Send`. This is private to
/// the crate because it relies on its callers in `parallel` for the handles. Each refers only to the
/// tape of one lane, which no other input refers to and which the calling thread leaves alone
/// meanwhile. `Tape::keep` puts nothing of the user's on such a tape that is not `Send`, and `job`
/// is `Sync`, so it captures no tape.
pub(crate) fn in_parallel<H: Copy, T: Send, G: Copy, R: Send>(
    inputs: impl Iterator<Item = (H, T)>,
    job: impl Fn(H, T) -> (G, R) + Sync,
) -> Vec<(G, R)> {
    let cells = inputs.map(|(handle, values)| (Some((Lent(handle), values)), None));
    let (job, mut cells) = (&job, Vec::from_iter(cells));
    let tasks = cells.iter_mut().map(|(input, output)| -> Task<'_> {
        Box::new(move || {
            let done = input.take().map(|(Lent(handle), values)| job(handle, values));
            *output = done.map(|(handle, values)| (Lent(handle), values));
        })
    });
    run(tasks.collect());
    let outputs = cells.into_iter().filter_map(|(_, output)| output);
    outputs.map(|(Lent(handle), values)| (handle, values)).collect()
}

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Not generic, so that rayon's machinery is not compiled again for each loop and mode.
fn run(tasks: Vec<Task<'_>>) {
    tasks.into_par_iter().for_each(|task| task());
}
