//! Code that looks like what the macros know, or like what they refuse, and is not.

use ad_runtime::prelude::*;
use ad_tests::check;
use nalgebra::{Quaternion, UnitQuaternion};
use rayon::prelude::*;
use std::cell::Cell;
use std::fmt::Write;
use std::iter::{repeat, repeat_n};

const POINT: [f64; 3] = [0.6, -1.1, 0.8];

#[test]
fn a_path_picks_the_owner_of_a_method() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let attitude = UnitQuaternion::from_euler_angles(x[0], x[1], x[2]);
        let borrowed = &attitude;
        Quaternion::ln(&attitude).i * Quaternion::ln(borrowed).j + UnitQuaternion::ln(&attitude).k
    }
    check!(|x| f(x), POINT);
}

#[test]
#[expect(non_snake_case, reason = "the binding has to look like a constant")]
fn a_constant_in_a_pattern_is_no_binding() {
    const HALF: f64 = 0.5;
    #[differentiate]
    fn f(x: Option<f64>, y: f64) -> f64 {
        match x {
            Some(HALF) => HALF * y,
            Some(T) => T * y,
            None => y,
        }
    }
    let slopes = [0.5, 2.0].map(|at| gradient!(|(x, y)| f(Some(x), y), (at, 3.0)));
    assert_eq!(slopes, [(0.0, 0.5), (3.0, 2.0)]);
    assert_eq!(derivative!(|x: f64| f(Some(x), 3.0), 0.5), 0.0);
}

#[test]
fn an_inherent_method_beside_the_one_of_a_trait() {
    #[differentiate]
    trait Potential {
        fn energy(&self, r: f64) -> f64;
        fn force(&self, r: f64) -> f64;
        fn order(&self) -> i32;
    }
    #[derive(Tangent)]
    struct Spring(f64);
    impl Spring {
        #[differentiate]
        fn energy<T: Real>(&self, r: T) -> T {
            r * r
        }
        fn order(&self) -> i32 {
            3
        }
    }
    #[differentiate]
    impl Potential for Spring {
        fn energy(&self, r: f64) -> f64 {
            self.0 * self.energy(r)
        }
        fn force(&self, r: f64) -> f64 {
            self.0 * r
        }
        fn order(&self) -> i32 {
            self.order() - 1
        }
    }
    #[differentiate]
    fn total(potential: &impl Potential, r: f64) -> f64 {
        potential.energy(r).powi(potential.order())
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let spring = Spring(x[0]);
        total(&spring, x[1]) * spring.force(x[2]).powi(spring.order())
    }
    check!(|x| f(x), POINT);
}

#[derive(Tangent)]
struct Body {
    position: f64,
    force: f64,
}

impl Clone for Body {
    fn clone(&self) -> Body {
        Body { position: self.position, force: 0.0 }
    }
}

