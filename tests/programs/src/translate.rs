//! The versions of a program that are compiled: for the library, for the oracle, and plain.

use crate::syntax::{mentions, text, visit_arguments};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, ExprLit, File, Item, Lit, Macro, Stmt, parse_quote};

/// The program, and each operator applied to it. Without `#[differentiate]`, its body goes inside
/// the operators, which expand it in another way, and capture its first variable if that is constant.
pub fn subject(program: &File) -> String {
    let body = program.items.iter().find_map(|item| match item {
        Item::Fn(function) if function.sig.ident == "program" && function.attrs.is_empty() => {
            Some(&function.block)
        }
        _ => None,
    });
    let (captured, body) = match body.map(|body| body.stmts.as_slice()) {
        Some([first @ Stmt::Local(_), rest @ ..]) if !mentions(&text(first), "x") => {
            (Some(first), quote!({ #(#rest)* }))
        }
        Some(all) => (None, quote!({ #(#all)* })),
        None => (None, quote!(program(x))),
    };
    text(&quote! {
        #program
        pub fn reverse(at: &[f64]) -> (f64, Vec<f64>) {
            #captured
            value_and_gradient!(|x: &[f64]| #body, at)
        }
        pub fn forward(at: &[f64], direction: &[f64]) -> (f64, f64) {
            #captured
            jvp!(|x: &[f64]| #body, at, direction)
        }
        pub fn second(at: &[f64], direction: &[f64]) -> Vec<f64> {
            #captured
            hvp!(|x: &[f64]| #body, at, direction)
        }
    })
}

/// Without the library's attributes.
pub fn plain(program: &File) -> File {
    let mut program = program.clone();
    Plain.visit_file_mut(&mut program);
    program
}

/// For a module in which `f64` names the oracle's dual number.
pub fn exact(program: &File) -> String {
    let mut program = plain(program);
    Exact.visit_file_mut(&mut program);
    text(&program)
}

struct Plain;

impl VisitMut for Plain {
    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        let words = text(&attribute.meta);
        if attribute.path().is_ident("differentiate") {
            *attribute = parse_quote!(#[allow(unused)]);
        } else if attribute.path().is_ident("derive") {
            attribute.meta = syn::parse_str(&words.replace("Tangent", "")).expect("it comes last");
        }
    }
}

struct Exact;

impl VisitMut for Exact {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        *expr = match &*expr {
            Expr::Lit(ExprLit { lit: Lit::Float(_), .. }) => parse_quote!(f64::constant(#expr)),
            Expr::Cast(cast) => match (&cast.expr, text(&cast.ty).as_str()) {
                (count, "f64") => parse_quote!(f64::constant((#count) as std::primitive::f64)),
                // The grammar casts nothing but floats to `u8`, and floats to nothing else.
                (float, "u8") => parse_quote!(((#float).value() as u8)),
                _ => return,
            },
            // On floats, the right side of `+=` goes first, and a comparison borrows neither side.
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => match op {
                BinOp::AddAssign(_)
                | BinOp::SubAssign(_)
                | BinOp::MulAssign(_)
                | BinOp::DivAssign(_) => parse_quote!({ let right = #right; (#left) #op right; }),
                BinOp::Lt(_) | BinOp::Gt(_) | BinOp::Le(_) | BinOp::Ge(_) => {
                    parse_quote!((std::convert::identity(#left) #op (#right)))
                }
                _ => return,
            },
            _ => return,
        };
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        block.stmts.insert(0, parse_quote!(ad_oracle::tick();));
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_arguments(self, call);
    }
}
