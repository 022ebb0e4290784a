//! Calls, method calls and closures.

use super::by_path::{float_in_brackets, path_arity, slice_in_brackets};
use super::kinds::closure_parameters;
use super::patterns::Origin;
use super::scope::Frame;
use super::{Input, Lowering, Position, bare, tables, uses_of};
use crate::kind::{Kind, names_type};
use crate::names::{code, is_capitalised};
use crate::tree::{Caller, Expr, Method, Node, Shape, Stop, Template, Uses, Vars};
use crate::vocabulary::*;
use proc_macro2::Span;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{Expr as E, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Ident, Member};

impl<'a> Lowering<'a> {
    pub(super) fn call(
        &mut self,
        source: &'a E,
        call: &'a ExprCall,
        position: Position,
    ) -> Expr<'a> {
        let path = match bare(&call.func) {
            E::Path(path) if path.path.get_ident().and_then(|name| self.lookup(name)).is_none() => {
                path
            }
            _ if let Some(chosen) = self.chosen_call(source, call) => return chosen,
            _ if let Some(inlined) = self.inlined_call(source, call) => return inlined,
            _ => return self.invoke(source, call),
        };
        if let Some(table) = self.table_by_index(source, call, path) {
            return table;
        }
        let mut segments = path.path.segments.iter().rev().map(|segment| &segment.ident);
        let (Some(last), owner) = (segments.next(), segments.next()) else {
            return self.unsupported(source, "this call");
        };
        if is_capitalised(last) && !self.context.annotated.contains(last) {
            return self.construct(source, call, path, last, &position);
        }
        if let Some(step) = self.fused_step(source, call, last) {
            return step;
        }
        let slice = slice_in_brackets(path);
        let owner =
            owner.or_else(|| float_in_brackets(path, &self.context.floats)).or(slice.as_ref());
        let (name, span) = (last.to_string(), last.span());
        let owner_name = owner.map(Ident::to_string).unwrap_or_default();
        let is_float =
            owner.is_some_and(|owner| Kind::named(owner, &self.context.floats) == Kind::Float);
        if let Some(meaning) =
            owner.and_then(|owner| self.by_path(source, (call, path), (owner, last), position))
        {
            return meaning;
        }
        let caller = if among(GENERATORS, &name) { Caller::Rule } else { Caller::GeneratedCode };
        let position = Position { caller, ..Position::default() };
        let mut arguments =
            self.arguments(call.args.iter(), &Vars::new(), &|_| (None, position.clone()));
        if owner_name == "iter" && name == "zip" {
            self.start_iterating(&mut arguments);
        }
        let template: Template = {
            let path = match owner {
                // A module's `from` is no conversion. The brackets accept an alias, and refuse that.
                Some(owner) if among("from try_from", &name) && !names_type(owner) => {
                    let (colon, segments) = (path.path.leading_colon, &path.path.segments);
                    let ty = segments.iter().take(segments.len() - 1);
                    code!(span => <#colon #(#ty)::*>::#last)
                }
                _ => path.to_token_stream(),
            };
            Rc::new(move |arguments| quote!(#path(#(#arguments),*)))
        };
        // ndarray's `Zip::from` is no conversion.
        let is_zip = cfg!(feature = "ndarray") && owner_name == "Zip";
        // A type without a name, such as an array, has no inherent `from`.
        let is_unnamed = path.qself.as_ref().is_some_and(|qself| {
            matches!(*qself.ty, syn::Type::Array(_) | syn::Type::Tuple(_) | syn::Type::Reference(_))
        });
        let is_conversion =
            among("from try_from", &name) && (owner.is_some() || is_unnamed) && !is_zip
                || name == "new" && among("Box Rc Arc", &owner_name)
                || is_float && among("from_f32 from_f64", &name);
        let is_stop = name == "stop_gradient"
            && !owner.is_some_and(is_capitalised)
            && !(owner.is_none() && self.plain_functions.contains(last));
        match <[Expr; 1]>::try_from(arguments) {
            Ok([operand]) if is_stop && !operand.kind.is_exclusive() => {
                let Some(imports) = self.imports.behind(&path.path) else {
                    return self.unsupported(
                        source,
                        "a `stop_gradient` from a module inside the function",
                    );
                };
                self.stops.push(Stop { path: &path.path, imports });
                let kind = operand.kind.clone();
                self.observe(source, span, vec![operand], kind, template)
            }
            Ok([operand]) if is_conversion => {
                let kind = if FLOAT_TYPES.contains(&owner_name.as_str()) && name == "from" {
                    Kind::Float
                } else {
                    Kind::Unknown
                };
                self.convert(source, span, operand, kind, template)
            }
            arguments => {
                let arguments = arguments.map_or_else(|several| several, Vec::from);
                let is_constant =
                    name == "__ad_float" || is_float && among(FLOAT_CONSTRUCTORS, &name);
                let uses = self.exchange(uses_of(&arguments));
                self.ask_about_number_trait(&path.path, &uses.flows);
                self.doubt_operands(span, &Vec::from_iter(&arguments), false);
                self.lend_results(&arguments, &uses);
                self.finish(
                    source,
                    span,
                    Node::Call(path, arguments),
                    if is_constant { Kind::Float } else { Kind::Unknown },
                    uses,
                )
            }
        }
    }

    /// A callee may write any argument's derivative through any other, or store one in another.
    fn exchange(&mut self, mut uses: Uses) -> Uses {
        self.connect(&uses.flows, &uses.lends);
        uses.entrusted = if uses.lends.len() > 1 { self.entrust(&uses.lends) } else { Vars::new() };
        uses.writes.extend(&uses.lends);
        uses
    }

    /// A callee that borrows a closure may call it with any of its other arguments.
    fn lend_results(&mut self, arguments: &[Expr], call: &Uses) {
        let borrowed = |argument: &Expr| match &argument.node {
            Node::Borrow { place, .. } if let Node::Variable(variable) = place.node => {
                Some(variable)
            }
            _ => None,
        };
        let lent = arguments
            .iter()
            .filter_map(borrowed)
            .filter(|variable| self.results.contains(variable));
        self.connect(&call.flows, &lent.collect());
    }

    /// The `held_loans` of a receiver, unless it is a reference.
    fn held_by_own(&self, receiver: &Expr) -> Vars {
        if receiver.kind == Kind::Unknown { self.held_loans(receiver) } else { Vars::new() }
    }

    fn convert(
        &mut self,
        source: &'a E,
        span: Span,
        operand: Expr<'a>,
        kind: Kind,
        template: Template,
    ) -> Expr<'a> {
        let uses = Uses { lends: operand.uses.lends.clone(), ..self.consuming(&[&operand]) };
        self.finish(source, span, Node::Convert(Box::new(operand), template), kind, uses)
    }

    fn construct(
        &mut self,
        source: &'a E,
        call: &'a ExprCall,
        path: &'a ExprPath,
        name: &Ident,
        position: &Position,
    ) -> Expr<'a> {
        let is_error = position.is_error || name == "Err";
        let parts = call
            .args
            .iter()
            .map(|part| self.positioned(part, Position { is_error, ..Position::default() }));
        let parts: Vec<_> = parts.collect();
        if among("Some Ok Err", &name.to_string())
            && parts.len() == 1
            && path.path.segments.len() == 1
        {
            let path = path.to_token_stream();
            return self.list(
                source,
                name.span(),
                parts,
                Kind::Unknown,
                Rc::new(move |parts| quote!(#path(#(#parts),*))),
            );
        }
        let uses = uses_of(&parts);
        self.ask_about_function(path, &uses.flows);
        let fields = parts
            .into_iter()
            .enumerate()
            .map(|(index, part)| (Member::from(index), part))
            .collect();
        self.finish(
            source,
            name.span(),
            Node::Build { shape: Shape::Positional(path), fields, base: None, is_error },
            Kind::Unknown,
            uses,
        )
    }

    fn invoke(&mut self, source: &'a E, call: &'a ExprCall) -> Expr<'a> {
        let callee = self.child(&call.func);
        let arguments =
            self.arguments(call.args.iter(), &Vars::new(), &|_| (None, Position::default()));
        let uses = self.exchange(uses_of(arguments.iter().chain([&*callee])));
        self.finish(source, call.func.span(), Node::Invoke(callee, arguments), Kind::Unknown, uses)
    }

    /// `describe` gives an argument's position, and its arity if it has to be a closure.
    fn arguments(
        &mut self,
        sources: impl Iterator<Item = &'a E>,
        borrowed: &Vars,
        describe: &dyn Fn(usize) -> (Option<usize>, Position),
    ) -> Vec<Expr<'a>> {
        let lower = |(index, source): (usize, &'a E)| {
            let (arity, position) = describe(index);
            match bare(source) {
                E::Closure(closure) => self.closure(source, closure, &position, borrowed),
                E::Path(path) if let Some(name) = self.function_name(path, arity.is_some()) => {
                    match arity.or_else(|| path_arity(path, &self.context.floats)) {
                        Some(arity) => self.as_closure(source, path, arity, position),
                        None => {
                            let flows = Vars::from([self.stand_in(name.span())]);
                            let uses = Uses { flows, ..Uses::default() };
                            let node = Node::FunctionName(path);
                            self.finish(source, name.span(), node, Kind::Unknown, uses)
                        }
                    }
                }
                E::Path(path) if let (Some(arity), Some(_)) = (arity, self.choice_in(path)) => {
                    self.as_closure(source, path, arity, position)
                }
                E::Reference(borrow)
                    if let E::Path(path) = bare(&borrow.expr)
                        && borrow.mutability.is_none()
                        && self.function_name(path, false).is_some() =>
                {
                    let named = self
                        .arguments([&*borrow.expr].into_iter(), borrowed, &|_| Default::default());
                    let place = Box::new(named.into_iter().next().expect("there is one argument"));
                    let (kind, uses) = (place.kind.clone(), place.uses.clone());
                    let node = Node::Borrow { place, is_exclusive: false };
                    self.finish(source, borrow.and_token.span, node, kind, uses)
                }
                _ => self.positioned(source, position),
            }
        };
        sources.enumerate().map(lower).collect()
    }

