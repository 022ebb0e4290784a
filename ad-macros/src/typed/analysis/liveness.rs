//! Which of a function's parameters each register may depend on. A register is *live* in a call if
//! one of those is, and otherwise it takes no space and no time.

use crate::typed::steps::{Body, Call, Code, Register, Step};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Default, PartialEq)]
pub struct Sources {
    pub parameters: BTreeSet<usize>,
    /// Whether it is live whenever the call is.
    pub is_wide: bool,
}

#[derive(Default)]
pub struct Liveness(HashMap<Register, Sources>);

impl Liveness {
    pub fn of(body: &Body) -> Liveness {
        let mut graph = Graph::default();
        graph.steps(&body.steps);
        let mut sources: HashMap<Register, Sources> = HashMap::new();
        for (index, &register) in body.incoming.iter().enumerate() {
            sources.entry(register).or_default().parameters.insert(index);
        }
        graph.wide.iter().for_each(|&register| sources.entry(register).or_default().is_wide = true);
        let mut pending = Vec::from_iter(sources.keys().copied());
        while let Some(from) = pending.pop() {
            let given = sources[&from].clone();
            for &to in graph.edges.get(&from).into_iter().flatten() {
                let own = sources.entry(to).or_default();
                let is_known =
                    given.parameters.is_subset(&own.parameters) && own.is_wide >= given.is_wide;
                if !is_known && !body.incoming.contains(&to) {
                    own.parameters.extend(&given.parameters);
                    own.is_wide |= given.is_wide;
                    pending.push(to);
                }
            }
        }
        Liveness(sources)
    }

    pub fn sources(&self, register: Register) -> Sources {
        self.0.get(&register).cloned().unwrap_or_default()
    }
}

#[derive(Default)]
struct Graph {
    edges: HashMap<Register, Vec<Register>>,
    wide: Vec<Register>,
}

impl Graph {
    fn edge(&mut self, from: Register, to: Register) {
        self.edges.entry(from).or_default().push(to);
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Plain(_) | Step::Exit { .. } | Step::Assign { from: None, .. } => {}
                Step::Declare { register, is_wide, .. } => {
                    self.wide.extend(is_wide.then_some(register))
                }
                Step::Import { to, from }
                | Step::Assign { to, from: Some(from), .. }
                | Step::Open { part: to, whole: from, .. }
                | Step::Close { whole: to, part: from }
                | Step::Item { item: to, whole: from, .. } => self.edge(*from, *to),
                Step::Call(call) => self.call(call),
                Step::Branch { arms, .. } => arms.iter().for_each(|arm| self.steps(&arm.steps)),
                Step::Loop(repeated) => self.steps(&repeated.body),
                Step::Table(table) => {
                    self.edge(table.row.result, table.result);
                    self.steps(&table.row.steps);
                }
                Step::Closure { closure, .. } => self.closure(&closure.body),
            }
        }
    }

    fn call(&mut self, call: &Call) {
        self.wide.extend(call.is_wide.then_some(call.result));
        for argument in &call.arguments {
            if let Code::Closure(closure) = &argument.code {
                self.closure(&closure.body);
            }
            let Some(register) = argument.register else { continue };
            self.edge(register, call.result);
            if argument.is_updated {
                self.edge(call.result, register);
            }
        }
    }

    /// A closure has one type for all of its calls, so its arguments cannot have flags of their own.
    fn closure(&mut self, body: &Body) {
        self.wide.extend(&body.incoming);
        self.steps(&body.steps);
    }
}
