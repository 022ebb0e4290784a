//! Operators and methods that are called by path, such as `Add::add(a, b)` and `f64::sin(x)`.

use super::{Lowering, Position};
use crate::kind::{Kind, names_type};
use crate::names::code;
use crate::tree::{Expr, Node, Stop};
use crate::vocabulary::*;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr as E, ExprCall, ExprPath, Ident};

impl<'a> Lowering<'a> {
    /// The operator or the method call that `owner::method(..)` stands for, if there is one.
    pub(super) fn by_path(
        &mut self,
        source: &'a E,
        (call, path): (&'a ExprCall, &'a ExprPath),
        (owner, method): (&Ident, &Ident),
        position: Position,
    ) -> Option<Expr<'a>> {
        let (owner_name, name, span) = (owner.to_string(), method.to_string(), method.span());
        let arguments = Vec::from_iter(&call.args);
        let (first, rest) = arguments.split_first()?;
        if let (Some(token), [second]) = (operator_token(&owner_name), rest)
            && owner_name.to_lowercase() == name
        {
            self.note_trait(path);
            let token: TokenStream = token.parse().unwrap_or_default();
            return Some(self.desugared(
                source,
                code!(span => (#first) #token (#second)),
                position,
            ));
        }
        let is_float = Kind::named(owner, &self.context.floats) == Kind::Float;
        let is_library = is_library_method(&owner_name, &name);
        let is_method = among(METHOD_TRAITS, &owner_name)
            || (is_float || among(FLOAT_TRAITS, &owner_name))
                && (float_method_arguments(&name).is_some() || name == "sin_cos")
            || is_library
            || name == "clone" && names_type(owner);
        if !is_method {
            return None;
        }
        if among(FLOAT_TRAITS, &owner_name) {
            self.note_trait(path);
        }
        let receiver = if is_float && name != "clone" && !self.context.floats.contains(owner) {
            code!(span => (#first as #owner))
        } else {
            quote!((#first))
        };
        let mut meaning =
            self.desugared(source, code!(span => #receiver.#method(#(#rest),*)), position);
        if is_library && let Node::Method(call) = &mut meaning.node {
            call.path = Some(path);
        }
        // No matrix or complex number is a float, so the owner is a type of the user's.
        let is_namesake = is_library
            && matches!(&meaning.node, Node::Method(call) if *call.receiver.kind.peeled() == Kind::Float);
        Some(match is_namesake {
            true => {
                let what = format!("this path: write `<{owner}>::{method}(..)`");
                let mut refusal = self.unsupported(source, &what);
                refusal.uses.add_effects(&meaning.uses);
                refusal
            }
            false => meaning,
        })
    }

    /// Has the compiler confirm that the path's owner is a trait, and no type of that name.
    fn note_trait(&mut self, ExprPath { qself, path, .. }: &'a ExprPath) {
        if qself.is_none()
            && let Some(imports) = self.imports.behind(path)
        {
            self.trait_calls.push(Stop { path, imports });
        }
    }
}
