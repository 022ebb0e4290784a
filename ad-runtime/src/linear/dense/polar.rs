//! The polar factor `U Vᵀ`, which divides by sums of singular values and never by their gaps.

use super::Rule;
use super::jet::{Dense, Plain};
use super::solve::Solver;

/// From `A` to the `R` of `A = R H`, where `H` is symmetric. A wide `A` is transposed first.
pub struct Polar {
    is_wide: bool,
    /// The eigenvectors and the eigenvalues of `H`.
    basis: Plain,
    values: Plain,
}

impl Polar {
    pub fn of([u, s, v_t]: [&Plain; 3]) -> Self {
        let is_wide = u.nrows() < v_t.ncols();
        Polar {
            is_wide,
            basis: if is_wide { u.clone() } else { v_t.transpose() },
            values: s.clone(),
        }
    }

    /// The tangent of `R`. The map is its own adjoint.
    fn follow(&self, a: &Dense, r: &Dense, change: &Dense) -> Dense {
        let tall = |matrix: &Dense| if self.is_wide { matrix.transposed() } else { matrix.clone() };
        let (r, change) = (tall(r), tall(change));
        let (stretch, inner) = (r.tr_times(&tall(a)), r.tr_times(&change));
        let turn = r.times(&self.spin(&stretch, &(&inner - &inner.transposed())));
        if r.shape().0 == r.shape().1 {
            return turn;
        }
        let shrunk = self.basis.map_with_location(|_, j, entry| entry / self.values[j]);
        let outside = (&change - &r.times(&inner)).transposed();
        let tilt =
            Solver::Inverse(shrunk * self.basis.transpose()).solve(&stretch, &outside, false);
        tall(&(&turn + &tilt.transposed()))
    }

    /// The `y` of `stretch y + y stretch = skew`.
    fn spin(&self, stretch: &Dense, skew: &Dense) -> Dense {
        let (basis, values) = (&self.basis, &self.values);
        let Some(width) = stretch.width() else {
            let share = |i, j, entry| if i == j { 0.0 } else { entry / (values[i] + values[j]) };
            return skew.linear(&|skew| {
                basis * (basis.tr_mul(skew) * basis).map_with_location(share) * basis.transpose()
            });
        };
        let y = self.spin(&stretch.lower(), &skew.lower());
        let lane = |lane| {
            let known = &stretch.lane(lane).times(&y) + &y.times(&stretch.lane(lane));
            self.spin(&stretch.lower(), &(&skew.lane(lane) - &known))
        };
        Dense::dual(y.clone(), (0..width).map(lane))
    }
}

impl Rule<1, 1> for Polar {
    fn push(&self, [a]: &[Dense; 1], [r]: &[Dense; 1], [da]: [Dense; 1]) -> [Dense; 1] {
        [self.follow(a, r, &da)]
    }

    fn pull(&self, [a]: &[Dense; 1], [r]: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 1] {
        [self.follow(a, r, &bar)]
    }
}
