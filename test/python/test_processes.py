"""Forked children and Ctrl-C."""

import pytest
from support import python

FORKING = """
import os, signal, sys, convoy
modules = {"h5": {"type": "Hdf5Writer", "tables": ["step"], "file": "out.h5"}, "step": {"type": "MultiplyAdd", "words": "source"}}
config = {"source": {"type": "WordSource", "events": 500, "words": 8}, "modules": modules}
keys = dict(keep="step", threads=3, batch=10)

def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            os._exit(0 if work() else 1)
        except BaseException as error:
            print(error, flush=True)
            os._exit(2)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

def runs_whole(device):
    return lambda: len(convoy.run(config, device=device, output_dir="child", **keys).events) == 500
"""


@pytest.mark.parametrize("kind", ["cpu", "simulated"])
def test_a_job_runs_in_a_forked_child_also_while_the_parent_has_one(kind):
    outcome = python(
        "-c",
        FORKING
        + f"""
for _ in range(5):
    batches = convoy.batches(config, device="{kind}", **keys)
    next(batches)
    assert in_child(runs_whole("{kind}")) == 0
    assert in_child(lambda: list(batches)) == 2
    assert sum(len(batch.events) for batch in batches) == 490
    assert in_child(runs_whole("{kind}")) == 0
""",
    )
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    assert "cannot go on with its parent's batches" in outcome.stdout


def test_a_forked_child_is_told_why_it_cannot_have_cuda():
    outcome = python(
        "-c",
        FORKING
        + """
assert runs_whole("cuda")()
assert in_child(runs_whole("cuda")) == 2
assert in_child(runs_whole("auto")) == 0
""",
    )
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    assert "'spawn'" in outcome.stdout


def test_ctrl_c_stops_a_job_at_whichever_line_it_comes():
    outcome = python(
        "-c",
        """
import itertools, sys, threading, convoy
for stop_at in range(1, 20):
    lines = itertools.count(1)
    def interrupt(frame, kind, _):
        if kind == "line" and frame.f_code.co_name == "deliveries" and next(lines) == stop_at:
            raise KeyboardInterrupt
        return interrupt
    sys.settrace(interrupt)
    try:
        convoy.run({"source": {"type": "WordSource", "events": 10**15}}, device="cpu", threads=1)
    except KeyboardInterrupt:
        pass
    sys.settrace(None)
    for thread in threading.enumerate():
        if thread.name == "convoy" and thread.ident is not None:
            thread.join(30)
            assert not thread.is_alive(), stop_at
""",
    )
    assert outcome.returncode == 0, outcome.stderr
