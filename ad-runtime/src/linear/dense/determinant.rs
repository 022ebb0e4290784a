//! The determinant, whose slopes are its cofactors, also where the matrix is singular.

use super::Rule;
use super::jet::{Dense, Plain, Triangle};
use super::solve::{Lu, Solver};

/// Past this many zero singular values, every derivative up to the highest order is zero.
const DEEPEST_DEFECT: usize = 4;

/// It reads the matrix's value from the factors.
pub struct Determinant(pub Solver);

impl Determinant {
    /// The rule and its output. Near a singular matrix the cofactors are a quotient of two rounding
    /// errors, so the output has to come from these very factors.
    pub fn of(matrix: &Plain) -> (Self, f64) {
        let lu = matrix.clone().lu();
        (Determinant(Solver::Lu(Lu::of(&lu))), lu.determinant())
    }

    fn regular_cofactors(&self, a: &Dense, determinant: &Dense) -> Dense {
        self.0.solve(a, &Dense::identity(a.shape()), true).scaled_by(determinant)
    }

    fn cofactors(&self, a: &Dense, determinant: &Dense) -> Dense {
        let Solver::Lu(lu) = &self.0 else { return self.regular_cofactors(a, determinant) };
        let pivots = lu.packed.value().diagonal().abs();
        // The inverse of a nearly singular matrix still gives the cofactors, but not their tangents.
        let least = if a.width().is_some() { 1e-6 * pivots.max() } else { 0.0 };
        if pivots.iter().any(|pivot| !pivot.is_finite())
            || pivots.iter().all(|&pivot| pivot > least)
        {
            return self.regular_cofactors(a, determinant);
        }
        let lower = &lu.packed.masked(Triangle::StrictlyLower) + &Dense::identity(a.shape());
        let value = lu.permuted(lower.times(&lu.packed.masked(Triangle::Upper)).value(), true);
        let regular = (pivots.min() > 0.0).then(|| self.regular_cofactors(a, determinant));
        match (singular_cofactors(&a.with_value(value)), regular) {
            (Some(singular), Some(regular))
                if regular.value().iter().all(|entry| entry.is_finite()) =>
            {
                singular.with_value(regular.value().clone())
            }
            (singular, regular) => singular.or(regular).unwrap_or_else(|| a.zeros()),
        }
    }
}

/// Adding `t` to the singular values near zero makes the matrix regular, and its cofactors a
/// polynomial in `t` of known degree. Their values at 1, 2, .. extrapolate to those at 0.
fn singular_cofactors(a: &Dense) -> Option<Dense> {
    let svd = a.value().clone().svd(true, true);
    let (values, len) = (&svd.singular_values, a.shape().0);
    let rank = svd.rank(1e-5 * values.max());
    let (defect, size) = (len - rank, rank.checked_sub(1).map_or(1.0, |last| values[last]));
    if defect > DEEPEST_DEFECT {
        return None;
    }
    let shift = svd.u?.columns(rank, defect) * svd.v_t?.rows(rank, defect) * size;
    let (mut total, mut weight) = (a.zeros(), -1.0);
    for t in 1..=defect + 1 {
        weight *= -((defect + 2 - t) as f64) / t as f64;
        let shifted = a + &Dense::from(&shift * t as f64);
        let (rule, value) = Determinant::of(shifted.value());
        let value = Plain::from_element(1, 1, value);
        let [determinant] = rule.extend(std::array::from_ref(&shifted), [value.into()]);
        total = &total + &rule.regular_cofactors(&shifted, &determinant).scaled(weight);
    }
    Some(total)
}

impl Rule<1, 1> for Determinant {
    fn push(&self, [a]: &[Dense; 1], [y]: &[Dense; 1], [da]: [Dense; 1]) -> [Dense; 1] {
        [self.cofactors(a, y).pointwise(&da).total()]
    }

    fn pull(&self, [a]: &[Dense; 1], [y]: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 1] {
        [self.cofactors(a, y).scaled_by(&bar)]
    }
}
