//! The derivative of one function, whatever item it is in.

use super::canary::{self, Canary};
use super::options::Options;
use super::results::{derivative_output, is_retyped, with_opaque_iterator};
use super::signature::{self, Owner, Pullback};
use super::{callbacks, checkpoint, custom, leaves, pointers};
use crate::analysis::live::MOST_PARAMETERS;
use crate::emit;
use crate::kind::Kind;
use crate::lower::{Context, Convention, Input, Syntax};
use crate::names::{
    How, allow_lints, borrows_exclusively, code, flag, inlining, mentions, runtime,
};
use crate::questions::Job;
use crate::tree::{self, Node};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::cell::LazyCell;
use syn::{Attribute, Block, Error, FnArg, Ident, Pat, Result, Signature, Type, parse_quote};

/// A function as the user wrote it.
#[derive(Clone)]
pub struct Original<'o> {
    pub attributes: &'o [Attribute],
    pub signature: &'o Signature,
    pub skips: Vec<bool>,
    /// `None` for a trait's required method.
    pub body: Option<&'o Block>,
    pub owner: &'o Owner,
    pub options: &'o Options,
    /// The path that calls it, and the path that calls its derivative.
    pub paths: [TokenStream; 2],
}

/// An expression of type `Outcome`.
#[derive(Default)]
pub struct Body {
    pub code: TokenStream,
    /// Whether its call is a `TypedCall`. Then its pullback comes after a flag for hiding it.
    pub is_typed: bool,
    /// Whether it may call a function that could call it back.
    pub may_recurse: bool,
    /// Whether it calls a free function.
    nests: bool,
    /// Whether it may give a closure an active argument.
    invokes: bool,
    pub is_inlined: bool,
}

pub struct Derivative {
    /// What goes before it.
    pub preamble: TokenStream,
    pub signature: Signature,
    pub block: TokenStream,
    pub how: How,
}

impl Body {
    fn erased(code: TokenStream) -> Body {
        Body { code, ..Body::default() }
    }

