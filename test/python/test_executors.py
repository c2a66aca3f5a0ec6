"""Jobs whose pieces an executor runs."""

import gzip
import multiprocessing
import os
import random
import re
import signal
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from support import BUILD, CONFIG, JETS, dask_cluster, python, rows_of, words

import convoy

WORDS = {"type": "WordSource", "events": 1000, "words": 4}
MASSES = {"type": "CsvSource", "files": "?.csv", "table": "Masses"}


@pytest.fixture(scope="module")
def client():
    pytest.importorskip("distributed")
    with dask_cluster(threads=3) as made:
        yield made


@pytest.fixture(params=["threads", "fork", "spawn", "dask"])
def executor(request):
    if request.param == "dask":
        yield request.getfixturevalue("client")
    elif request.param == "threads":
        with ThreadPoolExecutor(2) as made:
            yield made
    else:
        with ProcessPoolExecutor(2, multiprocessing.get_context(request.param)) as made:
            yield made


class Elsewhere(ThreadPoolExecutor):
    """Its one worker does not see a folder."""

    def __init__(self, folder):
        super().__init__(1)
        self.folder = Path(folder).resolve()

    def submit(self, function, *arguments):
        def blind():
            hidden = self.folder.rename(self.folder.with_name("hidden"))
            try:
                return function(*arguments)
            finally:
                hidden.rename(self.folder)

        self.sent = b"".join(argument for argument in arguments if isinstance(argument, bytes))
        return super().submit(blind)


class Shuffled(Executor):
    """Waits until all pieces are submitted, and runs them in a random order."""

    def __init__(self):
        self.calls, self.timer = [], None

    def submit(self, function, *arguments):
        self.calls.append((Future(), function, arguments))
        if self.timer is not None:
            self.timer.cancel()
        self.timer = threading.Timer(0.2, self.run_all)
        self.timer.start()
        return self.calls[-1][0]

    def run_all(self):
        calls, self.calls = self.calls[::-1], []
        if len(calls) > 3:
            random.Random(1).shuffle(calls)
        for future, function, arguments in calls:
            try:
                future.set_result(function(*arguments))
            except convoy.Error as error:
                future.set_exception(error)


def expect_same(spread, whole):
    assert spread.tables.keys() == whole.tables.keys() and spread.histograms.keys() == whole.histograms.keys()
    for name, table in whole.tables.items():
        assert spread.tables[name].type == table.type and spread.tables[name].tolist() == table.tolist()
        assert spread.events.tolist() == whole.events.tolist()
    for name, made in whole.histograms.items():
        assert spread.histograms[name].axes == made.axes and spread.histograms[name].label == made.label
        np.testing.assert_allclose(spread.histograms[name].values(True), made.values(True), 1e-12)
    assert spread.report["events"] == whole.report["events"]
    assert spread.report["sample"] == pytest.approx(whole.report["sample"])
    assert spread.warnings == whole.warnings


def test_the_result_and_the_files_are_those_of_one_job(executor):
    modules = {
        "many": {"type": "Cut", "where": "count(source.particles) > 500"},
        "hard": {"type": "Select", "when": "many", "table": "source.particles", "where": "energy * uniform() > 50"},
        "h": {"type": "Histogram", "table": "hard", "column": "px", "min": -9, "max": 9, "cross_section": 3},
        "csv": {"type": "CsvWriter", "table": "hard", "file": "hard.csv"},
        "unused": {"type": "Select", "table": "hard"},
    }
    modules["h"] |= {"title": 'A "title"\nof two lines', "variations": {"up": "2 * event.weight"}}
    source = {"type": "HepMCSource", "files": [CONFIG / "data/ttbar_100.hepmc3.gz"]}
    convoy.run(
        {"source": source, "modules": {"o": {"type": "Hdf5Writer", "tables": "source.particles", "file": "in.h5"}}}
    )
    keys = {"config": {"source": {"type": "Hdf5Source", "files": "in.h5"}, "modules": modules}, "keep": "hard"}
    whole = convoy.run(**keys, output_dir="whole")
    spread = convoy.run(**keys, output_dir="spread", report="report.json", executor=executor)
    expect_same(spread, whole)
    assert spread.report["ranks"] in ([1] if isinstance(executor, ThreadPoolExecutor) else [1, 2])
    assert whole.warnings and None in whole.tables["hard"].tolist()
    assert rows_of("spread/hard.csv") == rows_of("whole/hard.csv")
    assert sorted(os.listdir("spread")) == ["hard.csv", "report.json"]


