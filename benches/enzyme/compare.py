#!/usr/bin/env python3
"""Times the library's derivatives beside Enzyme's, on the same objectives and in one run.

A recording is a JSON file, plain or compressed as `.xz`, and is named `EVAL-WORKLOAD.json`. It has
the GradBench `eval`'s name, its `input`, and the reference `outputs` by function, the plain
function first if there is one.

The tools take turns, and a time is the least of all runs. Their answers must agree with the
recording and with each other. Where Enzyme has no right answer its time is left empty; where the
library has none, nothing is written.
"""

import argparse
import csv
import json
import lzma
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import build

CHECKOUT = build.HERE.parent.parent
# Relative to the largest expected value.
TOLERANCE = 1e-6
RUNS = {"min_runs": 4, "min_seconds": 0.2}
TIMEOUT_SECONDS = 600
# Their functions are all derivatives, one for each pairing of modes.
NESTED = {"particle", "saddle"}


class ToolError(Exception):
    """Why a tool has no right answer."""


@dataclass(frozen=True)
class Call:
    module: str
    function: str
    input: dict[str, Any]


@dataclass(frozen=True)
class Workload:
    name: str
    plain: Call | None
    derivative: Call
    expected: dict[str, Any]


@dataclass(frozen=True)
class Row:
    module: str
    workload: str
    plain: float | None
    ours: float
    enzyme: float | None


def read_workloads(path: Path) -> list[Workload]:
    content = path.read_bytes()
    recording = json.loads(lzma.decompress(content) if path.suffix == ".xz" else content)
    module, outputs = recording["eval"], recording["outputs"]
    calls = [Call(module, function, recording["input"]) for function in outputs]
    name = path.name.split(".")[0].removeprefix(module).lstrip("-")
    if module in NESTED:
        return [Workload(f"{name} {call.function}".strip(), None, call, outputs) for call in calls]
    plain, derivative = calls
    return [Workload(name, plain, derivative, outputs)]


def evaluate(tool: Path, call: Call) -> tuple[Any, float]:
    """The output and the best time in ms, from a new process so that a crash costs one answer."""
    names = {"module": call.module, "function": call.function}
    messages: list[dict[str, Any]] = [
        {"kind": "start", "eval": call.module},
        {"kind": "define", "module": call.module},
        {"kind": "evaluate", **names, "input": call.input | RUNS},
    ]
    text = "".join(json.dumps({"id": i} | message) + "\n" for i, message in enumerate(messages))
    try:
        done = subprocess.run(
            [tool], input=text.encode(), stdout=subprocess.PIPE, timeout=TIMEOUT_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise ToolError(str(error)) from error
    replies = done.stdout.splitlines()
    if len(replies) != len(messages):
        raise ToolError(f"{len(replies)} replies to {len(messages)} messages")
    reply = json.loads(replies[-1])
    if not reply["success"]:
        raise ToolError(reply["error"])
    times = [timing["nanoseconds"] for timing in reply["timings"] if timing["name"] == "evaluate"]
    return reply["output"], min(times) / 1e6


def numbers(value: Any) -> Iterator[float]:
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, list):
        for item in value:
            yield from numbers(item)
    else:
        yield value


def check(output: Any, reference: Any, source: str) -> None:
    found, expected = list(numbers(output)), list(numbers(reference))
    if len(found) != len(expected):
        raise ToolError(f"{len(found)} numbers, where {source} has {len(expected)}")
    limit = TOLERANCE * max(map(abs, expected))
    for index, (got, want) in enumerate(zip(found, expected, strict=True)):
        if not abs(got - want) <= limit:
            raise ToolError(f"number {index} is {got}, where {source} has {want}")


def probe(call: Call) -> Call:
    """The call on which the tools are compared with each other."""
    if call.module != "ode":
        return call
    # With far more states than steps the gradient is all zeros, which doing nothing also gives.
    return Call(call.module, call.function, call.input | {"x": call.input["x"][:10]})


