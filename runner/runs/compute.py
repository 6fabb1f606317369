"""The one path from a spec to its result."""

import math
from collections import defaultdict
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from runner.analysis.metrics import classification_metrics
from runner.analysis.result import Result
from runner.analysis.sampling import sampling_of
from runner.analysis.statistics import Trials, spread
from runner.config.rates import MOST_EPOCHS, learner_for
from runner.config.spec import EPOCHS, RunSpec
from runner.datasets.preparation import Data, prepare
from runner.errors import BadInput
from runner.examples import Floats
from runner.model.prediction import model_of
from runner.names import HELD_OUT, PART_METRICS, TRIAL_METRICS, counted, listed
from runner.neurons.fast.parts import class_scores
from runner.neurons.fitting import Fit, fit
from runner.neurons.problem import Stop
from runner.neurons.specs import Learner


class Stopped(Exception):
    """Another thread asked the work to end."""


def check_data(spec: RunSpec, data: Data) -> None:
    neuron, width = spec.learner.neuron, data.examples.x.shape[1]
    weights, classes = neuron.weights, data.table.classes
    by_class = isinstance(weights[0], tuple)
    for key, given in (("weights", weights if by_class else None), ("bias", neuron.bias)):
        if isinstance(given, tuple) and not len(given) == len(classes) > 2:
            wanted = f"one for each class ({listed(classes)})"
            raise BadInput(
                f"neuron.{key} lists {counted(len(given), 'neuron')}. Give "
                f"{wanted if len(classes) > 2 else 'just one, as two classes need only one'}."
            )
    factors = spec.learner.training.class_weight
    if isinstance(factors, tuple) and len(factors) not in (2, len(classes)):
        raise BadInput(
            f"training.class_weight must have a number for each class: {listed(classes)}."
        )
    for own in weights if by_class else [weights]:
        if isinstance(own, tuple) and len(own) != width:
            raise BadInput(
                f"neuron.weights must be {width} numbers, one for each input "
                f"({listed(data.features)}), but {len(own)} were given. The bias goes in "
                "neuron.bias."
            )
    if spec.learner.training.keeps_best and "validation" not in data.examples.parts:
        raise BadInput(
            f"training.keep={spec.learner.training.keep} needs validation rows. "
            "Add dataset.validation_fraction=0.2."
        )


