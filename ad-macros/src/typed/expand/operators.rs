//! An operator in plain code. Its body becomes a closure for the runtime's driver.

use crate::lower::{self, Context, Input, Syntax};
use crate::names::{allow_lints, code, inlining, local, runtime};
use crate::operator::{Arguments, Operator};
use crate::typed::differentiate::{self, Interface, Role};
use crate::typed::names::engine;
use crate::typed::print::{self, Flags};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Ident, Result};

pub fn expand(operator: Operator, tokens: TokenStream) -> Result<TokenStream> {
    let Arguments { function, point, seed, .. } = operator.parse(tokens, Span::call_site())?;
    let (syntax, context) =
        (Syntax::default(), Context { is_operator: true, ..Context::default() });
    let input = Input::of_closure(&function.inputs[0]);
    let (ty, argument) = (input.ty.into_iter(), local("point", point.span()));
    let program = lower::lower(&syntax, &context, vec![input], &function.output, &function.body)?;
    let parameters = vec![(quote!(#argument), Role::Given)];
    let body =
        differentiate::body(&program, &Interface { parameters, result: None, is_rule: false })?;
    let flags = Flags { parameters: vec![quote!(__ty::Yes)], any: quote!(__ty::Yes) };
    let (span, engine, block, inline) =
        (Span::call_site(), engine(), print::outcome(&body, &flags, false), inlining(true));
    let closure = code!(span => #inline |#argument, __pass| {
        let __call = __pass.call;
        __pass.end(#block)
    });

    // A matrix has a closure for each width and a guarded one, and a Jacobian one more for its rows.
    let (name, copies) = match operator {
        Operator::Hessian => ("hessian", 4),
        _ if operator.is_jacobian() => ("jacobian", 5),
        _ => (operator.name(), 1),
    };
    let (name, closures) = (format_ident!("{name}"), vec![closure; copies]);
    let seed_name = Vec::from_iter(seed.as_ref().map(|seed| local("seed", seed.span())));
    let mut run = code!(span => #engine::#name(#argument, #(#seed_name,)* #(#closures),*));
    if copies > 1 {
        run = matrix(operator, &argument, &run);
    }
    let (seed, allow) = (seed.into_iter(), allow_lints());
    Ok(code!(span => {
        #allow
        let __result = match (::core::convert::identity #(::<#ty>)*(#point), #(#seed)*) {
            (#argument, #(#seed_name)*) => #run,
        };
        __result
    }))
}

/// `run` gives a value and a matrix, whose type follows from those of the value and the `point`.
fn matrix(operator: Operator, point: &Ident, run: &TokenStream) -> TokenStream {
    let (span, engine, runtime) = (Span::call_site(), engine(), runtime(Span::call_site()));
    let probe = |of| quote!(#runtime::probe(&#of).peel_reference().peel_reference());
    let (by_point, by_value) = (probe(quote!(#point)), probe(code!(span => __value)));
    let rows = if operator == Operator::Hessian { code!(span => &__columns) } else { by_value };
    let result = match operator {
        Operator::ValueAndJacobian => code!(span => (__value, __matrix)),
        _ => code!(span => __matrix),
    };
    code!(span => {
        let __columns = #by_point;
        let (__value, __matrix) = #run;
        let __rows = #rows;
        let __type = #engine::matrix_type(__rows.extent(), __columns.extent(), __rows.entry());
        let __matrix = #engine::of_type(__matrix, __type);
        #result
    })
}
