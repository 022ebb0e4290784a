//! What has to be known of a whole body before any of it is lowered.

use super::Lowering;
use super::conditional::is_conditional;
use super::imports::Imports;
use crate::names::mentions;
use crate::operator::Operator;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, Item, Stmt};

#[derive(Default)]
struct Survey {
    plain_functions: Vec<Ident>,
    imports: Imports,
    conditional_parts: Vec<proc_macro2::Span>,
}

impl Survey {
    fn parts<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) {
        for part in parts {
            let mut first = FirstAttribute(None);
            first.visit_expr(part);
            self.conditional_parts.extend(first.0);
        }
    }
}

/// Finds a `#[cfg]` that is on no statement.
struct FirstAttribute(Option<proc_macro2::Span>);

impl Visit<'_> for FirstAttribute {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        self.0 = self.0.or(is_conditional(attribute).then_some(attribute.pound_token.span));
    }

    fn visit_stmt(&mut self, _: &Stmt) {}
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Array(syn::ExprArray { elems: parts, .. })
            | Expr::Tuple(syn::ExprTuple { elems: parts, .. })
            | Expr::Call(syn::ExprCall { args: parts, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args: parts, .. }) => self.parts(parts),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        let name = invocation.path.segments.last().map(|last| last.ident.to_string());
        let tokens = &invocation.tokens;
        if name.is_some_and(|name| name == "vec" || Operator::named(&name).is_some())
            && let Ok(arguments) = syn::parse2(quote!([#tokens]))
        {
            self.visit_expr(&arguments);
        }
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if matches!(attribute.style, syn::AttrStyle::Inner(_)) && is_conditional(attribute) {
            self.conditional_parts.push(attribute.pound_token.span);
        }
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        let mut first = FirstAttribute(None);
        field.attrs.iter().for_each(|attribute| first.visit_attribute(attribute));
        self.conditional_parts.extend(first.0);
        visit::visit_field_value(self, field);
    }

    fn visit_item(&mut self, item: &Item) {
        let is_ours = |attribute: &Attribute| {
            mentions(attribute.path().to_token_stream(), &|word| word == "differentiate")
        };
        self.imports.note(item);
        if let Item::Fn(function) = item
            && !function.attrs.iter().any(is_ours)
        {
            self.plain_functions.push(function.sig.ident.clone());
        }
    }
}

impl Lowering<'_> {
    pub(super) fn survey(&mut self, body: &Expr) {
        let mut survey = Survey::default();
        survey.visit_expr(body);
        self.plain_functions = survey.plain_functions;
        self.imports = survey.imports;
        if let Some(&span) = survey.conditional_parts.first() {
            self.refuse(
                span,
                "`#[cfg]` on an element, an argument or a field, or inside a block, cannot be \
                differentiated: use `if cfg!(..)`",
            );
        }
    }
}
