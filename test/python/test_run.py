"""convoy.run: its arguments and what it gives."""

import json
import logging
import re
import subprocess
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from support import BUILD, CONFIG, JETS, TEST_MODULES, python, rows_of, stepped, words

import convoy

STEP = {"modules": {"step": {"type": "MultiplyAdd", "words": "source.words"}}}


def test_the_main_job_gives_the_files_of_the_program_and_the_same_jets_as_arrays(device):
    subprocess.run([BUILD / "bin/convoy", "run", JETS, "--output-dir", "program", "--device", device], check=True)
    result = convoy.run(JETS, keep=["jets"], when="multijet", device=device, report="report.json")

    assert Path("jets.csv").read_bytes() == Path("program/jets.csv").read_bytes()
    rows = rows_of("jets.csv")
    jets = result.tables["jets"]
    assert ak.flatten(jets.pt).to_list() == [float(row["pt"]) for row in rows]
    assert np.repeat(result.events.number.to_numpy(), ak.num(jets)).tolist() == [int(row["event"]) for row in rows]
    assert str(jets.constituents.type) == f"{len(jets)} * var * int32"
    assert result.histograms["spectrum"].values(flow=True).tolist() == [
        float(r["sum_w"]) for r in rows_of("jet_pt.csv")
    ]
    assert result.report == json.loads(Path("report.json").read_text())


def test_the_python_of_the_readme_and_of_the_manual_runs():
    repository = CONFIG.resolve().parent
    Path("config").symlink_to(CONFIG)
    for page in ("README.md", "docs/python.md"):
        blocks = re.findall(r"```python\n(.*?)```", (repository / page).read_text(), re.DOTALL)
        Path("page.py").write_text("".join(block for block in blocks if "torch" not in block))
        outcome = python("page.py")
        assert outcome.returncode == 0, outcome.stderr
        assert outcome.stdout.startswith("[[57.5, 48.4,")
        assert page != "README.md" or len(blocks[0].strip().splitlines()) <= 5


def test_inputs_flags_and_assignments_change_the_config():
    other = CONFIG / "data/minbias_200.hepmc3.gz"
    for assignments in ({"modules.jets.min_pt": np.float32(3)}, ["modules.jets.min_pt=3"], "modules.jets.min_pt=3"):
        result = convoy.run(
            JETS, other, keep="jets", set=assignments, skip_events=190, output_dir=Path("out"), seed=None
        )
        assert len(result.tables["jets"]) == result.report["events"]["read"] == 10
        assert 3 <= ak.min(result.tables["jets"].pt) < 5
    assert Path("out/jets.csv").exists()


def test_a_dict_can_include_a_file_and_keeps_the_order_of_defined_columns():
    sums = {"type": "Define", "columns": {"z": "count(jets)", "a": "sum(jets.pt)"}}
    result = convoy.run({"include": [JETS], "modules": {"sums": sums}}, keep=["sums", "jets"])
    assert result.tables["sums"].fields == ["z", "a"]
    assert result.tables["sums"].z.to_list() == ak.num(result.tables["jets"]).to_list()


def test_an_event_that_lacks_a_table_has_none_in_its_place(device):
    given = words(200)
    config = {
        "modules": {
            "long": {"type": "Cut", "where": "count(source.words) > 4"},
            "step": {"type": "MultiplyAdd", "words": "source.words", "when": "long"},
            "size": {"type": "Define", "columns": {"rows": "count(step)"}},
        }
    }
    result = convoy.run(config, {"words": given}, keep=["source.words", "step", "size"], device=device, batch=7)
    long = ak.num(given) > 4
    assert result.tables["source.words"].to_list() == given.to_list()
    assert result.tables["step"].word.to_list() == ak.mask(stepped(given.word), long).to_list()
    assert result.tables["size"].rows.to_list() == ak.mask(ak.num(given), long).to_list()


