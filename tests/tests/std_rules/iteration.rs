use crate::{drain, weigh};
use ad_runtime::prelude::*;
use std::collections::{BTreeMap, VecDeque};

#[differentiate]
fn squares<'a>(items: impl IntoIterator<Item = &'a f64>) -> f64 {
    let mut total = 0.0;
    for item in items {
        total = 0.5 * total + item * item;
    }
    total
}

cases! {
    fn generic_code_knows_each_sequence(x) {
        let boxed: Box<[f64]> = x[1..].to_vec().into_boxed_slice();
        let queue = VecDeque::from([x[3], x[0]]);
        weigh(&[
            squares(&x[2..]),
            squares(&[x[1], x[0]]),
            squares(&x.to_vec()),
            squares(&boxed),
            squares(&queue),
            squares(&Some(x[4])),
            squares(&Ok::<f64, ()>(x[5])),
            squares(x.iter().rev()),
        ])
    }

    fn items_that_are_exclusive_references(x) {
        let mut v = x.to_vec();
        let mut picked: Vec<&mut f64> = v.iter_mut().filter(|v| **v > 0.0).collect();
        picked.reverse();
        *picked.pop().unwrap() *= x[1];
        let seen = drain(picked.iter().map(|v| **v));
        picked.into_iter().zip(x).for_each(|(v, x)| *v *= x);
        seen * weigh(&v)
    }
}

#[derive(Tangent)]
struct Polynomial {
    scale: f64,
    coefficients: Vec<f64>,
}

impl<'a> IntoIterator for &'a Polynomial {
    type Item = &'a f64;
    type IntoIter = std::slice::Iter<'a, f64>;

    fn into_iter(self) -> Self::IntoIter {
        self.coefficients.iter()
    }
}

#[test]
#[should_panic = "cannot differentiate iteration over"]
fn a_borrowed_slice_iterator_is_not_taken_for_a_sequence() {
    let polynomial = Polynomial { scale: 2.0, coefficients: vec![1.0, 3.0] };
    gradient!(|polynomial| squares(polynomial), &polynomial);
}

#[differentiate]
fn fill_by_zip(x: &[f64]) -> f64 {
    let mut map = BTreeMap::from([(0, 1.0)]);
    x.iter().zip(&mut map).for_each(|(x, (_, value))| *value = *x);
    map[&0]
}

#[test]
fn writes_to_a_zipped_map_are_not_lost() {
    assert_eq!(gradient!(fill_by_zip, &[1.0][..]), [1.0]);
}

#[differentiate]
fn cycle_through(x: &[f64]) -> f64 {
    let mut queue = VecDeque::from(x.to_vec());
    let mut total = 0.0;
    for i in 0..x.len() {
        let front = queue.pop_front().unwrap();
        queue.push_back(front);
        total += front + x.iter().skip(i).next().unwrap() + x.iter().last().unwrap();
    }
    total
}

/// Quadratic work would take minutes.
#[test]
fn ends_and_skips_take_constant_time() {
    let x = vec![1.0; 40_000];
    assert_eq!(gradient!(cycle_through, &x[..])[0], 2.0);
}
