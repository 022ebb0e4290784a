//! The operators on top of Enzyme's intrinsics, and the allocator that Enzyme understands.
#![allow(dead_code, non_upper_case_globals, unsafe_op_in_unsafe_fn)]
use std::alloc::{GlobalAlloc, Layout};
use std::mem::size_of;

unsafe extern "C" {
    fn __enzyme_autodiff(function: *const (), ...);
    fn __enzyme_fwddiff(function: *const (), ...);
    safe static enzyme_const: i32;
    safe static enzyme_dup: i32;
    safe static enzyme_dupnoneed: i32;
    safe static enzyme_dupv: i32;
    safe static enzyme_dupnoneedv: i32;
    safe static enzyme_width: i32;
    fn malloc(size: usize) -> *mut u8;
    fn calloc(count: usize, size: usize) -> *mut u8;
    fn free(pointer: *mut u8);
}

macro_rules! enzyme {
    ($intrinsic:ident, $function:expr, $($argument:expr),+) => {
        unsafe { $intrinsic($function as *const (), $($argument),+) }
    };
}

fn call<X, Y, F: Fn(&X) -> Y>(f: &F, at: &X, out: &mut Y) {
    *out = f(at);
}

/// Adds the gradient to `shadow`, which has the shape of `at`.
#[inline(always)]
pub fn gradient<X, F: Fn(&X) -> f64>(f: F, at: &X, mut shadow: X) -> X {
    let (mut value, mut seed) = (0.0, 1.0);
    enzyme!(
        __enzyme_autodiff,
        call::<X, f64, F>,
        enzyme_const,
        &raw const f,
        enzyme_dup,
        at as *const X,
        &raw mut shadow,
        enzyme_dupnoneed,
        &raw mut value,
        &raw mut seed
    );
    shadow
}

fn fill<X, F: Fn(&X) -> Vec<f64>>(f: &F, at: &X, out: *mut f64) {
    for (i, y) in f(at).into_iter().enumerate() {
        unsafe { *out.add(i) = y };
    }
}

#[inline(always)]
pub fn jvp<X, F: Fn(&X) -> Vec<f64>>(f: F, at: &X, along: &X, len: usize) -> (Vec<f64>, Vec<f64>) {
    let (mut values, mut slopes) = (vec![0.0; len], vec![0.0; len]);
    enzyme!(
        __enzyme_fwddiff,
        fill::<X, F>,
        enzyme_const,
        &raw const f,
        enzyme_dup,
        at as *const X,
        along as *const X,
        enzyme_dup,
        values.as_mut_ptr(),
        slopes.as_mut_ptr()
    );
    (values, slopes)
}

/// By columns, in one pass of vector forward mode. `X` is `C` floats and `Y` is `R` floats.
#[inline(always)]
pub fn forward<const R: usize, const C: usize, X, Y, F: Fn(&X) -> Y>(
    f: F,
    at: &X,
) -> [[f64; R]; C] {
    let seeds: [[f64; C]; C] = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
    let (mut value, mut columns) = ([0.0; R], [[0.0; R]; C]);
    enzyme!(
        __enzyme_fwddiff,
        call::<X, Y, F>,
        enzyme_width,
        C,
        enzyme_const,
        &raw const f,
        enzyme_dupv,
        size_of::<X>(),
        at as *const X,
        &raw const seeds,
        enzyme_dupnoneedv,
        size_of::<Y>(),
        &raw mut value,
        &raw mut columns
    );
    columns
}

/// The same, in one pass of vector reverse mode.
#[inline(always)]
pub fn wide_reverse<const R: usize, const C: usize, X, Y, F: Fn(&X) -> Y>(
    f: F,
    at: &X,
) -> [[f64; R]; C] {
    let mut seeds: [[f64; R]; R] =
        std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
    let (mut value, mut rows) = ([0.0; R], [[0.0; C]; R]);
    enzyme!(
        __enzyme_autodiff,
        call::<X, Y, F>,
        enzyme_width,
        R,
        enzyme_const,
        &raw const f,
        enzyme_dupv,
        size_of::<X>(),
        at as *const X,
        &raw mut rows,
        enzyme_dupnoneedv,
        size_of::<Y>(),
        &raw mut value,
        &raw mut seeds
    );
    std::array::from_fn(|j| std::array::from_fn(|i| rows[i][j]))
}

/// Vector forward mode over reverse mode.
#[inline(always)]
pub fn hessian<const N: usize, F: Fn(&[f64; N]) -> f64 + Copy>(
    f: F,
    at: &[f64; N],
) -> [[f64; N]; N] {
    forward::<N, N, _, _, _>(move |x: &[f64; N]| gradient(f, x, [0.0; N]), at)
}

struct Malloc;

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

unsafe impl GlobalAlloc for Malloc {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        malloc(layout.size())
    }
    #[inline(always)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        calloc(layout.size(), 1)
    }
    #[inline(always)]
    unsafe fn dealloc(&self, pointer: *mut u8, _: Layout) {
        free(pointer)
    }
}

/// Enzyme's driver wraps a function of this shape, though nothing calls the wrapper.
#[unsafe(no_mangle)]
extern "C" fn unused(_: *mut u8, _: *mut u8, _: *mut u8, _: *mut u8, _: *mut u8, _: *mut u8) {}
