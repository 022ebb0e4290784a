//! Programs on which the library once failed, as `tests/programs` shrank them, and their relatives.

use ad_tests::check;

const POINT: [f64; 3] = [0.5, 1.2, -0.7];

#[test]
fn a_kernel_borrows_a_sequence_mutably_and_only_reads_it() {
    check!(
        |x| {
            let (mut total, mut v): (f64, Vec<f64>) = (x[0], x.to_vec());
            for (a, b) in v[1..].iter_mut().zip(x) {
                total += *a * *a * b;
            }
            let out: &mut [f64] = &mut v;
            for i in 0..2 {
                let again: &mut [f64] = out;
                total += again[i] * again[i + 1];
            }
            for a in out {
                total += *a * *a;
            }
            total
        },
        POINT
    );
}

#[test]
fn a_kernel_consumes_a_vector() {
    check!(
        |x| {
            let (mut total, v, w): (f64, Vec<f64>, Vec<f64>) = (x[0], x.to_vec(), x.to_vec());
            for a in v {
                total += a * a;
            }
            let mut best: f64 = x[0];
            for a in w {
                best = best.max(a);
            }
            total * best
        },
        POINT
    );
}

#[test]
fn a_loop_writes_an_array_that_it_has_copied() {
    check!(
        |x| {
            let mut a = [x[0], x[1], x[2]];
            for t in a {
                a[2] *= t;
            }
            let mut total = 0.0;
            for i in 0..3 {
                let copy = a;
                a[i] *= x[0];
                total += copy[i] * x[1];
            }
            total + a[2]
        },
        POINT
    );
}
