"""The one path from a spec to its result."""

import math
from collections import Counter
from typing import Any

import numpy as np

from runner.analysis.metrics import classification_metrics
from runner.analysis.result import Result
from runner.analysis.statistics import spread
from runner.config.spec import RunSpec
from runner.datasets.preparation import Data, prepare
from runner.errors import BadInput
from runner.examples import PARTS, Floats
from runner.names import STATISTICS, TRIAL_METRICS
from runner.neurons.state import EPOCH_UPDATES
from runner.neurons.training import Fit, Responder, Stop, train


class Stopped(Exception):
    """Another thread asked the work to end."""


def check_data(spec: RunSpec, data: Data) -> None:
    weights, width = spec.learner.neuron.weights, data.examples.x.shape[1]
    if isinstance(weights, tuple) and len(weights) != width:
        raise BadInput(
            f"neuron.weights must be {width} numbers, one for each input "
            f"({', '.join(data.features[:8])}{', ...' * (width > 8)}), but {len(weights)} were "
            "given. The bias goes in neuron.bias."
        )
    if spec.learner.training.keep == "best_validation" and "validation" not in data.examples.parts:
        raise BadInput(
            "training.keep=best_validation needs validation rows. "
            "Add dataset.validation_fraction=0.2."
        )


def compute(spec: RunSpec, stop: Stop | None = None) -> Result:
    def trial(number: int, fold: tuple[int, int] | None = None) -> tuple[Data, Fit]:
        data = prepare(spec.dataset, spec.seed, number, fold)
        check_data(spec, data)
        fit = train(spec.learner, data.examples, spec.seed, number, stop=stop)
        if stop:
            raise Stopped
        return data, fit

    data, fit = trial(0)
    if spec.repeats == 1 and spec.folds is None:
        metrics = _metrics(spec, data, fit)
        return Result(spec, data, fit, fit.outcome, metrics, _named(fit.curves, data), None)

    folds = [(which, spec.folds) for which in range(spec.folds)] if spec.folds else [None]
    count = spec.repeats * len(folds)
    values = {name: np.full(count, np.nan) for name in TRIAL_METRICS}
    outcomes: list[str] = []
    curves = _MeanCurves(spec.learner.training.epochs)
    for number in range(spec.repeats):
        for fold in folds:
            one_data, one_fit = trial(number, fold) if number or fold else (data, fit)
            for name, value in _metrics(spec, one_data, one_fit).items():
                values[name][len(outcomes)] = value
            outcomes.append(one_fit.outcome)
            curves.add(one_fit.curves)

    values = {name: column for name, column in values.items() if not np.isnan(column).all()}
    metrics = {}
    for name, column in values.items():
        found = spread(column[~np.isnan(column)])
        metrics |= {name: found.mean} | {f"{name}_{s}": getattr(found, s) for s in STATISTICS}
    metrics = {k: v for k, v in metrics.items() if v is not None and math.isfinite(v)}
    mean_curves = _named(curves.mean(), one_data)
    for name, curve in mean_curves.items():
        curve[-1] = metrics.get(name, curve[-1])  # the same sum, to the last bit
    trials: dict[str, list[Any]] = {"trial": [i // len(folds) for i in range(count)]}
    if spec.folds:
        trials["fold"] = [i % spec.folds for i in range(count)]
    trials |= {"outcome": outcomes} | {name: column.tolist() for name, column in values.items()}
    outcome = _overall([*outcomes, *[fit.outcome] * (fit.outcome == "diverged")])
    return Result(spec, data, fit, outcome, metrics, mean_curves, trials)


def _overall(outcomes: list[str]) -> str:
    counts = Counter(outcomes)
    return "diverged" if "diverged" in counts else outcomes[0] if len(counts) == 1 else "mixed"


def _metrics(spec: RunSpec, data: Data, fit: Fit) -> dict[str, float]:
    metrics: dict[str, float] = {
        "updates": fit.updates,
        "epochs": fit.epochs,
        "converged": int(fit.outcome == "converged"),
    }
    last, y = fit.curves[-1].tolist(), data.examples.y
    predicted = Responder(spec.learner).classes(fit.z)
    for part, rows in data.examples.parts.items():
        column = 2 * PARTS.index(part)
        metrics[f"{part}_accuracy"] = last[column]
        if math.isfinite(last[column + 1]):
            metrics[f"{part}_loss"] = last[column + 1]
        for name, value in classification_metrics(fit.z[rows], predicted[rows], y[rows]).items():
            metrics[f"{part}_{name}"] = value
    return metrics


def _named(curves: Floats, data: Data) -> dict[str, Floats]:
    named = {
        f"{part}_{name}": curves[:, 2 * PARTS.index(part) + offset]
        for part in data.examples.parts
        for offset, name in enumerate(("accuracy", "loss"))
    }
    return named | {"epoch_updates": curves[:, EPOCH_UPDATES]}


class _MeanCurves:
    """A trial that stops early keeps its last accuracy and loss, and makes no more updates."""

    def __init__(self, epochs: int) -> None:
        self.running = np.zeros((epochs + 2, EPOCH_UPDATES + 2))
        self.stopped = np.zeros((epochs + 2, EPOCH_UPDATES))  # by the epoch after their last
        self.count = self.length = 0

    def add(self, curves: Floats) -> None:
        self.running[: len(curves)] += curves
        self.stopped[len(curves)] += curves[-1, :EPOCH_UPDATES]
        self.count, self.length = self.count + 1, max(self.length, len(curves))

    def mean(self) -> Floats:
        total = self.running[: self.length]
        total[:, :EPOCH_UPDATES] += np.cumsum(self.stopped[: self.length], axis=0)
        return total / self.count
