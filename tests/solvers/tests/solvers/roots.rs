use crate::slopes;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, check};
use nalgebra::{DVector, Vector2};
use rayon::prelude::*;

fn bisect(function: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..100 {
        let middle = low.midpoint(high);
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

#[differentiate]
fn logarithm(p: f64) -> f64 {
    implicit!(|x| f64::exp(x) - p, bisect(|x| x.exp() - p, -9.0, 7.0))
}

#[test]
fn a_root_has_four_orders_in_any_modes() {
    let got = [
        gradient!(logarithm, 2.0),
        hvp!(logarithm, 2.0, &1.0),
        derivative!(|a: f64| hvp!(logarithm, a, &1.0), 2.0),
        gradient!(
            |a: f64| derivative!(|b: f64| gradient!(|c: f64| derivative!(logarithm, c), b), a),
            2.0
        ),
    ];
    assert_close("the derivatives of ln", &got, &[0.5, -0.25, 0.25, -0.375]);
}

#[derive(Clone, Tangent)]
struct State {
    speed: f64,
    place: Vector2<f64>,
    name: String,
}

/// The rows are in an order that needs pivoting.
#[differentiate]
fn balance(state: &State, p: &[f64]) -> (f64, [f64; 2]) {
    let (speed, x, y) = (state.speed, state.place.x, state.place.y);
    (x * y - p[0], [y - p[1] * p[2], speed.powi(3) + x - p[2] * y])
}

fn settle(p: &[f64]) -> Result<State, String> {
    let (x, y) = (p[0] / (p[1] * p[2]), p[1] * p[2]);
    let state = State { speed: (p[2] * y - x).cbrt(), place: Vector2::new(x, y), name: "a".into() };
    if x.is_finite() { Ok(state) } else { Err("it does not settle".into()) }
}

#[differentiate]
fn output(p: &[f64]) -> Result<f64, String> {
    let mut state = implicit!(|state: State| balance(&state, p), settle(p)?);
    state.place.x *= state.speed;
    Ok(state.place.norm() * state.name.len() as f64)
}

#[test]
fn a_struct_is_solved_for_by_code_that_may_fail() {
    check!(|x| output(x).unwrap(), [0.7, 1.3, 1.9]);
    assert_eq!(gradient!(output, &[1.0, 0.0, 1.0][..]), Err("it does not settle".into()));
}

#[derive(Tangent)]
struct Unique(f64);

#[test]
fn a_residual_may_borrow_its_unknown() {
    check!(|x| implicit!(|r: &Unique| r.0 * x[0] - x[1], Unique(x[1] / x[0])).0.sin(), [0.7, 1.3]);
    check!(
        |x| implicit!(|r: &[f64]| [r[0] * r[1] - x[0], r[1] - x[1]], vec![x[0] / x[1], x[1]])[0],
        [0.7, 1.3]
    );
}

/// Each solver is written in place, and starts from the last one's answer.
#[differentiate]
fn march(rate: f64, #[tangent(skip)] guess: &mut f64, calls: &mut u32) -> f64 {
    let mut level = 1.0;
    for _ in 0..3 {
        level = implicit!(|next: f64| next - level + rate * next.powi(3), {
            *calls += 1;
            for _ in 0..30 {
                *guess -=
                    (*guess - level + rate * guess.powi(3)) / (1.0 + 3.0 * rate * guess.powi(2));
            }
            *guess
        });
    }
    level
}

#[test]
fn a_solver_runs_once_and_may_change_constants() {
    check!(|x| march(x[0], &mut 1.0, &mut 0), [0.4]);
    let mut calls = 0;
    hvp!(|rate| march(rate, &mut 1.0, &mut calls), 0.4, &1.0);
    assert_eq!(calls, 3);
}

#[differentiate]
fn square_root<T: Real>(p: T) -> T {
    implicit!(|x: T| x * x - p, p.sqrt())
}

#[test]
fn roots_are_generic_and_nest() {
    assert_within("f32", &[gradient!(square_root, 2.0_f32).into()], &[0.125_f64.sqrt()], 1e-6);
    check!(|x| implicit!(|r: f64| square_root(r * x[0]) - x[1], x[1] * x[1] / x[0]), [0.7, 1.3]);
}

#[test]
fn a_minimum_is_the_root_of_a_gradient() {
    check!(
        |x| implicit!(
            |w: f64| gradient!(|w: f64| w.exp() - x[0] * x[1] * w, w),
            (x[0] * x[1]).ln()
        ),
        [0.7, 1.9]
    );
}

#[test]
fn a_dense_system_takes_several_passes() {
    #[differentiate]
    fn shares(p: &[f64]) -> Vec<f64> {
        implicit!(
            |x: Vec<f64>| (0..x.len())
                .map(|i| x[i] * x.iter().sum::<f64>() - p[i])
                .collect::<Vec<_>>(),
            p.iter().map(|entry| entry / p.iter().sum::<f64>().sqrt()).collect()
        )
    }
    let p = crate::wavy(19);
    let want = jacobian!(
        |p: &[f64]| p.iter().map(|entry| entry / p.iter().sum::<f64>().sqrt()).collect::<Vec<_>>(),
        &p
    );
    assert_close("columns", jacobian!(shares, &p[..], mode = forward).as_slice(), want.as_slice());
    assert_close("rows", jacobian!(shares, &p[..], mode = reverse).as_slice(), want.as_slice());
}

#[test]
fn a_root_near_zero_is_a_root() {
    for p in [1.0, 1.0 + 1e-14, 1.0 - 3e-16] {
        assert_close("hidden terms", &slopes!(|p| logarithm(p), p), &[1.0; 2]);
    }
    let approached =
        slopes!(|p| implicit!(|x: f64| x.sin() + x - p, bisect(|x| x, -1.0, 2.0)), 0.0);
    assert_close("no terms", &approached, &[0.5; 2]);
}

#[test]
#[should_panic(expected = "has 3 floats, but its unknown has 2")]
fn a_residual_of_another_length_panics() {
    gradient!(|p: f64| implicit!(|x: [f64; 2]| [x[0] - p, x[1], x[1]], [p, 0.0])[0], 1.0);
}

#[test]
fn a_residual_may_use_a_macro() {
    #[differentiate]
    fn cube_root(p: f64) -> f64 {
        macro_rules! cube {
            ($x:expr) => {
                $x * $x * $x
            };
        }
        implicit!(|x: f64| cube!(x) - p, p.cbrt())
    }
    check!(|x| cube_root(x[0]), [0.7]);
}

#[test]
fn a_solver_may_take_an_active_guess() {
    fn polish(guess: DVector<f64>) -> Option<DVector<f64>> {
        Some(guess)
    }

    #[differentiate]
    fn halves(p: &DVector<f64>) -> Option<f64> {
        let guess = p / 2.0;
        let mut state = implicit!(|x: &DVector<f64>| x * 2.0 - p, guess);
        let last = state.clone();
        state = implicit!(|x: &DVector<f64>| x - &last, polish(state)?);
        Some(state[0] * state[1])
    }
    check!(|x| halves(&DVector::from_column_slice(x)).unwrap(), [0.7, 1.3]);
}

#[test]
fn a_root_may_be_behind_a_vtable_a_checkpoint_or_threads() {
    #[differentiate]
    trait Law {
        fn settle(&self, load: f64) -> f64;
    }

    #[differentiate]
    impl Law for Unique {
        fn settle(&self, load: f64) -> f64 {
            implicit!(|x: f64| self.0 * x * x - load, (load / self.0).sqrt())
        }
    }

    #[differentiate(checkpoint)]
    fn through(stiffness: f64, load: f64) -> f64 {
        let law: &dyn Law = &Unique(stiffness);
        law.settle(load)
    }
    check!(|x| x.par_iter().map(|&load| through(x[0], load)).sum::<f64>(), [0.7, 1.3, 0.4]);
}
