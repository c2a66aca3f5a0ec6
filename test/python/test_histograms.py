from pathlib import Path

import hist
import matplotlib
import numpy as np
import pytest
from support import JETS

import convoy

matplotlib.use("Agg")


def test_weights_variations_and_two_dimensions_are_as_hist_fills_them():
    random = np.random.default_rng(1)
    x, y, weight = random.normal(size=(3, 500))
    keys = {"type": "Histogram", "table": "source.t", "column": "x", "min": -1, "max": 1, "bins": 5}
    keys |= {"y_column": "y", "y_edges": [-1, 0, 2], "variations": {"up": "2 * event.weight"}}
    result = convoy.run({"modules": {"h": keys}}, {"t": {"x": x, "y": y}}, events={"weight": weight})

    assert list(Path().iterdir()) == []
    for name, factor in (("h", 1), ("h.up", 2)):
        expected = hist.Hist.new.Reg(5, -1, 1).Var([-1, 0, 2]).Weight().fill(x, y, weight=factor * weight)
        made = result.histograms[name]
        assert [list(axis.edges) for axis in made.axes] == [list(axis.edges) for axis in expected.axes]
        assert made.values(flow=True) == pytest.approx(expected.values(flow=True))
        assert made.variances(flow=True) == pytest.approx(expected.variances(flow=True))


def test_a_histogram_is_scaled_as_its_file_is():
    plain = convoy.run(JETS).histograms["spectrum"]
    scaled = convoy.run(JETS, set={"modules.spectrum.per_bin_width": True}).histograms["spectrum"]
    assert scaled.values() == pytest.approx(plain.values() / 10)


@pytest.mark.parametrize("label", ["Jet p_{T} [GeV]", r"$5 and $\oops ^{a b%#$} _{\x} _{{} m^{2}"])
def test_hist_and_mplhep_plot_it_under_any_label(label):
    import matplotlib.pyplot as plt
    import mplhep

    spectrum = convoy.run(JETS, set={"modules.spectrum.x_label": label}).histograms["spectrum"]
    for plot in (spectrum.plot, lambda: mplhep.histplot(spectrum)):
        plt.figure()
        assert plot()[0].stairs.get_data().values.tolist() == spectrum.values().tolist()
        assert plt.gca().get_xlabel() == spectrum.axes[0].label
        plt.savefig("plot.png")
        plt.close()
