//! Eigenvalues, singular values, and what is put together from them.
//!
//! The vectors of a repeated value have no derivative, and theirs comes out infinite or NaN. That
//! stays out of the values' own first derivatives, and out of the other vectors'. `repeated` does the
//! same for the second order.

use super::Rule;
use super::clusters::{Clusters, inverted, principal_axes};
use super::jet::{Dense, Plain, Triangle};
use super::repeated::Spectrum;

/// The pairs of values, and whether to leave out the terms that divide by zero.
#[derive(Clone)]
struct Pairs {
    clusters: Clusters,
    is_smooth: bool,
}

impl Pairs {
    /// `1 / (values[j] + sign * values[i])` off the diagonal.
    fn inverted(
        &self,
        values: &Dense,
        sign: f64,
        vanishes: &dyn Fn(usize, usize) -> bool,
    ) -> Dense {
        let len = values.shape().0;
        let pairs = values.linear(&|s| Plain::from_fn(len, len, |i, j| s[j] + sign * s[i]));
        inverted(&pairs, &|i, j| i != j && !(self.is_smooth && vanishes(i, j)), vanishes)
    }

    fn inverse_gaps(&self, values: &Dense) -> Dense {
        self.inverted(values, -1.0, &|i, j| self.clusters.groups[i] == self.clusters.groups[j])
    }

    fn inverse_sums(&self, values: &Dense) -> Dense {
        self.inverted(values, 1.0, &|i, j| self.clusters.is_null(i) && self.clusters.is_null(j))
    }

    /// The part of `columns` outside the span of `basis`, each over its singular value.
    fn outside(&self, basis: &Dense, columns: &Dense, values: &Dense) -> Dense {
        if basis.shape().0 == basis.shape().1 {
            return columns.zeros();
        }
        let vanishes = |i, _| self.clusters.is_null(i);
        let inverses = inverted(values, &|i, j| !(self.is_smooth && vanishes(i, j)), &vanishes);
        (columns - &basis.times(&basis.tr_times(columns))).scale_columns(&inverses)
    }
}

/// The turn that makes a symmetric block diagonal, unless it is, or is not finite.
fn aligning(block: Plain) -> Option<Plain> {
    let is_diagonal = Dense::from(block.clone()).masked(Triangle::OffDiagonal).is_zero();
    (!is_diagonal && block.sum().is_finite()).then(|| principal_axes(&block))
}

fn set_columns(matrix: &mut Plain, positions: &[usize], columns: &Plain) {
    positions
        .iter()
        .zip(columns.column_iter())
        .for_each(|(&j, column)| matrix.set_column(j, &column));
}

/// From the lower triangle of a symmetric matrix to its eigenvectors and eigenvalues.
pub struct Eigen(Pairs);

impl Eigen {
    pub fn new(clusters: Clusters) -> Self {
        Eigen(Pairs { clusters, is_smooth: false })
    }
}

impl Rule<1, 2> for Eigen {
    fn push(&self, _: &[Dense; 1], [vectors, values]: &[Dense; 2], [da]: [Dense; 1]) -> [Dense; 2] {
        let inner = vectors.tr_times(&da.mirrored()).times(vectors);
        [vectors.times(&inner.pointwise(&self.0.inverse_gaps(values))), inner.diagonal()]
    }

    fn pull(
        &self,
        _: &[Dense; 1],
        [vectors, values]: &[Dense; 2],
        [by_vectors, by_values]: [Dense; 2],
    ) -> [Dense; 1] {
        let turn = vectors.tr_times(&by_vectors).pointwise(&self.0.inverse_gaps(values));
        [vectors.times(&(&turn + &by_values.to_diagonal())).times_tr(vectors).folded()]
    }
}

impl Spectrum<2> for Eigen {
    fn clusters(&self) -> &Clusters {
        &self.0.clusters
    }

    fn smooth(&self) -> Self {
        Eigen(Pairs { is_smooth: true, ..self.0.clone() })
    }

    fn aligned(&self, [vectors, values]: [&Plain; 2], change: &Plain) -> Option<[Plain; 2]> {
        let (change, mut turned) = (Dense::from(change.clone()).mirrored(), None);
        for members in self.0.clusters.members() {
            let own = vectors.select_columns(&members);
            if let Some(turn) = aligning(own.tr_mul(change.value()) * &own) {
                set_columns(turned.get_or_insert_with(|| vectors.clone()), &members, &(own * turn));
            }
        }
        Some([turned?, values.clone()])
    }
}

