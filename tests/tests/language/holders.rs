//! Structs that hold a `&mut` to a variable which starts as a constant, and write it when they are consumed.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::ops::{Neg, Shl};

#[derive(Tangent)]
struct Cursor<'a> {
    total: &'a mut f64,
    step: f64,
}

#[differentiate]
impl Cursor<'_> {
    fn dot(self, factor: f64) -> bool {
        *self.total *= factor;
        true
    }
}

#[differentiate]
impl Shl<f64> for Cursor<'_> {
    type Output = Self;

    fn shl(self, factor: f64) -> Self {
        *self.total = *self.total * factor + self.step;
        self
    }
}

#[differentiate]
impl Neg for Cursor<'_> {
    type Output = f64;

    fn neg(self) -> f64 {
        *self.total -= self.step;
        0.0
    }
}

#[differentiate]
impl Iterator for Cursor<'_> {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        *self.total += self.step;
        (*self.total < 2.0).then_some(())
    }
}

#[test]
fn by_a_reader_an_operator_or_a_loop() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut a, mut b, mut c, mut d) = (1.0, 1.0, 1.0, 1.0);
        let cursor = Cursor { total: &mut a, step: 0.0 };
        let first = if cursor.dot(x[0]) { a } else { 0.0 };
        let _ = Cursor { total: &mut b, step: 0.0 } << 2.0 << x[1];
        let _ = -Cursor { total: &mut c, step: x[0] };
        for () in (Cursor { total: &mut d, step: x[0] }) {}
        first * b * c * d
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn a_result_that_holds_none_leaves_its_maker_constant() {
    #[derive(Tangent, Clone, Copy)]
    struct Level(f64);
    #[differentiate]
    impl Level {
        fn raised(&mut self) -> Level {
            self.0 += 1.0;
            *self
        }

        fn dot(self, factor: f64) -> f64 {
            self.0 * factor
        }
    }
    fn plain(level: Level) -> f64 {
        level.0
    }
    #[differentiate]
    fn f(x: f64) -> f64 {
        let mut level = Level(1.0);
        let raised = level.raised();
        raised.dot(x) * plain(level)
    }
    assert_eq!(gradient!(f, 0.7), 4.0);
}
