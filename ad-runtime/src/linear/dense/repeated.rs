//! Derivatives at repeated eigenvalues and singular values.
//!
//! Any basis of a repeated value's space will do for the decomposition, but a change of the matrix
//! splits the value along one basis only. In that *aligned* basis the vectors do not turn among
//! themselves, and the usual formulas hold without those terms. That gives what does not depend on the
//! basis to second order: symmetric functions of the values, and the vectors of simple values.
//! Everything else comes out NaN.

use super::Rule;
use super::clusters::Clusters;
use super::jet::{Dense, Plain, Triangle};
use std::array::{from_fn, from_ref};

/// Where the values are among the outputs. Before them are vectors as columns, and after them as rows.
const VALUES: usize = 1;

pub trait Spectrum<const O: usize>: Rule<1, O> {
    fn clusters(&self) -> &Clusters;

    /// The rule without the terms that turn the vectors of one value among themselves.
    fn smooth(&self) -> Self;

    /// The outputs in the aligned basis, if `change` mixes the vectors of a value.
    fn aligned(&self, outputs: [&Plain; O], change: &Plain) -> Option<[Plain; O]>;
}

pub struct Repeated<R> {
    pub rule: R,
    /// Whether a backward sweep follows, which adds one to the order.
    pub is_reverse: bool,
}

impl<R> Repeated<R> {
    fn is_mixed<const O: usize>(&self, a: &Dense, y: &[Dense; O]) -> bool
    where
        R: Spectrum<O>,
    {
        let mixes = |change| self.rule.aligned(y.each_ref().map(Dense::value), change).is_some();
        self.rule.clusters().any() && a.tangent_planes().into_iter().any(mixes)
    }

    /// The outputs of `a`, in the basis that is aligned with `change`.
    fn extend_along<const O: usize>(&self, a: &Dense, y: &[Dense; O], change: &Dense) -> [Dense; O]
    where
        R: Spectrum<O>,
    {
        let aligned = self.rule.aligned(y.each_ref().map(Dense::value), change.value());
        let y = aligned.map_or_else(|| y.each_ref().map(Dense::constant), |y| y.map(Dense::from));
        self.rule.smooth().extend(from_ref(a), y)
    }

    /// Two levels of tangents, of which the upper has one lane. The values have to be aligned with
    /// either direction, and the simple vectors with the one that is differentiated last.
    fn extend_twice<const O: usize>(&self, a: &Dense, y: &[Dense; O]) -> [Dense; O]
    where
        R: Spectrum<O>,
    {
        let (lower, upper) = (a.lower(), a.lane(0));
        let along = |lane| {
            let narrowed = Dense::dual(lower.narrowed(lane), [upper.narrowed(lane)]);
            self.extend_along(&narrowed, y, &lower.lane(lane))
        };
        let lanes = Vec::from_iter((0..lower.width().unwrap_or(1)).map(along));
        from_fn(|index| {
            if index == VALUES {
                return self.extend_along(a, y, &upper)[VALUES].clone();
            }
            let level = |part: &dyn Fn(&Dense) -> Dense| {
                let tangents = lanes.iter().map(|lane| part(&lane[index]).lane(0));
                Dense::dual(part(&lanes[0][index]).lower(), tangents)
            };
            let vectors = Dense::dual(level(&Dense::lower), [level(&|both| both.lane(0))]);
            let spoiled =
                loose_vectors(self.rule.clusters(), index, &vectors, &|_| f64::NAN, &|x| x);
            spoiled.with_value(y[index].value().clone())
        })
    }

    /// Whether the cotangents are those of a symmetric function: equal where the values are, up to
    /// what the function's curvature makes of the gaps that rounding has left.
    fn is_symmetric<const O: usize>(&self, values: &Dense, bars: &Dense) -> bool
    where
        R: Spectrum<O>,
    {
        let clusters = self.rule.clusters();
        let curvature = bars.lane(0).value().amax() / values.lane(0).value().amax();
        let (values, bars) = (values.value(), bars.value());
        clusters.members().all(|members| {
            let spread = |all: &Plain| {
                let own = all.select_rows(&members);
                if clusters.is_null(members[0]) { own.amax() } else { own.max() - own.min() }
            };
            let explained = 1e3 * curvature * spread(values).max(clusters.rounding);
            spread(bars) <= explained.max(clusters.epsilon.sqrt() * bars.amax())
        })
    }
}

/// Maps the entries of an output's vectors by `loose` where their values repeat, and by `firm` elsewhere.
fn loose_vectors(
    clusters: &Clusters,
    index: usize,
    output: &Dense,
    loose: &dyn Fn(f64) -> f64,
    firm: &dyn Fn(f64) -> f64,
) -> Dense {
    let is_loose = |i, j| index != VALUES && clusters.is_loose(if index < VALUES { j } else { i });
    output.linear(&|plane| {
        plane.map_with_location(
            |i, j, entry| if is_loose(i, j) { loose(entry) } else { firm(entry) },
        )
    })
}

