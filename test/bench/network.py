#!/usr/bin/env python3
"""network.py [--json FILE] times a PyTorch network as a producer. It needs a GPU, and the Python package."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import torch

import convoy

EVENTS, ROWS, FEATURES, SCORES = 8_000_000, 20, 16, 4
DISTINCT = 8192  # The events repeat after this many, which is also the batch of torch_alone.
CHECK_EVERY = 997

torch.manual_seed(1)
Linear, ReLU = torch.nn.Linear, torch.nn.ReLU
NETWORK = torch.nn.Sequential(Linear(FEATURES, 128), ReLU(), Linear(128, 128), ReLU(), Linear(128, SCORES))
NETWORK = NETWORK.cuda().requires_grad_(False)
POOL = torch.randn(DISTINCT, ROWS, FEATURES).pin_memory()
EACH_EVENT = list(POOL[:4000])
EXPECTED = NETWORK(POOL.cuda()).cpu().numpy()


@convoy.producer({"scores": ("float32", SCORES)}, reads={"rows": ["x"]}, from_dlpack=torch.from_dlpack, on_gpu=True)
def Network(rows: convoy.Table) -> Any:
    return NETWORK(rows.x)


def check(scores: Any, events: Any) -> None:
    assert abs(scores - EXPECTED[events % DISTINCT]).max() < 1e-4, "the scores are not the network's"


def through_convoy(rows: ak.Array, **flags: Any) -> int:
    config = {"modules": {"network": {"type": Network, "rows": "source.rows"}}}
    done = 0
    for batch in convoy.batches(config, {"rows": rows}, keep="network", from_dlpack=np.from_dlpack, **flags):
        table = batch.tables["network"]
        scores = [table[name].reshape(-1, ROWS)[::CHECK_EVERY] for name in table.columns]
        check(np.stack(scores, axis=-1), done + np.arange(0, len(batch.events), CHECK_EVERY))
        done += len(batch.events)
    assert done == len(rows)
    return done


def torch_per_event() -> int:
    with torch.inference_mode():
        scores = [NETWORK(event.cuda(non_blocking=True)).cpu() for event in EACH_EVENT]
    check(torch.stack(scores).numpy(), np.arange(len(scores)))
    return len(scores)


def torch_alone(resident: Any, batches: int = 1000) -> int:
    for _ in range(batches):
        scores = NETWORK(resident)
    check(scores.cpu().numpy(), np.arange(DISTINCT))
    return batches * DISTINCT


def rate(work: Callable[[], int]) -> float:
    """Gives events a second, as the median of three runs after a warm-up."""

    def once() -> float:
        start = time.perf_counter()
        return work() / (time.perf_counter() - start)

    return statistics.median([once() for _ in range(4)][1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="Write the rates to this file")
    output = parser.parse_args().json

    features = np.resize(POOL.numpy(), (EVENTS * ROWS, FEATURES))
    rows = ak.unflatten(ak.Array({"x": features}), np.full(EVENTS, ROWS))
    resident = POOL.cuda()
    rates = {
        "convoy": rate(lambda: through_convoy(rows, device="cuda", progress=False)),
        "torch_per_event": rate(torch_per_event),
        "torch_alone": rate(lambda: torch_alone(resident)),
    }
    for name, events in rates.items():
        print(f"{name:16}{events:14,.0f} events a second; Convoy does {rates['convoy'] / events:.3g} times that")
    if output:
        output.write_text(json.dumps({"network": rates}) + "\n")


if __name__ == "__main__":
    main()
