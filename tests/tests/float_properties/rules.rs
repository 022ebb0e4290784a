//! Each method and operator, against its formula in numbers of unlimited range.

use crate::values::{edges, is_accurate, is_same, random, widen};
use crate::wide::{Wide, exp, wide as w};
use ad_runtime::prelude::*;
use std::f64::consts::{LN_2, LN_10, PI};
use std::num::FpCategory;

const ZERO: f64 = 0.0;
/// In an oracle, a slope of which nothing is promised.
const ANY: f64 = f64::NAN;

/// One way to compute a rule, and its derivatives.
struct Versions<T, const N: usize> {
    plain: fn([T; N]) -> T,
    forward: fn([T; N], [T; N]) -> (T, T),
    reverse: fn([T; N], T) -> (T, [T; N]),
}

impl<T: Real, const N: usize> Versions<T, N> {
    /// What is wrong at this point.
    fn fault(&self, at: [T; N], want: [f64; N]) -> Option<String> {
        let value = (self.plain)(at);
        let (reverse_value, gradient) = (self.reverse)(at, T::one());
        let is_finite = at.iter().all(|x| x.is_finite());
        // Slopes by several operands share the value or a factor, which may be out of range.
        let is_out_of_range = is_finite && !value.is_normal() && at.iter().all(|x| !x.is_zero());
        let has_lost_digits =
            N > 1 && (is_out_of_range || at.iter().any(|x| x.classify() == FpCategory::Subnormal));
        for index in 0..N {
            let axis = std::array::from_fn(|other| T::from_f64(f64::from(other == index)));
            let (forward_value, slope) = (self.forward)(at, axis);
            if !is_same(forward_value, value) || !is_same(reverse_value, value) {
                return Some(format!("{forward_value:e} and {reverse_value:e} are not {value:e}"));
            }
            let (slopes, want) = ([gradient[index], slope], want[index]);
            let has_sign = |got: T| got.is_zero() || widen(got).signum() == want.signum();
            let fits = |got| is_accurate(got, want) || has_lost_digits && has_sign(got);
            let is_right = fits(gradient[index]) && fits(slope);
            if !(is_right || want.is_nan() || value.is_nan()) {
                return Some(format!("the slopes by operand {index} are {slopes:?}, not {want:e}"));
            }
        }
        let (bars, dot) = ((self.reverse)(at, T::zero()).1, (self.forward)(at, [T::zero(); N]).1);
        let stays_zero = dot.is_zero() && bars.iter().all(T::is_zero);
        (!stays_zero).then(|| format!("a zero seed gives {bars:?} and {dot:?}"))
    }

    fn check(&self, form: &str, oracle: fn([f64; N]) -> [f64; N]) {
        let (edges, mut rng) = (edges::<T>(), fastrand::Rng::with_seed(1));
        let pairs = (0..edges.len().pow(N.min(2) as u32)).map(|count| {
            let digit = |index: usize| [count, count / edges.len(), count / 7][index] % edges.len();
            std::array::from_fn(|index| edges[digit(index)])
        });
        let others = (0..500).map(|_| std::array::from_fn(|_| random(&mut rng, &edges)));
        let fault =
            |at: [T; N]| Some(format!("at {at:?} {}", self.fault(at, oracle(at.map(widen)))?));
        let faults: Vec<_> = pairs.chain(others).filter_map(fault).collect();
        let some = Vec::from_iter(faults.iter().step_by(faults.len() / 8 + 1));
        let ty = std::any::type_name::<T>();
        assert!(faults.is_empty(), "{} faults in {ty}, {form}: {some:#?}", faults.len());
    }
}

macro_rules! versions {
    ($function:ident) => {
        Versions {
            plain: $function,
            forward: |at, direction| jvp!($function, at, &direction),
            reverse: |at, weight| vjp!($function, at, &weight),
        }
    };
}

/// `name(operands): expression => slopes;` where the slopes are computed in `f64`.
macro_rules! rules {
    ($($name:ident($($x:ident),*): $body:expr => $slopes:expr;)*) => {$(
        #[test]
        fn $name() {
            const N: usize = [$(stringify!($x)),*].len();
            #[allow(unused_variables)]
            let oracle = |[$($x),*]: [f64; N]| $slopes.map(Slope::narrow);
            rules!(@check f64, oracle, ($($x),*), $body);
            rules!(@check f32, oracle, ($($x),*), $body);
        }
    )*};
    (@check $float:ident, $oracle:ident, ($($x:ident),*), $body:expr) => {{
        #[differentiate]
        fn alone([$($x),*]: [$float; N]) -> $float {
            $body
        }
        versions!(alone).check("alone", $oracle);

        #[differentiate]
        fn kernel($($x: &[$float],)* results: &mut [$float]) {
            for i in 0..results.len() {
                $(let $x = $x[i];)*
                results[i] = $body;
            }
        }
        #[differentiate]
        fn in_a_loop([$($x),*]: [$float; N]) -> $float {
            let mut results = [0.0; 5];
            kernel($(&[1.0, 1.0, $x, 1.0, 1.0],)* &mut results);
            results[2]
        }
        versions!(in_a_loop).check("in a loop", $oracle);
    }};
}

trait Slope {
    fn narrow(self) -> f64;
}

impl Slope for f64 {
    fn narrow(self) -> f64 {
        self
    }
}

impl Slope for Wide {
    fn narrow(self) -> f64 {
        Wide::narrow(self)
    }
}

fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

fn squares(a: f64, b: f64) -> Wide {
    w(a) * w(a) + w(b) * w(b)
}

