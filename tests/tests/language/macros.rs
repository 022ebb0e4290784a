//! Macros that compute floats, and macros that only read them.

use ad_runtime::prelude::*;
use ad_tests::check;

#[differentiate]
macro_rules! horner {
    ($x:expr; $last:expr) => { $last };
    ($x:expr; $first:expr, $($rest:expr),+) => {{
        let x = $x;
        $first + x * horner!(x; $($rest),+)
    }};
}

#[differentiate]
macro_rules! split {
    ($pair:expr => $sum:ident, $difference:ident) => {
        let (a, b) = $pair;
        let ($sum, $difference) = (a + b, a - b);
    };
}

#[differentiate]
macro_rules! leave_if_large {
    ($value:ident) => {
        if $value > 2.0 {
            return $value.ln();
        }
        $value *= $value;
    };
}

#[test]
fn an_annotated_macro_is_followed() {
    #[differentiate]
    fn expanded(x: &[f64]) -> f64 {
        split!((x[0], x[1] * x[0]) => a, b);
        let mut y = horner!(a + 1.0; b, 0.5, horner![b; 1.0, x[1]]);
        leave_if_large! { y }
        y * vec![horner!(y; a, b)][0]
    }
    check!(|x| expanded(x) * horner!(x[0]; 1.0, x[1]), [0.2, 0.3], [0.9, 0.8]);
}

#[test]
fn a_macro_inside_the_function_needs_no_attribute() {
    #[derive(Tangent)]
    struct Grid(Vec<f64>);
    #[differentiate]
    impl Grid {
        fn roughness(&self, scale: f64) -> f64 {
            let mut total = 0.0;
            macro_rules! at {
                ($i:expr) => {
                    self.0[$i] * scale
                };
            }
            macro_rules! add {
                ($term:expr) => {{
                    let term = $term;
                    total += term * term
                }};
            }
            for i in 1..self.0.len() {
                add!(at!(i) - at!(i - 1));
            }
            total
        }
    }
    check!(|x| Grid(x.to_vec()).roughness(x[0]), [0.7, 1.3, -0.4]);
}

#[test]
fn a_plain_macro_may_decide() {
    macro_rules! order {
        ($a:expr, $b:expr) => {
            ($a < $b, usize::from($a > 1.0))
        };
    }
    #[differentiate]
    fn larger(x: &[f64]) -> f64 {
        let mut low = x[0];
        let (is_less, index) = order!(low, x[1]);
        low *= x[index];
        if is_less { low * x[1] } else { low }
    }
    check!(|x| larger(x), [0.7, 1.3], [1.4, 0.3]);
}

#[test]
fn failures_may_name_active_values() {
    macro_rules! bail {
        ($($message:tt)*) => { return Err(format!($($message)*)) };
    }
    macro_rules! ensure {
        ($condition:expr, $($message:tt)*) => { if !$condition { bail!($($message)*) } };
    }
    trait Context<T> {
        fn context(self, message: &str) -> Result<T, String>;
    }
    impl<T> Context<T> for Option<T> {
        fn context(self, message: &str) -> Result<T, String> {
            self.ok_or(message.to_owned())
        }
    }
    #[differentiate]
    fn root(x: &[f64]) -> Result<f64, String> {
        let mut product = *x.first().context("no values")?;
        product *= x[1];
        ensure!(product.is_finite(), "{} is not finite", product);
        if product < 0.0 {
            bail!("{} is negative", product);
        }
        Ok(product.sqrt())
    }
    check!(|x| root(x).unwrap(), [0.7, 1.3]);
    assert_eq!(gradient!(root, &[-1.0, 2.0][..]), Err("-2 is negative".to_owned()));
}

#[test]
fn dbg_and_izip_pass_values_on() {
    macro_rules! izip {
        ($a:expr, $b:expr, $c:expr) => {
            $a.into_iter().zip($b).zip($c).map(|((a, b), c)| (a, b, c))
        };
    }
    #[differentiate]
    fn mixed(x: &[f64]) -> f64 {
        let (mut out, (a, b)) = ([0.0; 2], dbg!(x[0].sin(), dbg!(x[1])));
        for (out, p, q) in izip!(&mut out, x, x.iter().rev()) {
            *out = p * q * a;
        }
        izip!(x, out, 1..).map(|(p, out, n)| p * out * f64::from(n)).sum::<f64>() * b
    }
    check!(|x| mixed(x), [0.7, 1.3]);
}
