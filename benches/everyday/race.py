#!/usr/bin/env python3
"""Checks and times the everyday programs beside Enzyme, and prints a table in plain calls.

It needs clang-22, and the enzyme-ad wheel in the Python that runs it.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[1] / "target" / "everyday"
NATIVE = "-Ctarget-cpu=native"
LIBRARIES = ("everyday", "ad_runtime", "glam", "nalgebra", "num_complex")

# Enzyme differentiates scalar code best, and clang vectorises the result.
KERNEL_FLAGS = [
    "--cfg=kernel",
    "--crate-type=staticlib",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    "-Cno-vectorize-loops",
    "-Cno-vectorize-slp",
    "-Cllvm-args=-unroll-runtime=false",
    "-Cllvm-args=-inline-threshold=10000",
]

KERNEL = """
type Derivative = fn({parameters}) -> {result};
#[cfg(not(kernel))] unsafe extern "Rust" {{ safe static KERNEL: Derivative; }}
#[cfg(kernel)] #[path = "{shim}"] mod shim;
#[cfg(kernel)] #[unsafe(no_mangle)] static KERNEL: Derivative = derivative;
#[cfg(kernel)] fn derivative({parameters}) -> {result} {{ {body} }}
"""


def build() -> list[str]:
    """Builds the programs, and returns the rustc flags that name their libraries."""
    command = ["cargo", "build", "--release", "--package=everyday"]
    command += [f"--target-dir={WORK}", "--message-format=json-render-diagnostics"]
    environment = os.environ | {"RUSTFLAGS": NATIVE}
    events = subprocess.check_output(command, cwd=HERE, env=environment, text=True)
    flags = [f"-Ldependency={WORK}/release/deps"]
    for event in map(json.loads, events.splitlines()):
        if (name := event.get("target", {}).get("name")) in LIBRARIES:
            flags += [f"--extern={name}={f}" for f in event["filenames"] if f.endswith(".rlib")]
    return flags


def for_enzyme(text: str, call: dict[str, str]) -> str:
    """The same program, with no attributes and with Enzyme's derivative in the operator's place."""
    text = re.sub(r" *#\[differentiate\]\n", "", text)
    derive = r"#[cfg_attr(not(kernel), derive(Tangent))] #[derive(\1)]"
    text = re.sub(r"#\[derive\(Tangent(?:, )?(.*)\)\]", derive, text)
    text = re.sub(r"(?m)^(use everyday|fn main)", r"#[cfg(not(kernel))] \1", text)
    text = text.replace(".zero_tangent()", ".clone()")
    # The shim reads a camera as an array.
    text = text.replace("struct Camera", "#[repr(C)] struct Camera")
    operator = re.search(r"\b(gradient|jacobian|hessian|jvp)!\(", text)
    assert operator
    end, depth = operator.end(), 1
    while depth:
        depth, end = depth + {"(": 1, ")": -1}.get(text[end], 0), end + 1
    kernel = KERNEL.format(shim=HERE / "enzyme" / "shim.rs", **call)
    return f"{text[: operator.start()]}KERNEL({call['arguments']}){text[end:]}{kernel}"


def build_enzyme(source: Path, call: dict[str, str], flags: list[str]) -> Path:
    out = WORK / "enzyme" / source.stem
    out.parent.mkdir(exist_ok=True)
    Path(f"{out}.rs").write_text(for_enzyme(source.read_text(), call))
    rustc = ["rustc", "--edition=2024", "-Copt-level=3", NATIVE, "-Awarnings", *flags, f"{out}.rs"]
    enzyme = [sys.executable, str(HERE.parent / "enzyme" / "differentiate.py")]
    clang = ["clang-22", "-O3", "-march=native", "-fPIC", "-Wno-override-module", "-c"]
    # Enzyme prints pages of IR, also where it succeeds.
    with open(f"{out}.log", "w") as log:
        for command in (
            [*rustc, *KERNEL_FLAGS, f"--emit=llvm-ir={out}.ll"],
            [*enzyme, f"{out}.ll", f"{out}.derived.ll"],
            [*clang, f"{out}.derived.ll", "-o", f"{out}.o"],
            [*rustc, f"-Clink-arg={out}.o", "-Clink-arg=-lm", "-o", str(out)],
        ):
            subprocess.run(command, check=True, stdout=log, stderr=log)
    return out


def plain_calls(programs: list[Path], rounds: int) -> list[float]:
    """Each one's least time for the derivative, over the least plain time of any."""
    runs = [
        [subprocess.check_output([program], text=True).split() for program in programs]
        for _ in range(rounds)
    ]
    plain = min(float(run[1]) for turn in runs for run in turn)
    return [min(float(run[2]) for run in own) / plain for own in zip(*runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    flags = build()
    calls = tomllib.loads((HERE / "enzyme" / "calls.toml").read_text())
    print("| program | ours | Enzyme |")
    compared = []
    for source in sorted((HERE / "src" / "bin").glob("*.rs")):
        ours = [WORK / "release" / source.stem]
        rival = [build_enzyme(source, calls[source.stem], flags)] if source.stem in calls else []
        costs = plain_calls(ours + rival, options.rounds)
        compared += [costs] if rival else []
        cells = [f"{cost:.3g}" for cost in costs] + ([] if rival else ["none"])
        print(f"| `{source.stem}` | {' | '.join(cells)} |", flush=True)
    means = (f"{statistics.geometric_mean(column):.3g}" for column in zip(*compared))
    print(f"| geometric mean, where Enzyme runs | {' | '.join(means)} |")


if __name__ == "__main__":
    main()
