"""The histograms of one sample of a top-pair analysis. make_toys.py writes the files, and measure.py uses this."""

import functools
from pathlib import Path
from typing import Any

import correctionlib

import convoy

CROSS_SECTIONS, LUMINOSITY = {"w_jets": 60_000, "single_top": 220, "top_pairs": 830}, 100  # In pb and 1/pb.
JET_SCALES = {"nominal": "1.0", "up": "1.03", "down": "0.97", "smeared": "1 + 0.05 * gauss()"}
REGIONS = {"one_b": ("== 1", "sums", "ht", 150, 650), "two_b": (">= 2", "top", "mass", 50, 550)}
load = functools.cache(lambda file: correctionlib.CorrectionSet.from_file(str(file))["btag"])


@convoy.producer({"sf": "float64"}, extends="jets")
def ScaleFactors(jets: convoy.Table, *, file: Path) -> Any:
    return load(file).evaluate(jets.pt, jets.btag)


def modules_for(folder: Path, sample: str) -> dict[str, Any]:
    is_data = sample == "data"
    m: dict[str, Any] = {}
    m["good"] = dict(type="GoodRuns", file=folder / "good_runs.json") if is_data else None
    m["lepton"] = dict(type="Cut", when="good" if is_data else None, where="count(source.Muon.pt > 30) == 1")
    m["all"] = None if is_data else dict(type=ScaleFactors, when="lepton", jets="source.Jet", file=folder / "btag.json")
    for v, scale in [("nominal", "1.0")] if is_data else JET_SCALES.items():
        varied = dict(scale=scale, pt="scale * pt", mass="scale * mass")
        m[f"{v}_all"] = dict(type="Define", when="lepton", table="source.Jet" if is_data else "all", columns=varied)
        m[f"{v}_jets"] = dict(type="Select", table=f"{v}_all", where="pt > 30 && abs(eta) < 2.4")
        m[f"{v}_sums"] = dict(type="Define", columns=dict(ht=f"sum({v}_jets.pt)", b=f"count({v}_jets.btag > 0.5)"))
        m[f"{v}_triples"] = dict(type="Combine", when=f"{v}_is_two_b", table=f"{v}_jets", n=3)
        has_b = " || ".join(f"{v}_jets.btag[{row}] > 0.5" for row in "ijk")
        m[f"{v}_top"] = dict(type="Select", table=f"{v}_triples", where=has_b, sort_by="pt", first=1)
        scaled = dict(weight=f"prod({v}_jets.sf)", cross_section=CROSS_SECTIONS.get(sample), luminosity=LUMINOSITY)
        for region, (tags, table, column, low, high) in REGIONS.items():
            m[f"{v}_is_{region}"] = dict(type="Cut", where=f"count({v}_jets) >= 4 && {v}_sums.b {tags}")
            m[f"{v}_{region}"] = dict(type="Histogram", when=f"{v}_is_{region}", table=f"{v}_{table}", column=column,
                                      min=low, max=high, bins=25, **{} if is_data else scaled)
    return m


def run(folder: Path, sample: str, **options: Any) -> convoy.Result:
    config = dict(source=dict(type="RootSource"), modules=modules_for(folder, sample))
    return convoy.run(config, folder / f"{sample}_*.root", **options)
