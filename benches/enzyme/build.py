#!/usr/bin/env python3
"""Builds the GradBench tool that takes its derivatives with Enzyme, and prints its path.

It needs x86-64 Linux with glibc, Rust 1.95, clang-22, and Python 3.11 with enzyme-ad 0.0.16.

Each kernel goes from rustc through Enzyme to clang. If Enzyme refuses one, the reason stays in a
log, and the tool answers that eval with an error.
"""

import argparse
import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGET = HERE / "target"
KERNELS = TARGET / "kernels"
DIFFERENTIATE = HERE / "differentiate.py"
CLANG = ["clang-22", "-O3", "-march=native", "-fPIC", "-Wno-override-module", "-c"]
ENZYME_SECONDS = 600

# Enzyme does best on code that is optimised but still scalar. Its output is vectorised afterwards.
BEFORE_ENZYME = [
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    "-Cno-vectorize-loops",
    "-Cno-vectorize-slp",
    "-Cllvm-args=-unroll-runtime=false",
    # Enzyme nests only if the inner derivative is in the very function that the outer one is of.
    # From a callee, it crashes or gives zero.
    "-Cllvm-args=-inline-threshold=10000",
]


def cargo(command: str, workspace: Path, *arguments: str) -> None:
    """Runs cargo in release mode for this CPU, on the workspace's own `target`."""
    line = ["cargo", command, "--release", "--quiet", "--target-dir", "target", *arguments]
    environment = os.environ | {"RUSTFLAGS": "-C target-cpu=native"}
    if subprocess.run(line, cwd=workspace, env=environment, check=False).returncode != 0:
        sys.exit(f"`{' '.join(line)}` failed in {workspace}")


def kernel_names() -> list[str]:
    return re.findall(r'(?m)^ +"(\w+)": ', (HERE / "kernels/src/lib.rs").read_text("utf-8"))


def emit_ir(name: str) -> Path:
    plain = KERNELS / f"{name}.ll"
    flags = [*BEFORE_ENZYME, f'--cfg=kernel="{name}"', f"--emit=llvm-ir={plain}"]
    cargo("rustc", HERE, "--package=kernels", "--", *flags)
    return plain


def differentiate(plain: Path, output: Path) -> str | None:
    """Compiles a kernel's IR to an object, or gives the reason why Enzyme cannot."""
    derived = plain.with_suffix(".derived.ll")
    command = [sys.executable, str(DIFFERENTIATE), str(plain), str(derived)]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=ENZYME_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return f"Enzyme did not finish in {ENZYME_SECONDS} s\n"
    if done.returncode != 0:
        return f"{done.stderr}\nEnzyme ended with status {done.returncode}\n"
    subprocess.run([*CLANG, derived, "-o", output], check=True)
    return None


def build_kernel(name: str) -> Path:
    """The object's name has a digest of its sources, so that cargo links again when they change."""
    plain = emit_ir(name)
    sources = b"".join(path.read_bytes() for path in (plain, DIFFERENTIATE, Path(__file__)))
    version = importlib.metadata.version("enzyme-ad")
    output = KERNELS / f"{name}-{hashlib.sha256(sources + version.encode()).hexdigest()[:16]}.o"
    log = output.with_suffix(".log")
    if not output.exists():
        for stale in KERNELS.glob(f"{name}-*"):
            stale.unlink()
        if failure := differentiate(plain, output):
            log.write_text(failure, "utf-8")
            null = f"void *const kernel_{name} = 0;"
            subprocess.run([*CLANG, "-xc", "-", "-o", output], input=null, text=True, check=True)
    verdict = f"Enzyme cannot compile it, see {log}" if log.exists() else "compiled"
    print(f"{name}: {verdict}", file=sys.stderr)
    return output


def build() -> Path:
    if shutil.which(CLANG[0]) is None:
        sys.exit(f"{CLANG[0]} is missing: apt-get install {CLANG[0]}")
    if not any(importlib.metadata.distributions(name="enzyme-ad")):
        sys.exit("Enzyme is missing: pip install enzyme-ad==0.0.16")
    KERNELS.mkdir(parents=True, exist_ok=True)
    # cargo does not track the IR, and would not write it again for a build that it has seen.
    cargo("clean", HERE, "--package=kernels")
    objects = [f"-Clink-arg={build_kernel(name)}" for name in kernel_names()]
    cargo("rustc", HERE, "--package=enzyme-tool", "--", *objects)
    return TARGET / "release" / "enzyme-tool"


if __name__ == "__main__":
    argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    ).parse_args()
    print(build())
