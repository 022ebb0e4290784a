//! Ties of `max` and `min`, and `abs` and `hypot` at the origin.
//!
//! A first derivative there is the mean of the sides. That is right for a smooth function whose kinks
//! cancel, but a product of two such means is not: `abs(x)²` would have no curvature. So from the
//! second order on, each kink takes the side that its tangents enter.
//!
//! An inner operator has to return the mean all the same. So if its body has taken a side, it runs once
//! more, for the values alone.

use super::{Number, Rule};
use crate::array::array;
use std::cell::Cell;

/// What a kink does from the second order on.
#[derive(Clone, Copy, PartialEq)]
enum Policy {
    /// At the second order, each lane takes a side of its own, and the gradient keeps the mean.
    Lanes,
    Side,
    Mean,
}

thread_local! {
    static POLICY: Cell<Policy> = const { Cell::new(Policy::Lanes) };
    static SIDES: Cell<u32> = const { Cell::new(0) };
}

/// A count that changes whenever a kink on this thread takes a side. An inner operator's result may then
/// differ from that of a run at a lower order.
#[inline]
pub fn sides_taken() -> u32 {
    SIDES.get()
}

/// While it lives, the operator on this thread returns second derivatives and drops the gradient.
pub struct CurvatureOnly(Policy);

impl CurvatureOnly {
    #[inline]
    pub fn begin() -> Self {
        CurvatureOnly(POLICY.replace(Policy::Side))
    }

    /// The same for an inner operator, unless an outer one is running again for its means.
    #[inline]
    pub fn nested() -> Self {
        let outer = POLICY.get();
        CurvatureOnly(POLICY.replace(if outer == Policy::Mean { outer } else { Policy::Side }))
    }
}

impl Drop for CurvatureOnly {
    #[inline]
    fn drop(&mut self) {
        POLICY.set(self.0);
    }
}

/// Runs an inner operator for its result and its shadow. The loop keeps one copy of its code.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn with_mean_values<X, R, S>(mut point: X, mut run: impl FnMut(&X) -> (R, S)) -> (R, S) {
    let (sides, _policy, mut sided) = (sides_taken(), CurvatureOnly::nested(), None);
    loop {
        let (result, shadow) = run(&point);
        if sided.is_some() || sides == sides_taken() {
            return (result, sided.unwrap_or(shadow));
        }
        std::hint::cold_path();
        POLICY.set(Policy::Mean);
        sided = Some(shadow);
        // Otherwise the optimiser hoists the arithmetic of every cold path out of this loop.
        point = std::hint::black_box(point);
    }
}

#[derive(Clone, Copy)]
pub enum Kink {
    /// Where the two inputs are equal.
    Tie,
    /// Where the first input is zero, or the first two.
    Origin(usize),
}

impl Kink {
    #[inline(always)]
    fn is_at<const N: usize>(self, inputs: [f64; N]) -> bool {
        match self {
            Kink::Tie => inputs[0] == inputs[N - 1],
            Kink::Origin(count) => inputs[0] == 0.0 && inputs[count - 1] == 0.0,
        }
    }

    /// The slope at the kink. The rule must give these bits nowhere else.
    #[inline(always)]
    fn mean(self) -> f64 {
        match self {
            Kink::Tie => 0.5,
            Kink::Origin(_) => -0.0,
        }
    }

    /// Whether the lanes of a recorded slope are not its tangents, but the slopes of their own sides.
    #[inline(always)]
    pub fn has_sides<T: Number>(self, slope: T) -> bool {
        T::LEVELS == 1 && !T::IS_TRACED && slope.value().to_bits() == self.mean().to_bits()
    }

    /// The slopes on the side that `direction` enters, unless it stays on the kink.
    fn side<const N: usize>(
        self,
        rule: impl Rule<N>,
        mut inputs: [f64; N],
        direction: [f64; N],
    ) -> Option<[f64; N]> {
        let count = if let Kink::Origin(count) = self { count } else { N };
        inputs[..count].copy_from_slice(&direction[..count]);
        let leaves = !self.is_at(inputs) && inputs[..count].iter().all(|step| step.is_finite());
        SIDES.set(SIDES.get().wrapping_add(leaves.into()));
        leaves.then(|| rule.slopes(inputs, rule.value(inputs)))
    }
}

