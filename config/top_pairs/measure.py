"""measure.py FOLDER fits the rate of top pairs to the toy data there, and draws trijet_mass.svg."""

import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import mplhep
import pyhf
from analysis import CROSS_SECTIONS, JET_SCALES, REGIONS, run

found = {sample: run(Path(*sys.argv[1:]), sample).histograms for sample in [*CROSS_SECTIONS, "data"]}


def model_of(sample: str, region: str) -> dict[str, Any]:
    nominal, up, down, smeared = (found[sample][f"{v}_{region}"].values().clip(1e-3) for v in JET_SCALES)
    shapes = dict(scale=dict(hi_data=[*up], lo_data=[*down]), resolution=dict(hi_data=[*smeared], lo_data=[*nominal]))
    rate = [dict(name="mu", type="normfactor", data=None)] if sample == "top_pairs" else []
    modifiers = [dict(name=name, type="histosys", data=shape) for name, shape in shapes.items()]
    return dict(name=sample, data=[*nominal], modifiers=[*modifiers, *rate])


channels = [dict(name=region, samples=[model_of(sample, region) for sample in CROSS_SECTIONS]) for region in REGIONS]
model = pyhf.Model(dict(channels=channels), poi_name="mu")
observed = [count for region in model.config.channels for count in found["data"][f"nominal_{region}"].values()]
rate = pyhf.infer.mle.fit(observed + model.config.auxdata, model)[model.config.poi_index]
print(f"The rate of top pairs is {rate:.3f} times the simulated one.")

stack = [found[sample]["nominal_two_b"] for sample in CROSS_SECTIONS]
mplhep.histplot(stack, stack=True, histtype="fill", label=["W + jets", "Single top", "Top pairs"], flow="none")
mplhep.histplot(found["data"]["nominal_two_b"], histtype="errorbar", color="black", label="Toy data", flow="none")
plt.gca().set(xlabel="Trijet mass [GeV]", ylabel="Events / 20 GeV", xlim=(50, 550), ylim=0)
plt.legend()
plt.savefig("trijet_mass.svg", bbox_inches="tight")
