"""Draws the speed-up against the size, from the JSON of `bench.py sizes`.

    python3 tests/bench/plot.py sizes.json > docs/speed-up.svg
"""

import json
import sys
from math import log2
from pathlib import Path

from rows import ROWS

COLORS = dict(allreduce="#0072b2", pingpong="#d55e00", broadcast="#009e73", alltoall="#cc79a7")
SIZES = {
    "8 B": 8,
    "128 B": 128,
    "4 KiB": 2**12,
    "64 KiB": 2**16,
    "1 MiB": 2**20,
    "16 MiB": 2**24,
}


def x_of(size):
    return round(50 + 26 * (log2(size) - 3), 1)


def y_of(speed_up):
    return round(210 - 85 * log2(speed_up), 1)


def label(x, y, words, anchor="middle", color="#333"):
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{words}</text>'


def shapes(figures):
    yield '<rect width="720" height="330" fill="white"/>'
    yield label(50, 20, "Speed-up over the fastest peer, on 2 ranks", "start")
    for speed_up in 0.5, 1, 2, 4:
        color = "#333" if speed_up == 1 else "#ddd"
        yield f'<path d="M50 {y_of(speed_up)}H{x_of(2**24)}" stroke="{color}"/>'
        yield label(42, y_of(speed_up) + 4, f"{speed_up}x", "end")
    for words, size in SIZES.items():
        yield label(x_of(size), 316, words)
    for place, (case, color) in enumerate(COLORS.items()):
        rows = [row for row in ROWS if (row.group, row.case) == ("sizes", case)]
        points = " ".join(f"{x_of(row.size)},{y_of(figures[row.name]['speed_up'])}" for row in rows)
        yield f'<polyline points="{points}" fill="none" stroke="{color}" stroke-width="2"/>'
        yield label(620, 120 + 22 * place, case, "start", color)


if __name__ == "__main__":
    font = 'font-family="sans-serif" font-size="14"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="330" {font}>')
    print(*shapes(json.loads(Path(sys.argv[1]).read_text())), "</svg>", sep="\n")
