"""Finished runs as a table sees them, whether just computed, stored or handed in."""

from collections.abc import Sequence
from dataclasses import dataclass

from runner.analysis.sampling import Sampling
from runner.config.params import Settings, describe


@dataclass(slots=True, eq=False)
class FinishedRun:
    settings: Settings
    metrics: dict[str, float]
    outcome: str
    chosen: tuple[str, ...]  # the settings that someone set, as against defaults
    fingerprint: str
    version: str  # changes with the data or the code, but not with the settings
    run_id: str = ""
    reused: bool = False
    diagnosis: str | None = None
    artifact_uri: str = ""  # of a run that was read from a store
    sampling: Sampling | None = None  # version 0.1 did not store it
    data_hash: str = ""

    @property
    def name(self) -> str:
        return describe(self.settings, self.chosen)

    @property
    def has_trials(self) -> bool:
        return "epochs_std" in self.metrics


def setting_of(settings: Settings) -> frozenset[tuple[str, object]]:
    """What all the seeds of one setting share. A default may follow each seed's training rows."""
    varying = ("seed", *settings.get("from_rows", ()))
    return frozenset(item for item in settings.items() if item[0] not in varying)


@dataclass(frozen=True)
class Shortfall:
    """What a sweep lacks, because it was stopped or some of its runs failed or were deleted."""

    finished: int
    planned: int | None  # version 0.1 did not store it
    lacks_a_setting: bool
    failures: Sequence[Sequence[str]] = ()  # each failed run's name, and why
    name: str = "This sweep"

    def __str__(self) -> str:
        planned = "an unknown number of" if self.planned is None else f"{self.planned:,}"
        return f"{self.finished:,} of {planned} runs"


@dataclass(frozen=True)
class View:
    """How a sweep asked to be summarised, and whether it is whole."""

    rank_by: str = "accuracy"
    swept: tuple[str, ...] = ()
    show: tuple[str, ...] = ()  # further metrics
    shortfall: Shortfall | None = None
    holds_out: bool = True  # a bundle from version 0.1 has only its training scores


@dataclass
class Selection:
    """The runs that one table or report is about."""

    runs: list[FinishedRun]
    title: str = ""
    view: View = View()
    command: str | None = None
    is_sweep: bool = True
