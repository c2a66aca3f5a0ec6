"""Python files that a config lists under `plugins`."""

import os
import sys
import types
from pathlib import Path

from ._errors import Error
from ._producer import Producer


def producers_in(path: bytes) -> list[Producer]:
    """Runs the file anew, so that each job has its latest text. As in a script, its neighbours can be imported."""
    file = Path(os.fsdecode(path)).resolve()
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    module = sys.modules[f"convoy_plugin_{file.stem}"] = types.ModuleType(f"convoy_plugin_{file.stem}")
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    producers = [value for value in vars(module).values() if isinstance(value, Producer)]
    if not producers:
        raise Error(f"{os.fsdecode(path)} has no function that is marked with @convoy.producer")
    return list(dict.fromkeys(producers))
