from collections.abc import Callable
from typing import Any

from . import _core

FromDlpack = Callable[[Any], Any]


def is_on_gpu(array: Any) -> bool:
    dlpack_cuda = 2
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] == dlpack_cuda


class Table:
    """A table of a whole batch, whose columns are arrays over the rows of all its events.

    `table.pt` and `table["pt"]` give a column, with no copy. Other modules read the same memory, so do not write to
    it. Event `i` has the rows from `offsets[i]` up to `offsets[i + 1]`, and `len(table)` is the number of all rows.
    """

    def __init__(self, view: _core.TableView, from_dlpack: FromDlpack) -> None:
        self._views = dict(view.columns)
        self._offsets = view.offsets
        self._rows = view.rows
        self._from_dlpack = from_dlpack

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self._views)

    @property
    def offsets(self) -> Any:
        """An int64 array beside the columns, with the first row of each event and then the number of rows.

        It is None for `events`, which has one row for each event.
        """
        return None if self._offsets is None else self._from_dlpack(self._offsets)

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, name: str) -> Any:
        if name not in self._views:
            raise KeyError(f"the table has no column {name!r}; it has {', '.join(self._views)}")
        return self._from_dlpack(self._views[name])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._views:
            raise AttributeError(f"the table has no column {name!r}; it has {', '.join(self._views)}")
        return self[name]

    def __repr__(self) -> str:
        return f"<convoy.Table of {self._rows} rows: {', '.join(self._views)}>"
