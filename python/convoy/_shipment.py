"""All that a worker needs to run a job, apart from the source's files."""

import dataclasses
import os
import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import Error
from ._fingerprint import neighbours_of
from ._pickling import pickle_by_value
from ._producer import Producer

if TYPE_CHECKING:
    from ._core import Handout, Plugin

MOST_BYTES_OF_A_FILE = 100_000_000


@dataclasses.dataclass(frozen=True)
class Shipped:
    """In a config, the absolute path of a file or a folder that comes with it."""

    path: bytes


@dataclasses.dataclass
class Shipment:
    config: dict[bytes, Any]
    files: dict[bytes, bytes | None]
    """The contents by absolute path, and None for a folder."""
    producers: bytes
    keep: list[str] | None
    workers: int
    """About how many share a machine."""

    def is_in_place(self) -> bool:
        """Whether this machine has the very same files, as it does with a shared file system."""
        return all(_has(path, contents) for path, contents in self.files.items())

    def write_below(self, root: bytes) -> None:
        for path, contents in self.files.items():
            os.makedirs(root + (path if contents is None else os.path.dirname(path)), exist_ok=True)
            if contents is not None:
                _path(root + path).write_bytes(contents)

    def config_below(self, root: bytes) -> dict[bytes, Any]:
        def placed(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: placed(item) for key, item in value.items()}
            if isinstance(value, list):
                return [placed(item) for item in value]
            return root + value.path if isinstance(value, Shipped) else value

        return {key: placed(value) for key, value in self.config.items()}


def pack(handout: "Handout", producers: Iterable[Producer], keep: list[str] | None, workers: int) -> bytes:
    config = handout["config"]
    files: dict[bytes, bytes | None] = {}

    def ship(path: bytes) -> Shipped:
        # Without '..', no file can land outside the worker's folder.
        tidy = os.path.normpath(path)
        try:
            files[tidy] = None if os.path.isdir(path) else _path(path).read_bytes()
        except OSError as error:
            raise Error(f"cannot send {os.fsdecode(path)} to the workers: {error.strerror}") from None
        return Shipped(tidy)

    def ship_if_small(place: bytes) -> Shipped | bytes:
        if not os.path.isabs(place) or os.path.getsize(place) > MOST_BYTES_OF_A_FILE:
            return place
        folder, name = os.path.split(place)
        return ship(os.path.join(os.path.realpath(folder), name))

    for label, key, places in handout["inputs"]:
        is_source = label == b"source"
        named = [place if is_source else ship_if_small(place) for place in places]
        (config[b"source"] if is_source else config[b"modules"][label])[key] = named if len(named) > 1 else named[0]
    config[b"plugins"] = [_ship_plugin(plugin, ship) for plugin in handout["plugins"]]
    for key in b"plugins", b"report", b"output_dir":
        config.setdefault(b"job", {}).pop(key, None)
    shipment = Shipment(config, files, pickle_by_value(list(producers)), keep, workers)
    return _core.version.encode() + b"\n" + pickle.dumps(shipment)


def unpack(packed: bytes) -> Shipment:
    version, _, rest = packed.partition(b"\n")
    if version.decode() != _core.version:
        raise Error(f"it has Convoy {_core.version}, and the job was started with {version.decode()}; install the same")
    shipment: Shipment = pickle.loads(rest)
    return shipment


def _ship_plugin(plugin: "Plugin", ship: Callable[[bytes], Shipped]) -> object:
    """Gives the entry for the worker's list of plugins."""
    if not plugin["compiled_from"]:
        path = _path(plugin["sources"][0])
        for file in path.glob("*.so") if path.is_dir() else neighbours_of(path) if path.suffix == ".py" else ():
            ship(os.fsencode(file))
        return ship(plugin["sources"][0])
    for used in plugin["compiled_from"]:
        ship(os.path.abspath(used))
    return {
        b"sources": [ship(path) for path in plugin["sources"]],
        b"includes": [ship(path) for path in plugin["includes"]],
        b"flags": plugin["flags"],
        b"libraries": [*map(ship, plugin["library_files"]), *plugin["library_names"]],
    }


def _has(path: bytes, contents: bytes | None) -> bool:
    try:
        return os.path.isdir(path) if contents is None else _path(path).read_bytes() == contents
    except OSError:
        return False


def _path(path: bytes) -> Path:
    return Path(os.fsdecode(path))
