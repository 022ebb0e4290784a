//! `map` and `for_each` on a parallel iterator. Their closures are functions of their own.

use super::patterns::Origin;
use super::scope::Frame;
use super::{Input, Lowering, bare};
use crate::kind::Kind;
use crate::tree::{Child, Expr, Node};
use std::rc::Rc;
use syn::{Expr as E, ExprClosure, ExprMethodCall, parse_quote_spanned};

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

    pub(super) fn parallel(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        items: Child<'a>,
        closure: &'a ExprClosure,
    ) -> Expr<'a> {
        if !cfg!(feature = "rayon") {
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
        let kind =
            if call.method == "map" { Kind::Parallel(Rc::new(result)) } else { Kind::Unknown };
        self.finish(
            source,
            call.method.span(),
            Node::Parallel { name: &call.method, items, function },
            kind,
            uses,
        )
    }
}
