//! Free functions whose names do not lead to their derivatives: arguments, those of libraries, and std's
//! under other names.

use super::calls::Argument;
use super::functions::Callee;
use super::{Emitter, dead};
use crate::kind::Kind;
use crate::libraries::library_functions;
use crate::names::{code, local};
use crate::tree::{Expr, Node};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ExprPath, Ident};

/// A function that is passed by name.
pub struct Named {
    pub name: Ident,
    /// A flag for whether the derivative gets a closure with a derivative in its place, or needs none.
    pub is_followed: TokenStream,
}

/// An argument that is a bare name from around an operator. It may be a plain closure, or a function.
#[derive(Clone)]
pub struct Capture {
    pub name: Ident,
    /// The `Late` of its type.
    pub ty: Ident,
    pub is_borrowed: bool,
    /// Unset for a `&mut`, and for what a later argument names: a two-phase borrow has to stay bare.
    pub may_be_function: bool,
    /// A flag for whether the derivative gets a closure with a derivative in its place.
    pub is_followed: TokenStream,
}

impl Capture {
    /// The runtime's `ClosureTypes` of the value behind `probe`.
    fn signature(probe: &TokenStream) -> TokenStream {
        quote!(#probe.against(__rt::default()).signature())
    }

    /// A flag for whether that value is a closure which computes with floats, and does not only decide.
    pub fn takes_floats(probe: &TokenStream) -> TokenStream {
        let parameters = (0..6).map(syn::Index::from).map(|index| {
            let parameter = quote!(__parameters.#index);
            quote!(__rt::and(#parameter.has_floats(), __rt::or(__computes, #parameter.is_exclusive())))
        });
        let takes = parameters.reduce(|left, right| quote!(__rt::or(#left, #right)));
        let signature = Capture::signature(probe);
        quote!({
            let (__parameters, __result, _) = #signature;
            let __computes = __rt::not(__result.is_decision());
            #takes
        })
    }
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
        let function = self.name("t", span);
        let borrow = matches!(argument.node, Node::Borrow { .. }).then(|| quote!(&));
        self.forward(quote!(let #function = #path;));
        // Without parameters, it gives a constant.
        let is_nullary = self.type_of(&code!(span => __rt::probe(&#function).is_nullary()), span);
        if crate::kind::is_associated(path) {
            let codes = [quote!(#borrow #function), quote!(#borrow #function)];
            return Some((Named { name, is_followed: quote!(#is_nullary.get()) }, codes));
        }
        let (closure, late) = (self.name("t", span), self.late(span));
        let companion = self.companion(path, &name, &quote!(__rt::NoCompanion::__Companion));
        let learn = dead(&code!(span => #late.learn(&__callee.is_passable());));
        self.forward(code!(span =>
            let #closure = {
                let __callee = #companion;
                #learn
                if __rt::is(#late.get()) { __rt::check_companion(&__callee, __rt::probe(&#function)); }
                __callee.closure(__cx, #function)
            };
        ));
        let codes = [closure, function].map(|name| quote!(#borrow #name));
        Some((Named { name, is_followed: quote!(__rt::or(#late.get(), #is_nullary.get())) }, codes))
    }

    /// Gives the derivative a closure for a capture that turns out to be an annotated function, if the
    /// callee with this `how` may call it.
    pub(super) fn follow_capture(&mut self, argument: &mut Argument, how: &TokenStream) {
        let Some(Capture { name, ty, is_borrowed, may_be_function: true, is_followed }) =
            &mut argument.capture
        else {
            return;
        };
        let (span, code) = (name.span(), &argument.value.code);
        let (late, none) = (self.late(span), quote!(__rt::NoCompanion::__Companion));
        let companion = self.companion(&syn::parse_quote!(#name), name, &none);
        let is_called = code!(span =>
            __rt::and(#how.calls, #how.varies));
        // A variable's type may still be open, so it is asked about only if it has a function's name.
        let named = code!(span =>
            #ty.probe().unless(__rt::not(__rt::and(__callee.is_passable(), #is_called))));
        let signature = Capture::signature(&named);
        let learn = dead(&code!(span => #late.learn(&#signature.2);));
        let select = if *is_borrowed { quote!(for_reference) } else { quote!(for_value) };
        argument.value.code = code!(span => ({
            let __callee = #companion;
            #learn
            let __closure = __rt::choose(#late.get(), __callee, #none).closure(__cx, #ty.lend(&#name));
            __rt::Substitutes::substitute(#late.get(), #companion, __closure, #ty.copied())
        }).#select(__cx, #code));
        *is_followed = quote!(#late.get());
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

/// A function with a rule that a call may be of. Only the function's own type can tell.
struct Candidate {
    original: TokenStream,
    /// The same, with any generic arguments that it accepts.
    pinned: TokenStream,
    how: TokenStream,
    /// A value, and its method that is the derivative.
    rules: TokenStream,
    method: Ident,
}

impl Candidate {
    fn of_library(original: TokenStream, pinned: TokenStream, method: Ident) -> Candidate {
        let span = method.span();
        let how = code!(span => __rt::default::<__rt::ByValue<__rt::No>>());
        Candidate { original, pinned, how, rules: code!(span => __rt::library::Rules), method }
    }
}

impl Pieces<'_> {
    fn try_first(&mut self, candidate: Candidate, arguments: usize, lowered: &TokenStream) {
        let Candidate { original, pinned, how, rules, method } = candidate;
        let (span, Pieces { bind, described, called }) = (method.span(), self);
        let (is, blanks) =
            (local(&format!("is_{method}"), span), vec![quote!(_: impl Sized); arguments + 1]);
        bind.extend(code!(span =>
            let __original = &#original;
            let #is = __rt::probe_both(__function, __original).is_same();
            __rt::confirm(#is, __function, &#pinned, __original);
        ));
        **described = code!(span => __rt::choose(#is, #how, #described));
        **called = code!(span => if __rt::is(#is) {
            __rt::only_if(#is);
            struct __Other;
            impl __Other { fn #method(self, #(#blanks),*) -> ! { __rt::never() } }
            __rt::choose(#is, #rules, __Other).#method #lowered
        } else {
            __rt::only_if(__rt::not(#is));
            #called
        });
    }
}

/// Lets a call find the rule of a library's function of this name.
pub fn try_libraries(name: &Ident, arguments: usize, lowered: &TokenStream, pieces: &mut Pieces) {
    for (method, pinned) in library_functions(&name.to_string()) {
        let (span, method) = (name.span(), Ident::new(&method, name.span()));
        let original = code!(span => __rt::library::#method);
        let pinned = pinning(&original, pinned);
        pieces.try_first(Candidate::of_library(original, pinned, method), arguments, lowered);
    }
}

/// The same for a method of the trait of num-traits that has this name and these arguments.
pub fn try_number_trait(
    (owner, pinned): (&Ident, &str),
    Callee { name, arguments, lowered, .. }: &Callee,
    pieces: &mut Pieces,
) {
    let (span, method) = (name.span(), format_ident!("trait_{name}", span = name.span()));
    let owner = code!(span => __rt::library::#owner);
    let bound = pinning(&owner, pinned);
    let candidate =
        Candidate::of_library(quote!(#owner::#name), quote!(<f64 as #bound>::#name), method);
    pieces.try_first(candidate, *arguments, lowered);
}

fn pinning(path: &TokenStream, arguments: &str) -> TokenStream {
    let arguments: TokenStream = arguments.parse().unwrap_or_default();
    quote!(#path::<#arguments>)
}

/// Lets a call find the rule of a function of std that was imported under another name.
pub fn try_renamed(name: &Ident, arguments: &[Expr], lowered: &TokenStream, pieces: &mut Pieces) {
    for (module, original, pinned) in candidates(arguments) {
        let (span, module) = (name.span(), format_ident!("{module}"));
        let method = Ident::new(original, span);
        let original = code!(span => ::core::#module::#method);
        let candidate = Candidate {
            pinned: pinning(&original, pinned),
            original,
            how: code!(span => __rt::functions::#method::__Companion.how()),
            rules: code!(span => __rt::functions::Renamed),
            method,
        };
        pieces.try_first(candidate, arguments.len(), lowered);
    }
}
