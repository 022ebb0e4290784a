//! An operator in plain code. Its body is expanded in place, at the one mode that it needs.

use crate::emit;
use crate::lower::{self, Context, Input, Syntax};
use crate::names::{allow_lints, code, local, runtime};
use crate::operator::{Arguments, Operator, Sweep, detached, matrix};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Ident, Result};

pub fn expand(operator: Operator, tokens: TokenStream) -> Result<TokenStream> {
    let Arguments { function, point, seed, sweep } = operator.parse(tokens, Span::call_site())?;
    let (syntax, context) =
        (Syntax::default(), Context { is_operator: true, ..Context::default() });
    let input = Input::of_closure(&function.inputs[0]);
    let (ty, argument) = (input.ty.into_iter(), local("point", point.span()));
    let program = lower::lower(&syntax, &context, vec![input], &function.output, &function.body)?;
    let body = emit::derivative(&program, &context, &[quote!(#argument)])?;

    let (span, rt, allow) = (Span::call_site(), runtime(Span::call_site()), allow_lints());
    let name = seed.as_ref().map(|seed| local("seed", seed.span()));
    let run = if operator.is_jacobian() || operator == Operator::Hessian {
        passes(operator, sweep, &argument, &body)
    } else {
        single_pass(
            operator,
            &argument,
            name.as_ref(),
            &local("outcome", function.body.span()),
            &body,
        )
    };
    let (seed, name) = (seed.into_iter(), name.into_iter());
    Ok(code!(span => {
        #allow
        let __result = match (::core::convert::identity #(::<#ty>)*(#point), #(#seed)*) {
            (#argument, #(#name)*) => {
                let __tape = #rt::Tape::acquire();
                let __result = #run;
                __result
            }
        };
        __result
    }))
}

fn single_pass(
    operator: Operator,
    point: &Ident,
    seed: Option<&Ident>,
    outcome: &Ident,
    body: &TokenStream,
) -> TokenStream {
    let start = match operator {
        Operator::ValueAndGradient | Operator::Vjp => format_ident!("start_gradient"),
        _ => format_ident!("start_{}", operator.name()),
    };
    let (early, late) = if operator == Operator::Vjp { (None, seed) } else { (seed, None) };
    let (rt, finish) = (runtime(Span::call_site()), format_ident!("{}", operator.name()));
    code!(Span::call_site() => {
        let __run = #rt::#start(&__tape, &#point, #early);
        let __call = __run.call();
        let #outcome = #body;
        __run.#finish(#outcome, #late)
    })
}

/// The body runs once a pass. As an `Fn` it cannot change what it captures, so the passes agree.
fn passes(
    operator: Operator,
    sweep: Option<Sweep>,
    point: &Ident,
    body: &TokenStream,
) -> TokenStream {
    let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
    let body = detached(point, body, span);
    let (function, bodies) = match sweep {
        _ if operator == Operator::Hessian => (quote!(hessian), body),
        Some(Sweep::Forward) => (quote!(by_columns), body),
        Some(Sweep::Reverse) => (quote!(by_rows), body),
        None => (quote!(by_shape), quote!(#body, #body)),
    };
    matrix(operator, point, &code!(span => #rt::#function(&__tape, #point, #bodies)), span)
}
