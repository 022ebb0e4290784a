//! Patterns, as the paths from a scrutinee to its bindings.

use super::Lowering;
use super::conditional::is_conditional;
use super::scope::Name;
use crate::kind::Kind;
use crate::names::local;
use crate::tree::{Binding, Expr, Node, Pattern, PatternStep, Var, Variable, Vars};
use crate::vocabulary::{SELECTORS, among};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Member, Pat, PatIdent, Token};

/// What a pattern matches. For a tuple, its parts may be known one by one.
#[derive(Clone, Default)]
pub struct Origin {
    pub kind: Kind,
    pub flows: Vars,
    pub lends: Vars,
    pub may_lend: bool,
    pub parts: Vec<Origin>,
    pub is_part: bool,
}

impl Origin {
    /// A parameter.
    pub fn outside(kind: Kind) -> Origin {
        Origin { kind, may_lend: true, ..Origin::default() }
    }

    pub fn of(value: &Expr) -> Origin {
        let parts = match (&value.node, &value.kind) {
            (Node::List(parts, _), Kind::Tuple(_)) => parts.iter().map(Origin::of).collect(),
            _ => Vec::new(),
        };
        let (flows, lends) = (value.uses.flows.clone(), value.uses.lends.clone());
        Origin {
            kind: value.kind.clone(),
            flows,
            may_lend: !lends.is_empty(),
            lends,
            parts,
            is_part: false,
        }
    }

    pub fn item_of(iterable: &Expr) -> Origin {
        let parts = match &iterable.node {
            Node::Method(method) if matches!(iterable.kind, Kind::Iterator(_)) => {
                let inner = Origin::item_of(&method.receiver);
                match (method.name.to_string().as_str(), method.arguments.as_slice()) {
                    ("zip", [other]) => vec![inner, Origin::item_of(other)],
                    ("enumerate", []) => {
                        vec![Origin { kind: Kind::Integer, ..Origin::default() }, inner]
                    }
                    (name, _) if among(SELECTORS, name) => inner.parts,
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        };
        Origin { kind: iterable.kind.item(), parts, ..Origin::of(iterable) }
    }

    fn part(&self, kind: Kind) -> Origin {
        Origin { kind, parts: Vec::new(), ..self.clone() }
    }

    fn position(&self, index: usize) -> Origin {
        let kind = match self.kind.peeled() {
            Kind::Tuple(parts) => parts.get(index).cloned().unwrap_or_default(),
            _ => Kind::Unknown,
        };
        self.parts
            .get(index)
            .map(|part| Origin { is_part: true, ..part.clone() })
            .unwrap_or_else(|| self.part(self.kind.lend(kind)))
    }
}

/// Where a walk through a pattern is.
struct Cursor<'c> {
    path: Vec<PatternStep>,
    /// Wraps a pattern for this position into one for the scrutinee.
    wrap: &'c dyn Fn(TokenStream) -> TokenStream,
}

impl Cursor<'_> {
    fn then(&self, step: PatternStep) -> Vec<PatternStep> {
        self.path.iter().cloned().chain([step]).collect()
    }

