#!/usr/bin/env python3
"""Draws docs/performance.svg from the benchmark tables in docs/performance.md."""

import math
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
COLOURS = {
    "TLA+ liveness": "#1f6fb2",
    "TLA+ safety": "#2a8c6a",
    "TLA+ that defeats the caches": "#7a4fa3",
    "Industrial TLA+": "#a83254",
    "Promela": "#b5651d",
}
LEFT, DECADE, ROW, WIDTH = 200, 150, 20, 760
TICKS = [1, 10, 100, 1000]


def ratios() -> dict[str, list[tuple[str, float]]]:
    """Under each heading that has a colour: each row's first and last cell."""
    groups: dict[str, list[tuple[str, float]]] = {name: [] for name in COLOURS}
    heading = ""
    for line in (DOCS / "performance.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if line.startswith("#"):
            heading = line.lstrip("# ")
        elif heading in groups and line.startswith("|") and cells[-1][:1].isdigit():
            groups[heading].append((cells[0], float(cells[-1].replace(",", ""))))
    return groups


def position(ratio: float) -> float:
    return LEFT + DECADE * math.log10(max(ratio, 1))


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def main() -> None:
    shapes, y = [], 2 * ROW
    for group, rows in ratios().items():
        y += ROW + 6
        shapes.append(text(12, y, group, f'font-weight="bold" fill="{COLOURS[group]}"'))
        for model, ratio in rows:
            y += ROW
            size = f'width="{position(ratio) - LEFT:.0f}" height="14"'
            shapes.append(f'<rect x="{LEFT}" y="{y - 12}" {size} fill="{COLOURS[group]}"/>')
            shapes.append(text(LEFT - 8, y, model, 'text-anchor="end"'))
            shapes.append(text(position(ratio) + 6, y, f"{ratio:g}×"))
    frame = ['<rect width="100%" height="100%" fill="white"/>']
    frame.append(text(12, 22, "Times as fast as TLC or Spin", 'font-weight="bold"'))
    for tick in TICKS:
        frame.append(f'<path d="M{position(tick):.0f} {2 * ROW + 10}V{y + 8}" stroke="#ccc"/>')
        frame.append(text(position(tick), 2 * ROW + 4, f"{tick}×", 'text-anchor="middle"'))
    root = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + ROW}"'
    lines = [root, 'font-family="sans-serif" font-size="13">', *frame, *shapes, "</svg>"]
    (DOCS / "performance.svg").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
