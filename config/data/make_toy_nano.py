#!/usr/bin/env python3
"""make_toy_nano.py [FILE EVENTS [FURTHER_BRANCHES]] writes toy events in the form of CMS's NanoAOD.

They have about the multiplicities and the spectra of collisions with a muon, and no other physics.
Without arguments it writes the sample of adl.toml. It needs uproot.
"""

import sys
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import uproot

BASKET_EVENTS = 20_000
RANDOM = np.random.default_rng(1)


def floats(values: Any) -> Any:
    """With the 10 bits of precision that NanoAOD keeps, so that the file compresses as a real one does."""
    return (np.asarray(values, np.float32).view(np.uint32) & np.uint32(0xFFFFE000)).view(np.float32)


def collection(counts: Any, least_pt: float, mean_pt: float, eta_width: float, **more: Any) -> Any:
    rows = counts.sum()
    columns = {
        "pt": floats(least_pt + (mean_pt - least_pt) * 2 * RANDOM.pareto(3, rows)),
        "eta": floats(RANDOM.normal(0, eta_width, rows)),
        "phi": floats(RANDOM.uniform(-np.pi, np.pi, rows)),
    } | {name: make(rows) for name, make in more.items()}
    table = ak.unflatten(ak.zip(columns), counts)
    return table[ak.argsort(table.pt, ascending=False)]


def leptons(counts: Any, mass: float) -> Any:
    return collection(
        counts,
        5,
        30,
        1.2,
        mass=lambda rows: np.full(rows, mass, np.float32),
        charge=lambda rows: RANDOM.choice(np.array([-1, 1], np.int32), rows),
    )


def events(first: int, count: int, further: int) -> dict[str, Any]:
    jets = collection(
        RANDOM.negative_binomial(1.2, 0.27, count),
        15,
        33,
        1.8,
        mass=lambda rows: floats(RANDOM.gamma(4, 1.5, rows)),
        btag=lambda rows: floats(RANDOM.beta(0.4, 2.5, rows)),
    )
    activity = np.sqrt(200 + 1.5 * ak.to_numpy(ak.sum(jets.pt, axis=1)))
    return {
        "run": np.ones(count, np.int32),
        "event": np.arange(first, first + count, dtype=np.int64),
        "MET_pt": floats(RANDOM.rayleigh(activity)),
        "MET_phi": floats(RANDOM.uniform(-np.pi, np.pi, count)),
        "Jet": jets,
        "Muon": leptons(1 + RANDOM.poisson(0.4, count), 0.10566),
        "Electron": leptons(RANDOM.poisson(0.25, count), 0.000511),
    } | {f"HLT_path{index}": RANDOM.random(count) < 0.01 for index in range(further)}


def write(path: Path, count: int, further: int) -> None:
    with uproot.recreate(path, compression=uproot.ZSTD(5)) as file:
        for first in range(0, count, BASKET_EVENTS):
            branches = events(first, min(BASKET_EVENTS, count - first), further)
            if first == 0:
                file.mktree("Events", {name: ak.Array(values).type.content for name, values in branches.items()})
            file["Events"].extend(branches)


if len(sys.argv) > 1:
    write(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 0)
else:
    write(Path(__file__).parent / "toy_nano.root", 3000, 0)
