from collections.abc import Callable
from typing import Any

from . import _core
from ._errors import Error

FromDlpack = Callable[[Any], Any]


def is_on_gpu(array: Any) -> bool:
    dlpack_cuda, dlpack_managed = 2, 13
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in (dlpack_cuda, dlpack_managed)


def has_masked_values(array: Any) -> bool:
    return any(kind.__name__ == "MaskedArray" for kind in type(array).__mro__) and bool(array.mask.any())


class Table:
    """A table of a whole batch, whose columns are arrays over the rows of all its events.

    `table.pt` and `table["pt"]` give a column. Event `i` has the rows from `offsets[i]` up to `offsets[i + 1]`, and
    `len(table)` is the number of all rows. If a column is named `offsets` or `columns`, that attribute is refused:
    write `table["offsets"]` for the column, and `table.offsets_` for the attribute.
    """

    def __init__(self, view: _core.TableView, from_dlpack: FromDlpack) -> None:
        self._views = dict(view.columns)
        self._offsets = view.offsets
        self._rows = view.rows
        self._from_dlpack = from_dlpack

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        self._refuse_if_column("columns")
        return self.columns_

    @property
    def offsets(self) -> Any:
        """An int64 array beside the columns, with the first row of each event and then the number of rows.

        It is None for `events`, which has one row for each event.
        """
        self._refuse_if_column("offsets")
        return self.offsets_

    @property
    def columns_(self) -> list[str]:
        return list(self._views)

    @property
    def offsets_(self) -> Any:
        return None if self._offsets is None else self._from_dlpack(self._offsets)

    def _refuse_if_column(self, name: str) -> None:
        if name in self._views:
            raise Error(f"the table has a column {name!r}; write table[{name!r}] for it, or else table.{name}_")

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
