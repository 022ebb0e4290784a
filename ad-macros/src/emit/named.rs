//! Free functions that are not called by their own names: arguments, and std's under other names.

use super::{Emitter, dead};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Expr, Node};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ExprPath, Ident};

/// A function that is passed by name.
pub struct Named {
    pub name: Ident,
    /// A flag for whether the derivative gets a closure with a derivative in its place.
    pub is_followed: TokenStream,
}

/// The path, if the argument is a function's name or a `&` to one.
pub fn function_path<'e>(argument: &Expr<'e>) -> Option<&'e ExprPath> {
    match &argument.node {
        Node::FunctionName(path) => Some(path),
        Node::Borrow { place, .. } => function_path(place),
        _ => None,
    }
}

impl Emitter<'_> {
    /// The argument for the derivative and for the plain call. The function's companion makes a
    /// closure of it.
    pub(super) fn passed_function(&mut self, argument: &Expr) -> Option<(Named, [TokenStream; 2])> {
        let path = function_path(argument)?;
        let (name, span) = (path.path.segments.last()?.ident.clone(), argument.span);
        let source = argument.source;
        if crate::kind::is_associated(path) {
            return Some((
                Named { name, is_followed: quote!(__rt::No) },
                [quote!(#source), quote!(#source)],
            ));
        }
        let (function, closure, late) =
            (self.name("t", span), self.name("t", span), self.late(span));
        let companion = self.companion(path, &name, &quote!(__rt::NoCompanion::__Companion));
        let learn = dead(&code!(span => #late.learn(&__callee.is_passable());));
        self.forward(code!(span =>
            let #function = #path;
            let #closure = {
                let __callee = #companion;
                #learn
                if __rt::is(#late.get()) { __rt::check_companion(&__callee, __rt::probe(&#function)); }
                __callee.closure(__cx, #function)
            };
        ));
        let borrow = matches!(argument.node, Node::Borrow { .. }).then(|| quote!(&));
        let codes = [closure, function].map(|name| quote!(#borrow #name));
        Some((Named { name, is_followed: quote!(#late.get()) }, codes))
    }
}

/// The functions of std that a call with these arguments could be, each with its module and any
/// generic arguments that it accepts.
fn candidates(arguments: &[Expr]) -> &'static [(&'static str, &'static str, &'static str)] {
    let is_lent = |argument: &Expr| argument.kind.is_exclusive();
    let iterates =
        |argument: &Expr| matches!(argument.kind.peeled(), Kind::Sequence(_) | Kind::Iterator(_));
    match arguments {
        [only] if is_lent(only) => &[("mem", "take", "()")],
        [first, second] if is_lent(first) && is_lent(second) => {
            &[("mem", "swap", "()"), ("iter", "zip", "[(); 0], [(); 0]")]
        }
        [first, second] if is_lent(first) && !iterates(second) => &[("mem", "replace", "()")],
        [first, _] if is_lent(first) => {
            &[("mem", "replace", "()"), ("iter", "zip", "[(); 0], [(); 0]")]
        }
        [first, second] if iterates(first) && iterates(second) => {
            &[("iter", "zip", "[(); 0], [(); 0]")]
        }
        _ => &[],
    }
}

/// The pieces of a call of `__function`.
pub struct Pieces<'p> {
    pub bind: &'p mut TokenStream,
    pub described: &'p mut TokenStream,
    pub called: &'p mut TokenStream,
}

/// Lets a call find the rule of a function of std that was imported under another name. Only the
/// function's own type can tell that.
pub fn try_renamed(name: &Ident, arguments: &[Expr], lowered: &TokenStream, pieces: Pieces) {
    let (span, Pieces { bind, described, called }) = (name.span(), pieces);
    let blanks = vec![quote!(_: impl Sized); arguments.len() + 1];
    for (module, original, pinned) in candidates(arguments) {
        let (is, module, original) = (
            crate::names::local(&format!("is_{original}"), span),
            format_ident!("{module}"),
            format_ident!("{original}"),
        );
        let pinned: TokenStream = pinned.parse().unwrap_or_default();
        bind.extend(code!(span =>
            let __original = &::core::#module::#original;
            let #is = __rt::probe_both(__function, __original).is_same();
            __rt::confirm(#is, __function, &::core::#module::#original::<#pinned>, __original);
        ));
        *described = code!(span => __rt::choose(#is, __rt::functions::#original::__Companion.how(), #described));
        *called = code!(span => if __rt::is(#is) {
            __rt::only_if(#is);
            struct __Other;
            impl __Other { fn #original(self, #(#blanks),*) -> ! { __rt::never() } }
            __rt::choose(#is, __rt::functions::Renamed, __Other).#original #lowered
        } else {
            __rt::only_if(__rt::not(#is));
            #called
        });
    }
}
