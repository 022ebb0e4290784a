//! A matrix with its tangents, to any order.

use crate::number::Number;
use nalgebra::{DMatrix, DMatrixView, Dyn};
use std::ops::{Add, Neg, Sub};
use std::rc::Rc;

pub type Plain = DMatrix<f64>;

#[derive(Clone)]
pub enum Dense {
    /// A constant at this level and all below it.
    Plain(Rc<Plain>),
    /// The matrix at the order below, and then its tangent in each lane.
    Dual(Rc<[Dense]>),
}

/// A part of a matrix.
#[derive(Clone, Copy, PartialEq)]
pub enum Triangle {
    Lower,
    Upper,
    StrictlyLower,
    Diagonal,
    OffDiagonal,
}

impl Triangle {
    fn holds(self, row: usize, column: usize) -> bool {
        match self {
            Triangle::Lower => row >= column,
            Triangle::Upper => row <= column,
            Triangle::StrictlyLower => row > column,
            Triangle::Diagonal => row == column,
            Triangle::OffDiagonal => row != column,
        }
    }
}

impl From<Plain> for Dense {
    fn from(value: Plain) -> Dense {
        Dense::Plain(Rc::new(value))
    }
}

/// By tiles, since the columns of a large matrix evict each other from the cache.
pub fn transposed(matrix: &Plain) -> Plain {
    const TILE: usize = 8;
    let ((rows, columns), entries) = (matrix.shape(), matrix.as_slice());
    let mut turned = vec![0.0; entries.len()];
    for start in (0..columns).step_by(TILE) {
        for (row, line) in turned.chunks_exact_mut(columns).enumerate() {
            let tile = line[start..columns.min(start + TILE)].iter_mut();
            tile.zip(start..).for_each(|(entry, column)| *entry = entries[row + column * rows]);
        }
    }
    Plain::from_vec(columns, rows, turned)
}

/// The transpose without a copy, for the right of a product. On the left of a small one, nalgebra would read
/// past the ends of its strided columns.
fn turned(matrix: &Plain) -> DMatrixView<'_, f64, Dyn, Dyn> {
    let (rows, columns) = matrix.shape();
    DMatrixView::from_slice_with_strides(matrix.as_slice(), columns, rows, rows, 1)
}

/// A sum in which a zero beats an infinity and a NaN. It is done again if the plain one is NaN.
#[inline]
pub fn sum_of_products<N: Number>(pairs: impl Iterator<Item = (N, N)> + Clone) -> N {
    let sum = pairs.clone().fold(N::ZERO, |sum, (a, b)| sum + a * b);
    if !sum.has_nan() {
        return sum;
    }
    std::hint::cold_path();
    pairs.fold(N::ZERO, |sum, (a, b)| sum + a.careful_mul(b))
}

/// The same for the entries of a product, whose `factors` are given by row, column and term.
fn mended(
    mut product: Plain,
    terms: usize,
    factors: impl Fn(usize, usize, usize) -> (f64, f64),
) -> Plain {
    // Without an early exit, the comparisons are vectorised.
    if product.as_slice().iter().fold(false, |found, entry| found | entry.is_nan()) {
        let rows = product.nrows();
        for (index, entry) in product.iter_mut().enumerate().filter(|(_, entry)| entry.is_nan()) {
            *entry = sum_of_products((0..terms).map(|l| factors(index % rows, index / rows, l)));
        }
    }
    product
}

impl Dense {
    pub fn dual(lower: Dense, lanes: impl IntoIterator<Item = Dense>) -> Dense {
        Dense::Dual([lower].into_iter().chain(lanes).collect())
    }

    /// From its entries, by column.
    pub fn from_numbers<N: Number>((rows, columns): (usize, usize), numbers: Vec<N>) -> Dense {
        if N::LANES == 0 {
            return Plain::from_vec(rows, columns, numbers.into_iter().map(N::value).collect())
                .into();
        }
        let plane = |part: &dyn Fn(N) -> N::Lower| {
            Dense::from_numbers((rows, columns), numbers.iter().copied().map(part).collect())
        };
        Dense::dual(plane(&N::lower), (0..N::LANES).map(|lane| plane(&|number| number.lane(lane))))
    }

    /// Its entries, by column.
    pub fn numbers<N: Number>(&self) -> Vec<N> {
        let Dense::Dual(planes) = self else {
            return self.value().as_slice().iter().copied().map(N::constant).collect();
        };
        let planes: Vec<Vec<N::Lower>> = planes.iter().map(Dense::numbers).collect();
        (0..planes[0].len())
            .map(|index| N::from_lanes(planes[0][index], |lane| planes[lane + 1][index]))
            .collect()
    }

    pub fn value(&self) -> &Plain {
        match self {
            Dense::Plain(value) => value,
            Dense::Dual(planes) => planes[0].value(),
        }
    }

    /// The value alone.
    pub fn constant(&self) -> Dense {
        match self {
            Dense::Plain(_) => self.clone(),
            Dense::Dual(planes) => planes[0].constant(),
        }
    }