#[test]
fn a_clone_that_is_no_copy_panics() {
    let bodies = &[Body { position: 0.5, force: 2.0 }][..];
    let attempts: [fn(&[Body]); 15] = [
        |bodies| {
            _ = gradient!(
                |bodies: &[Body]| {
                    let mut copies = vec![Body { position: 0.0, force: 1.0 }];
                    copies.extend_from_slice(bodies);
                    copies[1].force
                },
                bodies
            )
        },
        |_| {
            _ = gradient!(
                |force: f64| {
                    let mut copies = vec![Body { position: 0.0, force: 0.0 }];
                    copies.resize(3, Body { position: 0.0, force });
                    copies[1].force
                },
                2.0
            )
        },
        |_| {
            _ = gradient!(
                |force: f64| {
                    let mut copies = [0.5, 1.5].map(|position| Body { position, force: 1.0 });
                    copies[..2].fill(Body { position: 0.0, force });
                    copies[0].force
                },
                2.0
            )
        },
        |bodies| _ = gradient!(|bodies: &[Body]| bodies.first().cloned().unwrap().force, bodies),
        |bodies| {
            _ = gradient!(
                |bodies: &[Body]| bodies.iter().cloned().fold(0.0, |_, last| last.force),
                bodies
            )
        },
        |bodies| {
            _ = gradient!(
                |bodies: &[Body]| {
                    let mut copy = Body { position: 0.0, force: 1.0 };
                    copy.clone_from(&bodies[0]);
                    copy.force
                },
                bodies
            )
        },
        |bodies| {
            _ = gradient!(
                |bodies: &[Body]| {
                    let mut copies = [Body { position: 0.0, force: 1.0 }];
                    copies[..1].clone_from_slice(bodies);
                    copies[0].force
                },
                bodies
            )
        },
        |bodies| _ = gradient!(|bodies: &[Body]| bodies[0].clone().force, bodies),
        |bodies| _ = gradient!(|bodies: &[Body]| [bodies, bodies].concat()[0].force, bodies),
        |bodies| {
            _ = gradient!(
                |bodies: &[Body]| bodies.par_iter().cloned().map(|b| b.force).sum::<f64>(),
                bodies
            )
        },
        |_| {
            _ = gradient!(
                |force: f64| repeat(Body { position: 0.0, force }).next().unwrap().force,
                2.0
            )
        },
        |_| {
            _ = gradient!(
                |force: f64| repeat_n(Body { position: 0.0, force }, 2).next().unwrap().force,
                2.0
            )
        },
        |_| {
            _ = gradient!(
                |force: f64| {
                    let mut bodies = vec![Body { position: 0.0, force }];
                    bodies.extend_from_within(..);
                    bodies[1].force
                },
                2.0
            )
        },
        |bodies| {
            _ = gradient!(
                |bodies: &[Body]| {
                    let copies = bodies.to_vec();
                    copies[0].force
                },
                bodies
            )
        },
        |_| {
            _ = gradient!(
                |force: f64| {
                    let copies = vec![Body { position: 0.0, force }; 2];
                    copies[0].force
                },
                2.0
            )
        },
    ];
    for attempt in attempts {
        let panic = std::panic::catch_unwind(|| attempt(bodies)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("differs from its original"));
    }
}

#[test]
fn exact_clones_pass_their_checks() {
    #[derive(Clone, Tangent)]
    struct Node {
        weights: Vec<f64>,
        bias: std::rc::Rc<f64>,
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let node =
            |i: usize| Node { weights: vec![x[i], x[2]], bias: std::rc::Rc::new(x[i] * x[2]) };
        let (nodes, mut copies) = ([node(0), node(1)], vec![node(2), node(2), node(2)]);
        copies[1..].clone_from_slice(&nodes);
        copies[0].clone_from(&nodes.last().cloned().unwrap());
        copies.extend_from_within(1..2);
        copies.extend(repeat_n(node(1), 2));
        let mut copies = [&copies[..], &nodes].concat();
        copies.first_mut().cloned().unwrap().weights[0]
            * copies.iter().cloned().fold(1.0, |total, copy| total * copy.weights[0] + *copy.bias)
    }
    check!(|x| f(x), POINT);
}

