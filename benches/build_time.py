#!/usr/bin/env python3
"""Measures what `#[differentiate]` adds to build times, with the dependencies already built.

`tool` builds a copy of gradbench-tool from nothing: `cargo check`, and a release build.
`generated` checks crates of numerical functions: from nothing, and after an edit that adds a line
to one function. Their size is the number of lines in annotated items, not counting blank ones.

The columns "without" build the same source, with these changes:

- `#[differentiate]` and `#[tangent(..)]` are deleted.
- `#[derive(Tangent)]` becomes a one-line impl that makes the type its own tangent.
- ad-runtime is replaced by `STUB`. Its operators call their function once, plainly, and give a
  result that the optimiser cannot see through. So the functions and the code that uses their
  derivatives are still compiled, but the program would panic if it were run.

Each figure is the least of the repeats. On a busy machine, trust CPU time over wall time.
"""

import argparse
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template

CHECKOUT = Path(__file__).resolve().parent.parent
TOOL = CHECKOUT / "benches" / "gradbench-tool"
PARTS = ["tool", "generated"]

STUB_MANIFEST = Template("""\
[package]
name = "stub"
edition.workspace = true

[dependencies]
nalgebra.workspace = true
real = { package = "ad-runtime", path = $runtime }
""")

STUB = """\
pub mod prelude {
    pub use crate::{Tangent, TangentOf, derivative, gradient, gradient_into, hvp, jacobian};
    pub use crate::{jvp, value_and_gradient, vjp};
    pub use real::Real;
    pub use std::convert::identity as stop_gradient;
}

pub fn opaque<T>() -> T {
    std::hint::black_box(None).expect("the stub takes no derivatives")
}

pub trait Tangent {
    type Of;
    fn zero_tangent(&self) -> Self::Of { opaque() }
}
pub type TangentOf<T> = <T as Tangent>::Of;
impl Tangent for f64 { type Of = f64; }
impl<T: Tangent + ?Sized> Tangent for &T { type Of = T::Of; }
impl<T: Tangent> Tangent for [T] { type Of = Vec<T::Of>; }
impl<T: Tangent> Tangent for Vec<T> { type Of = Vec<T::Of>; }
impl<T: Tangent, const N: usize> Tangent for [T; N] { type Of = [T::Of; N]; }
impl<A: Tangent, B: Tangent> Tangent for (A, B) { type Of = (A::Of, B::Of); }
impl<A: Tangent, B: Tangent, C: Tangent> Tangent for (A, B, C) { type Of = (A::Of, B::Of, C::Of); }

pub fn call<X, Y, E>(at: X, f: impl FnOnce(X) -> Y, extra: E) -> Y {
    std::hint::black_box(extra);
    std::hint::black_box(f(std::hint::black_box(at)))
}
pub fn forward<X, Y: Tangent, E>(at: X, f: impl FnOnce(X) -> Y, extra: E) -> (Y, Y::Of) {
    (call(at, f, extra), opaque())
}
pub fn reverse<X: Tangent, Y, E>(at: X, f: impl FnOnce(X) -> Y, extra: E) -> (Y, X::Of) {
    (call(at, f, extra), opaque())
}
pub fn matrix<X, Y>(at: X, f: impl FnOnce(X) -> Y) -> nalgebra::DMatrix<f64> {
    call(at, f, ());
    opaque()
}

#[macro_export]
macro_rules! derivative { ($f:expr, $x:expr $(,)?) => { $crate::forward($x, $f, ()).1 } }
#[macro_export]
macro_rules! gradient { ($f:expr, $x:expr $(,)?) => { $crate::reverse($x, $f, ()).1 } }
#[macro_export]
macro_rules! value_and_gradient { ($f:expr, $x:expr $(,)?) => { $crate::reverse($x, $f, ()) } }
#[macro_export]
macro_rules! gradient_into { ($f:expr, $x:expr, $g:expr $(,)?) => { $crate::call($x, $f, $g) } }
#[macro_export]
macro_rules! jvp { ($f:expr, $x:expr, $v:expr $(,)?) => { $crate::forward($x, $f, $v) } }
#[macro_export]
macro_rules! vjp { ($f:expr, $x:expr, $w:expr $(,)?) => { $crate::reverse($x, $f, $w) } }
#[macro_export]
macro_rules! hvp { ($f:expr, $x:expr, $v:expr $(,)?) => { $crate::reverse($x, $f, $v).1 } }
#[macro_export]
macro_rules! jacobian { ($f:expr, $x:expr $(, $($option:tt)*)?) => { $crate::matrix($x, $f) } }
"""

