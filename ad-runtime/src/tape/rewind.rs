//! A tape that can be swept many times.
//!
//! A backward sweep uses up events and adjoints, which are cells anywhere in the arena. So the arena's
//! bytes are copied after the forward sweep, and put back before each later backward one.
#![allow(unsafe_code)]

use super::Tape;
use super::arena::Image;
use std::ptr::NonNull;

/// References into a tape, for any lifetime of it.
pub trait Handles: 'static {
    type On<'t>: Copy;
}

/// It has a tape of its own, not one of the thread's pool, so it may be dropped at any time.
pub struct Rewindable<H: Handles> {
    tape: Owner,
    handles: H::On<'static>,
    /// One for the tape and one for each of its lanes, from the first sweep on.
    images: Vec<Image>,
}

impl<H: Handles> Rewindable<H> {
    /// `forward` holds for any lifetime, so the tape can keep none of its borrows, and its result none
    /// of the tape's.
    pub(crate) fn fill<R>(forward: impl for<'t> FnOnce(&'t Tape) -> (R, H::On<'t>)) -> (R, Self) {
        let owner = Owner(NonNull::from(Box::leak(Box::default())));
        // SAFETY: the tape stays where it is until it is dropped, and `replay` lends the handles only
        // for a lifetime that ends before that.
        let (result, handles) = forward(unsafe { owner.0.as_ref() });
        (result, Rewindable { tape: owner, handles, images: Vec::new() })
    }

    /// Shows `backward` the tape as the forward sweep left it, even if an earlier one has panicked.
    pub(crate) fn replay(&mut self, backward: impl for<'t> FnOnce(H::On<'t>)) {
        // SAFETY: it lives until `self` is dropped.
        let tapes = unsafe { self.tape.0.as_ref() }.with_lanes();
        if self.images.is_empty() {
            self.images.extend(tapes.iter().map(|tape| tape.arena.image()));
        } else {
            for (tape, image) in tapes.into_iter().zip(&self.images) {
                // SAFETY: a sweep adds no lane and resets no arena, so this image is this arena's. No
                // code is running on the tape, and the handles are older than the image.
                unsafe { tape.arena.restore(image) };
            }
        }
        backward(self.handles);
    }
}

/// A `Box` would claim to be the only pointer to the tape whenever it moves.
struct Owner(NonNull<Tape>);

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the pointer came from a `Box`, and nothing else frees it.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl Tape {
    fn with_lanes(&self) -> Vec<&Tape> {
        let (mut tapes, mut visited) = (vec![self], 0);
        while let Some(&tape) = tapes.get(visited) {
            tapes.extend(tape.lanes.iter().filter_map(|lane| lane.get().map(Box::as_ref)));
            visited += 1;
        }
        tapes
    }
}
