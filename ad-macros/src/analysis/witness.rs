//! Activity, worked out by the type checker.
//!
//! Whether a value is active depends on types, which the macro cannot see. So it builds a circuit.
//! A node is set if any of its inputs is and all of its gates are, where a gate is code whose type
//! is `Yes` or `No`. The circuit is written at the end of the function, when inference has settled,
//! and each refusal is a trait bound on one of its nodes.

use super::formulas::{Formulas, Joint, Term};
use crate::names::code;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef, Walker};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::HashMap;
use syn::Ident;

pub type Witness = NodeIndex;

/// The words of a compile error.
pub struct Refusal {
    pub span: Span,
    pub message: String,
    pub label: String,
    pub advice: String,
}

enum Output {
    /// The error is raised if the node is set and the excuse is not.
    Refuse { refusal: Refusal, excuse: Witness },
    /// Tells a `Late` the node's type.
    Export(Ident),
}

pub struct Circuit {
    /// Edges lead from a node to its inputs. A node's weight is its gates.
    graph: DiGraph<Vec<TokenStream>, ()>,
    outputs: Vec<(Witness, Output)>,
    /// The flags that keep the current code alive.
    branches: Vec<TokenStream>,
    feedbacks: Vec<Feedback>,
    pub never: Witness,
    pub always: Witness,
}

/// An edge that is kept out of the graph, whose cycles err towards set. `output` is set only if `input`
/// comes to be from an unset start.
#[derive(Clone, Copy)]
pub struct Feedback {
    pub input: Witness,
    pub output: Witness,
}

/// Each feedback costs one more evaluation of the circuit. Where there are more than this, one sets all.
const MOST_FEEDBACKS: usize = 3;

pub struct Printed {
    pub code: TokenStream,
    /// The exported flags that depend on no type, which the code leaves out.
    pub constants: HashMap<Ident, bool>,
}

impl Circuit {
    pub fn new() -> Circuit {
        let mut graph = DiGraph::new();
        let (never, always) = (graph.add_node(Vec::new()), graph.add_node(Vec::new()));
        Circuit {
            graph,
            outputs: Vec::new(),
            branches: Vec::new(),
            feedbacks: Vec::new(),
            never,
            always,
        }
    }

    pub fn gated(
        &mut self,
        inputs: impl IntoIterator<Item = Witness>,
        gates: impl IntoIterator<Item = TokenStream>,
    ) -> Witness {
        let node = self.graph.add_node(Vec::from_iter(gates));
        inputs.into_iter().for_each(|input| self.feed(node, input));
        node
    }

    pub fn any(&mut self, inputs: impl IntoIterator<Item = Witness>) -> Witness {
        self.gated(inputs, [])
    }

    pub fn feed(&mut self, node: Witness, input: Witness) {
        self.graph.add_edge(node, input, ());
    }

    pub fn feedback(&mut self) -> Feedback {
        let feedback = Feedback { input: self.any([]), output: self.any([]) };
        self.feedbacks.push(feedback);
        feedback
    }

    pub fn refuse(&mut self, node: Witness, refusal: Refusal) {
        self.refuse_unless(node, self.never, refusal);
    }

    pub fn refuse_unless(&mut self, node: Witness, excuse: Witness, refusal: Refusal) {
        let node =
            if self.branches.is_empty() { node } else { self.gated([node], self.branches.clone()) };
        self.outputs.push((node, Output::Refuse { refusal, excuse }));
    }

    /// Until the branch ends, a refusal counts only if the flag is set.
    pub fn begin_branch(&mut self, flag: &TokenStream) {
        self.branches.push(flag.clone());
    }

    pub fn end_branch(&mut self) {
        self.branches.pop();
    }

    pub fn export(&mut self, node: Witness, late: Ident) {
        self.outputs.push((node, Output::Export(late)));
    }

    /// The nodes in groups that feed each other through no gate, as a variable's versions do in a loop. Each
    /// group is sorted, and is found under its first node. Taken as one node, it cannot keep itself set.
    fn rings(&self) -> HashMap<Witness, Vec<Witness>> {
        let is_open = |node: Witness| self.graph[node].is_empty();
        let open = EdgeFiltered::from_fn(&self.graph, |edge| {
            is_open(edge.source()) && is_open(edge.target())
        });
        let sorted = |mut ring: Vec<Witness>| {
            ring.sort();
            (ring[0], ring)
        };
        kosaraju_scc(&open).into_iter().map(sorted).collect()
    }

    pub fn print(mut self) -> Printed {
        let outputs = std::mem::take(&mut self.outputs);
        let excuses = outputs.iter().filter_map(|(_, output)| match output {
            Output::Refuse { excuse, .. } => Some(*excuse),
            Output::Export(_) => None,
        });
        let mut feedbacks = std::mem::take(&mut self.feedbacks);
        feedbacks.retain(|feedback| self.graph.neighbors(feedback.input).next().is_some());
        let roots = outputs.iter().map(|output| output.0).chain(excuses);
        let root = self
            .any(roots.chain(feedbacks.iter().map(|feedback| feedback.input)).collect::<Vec<_>>());
        let mut needed = vec![false; self.graph.node_count()];
        Dfs::new(&self.graph, root)
            .iter(&self.graph)
            .for_each(|node| needed[node.index()] = node != root);

        let terms =
            HashMap::from([(self.always, Term::Known(true)), (self.never, Term::Known(false))]);
        let mut printer = Printer {
            circuit: &self,
            rings: &self.rings(),
            terms,
            formulas: Formulas::default(),
            code: TokenStream::new(),
            constants: HashMap::new(),
            refusals: Vec::new(),
        };
        let is_output = |node| feedbacks.iter().any(|feedback| feedback.output == node);
        let mut cycles = kosaraju_scc(&self.graph);
        cycles.retain(|cycle| {
            needed[cycle[0].index()] && cycle[0] != self.always && !is_output(cycle[0])
        });
        cycles.iter_mut().for_each(|cycle| cycle.sort());
        printer.evaluate(&cycles, &feedbacks);
        outputs.into_iter().for_each(|(node, output)| printer.output(node, output));
        printer.finish()
    }
}

