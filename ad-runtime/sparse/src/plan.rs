//! Which directions to take for a pattern, and where each result goes in the matrix.

use crate::Memory;
use crate::colouring::{NO_COLOUR, disjoint, long_rows, star};
use nalgebra_sparse::pattern::SparsityPattern;

#[derive(Clone, Debug)]
pub struct Plan {
    /// It has a lane for each column.
    pub pattern: SparsityPattern,
    /// Sums of columns. Their products have a result for each row.
    pub columns: Directions,
    /// Sums of rows, for reverse mode. Their products have a result for each column.
    pub rows: Directions,
}

/// Each direction is the sum of the axes of one colour.
#[derive(Clone, Debug, Default)]
pub struct Directions {
    colours: Vec<u32>,
    count: usize,
    /// Where the picks of each result start.
    offsets: Vec<u32>,
    picks: Vec<Pick>,
}

/// A stored entry that is one direction's result.
#[derive(Clone, Copy, Debug, Default)]
struct Pick {
    colour: u32,
    entry: u32,
}

impl Plan {
    /// For a Jacobian whose pattern has a lane for each row.
    pub fn jacobian<M: Memory>(rows: &SparsityPattern) -> Plan {
        let (pattern, long) = (transposed::<M>(rows), long_rows(rows));
        let by_rows = disjoint::<M>(rows, long, |_| true);
        let is_short = |row: usize| by_rows[row] == NO_COLOUR;
        let by_columns = disjoint::<M>(&pattern, 0..pattern.major_dim(), is_short);
        let columns =
            Directions::new::<M>(&by_columns, &pattern, rows.major_dim(), |row, column| {
                is_short(row).then_some((row, column))
            });
        let rows = Directions::new::<M>(&by_rows, &pattern, rows.minor_dim(), |row, column| {
            (!is_short(row)).then_some((column, row))
        });
        Plan { pattern, columns, rows }
    }

    /// For a Hessian. Both of a pair of entries are read from one result, so it is exactly symmetric.
    pub fn hessian<M: Memory>(rows: &SparsityPattern) -> Plan {
        let pattern = nalgebra_sparse::ops::serial::spadd_pattern(rows, &transposed::<M>(rows));
        let colours = star(&pattern);
        let columns =
            Directions::new::<M>(&colours, &pattern, pattern.major_dim(), |row, column| {
                Some(if colours[row] >= colours[column] { (row, column) } else { (column, row) })
            });
        Plan { pattern, columns, rows: Directions::default() }
    }
}

