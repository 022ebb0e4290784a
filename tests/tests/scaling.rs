//! The cost of a derivative stays in proportion to the cost of the function.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, check};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    // One count a thread, since tests run side by side.
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn bytes_allocated(action: impl FnOnce()) -> usize {
    let before = ALLOCATED.get();
    action();
    ALLOCATED.get() - before
}

fn with_stack<T: Send>(bytes: usize, action: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(bytes);
    std::thread::scope(|scope| builder.spawn_scoped(scope, action).unwrap().join().unwrap())
}

/// Eight times the size may take sixteen times the memory, as buffers grow by doubling.
#[track_caller]
fn assert_linear_memory(run: impl Fn(usize) + Sync) {
    // A new thread has no tape to reuse.
    let [small, large] = [1_000, 8_000].map(|n| with_stack(1 << 20, || bytes_allocated(|| run(n))));
    assert!(large <= 16 * small, "{small} bytes grew to {large}");
}

#[test]
fn accessors_do_not_copy_their_buffer() {
    #[derive(Tangent)]
    struct Rod(Vec<f64>);
    #[differentiate]
    impl Rod {
        fn at(&self, i: usize) -> f64 {
            self.0[i]
        }
        fn pass_on(&mut self, i: usize, share: f64) {
            self.0[i + 1] = self.at(i) * share;
        }
    }
    #[differentiate]
    fn far_end(share: f64, n: usize) -> f64 {
        let mut rod = Rod(vec![1.0; n + 1]);
        (0..n).for_each(|i| rod.pass_on(i, share));
        rod.at(n)
    }
    assert_linear_memory(|n| {
        let slopes = [gradient!(|s| far_end(s, n), 1.0), derivative!(|s| far_end(s, n), 1.0)];
        assert_close("slopes", &slopes, &[n as f64; 2]);
    });
}

#[test]
fn a_short_loop_does_not_copy_a_long_buffer() {
    #[differentiate]
    fn recent(history: &[f64]) -> f64 {
        let mut product = 1.0;
        for back in 1..3 {
            product *= history[history.len() - back];
        }
        product.sqrt()
    }
    #[differentiate]
    fn settle(start: f64, n: usize) -> f64 {
        let mut history = vec![start; 2];
        for _ in 0..n {
            history.push(recent(&history));
        }
        history[n]
    }
    assert_linear_memory(|n| assert_close("slope", &[gradient!(|s| settle(s, n), 2.0)], &[1.0]));
}

#[test]
fn a_moved_buffer_is_not_copied() {
    #[differentiate]
    fn extended(mut path: Vec<f64>, step: f64) -> Vec<f64> {
        path.push(path[path.len() - 1] + step);
        path
    }
    assert_linear_memory(|n| {
        let slope = gradient!(|s| (0..n).fold(vec![0.0], |path, _| extended(path, s))[n], 2.0);
        assert_close("slope", &[slope], &[n as f64]);
    });
}

#[test]
fn a_warm_gradient_into_does_not_allocate() {
    #[derive(Tangent)]
    struct Neuron {
        weights: Vec<f64>,
        bias: f64,
    }
    #[differentiate]
    fn activation(neuron: &Neuron, input: &[f64]) -> f64 {
        neuron.weights.iter().zip(input).fold(neuron.bias, |sum, (w, x)| sum + w * x).tanh()
    }
    let (neuron, input) = (Neuron { weights: vec![0.0; 5_000], bias: 0.0 }, vec![2.0; 5_000]);
    let mut gradient = neuron.zero_tangent();
    let bytes = [(); 5].map(|()| {
        bytes_allocated(|| {
            gradient_into!(|neuron| activation(neuron, &input), &neuron, &mut gradient);
        })
    });
    assert_eq!(bytes[2..], [0; 3]);
    assert_eq!((gradient.weights, gradient.bias), (input, 1.0));
}

#[test]
fn deep_recursion_fits_the_main_threads_stack_and_runs_once() {
    #[differentiate]
    fn horner(x: f64, degree: u32, calls: &mut u32) -> f64 {
        *calls += 1;
        if degree == 0 { 1.0 } else { 1.0 + x * horner(x, degree - 1, calls) }
    }
    let mut calls = 0;
    let slope = with_stack(8 << 20, || gradient!(|x| horner(x, 2_000, &mut calls), 0.5));
    assert_close("slope of 1 / (1 - x)", &[slope], &[4.0]);
    assert_eq!(calls, 2_001);
}

#[test]
fn recursion_is_not_bounded_by_the_stack() {
    const DEPTH: u32 = 100_000;
    #[differentiate]
    fn even(x: f64, steps: u32) -> f64 {
        if steps == 0 { x } else { x + odd(x, steps - 1) }
    }
    #[differentiate]
    fn odd(x: f64, steps: u32) -> f64 {
        x * x + even(x, steps - 1)
    }
    #[derive(Tangent)]
    struct Loan(f64);
    #[differentiate]
    impl Loan {
        fn paid(&self, months: u32) -> f64 {
            if months == 0 { 0.0 } else { self.0 + self.paid(months - 1) }
        }
    }
    let slopes = with_stack(1 << 20, || {
        [
            gradient!(|x| even(x, DEPTH), 1.0),
            derivative!(|x| even(x, DEPTH), 1.0),
            hvp!(|x| even(x, DEPTH), 1.0, &1.0),
            gradient!(|loan: &Loan| loan.paid(DEPTH), &Loan(2.0)).0,
        ]
    });
    assert_close("slopes", &slopes, &[150_001.0, 150_001.0, 100_000.0, 100_000.0]);
}

