"""make_files.py KIND [COMPRESSION...] writes seeded events to COMPRESSION.root or .parquet."""

import sys

import awkward as ak
import numpy as np

RANDOM = np.random.default_rng(14)
SIZES = [1, 300, 2, 77, 500, 1, 119]
TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64".split()


def numbers(kind, size):
    if kind.startswith("float"):
        return RANDOM.normal(size=size).astype(kind)
    return RANDOM.integers(0, 2**64, size, dtype="uint64").astype(kind) if kind != "bool" else RANDOM.random(size) < 0.5


def events(size):
    jets = RANDOM.integers(0, 9, size) * RANDOM.integers(0, 2, size)
    muons = RANDOM.integers(0, 3, size) * (size != 77)
    return {
        **{f"MET_{kind}": numbers(kind, size) for kind in TYPES},
        "rho": numbers("float32", size),
        "cov": numbers("float64", 3 * size).reshape(size, 3),
        "Jet": ak.zip({kind: ak.unflatten(numbers(kind, jets.sum()), jets) for kind in TYPES}),
        "Muon_pt": ak.unflatten(numbers("float32", muons.sum()), muons),
    }


def with_uproot(kind, compression):
    import uproot

    codec = getattr(uproot, compression)(1) if compression != "none" else None
    with uproot.recreate(f"{compression}.root", compression=codec) as file:
        (file.mktree if kind == "ttree" else file.mkrntuple)("Events", events(5))
        for size in SIZES:
            file["Events"].extend(events(size))


def with_pyarrow(compression):
    import pyarrow.parquet

    tables = [ak.to_arrow_table(ak.Array(events(size)), extensionarray=False) for size in SIZES]
    if compression == "snappy":  # Most programs declare every column as one that may have nulls.
        tables = [table.cast(nullable(table.schema)) for table in tables]
    with pyarrow.parquet.ParquetWriter(
        f"{compression}.parquet", tables[0].schema, compression=compression, data_page_size=100,
        write_batch_size=17, data_page_version="2.0" if compression == "zstd" else "1.0",
    ) as writer:
        for table in [tables[0].slice(0, 0), *tables]:
            writer.write_table(table)


def nullable(schema):
    import pyarrow

    plain = {"Muon_pt": pyarrow.list_(pyarrow.float32())}
    return pyarrow.schema([(field.name, plain.get(field.name, field.type)) for field in schema])


def with_root():
    """Has what only ROOT writes: baskets that end apart, vectors, and lists of leaves."""
    import ROOT

    ROOT.gInterpreter.ProcessLine(r"""{
      TFile file("zlib.root", "RECREATE");
      TTree tree("Events", "");
      struct { double x; float v[2]; int k; } point;
      int n; float pt[40], matrix[2][2]; short q[40]; char text[] = "abc";
      std::vector<double> energies; std::vector<bool> flags;
      tree.Branch("point", &point, "x/D:v[2]/F:k/I", 700);
      tree.Branch("n", &n, "n/I", 300);
      tree.Branch("Jet_pt", pt, "Jet_pt[n]/F", 1000);
      tree.Branch("Jet_q", q, "Jet_q[n]/S", 1700);
      tree.Branch("matrix", matrix, "matrix[2][2]/F");
      tree.Branch("text", text, "text/C");
      tree.Branch("Jet_energy", &energies, 2500);
      tree.Branch("flags", &flags, 900);
      TRandom3 random(14);
      for (int event = 0; event < 1000; ++event) {
        n = random.Integer(2) * random.Integer(40);
        point = {random.Gaus(), {float(event), 2.5f}, -event};
        energies.clear(); flags.assign(event % 3, event % 2);
        for (int i = 0; i < n; ++i) { pt[i] = random.Exp(9); q[i] = i - event; energies.push_back(random.Gaus()); }
        for (int i = 0; i < 4; ++i) matrix[i / 2][i % 2] = event + i;
        tree.Fill();
      }
      tree.AutoSave();  // This leaves the last baskets inside the tree.
      tree.SetDirectory(nullptr);
    }""")


def main(kind, *compressions):
    if kind == "root":
        with_root()
    for compression in compressions:
        if kind == "parquet":
            with_pyarrow(compression)
        else:
            with_uproot(kind, compression)


main(*sys.argv[1:])
