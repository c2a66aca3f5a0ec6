"""Python functions as batch producers."""

import ctypes
import functools
import pickle
import re
import sys
import time
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from support import JETS, TEST_MODULES, library_of, on_host, stepped, words

import convoy


def run(producer, given, keys=None, **flags):
    config = {"modules": {"made": {"type": producer, "words": "source.words"} | (keys or {})}}
    return convoy.run(config, {"words": given}, keep="made", **flags).tables["made"]


@pytest.mark.parametrize("on_gpu", [False, True])
def test_a_function_works_between_kernels_and_behind_a_filter(on_gpu, device):
    sizes = []

    @convoy.producer({"word": np.uint32}, **(library_of(device) if on_gpu else {}))
    def Same(words):
        sizes.append(len(words.offsets) - 1)
        assert getattr(words.word, "is_cuda", False) == (on_gpu and device == "cuda")
        return words["word"]

    given = words(400)
    modules = {
        "first": {"type": "MultiplyAdd", "words": "source.words"},
        "odd": {"type": "Select", "table": "first", "where": "word % 2 == 1"},
        "some": {"type": "Cut", "where": "count(odd) > 1"},
        "same": {"type": "Same", "words": "odd", "when": "some"},
        "last": {"type": "MultiplyAdd", "words": "same"},
    }
    result = convoy.run({"modules": modules}, {"words": given}, keep="last", plugins=Same, batch=50, device=device)
    odd = stepped(given.word)[stepped(given.word) % 2 == 1]
    assert result.tables["last"].word.to_list() == ak.mask(stepped(odd), ak.num(odd) > 1).to_list()
    assert len(sizes) == 8 and sum(sizes) == ak.sum(ak.num(odd) > 1)


def test_array_columns_cross_in_two_dimensions_with_any_strides(device):
    @convoy.producer(
        {"y": ("float32", 2), "last": "float32", "big": "bool"}, reads={"words": ["x"]}, **library_of(device)
    )
    def Split(words):
        assert words.columns == ["x"]
        doubled = 2 * words.x
        return {"y": doubled[:, ::2], "last": words.x[:, 2], "big": doubled[:, 0] > 30}

    x = np.arange(90, dtype=np.float32).reshape(30, 3)
    made = ak.flatten(
        run(Split, ak.unflatten(ak.Array({"unread": x[:, 0], "x": x}), [7, 0, 3, 20]), device=device, batch=3)
    )
    assert made.fields == ["y_0", "y_1", "last", "big"]
    expected = (2 * x[:, 0], 2 * x[:, 2], x[:, 2], x[:, 0] > 15)
    assert [made[name].to_list() for name in made.fields] == [column.tolist() for column in expected]


def test_a_function_may_make_a_row_for_each_event_or_rows_of_its_own(device):
    @convoy.producer({"size": "int64", "number": "int64", "weight": "float64"}, rows="event", **library_of(device))
    def Describe(words, events, stream):
        assert (stream is not None) == (device == "cuda")
        return {"size": words.offsets[1:] - words.offsets[:-1], "number": events.number, "weight": events.weight}

    @convoy.producer({"number": "int64"}, rows="any", **library_of(device))
    def OddOnes(words, events):
        odd = events.number % 2
        return {"number": events.number[odd == 1], "offsets": [0, *odd.cumsum(0).tolist()]}

    given = words(20)
    described = run(Describe, given, device=device, batch=6, events={"weight": np.arange(20) / 2})
    assert described.to_list() == [{"size": size, "number": i, "weight": i / 2} for i, size in enumerate(ak.num(given))]
    assert run(OddOnes, given, device=device, batch=5).number.to_list() == [[i] * (i % 2) for i in range(20)]


def test_tables_with_no_rows_at_all_cross_too(device):
    @convoy.producer({"word": "uint32"}, **library_of(device))
    def Same(words):
        return words.word

    assert run(Same, words(5, most=0), device=device).to_list() == [[]] * 5


@convoy.producer({"word": "uint32"})
def Unchanged(words):
    return words.word


