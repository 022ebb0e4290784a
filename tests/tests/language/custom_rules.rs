//! `jvp = ..`, `vjp = ..` and `save = ..`.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};

#[test]
fn a_jvp_of_two_floats_serves_every_mode() {
    #[differentiate(jvp = log_add_jvp)]
    fn log_add(a: f64, b: f64) -> f64 {
        f64::from_bits((a.exp() + b.exp()).ln().to_bits())
    }
    #[differentiate]
    fn log_add_jvp(a: f64, b: f64, da: &f64, db: &f64) -> f64 {
        let total = log_add(a, b);
        (a - total).exp() * da + (b - total).exp() * db
    }
    check!(|x| log_add(x[0], log_add(x[1], x[1])) * log_add(0.3, x[0]), [0.5, 1.2]);
}

#[test]
fn the_rule_is_used_and_not_the_body() {
    #[differentiate(vjp = clipped)]
    fn clip_gradient(x: f64, #[tangent(skip)] _limit: f64) -> f64 {
        x
    }
    fn clipped(_: f64, limit: f64, dr: &f64) -> f64 {
        dr.clamp(-limit, limit)
    }
    assert_close("slope", &[gradient!(|x| 10.0 * clip_gradient(x * x, 2.0), 3.0)], &[12.0]);
}

#[test]
fn a_rule_sees_its_arguments_as_they_were() {
    #[differentiate(jvp = squares_jvp, vjp = squares_vjp)]
    fn squares(x: &[f64]) -> Vec<f64> {
        x.iter().map(|v| v * v).collect()
    }
    #[differentiate]
    fn squares_jvp(x: &[f64], dx: &[f64]) -> Vec<f64> {
        x.iter().zip(dx).map(|(x, dx)| 2.0 * x * dx).collect()
    }
    #[differentiate]
    fn squares_vjp(x: &[f64], dr: &[f64]) -> Vec<f64> {
        squares_jvp(x, dr)
    }
    check!(
        |x| {
            let mut state = x.to_vec();
            for _ in 0..2 {
                let mut next = squares(&state);
                next[1] *= next[0];
                state[0] = next[1];
                state[1] += next[0];
            }
            state[0] * state[1]
        },
        [0.5, 1.2]
    );
}

#[test]
fn rules_on_a_method_of_a_struct() {
    #[derive(Clone, Tangent)]
    struct Ellipse {
        a: f64,
        b: f64,
    }
    #[differentiate]
    impl Ellipse {
        #[differentiate(jvp = Self::point_jvp, vjp = Self::point_vjp)]
        fn point(&self, t: f64) -> (f64, f64) {
            (self.a * t.cos(), self.b * t.sin())
        }
        fn point_jvp(&self, t: f64, d: &EllipseTangent, dt: &f64) -> (f64, f64) {
            (d.a * t.cos() - self.a * t.sin() * dt, d.b * t.sin() + self.b * t.cos() * dt)
        }
        fn point_vjp(&self, t: f64, &(dx, dy): &(f64, f64)) -> (EllipseTangent, f64) {
            let by_t = self.b * t.cos() * dy - self.a * t.sin() * dx;
            (EllipseTangent { a: dx * t.cos(), b: dy * t.sin() }, by_t)
        }
    }
    check!(
        |x| {
            let (u, v) = Ellipse { a: x[0], b: x[1] }.point(x[0]);
            u * v.exp()
        },
        [0.5, 1.2]
    );
}

#[test]
fn a_generic_rule_with_an_integer() {
    #[differentiate(jvp = power_jvp)]
    fn power<T: Real>(x: T, #[tangent(skip)] n: i32) -> T {
        x.powi(n)
    }
    #[differentiate]
    fn power_jvp<T: Real>(x: T, n: i32, dx: &T) -> T {
        T::from_f64(f64::from(n)) * power(x, n - 1) * *dx
    }
    check!(|x| power(x[0] * x[1], 3), [0.5, 1.2]);
}