/// From `A` to the thin `U`, `s` and `Vᵀ` of `A = U diag(s) Vᵀ`. The symmetric part of `Uᵀ dA V` turns
/// both sides alike, over the gaps of the values. The skew part turns them apart, over the sums.
pub struct Singular(Pairs);

impl Singular {
    pub fn new(clusters: Clusters) -> Self {
        Singular(Pairs { clusters, is_smooth: false })
    }
}

fn symmetrised(matrix: &Dense) -> Dense {
    matrix + &matrix.transposed()
}

impl Rule<1, 3> for Singular {
    fn push(&self, _: &[Dense; 1], [u, s, v_t]: &[Dense; 3], [da]: [Dense; 1]) -> [Dense; 3] {
        let v = v_t.transposed();
        let inner = u.tr_times(&da).times(&v);
        let alike = symmetrised(&inner).pointwise(&self.0.inverse_gaps(s)).scaled(0.5);
        let apart = (&inner - &inner.transposed()).pointwise(&self.0.inverse_sums(s)).scaled(0.5);
        [
            &u.times(&(&alike + &apart)) + &self.0.outside(u, &da.times(&v), s),
            inner.diagonal(),
            (&v.times(&(&alike - &apart)) + &self.0.outside(&v, &da.tr_times(u), s)).transposed(),
        ]
    }

    fn pull(
        &self,
        _: &[Dense; 1],
        [u, s, v_t]: &[Dense; 3],
        [by_u, by_s, by_v_t]: [Dense; 3],
    ) -> [Dense; 1] {
        let (gaps, sums) = (self.0.inverse_gaps(s), self.0.inverse_sums(s));
        // Each side meets the gaps alone, so that two turns do not cancel and hide an infinity.
        let side = |basis: &Dense, bar: &Dense| {
            let turn = basis.tr_times(bar).scaled(0.5);
            let apart = (&turn - &turn.transposed()).pointwise(&sums);
            &basis.times(&(&symmetrised(&turn.pointwise(&gaps)) + &apart))
                + &self.0.outside(basis, bar, s)
        };
        let left = &side(u, &by_u) + &u.scale_columns(&by_s);
        [&left.times(v_t) + &u.times_tr(&side(&v_t.transposed(), &by_v_t.transposed()))]
    }
}

impl Spectrum<3> for Singular {
    fn clusters(&self) -> &Clusters {
        &self.0.clusters
    }

    fn smooth(&self) -> Self {
        Singular(Pairs { is_smooth: true, ..self.0.clone() })
    }

    fn aligned(&self, [u, s, v_t]: [&Plain; 3], change: &Plain) -> Option<[Plain; 3]> {
        if u.nrows() < v_t.ncols() {
            let [v, s, u_t] =
                self.aligned([&v_t.transpose(), s, &u.transpose()], &change.transpose())?;
            return Some([u_t.transpose(), s, v.transpose()]);
        }
        let (mut u, mut v, mut is_turned) = (u.clone(), v_t.transpose(), false);
        for members in self.0.clusters.members() {
            let (left, right) = (u.select_columns(&members), v.select_columns(&members));
            let image = change * &right;
            let turned = if self.0.clusters.is_null(members[0]) {
                aligned_null(&u.clone().remove_columns_at(&members), &image)
            } else {
                let block = left.tr_mul(&image);
                aligning(&block + block.transpose()).map(|turn| (left * &turn, turn))
            };
            if let Some((left, turn)) = turned {
                set_columns(&mut u, &members, &left);
                set_columns(&mut v, &members, &(right * turn));
                is_turned = true;
            }
        }
        is_turned.then(|| [u, s.clone(), v.transpose()])
    }
}

