#!/usr/bin/env python3
"""remote.py [--json FILE] times config/adl.toml on a server that answers 30 ms late, against the same file on disk.

Convoy is confined to one core. Run scripts/test first.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
EVENTS = 10_000_000


def time_job(place: str) -> float:
    """The seconds of the whole process, so that opening the file counts in full."""
    core = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "-c", core, str(REPOSITORY / "build/bin/convoy"), "run", str(REPOSITORY / "config/adl.toml")]
    start = time.perf_counter()
    subprocess.run([*command, place, "--quiet", "--device", "cpu", "--threads", "1"], check=True)
    return time.perf_counter() - start


def measure(url: str) -> dict[str, float]:
    seconds: dict[str, list[float]] = {"convoy": [], "local": []}
    results = set()
    for _ in range(4):
        for side, place in ("convoy", f"{url}/events.root"), ("local", "events.root"):
            seconds[side].append(time_job(place))
            histograms = sorted(Path().glob("q*.csv"))
            results.add(tuple(path.read_text() for path in histograms))
            for path in histograms:
                path.unlink()
    if len(results) != 1 or () in results:
        sys.exit("the histograms differ")
    return {side: EVENTS / statistics.median(times[1:]) for side, times in seconds.items()}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--json", type=lambda name: Path(name).resolve())
parser.add_argument("--served", action="store_true", help=argparse.SUPPRESS)
options = parser.parse_args()
if options.served:
    rates = measure(os.environ["URL"])
    print(f"remote   convoy {rates['convoy']:.0f}  local {rates['local']:.0f} ({rates['convoy'] / rates['local']:.2f} x)")
    if options.json:
        options.json.write_text(json.dumps({"remote": rates}))
else:
    with tempfile.TemporaryDirectory() as folder:
        maker = [sys.executable, str(REPOSITORY / "config/data/make_toy_nano.py"), "events.root", str(EVENTS)]
        subprocess.run(maker, cwd=folder, env=os.environ | {"PYTHONPATH": f"{REPOSITORY}/build-wheels/uproot"}, check=True)
        server = [sys.executable, str(REPOSITORY / "test/support/serve.py"), "--late", "0.03"]
        again = [sys.executable, str(Path(__file__).resolve()), "--served", *(["--json", str(options.json)] if options.json else [])]
        subprocess.run(server + again, cwd=folder, check=True)
