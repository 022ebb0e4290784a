//! The sets of inputs that one traced run makes.

use std::num::NonZero;

/// A set that is not empty: a *run* of a few inputs in the table's `items`, or else one of its `sets`.
/// The low bits are the run's length or zero, and the rest its start or the set's index.
#[derive(Clone, Copy)]
pub struct Handle(pub u64);

const LENGTH_BITS: u32 = 4;
const LONGEST_RUN: usize = (1 << LENGTH_BITS) - 1;

impl Handle {
    #[inline]
    pub fn of_input(input: usize) -> Handle {
        Handle::new(input, 1)
    }

    #[inline]
    fn new(position: usize, len: usize) -> Handle {
        Handle((position as u64) << LENGTH_BITS | len as u64)
    }

    #[inline]
    fn position(self) -> usize {
        (self.0 >> LENGTH_BITS) as usize
    }

    #[inline]
    fn run_len(self) -> usize {
        self.0 as usize & LONGEST_RUN
    }
}

fn narrow(index: usize) -> u32 {
    index.try_into().expect("the function is too large for its pattern to be traced")
}

/// An index of a table's `sets`.
type Id = u32;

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

pub struct Table {
    sets: Vec<Set>,
    /// The inputs of all runs and lists, none twice in one of those. It starts with each input as a run.
    items: Vec<u32>,
}

impl Table {
    /// `items` is empty, and may have room.
    pub fn new(inputs: usize, mut items: Vec<u32>) -> Table {
        items.extend(0..narrow(inputs));
        Table { sets: Vec::new(), items }
    }

    #[inline]
    pub fn union(&mut self, a: Handle, b: Handle) -> Handle {
        let (mut union, shorter) = if a.run_len() < b.run_len() { (b, a) } else { (a, b) };
        if shorter.run_len() == 0 {
            return self.long_union(a, b);
        }
        for position in shorter.position()..shorter.position() + shorter.run_len() {
            let (input, len) = (self.items[position], union.run_len());
            let run = union.position()..union.position() + len;
            if self.items[run.clone()].contains(&input) {
                continue;
            } else if len == LONGEST_RUN {
                return self.long_union(union, shorter);
            }
            // The newest run grows in place, since each handle keeps its own length.
            if run.end < self.items.len() {
                run.for_each(|known| self.items.push(self.items[known]));
            }
            self.items.push(input);
            union = Handle::new(self.items.len() - len - 1, len + 1);
        }
        union
    }

    /// Appends the set's inputs, in order and each once.
    #[inline]
    pub fn append(&self, set: Handle, indices: &mut Vec<usize>) {
        let start = indices.len();
        if set.run_len() == 0 {
            return indices
                .extend(self.sorted(narrow(set.position())).iter().map(|&input| input as usize));
        }
        indices.extend(
            self.items[set.position()..][..set.run_len()].iter().map(|&input| input as usize),
        );
        indices[start..].sort_unstable();
    }

    fn add(&mut self, set: Set) -> Id {
        self.sets.push(set);
        narrow(self.sets.len() - 1)
    }

    fn weight(&self, set: Id) -> u32 {
        match self.sets[set as usize] {
            Set::Union { weight, .. } => weight.get(),
            Set::List { len, .. } => len,
        }
    }

    fn core(&self, set: Id) -> Id {
        if let Set::Union { core, .. } = self.sets[set as usize] { core } else { set }
    }

    #[inline(never)]
    fn long_union(&mut self, a: Handle, b: Handle) -> Handle {
        const SLACK: u32 = 32;
        let [a, b] = [a, b].map(|set| match set.run_len() {
            0 => narrow(set.position()),
            len => self.add(Set::List { start: set.position(), len: narrow(len) }),
        });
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
                    return Handle::new(self.add(Set::Union { parts, weight, core }) as usize, 0);
                }
            }
        }
    }

    /// Turns a union into a list, which is its core's if it has no more than that.
    fn merge(&mut self, set: Id) {
        let Set::Union { core, .. } = self.sets[set as usize] else { return };
        let mut inputs = self.sorted(set);
        self.sets[set as usize] = match self.sets[core as usize] {
            list @ Set::List { len, .. } if len as usize == inputs.len() => list,
            _ => {
                let list = Set::List { start: self.items.len(), len: narrow(inputs.len()) };
                self.items.append(&mut inputs);
                list
            }
        };
    }

    fn sorted(&self, set: Id) -> Vec<u32> {
        let mut inputs = Vec::with_capacity(self.weight(set) as usize);
        self.walk(set, &mut inputs);
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// It recurses into the lighter part, so its depth is logarithmic.
    fn walk(&self, mut set: Id, inputs: &mut Vec<u32>) {
        loop {
            match self.sets[set as usize] {
                Set::List { start, len } => {
                    return inputs.extend(&self.items[start..][..len as usize]);
                }
                Set::Union { parts: [heavier, lighter], .. } => {
                    self.walk(lighter, inputs);
                    set = heavier;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_sum_takes_linear_memory() {
        let inputs = 100_000;
        let mut table = Table::new(inputs, Vec::new());
        (0..inputs).map(Handle::of_input).reduce(|sum, input| table.union(sum, input));
        assert!(table.items.len() < 3 * inputs);
    }
}