    /// Statements that leave the `Outcome` of a `TypedCall` in `__value`, `__shadow` and `__pullback`,
    /// and in `__is_hidden` the flag for hiding that.
    pub fn typed(&self, arguments: usize) -> TokenStream {
        let (span, rt, code) = (Span::call_site(), runtime(Span::call_site()), &self.code);
        if self.is_typed {
            return code!(span =>
                let __call = #rt::Given::typed(__call);
                let __cx = __call.cx;
                let (__value, __shadow, (__is_hidden, __pullback)) = #code;
            );
        }
        code!(span =>
            let __passing = #rt::Given::typed(__call).pass::<#arguments, _, _>(#rt::No, #rt::Yes);
            let (__call, __is_hidden) = (__passing.erased(), #rt::Yes);
            let __cx = __call.cx;
            let (__value, __shadow, __pullback) = #code;
            let (__shadow, __pullback) = __passing.finish((__shadow, __pullback));
        )
    }
}

/// The result of a typed derivative, with this pullback.
pub fn typed_outcome(pullback: &TokenStream) -> TokenStream {
    let rt = runtime(Span::call_site());
    code!(Span::call_site() => (__value, <__C as #rt::Given<'__t, __M>>::result(__shadow), #rt::Back(#pullback)))
}

impl Original<'_> {
    /// The kind of pullback that is granted to an item that asks for this one.
    fn granted(&self, wanted: Pullback) -> Pullback {
        match wanted {
            Pullback::Cleared => wanted,
            _ if self.is_retyped() => Pullback::Retyped,
            _ if wanted.is_typed() && self.signature.inputs.len() > MOST_PARAMETERS => {
                Pullback::Erased
            }
            Pullback::Opaque if !self.is_transformed() => Pullback::Erased,
            Pullback::Opaque if !self.can_be_opaque() => Pullback::Hidden,
            _ => wanted,
        }
    }

    /// Whether its derivative's value has another type than its own.
    fn is_retyped(&self) -> bool {
        is_retyped(self.signature) || callbacks::keeps_closure(self)
    }

    /// Whether its pullback's type can list all of its generics. One that may hold a lifetime would
    /// have to outlive the tape.
    pub fn can_be_opaque(&self) -> bool {
        let context = self.owner.context(self.signature);
        context.knows_generics
            && context.opaque.is_empty()
            && !mentions(self.signature.inputs.to_token_stream(), &|word| word == "impl")
    }

    /// Whether its derivative is that of its body, and no more.
    fn is_transformed(&self) -> bool {
        let Options { rule, is_constant, is_checkpoint, .. } = self.options;
        rule.is_none() && !is_constant && !is_checkpoint && !self.options.is_custom()
    }

    pub fn derivative(&self, name: Ident, wanted: Pullback, errors: &mut Vec<Error>) -> Derivative {
        if let Some(signature) =
            &pointers::with_closures(self).or_else(|| with_opaque_iterator(self))
        {
            return Original { signature, ..self.clone() }.derivative(name, wanted, errors);
        }
        let pullback = self.granted(wanted);
        let convention = if pullback.is_typed() { Convention::Typed } else { Convention::Erased };
        let (body, Canary { items, gate }) = (self.body(convention, errors), canary::of(self));
        let block = match pullback.is_typed() {
            true => self.typed_block(&body, pullback, &gate),
            false => self.erased_block(&body, pullback, &gate),
        };
        let (shared, allow) =
            (signature::inherited(self.attributes, "cfg track_caller"), allow_lints());
        let inline = inlining(body.is_inlined);
        let preamble = quote!(#items #shared #[doc(hidden)] #inline #allow);
        let derivative = signature::derivative(self, name, pullback);
        #[cfg(feature = "print")]
        if self.options.is_printed && self.body.is_some() {
            errors.extend(super::print::print(&self.signature.ident, &derivative, &block).err());
        }
        let how = How {
            is_retyped: !self.options.is_constant && self.is_retyped(),
            is_constant: self.options.is_constant,
            skips: self.skips.contains(&true),
            calls: callbacks::calls_closure(self, body.invokes),
            is_typed: pullback.is_typed(),
            recurs: (pullback == Pullback::Opaque && body.may_recurse)
                .then(|| leaves::has_own_types(self).unwrap_or_else(|| flag(true))),
            nests: pullback == Pullback::Opaque && body.nests,
            ..How::default()
        };
        Derivative { preamble, signature: derivative, block, how }
    }

    fn typed_block(&self, body: &Body, pullback: Pullback, gate: &TokenStream) -> TokenStream {
        let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
        let (statements, is_deep) =
            (body.typed(self.signature.inputs.len()), flag(body.may_recurse));
        if pullback == Pullback::Hidden {
            let deepen = body.may_recurse.then(|| self.deepen(&quote!(true)));
            let outcome = typed_outcome(&code!(span => __cx.hide(#is_deep, __pullback)));
            return quote!({ #gate #deepen #statements #outcome });
        }
        let deepen = body.may_recurse.then(|| self.deepen(&code!(span => #rt::is(__late.get()))));
        let outcome = typed_outcome(&code!(span => __cx.hide_if(__is_hidden, __pullback)));
        code!(span => {
            #gate
            let __late = #rt::late();
            #deepen
            #statements
            if false { __late.learn(&__is_hidden); }
            #outcome
        })
    }

    fn erased_block(&self, body: &Body, pullback: Pullback, gate: &TokenStream) -> TokenStream {
        let (span, rt, code) = (Span::call_site(), runtime(Span::call_site()), &body.code);
        let is_deep = body.may_recurse && matches!(pullback, Pullback::Erased | Pullback::Skipping);
        let deepen = is_deep.then(|| self.deepen(&quote!(true)));
        let erased = match is_deep {
            true => code!(span => __call.cx.erase(#rt::Deep(__pullback))),
            false => code!(span => __call.cx.erase(__pullback)),
        };
        let finish = match pullback {
            Pullback::Skipping => code!(span => #rt::Skipping(#erased)),
            Pullback::Retyped => code!(span => #rt::Retyped(#erased)),
            Pullback::Cleared => code!(span => #rt::Cleared(__mark)),
            _ => erased,
        };
        let mark =
            (pullback == Pullback::Cleared).then(|| code!(span => let __mark = __call.cx.mark();));
        code!(span => {
            let __call = #rt::Is::itself(__call);
            #mark
            #gate
            #deepen
            let (__value, __shadow, __pullback) = #code;
            (__value, __shadow, #finish)
        })
    }

    /// A call of the derivative, with the arguments of its own signature and this `Call`.
    pub fn derivative_call(&self, arguments: &[TokenStream], call: &TokenStream) -> TokenStream {
        let (path, generics) = (&self.paths[1], self.turbofish(quote!(_, _)));
        let call = quote!(#path #generics(#(#arguments,)* #call));
        match self.signature.safety {
            syn::Safety::Unsafe(_) => quote!(unsafe { #call }),
            _ => call,
        }
    }

    /// Starts the derivative again on a new piece of stack, if little of this one is left.
    fn deepen(&self, condition: &TokenStream) -> TokenStream {
        let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
        let call = self.derivative_call(&self.arguments(), &code!(span => __call));
        code!(span => if #condition && #rt::is_stack_low() { return #rt::with_more_stack(move || #call); })
    }

    fn asks_for_inlining(&self) -> bool {
        self.attributes.iter().any(|attribute| {
            attribute.path().is_ident("inline")
                && attribute.parse_args().is_ok_and(|argument: Ident| argument == "always")
        })
    }

    pub fn is_typed(&self) -> bool {
        self.is_transformed() && self.signature.asyncness.is_none()
    }

    pub fn is_generic(&self) -> bool {
        let Signature { generics, inputs, .. } = self.signature;
        generics.params.len() > generics.lifetimes().count()
            || mentions(inputs.to_token_stream(), &|word| word == "impl")
    }

    pub fn arguments(&self) -> Vec<TokenStream> {
        signature::name_arguments(&mut self.signature.clone())
    }

    /// After an error the body is a stub, so that the function's callers raise no more.
    pub fn body(&self, convention: Convention, errors: &mut Vec<Error>) -> Body {
        let erased = |block| self.transformed(block, Convention::Erased);
        let body = match self.body {
            _ if let Some(keyword) = self.signature.asyncness => Err(Error::new(
                keyword.span,
                "an `async` function cannot be differentiated: move the arithmetic into a plain \
                    function",
            )),
            _ if let Some(rule) = &self.options.rule => {
                erased(&rule.body).map(|followed| rule.beside(self, followed))
            }
            _ if self.options.is_constant => Ok(Body::erased(self.constant())),
            _ if self.options.is_custom() => custom::body(self).map(Body::erased),
            Some(block) if self.options.is_checkpoint => erased(block).and_then(|taped| {
                let code = checkpoint::body(self, &taped.code)?;
                Ok(Body { code, is_inlined: false, ..taped })
            }),
            Some(block) => self.transformed(block, convention),
            None => return self.stub(),
        };
        body.map_err(|error| errors.push(error)).unwrap_or_else(|()| self.stub())
    }

    fn stub(&self) -> Body {
        let rt = runtime(Span::call_site());
        let value = if self.body.is_some() && is_retyped(self.signature) {
            self.plain_call()
        } else {
            quote!(#rt::never())
        };
        Body::erased(code!(Span::call_site() => (#value, __call.cx.constant(), #rt::Zero)))
    }

    pub fn plain_call(&self) -> TokenStream {
        let (path, generics, arguments) =
            (&self.paths[0], self.turbofish(quote!()), self.arguments());
        let call = quote!(#path #generics(#(#arguments),*));
        if matches!(self.signature.safety, syn::Safety::Unsafe(_)) {
            quote!(unsafe { #call })
        } else {
            call
        }
    }

    pub fn turbofish(&self, more: TokenStream) -> TokenStream {
        let names = self.signature.generics.params.iter().filter_map(|parameter| match parameter {
            syn::GenericParam::Type(parameter) => Some(&parameter.ident),
            syn::GenericParam::Const(parameter) => Some(&parameter.ident),
            syn::GenericParam::Lifetime(_) => None,
        });
        quote!(::<#(#names,)* #more>)
    }

    /// Makes constants of what the chosen arguments lend.
    pub fn clears(&self, is_chosen: impl Fn(usize) -> bool) -> TokenStream {
        let span = Span::call_site();
        let clears = self.parameters().into_iter().zip(self.arguments()).enumerate().filter_map(
            |(index, ((_, ty), argument))| {
                let shadow = code!(span => __call.shadows[#index]);
                let clear = || emit::clear(&code!(span => __call.cx), &argument, &shadow);
                (is_chosen(index) && Kind::of(&ty, &[]).may_lend()).then(clear)
            },
        );
        clears.collect()
    }

    /// What it writes through its arguments is a constant too.
    fn constant(&self) -> TokenStream {
        let (span, call, clears) = (Span::call_site(), self.plain_call(), self.clears(|_| true));
        let rt = runtime(span);
        code!(span => __call.defer(|_, _| {
            #clears
            (#call, #rt::Source::CONSTANT)
        }))
    }

    pub fn parameters(&self) -> Vec<(Pat, Type)> {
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
        self.signature.inputs.iter().map(parameter).collect()
    }

    fn transformed(&self, block: &Block, convention: Convention) -> Result<Body> {
        let body = syn::Expr::Block(syn::ExprBlock {
            attrs: Vec::new(),
            label: None,
            block: block.clone(),
        });
        let mut all = Body {
            is_typed: convention != Convention::Erased,
            is_inlined: true,
            ..Body::default()
        };
        let code = crate::configurations::each(&body, &mut |body| {
            let configured = self.configured(body, convention)?;
            all.is_inlined &= configured.is_inlined;
            all.may_recurse |= configured.may_recurse;
            all.nests |= configured.nests;
            all.invokes |= configured.invokes;
            Ok(configured.code)
        })?;
        Ok(Body { code, ..all })
    }

    fn configured(&self, body: &syn::Expr, convention: Convention) -> Result<Body> {
        let context = Context {
            is_streaming: self.options.is_streaming,
            convention,
            ..self.owner.context(self.signature)
        };
        let (syntax, parameters) = (Syntax::default(), self.parameters());
        let inputs = parameters.iter().zip(&self.skips).map(|((pattern, ty), &is_skipped)| Input {
            pattern,
            ty: Some(ty),
            is_skipped,
        });
        let (output, arguments) = (&derivative_output(self.signature), &self.arguments());
        let job = Job { context: &context, inputs: inputs.collect(), output, body, arguments };
        let program = job.lower(&syntax)?;
        let is_streamed =
            |part: &tree::Expr| matches!(part.node, Node::Each { name, .. } if name == "sum");
        if self.options.is_streaming && !tree::any(&program.function.body, &is_streamed) {
            return Err(Error::new(
                self.signature.ident.span(),
                "a `streaming` function needs a sum of the form `items.map(|item| term).sum()`",
            ));
        }
        let tracked = LazyCell::new(|| crate::analysis::tracked::variables(&program));
        let is_invoked = |part: &tree::Expr| {
            matches!(&part.node, Node::Invoke(_, arguments)
                if arguments.iter().any(|argument| !argument.uses.names.is_disjoint(&tracked)))
        };
        Ok(Body {
            invokes: tree::any(&program.function.body, &is_invoked),
            code: job.derivative(&program)?,
            is_typed: convention != Convention::Erased,
            may_recurse: tree::any(&program.function.body, &|part| part.may_call()),
            nests: tree::any(&program.function.body, &|part| part.calls_by_name()),
            is_inlined: self.asks_for_inlining() || program.function.is_inlined(),
        })
    }
}
