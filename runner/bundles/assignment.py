"""An experiment file as a marking scheme: the runs that it asks for, and what it expects."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.config.expectations import Expectation
from runner.config.grid import Axis
from runner.config.params import as_text, describe, flatten, params_of
from runner.config.plan import Job, make_plan
from runner.config.spec import SECTIONS, RunSpec, all_settings, path_keys, unknown_key
from runner.datasets.base import DatasetSpec
from runner.datasets.preparation import forget, load_table
from runner.errors import BadInput
from runner.settings import defaults_of

_NEVER_COMPARED = {"training.trace", "dataset.label", "neuron.label", "activation.label"}
_AFTER_LOADING = {f"dataset.{key}" for key in (*defaults_of(DatasetSpec), "test_fraction")}


@dataclass(frozen=True)
class Assignment:
    jobs: list[Job]
    data_hashes: list[str | None]  # of each job's own file, which may have any name
    free: tuple[str, ...]
    expectations: tuple[Expectation, ...]

    def match(self, runs: Sequence[tuple[RunSpec, str]]) -> tuple[dict[int, Job], str]:
        """Which of the runs (a spec and its data's hash) answer a job, and what is not answered."""
        handed_in = [(flatten(spec), digest) for spec, digest in runs]
        answers: dict[int, Job] = {}
        fault = ""
        for job, data_hash in zip(self.jobs, self.data_hashes, strict=True):
            wanted = self._fixed(job, data_hash)
            gaps = [
                ["It used other data"] * (data_hash not in (None, digest))
                + [
                    f"{key.removesuffix('.name')} is {as_text(values.get(key))[:60]}, where the "
                    f"assignment has {as_text(value)[:60]}"
                    for key, value in wanted.items()
                    if values.get(key) != value
                ]
                for values, digest in handed_in
            ]
            answers |= {place: job for place, gap in enumerate(gaps) if not gap}
            if all(gaps) and not fault:
                name = describe(params_of(job.spec), job.chosen)
                lacks = f"No run is {name}. In the nearest, " * (len(self.jobs) > 1)
                fault = f"{lacks}{'; '.join(min(gaps, key=len)[:3])}."
        return answers, fault

    def _fixed(self, job: Job, data_hash: str | None) -> dict[str, Any]:
        """A file is judged by its rows, and not by its name or the way in which it was read."""
        return {
            key: value
            for key, value in flatten(job.spec).items()
            if key not in (*_NEVER_COMPARED, *path_keys())
            and not _is_free(key, self.free)
            and not (data_hash and key.startswith("dataset.") and key not in _AFTER_LOADING)
        }


def _is_free(key: str, free: tuple[str, ...]) -> bool:
    return key in free or key.partition(".")[0] in free


def read_assignment(file: Path) -> Assignment:
    plan = make_plan([], True, values=[Axis("experiment", (str(file),))])
    if plan.spaces:
        raise BadInput(f"{file} is a search, with no fixed runs. List the settings under free.")
    listed = plan.free if isinstance(plan.free, list) else [plan.free] * (plan.free is not None)
    free = tuple(map(str, listed))
    for key in free:
        if key not in (*all_settings(), *SECTIONS, "dataset"):
            raise unknown_key(key)

    forget()

    def data_hash(spec: RunSpec) -> str | None:
        is_fixed = getattr(spec.dataset, "path", None) and not _is_free("dataset.path", free)
        return load_table(spec.dataset, 0).digest if is_fixed else None

    return Assignment(plan.jobs, [data_hash(j.spec) for j in plan.jobs], free, plan.expectations)
