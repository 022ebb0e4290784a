//! Notes the names whose meaning lowering has had to guess.

use super::Lowering;
use crate::kind::names_type;
use crate::libraries::number_trait;
use crate::names::{mentions, without_arguments};
use crate::tokens::is_punct;
use crate::tree::{Definition, Question, Vars};
use crate::vocabulary::among;
use proc_macro2::{TokenStream, TokenTree};
use syn::{ExprPath, Ident, Macro, Path};

/// A macro that the body defines.
pub struct LocalMacro {
    pub name: Ident,
    pub rules: TokenStream,
    /// Those that it names.
    pub variables: Vars,
}

impl<'a> Lowering<'a> {
    pub(super) fn ask_about_bounds(&mut self) {
        for (parameter, path) in &self.context.bounds {
            self.questions
                .push((Question::Float(parameter.clone(), path.clone()), self.seeds.clone()));
        }
    }

    /// The question stands outside the body, so it cannot be about what the body declares or imports.
    pub(super) fn ask_about_function(
        &mut self,
        ExprPath { qself, path, .. }: &ExprPath,
        flows: &Vars,
    ) {
        let mut names = path.segments.iter().map(|segment| &segment.ident);
        let is_free =
            names.next_back().is_some_and(|last| last != "Self" && !self.imports.declares(last))
                && !names.any(names_type);
        let is_asked = qself.is_none()
            && is_free
            && self.imports.behind(path).is_some_and(|uses| uses.is_empty());
        let question = || (Question::Function(without_arguments(path)), flows.clone());
        self.questions.extend(is_asked.then(question));
    }

    pub(super) fn ask_about_number_trait(&mut self, path: &Path, flows: &Vars) {
        if let Some((name, _)) = number_trait(path)
            && !self.context.annotated.contains(name)
            && !self.imports.declares(name)
            && self.imports.behind(path).is_some_and(|uses| uses.is_empty())
        {
            let mut owner = without_arguments(path);
            owner.segments = owner.segments.into_iter().take(path.segments.len() - 1).collect();
            self.questions.push((Question::Trait(owner), flows.clone()));
        }
    }

    pub(super) fn ask_about_macro(&mut self, invocation: &'a Macro, names: &Vars) {
        let Some(name) = invocation.path.get_ident() else { return };
        let definitions =
            Vec::from_iter(self.local_macros.iter().filter(|local| local.name == *name));
        let definition = match definitions[..] {
            [] => None,
            [only] if let Some(definition) = self.movable(only, invocation) => Some(definition),
            _ => return,
        };
        self.questions.push((Question::Macro { invocation, definition }, names.clone()));
    }

    /// The definition, if the variables that it names mean the same where it is invoked, and nothing
    /// that it binds could be taken for one of them.
    fn movable(&self, local: &LocalMacro, invocation: &Macro) -> Option<Definition> {
        let variables = local.variables.iter().map(|&variable| {
            let name = &self.variables[variable].name;
            (self.lookup(name) == Some(variable)).then(|| name.clone())
        });
        let variables: Vec<Ident> = variables.collect::<Option<_>>()?;
        let may_clash = binds_any(local.rules.clone(), &variables)
            && (mentions(invocation.tokens.clone(), &|word| variables.contains(word))
                || has_statements(&local.rules));
        (!may_clash).then(|| Definition { rules: local.rules.clone(), variables })
    }
}

/// Whether one of the names may be in a pattern: after `let`, `for` or `|`, or before `=>`.
fn binds_any(tokens: TokenStream, names: &[Ident]) -> bool {
    let tokens = Vec::from_iter(tokens);
    let is_named =
        |part: &[TokenTree]| mentions(part.iter().cloned().collect(), &|word| names.contains(word));
    tokens.iter().enumerate().any(|(index, token)| {
        let until = |end: &str| {
            let rest = &tokens[index + 1..];
            &rest[..rest.iter().position(|token| among(end, &token.to_string())).unwrap_or(0)]
        };
        match token {
            TokenTree::Group(group) => binds_any(group.stream(), names),
            TokenTree::Ident(word) if word == "let" => is_named(until("= ;")),
            TokenTree::Ident(word) if word == "for" => is_named(until("in")),
            TokenTree::Ident(word) if word == "match" => is_named(&tokens[index..]),
            _ => is_punct(token, '|') && is_named(until("|")),
        }
    })
}

/// Whether some rule's expansion has a `let` that outlives it.
fn has_statements(rules: &TokenStream) -> bool {
    rules.clone().into_iter().any(|token| match token {
        TokenTree::Group(group) => {
            group.stream().into_iter().any(|inner| inner.to_string() == "let")
        }
        _ => false,
    })
}
