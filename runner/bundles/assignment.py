"""An experiment file as a marking scheme: the runs that it asks for, and what it expects."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.config.composition import assign
from runner.config.expectations import Expectation
from runner.config.grid import Axis
from runner.config.params import as_text, describe, flatten, params_of
from runner.config.plan import Job, make_plan
from runner.config.spec import (
    SECTIONS,
    Config,
    RunSpec,
    all_settings,
    path_keys,
    resolve,
    unknown_key,
)
from runner.datasets.base import DatasetSpec
from runner.datasets.preparation import forget, load_table
from runner.errors import BadInput, Inapplicable
from runner.settings import defaults_of

_SECTIONS = (*SECTIONS, "dataset")
_NEVER_COMPARED = {"training.trace", "dataset.label", "neuron.label", "activation.label"}
_AFTER_LOADING = {f"dataset.{key}" for key in (*defaults_of(DatasetSpec), "test_fraction")}


@dataclass(frozen=True)
class Exercise:
    """One run that the assignment asks for."""

    job: Job
    config: Config  # as the teacher wrote it, with the defaults still open
    data_hash: str | None  # of its own file, which may have any name

    def wanted(self, choices: dict[str, Any], free: tuple[str, ...]) -> dict[str, Any]:
        """The fixed settings. A default that follows from the student's choices goes with them."""
        config: Config = self.config | {section: {} for section in free if section in _SECTIONS}
        for key, value in choices.items():
            config = assign(config, key, value)
        try:
            spec = resolve(config)
        except BadInput:  # the choices do not go with the rest, which will show as a difference
            spec = self.job.spec
        ignored = {*_NEVER_COMPARED, *path_keys()}
        return {
            key: value
            for key, value in flatten(spec).items()
            if key not in ignored
            and not _is_free(key, free)
            # A file is judged by its rows, and not by its name or the way in which it was read.
            and not (self.data_hash and key.startswith("dataset.") and key not in _AFTER_LOADING)
        }


@dataclass(frozen=True)
class Assignment:
    exercises: list[Exercise]
    free: tuple[str, ...]
    expectations: tuple[Expectation, ...]
    rank_by: str

    def match(self, runs: Sequence[tuple[RunSpec, str]]) -> tuple[dict[Job, list[int]], str]:
        """Which of the runs (a spec and its data's hash) answer each job, and what none answers."""
        handed_in = [(flatten(spec), digest) for spec, digest in runs]
        choices = [
            tuple(item for item in values.items() if _is_free(item[0], self.free))
            for values, _ in handed_in
        ]
        answers, fault = {}, ""
        for exercise in self.exercises:
            wanted = {made: exercise.wanted(dict(made), self.free) for made in set(choices)}
            gaps = [
                ["It used other data"] * (exercise.data_hash not in (None, digest))
                + [
                    f"{key.removesuffix('.name')} is {as_text(values.get(key))[:60]}, where the "
                    f"assignment has {as_text(value)[:60]}"
                    for key, value in wanted[made].items()
                    if values.get(key) != value
                ]
                for (values, digest), made in zip(handed_in, choices, strict=True)
            ]
            job = exercise.job
            answers[job] = [place for place, gap in enumerate(gaps) if not gap]
            if all(gaps) and not fault:
                name = describe(params_of(job.spec), job.chosen)
                lacks = f"No run is {name}. In the nearest, " * (len(self.exercises) > 1)
                fault = f"{lacks}{'; '.join(min(gaps, key=len)[:3])}."
        return answers, fault


def _is_free(key: str, free: tuple[str, ...]) -> bool:
    return key in free or key.partition(".")[0] in free


def read_assignment(file: Path) -> Assignment:
    plan = make_plan([], True, values=[Axis("experiment", (str(file),))])
    if plan.spaces:
        raise BadInput(f"{file} is a search, with no fixed runs. List the settings under free.")
    listed = plan.free if isinstance(plan.free, list) else [plan.free] * (plan.free is not None)
    free = tuple(map(str, listed))
    for key in free:
        if key not in (*all_settings(), *_SECTIONS):
            raise unknown_key(key)

    forget()

    def data_hash(spec: RunSpec) -> str | None:
        is_fixed = getattr(spec.dataset, "path", None) and not _is_free("dataset.path", free)
        return load_table(spec.dataset, 0).digest if is_fixed else None

    configs = {}
    for config in plan.configs():
        with contextlib.suppress(Inapplicable):
            configs[resolve(config)] = config
    exercises = [Exercise(job, configs[job.spec], data_hash(job.spec)) for job in plan.jobs]
    return Assignment(exercises, free, plan.expectations, plan.options.rank_by)
