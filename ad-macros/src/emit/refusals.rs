//! The errors that depend on types.

use crate::analysis::witness::Refusal;
use crate::names::code;
use crate::tree::Stop;
use crate::vocabulary::float_method_arguments;
use proc_macro2::{Ident, Span, TokenStream};

const STOP: &str = "if a zero derivative is what you want, wrap the value in `stop_gradient(..)`";

fn refusal(
    span: Span,
    message: impl Into<String>,
    label: &str,
    advice: impl Into<String>,
) -> Refusal {
    Refusal { span, message: message.into(), label: label.to_owned(), advice: advice.into() }
}

/// `may_be_closure` if the name could be that of a variable around an operator.
pub fn unruled(name: &str, may_be_closure: bool, span: Span) -> Refusal {
    let generic = match float_method_arguments(name) {
        Some(_) => {
            "if the receiver is a generic float, put `#[differentiate]` on its trait, or give that \
            `ad_runtime::Real` as a supertrait"
        }
        None if may_be_closure => {
            "if it is a closure, write it inside the operator, or make it a function"
        }
        None => "if the value is a constant parameter, mark that `#[tangent(skip)]`",
    };
    let advice = format!(
        "put `#[differentiate]` on `{name}`; if it is another crate's, call it from a function of \
            your own with `#[differentiate(jvp = ..)]`; {generic}; {STOP}"
    );
    refusal(
        span,
        format!("`{name}` has no derivative"),
        "an active value flows into this call",
        advice,
    )
}

pub fn operator(name: &str, token: &str, span: Span) -> Refusal {
    let advice = format!(
        "put `#[differentiate]` on the `impl {name}` for these types, or bound a generic float by \
            `ad_runtime::Real`; {STOP}"
    );
    refusal(
        span,
        format!("`{token}` has no derivative for these types"),
        "an active value flows into this operator",
        advice,
    )
}

pub fn unsupported(what: &str, span: Span) -> Refusal {
    let advice = format!(
        "write the computation as plain expressions, or as a `#[differentiate]` function; {STOP}"
    );
    refusal(
        span,
        format!("a derivative cannot flow through {what}"),
        "this uses an active value",
        advice,
    )
}

pub fn unknown_macro(what: &str, span: Span) -> Refusal {
    let advice = format!(
        "put `#[differentiate]` on its `macro_rules!`, which has to be above this code or in a \
            `#[macro_use]` module; or write its code out; {STOP}"
    );
    Refusal { advice, ..unsupported(what, span) }
}

pub fn guard_binding(span: Span) -> Refusal {
    refusal(
        span,
        "a derivative cannot flow through a `let` in a guard",
        "this is bound to an active value",
        format!("move the `if let` into the arm; {STOP}"),
    )
}

pub fn field(name: &str, span: Span) -> Refusal {
    let advice = "put `#[differentiate]` on the `Deref` impl, or name the field on the type that \
        declares it, which has to derive `Tangent`";
    refusal(
        span,
        format!("a derivative cannot be followed into the field `{name}`"),
        "this is reached through `Deref`",
        advice,
    )
}

pub fn index(span: Span) -> Refusal {
    let advice = format!("put `#[differentiate]` on the `Index` and `IndexMut` impls; {STOP}");
    refusal(
        span,
        "indexing has no derivative for this type",
        "an active value is indexed here",
        advice,
    )
}

pub fn pointer(span: Span) -> Refusal {
    let advice = "put `#[differentiate]` on the `Deref` impl, or name the field that it leads to";
    refusal(
        span,
        "a derivative cannot be followed through this pointer",
        "an active value is dereferenced here",
        advice,
    )
}

pub fn coercion(span: Span) -> Refusal {
    let advice = "borrow the field that the `Deref` leads to; in an argument or a `let`, \
        `#[differentiate]` on that impl is enough";
    refusal(
        span,
        "a derivative cannot be followed through a `Deref` impl",
        "this active value may be coerced by `Deref`",
        advice,
    )
}

pub fn stored(span: Span) -> Refusal {
    let advice =
        format!("keep it in a local variable, or in a type with `#[derive(Tangent)]`; {STOP}");
    refusal(
        span,
        "an active value is stored where its derivative would be lost",
        "this has no `Tangent`",
        advice,
    )
}

pub fn key(span: Span) -> Refusal {
    let advice = format!("keep it in a map's value or in a sorted `Vec`; {STOP}");
    refusal(
        span,
        "a derivative cannot flow through a map's key or a set's member",
        "this makes a key of an active value",
        advice,
    )
}

pub fn converted_error(span: Span) -> Refusal {
    refusal(
        span,
        "a derivative cannot flow through an error that `?` converts",
        "both types of error hold floats",
        "convert it first, with `.map_err(|error| ..)`",
    )
}

pub fn iteration(span: Span) -> Refusal {
    let advice = "put `#[differentiate]` on its `Iterator` or `IntoIterator` impl, or iterate over a \
        slice, an array, a `Vec` or a map inside it";
    refusal(
        span,
        "iteration has no derivative for this type",
        "this active value has an iterator of its own",
        advice,
    )
}

pub fn float_for_iterator(name: &str, span: Span) -> Refusal {
    refusal(
        span,
        format!("this `{name}` returns a float, where the one of std returns an iterator"),
        "differentiated code takes this for an iterator",
        "rename your method",
    )
}