    /// The closure that calls `path` with its `arity` parameters.
    fn as_closure(
        &mut self,
        source: &'a E,
        path: &ExprPath,
        arity: usize,
        position: Position,
    ) -> Expr<'a> {
        let span = path.path.segments.last().map_or(path.span(), |last| last.ident.span());
        let parameters = Vec::from_iter((0..arity).map(|_| self.fresh_name(span)));
        self.desugared(source, code!(span => |#(#parameters),*| #path(#(#parameters),*)), position)
    }

    /// The last name of a path that is no variable and no constant.
    pub(super) fn function_name<'p>(
        &self,
        path: &'p ExprPath,
        is_closure: bool,
    ) -> Option<&'p Ident> {
        let name = &path.path.segments.last()?.ident;
        let is_variable = path.path.get_ident().is_some()
            && (self.lookup(name).is_some() || self.context.is_operator && !is_closure);
        let is_function = !is_capitalised(name) || self.context.annotated.contains(name);
        (!is_variable && (is_closure || is_function)).then_some(name)
    }

    pub(super) fn closure(
        &mut self,
        source: &'a E,
        closure: &'a ExprClosure,
        position: &Position,
        borrowed: &Vars,
    ) -> Expr<'a> {
        if closure.asyncness.is_some() {
            return self.unsupported(source, "`async` code");
        }
        let frame = Frame {
            is_closure: !position.only_reads,
            may_mutate: position.may_mutate,
            borrowed: borrowed.clone(),
            ..Frame::default()
        };
        let inputs = closure.inputs.iter().map(Input::of_closure).collect();
        let function =
            self.function(inputs, &position.parameters, &closure.output, &closure.body, frame);
        let mut uses = Uses { exits: Default::default(), ..function.body.uses.clone() };
        uses.writes.retain(|&written| {
            written < function.first_variable || self.variables[written].is_capture
        });
        // Whoever calls the closure may activate its parameters, as if they were written through it.
        let parameters: Vars = function
            .parameters
            .iter()
            .flat_map(|parameter| parameter.pattern.variables())
            .collect();
        uses.lends.extend(uses.writes.iter().chain(&parameters));
        uses.flows.extend(parameters);
        self.finish(
            source,
            closure.inputs_begin.span,
            Node::Closure { function, source: closure, caller: position.caller },
            Kind::Closure,
            uses,
        )
    }

    pub(super) fn method_call(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: Position,
    ) -> Expr<'a> {
        let fused = self.stream(source, call).or_else(|| self.fuse(source, call, &position));
        let fused = fused.or_else(|| self.pushing_loop(source, call, &position));
        fused.unwrap_or_else(|| self.unfused_call(source, call, position))
    }

    pub(super) fn unfused_call(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: Position,
    ) -> Expr<'a> {
        if let Some(meaning) = self.respelt(call).or_else(|| super::each::flattened(call)) {
            return self.desugared(source, meaning, position);
        }
        if let (E::Range(_), [item]) = (bare(&call.receiver), &Vec::from_iter(&call.args)[..])
            && call.method == "contains"
        {
            return self.range_contains(source, &call.receiver, item);
        }
        let (name, span) = (call.method.to_string(), call.method.span());
        let receiver = match among(COUNTERS, &name) {
            true => self.counter(&call.receiver),
            false => self.child(&call.receiver),
        };
        if let (Kind::Parallel(_), 1) = (&receiver.kind, call.args.len())
            && among("map for_each", &name)
            && let Some(closure) = self.spelt_out(&call.args[0])
        {
            return self.each(source, call, receiver, closure);
        }
        if let Kind::Parallel(item) = &receiver.kind
            && name == "cloned"
            && !matches!(item.peeled(), Kind::Float | Kind::Integer)
        {
            // A hand-written `Clone` is checked where it is called by name.
            let items = &call.receiver;
            return self.desugared(
                source,
                code!(span => #items.map(|__item| __item.clone())),
                position,
            );
        }
        if let Some(closure) = self.may_map(&receiver, call) {
            let origin = Origin { kind: receiver.kind.item(), ..Origin::default() };
            return self.table(source, (closure, origin), None, Some(receiver));
        }
        // Their results look inactive, so nothing else would notice what their closures write.
        if matches!(receiver.kind, Kind::Parallel(_))
            && among(PARALLEL_SEARCHES, &name)
            && receiver.kind.may_lend()
            && !receiver.uses.lends.is_empty()
        {
            let mut refusal =
                self.unsupported(source, "a parallel loop that may both write and stop early");
            refusal.uses.writes.extend(&receiver.uses.lends);
            return refusal;
        }
        if let (true, [message]) = (among(CONTEXTS, &name), &Vec::from_iter(&call.args)[..])
            && matches!(
                bare(message),
                E::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }) | E::Macro(_) | E::Closure(_)
            )
            && self.expr(message).uses.changes().is_empty()
        {
            let (method, message) = (call.method.clone(), (*message).clone());
            let template: Template =
                Rc::new(move |receiver| code!(span => (#(#receiver)*).#method(#message)));
            return self.convert(source, span, *receiver, Kind::Unknown, template);
        }
        if call.args.is_empty() {
            let method = call.method.clone();
            let template: Template =
                Rc::new(move |receiver| code!(span => (#(#receiver)*).#method()));
            if among(CONVERSION_METHODS, &name) {
                return self.convert(source, span, *receiver, Kind::Unknown, template);
            } else if name == "clone" {
                let kind = if *receiver.kind.peeled() == Kind::Float {
                    Kind::Float
                } else {
                    Kind::Unknown
                };
                let uses = receiver.uses.clone();
                return self.finish(source, span, Node::Clone(receiver), kind, uses);
            }
        }
        let table = self.possible_table(&receiver, call);
        let may_map_floats = among("map mapv", &name) && *receiver.kind.peeled() == Kind::Unknown;
        let mut arguments = self.arguments(call.args.iter(), &receiver.uses.names, &|index| {
            let parameters = closure_parameters(&receiver, &name);
            let arity = closure_arity(&name, index, call.args.len());
            (
                arity,
                Position {
                    parameters,
                    may_mutate: true,
                    caller: match arity {
                        Some(_) if may_map_floats => Caller::Map,
                        Some(_) => Caller::Rule,
                        None => Caller::GeneratedCode,
                    },
                    only_reads: table.is_some(),
                    is_error: name == "ok_or",
                    ..Position::default()
                },
            )
        });
        if self.iterates_over_argument(&receiver, &name) {
            self.start_iterating(&mut arguments);
        }
        let is_reader = is_reader(&name);
        let may_write = !is_reader && self.is_writable(&receiver);
        let mut uses = uses_of(&arguments);
        uses.add(&Uses {
            lends: if may_write { self.open(&receiver) } else { self.held_by_own(&receiver) },
            ..receiver.uses.clone()
        });
        let mut uses = self.exchange(uses);
        self.lend_results(&arguments, &uses);
        if matches!(name.as_str(), "copied" | "cloned" | "last") {
            uses.lends.extend(&receiver.uses.lends);
        }
        let captors: Vec<_> = receiver
            .root()
            .into_iter()
            .flat_map(|root| self.capturing(root).map(move |frame| (root, frame)))
            .collect();
        let is_meant = among(WRITERS, &name) || name.ends_with("_mut") || position.is_statement;
        let may_mutate = may_write
            && (is_meant
                || captors
                    .iter()
                    .all(|(root, frame)| frame.may_mutate && !frame.borrowed.contains(root)));
        // What is indexed or dereferenced can only be copied, and may be unsized.
        let is_movable = !matches!(receiver.node, Node::Index(..) | Node::Deref(_));
        let may_move = is_movable && (captors.is_empty() || name.starts_with("into_"));
        let method = Method {
            receiver,
            name: &call.method,
            turbofish: call.turbofish.as_ref(),
            arguments,
            may_mutate,
            may_move,
            path: None,
            of_float_trait: None,
        };
        let kind = self.result_kind(&method, &name);
        self.doubt_method(&method, &kind, is_reader);
        tables::either(table, self.finish(source, span, Node::Method(method), kind, uses))
    }

    /// Calls whose receiver the general code could not pass as the compiler would.
    fn respelt(&self, call: &ExprMethodCall) -> Option<proc_macro2::TokenStream> {
        let (ExprMethodCall { receiver, method, .. }, span) = (call, call.method.span());
        match bare(receiver) {
            E::Index(slice)
                if matches!(bare(&slice.index), E::Range(_))
                    && among("into try_into into_iter", &method.to_string()) =>
            {
                Some(code!(span => (&#receiver).#method()))
            }
            // A parallel `map` runs at once, so it has to know of this limit beforehand.
            E::MethodCall(stage) if method == "with_min_len" && follows_map(stage) => {
                let (ExprMethodCall { receiver, method: name, turbofish, args, .. }, len) =
                    (stage, &call.args);
                Some(code!(span => #receiver.#method(#len).#name #turbofish(#args)))
            }
            E::Path(path)
                if method == "into_iter"
                    && self.generic.contains(&self.lookup(path.path.get_ident()?)?) =>
            {
                let rt = crate::names::runtime(span);
                Some(code!(span => #rt::iterate(#receiver)))
            }
            _ => None,
        }
    }
}

/// Whether it is a `map` or a `cloned`, or comes after one through adapters that keep its length.
fn follows_map(stage: &ExprMethodCall) -> bool {
    among("map cloned", &stage.method.to_string())
        || among("enumerate zip with_max_len", &stage.method.to_string())
            && matches!(bare(&stage.receiver), E::MethodCall(earlier) if follows_map(earlier))
}
