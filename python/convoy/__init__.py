"""Convoy runs physics events through a pipeline of modules, on a GPU or the CPU.

`run` and `batches` run a config. `producer` makes a module of a Python function, which is called once for each
batch of events. `merge` joins the results of separate jobs.
"""

from . import _libraries  # noqa: F401
from ._core import version as __version__
from ._errors import ConfigError, Error
from ._jobs import batches, run
from ._merging import merge
from ._padding import pad
from ._producer import Producer, producer
from ._results import Batch, Result
from ._table import Table

__all__ = [
    "Batch",
    "ConfigError",
    "Error",
    "Producer",
    "Result",
    "Table",
    "__version__",
    "batches",
    "merge",
    "pad",
    "producer",
    "run",
]
