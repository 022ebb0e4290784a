//! Code that no derivative flows through is emitted as it was written, with a check around each
//! part that lowering has judged by its name alone.

use super::detours::{Clues, find_how};
use super::{Emitter, dead, refusals};
use crate::analysis::witness::Witness;
use crate::doubts::{Claim, Doubt, Holder, key};
use crate::names::{code, local};
use crate::vocabulary::{DIVERGERS, among, closure_arity};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Macro, Stmt, Token};

pub fn by_span(doubts: &[Doubt]) -> HashMap<String, Vec<&Doubt>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    doubts.iter().for_each(|doubt| found.entry(key(doubt.span)).or_default().push(doubt));
    found
}

impl<'p> Emitter<'p> {
    pub(super) fn verbatim(&mut self, source: &Expr) -> TokenStream {
        self.checked(source, Checker::visit_expr_mut).unwrap_or_else(|| source.to_token_stream())
    }

    pub(super) fn verbatim_local(&mut self, source: &syn::Local) -> TokenStream {
        self.checked(source, Checker::visit_local_mut).unwrap_or_else(|| source.to_token_stream())
    }

    /// Checks a statement whose code is emitted in some other way.
    pub(super) fn check_copy(&mut self, source: &Expr) {
        if let Some(copy) = self.checked(source, Checker::visit_expr_mut) {
            self.forward(quote!(if false { #copy; __rt::never(); }));
        }
    }

    /// `None` if there is nothing to check.
    fn checked<'e, T: Clone + ToTokens>(
        &'e mut self,
        source: &T,
        visit: fn(&mut Checker<'e, 'p>, &mut T),
    ) -> Option<TokenStream> {
        let (mut copy, mut checker) = (source.clone(), Checker { emitter: self, changes: 0 });
        visit(&mut checker, &mut copy);
        (checker.changes > 0).then(|| copy.into_token_stream())
    }

    /// The doubts at a span that matter to a derivative.
    fn doubts_at(&self, span: Span) -> Vec<&'p Doubt> {
        let doubts = self.doubts.get(&key(span)).into_iter().flatten().copied();
        doubts.filter(|doubt| !doubt.flows.is_disjoint(&self.tracked)).collect()
    }

    pub(super) fn has_doubt(&self, span: Span, test: fn(&Claim) -> bool) -> bool {
        self.doubts_at(span).iter().any(|doubt| test(&doubt.claim))
    }

    /// The operands of a comparison, which tell `check_gradient!` of a tie.
    pub(super) fn watched(
        &self,
        span: Span,
        [left, right]: [TokenStream; 2],
    ) -> Option<[TokenStream; 2]> {
        let ties = local("ties", span);
        self.has_doubt(span, |claim| matches!(claim, Claim::Untied)).then(|| {
            [(quote_spanned!(span=> left), left), (quote_spanned!(span=> right), right)].map(|(side, operand)| {
                quote_spanned!(span=> (*#ties.#side(__rt::compared(&(#operand)).numbered())))
            })
        })
    }

    /// A variable from inside the code has no state, and counts as active if it is tracked.
    fn stake(&mut self, doubt: &Doubt) -> Witness {
        let versions = doubt.flows.intersection(&self.tracked).map(|variable| {
            self.states.get(variable).map_or(self.circuit.always, |state| state.version)
        });
        let versions = Vec::from_iter(versions);
        self.circuit.any(versions)
    }

    /// Code that learns the holder's type, and borrows it where `held` says so.
    fn inspect(
        &mut self,
        holder: &Holder,
        span: Span,
        held: impl FnOnce(&mut Self, &Ident) -> Option<Witness>,
    ) -> TokenStream {
        let (ty, place) = (self.late(span), &holder.code);
        let hold = held(self, &ty).map(|held| {
            let flag = self.flag_of(held, span);
            code!(span => __rt::hold(#flag, &#place))
        });
        let learn = dead(&code!(span => #ty.learn(&#place);));
        quote!((#learn, #hold))
    }

    /// What has to be held while a call runs, for one doubt.
    fn guard_call(&mut self, doubt: &Doubt, call: &Expr, name: &Ident) -> Option<TokenStream> {
        let (Claim::Reads(holder) | Claim::KeepsNothing(holder)) = &doubt.claim else {
            return None;
        };
        is_written_in(&holder.code, call).then_some(())?;
        let (span, active) = (name.span(), self.stake(doubt));
        if matches!(doubt.claim, Claim::Reads(_)) {
            return Some(self.inspect(holder, span, |this, ty| {
                Some(this.circuit.gated([active], [quote!(#ty.probe().carries())]))
            }));
        }
        let (learn, ruled) = self.is_ruled(call);
        let inspected = self.inspect(holder, span, |this, ty| {
            let keeper = this.keeper(ty.clone(), Some(holder), false);
            let lost = this.put_in_cell(&keeper, active, &ruled);
            this.circuit.refuse(lost, refusals::cell(name));
            holder.is_lent.then(|| this.given_to(&keeper, active))
        });
        Some(quote!((#learn, #inspected)))
    }

    /// Code for the place of a call, and then a flag for whether its callee has a derivative.
    fn is_ruled(&mut self, call: &Expr) -> (TokenStream, TokenStream) {
        let found = match call {
            Expr::MethodCall(call) if is_repeatable(&call.receiver) => {
                let (ty, receiver) = (self.late(call.method.span()), &call.receiver);
                let clues = Clues { arguments: call.args.len(), ..Default::default() };
                let how = find_how(&call.method, &ty, &clues);
                Some(quote!({ #ty.learn(&#receiver); #how.0 }))
            }
            Expr::Call(call) if let Expr::Path(path) = &*call.func => self.companion_how(path),
            _ => None,
        };
        let Some(found) = found else { return (quote!(()), quote!(__rt::No)) };
        let how = self.late(call.span());
        (dead(&quote!(#how.learn(&#found);)), quote!(#how.get().ruled))
    }
}

/// What one `macro_rules!` repeats shares its spans, so a doubt's span does not tell where its holder is.
fn is_written_in(holder: &TokenStream, code: &Expr) -> bool {
    let squeezed = |code: TokenStream| code.to_string().replace(char::is_whitespace, "");
    squeezed(code.to_token_stream()).contains(&squeezed(holder.clone()))
}

/// Whether a copy of it in dead code has the same type, and captures the same.
fn is_repeatable(place: &Expr) -> bool {
    match place {
        Expr::Field(field) => is_repeatable(&field.base),
        Expr::Index(index) => is_repeatable(&index.expr),
        _ => matches!(place, Expr::Path(_)),
    }
}

struct Checker<'e, 'p> {
    emitter: &'e mut Emitter<'p>,
    changes: usize,
}

impl Checker<'_, '_> {
    fn call(&mut self, call: &Expr, name: &Ident) -> Option<TokenStream> {
        let (span, doubts) = (name.span(), self.emitter.doubts_at(name.span()));
        let guards = Vec::from_iter(
            doubts.iter().filter_map(|doubt| self.emitter.guard_call(doubt, call, name)),
        );
        if doubts.iter().any(|doubt| matches!(doubt.claim, Claim::Counts)) {
            return Some(code!(span => __rt::counted(#call)));
        }
        (!guards.is_empty()).then(|| code!(span => __rt::holding((#(#guards,)*), #call)))
    }

    /// Borrows each parameter that holds a `&mut` while an operator runs, which then cannot take it.
    fn operation(&self, operation: &Expr, span: Span) -> Option<TokenStream> {
        let held = Vec::from_iter(self.emitter.doubts_at(span).into_iter().filter_map(|doubt| {
            let Claim::Spares(Holder { code, .. }) = &doubt.claim else { return None };
            let probe = code!(span => __rt::probe(&#code));
            is_written_in(code, operation).then(|| {
                code!(span => __rt::hold(#probe.unless(__rt::not(#probe.has_tangent())).lends(), &#code))
            })
        }));
        (!held.is_empty()).then(|| code!(span => __rt::holding((#(#held,)*), #operation)))
    }

    fn invocation(&mut self, invocation: &Macro) -> Option<TokenStream> {
        let name = &invocation.path.segments.last()?.ident;
        let (text, span) = (name.to_string(), name.span());
        // An assertion prints its own code, so the checks go into a copy.
        let copy = text.contains("assert").then(|| self.copy(invocation)).flatten();
        let doubts = self.emitter.doubts_at(span);
        let checked =
            doubts.iter().find(|doubt| matches!(doubt.claim, Claim::Reports)).map(|doubt| {
                if among(DIVERGERS, &text) {
                    return code!(span => { let (): () = #invocation; __rt::never() });
                }
                let (ty, active) = (self.emitter.late(span), self.emitter.stake(doubt));
                let lost = self.emitter.circuit.gated([active], [quote!(#ty.probe().has_floats())]);
                self.emitter
                    .circuit
                    .refuse(lost, refusals::unsupported(&format!("the macro `{name}!`"), span));
                code!(span => #ty.pass(#invocation))
            });
        let Some(copy) = copy else { return checked };
        let live = checked.unwrap_or_else(|| invocation.to_token_stream());
        Some(quote!({ if false { #copy; __rt::never(); } #live }))
    }

    fn copy(&mut self, invocation: &Macro) -> Option<Macro> {
        let mut arguments =
            invocation.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
        let before = self.changes;
        arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        (self.changes > before)
            .then(|| Macro { tokens: arguments.into_token_stream(), ..invocation.clone() })
    }
}

impl VisitMut for Checker<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // A check would make a closure capture something, so that it is no function pointer.
        if matches!(expr, Expr::Closure(_) | Expr::Const(_) | Expr::Async(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        let replacement = match expr {
            Expr::Binary(_) if let Some(right) = self.emitter.scaled(expr) => {
                Some(quote!((if false { #right } else { #expr })))
            }
            Expr::Binary(binary)
                if self
                    .emitter
                    .has_doubt(binary.op.span(), |claim| matches!(claim, Claim::Untied)) =>
            {
                let (operator, operands) =
                    (binary.op, [&binary.left, &binary.right].map(ToTokens::to_token_stream));
                let watched = self.emitter.watched(operator.span(), operands);
                watched.map(|[left, right]| quote!((#left #operator #right)))
            }
            Expr::Binary(binary) => {
                let span = binary.op.span();
                self.operation(expr, span)
            }
            Expr::Unary(unary) => {
                let span = unary.op.span();
                self.operation(expr, span)
            }
            Expr::MethodCall(call) => {
                let (name, count) = (call.method.clone(), call.args.len());
                for (index, argument) in call.args.iter_mut().enumerate() {
                    if let Expr::Closure(closure) = argument
                        && closure.capture.is_none()
                        && closure_arity(&name.to_string(), index, count).is_some()
                    {
                        self.visit_expr_mut(&mut closure.body);
                    }
                }
                self.call(expr, &name)
            }
            Expr::Call(call) if let Expr::Path(path) = &*call.func => {
                let name = path.path.segments.last().map(|last| last.ident.clone());
                name.and_then(|name| self.call(expr, &name))
            }
            Expr::Macro(invocation) if invocation.attrs.is_empty() => {
                self.invocation(&invocation.mac)
            }
            _ => None,
        };
        if let Some(replacement) = replacement {
            self.changes += 1;
            *expr = Expr::Verbatim(replacement);
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Item(_) => {}
            Stmt::Macro(invocation) => {
                if invocation.attrs.is_empty()
                    && let Some(checked) = self.invocation(&invocation.mac)
                {
                    self.changes += 1;
                    *statement = Stmt::Expr(Expr::Verbatim(checked), invocation.semi_token);
                }
            }
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }
}
