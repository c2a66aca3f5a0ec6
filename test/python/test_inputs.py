"""Awkward arrays as a job's input."""

import re
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from support import JETS, words

import convoy

TYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]


def through_a_job(array, **flags):
    return convoy.run({}, {"table": array}, keep="source.table", **flags).tables["source.table"]


def test_particles_from_memory_give_the_jets_of_their_file():
    first = convoy.run(JETS, keep=["source.particles", "jets"])
    second = convoy.run(JETS, {"particles": first.tables["source.particles"]}, events=first.events, keep=["jets"])
    assert second.tables["jets"].to_list() == first.tables["jets"].to_list()


@pytest.mark.parametrize("seed", range(5))
def test_columns_of_every_type_come_back_unchanged(seed):
    random = np.random.default_rng(seed)
    counts = random.integers(0, 3000 if seed == 0 else 5, 50)
    columns = {kind: random.integers(0, 2 if kind == "bool" else 100, counts.sum()).astype(kind) for kind in TYPES}
    given = ak.unflatten(ak.zip(columns), counts)
    kept = through_a_job(given, batch=int(random.integers(1, 20)), skip_events=seed)
    assert ak.array_equal(kept, given[seed:])


def test_an_array_may_be_laid_out_in_any_way():
    base = words(30)
    masked = ak.mask(base, np.ones(30, bool))
    for given in (base[5:], base[::-2], base[base.word % 2 == 0], base[:, 1:], masked, base[:0]):
        assert through_a_job(given).to_list() == given.to_list()
    assert through_a_job(ak.Array({"word": base.word})).to_list() == base.to_list()
    assert through_a_job({"word": base.word}).to_list() == base.to_list()
    assert through_a_job(ak.to_regular(ak.Array([[{"a": 1}, {"a": 2}]]))).to_list() == [[{"a": 1}, {"a": 2}]]


def test_flat_records_are_a_table_of_one_row():
    unaligned = np.array([(1, 2.5), (3, 4.5)], dtype=[("a", "i1"), ("b", "f8")])
    for given in (unaligned, {"a": [1, 3], "b": np.array([4.5, 0, 2.5])[::-2]}):
        assert through_a_job(given).to_list() == [{"a": 1, "b": 2.5}, {"a": 3, "b": 4.5}]


def test_a_list_of_fixed_length_in_a_row_is_an_array_column():
    rows = ak.Array({"x": np.arange(6).reshape(3, 2)})
    assert through_a_job(rows).x_1.to_list() == [1, 3, 5]
    assert through_a_job(ak.unflatten(rows, [2, 0, 1])).x_1.to_list() == [[1, 3], [], [5]]


@pytest.mark.parametrize("kind", TYPES)
def test_columns_that_lie_among_each_other_are_told_apart(kind):
    values = np.random.default_rng(1).integers(0, 2 if kind == "bool" else 100, (101, 3)).astype(kind)
    for batch in (15, 16, 37):
        kept = through_a_job(ak.Array({"x": values, "back": values[::-1, 0]}), batch=batch)
        assert [kept[f"x_{i}"].to_list() for i in range(3)] == values.T.tolist()
        assert kept.back.to_list() == values[::-1, 0].tolist()


def test_one_array_may_hold_all_tables():
    both = ak.Array([{"Jet": [{"pt": 1.0}, {"pt": 2.0}], "MET": {"pt": 9.0}}])
    config = {"modules": {"sum": {"type": "Define", "columns": {"pt": "sum(source.Jet.pt) + source.MET.pt"}}}}
    assert convoy.run(config, both, keep="sum").tables["sum"].pt.to_list() == [12]


def test_events_give_numbers_and_weights():
    events = {"number": [5, 2**60], "run": [1, 2], "luminosity_block": [3, 4], "weight": [0.5, -2]}
    histogram = {"type": "Histogram", "table": "source.table", "column": "x", "edges": [0, 1, 5]}
    result = convoy.run({"modules": {"h": histogram}}, {"table": {"x": [0, 3]}}, events=events, keep="source.table")
    assert result.events.to_list() == ak.Array(events).to_list()
    assert result.histograms["h"].values().tolist() == [0.5, -2]


