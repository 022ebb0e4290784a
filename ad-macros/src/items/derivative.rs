//! The derivative of one function, whatever item it is in.

use super::canary::{self, Canary};
use super::options::Options;
use super::signature::{self, Owner, Pullback};
use super::{checkpoint, custom};
use crate::emit;
use crate::kind::Kind;
use crate::lower::{Context, Input, Syntax};
use crate::names::{
    allow_lints, borrows_exclusively, code, inlining, is_retyped, mentions, runtime,
};
use crate::questions::Job;
use crate::tree::{self, Node};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Block, Error, FnArg, Ident, Pat, Result, Signature, Type, parse_quote};

/// A function as the user wrote it.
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
pub struct Body {
    pub code: TokenStream,
    /// Whether it calls no function that could call it back.
    is_leaf: bool,
    /// Whether it calls a function or a method that may be the user's.
    may_recurse: bool,
    pub is_inlined: bool,
}

impl Original<'_> {
    /// What goes before the derivative, its signature and its body.
    ///
    /// `pullback` is the kind that the item asks for. `Inline` is granted only where it can be.
    pub fn derivative(
        &self,
        name: Ident,
        mut pullback: Pullback,
        errors: &mut Vec<Error>,
    ) -> (TokenStream, Signature, TokenStream) {
        let Body { code, is_leaf, may_recurse, is_inlined } = self.body(errors);
        let signature = self.signature;
        if is_retyped(signature) && pullback != Pullback::Cleared {
            pullback = Pullback::Retyped;
        } else if pullback == Pullback::Inline && (self.is_generic() || !is_leaf) {
            pullback = Pullback::Erased;
        }
        let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
        let is_deep = may_recurse && matches!(pullback, Pullback::Erased | Pullback::Skipping);
        let deepen = is_deep.then(|| self.deepen());
        let erased = match is_deep {
            true => code!(span => __call.cx.erase(#rt::Deep(__pullback))),
            false => code!(span => __call.cx.erase(__pullback)),
        };
        let finish = match pullback {
            Pullback::Inline => code!(span => __pullback),
            Pullback::Erased => erased,
            Pullback::Skipping => code!(span => #rt::Skipping(#erased)),
            Pullback::Retyped => code!(span => #rt::Retyped(#erased)),
            Pullback::Cleared => code!(span => #rt::Cleared(__mark)),
        };
        let Canary { items, gate } = canary::of(self);
        let mark =
            (pullback == Pullback::Cleared).then(|| code!(span => let __mark = __call.cx.mark();));
        let block = code!(span => {
            let __call = #rt::Is::itself(__call);
            #mark
            #gate
            #deepen
            let (__value, __shadow, __pullback) = #code;
            (__value, __shadow, #finish)
        });
        let (shared, allow) =
            (signature::inherited(self.attributes, "cfg track_caller"), allow_lints());
        let inline = inlining(is_inlined);
        let preamble = quote!(#items #shared #[doc(hidden)] #inline #allow);
        let derivative = signature::derivative(self, name, pullback);
        #[cfg(feature = "print")]
        if self.options.is_printed && self.body.is_some() {
            errors.extend(super::print::print(&signature.ident, &derivative, &block).err());
        }
        (preamble, derivative, block)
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
    fn deepen(&self) -> TokenStream {
        let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
        let call = self.derivative_call(&self.arguments(), &code!(span => __call));
        code!(span => if #rt::is_stack_low() { return #rt::with_more_stack(move || #call); })
    }

    fn asks_for_inlining(&self) -> bool {
        self.attributes.iter().any(|attribute| {
            attribute.path().is_ident("inline")
                && attribute.parse_args().is_ok_and(|argument: Ident| argument == "always")
        })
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
    pub fn body(&self, errors: &mut Vec<Error>) -> Body {
        let body = match self.body {
            _ if let Some(keyword) = self.signature.asyncness => Err(Error::new(
                keyword.span,
                "an `async` function cannot be differentiated: move the arithmetic into a plain \
                    function",
            )),
            _ if let Some(rule) = &self.options.rule => {
                self.transformed(&rule.body).map(|followed| rule.beside(self, followed))
            }
            _ if self.options.is_constant => Ok(Body {
                code: self.constant(),
                is_leaf: true,
                may_recurse: false,
                is_inlined: false,
            }),
            _ if self.options.is_custom() => custom::body(self).map(|code| Body {
                code,
                is_leaf: false,
                may_recurse: false,
                is_inlined: false,
            }),
            Some(block) if self.options.is_checkpoint => {
                self.transformed(block).and_then(|taped| {
                    Ok(Body {
                        code: checkpoint::body(self, &taped.code)?,
                        is_leaf: false,
                        may_recurse: taped.may_recurse,
                        is_inlined: false,
                    })
                })
            }
            Some(block) => self.transformed(block),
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
        Body {
            code: code!(Span::call_site() => (#value, __call.cx.constant(), #rt::Zero)),
            is_leaf: true,
            may_recurse: false,
            is_inlined: false,
        }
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

    fn transformed(&self, block: &Block) -> Result<Body> {
        let body = syn::Expr::Block(syn::ExprBlock {
            attrs: Vec::new(),
            label: None,
            block: block.clone(),
        });
        let (mut is_leaf, mut is_inlined, mut may_recurse) = (true, true, false);
        let code = crate::configurations::each(&body, &mut |body| {
            let configured = self.configured(body)?;
            is_leaf &= configured.is_leaf;
            is_inlined &= configured.is_inlined;
            may_recurse |= configured.may_recurse;
            Ok(configured.code)
        })?;
        Ok(Body { code, is_leaf, is_inlined, may_recurse })
    }

    fn configured(&self, body: &syn::Expr) -> Result<Body> {
        let context = Context {
            is_streaming: self.options.is_streaming,
            ..self.owner.context(self.signature)
        };
        let (syntax, parameters) = (Syntax::default(), self.parameters());
        let inputs = parameters.iter().zip(&self.skips).map(|((pattern, ty), &is_skipped)| Input {
            pattern,
            ty: Some(ty),
            is_skipped,
        });
        let (output, arguments) = (&self.signature.output, &self.arguments());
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
        let is_leaf = !tree::any(&program.function.body, &|part| {
            matches!(part.node, Node::Call(..)) && part.kind != Kind::Float
                || part.is_unknown_macro()
        });
        let calls_own_method = tree::any(
            &program.function.body,
            &|part| matches!(&part.node, Node::Method(method) if *method.receiver.kind.peeled() == Kind::Unknown),
        );
        Ok(Body {
            may_recurse: !is_leaf || calls_own_method,
            code: job.derivative(&program)?,
            is_leaf,
            is_inlined: self.asks_for_inlining() || program.function.is_inlined(),
        })
    }
}
