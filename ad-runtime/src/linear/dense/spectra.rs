//! Eigenvalues, singular values, and what is put together from them.
//!
//! The vectors of a repeated value have no derivative, and theirs comes out infinite or NaN. That
//! stays out of the values' own first derivatives, and out of the other vectors'.

use super::Rule;
use super::jet::{Dense, Plain, Triangle};

/// `1 / (values[j] - values[i])` off the diagonal.
fn inverse_gaps(values: &Dense) -> Dense {
    let len = values.shape().0;
    let gaps = values.linear(&|values| Plain::from_fn(len, len, |i, j| values[j] - values[i]));
    (&gaps + &Dense::identity((len, len))).reciprocals().masked(Triangle::OffDiagonal)
}

/// From the lower triangle of a symmetric matrix to its eigenvectors and eigenvalues.
pub struct Eigen;

impl Rule<1, 2> for Eigen {
    fn push(&self, _: &[Dense; 1], [vectors, values]: &[Dense; 2], [da]: [Dense; 1]) -> [Dense; 2] {
        let inner = vectors.tr_times(&da.mirrored()).times(vectors);
        [vectors.times(&inner.pointwise(&inverse_gaps(values))), inner.diagonal()]
    }

    fn pull(
        &self,
        _: &[Dense; 1],
        [vectors, values]: &[Dense; 2],
        [by_vectors, by_values]: [Dense; 2],
    ) -> [Dense; 1] {
        let turn = vectors.tr_times(&by_vectors).pointwise(&inverse_gaps(values));
        [vectors.times(&(&turn + &by_values.to_diagonal())).times_tr(vectors).folded()]
    }
}

/// From `A` to the thin `U`, `s` and `Vᵀ` of `A = U diag(s) Vᵀ`.
pub struct Singular;

/// The part of `columns` outside the span of `basis`, each over its singular value.
fn outside(basis: &Dense, columns: &Dense, values: &Dense) -> Dense {
    if basis.shape().0 == basis.shape().1 {
        return columns.zeros();
    }
    (columns - &basis.times(&basis.tr_times(columns))).scale_columns(&values.reciprocals())
}

fn symmetrised(matrix: &Dense) -> Dense {
    matrix + &matrix.transposed()
}

impl Rule<1, 3> for Singular {
    fn push(&self, _: &[Dense; 1], [u, s, v_t]: &[Dense; 3], [da]: [Dense; 1]) -> [Dense; 3] {
        let (v, gaps) = (v_t.transposed(), inverse_gaps(&s.pointwise(s)));
        let inner = u.tr_times(&da).times(&v);
        let side = |basis: &Dense, inner: &Dense, image: Dense| {
            &basis.times(&symmetrised(&inner.scale_columns(s)).pointwise(&gaps))
                + &outside(basis, &image, s)
        };
        [
            side(u, &inner, da.times(&v)),
            inner.diagonal(),
            side(&v, &inner.transposed(), da.tr_times(u)).transposed(),
        ]
    }

    fn pull(
        &self,
        _: &[Dense; 1],
        [u, s, v_t]: &[Dense; 3],
        [by_u, by_s, by_v_t]: [Dense; 3],
    ) -> [Dense; 1] {
        let (v, gaps) = (v_t.transposed(), inverse_gaps(&s.pointwise(s)));
        let side = |basis: &Dense, bar: &Dense| {
            &basis.times(&symmetrised(&basis.tr_times(bar).pointwise(&gaps)).scale_columns(s))
                + &outside(basis, bar, s)
        };
        let left = &side(u, &by_u) + &u.scale_columns(&by_s);
        [&left.times(v_t) + &u.times_tr(&side(&v, &by_v_t.transposed()))]
    }
}

/// From `U`, `s` and `Vᵀ` to `U diag(s) Vᵀ`, or to the pseudo-inverse of that.
pub struct Recomposition {
    /// For the pseudo-inverse: values up to this count as zero.
    pub cutoff: Option<f64>,
}

impl Recomposition {
    /// Zeroes the columns of the values that are dropped.
    fn kept(&self, columns: &Dense, values: &Dense) -> Dense {
        let is_dropped = |j| self.cutoff.is_some_and(|cutoff| values.value()[j] <= cutoff);
        columns.linear(&|matrix| {
            matrix.map_with_location(|_, j, entry| if is_dropped(j) { 0.0 } else { entry })
        })
    }

    /// `U`, the weights, `V` and the weights' slopes, without what is dropped.
    fn parts(&self, [u, s, v_t]: &[Dense; 3]) -> [Dense; 4] {
        let (weights, slopes) = match self.cutoff {
            None => (s.clone(), Plain::from_element(s.shape().0, 1, 1.0).into()),
            Some(_) => {
                let weights = self.kept(&s.reciprocals().transposed(), s).transposed();
                let slopes = -&weights.pointwise(&weights);
                (weights, slopes)
            }
        };
        [self.kept(u, s), weights, self.kept(&v_t.transposed(), s), slopes]
    }

    fn oriented(&self, matrix: Dense) -> Dense {
        if self.cutoff.is_some() { matrix.transposed() } else { matrix }
    }

    pub fn value(&self, x: [&Plain; 3]) -> Plain {
        let [u, weights, v, _] = self.parts(&x.map(|part| part.clone().into()));
        self.oriented(u.scale_columns(&weights).times_tr(&v)).value().clone()
    }
}

impl Rule<3, 1> for Recomposition {
    fn push(&self, x: &[Dense; 3], _: &[Dense; 1], [du, ds, dv_t]: [Dense; 3]) -> [Dense; 1] {
        let ([u, weights, v, slopes], s) = (self.parts(x), &x[1]);
        let left =
            &self.kept(&du, s).scale_columns(&weights) + &u.scale_columns(&ds.pointwise(&slopes));
        [self.oriented(
            &left.times_tr(&v)
                + &u.scale_columns(&weights).times_tr(&self.kept(&dv_t.transposed(), s)),
        )]
    }

    fn pull(&self, x: &[Dense; 3], _: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 3] {
        let ([u, weights, v, slopes], bar) = (self.parts(x), self.oriented(bar));
        let image = bar.times(&v);
        let by_values = u.tr_times(&image).diagonal().pointwise(&slopes);
        [image.scale_columns(&weights), by_values, u.scale_columns(&weights).tr_times(&bar)]
    }
}

/// From a matrix whose rank stays as it is to its pseudo-inverse. Repeated values do it no harm.
pub struct PseudoInverse;

/// `(1 - first second) columns`.
fn beyond(first: &Dense, second: &Dense, columns: &Dense) -> Dense {
    columns - &first.times(&second.times(columns))
}

impl Rule<1, 1> for PseudoInverse {
    fn push(&self, [a]: &[Dense; 1], [x]: &[Dense; 1], [da]: [Dense; 1]) -> [Dense; 1] {
        let left = x.times(&beyond(a, x, &da.times(x)).transposed());
        let right = beyond(x, a, &x.times(&da).tr_times(x));
        [&(&left + &right) - &x.times(&da).times(x)]
    }

    fn pull(&self, [a]: &[Dense; 1], [x]: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 1] {
        let left = beyond(a, x, &bar.tr_times(x)).times_tr(x);
        let right = x.tr_times(&x.times_tr(&beyond(x, a, &bar)));
        [&(&left + &right) - &x.tr_times(&bar).times_tr(x)]
    }
}
