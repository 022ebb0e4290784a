//! `#[rules]`: derivatives for another crate's items, written as ordinary code.
//!
//! A rule's body computes what the library's function does, and is differentiated like any other.
//! The value comes from the library's own call, unless the rule is `exact`.

mod impls;
mod modules;
mod structs;

use super::derivative::{Body, Original};
use super::options::Options;
use crate::names::{borrows_exclusively, code, local};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, Error, FnArg, Item, Result, Type};

/// What is differentiated in the place of a function's own body.
#[derive(Clone)]
pub struct Rule {
    pub body: Block,
    /// Whether it gives the library's very value, and so can run in its place.
    pub is_exact: bool,
}

impl Rule {
    fn options(body: &Block, is_exact: bool) -> Options {
        Options { rule: Some(Rule { body: body.clone(), is_exact }), ..Options::default() }
    }

    /// The derivative of the rule, with the value of the plain call. That runs first, on clones.
    pub(super) fn beside(&self, original: &Original, mut followed: Body) -> Body {
        if self.is_exact {
            return followed;
        }
        let (span, inputs) = (Span::call_site(), original.signature.inputs.iter());
        let (mut copies, mut given, mut stores) = (quote!(), Vec::new(), quote!());
        for (index, (input, argument)) in inputs.zip(original.arguments()).enumerate() {
            if is_exclusive(input) {
                let copy = local(&format!("copy{index}"), span);
                copies.extend(quote!(let mut #copy = ::core::clone::Clone::clone(&*#argument);));
                let mut target = argument.clone();
                // The derivative moves its parameters, but for `self`.
                if let FnArg::Typed(_) = input {
                    target = local(&format!("target{index}"), span).into_token_stream();
                    copies.extend(quote!(let #target = #argument; let #argument = &mut *#target;));
                }
                stores.extend(quote!(*#target = #copy;));
                given.push(quote!(&mut #copy));
            } else {
                given.push(quote!(::core::clone::Clone::clone(&#argument)));
            }
        }
        let (path, derivative) = (&original.paths[0], &followed.code);
        followed.code = code!(span => {
            #copies
            let __value = #path(#(#given),*);
            let (_, __shadow, __pullback) = #derivative;
            #stores
            (__value, __shadow, __pullback)
        });
        followed
    }
}

fn is_exclusive(input: &FnArg) -> bool {
    match input {
        FnArg::Receiver(receiver) => borrows_exclusively(receiver) == Some(true),
        FnArg::Typed(typed) => matches!(&*typed.ty, Type::Reference(to) if to.mutability.is_some()),
    }
}

pub fn expand(options: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let mut errors = Vec::new();
    let items = match syn::parse2(tokens)? {
        Item::Impl(block) => impls::expand(options, block, &mut errors)?,
        Item::Mod(module) => modules::expand(options, module, &mut errors)?,
        Item::Struct(declaration) => structs::expand(options, &declaration)?,
        _ => {
            let message = "`#[rules]` goes on an `impl` block, an inline module or a struct";
            return Err(Error::new(Span::call_site(), message));
        }
    };
    let errors = errors.iter().map(Error::to_compile_error);
    Ok(quote!(#(#errors)* #items))
}
