"""What was written for earlier releases. The files of a release never change."""

import shutil
from pathlib import Path

from support import BUILD, python


def test_the_script_of_0_3_prints_what_it_printed_then():
    shutil.copytree(BUILD / "share/convoy/test/data/release_0.3", ".", dirs_exist_ok=True)
    outcome = python("script.py")
    assert outcome.returncode == 0, outcome.stderr
    assert outcome.stdout == Path("script.txt").read_text()
