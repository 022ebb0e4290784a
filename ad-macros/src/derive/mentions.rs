//! Which generic parameters a piece of syntax uses.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericParam, Generics};

/// The identifiers and lifetimes in some syntax. It goes by tokens, to see into macro calls.
pub struct Mentions(Vec<String>);

impl Mentions {
    pub fn of(syntax: impl ToTokens) -> Self {
        let mut mentions = Self(Vec::new());
        mentions.add(syntax.into_token_stream());
        mentions
    }

    fn add(&mut self, tokens: TokenStream) {
        let mut prefix = "";
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.add(group.stream()),
                TokenTree::Ident(name) => self.0.push(format!("{prefix}{name}")),
                _ => {}
            }
            let is_tick = matches!(token, TokenTree::Punct(mark) if mark.as_char() == '\'');
            prefix = if is_tick { "'" } else { "" };
        }
    }

    pub fn has(&self, name: &impl ToString) -> bool {
        self.0.contains(&name.to_string())
    }

    pub fn has_parameter(&self, parameter: &GenericParam) -> bool {
        match parameter {
            GenericParam::Lifetime(parameter) => self.has(&parameter.lifetime),
            GenericParam::Type(parameter) => self.has(&parameter.ident),
            GenericParam::Const(parameter) => self.has(&parameter.ident),
        }
    }

    pub fn has_type_parameter(&self, generics: &Generics) -> bool {
        generics.type_params().any(|each| self.has(&each.ident))
    }

    pub fn has_lifetime(&self, generics: &Generics) -> bool {
        generics.lifetimes().any(|each| self.has(&each.lifetime))
    }
}
