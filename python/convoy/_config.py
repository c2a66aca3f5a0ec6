"""Turns the arguments of `run` and `batches` into a job."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._errors import ConfigError, encode
from ._producer import Producer

SINK_LABEL = "to-python"


class Setup:
    """A job whose config is being put together."""

    def __init__(self, config: Any) -> None:
        self.producers: dict[str, Producer] = {}
        self._feeds = self._keeps = False
        if isinstance(config, Mapping):
            self.job = _core.Job(self._plain(self._without_listed_producers(config)))
        else:
            self.job = _core.Job(os.fsencode(config))

    def put(self, path: Iterable[str], value: object) -> None:
        if value is not None:
            self.job.put([encode(key) for key in path], self._plain(value))

    def set(self, assignments: Mapping[str, object] | Iterable[str]) -> None:
        if isinstance(assignments, Mapping):
            for key, value in assignments.items():
                if value is None:
                    raise ConfigError(f"set cannot remove {key}")
                self.put(key.split("."), value)
        else:
            for assignment in as_list(assignments):
                self.job.set(encode(assignment))

    def add_plugins(self, plugins: Any) -> None:
        for path in self._take_producers(plugins):
            self.job.add_plugin(os.fsencode(path))

    def read(self, inputs: Any, events: Any) -> None:
        """Replaces the files of the config's source, or the source itself."""
        if isinstance(inputs, Mapping) or hasattr(inputs, "fields"):
            from ._inputs import Feed

            self.job.add_source(
                Feed(inputs, events, self.job.source_key("weight_column"), self.job.source_key("sum_w"))
            )
            self.put(["source"], {"type": "ArraySource"})
            self._feeds = True
        elif events is not None:
            raise ConfigError("events needs inputs that are arrays, since a file has its own numbers and weights")
        elif inputs is not None:
            self.put(["source", "files"], as_list(inputs))

    def keep(self, tables: list[str], when: str | None, deliver: Any, on_gpu: bool) -> None:
        self.job.add_sink(deliver, on_gpu)
        self.put(["modules", SINK_LABEL], {"type": "KeepingSink", "keep": tables or None, "when": when})
        self._keeps = True

    def finish(self, has_executor: bool = False) -> _core.Job:
        lasts_or_spreads = self.job.has_option("mpi") or self.job.has_option("resume")
        if self._keeps and lasts_or_spreads:
            raise ConfigError("a job that keeps tables cannot be used with mpi or resume; write them to a file")
        if self._feeds and (lasts_or_spreads or has_executor or self.job.has_option("shard")):
            raise ConfigError("a job that reads arrays cannot be used with shard, mpi, resume or an executor")
        for producer in self.producers.values():
            self.job.add_producer(producer)
        return self.job

    def _add(self, producer: Producer) -> None:
        if self.producers.setdefault(producer.name, producer) is not producer:
            raise ConfigError(f"two producers are named {producer.name}; rename one")

    def _take_producers(self, plugins: Any) -> list[Any]:
        """Returns the other plugins."""
        others = []
        for plugin in as_list(plugins):
            self._add(plugin) if isinstance(plugin, Producer) else others.append(plugin)
        return others

    def _without_listed_producers(self, config: Mapping[str, Any]) -> dict[str, Any]:
        config = dict(config)
        if "plugins" in config:
            config["plugins"] = self._take_producers(config["plugins"])
        if isinstance(config.get("job"), Mapping):
            config["job"] = self._without_listed_producers(config["job"])
        return config

    def _plain(self, value: object) -> object:
        """Leaves only dicts, lists, bytes and numbers. A key whose value is None counts as not given."""
        if isinstance(value, Producer):
            self._add(value)
            return encode(value.name)
        if isinstance(value, Mapping):
            return {encode(str(key)): self._plain(item) for key, item in value.items() if item is not None}
        if isinstance(value, str):
            return encode(value)
        if isinstance(value, os.PathLike):
            return os.fsencode(value)
        if isinstance(value, list | tuple | range):
            return [self._plain(item) for item in value]
        if hasattr(value, "tolist"):
            return self._plain(value.tolist())
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise ConfigError(f"the whole number {value} does not fit in 64 bits")
        if isinstance(value, bool | int | float):
            return value
        hint = "; mark a function with @convoy.producer" if callable(value) else ""
        raise ConfigError(f"a config cannot hold {value!r}{hint}")


def as_list(given: Any) -> list[Any]:
    """Wherever a list is taken, one item will do."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return list(given) if is_many else [] if given is None else [given]
