//! Solving with factors that are already known.

use super::Rule;
use super::jet::{Dense, Plain, Triangle, transposed};
use nalgebra::{DMatrixView, DMatrixViewMut, Dyn, LU};

/// `P A = L U`, with both triangles in one matrix.
pub struct Lu {
    pub packed: Dense,
    /// The row of `A` that each row of `P A` is.
    pub order: Vec<usize>,
}

/// The factors of a matrix's value.
pub enum Solver {
    Inverse(Plain),
    /// The other triangle is not read, and neither is the diagonal of a `StrictlyLower` one: it is 1.
    Triangular(Dense, Triangle),
    Lu(Lu),
    Qr(Dense, Dense),
}

impl Lu {
    pub fn of(lu: &LU<f64, Dyn, Dyn>) -> Lu {
        let mut order = nalgebra::DVector::from_fn(lu.lu_internal().nrows(), |i, _| i);
        lu.p().permute_rows(&mut order);
        Lu { packed: lu.lu_internal().clone().into(), order: order.data.into() }
    }

    /// `P b`, or `Pᵀ b`.
    pub fn permuted(&self, b: &Plain, is_transposed: bool) -> Plain {
        let mut moved = b.clone();
        for (row, &origin) in self.order.iter().enumerate() {
            let (to, from) = if is_transposed { (origin, row) } else { (row, origin) };
            moved.set_row(to, &b.row(from));
        }
        moved
    }
}

impl Solver {
    fn solve_plain(&self, b: &Plain, is_transposed: bool) -> Plain {
        let by = |matrix: &Plain, part, b: Plain| triangular(matrix, part, is_transposed, b);
        match self {
            Solver::Inverse(inverse) if is_transposed => inverse.transpose() * b,
            Solver::Inverse(inverse) => inverse * b,
            Solver::Triangular(matrix, part) => by(matrix.value(), *part, b.clone()),
            Solver::Lu(lu) if is_transposed => {
                let packed = lu.packed.value();
                lu.permuted(
                    &by(packed, Triangle::StrictlyLower, by(packed, Triangle::Upper, b.clone())),
                    true,
                )
            }
            Solver::Lu(lu) => {
                let packed = lu.packed.value();
                by(
                    packed,
                    Triangle::Upper,
                    by(packed, Triangle::StrictlyLower, lu.permuted(b, false)),
                )
            }
            Solver::Qr(q, r) if is_transposed => {
                q.value() * by(r.value(), Triangle::Upper, b.clone())
            }
            Solver::Qr(q, r) => by(r.value(), Triangle::Upper, q.value().transpose() * b),
        }
    }

    /// The part of a matrix that counts.
    fn read(&self, matrix: Dense) -> Dense {
        match self {
            Solver::Triangular(_, part) => matrix.masked(*part),
            _ => matrix,
        }
    }

    /// `a⁻¹ b`, or `a⁻ᵀ b`. Only the tangents of `a` are read.
    pub fn solve(&self, a: &Dense, b: &Dense, is_transposed: bool) -> Dense {
        let Some(width) = a.width() else {
            return b.linear(&|b| self.solve_plain(b, is_transposed));
        };
        let (lower, times) =
            (a.lower(), if is_transposed { Dense::tr_times } else { Dense::times });
        let x = self.solve(&lower, &b.lower(), is_transposed);
        let lane = |lane| {
            self.solve(
                &lower,
                &(&b.lane(lane) - &times(&self.read(a.lane(lane)), &x)),
                is_transposed,
            )
        };
        Dense::dual(x.clone(), (0..width).map(lane))
    }
}

impl Dense {
    /// `self⁻¹ b`, or `self⁻ᵀ b`, where only `part` of `self` counts.
    pub fn divide(&self, part: Triangle, b: &Dense, is_transposed: bool) -> Dense {
        Solver::Triangular(self.clone(), part).solve(self, b, is_transposed)
    }

    /// `b self⁻¹`, or `b self⁻ᵀ`.
    pub fn divide_right(&self, part: Triangle, b: &Dense, is_transposed: bool) -> Dense {
        self.divide(part, &b.transposed(), !is_transposed).transposed()
    }
}

fn triangular(matrix: &Plain, part: Triangle, is_transposed: bool, mut b: Plain) -> Plain {
    let turned = is_transposed.then(|| transposed(matrix));
    let form = ((part == Triangle::Upper) == is_transposed, part == Triangle::StrictlyLower);
    substitute(turned.as_ref().unwrap_or(matrix).as_view(), form, b.as_view_mut());
    b
}

/// Solves in place. Halving the triangle leaves most of the work to products.
fn substitute(
    matrix: DMatrixView<f64>,
    (is_lower, is_unit): (bool, bool),
    mut b: DMatrixViewMut<f64>,
) {
    const BLOCK: usize = 16;
    let len = matrix.nrows();
    if len > BLOCK && b.ncols() >= BLOCK {
        let [first, second] =
            if is_lower { [0..len / 2, len / 2..len] } else { [len / 2..len, 0..len / 2] };
        let (mut known, mut rest) = b.rows_range_pair_mut(first.clone(), second.clone());
        substitute(
            matrix.view_range(first.clone(), first.clone()),
            (is_lower, is_unit),
            known.as_view_mut(),
        );
        rest.gemm(-1.0, &matrix.view_range(second.clone(), first), &known, 1.0);
        return substitute(matrix.view_range(second.clone(), second), (is_lower, is_unit), rest);
    }
    for step in 0..len {
        let (row, rest) =
            if is_lower { (step, step + 1..len) } else { (len - 1 - step, 0..len - 1 - step) };
        let (entries, pivot) = (matrix.column(row), if is_unit { 1.0 } else { matrix[(row, row)] });
        for mut column in b.column_iter_mut() {
            let column = column.as_mut_slice();
            let known = column[row] / pivot;
            column[row] = known;
            let pairs = column[rest.clone()].iter_mut().zip(&entries.as_slice()[rest.clone()]);
            pairs.for_each(|(unknown, entry)| *unknown -= entry * known);
        }
    }
}

/// `a⁻¹ b`, or `a⁻ᵀ b`.
pub struct Solve {
    pub solver: Solver,
    pub is_transposed: bool,
}

impl Solve {
    pub fn value(&self, b: &Plain) -> Plain {
        self.solver.solve_plain(b, self.is_transposed)
    }
}

impl Rule<2, 1> for Solve {
    fn push(&self, [a, _]: &[Dense; 2], [x]: &[Dense; 1], [da, db]: [Dense; 2]) -> [Dense; 1] {
        let times = if self.is_transposed { Dense::tr_times } else { Dense::times };
        [self.solver.solve(a, &(&db - &times(&self.solver.read(da), x)), self.is_transposed)]
    }

    fn pull(&self, [a, _]: &[Dense; 2], [x]: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 2] {
        let by_b = self.solver.solve(a, &bar, !self.is_transposed);
        let by_a = if self.is_transposed { (-x).times_tr(&by_b) } else { by_b.times_tr(&-x) };
        [self.solver.read(by_a), by_b]
    }
}
