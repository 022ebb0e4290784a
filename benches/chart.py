#!/usr/bin/env python3
"""Draws the library's speed against Enzyme's, from the table that `enzyme/compare.py` writes."""

import argparse
import csv
import math
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
TITLE = "Derivatives on GradBench: speed against Enzyme"

WIDTH, MARGIN, TOP, ROW_HEIGHT, BAR_HEIGHT = 860, 20, 84, 22, 14
PLOT_LEFT, PLOT_RIGHT, OURS_RIGHT = 290, 610, 750
# The chart brings its own background, because a page's theme need not be the browser's.
STYLE = """
svg { --paper: #ffffff; --ink: #1f2328; --grid: #d8dee4; --win: #0969da; --loss: #d4600a }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #e6edf3; --grid: #30363d; --win: #58a6ff; --loss: #f0883e }
}
text { font: 13px system-ui, sans-serif; fill: #1f2328; fill: var(--ink) }
.title { font-size: 16px; font-weight: 600 }
.paper { fill: #ffffff; fill: var(--paper) }
.grid { stroke: #d8dee4; stroke: var(--grid) }
.parity { stroke: #1f2328; stroke: var(--ink) }
.win { fill: #0969da; fill: var(--win) }
.loss { fill: #d4600a; fill: var(--loss) }
"""


@dataclass(frozen=True)
class Row:
    label: str
    ours: float
    enzyme: float | None


@dataclass(frozen=True)
class Scale:
    """Logarithmic, so that a loss is as long as a win by the same factor."""

    lowest: int
    highest: int

    def x(self, speedup: float) -> float:
        share = (math.log2(speedup) - self.lowest) / (self.highest - self.lowest)
        return PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT)


def milliseconds(cell: str) -> float:
    if not 0 < float(cell) < math.inf:
        raise ValueError(f"{cell} is not a time")
    return float(cell)


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Row(
                f"{row['eval']} {row['workload']}",
                milliseconds(row["ours_ms"]),
                milliseconds(row["enzyme_ms"]) if row["enzyme_ms"] else None,
            )
            for row in csv.DictReader(file, restval="")
        ]


def fit_scale(rows: list[Row]) -> Scale:
    powers = [math.log2(row.enzyme / row.ours) for row in rows if row.enzyme is not None]
    return Scale(math.floor(min([-1, *powers])), math.ceil(max([1, *powers])))


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{escape(content)}</text>'


def draw_axis(scale: Scale, bottom: int) -> list[str]:
    shapes = []
    step = math.ceil((scale.highest - scale.lowest) / 9)
    for power in range(scale.lowest, scale.highest + 1):
        x, kind = scale.x(2.0**power), "grid" if power else "parity"
        shapes.append(f'<path class="{kind}" d="M{x:.1f} {TOP}V{bottom}"/>')
        if power % step == 0:
            shapes.append(text(x, bottom + 18, f"{2 ** abs(power)}×", "middle"))
    return [
        *shapes,
        text(scale.x(1) - 8, TOP - 10, "← slower than Enzyme", "end"),
        text(scale.x(1) + 8, TOP - 10, "faster →"),
        text(OURS_RIGHT, TOP - 10, "ours, ms", "end"),
        text(WIDTH - MARGIN, TOP - 10, "Enzyme, ms", "end"),
    ]


def figure(value: float) -> str:
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def draw_row(row: Row, scale: Scale, top: int) -> list[str]:
    baseline, parity = top + 16, scale.x(1)
    shapes = [
        text(MARGIN, baseline, row.label),
        text(OURS_RIGHT, baseline, figure(row.ours), "end"),
    ]
    if row.enzyme is None:
        return [*shapes, text(WIDTH - MARGIN, baseline, "fails", "end")]
    speedup = row.enzyme / row.ours
    end, y = scale.x(speedup), top + (ROW_HEIGHT - BAR_HEIGHT) / 2
    if speedup >= 1:
        kind, label = "win", text(end + 5, baseline, f"{figure(speedup)}×")
    else:
        kind, label = "loss", text(end - 5, baseline, f"{figure(1 / speedup)}×", "end")
    size = f'width="{abs(end - parity):.1f}" height="{BAR_HEIGHT}"'
    bar = f'<rect class="{kind}" x="{min(end, parity):.1f}" y="{y}" {size}/>'
    return [*shapes, bar, label, text(WIDTH - MARGIN, baseline, figure(row.enzyme), "end")]


def draw(rows: list[Row]) -> str:
    scale, bottom = fit_scale(rows), TOP + ROW_HEIGHT * len(rows)
    height = bottom + 34
    size = f'width="{WIDTH}" height="{height}"'
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {height}">',
        f"<title>{TITLE}</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="paper" {size} rx="6"/>',
        f'<text class="title" x="{MARGIN}" y="28">{TITLE}</text>',
        text(MARGIN, 48, "The same Rust source through both tools. The scale is logarithmic."),
        *draw_axis(scale, bottom),
    ]
    for index, row in enumerate(rows):
        shapes += draw_row(row, scale, TOP + ROW_HEIGHT * index)
    return "\n".join([*shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", type=Path, default=DOCS / "gradbench.csv")
    parser.add_argument("--svg", type=Path, default=DOCS / "gradbench.svg")
    options = parser.parse_args()
    try:
        rows = read(options.csv)
    except (OSError, KeyError, ValueError) as error:
        parser.error(f"cannot read {options.csv}: {error!r}")
    if not rows:
        parser.error(f"{options.csv} has no rows")
    options.svg.write_text(draw(rows), "utf-8")


if __name__ == "__main__":
    main()
