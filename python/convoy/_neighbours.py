"""Lets a plugin import the files beside it, as a script can, and never those of another plugin or an earlier job.

Python has one module of each name. So a plugin's modules are put into `sys.modules` whenever it is about to run or to
import, and those of other plugins are taken out.
"""

import builtins
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar


class Neighbours:
    """The modules that one run of a plugin's file imports from its folder."""

    _lock = threading.RLock()
    _of_thread = threading.local()
    _owners: ClassVar[dict[str, "Neighbours"]] = {}  # Of the top-level names in `sys.modules`.

    def __init__(self, folder: Path) -> None:
        self.builtins = {**vars(builtins), "__import__": self._import}
        self._folder = str(folder)
        self._set_aside: dict[str, dict[str, ModuleType]] = {}
        self._found: dict[str, machinery.ModuleSpec | None] = {}
        if Neighbours not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(machinery.PathFinder), Neighbours)

    def find(self, name: str) -> machinery.ModuleSpec | None:
        """Gives the neighbour that a top-level name stands for."""
        if name not in self._found:
            spec = _find_in([self._folder], name)
            is_taken = name in sys.modules and (name in sys.stdlib_module_names or name == "convoy")
            # A folder without __init__.py hides nothing that is installed.
            is_outranked = spec is not None and spec.loader is None and _is_installed(name)
            self._found[name] = None if is_taken or is_outranked else spec
        return self._found[name]

    def activate(self) -> None:
        """From here on, this thread's imports find these neighbours."""
        self._of_thread.active = self
        if all(owner is self for owner in list(self._owners.values())) and not self._set_aside:
            return
        with self._lock:
            for name, owner in list(self._owners.items()):
                if owner is not self:
                    owner._step_back(name)
            for name in self._set_aside.keys() - sys.modules.keys():
                self._step_in(name)

    def _step_in(self, name: str) -> None:
        sys.modules.update(self._set_aside.pop(name, {}))
        self._owners[name] = self

    def _step_back(self, name: str) -> None:
        self._set_aside[name] = _take_modules(name)
        del self._owners[name]

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = ((globals or {}).get("__package__") or "" if level else name).partition(".")[0]
        self.activate()
        if self.find(top) is None:
            return __import__(name, globals, locals, fromlist, level)
        with self._lock:
            self.activate()
            # The program's own module of that name gets its place back afterwards.
            displaced = {} if top in self._owners else _take_modules(top)
            self._step_in(top)
            try:
                return __import__(name, globals, locals, fromlist, level)
            finally:
                if displaced:
                    self._step_back(top)
                    sys.modules.update(displaced)

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        """Python's import system calls this."""
        top = name.partition(".")[0]
        active: Neighbours | None = cls._owners.get(top) or getattr(cls._of_thread, "active", None)
        if active is None or active.find(top) is None or (path and top not in cls._owners):
            return None
        cls._owners[top] = active
        spec = _find_in(path or [active._folder], name)
        if spec is not None and isinstance(spec.loader, _SourceLoader):
            spec.loader.builtins = active.builtins
        return spec


class _SourceLoader(machinery.SourceFileLoader):
    """It ignores cached bytecode, which Python takes for current after an edit within the same second."""

    builtins: dict[str, Any]

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.builtins
        super().exec_module(module)


def _find_in(folders: Sequence[str], name: str) -> machinery.ModuleSpec | None:
    kinds = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (_SourceLoader, machinery.SOURCE_SUFFIXES)
    specs = (machinery.FileFinder(folder, *kinds).find_spec(name) for folder in folders)
    return next(filter(None, specs), None) if name else None


def _is_installed(name: str) -> bool:
    spec = machinery.PathFinder.find_spec(name)
    return spec is not None and spec.loader is not None


def _take_modules(top: str) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == top}


os.register_at_fork(after_in_child=lambda: setattr(Neighbours, "_lock", threading.RLock()))