#[test]
fn a_fallible_function_with_rules() {
    #[differentiate(jvp = root_jvp, vjp = root_vjp)]
    fn root(x: f64) -> Option<f64> {
        (x > 0.0).then(|| x.sqrt())
    }
    #[differentiate]
    fn root_jvp(x: f64, dx: &f64) -> Option<f64> {
        Some(0.5 * dx / root(x)?)
    }
    #[differentiate]
    fn root_vjp(x: f64, dr: &Option<f64>) -> f64 {
        dr.and_then(|dr| root_jvp(x, &dr)).unwrap_or(0.0)
    }
    check!(|x| root(x[0]).unwrap_or(x[1]) * x[0], [0.5, 1.2], [-0.5, 1.2]);
}

#[test]
fn a_solver_saves_its_slope_and_solves_once() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static SOLVES: AtomicUsize = AtomicUsize::new(0);

    /// The root of `y^3 + p[0] y = p[1]`.
    #[differentiate(save = solve, jvp = root_jvp, vjp = root_vjp)]
    fn root(p: &[f64]) -> f64 {
        solve(p).0
    }
    fn solve(p: &[f64]) -> (f64, f64) {
        SOLVES.fetch_add(1, Relaxed);
        let slope = |y: f64| 3.0 * y * y + p[0];
        let y = (0..50).fold(1.0_f64, |y, _| y - (y.powi(3) + p[0] * y - p[1]) / slope(y));
        (y, slope(y))
    }
    fn root_jvp(_: &[f64], y: &f64, slope: &f64, dp: &[f64]) -> f64 {
        (dp[1] - y * dp[0]) / slope
    }
    fn root_vjp(_: &[f64], y: &f64, slope: &f64, dy: &f64) -> Vec<f64> {
        vec![-y * dy / slope, dy / slope]
    }
    let p = [1.0, 10.0];
    assert_close("gradient", &gradient!(|p| root(p).powi(2), &p[..]), &[-8.0 / 13.0, 4.0 / 13.0]);
    assert_close("jvp", &[jvp!(root, &p[..], &vec![1.0, 3.0]).1], &[1.0 / 13.0]);
    assert_eq!(SOLVES.load(Relaxed), 2);
}

#[test]
#[should_panic(expected = "a higher derivative needs `#[differentiate]` on the custom rule")]
fn a_plain_associated_rule_has_no_second_order() {
    struct Rules;
    impl Rules {
        fn square(x: f64, dx: &f64) -> f64 {
            2.0 * x * dx
        }
    }
    #[differentiate(jvp = Rules::square)]
    fn square(x: f64) -> f64 {
        x * x
    }
    hvp!(square, 1.0, &1.0);
}

#[test]
#[should_panic(expected = "a custom rule returned 1 floats, but 2 are needed")]
fn a_rule_of_the_wrong_shape() {
    #[differentiate(vjp = too_short)]
    fn total(x: &[f64]) -> f64 {
        x.iter().sum()
    }
    fn too_short(_: &[f64], dr: &f64) -> Vec<f64> {
        vec![*dr]
    }
    gradient!(total, &[1.0, 2.0][..]);
}

#[test]
fn a_rule_may_borrow_an_argument_that_is_not_clone() {
    #[derive(Tangent)]
    struct Table {
        gains: Vec<f64>,
    }
    #[differentiate(jvp = total_jvp, vjp = total_vjp)]
    fn total(table: &Table) -> f64 {
        table.gains.iter().sum()
    }
    fn total_jvp(_: &Table, change: &TableTangent) -> f64 {
        change.gains.iter().sum()
    }
    fn total_vjp(table: &Table, weight: &f64) -> TableTangent {
        TableTangent { gains: vec![*weight; table.gains.len()] }
    }
    let slopes = gradient!(|table| total(table).powi(2), &Table { gains: vec![1.0, 2.0] });
    assert_eq!(slopes.gains, [6.0, 6.0]);

    #[differentiate(vjp = doubled_vjp)]
    fn doubled(table: &Table) -> Vec<f64> {
        table.gains.iter().map(|gain| 2.0 * gain).collect()
    }
    fn doubled_vjp(_: &Table, weights: &[f64]) -> TableTangent {
        TableTangent { gains: weights.iter().map(|weight| 2.0 * weight).collect() }
    }
    let table = Table { gains: vec![1.0, 2.0] };
    let slopes = gradient!(|table| doubled(table).iter().product::<f64>(), &table);
    assert_eq!(slopes.gains, [8.0, 4.0]);
}
