//! The notation of the grammar: Rust with blanks in it.
//!
//! | blank | stands for |
//! | --- | --- |
//! | `#a` | a new name, which may shadow another; one of several letters never does |
//! | `$seq`, `$seq2` | a place of that [`Type`], the same throughout the template |
//! | `$mut_seq` | a writable one, in a variable that no other such blank uses |
//! | `$float`, `$block` | a hole for new code of that [`Sort`] |
//! | `$float@all` | a hole with that [`View`] |
//! | `$float<#a: &real, $seq[0]: real>` | a hole that also sees these places |
//!
//! What comes before a `~~` is an item, which goes beside the function.

use super::scope::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// An expression of type `f64` that writes nothing.
    Float,
    /// One that may write, or leave.
    Effect,
    /// A literal whose type has to be inferred.
    Literal,
    Int,
    Test,
    Block,
    /// Statements, and then a float.
    Value,
}

/// How much of the template's scope a hole sees.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// What is left while the template borrows its places.
    Rest,
    All,
    /// All, and the code is what a kernel may hold.
    Kernel,
    /// The rest, and the code is what a kernel may hold.
    KernelRest,
    /// The rest without exits, for a closure that is used at once.
    Inner,
    /// What nothing can write, for a closure that is kept.
    Closed,
    /// What a nested operator may capture.
    Operator,
    /// Nothing, for a function or a `move` closure.
    Bare,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Binding<'t> {
    pub key: &'t str,
    pub ty: Type,
    pub is_exclusive: bool,
}

pub struct Entry<'t> {
    pub place: Vec<Piece<'t>>,
    pub ty: Type,
    pub is_writable: bool,
    pub is_reference: bool,
}

pub enum Piece<'t> {
    Text(&'t str),
    Name(&'t str),
    Place(Binding<'t>),
    Hole(Sort, View, Vec<Entry<'t>>),
}

fn word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

pub fn parse(mut rest: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(start) = rest.find(['$', '#']) {
        let (key, after) = word(&rest[start + 1..]);
        pieces.push(Piece::Text(&rest[..start]));
        let (piece, after) = match &rest[start..=start] {
            "#" if key.is_empty() => (Piece::Text("#"), after),
            "#" => (Piece::Name(key), after),
            _ => blank(key, after),
        };
        pieces.push(piece);
        rest = after;
    }
    pieces.push(Piece::Text(rest));
    pieces
}

fn blank<'t>(key: &'t str, rest: &'t str) -> (Piece<'t>, &'t str) {
    let sort = match key {
        "float" => Sort::Float,
        "effect" => Sort::Effect,
        "literal" => Sort::Literal,
        "int" => Sort::Int,
        "test" => Sort::Test,
        "block" => Sort::Block,
        "value" => Sort::Value,
        _ => {
            let name = key.trim_start_matches("mut_").trim_end_matches(char::is_numeric);
            let ty = Type::named(name).unwrap_or_else(|| panic!("unknown blank `{key}`"));
            return (
                Piece::Place(Binding { key, ty, is_exclusive: key.starts_with("mut_") }),
                rest,
            );
        }
    };
    let (view, rest) = rest.strip_prefix('@').map_or(("rest", rest), word);
    let view = match view {
        "rest" => View::Rest,
        "all" => View::All,
        "kernel" => View::Kernel,
        "kernel_rest" => View::KernelRest,
        "inner" => View::Inner,
        "closed" => View::Closed,
        "operator" => View::Operator,
        "bare" => View::Bare,
        _ => panic!("unknown view `{view}`"),
    };
    let list = rest.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    let (entries, rest) = list.unwrap_or(("", rest));
    (Piece::Hole(sort, view, entries.split_terminator(", ").map(entry).collect()), rest)
}

fn entry(text: &str) -> Entry<'_> {
    let (place, ty) = text.split_once(": ").unwrap_or_else(|| panic!("`{text}` has no type"));
    let name = ty.trim_start_matches('&').trim_start_matches("mut ");
    Entry {
        place: parse(place),
        ty: Type::named(name).unwrap_or_else(|| panic!("unknown type `{ty}`")),
        is_writable: ty.contains("mut "),
        is_reference: ty.starts_with('&'),
    }
}

/// Each place that the pieces need, once, and the exclusive ones first.
pub fn bindings<'t>(pieces: &[Piece<'t>]) -> Vec<Binding<'t>> {
    let mut found = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Place(binding) => found.push(*binding),
            Piece::Hole(_, _, entries) => {
                found.extend(entries.iter().flat_map(|entry| bindings(&entry.place)));
            }
            Piece::Text(_) | Piece::Name(_) => {}
        }
    }
    found.sort_by_key(|binding| (!binding.is_exclusive, binding.key));
    found.dedup();
    found
}
