from typing import Any

from ._table import has_masked_values, is_on_gpu


def pad(values: Any, length: int, *, offsets: Any = None, counts: Any = None, fill: float = 0) -> tuple[Any, Any]:
    """Brings lists of rows to one length, and returns them with a mask that is true for the real rows.

    `values` has the rows of all lists, one list after another. Give either their `offsets`, as a table has them for
    its events, or the `counts` of their rows. A longer list is cut, and a shorter one is filled with `fill`. The two
    results have the shapes `(lists, length, ...)` and `(lists, length)`.

    The arrays may be of NumPy, PyTorch, CuPy or any other library of the array API standard. On a GPU, the host does
    not wait for the result, and so cannot check that the lists have as many rows as `values`.
    """
    from array_api_compat import array_namespace, device

    if (offsets is None) == (counts is None):
        raise TypeError("pad takes either offsets or counts")
    if length < 0:
        raise ValueError(f"the length must be 0 or more, not {length}")
    if any(map(has_masked_values, (values, offsets, counts))):
        raise ValueError("pad cannot take masked values; the array's method filled() replaces them")
    xp = array_namespace(values)
    if not xp.isdtype(values.dtype, ("real floating", "complex floating")) and not float(fill).is_integer():
        raise ValueError(f"values of the type {values.dtype} cannot be filled with {fill}")
    if offsets is None:
        counts = xp.astype(counts, xp.int64)
        starts = xp.cumulative_sum(counts) - counts
    else:
        offsets = xp.astype(offsets, xp.int64)
        # The offsets of a slice of the lists reach beyond the values, if those are sliced too.
        starts = offsets[:-1] - offsets[:1] * (offsets[-1:] > values.shape[0])
        counts = offsets[1:] - offsets[:-1]
    if not is_on_gpu(values) and (xp.any(counts < 0) or xp.any(starts < 0)):
        raise ValueError("no count or offset may be negative, and the offsets may not fall")
    if not is_on_gpu(values) and (rows := int(xp.sum(counts))) != values.shape[0]:
        raise ValueError(f"the lists have {rows} rows in all, but there are {values.shape[0]} values")
    places = xp.arange(length, device=device(values))
    mask = places < counts[:, None]
    filler = xp.full((1, *values.shape[1:]), fill, dtype=values.dtype, device=device(values))
    # The places beyond a list take the last row, which is the filler.
    return xp.concat([values, filler])[xp.where(mask, starts[:, None] + places, -1)], mask
