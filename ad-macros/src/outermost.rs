//! An operator in plain code. Its body is expanded in place, at the one mode that it needs.

use crate::emit;
use crate::lower::{self, Context, Input, Syntax};
use crate::names::{allow_lints, code, local, runtime};
use crate::operator::{Arguments, Operator};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Result;
use syn::spanned::Spanned;

pub fn expand(operator: Operator, tokens: TokenStream) -> Result<TokenStream> {
    let Arguments { function, point, seed } = operator.parse(tokens, Span::call_site())?;
    let (syntax, context) =
        (Syntax::default(), Context { is_operator: true, ..Context::default() });
    let input = Input::of_closure(&function.inputs[0]);
    let (ty, argument) = (input.ty.into_iter(), local("point", point.span()));
    let program = lower::lower(&syntax, &context, vec![input], &function.output, &function.body)?;
    let body = emit::derivative(&program, &context, &[quote!(#argument)])?;

    let start = match operator {
        Operator::Gradient | Operator::ValueAndGradient | Operator::Vjp => {
            format_ident!("start_gradient")
        }
        _ => format_ident!("start_{}", operator.name()),
    };
    let (span, rt, allow) = (Span::call_site(), runtime(Span::call_site()), allow_lints());
    let name = seed.as_ref().map(|seed| local("seed", seed.span()));
    let (early, late) =
        if operator == Operator::Vjp { (None, name.clone()) } else { (name.clone(), None) };
    let (seed, name, finish) =
        (seed.into_iter(), name.into_iter(), format_ident!("{}", operator.name()));
    let (early, late, outcome) =
        (early.into_iter(), late.into_iter(), local("outcome", function.body.span()));
    Ok(code!(span => {
        #allow
        let __result = match (::core::convert::identity #(::<#ty>)*(#point), #(#seed)*) {
            (#argument, #(#name)*) => {
                let __tape = #rt::Tape::acquire();
                let __run = #rt::#start(&__tape, &#argument, #(#early)*);
                let __call = __run.call();
                let #outcome = #body;
                let __result = __run.#finish(#outcome, #(#late)*);
                __result
            }
        };
        __result
    }))
}
