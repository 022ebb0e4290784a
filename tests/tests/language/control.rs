//! Branches, loops and early exits.

use ad_runtime::prelude::*;
use ad_tests::check;

#[test]
fn guards_choose_among_arms() {
    #[differentiate]
    fn huber(residual: f64, width: f64) -> f64 {
        match residual.abs() {
            size if size <= width => 0.5 * size * size,
            size if size > 10.0 * width => width * size.ln(),
            size => width * (size - 0.5 * width),
        }
    }
    check!(|x| huber(x[0], x[1]), [0.3, 0.8], [-2.0, 0.8], [9.0, 0.5]);
}

#[test]
fn let_chains_and_let_else() {
    #[differentiate]
    fn spread(x: &[f64]) -> f64 {
        let [first, .., last] = x else { return x[0].exp() };
        if let Some(middle) = x.get(2)
            && let gap = middle - first
            && gap > 0.0
        {
            gap * last
        } else if let Some(&second) = x.get(1)
            && second < 0.0
        {
            second * second * first
        } else {
            first / last
        }
    }
    check!(|x| spread(x), [0.4], [0.4, 1.5], [0.4, -1.5], [0.4, 1.0, 2.0, 3.0], [3.0, 1.0, 2.0]);
}

#[test]
fn labels_leave_several_loops() {
    #[differentiate]
    fn first_contact(x: &[f64]) -> f64 {
        let mut work = 1.0;
        let overlap = 'search: {
            'rows: for i in 0..x.len() {
                for j in 0..x.len() {
                    if j >= i {
                        work *= x[i].cos();
                        continue 'rows;
                    }
                    let gap = (x[i] - x[j]).abs();
                    if gap < 0.2 {
                        break 'search 0.2 - gap;
                    }
                    if gap > 5.0 {
                        break 'rows;
                    }
                    work += gap;
                }
                work = 0.0;
            }
            work.sin()
        };
        overlap * work
    }
    check!(|x| first_contact(x), [0.1, 0.9, 1.0], [0.1, 0.9, 2.0], [0.1, 0.9, 7.0, 1.0]);
}

#[test]
fn a_loop_breaks_with_its_value() {
    #[differentiate]
    fn eccentric_anomaly(mean: f64, eccentricity: f64) -> f64 {
        let mut anomaly = mean;
        loop {
            let step = (anomaly - eccentricity * anomaly.sin() - mean)
                / (1.0 - eccentricity * anomaly.cos());
            anomaly -= step;
            if step.abs() < 1e-14 {
                break anomaly;
            }
        }
    }
    check!(|x| eccentric_anomaly(x[0], x[1]), [1.1, 0.3]);
}

#[test]
fn conditions_that_write() {
    #[differentiate]
    fn halve(value: &mut f64, by: f64) -> bool {
        *value *= by;
        *value > 0.1
    }
    #[differentiate]
    fn backtrack(x: &[f64]) -> f64 {
        let (mut step, mut total) = (x[0], 0.0);
        while halve(&mut step, x[1]) {
            total += step;
        }
        if step > 1.0 && halve(&mut total, x[0]) || halve(&mut step, x[0]) {
            total *= 2.0;
        }
        while {
            total = total.sqrt();
            total > 1.2
        } {}
        total * step
    }
    check!(|x| backtrack(x), [3.0, 0.6], [1.1, 0.3]);
}

#[test]
fn while_let_drains_a_stack() {
    #[differentiate]
    fn integrate(rate: f64, end: f64) -> f64 {
        let (mut pending, mut area) = (vec![(0.0, end, 0)], 0.0);
        while let Some((from, to, depth)) = pending.pop() {
            let middle = 0.5 * (from + to);
            if depth == 3 {
                area += (to - from) * (rate * middle).exp();
                continue;
            }
            pending.push((from, middle, depth + 1));
            pending.push((middle, to, depth + 1));
        }
        area
    }
    check!(|x| integrate(x[0], x[1]), [0.7, 1.3]);
}

#[test]
fn question_mark_keeps_earlier_writes() {
    #[derive(Debug)]
    struct Negative;
    #[differentiate]
    fn root(x: f64) -> Result<f64, Negative> {
        if x < 0.0 { Err(Negative) } else { Ok(x.sqrt()) }
    }
    #[differentiate]
    fn accumulate(total: &mut f64, x: &[f64]) -> Result<(), Negative> {
        for &value in x {
            *total *= value;
            *total += root(value)?;
        }
        Ok(())
    }
    #[differentiate]
    fn total(x: &[f64]) -> f64 {
        let mut total = 1.0;
        match accumulate(&mut total, x) {
            Ok(()) => total,
            Err(Negative) => total * total,
        }
    }
    check!(|x| total(x), [0.5, 2.0, 1.5], [0.5, -2.0, 1.5]);
}

