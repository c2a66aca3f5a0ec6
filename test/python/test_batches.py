"""convoy.batches, and jobs that are stopped or run side by side."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from support import JETS, library_of, on_host, python, stepped, words

import convoy

STEP = {"modules": {"step": {"type": "MultiplyAdd", "words": "source.words"}}}
ENDLESS = {"source": {"type": "WordSource", "events": 10**12}}


def test_the_batches_add_up_to_the_whole_job():
    whole = convoy.run(JETS, keep="jets", when="multijet")
    parts = list(convoy.batches(JETS, keep="jets", when="multijet", batch=16))
    assert len(parts) == 7
    assert ak.array_equal(ak.concatenate([part.tables["jets"] for part in parts]), whole.tables["jets"])
    assert ak.array_equal(ak.concatenate([part.events for part in parts]), whole.events)


def test_batches_stay_where_the_kernels_ran_and_outlive_the_job(device):
    given = words(500)
    names = ["source.words", "step"]
    parts = list(convoy.batches(STEP, {"words": given}, keep=names, batch=20, device=device, **library_of(device)))
    convoy.run(STEP, {"words": words(500, seed=2)}, keep="step", batch=20, device=device)

    assert getattr(parts[0].tables["step"].word, "is_cuda", False) == (device == "cuda")
    for name, expected in zip(names, (given.word, stepped(given.word))):
        tables = [part.tables[name] for part in parts]
        lists = [ak.unflatten(on_host(table.word), np.diff(on_host(table.offsets))) for table in tables]
        assert ak.concatenate(lists).to_list() == expected.to_list()
    assert np.concatenate([on_host(part.events.number) for part in parts]).tolist() == list(range(500))


def test_batches_on_the_device_leave_out_what_a_kernel_has_rejected(device):
    given = words(300)
    config = {
        "modules": {
            "odd": {"type": "Select", "table": "source.words", "where": "word % 2 == 1"},
            "some": {"type": "Cut", "where": "count(odd) > 2"},
        }
    }
    parts = convoy.batches(config, {"words": given}, keep="odd", when="some", device=device, **library_of(device))
    odd = given.word[given.word % 2 == 1]
    kept = np.concatenate([on_host(part.tables["odd"].word) for part in parts])
    assert kept.tolist() == ak.flatten(odd[ak.num(odd) > 2]).to_list()


def test_the_job_waits_for_its_reader():
    calls = []

    @convoy.producer({"size": "int64"}, rows="event")
    def Count(words):
        calls.append(None)
        return np.diff(words.offsets)

    config = ENDLESS | {"modules": {"count": {"type": Count, "words": "source"}}}
    for taken, _ in enumerate(convoy.batches(config, keep="count", batch=4, threads=2, device="cpu"), 1):
        time.sleep(0.01)
        assert len(calls) <= taken + 8
        if taken == 30:
            break


def test_memory_stays_flat(device):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    config = ENDLESS | STEP
    for taken, _ in enumerate(convoy.batches(config, keep="step", batch=256, device=device, **library_of(device))):
        if taken == 100:
            before = resident()
        if taken == 400:  # These batches have had 600 MiB.
            assert resident() - before < 200 << 20
            break


def test_leaving_the_loop_cancels_the_job_and_names_its_output_as_partial():
    config = ENDLESS | {"modules": {"csv": {"type": "CsvWriter", "table": "source", "file": "out.csv"}}}
    for _ in convoy.batches(config, keep="source", batch=1):
        break
    assert [path.name for path in Path().iterdir()] == ["out.partial.csv"]


@pytest.mark.parametrize("then", ["", "os.fork() and os.wait()"])
def test_a_program_may_end_while_a_job_waits_for_its_reader(then):
    code = f"import convoy, os; parts = convoy.batches({ENDLESS}, keep='source'); first = next(parts); {then}"
    outcome = python("-W", "ignore", "-c", code)
    assert (outcome.returncode, outcome.stderr) == (0, "")


def test_ctrl_c_stops_a_job_while_other_threads_run_and_the_next_job_works(device):
    histogram = {"type": "Histogram", "table": "step", "column": "word", "min": 0, "max": 1, "file": "h.csv"}
    config = ENDLESS | {"modules": STEP["modules"] | {"h": histogram}}

    def interrupt_once_it_runs():
        while not list(Path().iterdir()):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_it_runs).start()
    with pytest.raises(KeyboardInterrupt):
        convoy.run(config, device=device)
    assert [path.name for path in Path().iterdir()] == ["h.partial.csv"]
    assert convoy.run(config, device=device, max_events=10).report["events"]["read"] == 10


def test_jobs_run_side_by_side():
    def job(seed):
        given = words(300, seed)
        return ak.array_equal(
            convoy.run(STEP, {"words": given}, keep="step", batch=9).tables["step"].word, stepped(given.word)
        )

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(job, range(6)))


def test_the_bar_is_shown_when_asked_for_and_in_a_notebook(capsys, monkeypatch):
    convoy.run(JETS)
    assert capsys.readouterr().err == ""
    convoy.run(JETS, progress=True)
    assert "100/100" in capsys.readouterr().err

    @convoy.producer({"zero": "float64"})
    def Slow(events):
        time.sleep(0.7)  # A shorter job shows no bar.
        return np.zeros(len(events))

    monkeypatch.setitem(sys.modules, "ipykernel", None)
    convoy.run({"modules": {"slow": {"type": Slow}}}, {"words": words(3)}, keep="slow")
    assert "100%" in capsys.readouterr().err
