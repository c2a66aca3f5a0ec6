"""Producers that extend their input, and results of another type than the declared one."""

import awkward as ak
import numpy as np
import pytest
from support import library_of

import convoy

JETS = ak.values_astype(
    ak.Array(
        [[{"pt": 10, "eta": 1, "mass": 3}, {"pt": 20, "eta": -1, "mass": 4}], [], [{"pt": 30, "eta": 0, "mass": 5}]]
    ),
    "float32",
)


def test_a_table_that_extends_another_has_its_columns_as_they_were(device):
    @convoy.producer({"mass": "float64", "pair": ("float32", 2)}, extends="jets", **library_of(device))
    def Tag(jets):
        pt = jets.pt
        if device == "cuda":
            pair, pt[:] = pt[:, None].repeat(1, 2).cumsum(1), -1
            return {"mass": 2 * jets.mass, "pair": pair}
        return {"mass": 2 * jets.mass, "pair": np.stack([pt, 2 * pt], axis=1)}

    modules = {
        "tagged": {"type": Tag, "jets": "source.jets"},
        "sums": {"type": "Define", "columns": {"x": "sum(tagged.pair_1 - tagged.pt)"}},
    }
    whole = convoy.run({"modules": modules}, {"jets": JETS}, keep=["tagged", "sums"], device=device, batch=2).tables
    assert whole["tagged"].fields == ["pt", "eta", "mass", "pair_0", "pair_1"]
    assert whole["tagged"][["pt", "eta"]].tolist() == JETS[["pt", "eta"]].tolist()
    assert whole["tagged"].mass.tolist() == [[6, 8], [], [10]]
    narrowed = convoy.run({"modules": modules}, {"jets": JETS}, keep=["sums"], device=device).tables
    assert narrowed["sums"].x.tolist() == whole["sums"].x.tolist() == [30, 0, 30]


def test_a_replaced_column_keeps_its_place():
    @convoy.producer({"x": "float32", "pt": "float32"}, extends="jets")
    def Scale(jets):
        return {"x": jets.eta, "pt": 2 * jets.pt}

    modules = {"scaled": {"type": Scale, "jets": "source.jets"}}
    scaled = convoy.run({"modules": modules}, {"jets": JETS}, keep="scaled").tables["scaled"]
    assert list(scaled[2, 0].tolist().items()) == [("pt", 60), ("eta", 0), ("mass", 5), ("x", 0)]


def test_extends_names_an_input():
    with pytest.raises(ValueError, match="extends must name a table that Tag takes"):

        @convoy.producer({"x": "bool"}, extends="muons")
        def Tag(jets): ...


@pytest.mark.parametrize(
    ("values", "declared", "is_exact"),
    [
        (np.array([1, -2, 3]), "int8", True),
        (np.array([1, 200, 3]), "int8", False),
        (np.array([1, -1, 3]), "uint64", False),
        (np.array([1, 2**53 + 1, 3]), "float64", False),
        (np.array([0.5, np.inf, np.nan]), "float32", True),
        (np.array([0, 1e300, 0]), "float32", False),
        (np.array([1.0, 2.0**63, 3.0]), "int64", False),
        (np.array([1.0, np.nan, 3.0]), "int32", False),
        (np.array([0.1, 2, 3], "float16"), "float64", True),
        (np.array([0, 1, 1]), "bool", True),
        (np.array([0, 1, 2]), "bool", False),
    ],
)
def test_a_result_is_converted_only_if_no_value_changes(values, declared, is_exact):
    @convoy.producer({"x": declared})
    def Fixed(jets):
        return values

    def run():
        config = {"modules": {"made": {"type": Fixed, "jets": "source.jets"}}}
        return ak.flatten(convoy.run(config, {"jets": JETS}, keep="made", batch=3).tables["made"].x).to_numpy()

    if is_exact:
        assert run().dtype == declared
        np.testing.assert_array_equal(run(), values)
    else:
        with pytest.raises(convoy.Error, match="Converting it may change its values"):
            run()
