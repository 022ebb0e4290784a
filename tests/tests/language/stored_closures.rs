//! Closures that are called from a container or a struct. Each captures something active, so only its
//! parameter's derivative could go missing.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::collections::BTreeMap;
use std::rc::Rc;

type Curve<'a> = &'a dyn Fn(f64) -> f64;

#[derive(Tangent)]
struct Scaled<F> {
    curve: F,
    gain: f64,
}

#[differentiate]
impl<F: Fn(f64) -> f64> Scaled<F> {
    fn new(curve: F, gain: f64) -> Self {
        Scaled { curve, gain }
    }

    fn at(&self, t: f64) -> f64 {
        self.gain * (self.curve)(t)
    }
}

#[differentiate]
fn at(curve: &dyn Fn(f64) -> f64, t: f64) -> f64 {
    curve(t)
}

#[test]
fn in_containers() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let curves: [Curve; 2] = [&|t| t * t * x[0], &|t| (t * x[1]).sin()];
        let (optional, shared) = (Some(|t: f64| t.exp() * x[0]), Rc::new(|t: f64| t * t));
        let total: f64 = curves.iter().map(|curve| at(*curve, x[2])).sum();
        total * optional.as_ref().unwrap()(x[1]) + Rc::clone(&shared)(x[2])
    }
    check!(|x| f(x), [0.7, 1.3, 0.4]);
}

#[test]
fn from_an_earlier_turn_or_another_function() {
    #[differentiate]
    fn picked(gain: f64) -> impl Fn(f64) -> f64 {
        let curves = [move |t: f64| t * t * gain];
        *curves.first().unwrap()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut kept, mut total) = (None, picked(x[0])(x[1]));
        for value in x {
            if let Some(curve) = &kept {
                total += at(curve, *value);
            }
            kept = Some(|t: f64| t * t * x[0]);
        }
        total
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn behind_a_constructor_whose_arguments_are_constant() {
    #[differentiate]
    fn bump(t: f64) -> f64 {
        (-t * t).exp()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (named, written) = (Scaled::new(bump, 2.0), Scaled::new(|t| t * t, 3.0));
        named.at(x[0]) * [&written][0].at(x[1])
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn one_that_gets_only_constants_needs_no_derivative() {
    fn plain(t: f64) -> f64 {
        t * t
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let curves: [Curve; 1] = [&|t| plain(t) + 1.0];
        let scaled = Scaled { curve: |t: f64| plain(t) + 2.0, gain: 3.0 };
        curves.iter().map(|curve| curve(2.0) * x[0]).sum::<f64>() + scaled.at(2.0) * x[1]
    }
    assert_eq!(gradient!(|x: &[f64]| f(x), &[0.7, 1.3]), [5.0, 18.0]);
}

#[test]
fn written_as_the_argument_of_an_insertion() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut terms, mut by_name, mut last) = (Vec::new(), BTreeMap::new(), None);
        for (index, &gain) in x.iter().enumerate() {
            terms.push(move |t: f64| gain * t * t);
            by_name.insert(index, move |t: f64| (gain * t).sin());
            last.replace(move |t: f64| gain / t);
        }
        terms.iter().map(|term| term(x[1])).sum::<f64>() * by_name[&0](x[1]) * last.unwrap()(x[0])
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn one_that_captures_nothing_can_be_a_pointer() {
    struct Forcing {
        at: fn(f64) -> f64,
    }
    impl Forcing {
        fn new(at: fn(f64) -> f64) -> Self {
            Forcing { at }
        }

        fn doubled(&self, t: f64) -> f64 {
            2.0 * (self.at)(t)
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (written, built) = (Forcing { at: |t| t + 1.0 }, Forcing::new(|t| t * t));
        let table = [|t: f64| t * 2.0, |t: f64| t - 1.0];
        let picked = if x.len() > 1 { |t: f64| t * 3.0 } else { |t: f64| t };
        let mut added = Vec::new();
        for _ in x {
            added.push((|t| -t) as fn(f64) -> f64);
        }
        let first = x[0] * written.doubled(2.0) * (built.at)(3.0);
        first + x[1] * table[1](5.0) * picked(1.0) * added[0](2.0)
    }
    assert_eq!(gradient!(|x: &[f64]| f(x), &[0.7, 1.3]), [54.0, -24.0]);
}

#[test]
fn one_that_captures_constants_can_go_to_a_thread() {
    #[differentiate]
    fn f(x: f64) -> f64 {
        let offset = 2.0;
        let shifted = |t: f64| t + offset;
        let boxed: Box<dyn Fn(f64) -> f64 + Send> = Box::new(move |t| t * offset);
        x * boxed(3.0) * std::thread::scope(|scope| scope.spawn(|| shifted(1.0)).join().unwrap())
    }
    assert_eq!(gradient!(f, 0.7), 18.0);
}