    /// The same tangents, at another value.
    pub fn with_value(&self, value: Plain) -> Dense {
        match self {
            Dense::Plain(_) => value.into(),
            Dense::Dual(planes) => {
                Dense::dual(planes[0].with_value(value), planes[1..].iter().cloned())
            }
        }
    }

    pub fn shape(&self) -> (usize, usize) {
        self.value().shape()
    }

    /// How many lanes it has, unless it is a constant.
    pub fn width(&self) -> Option<usize> {
        match self {
            Dense::Plain(_) => None,
            Dense::Dual(planes) => Some(planes.len() - 1),
        }
    }

    pub fn levels(&self) -> usize {
        let Dense::Dual(planes) = self else { return 0 };
        1 + planes.iter().map(Dense::levels).max().unwrap_or(0)
    }

    /// Every coefficient but the value.
    pub fn tangent_planes(&self) -> Vec<&Plain> {
        let Dense::Dual(planes) = self else { return Vec::new() };
        let own = planes[1..].iter().map(Dense::value);
        own.chain(planes.iter().flat_map(Dense::tangent_planes)).collect()
    }

    /// For each entry, the largest magnitude among its value and its tangents.
    pub fn largest_coefficients(&self) -> Plain {
        let larger = |most: Plain, plane: &Plain| most.zip_map(plane, |a, b| a.max(b.abs()));
        self.tangent_planes().into_iter().fold(self.value().abs(), larger)
    }

    /// With one of its lanes.
    pub fn narrowed(&self, lane: usize) -> Dense {
        Dense::dual(self.lower(), [self.lane(lane)])
    }

    /// With NaN for its derivatives of this order and above.
    pub fn unknown_from(&self, order: usize) -> Dense {
        match self {
            _ if order == 0 => self.linear(&|plane| plane.map(|_| f64::NAN)),
            Dense::Plain(_) => self.clone(),
            Dense::Dual(planes) => Dense::dual(
                planes[0].unknown_from(order),
                planes[1..].iter().map(|lane| lane.unknown_from(order - 1)),
            ),
        }
    }

    pub fn lower(&self) -> Dense {
        match self {
            Dense::Plain(_) => self.clone(),
            Dense::Dual(planes) => planes[0].clone(),
        }
    }

    pub fn lane(&self, lane: usize) -> Dense {
        match self {
            Dense::Plain(_) => self.zeros(),
            Dense::Dual(planes) => planes[lane + 1].clone(),
        }
    }

    pub fn zeros(&self) -> Dense {
        Plain::zeros(self.shape().0, self.shape().1).into()
    }

