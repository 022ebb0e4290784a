//! Makes a failing program smaller for as long as it fails in the same way. The cuts know nothing of
//! types: the compiler throws out those that break the program.

use crate::batch::{Batch, Verdict};
use crate::syntax::{text, visit_arguments};
use crate::toolchain::Toolchain;
use anyhow::Result;
use std::collections::HashSet;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, File, Macro, Stmt, parse_quote};

/// Few cuts compile, and the smallest of those that still fail wins.
const CUTS_AT_ONCE: usize = 12;

pub fn shrink(
    toolchain: &Toolchain,
    mut program: File,
    mut verdict: Verdict,
) -> Result<(File, Verdict)> {
    // A cut that failed is unlikely to work after another, so each is tried once.
    let mut tried = HashSet::new();
    loop {
        let size = text(&program).len();
        let mut cuts: Vec<_> = (0..).map_while(|number| cut(&program, number)).collect();
        cuts.retain(|(change, smaller)| !tried.contains(change) && text(smaller).len() < size);
        cuts.sort_by_cached_key(|(_, smaller)| text(smaller).len());
        let (changes, candidates): (Vec<_>, Vec<_>) = cuts.into_iter().take(CUTS_AT_ONCE).unzip();
        if candidates.is_empty() {
            return Ok((program, verdict));
        }
        let verdicts = Batch::new(toolchain, "shrink", &candidates)?.judge(true)?;
        let mut best = None;
        for ((change, candidate), found) in changes.into_iter().zip(candidates).zip(verdicts) {
            if is_same_fault(&found, &verdict) {
                best.get_or_insert((candidate, found));
            } else {
                tried.insert(change);
            }
        }
        (program, verdict) = best.unwrap_or((program, verdict));
    }
}

/// Whether they name the same check, or the same error code.
fn is_same_fault(a: &Verdict, b: &Verdict) -> bool {
    a.outcome == b.outcome && a.detail.split(':').next() == b.detail.split(':').next()
}

/// The program after the cut with this number, and what tells that cut from others.
fn cut(program: &File, number: usize) -> Option<(String, File)> {
    let (mut cutter, mut program) = (Cutter { skip: number, change: None }, program.clone());
    cutter.visit_file_mut(&mut program);
    Some((cutter.change?, program))
}

struct Cutter {
    skip: usize,
    change: Option<String>,
}

impl Cutter {
    /// Counts the options off, and gives the one whose turn it is.
    fn choose<T>(&mut self, options: Vec<T>) -> Option<T> {
        let (skip, count) = (self.skip, options.len());
        self.skip = skip.saturating_sub(count);
        options.into_iter().nth(skip).filter(|_| self.change.is_none())
    }
}

impl VisitMut for Cutter {
    fn visit_file_mut(&mut self, file: &mut File) {
        // The last item is the program itself.
        match self.choose((1..file.items.len()).collect()) {
            Some(after) => {
                self.change = Some(text(file) + &after.to_string());
                file.items.remove(after - 1);
            }
            None => visit_mut::visit_file_mut(self, file),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        match self.choose((0..block.stmts.len()).collect()) {
            Some(index) => {
                let removed = block.stmts.remove(index);
                // A declaration can go once its uses have, so it is tried again when they change.
                let rest = if let Stmt::Local(_) = removed { text(block) } else { String::new() };
                self.change = Some(text(&removed) + &rest);
            }
            None => visit_mut::visit_block_mut(self, block),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.choose(simpler(expr)) {
            Some(simpler) => {
                self.change = Some(format!("{} => {}", text(expr), text(&simpler)));
                *expr = simpler;
            }
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_arguments(self, call);
    }
}

/// What might stand in an expression's place.
fn simpler(expr: &Expr) -> Vec<Expr> {
    let block = |block: &Block| parse_quote!(#block);
    let mut options = match expr {
        Expr::Binary(binary) => vec![(*binary.left).clone(), (*binary.right).clone()],
        Expr::Unary(unary) => vec![(*unary.expr).clone()],
        Expr::Call(call) => call.args.iter().cloned().collect(),
        Expr::MethodCall(call) => call.args.iter().chain([&*call.receiver]).cloned().collect(),
        Expr::Match(choice) => choice.arms.iter().map(|arm| (*arm.body).clone()).collect(),
        Expr::If(branch) => {
            let otherwise = branch.else_branch.iter().map(|(_, otherwise)| (**otherwise).clone());
            otherwise.chain([block(&branch.then_branch)]).collect()
        }
        Expr::ForLoop(repeat) => return vec![block(&repeat.body)],
        Expr::While(repeat) => return vec![block(&repeat.body)],
        Expr::Loop(repeat) => return vec![block(&repeat.body)],
        Expr::Block(inner) => match inner.block.stmts.as_slice() {
            [Stmt::Expr(only, _)] => vec![only.clone()],
            _ => Vec::new(),
        },
        Expr::Macro(_) | Expr::Index(_) | Expr::Field(_) => Vec::new(),
        _ => return Vec::new(),
    };
    options.push(parse_quote!(x[0]));
    options
}
