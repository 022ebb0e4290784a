//! The determinant, whose slopes are its cofactors, also where the matrix is singular.

use super::Rule;
use super::jet::{Dense, Plain, Triangle};
use super::solve::{Lu, Solver};

/// With pivots at least this close in size, the tangents of the inverse give those of the cofactors.
/// The other way is right for any matrix, so only speed depends on how the rows are scaled.
const EVEN_PIVOTS: f64 = 1e-3;

/// It reads the matrix's value from the factors.
pub struct Determinant(pub Solver);

impl Determinant {
    /// The rule and its output. Near a singular matrix the cofactors are a quotient of two rounding
    /// errors, so the output has to come from these very factors.
    pub fn of(matrix: &Plain) -> (Self, f64) {
        let lu = matrix.clone().lu();
        (Determinant(Solver::Lu(Lu::of(&lu))), lu.determinant())
    }

    fn cofactors(&self, a: &Dense, determinant: &Dense) -> Dense {
        let by_inverse =
            || self.0.solve(a, &Dense::identity(a.shape()), true).scaled_by(determinant);
        let Solver::Lu(lu) = &self.0 else { return by_inverse() };
        let pivots = lu.packed.value().diagonal().abs();
        let least = if a.width().is_some() { EVEN_PIVOTS * pivots.max() } else { 0.0 };
        let is_regular = pivots.iter().all(|&pivot| pivot > least) && determinant.value()[0] != 0.0;
        if is_regular || pivots.iter().any(|pivot| !pivot.is_finite()) {
            return by_inverse();
        }
        let lower = &lu.packed.masked(Triangle::StrictlyLower) + &Dense::identity(a.shape());
        let value = lu.permuted(lower.times(&lu.packed.masked(Triangle::Upper)).value(), true);
        cofactors_by_pivoting(&a.with_value(value))
    }
}

/// Complete pivoting gives `P A Q = L B U`, with constant unit triangles and a `B` whose value is
/// diagonal. The cofactors of a product are the product of the cofactors.
fn cofactors_by_pivoting(a: &Dense) -> Dense {
    let lu = a.value().clone().full_piv_lu();
    let (packed, p, q) = (lu.lu_internal(), lu.p(), lu.q());
    let pivots = packed.diagonal();
    // The row of a zero pivot is zero.
    let share = |i, _, entry: f64| if entry == 0.0 { 0.0 } else { entry / pivots[i] };
    let (l, u_t) =
        (Dense::from(packed.clone()), Dense::from(packed.map_with_location(share).transpose()));
    let between = |matrix: &Dense, is_transposed: bool| {
        let half = l.divide(Triangle::StrictlyLower, matrix, is_transposed);
        u_t.divide_right(Triangle::StrictlyLower, &half, !is_transposed)
    };
    let permuted = a.linear(&|plane| {
        let mut plane = plane.clone();
        p.permute_rows(&mut plane);
        q.permute_columns(&mut plane);
        plane
    });
    let b = between(&permuted, false).with_value(Plain::from_diagonal(&pivots));
    between(&adjugate(&b).transposed(), true).linear(&|plane| {
        let mut plane = plane * (p.determinant::<f64>() * q.determinant::<f64>());
        p.inv_permute_rows(&mut plane);
        q.inv_permute_columns(&mut plane);
        plane
    })
}

/// For a matrix whose value is diagonal. A derivative of order `k` divides by up to `k + 1` pivots, and
/// the terms that divide by one twice have to cancel. So the `k + 1` pivots that are smallest beside
/// their tangents go to a Schur complement, whose adjugate needs no division.
fn adjugate(b: &Dense) -> Dense {
    let (len, pivots) = (b.shape().0, b.value().diagonal().abs());
    let size = b.diagonal().largest_coefficients();
    let firmness = |i: usize| if pivots[i] == 0.0 { -1.0 } else { pivots[i] / size[i] };
    let mut order = Vec::from_iter((0..len).rev());
    order.sort_by(|&i, &j| firmness(i).total_cmp(&firmness(j)));
    let (weak, firm) = order.split_at(len.min(b.levels() + 1));
    if firm.iter().any(|&i| pivots[i] == 0.0) {
        return b.zeros();
    }
    let [to_weak, to_firm] = [weak, firm]
        .map(|part| Dense::from(Plain::from_fn(len, part.len(), |i, j| f64::from(i == part[j]))));
    let block = b.linear(&|plane| plane.select_rows(firm).select_columns(firm));
    let (determinant, inverse) = determinant_and_inverse(&block);
    let inverse = to_firm.times(&inverse).times_tr(&to_firm);
    let right = &to_weak - &inverse.times(&b.times(&to_weak));
    let left = &to_weak.transposed() - &to_weak.tr_times(b).times(&inverse);
    let complement = to_weak.tr_times(b).times(&right);

    let all = Vec::from_iter(0..weak.len());
    let mut total = inverse.scaled_by(&minor(&complement, &all, &all));
    for (i, j) in all.iter().flat_map(|&i| all.iter().map(move |&j| (i, j))) {
        let entry = minor(&complement, &without(&all, j), &without(&all, i)).scaled(sign(i + j));
        let column = right.linear(&|plane| plane.select_columns(&[i])).scaled_by(&entry);
        total = &total + &column.times(&left.linear(&|plane| plane.select_rows(&[j])));
    }
    total.scaled_by(&determinant)
}

/// For a regular matrix whose value is diagonal.
fn determinant_and_inverse(b: &Dense) -> (Dense, Dense) {
    let Some(width) = b.width() else {
        let pivots = b.value().diagonal();
        let inverse = Plain::from_diagonal(&pivots.map(f64::recip));
        return (Plain::from_element(1, 1, pivots.product()).into(), inverse.into());
    };
    let (determinant, inverse) = determinant_and_inverse(&b.lower());
    let changes = Vec::from_iter((0..width).map(|lane| inverse.times(&b.lane(lane))));
    let growths = changes.iter().map(|change| change.diagonal().total().scaled_by(&determinant));
    (
        Dense::dual(determinant.clone(), growths),
        Dense::dual(inverse.clone(), changes.iter().map(|change| -&change.times(&inverse))),
    )
}

/// The determinant of a few rows and columns, by expansion along the first.
fn minor(matrix: &Dense, rows: &[usize], columns: &[usize]) -> Dense {
    let Some((&row, rest)) = rows.split_first() else { return Dense::identity((1, 1)) };
    let term = |j: usize| {
        let entry = |plane: &Plain| Plain::from_element(1, 1, sign(j) * plane[(row, columns[j])]);
        matrix.linear(&entry).scaled_by(&minor(matrix, rest, &without(columns, j)))
    };
    (1..columns.len()).fold(term(0), |sum, j| &sum + &term(j))
}

fn without(indices: &[usize], position: usize) -> Vec<usize> {
    [&indices[..position], &indices[position + 1..]].concat()
}

fn sign(swaps: usize) -> f64 {
    if swaps.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl Rule<1, 1> for Determinant {
    fn push(&self, [a]: &[Dense; 1], [y]: &[Dense; 1], [da]: [Dense; 1]) -> [Dense; 1] {
        [self.cofactors(a, y).pointwise(&da).total()]
    }

    fn pull(&self, [a]: &[Dense; 1], [y]: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 1] {
        [self.cofactors(a, y).scaled_by(&bar)]
    }
}
