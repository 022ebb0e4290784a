//! Which of a function's parameters each variable depends on. A caller says by a flag whether an
//! argument varies, so a variable costs nothing in a call where none of its parameters does.

use super::tracked::reached;
use crate::tree::{self, Node, Program, Var, Vars};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::BitOr;

/// The most parameters that a function can have flags for.
pub const MOST_PARAMETERS: usize = 12;

/// A set of parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Live(u16);

impl Live {
    pub const NEVER: Live = Live(0);
    /// It varies whatever the arguments do.
    pub const ALWAYS: Live = Live(u16::MAX);

    pub fn parameter(index: usize) -> Live {
        Live(1 << index)
    }

    /// The type of its flag.
    pub fn flag(self) -> TokenStream {
        if self == Live::ALWAYS {
            return quote!(__rt::Yes);
        }
        let indices = (0..MOST_PARAMETERS).filter(|index| self.0 >> index & 1 == 1);
        let names = indices.map(|index| format_ident!("Live{index}"));
        let flags = names.map(|name| quote!(<__C as __rt::Positions>::#name));
        flags.reduce(|left, right| quote!(__rt::Or<#left, #right>)).unwrap_or(quote!(__rt::No))
    }

    /// The code of whether any of the parameters varies.
    pub fn test(self) -> TokenStream {
        let flag = self.flag();
        quote!(<#flag as __rt::Flag>::IS_SET)
    }

    /// Statements that only run if one does.
    pub fn guard(self, code: TokenStream) -> TokenStream {
        let test = self.test();
        if self == Live::ALWAYS || code.is_empty() { code } else { quote!(if #test { #code }) }
    }

    /// `value` if one does, and else `otherwise`.
    pub fn choose(self, value: TokenStream, otherwise: &TokenStream) -> TokenStream {
        let test = self.test();
        if self == Live::ALWAYS { value } else { quote!(if #test { #value } else { #otherwise }) }
    }
}

impl BitOr for Live {
    type Output = Live;

    fn bitor(self, other: Live) -> Live {
        Live(self.0 | other.0)
    }
}

pub fn variables(program: &Program) -> HashMap<Var, Live> {
    let parameters = program.function.parameters.iter().enumerate();
    let seeds = parameters
        .filter(|(_, parameter)| !parameter.is_skipped)
        .map(|(index, parameter)| (parameter.pattern.variables(), Live::parameter(index)));
    let mut sets = HashMap::new();
    for (seeds, live) in seeds.chain([(other_seeds(program), Live::ALWAYS)]) {
        for variable in reached(program, &seeds) {
            sets.entry(variable).and_modify(|set| *set = *set | live).or_insert(live);
        }
    }
    sets
}

/// The parameters of nested operators, and of the closures that the caller may get to call.
fn other_seeds(program: &Program) -> Vars {
    let body = &program.function.body;
    let (lent, seeds) = (reached(program, &body.uses.lends), RefCell::new(Vars::new()));
    tree::any(body, &|part| {
        if let Node::Operator { function, .. } | Node::Closure { function, .. } = &part.node {
            let own =
                function.parameters.iter().flat_map(|parameter| parameter.pattern.variables());
            let is_operator = matches!(part.node, Node::Operator { .. });
            seeds
                .borrow_mut()
                .extend(own.filter(|variable| is_operator || lent.contains(variable)));
        }
        false
    });
    let leaving = program.stored.iter().filter(|closure| closure.leaves);
    seeds
        .into_inner()
        .into_iter()
        .chain(leaving.flat_map(|closure| closure.parameters.clone()))
        .collect()
}
