"""The C++ half of the package. Texts that need not be UTF-8 cross as bytes."""

from collections.abc import Callable
from typing import Any, TypedDict, final, type_check_only

from ._inputs import Feed
from ._producer import Producer

version: str

@final
class View:
    """A column of a batch. It keeps its memory from any other use for as long as an array is made of it."""

    def __dlpack__(self, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

@final
class TableView:
    @property
    def columns(self) -> list[tuple[str, View]]: ...
    @property
    def offsets(self) -> View | None:
        """None for the table of the events themselves."""
    @property
    def rows(self) -> int: ...
    @property
    def one_row(self) -> bool:
        """Whether the table is of a kind that has one row an event."""

@type_check_only
class Plot(TypedDict):
    """A histogram. Each series has the sums of weights and of their squares, with underflow and overflow."""

    series: dict[str, tuple[list[float], list[float]]]
    edges: tuple[list[float], list[float]]
    labels: tuple[bytes, bytes]
    title: bytes

@final
class Job:
    def __init__(self, config: object) -> None:
        """Takes the path of a file, or what `Setup._plain` has made of a dict."""
    def put(self, keys: list[bytes], value: object) -> None:
        """Sets a key of the config to what `Setup._plain` has made of a value."""
    def set(self, assignment: bytes) -> None:
        """Does what `--set` does."""
    def add_plugin(self, path: bytes) -> None: ...
    def add_producer(self, producer: Producer) -> None: ...
    def add_source(self, feed: Feed) -> None:
        """Adds the module type ArraySource."""
    def add_sink(self, deliver: Callable[[TableView, list[tuple[TableView, View | None]]], None], on_gpu: bool) -> None:
        """Adds the module type KeepingSink, which delivers the events and the tables of each batch.

        At the end of the job it delivers a batch of no events, so that the tables' columns are known in any case.
        """
    def on_message(self, callback: Callable[[bool, bytes], None]) -> None:
        """The first argument tells a warning from other messages."""
    def source_key(self, key: str) -> str | None: ...
    def runs_in_pieces(self) -> bool: ...
    def run(self) -> None:
        """Releases the GIL. Meanwhile other threads may call `cancel` and `progress`."""
    def cancel(self) -> None: ...
    def progress(self) -> tuple[int, float | None]:
        """The events that are done, and their share of the input if it is known."""
    def report(self) -> bytes: ...
    def plots(self) -> dict[str, Plot]: ...

def run_command(arguments: list[bytes]) -> int: ...
