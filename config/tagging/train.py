"""Trains the demonstration network on Convoy's own generated samples: python train.py [weights.json]"""

import json
import sys
from pathlib import Path
from typing import Any

import jet_network
import numpy as np

import convoy

HERE = Path(__file__).parent
WIDTH, STEPS, RATE, DECAY = 8, 300, 0.01, 0.01


def read(sample: str, label: float) -> list[tuple[Any, ...]]:
    """Gives for each batch the network's inputs, the labels, and which jets are held out for the test."""
    parts = []
    file = HERE.parent / "data" / sample
    for batch in convoy.batches(
        HERE / "constituents.toml", file, keep=["jets", "constituents"], from_dlpack=np.from_dlpack
    ):
        jets = batch.tables["jets"]
        held_out = np.repeat(batch.events.number % 3 == 0, np.diff(jets.offsets))
        inputs = jet_network.inputs_of(np, jets, batch.tables["constituents"])
        parts.append((*inputs, np.full(len(jets), label), held_out))
    return parts


def gradients(layers: dict[str, Any], features: Any, mask: Any, labels: Any) -> dict[str, Any]:
    """These are of the cross-entropy, with both classes weighted to the same total."""
    each, hidden, scores = jet_network.activations(np, layers, features, mask)
    at_output = (scores - labels) / np.where(labels, labels.sum(), (1 - labels).sum())
    at_hidden = np.outer(at_output, layers["w3"]) * (hidden > 0)
    at_each = (at_hidden @ layers["w2"].T)[:, None, :] * (each > 0)
    return {
        "w1": np.tensordot(features, at_each, axes=([0, 1], [0, 1])),
        "b1": at_each.sum(axis=(0, 1)),
        "w2": each.sum(axis=1).T @ at_hidden,
        "b2": at_hidden.sum(axis=0),
        "w3": hidden.T @ at_output,
        "b3": at_output.sum(),
    }


def train(features: Any, mask: Any, labels: Any) -> dict[str, Any]:
    """Runs RMSProp from a seeded start."""
    random = np.random.default_rng(1)
    shapes = {"w1": (features.shape[-1], WIDTH), "b1": WIDTH, "w2": (WIDTH, WIDTH), "b2": WIDTH, "w3": WIDTH, "b3": ()}
    layers = {name: random.normal(0, 0.3, shape) for name, shape in shapes.items()}
    squares: dict[str, Any] = {}
    for _ in range(STEPS):
        for name, gradient in gradients(layers, features, mask, labels).items():
            squares[name] = 0.9 * squares.get(name, gradient**2) + 0.1 * gradient**2
            layers[name] = layers[name] - RATE * (gradient / np.sqrt(squares[name] + 1e-12) + DECAY * layers[name])
    return layers


def main() -> None:
    parts = read("ttbar_100.hepmc3.gz", 1) + read("minbias_200.hepmc3.gz", 0)
    features, mask, labels, held_out = (np.concatenate(arrays) for arrays in zip(*parts))
    layers = train(features[~held_out], mask[~held_out], labels[~held_out])

    scores = jet_network.activations(np, layers, features[held_out], mask[held_out])[-1]
    top, soft = scores[labels[held_out] == 1], scores[labels[held_out] == 0]
    print(f"AUC {np.mean(top[:, None] > soft):.2f} on {len(top)} and {len(soft)} jets that were held out")
    output = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE / "weights.json"
    output.write_text(json.dumps({name: np.round(values, 4).tolist() for name, values in layers.items()}) + "\n")


if __name__ == "__main__":
    main()
