//! Activity, worked out by the type checker.
//!
//! Whether a value is active depends on types, which the macro cannot see. So it builds a circuit.
//! A node is set if any of its inputs is and all of its gates are, where a gate is code whose type
//! is `Yes` or `No`. The circuit is written at the end of the function, when inference has settled,
//! and each refusal is a trait bound on one of its nodes.

use crate::names::{code, local};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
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
    pub never: Witness,
    pub always: Witness,
}

#[derive(Clone, PartialEq)]
enum Term {
    Known(bool),
    Named(Ident),
}

impl Circuit {
    pub fn new() -> Circuit {
        let mut graph = DiGraph::new();
        let (never, always) = (graph.add_node(Vec::new()), graph.add_node(Vec::new()));
        Circuit { graph, outputs: Vec::new(), never, always }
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

    pub fn refuse(&mut self, node: Witness, refusal: Refusal) {
        self.refuse_unless(node, self.never, refusal);
    }

    pub fn refuse_unless(&mut self, node: Witness, excuse: Witness, refusal: Refusal) {
        self.outputs.push((node, Output::Refuse { refusal, excuse }));
    }

    pub fn export(&mut self, node: Witness, late: Ident) {
        self.outputs.push((node, Output::Export(late)));
    }

    pub fn print(mut self) -> TokenStream {
        let outputs = std::mem::take(&mut self.outputs);
        let excuses = outputs.iter().filter_map(|(_, output)| match output {
            Output::Refuse { excuse, .. } => Some(*excuse),
            Output::Export(_) => None,
        });
        let root =
            self.any(outputs.iter().map(|output| output.0).chain(excuses).collect::<Vec<_>>());
        let mut needed = vec![false; self.graph.node_count()];
        Dfs::new(&self.graph, root)
            .iter(&self.graph)
            .for_each(|node| needed[node.index()] = node != root);

        let terms =
            HashMap::from([(self.always, Term::Known(true)), (self.never, Term::Known(false))]);
        let mut printer = Printer {
            circuit: &self,
            terms,
            gates: HashMap::new(),
            code: TokenStream::new(),
            count: 0,
        };
        for mut cycle in kosaraju_scc(&self.graph) {
            if needed[cycle[0].index()] && cycle[0] != self.always {
                cycle.sort();
                printer.settle(&cycle);
            }
        }
        outputs.into_iter().for_each(|(node, output)| printer.output(node, output));
        printer.code
    }
}

struct Printer<'c> {
    circuit: &'c Circuit,
    terms: HashMap<Witness, Term>,
    gates: HashMap<Witness, Vec<Term>>,
    code: TokenStream,
    count: usize,
}

impl Printer<'_> {
    /// Types cannot iterate to a fixed point. So a cycle starts as if everything that enters it went
    /// everywhere, which is never too little, and two sweeps then take back most of the excess.
    fn settle(&mut self, cycle: &[Witness]) {
        let graph = &self.circuit.graph;
        let inputs = cycle.iter().flat_map(|&node| graph.neighbors(node));
        let entering = self
            .combine(true, inputs.filter_map(|input| self.terms.get(&input).cloned()).collect());
        cycle.iter().for_each(|&node| self.set(node, entering.clone()));
        for &node in cycle.iter().chain(cycle).filter(|_| cycle.len() > 1) {
            let inputs = self.combine(
                true,
                graph.neighbors(node).map(|input| self.terms[&input].clone()).collect(),
            );
            self.set(node, inputs);
        }
    }

    fn set(&mut self, node: Witness, inputs: Term) {
        let mut terms = vec![inputs];
        if terms[0] != Term::Known(false) {
            if !self.gates.contains_key(&node) {
                let gates = self.circuit.graph[node].iter().map(|gate| self.name(gate)).collect();
                self.gates.insert(node, gates);
            }
            terms.extend_from_slice(&self.gates[&node]);
        }
        let term = self.combine(false, terms);
        self.terms.insert(node, term);
    }

    /// Joins terms by `or` if `decisive` is true, and else by `and`.
    fn combine(&mut self, decisive: bool, mut terms: Vec<Term>) -> Term {
        if terms.contains(&Term::Known(decisive)) {
            return Term::Known(decisive);
        }
        terms.retain(|term| *term != Term::Known(!decisive));
        terms.sort_by_key(|term| term.code().to_string());
        terms.dedup();
        let function = if decisive { quote!(or) } else { quote!(and) };
        let joined = terms.into_iter().reduce(|left, right| {
            let (left, right) = (left.code(), right.code());
            self.name(&quote!(__rt::#function(#left, #right)))
        });
        joined.unwrap_or(Term::Known(!decisive))
    }

    fn name(&mut self, flag: &TokenStream) -> Term {
        self.count += 1;
        let name = local(&format!("w{}", self.count), Span::call_site());
        self.code.extend(quote!(let #name = #flag;));
        Term::Named(name)
    }

    fn output(&mut self, node: Witness, output: Output) {
        let term = self.terms[&node].clone();
        let flag = term.code();
        self.code.extend(match output {
            Output::Export(late) => quote!(#late.learn(&#flag);),
            Output::Refuse { .. } if term == Term::Known(false) => return,
            Output::Refuse { refusal: Refusal { span, message, label, advice }, excuse } => {
                let excuse = self.terms[&excuse].code();
                let [message, label, advice] = [message, label, advice].map(|text| text.replace('{', "{{").replace('}', "}}"));
                let verdict = local("verdict", span);
                code!(span => {
                    #[diagnostic::on_unimplemented(message = #message, label = #label, note = #advice)]
                    trait Differentiable {}
                    #[diagnostic::do_not_recommend]
                    impl Differentiable for bool {}
                    let #verdict = __rt::verdict(#flag, #excuse);
                    let _: &dyn Differentiable = &#verdict;
                })
            }
        });
    }
}

impl Term {
    fn code(&self) -> TokenStream {
        match self {
            Term::Known(is_set) => crate::names::flag(*is_set),
            Term::Named(name) => quote!(#name),
        }
    }
}
