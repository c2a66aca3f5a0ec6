#!/usr/bin/env python3
"""Writes the toy samples of dimuon.toml and pixels.toml into this folder."""

import math
import random
from pathlib import Path

FOLDER = Path(__file__).parent
MUON_MASS = 0.10566


def muon_pair(mass: float) -> list[list[float]]:
    """An isotropic decay, boosted along the beam, with momenta smeared by 1.5%."""
    cos_theta, phi = random.uniform(-1, 1), random.uniform(-math.pi, math.pi)
    rapidity = random.gauss(0, 1)
    pt = mass / 2 * math.sqrt(1 - cos_theta**2)
    muons = []
    for sign in (1, -1):
        pz = mass / 2 * (sign * cos_theta * math.cosh(rapidity) + math.sinh(rapidity))
        smear = random.gauss(1, 0.015)
        momentum = [smear * p for p in (sign * pt * math.cos(phi), sign * pt * math.sin(phi), pz)]
        muons.append([math.hypot(*momentum, MUON_MASS), *momentum])
    return muons


def write_dimuons() -> None:
    lines = ["Run,Event,E1,px1,py1,pz1,Q1,E2,px2,py2,pz2,Q2"]
    while len(lines) <= 2000:
        background = random.random() < 0.15
        peak = 91.19 + 2.5 / 2 * math.tan(math.pi * (random.random() - 0.5))
        mass = 60 + random.expovariate(1 / 25) if background else peak
        if not 60 < mass < 120:
            continue
        first = random.choice((1, -1))
        charges = (first, first if background and random.random() < 0.4 else -first)
        muons = [",".join(f"{v:.4f}" for v in muon) + f",{q}" for muon, q in zip(muon_pair(mass), charges)]
        lines.append(f"1,{len(lines)},{muons[0]},{muons[1]}")
    (FOLDER / "dimuon.csv").write_text("\n".join(lines) + "\n")


def write_cells(event: int) -> None:
    lines = ["geometry_id,measurement_id,channel0,channel1,timestamp,value"]
    for track in range(120):
        module, x, y = 1001 + track // 6, random.randrange(10, 320), random.randrange(10, 1270)
        for _ in range(1 + int(random.expovariate(1 / 2.5))):
            lines.append(f"{module},{track},{x},{y},0,{random.lognormvariate(-2.5, 0.4):.4f}")
            x, y = x + random.choice((-1, 0, 0, 1)), y + 1
    (FOLDER / f"event{event:09}-cells.csv").write_text("\n".join(lines) + "\n")


random.seed(1)
write_dimuons()
for number in range(3):
    write_cells(number)
