"""basket_seeds.py FOLDER writes real baskets of each compression, and a small file, as inputs for basket.cpp."""

import sys
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

folder = Path(sys.argv[1])
lists = ak.unflatten(np.arange(60, dtype="f4") % 3, [0, 4, 2] * 10)
choices = {"flat": [5, 1, 0, 0], "lists": [9, 0, 0, 0]}
for name in "none", "ZLIB", "LZMA", "LZ4", "ZSTD":
    path = folder / f"{name}.root"
    with uproot.recreate(path, compression=getattr(uproot, name)(1) if name != "none" else None) as file:
        file.mktree("Events", {"flat": np.ones(30, "i4"), "lists": lists})
    for branch, choice in choices.items():
        stored = uproot.open(path)["Events"][branch]
        start, size = int(stored.member("fBasketSeek")[0]), int(stored.member("fBasketBytes")[0])
        (folder / f"{name}_{branch}").write_bytes(bytes([*choice, 29, 0]) + path.read_bytes()[start : start + size])
    path.unlink()
with uproot.recreate(folder / "keys.root", initial_streamers_bytes=100) as file:
    file.mkdir("a/b")
