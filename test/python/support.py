import contextlib
import csv
import subprocess
import sys
from pathlib import Path

import awkward as ak
import numpy as np

import convoy

# The tests run on the package in a build tree, which has links to the configs and the tests.
BUILD = Path(convoy.__file__).parents[2]
CONFIG = BUILD / "share/convoy/config"
JETS = CONFIG / "jets.toml"
TEST_MODULES = BUILD / "lib/test_modules.so"


def words(events, seed=1, most=9):
    """Gives lists of up to `most` rows, some of them empty."""
    random = np.random.default_rng(seed)
    counts = random.integers(0, most + 1, events)
    return ak.unflatten(ak.zip({"word": random.integers(0, 2**32, counts.sum(), dtype=np.uint32)}), counts)


def stepped(word, addend=1):
    """Does what the module MultiplyAdd does."""
    return word * np.uint32(1664525) + np.uint32(addend)


def library_of(device):
    """Gives the arguments with which a producer or a reader of batches works where that device's kernels do."""
    if device == "cuda":
        import torch

        return {"from_dlpack": torch.from_dlpack, "on_gpu": True}
    return {"from_dlpack": np.from_dlpack, "on_gpu": True}


def on_host(array):
    return array.cpu().numpy() if hasattr(array, "cpu") else np.array(array)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=120)


def command(*arguments):
    return python("-m", "convoy", *arguments)


@contextlib.contextmanager
def dask_cluster(threads=1):
    """Gives the client of two worker processes."""
    from distributed import Client

    keys = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with Client(n_workers=2, threads_per_worker=threads, **keys) as client:
        yield client
