"""Finished runs as a table sees them, whether just computed, stored or handed in."""

from dataclasses import dataclass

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

    @property
    def name(self) -> str:
        return describe(self.settings, self.chosen)

    @property
    def has_trials(self) -> bool:
        return "epochs_std" in self.metrics


@dataclass(frozen=True)
class View:
    """How a sweep asked to be summarised."""

    rank_by: str = "accuracy"
    swept: tuple[str, ...] = ()
    show: tuple[str, ...] = ()  # further metrics


@dataclass
class Selection:
    """The runs that one table or report is about."""

    runs: list[FinishedRun]
    title: str = ""
    view: View = View()
    command: str | None = None
    is_sweep: bool = True
    gone: int = 0  # runs that a sweep lists and that have since been deleted
