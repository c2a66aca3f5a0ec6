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
    stored: bytes
    """All of it, with its record, for `join_plots`."""

@type_check_only
class Plugin(TypedDict):
    """What a config lists under `plugins`. One that is not compiled has only its one source."""

    sources: list[bytes]
    flags: list[bytes]
    includes: list[bytes]
    library_files: list[bytes]
    library_names: list[bytes]
    compiled_from: list[bytes]

@type_check_only
class Handout(TypedDict):
    """A job whose pieces are planned. All of its paths are absolute."""

    config: dict[bytes, Any]
    inputs: list[tuple[bytes, bytes, list[bytes]]]
    """The label of a module, one of its keys, and the files or URLs that this names."""
    plugins: list[Plugin]
    orders: list[bytes]
    commit: Callable[[int, bytes, dict[bytes, bytes]], None]
    """Takes the place of an order, and what `Job.run_piece` has made of it."""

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
    def has_option(self, key: str) -> bool: ...
    def set_executor(self, callback: Callable[[Handout], int]) -> None:
        """`run` then calls this to have the pieces run. It returns the number of processes that have taken part."""
    def begin_pieces(self, rank: int, workers: int) -> None:
        """Sets the job up as one of that many workers on this machine."""
    def run_piece(self, order: bytes, folder: str) -> tuple[bytes, dict[bytes, bytes]]:
        """Gives the piece's report and its files, which it makes in that empty folder."""
    def end_pieces(self, has_failed: bool) -> None: ...
    def run(self) -> None:
        """Releases the GIL. Meanwhile other threads may call `cancel` and `progress`."""
    def cancel(self) -> None: ...
    def progress(self) -> tuple[int, float | None]:
        """The events that are done, and their share of the input if it is known."""
    def report(self) -> bytes: ...
    def plots(self) -> dict[str, Plot]: ...

def join_reports(reports: list[bytes], force: bool) -> bytes: ...
def join_plots(stored: list[bytes], force: bool) -> Plot: ...
def run_command(arguments: list[bytes]) -> int: ...
