//! The procedural macros of `ad-runtime`. Depend on that crate instead.
#![warn(missing_docs)]

mod analysis;
mod check;
mod configurations;
mod derive;
mod doubts;
mod emit;
mod fragments;
mod items;
mod kind;
mod libraries;
mod limits;
mod lower;
mod names;
mod operator;
mod optimisations;
mod outermost;
mod questions;
#[cfg(test)]
mod robustness;
mod rules;
mod sharing;
mod solvers;
mod tokens;
mod tree;
mod vocabulary;

use operator::Operator;
use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;

/// Gives a function, a method, an `impl` block, a trait or an inline module its derivatives.
/// On a `macro_rules!`, it lets derivatives flow through that macro.
///
/// The item behaves as written. Code that a derivative cannot flow through is a compile error.
///
/// ```
/// # use ad_runtime::prelude::*;
/// #[differentiate]
/// fn spring(length: f64, #[tangent(skip)] rest: f64) -> f64 {
///     0.5 * (length - rest).powi(2)
/// }
///
/// assert_eq!(gradient!(|length| spring(length, 1.0), 3.0), 2.0);
/// ```
///
/// `#[tangent(skip)]` on a parameter makes that argument a constant.
///
/// | option | meaning |
/// | --- | --- |
/// | `forward`, `reverse` | only that version |
/// | `constant` | the body is left alone, and its result is a constant |
/// | `jvp = rule`, `vjp = rule` | the body is left alone, and these functions are its derivatives |
/// | `save = function` | derivatives call that function instead, and the rules see what it saved |
/// | `checkpoint` | the backward sweep runs the function again, instead of keeping its tape |
/// | `streaming` | each `items.map(term).sum()` keeps the tape of a few terms at a time |
/// | `dyn` | on a trait with supertraits of your own: it can be `dyn`, so such a field has a `Tangent` |
/// | `print` | the compiler prints the derivative as formatted Rust; it needs the feature `print` |
///
/// A `jvp` rule takes the arguments and their tangents, and gives the result's. A `vjp` rule takes
/// the arguments and the result's cotangent, and gives theirs. One of the two is enough.
///
/// ```
/// # use ad_runtime::prelude::*;
/// #[differentiate(jvp = cube_jvp)]
/// fn cube(x: f64) -> f64 {
///     x * x * x
/// }
///
/// fn cube_jvp(x: f64, dx: &f64) -> f64 {
///     3.0 * x * x * dx
/// }
///
/// assert_eq!(gradient!(cube, 2.0), 12.0);
/// ```
#[proc_macro_attribute]
pub fn differentiate(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = Tokens::from(item);
    let expansion = guarded(&item, |item| Ok(items::expand(options.into(), item)));
    expansion
        .unwrap_or_else(|error| error.into_compile_error().into_iter().chain(item).collect())
        .into()
}

