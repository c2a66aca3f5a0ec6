"""Follows the manual of release 0.3, with which it printed script.txt. Like the other files here, it never changes."""

import awkward as ak
import numpy as np

import convoy

result = convoy.run("skim.toml", keep=["hard", "sums"], when="busy", device="cpu", set={"modules.chosen.first": 2})
print("energies", result.tables["hard"].energy.to_list())
print("one record an event", result.tables["sums"].ht.to_list())
for column in ("number", "run", "luminosity_block", "weight"):
    print(column, result.events[column].to_list())
for name in ("energy", "energy.flat", "map"):
    histogram = result.histograms[name]
    print(name, histogram.axes[0].edges.tolist(), histogram.values().tolist(), histogram.variances().tolist())
print("read", result.report["events"]["read"], "warnings", list(result.warnings))

for batch in convoy.batches("skim.toml", keep=["hard"], device="cpu", batch=5, from_dlpack=np.from_dlpack):
    hard = batch.tables["hard"]
    px, mask = convoy.pad(hard.px, 2, offsets=hard.offsets)
    print("batch", len(batch.events), hard.offsets.tolist(), px[mask].tolist())


@convoy.producer({"ratio": "float64"}, reads={"particles": ["px", "energy"]})
def Ratio(particles, *, power: int = 1):
    return {"ratio": (particles.px / particles["energy"]) ** power}


particles = ak.Array([[{"px": 3.0, "energy": 4.0}, {"px": 1.0, "energy": 8.0}], [], [{"px": 1.0, "energy": 2.0}]])
config = {
    "plugins": ["producers.py"],
    "modules": {
        "ratios": {"type": Ratio, "particles": "source.particles", "power": 2},
        "leading": {"type": "Leading", "particles": "source.particles", "scale": 0.5},
        "any": {"type": "CountFilter", "table": "source.particles"},
        "twice": {"type": "Define", "when": "any", "table": "ratios", "columns": {"twice": "2 * ratio"}},
        "spectrum": {"type": "Histogram", "table": "ratios", "column": "ratio", "min": 0, "max": 1, "bins": 2},
    },
}
events = {"weight": [0.5, 1.0, 2.0], "run": [100, 100, 200]}
result = convoy.run(config, inputs={"particles": particles}, events=events, keep=["leading", "twice"], device="cpu")
print("leading", result.tables["leading"].to_list())
print("twice", result.tables["twice"].to_list())
print("spectrum", result.histograms["spectrum"].values().tolist())

try:
    convoy.run("skim.toml", set={"modules.chosen.no_such_key": 1})
except convoy.ConfigError:
    print("a mistake in the config raises ConfigError")
try:
    convoy.run("skim.toml", device="cpu", set={"modules.busy.where": "hard.px[9] > 0"})
except convoy.Error:
    print("a job that fails raises Error")
