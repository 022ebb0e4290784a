//! `check_gradient!`, which hands the runtime's checker a body in its plain form and in each mode.

use crate::lower::Input;
use crate::names::{allow_lints, code, local, runtime};
use crate::operator::{self, Operator, Sweep};
use crate::outermost;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Result, Token};

pub fn expand(tokens: TokenStream) -> Result<TokenStream> {
    let span = Span::call_site();
    let mut arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?.into_iter();
    let (Some(function), Some(point), option, None) =
        (arguments.next(), arguments.next(), arguments.next(), arguments.next())
    else {
        let message = "wrong number of arguments: write `check_gradient!(|x| body, point)`";
        return Err(Error::new(span, message));
    };
    let mut function = operator::closure(function)?;
    // Four closures share the captures.
    function.capture = None;
    let only = option.as_ref().map(operator::sweep).transpose()?;

    let (rt, allow) = (runtime(span), allow_lints());
    let (at, seed) = (local("at", point.span()), local("along", span));
    let product = |sweep, operator| -> Result<TokenStream> {
        if only.is_some_and(|only| only != sweep) {
            return Ok(code!(span => |_, _| ::core::option::Option::None));
        }
        let both = outermost::expand(operator, quote!(#function, #at, #seed))?;
        Ok(code!(span => |#at, #seed| ::core::option::Option::Some((#both).1)))
    };
    let forward = product(Sweep::Forward, Operator::Jvp)?;
    let reverse = product(Sweep::Reverse, Operator::Vjp)?;
    let watched = match only {
        Some(Sweep::Reverse) => quote!(()),
        _ => outermost::watched(&function, &at)?,
    };
    let ty = Input::of_closure(&function.inputs[0]).ty.into_iter();
    Ok(code!(span => {
        #allow
        use #rt::CheckByValue as _;
        #allow
        let __check = #rt::Checked(::core::convert::identity #(::<#ty>)*(#point))
            .check(#function, #forward, #reverse, |#at| #watched);
        __check
    }))
}
