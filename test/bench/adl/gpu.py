#!/usr/bin/env python3
"""gpu.py [--json FILE] [EVENTS] times config/adl.toml with a GPU, against the same job on all cores without one.

EVENTS is a Parquet file. Without it, the script makes one of 10 million toy events. Run scripts/test first.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
CONVOY = REPOSITORY / "build/bin/convoy"
TO_PARQUET = """
source = {type = "RootSource", files = ["events.root"]}
[modules.out]
type = "ParquetWriter"
tables = ["source.MET", "source.Jet", "source.Muon", "source.Electron"]
compression = "zstd"
file = "events.parquet"
"""


def make_events() -> Path:
    maker = [sys.executable, str(REPOSITORY / "config/data/make_toy_nano.py"), "events.root", "10000000"]
    subprocess.run(maker, env=os.environ | {"PYTHONPATH": f"{REPOSITORY}/build-wheels/uproot"}, check=True)
    Path("convert.toml").write_text(TO_PARQUET)
    subprocess.run([CONVOY, "run", "convert.toml", "--quiet"], check=True)
    return Path("events.parquet")


def time_job(events: Path, device: str) -> tuple[float, list[int]]:
    """Returns the events a second, and the entries of each histogram."""
    flags = f"--set source.type=ParquetSource --device {device} --quiet --report report.json".split()
    subprocess.run([CONVOY, "run", REPOSITORY / "config/adl.toml", events, *flags], check=True)
    report = json.loads(Path("report.json").read_text())
    histograms = [csv.DictReader(path.read_text().splitlines()) for path in sorted(Path().glob("q*.csv"))]
    return report["events"]["read"] / report["seconds"], [sum(int(row["entries"]) for row in rows) for rows in histograms]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--json", type=lambda name: Path(name).resolve())
parser.add_argument("events", nargs="?", type=lambda name: Path(name).resolve())
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    file = options.events or make_events()
    rounds = [{"convoy": time_job(file, "cuda"), "cpu": time_job(file, "cpu")} for _ in range(4)][1:]
if any(sides["convoy"][1] != sides["cpu"][1] for sides in rounds):
    sys.exit(f"the histograms differ: {rounds}")
rates = {side: statistics.median(sides[side][0] for sides in rounds) for side in rounds[0]}
print(f"adl_card convoy {rates['convoy']:.0f}  cpu {rates['cpu']:.0f} ({rates['convoy'] / rates['cpu']:.2f} x)")
if options.json:
    options.json.write_text(json.dumps({"adl_card": rates}))
