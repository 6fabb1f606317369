"""The fingerprint that says when a result can be reused."""

import functools
from dataclasses import dataclass, replace

from runner.config.spec import RunSpec
from runner.datasets.preparation import load_table, prepare
from runner.errors import BadInput
from runner.files import source_hash
from runner.model.result_file import short_hash
from runner.neurons.own import load_activation, load_rule
from runner.runs.compute import check_data
from runner.user_code import read_source


def code_hash() -> str:
    """Of the code that turns settings and a table into numbers."""
    return source_hash(
        *("examples.py", "streams.py", "neurons/*.py", "datasets/**/*.py"),
        *("analysis/metrics.py", "analysis/statistics.py", "runs/compute.py"),
    )


def own_sources(spec: RunSpec) -> dict[str, str]:
    """The user's Python that a run depends on, by the setting that names it."""
    sections = {"dataset": spec.dataset, **vars(spec.learner)}
    files = {f"{name}.file": getattr(section, "file", None) for name, section in sections.items()}
    return {key: read_source(path) for key, path in files.items() if path}


@dataclass(frozen=True, slots=True)
class Identity:
    fingerprint: str
    version: str  # of the data and the code; seeds of one setting share it


class Inspector:
    """Tries each distinct dataset and file once, however many jobs share it."""

    def __init__(self) -> None:
        self._setting = functools.cache(self._inspect)
        self._data = functools.cache(self._try_data)

    def identify(self, spec: RunSpec) -> Identity:
        """Raises BadInput for a job that could not run."""
        found = self._setting(replace(spec, seed=0))
        if isinstance(found, BadInput):
            raise found
        return Identity(short_hash(found.fingerprint, spec.seed), found.version)

    def _inspect(self, spec: RunSpec) -> Identity | BadInput:
        learner = spec.learner
        needs = replace(
            learner,
            neuron=type(learner.neuron)(weights=learner.neuron.weights),
            activation=type(learner.activation)(),
            training=type(learner.training)(keep=learner.training.keep),
        )
        digest = self._data(replace(spec, learner=needs, repeats=1))
        if isinstance(digest, BadInput):
            return digest
        try:
            if learner.neuron.file:
                load_rule(learner.neuron.file)
            if learner.activation.file:
                load_activation(learner.activation.file)
            version = short_hash(digest, code_hash(), own_sources(spec))
        except BadInput as error:
            return error
        return Identity(short_hash(version, spec.as_config()), version[:8])

    def _try_data(self, spec: RunSpec) -> str | BadInput:
        """The data's hash. Drawn data follows from the code and the seed, so any seed will do."""
        try:
            check_data(spec, prepare(spec.dataset, 0))
            if spec.folds:
                prepare(spec.dataset, 0, fold=(0, spec.folds))
            return load_table(spec.dataset, 0).digest
        except BadInput as error:
            return error
