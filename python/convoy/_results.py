import dataclasses
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import awkward as ak
    import hist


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
