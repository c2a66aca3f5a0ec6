"""The network in config/tagging."""

import json
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from support import CONFIG, command, python, rows_of

import convoy

EXAMPLE = CONFIG / "tagging"


def score_of(layers, jet, particles):
    """Works out one jet's score from its particles, with no batch, no padding and no ListConstituents."""
    px, py, pz, energy = (particles[name].to_numpy() for name in ("px", "py", "pz", "energy"))
    delta_phi = (np.arctan2(py, px) - jet.phi + np.pi) % (2 * np.pi) - np.pi
    # Rounding has made some momenta spacelike. As in FastJet, those count as massless.
    transverse_mass = np.sqrt(np.maximum(energy**2 - pz**2, px**2 + py**2))
    rapidity = np.sign(pz) * np.log((energy + abs(pz)) / transverse_mass)
    features = np.stack([np.hypot(px, py) / jet.pt, rapidity - jet.rapidity, delta_phi], axis=1)
    hardest = features[np.argsort(-features[:, 0])[:16]]
    total = np.maximum(hardest @ layers["w1"] + layers["b1"], 0).sum(axis=0)
    hidden = np.maximum(total @ layers["w2"] + layers["b2"], 0)
    return 1 / (1 + np.exp(-(hidden @ layers["w3"] + layers["b3"])))


@pytest.mark.parametrize(("config", "device"), [("numpy", "cpu"), ("numpy", "simulated"), ("torch", "cuda")])
def test_the_scores_are_the_networks_own_event_by_event(config, device):
    layers = {name: np.array(values) for name, values in json.loads((EXAMPLE / "weights.json").read_text()).items()}
    keep = ["visible", "jets", "jets.jet_indices", "scored"]
    tables = convoy.run(EXAMPLE / f"{config}.toml", keep=keep, device=device, max_events=30, batch=8).tables
    for particles, jets, indices, scored in zip(*tables.values(), strict=True):
        expected = [score_of(layers, jet, particles[indices.jet == row]) for row, jet in enumerate(jets)]
        assert scored.score.to_list() == pytest.approx(expected, abs=1e-5)
    scored = ak.flatten(tables["scored"])
    assert [float(row["pt"]) for row in rows_of("tagged_jets.csv")] == scored.pt[scored.score > 0.5].to_list()


def test_tables_of_two_clusterings_fail_the_event():
    with pytest.raises(convoy.Error, match="not of one clustering"):
        convoy.run(EXAMPLE / "constituents.toml", keep="constituents", set={"modules.constituents.particles": "source"})


def test_the_script_trains_a_network_that_is_better_than_chance():
    outcome = python(EXAMPLE / "train.py", "trained.json")
    assert float(outcome.stdout.split()[1]) > 0.65, outcome.stderr
    weights = f"modules.scored.weights={Path('trained.json').resolve()}"
    assert command("run", EXAMPLE / "numpy.toml", "--set", weights).returncode == 0
