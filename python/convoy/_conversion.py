"""Gives a producer's result the type that it has declared, where that changes no value."""

import re
from typing import Any

from ._table import is_on_gpu

NUMBER_TYPE = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)")


def converted(array: Any, declared: str) -> Any:
    """Returns the array as it is if it has that type, or cannot be given it.

    On a GPU only the two types decide, since a look at the values would make the host wait.
    """
    given = str(getattr(array, "dtype", "")).rpartition(".")[2]
    if given == declared or not NUMBER_TYPE.fullmatch(given):
        return array
    import numpy as np

    # NumPy takes it as safe to turn an integer of 64 bits into a float.
    is_always_exact = np.can_cast(given, declared) and not given.endswith("int64")
    if is_on_gpu(array):
        from array_api_compat import array_namespace

        library = array_namespace(array)
        return library.astype(array, getattr(library, declared)) if is_always_exact else array
    values = np.asarray(array)
    with np.errstate(all="ignore"):
        result = values.astype(declared)
    # A long double holds every value of both types.
    is_exact = is_always_exact or np.array_equal(
        result.astype(np.longdouble), values.astype(np.longdouble), equal_nan=True
    )
    return result if is_exact else array
