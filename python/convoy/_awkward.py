"""Kept tables as Awkward arrays."""

from typing import Any

import awkward as ak
import numpy as np

from . import _core


class Rows:
    """Gathers one table from one batch or from many."""

    def __init__(self, **columns: Any) -> None:
        """`columns` are the types of those that are known before any batch."""
        self._columns = {name: [np.empty(0, dtype)] for name, dtype in columns.items()}
        self._counts: list[Any] = []
        self._present: list[Any] = []
        self._one_row = False

    def add(self, table: _core.TableView, present: _core.View | None = None) -> None:
        for name, view in table.columns:
            self._columns.setdefault(name, []).append(np.from_dlpack(view))
        if table.offsets is not None:
            counts = np.diff(np.from_dlpack(table.offsets))
            self._counts.append(counts)
            self._present.append(np.ones(len(counts), bool) if present is None else np.from_dlpack(present))
            self._one_row = table.one_row

    def take(self) -> ak.Array:
        """Gives a list of records for each event, or one record. An event that lacks the table gets None."""
        names = list(self._columns)
        # Each column's parts are freed before the next column is joined.
        columns = [ak.contents.NumpyArray(_joined(self._columns.pop(name))) for name in names]
        layout = ak.contents.RecordArray(columns, names)
        if not self._counts:
            return ak.Array(layout)
        offsets = np.concatenate([[0], np.cumsum(_joined(self._counts))])
        present = _joined(self._present)
        if not self._one_row:
            layout = ak.contents.ListOffsetArray(ak.index.Index64(offsets), layout)
        if not present.all():
            places = offsets[:-1] if self._one_row else np.arange(len(present))
            layout = ak.contents.IndexedOptionArray(ak.index.Index64(np.where(present, places, -1)), layout)
        return ak.Array(layout)


def event_rows() -> Rows:
    return Rows(number=np.int64, run=np.int64, luminosity_block=np.int64, weight=np.float64)


def _joined(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