@pytest.mark.parametrize(
    ("inputs", "events", "message"),
    [
        ({}, None, "inputs has no tables"),
        ({"t": [1, 2]}, None, "inputs['t'] has no named columns"),
        ({"t": object()}, None, "inputs['t'] is no array"),
        ({"t": {"a": [1]}, "u": {"a": [1, 2]}}, None, "t has 1, u has 2"),
        ({"t": {"a": [[1], []], "b": [[], [1]]}}, None, "column 'b' of inputs['t'] has other numbers of rows"),
        ({"t": {"a": [[1], [2]], "b": [1, 2]}}, None, "column 'b' of inputs['t'] has other numbers of rows"),
        ({"t": {"a": [1, None]}}, None, "column 'a' of inputs['t'] has missing values"),
        ({"t": [[{"a": 1}], None]}, None, "column 'a' of inputs['t'] has missing values"),
        ({"t": [[{"a": 1}, None]]}, None, "column 'a' of inputs['t'] has missing values"),
        ({"t": {"a": ["text"]}}, None, "must hold numbers"),
        ({"t": {"a": [1j]}}, None, "must hold numbers"),
        ({"t": {"a": [{"b": 1}]}}, None, "must hold numbers"),
        ({"t": {"a": [[[1], [1, 2]]]}}, None, "must hold numbers"),
        ({"t": {"x": np.zeros((1, 2)), "x_1": [0]}}, None, "two columns named 'x_1'"),
        ({"t": {"a": [1]}}, {"wieght": [1]}, "but not wieght"),
        ({"t": {"a": [1]}}, {"number": [1.5]}, "must have one int64 for each event"),
        ({"t": {"a": [1]}}, {"number": np.array([2**63], np.uint64)}, "must have one int64 for each event"),
        ({"t": {"a": [1]}}, {"run": [1, 2]}, "t has 1, events has 2"),
    ],
)
def test_what_is_no_table_is_refused(inputs, events, message):
    with pytest.raises(convoy.ConfigError, match=re.escape(message)):
        convoy.run({}, inputs, events=events)


@pytest.mark.parametrize(
    ("source", "total"),
    [
        ({}, 30),
        ({"weight_column": ""}, 2),
        ({"weight_column": "w"}, 7),
        ({"weight_column": "Gen_w"}, 11),
        ({"weight_column": "mc[1]"}, 600),
    ],
)
def test_arrays_have_the_weights_that_a_file_would_have(source, total):
    inputs = {
        "event": {"genWeight": [50.0, -20], "w": [3, 4]},
        "Gen": {"w": [5.0, 6]},
        "mc": {"value": ak.Array([[1.0, 200], [3, 400, 5]])},
    }
    histogram = {"type": "Histogram", "table": "source.Gen", "column": "w", "min": 0, "max": 9}
    config = {"source": {"type": "RootSource", **source}, "modules": {"h": histogram}}
    assert convoy.run(config, inputs).histograms["h"].values().sum() == total

    config["source"]["sum_w"] = 10 * total
    histogram["cross_section"] = 50
    assert convoy.run(config, inputs).histograms["h"].values().sum() == pytest.approx(5)


def test_a_list_that_is_named_as_a_weight_is_not_passed_over():
    with pytest.raises(convoy.ConfigError, match="genWeight is a list"):
        convoy.run({}, {"event": {"genWeight": ak.Array([[2.0], [3]])}})


def test_a_url_that_has_become_a_path_is_refused_without_its_secrets():
    with pytest.raises(convoy.ConfigError, match="give a URL as a str") as refusal:
        convoy.run({"source": {"type": "HepMCSource"}}, Path("http://me:SECRET@localhost/a?token=SECRET"))
    assert "SECRET" not in str(refusal.value)


def test_a_weight_that_the_arrays_lack_is_refused():
    with pytest.raises(convoy.ConfigError, match="weight_column is 'w'"):
        convoy.run({"source": {"weight_column": "w"}}, {"event": {"x": [1.0]}})
