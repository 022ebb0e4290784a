//! `array::from_fn`, and the `map` of an array. Their closures run at once, a known number of times,
//! so they can be loops that keep their shadows by value.

use super::patterns::Origin;
use super::scope::Frame;
use super::{Input, Lowering, bare};
use crate::kind::{Kind, is_short};
use crate::optimisations::Optimisation;
use crate::tree::{self, Expr, Node, Pattern, Table};
use proc_macro2::{Literal, TokenStream};
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Expr as E, ExprArray, ExprCall, ExprClosure, ExprPath, Type, TypeArray};

/// The closure, if it has one parameter and is sure to run to its end.
fn simple(argument: &E) -> Option<&ExprClosure> {
    let E::Closure(closure) = bare(argument) else { return None };
    let is_plain = closure.capture.is_none() && closure.asyncness.is_none();
    (is_plain && closure.inputs.len() == 1 && !super::search::may_return(&closure.body))
        .then_some(closure)
}

fn has_array(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type_array(&mut self, _: &TypeArray) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}

/// The `method` call, with the table that it may be instead.
pub fn either<'a>(table: Option<Expr<'a>>, method: Expr<'a>) -> Expr<'a> {
    let Some(Expr { node: Node::Table(table), mut uses, .. }) = table else { return method };
    let (source, span, kind) = (method.source, method.span, method.kind.clone());
    uses.add(&method.uses);
    Expr {
        node: Node::Table(Table { otherwise: Some(Box::new(method)), ..table }),
        source,
        span,
        kind,
        uses,
    }
}

/// The closure of a `map`, if a table could take its place.
fn mapped(call: &syn::ExprMethodCall) -> Option<&ExprClosure> {
    let is_named = call.method == "map" && call.turbofish.is_none() && call.args.len() == 1;
    call.args.first().filter(|_| is_named && Optimisation::Tables.is_on()).and_then(simple)
}

impl<'a> Lowering<'a> {
    /// Notes a variable whose type or first value spells an array, a `Vec` or an iterator.
    pub(super) fn note_container(
        &mut self,
        pattern: &Pattern,
        mut ty: Option<&Type>,
        value: Option<&Expr>,
    ) {
        let first = value.map(|value| bare(value.source));
        let is_owned = ty.map_or(matches!(first, Some(E::Array(_) | E::Repeat(_))), |ty| {
            matches!(ty, Type::Array(_))
        });
        while let Some(Type::Reference(reference)) = ty {
            ty = Some(&reference.elem);
        }
        let (length, is_spelt) = match (ty, first) {
            (Some(Type::Array(TypeArray { len, .. })), _) => (self.fixed(len), is_short(len)),
            (_, Some(E::Repeat(repeat))) => (self.fixed(&repeat.len), is_short(&repeat.len)),
            (_, Some(E::Array(ExprArray { elems, .. }))) => {
                (Some(Literal::usize_unsuffixed(elems.len()).into_token_stream()), elems.len() <= 4)
            }
            _ => (None, false),
        };
        let is_array = |part: &Expr| match part.node {
            Node::Variable(variable) => self.variables[variable].has_arrays,
            Node::Table(_) => true,
            _ => matches!(part.source, E::Array(_) | E::Repeat(_)),
        };
        let has_arrays =
            ty.map_or_else(|| value.is_some_and(|value| tree::any(value, &is_array)), has_array);
        if let Some(variable) = pattern.simple() {
            self.variables[variable].is_array = is_owned;
            self.variables[variable].length = length;
            self.variables[variable].is_vector = super::pushes::is_vector(ty, first);
            self.variables[variable].is_iterator = value.is_some_and(|it| self.is_iterator(it));
            self.variables[variable].is_short = is_spelt;
            self.variables[variable].has_arrays = has_arrays;
        }
    }

