//! A user's traits, by static and by dynamic dispatch.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::sync::Arc;

#[differentiate]
trait Distribution {
    fn log_density(&self, at: f64) -> f64;
    fn shift(&mut self, by: f64);
    fn log_likelihood(&self, samples: &[f64]) -> f64 {
        samples.iter().map(|&sample| self.log_density(sample)).sum()
    }
}

#[derive(Tangent)]
struct Normal {
    mean: f64,
    width: f64,
}

#[differentiate]
impl Distribution for Normal {
    fn log_density(&self, at: f64) -> f64 {
        -0.5 * ((at - self.mean) / self.width).powi(2) - self.width.ln()
    }
    fn shift(&mut self, by: f64) {
        self.mean += by;
    }
}

#[derive(Tangent)]
struct Exponential(f64);

#[differentiate]
impl Distribution for Exponential {
    fn log_density(&self, at: f64) -> f64 {
        self.0.ln() - self.0 * at
    }
    fn shift(&mut self, by: f64) {
        self.0 = 1.0 / (1.0 / self.0 + by);
    }
    // Unlike the default, so that calling the wrong one shows.
    fn log_likelihood(&self, samples: &[f64]) -> f64 {
        2.0 * self.log_density(samples[0])
    }
}

#[test]
fn defaults_and_overrides_by_static_dispatch() {
    #[differentiate]
    fn shifted_fit<D: Distribution>(mut model: D, x: &[f64]) -> f64 {
        model.shift(x[0]);
        D::log_likelihood(&model, x) + Distribution::log_density(&model, x[1])
    }
    check!(
        |x| shifted_fit(Normal { mean: x[0], width: x[1] }, x) * shifted_fit(Exponential(x[1]), x),
        [0.5, 1.2]
    );
}

#[test]
fn constant_trait_objects_take_active_arguments() {
    let models: Vec<Arc<dyn Distribution + Send + Sync>> =
        vec![Arc::new(Normal { mean: 0.2, width: 2.0 }), Arc::new(Exponential(1.5))];
    check!(|x| models.iter().map(|model| model.log_likelihood(x)).product::<f64>(), [0.5, 1.2]);
}

#[test]
fn trait_objects_hold_active_values() {
    check!(
        |x| {
            let mut models: Vec<Box<dyn Distribution>> =
                vec![Box::new(Normal { mean: x[0], width: x[1] }), Box::new(Exponential(x[0]))];
            for model in &mut models {
                model.shift(x[1]);
            }
            let borrowed: &dyn Distribution = &Exponential(x[1]);
            models[0].log_likelihood(x) * models[1].log_likelihood(x) + borrowed.log_density(x[0])
        },
        [0.5, 1.2]
    );
}

#[test]
fn associated_types_constants_and_supertraits() {
    type Pair = (f64, f64);
    #[differentiate]
    trait System {
        type State: Copy;
        const STEPS: usize;
        fn start(scale: f64) -> Self::State;
        fn step(&self, state: Self::State) -> Self::State;
    }
    #[differentiate]
    trait Observed<Out>: System {
        fn observe(state: &Self::State) -> Out;
        fn run(&self, scale: f64) -> Out {
            let mut state = Self::start(scale);
            for _ in 0..Self::STEPS {
                state = self.step(state);
            }
            Self::observe(&state)
        }
    }
    #[differentiate]
    impl System for Normal {
        type State = Pair;
        const STEPS: usize = 2;
        fn start(scale: f64) -> Pair {
            (scale, 1.0)
        }
        fn step(&self, (a, b): Pair) -> Pair {
            (b * self.mean, a * b + self.width)
        }
    }
    #[differentiate]
    impl Observed<f64> for Normal {
        fn observe(state: &Pair) -> f64 {
            state.0 * state.1
        }
    }
    check!(|x| Normal { mean: x[0], width: x[1] }.run(x[0]), [0.5, 1.2]);
}

