//! Operators inside operators.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};

#[differentiate]
fn wave(x: f64, y: f64) -> f64 {
    (x * y).sin() * x
}

#[test]
fn all_four_pairings_agree() {
    let (x, y) = (0.7_f64, 1.3_f64);
    let mixed = [
        derivative!(|x| derivative!(|y| wave(x, y), y), x),
        derivative!(|x| gradient!(|y| wave(x, y), y), x),
        gradient!(|x| derivative!(|y| wave(x, y), y), x),
        gradient!(|x| gradient!(|y| wave(x, y), y), x),
    ];
    assert_close("mixed", &mixed, &[2.0 * x * (x * y).cos() - x * x * y * (x * y).sin(); 4]);
}

#[test]
fn fourth_order() {
    let fourth = gradient!(
        |a: f64| derivative!(|b: f64| gradient!(|c: f64| derivative!(|d: f64| d.powi(6), c), b), a),
        2.0
    );
    assert_close("fourth", &[fourth], &[1440.0]);
}

#[test]
fn inner_points_seeds_captures_and_values_all_vary() {
    check!(
        |x| {
            let (a, da) = jvp!(|t| wave(t, x[0]), x[1], &x[2]);
            let (b, db) = vjp!(|t| [wave(t, a), t * x[1]], da, &[x[0], a]);
            b[0] * db + b[1]
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn a_force_inside_an_integrator() {
    #[differentiate]
    fn potential(q: &[f64], stiffness: f64) -> f64 {
        q.windows(2).map(|pair| stiffness * (pair[1] - pair[0]).cos()).sum()
    }
    #[differentiate]
    fn descend(x: &[f64]) -> f64 {
        let (mut q, mut stiffness) = (x.to_vec(), x[0]);
        for _ in 0..3 {
            let force = gradient!(|q| potential(q, stiffness), &q);
            q.move_along(&force, -0.3);
            stiffness *= q[1];
        }
        potential(&q, stiffness)
    }
    check!(|x| descend(x), [0.5, 1.2, -0.7]);
}

#[test]
fn learning_to_learn() {
    #[derive(Tangent)]
    struct Model {
        weights: Vec<f64>,
        bias: f64,
    }
    #[differentiate]
    fn product(model: &Model) -> f64 {
        model.weights[0] * model.weights[1] * model.bias
    }
    check!(
        |x| {
            let mut model = Model { weights: x.to_vec(), bias: x[0] };
            let (before, gradient) = value_and_gradient!(product, &model);
            model.move_along(&gradient, -x[1]);
            product(&model) * before + gradient.bias
        },
        [0.5, 1.2]
    );
}

#[test]
fn an_inner_hvp_and_an_inner_fallible_body() {
    check!(
        |x| {
            let curvature = hvp!(|t| wave(t, x[0]), x[1], &x[0]);
            curvature * gradient!(|t: f64| (t > 0.0).then(|| t.ln() * x[1]), x[0]).unwrap_or(1.0)
        },
        [0.5, 1.2],
        [-0.5, 1.2]
    );
}

#[test]
#[should_panic(expected = "nested too deeply: the highest order is 4")]
fn recursion_through_an_operator_stops_at_the_highest_order() {
    #[differentiate]
    fn nth(x: f64, order: u32) -> f64 {
        if order == 0 { x.sin() } else { derivative!(|y| nth(y, order - 1), x) }
    }
    assert_close("fourth", &[nth(1.0, 4)], &[1.0_f64.sin()]);
    nth(1.0, 5);
}

#[test]
fn a_capture_is_changed_after_the_inner_operator() {
    check!(
        |x| {
            let (mut gain, mut v) = (x[0], x.to_vec());
            let slope = gradient!(|t: f64| t * t * gain * v[1], x[2]);
            gain *= 2.0;
            v[1] = 0.0;
            slope * gain + v[1]
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn an_inner_body_calls_through_dyn() {
    #[differentiate]
    trait Well {
        fn depth(&self, at: f64) -> f64;
    }
    #[differentiate]
    impl Well for f64 {
        fn depth(&self, at: f64) -> f64 {
            wave(*self, at)
        }
    }
    #[differentiate]
    fn force(well: &dyn Well, at: f64) -> f64 {
        -gradient!(|at| well.depth(at), at)
    }
    check!(|x| force(&x[0], x[1]), [0.5, 1.2]);
}
