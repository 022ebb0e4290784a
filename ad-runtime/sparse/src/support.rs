//! Which inputs a number depends on.
//!
//! A support is either a handle into this thread's table of sets, from which a pattern is read, or a
//! hash of the unions that made it, which costs no memory and shows whether a pattern has changed.

use crate::Memory;
use crate::sets::{Handle, Table};
use nalgebra_sparse::pattern::SparsityPattern;
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Support(u64);

const IS_HASH: u64 = 1 << 63;

/// What is added to a handle.
const FIRST_HANDLE: u64 = 2;

impl Support {
    /// Of a number that is zero at every point, so that a product with it is too.
    pub const ZERO: Support = Support(0);
    pub const CONSTANT: Support = Support(1);

    /// Of an input, while a `Tracing` lives.
    #[inline]
    pub fn listed(input: usize) -> Support {
        Support(FIRST_HANDLE + Handle::of_input(input).0)
    }

    /// Of an input, for a `Fingerprint`.
    #[inline]
    pub fn hashed(input: usize) -> Support {
        Support(mix(input as u64, 0) | IS_HASH)
    }

    #[inline]
    pub fn union(self, other: Support) -> Support {
        let (Support(a), Support(b)) = (self, other);
        Support(if a & b & IS_HASH != 0 {
            if a == b { a } else { mix(a, b) | IS_HASH }
        } else if a < FIRST_HANDLE || b < FIRST_HANDLE || a == b {
            if a > b { a } else { b }
        } else {
            listed_union(a, b)
        })
    }
}

/// The two halves of a full product, folded. Each bit of either operand reaches the whole result.
#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7345);
    product as u64 ^ (product >> 64) as u64
}

/// A hash of the supports of all outputs, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    #[inline]
    pub fn add(&mut self, output: Support) {
        self.0 = mix(self.0, output.0);
    }
}

thread_local! {
    /// A traced function may call a solver that traces another, so this is a stack.
    static TABLES: RefCell<Vec<Table>> = const { RefCell::new(Vec::new()) };
}

#[inline]
fn with_table<R>(visit: impl FnOnce(&mut Table) -> R) -> R {
    TABLES.with_borrow_mut(|tables| {
        visit(tables.last_mut().expect("a pattern is traced on one thread"))
    })
}

/// It is cold so that a run with hashes, which comes far more often, keeps its floats in registers.
#[cold]
#[inline(never)]
fn listed_union(a: u64, b: u64) -> u64 {
    let handle = |support| Handle(support - FIRST_HANDLE);
    FIRST_HANDLE + with_table(|table| table.union(handle(a), handle(b)).0)
}

/// Keeps the table of one traced run, and collects the supports of its outputs.
pub struct Tracing {
    offsets: Vec<usize>,
    indices: Vec<usize>,
    inputs: usize,
}

impl Tracing {
    pub fn begin<M: Memory>(inputs: usize) -> Tracing {
        /// Room for a typical row. Any that goes unused is never touched.
        const ROW: usize = 8;
        let table = Table::new(inputs, M::with_capacity(ROW * inputs));
        TABLES.with_borrow_mut(|tables| tables.push(table));
        let mut offsets = M::with_capacity(inputs + 1);
        offsets.push(0);
        Tracing { offsets, indices: M::with_capacity(ROW * inputs), inputs }
    }

    /// Adds the next output.
    pub fn add(&mut self, output: Support) {
        if let Some(set) = output.0.checked_sub(FIRST_HANDLE) {
            with_table(|table| table.append(Handle(set), &mut self.indices));
        }
        self.offsets.push(self.indices.len());
    }

    /// The pattern, with a lane for each output.
    pub fn finish(mut self) -> SparsityPattern {
        let (offsets, indices) =
            (std::mem::take(&mut self.offsets), std::mem::take(&mut self.indices));
        let outputs = offsets.len() - 1;
        SparsityPattern::try_from_offsets_and_indices(outputs, self.inputs, offsets, indices)
            .expect("each lane is sorted")
    }
}

impl Drop for Tracing {
    fn drop(&mut self) {
        TABLES.with_borrow_mut(Vec::pop);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn unions_agree_with_ordinary_sets() {
        let (inputs, mut random) = (300, fastrand::Rng::with_seed(1));
        let mut tracing = Tracing::begin::<crate::memory::Heap>(inputs);
        let mut sets =
            Vec::from_iter((0..inputs).map(|i| (Support::listed(i), BTreeSet::from([i]))));
        for _ in 0..3000 {
            let (a, b) =
                (&sets[sets.len() - random.usize(1..20)], &sets[random.usize(..sets.len())]);
            sets.push((a.0.union(b.0), &a.1 | &b.1));
        }
        sets.iter().for_each(|set| tracing.add(set.0));
        let pattern = tracing.finish();
        for (lane, set) in sets.iter().enumerate() {
            assert!(pattern.lane(lane).iter().eq(&set.1));
        }
    }
}
