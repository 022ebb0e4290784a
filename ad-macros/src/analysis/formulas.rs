//! Formulas of flags. The compiler pays for each `and` and `or`, so they are shared and simplified, and
//! only those that are asked for are written.

use crate::names::{inner_flag, local};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;

/// How many steps a proof that one term implies another may take.
const PATIENCE: usize = 200;

/// More operands than this are not compared in pairs.
const MOST_COMPARED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Known(bool),
    /// The number of a variable.
    Named(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Joint {
    And,
    Or,
}

enum Formula {
    Gate(TokenStream),
    Joined(Joint, [Term; 2]),
}

#[derive(Default)]
pub struct Formulas {
    all: Vec<Formula>,
    is_used: Vec<bool>,
    gates: HashMap<String, Term>,
    joints: HashMap<(Joint, [Term; 2]), Term>,
}

impl Formulas {
    /// The term of code whose type is `Yes` or `No`.
    pub fn gate(&mut self, flag: &TokenStream) -> Term {
        let text = flag.to_string();
        let known =
            [true, false].into_iter().find(|&is_set| inner_flag(is_set).to_string() == text);
        known.map(Term::Known).or_else(|| self.gates.get(&text).copied()).unwrap_or_else(|| {
            let term = self.add(Formula::Gate(flag.clone()));
            self.gates.insert(text, term);
            term
        })
    }

    pub fn join(&mut self, joint: Joint, mut terms: Vec<Term>) -> Term {
        let (decisive, neutral) =
            (Term::Known(joint == Joint::Or), Term::Known(joint == Joint::And));
        if terms.contains(&decisive) {
            return decisive;
        }
        terms.retain(|term| *term != neutral);
        terms.sort();
        terms.dedup();
        let compared = if terms.len() <= MOST_COMPARED { terms.len() } else { 0 };
        for index in (0..compared).rev() {
            let absorbs =
                |&other: &Term| other != terms[index] && self.absorbs(joint, other, terms[index]);
            if terms.iter().any(absorbs) {
                terms.remove(index);
            }
        }
        terms.into_iter().reduce(|left, right| self.pair(joint, [left, right])).unwrap_or(neutral)
    }

    /// The code of a term, which `declarations` then has to come before.
    pub fn code(&mut self, term: Term) -> TokenStream {
        if let Term::Named(number) = term {
            self.is_used[number] = true;
        }
        term.name()
    }

    pub fn declarations(mut self) -> TokenStream {
        for (number, formula) in self.all.iter().enumerate().rev() {
            if let (true, Formula::Joined(_, parts)) = (self.is_used[number], formula) {
                parts.iter().filter_map(Term::number).for_each(|part| self.is_used[part] = true);
            }
        }
        let used = self.all.iter().enumerate().filter(|(number, _)| self.is_used[*number]);
        let declaration = |(number, formula): (usize, &Formula)| {
            let name = Term::Named(number).name();
            match formula {
                Formula::Gate(flag) => quote!(let #name = #flag;),
                Formula::Joined(joint, parts) => {
                    let function = if *joint == Joint::Or { quote!(or) } else { quote!(and) };
                    let [left, right] = parts.map(Term::name);
                    quote!(let #name = __rt::#function(#left, #right);)
                }
            }
        };
        used.map(declaration).collect()
    }

    fn pair(&mut self, joint: Joint, parts: [Term; 2]) -> Term {
        self.joints.get(&(joint, parts)).copied().unwrap_or_else(|| {
            let term = self.add(Formula::Joined(joint, parts));
            self.joints.insert((joint, parts), term);
            term
        })
    }

    fn add(&mut self, formula: Formula) -> Term {
        self.all.push(formula);
        self.is_used.push(false);
        Term::Named(self.all.len() - 1)
    }

    /// Whether joining `other` to `term` is sure to change nothing.
    fn absorbs(&self, joint: Joint, term: Term, other: Term) -> bool {
        let (premise, conclusion) = if joint == Joint::And { (term, other) } else { (other, term) };
        self.implies(premise, conclusion, &mut { PATIENCE })
    }

    /// It may fail to find a proof in the steps that are `left`.
    fn implies(&self, premise: Term, conclusion: Term, left: &mut usize) -> bool {
        if premise == conclusion || *left == 0 {
            return premise == conclusion;
        }
        *left -= 1;
        let parts = |term: Term, wanted: Joint| match term.number().map(|number| &self.all[number])
        {
            Some(Formula::Joined(joint, parts)) if *joint == wanted => Some(*parts),
            _ => None,
        };
        let (factors, summands) = (parts(premise, Joint::And), parts(conclusion, Joint::Or));
        if factors.is_some_and(|parts| parts.contains(&conclusion))
            || summands.is_some_and(|parts| parts.contains(&premise))
        {
            return true;
        }
        factors.into_iter().flatten().any(|factor| self.implies(factor, conclusion, left))
            || summands.into_iter().flatten().any(|summand| self.implies(premise, summand, left))
            || parts(premise, Joint::Or)
                .is_some_and(|cases| cases.iter().all(|&case| self.implies(case, conclusion, left)))
            || parts(conclusion, Joint::And)
                .is_some_and(|goals| goals.iter().all(|&goal| self.implies(premise, goal, left)))
    }
}

impl Term {
    fn number(&self) -> Option<usize> {
        if let Term::Named(number) = self { Some(*number) } else { None }
    }

    fn name(self) -> TokenStream {
        match self {
            Term::Known(is_set) => inner_flag(is_set),
            Term::Named(number) => {
                local(&format!("w{number}"), Span::call_site()).into_token_stream()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The truth table of a term over six gates, a bit for each row.
    fn table(formulas: &Formulas, term: Term) -> u64 {
        match term.number().map(|number| (number, &formulas.all[number])) {
            None => 0_u64.wrapping_sub(u64::from(term == Term::Known(true))),
            Some((gate, Formula::Gate(_))) => (0..64).map(|row| (row >> gate & 1) << row).sum(),
            Some((_, Formula::Joined(Joint::And, [a, b]))) => {
                table(formulas, *a) & table(formulas, *b)
            }
            Some((_, Formula::Joined(Joint::Or, [a, b]))) => {
                table(formulas, *a) | table(formulas, *b)
            }
        }
    }

    #[test]
    fn simplifying_keeps_every_truth_table() {
        let (mut formulas, mut random) = (Formulas::default(), fastrand::Rng::with_seed(1));
        let mut terms = Vec::from_iter((0..6).map(|gate: u8| formulas.gate(&quote!(#gate))));
        for _ in 0..500 {
            let parts = Vec::from_iter((0..3).map(|_| terms[random.usize(..terms.len())]));
            let tables = parts.iter().map(|&part| table(&formulas, part));
            let (joint, expected) = match random.bool() {
                true => (Joint::And, tables.fold(u64::MAX, |all, one| all & one)),
                false => (Joint::Or, tables.fold(0, |any, one| any | one)),
            };
            terms.push(formulas.join(joint, parts));
            assert_eq!(table(&formulas, terms[terms.len() - 1]), expected);
        }
        let narrower = formulas.join(Joint::And, vec![terms[0], terms[1]]);
        assert!(formulas.join(Joint::Or, vec![terms[0], narrower]) == terms[0]);
    }
}