    fn finder(&self) -> TokenStream {
        let node = local("node", Span::call_site());
        (self.wrap)(quote!(#node))
    }
}

impl<'a> Lowering<'a> {
    /// Declares the variables of a pattern, and splits it at each `|` that has some.
    pub(super) fn alternatives(&mut self, source: &'a Pat, origin: &Origin) -> Vec<Pattern<'a>> {
        let depth = self.scope.len();
        let split = split(source.clone());
        let sources: Vec<&Pat> = if split.len() == 1 {
            vec![source]
        } else {
            self.syntax.patterns.alloc_extend(split).iter().collect()
        };
        let patterns = sources.into_iter().map(|source| {
            let mut bindings = Vec::new();
            self.walk(
                source,
                origin,
                &Cursor { path: Vec::new(), wrap: &|inner| inner },
                depth,
                &mut bindings,
            );
            Pattern { source, bindings }
        });
        patterns.collect()
    }

    pub(super) fn irrefutable(&mut self, source: &'a Pat, origin: &Origin) -> Pattern<'a> {
        let mut alternatives = self.alternatives(source, origin);
        let first = alternatives.swap_remove(0);
        let is_constant = origin.flows.is_empty() && origin.lends.is_empty();
        if !alternatives.is_empty() && !is_constant {
            self.refuse(
                source.span(),
                "a `|` pattern with bindings cannot be differentiated here: use a `match`",
            );
        }
        Pattern { source, ..first }
    }

    fn walk(
        &mut self,
        pattern: &Pat,
        origin: &Origin,
        cursor: &Cursor,
        depth: usize,
        bindings: &mut Vec<Binding>,
    ) {
        let mut descend = |this: &mut Self,
                           inner: &Pat,
                           origin: Origin,
                           step,
                           wrap: &dyn Fn(TokenStream) -> TokenStream| {
            let cursor =
                Cursor { path: cursor.then(step), wrap: &|inner| (cursor.wrap)(wrap(inner)) };
            this.walk(inner, &origin, &cursor, depth, bindings);
        };
        match pattern {
            Pat::Paren(inner) => self.walk(&inner.pat, origin, cursor, depth, bindings),
            Pat::Type(typed) => self.walk(&typed.pat, origin, cursor, depth, bindings),
            Pat::Ident(binding) if is_binding(binding) => {
                let by_ref = binding.by_ref.map(|_| binding.mutability.is_some());
                let variable = self.bind(binding, by_ref, origin, depth);
                bindings.push(Binding {
                    variable,
                    path: cursor.path.clone(),
                    by_ref,
                    sources: origin.is_part.then(|| origin.flows.clone()),
                });
                if let Some((_, inner)) = &binding.subpat {
                    self.walk(inner, origin, cursor, depth, bindings);
                }
            }
            Pat::Reference(reference) => {
                descend(
                    self,
                    &reference.pat,
                    origin.part(origin.kind.pointee()),
                    PatternStep::Deref,
                    &|inner| inner,
                );
            }
            Pat::Tuple(tuple) => {
                for (inner, offset) in positions(&tuple.elems) {
                    let origin = if offset.is_from_end {
                        origin.part(Kind::Unknown)
                    } else {
                        origin.position(offset.count)
                    };
                    descend(self, inner, origin, offset.step(cursor), &|inner| {
                        let list = offset.list(&inner);
                        quote!((#list))
                    });
                }
            }
            Pat::Slice(slice) => {
                let element = origin.kind.element().unwrap_or_default();
                for (inner, offset) in positions(&slice.elems) {
                    let (kind, step) = if is_rest(inner) {
                        (element.clone().sequence(), PatternStep::Suffix(offset.count))
                    } else {
                        (element.clone(), offset.step(cursor))
                    };
                    let kind = if origin.kind.element().is_some() {
                        origin.kind.lend(kind)
                    } else {
                        Kind::Unknown
                    };
                    descend(self, inner, origin.part(kind), step, &|inner| {
                        let list = offset.list(&inner);
                        quote!([#list])
                    });
                }
            }
            Pat::TupleStruct(variant) => {
                let (path, name) = (&variant.path, last_name(&variant.path));
                for (inner, offset) in
                    positions(&variant.elems).filter(|(inner, _)| has_bindings(inner))
                {
                    if offset.is_from_end {
                        self.refuse(
                            inner.span(),
                            "a binding after `..` cannot be differentiated \
                            here: write `_` for each field",
                        );
                    }
                    let is_standard = variant.elems.len() == 1 && path.segments.len() == 1;
                    let step = match name.as_str() {
                        "Some" | "Ok" if is_standard => PatternStep::Position(0),
                        "Err" if is_standard => PatternStep::Error,
                        _ => PatternStep::Field {
                            finder: cursor.finder(),
                            variant: name.clone(),
                            member: Member::from(offset.count),
                        },
                    };
                    descend(self, inner, origin.part(Kind::Unknown), step, &|inner| {
                        let list = offset.list(&inner);
                        quote!(#path(#list))
                    });
                }
            }
            Pat::Struct(record) => {
                for field in &record.fields {
                    let (path, member, pattern) = (&record.path, &field.member, &field.pat);
                    if field.attrs.iter().any(is_conditional)
                        && !self.named_in(quote!(#pattern)).is_empty()
                    {
                        self.refuse(
                            pattern.span(),
                            "a binding with `#[cfg]` cannot be differentiated if it hides a \
                            variable: rename it",
                        );
                    }
                    let step = PatternStep::Field {
                        finder: cursor.finder(),
                        variant: last_name(path),
                        member: member.clone(),
                    };
                    descend(
                        self,
                        &field.pat,
                        origin.part(Kind::Unknown),
                        step,
                        &|inner| quote!(#path { #member: #inner, .. }),
                    );
                }
            }
            Pat::Macro(_) | Pat::Verbatim(_) => {
                self.refuse(pattern.span(), "this pattern cannot be differentiated: write it out")
            }
            _ => {}
        }
    }

    fn bind(
        &mut self,
        binding: &PatIdent,
        by_ref: Option<bool>,
        origin: &Origin,
        depth: usize,
    ) -> Var {
        let kind = by_ref.map_or_else(
            || origin.kind.clone(),
            |is_exclusive| origin.kind.clone().borrowed(is_exclusive),
        );
        let may_lend =
            kind.may_lend() && (origin.may_lend || by_ref == Some(true) || kind.is_exclusive());
        let name = Name::of(&binding.ident);
        // The alternatives of an or-pattern share their variables.
        let earlier = self.scope[depth..].iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        let variable = earlier.unwrap_or_else(|| {
            let (name, is_mutable) =
                (binding.ident.clone(), by_ref.is_none() && binding.mutability.is_some());
            self.declare(Variable { is_mutable, may_lend, ..Variable::new(name, kind) })
        });
        let itself = Vars::from([variable]);
        self.connect(&origin.flows, &itself);
        if may_lend {
            self.note_loan(
                &itself,
                if by_ref == Some(true) { &origin.flows } else { &origin.lends },
            );
        }
        variable
    }
}

/// A position in a list of patterns.
#[derive(Clone, Copy)]
struct Offset {
    /// How many patterns come before it, or after it.
    count: usize,
    is_from_end: bool,
}

impl Offset {
    fn step(self, cursor: &Cursor) -> PatternStep {
        if self.is_from_end {
            PatternStep::FromEnd { finder: cursor.finder(), distance: self.count + 1 }
        } else {
            PatternStep::Position(self.count)
        }
    }

    fn list(self, inner: &TokenStream) -> TokenStream {
        let blanks = vec![quote!(_); self.count];
        if self.is_from_end {
            quote!(.., #inner #(, #blanks)*)
        } else {
            quote!(#(#blanks,)* #inner, ..)
        }
    }
}

fn positions(list: &Punctuated<Pat, Token![,]>) -> impl Iterator<Item = (&Pat, Offset)> {
    let rest = list.iter().position(is_rest).unwrap_or(list.len());
    list.iter().enumerate().map(move |(index, pattern)| {
        let is_from_end = index > rest;
        (
            pattern,
            Offset { count: if is_from_end { list.len() - 1 - index } else { index }, is_from_end },
        )
    })
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Rest(_) => true,
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => is_rest(inner),
        _ => false,
    }
}

/// A unit variant or a constant looks like a binding too. It gets a shadow that nothing reads.
fn is_binding(pattern: &PatIdent) -> bool {
    pattern.ident != "None"
}

fn last_name(path: &syn::Path) -> String {
    path.segments
        .last()
        .map(|segment| syn::ext::IdentExt::unraw(&segment.ident).to_string())
        .unwrap_or_default()
}

fn has_bindings(pattern: &Pat) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, pattern: &PatIdent) {
            self.0 |= is_binding(pattern);
        }
    }

    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}

/// The patterns without a `|` over bindings that together match what this one does.
fn split(pattern: Pat) -> Vec<Pat> {
    /// Replaces the first such `|` by its case number `chosen`.
    struct Chooser {
        chosen: usize,
        cases: Option<usize>,
    }

    impl VisitMut for Chooser {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            match &*pattern {
                _ if self.cases.is_some() => {}
                Pat::Or(or) if has_bindings(pattern) => {
                    self.cases = Some(or.cases.len());
                    *pattern = or.cases[self.chosen].clone();
                }
                _ => syn::visit_mut::visit_pat_mut(self, pattern),
            }
        }
    }

    let choose = |chosen| {
        let (mut pattern, mut chooser) = (pattern.clone(), Chooser { chosen, cases: None });
        chooser.visit_pat_mut(&mut pattern);
        (pattern, chooser.cases)
    };
    match choose(0).1 {
        Some(cases) => (0..cases).flat_map(|chosen| split(choose(chosen).0)).collect(),
        None => vec![pattern],
    }
}
