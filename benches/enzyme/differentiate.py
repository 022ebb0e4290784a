#!/usr/bin/env python3
"""Runs Enzyme on a file of rustc's LLVM IR, in a process of its own because it aborts on errors.

The enzyme-ad wheel embeds LLVM 24, and rustc and clang have LLVM 22, so the few spellings that
differ are translated both ways.
"""

import argparse
import importlib
import re
import struct
from pathlib import Path

SPECIAL_FLOATS = {" +inf": "7FF0", " -inf": "FFF0", " +qnan": "7FF8", " -qnan": "FFF8"}


def without_allocator_guard(ir: str) -> str:
    """Each allocation calls an empty function of std's, which Enzyme could not see into."""
    return re.sub(r"(?m)^.*call void @\S*__rust_no_alloc_shim_is_unstable.*\n", "", ir)


def without_growth(ir: str) -> str:
    """Makes a vector trap where it would grow, which those that reserve their room never do.

    std's code for growing has a pointer and an integer in one place, and Enzyme's type analysis
    stops at that with "Illegal updateAnalysis". Without this it cannot compile `ht`.
    """
    call = r"(?m)^.*call fastcc void @\S*raw_vec\S*(?:grow_one|do_reserve_and_handle).*$"
    declaration = "" if "declare void @llvm.trap()" in ir else "declare void @llvm.trap()\n"
    return re.sub(call, "  call void @llvm.trap()", ir) + declaration


def to_llvm_24(ir: str) -> str:
    scope = r'(?m)^(!\d+) = distinct !\{\1(, !"[^"]*")?\}$'
    ir = re.sub(scope, r"\1 = distinct !{\1, i1 false\2}", ir)
    return re.sub(r' "target-features"="[^"]*"', "", ir)


def widen(single: re.Match[str]) -> str:
    return "0x" + struct.pack(">d", *struct.unpack(">f", bytes.fromhex(single[1]))).hex().upper()


def spell_special_floats(line: str) -> str:
    if 'c"' not in line:
        for word, bits in SPECIAL_FLOATS.items():
            line = line.replace(word, f" 0x{bits:0<16}")
    return line


def to_llvm_22(ir: str) -> str:
    unknown = r' nofreeobj| dead_on_return\(\d+\)|, target_mem: \w+| "target-features"="[^"]*"'
    ir = re.sub(unknown, "", ir)
    ir = re.sub(r"\bf0x([0-9A-F]{16})\b", r"0x\1", ir)
    ir = re.sub(r"\bf0x([0-9A-F]{8})\b", widen, ir)
    ir = "\n".join(map(spell_special_floats, ir.split("\n")))
    return re.sub(r"(?m)^((!\d+) = distinct !\{\2), i1 (?:true|false)", r"\1", ir)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plain", type=Path)
    parser.add_argument("derived", type=Path)
    options = parser.parse_args()

    ir = to_llvm_24(without_growth(without_allocator_guard(options.plain.read_text("utf-8"))))
    cpu = re.findall(r'"target-cpu"="([^"]+)"', ir)[0]
    driver = importlib.import_module("enzyme_ad.jax.enzyme_call")
    scalar: list[tuple[str, list[int]]] = [("double", [])]
    flags, language = ("-target-cpu", cpu), driver.Language.LLVM
    output = str(options.derived)
    driver.compile_to_llvm(output, ir, "unused", scalar, scalar, flags, language, False, "")
    ir = to_llvm_22(options.derived.read_text("utf-8"))
    # Every kernel gets the driver's wrapper under this one name, and they are linked together.
    ir = re.sub(r"(?m)^define (?:dso_local )?(void @entry\()", r"define internal \1", ir)
    options.derived.write_text(ir, "utf-8")


if __name__ == "__main__":
    main()