def compute(spec: RunSpec, stop: Stop | None = None) -> Result:
    def trial(number: int, fold: tuple[int, int] | None = None) -> tuple[Data, Fit, Learner]:
        data = prepare(spec.dataset, spec.seed, number, fold)
        check_data(spec, data)
        learner = learner_for(spec, data.examples) if number or fold else spec.learner
        fitted = fit(learner, data.examples, spec.seed, number, stop=stop)
        if stop:
            raise Stopped
        return data, fitted, learner

    data, first, _ = first_trial = trial(0)
    sampling = sampling_of(spec, data)
    if sampling.trials == 1:
        metrics = _metrics(spec, data, first)
        return Result(spec, data, first, first.outcome, metrics, first.curves, None, sampling)

    folds = [(which, spec.folds) for which in range(spec.folds)] if spec.folds else [None]
    count = sampling.trials
    values: dict[str, Floats] = defaultdict(lambda: np.full(count, np.nan))
    outcomes: list[str] = []
    learners: list[Learner] = []
    most_epochs = spec.learner.training.epochs
    if EPOCHS in (spec.from_rows or ()):
        most_epochs = max(most_epochs, MOST_EPOCHS)
    curves = _MeanCurves(most_epochs)
    for number in range(spec.repeats):
        for fold in folds:
            one_data, one_fit, learner = trial(number, fold) if number or fold else first_trial
            for name, value in _metrics(spec, one_data, one_fit).items():
                values[name][len(outcomes)] = value
            outcomes.append(one_fit.outcome)
            learners.append(learner)
            curves.add(one_fit.curves)

    values = {name: values[name] for name in (*TRIAL_METRICS, *values) if name in values}
    metrics = {}
    for name, column in values.items():
        if name == "last_mistake_row":  # it is in trials.csv, but has no mean
            continue
        measured = column[~np.isnan(column)]
        found = spread(measured)
        metrics[name] = found.mean
        if found.std is not None and found.median is not None:
            low, high = Trials(name, len(measured), sampling).interval(
                found.mean, found.std * found.std, most_epochs
            )
            metrics |= {f"{name}_std": found.std, f"{name}_median": found.median}
            metrics |= {f"{name}_ci_low": low, f"{name}_ci_high": high}
    metrics = {k: v for k, v in metrics.items() if math.isfinite(v)}
    mean_curves = curves.mean()
    for name, curve in mean_curves.items():
        curve[-1] = metrics.get(name, curve[-1])  # the same sum, to the last bit
    trials: dict[str, list[Any]] = {"trial": [i // len(folds) for i in range(count)]}
    if spec.folds:
        trials["fold"] = [i % spec.folds for i in range(count)]
    for key in spec.from_rows or ():
        trials[key] = list(map(attrgetter(key), learners))
    trials |= {"outcome": outcomes} | {name: column.tolist() for name, column in values.items()}
    outcome = outcomes[0] if len(set(outcomes)) == 1 else "mixed"
    if "diverged" in (first.outcome, *outcomes):
        outcome = "diverged"
    return Result(spec, data, first, outcome, metrics, mean_curves, trials, sampling)


def held_out_scores(spec: RunSpec, stop: Stop | None = None) -> dict[str, float]:
    """Score a setting on training rows that it is not trained on, and leave its own run alone."""
    folds, used = sampling_of(spec, prepare(spec.dataset, spec.seed)).held_out_folds
    values = defaultdict(list)
    for which in range(used):
        data = prepare(spec.dataset, spec.seed, fold=(which, folds))
        # The fold stands in for the test rows, so that patience cannot watch it.
        whole, (train, end, _) = data.examples, data.examples.ends
        rows = replace(whole, x=whole.x[:end], y=whole.y[:end], ends=(train, train, end))
        fitted = fit(learner_for(spec, rows), rows, spec.seed, stop=stop)
        if stop:
            raise Stopped
        for name, value in _metrics(spec, replace(data, examples=rows), fitted).items():
            if name.removeprefix("test_") in PART_METRICS:
                values[name.replace("test", HELD_OUT)].append(value)
    scores: dict[str, float | None] = {}
    for name in (name for name in values if len(values[name]) == used):
        found = spread(values[name])
        scores |= {name: found.mean, f"{name}_std": found.std}
    return {k: v for k, v in scores.items() if v is not None and math.isfinite(v)}


def _metrics(spec: RunSpec, data: Data, fitted: Fit) -> dict[str, float]:
    metrics: dict[str, float] = {
        "updates": fitted.updates,
        "epochs": fitted.epochs,
        "converged": int(fitted.outcome == "converged"),
    }
    z, y = fitted.z, data.examples.y
    predicted = model_of(spec.learner, fitted.layer).classes(z)
    scores = class_scores(spec.learner, z)
    for part, rows in data.examples.parts.items():
        for name in (f"{part}_accuracy", f"{part}_loss"):
            if math.isfinite(value := float(fitted.curves[name][-1])):
                metrics[name] = value
        for name, value in classification_metrics(
            scores[rows], predicted[rows], y[rows], data.table.classes
        ).items():
            metrics[f"{part}_{name}"] = value

    learner, training = spec.learner, spec.learner.training
    if training.l2 and "train_loss" in metrics:
        with np.errstate(over="ignore"):
            cost = metrics["train_loss"] + training.l2 / 2 * float((fitted.weights**2).sum())
        if math.isfinite(cost):
            metrics["train_loss_with_penalty"] = cost
    if training.keeps_best and fitted.kept_epoch is not None:
        metrics["best_epoch"] = fitted.kept_epoch
    corrects_rows = learner.stops_when_clean and learner.is_step and training.batch_size == 1
    if corrects_rows and fitted.last_update is not None:
        metrics["last_mistake_row"] = int(data.rows[fitted.last_update]) + 1
    return metrics


class _MeanCurves:
    """A trial that stops early keeps its last accuracy and loss, and makes no more updates."""

    def __init__(self, epochs: int) -> None:
        self.running: dict[str, Floats] = defaultdict(lambda: np.zeros(epochs + 2))
        self.stopped: dict[str, Floats] = defaultdict(lambda: np.zeros(epochs + 2))
        self.count = self.length = 0

    def add(self, curves: dict[str, Floats]) -> None:
        for name, curve in curves.items():
            self.running[name][: len(curve)] += curve
            if name != "epoch_updates":
                self.stopped[name][len(curve)] += curve[-1]  # from the epoch after its last
        self.count, self.length = self.count + 1, max(self.length, len(curve))

    def mean(self) -> dict[str, Floats]:
        return {
            name: (total + np.cumsum(self.stopped[name]))[: self.length] / self.count
            for name, total in self.running.items()
        }
