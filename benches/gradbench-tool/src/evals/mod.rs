//! The evals, by the names that the protocol gives them and their functions.

mod ba;
mod det;
mod gmm;
mod hello;
mod ht;
mod kmeans;
mod llsq;
mod lse;
mod lstm;
mod ode;
mod particle;
mod saddle;

use serde_json::Value;

use crate::timing::Timing;

pub struct Evaluation {
    pub output: Value,
    pub timings: Vec<Timing>,
}

impl Evaluation {
    fn new(output: impl Into<Value>, timings: Vec<Timing>) -> Self {
        let output = output.into();
        Self { output, timings }
    }
}

type Function = fn(&Value) -> Result<Evaluation, String>;
type Module = &'static [(&'static str, Function)];

const MODULES: [(&str, Module); 12] = [
    ("ba", ba::MODULE),
    ("det", det::MODULE),
    ("gmm", gmm::MODULE),
    ("hello", hello::MODULE),
    ("ht", ht::MODULE),
    ("kmeans", kmeans::MODULE),
    ("llsq", llsq::MODULE),
    ("lse", lse::MODULE),
    ("lstm", lstm::MODULE),
    ("ode", ode::MODULE),
    ("particle", particle::MODULE),
    ("saddle", saddle::MODULE),
];

pub fn module(name: &str) -> Result<Module, String> {
    find("module", name, &MODULES)
}

pub fn function(module_name: &str, name: &str) -> Result<Function, String> {
    find("function", name, module(module_name)?)
}

fn find<T: Copy>(kind: &str, name: &str, table: &[(&str, T)]) -> Result<T, String> {
    let entry = table.iter().find(|(known, _)| *known == name);
    entry.map(|&(_, found)| found).ok_or_else(|| {
        let known: Vec<_> = table.iter().map(|&(known, _)| known).collect();
        format!("unknown {kind} `{name}`, expected one of {}", known.join(", "))
    })
}
