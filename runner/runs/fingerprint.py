"""What a run depends on, as one hash that says when a stored run can be reused."""

import functools
from dataclasses import replace

from runner.config.jobs import Job
from runner.config.spec import RunSpec
from runner.datasets.preparation import load_table, prepare
from runner.errors import BadInput
from runner.files import source_hash
from runner.model.result_file import short_hash
from runner.neurons.own import check_functions
from runner.runs.compute import check_data
from runner.user_code import is_self_contained, read_source


def code_hash() -> str:
    """A hash of the code that turns settings and a table into numbers."""
    training = ("examples.py", "streams.py", "neurons/**/*.py", "datasets/**/*.py")
    own_code = ("isolation.py", "user_code.py")
    scoring = ("runs/compute.py", "config/rates.py", "model/*.py", "analysis/metrics.py")
    intervals = ("analysis/statistics.py", "analysis/sampling.py")
    return source_hash(*training, *own_code, *scoring, *intervals)


def own_files(spec: RunSpec) -> dict[str, str]:
    """The paths of the user's Python that a run depends on, by the setting that names each."""
    sections = {"dataset": spec.dataset, **vars(spec.learner)}
    files = {f"{name}.file": getattr(section, "file", None) for name, section in sections.items()}
    return {key: path for key, path in files.items() if path}


def own_sources(spec: RunSpec) -> dict[str, str]:
    return {key: read_source(path) for key, path in own_files(spec).items()}


class Fingerprinter:
    """Tries each distinct dataset and setting once, however many jobs share it."""

    def __init__(self) -> None:
        self._settings: dict[RunSpec, tuple[str, str]] = {}
        self._digests: dict[object, str] = {}
        self._faults: dict[object, BadInput] = {}
        self._is_self_contained = functools.cache(is_self_contained)

    def covers(self, spec: RunSpec) -> bool:
        """Whether the fingerprint holds all that the run depends on."""
        files = own_files(spec)
        if "dataset.file" in files and not load_table(spec.dataset, 0).is_drawn:
            del files["dataset.file"]  # the data's hash covers whatever it read
        return all(map(self._is_self_contained, files.values()))

    def identify(self, job: Job) -> tuple[str, str]:
        """A run's fingerprint, and the version of its data and code; BadInput if it cannot run."""
        spec, setting = job.spec, replace(job.spec, seed=0)
        if setting not in self._settings:
            digest = self._data_hash(setting)
            check_functions(spec.learner)
            version = short_hash(digest, code_hash(), own_sources(spec))
            self._settings[setting] = short_hash(version, setting.as_config()), version[:8]
        fingerprint, version = self._settings[setting]
        return short_hash(fingerprint, spec.seed), version

    def _data_hash(self, spec: RunSpec) -> str:
        """Try the data. Drawn data follows from the code and the seed, so any seed will do."""
        needs = spec.dataset, spec.folds, spec.learner.neuron.weights, spec.learner.training.keep
        if needs not in self._digests and needs not in self._faults:
            try:
                check_data(spec, prepare(spec.dataset, 0))
                if spec.folds:
                    prepare(spec.dataset, 0, fold=(0, spec.folds))
                self._digests[needs] = load_table(spec.dataset, 0).digest
            except BadInput as error:
                self._faults[needs] = error
        if needs in self._faults:
            raise self._faults[needs].with_traceback(None)
        return self._digests[needs]
