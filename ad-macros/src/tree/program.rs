//! A lowered body, with what lowering has learnt of its variables and has had to assume.

use super::{Function, Vars};
use crate::analysis::stored::Stored;
use crate::doubts::Doubt;
use crate::kind::Kind;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;
use syn::{Ident, Macro, Path};

pub struct Program<'a> {
    pub function: Function<'a>,
    pub variables: Vec<Variable>,
    /// A derivative in any of the first variables may reach all of the second.
    pub edges: Vec<(Vars, Vars)>,
    /// The variables that are active from the start.
    pub seeds: Vars,
    pub stored: Vec<Stored>,
    /// The un-annotated functions that the body defines. They hide any annotated namesake.
    pub plain_functions: Vec<Ident>,
    /// The names that the body imports or defines.
    pub own_names: Vec<Ident>,
    pub stops: Vec<Stop<'a>>,
    /// The paths of calls whose owner was taken for a trait of std or num-traits, such as `Mul::mul`.
    pub trait_calls: Vec<Stop<'a>>,
    pub doubts: Vec<Doubt>,
    /// Each with the variables whose derivatives depend on its answer.
    pub questions: Vec<(Question<'a>, Vars)>,
}

/// What lowering has had to guess, and `questions` can find out.
pub enum Question<'a> {
    /// Is what was taken for a constructor an annotated function?
    Function(Path),
    /// Is what was taken for a trait of num-traits an annotated one?
    Trait(Path),
    /// Does this trait make a float of the type parameter?
    Float(Ident, Path),
    /// Can this macro be expanded?
    Macro { invocation: &'a Macro, definition: Option<Definition> },
}

/// A `macro_rules!` inside the body, and the body's variables that it names.
#[derive(Clone)]
pub struct Definition {
    pub rules: TokenStream,
    pub variables: Vec<Ident>,
}

impl<'a> Program<'a> {
    /// The questions that matter to a derivative, each once.
    pub fn open_questions(&self) -> Vec<&Question<'a>> {
        let (tracked, mut seen) = (crate::analysis::tracked::variables(self), BTreeSet::new());
        let mut is_new = |question: &Question| {
            seen.insert(match question {
                Question::Function(path) | Question::Trait(path) => quote!(#path).to_string(),
                Question::Float(parameter, path) => quote!(#parameter: #path).to_string(),
                Question::Macro { invocation: Macro { path, .. }, definition } => {
                    format!("{}!{}", quote!(#path), definition.is_some())
                }
            })
        };
        let open = self.questions.iter().filter(|entry| !entry.1.is_disjoint(&tracked));
        open.map(|entry| &entry.0).filter(|question| is_new(question)).collect()
    }
}

/// A path that was taken for a known one, such as `stop_gradient`, for the compiler to confirm.
pub struct Stop<'a> {
    pub path: &'a syn::Path,
    /// The body's `use`s that it needs, outermost first.
    pub imports: Vec<TokenStream>,
}

pub struct Variable {
    pub name: Ident,
    pub kind: Kind,
    pub is_mutable: bool,
    /// Whether it may hold a `&mut`, or a closure.
    pub may_lend: bool,
    /// Whether it starts without a `&mut`, and may be given one to keep.
    pub is_holder: bool,
    /// Whether a part of it may be written, or it may be borrowed mutably.
    pub is_opened: bool,
    /// Whether a `&mut` to all of it is spelt.
    pub is_borrowed: bool,
    /// Whether its type or its first value is spelt as an array of any length.
    pub is_array: bool,
    /// That length, if it is a literal or a const parameter.
    pub length: Option<TokenStream>,
    /// Whether it is spelt as a `Vec`, or a reference to one.
    pub is_vector: bool,
    /// Whether its first value is spelt as an iterator.
    pub is_iterator: bool,
    /// Whether it is spelt as an array, or a reference to one, that is short enough to be flat.
    pub is_short: bool,
    /// Whether an array is spelt anywhere in its type or in what its first value comes from.
    pub has_arrays: bool,
    /// Whether a closure uses it.
    pub is_enclosed: bool,
    /// Whether an operator's body takes it from the plain code around it.
    pub is_capture: bool,
    /// Whether a macro that the body defines names it, so that calls of that need not.
    pub is_in_macro: bool,
    /// Whether it is a function pointer in the plain function, and a closure in the derivative.
    pub was_pointer: bool,
}

impl Variable {
    pub fn new(name: Ident, kind: Kind) -> Variable {
        Variable {
            name,
            kind,
            is_mutable: false,
            may_lend: false,
            is_holder: false,
            is_opened: false,
            is_borrowed: false,
            is_array: false,
            length: None,
            is_vector: false,
            is_iterator: false,
            is_short: false,
            has_arrays: false,
            is_enclosed: false,
            is_capture: false,
            is_in_macro: false,
            was_pointer: false,
        }
    }

    pub fn is_writable(&self) -> bool {
        self.is_mutable || self.may_lend
    }
}