pub fn closure(span: Span) -> Refusal {
    let advice = "write the closure inside the `#[differentiate]` function or the operator's \
        body; in place of a field that is a function pointer, use a type parameter or an enum";
    refusal(
        span,
        "this closure or function pointer has no derivative",
        "it is called with an active argument",
        advice,
    )
}

pub fn function_pointer(span: Span) -> Refusal {
    let advice = "pass the name of a `#[differentiate]` function, or a closure; if it only ever \
        gets constants, put `#[tangent(skip)]` on the parameter that takes it";
    refusal(
        span,
        "a function pointer has no derivative",
        "this may be called with an active argument",
        advice,
    )
}

pub fn function_name(name: &str, span: Span) -> Refusal {
    let advice = format!(
        "put `#[differentiate]` on it, if it is a free function of your own; or write a closure \
            that calls it, such as `|x| {name}(x)`"
    );
    refusal(
        span,
        format!("`{name}` cannot be passed by name here"),
        "it may be called with an active argument",
        advice,
    )
}

pub fn receiver(name: &str, span: Span) -> Refusal {
    let advice = format!("borrow the receiver yourself: `(&mut value).{name}(..)`");
    refusal(
        span,
        format!("`{name}` takes `&mut self`, which is not evident here"),
        "this changes its receiver",
        advice,
    )
}

pub fn nested_write(body: &str, name: &str, span: Span) -> Refusal {
    let advice = "the body may run several times: give it a copy \
        of its own";
    refusal(
        span,
        format!("{body} may not change `{name}`"),
        "this body changes what it captures",
        advice,
    )
}

pub fn nested_closure(body: &str, name: &str, span: Span) -> Refusal {
    let advice = "write it inside that body, or pass a struct with a \
        `#[differentiate]` method";
    refusal(
        span,
        format!("{body} cannot use `{name}`, a closure or an iterator from outside it"),
        "this body captures it",
        advice,
    )
}

pub fn write_before_zip(span: Span) -> Refusal {
    refusal(
        span,
        "the first iterator of a `zip` may not change a variable",
        "std leaves open how often this closure runs",
        "put the `map` after the `zip`, or `collect` its items first",
    )
}

pub fn skipped_borrow(span: Span) -> Refusal {
    let advice =
        "writes through a skipped field are not followed: remove `#[tangent(skip)]` from it";
    refusal(
        span,
        "a `&mut` to an active value is put in a skipped field",
        "this hides the borrow",
        advice,
    )
}

pub fn outside_closure(name: &str, span: Span) -> Refusal {
    let advice = format!(
        "write the closure inside the operator's body; for a `#[differentiate]` function that is \
            `|x| {name}(x)`; \
         if it only ever gets constants, put `#[tangent(skip)]` on the parameter that takes it"
    );
    refusal(
        span,
        format!("`{name}` comes from outside the operator, so it has no derivative"),
        "this may be called with an active argument",
        advice,
    )
}

pub fn cell(name: &Ident) -> Refusal {
    let advice = format!(
        "this call gets a type without a `Tangent` that may hold a cell, as any `dyn` may: put \
         `#[differentiate]` on `{name}`; if it only looks at the value, wrap that in \
         `stop_gradient(..)`"
    );
    refusal(
        name.span(),
        format!("`{name}` has no derivative, and could keep an active value"),
        "an active value flows into this call",
        advice,
    )
}

pub fn destructor(span: Span) -> Refusal {
    let advice =
        "what `drop` writes is not followed: do that in a `#[differentiate]` method instead";
    refusal(
        span,
        "a type with its own `Drop` cannot borrow an active value mutably",
        "this holds a `&mut` to floats",
        advice,
    )
}

pub fn failure(span: Span) -> Refusal {
    let advice = format!("put `#[derive(Tangent)]` on the error's type; {STOP}");
    refusal(
        span,
        "a derivative cannot flow through an error without a `Tangent`",
        "this takes a float out of the error",
        advice,
    )
}

/// Builds only if the owner in `path` is a trait.
pub fn own_trait(Stop { path, imports }: &Stop) -> TokenStream {
    let (root, names) = (path.leading_colon, path.segments.iter().map(|segment| &segment.ident));
    let (span, names) = (syn::spanned::Spanned::span(path), names.take(path.segments.len() - 1));
    let check = code!(span => { fn __is_a_trait<__T: #root #(#names)::*>() {} });
    imports.iter().rfold(check, |inner, import| quote::quote!({ #import #inner }))
}

/// Builds only if `path` is the library's `stop_gradient`.
pub fn own_stop(Stop { path, imports }: &Stop) -> TokenStream {
    let (root, names) = (path.leading_colon, path.segments.iter().map(|segment| &segment.ident));
    let span = syn::spanned::Spanned::span(path);
    let check = code!(span => __rt::check_stop(__rt::stop_gradient::<()>, #root #(#names)::*););
    imports.iter().rfold(check, |inner, import| quote::quote!({ #import #inner }))
}

pub fn own_conversion(name: &Ident) -> Refusal {
    refusal(
        name.span(),
        format!("this `{name}` is an inherent method"),
        "differentiated code takes this name for a conversion",
        format!("put `#[differentiate]` on the method, and call it as `Type::{name}(value)`"),
    )
}

pub fn float_hider(name: &Ident) -> Refusal {
    refusal(
        name.span(),
        format!("this `{name}` is a trait's, which hides the method of floats"),
        "the receiver is a reference",
        format!(
            "call `Trait::{name}(x)`, with `#[differentiate]` on the trait; or `(*x).{name}()`, \
                if you mean the method of floats"
        ),
    )
}
