"""Fit one neuron, or a layer with a neuron for each class."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from runner.examples import Examples, Floats, Labels, stored
from runner.isolation import Draws
from runner.neurons.own import own_strand, own_turn, rule_remembers
from runner.neurons.problem import Problem, Stop, pose
from runner.neurons.progress import Fit, Progress
from runner.neurons.specs import Learner
from runner.neurons.state import Recording
from runner.processes import cores

__all__ = ["Fit", "fit"]

_NOTHING = Recording()
_WORTH_THREADS = 10**6  # inputs in all


def fit(
    learner: Learner,
    examples: Examples,
    seed: int = 0,
    trial: int = 0,
    recording: Recording = _NOTHING,
    stop: Stop | None = None,
) -> Fit:
    stop = Stop() if stop is None else stop
    with own_turn(learner, seed, trial) as draws:
        if examples.class_count == 2 or learner.is_joint:
            progress = Progress(pose(learner, examples, seed, trial, stop), recording)
            while not progress.is_over:
                progress.advance()
            found = progress.finish()
        else:
            neurons, kind = [], Progress if draws is None else _OwnProgress
            for own in range(examples.class_count):
                problem = pose(learner.of_class(own), examples.against_rest(own), seed, trial, stop)
                neurons.append(kind(problem, recording))
            found = _side_by_side(neurons, examples, may_thread=draws is None)
    return _without_false_cycle(found, learner, draws)


def _without_false_cycle(found: Fit, learner: Learner, draws: Draws | None) -> Fit:
    """Weights that came back need not do so again, if a user's code draws or remembers."""
    if draws and found.cycle and (draws.happened or rule_remembers(learner)):
        return replace(found, outcome="epoch_limit", cycle=None)
    return found


class _OwnProgress(Progress):
    """A neuron that runs a user's code, and must not notice the other neurons of its layer."""

    def __init__(self, problem: Problem, recording: Recording) -> None:
        self._strand = own_strand(problem.seed, problem.trial)
        with self._strand.resumed():
            super().__init__(problem, recording)

    def advance(self) -> Floats:
        with self._strand.resumed():
            return super().advance()

    def finish(self) -> Fit:
        with self._strand.resumed() as draws:
            found = super().finish()
            draws.finish()
        return _without_false_cycle(found, self.problem.learner, draws)


def _side_by_side(neurons: list[Progress], examples: Examples, may_thread: bool) -> Fit:
    """Train each class against the rest. They keep in step, so that the layer has an accuracy."""
    is_large = may_thread and stored(examples.x).size >= _WORTH_THREADS
    right: list[Floats] = []
    with ThreadPoolExecutor(cores()) as pool:
        while not all(neuron.is_over for neuron in neurons):
            z = list((pool.map if is_large else map)(_kept_z, neurons))
            is_right = _winners(z) == examples.y
            right.append(
                np.column_stack(
                    [is_right[:, rows].mean(axis=1) for rows in examples.parts.values()]
                )
            )
    fits = [neuron.finish() for neuron in neurons]
    epochs = max(one.epochs for one in fits)

    # A neuron that has stopped keeps its loss, and makes no more updates.
    curves: dict[str, Floats] = {}
    for name in (name for name in fits[0].curves if not name.startswith("epoch_validation")):
        mode: Any = "constant" if name == "epoch_updates" else "edge"
        curves[name] = np.sum(
            [np.pad(one.curves[name], (0, epochs - one.epochs), mode) for one in fits], axis=0
        )
    for part, accuracy in zip(examples.parts, np.concatenate(right).T, strict=True):
        curves[f"{part}_accuracy"] = accuracy[: epochs + 1]

    count = max(len(one.snapshots) for one in fits)
    snapshots = [
        np.vstack([one.snapshots, np.tile(one.last, (count - len(one.snapshots), 1))])
        for one in fits
    ]
    first_of_worst = min(
        fits, key=lambda one: (one.outcome != "diverged", one.outcome == "converged")
    )
    return Fit(
        layer=np.concatenate([one.layer for one in fits]),
        outcome=first_of_worst.outcome,
        epochs=epochs,
        updates=sum(one.updates for one in fits),
        exact=all(one.exact for one in fits),
        z=np.column_stack([one.z for one in fits]),
        curves=curves,
        snapshots=np.stack(snapshots, axis=1),
        snapshot_every=fits[0].snapshot_every,
        last=np.stack([one.last for one in fits]),
        cycle=first_of_worst.cycle,
        traces=[trace for one in fits for trace in one.traces],
        wrong_steps=sum(one.wrong_steps for one in fits),
        neurons=fits,
    )


def _kept_z(neuron: Progress) -> Floats:
    """Go on, and give z of the weights that would be returned after each new epoch."""
    first = neuron.epochs + 1
    earlier = neuron.z[np.newaxis] if first else None
    if not neuron.is_over:
        z: Floats = neuron.advance()
        if neuron.epochs >= first:
            places = neuron.kept[first : neuron.epochs + 1] - first
            z = z[np.maximum(places, 0)]
            if earlier is not None:
                z[places < 0] = earlier
            return z
    return neuron.z[np.newaxis]


def _winners(z: list[Floats]) -> Labels:
    """The class with the largest z in each epoch and row. One with fewer epochs has stopped."""
    epochs = np.arange(max(map(len, z)))
    largest = np.full((len(epochs), z[0].shape[1]), -np.inf)
    winners = np.zeros(largest.shape, np.uint8)
    for own, sums in enumerate(z):
        if len(sums) < len(epochs):
            sums = sums[np.minimum(epochs, len(sums) - 1)]
        winners[sums > largest] = own
        np.fmax(largest, sums, out=largest)
    return winners