impl Directions {
    /// `source` gets an entry's row and column. It gives the result that has the entry and the axis
    /// that moves it, unless the other mode finds it.
    fn new<M: Memory>(
        colours: &[u32],
        pattern: &SparsityPattern,
        results: usize,
        source: impl Fn(usize, usize) -> Option<(usize, usize)>,
    ) -> Directions {
        let Some(&last) = colours.iter().filter(|&&colour| colour != NO_COLOUR).max() else {
            return Directions::default();
        };
        assert!(u32::try_from(pattern.nnz()).is_ok(), "the sparse matrix has too many entries");
        // Each offset starts as the end of its picks, and counts down as they are placed.
        let mut offsets = M::filled(results + 1, 0_u32);
        each_entry(pattern, &source, |_, result, _| offsets[result] += 1);
        (0..results).for_each(|result| offsets[result + 1] += offsets[result]);
        let mut picks = M::filled(offsets[results] as usize, Pick::default());
        each_entry(pattern, &source, |entry, result, axis| {
            offsets[result] -= 1;
            picks[offsets[result] as usize] = Pick { colour: colours[axis], entry: entry as u32 };
        });
        Directions { colours: colours.to_vec(), count: last as usize + 1, offsets, picks }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// How far the `W` directions from `first` on move along an axis.
    #[inline]
    pub fn seed<const W: usize>(&self, first: usize, axis: usize) -> [f64; W] {
        let colour = self.colours.get(axis).copied().unwrap_or(NO_COLOUR);
        // Lanes that were written one by one would stall the wide load that copies them.
        let units = &const {
            let mut units = [[0.0; W]; W];
            let mut lane = 0;
            while lane < W {
                units[lane][lane] = 1.0;
                lane += 1;
            }
            units
        };
        *units.get((colour as usize).wrapping_sub(first)).unwrap_or(&const { [0.0; W] })
    }

    /// Copies what the directions from `first` on gave for one result into the stored entries.
    #[inline]
    pub fn scatter(&self, first: usize, result: usize, lanes: &[f64], entries: &mut [f64]) {
        let Some(&[start, end]) = self.offsets.get(result..result + 2) else { return };
        for pick in &self.picks[start as usize..end as usize] {
            if let Some(slope) = lanes.get((pick.colour as usize).wrapping_sub(first)) {
                // A negative zero only shows the order of some sums.
                entries[pick.entry as usize] = slope + 0.0;
            }
        }
    }
}

/// The same as `SparsityPattern::transpose`, in this memory.
fn transposed<M: Memory>(pattern: &SparsityPattern) -> SparsityPattern {
    // Each lane's start is one place late, and becomes the next one's as it is filled.
    let mut offsets = M::filled(pattern.minor_dim() + 2, 0);
    pattern.minor_indices().iter().for_each(|&minor| offsets[minor + 2] += 1);
    (2..offsets.len()).for_each(|lane| offsets[lane] += offsets[lane - 1]);
    let mut indices = M::filled(pattern.nnz(), 0);
    each_entry(
        pattern,
        |minor, major| Some((minor, major)),
        |_, minor, major| {
            indices[offsets[minor + 1]] = major;
            offsets[minor + 1] += 1;
        },
    );
    offsets.pop();
    SparsityPattern::try_from_offsets_and_indices(
        pattern.minor_dim(),
        pattern.major_dim(),
        offsets,
        indices,
    )
    .expect("each lane is sorted")
}

/// Shows `visit` each stored entry for which `source` gives a result and an axis, and those two.
#[inline]
fn each_entry(
    pattern: &SparsityPattern,
    source: impl Fn(usize, usize) -> Option<(usize, usize)>,
    mut visit: impl FnMut(usize, usize, usize),
) {
    for (column, span) in pattern.major_offsets().windows(2).enumerate() {
        for (entry, &row) in (span[0]..).zip(&pattern.minor_indices()[span[0]..span[1]]) {
            if let Some((result, axis)) = source(row, column) {
                visit(entry, result, axis);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Heap;
    use nalgebra_sparse::{CooMatrix, CscMatrix};

    /// Whole numbers, so that every sum is exact. The first `full` rows and columns have no gaps.
    fn random(len: usize, density: f64, full: usize, seed: u64) -> CscMatrix<f64> {
        let (mut random, mut matrix) = (fastrand::Rng::with_seed(seed), CooMatrix::new(len, len));
        for (row, column) in (0..len * len).map(|index| (index / len, index % len)) {
            if row.min(column) < full || random.f64() < density {
                matrix.push(row, column, random.u32(1..1000).into());
            }
        }
        (&matrix).into()
    }

    fn recovered(plan: &Plan, matrix: &CscMatrix<f64>) -> CscMatrix<f64> {
        let mut entries = vec![0.0; plan.pattern.nnz()];
        for (directions, matrix) in [(&plan.columns, matrix), (&plan.rows, &matrix.transpose())] {
            for colour in 0..directions.count() {
                let mut product = vec![0.0; matrix.nrows()];
                for (row, column, entry) in matrix.triplet_iter() {
                    product[row] += entry * directions.seed::<1>(colour, column)[0];
                }
                for (result, slope) in product.into_iter().enumerate() {
                    directions.scatter(colour, result, &[slope], &mut entries);
                }
            }
        }
        CscMatrix::try_from_pattern_and_values(plan.pattern.clone(), entries).unwrap()
    }

    #[test]
    fn every_entry_is_recovered() {
        let shapes = [(0.0, 0), (0.01, 0), (0.05, 0), (0.02, 3), (0.5, 0), (1.0, 0)];
        for (seed, (density, full)) in (0..).zip(shapes) {
            let matrix = random(150, density, full, seed);
            let turned = matrix.transpose();
            assert_eq!(recovered(&Plan::jacobian::<Heap>(turned.pattern()), &matrix), matrix);
            let symmetric = &matrix + &turned;
            assert_eq!(recovered(&Plan::hessian::<Heap>(matrix.pattern()), &symmetric), symmetric);
        }
    }

    #[test]
    fn full_rows_and_columns_take_a_colour_each() {
        let arrow = random(200, 0.0, 3, 0) + CscMatrix::identity(200);
        let plan = Plan::jacobian::<Heap>(arrow.pattern());
        assert_eq!((plan.columns.count(), plan.rows.count()), (4, 3));
        assert_eq!(Plan::hessian::<Heap>(arrow.pattern()).columns.count(), 4);
    }
}
