//! Greedy colourings. Each round hands out 64 colours, so that a set of them is one word, and the time
//! is linear in the entries however long a row is.

use crate::Memory;
use nalgebra_sparse::pattern::SparsityPattern;
use std::cmp::Reverse;

/// The colour of a line that needs no direction.
pub const NO_COLOUR: u32 = u32::MAX;

/// Colours the `lines` of a pattern, so that no two of a colour meet at an index that `counts`.
pub fn disjoint<M: Memory>(
    pattern: &SparsityPattern,
    lines: impl IntoIterator<Item = usize>,
    counts: impl Fn(usize) -> bool,
) -> Vec<u32> {
    let (offsets, all) = (pattern.major_offsets(), pattern.minor_indices());
    let indices = |line: usize| {
        all[offsets[line]..offsets[line + 1]].iter().copied().filter(|&index| counts(index))
    };
    let mut colours = M::filled(pattern.major_dim(), NO_COLOUR);
    let mut round = |first: u32, lines: &mut dyn Iterator<Item = usize>| {
        let (mut seen, mut left) = (M::filled(pattern.minor_dim(), 0_u64), Vec::new());
        for line in lines {
            match indices(line)
                .map(|index| seen[index])
                .reduce(|a, b| a | b)
                .map(u64::trailing_ones)
            {
                None => {}
                Some(u64::BITS) => left.push(line),
                Some(free) => {
                    colours[line] = first + free;
                    indices(line).for_each(|index| seen[index] |= 1 << free);
                }
            }
        }
        left
    };
    let (mut left, mut first) = (round(0, &mut lines.into_iter()), 0);
    while !left.is_empty() {
        first += u64::BITS;
        left = round(first, &mut left.into_iter());
    }
    colours
}

/// A star colouring of a symmetric pattern. Neighbours differ, and a vertex has two neighbours of one
/// colour only if its own is lower. So each entry is alone in the row of its higher colour.
pub fn star(pattern: &SparsityPattern) -> Vec<u32> {
    let len = pattern.major_dim();
    let neighbours = |vertex| pattern.lane(vertex).iter().copied().filter(move |&v| v != vertex);
    let mut vertices = Vec::from_iter((0..len).filter(|&vertex| !pattern.lane(vertex).is_empty()));
    // Hubs get the low colours. Similar degrees keep their order, which suits a grid.
    let typical = pattern.nnz().div_ceil(vertices.len().max(1));
    vertices.sort_by_key(|&vertex| Reverse(pattern.lane(vertex).len().max(typical)));
    let (mut colours, mut first) = (vec![NO_COLOUR; len], 0);
    while !vertices.is_empty() {
        let mut seen = vec![0_u64; len];
        vertices.retain(|&vertex| {
            let barred = |neighbour: usize| match colours[neighbour] {
                NO_COLOUR => seen[neighbour],
                colour if colour < first => 0,
                colour => {
                    let own = 1 << (colour - first);
                    own | seen[neighbour] & (own - 1)
                }
            };
            let free = neighbours(vertex).fold(0, |taken, v| taken | barred(v)).trailing_ones();
            if free < u64::BITS {
                colours[vertex] = first + free;
                neighbours(vertex).for_each(|neighbour| seen[neighbour] |= 1 << free);
            }
            free == u64::BITS
        });
        first += u64::BITS;
    }
    colours
}

/// The rows that are cheaper to get by reverse mode than to let them keep their columns apart.
pub fn long_rows(rows: &SparsityPattern) -> Vec<usize> {
    /// What a direction of reverse mode costs, in those of forward mode, which share their passes.
    const REVERSE_COST: usize = 4;
    let len = |row: usize| rows.lane(row).len();
    let mut long = Vec::from_iter((0..rows.major_dim()).filter(|&row| len(row) > 2 * REVERSE_COST));
    long.sort_by_key(|&row| Reverse(len(row)));
    let Some(&longest) = long.first() else { return long };
    // Each mode needs at least as many colours as its longest line has entries.
    let (mut best, mut depths, mut deepest) = ((len(longest), 0), vec![0; rows.minor_dim()], 0);
    for (position, &row) in long.iter().enumerate() {
        for &column in rows.lane(row) {
            depths[column] += 1;
            deepest = deepest.max(depths[column]);
        }
        let forward = long.get(position + 1).map_or(REVERSE_COST, |&next| len(next));
        best = best.min((forward + REVERSE_COST * deepest, position + 1));
    }
    long.truncate(best.1);
    long
}
