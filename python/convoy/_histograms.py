"""A job's histograms as those of the hist library."""

import re
from typing import TYPE_CHECKING

import hist
import numpy as np

from ._errors import decode

if TYPE_CHECKING:
    from ._core import Plot


def histograms_of(label: str, plot: "Plot") -> dict[str, hist.Hist]:
    """Gives the nominal histogram under the module's label, and each variation under LABEL.NAME."""
    axes = [
        _axis(edges, name, _for_matplotlib(decode(text)))
        for edges, name, text in zip(plot["edges"], "xy", plot["labels"])
        if edges
    ]
    histograms = {}
    for variation, (weights, squares) in plot["series"].items():
        name = f"{label}.{variation}" if variation else label
        made = hist.Hist(*axes, storage=hist.storage.Weight(), name=name, label=_for_matplotlib(decode(plot["title"])))
        sums = made.view(flow=True)
        sums["value"] = np.reshape(weights, sums.shape)
        sums["variance"] = np.reshape(squares, sums.shape)
        histograms[name] = made
    return histograms


def _axis(edges: list[float], name: str, label: str) -> hist.axis.Regular | hist.axis.Variable:
    regular = hist.axis.Regular(len(edges) - 1, edges[0], edges[-1], name=name, label=label)
    if np.allclose(regular.edges, edges, rtol=0, atol=1e-9 * (edges[1] - edges[0])):
        return regular
    return hist.axis.Variable(edges, name=name, label=label)


def _for_matplotlib(label: str) -> str:
    """Turns Convoy's _{lowered} and ^{raised} into Matplotlib's mathtext, and keeps all else as text."""

    def as_math(match: re.Match[str]) -> str:
        if match[1] is None:
            return r"\$"
        text = re.sub(r"[ %$#_]", r"\\\g<0>", match[2])
        return f"${match[1]}{{\\mathrm{{{text}}}}}$"

    return re.sub(r"([_^])\{([^{}\\^]+)\}|\$", as_math, label)
