//! What every rewriting of a program needs of its syntax.

use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, File, Macro, Token};

/// Expressions, each with the comma or semicolon after it.
struct Arguments(Vec<(Expr, Option<Token![,]>, Option<Token![;]>)>);

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut arguments = Vec::new();
        while !input.is_empty() {
            arguments.push((input.parse()?, input.parse()?, input.parse()?));
        }
        Ok(Arguments(arguments))
    }
}

/// Visits the arguments of a macro, which syn leaves as tokens.
pub fn visit_arguments(visitor: &mut impl VisitMut, call: &mut Macro) {
    let Ok(Arguments(arguments)) = call.parse_body() else {
        if let Ok(Guarded(mut value, pattern, mut guard)) = call.parse_body() {
            visitor.visit_expr_mut(&mut value);
            visitor.visit_expr_mut(&mut guard);
            call.tokens = quote::quote!(#value, #pattern if #guard);
        }
        return;
    };
    let visited = arguments.into_iter().map(|(mut argument, comma, semicolon)| {
        visitor.visit_expr_mut(&mut argument);
        quote::quote!(#argument #comma #semicolon)
    });
    call.tokens = visited.collect();
}

/// `value, pattern if guard`, as `matches!` takes.
struct Guarded(Expr, syn::Pat, Expr);

impl Parse for Guarded {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (value, _) = (input.parse()?, input.parse::<Token![,]>()?);
        let (pattern, _) = (syn::Pat::parse_multi(input)?, input.parse::<Token![if]>()?);
        Ok(Guarded(value, pattern, input.parse()?))
    }
}

/// The generator brackets everything. Printing puts back the parentheses that are needed.
pub fn remove_parentheses(file: &mut File) {
    struct Remover;

    impl VisitMut for Remover {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit_mut::visit_expr_mut(self, expr);
            if let Expr::Paren(inner) = expr {
                *expr = (*inner.expr).clone();
            }
        }

        fn visit_macro_mut(&mut self, call: &mut Macro) {
            visit_arguments(self, call);
        }
    }

    Remover.visit_file_mut(file);
}

pub fn text(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}

pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub fn mentions(code: &str, name: &str) -> bool {
    words(code).any(|word| word == name)
}