def test_a_producer_may_be_an_object_or_a_partial_function_and_can_be_pickled():
    class Model:
        def __call__(self, words):
            return words.word

    def apply(words, model):
        return model(words)

    declare = convoy.producer({"word": "uint32"})
    for producer in (
        declare(Model()),
        declare(functools.partial(apply, model=Model())),
        pickle.loads(pickle.dumps(Unchanged)),
    ):
        assert run(producer, words(5)).to_list() == words(5).to_list()


def test_the_timeout_leaves_out_the_wait_for_other_batches_and_for_the_reader():
    @convoy.producer({"word": "uint32"})
    def Slow(words):
        time.sleep(0.2)
        return words.word

    assert len(run(Slow, words(12), batch=1, threads=12, timeout=1.5)) == 12
    parts = convoy.batches({}, {"words": words(20)}, keep="source", batch=1, timeout=1.5)
    next(parts)
    time.sleep(2)
    assert len(list(parts)) == 19


def test_the_config_sets_the_keyword_arguments():
    seen = {}

    @convoy.producer({"word": "uint32"})
    def Keys(words, *, file: Path, n: int, cuts: list[float] = (1, 2), name="x", on=False, limit: float | None = None):
        seen.update(file=file, n=n, cuts=cuts, name=name, on=on, limit=limit)
        return words.word

    Path("model").touch()
    run(Keys, words(1), {"file": "model", "n": 3})
    assert seen == {"file": Path("model"), "n": 3, "cuts": [1, 2], "name": "x", "on": False, "limit": None}
    run(Keys, words(1), {"file": "model", "n": 3, "cuts": [], "name": "é", "on": True, "limit": 2})
    assert seen == {"file": Path("model"), "n": 3, "cuts": [], "name": "é", "on": True, "limit": 2.0}
    with pytest.raises(convoy.ConfigError, match=r"(?s)3 mistakes.*missing.*made\.n: is required.*did you mean 'name'"):
        run(Keys, words(1), {"file": "missing", "nmae": 1})


def test_a_column_that_the_input_lacks_is_a_mistake_in_the_config():
    @convoy.producer({"word": "uint32"}, reads={"words": ["wrod"]})
    def Same(words):
        return words.wrod

    with pytest.raises(convoy.ConfigError, match="made.words: .*'wrod'.*did you mean 'word'"):
        run(Same, words(1))


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize("on_gpu", [False, True])
def test_an_array_that_is_kept_never_points_into_another_batch(on_gpu, debug, device):
    kept = []

    @convoy.producer({"word": "uint32"}, **(library_of(device) if on_gpu else {}))
    def Keep(words, events):
        kept.append((events.number, words.offsets, words.word[1:], words))
        return words.word

    given = words(120)
    modules = {
        "first": {"type": "MultiplyAdd", "words": "source.words"},
        "keep": {"type": Keep, "words": "first"},
        "second": {"type": "MultiplyAdd", "words": "keep"},
        "third": {"type": "MultiplyAdd", "words": "second"},
    }
    convoy.run({"modules": modules}, {"words": given}, keep="third", batch=2, debug=debug, device=device)
    assert len(kept) == (120 if debug else 60)
    for numbers, offsets, rest, table in kept:
        expected = stepped(given.word[on_host(numbers)])
        assert np.diff(on_host(offsets)).tolist() == ak.num(expected).to_list()
        assert on_host(table.word).tolist() == ak.flatten(expected).to_list()
        assert on_host(rest).tolist() == ak.flatten(expected).to_list()[1:]


def test_columns_are_not_copied_and_their_memory_is_reused_unless_it_is_kept(device):
    def address(array):
        return array.data_ptr() if device == "cuda" else array.ctypes.data

    addresses = []

    @convoy.producer({"word": "uint32"}, **library_of(device))
    def Both(words, again):
        addresses.append((address(words.word), address(again.word)))
        return words.word

    run(Both, words(4000, most=1)[:, :1], {"again": "source.words"}, batch=20, threads=2, device=device)
    assert all(first == second for first, second in addresses)
    assert len(set(addresses)) < len(addresses) * 3 / 4


