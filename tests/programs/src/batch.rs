//! Compiles programs together, since each run of the compiler has a fixed cost, and judges each.

use crate::generate::LICENCE;
use crate::syntax::text;
use crate::toolchain::Toolchain;
use crate::translate;
use anyhow::Result;
use std::collections::BTreeMap;
use std::fs;
use std::io::read_to_string;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use syn::File;
use wait_timeout::ChildExt;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Outcome {
    Checked,
    /// It agrees with the oracle, but its gradient is zero at every point.
    Flat,
    /// The oracle could evaluate it at no point.
    Unusable,
    /// It is refused, and passes floats through code that has no derivative.
    RightlyRefused,
    /// It is not valid Rust, which is the generator's fault.
    Invalid,
    Refused,
    Wrong,
}

impl Outcome {
    pub fn is_fault(self) -> bool {
        self >= Outcome::Invalid
    }
}

#[derive(Clone)]
pub struct Verdict {
    pub outcome: Outcome,
    pub detail: String,
}

/// The first error of each program that has one, by its position.
type Errors = BTreeMap<usize, String>;

pub struct Batch<'b> {
    toolchain: &'b Toolchain,
    directory: PathBuf,
    programs: &'b [File],
}

impl<'b> Batch<'b> {
    /// Batches that exist at the same time need different names.
    pub fn new(toolchain: &'b Toolchain, name: &str, programs: &'b [File]) -> Result<Self> {
        let directory = toolchain.workspace(name)?;
        for (index, program) in programs.iter().enumerate() {
            let versions = [
                ("subject", "subject", translate::subject(program)),
                ("plain", "subject", text(&translate::plain(program))),
                ("exact", "exact", translate::exact(program)),
            ];
            for (version, prelude, code) in versions {
                let file = directory.join(format!("{version}_{index}.rs"));
                fs::write(file, format!("use fixtures::{prelude}::*; {code}"))?;
            }
        }
        Ok(Batch { toolchain, directory, programs })
    }

    /// If many programs may be invalid, it pays to `screen` them before the library sees them.
    pub fn judge(&self, screen: bool) -> Result<Vec<Verdict>> {
        let (mut verdicts, mut left) = (BTreeMap::new(), Vec::from_iter(0..self.programs.len()));
        let mut record = |errors: Errors, outcome| {
            verdicts
                .extend(errors.into_iter().map(|(at, detail)| (at, Verdict { outcome, detail })));
        };
        if screen {
            record(self.sift(&mut left, Self::check_plain)?, Outcome::Invalid);
        }
        let refused = self.sift(&mut left, Self::build)?;
        let mut suspects = Vec::from_iter(refused.keys().copied());
        record(refused, Outcome::Refused);
        if !screen {
            record(self.sift(&mut suspects, Self::check_plain)?, Outcome::Invalid);
        }
        for (&index, verdict) in &mut verdicts {
            if verdict.outcome == Outcome::Refused && may_be_refused(&self.programs[index]) {
                verdict.outcome = Outcome::RightlyRefused;
            }
        }
        for (position, &index) in left.iter().enumerate() {
            verdicts.insert(index, self.run(position)?);
        }
        Ok(verdicts.into_values().collect())
    }

    /// Removes programs until the rest compile.
    fn sift(
        &self,
        left: &mut Vec<usize>,
        compile: impl Fn(&Self, &[usize]) -> Result<Option<String>>,
    ) -> Result<Errors> {
        let mut errors = Errors::new();
        while !left.is_empty()
            && let Some(output) = compile(self, left)?
        {
            let mut found = blame(&output);
            if found.is_empty() {
                // The compiler crashed, or pointed elsewhere.
                for &index in left.iter() {
                    found.extend(compile(self, &[index])?.map(|output| (index, output)));
                }
                anyhow::ensure!(!found.is_empty(), "only the whole batch fails:\n{output}");
            }
            left.retain(|index| !found.contains_key(index));
            errors.extend(found);
        }
        Ok(errors)
    }

    fn check_plain(&self, indices: &[usize]) -> Result<Option<String>> {
        let modules = indices.iter().map(|i| format!("mod plain_{i}; mod exact_{i};\n"));
        let source = modules.collect::<String>() + "fn main() {}";
        self.toolchain.compile(&self.directory, "screen", &source, "--emit=metadata")
    }

    fn build(&self, indices: &[usize]) -> Result<Option<String>> {
        let modules = indices.iter().map(|i| format!("mod subject_{i}; mod exact_{i};\n"));
        let versions = indices.iter().map(|i| {
            format!(
                "ad_oracle::Versions {{ plain: subject_{i}::program, reverse: subject_{i}::reverse,
                forward: subject_{i}::forward, second: subject_{i}::second,
                exact: exact_{i}::program }},\n"
            )
        });
        let (modules, versions) = (modules.collect::<String>(), versions.collect::<String>());
        let source = format!("{modules} fn main() {{ ad_oracle::judge(&[{versions}]) }}");
        self.toolchain.compile(&self.directory, "batch", &source, "--emit=link")
    }

    fn run(&self, position: usize) -> Result<Verdict> {
        let mut child = Command::new(self.directory.join("batch"))
            .arg(position.to_string())
            .env("RUST_BACKTRACE", "0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let detail = match child.wait_timeout(PATIENCE)? {
            Some(status) if status.success() => {
                read_to_string(child.stdout.take().expect("the output is piped"))?
            }
            Some(status) => format!("crash: {status}"),
            None => {
                child.kill()?;
                format!("hang: {}", child.wait()?)
            }
        };
        let outcome = match detail.as_str() {
            "checked" => Outcome::Checked,
            "flat" => Outcome::Flat,
            "unusable" => Outcome::Unusable,
            _ => Outcome::Wrong,
        };
        Ok(Verdict { outcome, detail })
    }
}

fn may_be_refused(program: &File) -> bool {
    let licence = text(&syn::parse_file(LICENCE).expect("it is an item"));
    program.items.iter().any(|item| text(item) == licence)
}

/// Reads lines such as `subject_7.rs:1:80: error[E0308]: mismatched types`.
fn blame(output: &str) -> Errors {
    let error = |line: &str| {
        let (file, rest) = line.split_once(".rs:")?;
        Some((file.rsplit_once('_')?.1.parse().ok()?, rest.split_once(": ")?.1.to_owned()))
    };
    output.lines().rev().filter_map(error).collect()
}
