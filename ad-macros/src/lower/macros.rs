//! The macros that a body may invoke.

use super::observers::is_observer;
use super::patterns::Origin;
use super::scope::Frame;
use super::{Input, Lowering, Position, uses_of};
use crate::doubts::Claim;
use crate::kind::Kind;
use crate::names::{code, mentions, runtime};
use crate::operator::{Arguments, Operator, Sweep};
use crate::tree::{Expr, Node};
use crate::vocabulary::{MATRIX_MACROS, among};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use std::rc::Rc;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr as E, Macro, Token};

impl<'a> Lowering<'a> {
    pub(super) fn invocation(
        &mut self,
        source: &'a E,
        invocation: &'a Macro,
        position: Position,
    ) -> Expr<'a> {
        let Some(last) = invocation.path.segments.last() else {
            return self.unsupported(source, "this macro");
        };
        let (name, span, tokens) = (last.ident.to_string(), last.ident.span(), &invocation.tokens);
        let is_local = self.local_macros.iter().any(|local| local.name == last.ident);
        match name.as_str() {
            _ if is_local => {}
            "bail" | "ensure" if position.is_statement || name == "bail" => {
                self.ask_about_macro(invocation, &self.named_in(tokens.clone()));
                let (value, rt) = (self.fresh_name(span), runtime(span));
                let end = (!position.is_statement).then(|| quote!(#rt::never()));
                let meaning = code!(span => {
                    if let Some(#value) = #rt::returned!(#invocation) { return #value; }
                    #end
                });
                return self.desugared(source, meaning, position);
            }
            "returned" if invocation.path.segments.iter().any(|part| part.ident == "__private") => {
                let lowered = self.unsupported(source, "this macro, whose error holds floats");
                self.doubt(lowered.span, lowered.uses.flows.clone(), Claim::Fails);
                return lowered;
            }
            "dbg"
                if may_be_std(&invocation.path)
                    && let Ok(values) =
                        invocation.parse_body_with(Punctuated::parse_terminated)
                    && !values.is_empty() =>
            {
                let meaning = self.debugged(span, &values);
                return self.desugared(source, meaning, position);
            }
            "vec" if may_be_std(&invocation.path) => match syn::parse2(quote!([#tokens]))
                .map(|inner| &*self.syntax.expressions.alloc(inner))
            {
                Ok(E::Array(array)) => {
                    return self.sequence(
                        source,
                        array,
                        Rc::new(move |parts| std_vec(span, &quote!(#(#parts),*))),
                    );
                }
                Ok(E::Repeat(repeat)) => {
                    return self.repeat(
                        source,
                        repeat,
                        Rc::new(move |parts| std_vec(span, &quote!(#(#parts);*))),
                    );
                }
                _ => {}
            },
            "matches"
                if let Ok((value, pattern)) = invocation.parse_body_with(matches_arguments) =>
            {
                let meaning = code!(span => match #value { #pattern => true, _ => false });
                return self.desugared(source, meaning, position);
            }
            _ if let Some(lowered) = self.library_macro(source, invocation, &position) => {
                return lowered;
            }
            _ if among(MATRIX_MACROS, &name)
                && let Ok(rows) = invocation.parse_body_with(matrix_rows) =>
            {
                return self.matrix(source, invocation, rows);
            }
            _ if is_observer(&name, invocation, position.is_statement) => {
                if !position.is_statement && name != "format_args" {
                    self.doubt(span, self.named_in(tokens.clone()), Claim::Reports);
                }
                return self.deciding(|this| this.observer(source, invocation, &name));
            }
            "__ad_solved" => return self.plain(source),
            _ if Operator::named(&name).is_some_and(|operator| !operator.nests()) => {
                return self.unsupported(source, &format!("`{name}!` inside other derivatives"));
            }
            _ if let Some(operator) = Operator::named(&name) => {
                match operator.parse(tokens.clone(), span) {
                    Ok(arguments) => return self.operator(source, operator, arguments),
                    Err(error) => self.errors.push(error),
                }
            }
            _ => {}
        }
        if mentions(tokens.clone(), &|word| among("break continue", &word.to_string()))
            && !self.frame().targets.is_empty()
        {
            self.refuse(
                span,
                &format!(
                    "a jump inside `{name}!` cannot be differentiated: write the macro's code out"
                ),
            );
        }
        let lowered = self.unsupported(source, &format!("the macro `{name}!`"));
        self.ask_about_macro(invocation, &lowered.uses.names);
        if !position.is_statement {
            self.doubt(lowered.span, lowered.uses.flows.clone(), Claim::Decides);
        }
        lowered
    }

    /// `dbg!`, which prints each value as soon as it has it.
    fn debugged(&mut self, span: Span, values: &Punctuated<E, Token![,]>) -> TokenStream {
        let shown = Vec::from_iter(values.iter().map(|value| {
            let name = self.fresh_name(span);
            let print = quote_spanned!(span=> ::std::eprintln!(
                "[{}:{}:{}] {} = {:#?}",
                ::std::file!(), ::std::line!(), ::std::column!(), ::std::stringify!(#value), &#name
            ));
            code!(span => match #value { #name => { #print; #name } })
        }));
        quote!((#(#shown),*))
    }

    /// The entries are evaluated by column, as nalgebra's macros do.
    fn matrix(&mut self, source: &'a E, invocation: &'a Macro, rows: Vec<Vec<E>>) -> Expr<'a> {
        let (height, width) = (rows.len(), rows[0].len());
        let entries = (0..width).flat_map(|column| rows.iter().map(move |row| row[column].clone()));
        let entries = self.syntax.expressions.alloc_extend(entries);
        let parts = entries.iter().map(|entry| self.expr(entry)).collect();
        let (path, span) = (invocation.path.clone(), invocation.path.span());
        let listing = move |parts: &[TokenStream]| {
            let rows = (0..height).map(|row| {
                let entries = parts[row..].iter().step_by(height);
                quote!(#(#entries),*)
            });
            quote!(#path![#(#rows);*])
        };
        let template = move |parts: &[TokenStream]| {
            let markers =
                Vec::from_iter((0..parts.len()).map(|index| quote!(__rt::library::Marker(#index))));
            let (entries, markers) = (listing(parts), listing(&markers));
            code!(span => __rt::library::listed(#entries, #markers))
        };
        self.list(source, span, parts, Kind::Unknown, Rc::new(template))
    }

    fn operator(
        &mut self,
        source: &'a E,
        operator: Operator,
        Arguments { function, point, seed, sweep }: Arguments,
    ) -> Expr<'a> {
        let span = function.inputs_begin.span;
        match (operator, &seed) {
            (Operator::Hvp, Some(direction)) => {
                let at = self.fresh_name(span);
                let ty = Input::of_closure(&function.inputs[0]).ty.into_iter();
                return self.desugared(
                    source,
                    code!(span =>
                    jvp!(|#at #(: #ty)*| gradient!(#function, #at), #point, #direction).1),
                    Position::default(),
                );
            }
            (Operator::Implicit, _) => return self.implicit(source, &function, &point),
            (Operator::Hessian, _) => {
                let at = self.fresh_name(span);
                let ty = Input::of_closure(&function.inputs[0]).ty.into_iter();
                let meaning =
                    code!(span => jacobian!(|#at #(: #ty)*| gradient!(#function, #at), #point));
                return self.desugared(source, meaning, Position::default());
            }
            (Operator::GradientInto, Some(buffer)) => {
                let (value, slope) = (self.fresh_name(span), self.fresh_name(span));
                let meaning = code!(span =>
                    { let (#value, #slope) = value_and_gradient!(#function, #point);
                    (#buffer).set_flat(&#slope.to_flat()); #value });
                return self.desugared(source, meaning, Position::default());
            }
            _ => {}
        }
        let operands = self.syntax.expressions.alloc_extend([point].into_iter().chain(seed));
        let operands: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
        self.nested(source, (operator, sweep), function, operands)
    }

    pub(super) fn nested(
        &mut self,
        source: &'a E,
        (operator, sweep): (Operator, Option<Sweep>),
        function: syn::ExprClosure,
        operands: Vec<Expr<'a>>,
    ) -> Expr<'a> {
        let span = function.inputs_begin.span;
        let E::Closure(closure) = &*self.syntax.expressions.alloc(E::Closure(function)) else {
            return self.unsupported(source, "this operator");
        };
        let inputs = closure.inputs.iter().map(Input::of_closure).collect();
        let function = self.function(
            inputs,
            &[Origin::outside(operands[0].kind.clone())],
            &closure.output,
            &closure.body,
            Frame::default(),
        );
        self.seed(&function);
        let mut uses = uses_of(&operands);
        uses.add(&self.outside(&function));
        uses.lends.clear();
        self.finish(
            source,
            span,
            Node::Operator { operator, sweep, function, operands },
            Kind::Unknown,
            uses,
        )
    }
}

/// The scrutinee, and the pattern with its guard.
fn matches_arguments(input: ParseStream) -> syn::Result<(E, TokenStream)> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard =
        input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<E>()).transpose()?.into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok((value, quote!(#pattern #(if #guard)*)))
}

/// One row or more, all of the same length.
fn matrix_rows(input: ParseStream) -> syn::Result<Vec<Vec<E>>> {
    let mut rows = vec![Vec::new()];
    while let Some(row) = rows.last_mut().filter(|_| !input.is_empty()) {
        row.push(input.parse()?);
        input.parse::<Option<Token![,]>>()?;
        if input.parse::<Option<Token![;]>>()?.is_some() && !input.is_empty() {
            rows.push(Vec::new());
        }
    }
    let is_rectangular = rows.iter().all(|row| row.len() == rows[0].len());
    if is_rectangular { Ok(rows) } else { Err(input.error("the rows differ in length")) }
}

fn may_be_std(path: &syn::Path) -> bool {
    path.segments.iter().rev().skip(1).all(|owner| among("std alloc", &owner.ident.to_string()))
}

/// `vec![items]`, which does not build where `vec!` names another macro than std's.
fn std_vec(span: Span, items: &TokenStream) -> TokenStream {
    let name = syn::Ident::new("vec", span);
    code!(span => __rt::checked_vec({ __rt::import_vec!(); #name![] }, ::std::vec![#items]))
}
