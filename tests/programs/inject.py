#!/usr/bin/env python3
"""Breaks the emitters in one way at a time, and counts the random programs that it takes to notice.

It works on a copy of the checkout's tracked files. It fails if a fault goes unnoticed.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
EMITTERS = Path("ad-macros/src/emit")
BATCH = 25


@dataclass(frozen=True)
class Fault:
    title: str
    file: str
    right: str
    wrong: str


FAULTS = [
    Fault(
        "an assignment keeps the old adjoint",
        "registers.rs",
        "let __c0 = __rt::take(&mut #adjoint); #undo",
        "let __c0 = #adjoint; #undo",
    ),
    Fault("an exit loses its turn", "sweeps.rs", "#(#turns!();)* #code", "#code"),
    Fault("an operand's shadow is read late", "values.rs", "if is_overwritten {", "if false {"),
    Fault("a copy shares its writes", "reads.rs", "if !is_plain {", "if false {"),
    Fault("a kernel drops its odd turn", "kernel/backward.rs", "#len & 1 != 0", "false"),
    Fault("a kernel's store keeps the adjoint", "kernel/backward.rs", "(take)", "(peek)"),
    Fault("dependent turns commute", "kernel/schedule.rs", "a.window != b.window", "false"),
    Fault("a search picks the first turn", "kernel/search.rs", "= __turn;", "= 0;"),
]


def copy_checkout(root: Path) -> None:
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=CHECKOUT, text=True)
    for name in filter(None, listing.split("\0")):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, root / name)


def first_wrong_program(root: Path, fault: Fault, count: int) -> int | None:
    path = root / EMITTERS / fault.file
    source = path.read_text("utf-8")
    if source.count(fault.right) != 1:
        sys.exit(f"`{fault.right}` has to occur once in {EMITTERS / fault.file}")
    path.write_text(source.replace(fault.right, fault.wrong), "utf-8")
    options = f"--seed 1 --count {count} --batch {BATCH} --shrink 0 --fail-fast".split()
    command = ["cargo", "run", "--quiet", "--package", "ad-programs", "--", *options]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    path.write_text(source, "utf-8")
    if " programs: " not in done.stdout:
        sys.exit(f"{done.stderr}\nno program was checked with the fault: {fault.title}")
    return min(map(int, re.findall(r"1-(\d+)\.rs: Wrong", done.stdout)), default=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500, help="give up after this many programs")
    count = parser.parse_args().count
    missed = 0
    with tempfile.TemporaryDirectory() as directory:
        copy_checkout(Path(directory))
        for fault in FAULTS:
            number = first_wrong_program(Path(directory), fault, count)
            missed += number is None
            print(f"{fault.title:<40}{'missed' if number is None else number + 1}", flush=True)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