/// The left vectors of the zero values, and the turn of the right ones, whose `image` under the change
/// is given. The two sides turn on their own, and the left one anywhere beyond the `others`.
fn aligned_null(others: &Plain, image: &Plain) -> Option<(Plain, Plain)> {
    let free = image - others * others.tr_mul(image);
    let size = free.amax();
    if size == 0.0 || !free.sum().is_finite() {
        return None;
    }
    let (free, rank) = (free / size, others.ncols());
    let turn = principal_axes(&free.tr_mul(&free));
    let mut both = others.clone().resize_horizontally(rank + free.ncols(), 0.0);
    both.columns_mut(rank, free.ncols()).copy_from(&(&free * &turn));
    Some((both.qr().q().columns(rank, free.ncols()).into_owned(), turn))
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

/// From `A` to `A P` and `P`, which projects on the right vectors of the singular values that are
/// kept. A wide `A` is transposed first. It divides only by the gaps between kept and dropped values,
/// so it is smooth where those repeat or vanish.
pub struct Truncation {
    is_wide: bool,
    /// All the eigenvectors of `Aᵀ A`, and their values.
    basis: Plain,
    squares: Plain,
    is_kept: Vec<bool>,
}

impl Truncation {
    /// The rule and its outputs. At least one value has to be above the cutoff.
    pub fn of([u, s, v_t]: [&Plain; 3], cutoff: f64) -> (Self, [Plain; 2]) {
        let is_wide = u.nrows() < v_t.ncols();
        let basis = if is_wide { u.clone() } else { v_t.transpose() };
        let is_kept: Vec<_> = s.iter().map(|&value| value > cutoff).collect();
        let kept = basis.map_with_location(|_, j, entry| if is_kept[j] { entry } else { 0.0 });
        let values = s.map(|value| if value > cutoff { value } else { 0.0 });
        let outputs =
            [Recomposition { cutoff: None }.value([u, &values, v_t]), &kept * kept.transpose()];
        (Truncation { is_wide, basis, squares: s.component_mul(s), is_kept }, outputs)
    }

    fn tall(&self, matrix: &Dense) -> Dense {
        if self.is_wide { matrix.transposed() } else { matrix.clone() }
    }

    /// How `P` turns when `Aᵀ A` changes by `change` and its transpose. The map is its own adjoint.
    fn turn(&self, a: &Dense, p: &Dense, change: &Dense) -> Dense {
        let (gram, q) = (a.tr_times(a), &Dense::identity(p.shape()) - p);
        // The shifts make the equation regular outside the block that matters.
        let left = &gram.times(p) + &q.scaled(self.squares.max());
        let right = &gram.times(&q) - &p.scaled(self.squares.max());
        symmetrised(&self.sylvester(&left, &right, &p.times(&symmetrised(change)).times(&q)))
    }

    /// The `y` of `left y - y right = c`. The basis makes the values of both sides diagonal.
    fn sylvester(&self, left: &Dense, right: &Dense, c: &Dense) -> Dense {
        let Some(width) = left.width() else {
            let (basis, shift) = (&self.basis, self.squares.max());
            let gap = |i: usize, j: usize| {
                (if self.is_kept[i] { self.squares[i] } else { shift })
                    - if self.is_kept[j] { -shift } else { self.squares[j] }
            };
            return c.linear(&|c| {
                let inner = basis.tr_mul(c) * basis;
                basis * inner.map_with_location(|i, j, entry| entry / gap(i, j)) * basis.transpose()
            });
        };
        let solve = |c: &Dense| self.sylvester(&left.lower(), &right.lower(), c);
        let y = solve(&c.lower());
        let lane = |lane| {
            solve(&(&(&c.lane(lane) - &left.lane(lane).times(&y)) + &y.times(&right.lane(lane))))
        };
        Dense::dual(y.clone(), (0..width).map(lane))
    }
}

impl Rule<1, 2> for Truncation {
    fn push(&self, [a]: &[Dense; 1], [_, p]: &[Dense; 2], [da]: [Dense; 1]) -> [Dense; 2] {
        let (a, da) = (self.tall(a), self.tall(&da));
        let dp = self.turn(&a, p, &a.tr_times(&da));
        [self.tall(&(&da.times(p) + &a.times(&dp))), dp]
    }

    fn pull(&self, [a]: &[Dense; 1], [_, p]: &[Dense; 2], [bar, by_p]: [Dense; 2]) -> [Dense; 1] {
        let (a, bar) = (self.tall(a), self.tall(&bar));
        let by_gram = self.turn(&a, p, &(&a.tr_times(&bar) + &by_p));
        [self.tall(&(&bar.times(p) + &a.times(&by_gram)))]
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
