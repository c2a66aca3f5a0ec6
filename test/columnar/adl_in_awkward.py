"""adl_in_awkward.py FILE FOLDER holds the histograms of adl.toml against the same queries in Awkward Array."""

import sys

import awkward as ak
import numpy as np
import uproot

events = uproot.open(sys.argv[1])["Events"].arrays()
events = ak.values_astype(events, np.float64)


def table(name, extra):
    pt, eta, phi, mass = (events[f"{name}_{column}"] for column in ("pt", "eta", "phi", "mass"))
    vector = {"x": pt * np.cos(phi), "y": pt * np.sin(phi), "z": pt * np.sinh(eta), "t": np.hypot(pt * np.cosh(eta), mass)}
    return ak.zip({"pt": pt, "eta": eta, "phi": phi, "extra": events[f"{name}_{extra}"], "flavour": len(name)} | vector)


def pt_and_mass(*parts):
    x, y, z, t = (sum(part[axis] for part in parts) for axis in "xyzt")
    return np.hypot(x, y), np.sqrt(np.maximum(t**2 - x**2 - y**2 - z**2, 0))


jets, muons, met = table("Jet", "btag"), table("Muon", "charge"), events.MET_pt
leptons = ak.concatenate([muons, table("Electron", "charge")], axis=1)
values = {"q1": met, "q2": jets.pt, "q3": jets.pt[abs(jets.eta) < 1], "q4": met[ak.sum(jets.pt > 40, axis=1) >= 2]}

a, b = ak.unzip(ak.combinations(muons, 2))
mass = pt_and_mass(a, b)[1]
values["q5"] = met[ak.any((a.extra != b.extra) & (mass > 60) & (mass < 120), axis=1)]

a, b, c = ak.unzip(ak.combinations(jets, 3))
pt, mass = pt_and_mass(a, b, c)
best = ak.argmin(abs(mass - 172.5), axis=1, keepdims=True)
values["q6_pt"], values["q6_btag"] = pt[best], np.maximum(a.extra, np.maximum(b.extra, c.extra))[best]

a, b = ak.unzip(ak.cartesian([jets, leptons[leptons.pt > 10]], nested=True))
near = np.hypot(a.eta - b.eta, (a.phi - b.phi + np.pi) % (2 * np.pi) - np.pi) < 0.4
alone = jets.pt[(jets.pt > 30) & ~ak.any(near, axis=2)]
values["q7"] = ak.sum(alone, axis=1)[ak.num(alone) > 0]

leptons["place"] = ak.local_index(leptons)
pairs = ak.combinations(leptons, 2, fields=["a", "b"])
pairs = pairs[(pairs.a.flavour == pairs.b.flavour) & (pairs.a.extra != pairs.b.extra)]
pair = ak.firsts(pairs[ak.argmin(abs(pt_and_mass(pairs.a, pairs.b)[1] - 91.2), axis=1, keepdims=True)])
others = leptons[(leptons.place != pair.a.place) & (leptons.place != pair.b.place)]
third = ak.firsts(others[ak.argmax(others.pt, axis=1, keepdims=True)])
values["q8"] = np.sqrt(2 * third.pt * met * (1 - np.cos(third.phi - events.MET_phi)))

for name, filled in values.items():
    bins = np.genfromtxt(f"{sys.argv[2]}/{name}.csv", delimiter=",", names=True)
    flat = ak.flatten(filled, axis=None).to_numpy()
    expected = np.bincount(np.searchsorted(bins["low"], flat, side="right") - 1, minlength=len(bins))
    assert len(flat) > 100, name
    assert np.array_equal(bins["sum_w"], expected), name
print(len(values), "histograms agree")
