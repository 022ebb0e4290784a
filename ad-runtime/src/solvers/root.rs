//! Whether a solution is a root, by tests that hold in any units.
//!
//! An equation passes if the Newton step moves none of its terms by more than a small part of their sum.
//! The residual alone would not do: that of a fine grid is small at any smooth guess. The other tests
//! are for unknowns near zero, which have no size of their own.

/// The part of an equation's terms by which the Newton step may move one.
const TOLERANCE: f64 = 1e-4;

/// Two unknowns share a scale if the product of their slopes by each other, over those by themselves,
/// is at least this.
const STRONG: f64 = 1e-4;

/// A row, a column and the Jacobian's entry there.
type Entry = (usize, usize, f64);

pub trait Residual {
    /// Its floats at another point, unless the unknown cannot be moved.
    fn at(&mut self, point: &[f64]) -> Option<Vec<f64>>;

    /// The relative rounding of its floats and the unknown's.
    fn epsilon(&self) -> f64;
}

pub struct Candidate<'a, E> {
    pub point: &'a [f64],
    pub residual: &'a [f64],
    /// The Jacobian's solution for the residual.
    pub step: &'a [f64],
    pub entries: E,
}

impl<E: Iterator<Item = Entry> + Clone> Candidate<'_, E> {
    /// `terms` is scratch, with a float for each equation.
    pub fn is_root(&self, terms: &mut [f64], function: &mut dyn Residual) -> bool {
        if !self.point.iter().chain(self.residual).chain(self.step).all(|x| x.is_finite()) {
            return false;
        }
        self.add_terms(self.point, terms);
        self.moved_rows(terms).next().is_none() || self.is_root_near_zero(terms, function)
    }

    fn add_terms(&self, sizes: &[f64], terms: &mut [f64]) {
        terms.fill(0.0);
        let entries = self.entries.clone().filter(|entry| entry.2 != 0.0);
        entries.for_each(|(i, j, slope)| terms[i] += (slope * sizes[j]).abs());
    }

    /// The equations that the step moves too far, maybe with repeats.
    fn moved_rows(&self, terms: &[f64]) -> impl Iterator<Item = usize> {
        let is_moved = |&(i, j, slope): &Entry| (slope * self.step[j]).abs() > TOLERANCE * terms[i];
        self.entries.clone().filter(is_moved).map(|entry| entry.0)
    }

    #[cold]
    fn is_root_near_zero(&self, terms: &mut [f64], function: &mut dyn Residual) -> bool {
        self.add_terms(&shared_sizes(self.entries.clone().collect(), self.point), terms);
        let mut rows = Vec::from_iter(self.moved_rows(terms));
        if !rows.is_empty() {
            self.excuse_rounding(&mut rows, function);
        }
        if !rows.is_empty() {
            self.excuse_zeros(&mut rows, terms, function);
        }
        rows.is_empty()
    }

    fn product(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; vector.len()];
        self.entries.clone().for_each(|(i, j, slope)| product[i] += slope * vector[j]);
        product
    }

    /// The Jacobian does not show terms like those of `exp(x) - 1`. But if they are large enough, their
    /// rounding swallows a tiny part of the step.
    fn excuse_rounding(&self, rows: &mut Vec<usize>, function: &mut dyn Residual) {
        let part = function.epsilon() / TOLERANCE;
        // Uneven factors keep the terms of a smooth step from cancelling.
        let uneven = |(j, step): (usize, &f64)| part * step * (1.0 + (2.4 * j as f64).sin() / 2.0);
        let nudge = Vec::from_iter(self.step.iter().enumerate().map(uneven));
        let sides = [1.0, -1.0].map(|sign| {
            function.at(&Vec::from_iter(self.point.iter().zip(&nudge).map(|(x, v)| x + sign * v)))
        });
        let ([Some(ahead), Some(behind)], expected) = (sides, self.product(&nudge)) else { return };
        let is_swallowed =
            |i: usize, side: &[f64]| (side[i] - self.residual[i]).abs() < 0.9 * expected[i].abs();
        // Bisection ends at the very edge of a rounding, where the residual jumps over zero.
        let is_near = self.point.iter().zip(&nudge).all(|(x, v)| v.abs() <= TOLERANCE * x.abs());
        let is_crossed = |i: usize| is_near && behind[i] / self.residual[i] <= 0.0;
        rows.retain(|&i| !(is_swallowed(i, &ahead) && (is_swallowed(i, &behind) || is_crossed(i))));
    }

    /// A solver only approaches a root at zero. It has done so if the equation holds there exactly, and
    /// is linear on the way.
    fn excuse_zeros(&self, rows: &mut Vec<usize>, terms: &[f64], function: &mut dyn Residual) {
        let unsettled =
            |(&x, step): (&f64, &f64)| if step.abs() > TOLERANCE * x.abs() { x } else { 0.0 };
        let shift = Vec::from_iter(self.point.iter().zip(self.step).map(unsettled));
        let zeroed = Vec::from_iter(self.point.iter().zip(&shift).map(|(x, shift)| x - shift));
        let (Some(there), linear) = (function.at(&zeroed), self.product(&shift)) else { return };
        let is_linear = |i: usize| (self.residual[i] - linear[i]).abs() <= TOLERANCE * terms[i];
        rows.retain(|&i| !(there[i] == 0.0 && is_linear(i)));
    }
}

/// Gives each unknown the size of the largest one that strong couplings lead to, since a solver leaves
/// the tail of a field as inexact as its peak. Their units compare by the scaling that would make the
/// Jacobian symmetric.
fn shared_sizes(mut entries: Vec<Entry>, point: &[f64]) -> Vec<f64> {
    entries.sort_unstable_by_key(|&(i, j, _)| (i, j));
    let row = |i: usize| {
        let rest = &entries[entries.partition_point(|entry| entry.0 < i)..];
        &rest[..rest.partition_point(|entry| entry.0 == i)]
    };
    let rows = Vec::from_iter((0..point.len()).map(row));
    let slope = |i: usize, j: usize| {
        rows[i].binary_search_by_key(&j, |entry| entry.1).map_or(0.0, |found| rows[i][found].2)
    };
    let pull = |i: usize, j: usize| (slope(i, j) / slope(i, i)).abs();
    // Units and sizes are logarithms, since a long chain of ratios leaves the range of a float.
    let (mut units, mut sizes) = (vec![f64::NAN; point.len()], point.to_vec());
    for first in 0..point.len() {
        if !units[first].is_nan() {
            continue;
        }
        let (mut group, mut visited) = (vec![first], 0);
        units[first] = 0.0;
        while let Some(&i) = group.get(visited) {
            for &(_, j, _) in rows[i] {
                let strength = pull(i, j) * pull(j, i);
                if units[j].is_nan() && strength >= STRONG && strength.is_finite() {
                    units[j] = units[i] + (pull(j, i).ln() - pull(i, j).ln()) / 2.0;
                    group.push(j);
                }
            }
            visited += 1;
        }
        let scaled = group.iter().map(|&i| point[i].abs().ln() - units[i]);
        let largest = scaled.fold(f64::NEG_INFINITY, f64::max);
        group.iter().for_each(|&i| sizes[i] = (largest + units[i]).exp());
    }
    sizes
}