impl<R: Spectrum<O>, const O: usize> Rule<1, O> for Repeated<R> {
    fn push(&self, x: &[Dense; 1], y: &[Dense; O], tangents: [Dense; 1]) -> [Dense; O] {
        self.rule.push(x, y, tangents)
    }

    fn extend(&self, x @ [a]: &[Dense; 1], y: [Dense; O]) -> [Dense; O] {
        if !self.is_mixed(a, &y) {
            return self.rule.extend(x, y);
        }
        if a.levels() == 2 && !self.is_reverse {
            return self.extend_twice(a, &y);
        }
        let mut outputs = self.rule.extend(x, y.clone());
        if a.levels() > 1 {
            return outputs.map(|output| output.unknown_from(2));
        }
        let split = |lane| self.extend_along(&a.narrowed(lane), &y, &a.lane(lane))[VALUES].lane(0);
        outputs[VALUES] = Dense::dual(y[VALUES].clone(), (0..a.width().unwrap_or(0)).map(split));
        outputs
    }

    fn pull(&self, x @ [a]: &[Dense; 1], y: &[Dense; O], bars: [Dense; O]) -> [Dense; 1] {
        // The cotangent of a repeated value stands for a whole block, which a zero in the basis would hide.
        let is_unknown = |bars: &Plain| {
            (0..bars.len()).any(|i| bars[i].is_nan() && self.rule.clusters().is_loose(i))
        };
        if is_unknown(bars[VALUES].value()) {
            return [a.unknown_from(0)];
        } else if bars[VALUES].tangent_planes().into_iter().any(is_unknown) {
            return self.rule.pull(x, y, bars).map(|bar| bar.unknown_from(1));
        }
        if !self.is_mixed(a, y) {
            return self.rule.pull(x, y, bars);
        }
        let is_read = |index: usize| {
            !loose_vectors(self.rule.clusters(), index, &bars[index], &|x| x, &|_| 0.0).is_zero()
        };
        if a.levels() > 1 || (0..O).any(is_read) {
            return self.rule.pull(x, y, bars).map(|bar| bar.unknown_from(1));
        }
        let along = |lane| {
            let (narrowed, bars) =
                (a.narrowed(lane), bars.each_ref().map(|bar| bar.narrowed(lane)));
            let aligned = self.extend_along(&narrowed, y, &a.lane(lane));
            let is_smooth =
                !self.is_mixed(&narrowed, y) || self.is_symmetric(&aligned[VALUES], &bars[VALUES]);
            let [bar] = self.rule.smooth().pull(&[narrowed], &aligned, bars);
            if is_smooth { bar.lane(0) } else { bar.lane(0).unknown_from(0) }
        };
        let [y_values, bar_values] = [y, &bars].map(|parts| parts.each_ref().map(Dense::constant));
        let [value] = self.rule.pull(&[a.constant()], &y_values, bar_values);
        [Dense::dual(value, (0..a.width().unwrap_or(0)).map(along))]
    }
}

/// From a basis and a diagonal matrix of weights to the same weights.
///
/// In `V f(Λ) Vᵀ`, a zero weight hides the infinite turn of a repeated value's vectors, although the
/// weight's own slope makes that turn count. This rule makes such a slope NaN.
pub struct Weights {
    pub groups: Vec<usize>,
}

impl Weights {
    /// NaN in the row of each zero weight that `is_turned` towards another of its value, within their block.
    fn unknown(&self, weights: &Dense, is_turned: &dyn Fn(usize, usize) -> bool) -> Dense {
        let (len, is_same) =
            (self.groups.len(), |i: usize, j: usize| self.groups[i] == self.groups[j]);
        let is_unknown = |i: usize| {
            weights.value()[(i, i)] == 0.0
                && (0..len).any(|j| i != j && is_same(i, j) && is_turned(i, j))
        };
        let rows = Vec::from_iter((0..len).map(is_unknown));
        Plain::from_fn(len, len, |i, j| if rows[i] && is_same(i, j) { f64::NAN } else { 0.0 })
            .into()
    }

    /// Whether the rule can change anything for these weights.
    pub fn matters(&self, weights: &Plain) -> bool {
        let (weights, len) = (Dense::from(weights.clone()), self.groups.len());
        weights.shape() == (len, len)
            && weights.masked(Triangle::OffDiagonal).is_zero()
            && !self.unknown(&weights, &|_, _| true).is_zero()
    }
}

impl Rule<2, 1> for Weights {
    fn push(&self, [_, d]: &[Dense; 2], _: &[Dense; 1], [dv, dd]: [Dense; 2]) -> [Dense; 1] {
        let is_turned = |i: usize| !dv.value().column(i).sum().is_finite();
        let unknown = self.unknown(d, &|i, j| is_turned(i) || is_turned(j));
        [&dd + &unknown.tr_times(&dd.masked(Triangle::Diagonal)).times(&unknown)]
    }

    fn pull(&self, [v, d]: &[Dense; 2], _: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 2] {
        let across = |plane: &Plain| {
            plane + self.unknown(d, &|i, j| plane[(i, j)] + plane[(j, i)] != 0.0).value()
        };
        [v.zeros(), bar.linear(&across)]
    }
}
