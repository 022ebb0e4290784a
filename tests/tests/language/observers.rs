//! Code that only decides or reports, but changes a variable on the way.

use ad_runtime::prelude::*;
use ad_tests::check;

#[derive(Tangent)]
struct Best(f64);

#[differentiate]
impl Best {
    fn offer(&mut self, value: f64) -> bool {
        self.0 = self.0.max(value);
        self.0 == value
    }
}

impl Best {
    fn is_finite(&self) -> bool {
        self.0.is_finite()
    }

    fn flaw(&self) -> f64 {
        panic!("there is none")
    }
}

#[test]
fn a_logger_with_a_syntax_of_its_own() {
    macro_rules! warn {
        (target: $target:expr; $key:ident = %$value:expr, $message:expr) => {
            std::hint::black_box(($target, $value, $message))
        };
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut best = Best(0.0);
        best.offer(x[1]);
        warn!(target: "search"; finite = %best.is_finite(), "offered");
        best.0 * x[0]
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn an_assertion_under_cfg() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut best = Best(0.0);
        #[cfg(test)]
        assert!(best.offer(x[0]));
        #[cfg(not(test))]
        assert!(best.offer(x[1]));
        best.0 * x[1]
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn a_guard_may_change_what_holds_no_floats() {
    #[derive(Tangent)]
    struct Counter(usize);
    impl Counter {
        fn count(&mut self, value: f64) -> bool {
            self.0 += 1;
            value > 0.0
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut counter = Counter(0);
        match x[0] {
            y if counter.count(y) => y * x[counter.0],
            _ => 0.0,
        }
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn a_range_is_asked_of_what_changes_a_variable() {
    #[differentiate]
    fn f(x: &[f64]) -> Option<f64> {
        let mut queue = x.to_vec();
        let first = if (0.0..x[1]).contains(&queue.remove(0)) { 2.0 } else { 3.0 };
        let second = if (..=queue.remove(0)).contains(x.get(2)?) { 5.0 } else { 7.0 };
        Some(first * second * queue[0])
    }
    check!(|x| f(x).unwrap(), [0.7, 1.3, -0.4]);
}

#[test]
fn a_macro_may_read_in_any_condition() {
    macro_rules! gap {
        ($a:expr, $b:expr) => {
            ($a - $b).abs()
        };
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = x[0];
        a *= x[1];
        assert!(gap!(a, 0.0) < 10.0);
        let weight = match gap!(a, x[0]) {
            gap if gap > 0.1 => 2.0,
            _ => 3.0,
        };
        if approx::relative_eq!(a, x[1]) { a } else { weight * a * a }
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn a_macro_in_an_assertion_leaves_other_fields_alone() {
    macro_rules! count {
        ($counter:expr) => {{
            $counter += 1;
            $counter
        }};
    }
    #[derive(Tangent)]
    struct Grid {
        cells: (Vec<f64>, f64),
        step: f64,
        visits: usize,
    }
    #[differentiate]
    impl Grid {
        fn scale(&mut self) {
            for cell in self.cells.0.iter_mut() {
                assert!(approx::relative_ne!(self.step.abs(), self.cells.1));
                assert!(count!(self.visits) < 10);
                *cell *= self.step;
            }
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut grid = Grid { cells: (x.to_vec(), x[0]), step: x[1], visits: 0 };
        grid.scale();
        grid.cells.0[grid.visits - 1] * grid.cells.0[0]
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn a_message_is_evaluated_only_when_it_is_shown() {
    macro_rules! debug {
        ($($argument:expr),*) => {
            if std::hint::black_box(false) {
                println!($($argument),*);
            }
        };
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut best = Best(0.0);
        assert!(best.offer(x[0]), "{}", best.flaw());
        assert_eq!(best.0, x[0], "{}", best.flaw());
        debug_assert_ne!(best.0, x[1], "{flaw}", flaw = best.flaw());
        debug!("{}", best.flaw());
        best.0 * x[1]
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn an_assertion_evaluates_its_sides_in_order() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut stack = x.to_vec();
        assert_eq!(stack.len(), stack.pop().map_or(0, |_| 2));
        stack[0] * x[1]
    }
    check!(|x| f(x), [0.7, 1.3]);
}