fn twice_cosh(x: f64) -> Wide {
    exp(x) + exp(-x)
}

/// The slopes of what has returned one of its operands.
fn choice(a: f64, b: f64, result: f64) -> [f64; 2] {
    if a == b { [0.5; 2] } else { [f64::from(a == result), f64::from(a != result)] }
}

fn power(x: f64, n: f64) -> f64 {
    match n {
        0.0 => ZERO,
        // The sign depends on whether `n - 1` is odd, which has been rounded away.
        _ if x.is_sign_negative() && n.abs() >= 2.0 / f64::EPSILON => ANY,
        _ => (w(n) * w(x).pow(n - 1.0)).narrow(),
    }
}

/// How many times `b` goes into what the remainder leaves of `a`.
fn times(a: f64, b: f64, remainder: f64) -> f64 {
    (a / b - remainder / b).round()
}

rules! {
    negation(x): -x => [-1.0];
    sum(a, b): a + b => [1.0, 1.0];
    difference(a, b): a - b => [1.0, -1.0];
    product(a, b): a * b => [b, a];
    quotient(a, b): a / b => [w(1.0) / w(b), -w(a) / (w(b) * w(b))];
    remainder(a, b): a % b => [1.0, -times(a, b, a % b)];
    rem_euclid(a, b): a.rem_euclid(b) => [1.0, -times(a, b, a.rem_euclid(b))];
    mul_add(a, b, c): a.mul_add(b, c) => [b, a, 1.0];
    midpoint(a, b): a.midpoint(b) => [0.5, 0.5];

    recip(x): x.recip() => [-w(x).pow(-2.0)];
    sqrt(x): x.sqrt() => [w(0.5) * w(x.abs()).pow(-0.5)];
    cbrt(x): x.cbrt() => [w(x.abs()).pow(-2.0 / 3.0) / w(3.0)];
    zeroth_power(x): x.powi(0) => [ZERO];
    square(x): x.powi(2) => [power(x, 2.0)];
    fifth_power(x): x.powi(5) => [power(x, 5.0)];
    negative_power(x): x.powi(-3) => [power(x, -3.0)];
    powf(x, n): x.powf(n) => [
        power(x, n),
        if x == 0.0 && n > 0.0 { ZERO } else { (w(x).pow(n) * w(x.ln())).narrow() },
    ];
    hypot(a, b): a.hypot(b) => [a, b].map(|x| {
        if a == 0.0 && b == 0.0 { ZERO } else { (w(x) / squares(a, b).pow(0.5)).narrow() }
    });

    exponential(x): x.exp() => [exp(x)];
    exp2(x): x.exp2() => [exp(x * LN_2) * w(LN_2)];
    exp_m1(x): x.exp_m1() => [exp(x)];
    ln(x): x.ln() => [w(x.abs()).pow(-1.0)];
    ln_1p(x): x.ln_1p() => [w(1.0 + x).pow(-1.0)];
    log2(x): x.log2() => [w(1.0) / (w(x.abs()) * w(LN_2))];
    log10(x): x.log10() => [w(1.0) / (w(x.abs()) * w(LN_10))];
    log(x, base): x.log(base) => [
        w(1.0) / (w(x.abs()) * w(base.ln())),
        -w(x.ln()) / (w(base.abs()) * w(base.ln()).pow(2.0)),
    ];

    sin(x): x.sin() => [x.cos()];
    cos(x): x.cos() => [-x.sin()];
    sin_cos(x): x.sin_cos().1 => [-x.sin()];
    tan(x): x.tan() => [w(x.cos()).pow(-2.0)];
    asin(x): x.asin() => [(w(1.0 - x) * w(1.0 + x)).pow(-0.5)];
    acos(x): x.acos() => [-(w(1.0 - x) * w(1.0 + x)).pow(-0.5)];
    atan(x): x.atan() => [w(1.0) / squares(1.0, x)];
    atan2(a, b): a.atan2(b) => [w(b) / squares(a, b), -w(a) / squares(a, b)];
    to_degrees(x): x.to_degrees() => [180.0 / PI];
    to_radians(x): x.to_radians() => [PI / 180.0];

    sinh(x): x.sinh() => [twice_cosh(x) / w(2.0)];
    cosh(x): x.cosh() => [w(x.tanh()) * twice_cosh(x) / w(2.0)];
    tanh(x): x.tanh() => [w(4.0) / twice_cosh(x).pow(2.0)];
    asinh(x): x.asinh() => [squares(1.0, x).pow(-0.5)];
    acosh(x): x.acosh() => [(w(x - 1.0) * w(x + 1.0)).pow(-0.5)];
    atanh(x): x.atanh() => [w(1.0) / (w(1.0 - x) * w(1.0 + x))];

    abs(x): x.abs() => [sign(x)];
    copysign(a, b): a.copysign(b) => [sign(a) * if b.is_nan() { ANY } else { b.signum() }, ZERO];
    max(a, b): a.max(b) => choice(a, b, a.max(b));
    min(a, b): a.min(b) => choice(a, b, a.min(b));
    clamp(x, a, b): if a <= b { x.clamp(a, b) } else { x } => {
        if a <= b { [a <= x && x <= b, x < a, b < x].map(f64::from) } else { [1.0, ZERO, ZERO] }
    };
    fract(x): x.fract() => [1.0];
    neighbours(x): x.next_up().next_down() => [1.0];
    steps(x): x.floor() + x.ceil() + x.round() + x.round_ties_even() + x.trunc() + x.signum()
        => [ZERO];
    div_euclid(a, b): a.div_euclid(b) => [ZERO, ZERO];
}