/// Extends the known plain `output` of a rule with its tangents. If a backward sweep follows, it also
/// gives the record for `Rule::pull`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn linearise<T: Number, R: Rule<N>, const N: usize>(
    rule: R,
    inputs: [T; N],
    vary: [bool; N],
    output: f64,
    is_reverse: bool,
) -> (T, [T; N]) {
    if const { R::KINK.is_some() && T::LEVELS > 0 && !T::IS_TRACED }
        && let Some(kink) = R::KINK
        && T::LEVELS + usize::from(is_reverse) > 1
        && kink.is_at::<N>(array!(0.0; |i| inputs[i].value()))
    {
        return at_kink(rule, kink, array!(T::ZERO; |i| inputs[i]), output);
    }
    let extended = T::extend_by(rule, inputs, vary, output);
    (extended, if is_reverse { rule.record(inputs, extended) } else { inputs })
}

#[cold]
fn at_kink<T: Number, const N: usize>(
    rule: impl Rule<N>,
    kink: Kink,
    inputs: [T; N],
    output: f64,
) -> (T, [T; N]) {
    let side = |direction| kink.side(rule, inputs.map(T::value), direction);
    let mean = [kink.mean(); N];
    // A cone has more than two sides, so the columns of a Hessian cannot share one.
    let (policy, is_cone) = (POLICY.get(), matches!(kink, Kink::Origin(2)));
    let shares_side = T::LEVELS > 1 || policy == Policy::Side && !is_cone;
    let shared =
        if shares_side && policy != Policy::Mean { first_side(inputs, &side) } else { None };
    if let Some(slopes) = shared.or((T::LEVELS > 1 || policy == Policy::Mean).then_some(mean)) {
        return (with_value(weighed(inputs, slopes), output), slopes.map(T::constant));
    }
    // Each lane takes a side of its own, and the gradient keeps the mean.
    let tangents = |lane| inputs.map(|input| input.lane(lane));
    let slopes = |lane| side(tangents(lane).map(Number::value)).unwrap_or(mean);
    let record = |i: usize| {
        T::from_lanes(Number::constant(mean[i]), |lane| Number::constant(slopes(lane)[i]))
    };
    (
        T::from_lanes(Number::constant(output), |lane| weighed(tangents(lane), slopes(lane))),
        std::array::from_fn(record),
    )
}

/// The side of the first direction that leaves the kink, from the innermost operator outwards.
fn first_side<T: Number, const N: usize>(
    inputs: [T; N],
    side: &dyn Fn([f64; N]) -> Option<[f64; N]>,
) -> Option<[f64; N]> {
    if T::LEVELS == 0 {
        return None;
    }
    (0..T::LANES)
        .find_map(|lane| side(inputs.map(|input| input.lane(lane).value())))
        .or_else(|| first_side(inputs.map(T::lower), side))
}

fn weighed<T: Number, const N: usize>(inputs: [T; N], slopes: [f64; N]) -> T {
    let terms = inputs.into_iter().zip(slopes).filter(|(_, slope)| *slope != 0.0);
    terms.fold(T::ZERO, |sum, (input, slope)| sum + input.scaled(slope))
}

/// The same tangents, at another value.
pub fn with_value<T: Number>(number: T, value: f64) -> T {
    if T::LEVELS == 0 {
        return T::constant(value);
    }
    T::from_lanes(with_value(number.lower(), value), |lane| number.lane(lane))
}

#[cold]
pub(super) fn pull_by_lanes<T: Number>(bar: T, sides: T) -> T {
    T::from_lanes(bar.lower().careful_mul(sides.lower()), |lane| {
        bar.lane(lane).careful_mul(sides.lane(lane))
    })
}
