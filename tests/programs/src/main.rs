//! Generates random programs, compiles them, and checks their derivatives against dual numbers.

mod batch;
mod generate;
mod report;
mod shrink;
mod syntax;
mod toolchain;
mod translate;

use anyhow::{Context, Result, ensure};
use batch::Batch;
use clap::Parser;
use report::Report;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::{fs, thread};
use syn::File;
use toolchain::{Build, Toolchain};

/// Checks the value, both first derivatives and a Hessian-vector product of random programs.
#[derive(Parser)]
struct Options {
    /// A program depends only on the seed and on its number.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to check.
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// The number of the first program, to resume a run.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many programs to compile together.
    #[arg(long, default_value = "50")]
    batch: NonZero<usize>,
    /// How many batches to compile at a time [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
    /// How many failing programs to shrink.
    #[arg(long, default_value_t = 3)]
    shrink: usize,
    /// Start no more batches after a fault.
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    build: Build,
    /// Check the programs in these files, such as saved failures, and generate none.
    files: Vec<PathBuf>,
}

/// A program, and the name that it is reported under.
type Named = (String, File);

fn generated(seed: u64, number: u64) -> Result<Named> {
    let source = generate::program(seed, number);
    let mut program = syn::parse_file(&source).with_context(|| format!("cannot parse {source}"))?;
    syntax::remove_parentheses(&mut program);
    Ok((format!("{seed}-{number}"), program))
}

fn read(path: &PathBuf) -> Result<Named> {
    let parse = || Ok::<_, anyhow::Error>(syn::parse_file(&fs::read_to_string(path)?)?);
    let program = parse().with_context(|| format!("cannot read {}", path.display()))?;
    Ok((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), program))
}

impl Options {
    /// The program at this position in the run.
    fn program(&self, position: u64) -> Result<Named> {
        match self.files.get(position as usize) {
            Some(path) => read(path),
            None => generated(self.seed, self.first + position),
        }
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let toolchain = Toolchain::prepare(&options.build)?;
    let count = if options.files.is_empty() { options.count } else { options.files.len() as u64 };
    let (positions, report) = (Mutex::new(0..count), Report::new(&toolchain.directory));

    let work = |job: usize| -> Result<()> {
        while !(options.fail_fast && report.has_faults()) {
            let mut left = positions.lock().expect("taking positions does not panic");
            let taken: Vec<_> = left.by_ref().take(options.batch.get()).collect();
            drop(left);
            if taken.is_empty() {
                break;
            }
            let named = taken.into_iter().map(|position| options.program(position));
            let (names, programs): (Vec<_>, Vec<_>) = named.collect::<Result<_>>()?;
            let verdicts =
                Batch::new(&toolchain, &format!("job-{job}"), &programs)?.judge(false)?;
            report.add(&names, &programs, verdicts)?;
        }
        Ok(())
    };
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?.get();
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|job| scope.spawn(move || work(job))).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a job panicked"))
    })?;

    for (path, verdict) in report.shrinkable().into_iter().take(options.shrink) {
        let (name, program) = read(&path)?;
        let (program, verdict) = shrink::shrink(&toolchain, program, verdict)?;
        let path = report.save(&format!("{name}-shrunk"), &program, &verdict)?;
        println!("{}", fs::read_to_string(path)?);
    }
    println!("{}", report.totals());
    let is_telling = !options.files.is_empty() || report.is_mostly_checked();
    ensure!(is_telling, "fewer than half have a derivative that was checked");
    Ok(if report.has_faults() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
