//! Fuses a visible iterator chain and its consumer into one `for` loop, which needs no closures.

use super::search::any;
use super::stages::{Turns, can_go_first, is_visible, last_stage};
use super::{Lowering, Position, bare};
use crate::kind::{Kind, type_arguments};
use crate::names::{code, mentions, runtime};
use crate::optimisations::Optimisation;
use crate::tree::{Collection, Expr, Fusion, Node, Statement, Target, Var};
use crate::vocabulary::{CONVERSION_METHODS, INFERRED_RESULTS, among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr as E, ExprCall, ExprForLoop, ExprMethodCall, GenericArgument, Ident, Type};

/// The most characters in a chain that is written twice, as a loop and as a call.
const LONGEST_TWIN: usize = 600;

impl<'a> Lowering<'a> {
    pub(super) fn fuse(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: &Position,
    ) -> Option<Expr<'a>> {
        if !(Optimisation::Chains.is_on() && is_visible(&call.receiver)) {
            return None;
        }
        let span = call.method.span();
        let (total, item) = (self.fresh_name(span), self.fresh_name(span));
        let (start, step) =
            match (call.method.to_string().as_str(), &Vec::from_iter(&call.args)[..]) {
                ("collect", []) => return self.collected(source, call, position),
                ("sum" | "product", []) => return self.accumulated(source, call, position),
                ("for_each", [action]) => {
                    let action = self.inlined(action, &[&item])?;
                    (code!(span => let #total = ();), code!(span => #action;))
                }
                ("fold", [first, next]) if can_go_first(first, &call.receiver) => {
                    let next = self.inlined(next, &[&total, &item])?;
                    (code!(span => let mut #total = #first;), code!(span => #total = #next;))
                }
                ("min_by" | "max_by", [compare]) if !any(&call.receiver, lends) => {
                    let step = self.keep_extreme(call, compare, [&total, &item])?;
                    (code!(span => let mut #total = ::core::option::Option::None;), step)
                }
                _ => return None,
            };
        let turns = match unpacked(call, &total) {
            Some(turns) => turns,
            None => self.turns(&call.receiver, (&item, None), step),
        };
        let (taken, turns) = (self.taken(call.args.last()?), turns.statements(span));
        let meaning = code!(span => { #start #taken #turns #total });
        Some(self.desugared(source, meaning, Position::default()))
    }

    /// A `for` loop whose chain ends with closures.
    pub(super) fn fuse_loop(
        &mut self,
        source: &'a E,
        counted: &'a ExprForLoop,
    ) -> Option<Expr<'a>> {
        let ExprForLoop { label, for_token, pat, expr: chain, body, .. } = counted;
        let nests =
            mentions(chain.to_token_stream(), &|word| word == "flat_map" || word == "flatten");
        let jumps = |part: &E| matches!(part, E::Break(_) | E::Continue(_) | E::Macro(_));
        if !(Optimisation::Chains.is_on() && is_visible(chain)) || nests && any(source, jumps) {
            return None;
        }
        let (span, label) = (for_token.span, label.iter());
        let item = self.fresh_name(span);
        let turns = self.turns(chain, (&item, None), code!(span => let #pat = #item; #body));
        let statement = turns.statements(span);
        // The body would see the setup's variables, and the loop can have only one label.
        (!turns.is_over(chain) && !turns.has_setup())
            .then(|| self.desugared(source, quote!(#(#label)* #statement), Position::default()))
    }

    /// The turn of a `min_by`, which keeps the first of equal items, or of a `max_by`, which keeps the last.
    fn keep_extreme(
        &mut self,
        call: &ExprMethodCall,
        compare: &E,
        [best, item]: [&Ident; 2],
    ) -> Option<TokenStream> {
        let span = call.method.span();
        let (old, new, rt) = (self.fresh_name(span), self.fresh_name(span), runtime(span));
        let (order, some) =
            (self.inlined(compare, &[&old, &new])?, code!(span => ::core::option::Option::Some));
        let test = if call.method == "min_by" { code!(span => ==) } else { code!(span => !=) };
        Some(code!(span =>
            if #rt::__ad_is_unset(&#best, &#item) || match &#best {
                #some(#old) => { let #new = &#item; (#order) #test ::core::cmp::Ordering::Greater }
                _ => true,
            } {
                #best = #some(#item);
            }
        ))
    }

    /// A `sum` or a `product`.
    fn accumulated(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: &Position,
    ) -> Option<Expr<'a>> {
        let (span, rt) = (call.method.span(), runtime(call.method.span()));
        let (total, item) = (self.fresh_name(span), self.fresh_name(span));
        let looped = |this: &mut Self, start: TokenStream, step: TokenStream| {
            let turns = this.turns(&call.receiver, (&item, None), step).statements(span);
            this.desugared(source, code!(span => { #start #turns #total }), Position::default())
        };
        let kind = self.turbofish_kind(call.turbofish.as_ref()).or(&position.expected);
        if kind == Kind::Float {
            // These are where the sums and products of std start.
            let (first, operator) = match call.method == "sum" {
                true => (code!(span => -0.0), code!(span => +=)),
                false => (code!(span => 1.0), code!(span => *=)),
            };
            let ty = turbofish(call).into_iter();
            let start = code!(span => let mut #total #(: #ty)* = #rt::__ad_float(#first););
            return Some(looped(self, start, code!(span => #total #operator #item;)));
        }
        if kind != Kind::Unknown || call.method != "sum" {
            return None;
        }
        let handle = self.fresh_name(span);
        let start = code!(span => let mut #total = #rt::__ad_start_sum(#handle););
        let step = code!(span => #rt::__ad_add(#handle, &mut #total, #item););
        self.beside_call(source, call, Target::Sum(handle), |this| looped(this, start, step))
    }

    /// A `collect` into a `Vec`, as a loop that pushes.
    fn collected(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: &Position,
    ) -> Option<Expr<'a>> {
        if last_stage(&call.receiver).is_none() || any(&call.receiver, lends) {
            return None;
        }
        let Some(ty) = self.spelt(call, position) else {
            let ty = syn::parse_quote!(::std::vec::Vec<_>);
            let looped = |this: &mut Self| this.pushed(source, call, (&ty, None));
            return match any(&call.receiver, |part| may_be_open(part) && !is_sum(part)) {
                true => None,
                false => self.beside_call(source, call, Target::Vector, looped),
            };
        };
        let element = element_of(ty)?;
        let is_spelt = !mentions(quote!(#element), &|word| word == "_");
        let is_plain =
            !mentions(quote!(#element), &|word| among("impl dyn mut", &word.to_string()));
        (!self.kind_of(Some(ty)).is_inert()
            && is_plain
            && (is_spelt || !any(&call.receiver, may_be_open)))
        .then(|| self.pushed(source, call, (ty, is_spelt.then_some(element))))
    }

    fn pushed(
        &mut self,
        source: &'a E,
        call: &ExprMethodCall,
        (ty, element): (&Type, Option<&Type>),
    ) -> Expr<'a> {
        let span = call.method.span();
        let (items, item) = (self.fresh_name(span), self.fresh_name(span));
        let rt = runtime(span);
        let push = code!(span => #rt::__ad_push(&mut #items, #item););
        let turns = self.turns(&call.receiver, (&item, element), push);
        let (statements, vector) = (turns.statements(span), self.variables.len());
        let meaning =
            code!(span => { let mut #items: #ty = ::std::vec::Vec::new(); #statements #items });
        let mut fused = self.desugared(source, meaning, Position::default());
        if let Node::Block(block) = &mut fused.node
            && let Some(Statement::Expr(last)) = block.statements.last_mut()
            && let Node::For(counted) = &mut last.node
        {
            counted.collection = Some(Collection { vector, is_exact: turns.is_exact });
        }
        fused
    }

    /// The calls that these loops make of the runtime's functions, which have nodes of their own.
    pub(super) fn fused_step(
        &mut self,
        source: &'a E,
        call: &'a ExprCall,
        name: &Ident,
    ) -> Option<Expr<'a>> {
        let (handle, target, item) = match Vec::from_iter(&call.args)[..] {
            [_] if name == "__ad_start_sum" => return Some(self.constant(source, Kind::Unknown)),
            [handle, E::Reference(total), item] if name == "__ad_add" => {
                (Some(handle), total, item)
            }
            [E::Reference(vector), item] if name == "__ad_push" => (None, vector, item),
            _ => return None,
        };
        let (place, item) = (self.expr(&target.expr), self.expr(item));
        let (target, stored) = (place.root()?, self.store(source, name.span(), place, None, item));
        let Node::Assign { value: item, .. } = stored.node else { return None };
        let node = match handle {
            Some(handle) => Node::Add { total: target, item, handle },
            None => Node::Push(target, item),
        };
        Some(Expr { node, ..stored })
    }

    /// The type of a call's result, if its turbofish or its position has one.
    pub(super) fn spelt<'c>(
        &self,
        call: &'c ExprMethodCall,
        position: &'c Position,
    ) -> Option<&'c Type> {
        turbofish(call)
            .or(position.ty.as_deref().filter(|ty| self.kind_of(Some(ty)) == position.expected))
    }

    /// The loop, and the call for any other result than the `target`.
    fn beside_call(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        target: Target,
        looped: impl FnOnce(&mut Self) -> Expr<'a>,
    ) -> Option<Expr<'a>> {
        if self.fallback.is_some() || call.to_token_stream().to_string().len() > LONGEST_TWIN {
            return None;
        }
        let first = self.variables.len();
        let looped = Box::new(looped(self));
        let is_outside = |&variable: &Var| variable < first || self.variables[variable].is_capture;
        let only_reads = !looped.uses.changes().iter().any(is_outside);
        self.fallback = Some(if only_reads { first } else { 0 });
        let called = Box::new(self.unfused_call(source, call, Position::default()));
        self.fallback = None;
        let mut uses = called.uses.clone();
        uses.add(&looped.uses);
        let (span, kind) = (called.span, called.kind.clone());
        Some(Expr {
            node: Node::Fusion(Fusion { target, looped, called }),
            source,
            span,
            kind,
            uses,
        })
    }
}

/// The loop of a `fold` or a `for_each` that takes a tuple apart at once. As the loop's own pattern, the
/// tuple needs no shadow.
fn unpacked<'e>(call: &'e ExprMethodCall, total: &Ident) -> Option<Turns<'e>> {
    let E::Closure(closure) = bare(call.args.last()?) else { return None };
    let (span, body): (Span, _) = (call.method.span(), &closure.body);
    let pattern = closure.inputs.last().filter(|last| matches!(last, syn::Pat::Tuple(_)))?;
    let step = match (call.method.to_string().as_str(), closure.inputs.first()) {
        ("fold", sum) => code!(span => #total = { let #sum = #total; (#body) };),
        ("for_each", _) => code!(span => (#body);),
        _ => return None,
    };
    last_stage(&call.receiver).is_none().then(|| Turns::new(&call.receiver, quote!(#pattern), step))
}

fn turbofish(call: &ExprMethodCall) -> Option<&Type> {
    match call.turbofish.as_ref()?.args.first()? {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    }
}

/// Whether only its context may tell its type.
pub fn may_be_open(part: &E) -> bool {
    match part {
        E::MethodCall(call) => {
            call.turbofish.is_none()
                && [INFERRED_RESULTS, CONVERSION_METHODS]
                    .iter()
                    .any(|names| among(names, &call.method.to_string()))
        }
        E::Call(call) => call.args.is_empty(),
        _ => false,
    }
}

fn is_sum(part: &E) -> bool {
    matches!(part, E::MethodCall(call) if call.method == "sum" || call.method == "product")
}

fn lends(part: &E) -> bool {
    match part {
        E::MethodCall(call) => call.method.to_string().ends_with("_mut"),
        E::Reference(borrow) => borrow.mutability.is_some(),
        _ => false,
    }
}

/// The `T` of a `Vec<T>`.
pub fn element_of(ty: &Type) -> Option<&Type> {
    let Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return None };
    let only =
        path.segments.first().filter(|only| path.segments.len() == 1 && only.ident == "Vec")?;
    type_arguments(&only.arguments).first().copied()
}
