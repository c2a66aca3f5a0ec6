"""Python files that a config lists under `plugins`."""

import importlib
import os
import sys
import types
from pathlib import Path

from ._errors import Error
from ._producer import Producer


class Neighbours:
    """Lets a plugin import the files beside it, as a script can, and never those of another plugin or of earlier."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._known: set[str] = set()

    def move_to(self, folder: Path) -> None:
        if self._folder is not None:
            ours = {name for name in sys.modules.keys() - self._known if self._is_in_folder(name)}
            for name in [name for name in sys.modules if name.partition(".")[0] in ours]:
                del sys.modules[name]
            if str(self._folder) in sys.path:
                sys.path.remove(str(self._folder))
        self._folder, self._known = folder, set(sys.modules)
        sys.path.insert(0, str(folder))
        importlib.invalidate_caches()

    def _is_in_folder(self, name: str) -> bool:
        spec = getattr(sys.modules[name], "__spec__", None)
        places = [] if spec is None else spec.submodule_search_locations or [spec.origin or ""]
        return any(Path(place).parent == self._folder for place in places)


NEIGHBOURS = Neighbours()


def producers_in(path: bytes) -> list[Producer]:
    """Runs the file anew, so that each job has its latest text."""
    file = Path(os.fsdecode(path)).resolve()
    NEIGHBOURS.move_to(file.parent)
    module = sys.modules[f"convoy_plugin_{file.stem}"] = types.ModuleType(f"convoy_plugin_{file.stem}")
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    producers = [value for value in vars(module).values() if isinstance(value, Producer)]
    if not producers:
        raise Error(f"{os.fsdecode(path)} has no function that is marked with @convoy.producer")
    return list(dict.fromkeys(producers))
