//! Results that borrow, and literals whose parts are coerced.

use ad_runtime::prelude::*;
use ad_tests::check;

const POINT: [f64; 4] = [0.7, -1.3, 0.4, 2.1];

#[derive(Tangent)]
struct Table(Vec<f64>);

#[differentiate]
impl Table {
    fn iter(&self) -> std::slice::Iter<'_, f64> {
        self.0.iter()
    }

    fn iter_mut(&mut self) -> std::slice::IterMut<'_, f64> {
        self.0.iter_mut()
    }

    fn products(&self) -> impl Iterator<Item = f64> + '_ {
        self.0.chunks(2).flat_map(|row| row.iter().map(move |value| value * row[0]))
    }

    fn either_way(&self, is_reversed: bool) -> Box<dyn Iterator<Item = f64> + '_> {
        match is_reversed {
            true => Box::new(self.0.iter().rev().copied()),
            false => Box::new(self.0.iter().map(|value| value.sin())),
        }
    }

    fn line(&self) -> impl Fn(f64) -> f64 + '_ {
        move |at| self.0[0] + self.0[1] * at
    }

    fn parabola(&self) -> Box<dyn Fn(f64) -> f64 + '_> {
        Box::new(move |at| self.0[2] * at * at)
    }
}

#[test]
fn iterators_that_borrow_the_receiver() {
    #[differentiate]
    fn total(x: &[f64]) -> f64 {
        let mut table = Table(x.to_vec());
        for value in table.iter_mut() {
            *value *= x[0];
        }
        let pairs = table.either_way(true).zip(table.either_way(false));
        table.iter().rev().zip(table.products()).map(|(a, b)| a * b).sum::<f64>()
            + pairs.map(|(a, b)| a * b).sum::<f64>()
    }
    check!(|x| total(x), POINT);
}

#[test]
fn closures_that_borrow_the_receiver() {
    #[differentiate]
    fn value(x: &[f64]) -> f64 {
        let table = Table(x.to_vec());
        table.line()(table.parabola()(x[3]))
    }
    check!(|x| value(x), POINT);
}

#[test]
fn references_in_options_and_tuples_become_slices() {
    #[differentiate]
    fn weigh(weights: Option<&[f64]>, (values, scale): (&[f64], f64)) -> f64 {
        weights.map_or(1.0, |weights| weights[1]) * values[0] * scale
    }
    #[differentiate]
    fn fill(output: Option<&mut [f64]>, value: f64) {
        if let Some(output) = output {
            output[0] *= value;
        }
    }
    #[differentiate]
    fn both(x: &[f64]) -> f64 {
        let (mut all, pair) = (x.to_vec(), [x[2], x[3]]);
        fill(Some(&mut all), x[1]);
        weigh(Some(&all), (&pair, x[0])) + weigh(Some(&pair), (&all, x[1]))
    }
    check!(|x| both(x), POINT);
}

#[test]
fn boxes_in_options_and_vectors_become_trait_objects() {
    #[differentiate]
    trait Term {
        fn value(&self) -> f64;
    }
    #[differentiate]
    impl Term for Table {
        fn value(&self) -> f64 {
            self.0[0] * self.0[1]
        }
    }
    #[derive(Tangent)]
    struct Model {
        prior: Option<Box<dyn Term>>,
        terms: Vec<Box<dyn Term>>,
    }
    #[differentiate]
    fn value(x: &[f64]) -> f64 {
        let mut model = Model { prior: None, terms: vec![Box::new(Table(x.to_vec()))] };
        model.prior = Some(Box::new(Table(x[2..].to_vec())));
        model.terms[0].value() * model.prior.unwrap().value()
    }
    check!(|x| value(x), POINT);
}

#[test]
fn iterators_whose_closures_take_references_to_generic_items() {
    #[differentiate]
    fn rises<T: Clone + PartialOrd + std::ops::Sub<Output = T>>(
        samples: &[T],
    ) -> impl Iterator<Item = T> + '_ {
        let pairs = samples.iter().zip(samples.iter().skip(1));
        pairs.filter(|(a, b)| a < b).map(move |(a, b)| b.clone() - a.clone())
    }
    ad_tests::check!(|x| rises(x).product::<f64>(), [0.7, -1.4, 0.9, 2.1]);
}

#[test]
fn the_iterator_of_a_slice_by_its_bare_name_or_in_an_adapter() {
    use std::slice::Iter;

    #[derive(Tangent)]
    struct Column(Vec<f64>);

    #[differentiate]
    impl Column {
        fn entries(&self) -> Iter<'_, f64> {
            self.0.iter()
        }

        fn values(&self) -> std::iter::Copied<std::slice::Iter<'_, f64>> {
            self.0.iter().copied()
        }
    }
    #[differentiate]
    fn value(column: &Column) -> f64 {
        column.entries().sum::<f64>() * column.values().product::<f64>()
    }
    check!(|x| value(&Column(x.to_vec())), POINT);
}
