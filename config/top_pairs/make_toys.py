"""make_toys.py FOLDER [EVENTS] writes the inputs of analysis.py, with that many events in each simulated file.

They are toys in the form of CMS's NanoAOD, in which only the decay of a top quark to three jets is physics. The data
are drawn from the same toys, so the rate of top pairs in them is 1. It needs uproot.
"""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import awkward as ak
import numpy as np

RANDOM = np.random.default_rng(1)
LUMINOSITY = 100  # In 1/pb, of the good luminosity blocks.
GOOD_RUNS = {"1": [[1, 40], [51, 100]], "2": [[11, 100]]}  # Of 100 blocks each.
BASKET_EVENTS = 20_000
B_TAG_FACTORS = [1.02, 0.92, 1.01, 0.96]  # Below 60 GeV and above, each without a tag and with one.


class Process(NamedTuple):
    cross_section: float
    skimmed: float  # The share of its events that the files have.
    has_top: bool
    other_b_jets: float
    light_jets: float


PROCESSES = {
    "w_jets": Process(60_000, 0.004, False, 0.4, 4.5),
    "single_top": Process(220, 0.3, True, 0.4, 1.0),
    "top_pairs": Process(830, 0.3, True, 1.0, 1.2),
}


def decay(parent: Any, mass: float, heavy: float) -> tuple[Any, Any]:
    """Gives a massless child and a heavy one. A four-momentum has the rows px, py, pz and energy."""
    direction = RANDOM.normal(size=parent[:3].shape)
    at_rest = np.vstack([direction / np.linalg.norm(direction, axis=0), np.ones_like(parent[3])])
    at_rest *= (mass**2 - heavy**2) / (2 * mass)
    energy = (parent * at_rest).sum(axis=0) / mass
    child = np.vstack([at_rest[:3] + parent[:3] * (at_rest[3] + energy) / (parent[3] + mass), energy])
    return child, parent - child


def jets_of(pt: Any, eta: Any, phi: Any, is_b: bool, counts: Any) -> Any:
    pt = pt * RANDOM.normal(1, 0.08, len(pt))
    btag = RANDOM.beta(*((2.5, 1) if is_b else (0.5, 6)), len(pt))
    columns = {"pt": pt, "eta": eta, "phi": phi, "mass": pt * RANDOM.uniform(0.05, 0.15, len(pt)), "btag": btag}
    return ak.unflatten(ak.zip({name: values.astype(np.float32) for name, values in columns.items()}), counts)


def other_jets(counts: Any, is_b: bool) -> Any:
    rows = counts.sum()
    pt = 20 + RANDOM.exponential(35, rows)
    return jets_of(pt, RANDOM.normal(0, 1.4, rows), RANDOM.uniform(-np.pi, np.pi, rows), is_b, counts)


def events_of(process: Process, count: int) -> Any:
    parts = [other_jets(RANDOM.binomial(2, process.other_b_jets / 2, count), True)]
    parts.append(other_jets(RANDOM.poisson(process.light_jets, count), False))
    if process.has_top:
        momentum = RANDOM.normal(0, [[130], [130], [200]], (3, count))
        b, w = decay(np.vstack([momentum, np.sqrt((momentum**2).sum(axis=0) + 172.5**2)]), 172.5, 80.4)
        for quark in b, *decay(w, 80.4, 0):
            pt = np.hypot(quark[0], quark[1])
            parts.append(jets_of(pt, np.arcsinh(quark[2] / pt), np.arctan2(quark[1], quark[0]), quark is b, 1))
    jets = ak.from_regular(ak.concatenate(parts, axis=1))
    counts = 1 + RANDOM.poisson(0.1, count)
    muons = ak.unflatten(ak.zip({"pt": (20 + RANDOM.exponential(40, counts.sum())).astype(np.float32)}), counts)
    return ak.zip({"Jet": jets[ak.argsort(jets.pt, ascending=False)], "Muon": muons}, depth_limit=1)


def write(path: Path, events: Any, scalars: dict[str, Any], runs: dict[str, Any]) -> None:
    import uproot

    branches = {"Jet": events.Jet, "Muon": events.Muon, "event": np.arange(len(events))} | scalars
    with uproot.recreate(path, compression=uproot.ZSTD(5)) as file:
        for name, tree in ("Events", branches), ("Runs", runs):
            file.mktree(name, {branch: ak.Array(values).type.content for branch, values in tree.items()})
            for first in range(0, len(tree["run"]), BASKET_EVENTS):
                file[name].extend({branch: values[first : first + BASKET_EVENTS] for branch, values in tree.items()})


def write_simulation(path: Path, process: Process, count: int) -> None:
    weights = np.where(RANDOM.random(count) < 0.05, -70, 70).astype(np.float32)
    sums = {"genEventSumw": weights.sum(dtype=float), "genEventSumw2": count * 70.0**2}
    runs = {"run": [1], "genEventCount": [round(count / process.skimmed)]}
    before_skim = runs | {name: [value / process.skimmed] for name, value in sums.items()}
    write(path, events_of(process, count), {"run": np.ones(count, np.uint32), "genWeight": weights}, before_skim)


def write_data(path: Path, run: int) -> None:
    """Data tag fewer jets than the simulation does, by the factors that btag.json has."""
    good_blocks = sum(last - first + 1 for ranges in GOOD_RUNS.values() for first, last in ranges)
    room = 1.5  # For events whose factors multiply to more than 1.
    rates = {process: process.cross_section * process.skimmed * room for process in PROCESSES.values()}
    parts = [events_of(each, RANDOM.poisson(rate * LUMINOSITY * 100 / good_blocks)) for each, rate in rates.items()]
    events = ak.concatenate(parts)
    jets = events.Jet[(events.Jet.pt > 30) & (abs(events.Jet.eta) < 2.4)]
    factors = np.take(B_TAG_FACTORS, ak.to_numpy(ak.flatten(2 * (jets.pt >= 60) + (jets.btag >= 0.5))))
    events = events[RANDOM.uniform(0, room, len(events)) < ak.prod(ak.unflatten(factors, ak.num(jets)), axis=1)]
    blocks = np.sort(RANDOM.integers(1, 101, len(events), np.uint32))
    scalars = {"run": np.full(len(events), run, np.uint32), "luminosityBlock": blocks}
    write(path, events[RANDOM.permutation(len(events))], scalars, {"run": [run]})


def corrections() -> dict[str, Any]:
    edges = [[0.0, 60.0, 1e4], [0.0, 0.5, 1.0]]
    bins = {"nodetype": "multibinning", "inputs": ["pt", "btag"], "edges": edges, "content": B_TAG_FACTORS}
    inputs = [{"name": name, "type": "real"} for name in ("pt", "btag")]
    btag = {"name": "btag", "version": 1, "inputs": inputs, "output": {"name": "sf", "type": "real"}}
    return {"schema_version": 2, "corrections": [btag | {"data": bins | {"flow": "clamp"}}]}


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for index in 1, 2:
        write_data(folder / f"data_{index}.root", index)
        for name, process in PROCESSES.items():
            write_simulation(folder / f"{name}_{index}.root", process, int(sys.argv[2]) if sys.argv[2:] else 50_000)
    (folder / "good_runs.json").write_text(json.dumps(GOOD_RUNS))
    (folder / "btag.json").write_text(json.dumps(corrections()))
