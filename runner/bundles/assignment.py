"""An experiment file as a marking scheme: the runs that it asks for, and what it expects."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from runner.analysis.finished import View
from runner.analysis.summary import Summary
from runner.bundles.archive import Bundle
from runner.config.composition import assign
from runner.config.defaults import merged
from runner.config.expectations import Expectation
from runner.config.folders import GROUPS
from runner.config.from_data import DataDefaults
from runner.config.grid import Axis
from runner.config.jobs import Job
from runner.config.params import as_text, describe, flatten, settings_in
from runner.config.plan import make_plan
from runner.config.spec import (
    RunSpec,
    find_setting,
    path_keys,
    resolve,
    section_settings,
    spec_of,
    unknown_key,
)
from runner.datasets.base import DatasetSpec
from runner.datasets.own import OwnTable
from runner.datasets.preparation import load_table
from runner.errors import BadInput
from runner.runs.completing import complete
from runner.runs.expecting import check_expectations
from runner.settings import is_param, settings_of

_NEVER_COMPARED = {
    "training.trace",
    "from_rows",
    "dataset.reader_version",
    *(f"{group}.label" for group in GROUPS),
}
_AFTER_LOADING = {
    f"dataset.{key}" for key in (*settings_of(DatasetSpec), "test_fraction", "max_words")
}
# A student with version 0.1 had these defaults for a table, whatever its rows.
_USUAL_IN_FORMAT_1 = {"sigmoid": {"learning_rate": 0.01}, "other": {"learning_rate": 0.0002}}
Choices = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Exercise:
    """One run that the assignment asks for."""

    job: Job
    data_hashes: set[str]  # of its own file, which may have any name

    def wanted(
        self, choices: dict[str, Any], free: tuple[str, ...], is_old: bool
    ) -> dict[str, Any]:
        """The fixed settings. A default that follows from the student's choices goes with them."""
        config = {key: value for key, value in self.job.as_written().items() if key not in free}
        for key, value in choices.items():
            config = assign(config, key, value)
        try:
            if is_old and isinstance(self.job.spec.dataset, OwnTable):
                spec = resolve(merged({"dataset": {"usual": _USUAL_IN_FORMAT_1}}, config))
            else:
                spec = spec_of(DataDefaults().decide(config))
        except BadInput:  # the choices do not go with the rest, which will show as a difference
            spec = self.job.spec
        ignored = {*_NEVER_COMPARED, *path_keys()}
        return {
            key: value
            for key, value in flatten(spec).items()
            if key not in ignored and not _is_free(key, free) and not self._is_reading(key)
        }

    def _is_reading(self, key: str) -> bool:
        """A file is judged by its rows, and not by its name or the way in which it was read."""
        return bool(self.data_hashes) and key.startswith("dataset.") and key not in _AFTER_LOADING

    def choices_in(self, values: dict[str, Any], free: tuple[str, ...]) -> Choices:
        """What a run was free to choose. Defaults follow from the student's copy of the rows."""
        is_alike = values["dataset.name"] == self.job.spec.dataset.name
        return tuple(
            (key, value)
            for key, value in values.items()
            if _is_free(key, free)
            or (is_alike and (self._is_reading(key) or key == "dataset.file"))
        )


@dataclass(frozen=True)
class Assignment:
    exercises: list[Exercise]
    free: tuple[str, ...]
    expectations: tuple[Expectation, ...]
    rank_by: str

    def faults(self, bundle: Bundle, specs: list[RunSpec]) -> tuple[str, str]:
        """Say which run a recomputed bundle lacks, or else which expectations it misses."""
        documents = dict(zip(bundle.selection().runs, bundle.documents, strict=True))
        values = {run: flatten(spec) for run, spec in zip(documents, specs, strict=True)}
        spec_of_run = dict(zip(documents, specs, strict=True))
        is_old, judged = bundle.manifest["format"] == 1, []
        for exercise in self.exercises:
            choices = {run: exercise.choices_in(values[run], self.free) for run in documents}
            wanted = {c: exercise.wanted(dict(c), self.free, is_old) for c in set(choices.values())}
            gaps = {run: _gaps(values[run], wanted[choices[run]], self.free) for run in documents}
            for run, document in documents.items():
                used = document["provenance"]["data_hash"]
                if exercise.data_hashes and used not in exercise.data_hashes:
                    gaps[run].insert(0, "It used other data")
            settings = settings_in(exercise.job.spec)
            if all(gaps.values()):
                nearest = "; ".join(min(gaps.values(), key=len)[:3])
                if len(self.exercises) == 1:
                    return f"{nearest}.", ""
                name = describe(settings, exercise.job.chosen)
                return f"No run is {name}. In the nearest, {nearest}.", ""
            paths = {key: settings[key] for key in path_keys() if key in settings}
            # Among runs that differ in free settings, the answer is the winner with all its seeds.
            fitting = [run for run in documents if not gaps[run]]
            complete(fitting, spec_of_run.__getitem__)
            rankings = Summary(fitting, View(self.rank_by)).rankings
            best = [run for one in rankings if one.winner for run in one.winner.runs]
            for run in best or fitting:
                run.settings |= paths  # `when` names files as the assignment does
                run.chosen = tuple(key for key in run.chosen if key not in paths)
                judged.append(run)
        runs = list(dict.fromkeys(judged))
        checks = check_expectations(self.expectations, runs, documents.__getitem__)
        return "", "; ".join(str(check) for check in checks if not check.met)


def _gaps(values: dict[str, Any], wanted: dict[str, Any], free: tuple[str, ...]) -> list[str]:
    unasked = [key for key in values if is_param(key) and not _is_free(key, free)]
    return [
        f"{key.removesuffix('.name')} is {as_text(values.get(key))[:60]}, where the assignment "
        f"has {as_text(value)[:60]}"
        for key, value in (dict.fromkeys(unasked) | wanted).items()
        if values.get(key) != value
    ]


def _is_free(key: str, free: tuple[str, ...]) -> bool:
    return any(key == one or key.startswith(f"{one}.") for one in free)


def _hashes(dataset: DatasetSpec) -> set[str]:
    """The hash of the rows, also as a student with version 0.1 would have read them."""
    hashes = {load_table(dataset, 0).digest}
    if isinstance(dataset, OwnTable):
        with contextlib.suppress(BadInput):
            hashes.add(load_table(replace(dataset, reader_version=1), 0).digest)
    return hashes


def read_assignment(file: Path) -> Assignment:
    plan = make_plan([], True, values=[Axis("experiment", (str(file),))])
    if plan.spaces:
        raise BadInput(f"{file} is a search, with no fixed runs. List the settings under free.")
    if plan.retrain:
        raise BadInput(f"{file} retrains its winners, so its runs are not fixed. Remove retrain.")
    listed = plan.free if isinstance(plan.free, list) else [plan.free]
    free = tuple(str(key) for key in listed if key is not None)
    for key in free:
        if not find_setting(key) and key not in section_settings():
            raise unknown_key(key)

    exercises = []
    for job in plan.jobs:
        dataset = job.spec.dataset
        has_files = getattr(dataset, "path", None) or getattr(dataset, "fold_paths", None)
        is_fixed = has_files and not _is_free("dataset.path", free)
        exercises.append(Exercise(job, _hashes(dataset) if is_fixed else set()))
    return Assignment(exercises, free, plan.expectations, plan.options.rank_by)
