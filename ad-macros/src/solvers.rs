//! The code of `pullback!`, the sparse operators and `implicit!`, around the derivatives of their bodies.

use crate::lower::Input;
use crate::names::{allow_lints, code, local, runtime};
use crate::operator::{Operator, detached};
use crate::outermost;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{ExprClosure, Ident, Result, Type};

/// How many modes a Jacobian needs its body in, if it may be sparse.
const MODES: usize = if cfg!(feature = "sparse") { 3 } else { 1 };

/// `outcome` is the body's derivative.
pub fn pullback(point: &Ident, outcome: &TokenStream) -> TokenStream {
    let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
    let body = detached(point, outcome, span);
    code!(span => {
        let (__value, __recording) = #rt::record(#point, #body);
        (__value, __recording.closure())
    })
}

pub fn sparse(
    operator: Operator,
    point: &Ident,
    reuse: Option<&Ident>,
    outcome: &TokenStream,
) -> TokenStream {
    let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
    let body = detached(point, outcome, span);
    let reuse = match reuse {
        Some(reuse) => code!(reuse.span() => ::core::option::Option::Some(#reuse)),
        None => quote!(::core::option::Option::None),
    };
    let both = if operator == Operator::SparseHessian {
        code!(span => #rt::sparse_hessian(&__tape, #point, #reuse, #body, #body))
    } else {
        code!(span => #rt::sparse_jacobian(&__tape, #point, #reuse, #body, #body, #body))
    };
    if operator == Operator::ValueAndSparseJacobian { both } else { quote!(#both.1) }
}

/// The parts of `implicit!(residual, solution)`.
pub struct Implicit {
    /// The user's closure, as one that borrows the solution.
    pub residual: ExprClosure,
    /// The solution's type, if the closure states it.
    ty: Option<Type>,
}

impl Implicit {
    /// A parameter that is declared as a reference borrows the solution, and any other gets a clone.
    pub fn new(function: &ExprClosure) -> Result<Implicit> {
        let (parameter, output, body) = (&function.inputs[0], &function.output, &function.body);
        let (span, ty) = (parameter.span(), Input::of_closure(parameter).ty);
        let (unknown, is_borrowed) = (local("unknown", span), ty.is_some_and(is_reference));
        let value = if is_borrowed {
            quote!(#unknown)
        } else {
            code!(span => ::core::clone::Clone::clone(#unknown))
        };
        let closure = code!(body.span() => |#unknown| #output { let #parameter = #value; #body });
        Ok(Implicit { residual: syn::parse2(closure)?, ty: ty.filter(|_| !is_borrowed).cloned() })
    }

    pub fn typed(&self, solution: &syn::Expr) -> TokenStream {
        let ty = self.ty.iter();
        code!(solution.span() => { let __typed #(: #ty)* = ::core::convert::identity(#solution); __typed })
    }

    /// In plain code it is the solution. The residual stays, so that what it names is checked and used.
    pub fn plain(&self, solution: &syn::Expr) -> TokenStream {
        let (span, allow, residual) = (Span::call_site(), allow_lints(), &self.residual);
        let (rt, solution) = (runtime(span), self.typed(solution));
        code!(span => { #allow let __solution = #rt::solution(#solution, #residual); __solution })
    }

    /// The arguments that follow the solution in the runtime's `root`. Its captures are constants there.
    pub fn bodies(&self) -> Result<TokenStream> {
        let (point, residual) = (local("point", self.residual.span()), &self.residual);
        let outcome = outermost::derivative(Operator::Implicit, residual, &residual.body, &point)?;
        let bodies = vec![detached(&point, &outcome, Span::call_site()); MODES];
        Ok(quote!(#(#bodies),*))
    }
}

fn is_reference(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_reference(&group.elem),
        Type::Paren(inner) => is_reference(&inner.elem),
        _ => matches!(ty, Type::Reference(_)),
    }
}
