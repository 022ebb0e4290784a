//! Where no derivative flows: un-annotated code, skipped values and zeros that were asked for.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};
use std::cell::{Cell, RefCell};

struct Generator(u64);

impl Generator {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }
}

#[test]
fn a_generator_travels_with_active_values() {
    #[differentiate]
    fn path(mut price: f64, volatility: f64, generator: &mut Generator) -> f64 {
        for _ in 0..4 {
            price *= (volatility * (generator.uniform() - 0.5)).exp();
            if generator.uniform() < 0.5 {
                price += generator.uniform();
            }
        }
        price
    }
    check!(|x| path(x[0], x[1], &mut Generator(7)), [0.5, 1.2]);
}

#[test]
fn plain_functions_may_inspect_active_values() {
    fn largest(x: &[f64]) -> usize {
        (0..x.len()).max_by(|&i, &j| x[i].total_cmp(&x[j])).unwrap()
    }
    fn label(value: f64) -> String {
        format!("{value:.0}")
    }
    fn is_small(value: &f64) -> bool {
        value.to_bits() < 1.0_f64.to_bits()
    }
    check!(
        |x| x[largest(x)]
            * label(x[0] * 1e2).len() as f64
            * if is_small(&x[0]) { x[0] } else { 1.0 },
        [0.5, 1.2]
    );
}

#[test]
fn a_configuration_without_a_tangent() {
    struct Settings {
        weights: Vec<f64>,
        transform: fn(f64) -> f64,
        calls: Cell<usize>,
        log: RefCell<Vec<String>>,
    }
    #[differentiate]
    fn score(x: &[f64], settings: &Settings) -> f64 {
        settings.calls.set(settings.calls.get() + 1);
        settings.log.borrow_mut().push(format!("{x:?}"));
        (0..x.len()).map(|i| x[i] * x[i] * (settings.transform)(settings.weights[i])).sum()
    }
    let settings = Settings {
        weights: vec![1.0, 4.0],
        transform: f64::sqrt,
        calls: Cell::new(0),
        log: RefCell::default(),
    };
    let gradient = gradient!(|x| score(x, &settings), &[3.0, 5.0][..]);
    assert_close("gradient", &gradient, &[6.0, 20.0]);
    assert_eq!((settings.calls.get(), settings.log.borrow().len()), (1, 1));
}

#[test]
fn a_skipped_field_forgets_what_was_written() {
    #[derive(Clone, Tangent)]
    struct Cached {
        value: f64,
        #[tangent(skip)]
        last: f64,
    }
    #[differentiate]
    fn used(x: f64) -> f64 {
        let mut cached = Cached { value: x, last: x };
        let first = cached.last;
        cached.last += x;
        let Cached { value, last } = cached.clone();
        value * last * first
    }
    assert_close("slopes", &[gradient!(used, 3.0), derivative!(used, 3.0)], &[18.0, 18.0]);
}

#[test]
fn a_skipped_parameter_is_a_constant() {
    fn plain(scale: f64) -> f64 {
        scale * scale
    }
    #[differentiate]
    fn scaled(x: f64, #[tangent(skip)] scale: f64) -> f64 {
        x * plain(scale)
    }
    let slopes = [gradient!(|x| scaled(x, x), 3.0), derivative!(|x| scaled(x, x), 3.0)];
    assert_close("slopes", &slopes, &[9.0, 9.0]);
}

#[test]
fn a_constant_function_overwrites_a_buffer() {
    #[differentiate(constant)]
    fn refill(buffer: &mut [f64]) {
        buffer.fill(2.0);
    }
    check!(
        |x| {
            let mut buffer = x.to_vec();
            let before = buffer[0] * buffer[1];
            refill(&mut buffer);
            before * buffer[0]
        },
        [0.5, 1.2]
    );
}

#[test]
fn stop_gradient_on_containers() {
    #[differentiate]
    fn stopped(x: &[f64]) -> f64 {
        let (view, mut owned) = (stop_gradient(x), stop_gradient(x.to_vec()));
        owned[0] *= x[1];
        view[0] * x[0] + owned[0] + owned[1]
    }
    let x = [3.0, 5.0];
    assert_close("gradient", &gradient!(stopped, &x[..]), &[3.0, 3.0]);
    assert_close("jvp", &[jvp!(stopped, &x[..], &vec![1.0, 10.0]).1], &[33.0]);
    assert_close("hvp", &hvp!(stopped, &x[..], &vec![1.0, 10.0]), &[0.0, 0.0]);
}

