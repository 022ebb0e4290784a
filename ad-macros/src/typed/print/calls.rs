//! Calls and operators. Where a callee may have no derivative, the plain call is written too, and a
//! flag keeps one of the two alive.

use super::{Printer, at, site, watcher};
use crate::kind::names_type;
use crate::names::{code, inner_flag};
use crate::typed::names::{derivative_name, shadow, static_names};
use crate::typed::steps::{Argument, Call, Callee, Code, Form, Receiver};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{AngleBracketedGenericArguments, ExprPath, GenericArgument, Ident, Index, PathArguments};

/// The pieces of one call.
struct Parts<'c> {
    /// The variable that has the `Call`.
    call: Ident,
    codes: Vec<TokenStream>,
    step: &'c Call,
    span: Span,
}

#[derive(Default)]
struct Printed {
    before: TokenStream,
    outcome: TokenStream,
    /// Code for the type checker alone.
    checks: TokenStream,
}

impl Printer<'_> {
    pub(super) fn call(&mut self, step: &Call) -> TokenStream {
        let Call { value, result, callee, arguments, span, .. } = step;
        let codes = arguments.iter().map(|argument| match &argument.code {
            Code::Plain(code) | Code::ClosureName(code) => code.clone(),
            Code::Closure(closure) => {
                let closure = self.closure(closure);
                quote!(&mut #closure)
            }
        });
        let codes = codes.collect();
        let call = crate::names::local(&format!("c{result}"), *span);
        let parts = Parts { call: call.clone(), codes, step, span: *span };
        let Printed { before, outcome, mut checks } = match callee {
            Callee::Operator { name, token, form, on_floats } => {
                parts.operator(name, token, *form, *on_floats)
            }
            Callee::Method { name, turbofish, receiver } => {
                parts.method(name, turbofish.as_ref(), receiver)
            }
            Callee::Function { path, .. } if is_associated(path) => {
                parts.associated(path, ["f", "o", "y"].map(|stem| self.name(stem)))
            }
            Callee::Function { path, is_hidden } => parts.free(path, *is_hidden, self.name("f")),
            Callee::Closure(closure) => {
                let codes = &parts.codes;
                Printed { outcome: quote!(#closure(#(#codes,)* #call)), ..Printed::default() }
            }
        };
        let pullback = site(*result);
        if self.watched.contains(result) {
            let watcher = watcher(*result);
            checks.extend(quote!(#watcher.learn(&#pullback);));
        }
        let undo = self.undo_call(step, &pullback);
        self.undo(Some(pullback.clone()), undo);

        let shadows =
            arguments.iter().map(|argument| at(*span, Self::shadow_or_nil(argument.register)));
        let updates = arguments.iter().enumerate().filter(|(_, argument)| argument.is_updated);
        let updates = updates.filter_map(|(index, argument)| {
            let (own, index) = (shadow(argument.register?), Index::from(index));
            Some(code!(*span => #own = __updated.#index;))
        });
        let checks =
            (!checks.is_empty()).then(|| code!(*span => if false { __ty::never(); #checks }));
        let (flag, result) = (self.flag(*result), self.define(*result));
        code!(*span =>
            let #call = __cx.call::<#flag, _>((#(#shadows,)*));
            #before
            let (mut #value, mut #result, __updated, #pullback) = #outcome;
            #checks
            #(#updates)*
        )
    }

    fn undo_call(&mut self, step: &Call, pullback: &Ident) -> TokenStream {
        let (span, seed) = (step.span, self.adjoint(step.result));
        let adjoints = Vec::from_iter(
            step.arguments.iter().map(|argument| argument.register.map(|own| self.adjoint(own))),
        );
        let changed =
            step.arguments.iter().zip(&adjoints).map(|(argument, adjoint)| match adjoint {
                Some(adjoint) if argument.is_updated => quote!(__ty::take(&mut #adjoint)),
                _ => quote!(__ty::zero()),
            });
        let pull = if step.arguments.iter().any(|argument| argument.is_updated) {
            code!(span => __ty::Pull::pull(#pullback, #seed, (#(#changed,)*), __care))
        } else {
            code!(span => __ty::pull(#pullback, #seed, __care))
        };
        let terms = Vec::from_iter(
            (0..adjoints.len()).map(|index| crate::names::local(&format!("d{index}"), span)),
        );
        let additions = adjoints.iter().zip(&terms).filter(|pair| pair.0.is_some());
        let additions = additions.map(|(adjoint, term)| quote!(__ty::add(&mut #adjoint, #term);));
        quote!(let (#(#terms,)*) = #pull; #(#additions)*)
    }
}

impl Parts<'_> {
    fn operator(&self, name: &str, token: &TokenStream, form: Form, on_floats: bool) -> Printed {
        let (Parts { call, span, .. }, [left, right]) = (self, [&self.codes[0], &self.codes[1]]);
        let (name, value) = (format_ident!("{name}"), &self.step.value);
        let plain =
            if form == Form::Unary { quote!(#token #left) } else { quote!(#left #token #right) };
        let operator = code!(*span => (#call.activity(), __ty::op::#name));
        let (outcome, checks) = match form {
            Form::Compound => (
                code!(*span => __ty::Compound::apply(&mut #left, #right, #operator, #call)),
                quote!(#plain;),
            ),
            _ if on_floats => {
                (code!(*span => #call.floats(__ty::op::#name, &#left, &#right, #plain)), quote!())
            }
            // The compiler types an operator on literals earlier than it can a trait's call.
            _ => (
                code!(*span => __ty::Binary::apply(#left, #right, #operator, #call)),
                code!(*span => __ty::same(&#value, &(#plain));),
            ),
        };
        Printed { outcome, checks, ..Printed::default() }
    }

    /// Whether the plain call could be written. A closure has become its derivative.
    fn may_be_plain(&self, turbofish: Option<&AngleBracketedGenericArguments>) -> bool {
        let is_plain = |argument: &Argument| matches!(argument.code, Code::Plain(_));
        turbofish.is_none() && self.step.arguments.iter().all(is_plain)
    }

    /// The user's generic arguments, and blanks for the mode, the flags and the shapes.
    fn forwarded(&self, turbofish: Option<&AngleBracketedGenericArguments>) -> Option<TokenStream> {
        let given = turbofish?
            .args
            .iter()
            .filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
        let blanks = vec![quote!(_); 2 + 2 * self.codes.len()];
        Some(quote!(::<#(#given,)* #(#blanks),*>))
    }

    fn either(
        &self,
        is_plain: &TokenStream,
        plain: &TokenStream,
        derivative: &TokenStream,
    ) -> TokenStream {
        let Parts { call, span, .. } = self;
        code!(*span => if __ty::is(#is_plain) {
            __ty::only_if(#is_plain);
            __ty::pick(#is_plain, #call.plain(#plain))
        } else {
            __ty::only_if(__rt::not(#is_plain));
            #derivative
        })
    }

    fn require_rule(&self, is_plain: &TokenStream, arguments: &[Argument]) -> TokenStream {
        let (Parts { call, span, .. }, value) = (self, &self.step.value);
        let (mut inert, mut writes) = (
            code!(*span => __ty::probe(&#value).is_inert()),
            code!(*span => __ty::probe(&#value).is_unit()),
        );
        if self.step.is_observed {
            (inert, writes) = (inner_flag(true), inner_flag(false));
        }
        if arguments.iter().any(|argument| argument.is_updated) {
            writes = inner_flag(true);
        }
        let is_plain = at(*span, is_plain.clone());
        code!(*span => __ty::require_rule(#is_plain, #call, #inert, #writes);)
    }

    fn method(
        &self,
        name: &Ident,
        turbofish: Option<&AngleBracketedGenericArguments>,
        receiver: &Receiver,
    ) -> Printed {
        let (Parts { call, span, .. }, this, codes) = (self, &self.codes[0], &self.codes[1..]);
        let (hidden, generics) = (derivative_name(name), self.forwarded(turbofish));
        let (Receiver::Unknown { way, may_write, may_move }, true) =
            (receiver, self.may_be_plain(turbofish))
        else {
            return Printed {
                outcome: quote!(#this.#hidden #generics(#(#codes,)* #call)),
                ..Printed::default()
            };
        };
        let pass = |flag: TokenStream, receiver: TokenStream| code!(*span => if __ty::is(#flag) { __ty::only_if(#flag); __ty::pick(#flag, #receiver) } else);
        let exclusive =
            may_write.then(|| pass(quote!(#way.exclusive), code!(*span => #this.__ad_exclusive())));
        let taken = may_move.then(|| pass(quote!(#way.taken), this.clone()));
        let others = may_write
            .then(|| quote!(#way.exclusive))
            .into_iter()
            .chain(may_move.then(|| quote!(#way.taken)));
        let others = others.reduce(|first, second| quote!(__rt::or(#first, #second)));
        let receiver = match others {
            Some(others) => {
                code!(*span => #exclusive #taken { __ty::pick(__rt::not(#others), &#this) })
            }
            None => code!(*span => &#this),
        };
        let blanks = vec![quote!(_: impl Sized); codes.len() + 1];
        let derivative = code!(*span => {
            struct __Fallback;
            impl __Fallback { fn #hidden(self, #(#blanks),*) -> ! { __ty::never() } }
            __ty::choose(__rt::not(#way.plain), #receiver, __Fallback).#hidden(#(#codes,)* #call)
        });
        // While the receiver is held, a method without a derivative can only read it.
        let mut plain = quote!(#this.#name(#(#codes),*));
        if *may_write {
            plain = code!(*span => __ty::holding(__ty::hold(#call.activity(), &#this), #plain));
        }
        let is_plain = quote!(#way.plain);
        let (outcome, checks) = (
            self.either(&is_plain, &plain, &derivative),
            self.require_rule(&is_plain, &self.step.arguments[1..]),
        );
        Printed { outcome, checks, ..Printed::default() }
    }

    /// A function's companion is a type of its name, so `use` finds it, or else leaves the fallback.
    fn free(&self, path: &ExprPath, is_hidden: bool, is_plain: Ident) -> Printed {
        let (Parts { call, span, codes, .. }, (bare, turbofish)) = (self, without_turbofish(path));
        let names = Vec::from_iter(bare.path.segments.iter().map(|segment| &segment.ident));
        if let [.., module, name] = names[..]
            && module == "mem"
            && among("swap replace take", &name.to_string())
        {
            return Printed {
                outcome: code!(*span => __ty::functions::#name::derivative(#(#codes,)* #call)),
                checks: code!(*span => __ty::same(&#bare::<()>, &::core::mem::#name::<()>);),
                ..Printed::default()
            };
        }
        let import = (!is_hidden).then(|| code!(*span => use #bare as __Callee;));
        let generics = self.forwarded(turbofish);
        let derivative =
            code!(*span => ({ #import __Callee::derivative #generics })(#(#codes,)* #call));
        if !self.may_be_plain(turbofish) {
            return Printed { outcome: derivative, ..Printed::default() };
        }
        let blanks = vec![quote!(_: impl Sized); codes.len() + 1];
        let either = self.either(&quote!(#is_plain), &quote!(#path(#(#codes),*)), &derivative);
        let outcome = code!(*span => {
            struct __Callee;
            impl __Callee {
                const IS_PLAIN: __ty::Yes = __ty::Yes;
                fn derivative(#(#blanks),*) -> ! { __ty::never() }
            }
            #is_plain = { #import __Callee::IS_PLAIN };
            #either
        });
        let checks = self.require_rule(&quote!(#is_plain), &self.step.arguments);
        Printed { before: quote!(let #is_plain;), outcome, checks }
    }

    /// An associated function's derivative is one too, and every type has the fallback, through a
    /// trait. A library's rule could not be told from that, so it is looked for after the fallback
    /// has told the owner's type.
    fn associated(&self, path: &ExprPath, [late, owner, way]: [Ident; 3]) -> Printed {
        let (Parts { call, span, codes, .. }, (mut target, turbofish)) =
            (self, without_turbofish(path));
        let Some(last) = target.path.segments.last_mut() else { return Printed::default() };
        let (hidden, [rule, way_name]) = (derivative_name(&last.ident), static_names(&last.ident));
        let (is_tabulating, generics) = (last.ident == "from_fn", self.forwarded(turbofish));
        last.ident = hidden.clone();
        let derivative = quote!(#target #generics(#(#codes,)* #call));
        if !self.may_be_plain(turbofish) && !is_tabulating {
            return Printed { outcome: derivative, ..Printed::default() };
        }
        let blanks = vec![quote!(_: impl Sized); codes.len()];
        let fallback = code!(*span =>
            trait __Fallback {
                fn #hidden<'t, M: __ty::Mode, L: __ty::Flag, A: __ty::Shadows>(
                    #(#blanks,)* call: __ty::Call<'t, M, L, A>,
                ) -> __ty::Missing<'t, M, L, A, Self> {
                    __ty::missing(call)
                }
            }
            impl<T: ?Sized> __Fallback for T {}
        );
        let value = &self.step.value;
        let mut checks =
            code!(*span => __rt::probe_both(#owner.probe().value(), &#value).infer_owner(););
        let mut before = code!(*span => let (#late, #owner) = (__ty::late(), __ty::late()););
        if !self.may_be_plain(turbofish) {
            // A closure can be written only once, so the name decides that the rule is a library's.
            let units = vec![quote!(()); codes.len()];
            before.extend(code!(*span => if false {
                #fallback
                __ty::never();
                __ty::learn(#late, #owner, #target(#(#units,)* #call));
            }));
            return Printed {
                before,
                outcome: code!(*span => __ty::owner(#owner).#rule(#(#codes,)* #call)),
                checks,
            };
        }
        let by_library = code!(*span =>
            struct __Fallback;
            impl __Fallback { fn #rule(self, #(#blanks,)* _: impl Sized) -> ! { __ty::never() } }
            __ty::choose(__rt::not(#way.get().plain), __ty::owner(#owner), __Fallback).#rule(#(#codes,)* #call)
        );
        let (is_foreign, is_plain) =
            (quote!(#late.get()), quote!(__rt::and(#late.get(), #way.get().plain)));
        let either =
            self.either(&quote!(#way.get().plain), &quote!(#path(#(#codes),*)), &by_library);
        before.extend(code!(*span => let #way = __ty::late();));
        checks.extend(self.require_rule(&is_plain, &self.step.arguments));
        let outcome = code!(*span => if !__ty::is(#is_foreign) {
            #fallback
            __ty::only_if(__rt::not(#is_foreign));
            __ty::pick(__rt::not(#is_foreign), __ty::learn(#late, #owner, #derivative))
        } else {
            __ty::only_if(#is_foreign);
            if false {
                trait __Fallback { fn #way_name(&self) -> __ty::NoRule { __ty::never() } }
                impl<T: ?Sized> __Fallback for &T {}
                __ty::never();
                #way.learn(&(&__ty::owner(#owner)).#way_name());
            }
            __ty::pick(#is_foreign, #either)
        });
        Printed { before, outcome, checks }
    }
}

fn without_turbofish(path: &ExprPath) -> (ExprPath, Option<&AngleBracketedGenericArguments>) {
    let mut bare = path.clone();
    bare.path.segments.last_mut().into_iter().for_each(|last| last.arguments = PathArguments::None);
    match path.path.segments.last().map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(turbofish)) => (bare, Some(turbofish)),
        _ => (bare, None),
    }
}

fn is_associated(path: &ExprPath) -> bool {
    let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
    path.qself.is_some() || owner.is_some_and(names_type)
}