def test_a_job_that_keeps_no_event_still_gives_the_columns():
    for arguments in ({"max_events": 0}, {"when": "multijet", "set": {"modules.multijet.min_rows": 99}}):
        result = convoy.run(JETS, keep=["jets"], **arguments)
        assert str(result.tables["jets"].pt.type) == "0 * var * float64"
        assert str(result.events.weight.type) == "0 * float64"


def test_an_event_that_failed_is_left_out_of_all_tables():
    particles = ak.Array([[{"px": px, "py": 0.0, "pz": 0.0, "energy": 50.0}] for px in (30, np.nan, 40)])
    config = {"modules": {"jets": {"type": "ClusterJets", "particles": "source.particles"}}}
    result = convoy.run(config, {"particles": particles}, keep=["jets"], on_error="skip")
    assert result.tables["jets"].pt.to_list() == [[30], [40]]
    assert result.events.number.to_list() == [0, 2]
    assert "not finite" in result.warnings[0]


def test_all_mistakes_are_in_one_exception():
    config = {"include": JETS, "modules": {"jets": {"radios": 1, "min_pt": "high"}}}
    with pytest.raises(convoy.ConfigError) as raised:
        convoy.run(config, keep=["jest"], thraeds=2)
    for part in ("4 mistakes", "did you mean 'radius'", "jets.min_pt", "did you mean 'jets'", "did you mean 'threads'"):
        assert part in str(raised.value)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"config": "missing.toml"}, "cannot read the config missing.toml"),
        ({"config": "b\udcff.toml"}, r"cannot read the config b\xff.toml"),
        ({"config": {"modules": {"a": {"type": print}}}}, "mark a function with @convoy.producer"),
        ({"config": {"job": {"seed": 10**400}}}, "does not fit in 64 bits"),
        ({"config": {"job": {"devices": [None]}}}, "cannot hold None"),
        ({"config": JETS, "keep": "spectrum"}, "makes no products"),
        ({"config": JETS, "keep": "jets", "resume": True}, "cannot be used with mpi or resume"),
        ({"config": JETS, "events": {"weight": [1]}}, "events needs inputs that are arrays"),
        ({"config": JETS, "set": {"modules.csv": None}}, "set cannot remove modules.csv"),
        ({"config": JETS, "inputs": []}, "must not be an empty list"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(convoy.ConfigError, match=re.escape(message)):
        convoy.run(**arguments)


def test_a_failure_is_an_error_and_replaces_no_output():
    Path("cut.hepmc").write_text("HepMC::Asciiv3-START_EVENT_LISTING\nE 0 1 2\nP 1 0 22 abc 0 0 1 0 1\n")
    Path("jets.csv").write_text("earlier")
    with pytest.raises(convoy.Error, match="cut.hepmc:3") as raised:
        convoy.run(JETS, "cut.hepmc", keep="jets")
    assert not isinstance(raised.value, convoy.ConfigError)
    assert Path("jets.csv").read_text() == "earlier"


def test_messages_go_to_the_logger(caplog):
    with caplog.at_level(logging.INFO, "convoy"):
        result = convoy.run(STEP, {"words": words(3)}, device="cpu")
    assert result.warnings == ["module 'step' (MultiplyAdd) does not run: no sink or filter needs it"]
    assert [record.levelname for record in caplog.records] == ["INFO", "WARNING"]


def test_events_of_one_number_get_different_random_numbers():
    config = {"plugins": [TEST_MODULES], "modules": {"drawn": {"type": "DrawUniform"}}}
    result = convoy.run(config, {"words": words(4)}, events={"number": [7, 7, 7, 8]}, keep="drawn")
    assert len(set(ak.flatten(result.tables["drawn"].value).to_list())) == 4


def test_a_job_in_pieces_writes_its_files():
    whole = convoy.run(JETS, output_dir="whole")
    assert convoy.run(JETS, resume=True).report["events"] == whole.report["events"]
    assert Path("jet_pt.csv").read_bytes() == Path("whole/jet_pt.csv").read_bytes()
