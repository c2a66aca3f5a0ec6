#!/usr/bin/env python3
"""top_pairs.py awkward|workers times the analysis of config/top_pairs on simulated top pairs, with no GPU.

awkward  compares it on one core with the same analysis in Awkward and uproot, on two ROOT files of a million events.
workers  compares 8 Dask workers of one thread on 16 Parquet files of a million events, with one thread and no
         executor on one of those files.
"""

import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np

import convoy

TESTS = Path(__file__).resolve().parents[1]
EXAMPLE = TESTS.parent / "config/top_pairs"
ANALYSIS = runpy.run_path(str(EXAMPLE / "analysis.py"))
TOYS = runpy.run_path(str(EXAMPLE / "make_toys.py"))


def median_time(job: Callable[[], dict[str, Any]]) -> tuple[float, Any]:
    """Returns the seconds, and the bins of one histogram."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        bins = job()["up_two_b"].values()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]), bins


def against_awkward(folder: Path) -> None:
    subprocess.run([sys.executable, EXAMPLE / "make_toys.py", folder, "1000000"], check=True)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    in_awkward = runpy.run_path(str(TESTS / "python/top_pairs_in_awkward.py"))["histograms_of"]
    ours, bins = median_time(lambda: ANALYSIS["run"](folder, "top_pairs", device="cpu", threads=1).histograms)
    theirs, expected = median_time(lambda: in_awkward(folder, "top_pairs"))
    np.testing.assert_allclose(bins, expected, rtol=1e-9)
    print(f"top_pairs convoy {ours:.2f} s  awkward {theirs:.2f} s ({theirs / ours:.2f} x)")


def write_parquet(folder: Path, index: int) -> None:
    TOYS["RANDOM"].bit_generator.advance(index << 64)
    events = TOYS["events_of"](TOYS["PROCESSES"]["top_pairs"], 1_000_000)
    ak.to_parquet(events, folder / f"{index}.parquet", row_group_size=20_000, extensionarray=False)


def on_workers(folder: Path) -> None:
    from distributed import Client

    with ProcessPoolExecutor() as pool:
        list(pool.map(write_parquet, [folder] * 16, range(16)))
    (folder / "btag.json").write_text(json.dumps(TOYS["corrections"]()))
    config = {"source": {"type": "ParquetSource"}, "modules": ANALYSIS["modules_for"](folder, "top_pairs")}

    def job(files: str, **keys: Any) -> Callable[[], dict[str, Any]]:
        return lambda: convoy.run(config, folder / f"{files}.parquet", device="cpu", **keys).histograms

    alone, _ = median_time(job("0", threads=1))
    with Client(n_workers=8, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        seconds, bins = median_time(job("*", executor=client))
    np.testing.assert_allclose(bins, job("*")()["up_two_b"].values(), rtol=1e-9)
    print(f"one file {alone:.2f} s, 16 on 8 workers {seconds:.2f} s: an efficiency of {2 * alone / seconds:.2f}")


if __name__ == "__main__":
    if sys.argv[1:] not in (["awkward"], ["workers"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        (against_awkward if sys.argv[1] == "awkward" else on_workers)(Path(name))