    pub fn identity((rows, columns): (usize, usize)) -> Dense {
        Plain::identity(rows, columns).into()
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Dense::Plain(value) => value.as_slice().iter().all(|&entry| entry == 0.0),
            Dense::Dual(planes) => planes.iter().all(Dense::is_zero),
        }
    }

    pub fn linear(&self, map: &dyn Fn(&Plain) -> Plain) -> Dense {
        match self {
            Dense::Plain(value) => map(value).into(),
            Dense::Dual(planes) => {
                Dense::Dual(planes.iter().map(|plane| plane.linear(map)).collect())
            }
        }
    }

    fn bilinear(&self, other: &Dense, map: &dyn Fn(&Plain, &Plain) -> Plain) -> Dense {
        match (self, other) {
            (Dense::Plain(left), _) => other.linear(&|right| map(left, right)),
            (_, Dense::Plain(right)) => self.linear(&|left| map(left, right)),
            (Dense::Dual(a), Dense::Dual(b)) => Dense::dual(
                a[0].bilinear(&b[0], map),
                (1..a.len())
                    .map(|lane| &a[lane].bilinear(&b[0], map) + &a[0].bilinear(&b[lane], map)),
            ),
        }
    }

    pub fn times(&self, other: &Dense) -> Dense {
        self.bilinear(other, &|a, b| mended(a * b, a.ncols(), |i, j, l| (a[(i, l)], b[(l, j)])))
    }

    pub fn tr_times(&self, other: &Dense) -> Dense {
        self.bilinear(other, &|a, b| {
            let product = if b.ncols() == 1 { a.tr_mul(b) } else { transposed(a) * b };
            mended(product, a.nrows(), |i, j, l| (a[(l, i)], b[(l, j)]))
        })
    }

    pub fn times_tr(&self, other: &Dense) -> Dense {
        self.bilinear(other, &|a, b| {
            mended(a * turned(b), a.ncols(), |i, j, l| (a[(i, l)], b[(j, l)]))
        })
    }

    /// The product entry by entry, in which a zero stops an infinity.
    pub fn pointwise(&self, other: &Dense) -> Dense {
        self.bilinear(other, &|a, b| a.zip_map(b, Number::guarded_mul))
    }

    /// The product with a matrix of one entry.
    pub fn scaled_by(&self, factor: &Dense) -> Dense {
        self.bilinear(factor, &|matrix, factor| matrix.map(|entry| entry.guarded_mul(factor[0])))
    }

    pub fn scaled(&self, factor: f64) -> Dense {
        self.linear(&|matrix| matrix * factor)
    }

    /// Each column times its entry of `factors`.
    pub fn scale_columns(&self, factors: &Dense) -> Dense {
        self.bilinear(factors, &|matrix, factors| {
            matrix.map_with_location(|_, j, entry| entry.guarded_mul(factors[j]))
        })
    }

    pub fn reciprocals(&self) -> Dense {
        let Dense::Dual(planes) = self else { return self.value().map(f64::recip).into() };
        let lower = planes[0].reciprocals();
        // The square of a reciprocal may be out of range.
        let tangent = |lane: &Dense| -&lane.pointwise(&lower).pointwise(&lower);
        Dense::dual(lower.clone(), planes[1..].iter().map(tangent))
    }

    pub fn transposed(&self) -> Dense {
        self.linear(&transposed)
    }

    pub fn masked(&self, part: Triangle) -> Dense {
        self.linear(&|matrix| {
            matrix.map_with_location(|i, j, entry| if part.holds(i, j) { entry } else { 0.0 })
        })
    }

    /// Cut, or padded with zeros.
    pub fn resized(&self, rows: usize, columns: usize) -> Dense {
        self.linear(&|matrix| matrix.clone().resize(rows, columns, 0.0))
    }

    /// The upper left, lower left and lower right blocks, which meet after `split` rows.
    pub fn lower_blocks(&self, split: usize) -> [Dense; 3] {
        let len = self.shape().0;
        [(0..split, 0..split), (split..len, 0..split), (split..len, split..len)].map(
            |(rows, columns)| {
                self.linear(&|matrix| {
                    let mut entries = Vec::with_capacity(rows.len() * columns.len());
                    columns.clone().for_each(|j| {
                        entries.extend_from_slice(&matrix.as_slice()[j * len..][rows.clone()])
                    });
                    Plain::from_vec(rows.len(), columns.len(), entries)
                })
            },
        )
    }

    /// The inverse of `lower_blocks`.
    pub fn from_lower_blocks(blocks: [&Dense; 3]) -> Dense {
        if let Some(width) = blocks.iter().find_map(|block| block.width()) {
            let plane = |part: &dyn Fn(&Dense) -> Dense| {
                Dense::from_lower_blocks(blocks.map(part).each_ref())
            };
            return Dense::dual(
                plane(&Dense::lower),
                (0..width).map(|lane| plane(&|block| block.lane(lane))),
            );
        }
        let (rest, split) = blocks[1].shape();
        let mut whole = Plain::zeros(split + rest, split + rest);
        for (block, (row, column)) in blocks.into_iter().zip([(0, 0), (split, 0), (split, split)]) {
            for (j, entries) in block.value().as_slice().chunks_exact(block.shape().0).enumerate() {
                whole.as_mut_slice()[row + (column + j) * (split + rest)..][..entries.len()]
                    .copy_from_slice(entries);
            }
        }
        whole.into()
    }

    /// The symmetric matrix with this lower triangle.
    pub fn mirrored(&self) -> Dense {
        self.linear(&|matrix| matrix.map_with_location(|i, j, _| matrix[(i.max(j), i.min(j))]))
    }

    /// The pullback of `mirrored`.
    pub fn folded(&self) -> Dense {
        let fold = |matrix: &Plain, i: usize, j: usize| {
            if i > j {
                matrix[(i, j)] + matrix[(j, i)]
            } else if i == j {
                matrix[(i, i)]
            } else {
                0.0
            }
        };
        self.linear(&|matrix| matrix.map_with_location(|i, j, _| fold(matrix, i, j)))
    }

    /// The diagonal, as a column.
    pub fn diagonal(&self) -> Dense {
        self.linear(&|matrix| Plain::from_fn(matrix.nrows(), 1, |i, _| matrix[(i, i)]))
    }

    /// The matrix with this column as its diagonal.
    pub fn to_diagonal(&self) -> Dense {
        self.linear(&|column| Plain::from_diagonal(&column.column(0)))
    }

    /// The sum of its entries, as a matrix.
    pub fn total(&self) -> Dense {
        self.linear(&|matrix| Plain::from_element(1, 1, matrix.sum()))
    }
}

impl Add for &Dense {
    type Output = Dense;

    fn add(self, other: &Dense) -> Dense {
        match (self, other) {
            (Dense::Plain(a), Dense::Plain(b)) => (&**a + &**b).into(),
            (Dense::Dual(a), Dense::Dual(b)) => {
                Dense::Dual(a.iter().zip(&**b).map(|(a, b)| a + b).collect())
            }
            (Dense::Dual(planes), constant) | (constant, Dense::Dual(planes)) => {
                Dense::dual(&planes[0] + constant, planes[1..].iter().cloned())
            }
        }
    }
}

impl Neg for &Dense {
    type Output = Dense;

    fn neg(self) -> Dense {
        self.scaled(-1.0)
    }
}

impl Sub for &Dense {
    type Output = Dense;

    fn sub(self, other: &Dense) -> Dense {
        self.add(&-other)
    }
}
