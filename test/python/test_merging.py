"""Shards, and convoy.merge."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import command
from test_executors import expect_same

import convoy

CONFIG = {
    "source": {"type": "CsvSource", "files": "?.csv", "table": "Masses", "event_column": "event", "weight_column": "w"},
    "modules": {
        "h": {"type": "Histogram", "table": "source", "column": "mass", "edges": [0, 0.3, 1], "cross_section": 5},
        "map": {"type": "Histogram", "table": "source", "column": "mass", "min": 0, "max": 1, "y_column": "mass"}
        | {"y_edges": [0, 0.5, 2], "variations": {"up": "3 * event.weight"}},
    },
}


@pytest.fixture(autouse=True)
def inputs(in_own_folder):
    random = np.random.default_rng(1)
    for name, count in zip("abc", (5, 50, 20)):
        rows = "".join(f"{event},{random.random()},{random.normal(1, 1)}\n" for event in range(count))
        Path(f"{name}.csv").write_text("event,mass,w\n" + rows)


def shards(count, **keys):
    return [convoy.run(CONFIG, shard=f"{index}/{count}", **keys) for index in range(count)]


def test_shards_and_jobs_on_single_files_merge_to_the_whole_job_also_after_pickling():
    whole = convoy.run(CONFIG, keep="source")
    assert whole.histograms["h"].sum(flow=True).value == pytest.approx(5)
    for parts in shards(3, keep="source"), [convoy.run(CONFIG, f"{name}.csv", keep="source") for name in "abc"]:
        expect_same(convoy.merge(pickle.loads(pickle.dumps(parts))), whole)
    expect_same(convoy.merge([whole]), whole)


def test_shards_merge_in_any_order_and_in_stages_even_if_some_are_empty():
    first, *others = shards(5)
    merged = convoy.merge([convoy.merge(others[::-1], force=True), first])
    assert merged.warnings
    merged.warnings.clear()
    expect_same(merged, convoy.run(CONFIG))


def test_shards_may_run_on_an_executor_or_without_one():
    with ThreadPoolExecutor(1) as pool:
        parts = [convoy.run(CONFIG, shard="0/2", executor=pool), convoy.run(CONFIG, shard="1/2")]
    expect_same(convoy.merge(parts), convoy.run(CONFIG))


def test_chunks_of_arrays_are_told_apart_as_files_are():
    def run(values, source=(), **keys):
        modules = {"u": {"type": "Define", "columns": {"u": "uniform()"}}}
        return convoy.run({"source": dict(source), "modules": modules}, {"t": {"x": values}}, keep="u", **keys)

    chunks = [np.arange(3.0), np.arange(3.0, 6)]
    assert len(set(convoy.merge([run(chunk) for chunk in chunks]).tables["u"].u.tolist())) == 6
    assert run(chunks[0]).tables["u"].tolist() == run(chunks[0].copy()).tables["u"].tolist()
    assert len({run(chunk, unique_numbers=True).tables["u"].u[0] for chunk in chunks}) == 1
    with pytest.raises(convoy.Error, match="twice"):
        convoy.merge([run(chunks[0]), run(chunks[0], skip_events=2)])
    with pytest.raises(convoy.Error, match="different keys"):
        convoy.merge([run(chunk, {"sum_w": 60}) for chunk in chunks])
    halves = [run(chunks[0], {"sum_w": 60}, **keys) for keys in ({"max_events": 2}, {"skip_events": 2})]
    assert convoy.merge(halves).report["sample"]["sum_w"] == pytest.approx(60)


def test_results_that_do_not_belong_together_are_refused():
    a, b = (convoy.run(CONFIG, name) for name in ("a.csv", "b.csv"))
    other_bins = convoy.run(CONFIG, "b.csv", set={"modules.h.edges": [0, 1]})
    for results, message in [
        ([a, b, convoy.run(CONFIG, "a.csv")], "result 0 and result 2.* twice.* force=True"),
        (2 * [convoy.run({"source": {"type": "WordSource", "events": 1}})], "given twice"),
        (shards(3)[:2], "shard"),
        ([a, other_bins], "different"),
    ]:
        with pytest.raises(convoy.Error, match=message):
            convoy.merge(results)
    with pytest.raises(convoy.Error, match="histogram 'h': its bins"):
        convoy.merge([a, other_bins], force=True)
    with pytest.raises(convoy.Error, match="result 1 has other tables"):
        convoy.merge([a, convoy.run(CONFIG, "b.csv", keep="source")], force=True)
    with pytest.raises(TypeError, match="one or more results"):
        convoy.merge([])
    b.histograms["map.up"] *= 2
    with pytest.raises(convoy.Error, match="'map.up' of result 1 has been changed"):
        convoy.merge([a, b])


def test_a_job_that_the_command_began_says_that_it_has_no_histograms_to_return():
    Path(
        "job.toml"
    ).write_text("""source = { type = "CsvSource", files = ["?.csv"], table = "Masses", event_column = "event" }
[modules]
bad = { type = "Define", table = "source", columns = { y = "1 / (event.number - 30)" } }
h = { type = "Histogram", table = "bad", column = "y", min = -9, max = 9, file = "out/h.csv" }
""")
    assert command("run", "job.toml", "--resume").returncode == 1
    result = convoy.run("job.toml", resume=True, on_error="skip")
    assert result.report["events"]["read"] == 75 and Path("out/h.csv").exists()
    assert not result.histograms and any("only in their files" in warning for warning in result.warnings)
