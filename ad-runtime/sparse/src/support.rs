//! Which inputs a number depends on.
//!
//! A support is either a handle into this thread's table of sets, from which a pattern is read, or a
//! hash of the unions that made it, which costs no memory and shows whether a pattern has changed.

use nalgebra_sparse::pattern::SparsityPattern;
use std::cell::RefCell;
use std::num::NonZero;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Support(u64);

const IS_HASH: u64 = 1 << 63;

/// The handle of the first input. The table's sets follow the last.
const FIRST_INPUT: u64 = 2;

impl Support {
    /// Of a number that is zero at every point, so that a product with it is too.
    pub const ZERO: Support = Support(0);
    pub const CONSTANT: Support = Support(1);

    /// Of an input, while a `Tracing` lives.
    #[inline]
    pub fn listed(input: usize) -> Support {
        Support(FIRST_INPUT + input as u64)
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
        } else if a < FIRST_INPUT || b < FIRST_INPUT || a == b {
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

fn with_table<R>(visit: impl FnOnce(&mut Table) -> R) -> R {
    TABLES.with_borrow_mut(|tables| {
        visit(tables.last_mut().expect("a pattern is traced on one thread"))
    })
}

/// It is cold so that a run with hashes, which comes far more often, keeps its floats in registers.
#[cold]
#[inline(never)]
fn listed_union(a: u64, b: u64) -> u64 {
    let [a, b] = [a, b].map(|handle| (handle - FIRST_INPUT) as Id);
    FIRST_INPUT + u64::from(with_table(|table| table.union(a, b)))
}

/// Keeps the table of one traced run, and collects the supports of its outputs.
pub struct Tracing {
    offsets: Vec<usize>,
    indices: Vec<usize>,
    inputs: usize,
}

impl Tracing {
    pub fn begin(inputs: usize) -> Tracing {
        let table = Table { inputs: id(inputs), sets: Vec::new(), lists: Vec::new() };
        TABLES.with_borrow_mut(|tables| tables.push(table));
        Tracing { offsets: vec![0], indices: Vec::new(), inputs }
    }

    /// Adds the next output.
    pub fn add(&mut self, output: Support) {
        if let Some(set) = output.0.checked_sub(FIRST_INPUT) {
            with_table(|table| table.append(set as Id, &mut self.indices));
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

/// An input, or past the last of those a set of the table.
type Id = u32;

fn id(index: usize) -> Id {
    index.try_into().expect("the function is too large for its pattern to be traced")
}

/// Merging at each union would make a long sum quadratic, and never merging would make each output
/// walk all that came before it. So a union waits until it is several times the size of its contents.
#[derive(Clone, Copy)]
enum Set {
    Union {
        parts: [Id; 2],
        /// How many indices a walk meets, with repeats. It is never zero, which leaves room for the tag.
        weight: NonZero<u32>,
        /// The longest list that it is known to contain.
        core: Id,
    },
    List {
        start: usize,
        len: u32,
    },
}

struct Table {
    inputs: Id,
    sets: Vec<Set>,
    lists: Vec<usize>,
}

impl Table {
    fn get(&self, set: Id) -> Option<Set> {
        Some(self.sets[set.checked_sub(self.inputs)? as usize])
    }

    fn weight(&self, set: Id) -> u32 {
        match self.get(set) {
            Some(Set::Union { weight, .. }) => weight.get(),
            Some(Set::List { len, .. }) => len,
            None => 1,
        }
    }

    fn core(&self, set: Id) -> Id {
        if let Some(Set::Union { core, .. }) = self.get(set) { core } else { set }
    }

    fn union(&mut self, a: Id, b: Id) -> Id {
        const SLACK: u32 = 32;
        let parts = if self.weight(a) >= self.weight(b) { [a, b] } else { [b, a] };
        let mut unmerged = parts.into_iter();
        loop {
            let [first, second] = parts.map(|part| self.core(part));
            let core = if self.weight(first) >= self.weight(second) { first } else { second };
            let weight = self.weight(a).saturating_add(self.weight(b));
            match unmerged.next() {
                // The parts are merged rather than the union, since other unions may share them.
                Some(part) if weight / 4 > self.weight(core) + SLACK => self.merge(part),
                _ => {
                    let weight = NonZero::new(weight).expect("no set is empty");
                    self.sets.push(Set::Union { parts, weight, core });
                    return id(self.inputs as usize + self.sets.len() - 1);
                }
            }
        }
    }

    /// Turns a union into a list, which is its core's if it has no more than that.
    fn merge(&mut self, set: Id) {
        let Some(Set::Union { core, .. }) = self.get(set) else { return };
        let mut indices = Vec::new();
        self.append(set, &mut indices);
        self.sets[(set - self.inputs) as usize] = match self.get(core) {
            Some(list @ Set::List { len, .. }) if len as usize == indices.len() => list,
            _ => {
                let list = Set::List { start: self.lists.len(), len: id(indices.len()) };
                self.lists.append(&mut indices);
                list
            }
        };
    }

    /// Appends the set's inputs, in order and each once.
    fn append(&self, set: Id, indices: &mut Vec<usize>) {
        let start = indices.len();
        self.walk(set, indices);
        indices[start..].sort_unstable();
        let mut end = start + 1;
        for position in start + 1..indices.len() {
            if indices[position] != indices[end - 1] {
                indices[end] = indices[position];
                end += 1;
            }
        }
        indices.truncate(end);
    }

    /// It recurses into the lighter part, so its depth is logarithmic.
    fn walk(&self, mut set: Id, indices: &mut Vec<usize>) {
        loop {
            match self.get(set) {
                None => return indices.push(set as usize),
                Some(Set::List { start, len }) => {
                    return indices.extend(&self.lists[start..][..len as usize]);
                }
                Some(Set::Union { parts: [heavier, lighter], .. }) => {
                    self.walk(lighter, indices);
                    set = heavier;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn unions_agree_with_ordinary_sets() {
        let (inputs, mut random) = (300, fastrand::Rng::with_seed(1));
        let mut tracing = Tracing::begin(inputs);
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

    #[test]
    fn a_long_sum_takes_linear_memory() {
        let (inputs, _tracing) = (100_000, Tracing::begin(100_000));
        (0..inputs).map(Support::listed).fold(Support::CONSTANT, Support::union);
        assert!(with_table(|table| table.lists.len()) < 2 * inputs);
    }
}
