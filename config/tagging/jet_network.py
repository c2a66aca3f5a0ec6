"""A small network that tells the jets of top-pair events from those of minimum-bias events.

It is a demonstration, trained on 300 generated events. Each of a jet's hardest constituents goes through one layer.
The results are summed, and two more layers make a score of the sum. The code takes arrays of NumPy and of PyTorch.
"""

import functools
import json
from pathlib import Path
from typing import Any

import convoy

FEATURES = ["pt_fraction", "delta_rapidity", "delta_phi"]
LENGTH = 16


@functools.cache
def load(weights: Path, xp: Any, device: Any) -> dict[str, Any]:
    layers = json.loads(weights.read_text())
    return {name: xp.asarray(values, dtype=xp.float32, device=device) for name, values in layers.items()}


def inputs_of(xp: Any, jets: convoy.Table, constituents: convoy.Table) -> tuple[Any, Any]:
    """Gives an array of jets by constituents by features, and the mask of the constituents that are there."""
    features = xp.stack([constituents[name] for name in FEATURES], axis=1)
    return convoy.pad(features, LENGTH, counts=jets.constituents)


def activations(xp: Any, layers: dict[str, Any], features: Any, mask: Any) -> tuple[Any, Any, Any]:
    """Gives the output of each layer. The last is the score of each jet, from 0 to 1."""
    each = (features @ layers["w1"] + layers["b1"]).clip(min=0) * mask[:, :, None]
    hidden = (each.sum(axis=1) @ layers["w2"] + layers["b2"]).clip(min=0)
    return each, hidden, 1 / (1 + xp.exp(-(hidden @ layers["w3"] + layers["b3"])))


def score(xp: Any, jets: convoy.Table, constituents: convoy.Table, weights: Path) -> Any:
    features, mask = inputs_of(xp, jets, constituents)
    return activations(xp, load(weights, xp, features.device), features, mask)[-1]
