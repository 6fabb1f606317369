"""Fit a layer: a solver proposes weights, each proposal is scored, and one of them is kept.

Nothing here knows how the weights were found. A solver without epochs would propose only two
layers: the start, and its answer.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from runner.examples import PARTS, Examples, Floats
from runner.neurons.descent import Descent
from runner.neurons.fast import parts
from runner.neurons.fast.jit import compiled
from runner.neurons.fast.units import WHOLE_LIMIT
from runner.neurons.own import own_turn
from runner.neurons.problem import NEVER, Problem, Stop, pose
from runner.neurons.specs import Learner
from runner.neurons.state import Ending, Integers, Recording, Trace

BLOW_UP = 1e6  # an unbounded output has diverged once its loss has grown by this factor
TRAIN, VALIDATION = 0, 1
ACCURACY, LOSS = 0, 1
_NOTHING = Recording()


@dataclass(frozen=True)
class Fit:
    layer: Floats  # a row for each neuron: its weights, and then its bias
    outcome: str
    epochs: int
    updates: int
    exact: bool
    z: Floats  # of every row, less the threshold
    curves: dict[str, Floats]  # by epoch from 0
    snapshots: Floats  # the moving weights and bias at the end of every `snapshot_every` epochs
    snapshot_every: int
    last: Floats  # the moving weights and bias at the end, whichever were kept
    cycle: tuple[int, int] | None  # two epochs that ended on the same weights
    trace: Trace  # empty unless a recording was asked for
    wrong_steps: int  # while recording: how many steps had a wrong row in them

    @property
    def weights(self) -> Floats:
        weights: Floats = self.layer[0, :-1]
        return weights

    @property
    def bias(self) -> float:
        return float(self.layer[0, -1])


def fit(
    learner: Learner,
    examples: Examples,
    seed: int = 0,
    trial: int = 0,
    recording: Recording = _NOTHING,
    stop: Stop | None = None,
) -> Fit:
    problem = pose(learner, examples, seed, trial, Stop() if stop is None else stop)
    with own_turn(learner, seed, trial) as draws:
        found = _solve(problem, recording)
    if draws and draws.happened and found.cycle:  # by chance, so it need not recur
        return replace(found, outcome="epoch_limit", cycle=None)
    return found


def _solve(problem: Problem, recording: Recording) -> Fit:
    learner, examples = problem.learner, problem.examples
    solver, training = Descent(problem, recording), learner.training
    scorer = parts.Scorer(problem)
    scores = np.empty((training.epochs + 1, len(PARTS), 2))
    kept, lowest, updates = np.empty((3, training.epochs + 1), np.int64)
    # At most 1,000 snapshots are taken, and fewer of wide rows.
    every = math.ceil(training.epochs / min(1000, 10**6 // examples.x.shape[1] + 1)) or 1
    rules = (
        VALIDATION if "validation" in examples.parts else TRAIN,
        ACCURACY if learner.is_step else LOSS,  # a step's loss is lowest at zero weights
        training.patience or NEVER,
        training.keep == "best_validation",
        math.inf if learner.activation.definition.is_bounded else BLOW_UP,
    )

    units, first, snapshots = problem.units, 0, []
    with np.errstate(all="ignore"):  # divergence is an outcome, not a warning
        for found, ending in solver:
            end = first + len(found.moved)
            z = scorer.score(found, scores[first:end])
            updates[first:end] = found.updates
            last, code = _judge(scores, first, found.moved, ending.value, kept, lowest, rules)
            snapshots.append(found.moving[-first % every : last + 1 - first : every, 0].copy())
            if last >= first:
                moving = found.moving[last - first, 0]
            if (best := int(kept[last]) - first) >= 0:
                layer = units.value(found.candidates[best], int(found.copies[best]))
                kept_z = z[best].copy()
            if code != Ending.RUNNING:
                break
            first = end

        counted = np.concatenate(snapshots)
        cycle = _cycle(learner, counted, every) if code == Ending.RUNNING else None
        return Fit(
            layer=layer,
            outcome="cycle" if cycle else _outcome(learner, Ending(code)),
            epochs=last,
            updates=int(updates[: last + 1].sum()),
            exact=units.exact and bool(abs(counted).max() < WHOLE_LIMIT),
            z=kept_z,
            curves=_curves(examples, scores[kept[: last + 1]], updates[: last + 1]),
            snapshots=units.value(counted),
            snapshot_every=every,
            last=units.value(moving),
            cycle=cycle,
            trace=solver.trace(last) if recording.most else solver.work.trace,
            wrong_steps=int(solver.counts.wrong_steps) if recording.most else 0,
        )


@compiled
def _judge(
    scores: Floats,
    first: int,
    moved: Floats,
    ending: int,
    kept: Integers,
    lowest: Integers,
    rules: tuple[int, int, int, bool, float],
) -> tuple[int, int]:
    """Go through newly scored epochs. Return the last one that counts, and how the run ended.

    For each, `kept` gets the epoch whose weights would be returned, and `lowest` the best epoch
    so far by the measure that patience watches.
    """
    part, measure, patience, keeps_best, blow_up = rules
    sign = -1 if measure == ACCURACY else 1
    last = first + len(moved) - 1
    for epoch in range(first, last + 1):
        kept[epoch] = lowest[epoch] = epoch
        now = scores[epoch]
        if not math.isfinite(moved[epoch - first] + now[TRAIN, LOSS]):
            return max(epoch - 1, 0), Ending.DIVERGED.value
        if epoch > 0:
            best = scores[kept[epoch - 1]]
            gain = now[part, ACCURACY] - best[part, ACCURACY]
            if keeps_best and not (gain > 0 or (gain == 0 and now[part, LOSS] < best[part, LOSS])):
                kept[epoch] = kept[epoch - 1]
            if not sign * now[part, measure] < sign * scores[lowest[epoch - 1], part, measure]:
                lowest[epoch] = lowest[epoch - 1]
        if scores[kept[epoch], TRAIN, LOSS] > blow_up * (1 + scores[0, TRAIN, LOSS]):
            return epoch, Ending.DIVERGED.value
        has_ended = epoch == last and ending != Ending.RUNNING.value
        if epoch - lowest[epoch] >= patience and not has_ended:
            return epoch, Ending.STALLED.value
    return last, ending


def _curves(examples: Examples, scores: Floats, updates: Integers) -> dict[str, Floats]:
    curves = {}
    for part in examples.parts:
        curves[f"{part}_accuracy"] = scores[:, PARTS.index(part), ACCURACY]
        curves[f"{part}_loss"] = scores[:, PARTS.index(part), LOSS]
    return curves | {"epoch_updates": updates.astype(np.float64)}


def _outcome(learner: Learner, ending: Ending) -> str:
    if ending != Ending.RUNNING:
        return ending.name.lower()
    if learner.training.epochs == 0:
        return "evaluated"
    if learner.follows_gradient and learner.training.tolerance is None:
        return "completed"
    return "epoch_limit"


def _cycle(learner: Learner, snapshots: Floats, every: int) -> tuple[int, int] | None:
    """Find two epochs with the same weights. With a fixed order and rate, they recur for ever."""
    has_fixed_order = learner.training.order in ("stored", "shuffle_once")
    if learner.follows_gradient or learner.training.decay or not has_fixed_order:
        return None
    seen: dict[bytes, int] = {}
    for place, snapshot in enumerate(snapshots):
        earlier = seen.setdefault(snapshot.tobytes(), place)
        if earlier != place:
            return earlier * every, place * every
    return None