#[test]
fn question_mark_converts_errors() {
    #[differentiate]
    fn scaled(x: &[f64], factor: &str) -> Result<f64, Box<dyn std::error::Error>> {
        let factor: f64 = factor.parse()?;
        let last = x.last().ok_or("no samples")?;
        if *last < 0.0 {
            return Err(format!("{last} is negative").into());
        }
        Ok(factor * last * x[0])
    }
    check!(|x| scaled(x, "2.5").unwrap_or(x[0]), [0.5, 2.0], [0.5, -2.0]);
    check!(|x| scaled(x, "two").unwrap_or(x[0].sin()), [0.5, 2.0]);
}

#[test]
fn jumps_in_the_middle_of_an_expression() {
    #[differentiate]
    fn odd(x: &[f64]) -> f64 {
        let mut total = x[0];
        for &value in x {
            total = total.sin() * value
                + if value < 0.0 { continue } else { value.sqrt() }
                + total * if value > 5.0 { return total * value } else { 2.0 };
        }
        total
    }
    check!(|x| odd(x), [0.5, -1.0, 2.0], [0.5, 6.0, 2.0]);
}

#[test]
fn variables_initialised_late() {
    #[differentiate]
    fn ordered(a: f64, b: f64) -> f64 {
        let (low, high);
        let mut scale;
        if a < b {
            (low, high) = (a, b);
            scale = 1.0;
        } else {
            low = b;
            high = a;
            scale = a * b;
        }
        scale += low;
        scale * high.exp()
    }
    check!(|x| ordered(x[0], x[1]), [0.5, 2.0], [1.5, 0.2]);
}

#[test]
fn matches_on_integers_strings_and_pairs() {
    #[differentiate]
    fn kernel(name: &str, order: u8, r: f64) -> f64 {
        const LINEAR: u8 = 1;
        match (name, order) {
            ("gauss" | "normal", _) => (-r * r).exp(),
            (_, 0) => 1.0,
            (_, LINEAR) => r,
            ("power", n @ 2..=4) => r.powi(n.into()),
            _ => unreachable!("no kernel {name} at {r}"),
        }
    }
    check!(
        |x| kernel("normal", 0, x[0]) * kernel("power", 3, x[1])
            + kernel("", 0, x[0]) * kernel("", 1, x[1]),
        [0.5, 1.2]
    );
}

#[test]
fn local_items_and_reading_macros() {
    #[differentiate]
    fn pendulum(angle: f64, length: f64) -> f64 {
        use std::f64::consts::TAU;
        use std::fmt::Write;
        const GRAVITY: f64 = 9.81;
        type Seconds = f64;
        fn terms() -> i32 {
            2
        }
        assert!(length > 0.0, "a length of {length}");
        debug_assert_ne!(angle, length);
        let period: Seconds = TAU * (length / GRAVITY).sqrt();
        let mut log = String::new();
        writeln!(log, "{period:.3} {}", angle * 2.0).unwrap();
        if matches!(angle, a if a > 0.1) {
            period * (1.0 + angle.powi(terms()) / 16.0)
        } else {
            period
        }
    }
    check!(|x| pendulum(x[0], x[1]), [0.5, 1.2], [0.05, 1.2]);
}

#[test]
fn mutual_recursion_with_a_shared_buffer() {
    #[differentiate]
    fn smooth(u: &mut [f64], weight: f64) {
        if u.len() > 1 {
            u[0] += weight * u[1] * u[0];
            restrict(u, weight * u[0]);
        }
    }
    #[differentiate]
    fn restrict(u: &mut [f64], weight: f64) {
        let (head, tail) = u.split_at_mut(1);
        smooth(tail, weight.sin());
        head[0] *= tail[0];
    }
    check!(
        |x| {
            let mut u = x.to_vec();
            smooth(&mut u, x[1]);
            u[0] + u[2]
        },
        [0.5, 1.2, -0.7, 0.9]
    );
}

#[test]
fn the_else_of_a_let_ends_in_a_statement() {
    #[differentiate]
    fn third(x: &[f64]) -> Option<f64> {
        let Some(value) = x.get(2) else {
            return Some(x[0] * x[1]);
        };
        Some(value * value)
    }
    check!(|x| third(x).unwrap(), [0.3, 0.8], [0.3, 0.8, 1.5]);
}

#[test]
fn the_last_statement_is_a_return() {
    #[differentiate]
    fn pair(x: &[f64]) -> Option<[f64; 2]> {
        x.first().map(|first| [first * x[1], x[1]])
    }
    #[differentiate]
    #[expect(clippy::needless_return, reason = "it is what is tested")]
    fn checked(x: &[f64]) -> Option<[f64; 2]> {
        return pair(x);
    }
    check!(|x| checked(x).unwrap()[0], [0.3, 0.8]);
}
