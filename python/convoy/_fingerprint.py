"""A digest of what a function would do, which is the same in every process that has the same code."""

import dis
import functools
import gc
import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from ._neighbours import Neighbours


def fingerprint(function: object, neighbours: Neighbours | None, with_data: bool) -> str:
    """Covers the function and all of the user's code and constants that it names, however indirectly.

    With `with_data` it covers the state of objects too, such as lists, arrays and models, unless a
    library cannot pickle it. An installed library counts by its name and version.
    """
    walk = _Walk(neighbours, with_data)
    pending = [function, *(_own_behaviours() if with_data else [])]
    while pending:
        pending += walk.visit(pending.pop())
    return walk.digest.hexdigest()


def neighbours_of(plugin: Path) -> set[Path]:
    """The files beside a plugin that it imports, however indirectly or late."""
    neighbours = Neighbours(plugin.parent)
    found, pending = {plugin}, [plugin]
    while pending:
        names = [name for code in _codes_within(_code_in(pending.pop())) for name in _imports_in(code)]
        new = {file for spec in filter(None, map(neighbours.find, names)) for file in _files_in(spec)} - found
        found |= new
        pending += new
    return found


def own_files_imported_by(function: FunctionType) -> list[str]:
    """The names of the user's modules that one of the user's functions imports in its body."""
    if not _is_users_file(function.__code__.co_filename):
        return []
    return [name for code in _codes_within(function.__code__) for name in _imports_in(code) if _find_users(name, None)]


class _Walk:
    def __init__(self, neighbours: Neighbours | None, with_data: bool) -> None:
        self.digest = hashlib.sha256()
        self._neighbours = neighbours
        self._with_data = with_data
        self._seen: dict[int, tuple[int, object]] = {}  # It keeps the objects, so that no id is used again.
        self._imported: set[str] = set()

    def visit(self, value: object) -> list[object]:
        """Adds the value itself, and gives its parts."""
        self.digest.update(type(value).__qualname__.encode())
        if value is None or type(value) in (bool, int, float, complex, str):
            self.digest.update(ascii(value).encode())
            return []
        if isinstance(value, bytes):
            self.digest.update(value)
            return [len(value)]
        if type(value) is tuple:
            return [*value, len(value)]
        if id(value) in self._seen:
            return [self._seen[id(value)][0]]
        self._seen[id(value)] = len(self._seen), value
        return self._parts_of(value)

    def _parts_of(self, value: object) -> list[object]:
        if isinstance(value, CodeType):
            imported = [part for name in _imports_in(value) for part in self._files_of(name)]
            return [value.co_code, value.co_consts, value.co_names, *imported]
        if isinstance(value, ModuleType):
            return _members_of(value) if is_users(value) else _library_of(value.__name__)
        if isinstance(value, FunctionType):
            return _parts_of_function(value, self._with_data)
        if isinstance(value, type):
            is_own = is_users(sys.modules.get(value.__module__))
            return (
                [value.__bases__, *_members_of(value)] if is_own else [value.__name__, *_library_of(value.__module__)]
            )
        if isinstance(value, functools.partial):
            return [value.func, value.args, tuple(value.keywords.items())]
        if isinstance(value, property):
            return [value.fget]
        if callable(value) and (wrapped := getattr(value, "__wrapped__", getattr(value, "__func__", None))):
            is_own = is_users(sys.modules.get(type(value).__module__))
            state = [type(value), *(_state_of(value) if self._with_data else [])] if is_own else []
            return [wrapped, getattr(value, "__self__", None), *state]
        if isinstance(value, set | frozenset):
            return [*sorted(value, key=repr)]
        return [type(value), *(_state_of(value) if self._with_data else [])]

    def _files_of(self, name: str) -> list[object]:
        """A module that a function imports may not be loaded yet, and so counts by its text."""
        if name in self._imported:
            return []
        self._imported.add(name)
        spec = _find_users(name, self._neighbours)
        return [_code_in(file) for file in _files_in(spec)] if spec else []


def _find_users(name: str, neighbours: Neighbours | None) -> ModuleSpec | None:
    try:
        spec = (neighbours and neighbours.find(name)) or importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    return spec if spec and _is_users_file(next(iter(spec.submodule_search_locations or []), spec.origin)) else None


def _files_in(spec: ModuleSpec) -> list[Path]:
    folders = spec.submodule_search_locations
    return (
        sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
        if folders
        else [Path(str(spec.origin))]
    )


def _own_behaviours() -> list[object]:
    """Awkward Array finds these classes and functions by the names of records, so no code need name them."""
    registered = getattr(sys.modules.get("awkward"), "behavior", {}).values()
    return [each for each in registered if hasattr(each, "__module__") and is_users(sys.modules.get(each.__module__))]


