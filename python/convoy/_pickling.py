"""Pickles producers with their code, so that a worker needs only the installed libraries that they use."""

import copyreg
import functools
import io
import sys
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any

import cloudpickle

from ._errors import Error
from ._fingerprint import is_users, own_files_imported_by
from ._producer import Producer

_lock = threading.Lock()  # What cloudpickle takes by value is a setting of the whole process.


def pickle_by_value(producers: list[Producer]) -> bytes:
    with _lock:
        known = cloudpickle.list_registry_pickle_by_value()
        own = {
            module
            for name, module in list(sys.modules.items())
            if name not in known and getattr(module, "__name__", None) == name and is_users(module)
        }
        try:
            for module in own:
                cloudpickle.register_pickle_by_value(module)
            file = io.BytesIO()
            _Pickler(file).dump(producers)
            return file.getvalue()
        except Error:
            raise
        except Exception as error:
            raise Error(
                f"a producer cannot be sent to the workers: {error}. Make that object in a function with "
                "functools.cache, which the producer calls"
            ) from None
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """The first two would otherwise be pickled by their names, and the third has a lock."""
        if isinstance(value, Producer):
            return copyreg.__newobj__, (Producer,), vars(value) | {"neighbours": None}  # type: ignore[attr-defined]
        if isinstance(value, functools._lru_cache_wrapper) and is_users(sys.modules.get(value.__module__)):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, FunctionType) and (late := own_files_imported_by(value)):
            raise Error(
                f"{value.__qualname__} imports {late[0]} when it is called, so that cannot be sent to the workers; "
                "import it at the top of the file"
            )
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
