//! A user's impls of std's traits, parameters that are bounded by them, ranges and trait objects.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, check, difference_gradient};
use std::ops::{Range, RangeInclusive};

#[derive(Clone, Tangent)]
struct Series {
    order: usize,
    terms: Vec<f64>,
}

#[differentiate]
mod series {
    use super::*;

    impl FromIterator<f64> for Series {
        fn from_iter<I: IntoIterator<Item = f64>>(roots: I) -> Self {
            Series { order: 1, terms: roots.into_iter().map(|root| root * root).collect() }
        }
    }

    impl AsRef<[f64]> for Series {
        fn as_ref(&self) -> &[f64] {
            &self.terms[self.order..]
        }
    }

    impl AsMut<[f64]> for Series {
        fn as_mut(&mut self) -> &mut [f64] {
            &mut self.terms[1..]
        }
    }

    impl IntoIterator for Series {
        type Item = f64;
        type IntoIter = std::iter::Rev<std::vec::IntoIter<f64>>;

        fn into_iter(self) -> Self::IntoIter {
            self.terms.into_iter().rev()
        }
    }

    impl<'a> IntoIterator for &'a Series {
        type Item = &'a f64;
        type IntoIter = std::slice::Iter<'a, f64>;

        fn into_iter(self) -> Self::IntoIter {
            self.terms.iter()
        }
    }

    impl From<f64> for Series {
        fn from(value: f64) -> Self {
            Series { order: 0, terms: vec![value.sin()] }
        }
    }

    impl TryFrom<&[f64]> for Series {
        type Error = ();

        fn try_from(terms: &[f64]) -> Result<Self, Self::Error> {
            if terms.is_empty() { Err(()) } else { Ok(Series::from(terms[0] * terms[1])) }
        }
    }

    #[allow(clippy::from_over_into)]
    impl Into<f64> for Series {
        fn into(self) -> f64 {
            self.terms[0].exp()
        }
    }
}

#[test]
fn parameters_may_be_into_or_as_ref() {
    #[differentiate]
    fn scaled<S: Into<Series>>(series: S, by: impl Into<f64>, _name: impl Into<String>) -> f64 {
        series.into().terms[0] * by.into()
    }
    #[differentiate]
    fn product(factors: impl AsRef<[f64]>) -> f64 {
        factors.as_ref().iter().product()
    }
    #[differentiate]
    fn square_first<B: AsMut<[f64]>>(mut buffer: B) {
        let values = buffer.as_mut();
        values[0] *= values[0];
    }
    #[differentiate]
    fn all(x: &[f64]) -> f64 {
        let (mut series, mut copy): (Series, _) = (x.iter().copied().collect(), x.to_vec());
        square_first(&mut series);
        square_first(&mut copy);
        series.as_mut()[1] *= x[0];
        let converted = Series::try_from(x).unwrap();
        let products = product(&series) + product(copy) + product([x[0], x[2]]) + product(x);
        products + scaled(x[0], 3, "a") * scaled(series, converted, "b")
    }
    check!(|x| all(x), [0.7, 1.3, -0.4]);
}

#[derive(Tangent)]
struct Powers {
    base: f64,
    power: f64,
    left: usize,
}

#[differentiate]
impl Iterator for Powers {
    type Item = f64;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        self.power *= self.base;
        Some(self.power)
    }
}

#[test]
fn own_iterators_and_containers_are_followed() {
    #[differentiate]
    fn powers(base: f64) -> Powers {
        Powers { base, power: 1.0, left: 4 }
    }
    #[differentiate]
    fn all(x: &[f64]) -> f64 {
        let mut stepped = powers(x[0]);
        let mut total = stepped.next().unwrap() * stepped.nth(1).unwrap();
        for power in &mut stepped {
            total += power.sin();
        }
        total += stepped.power * powers(x[1]).zip(x).map(|(a, b)| a * b).sum::<f64>();
        let series: Series = powers(x[1]).collect();
        for term in &series {
            total = total.cos() * term;
        }
        total + series.into_iter().fold(0.0, |sum, term| sum * x[0] + term)
    }
    check!(|x| all(x), [0.7, 1.3]);
}

#[test]
fn ranges_of_floats_carry_derivatives() {
    #[derive(Tangent)]
    struct Window {
        span: RangeInclusive<f64>,
        rows: Range<usize>,
    }
    #[differentiate]
    fn width(Range { start, end }: Range<f64>) -> f64 {
        end * end - start
    }
    #[differentiate]
    fn area(window: &Window) -> f64 {
        let (rows, mut total) = (window.rows.start..window.rows.end, 0.0);
        for row in rows {
            total += width(*window.span.start()..window.span.end() * row as f64);
        }
        if window.span.contains(&total) { 0.0 } else { total * (..total).end }
    }
    check!(|x| area(&Window { span: x[0]..=x[1], rows: 1..3 }), [0.7, 1.3]);

    let slopes = gradient!(|span: Range<f64>| width(span), 0.5..2.0);
    assert_eq!((slopes.start, slopes.end), (-1.0, 4.0));
}

