"""The code that runs is the code that the user wrote."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from support import python, rows_of

import convoy

ONES = {"t": {"x": np.ones(1)}}


def write_plugin(folder, name, body):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"{name}.py").write_text(
        f'import convoy, importlib\n@convoy.producer({{"y": "float64"}})\ndef {name}(t):\n    {body}\n'
    )
    return f"{folder}/{name}.py"


@pytest.mark.parametrize("body", ["import model; return t.x * model.K", "from parts.inner import K; return t.x * K"])
def test_each_plugin_of_a_job_imports_its_own_neighbour_whenever_it_does(body):
    plugins = [write_plugin(f"p{k}", f"Net{k}", body) for k in (1, 2)]
    for k in 1, 2:
        Path(f"p{k}/parts").mkdir()
        Path(f"p{k}/parts/inner.py").write_text("from .deep import K")
        Path(f"p{k}/parts/deep.py").write_text("from model import K")
        Path(f"p{k}/model.py").write_text(f"K = {k}")
    modules = {f"n{k}": {"type": f"Net{k}", "t": "source.t"} for k in (1, 2)}
    inputs = {"t": {"x": np.ones(200)}}
    tables = convoy.run({"modules": modules}, inputs, plugins=plugins, keep=list(modules), batch=1, threads=4).tables
    assert [set(tables[name].y.to_list()) for name in modules] == [{1}, {2}]


@pytest.mark.parametrize("body", ["import model", "model = importlib.import_module('model')"])
def test_a_neighbour_is_never_taken_from_cached_bytecode(body, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    plugin = write_plugin("p", "Net", f"{body}; return t.x * model.K")
    for k in 1, 2:
        Path("p/model.py").write_text(f"K = {k}")
        os.utime("p/model.py", (0, 0))
        assert (
            python("-c", "import py_compile; py_compile.compile('p/model.py') if 1 == " + f"{k} else 0").returncode == 0
        )
        result = convoy.run({"modules": {"n": {"type": "Net", "t": "source.t"}}}, ONES, plugins=plugin, keep="n")
        assert result.tables["n"].y[0] == k


def test_the_programs_own_module_of_the_same_name_is_neither_taken_nor_replaced(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", os)
    plugin = write_plugin("p", "Net", "import mine; return t.x * mine.K")
    Path("p/mine.py").write_text("K = 3")
    result = convoy.run({"modules": {"n": {"type": "Net", "t": "source.t"}}}, ONES, plugins=plugin, keep="n")
    assert result.tables["n"].y[0] == 3
    assert sys.modules["mine"] is os


RESUMED = """
import functools, os, numpy as np, convoy
{definitions}

@convoy.producer({{"y": "int64"}}, rows="event")
def Make(events):
    assert "FAIL" not in os.environ or events.number[0] < 2
    {body}
    return events.number * 0 + k

if __name__ == "__main__":
    modules = {{"m": {{"type": Make}}, "out": {{"type": "CsvWriter", "table": "m", "file": "out.csv"}}}}
    result = convoy.run({{"source": {{"type": "WordSource", "events": 3}}, "modules": modules}}, resume=True, piece_events=1)
"""


@pytest.mark.parametrize(
    ("definitions", "body"),
    [
        ("", "k = K"),
        ("def helper(n=K): return n", "k = helper()"),
        ("@functools.cache\ndef helper(): return K", "k = helper()"),
        ("weights = {'a': np.full(2000, K), 'b': {'x', 'y', 'z'}}", "k = weights['a'][0]"),
        ("class Model:\n    def __init__(self, k): self.k = k\nmodel = Model(K)", "k = model.k"),
        ("def helper(): return helper.k\nhelper.k = K", "k = helper()"),
        ("factors = {'k': K}.values()", "k = sum(factors)"),
        ("from random import gauss\nfrom numpy.random import normal", "k = K + int(gauss(0, 0) + normal(0, 0))"),
        ("import multiprocessing\nqueue = multiprocessing.Queue()", "k = K + queue.qsize()"),
        ("factor = K", "k = eval('factor') + globals()['factor'] * 0"),
        ("helper = np.frompyfunc(lambda n: K, 1, 1)", "k = helper(0)"),
        ("helper = functools.singledispatch(lambda n: 0)\nhelper.register(int, lambda n: K)", "k = helper(0)"),
        (
            "class Scaled:\n    def __init__(self, k): self.k, self.__wrapped__ = k, abs\n"
            "    def __call__(self): return self.k\nhelper = Scaled(K)",
            "k = helper()",
        ),
        (
            "import awkward as ak\nclass Point(ak.Record):\n    def k(self): return K\nak.behavior['Point'] = Point",
            "k = ak.Record({'x': 0}, with_name='Point').k()",
        ),
        ("import helper", "k = helper.k()"),
        ("", "import helper; k = helper.k()"),
    ],
)
def test_a_job_resumes_only_with_the_same_function(definitions, body, monkeypatch):
    def attempt(k):
        Path("helper.py").write_text(f"def k(): return {k}")
        text = RESUMED.format(definitions=definitions.replace("K", str(k)), body=body.replace("K", str(k)))
        Path("job.py").write_text("import logging; logging.basicConfig(level=logging.INFO)" + text)
        return python("-B", "job.py").stderr

    monkeypatch.setenv("FAIL", "1")
    assert "AssertionError" in attempt(1)
    assert "2 events are done" in attempt(1)
    monkeypatch.delenv("FAIL")
    assert "run again" in attempt(2)
    assert [row["y"] for row in rows_of("out.csv")] == ["2", "2", "2"]
