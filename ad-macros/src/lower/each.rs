//! Parallel loops and streaming sums, whose closures are functions of their own.

use super::patterns::Origin;
use super::scope::Frame;
use super::{Input, Lowering, bare};
use crate::kind::Kind;
use crate::names::{code, mentions};
use crate::tree::{Child, Expr, Node};
use crate::vocabulary::{among, serial_twin};
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::rc::Rc;
use syn::{Expr as E, ExprClosure, ExprMethodCall, Ident, parse_quote_spanned};

/// A parallel `filter_map` or `flat_map`, as a `map` and a flattening. So its closure runs in parallel.
pub(super) fn flattened(call: &ExprMethodCall) -> Option<TokenStream> {
    let ExprMethodCall { receiver, method, args, .. } = call;
    let flatten = match method.to_string().as_str() {
        "filter_map" | "flat_map_iter" => "flatten_iter",
        "flat_map" => "flatten",
        _ => return None,
    };
    let flatten = Ident::new(flatten, method.span());
    is_parallel(receiver).then(|| code!(method.span() => #receiver.map(#args).#flatten()))
}

/// Whether it spells the start of a parallel iterator, and then only adapters.
fn is_parallel(chain: &E) -> bool {
    const ADAPTERS: &str = "map filter filter_map flat_map flat_map_iter flatten flatten_iter fold zip \
        zip_eq enumerate copied cloned skip take rev chain step_by with_min_len with_max_len";
    let E::MethodCall(stage) = bare(chain) else { return false };
    let name = stage.method.to_string();
    serial_twin(&name).is_some() || among(ADAPTERS, &name) && is_parallel(&stage.receiver)
}

impl<'a> Lowering<'a> {
    /// A closure of one parameter, or one that calls the function which the argument names.
    pub(super) fn spelt_out(&mut self, argument: &'a E) -> Option<&'a ExprClosure> {
        match bare(argument) {
            E::Closure(closure) if closure.inputs.len() == 1 => Some(closure),
            E::Path(path) => {
                let span = self.function_name(path, true)?.span();
                let item = self.fresh_name(span);
                let closure = parse_quote_spanned!(span=> |#item| #path(#item));
                self.spelt_out(self.syntax.expressions.alloc(closure))
            }
            _ => None,
        }
    }

    /// `items.map(closure).sum()`, directly in a `streaming` function.
    pub(super) fn stream(&mut self, source: &'a E, sum: &'a ExprMethodCall) -> Option<Expr<'a>> {
        let E::MethodCall(map) = bare(&sum.receiver) else { return None };
        let is_parallel = mentions(map.receiver.to_token_stream(), &|word| {
            serial_twin(&word.to_string()).is_some()
        });
        let is_wanted = self.context.is_streaming && self.frames.len() == 1 && !is_parallel;
        let argument =
            map.args.first().filter(|_| is_wanted && sum.method == "sum" && map.method == "map")?;
        let (closure, items) = (self.spelt_out(argument)?, self.child(&map.receiver));
        Some(self.each(source, sum, items, closure))
    }

    pub(super) fn each(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        items: Child<'a>,
        closure: &'a ExprClosure,
    ) -> Expr<'a> {
        if !cfg!(feature = "rayon") && call.method != "sum" {
            return self.unsupported(
                source,
                "a parallel loop, unless `ad-runtime` has its `rayon` feature",
            );
        }
        let (input, origin) =
            (Input::of_closure(&closure.inputs[0]), Origin::outside(items.kind.item()));
        let function =
            self.function(vec![input], &[origin], &closure.output, &closure.body, Frame::default());
        let parameters = function.parameters[0].pattern.variables();
        self.connect(&items.uses.flows, &parameters);
        self.connect(&parameters, &items.uses.lends);

        let mut uses = items.uses.clone();
        uses.add(&self.outside(&function));
        uses.flows.extend(&function.body.uses.flows);
        uses.writes.extend(&items.uses.lends);
        let result = if function.body.uses.exits.is_empty() {
            function.body.kind.clone()
        } else {
            Kind::Unknown
        };
        let kind = match call.method.to_string().as_str() {
            "map" => Kind::Parallel(Rc::new(result)),
            "sum" => Kind::Float,
            _ => Kind::Unknown,
        };
        self.finish(
            source,
            call.method.span(),
            Node::Each { name: &call.method, items, function },
            kind,
            uses,
        )
    }
}
