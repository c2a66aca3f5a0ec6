"""The `convoy` command. It is the C++ program, run inside Python so that a config can list .py files."""

import os
import signal
import sys

from . import _core


def main() -> int:
    # Python's handling of these would never get its turn. The program installs its own once a job starts.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    program = "convoy" if sys.argv[0].endswith("__main__.py") else sys.argv[0]
    return _core.run_command([os.fsencode(word) for word in (program, *sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
