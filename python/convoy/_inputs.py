"""Awkward arrays as the products of a job's source. Their columns are used where they lie."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import awkward as ak
import numpy as np

from ._errors import ConfigError
from ._producer import COLUMN_TYPES


class FedTable(NamedTuple):
    name: str
    offsets: Any  # None for one row an event.
    columns: dict[str, Any]


class Feed:
    """The tables of all events, and what is given of their identity and weight."""

    def __init__(self, inputs: Any, events: Any, weight_key: str | None, sum_w: str | None) -> None:
        """The last two are the keys `weight_column` and `sum_w` of the source that the arrays replace."""
        if not isinstance(inputs, Mapping):
            inputs = {name: inputs[name] for name in inputs.fields}
        arrays = {name: _as_records(f"inputs[{name!r}]", array) for name, array in inputs.items()}
        if not arrays:
            raise ConfigError('inputs has no tables; give them by name, as in inputs={"particles": array}')
        self.tables = [_table_of(name, array) for name, array in arrays.items()]

        headers = {}
        if events is not None:
            arrays["events"] = _as_records("events", events)
            headers = {name: arrays["events"][name] for name in arrays["events"].fields}
        if len({len(array) for array in arrays.values()}) > 1:
            lengths = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
            raise ConfigError(f"the inputs must have the same number of events, but {lengths}")
        self.events = len(next(iter(arrays.values())))
        self.number = _header(headers, "number", np.int64)
        self.run = _header(headers, "run", np.int64)
        self.luminosity_block = _header(headers, "luminosity_block", np.int64)
        self.weight = _header(headers, "weight", np.float64)
        if headers:
            raise ConfigError(f"events may have number, run, luminosity_block and weight, but not {', '.join(headers)}")
        self.weight_name = self.weight_column = ""
        if self.weight is None:
            self._choose_weight(weight_key)
        try:
            self.sum_w = None if sum_w is None else float(sum_w)
        except ValueError as error:
            raise ConfigError("source.sum_w must be a number") from error

    def _choose_weight(self, key: str | None) -> None:
        """Finds a column by the name that its branch would have in a file."""
        branches = {}
        for table in self.tables:
            for column in table.columns:
                for name in [column] if table.name == "event" else [f"{table.name}_{column}", f"{table.name}.{column}"]:
                    branches[name] = table, column
            if len(table.columns) == 1:
                branches.setdefault(table.name, (table, next(iter(table.columns))))
        if key is None:
            key = next((name for name in ("genWeight", "weight") if name in branches), "")
            if key and branches[key][0].offsets is not None:
                raise ConfigError(
                    f"{key} is a list, and so is not taken for the event's weight. Set source.weight_column to the "
                    f'column that is, such as "{key}[0]", or to "" for none'
                )
        if not key:
            return
        name, element = key, None
        if key not in branches and (match := re.fullmatch(r"(.+)\[(\d+)\]", key)):
            # A list of fixed length has become a column for each element.
            fixed = f"{match[1]}_{match[2]}"
            name, element = (fixed, None) if match[1] not in branches else (match[1], int(match[2]))
        if name not in branches:
            raise ConfigError(
                f"source.weight_column is {key!r}, which the inputs lack; put it into inputs['event'], "
                "or give the weights as events={'weight': ...}"
            )
        table, column = branches[name]
        values = table.columns[column]
        if table.offsets is not None:
            counts = np.diff(table.offsets)
            if np.any(counts != 1 if element is None else counts <= element):
                raise ConfigError(f"source.weight_column is {key!r}, but not every event has just that one value")
            values = values[table.offsets[:-1] + (element or 0)]
        elif element is not None:
            raise ConfigError(f"source.weight_column is {key!r}, but {name} is no list")
        self.weight = np.ascontiguousarray(values, np.float64)
        self.weight_name, self.weight_column = key, f"{table.name}.{column}"


def _as_records(what: str, given: Any) -> ak.Array:
    try:
        array = ak.Array(dict(given) if isinstance(given, Mapping) else given)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"{what} is no array: {error}") from error
    if not array.fields:
        raise ConfigError(f"{what} has no named columns; its type is {array.type}")
    if ak.backend(array) != "cpu":
        raise ConfigError(f"{what} must be on the host")
    return array


def _table_of(name: str, array: ak.Array) -> FedTable:
    """Takes lists of records, records of lists and flat records alike."""
    columns: dict[str, Any] = {}
    offsets = None
    for field in array.fields:
        what = f"column {field!r} of inputs[{name!r}]"
        column = _without_options(what, array[field], axis=0)
        # Among flat records, a list of fixed length is an array column.
        is_list = column.ndim > 1 and (array.ndim > 1 or isinstance(column.type.content, ak.types.ListType))
        own_offsets = _offsets_of(column) if is_list else None
        if columns and not np.array_equal(offsets, own_offsets):
            raise ConfigError(f"{what} has other numbers of rows than column {array.fields[0]!r}")
        offsets = own_offsets
        values = _numbers(what, ak.flatten(column) if is_list else column)
        parts = {field: values} if values.ndim == 1 else {f"{field}_{i}": each for i, each in enumerate(values.T)}
        if twice := parts.keys() & columns.keys():
            raise ConfigError(f"inputs[{name!r}] has two columns named {twice.pop()!r}")
        columns |= parts
    return FedTable(name, offsets, columns)


def _offsets_of(lists: ak.Array) -> Any:
    """Gives where each list begins among the flattened values. Most arrays have that already."""
    layout = lists.layout
    if isinstance(layout, ak.contents.ListOffsetArray) and layout.offsets[0] == 0:
        return np.require(layout.offsets.data, np.int64, "AC")
    return np.concatenate([[0], np.cumsum(ak.to_numpy(ak.num(lists)))])


def _without_options(what: str, column: ak.Array, axis: int) -> ak.Array:
    if not column.layout.is_option:
        return column
    if ak.any(ak.is_none(column, axis=axis)):
        raise ConfigError(f"{what} has missing values; ak.fill_none or ak.drop_none takes them out")
    return ak.drop_none(column, axis=axis)


def _numbers(what: str, column: ak.Array) -> Any:
    column = _without_options(what, column, axis=0)
    refusal = f"{what} must hold numbers, or arrays of one length, but has the type {column.type.content}"
    try:
        values = ak.to_numpy(column, allow_missing=False)
    except ValueError as error:
        raise ConfigError(refusal) from error
    if values.dtype.name not in COLUMN_TYPES or values.ndim > 2:
        raise ConfigError(refusal)
    return np.require(values, values.dtype.name, "A")


def _header(headers: dict[str, ak.Array], name: str, dtype: Any) -> Any:
    """Takes that column out of `headers`."""
    if name not in headers:
        return None
    values = _numbers(f"events[{name!r}]", headers.pop(name))
    with np.errstate(invalid="ignore"):
        converted = np.ascontiguousarray(values, dtype)
    if values.ndim > 1 or (dtype is np.int64 and not np.array_equal(converted, values)):
        raise ConfigError(f"events[{name!r}] must have one {dtype.__name__} for each event")
    return converted
