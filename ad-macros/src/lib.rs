//! The procedural macros of `ad-runtime`. Depend on that crate instead.

mod analysis;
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

#[proc_macro_attribute]
pub fn differentiate(options: TokenStream, item: TokenStream) -> TokenStream {
    items::expand(options.into(), fragments::parenthesise(item.into())).into()
}

#[proc_macro_derive(Tangent, attributes(tangent))]
pub fn derive_tangent(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

macro_rules! operators {
    ($($name:ident: $operator:ident),*) => {$(
        #[proc_macro]
        pub fn $name(arguments: TokenStream) -> TokenStream {
            let expansion = outermost::expand(Operator::$operator, fragments::parenthesise(arguments.into()));
            expansion.unwrap_or_else(|error| {
                let errors = error.into_compile_error();
                quote::quote!({ #errors })
            }).into()
        }
    )*};
}

operators! {
    gradient: Gradient,
    value_and_gradient: ValueAndGradient,
    gradient_into: GradientInto,
    vjp: Vjp,
    jvp: Jvp,
    derivative: Derivative,
    hvp: Hvp
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn rules(options: TokenStream, item: TokenStream) -> TokenStream {
    rules::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
