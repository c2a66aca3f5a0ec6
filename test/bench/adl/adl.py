#!/usr/bin/env python3
"""adl.py [--json FILE] times config/adl.toml against RDataFrame, on one core. Run scripts/test first."""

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
ROOT = REPOSITORY / "build-wheels/root/ROOT"
EVENTS = 1_000_000
HISTOGRAMS = ["q1", "q2", "q3", "q4", "q5", "q6_pt", "q6_btag", "q7", "q8"]

Timed = tuple[float, list[int]]  # The seconds, and each histogram's entries within its range.


def run(*command: object, **variables: str) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, env=os.environ | variables, check=True, stdout=subprocess.PIPE, text=True).stdout


def time_convoy(config: Path, queries: int) -> Timed:
    flags = "--quiet --device cpu --threads 1 --report report.json".split()
    run(REPOSITORY / "build/bin/convoy", "run", config, "events.root", *flags)
    bins = [list(csv.DictReader(Path(f"{name}.csv").open())) for name in HISTOGRAMS[: 1 if queries == 1 else None]]
    entries = [sum(int(row["entries"]) for row in rows[1:-1]) for rows in bins]
    return json.loads(Path("report.json").read_text())["seconds"], entries


def time_rdataframe(queries: int) -> Timed:
    seconds, *entries = run("./rdataframe", "events.root", queries).split()
    return float(seconds), [int(count) for count in entries]


def measure(config: Path, queries: int, further_branches: int) -> dict[str, float]:
    maker = REPOSITORY / "config/data/make_toy_nano.py"
    run(sys.executable, maker, "events.root", EVENTS, further_branches, PYTHONPATH=f"{REPOSITORY}/build-wheels/uproot")
    rounds = [{"convoy": time_convoy(config, queries), "rdataframe": time_rdataframe(queries)} for _ in range(16)][1:]
    if any(sides["convoy"][1] != sides["rdataframe"][1] for sides in rounds):
        sys.exit(f"the histograms differ: {rounds}")
    return {side: EVENTS / statistics.median(sides[side][0] for sides in rounds) for side in rounds[0]}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--json", type=lambda name: Path(name).resolve())
output = parser.parse_args().json
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    libraries = [f"-l{name}" for name in ("Core", "Hist", "RIO", "ROOTDataFrame", "ROOTVecOps", "Tree", "TreePlayer")]
    includes = [f"-I{ROOT}/include", f"-I{REPOSITORY}/build/include"]
    source = REPOSITORY / "test/bench/adl/rdataframe.cpp"
    run("g++", "-std=c++20", "-O3", "-w", source, *includes, f"-L{ROOT}/lib", f"-Wl,--allow-shlib-undefined,-rpath,{ROOT}/lib", *libraries, "-o", "rdataframe")
    whole = REPOSITORY / "config/adl.toml"
    Path("q1.toml").write_text(whole.read_text().split("# 2.")[0])
    figures = {"adl": measure(whole, 8, 0), "adl_q1": measure(Path("q1.toml"), 1, 877)}

for case, rates in figures.items():
    ratio = rates["convoy"] / rates["rdataframe"]
    print(f"{case:8} convoy {rates['convoy']:.0f}  rdataframe {rates['rdataframe']:.0f} ({ratio:.2f} x)")
if output:
    output.write_text(json.dumps(figures))
