"""Try advice before giving it: train again with other settings, where that is quick."""

from dataclasses import dataclass, replace
from typing import Any

from runner.analysis.result import Result
from runner.config.defaults import merged, nested, shipped
from runner.config.params import as_text
from runner.config.spec import EPOCHS, RATE, RunSpec, resolve
from runner.datasets.preparation import prepare
from runner.errors import BadInput, Failure
from runner.examples import work_of_pass
from runner.neurons.fitting import fit

Change = dict[str, Any]  # settings by their dotted keys
# Work is counted and not timed, so that a run gets the same diagnosis on every machine.
_MOST_WORK = 40_000_000  # multiplications, or some hundredths of a second
_DECIDE_THE_RATE = (
    *("dataset.", "activation.", "training.learning_rate", "training.loss"),
    *("training.l2", "training.batch_size", "training.class_weight"),
)


@dataclass(frozen=True)
class Remedy:
    change: Change
    errors: int | None = None  # on the training rows; None if it was too slow to try
    features: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join(f"{key}={as_text(value)}" for key, value in self.change.items())


class Refits:
    """The refits of one diagnosis, which share one allowance of work."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.work_left = _MOST_WORK

    def best(self, changes: list[Change], most_errors: int) -> Remedy | None:
        """The change with the fewest errors, if it has few enough; or else the first untried."""
        best = untried = None
        for change in map(self._pinned, changes):
            try:
                remedy = self._refit(change)
            except (BadInput, Failure):  # the run would refuse it, or fail with it
                continue
            if remedy is None:
                continue
            if remedy.errors is None:
                untried = untried or remedy
            elif remedy.errors <= most_errors:
                best, most_errors = remedy, remedy.errors - 1
                if remedy.errors == 0:
                    break
        return best or untried

    def _pinned(self, change: Change) -> Change:
        """Add the settings whose defaults would otherwise move with the change."""
        spec, pinned = self.result.spec, dict(change)
        if "neuron.weights" in change and spec.dataset.scale == "none":
            pinned.setdefault("dataset.scale", "none")  # typed weights had turned scaling off
        moves_rate = "neuron" in change or any(key.startswith(_DECIDE_THE_RATE) for key in change)
        if RATE in (spec.from_rows or ()) and moves_rate:
            training, usual = spec.learner.training, shipped("dataset/file")["usual"]["other"]
            pinned.setdefault(RATE, training.learning_rate)
            if training.epochs != usual["epochs"]:  # only the default rate brings more epochs
                pinned.setdefault(EPOCHS, training.epochs)
        return pinned

    def _refit(self, change: Change) -> Remedy | None:
        """Train with the change. Give None if training diverges."""
        spec = self._changed_spec(change)
        work = self._work_per_epoch(spec)
        if work * spec.learner.training.epochs > self.work_left:
            return Remedy(change)
        data = self.result.data
        if spec.dataset != self.result.spec.dataset:
            data = prepare(spec.dataset, spec.seed)
        fitted = fit(spec.learner, data.examples, spec.seed)
        self.work_left -= work * fitted.epochs
        if fitted.outcome == "diverged":
            return None
        share_wrong = 1 - float(fitted.curves["train_accuracy"][-1])
        return Remedy(change, round(share_wrong * data.examples.ends[0]), data.features)

    def _changed_spec(self, change: Change) -> RunSpec:
        """The spec with the change, which goes through the same checks as a command."""
        spec = self.result.spec
        config, of_dataset = spec.as_config(), {}
        for key, value in change.items():
            config = merged(config, nested("neuron.name" if key == "neuron" else key, value))
            if key.startswith("dataset."):
                of_dataset[key.removeprefix("dataset.")] = value
        # A config does not hold arrays that came from Python, so the dataset is changed in place.
        dataset = replace(spec.dataset, **of_dataset)
        return replace(spec, learner=resolve(config).learner, dataset=dataset)

    def _work_per_epoch(self, spec: RunSpec) -> int:
        examples, learner = self.result.data.examples, spec.learner
        rows, training_rows = len(examples.y), examples.ends[0]
        width = work_of_pass(examples.x) // rows  # of sparse rows, only what is stored counts
        if learner.has_own_rule:
            width = examples.x.shape[1]
        work: int = (training_rows + 10) * (width + 30) + rows * (width + 5) // 2
        if learner.training.keep == "pocket":  # each update may score every training row
            work += training_rows**2 * (width + 5) // 4
        if learner.training.solver != "gradient":  # it works out a matrix of all pairs of inputs
            work += (training_rows + examples.x.shape[1]) * examples.x.shape[1] ** 2
        work *= len(self.result.fit.layer)
        is_interpreted = learner.has_own_rule or learner.activation.file is not None
        return 500 * work if is_interpreted else work
