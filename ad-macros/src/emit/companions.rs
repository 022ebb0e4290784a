//! Finding a free function's companion: the enum of the same name, whose methods are the derivative and
//! what describes it. Every `use` of the function brings it along.

use super::Emitter;
use crate::kind::is_associated;
use crate::names::{code, companion_name, hidden, is_dependency, without_arguments};
use crate::vocabulary::among;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{ExprPath, Ident};

impl Emitter<'_> {
    /// The value of the function's companion, or else `fallback`.
    ///
    /// Among types, the function's path may name the companion, nothing, or a module that holds the
    /// function. A glob import opens all three, and gives either the variant or the enum.
    pub(super) fn companion(
        &self,
        path: &ExprPath,
        name: &Ident,
        fallback: &TokenStream,
    ) -> TokenStream {
        let Some(import) = self.import(path, name) else { return fallback.clone() };
        let name = companion_name(name);
        code!(name.span() => ({
            use __rt::NoCompanion::{self as __Named, __Companion};
            {
                #import
                {
                    use __rt::NoCompanion as #name;
                    { use __Named::*; __Companion.or(#name::__Companion) }
                }
            }
        }).or(#fallback))
    }

    /// The `How` of a free function, which is not called through its derivative.
    pub(super) fn companion_how(&self, path: &ExprPath) -> Option<TokenStream> {
        let name = &path.path.segments.last().filter(|_| !is_associated(path))?.ident;
        let companion = self.companion(path, name, &quote!(__rt::NoCompanion::__Companion));
        Some(code!(name.span() => #companion.how()))
    }

    /// Imports what the path names among types as `__Named`, unless that cannot be a companion.
    fn import(&self, path: &ExprPath, name: &Ident) -> Option<TokenStream> {
        let (span, mut bare) = (name.span(), without_arguments(&path.path));
        let (companion, is_bare) = (companion_name(name), bare.get_ident().is_some());
        if among("self super crate", &name.to_string())
            || is_bare && self.plain_functions.contains(name)
        {
            return None;
        }
        Some(if companion != *name {
            bare.segments.pop();
            let (colon, names) = (bare.leading_colon, bare.segments.iter());
            let module = (!is_bare).then(|| quote!(use #colon #(#names::)* *;));
            // With a constant of that name, the import resolves even without a companion.
            code!(span => #module const #companion: () = (); use #companion as __Named;)
        } else if !is_bare {
            code!(span => use #bare as __Named;)
        } else if among("f16 f128", &name.to_string()) {
            // On its own the name is ambiguous with a type that the language has reserved.
            code!(span => use self::#name as __Named;)
        } else if is_dependency(name) && !self.own_names.contains(name) {
            // On its own the name is ambiguous with the crate. The function lets the import resolve.
            code!(span => mod __outer { pub(super) use super::*; pub fn #name() {} } use __outer::#name as __Named;)
        } else {
            // `use` may not name a variable, and this span sees none. Beside the item it finds the
            // companion alone.
            let name = Ident::new_raw(&name.unraw().to_string(), hidden(span));
            code!(span => fn #name() {} use #name as __Named;)
        })
    }
}