def test_a_job_with_kernels_runs_in_each_workers_device(device):
    keys = {"config": JETS, "keep": "jets", "device": device, "max_events": 20, "set": ["modules.spectrum.title=2024"]}
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        spread = convoy.run(**keys, executor=pool)
    expect_same(spread, whole := convoy.run(**keys))
    assert spread.report["device"] == whole.report["device"]
    assert spread.report["threads"] == max(whole.report["threads"] // 2, 1)


@pytest.mark.parametrize("kind", ["Word", "Csv", "CsvOfOneEvent", "HepMC", "Hdf5", "Parquet", "Root"])
def test_a_worker_may_get_its_pieces_in_any_order_and_draws_the_same_numbers_for_repeated_events(kind):
    if kind in ("Parquet", "Root") and not (BUILD / f"lib/convoy/optional/{kind.lower()}.so").exists():
        pytest.skip("its plugin is not built")
    for place, name in enumerate("abcde"):
        events = [7] * 9 if kind == "CsvOfOneEvent" else [row % 4 for row in range(9)]
        Path(f"{name}.csv").write_text("event,mass\n" + "".join(f"{event},{place}\n" for event in events))
    source = MASSES | {"event_column": "event", "event_per": "row"}
    if kind == "Word":
        source = WORDS | {"events": 40}
    elif kind == "CsvOfOneEvent":
        source = MASSES | {"event_per": "file"}
    elif kind == "HepMC":
        text = gzip.decompress((CONFIG / "data/minbias_200.hepmc3.gz").read_bytes()).decode()
        Path("in.hepmc3").write_text(re.sub(r"(?m)^E \d*(\d) ", r"E \1 ", text))
        source = {"type": "HepMCSource", "files": "in.hepmc3"}
    elif kind != "Csv":
        for name in "ab":
            writer = {"type": f"{kind}Writer", "tables": "source", "file": f"{name}.in"}
            convoy.run({"source": source, "modules": {"out": writer}}, f"{name}.csv")
        source = {"type": f"{kind}Source", "files": "?.in"}
    keys = {"config": {"source": source, "modules": {"u": {"type": "Define", "columns": {"u": "uniform()"}}}}}
    size = {"HepMC": 30, "CsvOfOneEvent": 1}.get(kind, 4)
    expect_same(convoy.run(**keys, keep="u", piece_events=size, executor=Shuffled()), convoy.run(**keys, keep="u"))


SCRIPT = """
import functools, multiprocessing, os, sys, numpy, convoy
from concurrent.futures import ProcessPoolExecutor

if __name__ == "__main__":
    sys.path.insert(0, "private")
    import helpers
    del sys.path[0]

    @functools.cache
    def model():
        with open("loads", "a") as file:
            print(os.getpid(), file=file)
        return numpy.arange(10)

    @convoy.producer({"x": "int64"})
    def Score(words: "convoy.Table", *, factor: int = 1):
        return factor * helpers.double(model()[words.word % 10])

    config = {"source": {"type": "WordSource", "events": 1000, "words": 4}}
    config["modules"] = {"score": {"type": Score, "words": "source", "factor": 3}}
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        tables = convoy.run(config, keep=["score", "source.words"], executor=pool, progress=True).tables
        assert (tables["source.words"].word % 10 * 6).tolist() == tables["score"].x.tolist()
"""


def test_a_scripts_producer_travels_with_its_helpers_and_loads_its_model_once_in_a_worker():
    Path("private").mkdir()
    Path("private/helpers.py").write_text("def double(x):\n    return 2 * x\n")
    Path("script.py").write_text(SCRIPT)
    outcome = python("script.py")
    assert outcome.returncode == 0, outcome.stderr
    loads = Path("loads").read_text().split()
    assert len(loads) == len(set(loads)) <= 2
    assert "1.00k/1.00k" in outcome.stderr


CHANGING = """
import concurrent.futures as futures, functools, pathlib, convoy
SCALE = 1.0
load = functools.cache(lambda file: float(file.read_text()))

class Model:
    @functools.cached_property
    def one(self):
        return 1
    def apply(self, x):
        return x * 0 + SCALE * self.one

@convoy.producer({"x": "float64"}, rows="event")
def Scaled(events, *, file: pathlib.Path):
    return Model().apply(events.number) * load(file)

def value(executor):
    config = {"source": {"type": "WordSource", "events": 9}, "modules": {"x": {"type": Scaled, "file": "factor"}}}
    return set(convoy.run(config, keep="x", executor=executor).tables["x"].x)

with futures.ProcessPoolExecutor(1) as processes, futures.ThreadPoolExecutor(1) as threads:
    for factor in 3, 5:
        pathlib.Path("factor").write_text(str(factor))
        assert value(processes) == {factor}
    for SCALE in 2.0, 4.0:
        assert value(threads) == value(processes) == value(None) == {5 * SCALE}
"""


def test_a_later_job_sees_changed_files_and_globals_and_leaves_the_users_classes_alone():
    outcome = python("-c", CHANGING)
    assert outcome.returncode == 0, outcome.stderr


PROJECT = {
    "job.toml": """include = ["more/common.toml"]
plugins = [{ sources = ["add.cpp"], includes = ["include"], flags = ["-DFACTOR=2"] }, "more/scale.py"]
[modules]
add = { type = "Add", words = "source" }
scale = { type = "Scale", sums = "add", file = "more/factor.txt" }
""",
    "more/common.toml": 'source = { type = "WordSource", events = 100, words = 2 }',
    "more/factor.txt": "10",
    "more/scale.py": """import pathlib, convoy
@convoy.producer({"x": "int64"})
def Scale(sums, *, file: pathlib.Path):
    import first
    return first.read(file) * sums.x
""",
    "more/first.py": "from second import read",
    "more/second/__init__.py": "def read(file):\n    return int(file.read_text())",
    "more/secret.py": "password = 'correct horse'",
    "include/addend.hpp": "constexpr int addend = 7;",
    "add.cpp": """#include <convoy/producer.hpp>
#include <addend.hpp>
CONVOY_TABLE(Words, (std::uint32_t, word));
CONVOY_TABLE(Sums, (std::int64_t, x));
struct Add : convoy::Producer {
  Input<Words> words{this, "words", ""};
  Output<Sums> sums{this, "sums", ""};
  void produce(convoy::Event& event) const { event.create(sums, 1).x[0] = FACTOR * event.number() + addend; }
};
CONVOY_MODULE(Add, "");
""",
}


def test_a_worker_needs_none_of_the_configs_files_and_gets_no_others(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name, text in PROJECT.items():
        Path("project", name).parent.mkdir(parents=True, exist_ok=True)
        Path("project", name).write_text(text)
    with Elsewhere("project") as pool:
        result = convoy.run("project/job.toml", keep="scale", executor=pool)
    assert ak.flatten(result.tables["scale"].x).tolist() == [10 * (2 * number + 7) for number in range(100)]
    assert b"constexpr int addend" in pool.sent and b"correct horse" not in pool.sent


def test_a_failure_names_its_file_and_its_event_and_replaces_no_output(executor):
    Path("a.csv").write_text("event,mass\n1,1\n2,1\n")
    Path("b.csv").write_text("event,mass\n3,1\n4,0\n")
    Path("out.csv").write_text("precious")
    modules = {
        "bad": {"type": "Define", "table": "source", "columns": {"y": "1 / (mass > 0 ? 1 : 0)"}},
        "csv": {"type": "CsvWriter", "table": "bad", "file": "out.csv"},
    }
    config = {"source": MASSES | {"event_column": "event"}, "modules": modules}
    with pytest.raises(convoy.Error, match=r"(?s)^in part 1 of the input, \S*b\.csv: module 'bad'.* event 4\b"):
        convoy.run(config, executor=executor)
    assert sorted(os.listdir()) == ["a.csv", "b.csv", "out.csv"] and Path("out.csv").read_text() == "precious"
    one_part = config | {"source": MASSES | {"event_per": "file"}}
    with pytest.raises(convoy.Error, match=r"^in part 0 of the input: module 'bad'"):
        convoy.run(one_part, executor=executor)
    result = convoy.run(config, executor=executor, on_error="skip")
    assert [each["event"] for each in result.report["skipped"]] == [4] and len(result.warnings) == 1


@convoy.producer({"x": "int64"}, rows="event")
def Fatal(events):
    if 700 in events.number and os.path.exists("armed"):
        os.kill(os.getpid(), signal.SIGKILL)
    with open("seen", "a") as file:
        print(*events.number, file=file)
    return events.number


def test_a_job_resumes_with_the_pieces_that_a_broken_pool_has_finished():
    histogram = {"type": "Histogram", "table": "fatal", "column": "x", "min": 0, "max": 1000, "bins": 10}
    config = {"source": WORDS, "modules": {"fatal": {"type": Fatal}, "h": histogram}}
    Path("armed").touch()
    with ProcessPoolExecutor(1) as pool, pytest.raises(convoy.Error, match="piece 7 of 10: BrokenProcessPool"):
        convoy.run(config, resume=True, executor=pool)
    Path("armed").unlink()
    with ProcessPoolExecutor(1) as pool:
        assert convoy.run(config, resume=True, executor=pool).histograms["h"].values().tolist() == [100] * 10
    assert sorted(map(int, Path("seen").read_text().split())) == list(range(1000))


def test_a_dask_worker_uses_its_own_threads_and_gets_a_large_model(client):
    model = np.arange(100_000)
    looks_up = convoy.producer({"x": "int64"}, rows="event")(lambda events: model[events.number])
    looks_up.name = "LooksUp"
    result = convoy.run({"source": WORDS, "modules": {"x": {"type": looks_up}}}, keep="x", executor=client)
    assert result.tables["x"].x.tolist() == list(range(1000))
    assert result.report["threads"] == 3
    assert not any(client.run(lambda: list(convoy._worker._process.jobs)).values())


def test_an_input_that_is_replaced_on_the_way_fails_the_job():
    class Replacing(ThreadPoolExecutor):
        def submit(self, *arguments):
            Path("a.csv").write_text("mass\n1\n2\n")
            return super().submit(*arguments)

    Path("a.csv").write_text("mass\n1\n")
    with Replacing(1) as pool, pytest.raises(convoy.Error, match="a.csv has changed"):
        convoy.run({"source": MASSES | {"event_per": "row"}}, keep="source", executor=pool)


def test_ctrl_c_keeps_the_pieces_that_are_done_as_partial():
    outcome = python(
        "-c",
        """
import concurrent.futures, os, signal, convoy
class Stalling(concurrent.futures.Executor):
    calls = 0
    def submit(self, function, *arguments):
        self.calls += 1
        future = concurrent.futures.Future()
        if self.calls <= 2:
            future.set_result(function(*arguments))
        elif self.calls == 3:
            os.kill(os.getpid(), signal.SIGINT)
        return future
modules = {"csv": {"type": "CsvWriter", "table": "source", "file": "out.csv"}}
convoy.run({"source": {"type": "WordSource", "events": 1000, "words": 1}, "modules": modules}, executor=Stalling())
""",
    )
    assert "KeyboardInterrupt" in outcome.stderr
    assert os.listdir() == ["out.partial.csv"] and len(rows_of("out.partial.csv")) == 200


def test_what_cannot_be_spread_is_refused():
    lock = threading.Lock()

    @convoy.producer({"x": "bool"}, rows="event")
    def Locking(events):
        return np.full(len(events), lock.locked())

    @convoy.producer({"x": "bool"}, rows="event")
    def Late(events):
        import support

        return np.full(len(events), support.JETS.exists())

    with ThreadPoolExecutor(1) as pool:
        for keys, message in [
            ({"inputs": {"words": words(3)}}, "reads arrays cannot be used with .* an executor"),
            ({"set": {"modules.x.type": Late}, "keep": "x"}, "Late imports support when it is called"),
            ({"mpi": True}, "mpi cannot be used with an executor"),
            ({"trace": "t.json"}, "trace cannot be used with an executor"),
            ({"set": {"modules.x.type": Locking}, "keep": "x"}, "cannot be sent to the workers: .*lock"),
        ]:
            with pytest.raises(convoy.Error, match=message):
                convoy.run({"source": WORDS}, executor=pool, **keys)
    with pytest.raises(convoy.Error, match="^the executor cannot be used: RuntimeError: .* shutdown$"):
        convoy.run({"source": WORDS}, executor=pool)
    with pytest.raises(TypeError, match="must be a Dask client or"):
        convoy.run({"source": WORDS}, executor=4)


def test_workers_of_one_machine_take_different_gpus_however_those_are_listed(monkeypatch):
    import socket

    from convoy._worker import _claim_rank

    taken, holders = [], [socket.socket(socket.AF_UNIX) for _ in range(6)]
    for holder, listed in zip(holders, ["1,0,2", "1,2,0", "0,1,2"] * 2):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed)
        taken.append(listed.split(",")[_claim_rank(f"test{os.getpid()}", holder) % 3])
    assert taken == ["1", "2", "0"] * 2
    for holder in holders:
        holder.close()