/// Implements `Tangent`, and declares `NameTangent` with a field for each of this type's.
///
/// It goes on structs and enums. `#[tangent(skip)]` on a field makes it a constant.
/// `#[tangent(self)]` on the type makes it its own tangent.
///
/// ```
/// # use ad_runtime::prelude::*;
/// #[derive(Tangent)]
/// struct Ball {
///     speed: f64,
///     #[tangent(skip)]
///     mass: f64,
/// }
///
/// let ball = Ball { speed: 3.0, mass: 2.0 };
/// let slopes: BallTangent = gradient!(|ball| 0.5 * ball.mass * ball.speed.powi(2), &ball);
/// assert_eq!(slopes.speed, 6.0);
/// assert_eq!(slopes.to_flat(), [6.0]);
/// ```
#[proc_macro_derive(Tangent, attributes(tangent))]
pub fn derive_tangent(input: TokenStream) -> TokenStream {
    let input = Tokens::from(input);
    let expansion = limits::within(&input, || derive::expand(input.clone()));
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Several errors need a block to stand as one expression.
fn guarded(
    input: &Tokens,
    expand: impl FnOnce(Tokens) -> syn::Result<Tokens>,
) -> syn::Result<Tokens> {
    limits::within(input, || expand(fragments::parenthesise(input.clone())))?
}

fn expression(
    arguments: TokenStream,
    expand: impl FnOnce(Tokens) -> syn::Result<Tokens>,
) -> TokenStream {
    let errors = |error: syn::Error| {
        let errors = error.into_compile_error();
        quote::quote!({ #errors })
    };
    guarded(&arguments.into(), expand).unwrap_or_else(errors).into()
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident: $operator:ident),*) => {$(
        $(#[$doc])*
        #[proc_macro]
        pub fn $name(arguments: TokenStream) -> TokenStream {
            expression(arguments, |arguments| outermost::expand(Operator::$operator, arguments))
        }
    )*};
}

operators! {
    /// `gradient!(|x| body, at)` is the gradient of a float, by reverse mode.
    ///
    /// As in every operator, `at` is bound as `let x = at;` would bind it, several inputs are a
    /// tuple, a path may stand for the closure, and what the body captures is a constant. If the
    /// body gives an `Option` or a `Result` of a float, the gradient comes in the same wrapper.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let scale = 3.0;
    /// let slopes = gradient!(|(a, b): (f64, f64)| scale * a * b, (2.0, 5.0));
    /// assert_eq!(slopes, (15.0, 6.0));
    /// ```
    gradient: Gradient,
    /// `value_and_gradient!(|x| body, at)` is the body's value and its gradient.
    ///
    /// The body may also give `(float, extra)`, of which only the float is differentiated.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// assert_eq!(value_and_gradient!(|x: f64| x * x, 3.0), (9.0, 6.0));
    /// assert_eq!(value_and_gradient!(|x: f64| (x * x, x > 0.0), 3.0), ((9.0, true), 6.0));
    /// ```
    value_and_gradient: ValueAndGradient,
    /// `gradient_into!(|x| body, at, &mut gradient)` overwrites `gradient`, and is the body's value.
    ///
    /// From its third call on it allocates only where the body does. A slice or an array serves for
    /// a `Vec`. It panics if `gradient` has another shape than `at`.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let mut slopes = [0.0; 2];
    /// let value = gradient_into!(|x: &[f64]| x[0] * x[1], &[2.0, 5.0], &mut slopes);
    /// assert_eq!((value, slopes), (10.0, [5.0, 2.0]));
    /// ```
    gradient_into: GradientInto,
    /// `vjp!(|x| body, at, &cotangent)` is the body's value and a vector-Jacobian product, by
    /// reverse mode.
    ///
    /// It panics if `cotangent` has another shape than the value.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let (value, slope) = vjp!(|x: f64| [x, x * x], 3.0, &[1.0, 10.0]);
    /// assert_eq!((value, slope), ([3.0, 9.0], 61.0));
    /// ```
    vjp: Vjp,
    /// `jvp!(|x| body, at, &direction)` is the body's value and a Jacobian-vector product, by
    /// forward mode.
    ///
    /// It panics if `direction` has another shape than `at`.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let (value, slope) = jvp!(|x: [f64; 2]| x[0] * x[1], [2.0, 5.0], &[1.0, 10.0]);
    /// assert_eq!((value, slope), (10.0, 25.0));
    /// ```
    jvp: Jvp,
    /// `derivative!(|x| body, at)` is the derivative by one float, by forward mode.
    ///
    /// Like all operators it nests, up to order four.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// assert_eq!(derivative!(|t: f64| [t, t * t], 3.0), [1.0, 6.0]);
    /// assert_eq!(derivative!(|t: f64| derivative!(|t: f64| t.powi(3), t), 2.0), 12.0);
    /// ```
    derivative: Derivative,
    /// `hvp!(|x| body, at, &direction)` is a Hessian-vector product, by forward over reverse mode.
    ///
    /// It panics if `direction` has another shape than `at`.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let product = hvp!(|x: [f64; 2]| x[0] * x[0] * x[1], [2.0, 5.0], &[1.0, 0.0]);
    /// assert_eq!(product, [10.0, 4.0]);
    /// ```
    hvp: Hvp,
    /// `jacobian!(|x| body, at)` is a nalgebra matrix, with a row for each float of the body and a
    /// column for each of the point.
    ///
    /// The body may run several times, and has to give the same result each time. A trailing
    /// `, mode = forward` or `, mode = reverse` overrides the choice of mode.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let slopes = jacobian!(|x: [f64; 2]| [x[0], x[1], x[0] * x[1]], [2.0, 5.0]);
    /// assert_eq!(slopes.shape(), (3, 2));
    /// assert_eq!((slopes[(2, 0)], slopes[(2, 1)]), (5.0, 2.0));
    /// ```
    jacobian: Jacobian,
    /// `value_and_jacobian!(|x| body, at)` is the body's value and its [`jacobian!`].
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let (value, slopes) = value_and_jacobian!(|x: &[f64]| vec![x[0] * x[1]], &[2.0, 5.0]);
    /// assert_eq!(value, [10.0]);
    /// assert_eq!(slopes.as_slice(), [5.0, 2.0]);
    /// ```
    value_and_jacobian: ValueAndJacobian,
    /// `hessian!(|x| body, at)` is the nalgebra matrix of a float's second derivatives.
    ///
    /// The body may run several times, and has to give the same result each time.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let curvature = hessian!(|x: [f64; 2]| x[0] * x[0] * x[1], [2.0, 5.0]);
    /// assert_eq!(curvature.as_slice(), [10.0, 4.0, 4.0, 0.0]);
    /// ```
    hessian: Hessian,
    /// `pullback!(|x| body, at)` is the body's value, and a closure from its cotangents to the point's.
    ///
    /// The body runs once. The closure can be called any number of times, and panics if a cotangent has
    /// another shape than the value.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let (value, mut pull) = pullback!(|x: f64| [x, x * x], 3.0);
    /// assert_eq!((value, pull(&[1.0, 0.0]), pull(&[0.0, 1.0])), ([3.0, 9.0], 1.0, 6.0));
    /// ```
    pullback: Pullback,
    /// `implicit!(|x| residual, solution)` is `solution`, with the derivatives of a root of `residual`.
    ///
    /// `solution` is plain code that is not differentiated. The derivatives are NaN if it is no root,
    /// or if the residual's Jacobian by `x` is singular. A residual of another length than `x` panics.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// fn newton(area: f64) -> f64 {
    ///     (0..20).fold(area, |side, _| (side + area / side) / 2.0)
    /// }
    ///
    /// let slope = gradient!(|area: f64| implicit!(|x: f64| x * x - area, newton(area)), 4.0);
    /// assert_eq!(slope, 0.25);
    /// ```
    implicit: Implicit,
    /// `sparse_jacobian!(|x| body, at)` is the [`jacobian!`] as nalgebra-sparse's `CscMatrix<f64>`.
    ///
    /// It finds the pattern itself, and keeps entries that only happen to be zero. A trailing
    /// `, reuse = &mut sparsity` keeps the pattern in a `Sparsity`. It needs the feature `sparse`.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let slopes = sparse_jacobian!(|x: [f64; 3]| [x[0] * x[1], x[2]], [2.0, 0.0, 5.0]);
    /// assert_eq!(slopes.values(), [0.0, 2.0, 1.0]);
    /// ```
    sparse_jacobian: SparseJacobian,
    /// `value_and_sparse_jacobian!(|x| body, at)` is the body's value and its [`sparse_jacobian!`].
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let (value, slopes) = value_and_sparse_jacobian!(|x: [f64; 2]| x[1] * x[1], [2.0, 5.0]);
    /// assert_eq!((value, slopes.values()), (25.0, &[10.0][..]));
    /// ```
    value_and_sparse_jacobian: ValueAndSparseJacobian,
    /// `sparse_hessian!(|x| body, at)` is the [`hessian!`] as a `CscMatrix<f64>`, with both triangles.
    ///
    /// It takes `reuse` as [`sparse_jacobian!`] does.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let curvature = sparse_hessian!(|x: [f64; 3]| x[0] * x[1] + x[2], [2.0, 3.0, 5.0]);
    /// assert_eq!(curvature.values(), [1.0, 1.0]);
    /// ```
    sparse_hessian: SparseHessian
}

/// `check_gradient!(|x| body, at)` compares both modes with finite differences, and gives the worst
/// slope as a `GradientCheck`.
///
/// It is for testing custom rules. The body may give anything that has a `Tangent`, and runs about
/// thirty times for each float of the point. `at` is a `Clone` value or a reference to one, or to a
/// slice. A trailing `, mode = forward` or `, mode = reverse` checks that mode alone.
///
/// The body may panic outside its domain, unless panics abort. The steps then stay inside, or go to one side
/// at the edge. To keep those panics quiet, the first check wraps the panic hook.
///
/// ```
/// # use ad_runtime::prelude::*;
/// #[differentiate(jvp = wave_jvp)]
/// fn wave(x: f64) -> f64 {
///     x.sin()
/// }
///
/// fn wave_jvp(x: f64, dx: &f64) -> f64 {
///     x.cos() * dx
/// }
///
/// let check = check_gradient!(|x: &[f64]| wave(x[0] * x[1]), &[0.3, 2.0]);
/// assert!(check.error < 1e-6, "{check}");
/// ```
///
/// # Panics
///
/// If the point or the result holds no float, or if a float inside the point is behind a `&`, or an
/// `Rc` or `Arc`. For several borrowed arguments, pass `&(a, b)` rather than `(&a, &b)`.
#[proc_macro]
pub fn check_gradient(arguments: TokenStream) -> TokenStream {
    expression(arguments, check::expand)
}

#[doc(hidden)]
#[proc_macro]
pub fn resume(state: TokenStream) -> TokenStream {
    expression(state, questions::resume)
}

/// Gives derivatives to another crate's types, methods, operators and functions.
///
/// A rule is ordinary code that computes what the library's function does. It is differentiated like
/// any other, so it serves every mode and order. The value comes from the library's own call.
///
/// | on | gives |
/// | --- | --- |
/// | `#[rules(Foreign)] struct Name { .. }` | the foreign struct's fields; `#[tangent(with = Name)]` on a field of that type gives it a tangent |
/// | `#[rules(Name)] impl Foreign { .. }` | methods, once the trait `Name` is imported, and associated functions |
/// | `#[rules] impl Add for Foreign { .. }` | an operator |
/// | `#[rules] mod library { .. }` | free functions, once this module is imported in the library's place |
///
/// ```
/// # use ad_runtime::{prelude::*, rules};
/// # mod library {
/// #     pub trait Cube { fn cube(self) -> Self; }
/// #     impl Cube for f64 { fn cube(self) -> f64 { self.powi(3) } }
/// # }
/// use library::Cube;
///
/// #[rules(CubeRules)]
/// impl f64 {
///     fn cube(self) -> f64 {
///         self * self * self
///     }
/// }
///
/// assert_eq!(gradient!(|x: f64| x.cube(), 2.0), 12.0);
/// ```
#[proc_macro_attribute]
pub fn foreign_rules(options: TokenStream, item: TokenStream) -> TokenStream {
    guarded(&item.into(), |item| items::foreign::expand(options.into(), item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn rules(options: TokenStream, item: TokenStream) -> TokenStream {
    rules::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
