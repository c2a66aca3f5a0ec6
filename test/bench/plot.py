#!/usr/bin/env python3
"""Draws throughput against batch size: plot.py BENCH.json > batch_sizes.svg"""

import json
import math
import sys

LEFT, RIGHT, TOP, BOTTOM = 90, 620, 30, 380
COLOURS = {"chain": "#1f5fa8", "jets": "#c2571a", "chain_large": "#3b7d3b"}


def x_of(batch: float) -> float:
    return LEFT + 20 + (RIGHT - LEFT - 40) * math.log2(batch) / 12


def y_of(rate: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * (math.log10(rate) - 4) / 3


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{words}</text>'


def axes() -> list[str]:
    parts = []
    for power, label in enumerate(["10 k", "100 k", "1 M", "10 M"], start=4):
        y = y_of(10**power)
        parts += [f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="#ddd"/>', text(LEFT - 8, y + 5, label, "end")]
    parts += [text(x_of(4**power), BOTTOM + 22, str(4**power)) for power in range(7)]
    return parts + [
        f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="black"/>',
        text((LEFT + RIGHT) / 2, BOTTOM + 50, "Events in a batch"),
        text(-(TOP + BOTTOM) / 2, 24, "Events a second", more='transform="rotate(-90)"'),
    ]


def curve(name: str, rates: dict[str, float]) -> list[str]:
    colour, auto = COLOURS[name], y_of(rates["auto"])
    points = [(x_of(int(size)), y_of(rate)) for size, rate in rates.items() if size != "auto"]
    line = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
    return [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="{colour}"/>' for x, y in points] + [
        f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>',
        f'<path d="M{LEFT} {auto:.0f}H{RIGHT}" stroke="{colour}" stroke-dasharray="5 5"/>',
        text(RIGHT + 8, auto + 5, f"{name}, auto", "start", f'fill="{colour}"'),
    ]


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        figures = json.load(file)
    print('<svg xmlns="http://www.w3.org/2000/svg" width="780" height="445" viewBox="0 0 780 445"')
    print(' font-family="Helvetica, Arial, sans-serif" font-size="16"><rect width="780" height="445" fill="white"/>')
    print(*axes(), *(part for name in COLOURS for part in curve(name, figures[f"batch_{name}"])), "</svg>", sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