#[test]
fn a_panic_leaves_a_deep_recursion() {
    #[differentiate]
    fn descend(x: f64, depth: u32) -> f64 {
        assert!(depth > 0 || x > 0.0, "the bottom");
        if depth == 0 { x } else { descend(x, depth - 1) + x }
    }
    let slope = |x| std::panic::catch_unwind(|| gradient!(|x| descend(x, 100_000), x));
    let [failed, later] = with_stack(1 << 20, || [slope(-1.0), slope(1.0)]);
    assert_eq!(failed.unwrap_err().downcast_ref::<&str>(), Some(&"the bottom"));
    assert_eq!(later.unwrap(), 100_001.0);
}

#[test]
fn a_point_may_be_deeper_than_the_stack() {
    #[derive(Tangent)]
    struct Chain {
        length: f64,
        next: Option<Box<Chain>>,
    }
    #[differentiate]
    fn energy(chain: &Chain) -> f64 {
        chain.length * chain.length + chain.next.as_ref().map_or(0.0, |next| energy(next))
    }
    let slopes = with_stack(1 << 20, || {
        let link = |next, _| Some(Box::new(Chain { length: 1.5, next }));
        let chain = (0..100_000).fold(None, link).unwrap();
        let slopes = gradient!(energy, &*chain);
        let flat = slopes.to_flat();
        // The compiler's own `drop` of either would need more stack.
        std::mem::forget((chain, slopes));
        flat
    });
    assert_eq!(slopes, vec![3.0; 100_000]);
}

#[test]
fn a_long_loop_fits_a_small_stack() {
    #[differentiate]
    fn grow(rate: f64) -> f64 {
        let (mut amount, mut turns) = (1.0, 0);
        while turns < 200_000 {
            amount *= (rate / 200_000.0).exp();
            turns += 1;
        }
        amount
    }
    let slopes = with_stack(256 << 10, || [gradient!(grow, 0.5), hvp!(grow, 0.5, &1.0)]);
    assert_within("slopes", &slopes, &[0.5_f64.exp(); 2], 1e-9);
}

#[test]
fn a_long_function_builds_within_the_recursion_limit() {
    macro_rules! doubling {
        ($x:ident: $($statement:tt)*) => {
            #[differentiate]
            fn iterated(mut $x: f64) -> f64 {
                $($statement)*
                $x
            }
        };
        (twice $($more:ident)*: $($statement:tt)*) => {
            doubling!($($more)*: $($statement)* $($statement)*);
        };
    }
    doubling!(twice twice twice twice twice twice twice twice x: x /= 1.0 + x;);
    // 256 steps give x / (1 + 256 x).
    assert_close("slope", &[gradient!(iterated, 1.0 / 256.0)], &[0.25]);
}

/// Its backward sweep is cut into segments, between which come loops, branches and exits.
#[test]
fn a_long_function_with_control_flow() {
    macro_rules! doubling {
        ($x:ident $s:ident: [$($term:tt)*] $($statement:tt)*) => {
            #[differentiate]
            fn winding($x: &[f64]) -> f64 {
                let mut $s = [0.01 * ($x[0] $($term)*), $x[1]];
                $($statement)*
                $s[0] * $s[1]
            }
        };
        (twice $($more:ident)*: [$($term:tt)*] $($statement:tt)*) => {
            doubling!($($more)*: [$($term)* $($term)*] $($statement)* $($statement)*);
        };
    }
    doubling!(twice twice twice x s: [+ x[0] * x[1] - x[2] * x[1].sin() + x[1] * x[1] * x[2]]
        let scale = (s[0] * x[2] + s[1]).cos();
        for factor in &x[..3] {
            s[0] = (s[0] * scale + factor * s[1]).sin();
            if s[0] > 0.3 {
                continue;
            }
            let bend = |y: f64| y * scale + factor;
            s[1] = 0.5 * bend(s[1] * s[0]) + scale * scale;
        }
        if s[1] > 1.1 {
            return s[0] * scale * x[0] * x[1];
        }
    );
    check!(|x| winding(x), [0.3, -0.4, 0.7], [0.9, 0.2, -0.5], [-0.6, 0.8, 0.1]);
}

#[test]
fn a_warm_small_root_does_not_allocate() {
    #[differentiate]
    fn side(area: f64) -> f64 {
        implicit!(|x: [f64; 2]| [x[0] * x[1] - area, x[1] - x[0]], [area.sqrt(); 2])[1]
    }
    let both = || assert_eq!([gradient!(side, 4.0), derivative!(side, 4.0)], [0.25; 2]);
    assert_eq!([(); 5].map(|()| bytes_allocated(both))[2..], [0; 3]);
}
