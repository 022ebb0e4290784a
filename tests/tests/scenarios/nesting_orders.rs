//! Every pairing of modes, third and fourth order, and levels that must not mix.

use ad_runtime::prelude::*;
use ad_tests::assert_close;

#[differentiate]
fn f(x: f64) -> f64 {
    let mut y = x;
    for _ in 0..3 {
        y *= x;
    }
    y + x.sin()
}

#[test]
fn second_to_fourth_order() {
    let x = 0.7_f64;
    let second = [
        derivative!(|x| derivative!(f, x), x),
        derivative!(|x| gradient!(f, x), x),
        gradient!(|x| derivative!(f, x), x),
        gradient!(|x| gradient!(f, x), x),
    ];
    assert_close("second", &second, &[12.0 * x * x - x.sin(); 4]);
    let third = gradient!(|x| derivative!(|x| gradient!(f, x), x), x);
    assert_close("third", &[third], &[24.0 * x - x.cos()]);
    let fourth = derivative!(|x| gradient!(|x| gradient!(|x| derivative!(f, x), x), x), x);
    assert_close("fourth", &[fourth], &[24.0 + x.sin()]);
}

#[test]
fn levels_do_not_mix() {
    let separate = [
        derivative!(|x: f64| x * derivative!(|y: f64| x + y, 1.0), 1.0),
        gradient!(|x: f64| x * gradient!(|y: f64| x + y, 1.0), 1.0),
    ];
    assert_close("levels", &separate, &[1.0, 1.0]);
    let captured = gradient!(|x: f64| x * derivative!(|y: f64| x * y * y, x), 3.0);
    assert_close("captured and passed", &[captured], &[54.0]);
}
