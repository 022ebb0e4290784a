//! The procedural macros of `ad-runtime`. Depend on that crate instead.

mod analysis;
mod check;
mod derive;
mod emit;
mod fragments;
mod items;
mod kind;
mod lower;
mod names;
mod operator;
mod outermost;
mod rules;
mod tree;
mod vocabulary;

use operator::Operator;
use proc_macro::TokenStream;

/// Gives a function, a method, an `impl` block, a trait or an inline module its derivatives.
///
/// The options are `forward` or `reverse` for one version only, `constant` for a result without a
/// derivative, `checkpoint` and `streaming` to save memory, and `jvp = rule`, `vjp = rule` and
/// `save = function` for custom rules.
/// `#[tangent(skip)]` on a parameter makes that argument a constant.
#[proc_macro_attribute]
pub fn differentiate(options: TokenStream, item: TokenStream) -> TokenStream {
    items::expand(options.into(), fragments::parenthesise(item.into())).into()
}

/// Implements `Tangent`, and declares `NameTangent` with a field for each of this type's.
///
/// `#[tangent(skip)]` on a field makes it a constant. `#[tangent(self)]` on the type makes it its own
/// tangent.
#[proc_macro_derive(Tangent, attributes(tangent))]
pub fn derive_tangent(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

/// Several errors need a block to stand as one expression.
fn expression(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    let errors = |error: syn::Error| {
        let errors = error.into_compile_error();
        quote::quote!({ #errors })
    };
    expansion.unwrap_or_else(errors).into()
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident: $operator:ident),*) => {$(
        $(#[$doc])*
        #[proc_macro]
        pub fn $name(arguments: TokenStream) -> TokenStream {
            let arguments = fragments::parenthesise(arguments.into());
            expression(outermost::expand(Operator::$operator, arguments))
        }
    )*};
}

operators! {
    /// `gradient!(|x| body, at)` is the gradient of a float, by reverse mode.
    gradient: Gradient,
    /// `value_and_gradient!(|x| body, at)` is the body's value and its gradient.
    value_and_gradient: ValueAndGradient,
    /// `gradient_into!(|x| body, at, &mut gradient)` overwrites `gradient`, and is the body's value.
    gradient_into: GradientInto,
    /// `vjp!(|x| body, at, &cotangent)` is the body's value and a vector-Jacobian product.
    vjp: Vjp,
    /// `jvp!(|x| body, at, &direction)` is the body's value and a Jacobian-vector product.
    jvp: Jvp,
    /// `derivative!(|x| body, at)` is the derivative by one float, by forward mode.
    derivative: Derivative,
    /// `hvp!(|x| body, at, &direction)` is a Hessian-vector product.
    hvp: Hvp,
    /// `jacobian!(|x| body, at)` is a matrix, with a row for each float of the body and a column for
    /// each of the point. A trailing `, mode = forward` or `, mode = reverse` picks the mode.
    jacobian: Jacobian,
    /// `value_and_jacobian!(|x| body, at)` is the body's value and its Jacobian.
    value_and_jacobian: ValueAndJacobian,
    /// `hessian!(|x| body, at)` is the matrix of a float's second derivatives.
    hessian: Hessian
}

/// `check_gradient!(|x| body, at)` compares both modes with finite differences.
#[proc_macro]
pub fn check_gradient(arguments: TokenStream) -> TokenStream {
    expression(check::expand(fragments::parenthesise(arguments.into())))
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn rules(options: TokenStream, item: TokenStream) -> TokenStream {
    rules::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