GENERATED_MANIFEST = """\
[package]
name = "generated"
edition.workspace = true

[dependencies]
ad-runtime.workspace = true
"""

MODEL_TYPE = Template("""\
#[derive(Tangent)]
pub struct Chain$n {
    pub stiffness: f64,
    pub rest: f64,
    pub masses: Vec<f64>,
}
""")

MODEL_FUNCTIONS = Template("""\
#[differentiate]
impl Chain$n {
    pub fn spring(&self, length: f64) -> f64 {
        let stretch = length - self.rest;
        0.5 * self.stiffness * stretch * stretch + $weight * stretch.powi(4)
    }

    pub fn energy(&self, x: &[f64], speeds: &[f64]) -> f64 {
        let mut energy = 0.0;
        for i in 1..x.len() {
            energy += self.spring((x[i] - x[i - 1]).abs());
        }
        for (mass, speed) in self.masses.iter().zip(speeds) {
            energy += 0.5 * mass * speed * speed;
        }
        energy
    }
}

#[differentiate]
pub fn huber$n(error: f64, width: f64) -> f64 {
    if error.abs() <= width {
        0.5 * error * error
    } else {
        width * (error.abs() - 0.5 * width)
    }
}

#[differentiate]
pub fn layer$n(weights: &[f64], x: &[f64], out: &mut [f64]) {
    let width = x.len();
    for i in 0..out.len() {
        let mut sum = $weight;
        for j in 0..width {
            sum += weights[i * width + j] * x[j];
        }
        out[i] = sum.tanh();
    }
}

#[differentiate]
pub fn loss$n(chain: &Chain$n, weights: &[f64], x: &[f64]) -> f64 {
    let mut speeds = vec![0.0; x.len()];
    layer$n(weights, x, &mut speeds);
    let norm: f64 = speeds.iter().map(|speed| speed * speed).sum();
    let decay = (-$weight * norm.sqrt()).exp();
    let mut loss = chain.energy(x, &speeds) * decay;
    for i in 0..x.len() {
        loss += huber$n(speeds[i] - x[i].sin(), chain.rest);
    }
    if loss > 1.0 {
        loss = 1.0 + loss.ln();
    }
    loss / x.len() as f64
}
""")

ENTRY = """\
pub fn slopes(chain: &Chain0, weights: &[f64], x: &[f64]) -> TangentOf<Chain0> {
    gradient!(|chain| loss0(chain, weights, x), chain)
}
"""

# An edit goes after this line, in the middle model.
EDITED_LINE = "    let mut loss = chain.energy(x, &speeds) * decay;\n"


@dataclass(frozen=True)
class Seconds:
    wall: float
    cpu: float


@dataclass(frozen=True)
class Crate:
    """A temporary workspace around one package."""

    root: Path
    name: str
    target: Path

    @property
    def package(self) -> Path:
        return self.root / "package"

    def cargo(self, *arguments: str) -> Seconds:
        command = ["cargo", *arguments, "--package", self.name, "--target-dir", str(self.target)]
        before, start = os.times(), time.perf_counter()
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        wall, after = time.perf_counter() - start, os.times()
        if done.returncode != 0:
            sys.exit(f"{done.stderr}\n`{' '.join(command)}` failed in {self.root}")
        user = after.children_user - before.children_user
        return Seconds(wall, user + after.children_system - before.children_system)

    def least(self, command: list[str], prepare: Callable[[], object], repeats: int) -> Seconds:
        runs = []
        for _ in range(repeats):
            prepare()
            runs.append(self.cargo(*command))
        return Seconds(min(run.wall for run in runs), min(run.cpu for run in runs))

    def from_nothing(self, command: list[str], repeats: int) -> Seconds:
        # Cleaning a package also drops its incremental cache, but spares its dependencies.
        return self.least(command, lambda: self.cargo("clean", *command[1:]), repeats)


def quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def create(root: Path, name: str, target: Path, annotated: bool) -> Crate:
    """A workspace with the checkout's profiles and versions. The caller writes its package."""
    manifest = (CHECKOUT / "Cargo.toml").read_text("utf-8")
    manifest = re.sub(r"(?ms)^members = \[.*?\]", 'members = ["package"]', manifest)
    manifest = re.sub(r'path = "(.*?)"', lambda m: f"path = {quoted(CHECKOUT / m[1])}", manifest)
    shutil.rmtree(root, ignore_errors=True)
    if not annotated:
        stub = 'ad-runtime = { package = "stub", path = "stub" }'
        manifest = re.sub(r"(?m)^ad-runtime = .*", stub, manifest)
        runtime = quoted(CHECKOUT / "ad-runtime")
        write(root / "stub" / "Cargo.toml", STUB_MANIFEST.substitute(runtime=runtime))
        write(root / "stub" / "src" / "lib.rs", STUB)
    write(root / "Cargo.toml", manifest)
    shutil.copy(CHECKOUT / "Cargo.lock", root)
    return Crate(root, name, target)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def neutralise(source: str) -> str:
    def replace_derive(match: re.Match[str]) -> str:
        others = ", ".join(name for name in re.findall(r"[\w:]+", match[1]) if name != "Tangent")
        impl = f"impl Tangent for {match[3]} {{ type Of = Self; }}"
        alias = f"pub type {match[3]}Tangent = {match[3]};"
        return f"{impl} {alias}\n#[derive({others})]{match[2]}"

    source = re.sub(r"#\[(differentiate|tangent)\b[^\]]*\]", "", source)
    derive = r"#\[derive\(([^)]*\bTangent\b[^)]*)\)\](.*?\b(?:struct|enum) (\w+))"
    return re.sub(derive, replace_derive, source, flags=re.DOTALL)


def count_lines(source: str) -> int:
    return sum(1 for line in source.splitlines() if line.strip())


def generate(models: int, edit: int = 0) -> str:
    """Each `edit` adds one line more, so that it also moves the code below it."""
    items = ["use ad_runtime::prelude::*;\n", ENTRY]
    for n in range(models):
        functions = MODEL_FUNCTIONS.substitute(n=n, weight=f"{0.1 + 0.01 * n:.2f}")
        if n == models // 2:
            functions = functions.replace(EDITED_LINE, EDITED_LINE + "    loss *= decay;\n" * edit)
        items += [MODEL_TYPE.substitute(n=n), functions]
    return "\n".join(items)


def time_tool(crate: Crate, annotated: bool, repeats: int) -> Iterator[tuple[str, Seconds]]:
    shutil.copytree(TOOL, crate.package, ignore=shutil.ignore_patterns("target"))
    if not annotated:
        for path in (crate.package / "src").rglob("*.rs"):
            write(path, neutralise(path.read_text("utf-8")))
    for command in (["check"], ["build", "--release"]):
        crate.cargo(*command)
        yield f"{crate.name}, {' '.join(command)}", crate.from_nothing(command, repeats)


def time_generated(
    crate: Crate, annotated: bool, repeats: int, lines: int
) -> Iterator[tuple[str, Seconds]]:
    model_lines = count_lines(MODEL_FUNCTIONS.template)
    models = max(1, round(lines / model_lines))
    edits = itertools.count()

    def edit() -> None:
        source = generate(models, next(edits))
        write(crate.package / "src" / "lib.rs", source if annotated else neutralise(source))

    write(crate.package / "Cargo.toml", GENERATED_MANIFEST)
    edit()
    crate.cargo("check")
    size = f"{models * model_lines:,} lines"
    yield f"{size}, first check", crate.from_nothing(["check"], repeats)
    yield f"{size}, check after an edit", crate.least(["check"], edit, repeats)


def report(annotated: Iterator[tuple[str, Seconds]], plain: Iterator[tuple[str, Seconds]]) -> None:
    # The two share a target directory, where cleaning one cleans both, so they cannot interleave.
    for (title, ours), (_, bare) in zip(list(annotated), list(plain), strict=True):
        figures = "".join(f"{x:>14.2f}" for x in (ours.wall, ours.cpu, bare.wall, bare.cpu))
        print(f"{title:<36}{figures}", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=PARTS, help="measure one part")
    parser.add_argument("--lines", type=positive, nargs="+", default=[500, 1000, 2000, 4000])
    parser.add_argument("--repeats", type=positive, default=3)
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="DIRECTORY",
        help="leave the crates here, to profile them or to reuse the built dependencies",
    )
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        directory = (options.keep or Path(temporary)).resolve()

        def crate(name: str, annotated: bool) -> Crate:
            root = directory / f"{name}-{'with' if annotated else 'without'}"
            return create(root, name, directory / "target", annotated)

        columns = ["wall with", "CPU with", "wall without", "CPU without"]
        print(f"{'seconds':<36}" + "".join(f"{column:>14}" for column in columns), flush=True)
        both, repeats = (True, False), options.repeats
        if options.only in (None, "tool"):
            report(*(time_tool(crate(TOOL.name, on), on, repeats) for on in both))
        if options.only in (None, "generated"):
            for lines in options.lines:
                report(*(time_generated(crate("generated", on), on, repeats, lines) for on in both))


if __name__ == "__main__":
    main()
