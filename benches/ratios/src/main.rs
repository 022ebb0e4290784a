//! `ratios [topic ..]` prints the time of each derivative over that of its plain call.

mod matrices;
mod mixture;
mod parallel;
mod small;
mod timing;

use std::process::ExitCode;

const TOPICS: [(&str, fn()); 4] = [
    ("matrices", matrices::run),
    ("small", small::run),
    ("mixture", mixture::run),
    ("parallel", parallel::run),
];

fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names = TOPICS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no topic `{unknown}`; the topics are {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in TOPICS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            run();
        }
    }
    ExitCode::SUCCESS
}
