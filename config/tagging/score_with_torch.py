from pathlib import Path
from typing import Any

import jet_network
import torch

import convoy


@convoy.producer({"pt": "float64", "score": "float32"}, from_dlpack=torch.from_dlpack, on_gpu=True)
def ScoreJetsWithTorch(jets: convoy.Table, constituents: convoy.Table, *, weights: Path) -> dict[str, Any]:
    """Example: scores each jet with a small network, on the GPU."""
    return {"pt": jets.pt, "score": jet_network.score(torch, jets, constituents, weights)}