def _parts_of_function(function: FunctionType, with_data: bool) -> list[object]:
    closure = []
    for cell in function.__closure__ or ():
        try:
            closure.append(cell.cell_contents)
        except ValueError:
            closure.append(None)
    if not _is_users_file(function.__code__.co_filename):
        overloads = getattr(function, "registry", None)  # Of functools.singledispatch.
        wrapped = [*overloads.values()] if isinstance(overloads, Mapping) else [getattr(function, "__wrapped__", None)]
        return [function.__qualname__, *_library_of(function.__module__), *wrapped]
    named = set(_names_in(function.__code__))
    if with_data and (named & {"globals", "eval", "exec"}) - function.__globals__.keys():
        named |= {name for name in function.__globals__ if not name.startswith("__")}
    names = sorted(named & function.__globals__.keys())
    defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
    attributes = [vars(function)] if with_data else []
    return [function.__code__, defaults, *closure, *attributes, *(function.__globals__[name] for name in names)]


def _is_global_generator(value: object) -> bool:
    """These are seeded anew in each process, and objects such as SciPy's distributions refer to them."""
    places = {"random": "_inst", "numpy.random.mtrand": "_rand"}
    return any(value is getattr(sys.modules.get(module), name, None) for module, name in places.items())


def _state_of(value: object) -> list[object]:
    if _is_global_generator(value):
        return []
    if type(value) is list:
        return [tuple(value)]
    if type(value) is dict:
        return [tuple(value.items())]
    try:
        if hasattr(value, "data_ptr") and hasattr(value, "tolist"):
            return [repr(value.tolist())]  # PyTorch pickles a tensor with its address.
        parts = value.__reduce_ex__(4)
    except Exception:
        return _referents_of(value)
    if isinstance(parts, str):
        # A ufunc is pickled by its name, even if it was made from a function.
        return [parts, *_functions_in(value)]
    return [tuple(part) if isinstance(part, Iterator) else part for part in parts]


def _referents_of(value: object) -> list[object]:
    """Such as the dictionary behind a view. A library's object may hold addresses, which differ in each process."""
    module = type(value).__module__
    is_open = module == "builtins" or is_users(sys.modules.get(module))
    return gc.get_referents(value) if is_open else _functions_in(value)


def _functions_in(value: object) -> list[object]:
    return [each for each in gc.get_referents(value) if isinstance(each, FunctionType)]


def _members_of(owner: object) -> list[object]:
    members = vars(owner).items()
    return [member for member in members if not member[0].startswith("__") or isinstance(member[1], FunctionType)]


def _library_of(module: str | None) -> list[object]:
    top = (module or "").partition(".")[0]
    return [top, str(vars(sys.modules[top]).get("__version__")) if top in sys.modules else None]


def is_users(module: ModuleType | None) -> bool:
    """A notebook's module has no file, and a plugin's neighbour may have been set aside."""
    return module is None or module.__name__ == "__main__" or _is_users_file(vars(module).get("__file__"))


def _is_users_file(file: str | None) -> bool:
    if file is None or file.startswith(("<frozen", "built-in", "frozen")):
        return False
    if file.startswith((sysconfig.get_path("stdlib") + os.sep, f"{Path(__file__).parent}/")):
        return False
    return not any(part.name in _installed_in(part.parent) for part in (Path(file), *Path(file).parents))


@functools.cache
def _installed_in(folder: Path) -> frozenset[str]:
    """The names of the files and folders that pip or the system has put there."""
    if folder.name in ("site-packages", "dist-packages"):
        return frozenset(entry.name for entry in folder.glob("*"))
    records = folder.glob("*.dist-info/RECORD") if str(folder) in sys.path else ()
    return frozenset(line.split(",")[0].split("/")[0] for record in records for line in record.read_text().splitlines())


def _code_in(file: Path) -> object:
    text = file.read_bytes() if file.is_file() else b""
    try:
        return compile(text, file, "exec")
    except (SyntaxError, ValueError):
        return text


def _codes_within(code: object) -> Iterator[CodeType]:
    """The code itself and that of the functions in it. Anything but code has none."""
    if isinstance(code, CodeType):
        yield code
        for constant in code.co_consts:
            yield from _codes_within(constant)


def _names_in(code: CodeType) -> Iterator[str]:
    for own in _codes_within(code):
        yield from (each.argval for each in dis.get_instructions(own) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))


def _imports_in(code: CodeType) -> list[str]:
    names = [each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME"]
    if "import_module" in code.co_names:
        names += [constant for constant in code.co_consts if isinstance(constant, str)]
    return [name.partition(".")[0] for name in names if name]
