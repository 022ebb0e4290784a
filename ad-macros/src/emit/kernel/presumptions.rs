//! A loop such as `self.heat[i] += self.rate * flux[i]`, which is a kernel if its types are what they seem.
//!
//! It is emitted both ways, and a flag of those types keeps one alive. The general code does all the
//! refusing, so what compiles does not depend on the flag.

use super::plan::{Id, Item, Op, Plan};
use super::recognise::{self, Recogniser, Trust};
use crate::emit::sweeps::Step;
use crate::emit::{Emitter, Value, dead};
use crate::kind::Kind;
use crate::names::{code, local};
use crate::tree::{self, Expr, For, Method, Node};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// What a kernel takes for granted.
#[derive(Clone, Copy)]
pub enum Presumption<'e> {
    /// The runtime's probe has this question, which the expression's type answers with yes.
    Of(&'e Expr<'e>, &'static str),
    /// The same for the value of a node.
    OfNode(Id, &'static str),
    /// No trait hides this method of the float that the node has.
    FloatMethod(&'e Method<'e>, Id),
    /// None hides this method of a slice.
    SliceMethod(&'e Method<'e>),
}

/// Whether nothing in the spelling tells against a float, or a `&` to one.
pub fn may_be_float(kind: &Kind) -> bool {
    *kind == Kind::Unknown || matches!(kind, Kind::Shared(target) if **target == Kind::Unknown)
}

/// The same for a sequence.
pub fn may_be_sequence(kind: &Kind) -> bool {
    *kind.peeled() == Kind::Unknown || kind.element().is_some()
}

/// The variable that holds the flag.
fn flag() -> syn::Ident {
    local("presumed", Span::call_site())
}

/// A call of a function in the runtime's `presumed`.
pub fn presumed(function: &str, value: &impl ToTokens) -> TokenStream {
    let (function, flag) = (format_ident!("{function}"), flag());
    quote!(__rt::presumed::#function(#flag, &#value))
}

impl Plan<'_> {
    /// Reads a place. The turns of a loop are a closure, which must not move another type out of it.
    pub fn copied(&self, place: &impl ToTokens) -> TokenStream {
        if self.is_presumed { presumed("copied", place) } else { place.to_token_stream() }
    }

    /// Starts that closure. The borrow checker would not see that it is in a dead branch.
    pub fn guard(&self) -> Option<TokenStream> {
        let flag = flag();
        self.is_presumed.then(|| quote!(__rt::only_if(#flag);))
    }

    /// What the runtime takes in place of a float of the user's.
    pub fn operand(&self, float: &impl ToTokens) -> TokenStream {
        if self.is_presumed { presumed("number", float) } else { float.to_token_stream() }
    }
}

impl<'e> Recogniser<'e, '_> {
    /// `None` unless presumptions are allowed.
    pub fn presume_at(&mut self, level: usize, presumption: Presumption<'e>) -> Option<()> {
        self.plan.is_presumed.then(|| self.levels[level].items.push(Item::Presume(presumption)))
    }

    pub fn presume(&mut self, presumption: Presumption<'e>) -> Option<()> {
        self.presume_at(self.levels.len() - 1, presumption)
    }

    /// The node, which has the value of `leaf`. Only a variable may be a `&`, as any other could point
    /// into a temporary.
    pub fn presume_float(&mut self, id: Id, leaf: &Expr) -> Option<Id> {
        let is_variable = matches!(leaf.node, Node::Variable(_));
        let question = if is_variable { "is_number_or_lent" } else { "is_number" };
        if !leaf.kind.is_float_operand() {
            self.presume_at(self.plan.nodes[id].level, Presumption::OfNode(id, question))?;
        }
        Some(id)
    }

    /// Presumes that a method of the node `receiver` is a float's own.
    pub fn presume_method(&mut self, method: &'e Method<'e>, receiver: Id) {
        let is_leaf =
            matches!(self.plan.nodes[receiver].op, Op::Get(..) | Op::Read(..) | Op::Constant(_));
        let Expr { node, kind, .. } = &*method.receiver;
        if is_leaf && *kind != Kind::Float && !matches!(node, Node::Index(..) | Node::Deref(_)) {
            self.presume(Presumption::FloatMethod(method, receiver));
        }
    }
}

/// Whether it is one loop that reads an iterator's items. General code starts on that more quickly.
fn only_walks(nest: &Expr, plan: &Plan) -> bool {
    let is_more = |part: &Expr| matches!(part.node, Node::Index(..) | Node::For(_));
    tree::count(nest, is_more) == 1 && !plan.roots.iter().any(|root| root.is_written)
}

impl Emitter<'_> {
    /// Emits the `general` code of a loop, and its kernel if it may be one.
    pub(in crate::emit) fn beside_kernel(
        &mut self,
        expr: &Expr,
        counted: &For,
        general: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let plan =
            (!self.is_fallback).then(|| recognise::plan(self, expr, counted, Trust::Presuming));
        let is_worth = |plan: &Plan| {
            plan.active_roots().next().is_some()
                && !only_walks(expr, plan)
                && self.suits(plan, counted)
        };
        let Some(plan) = plan.flatten().filter(is_worth) else { return general(self) };
        let (span, late) = (expr.span, self.late(expr.span));
        let (name, holds) = (flag(), code!(span => #late.get()));
        let runs = match &self.are_short {
            Some(are_short) if self.may_be_short(&plan, counted) => {
                quote!(__rt::and(#holds, __rt::not(#are_short)))
            }
            _ => holds.clone(),
        };
        let fallback = |this: &mut Self| {
            this.is_fallback = true;
            let value = general(this);
            this.is_fallback = false;
            value
        };
        self.by_flag((&runs, true), fallback, |this| {
            this.forward(quote!(let #name = #holds;));
            this.circuit.begin_branch(&quote!(__rt::No));
            let is_used = this.circuit.gated([this.circuit.always], [runs.clone()]);
            let answers = this.planned(expr, &plan, is_used).into_iter();
            this.circuit.end_branch();
            let all =
                answers.fold(quote!(__rt::Yes), |all, answer| quote!(__rt::and(#answer, #all)));
            this.tell_at_end(&late, &all);
            this.constant(quote!(()))
        })
    }

    /// Dead code that asks about a presumption where it is made, and the flag of the answer.
    pub(super) fn ask(
        &mut self,
        presumption: Presumption,
        names: super::Names,
    ) -> (TokenStream, Option<TokenStream>) {
        let span = names.span;
        let answer = |this: &mut Self, value: TokenStream, question: &str| {
            let (ty, question) = (this.late(span), format_ident!("{question}"));
            this.steps.push(Step::Dead(code!(span => #ty.learn(&(#value));)));
            Some(code!(span => #ty.probe().#question()))
        };
        let (steps, answer) = self.collect(|this| match presumption {
            Presumption::Of(expr, question) => {
                answer(this, expr.source.to_token_stream(), question)
            }
            Presumption::OfNode(id, question) => {
                answer(this, names.plain(id).into_token_stream(), question)
            }
            Presumption::FloatMethod(method, receiver) => {
                let ty = this.type_of(&names.plain(receiver), span);
                let is_hidden = this.float_hider(method, (&ty, quote!(is_float)));
                Some(quote!(__rt::not(#is_hidden)))
            }
            Presumption::SliceMethod(method) => {
                this.slice_hider(method).map(|is_hidden| quote!(__rt::not(#is_hidden)))
            }
        });
        let code = steps
            .into_iter()
            .filter_map(|step| if let Step::Dead(code) = step { Some(code) } else { None });
        (dead(&code.collect()), answer)
    }
}
