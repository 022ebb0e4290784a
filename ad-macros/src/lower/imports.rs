//! What a body's own `use`s make of a path. A check that stands outside the body needs them too.

use crate::names::mentions;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Ident, Item, Path, UseTree};

#[derive(Default)]
pub struct Imports {
    uses: Vec<Import>,
    /// The body's enums and modules, and whether each may hold a `stop_gradient`.
    declared: Vec<(Ident, bool)>,
    /// Its structs and functions.
    values: Vec<Ident>,
}

struct Import {
    /// The first name of its path, and the one that it binds, unless it is a glob.
    root: Ident,
    name: Option<Ident>,
    code: TokenStream,
}

impl Imports {
    pub fn note(&mut self, item: &Item) {
        match item {
            Item::Use(item) => {
                let (attributes, colon) = (&item.attrs, item.leading_colon);
                self.leaves(&item.tree, &[], &|path| quote!(#(#attributes)* use #colon #path;));
            }
            Item::Enum(item) => self.declared.push((item.ident.clone(), false)),
            Item::Struct(item) => self.values.push(item.ident.clone()),
            Item::Fn(item) => self.values.push(item.sig.ident.clone()),
            Item::Mod(module) => {
                let has_stop = mentions(item.to_token_stream(), &|word| word == "stop_gradient");
                self.declared.push((module.ident.clone(), has_stop));
            }
            _ => {}
        }
    }

    pub fn declares(&self, name: &Ident) -> bool {
        self.values.contains(name)
    }

    /// The names that the body imports, and those of its structs and functions.
    pub fn names(&self) -> Vec<Ident> {
        self.uses
            .iter()
            .filter_map(|import| import.name.clone())
            .chain(self.values.clone())
            .collect()
    }

    fn leaves(
        &mut self,
        tree: &UseTree,
        prefix: &[&Ident],
        item: &dyn Fn(TokenStream) -> TokenStream,
    ) {
        let (own, name) = match tree {
            UseTree::Path(path) => {
                return self.leaves(&path.tree, &[prefix, &[&path.ident]].concat(), item);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.leaves(tree, prefix, item));
            }
            UseTree::Glob(_) => (None, None),
            UseTree::Name(leaf) if leaf.ident == "self" => (None, prefix.last().copied()),
            UseTree::Name(leaf) => (Some(&leaf.ident), Some(&leaf.ident)),
            UseTree::Rename(leaf) => (Some(&leaf.ident), Some(&leaf.rename)),
        };
        if let Some(root) = prefix.first().copied().or(own) {
            let code = item(quote!(#(#prefix::)* { #tree }));
            self.uses.push(Import { root: root.clone(), name: name.cloned(), code });
        }
    }

    /// Adds an import, and then those that it depends on.
    fn follow<'i>(&'i self, import: &'i Import, found: &mut Vec<&'i Import>) {
        if !found.iter().any(|known| std::ptr::eq(*known, import)) {
            found.push(import);
            let gives_root = |other: &&Import| other.name.as_ref() == Some(&import.root);
            self.uses.iter().filter(gives_root).for_each(|other| self.follow(other, found));
        }
    }

    /// The `use`s that `path` may depend on, outermost first. `None` if it may lead into one of the
    /// body's own modules.
    pub fn behind(&self, path: &Path) -> Option<Vec<TokenStream>> {
        let (first, mut code) = (&path.segments.first()?.ident, Vec::new());
        let declared =
            |name: &Ident| self.declared.iter().find(|entry| entry.0 == *name).map(|entry| entry.1);
        if declared(first).is_some() {
            return None;
        }
        for import in
            self.uses.iter().filter(|import| import.name.as_ref().is_none_or(|name| name == first))
        {
            let mut chain = Vec::new();
            self.follow(import, &mut chain);
            match chain.iter().find_map(|import| declared(&import.root)) {
                None => code.extend(chain.iter().rev().map(|import| import.code.clone())),
                Some(has_stop) if has_stop || import.name.is_some() => return None,
                Some(_) => {}
            }
        }
        Some(code)
    }
}