def test_a_column_on_the_host_cannot_be_written_to():
    @convoy.producer({"word": "uint32"})
    def Overwrite(words):
        words.word[:] = 0

    with pytest.raises(convoy.Error, match="read-only"):
        run(Overwrite, words(3))


def test_a_function_has_one_batch_at_a_time_and_the_batches_grow():
    running, sizes = [], []

    @convoy.producer({"word": "uint32"})
    def Costly(words):
        running.append(None)
        time.sleep(0.005)
        assert len(running) == 1
        sizes.append(len(words.offsets) - 1)
        running.pop()
        return words.word

    run(Costly, words(50_000), threads=4)
    assert max(sizes) >= 1024


def test_an_exception_gives_its_traceback_and_the_events(device):
    @convoy.producer({"word": "uint32"}, **library_of(device))
    def Picky(words, events):
        if 12 in events.number:
            return {}["the cause"]
        return words.word

    with pytest.raises(convoy.Error) as raised:
        run(Picky, words(30), batch=10, device=device)
    lines = str(raised.value).splitlines()
    assert lines[0].startswith("module 'made' (Picky) failed on the events at positions 10 to 19 of the input")
    assert "test_producers.py" in lines[1] and 'return {}["the cause"]' in lines[2]
    assert lines[-1] == "KeyError: 'the cause'"
    with pytest.raises(convoy.Error, match="failed on event 12: Traceback"):
        run(Picky, words(30), debug=True, device=device)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda n: np.zeros(n + 1, "f4"), "the result 'x' is of shape [5], and must be [4]"),
        (lambda n: np.zeros((n, 1), "f4"), "the result 'x' is of shape [4, 1], and must be [4]"),
        (lambda n: np.zeros((), "f4"), "the result 'x' is of shape [], and must be [4]"),
        (lambda n: np.full(n, 0.1), "the result 'x' is of type float64, and must be float32"),
        (lambda n: np.full(n, 2**24 + 1), "is of type int64"),
        (lambda n: np.zeros(n, "c8"), "is of type"),
        (lambda n: np.zeros(n, ">f4"), "DLPack cannot read"),
        (lambda n: [0.0] * n, "the result 'x' is a list that DLPack cannot read"),
        (lambda n: np.ma.log(np.zeros(n, "f4")), "the result 'x' has masked values"),
        (lambda n: None, "NoneType"),
        (lambda n: {"y": np.zeros(n, "f4")}, "has returned a dict of ['y'], and must return a dict of ['x']"),
        (lambda n: sys.exit(3), "SystemExit: 3"),
    ],
)
def test_a_wrong_result_is_refused(result, message):
    @convoy.producer({"x": "float32"})
    def Wrong(words):
        return result(len(words))

    with pytest.raises(convoy.Error, match=re.escape(message)):
        run(Wrong, ak.Array([[{"word": 1}] * 4]))


@pytest.mark.parametrize(
    "offsets", [[], [0], [1, 2, 2], [0, 3, 2], [0, 1, 3], [0, -1, -1], [0.0, 1, 2], [0, 1, 2**70], None]
)
def test_wrong_offsets_are_refused(offsets):
    @convoy.producer({"x": "float64"}, rows="any")
    def Wrong(words):
        return {"x": np.zeros(2), "offsets": offsets}

    with pytest.raises(convoy.Error, match="offsets|shape"):
        run(Wrong, words(2))


