"""What a job gives."""

import collections
import dataclasses
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import awkward as ak
    import hist

    from ._core import Plot
    from ._running import Delivery


@dataclasses.dataclass(frozen=True)
class Result:
    """What `run` gives."""

    tables: dict[str, "ak.Array"]
    """The kept tables, by the names in `keep`. All have one entry for each of `events`."""

    events: "ak.Array | None"
    """The `number`, `run`, `luminosity_block` and `weight` of the kept events; None if nothing was kept."""

    histograms: dict[str, "hist.Hist"]
    """By the label of their module. A variation of the weights is under "LABEL.NAME"."""

    report: dict[str, Any]
    """What `--report` writes."""

    warnings: list[str]
    """They also go to the logger "convoy"."""

    _stored: dict[str, bytes] = dataclasses.field(default_factory=dict)
    """The histograms with their records, by which `merge` adds them."""

    def __repr__(self) -> str:
        events = self.report["events"]["read"]
        return f"<convoy.Result of {events} events, tables {list(self.tables)}, histograms {list(self.histograms)}>"


@dataclasses.dataclass(frozen=True)
class Batch:
    """What `batches` yields. It has Awkward arrays, or with `from_dlpack` a `Table` in place of each."""

    tables: dict[str, Any]
    """By the names in `keep`."""

    events: Any
    """The `number`, `run`, `luminosity_block` and `weight` of each event."""


def gather(names: list[str] | None, deliveries: Iterable["Delivery"]) -> Batch:
    """Takes all deliveries, of which a job that keeps nothing has none. Only one that does imports Awkward."""
    if names is None:
        collections.deque(deliveries, maxlen=0)
        return Batch({}, None)

    from ._awkward import Rows, event_rows

    events, tables = event_rows(), [Rows() for _ in names]
    for headers, views in deliveries:
        events.add(headers)
        for rows, (view, present) in zip(tables, views):
            rows.add(view, present)
    return Batch({name: rows.take() for name, rows in zip(names, tables)}, events.take())


def concatenate(parts: Sequence[Batch]) -> Batch:
    if not parts or parts[0].events is None:
        return Batch({}, None)

    import awkward as ak

    tables = {name: ak.concatenate([part.tables[name] for part in parts]) for name in parts[0].tables}
    return Batch(tables, ak.concatenate([part.events for part in parts]))


def make_result(kept: Batch, plots: Mapping[str, "Plot"], report: bytes, warnings: list[str]) -> Result:
    histograms: dict[str, Any] = {}
    for label, plot in plots.items():
        from ._histograms import histograms_of

        histograms |= histograms_of(label, plot)
    stored = {label: plot["stored"] for label, plot in plots.items()}
    return Result(kept.tables, kept.events, histograms, json.loads(report), warnings, stored)
