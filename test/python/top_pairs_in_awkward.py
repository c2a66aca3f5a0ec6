"""The histograms of config/top_pairs/analysis.py, made without Convoy."""

import json
from pathlib import Path

import awkward as ak
import correctionlib
import hist
import numpy as np
import uproot

CROSS_SECTIONS = {"w_jets": 60_000, "single_top": 220, "top_pairs": 830}
LUMINOSITY = 100
JET_COLUMNS = ["pt", "eta", "phi", "mass", "btag"]


def in_good_blocks(events, listed):
    run, block = events.run.to_numpy(), events.luminosityBlock.to_numpy()
    ranges = [(int(number), first, last) for number, blocks in listed.items() for first, last in blocks]
    return np.any([(run == number) & (first <= block) & (block <= last) for number, first, last in ranges], axis=0)


def trijet_mass(jets):
    """That of the triple with a tag that has the largest pt."""
    px, py, pz = jets.pt * np.cos(jets.phi), jets.pt * np.sin(jets.phi), jets.pt * np.sinh(jets.eta)
    energy = np.sqrt(px**2 + py**2 + pz**2 + jets.mass**2)
    a, b, c = ak.unzip(ak.combinations(ak.zip({"x": px, "y": py, "z": pz, "e": energy, "b": jets.btag > 0.5}), 3))
    x, y = a.x + b.x + c.x, a.y + b.y + c.y
    best = ak.argmax(ak.where(a.b | b.b | c.b, x**2 + y**2, -1), axis=1, keepdims=True)
    a, b, c = (member[best][:, 0] for member in (a, b, c))
    x, y, z, e = (a[part] + b[part] + c[part] for part in "xyze")
    return np.sqrt(e**2 - x**2 - y**2 - z**2)


def fill(histograms, name, jets, weight):
    jets = jets[(jets.pt > 30) & (abs(jets.eta) < 2.4)]
    has_four = ak.num(jets) >= 4
    jets, weight = jets[has_four], weight[has_four]
    if "sf" in jets.fields:
        weight = weight * ak.prod(jets.sf, axis=1)
    jets = ak.values_astype(jets, np.float64)
    tags = ak.sum(jets.btag > 0.5, axis=1)
    for region, chosen, low in ("one_b", tags == 1, 150), ("two_b", tags >= 2, 50):
        values = ak.sum(jets.pt[chosen], axis=1) if region == "one_b" else trijet_mass(jets[chosen])
        made = histograms.setdefault(f"{name}_{region}", hist.Hist.new.Reg(25, low, low + 500).Weight())
        made.fill(values, weight=weight[chosen])


def histograms_of(folder: Path, sample: str, smearing=None):
    """`smearing` has a factor for each jet of the events with one muon. Without it, they are drawn here."""
    histograms, done = {}, 0
    files = sorted(folder.glob(f"{sample}_*.root"))
    correction = correctionlib.CorrectionSet.from_file(str(folder / "btag.json"))["btag"]
    branches = [f"Jet_{column}" for column in JET_COLUMNS] + ["Muon_pt"]
    branches += ["run", "luminosityBlock"] if sample == "data" else ["genWeight"]
    for events in uproot.iterate([f"{file}:Events" for file in files], branches, step_size=100_000):
        if sample == "data":
            events = events[in_good_blocks(events, json.loads((folder / "good_runs.json").read_text()))]
        events = events[ak.sum(events.Muon_pt > 30, axis=1) == 1]
        jets = ak.zip({column: events[f"Jet_{column}"] for column in JET_COLUMNS})
        if sample == "data":
            fill(histograms, "nominal", jets, ak.Array(np.ones(len(jets))))
            continue
        flat, counts = ak.flatten(jets), ak.num(jets)
        jets["sf"] = ak.unflatten(correction.evaluate(flat.pt.to_numpy(), flat.btag.to_numpy()), counts)
        drawn = np.random.default_rng().normal(1, 0.05, len(flat)) if smearing is None else smearing[done:][: len(flat)]
        done += len(flat)
        for name, scale in ("nominal", 1.0), ("up", 1.03), ("down", 0.97), ("smeared", ak.unflatten(drawn, counts)):
            varied = jets
            for column in "pt", "mass":
                scaled = ak.values_astype(jets[column], np.float64) * scale
                varied = ak.with_field(varied, ak.values_astype(scaled, np.float32), column)
            fill(histograms, name, varied, events.genWeight)
    if sample == "data":
        return histograms
    sum_w = sum(uproot.open(file)["Runs/genEventSumw"].array(library="np").sum() for file in files)
    return {name: made * (CROSS_SECTIONS[sample] * LUMINOSITY / sum_w) for name, made in histograms.items()}