@pytest.mark.parametrize(
    ("arguments", "function", "message"),
    [
        ({"columns": {}}, lambda words: 0, "declares the columns that it makes"),
        ({"columns": {"x": float}}, lambda words: 0, "the types are bool, int8"),
        ({"columns": {"x": ("int8", 0)}}, lambda words: 0, "1 to 4096 elements"),
        ({"columns": {"a b": "int8"}}, lambda words: 0, "cannot name a column"),
        ({"reads": {"jets": ["pt"]}}, lambda words: 0, "reads names 'jets'"),
        ({"reads": {"words": []}}, lambda words: 0, "reads names no column"),
        ({"rows": "jets"}, lambda words: 0, "rows must be 'event', 'any' or a table"),
        ({"on_gpu": True}, lambda words: 0, "on_gpu needs from_dlpack"),
        ({}, lambda words, cut=1: 0, "'cut=1' is neither"),
        ({}, lambda words, *, cut: 0, "annotate 'cut' as bool, int"),
    ],
)
def test_a_wrong_declaration_is_refused_at_once(arguments, function, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        convoy.producer(**{"columns": {"x": "int8"}} | arguments)(function)


def test_onnx_runtime_scores_jets():
    onnxruntime = pytest.importorskip("onnxruntime")
    import onnx.parser

    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> g (double[N] x, double[N] y) => (double[N] z) { z = Div(x, y) }'
    )
    session = onnxruntime.InferenceSession(model.SerializeToString())

    @convoy.producer({"score": "float64"})
    def Score(jets):
        return session.run(None, {"x": jets.mass, "y": jets.pt})[0]

    tables = convoy.run(JETS, keep=["jets", "score"], set={"modules.score": {"type": Score, "jets": "jets"}}).tables
    assert tables["score"].score.to_list() == (tables["jets"].mass / tables["jets"].pt).to_list()


def test_a_function_that_writes_to_its_input_changes_nothing_for_others(device):
    @convoy.producer({"word": "int64"}, **library_of(device))
    def Overwrite(words):
        if device == "cuda":
            words.word.fill_(7)
        else:
            ctypes.memset(words.word.ctypes.data, 7, words.word.nbytes)
        return words.word

    given = ak.values_astype(words(50), np.int64)
    modules = {label: {"type": Overwrite, "words": "source.words"} for label in "ab"}
    modules["sums"] = {"type": "SumColumns", "table": "source.words"}
    modules["last"] = {"type": Overwrite, "words": "a"}
    keys = dict(plugins=TEST_MODULES, device=device, keep=["source.words", "sums", "b", "last"])
    for batch in 1, 7:
        tables = convoy.run({"modules": modules}, {"words": given}, batch=batch, **keys).tables
        assert tables["source.words"].word.to_list() == tables["sums"].value.to_list() == given.word.to_list()


def test_a_result_in_managed_memory_is_ordered_as_any_other_on_a_gpu():
    class Managed:
        def __dlpack_device__(self):
            return 13, 0

        def __dlpack__(self, stream):
            return f"ordered before {stream}"

    assert convoy._producer._ordered_before(5, Managed()) == "ordered before 5"


def test_a_bool_is_true_whatever_its_byte(device):
    @convoy.producer({"b": "bool"}, **library_of(device))
    def AsBool(t):
        return t.byte.view(t.b.dtype)

    values = np.array([0, 1, 2, 255] * 25, "uint8")
    table = ak.unflatten(ak.zip({"b": values.view(bool), "byte": values}), [100])
    modules = {
        "made": {"type": AsBool, "t": "source.t"},
        "kept": {"type": "Select", "table": "made", "where": "b"},
        "n": {"type": "Define", "columns": {"fed": "count(source.t.b)", "made": "count(kept)"}},
    }
    result = convoy.run({"modules": modules}, {"t": table}, keep="n", device=device)
    assert result.tables["n"].to_list() == [{"fed": 75, "made": 75}]


def test_a_column_named_offsets_is_neither_hidden_nor_taken_for_them():
    table = ak.Array([[{"offsets": 5}], [{"offsets": 7}]])
    batch = next(convoy.batches({}, {"t": table}, keep="source.t", from_dlpack=np.from_dlpack)).tables["source.t"]
    assert (batch["offsets"].tolist(), batch.offsets_.tolist()) == ([5, 7], [0, 1, 2])
    with pytest.raises(convoy.Error, match="offsets_"):
        _ = batch.offsets


def test_the_limit_on_an_events_rows_holds_for_arrays():
    rows = 10_000_001
    with pytest.raises(convoy.ConfigError, match=f"position 1 has {rows} rows"):
        convoy.run({}, {"t": ak.unflatten(ak.zip({"x": np.zeros(rows, "int8")}), [0, rows])}, keep="source.t")
