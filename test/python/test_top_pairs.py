"""config/top_pairs, against the same analysis in Awkward."""

import os
import re
import runpy
import signal
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from support import BUILD, CONFIG, dask_cluster, python

if not (BUILD / "lib/convoy/optional/root.so").exists():
    pytest.skip("the ROOT plugin is not built", allow_module_level=True)
pytest.importorskip("uproot")
distributed = pytest.importorskip("distributed")

from top_pairs_in_awkward import histograms_of  # noqa: E402

EXAMPLE = CONFIG / "top_pairs"
SAMPLES = ["w_jets", "single_top", "top_pairs", "data"]
run = runpy.run_path(str(EXAMPLE / "analysis.py"))["run"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("samples")
    outcome = python(EXAMPLE / "make_toys.py", made, 20_000)
    assert outcome.returncode == 0, outcome.stderr
    return made


def expect_as_in_awkward(folder, sample, **options):
    result = run(folder, sample, keep=() if sample == "data" else "smeared_all", **options)
    smearing = None
    if sample != "data":
        smearing = ak.flatten(result.tables["smeared_all"].scale).to_numpy()
        assert np.mean(smearing) == pytest.approx(1, abs=1e-3) and np.std(smearing) == pytest.approx(0.05, abs=1e-3)
    expected = histograms_of(folder, sample, smearing)
    assert result.histograms.keys() == expected.keys()
    for name, made in expected.items():
        assert made.sum().value > 10
        for part in "value", "variance":
            np.testing.assert_allclose(result.histograms[name].view(True)[part], made.view(True)[part], 1e-9, 1e-9)
    return result


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_histograms_are_those_of_awkward(folder, sample):
    expect_as_in_awkward(folder, sample)


class KillsAWorker(distributed.WorkerPlugin):
    """One worker dies as it finishes its third piece, before anyone has the result."""

    def __init__(self, mark):
        self.mark, self.finished = mark, 0

    def transition(self, key, start, finish, **_):
        self.finished += start == "executing" and str(key).startswith("run_piece")
        if self.finished == 3 and not self.mark.exists():
            self.mark.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)


def test_they_are_the_same_on_a_dask_cluster_that_loses_a_worker(folder, tmp_path):
    with dask_cluster() as client:
        client.register_plugin(KillsAWorker(tmp_path / "killed"))
        spread = expect_as_in_awkward(folder, "top_pairs", executor=client)
        assert (tmp_path / "killed").exists()
        expect_as_in_awkward(folder, "data", executor=client)
    assert ak.array_equal(
        spread.tables["smeared_all"], run(folder, "top_pairs", keep="smeared_all").tables["smeared_all"]
    )


def test_the_manual_quotes_the_example():
    page = (CONFIG.resolve().parent / "docs/top-pairs.md").read_text()
    lines = [line.strip() for block in re.findall(r"(?s)```python\n(.*?)```", page) for line in block.splitlines()]
    assert lines and set(lines) <= {line.strip() for line in (EXAMPLE / "analysis.py").read_text().splitlines()}


def test_the_script_finds_the_rate_that_the_data_were_made_with_and_draws_them(folder):
    outcome = python(EXAMPLE / "measure.py", folder)
    assert outcome.returncode == 0 and not outcome.stderr, outcome.stderr
    assert float(outcome.stdout.split()[6]) == pytest.approx(1, abs=0.05)
    assert "Trijet mass [GeV]" in Path("trijet_mass.svg").read_text()
