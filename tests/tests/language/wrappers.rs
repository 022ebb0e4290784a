//! Structs whose annotated `Deref` leads to a field.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::ops::{Deref, DerefMut};

#[derive(Tangent)]
struct Samples<T> {
    rate: T,
    values: Vec<T>,
}

#[differentiate]
impl<T> Deref for Samples<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}

#[differentiate]
impl<T> DerefMut for Samples<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.values.as_mut_slice()
    }
}

#[differentiate]
impl Samples<f64> {
    /// It hides the slice's.
    fn first(&self) -> f64 {
        self.rate * self[1]
    }
}

#[test]
fn a_wrapped_slice_is_indexed_called_and_coerced() {
    #[differentiate]
    fn scale(values: &mut [f64], by: &[f64]) {
        values[1] *= by[0];
    }
    #[differentiate]
    fn energy(samples: &Samples<f64>) -> f64 {
        let values: &[f64] = samples;
        let mut total = 0.0;
        for i in 1..samples.len() {
            total += samples[i] * values[i - 1];
        }
        total + samples.iter().product::<f64>() * samples.first() + samples.last().unwrap()
    }
    #[differentiate]
    fn all(x: &[f64]) -> f64 {
        let other = Samples { rate: x[1], values: vec![x[2].sin()] };
        let mut samples = Samples { rate: x[0], values: x.to_vec() };
        samples[0] *= x[1];
        samples.swap(0, 2);
        scale(&mut samples, &other);
        for value in &mut *samples {
            *value += x[0];
        }
        energy(&samples)
    }
    check!(|x| all(x), [0.7, 1.3, -0.4]);
}

#[test]
fn wrapped_structs_and_floats_are_followed() {
    #[derive(Clone, Copy, Tangent)]
    struct Metres(usize, f64);
    #[derive(Tangent)]
    struct Rod {
        mass: f64,
        length: Metres,
    }
    #[derive(Tangent)]
    struct Labelled(f64, Box<Rod>);

    macro_rules! lends {
        ($($wrapper:ty => $target:ty),*) => {$(
            #[differentiate]
            impl Deref for $wrapper {
                type Target = $target;
                fn deref(&self) -> &$target {
                    &self.1
                }
            }
            #[differentiate]
            impl DerefMut for $wrapper {
                fn deref_mut(&mut self) -> &mut $target {
                    &mut self.1
                }
            }
        )*};
    }
    lends!(Metres => f64, Labelled => Rod);

    #[differentiate]
    impl Rod {
        fn stretch(&mut self, by: &f64) {
            *self.length *= self.mass * by;
        }
    }
    #[differentiate]
    fn inertia(x: &[f64]) -> f64 {
        let step = Metres(0, x[2]);
        let mut rod = Labelled(x[2], Box::new(Rod { mass: x[0], length: Metres(1, x[1]) }));
        rod.mass += step.sin();
        rod.stretch(&step);
        rod.mass * rod.length.powi(2) * *step
    }
    check!(|x| inertia(x), [0.7, 1.3, -0.4]);
}
