//! Builds the library once, and then runs `rustc` itself, as Cargo would build one batch at a time.

use crate::syntax::text;
use crate::translate;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const FIXTURES: &str = include_str!("../fixtures/shared.rs");

/// How the programs are compiled.
#[derive(clap::Args)]
pub struct Build {
    /// Compile with optimisation and without debug assertions, as in a release build.
    #[arg(long)]
    optimised: bool,
    /// Switch off these optimisations of loops.
    #[arg(long, value_delimiter = ',', value_parser = OPTIMISATIONS)]
    without: Vec<String>,
}

/// The variants of `Optimisation` in `ad-macros`.
const OPTIMISATIONS: [&str; 7] =
    ["kernels", "chains", "closures", "tables", "pins", "withdrawals", "counters"];

pub struct Toolchain {
    /// Where failing programs are kept, and scratch files go.
    pub directory: PathBuf,
    scratch: PathBuf,
    /// The flags that make the library, the oracle and the fixtures available.
    flags: Vec<String>,
    without: String,
}

impl Toolchain {
    pub fn prepare(build: &Build) -> Result<Toolchain> {
        let (mut flags, mut directory) = (Vec::new(), PathBuf::new());
        for (name, library) in build_libraries(build)? {
            let profile = library.parent().context("a library is in a directory")?;
            flags.push(format!("--extern={name}={}", library.display()));
            flags.push(format!("-Ldependency={}", profile.join("deps").display()));
            directory = profile.with_file_name("programs");
        }
        flags.extend(build.optimised.then(|| "-Copt-level=2".to_owned()));
        let scratch = directory.join(format!("scratch-{}", std::process::id()));
        let mut toolchain =
            Toolchain { directory, scratch, flags, without: build.without.join(",") };
        toolchain.build_fixtures()?;
        Ok(toolchain)
    }

    fn build_fixtures(&mut self) -> Result<()> {
        let (directory, fixtures) = (self.workspace("fixtures")?, syn::parse_file(FIXTURES)?);
        let source = format!(
            "pub mod subject {{ pub use ad_runtime::prelude::*; {} }}
            pub mod exact {{ pub use ad_oracle::prelude::*; {} }}",
            text(&fixtures),
            translate::exact(&fixtures),
        );
        let errors = self.compile(&directory, "fixtures", &source, "--crate-type=rlib")?;
        ensure!(errors.is_none(), "the fixtures do not compile:\n{}", errors.unwrap_or_default());
        let library = directory.join("libfixtures.rlib");
        self.flags.push(format!("--extern=fixtures={}", library.display()));
        Ok(())
    }

    /// An empty directory, which lasts as long as the toolchain.
    pub fn workspace(&self, name: &str) -> Result<PathBuf> {
        let directory = self.scratch.join(name);
        if directory.exists() {
            fs::remove_dir_all(&directory)?;
        }
        fs::create_dir_all(&directory)?;
        Ok(directory)
    }

    /// Compiles a crate, and gives its errors, one a line, if it has any.
    pub fn compile(
        &self,
        directory: &Path,
        name: &str,
        source: &str,
        output: &str,
    ) -> Result<Option<String>> {
        let file = format!("{name}.rs");
        fs::write(directory.join(&file), source)?;
        let result = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args([&file, output, "--edition=2024", "--error-format=short", "--cap-lints=allow"])
            .arg("-Ccodegen-units=1")
            .args(&self.flags)
            .env("AD_WITHOUT", &self.without)
            .current_dir(directory)
            .output()
            .context("cannot run rustc")?;
        Ok((!result.status.success()).then(|| String::from_utf8_lossy(&result.stderr).into_owned()))
    }
}

impl Drop for Toolchain {
    fn drop(&mut self) {
        // What stays behind is inside Cargo's target directory, and harmless.
        _ = fs::remove_dir_all(&self.scratch);
    }
}

/// The name and the file of the library and of the oracle.
fn build_libraries(build: &Build) -> Result<Vec<(String, PathBuf)>> {
    // Generic code is optimised where it is used, so the dependencies can stay as they are.
    let as_in_release = ["opt-level=2", "debug-assertions=false"]
        .map(|setting| format!("--config=profile.dev.package.ad-runtime.{setting}"));
    let output = Command::new(env!("CARGO"))
        .args(["build", "--package=ad-runtime", "--package=ad-oracle", "--no-default-features"])
        .arg("--features=ad-macros/switches")
        .args(as_in_release.iter().filter(|_| build.optimised))
        .args(["--config=profile.dev.package.ad-oracle.opt-level=2", "--quiet"])
        .arg("--message-format=json-render-diagnostics")
        // The workspace's resolver applies the options for features to the package that Cargo runs in.
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../ad-runtime"))
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "the library does not build");
    let mut libraries = Vec::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let message = message?;
        if let Some(name @ ("ad_runtime" | "ad_oracle")) = message["target"]["name"].as_str()
            && let Some(file) = message["filenames"][0].as_str()
        {
            libraries.push((name.to_owned(), PathBuf::from(file)));
        }
    }
    ensure!(libraries.len() == 2, "cargo did not name both libraries");
    Ok(libraries)
}
