"""Python functions as batch producers."""

import functools
import inspect
import os
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import _core
from ._conversion import converted
from ._errors import Error
from ._fingerprint import fingerprint
from ._neighbours import Neighbours
from ._table import FromDlpack, Table, has_masked_values, is_on_gpu

COLUMN_TYPES = ["bool", *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")), "float32", "float64"]
MOST_ELEMENTS = 4096


class Column(NamedTuple):
    name: str
    type: str
    elements: int  # It is 0 for a column that is no array.

    @classmethod
    def declare(cls, name: str, declared: object) -> "Column":
        kind, elements = declared if isinstance(declared, tuple) else (declared, 0)
        # The types of NumPy, CuPy and PyTorch all end in these names. Python's own float is of no fixed width.
        type_name = str(getattr(kind, "__name__", kind)).rpartition(".")[2]
        if type_name not in COLUMN_TYPES:
            raise TypeError(f"column {name!r} cannot be of type {kind!r}; the types are {', '.join(COLUMN_TYPES)}")
        if isinstance(declared, tuple) and not (isinstance(elements, int) and 1 <= elements <= MOST_ELEMENTS):
            raise ValueError(f"column {name!r} may have 1 to {MOST_ELEMENTS} elements, not {elements!r}")
        if not name.isidentifier() or name == "offsets":
            raise ValueError(f"{name!r} cannot name a column: use letters, digits and '_', and not 'offsets'")
        return cls(name, type_name, elements)


class Parameter:
    """A keyword-only argument, whose value the config sets."""

    def __init__(self, argument: inspect.Parameter) -> None:
        self.name = argument.name
        default, annotation = argument.default, argument.annotation
        if annotation is argument.empty:
            annotation = Path if isinstance(default, Path) else type(default)
        if typing.get_origin(annotation) in (typing.Union, types.UnionType):
            others = [each for each in typing.get_args(annotation) if each is not types.NoneType]
            annotation = others[0] if len(others) == 1 else annotation
        self.is_list = typing.get_origin(annotation) in (list, Sequence)
        self._type = typing.get_args(annotation)[0] if self.is_list else annotation
        if self._type not in (bool, int, float, str, Path):
            raise TypeError(f"annotate {self.name!r} as bool, int, float, str, Path, or a list of one of those")
        self.kind: str = self._type.__name__
        self._default = default
        # None marks a parameter that is required.
        self.defaults: list[object] | None = None
        if default is not argument.empty:
            given = [] if default is None else default if self.is_list else [default]
            self.defaults = [os.fsencode(each) if self._type in (str, Path) else self._type(each) for each in given]

    def value_of(self, items: list[Any]) -> object:
        values = [self._type(os.fsdecode(item) if isinstance(item, bytes) else item) for item in items]
        if not values and self._default is None:
            return None
        return values if self.is_list else values[0]


class Producer:
    """A module type that `producer` has made of a function. Calling it calls that function.

    Its attributes are for Convoy's own use.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        columns: Mapping[str, object],
        reads: Mapping[str, Sequence[str]],
        rows: str | None,
        extends: str | None,
        from_dlpack: FromDlpack | None,
        on_gpu: bool,
    ) -> None:
        named, bound = (function.func, function.keywords) if isinstance(function, functools.partial) else (function, {})
        functools.update_wrapper(self, named, updated=())
        self._function = function
        self._from_dlpack = from_dlpack
        self.name: str = getattr(named, "__name__", type(named).__name__)
        self.description = (inspect.getdoc(named) or "A Python function").splitlines()[0]
        self.on_gpu = on_gpu
        self.neighbours: Neighbours | None = None  # Set if a plugin's file defines it.
        self.columns = [Column.declare(name, declared) for name, declared in columns.items()]

        arguments = inspect.signature(function, eval_str=True).parameters
        self.takes_events, self._takes_stream = "events" in arguments, "stream" in arguments
        others = [argument for name, argument in arguments.items() if name not in ("events", "stream", *bound)]
        self.parameters = [Parameter(argument) for argument in others if argument.kind is argument.KEYWORD_ONLY]
        self.inputs: dict[str, list[str] | None] = {}
        for argument in others:
            if argument.kind is argument.POSITIONAL_OR_KEYWORD and argument.default is argument.empty:
                self.inputs[argument.name] = None
            elif argument.kind is not argument.KEYWORD_ONLY:
                raise TypeError(f"{self.name} takes tables, and after a '*' parameters; '{argument}' is neither")
        for name, names in reads.items():
            if name not in self.inputs:
                raise TypeError(f"reads names {name!r}, which is no table that {self.name} takes")
            if not names:
                raise ValueError(f"reads names no column of {name!r}")
            self.inputs[name] = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        if extends is not None and (extends not in self.inputs or rows not in (None, extends)):
            raise ValueError(f"extends must name a table that {self.name} takes, and then rows can be no other")
        self.extends = extends is not None
        self.rows = rows or extends or next(iter(self.inputs), "event")
        if self.rows not in (*self.inputs, "event", "any"):
            raise ValueError(f"rows must be 'event', 'any' or a table that {self.name} takes, not {rows!r}")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)

    def __reduce__(self) -> str:
        """It is pickled by its name, as a function is."""
        return str(getattr(self, "__qualname__", self.name))

    def fingerprint(self, with_data: bool) -> str:
        declared = repr((self.columns, self.inputs, self.rows, self.extends))
        return fingerprint((self._function, declared), self.neighbours, with_data)

    def bind(self, values: list[list[Any]]) -> Callable[..., tuple[list[Any], list[int] | None]]:
        """Gives what one module calls for each batch, given the values of its parameters."""
        from_dlpack = self._from_dlpack
        if from_dlpack is None:
            import numpy

            from_dlpack = numpy.from_dlpack
        keywords = {parameter.name: parameter.value_of(items) for parameter, items in zip(self.parameters, values)}

        def call(
            views: list[_core.TableView], events: _core.TableView | None, stream: int | None
        ) -> tuple[list[Any], list[int] | None]:
            if self.neighbours is not None:
                self.neighbours.activate()
            arguments: dict[str, Any] = {name: Table(view, from_dlpack) for name, view in zip(self.inputs, views)}
            if stream is not None:
                # From here on, all that the library does waits for the batch's stream.
                from_dlpack(views[0].offsets if events is None else events.columns[0][1])
            if events is not None and self.takes_events:
                arguments["events"] = Table(events, from_dlpack)
            if self._takes_stream:
                arguments["stream"] = stream
            return self._take(self._function(**arguments, **keywords), stream)

        return call

    def _take(self, returned: Any, stream: int | None) -> tuple[list[Any], list[int] | None]:
        """Gives the result of each column, and the offsets if the function makes them."""
        names = [column.name for column in self.columns] + ["offsets"] * (self.rows == "any")
        results = {names[0]: returned} if len(names) == 1 and not isinstance(returned, Mapping) else returned
        if not isinstance(results, Mapping) or set(results) != set(names):
            found = f"a dict of {list(results)}" if isinstance(results, Mapping) else f"a {type(results).__name__}"
            raise Error(f"the function has returned {found}, and must return a dict of {names}")
        for name, array in results.items():
            if has_masked_values(array):
                raise Error(f"the result '{name}' has masked values; its method filled() replaces them")
        arrays = [_ordered_before(stream, converted(results[column.name], column.type)) for column in self.columns]
        if self.rows != "any":
            return arrays, None
        offsets = results["offsets"].tolist() if hasattr(results["offsets"], "tolist") else results["offsets"]
        is_list = isinstance(offsets, list) and offsets
        if not is_list or not all(isinstance(offset, int) and 0 <= offset < 2**63 for offset in offsets):
            raise Error("the result 'offsets' must be a list or an array of row numbers")
        return arrays, offsets


def _ordered_before(stream: int | None, array: Any) -> Any:
    """Has Convoy's stream wait for the work that makes an array on a GPU."""
    if stream is None or not is_on_gpu(array):
        return array
    return array.__dlpack__(stream=stream)


def producer(
    columns: Mapping[str, object],
    *,
    reads: Mapping[str, Sequence[str]] | None = None,
    rows: str | None = None,
    extends: str | None = None,
    from_dlpack: FromDlpack | None = None,
    on_gpu: bool = False,
) -> Callable[[Callable[..., Any]], Producer]:
    """Makes a module type of a function, which is then called once for each batch of events.

        @convoy.producer({"pt": "float64"}, reads={"particles": ["px", "py"]})
        def TransverseMomentum(particles, *, scale: float = 1.0):
            return {"pt": scale * numpy.hypot(particles.px, particles.py)}

    Each argument is a key of the module in the config. Those before the `*` are its inputs, and get a `Table`. Those
    after it are its parameters. Two names are special: `events` gets a `Table` with the `number`, `run`,
    `luminosity_block` and `weight` of each event, and `stream` gets the batch's CUDA stream as an integer, or None.

    The function returns a dict with an array for each column, or just the array if there is one column. An event's
    result must not depend on the other events of its batch.

    Args:
        columns: The type of each column that is made, such as "float32". `("float32", 4)` is an array of four values
            a row, which other modules see as the columns NAME_0 to NAME_3.
        reads: The columns that are needed of some inputs, so that the source need not read the others. A name that
            stands for NAME_0, NAME_1 and so on gives an array of two dimensions.
        rows: The input for each of whose rows a row is made; the first if not given. "event" makes one row for each
            event. With "any", the function returns the "offsets" of its table too.
        extends: An input whose columns the table has too. A column that is made replaces one of the same name.
        from_dlpack: What turns a column into an array, such as `torch.from_dlpack`; NumPy's function if not given.
        on_gpu: Whether the arrays are on the GPU, if the job has one. Otherwise they are on the host.
    """
    if not isinstance(columns, Mapping) or not columns:
        raise TypeError('a producer declares the columns that it makes, as in @convoy.producer({"score": "float32"})')
    if on_gpu and from_dlpack is None:
        raise TypeError("NumPy cannot read GPU memory, so on_gpu needs from_dlpack, such as torch.from_dlpack")
    return lambda function: Producer(function, columns, reads or {}, rows, extends, from_dlpack, on_gpu)