    /// The length, if no inner item can give it another meaning.
    fn fixed(&self, len: &E) -> Option<TokenStream> {
        let is_parameter =
            |path: &ExprPath| self.context.lengths.iter().any(|it| path.path.is_ident(it));
        (matches!(len, E::Lit(_)) || matches!(len, E::Path(path) if is_parameter(path)))
            .then(|| len.to_token_stream())
    }

    pub(super) fn table_by_index(
        &mut self,
        source: &'a E,
        call: &'a ExprCall,
        path: &'a ExprPath,
    ) -> Option<Expr<'a>> {
        let names =
            Vec::from_iter(path.path.segments.iter().map(|segment| segment.ident.to_string()));
        let is_named = Optimisation::Tables.is_on()
            && matches!(
                names.join("::").as_str(),
                "array::from_fn" | "std::array::from_fn" | "core::array::from_fn"
            );
        let closure =
            call.args.first().filter(|_| is_named && call.args.len() == 1).and_then(simple)?;
        let origin = Origin { kind: Kind::Integer, ..Origin::default() };
        Some(self.table(source, (closure, origin), Some(path), None))
    }

    /// The closure, if this is the `map` of what is known to be an array.
    pub(super) fn may_map(
        &self,
        receiver: &Expr,
        call: &'a syn::ExprMethodCall,
    ) -> Option<&'a ExprClosure> {
        let is_spelt = match receiver.node {
            Node::Variable(variable) => self.variables[variable].is_short,
            _ => {
                matches!(receiver.node, Node::Table(_))
                    || matches!(bare(receiver.source), E::Array(_))
            }
        };
        let is_array = is_spelt
            && matches!(receiver.kind, Kind::Sequence(_))
            && receiver.uses.lends.is_empty();
        mapped(call).filter(|_| is_array)
    }

    /// The `map` as a table, if the receiver may be an array, and the closure is small enough to be
    /// written twice.
    pub(super) fn possible_table(
        &mut self,
        receiver: &Expr,
        call: &'a syn::ExprMethodCall,
    ) -> Option<Expr<'a>> {
        const LONGEST: usize = 160;
        let may_be_array = matches!(receiver.kind.peeled(), Kind::Unknown | Kind::Sequence(_))
            && receiver.is_path();
        let closure = mapped(call).filter(|_| may_be_array)?;
        let is_small = quote::quote!(#closure).to_string().len() <= LONGEST
            && !super::any(&closure.body, |part| {
                matches!(part, E::Closure(_) | E::Macro(_) | E::Block(_))
            });
        if !is_small {
            return None;
        }
        let items = self.child(&call.receiver);
        let origin =
            Origin { kind: receiver.kind.element().unwrap_or_default(), ..Origin::default() };
        let table = self.table(&call.receiver, (closure, origin), None, Some(items));
        let Node::Table(Table { function, .. }) = &table.node else { return None };
        let outside = self.outside(function);
        (outside.changes().is_empty() && outside.lends.is_empty()).then_some(table)
    }

    pub(super) fn table(
        &mut self,
        source: &'a E,
        (closure, origin): (&'a ExprClosure, Origin),
        path: Option<&'a ExprPath>,
        items: Option<Box<Expr<'a>>>,
    ) -> Expr<'a> {
        let (input, frame) =
            (Input::of_closure(&closure.inputs[0]), Frame { may_mutate: true, ..Frame::default() });
        let function = self.function(vec![input], &[origin], &closure.output, &closure.body, frame);
        let mut uses = self.outside(&function);
        uses.flows.extend(&function.body.uses.flows);
        uses.lends.extend(&function.body.uses.lends);
        uses.exposed.extend(&function.body.uses.exposed);
        if let Some(items) = &items {
            self.connect(&items.uses.flows, &function.parameters[0].pattern.variables());
            uses.add(&items.uses);
        }
        let kind = function.body.kind.clone().sequence();
        let node = Node::Table(Table { path, items, function, otherwise: None });
        self.finish(source, closure.inputs_begin.span, node, kind, uses)
    }
}
