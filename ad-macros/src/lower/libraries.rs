//! The macros of itertools, ndarray and smallvec, and the calls that arrays and views need respelt.

use super::{Lowering, Position, bare};
use crate::doubts::Claim;
use crate::kind::Kind;
use crate::names::{code, is_dependency, runtime};
use crate::tree::{Expr, Node};
use crate::vocabulary::{ITERATOR_SOURCES, among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr as E, Ident, Macro, MacroDelimiter, Pat, Token};

impl<'a> Lowering<'a> {
    /// `None` if it is none of theirs.
    pub(super) fn library_macro(
        &mut self,
        source: &'a E,
        invocation: &'a Macro,
        position: &Position,
    ) -> Option<Expr<'a>> {
        let name = &invocation.path.segments.last()?.ident;
        let (span, rt, has_arrays) = (name.span(), runtime(name.span()), cfg!(feature = "ndarray"));
        let listed =
            || invocation.parse_body_with(Punctuated::<E, Token![,]>::parse_terminated).ok();
        let meaning = match name.to_string().as_str() {
            // It gives indices, whatever it reads to find them.
            "s" if has_arrays && matches!(invocation.delimiter, MacroDelimiter::Bracket(_)) => {
                self.doubt(span, self.named_in(invocation.tokens.clone()), Claim::Reports);
                return Some(self.deciding(|this| this.observer(source, invocation, "s")));
            }
            "izip" => self.tupled(&Ident::new("zip", span), &listed()?)?,
            "iproduct" if is_dependency(&Ident::new("itertools", span)) => {
                let parts = listed().filter(|parts| parts.len() > 1)?;
                let chain = self.tupled(&Ident::new("cartesian_product", span), &parts)?;
                code!(span => { use ::itertools::Itertools as _; #chain })
            }
            "array" if has_arrays => return self.array(source, invocation),
            "smallvec" if cfg!(feature = "smallvec") => {
                return self.small_vector(source, invocation);
            }
            "azip" if has_arrays => {
                invocation.parse_body_with(|input: ParseStream| zipping(input, span)).ok()?
            }
            "stack" | "concatenate" if has_arrays => {
                let mut parts = listed()?.into_iter();
                let axis = parts.next()?;
                code!(span => #rt::library::#name(#axis, &[#(#rt::library::ArrayView::from(&#parts)),*]).unwrap())
            }
            _ => return None,
        };
        Some(self.desugared(source, meaning, position.clone()))
    }

    /// Iterables that are joined by an adapter which makes pairs, with a flat tuple for each item.
    fn tupled(&mut self, adapter: &Ident, parts: &Punctuated<E, Token![,]>) -> Option<TokenStream> {
        let (span, first, rest) = (adapter.span(), parts.first()?, parts.iter().skip(1));
        let chain = code!(span => (#first).into_iter() #(.#adapter(#rest))*);
        let names = Vec::from_iter(parts.iter().map(|_| self.fresh_name(span)));
        let nested = names.iter().map(ToTokens::to_token_stream).reduce(|a, b| quote!((#a, #b)));
        let flatten = (parts.len() > 2).then(|| code!(span => .map(|#nested| (#(#names),*))));
        Some(quote!(#chain #flatten))
    }

    /// `array![..]`, whose elements are listed by row, in brackets to any depth.
    fn array(&mut self, source: &'a E, invocation: &'a Macro) -> Option<Expr<'a>> {
        fn leaves<'e>(nest: &'e E, found: &mut Vec<&'e E>) {
            match nest {
                E::Array(rows) => rows.elems.iter().for_each(|row| leaves(row, found)),
                leaf => found.push(leaf),
            }
        }

        fn refilled(nest: &E, parts: &mut std::slice::Iter<TokenStream>) -> TokenStream {
            let E::Array(rows) = nest else { return parts.next().to_token_stream() };
            let rows = Vec::from_iter(rows.elems.iter().map(|row| refilled(row, parts)));
            quote!([#(#rows),*])
        }

        let (tokens, path, mut elements) =
            (&invocation.tokens, invocation.path.clone(), Vec::new());
        let nest = &*self.syntax.expressions.alloc(syn::parse2(quote!([#tokens])).ok()?);
        leaves(nest, &mut elements);
        let (parts, nest, span) =
            (elements.into_iter().map(|leaf| self.expr(leaf)).collect(), nest.clone(), path.span());
        let template = move |parts: &[TokenStream]| {
            let markers =
                Vec::from_iter((0..parts.len()).map(|index| quote!(__rt::library::Marker(#index))));
            let [entries, markers] =
                [parts, &markers].map(|parts| refilled(&nest, &mut parts.iter()));
            code!(span => __rt::library::listed(#path! #entries, #path! #markers))
        };
        Some(self.list(source, span, parts, Kind::Unknown, Rc::new(template)))
    }

    fn small_vector(&mut self, source: &'a E, invocation: &'a Macro) -> Option<Expr<'a>> {
        let (tokens, path) = (&invocation.tokens, invocation.path.clone());
        let mut lowered =
            match &*self.syntax.expressions.alloc(syn::parse2(quote!([#tokens])).ok()?) {
                E::Array(array) => {
                    self.sequence(source, array, Rc::new(move |parts| quote!(#path![#(#parts),*])))
                }
                E::Repeat(repeat) => {
                    self.repeat(source, repeat, Rc::new(move |parts| quote!(#path![#(#parts);*])))
                }
                _ => return None,
            };
        lowered.kind = Kind::Unknown;
        Some(lowered)
    }

    /// Whether this method hands its argument to generic code that iterates over it.
    pub(super) fn iterates_over_argument(&self, receiver: &Expr, method: &str) -> bool {
        match receiver.kind.peeled() {
            Kind::Parallel(_) => false,
            Kind::Sequence(_) => method == "extend",
            _ => among("zip zip_eq chain", method) && self.is_iterator(receiver),
        }
    }

    /// Whether it is spelt as an iterator. An `Option` has a `zip` too, which takes no iterator.
    pub(super) fn is_iterator(&self, expr: &Expr) -> bool {
        matches!(expr.kind, Kind::Iterator(_))
            || is_iterating(expr.source)
            || match &expr.node {
                Node::Variable(variable) => self.variables[*variable].is_iterator,
                Node::Method(method) => {
                    among(ADAPTERS, &method.name.to_string()) && self.is_iterator(&method.receiver)
                }
                Node::Table(table) => {
                    table.otherwise.as_ref().is_some_and(|map| self.is_iterator(map))
                }
                _ => false,
            }
    }

    /// Generic code cannot tell where the elements of an array or of a matrix's view are. So what
    /// may be one starts its iteration here, where its type is known.
    pub(super) fn start_iterating(&mut self, arguments: &mut [Expr<'a>]) {
        for argument in arguments {
            if *argument.kind.peeled() == Kind::Unknown
                && !argument.uses.flows.is_empty()
                && may_be_array(argument.source)
            {
                let (source, span) = (argument.source, argument.span);
                let started = code!(span => (#source).into_iter());
                *argument = self.desugared(source, started, Position::default());
            }
        }
    }
}

const ADAPTERS: &str = "map filter filter_map flat_map flatten copied cloned enumerate rev skip take \
    skip_while take_while step_by scan cycle by_ref zip zip_eq chain";

/// Whether a chain of calls has started an iteration.
fn is_iterating(source: &E) -> bool {
    let E::MethodCall(call) = bare(source) else { return matches!(bare(source), E::Range(_)) };
    let name = call.method.to_string();
    among(
        "row_iter column_iter outer_iter axis_iter axis_chunks_iter indexed_iter",
        name.trim_end_matches("_mut"),
    ) || among(ITERATOR_SOURCES, &name)
        || among(ADAPTERS, &name) && is_iterating(&call.receiver)
}

fn may_be_array(source: &E) -> bool {
    const VIEW_WORDS: &str = "view t slice row column diag axis rows columns lanes windows chunks";
    match bare(source) {
        E::Reference(_) | E::Path(_) => true,
        E::MethodCall(call) => {
            let name = call.method.to_string();
            !name.contains("iter") && name.split('_').any(|word| among(VIEW_WORDS, word))
        }
        _ => false,
    }
}

/// `azip!((index i, pattern in producer, ..) body)`, as a `Zip`.
fn zipping(input: ParseStream, span: Span) -> syn::Result<TokenStream> {
    let (list, mut patterns, mut producers);
    syn::parenthesized!(list in input);
    let is_indexed = list.fork().parse::<syn::Ident>().is_ok_and(|word| word == "index")
        && !list.peek2(Token![in]);
    (patterns, producers) = (Vec::new(), Vec::new());
    if is_indexed {
        list.parse::<syn::Ident>()?;
        patterns.push(Pat::parse_single(&list)?);
        list.parse::<Token![,]>()?;
    }
    while !list.is_empty() {
        patterns.push(Pat::parse_single(&list)?);
        list.parse::<Token![in]>()?;
        producers.push(list.parse::<E>()?);
        list.parse::<Option<Token![,]>>()?;
    }
    let (body, rt, mut producers) = (input.parse::<E>()?, runtime(span), producers.into_iter());
    let (start, first) =
        (if is_indexed { quote!(indexed) } else { quote!(from) }, producers.next());
    Ok(
        code!(span => #rt::library::Zip::#start(#first) #(.and(#producers))* .for_each(|#(#patterns),*| #body)),
    )
}
