//! An operator in plain code. Its body is expanded in place, at the one mode that it needs.

use crate::lower::{Context, Convention, Input, Syntax};
use crate::names::{allow_lints, code, inlining, local, runtime};
use crate::operator::{Arguments, Operator, Sweep, matrix, with_one_result};
use crate::questions::Job;
use crate::solvers::{self, Implicit};
use crate::tree::{self, Node, Program};
use crate::vocabulary::{WRITERS, among};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use std::cell::Cell;
use syn::spanned::Spanned;
use syn::{Error, ExprClosure, Ident, Result};

pub fn expand(operator: Operator, tokens: TokenStream) -> Result<TokenStream> {
    let arguments = operator.parse(tokens, Span::call_site())?;
    if operator == Operator::Implicit {
        return Ok(Implicit::new(&arguments.function)?.plain(&arguments.point));
    }
    crate::configurations::each(&arguments.function.body, &mut |body| {
        configured(operator, &arguments, body)
    })
}

/// Runs a body for the comparisons that it reports to `check_gradient!`.
pub fn watched(function: &ExprClosure, point: &Ident) -> Result<TokenStream> {
    crate::configurations::each(&function.body, &mut |body| {
        let (syntax, context) =
            (Syntax::default(), Context { is_operator: true, ..Context::default() });
        let inputs = vec![Input::of_closure(&function.inputs[0])];
        let (output, arguments) = (&function.output, &[quote!(#point)]);
        let job = Job { context: &context, inputs, output, body, arguments };
        let (rt, body) = (runtime(Span::call_site()), job.derivative(&job.lower(&syntax)?)?);
        Ok(code!(Span::call_site() => {
            let __tape = #rt::Tape::acquire();
            let __call = #rt::watched(&__tape);
            let _ = #body;
        }))
    })
}

/// The derivative of a closure with this body, whose argument is in `point`.
pub fn derivative(
    operator: Operator,
    function: &ExprClosure,
    body: &syn::Expr,
    point: &Ident,
) -> Result<TokenStream> {
    let is_solver =
        operator.is_sparse() || matches!(operator, Operator::Implicit | Operator::Pullback);
    let convention = if is_solver { Convention::Erased } else { Convention::Point };
    let (syntax, context) =
        (Syntax::default(), Context { is_operator: true, convention, ..Context::default() });
    let inputs = vec![Input::of_closure(&function.inputs[0])];
    let (output, arguments) = (&function.output, &[quote!(#point)]);
    let job = Job { context: &context, inputs, output, body, arguments };
    let program = job.lower(&syntax)?;
    let outcome = job.derivative(&program)?;
    if is_dense_matrix(operator) || operator.is_sparse() || operator == Operator::Implicit {
        refuse_writes(operator, &program)?;
    }
    Ok(with_one_result(operator, outcome, function.body.span()))
}

fn is_dense_matrix(operator: Operator) -> bool {
    operator.is_jacobian() || operator == Operator::Hessian
}

fn configured(
    operator: Operator,
    Arguments { function, point, seed, sweep }: &Arguments,
    body: &syn::Expr,
) -> Result<TokenStream> {
    let ty = Input::of_closure(&function.inputs[0]).ty.into_iter();
    let argument = local("point", point.span());
    let body = derivative(operator, function, body, &argument)?;

    let (span, rt, allow) = (Span::call_site(), runtime(Span::call_site()), allow_lints());
    let name = seed.as_ref().map(|seed| local("seed", seed.span()));
    let run = if is_dense_matrix(operator) {
        passes(operator, *sweep, &argument, &body)
    } else if operator.is_sparse() {
        solvers::sparse(operator, &argument, name.as_ref(), &body)
    } else if operator == Operator::Pullback {
        solvers::pullback(&argument, &body)
    } else {
        single_pass(
            operator,
            &argument,
            name.as_ref(),
            &local("outcome", function.body.span()),
            &body,
        )
    };
    // A `&mut Sparsity` in a variable is reborrowed, so that the next call can use it too.
    let seed = seed
        .iter()
        .map(|seed| if operator.is_sparse() { quote!(&mut *(#seed)) } else { quote!(#seed) });
    let name = name.into_iter();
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
    let body = with_shapes(point, &local("run", Span::call_site()), body);
    let (rt, finish) = (runtime(Span::call_site()), format_ident!("{}", operator.name()));
    code!(Span::call_site() => {
        let __frame = #rt::Frame::new(&__tape);
        let __run = #rt::#start(&__frame, &#point, #early);
        let #outcome = #body;
        let __result = __run.#finish(#outcome, #late);
        __result
    })
}

/// The outcome of a body whose call comes from `caller`. Only the body may tell the types of its point
/// and its value, so their shapes are asked for after it.
fn with_shapes(point: &Ident, caller: &Ident, body: &TokenStream) -> TokenStream {
    let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
    code!(span => {
        let (__type, __hints) = (#rt::late(), #rt::late());
        if false { #rt::never(); __type.learn(&#point); }
        let __call = #caller.call(__hints.get());
        let __outcome = #body;
        if false {
            #rt::never();
            __hints.learn(&(__type.probe().point_shape(), #rt::probe(&__outcome.0).shape()));
        }
        __outcome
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
    let (inline, body) = (inlining(true), with_shapes(point, &local("pass", span), body));
    let body = code!(span => #inline |#point, __pass| {
        let __outcome = #body;
        __pass.conclude(__outcome)
    });
    let (function, bodies) = match sweep {
        _ if operator == Operator::Hessian => (quote!(hessian), quote!(#body, #body)),
        Some(Sweep::Forward) => (quote!(by_columns), body),
        Some(Sweep::Reverse) => (quote!(by_rows), body),
        None => (quote!(by_shape), quote!(#body, #body)),
    };
    matrix(operator, point, &code!(span => #rt::#function(&__tape, #point, #bodies)), span)
}

/// Says in the user's words what the compiler would say of the `Fn`.
fn refuse_writes(operator: Operator, program: &Program) -> Result<()> {
    let found = Cell::new(None);
    tree::any(&program.function.body, &|part| {
        let place = match &part.node {
            Node::Assign { place, .. } | Node::Borrow { place, is_exclusive: true } => place,
            Node::Method(method) if among(WRITERS, &method.name.to_string()) => &method.receiver,
            _ => return false,
        };
        let captured = place.root().filter(|&root| program.variables[root].is_capture);
        found.set(captured.map(|root| (root, place.source.span())));
        captured.is_some()
    });
    found.get().map_or(Ok(()), |(root, span)| {
        let (operator, name) = (operator.name(), &program.variables[root].name);
        let advice = "it runs several times, so give it a copy of its own";
        Err(Error::new(
            span,
            format!("the body of `{operator}!` may not change `{name}`: {advice}"),
        ))
    })
}
