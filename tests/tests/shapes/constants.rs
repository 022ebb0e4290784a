//! One derivative serves every choice of constant arguments.

use crate::records::Pair;
use ad_runtime::prelude::*;

/// Sums a function of three floats over each choice of the arguments that vary.
macro_rules! each_choice {
    ($(fn $name:ident($a:ident, $b:ident, $c:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate]
            fn case($a: f64, $b: f64, $c: f64) -> f64 {
                $($body)*
            }
            ad_tests::check!(
                |x| case(x[0], 0.4, 1.3) + case(0.8, x[1], 1.3) + case(0.8, 0.4, x[2]) + case(x[3], x[4], x[5]),
                crate::POINT
            );
        }
    )*};
}

#[differentiate]
fn accumulate(total: &mut f64, term: f64) {
    *total = *total * 0.5 + term;
}

#[differentiate]
fn apply(function: impl Fn(f64) -> f64, x: f64) -> f64 {
    function(x)
}

#[derive(Tangent)]
struct Writer<'a> {
    target: &'a mut Pair,
    gain: f64,
}

#[differentiate]
impl<'a> Writer<'a> {
    fn new(target: &'a mut Pair, gain: f64) -> Self {
        Writer { target, gain }
    }

    fn write(self, value: f64) {
        self.target.b = self.target.a * self.gain * value;
    }
}

each_choice! {
    fn writes_through_borrows(a, b, c) {
        let (mut total, mut pair) = (a, Pair { a: 2.0, b: 3.0 });
        let (lent, field) = (&mut total, &mut pair.a);
        accumulate(lent, b);
        accumulate(field, b);
        let writer = Writer::new(&mut pair, a);
        writer.write(c);
        total * pair.b
    }

    fn collections(a, b, c) {
        let (mut values, mut others) = (vec![a, 1.0], vec![2.0; 2]);
        for (other, value) in others.iter_mut().zip(&values) {
            *other *= value * b;
        }
        std::mem::swap(&mut values, &mut others);
        let mut rows = Vec::new();
        rows.push(&mut others);
        rows[0].push(c);
        values.extend([1.0, 2.0].iter().map(|weight| weight * others[2]));
        values.iter().product::<f64>() + others.pop().unwrap_or(b)
    }

    fn closures(a, b, c) {
        let mut trace = 1.0;
        let (scaled, mut record) = (|x: f64| x * a, |x: f64| trace *= x);
        record(b);
        apply(scaled, c) * apply(|x| x * x, b) + apply(move |x| x * c, 2.0) * trace
    }

    fn branches_and_loops(a, b, c) {
        let (mut first, mut second, mut third) = (1.0, 2.0, a);
        for turn in 0..5 {
            first = if turn % 2 == 0 { first * second } else { b };
            second = third;
            third = third.sin();
        }
        let chosen = loop {
            match Some(c) {
                Some(value) if value > 1.0 => break value * first,
                _ => break 4.0,
            }
        };
        first + chosen + derivative!(|x| x * x * b, c)
    }
}
