"""What goes to the store and what comes back, as plain values that cross between processes."""

import contextlib
import functools
import json
import re
import sys
import time
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

from runner.analysis.finished import FinishedRun
from runner.analysis.sampling import Sampling
from runner.config.folders import GROUPS
from runner.config.params import Params, Settings, as_params, as_text
from runner.model.result_file import Curve, without_old_intervals

Artifacts = dict[str, str | bytes]

PARENT_TAG = "mlflow.parentRunId"
OWNER_TAG = "owner"  # the command that wrote the run
KIND_TAG = "kind"  # "run" or "sweep", on what a command gave; a sweep's children have none
TYPED_TAG = "typed_params"  # as JSON, those params that are not text
SEAL_TAG = "runner_seal"  # shows any later edit, and keeps what result.json does not hold
SAMPLING_TAG = "sampling"  # as JSON, where its rows come from
ORIGINAL_TAG = "copy_of"  # on a reused run: the id of the run that was computed
PLAN_TAG = "plan"  # on a parent: the same for every command that may resume it
RESUMED_TAG = "resumed"  # on a parent: when it was last resumed, in milliseconds
RANK_TAG = "rank"  # the place of a run's setting in its sweep, for the UI to sort by
JOB_TAG = "job"  # on a failed run: what messages call it
DESCRIPTION_TAG = "mlflow.note.content"
COLOUR_TAG = "mlflow.runColor"
COMPARISON = "comparison/"  # these metrics are for the UI alone
_SEALED_TAGS = ("outcome", "fingerprint", "version", "chosen", TYPED_TAG, SAMPLING_TAG)
LONGEST_TAG = 8000


@dataclass
class RunRecord:
    """A run to store, or what to add to a stored one."""

    name: str = ""
    started: float = field(default_factory=time.time)
    params: Params = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    dataset: dict[str, str] = field(default_factory=dict)  # its name, digest and profile
    artifacts: Artifacts = field(default_factory=dict)
    status: str | None = None  # how it ended; none leaves it as it is


def tags_of(run: FinishedRun) -> dict[str, str]:
    tags = {"outcome": run.outcome, "fingerprint": run.fingerprint, "version": run.version}
    tags["chosen"] = ",".join(run.chosen)
    typed = {key: value for key, value in run.settings.items() if not isinstance(value, str)}
    text = json.dumps(typed, ensure_ascii=False, separators=(",", ":"))
    if len(text) <= LONGEST_TAG:
        tags[TYPED_TAG] = text
    if run.sampling:
        tags[SAMPLING_TAG] = json.dumps(asdict(run.sampling))
    tags[SEAL_TAG] = _seal(as_params(run.settings), tags)
    return tags


def _seal(params: Params, tags: dict[str, str]) -> str:
    content = json.dumps([params, [tags.get(name) for name in _SEALED_TAGS]], sort_keys=True)
    return f"{tags.get('fingerprint')}-{tags.get('version')}-{zlib.crc32(content.encode()):08x}"


def is_sealed(params: Params, tags: dict[str, str]) -> bool:
    return tags[SEAL_TAG] == _seal(params, tags)


def identity(tags: dict[str, str]) -> tuple[str | None, str | None]:
    """An edited run's fingerprint and version: from its seal, or else from what tags are left."""
    if sealed := re.fullmatch(r"(\w+)-(\w+)-[0-9a-f]{8}", tags.get(SEAL_TAG, "")):
        return sealed[1], sealed[2]
    return tags.get("fingerprint"), tags.get("version")


def finished_run(params: Params, metrics: dict[str, float], tags: dict[str, str]) -> FinishedRun:
    """A run from what is stored of it. Interned text keeps a large store small in memory."""
    settings: Settings = {sys.intern(key): sys.intern(text) for key, text in params.items()}
    typed = json.loads(tags[TYPED_TAG]) if TYPED_TAG in tags else _upgraded(params)
    if SAMPLING_TAG not in tags:
        metrics = without_old_intervals(metrics)
    return FinishedRun(
        settings | {key: _frozen(value) for key, value in typed.items()},
        final_metrics(metrics),
        tags["outcome"],
        tuple(map(sys.intern, tags["chosen"].split(","))),
        tags["fingerprint"],
        tags["version"],
        diagnosis=tags.get("diagnosis"),
        sampling=_sampling(tags[SAMPLING_TAG]) if SAMPLING_TAG in tags else None,
    )


def final_metrics(stored: dict[str, float]) -> dict[str, float]:
    """Leave out the activation comparison, and the curves that have no final value."""
    return {
        sys.intern(name): value
        for name, value in stored.items()
        if name != "squared_error" and not name.startswith(("epoch_", COMPARISON))
    }


def original_of(stored: Any) -> str:
    """An id that a computed run shares with all its copies."""
    return str(stored.data.tags.get(ORIGINAL_TAG, stored.info.run_id))


def began(stored: Any) -> int:
    """When the latest command that worked on a run started, in milliseconds."""
    resumed = stored.data.tags.get(RESUMED_TAG, "")
    return int(resumed if resumed.isdecimal() else stored.info.start_time)


@functools.lru_cache(maxsize=256)
def _sampling(text: str) -> Sampling:
    return Sampling(**json.loads(text))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _upgraded(params: Params) -> Settings:
    """The typed params of a run from version 0.1, which stored them only as text."""
    typed: Settings = {}
    for key, text in params.items():
        if text.startswith("[") and text.endswith("]"):  # a list of names, unless it is JSON
            typed[key] = text[1:-1].split(",")
        if key not in (*GROUPS, "dataset.classes"):  # a name is text, even if it is "1"
            with contextlib.suppress(ValueError):
                if as_text(json.loads(text)) == text:
                    typed[key] = json.loads(text)
    return typed
