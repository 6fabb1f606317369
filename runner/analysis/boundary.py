"""The decision boundary over one or two raw inputs, and the updates that moved it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from runner.analysis.activations import evenly, rival_z
from runner.analysis.result import Result
from runner.analysis.steps import replay_layer
from runner.datasets.transform import Transform
from runner.examples import Floats, Indices, Labels, dense
from runner.model.forward import Model
from runner.neurons.state import Recording, Trace

MOST_MOVES = 400
_MOST_POINTS = 1500
_MOST_REPLAYED = 200_000
_KEPT = {
    "last": "at the end",
    "average": "which is the average of all the steps",
    "pocket": "from the pocket",
    "best_validation": "from the best epoch",
    "best_average": "which is the average up to the best epoch",
}


@dataclass(frozen=True)
class Plane:
    """A grid over some inputs, with the others held at values typical near the boundary."""

    points: Floats  # training rows
    y: Labels
    centre: Floats
    limits: list[tuple[float, float]]
    ticks: list[Floats]
    features: Floats  # what the neuron sees at each point of the grid
    model: Model

    def z(self, w: Floats) -> Floats:
        """Return z on the grid, less the threshold, for these weights and bias.

        For a layer, a further axis runs over the neurons.
        """
        z = replace(self.model, layer=np.atleast_2d(w)).z(self.features)
        return z.T.reshape(-1, len(self.ticks[0]), *w.shape[:-1])


def leads(result: Result, rows: Indices | slice) -> Floats:
    """How far each row's z lies on the side of its own class. On the wrong side it is below 0."""
    z, y = result.fit.z[rows], result.data.examples.y[rows]
    if result.model.has_several_classes:
        lead: Floats = z[np.arange(len(y)), y] - rival_z(z, y)
        return lead
    return (z - result.spec.learner.cut) * (2.0 * y - 1)


def plane_of(result: Result, columns: tuple[int, ...], resolution: int = 121) -> Plane:
    data = result.data
    rows = evenly(data.examples.ends[0], _MOST_POINTS)
    given = dense(data.table.x[data.rows[rows]]).astype(np.float64)
    raw, _ = Transform(fill=data.transform.fill).apply(given)
    limits = [_limits(raw[:, j]) for j in columns]
    ticks = [np.linspace(*limit, resolution) for limit in limits]
    nearest = np.argsort(abs(leads(result, rows)), kind="stable")
    centre = np.median(raw[nearest[: len(rows) // 20 + 1]], axis=0)
    grid = np.tile(centre, (resolution ** len(columns), 1))
    grid[:, columns] = np.column_stack([axis.ravel() for axis in np.meshgrid(*ticks)])
    features, _ = data.transform.apply(grid)
    return Plane(
        raw[:, columns], data.examples.y[rows], centre, limits, ticks, features, result.model
    )


def _limits(values: Floats) -> tuple[float, float]:
    """All the values, unless a few far ones would squeeze the rest into a corner."""
    low, high = values.min(), values.max()
    inner_low, inner_high = np.percentile(values, (4, 96))
    if len(values) > 100 and high - low > 2.5 * (inner_high - inner_low) > 0:
        low, high = inner_low, inner_high
    room = (high - low) * (0.35 if len(values) < 30 else 0.06) or max(abs(high), 1)
    return float(low - room), float(high + room)


@dataclass(frozen=True)
class Moves:
    weights: Floats  # the start, then after each update shown; of a layer, a row for each neuron
    labels: list[str]
    rows: list[int | None]  # the example behind each update


def _has_steps(result: Result) -> bool:
    """A solver takes all rows at once, and neurons that each pick their mistakes share no row."""
    training = result.spec.learner.training
    is_out_of_step = bool(result.fit.neurons) and training.order == "random_mistake"
    return training.solver == "gradient" and not is_out_of_step


def _changing_steps(trace: Trace) -> Indices:
    return np.flatnonzero((trace.ends_batch > 0) & (trace.before != trace.after).any(axis=1))


def moves(result: Result) -> Moves:
    """Every update of a short run. Of a long one: the first updates, then the epochs' ends.

    The last weights are always those that the run returned.
    """
    fit = result.fit
    room = min(result.data.examples.ends[0] * fit.epochs, _MOST_REPLAYED // len(fit.layer)) + 1
    traces = [Trace.empty(0, fit.layer.shape[1])]
    if has_steps := _has_steps(result):
        traces = replay_layer(result.spec, result.data, Recording(room))
    trace = max(traces, key=lambda one: len(one.rows))
    changed = np.unique(np.concatenate([_changing_steps(one) for one in traces]))
    is_whole = has_steps and len(changed) <= MOST_MOVES and len(trace.rows) < room
    changed = changed[: MOST_MOVES if is_whole else MOST_MOVES // 2]
    weights = [fit.snapshots[0]]
    for i in changed:  # a neuron that has stopped keeps its last weights
        layer = [one.after[min(i, len(one.after) - 1)] for one in traces]
        weights.append(np.reshape(layer, fit.last.shape))
    # Neurons that learn apart count their own updates, and one row may move several.
    word = "move" if fit.neurons else "update"
    labels = ["start"]
    labels += [f"{word} {k}, in epoch {trace.epochs[i]}" for k, i in enumerate(changed, 1)]
    rows: list[int | None] = [None, *trace.rows[changed].tolist()]
    if not is_whole:
        first = math.ceil(trace.epochs[changed[-1]] / fit.snapshot_every) if len(changed) else 1
        for place in first + evenly(max(len(fit.snapshots) - first, 0), MOST_MOVES // 2):
            weights.append(fit.snapshots[place])
            labels.append(f"end of epoch {place * fit.snapshot_every}")
        if fit.epochs % fit.snapshot_every and fit.outcome != "diverged":
            weights.append(fit.last)
            labels.append(f"end of epoch {fit.epochs}")
    if not np.array_equal(weights[-1], result.weights_and_bias):
        weights.append(result.weights_and_bias)
        labels.append(f"the result, {_KEPT[result.spec.learner.training.keep]}")
    rows += [None] * (len(labels) - len(rows))
    return Moves(np.array(weights), labels, rows)
