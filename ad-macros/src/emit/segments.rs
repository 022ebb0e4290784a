//! Cuts the backward sweep of a very long function into closures on the tape.
//!
//! The compiler needs quadratic time and memory for what one closure captures.

use super::adjoints::{self, Mentions, note};
use super::registers::{Register, adjoint};
use super::sweeps::{Step, is_lent};
use crate::names::{code, local};
use proc_macro2::{Span, TokenStream};
use std::collections::BTreeMap;
use syn::Ident;

/// A function with fewer saved values than this is left whole, which makes faster code.
const LONG: usize = 400;

/// The fewest and the most pullbacks in a segment.
const SHORTEST: usize = 4;
const LONGEST: usize = 64;

/// `ends` are the registers whose adjoints the code around the steps uses.
pub fn cut(steps: &mut Vec<Step>, ends: impl Iterator<Item = Register>) {
    let mut saved = 0;
    each_backward(steps, &mut |names, _| saved += names.len());
    if saved >= LONG {
        let mut mentions = ends.map(|register| (register.number, 1)).collect();
        each_backward(steps, &mut |_, code| note(code.clone(), &mut mentions));
        Cutter { mentions, count: 0 }.block(steps);
    }
}

fn each_backward(steps: &[Step], visit: &mut impl FnMut(&[Ident], &TokenStream)) {
    for step in steps {
        match step {
            Step::Backward { saved, code } => visit(saved, code),
            Step::Nested { blocks, .. } => {
                blocks.iter().for_each(|block| each_backward(&block.steps, visit));
            }
            _ => {}
        }
    }
}

struct Cutter {
    mentions: Mentions,
    count: usize,
}

impl Cutter {
    fn block(&mut self, steps: &mut Vec<Step>) {
        let (mut stretch, mut pullbacks) = (Vec::new(), 0);
        for mut step in std::mem::take(steps) {
            if let Step::Nested { blocks, .. } = &mut step {
                blocks.iter_mut().for_each(|block| self.block(&mut block.steps));
            }
            let is_straight = !matches!(step, Step::Nested { .. } | Step::Exit(..));
            if !is_straight || pullbacks == LONGEST {
                self.segment(std::mem::take(&mut stretch), std::mem::take(&mut pullbacks), steps);
            }
            pullbacks += usize::from(matches!(step, Step::Backward { .. }));
            if is_straight { stretch.push(step) } else { steps.push(step) }
        }
        self.segment(stretch, pullbacks, steps);
    }

    /// Appends a stretch without control flow, with its pullbacks joined into one.
    fn segment(&mut self, stretch: Vec<Step>, pullbacks: usize, steps: &mut Vec<Step>) {
        if pullbacks < SHORTEST {
            return steps.extend(stretch);
        }
        let (mut named, mut own, mut backward) = (Mentions::new(), BTreeMap::new(), Vec::new());
        each_backward(&stretch, &mut |_, code| note(code.clone(), &mut named));
        for step in stretch {
            match step {
                Step::Backward { saved, code } => {
                    let lent = saved.iter().filter(|name| is_lent(name));
                    backward.push(quote::quote!(#(let #lent = &#lent;)* #code));
                }
                Step::Define(register)
                    if named.get(&register.number) == self.mentions.get(&register.number) =>
                {
                    own.insert(register.number, register);
                }
                other => steps.push(other),
            }
        }
        self.count += 1;
        let (span, backward) = (Span::call_site(), backward.iter().rev());
        let name = local(&format!("segment{}", self.count), span);
        let shared = named.keys().filter(|number| !own.contains_key(number));
        let shared = Vec::from_iter(shared.copied().map(adjoint));
        let backward =
            adjoints::declare(&Vec::from_iter(own.into_values()), backward.cloned().collect());
        steps.push(Step::Forward(code!(span =>
            let #name = __cx.segment(move |__cx, (#(mut #shared,)*)| {
                let __zero = __cx.zero();
                #backward
                (#(#shared,)*)
            });
        )));
        let code = code!(span => (#(#shared,)*) = #name.undo(__cx, (#(#shared,)*)););
        steps.push(Step::Backward { saved: vec![name], code });
    }
}
