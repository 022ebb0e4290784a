//! The derivative of one function, whatever item it is in.

use super::shapes::Shapes;
use super::signature::{Convention, flag_name};
use crate::items::signature::{Owner, inherited};
use crate::lower::{self, Input, Syntax};
use crate::names::{allow_lints, borrows_exclusively, code, inlining};
use crate::tree::{self, Program};
use crate::typed::names::{engine, way_name};
use crate::typed::print::{self, Flags};
use crate::typed::{differentiate, steps};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Block, Error, FnArg, Generics, Ident, Pat, Signature, Type, parse_quote};

/// A body of more nodes than this is worth a call.
const INLINED_NODES: usize = 160;

/// A function as the user wrote it, less its `#[tangent(skip)]`s.
pub struct Original<'o> {
    pub attributes: &'o [Attribute],
    pub signature: &'o Signature,
    pub skips: Vec<bool>,
    pub block: &'o Block,
    pub owner: &'o Owner,
}

pub struct Derivative {
    body: Option<steps::Body>,
    pub is_erased: bool,
    /// What goes before its signature.
    pub attributes: TokenStream,
}

pub fn shapes(owner: &Owner, signature: &Signature) -> Shapes {
    let context = owner.context(signature);
    let mut generic = [context.floats.clone(), context.opaque, context.constants].concat();
    generic.extend((!owner.is_concrete).then(|| format_ident!("Self")));
    Shapes { floats: context.floats, generic, owner: None }
}

pub fn parameters(signature: &Signature) -> (Vec<Pat>, Vec<Type>) {
    let parameter = |input: &FnArg| match input {
        FnArg::Typed(typed) => (Pat::clone(&typed.pat), Type::clone(&typed.ty)),
        FnArg::Receiver(receiver) => {
            let (ident, mutability) = (Ident::from(receiver.self_token), receiver.mutability);
            let ty = match borrows_exclusively(receiver) {
                Some(true) => parse_quote!(&mut Self),
                Some(false) => parse_quote!(&Self),
                None => parse_quote!(Self),
            };
            (
                Pat::Ident(syn::PatIdent {
                    attrs: Vec::new(),
                    by_ref: None,
                    mutability,
                    ident,
                    subpat: None,
                }),
                ty,
            )
        }
    };
    signature.inputs.iter().map(parameter).unzip()
}

impl Original<'_> {
    pub fn convention<'c>(&'c self, shapes: &'c Shapes) -> Convention<'c> {
        Convention::new(self.signature, &parameters(self.signature).1, &self.skips, shapes)
    }

    /// Shows `read` the tree of the body.
    pub fn lowered<T>(&self, read: impl FnOnce(&Program) -> syn::Result<T>) -> syn::Result<T> {
        let (context, syntax) = (self.owner.context(self.signature), Syntax::default());
        let (patterns, types) = parameters(self.signature);
        let inputs = patterns.iter().zip(&types).zip(&self.skips);
        let inputs =
            inputs.map(|((pattern, ty), &is_skipped)| Input { pattern, ty: Some(ty), is_skipped });
        let block = syn::Expr::Block(syn::ExprBlock {
            attrs: Vec::new(),
            label: None,
            block: self.block.clone(),
        });
        read(&lower::lower(&syntax, &context, inputs.collect(), &self.signature.output, &block)?)
    }

    /// After an error the body is a stub, so that the function's callers raise no more.
    pub fn differentiate(&self, convention: &Convention, errors: &mut Vec<Error>) -> Derivative {
        let (mut loops, mut nodes) = (0, 0);
        let body = self.lowered(|program| {
            nodes = tree::count(&program.function.body, |_| true);
            let body = differentiate::body(program, &convention.interface)?;
            loops = steps::long_loops(&body.steps);
            Ok(body)
        });
        // In a very large function, the optimiser gives up on keeping a loop's floats in registers. So a
        // backward sweep of several loops stays apart from its caller's.
        let is_apart = loops > 1;
        let body = body.map_err(|error| errors.push(error)).ok();
        let is_erased = body.is_none() || is_apart || convention.may_borrow(&self.owner.generics);
        let inline = inlining(!is_apart && nodes <= INLINED_NODES);
        let (shared, allow) = (inherited(self.attributes, "cfg track_caller"), allow_lints());
        Derivative { body, is_erased, attributes: quote!(#shared #[doc(hidden)] #inline #allow) }
    }

    /// The derivative as a function called `name`, after its attributes.
    pub fn function(
        &self,
        name: Ident,
        must_erase: bool,
        errors: &mut Vec<Error>,
    ) -> (TokenStream, TokenStream) {
        let shapes = shapes(self.owner, self.signature);
        let convention = self.convention(&shapes);
        let mut derivative = self.differentiate(&convention, errors);
        derivative.is_erased |= must_erase;
        let (signature, block) = derivative.function(&convention, name, &self.owner.generics);
        (derivative.attributes, quote!(#signature #block))
    }

    /// A companion's `derivative`, whose pullback keeps the arguments and runs the function again. For
    /// a product of small matrices, that is far less than a record of each multiplication.
    pub fn recomputed(&self, errors: &mut Vec<Error>) -> (TokenStream, TokenStream) {
        let (attributes, recorded) = self.function(format_ident!("recorded"), false, errors);
        let shapes = shapes(self.owner, self.signature);
        let convention = self.convention(&shapes);
        let signature =
            convention.derivative(format_ident!("derivative"), &self.owner.generics, false);
        let (arguments, inline) =
            (convention.interface.parameters.iter().map(|parameter| &parameter.0), inlining(true));
        let block = code!(Span::call_site() => {
            __call.recomputed(#inline move |__call| Self::recorded(#(#arguments,)* __call))
        });
        (quote!(#inline), quote!(#signature #block #attributes #recorded))
    }
}

impl Derivative {
    pub fn function(
        &self,
        convention: &Convention,
        name: Ident,
        outer: &Generics,
    ) -> (Signature, TokenStream) {
        let count = convention.interface.parameters.len();
        let block =
            self.block(&Flags { parameters: (0..count).map(flag).collect(), any: quote!(__L) });
        (convention.derivative(name, outer, self.is_erased), block)
    }

    pub fn block(&self, flags: &Flags) -> TokenStream {
        let engine = engine();
        match &self.body {
            Some(body) => print::outcome(body, flags, self.is_erased),
            None => code!(Span::call_site() => { #engine::never() }),
        }
    }
}

pub fn flag(index: usize) -> TokenStream {
    let name = flag_name(index);
    quote!(#name)
}

/// The method that says how a method's derivative takes its receiver, after its attributes.
pub fn way(attributes: &[Attribute], signature: &Signature) -> Option<(TokenStream, TokenStream)> {
    let way = match borrows_exclusively(signature.receiver()?) {
        Some(true) => quote!(ByMut),
        Some(false) => quote!(ByRef),
        None => quote!(ByValue),
    };
    let (engine, name, conditions, allow) =
        (engine(), way_name(&signature.ident), inherited(attributes, "cfg"), allow_lints());
    Some((
        quote!(#conditions #[doc(hidden)] #allow),
        quote!(fn #name(&self) -> #engine::#way { #engine::never() }),
    ))
}
