"""A finished run as a table sees it, whether just computed or read from a store."""

from dataclasses import dataclass

from runner.config.params import Params


@dataclass(slots=True, eq=False)
class Row:
    params: Params
    metrics: dict[str, float]
    outcome: str
    chosen: tuple[str, ...]  # the settings that someone set, as against defaults
    fingerprint: str
    version: str  # changes with the data or the code, but not with the settings
    run_id: str = ""
    reused: bool = False
    diagnosis: str | None = None
    artifact_uri: str = ""  # of a run that was read from a store


@dataclass(frozen=True)
class View:
    """How a sweep asked to be summarised."""

    rank_by: str = "accuracy"
    swept: tuple[str, ...] = ()
    show: tuple[str, ...] = ()  # further metrics
