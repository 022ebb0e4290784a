//! The triangular factorisations. Each rule reads the factors, and never the matrix's value.

use super::Rule;
use super::jet::Dense;
use super::jet::Triangle::{Diagonal, Lower, StrictlyLower, Upper};
use super::solve::Lu;

/// From the lower triangle of `A` to the `L` of `A = L Lᵀ`.
pub struct CholeskyFactor;

/// The lower triangle, with half of the diagonal.
fn half(matrix: &Dense) -> Dense {
    &matrix.masked(Lower) - &matrix.masked(Diagonal).scaled(0.5)
}

impl Rule<1, 1> for CholeskyFactor {
    fn push(&self, _: &[Dense; 1], [l]: &[Dense; 1], [da]: [Dense; 1]) -> [Dense; 1] {
        let whitened = l.divide_right(Lower, &l.divide(Lower, &da.mirrored(), false), true);
        [l.times(&half(&whitened)).masked(Lower)]
    }

    fn pull(&self, _: &[Dense; 1], [l]: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 1] {
        [pull_cholesky(l, &bar)]
    }
}

/// Undoing the factorisation by halves takes a fifth of the work of the closed form.
fn pull_cholesky(l: &Dense, bar: &Dense) -> Dense {
    const SMALL: usize = 32;
    let len = l.shape().0;
    if len <= SMALL {
        let whitened = half(&l.tr_times(bar));
        return l.divide(Lower, &l.divide(Lower, &whitened, true).transposed(), true).folded();
    }
    let ([l11, l21, l22], [bar11, bar21, bar22]) =
        (l.lower_blocks(len / 2), bar.lower_blocks(len / 2));
    let by22 = pull_cholesky(&l22, &bar22);
    let bar12 = (&bar21 - &(&by22 + &by22.transposed()).times(&l21)).transposed();
    let by12 = l11.divide(Lower, &bar12, true);
    let by11 = pull_cholesky(&l11, &(&bar11 - &by12.times(&l21)));
    Dense::from_lower_blocks([&by11, &by12.transposed(), &by22])
}

/// From `A` to the packed `L` and `U` of `P A = L U`.
pub struct LuFactors(pub Lu);

/// Both triangles, made square by identities. Unless `A` is tall, no tangent depends on the last row
/// of `U`, so that of an identity stands in for it, and the last pivot may be zero.
fn triangles(packed: &Dense) -> (Dense, Dense) {
    let (rows, columns) = packed.shape();
    let lower = &packed.masked(StrictlyLower).resized(rows, rows) + &Dense::identity((rows, rows));
    let kept = columns.min(rows.saturating_sub(1));
    let padding = &Dense::identity((columns, columns))
        - &Dense::identity((kept, columns)).resized(columns, columns);
    (lower, &packed.masked(Upper).resized(kept, columns).resized(columns, columns) + &padding)
}

impl Rule<1, 1> for LuFactors {
    fn push(&self, _: &[Dense; 1], [packed]: &[Dense; 1], [da]: [Dense; 1]) -> [Dense; 1] {
        let ((l, u), da) = (triangles(packed), da.linear(&|da| self.0.permuted(da, false)));
        let inner = u.divide_right(Upper, &l.divide(Lower, &da, false), false);
        [&l.times(&inner.masked(StrictlyLower)) + &inner.masked(Upper).times(&u)]
    }

    fn pull(&self, _: &[Dense; 1], [packed]: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 1] {
        let (l, u) = triangles(packed);
        let inner = &l.tr_times(&bar).masked(StrictlyLower) + &bar.times_tr(&u).masked(Upper);
        [l.divide(Lower, &u.divide_right(Upper, &inner, true), true)
            .linear(&|bar| self.0.permuted(bar, true))]
    }
}

/// From `A` to the thin `Q` and `R` of `A = Q R`.
pub struct QrFactors;

fn skew(lower: &Dense) -> Dense {
    let lower = lower.masked(StrictlyLower);
    &lower - &lower.transposed()
}

impl Rule<1, 2> for QrFactors {
    fn push(&self, _: &[Dense; 1], [q, r]: &[Dense; 2], [da]: [Dense; 1]) -> [Dense; 2] {
        let (rows, rank) = q.shape();
        let spread = r.resized(rank, rank).divide_right(Upper, &da.resized(rows, rank), false);
        let inner = q.tr_times(&spread);
        let turn = skew(&inner);
        [&spread - &q.times(&(&inner - &turn)), (&q.tr_times(&da) - &turn.times(r)).masked(Upper)]
    }

    fn pull(&self, _: &[Dense; 1], [q, r]: &[Dense; 2], [by_q, by_r]: [Dense; 2]) -> [Dense; 1] {
        let ((rows, rank), by_r) = (q.shape(), by_r.masked(Upper));
        let along = q.tr_times(&by_q);
        let by_turn = &along - &by_r.times_tr(r);
        let by_inner = &(&by_turn - &by_turn.transposed()).masked(StrictlyLower) - &along;
        let by_left =
            r.resized(rank, rank).divide_right(Upper, &(&by_q + &q.times(&by_inner)), true);
        [&q.times(&by_r) + &by_left.resized(rows, r.shape().1)]
    }
}
