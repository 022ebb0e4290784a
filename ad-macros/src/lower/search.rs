//! Looking through syntax that has not been lowered.

use quote::quote;
use syn::Expr as E;
use syn::visit::Visit;

/// Whether any part of the expression passes the test.
pub fn any(expression: &E, test: fn(&E) -> bool) -> bool {
    struct Finder(fn(&E) -> bool, bool);

    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, part: &E) {
            self.1 |= self.0(part);
            syn::visit::visit_expr(self, part);
        }
    }

    let mut finder = Finder(test, false);
    finder.visit_expr(expression);
    finder.1
}

/// Whether a closure's body may leave it, which it could not do from inside a loop.
pub fn may_return(body: &E) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_macro(&mut self, invocation: &syn::Macro) {
            self.0 |= crate::tokens::may_return(quote!(#invocation));
        }
    }

    let mut finder = Finder(false);
    finder.visit_expr(body);
    finder.0 || any(body, |part| matches!(part, E::Return(_) | E::Try(_)))
}