#[test]
fn an_inherent_method_wins_over_a_traits() {
    #[derive(Tangent)]
    struct Series(f64);
    #[differentiate]
    impl Series {
        fn log_density(&self, at: f64) -> f64 {
            self.0 * at * at
        }
        fn len(&self) -> f64 {
            self.0.exp()
        }
        fn sum(&self) -> f64 {
            self.0.sin()
        }
        fn abs(self) -> f64 {
            3.0 * self.0
        }
        fn first(&self) -> Self {
            Series(self.0 * self.0)
        }
        fn map(self, f: impl Fn(f64) -> f64) -> Self {
            Series(f(f(self.0)))
        }
    }
    #[differentiate]
    impl Distribution for Series {
        fn log_density(&self, at: f64) -> f64 {
            self.0 + at
        }
        fn shift(&mut self, _: f64) {}
    }
    check!(
        |x| {
            let series = Series(x[0]);
            series.log_density(x[1]) * series.log_likelihood(x)
                + series.len() * series.first().map(|v| v * x[1]).sum()
                + series.abs()
        },
        [0.5, 1.2]
    );
}

#[test]
fn trait_objects_in_a_skipped_field() {
    #[derive(Tangent)]
    struct Prior {
        #[tangent(skip)]
        terms: Vec<Box<dyn Distribution>>,
        at: f64,
    }
    #[differentiate]
    fn log_prior(prior: &Prior) -> f64 {
        prior.terms.iter().map(|term| term.log_density(prior.at)).sum()
    }
    let prior = Prior {
        terms: vec![Box::new(Exponential(2.0)), Box::new(Normal { mean: 0.0, width: 1.0 })],
        at: 3.0,
    };
    assert_eq!(gradient!(log_prior, &prior).at, -5.0);
}

#[test]
fn a_generic_struct_borrows_a_trait_object() {
    #[differentiate]
    trait Gain<T: Real> {
        fn apply(&self, input: T) -> T;
    }
    #[derive(Tangent)]
    struct Square<T>(T);
    #[differentiate]
    impl<T: Real> Gain<T> for Square<T> {
        fn apply(&self, input: T) -> T {
            self.0 * input * input
        }
    }
    #[derive(Tangent)]
    struct Stage<'a, T: Real> {
        gain: &'a dyn Gain<T>,
        offset: T,
    }
    #[differentiate]
    fn output(stage: &Stage<'_, f64>, input: f64) -> f64 {
        stage.gain.apply(input + stage.offset)
    }
    check!(|x| output(&Stage { gain: &Square(x[0]), offset: x[1] }, x[2]), [0.7, -1.3, 0.4]);
}

#[test]
fn the_first_argument_tells_which_impl_of_a_generic_trait_is_meant() {
    #[differentiate]
    trait Feed<T> {
        fn feed(&mut self, input: T) -> f64;
    }

    #[derive(Tangent)]
    struct Average(f64);

    #[derive(Tangent)]
    struct Cascade(Average, Average);

    #[differentiate]
    impl Feed<f64> for Average {
        fn feed(&mut self, input: f64) -> f64 {
            self.0 += 0.3 * (input.sin() - self.0);
            self.0
        }
    }

    #[differentiate]
    impl Feed<&(f64, f64)> for Average {
        fn feed(&mut self, input: &(f64, f64)) -> f64 {
            self.feed(input.0 * input.1)
        }
    }

    #[differentiate]
    impl Cascade {
        fn step(&mut self, input: (f64, f64)) -> f64 {
            self.1.feed(self.0.feed(&input))
        }
    }
    check!(|x| Cascade(Average(x[0]), Average(x[1])).step((x[1], x[2])), [0.7, 1.3, -0.4]);
}

#[test]
fn a_trait_is_implemented_for_a_reference() {
    #[differentiate]
    trait Mean {
        fn mean(self) -> f64;
    }
    #[differentiate]
    impl Mean for &[f64] {
        fn mean(self) -> f64 {
            self.iter().sum::<f64>() / self.len() as f64
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut copy = x.to_vec();
        copy[0] *= copy.mean();
        copy.mean() * x.mean()
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn a_field_is_an_object_of_a_trait_with_any_supertrait() {
    trait Named {}
    #[differentiate(dyn)]
    trait Spring: Named {
        fn force(&self, stretch: f64) -> f64;
    }
    #[derive(Tangent)]
    struct Linear(f64);
    impl Named for Linear {}
    #[differentiate]
    impl Spring for Linear {
        fn force(&self, stretch: f64) -> f64 {
            self.0 * stretch
        }
    }
    #[derive(Tangent)]
    struct Mount(Box<dyn Spring>);
    let mount = Mount(Box::new(Linear(2.0)));
    assert_eq!(gradient!(|mount: &Mount| mount.0.force(3.0), &mount).to_flat(), [3.0]);
}
