"""What goes to the store and what comes back, as plain values that cross between processes."""

from dataclasses import dataclass, field, replace
from typing import Any

from runner.analysis.finished import Row, View
from runner.model.result_file import Curve

Artifacts = dict[str, str | bytes]

PARENT_TAG = "mlflow.parentRunId"
OWNER_TAG = "owner"  # the command that wrote the run
KIND_TAG = "kind"  # "run" or "sweep", on what a command gave; a sweep's children have none
SWEEP_FILE = "sweep.json"


@dataclass(frozen=True)
class DatasetRecord:
    name: str
    digest: str
    profile: str


@dataclass
class RunRecord:
    name: str
    started: float
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    dataset: DatasetRecord | None = None
    artifacts: Artifacts = field(default_factory=dict)
    status: str = "FINISHED"

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "RunRecord":
        return replace(cls(**fields), dataset=DatasetRecord(**fields["dataset"]))


def tags_of(row: Row) -> dict[str, str]:
    return {
        "outcome": row.outcome,
        "fingerprint": row.fingerprint,
        "version": row.version,
        "chosen": ",".join(row.chosen),
    }


@dataclass
class Selection:
    """Stored runs, and how their sweep would show them."""

    rows: list[Row]
    title: str = ""
    view: View = View()
    command: str | None = None
    is_sweep: bool = True
    gone: int = 0  # runs that a sweep lists and that have since been deleted
