//! The checker that every derivative's test goes through. Its oracle is the plain function, by
//! finite differences.

use approx::relative_eq;

/// Panics unless `got` is within `tolerance` of `want`, relative to the largest of `want` and 1.
#[track_caller]
pub fn assert_within(what: &str, got: &[f64], want: &[f64], tolerance: f64) {
    let epsilon = tolerance * want.iter().fold(1.0_f64, |scale, entry| scale.max(entry.abs()));
    let is_close =
        got.len() == want.len() && relative_eq!(got, want, epsilon = epsilon, max_relative = 0.0);
    assert!(is_close, "{what}: got {got:?}, want {want:?}");
}

/// Panics unless `got` equals `want` up to rounding.
#[track_caller]
pub fn assert_close(what: &str, got: &[f64], want: &[f64]) {
    assert_within(what, got, want, 1e-11);
}

/// A direction with no zero entry and no symmetry.
pub fn direction(len: usize) -> Vec<f64> {
    (0..len).map(|index| 0.3 + 0.7 * (1.3 * index as f64 + 0.2).cos()).collect()
}

/// The derivative of `function` at `point` along `direction`, by a central difference of order four.
pub fn difference(
    mut function: impl FnMut(&[f64]) -> Vec<f64>,
    point: &[f64],
    direction: &[f64],
) -> Vec<f64> {
    const STEP: f64 = 2e-4;
    let [far_left, left, right, far_right] = [-2.0, -1.0, 1.0, 2.0].map(|steps| {
        function(
            &point.iter().zip(direction).map(|(x, v)| x + steps * STEP * v).collect::<Vec<_>>(),
        )
    });
    (0..left.len())
        .map(|i| (8.0 * (right[i] - left[i]) - (far_right[i] - far_left[i])) / (12.0 * STEP))
        .collect()
}

/// The gradient of `function` at `point`, by finite differences.
pub fn difference_gradient(mut function: impl FnMut(&[f64]) -> f64, point: &[f64]) -> Vec<f64> {
    let axis = |index| (0..point.len()).map(|other| f64::from(other == index)).collect::<Vec<_>>();
    (0..point.len())
        .map(|index| difference(|x| vec![function(x)], point, &axis(index))[0])
        .collect()
}

type At<'f, T> = &'f dyn Fn(&[f64]) -> T;
type Along<'f, T> = &'f dyn Fn(&[f64], &[f64]) -> T;

/// One function, and what each operator makes of it.
pub struct Versions<'f> {
    pub plain: At<'f, f64>,
    pub reverse: At<'f, (f64, Vec<f64>)>,
    pub forward: Along<'f, (f64, f64)>,
    pub second: Along<'f, Vec<f64>>,
}

impl Versions<'_> {
    #[track_caller]
    pub fn check(&self, point: &[f64]) {
        let (value, direction) = ((self.plain)(point), direction(point.len()));

        let (reverse_value, gradient) = (self.reverse)(point);
        assert_eq!(
            reverse_value.to_bits(),
            value.to_bits(),
            "reverse value: got {reverse_value}, want {value}"
        );
        assert_within("gradient", &gradient, &difference_gradient(self.plain, point), 1e-7);

        let (forward_value, slope) = (self.forward)(point, &direction);
        assert_eq!(
            forward_value.to_bits(),
            value.to_bits(),
            "forward value: got {forward_value}, want {value}"
        );
        assert_close("jvp", &[slope], &[gradient.iter().zip(&direction).map(|(g, v)| g * v).sum()]);

        let curvature = difference(|x| (self.reverse)(x).1, point, &direction);
        assert_within("hvp", &(self.second)(point, &direction), &curvature, 1e-6);
    }
}

/// `check!(|x| body, point, ..)`, for `x: &[f64]` and an `f64` body. At each point the value has the
/// plain call's bits, the gradient and the Hessian-vector product match finite differences, and
/// forward mode matches reverse mode.
#[macro_export]
macro_rules! check {
    (|$x:ident| $body:expr, $($point:expr),+ $(,)?) => {{
        let versions = $crate::Versions {
            plain: &|$x| $body,
            reverse: &|point| ::ad_runtime::value_and_gradient!(|$x: &[f64]| $body, point),
            forward: &|point, direction| ::ad_runtime::jvp!(|$x: &[f64]| $body, point, direction),
            second: &|point, direction| ::ad_runtime::hvp!(|$x: &[f64]| $body, point, direction),
        };
        $(versions.check(&$point);)+
    }};
}

/// Makes a test of each function of `x: &[f64]`, which checks it at the calling crate's `POINT`.
#[macro_export]
#[expect(clippy::crate_in_macro_def, reason = "each crate has a point of its own")]
macro_rules! cases {
    ($(fn $name:ident($x:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[ad_runtime::differentiate]
            fn case($x: &[f64]) -> f64 {
                $($body)*
            }
            $crate::check!(|x| case(x), crate::POINT);
        }
    )*};
}

/// The code in the README and the manual is tested here, since a package cannot reach those files.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/guide.md")]
#[doc = include_str!("../../docs/custom-rules.md")]
#[doc = include_str!("../../docs/supported.md")]
#[doc = include_str!("../../docs/memory.md")]
struct Manual;