#[test]
fn stop_gradient_holds_at_every_level() {
    let slope = gradient!(|x: f64| derivative!(|y: f64| y * y * stop_gradient(x * y), x), 3.0);
    assert_close("slope", &[slope], &[18.0]);
}

#[test]
fn stop_gradient_by_any_path() {
    #[differentiate]
    fn qualified(x: f64) -> f64 {
        x * ad_runtime::stop_gradient::<f64>(x)
    }
    #[differentiate]
    fn imported(x: f64) -> f64 {
        use ad_runtime as ad;
        x * ad::stop_gradient(x)
    }
    assert_close("slopes", &[gradient!(qualified, 3.0), gradient!(imported, 3.0)], &[3.0, 3.0]);
}

#[test]
fn one_mode_only() {
    #[differentiate(forward)]
    fn ahead(x: f64) -> f64 {
        x.powi(3)
    }
    #[differentiate(reverse)]
    fn back(x: f64) -> f64 {
        x.powi(3)
    }
    let second = derivative!(|x| derivative!(ahead, x), 2.0);
    assert_close("slopes", &[derivative!(ahead, 2.0), gradient!(back, 2.0), second], &[12.0; 3]);
}

#[test]
fn data_zipped_with_parameters_stays_constant() {
    fn weight(count: f64) -> f64 {
        count.sqrt()
    }
    let counts = [4.0, 9.0];
    check!(
        |x| x.iter().zip(&counts).map(|(x, &count)| x * x * weight(count)).sum::<f64>(),
        [0.5, 1.2]
    );
}

#[test]
fn a_condition_on_a_range_of_floats() {
    check!(|x| if (x[0]..x[1]).contains(&1.0) { x[0] * x[1] } else { x[1] }, [0.5, 1.2]);
}

#[test]
fn a_length_from_plain_code_stays_constant_in_a_loop() {
    fn width(of: &[f64]) -> usize {
        of.len()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (len, mut total) = (width(x), 0.0);
        for index in 0..x.len() {
            let mut row = nalgebra::RowDVector::<f64>::zeros(len);
            row[index] = x[index] * x[0];
            total += row.norm();
        }
        total
    }
    check!(|x| f(x), [0.7, -1.3, 0.4]);
}

#[test]
fn a_generator_stays_constant_beside_active_values_in_a_loop() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut random, mut draws, mut level) = (fastrand::Rng::with_seed(1), Vec::new(), x[0]);
        for value in x {
            draws.push((random.u8(..4), random.f64(), *value));
            level *= (2.0 + value).max(random.f64());
        }
        level * draws[1].1 * draws[1].2
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn the_items_of_a_constant_stay_constant_in_a_closure_that_is_active() {
    fn plain(t: f64) -> f64 {
        t * t
    }
    #[differentiate]
    fn f(x: f64) -> f64 {
        let times = nalgebra::vector![1.0, 2.0];
        let mut later = times.iter().map(|&t| plain(t) * x);
        times.map(|t| plain(t) * x).sum()
            + later.next().unwrap()
            + Some(3.0).map(|t| plain(t) * x).unwrap()
    }
    assert_eq!(gradient!(f, 0.7), 15.0);
}

#[test]
fn a_literal_that_a_field_shifts_takes_its_type_from_later_code() {
    #[derive(Tangent)]
    struct Level {
        gain: f64,
        bits: u32,
    }
    #[differentiate]
    fn f(level: &Level) -> f64 {
        let steps = 1 << (level.bits + 32);
        let mask: u64 = !(1 << level.bits) & 7;
        level.gain * (steps + mask) as f64
    }
    let slope = gradient!(|level: &Level| f(level), &Level { gain: 0.5, bits: 1 });
    assert_eq!(slope.gain, 2.0_f64.powi(33) + 5.0);
}
