"""Python files that a config lists under `plugins`."""

import os
import sys
import types
from pathlib import Path

from ._errors import Error
from ._neighbours import Neighbours
from ._producer import Producer


def producers_in(path: bytes) -> list[Producer]:
    """Runs the file anew, so that each job has its latest text."""
    file = Path(os.fsdecode(path)).resolve()
    neighbours = Neighbours(file.parent)
    neighbours.activate()
    module = sys.modules[f"convoy_plugin_{file.stem}"] = types.ModuleType(f"convoy_plugin_{file.stem}")
    vars(module).update(__file__=str(file), __builtins__=neighbours.builtins)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    producers = [value for value in vars(module).values() if isinstance(value, Producer)]
    if not producers:
        raise Error(f"{os.fsdecode(path)} has no function that is marked with @convoy.producer")
    for producer in producers:
        producer.neighbours = neighbours
    return list(dict.fromkeys(producers))