#[test]
fn a_method_of_ones_own_may_hide_a_slices_where_it_only_reads() {
    trait Signs {
        fn first(&self) -> bool;
    }
    impl Signs for Vec<f64> {
        fn first(&self) -> bool {
            self[0] > 0.0
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let owned = x.to_vec();
        if owned.first() { owned.last().unwrap() * x.first().unwrap() } else { 0.0 }
    }
    check!(|x| f(x), POINT);
}

#[test]
fn plain_code_that_cannot_keep_a_float_may_look_at_one() {
    #[derive(Tangent)]
    struct Model {
        scale: f64,
        #[tangent(skip)]
        monitor: Monitor,
    }
    #[derive(Default)]
    struct Monitor(Cell<f64>, usize);
    struct Limits(Vec<f64>);
    impl Monitor {
        fn sees(&self, value: f64) -> bool {
            self.0.replace(value) < value
        }
        fn counts(&mut self, value: f64) -> bool {
            self.1 += 1;
            value > 0.0
        }
    }
    fn is_within(
        limits: &Limits,
        x: Option<&[f64]>,
        calls: &Cell<usize>,
        log: &mut impl Write,
    ) -> bool {
        calls.set(calls.get() + 1);
        write!(log, "{x:?}").is_ok() && x.is_some_and(|x| x[0] < limits.0[0])
    }
    fn are_finite<'a>(mut values: impl Iterator<Item = &'a f64>) -> bool {
        values.all(|value| value.is_finite())
    }
    #[differentiate]
    fn f(x: &[f64], #[tangent(skip)] outer: &mut Monitor) -> f64 {
        let mut model = Model { scale: x[0], monitor: Monitor::default() };
        let (limits, calls, mut log) = (Limits(vec![1.0]), Cell::new(0), String::new());
        let verdicts = [
            is_within(&limits, Some(x), &calls, &mut log),
            are_finite(x.iter()),
            model.monitor.sees(x[0]),
            model.monitor.counts(x[0]),
            outer.counts(x[0]),
        ];
        if verdicts == [true; 5] && model.monitor.sees(x[2]) { model.scale * x[1] } else { 0.0 }
    }
    check!(|x| f(x, &mut Monitor::default()), POINT);
    assert_eq!(f(&POINT, &mut Monitor::default()), POINT[0] * POINT[1]);
}

#[test]
fn own_methods_named_like_the_casts_of_num_traits() {
    #[differentiate]
    trait Scaled {
        fn to_f64(self) -> f64;
        fn as_(&self) -> f64;
    }
    #[differentiate]
    impl Scaled for f64 {
        fn to_f64(self) -> f64 {
            6.0 * self
        }
        fn as_(&self) -> f64 {
            self * self
        }
    }
    #[differentiate]
    fn generic<T: Scaled>(value: T) -> f64 {
        value.as_() + value.to_f64()
    }
    check!(|x| x[0].to_f64() * x[1].as_() + generic(x[2]), POINT);
}

#[test]
fn the_casts_of_num_traits_on_a_float() {
    use num_traits::{AsPrimitive, ToPrimitive};

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (same, whole): (f64, i32) = (x[0].as_(), (3.0 * x[1]).as_());
        same * f64::from(whole) + x.iter().map(|x| x.to_f64().unwrap().powi(2)).sum::<f64>()
    }
    check!(|x| f(x), POINT);
    assert_eq!(derivative!(|x: f64| 3.0 * x.to_f32().unwrap(), 0.5), 3.0);
}

#[test]
fn the_abs_of_num_traits_on_a_reference() {
    use num_traits::Signed;

    #[differentiate]
    fn generic<T: Real + Signed>(x: &[T]) -> T {
        x.iter().fold(T::one(), |product, x| product * x.abs())
    }
    check!(|x| x.iter().map(|x| x.abs() * x.signum()).sum::<f64>() * generic(x), POINT);
}

#[test]
fn annotated_methods_that_are_named_like_those_of_every_type() {
    #[derive(Tangent)]
    struct Pair(f64, f64);

    #[differentiate]
    impl Pair {
        fn zero_tangent(&self) -> f64 {
            self.1 * self.1
        }

        fn to_flat(&self) -> Vec<f64> {
            vec![self.0 * self.1]
        }
    }
    check!(|x| Pair(x[0], x[1]).zero_tangent() + Pair(x[1], x[2]).to_flat()[0], POINT);
}

#[test]
#[should_panic(expected = "differs from its original")]
fn the_clone_of_a_copy_type_is_checked() {
    #[derive(Tangent, Copy)]
    struct Drifting(f64);

    #[expect(clippy::non_canonical_clone_impl)]
    impl Clone for Drifting {
        fn clone(&self) -> Self {
            Drifting(2.0 * self.0)
        }
    }
    gradient!(|x: f64| Drifting(x).clone().0, 1.0);
}
