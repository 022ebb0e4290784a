//! Lets rules share one copy of a matrix that every step reads, such as the factors of a solver.

use super::jet::{Dense, Plain};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// A smaller matrix is not worth looking up.
const SHARED: usize = 64;

/// How many are remembered.
const RECENT: usize = 32;

thread_local! {
    /// Newest first. They keep no entries alive.
    static MATRICES: RefCell<Vec<Weak<Plain>>> = const { RefCell::new(Vec::new()) };
}

/// A recent matrix with the same bits, or else this one.
pub fn shared_plain(matrix: Plain) -> Dense {
    let fresh = Rc::new(matrix);
    if fresh.len() < SHARED {
        return Dense::Plain(fresh);
    }
    let is_same = |other: &Rc<Plain>| {
        let mut pairs = other.as_slice().iter().zip(fresh.as_slice());
        other.shape() == fresh.shape() && pairs.all(|(a, b)| a.to_bits() == b.to_bits())
    };
    let found = MATRICES.try_with(|matrices| {
        let mut matrices = matrices.borrow_mut();
        let position =
            matrices.iter().position(|other| other.upgrade().is_some_and(|other| is_same(&other)));
        let known = position.and_then(|position| matrices.remove(position).upgrade());
        matrices.truncate(RECENT - 1);
        matrices.insert(0, Rc::downgrade(known.as_ref().unwrap_or(&fresh)));
        known
    });
    Dense::Plain(found.ok().flatten().unwrap_or(fresh))
}