def measure(workload: Workload, ours: Path, enzyme: Path, rounds: int) -> Row:
    def time(tool: Path, call: Call) -> float:
        output, milliseconds = evaluate(tool, call)
        check(output, workload.expected[call.function], "the recording")
        return milliseconds

    call = workload.derivative
    our_output, _ = evaluate(ours, probe(call))
    plain_times: list[float] = []
    our_times: list[float] = []
    enzyme_times: list[float] = []
    enzyme_works = True
    for turn in range(rounds):
        if workload.plain:
            plain_times.append(time(ours, workload.plain))
        our_times.append(time(ours, call))
        try:
            if turn == 0:
                check(evaluate(enzyme, probe(call))[0], our_output, "the library")
            if enzyme_works:
                enzyme_times.append(time(enzyme, call))
        except ToolError as error:
            print(f"{call.module} {workload.name}: Enzyme fails: {error}", file=sys.stderr)
            enzyme_works = False
    theirs = min(enzyme_times) if enzyme_works else None
    return Row(call.module, workload.name, min(plain_times, default=None), min(our_times), theirs)


def print_line(module: str, workload: str, *cells: str) -> None:
    print(f"{module:<10}{workload:<18}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


def print_row(row: Row) -> None:
    times = ("-" if ms is None else f"{ms:.3f}" for ms in (row.plain, row.ours, row.enzyme))
    cost = "-" if row.plain is None else f"{row.ours / row.plain:.2f}"
    speedup = "-" if row.enzyme is None else f"{row.enzyme / row.ours:.2f}"
    print_line(row.module, row.workload, *times, cost, speedup)


def print_means(rows: list[Row]) -> None:
    """By eval as well, since the pairings of the nested evals are nearly half of the workloads."""
    by_eval: dict[str, list[float]] = {}
    for row in rows:
        if row.enzyme is not None:
            by_eval.setdefault(row.module, []).append(row.enzyme / row.ours)
    if not by_eval:
        print("Enzyme has no right answer, so there is no mean.")
        return
    speedups = [speedup for group in by_eval.values() for speedup in group]
    means = [geometric_mean(group) for group in by_eval.values()]
    print(f"Enzyme / ours, geometric mean: {geometric_mean(speedups):.2f}", end=" ")
    print(f"over {len(speedups)} workloads, {geometric_mean(means):.2f} over {len(means)} evals")


def write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["eval", "workload", "plain_ms", "ours_ms", "enzyme_ms"])
        for row in rows:
            times = ("" if ms is None else f"{ms:.4g}" for ms in (row.plain, row.ours, row.enzyme))
            writer.writerow([row.module, row.workload, *times])


def build_ours() -> Path:
    build.cargo("build", CHECKOUT, "--package=gradbench-tool")
    return CHECKOUT / "target" / "release" / "gradbench-tool"


def existing(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recordings", type=existing, nargs="+", metavar="RECORDING")
    parser.add_argument("--ours", type=existing, help="a gradbench-tool built for this CPU")
    parser.add_argument("--enzyme", type=existing, help="a tool that build.py has built")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--csv", type=Path, default=CHECKOUT / "docs" / "gradbench.csv")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds is less than 1")

    workloads = []
    for path in options.recordings:
        try:
            workloads += read_workloads(path)
        except (KeyError, TypeError, ValueError, lzma.LZMAError) as error:
            parser.error(f"{path} is not a recording: {error!r}")
    ours, enzyme = options.ours or build_ours(), options.enzyme or build.build()

    columns = ["plain ms", "ours ms", "Enzyme ms", "ours / plain", "Enzyme / ours"]
    print_line("eval", "workload", *columns)
    rows = []
    for workload in workloads:
        try:
            rows.append(measure(workload, ours, enzyme, options.rounds))
        except ToolError as error:
            sys.exit(f"{workload.derivative.module} {workload.name}: the library fails: {error}")
        print_row(rows[-1])
    print_means(rows)
    write_csv(options.csv, rows)


if __name__ == "__main__":
    main()
