//! Counts the verdicts as they come in, and keeps each failing program in a file.

use crate::batch::{Outcome, Verdict};
use crate::syntax::text;
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard};
use syn::File;

#[derive(Default)]
struct Tally {
    outcomes: Vec<Outcome>,
    faults: Vec<(PathBuf, Verdict)>,
}

pub struct Report<'r> {
    directory: &'r Path,
    tally: Mutex<Tally>,
}

impl<'r> Report<'r> {
    pub fn new(directory: &'r Path) -> Self {
        Report { directory, tally: Mutex::default() }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("counting does not panic")
    }

    pub fn add(&self, names: &[String], programs: &[File], verdicts: Vec<Verdict>) -> Result<()> {
        for ((name, program), verdict) in names.iter().zip(programs).zip(verdicts) {
            self.tally().outcomes.push(verdict.outcome);
            if verdict.outcome.is_fault() {
                let path = self.save(name, program, &verdict)?;
                self.tally().faults.push((path, verdict));
            }
        }
        if let Some(last) = names.last() {
            println!("up to {last}: {}", self.totals());
        }
        Ok(())
    }

    pub fn save(&self, name: &str, program: &File, verdict: &Verdict) -> Result<PathBuf> {
        let path = self.directory.join(format!("{name}.rs"));
        let summary = format!("{:?}: {}", verdict.outcome, verdict.detail.replace('\n', " "));
        fs::write(&path, format!("// {summary}\n{}\n", text(program)))?;
        // Without rustfmt the file is one long line, which still compiles.
        _ = Command::new("rustfmt").arg("--edition=2024").arg(&path).output();
        println!("{}: {summary}", path.display());
        Ok(path)
    }

    pub fn has_faults(&self) -> bool {
        !self.tally().faults.is_empty()
    }

    /// Whether at least half of the programs had a gradient other than zero, and were right.
    pub fn is_mostly_checked(&self) -> bool {
        let outcomes = &self.tally().outcomes;
        2 * outcomes.iter().filter(|&&outcome| outcome == Outcome::Checked).count()
            >= outcomes.len()
    }

    /// The library's faults. Any cut of an invalid program would count as the same fault.
    pub fn shrinkable(&self) -> Vec<(PathBuf, Verdict)> {
        let mut faults = self.tally().faults.clone();
        faults.retain(|(_, verdict)| verdict.outcome != Outcome::Invalid);
        faults
    }

    pub fn totals(&self) -> String {
        use Outcome::{Checked, Flat, Invalid, Refused, RightlyRefused, Unusable, Wrong};
        let outcomes = &self.tally().outcomes;
        let [checked, flat, rightly, refused, wrong, unusable, invalid] =
            [Checked, Flat, RightlyRefused, Refused, Wrong, Unusable, Invalid]
                .map(|outcome| outcomes.iter().filter(|&&other| other == outcome).count());
        format!(
            "{} programs: {} checked ({flat} with a zero gradient), {rightly} rightly refused, \
            {refused} wrongly refused, {wrong} wrong, {unusable} unusable, {invalid} invalid",
            outcomes.len(),
            checked + flat,
        )
    }
}
