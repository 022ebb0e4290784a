//! Which eigenvalues or singular values count as repeated.

use super::jet::{Dense, Plain};

#[derive(Clone)]
pub struct Clusters {
    /// For each value, one that stands for all that are equal to it.
    pub groups: Vec<usize>,
    /// The group of the singular values that are zero, unless there is one alone in a square matrix.
    pub null: Option<usize>,
    /// Whether each value repeats or is in `null`, so that its vectors have no derivative.
    is_loose: Vec<bool>,
    /// The relative precision with which the values were computed, and their absolute error.
    pub epsilon: f64,
    pub rounding: f64,
}

impl Clusters {
    /// A derivative divides by a gap. Where rounding would leave the quotient less than a third of the
    /// digits, the values count as equal.
    pub fn of(values: &Plain, epsilon: f64) -> Clusters {
        let len = values.len();
        let rounding = 4.0 * len as f64 * epsilon * values.amax();
        let (mut order, mut groups) = (Vec::from_iter(0..len), Vec::from_iter(0..len));
        let (mut is_loose, blur) = (vec![false; len], epsilon.powf(2.0 / 3.0));
        order.sort_by(|&i, &j| values[i].total_cmp(&values[j]));
        for pair in order.windows(2).filter(|_| rounding.is_finite()) {
            let (low, high) = (pair[0], pair[1]);
            if values[high] - values[low] <= rounding.max(blur * values[high].abs()) {
                (groups[high], is_loose[low], is_loose[high]) = (groups[low], true, true);
            }
        }
        Clusters { groups, null: None, is_loose, epsilon, rounding }
    }

    pub fn of_singular_values(values: &Plain, epsilon: f64, is_square: bool) -> Clusters {
        let mut clusters = Clusters::of(values, epsilon);
        let zero = values.iter().position(|&value| value <= clusters.rounding);
        if let Some(zero) = zero.filter(|&zero| !is_square || clusters.is_loose[zero]) {
            (clusters.null, clusters.is_loose[zero]) = (Some(clusters.groups[zero]), true);
        }
        clusters
    }

    pub fn is_loose(&self, index: usize) -> bool {
        self.is_loose[index]
    }

    pub fn any(&self) -> bool {
        self.is_loose.contains(&true)
    }

    pub fn is_null(&self, index: usize) -> bool {
        self.null == Some(self.groups[index])
    }

    /// The positions in each group of loose values.
    pub fn members(&self) -> impl Iterator<Item = Vec<usize>> {
        let all = || 0..self.groups.len();
        let leaders = all().filter(|&i| self.is_loose[i] && self.groups[i] == i);
        leaders.map(move |leader| all().filter(|&i| self.groups[i] == leader).collect())
    }
}

/// The reciprocals of the entries that are counted, and zeros elsewhere. An entry that is vanishing
/// gives an infinity, whatever rounding has left of it.
pub fn inverted(
    entries: &Dense,
    is_counted: &dyn Fn(usize, usize) -> bool,
    is_vanishing: &dyn Fn(usize, usize) -> bool,
) -> Dense {
    let resolved = entries.value().map_with_location(|i, j, entry| match is_counted(i, j) {
        true if is_vanishing(i, j) => 0.0,
        true => entry,
        false => 1.0,
    });
    entries.with_value(resolved).reciprocals().linear(&|plane| {
        plane.map_with_location(|i, j, entry| if is_counted(i, j) { entry } else { 0.0 })
    })
}

/// The eigenvectors of a small symmetric matrix, from the largest value down. Jacobi's rotations stay
/// accurate where the matrix is nearly diagonal, which nalgebra's iteration does not.
pub fn principal_axes(matrix: &Plain) -> Plain {
    const MOST_SWEEPS: usize = 60;
    let len = matrix.nrows();
    let (mut matrix, mut axes) = (matrix.clone(), Plain::identity(len, len));
    let negligible = f64::EPSILON * matrix.amax();
    for _ in 0..MOST_SWEEPS {
        let mut is_diagonal = true;
        for (i, j) in (0..len).flat_map(|j| (0..j).map(move |i| (i, j))) {
            if matrix[(i, j)].abs() <= negligible {
                continue;
            }
            is_diagonal = false;
            let twice = (2.0 * matrix[(i, j)] / (matrix[(i, i)] - matrix[(j, j)])).atan();
            let (sin, cos) = (0.5 * twice).sin_cos();
            let rotate = |matrix: &mut Plain, first: (usize, usize), second: (usize, usize)| {
                let (a, b) = (matrix[first], matrix[second]);
                (matrix[first], matrix[second]) = (cos * a + sin * b, cos * b - sin * a);
            };
            (0..len).for_each(|k| rotate(&mut axes, (k, i), (k, j)));
            (0..len).for_each(|k| rotate(&mut matrix, (k, i), (k, j)));
            (0..len).for_each(|k| rotate(&mut matrix, (i, k), (j, k)));
        }
        if is_diagonal {
            break;
        }
    }
    let mut order = Vec::from_iter(0..len);
    order.sort_by(|&i, &j| matrix[(j, j)].total_cmp(&matrix[(i, i)]));
    axes.select_columns(&order)
}