struct Printer<'c> {
    circuit: &'c Circuit,
    rings: &'c HashMap<Witness, Vec<Witness>>,
    terms: HashMap<Witness, Term>,
    formulas: Formulas,
    code: TokenStream,
    constants: HashMap<Ident, bool>,
    /// The checks that share each error's words.
    refusals: Vec<(Refusal, TokenStream)>,
}

impl Printer<'_> {
    /// `cycles` come after their inputs.
    fn evaluate(&mut self, cycles: &[Vec<Witness>], feedbacks: &[Feedback]) {
        let is_exact = feedbacks.len() <= MOST_FEEDBACKS;
        let mut fed = vec![Term::Known(false); feedbacks.len()];
        for round in (0..=if is_exact { feedbacks.len() } else { 1 }).rev() {
            cycles.iter().flatten().for_each(|node| _ = self.terms.remove(node));
            self.terms.insert(self.circuit.never, Term::Known(false));
            self.terms.extend(feedbacks.iter().map(|feedback| feedback.output).zip(fed.clone()));
            cycles.iter().for_each(|cycle| self.settle(cycle));
            fed = feedbacks.iter().map(|feedback| self.terms[&feedback.input]).collect();
            if !is_exact && round > 0 {
                fed = vec![self.formulas.join(Joint::Or, fed.clone()); fed.len()];
            }
        }
    }

    /// Types cannot iterate to a fixed point. So a cycle starts as if everything that enters it went
    /// everywhere, which is never too little, and two sweeps then take back most of the excess.
    fn settle(&mut self, cycle: &[Witness]) {
        let graph = &self.circuit.graph;
        let inputs = cycle.iter().flat_map(|&node| graph.neighbors(node));
        let entering = self
            .formulas
            .join(Joint::Or, inputs.filter_map(|input| self.terms.get(&input).copied()).collect());
        cycle.iter().for_each(|&node| self.set(node, entering));
        let rings = Vec::from_iter(cycle.iter().filter_map(|node| self.rings.get(node)));
        for ring in rings.iter().chain(&rings).filter(|_| rings.len() > 1) {
            let inputs = ring.iter().flat_map(|&node| graph.neighbors(node));
            let inputs = inputs.filter(|input| ring.binary_search(input).is_err());
            let inputs =
                self.formulas.join(Joint::Or, inputs.map(|input| self.terms[&input]).collect());
            ring.iter().for_each(|&node| self.set(node, inputs));
        }
    }

    fn set(&mut self, node: Witness, inputs: Term) {
        let mut terms = vec![inputs];
        if terms[0] != Term::Known(false) {
            terms.extend(self.circuit.graph[node].iter().map(|gate| self.formulas.gate(gate)));
        }
        let term = self.formulas.join(Joint::And, terms);
        self.terms.insert(node, term);
    }

    fn output(&mut self, node: Witness, output: Output) {
        let term = self.terms[&node];
        match output {
            Output::Export(late) if let Term::Known(is_set) = term => {
                self.constants.insert(late, is_set);
            }
            Output::Export(late) => {
                let flag = self.formulas.code(term);
                self.code.extend(quote!(#late.learn(&#flag);));
            }
            Output::Refuse { .. } if term == Term::Known(false) => {}
            Output::Refuse { refusal, excuse } => {
                let [flag, excuse] =
                    [term, self.terms[&excuse]].map(|term| self.formulas.code(term));
                let check = code!(refusal.span =>
                    let __verdict = __rt::verdict(#flag, #excuse);
                    let _: &dyn Differentiable = &__verdict;
                );
                match self.refusals.iter_mut().find(|(known, _)| known.words() == refusal.words()) {
                    Some((_, checks)) => checks.extend(check),
                    None => self.refusals.push((refusal, check)),
                }
            }
        }
    }

    fn finish(mut self) -> Printed {
        for (refusal, checks) in self.refusals {
            let [message, label, advice] =
                refusal.words().map(|text| text.replace('{', "{{").replace('}', "}}"));
            self.code.extend(code!(refusal.span => {
                #[diagnostic::on_unimplemented(message = #message, label = #label, note = #advice)]
                trait Differentiable {}
                #[diagnostic::do_not_recommend]
                impl Differentiable for bool {}
                #checks
            }));
        }
        let (declarations, outputs) = (self.formulas.declarations(), self.code);
        Printed { code: quote!(#declarations #outputs), constants: self.constants }
    }
}

impl Refusal {
    fn words(&self) -> [&str; 3] {
        [&self.message, &self.label, &self.advice]
    }
}
