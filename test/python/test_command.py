"""The package's `convoy` command, with Python files as plugins."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import BUILD, command, python, rows_of

import convoy

SCRIPT = '''
import numpy
import convoy
from neighbour import FACTOR

@convoy.producer({"twice": "int64"}, rows="event")
def Twice(events, *, more: int = 0):
    """Doubles the event's number."""
    return FACTOR * events.number + more
'''
CONFIG = """
plugins = ["code/twice.py"]
source = { type = "WordSource", events = 3 }
modules.twice = { type = "Twice", more = 1 }
modules.csv = { type = "CsvWriter", table = "twice", file = "out.csv" }
"""


@pytest.fixture(autouse=True)
def job(in_own_folder):
    Path("job/code").mkdir(parents=True)
    Path("job/code/twice.py").write_text(SCRIPT)
    Path("job/code/neighbour.py").write_text("FACTOR = 2")
    Path("job/job.toml").write_text(CONFIG)


def test_a_config_lists_a_python_file():
    assert command("run", "job/job.toml", "--plugins", "job/code/twice.py").returncode == 0
    assert [row["twice"] for row in rows_of("out.csv")] == ["1", "3", "5"]
    assert command("compare", "job/job.toml", "--device", "simulated").returncode == 0
    described = command("describe", "Twice", "--plugins", "job/code/twice.py").stdout
    assert "Doubles the event's number." in described and "default 0" in described


def test_each_job_has_the_latest_text_of_the_file():
    assert convoy.run("job/job.toml", keep="twice").tables["twice"].twice.to_list() == [1, 3, 5]
    Path("job/code/twice.py").write_text(SCRIPT.replace("+ more", "- more"))
    assert convoy.run("job/job.toml", keep="twice").tables["twice"].twice.to_list() == [-1, 1, 3]


def test_each_file_has_its_own_neighbours():
    shutil.copytree("job", "other")
    for folder, factor in (("other", 10), ("job", 2), ("other", 300)):
        Path(folder, "code/neighbour.py").write_text(f"FACTOR = {factor}")
        assert convoy.run(f"{folder}/job.toml", keep="twice").tables["twice"].twice[1] == factor + 1


@pytest.mark.parametrize(
    ("text", "message"),
    [("def f(:", "SyntaxError"), ("import nowhere", "No module named 'nowhere'"), ("", "no function that is marked")],
)
def test_a_file_that_does_not_load_is_a_mistake_in_the_config(text, message):
    Path("job/code/twice.py").write_text(text)
    outcome = command("check", "job/job.toml")
    assert outcome.returncode == 2
    assert "job/job.toml:2: plugins: " in outcome.stderr and message in outcome.stderr


def test_a_signal_stops_the_job_and_an_edited_file_does_not_resume_it():
    Path("job/code/twice.py").write_text(SCRIPT.replace("    return", "    open('began', 'w')\n    return"))
    arguments = ["run", "job/job.toml", "--resume", "--set", "source.events=1e12", "--piece-events", "1e8"]
    with subprocess.Popen([sys.executable, "-m", "convoy", *arguments]) as process:
        while not Path("began").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    Path("job/code/twice.py").write_text(SCRIPT)
    outcome = command(*arguments)
    assert outcome.returncode == 2 and "from script-" in outcome.stderr


def test_the_program_without_python_says_what_is_needed():
    outcome = subprocess.run([BUILD / "bin/convoy", "run", "job/job.toml"], capture_output=True, text=True)
    assert outcome.returncode == 2 and "needs the convoy command of the Python package" in outcome.stderr


def test_the_package_imports_no_array_library_of_its_own_accord():
    code = "import convoy, sys; print(convoy.__version__, {'numpy', 'awkward', 'hist'} & set(sys.modules))"
    assert python("-c", code).stdout == command("--version").stdout.removeprefix("convoy ").strip() + " set()\n"
