from pathlib import Path
from typing import Any

import jet_network
import numpy

import convoy


@convoy.producer({"pt": "float64", "score": "float32"})
def ScoreJets(jets: convoy.Table, constituents: convoy.Table, *, weights: Path) -> dict[str, Any]:
    """Example: scores each jet with a small network, on the host."""
    return {"pt": jets.pt, "score": jet_network.score(numpy, jets, constituents, weights)}
