"""Joins the results of separate jobs."""

import json
from collections.abc import Iterable
from typing import Any

from . import _core
from ._errors import Error
from ._results import Batch, Result, concatenate, make_result


def merge(results: Iterable[Result], *, force: bool = False) -> Result:
    """Joins the results of shards, or of one config on different files, into what one job would have given.

    Histograms and reports are added, and a histogram that is normalised is normalised to the whole sample. Kept tables
    follow each other in the given order. Output files are left alone; the command `convoy merge` joins those.

    Args:
        force: Joins them even if they do not seem to belong together, or if shards are still missing.

    Raises:
        Error: An event would count twice, a shard is missing, or the results are of different jobs.
    """
    results = list(results)
    if not results or not all(isinstance(result, Result) for result in results):
        raise TypeError("merge takes one or more results of convoy.run")
    reports = [json.dumps(result.report).encode() for result in results]
    # The record does not know the events of every source, but no two runs take the very same times.
    if not force and len(set(reports)) < len(reports):
        raise Error("a result is given twice; use force=True to count it twice")
    try:
        report = _core.join_reports(reports, force)
    except Error as error:
        raise Error(str(error).replace("--force", "force=True")) from None
    first = results[0]
    for place, result in enumerate(results):
        if _contents_of(result) != _contents_of(first):
            raise Error(f"result {place} has other tables or histograms than result 0")
        _refuse_changed_histograms(place, result)
    plots = {}
    for label in first._stored:
        try:
            plots[label] = _core.join_plots([result._stored[label] for result in results], force)
        except Error as error:
            raise Error(f"cannot add the histogram '{label}': {error}") from None
    kept = [Batch(result.tables, result.events) for result in results]
    warnings = list(dict.fromkeys(warning for result in results for warning in result.warnings))
    return make_result(concatenate(kept), plots, report, warnings)


def _contents_of(result: Result) -> object:
    return (
        {name: set(table.fields) for name, table in result.tables.items()},
        set(result._stored),
        result.events is None,
    )


def _refuse_changed_histograms(place: int, result: Result) -> None:
    """The sums are added as the job has left them, so a change would be lost."""
    if not result.histograms:
        return

    import numpy as np

    from ._histograms import histograms_of

    original: dict[str, Any] = {}
    for label, stored in result._stored.items():
        original |= histograms_of(label, _core.join_plots([stored], True))
    for name, given in result.histograms.items():
        is_known = name in original and given.axes.extent == original[name].axes.extent
        if not is_known or not np.allclose(given.values(True), original[name].values(True), rtol=1e-9, atol=0):
            raise Error(f"the histogram '{name}' of result {place} has been changed; merge first, and change the sum")