#[test]
fn a_point_may_hold_trait_objects() {
    #[differentiate]
    trait Layer: Send {
        fn apply(&self, x: f64) -> f64;
    }
    struct Fixed;
    #[differentiate]
    impl Layer for Fixed {
        fn apply(&self, x: f64) -> f64 {
            x.tanh()
        }
    }
    #[differentiate]
    impl Layer for Series {
        fn apply(&self, x: f64) -> f64 {
            self.terms[0] * x + self.terms[1]
        }
    }
    #[derive(Tangent)]
    struct Stack(f64, Vec<Box<dyn Layer>>);
    #[differentiate]
    impl Layer for Stack {
        fn apply(&self, x: f64) -> f64 {
            self.1.iter().fold(x * self.0, |x, layer| layer.apply(x))
        }
    }
    let stack = |x: &[f64]| {
        let series = Box::new(Series { order: 0, terms: x[2..].to_vec() });
        Stack(x[0], vec![Box::new(Stack(x[1], vec![series, Box::new(Fixed)]))])
    };
    let x = [0.7, 1.3, -0.4, 0.2];
    let (mut model, want) = (stack(&x), difference_gradient(|x| stack(x).apply(0.5), &x));
    let slopes = gradient!(|model| model.apply(0.5), &model);
    assert_within("gradient", &slopes.to_flat(), &want, 1e-7);

    let squares = slopes.to_flat().iter().map(|slope| slope * slope).sum();
    assert_close("jvp", &[jvp!(|model| model.apply(0.5), &model, &slopes).1], &[squares]);
    model.move_along(&slopes, 2.0);
    let moved = Vec::from_iter(x.iter().zip(slopes.to_flat()).map(|(x, slope)| x + 2.0 * slope));
    assert_close("moved", &model.to_flat(), &moved);
}

#[test]
fn conversions_of_a_type_parameter() {
    #[derive(Clone, Copy, Tangent)]
    struct Turns(f64);
    #[derive(Clone, Copy, Tangent)]
    struct Radians(f64);
    #[differentiate]
    impl From<Turns> for Radians {
        fn from(angle: Turns) -> Radians {
            Radians(angle.0 * std::f64::consts::TAU)
        }
    }
    #[differentiate]
    fn wave<A: Copy>(angle: A) -> f64
    where
        Radians: From<A>,
    {
        let phase: Radians = angle.into();
        phase.0.sin() * Radians::from(angle).0
    }
    #[differentiate]
    fn cosine<A: Into<Radians>>(angle: A) -> f64 {
        A::into(angle).0.cos()
    }
    check!(|x| wave(Turns(x[0])) * wave(Radians(x[1])) + cosine(Turns(x[1])), [0.1, 0.7]);
}

#[test]
fn conversions_with_elided_lifetimes_and_into_an_option() {
    #[derive(Tangent)]
    struct Ends(f64, f64);

    #[differentiate]
    impl From<&[f64]> for Ends {
        fn from(all: &[f64]) -> Self {
            Ends(all[0], all[all.len() - 1])
        }
    }

    #[differentiate]
    fn area(ends: Ends, scale: impl Into<Option<f64>>) -> f64 {
        ends.0 * ends.1 * scale.into().unwrap_or(1.0)
    }
    check!(|x| area(Ends::from(x), x[1]) + area(x.into(), None), [0.7, 1.3, -0.4]);
}

#[test]
fn index_is_handed_on_for_any_kind_of_index() {
    use std::ops::{Index, IndexMut};
    use std::slice::SliceIndex;
    #[derive(Tangent)]
    struct Signal(Vec<f64>);
    #[differentiate]
    impl<I: SliceIndex<[f64]>> Index<I> for Signal {
        type Output = I::Output;

        fn index(&self, index: I) -> &I::Output {
            self.0.index(index)
        }
    }
    #[differentiate]
    impl<I: SliceIndex<[f64]>> IndexMut<I> for Signal {
        fn index_mut(&mut self, index: I) -> &mut I::Output {
            self.0.index_mut(index)
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut signal = Signal(x.to_vec());
        signal[1] *= x[0];
        signal[1..][1] *= x[1];
        signal[1] * signal[1..][1]
    }
    check!(|x| f(x), [0.7, 1.3, 0.4]);
}

#[test]
fn own_types_extend_and_are_the_arguments_of_stds_methods() {
    #[derive(Tangent, Clone)]
    struct Growth(f64, f64);
    #[differentiate]
    impl Iterator for Growth {
        type Item = f64;

        fn next(&mut self) -> Option<f64> {
            self.1 *= self.0;
            (self.1 < 1.8).then_some(self.1)
        }
    }
    #[differentiate]
    impl Extend<f64> for Growth {
        fn extend<I: IntoIterator<Item = f64>>(&mut self, factors: I) {
            factors.into_iter().for_each(|factor| self.1 *= factor);
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut growth, mut all) = (Growth(x[1], 1.0), vec![x[0]]);
        growth.extend([x[0]]);
        all.extend(growth.clone());
        all.iter().zip(growth).map(|(a, b)| a * b).sum()
    }
    check!(|x| f(x), [0.7, 1.3]);
}
