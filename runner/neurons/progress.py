"""One solver's way through the epochs: each proposal is scored, and one of them is kept."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from runner.examples import PARTS, Floats
from runner.neurons.fast import parts
from runner.neurons.fast.jit import compiled
from runner.neurons.fast.units import WHOLE_LIMIT
from runner.neurons.problem import NEVER, Problem
from runner.neurons.solvers import SOLVERS
from runner.neurons.specs import Learner
from runner.neurons.state import Ending, Integers, Recording, Trace

BLOW_UP = 1e6  # an unbounded output has diverged once its loss has grown by this factor
TRAIN, VALIDATION = 0, 1
ACCURACY, LOSS = 0, 1


@dataclass(frozen=True)
class Fit:
    """With several classes, `z`, `snapshots` and `last` have a further axis for the neurons."""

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
    traces: list[Trace]  # one for each neuron; none unless a recording was asked for
    wrong_steps: int  # while recording: how many steps had a wrong row in them
    kept_epoch: int | None = None  # whose weights these are
    last_update: int | None = None  # the training row that it was made on
    neurons: "list[Fit]" = field(default_factory=list)  # where each learned against the rest

    @property
    def weights(self) -> Floats:
        """With several classes, a row for each."""
        return self.layer[:, :-1] if len(self.layer) > 1 else self.layer[0, :-1]

    @property
    def bias(self) -> Any:
        """A number, or with several classes a list."""
        return self.layer[:, -1].tolist() if len(self.layer) > 1 else float(self.layer[0, -1])

    @property
    def trace(self) -> Trace:
        (only,) = self.traces
        return only


class Progress:
    def __init__(self, problem: Problem, recording: Recording) -> None:
        learner, examples, training = problem.learner, problem.examples, problem.learner.training
        self.problem, self.recording = problem, recording
        self.solver = SOLVERS[training.solver](problem, recording)
        self._proposals, self._scorer = iter(self.solver), parts.Scorer(problem)
        self.epochs, self.ending = -1, Ending.RUNNING  # the last epoch that counts

        size = training.epochs + 1
        self.scores = np.empty((size, len(PARTS), 2))  # of each epoch's own proposal
        self.kept, self._lowest = np.empty((2, size), np.int64)
        self._updates, self._last_rows, self._squared_errors = np.empty((3, size))
        self._snapshots: list[Floats] = []
        # At most 1,000 snapshots are taken, and fewer of wide rows.
        width = examples.x.shape[1] * problem.layer_size
        self._every = math.ceil(training.epochs / min(1000, 10**6 // width + 1)) or 1
        self._rules = (
            VALIDATION if "validation" in examples.parts else TRAIN,
            ACCURACY if learner.is_step else LOSS,  # a step's loss is lowest at zero weights
            training.patience or NEVER,
            training.keeps_best,
            math.inf if learner.activation.definition.is_bounded else BLOW_UP,
        )

    @property
    def is_over(self) -> bool:
        return self.ending != Ending.RUNNING or self.epochs == self.problem.learner.training.epochs

    def advance(self) -> Floats:
        """Take the solver's next few epochs, and return z of each one's proposal."""
        first = self.epochs + 1
        with np.errstate(all="ignore"):  # divergence is an outcome, not a warning
            found, ending = next(self._proposals)
            new = slice(first, first + len(found.moved))
            z = self._scorer.score(found, self.scores[new])
            self._updates[new], self._last_rows[new] = found.updates, found.last_rows
            self._squared_errors[new] = found.squared_errors
            last, code = _judge(
                self.scores, first, found.moved, ending.value, self.kept, self._lowest, self._rules
            )
            self.epochs, self.ending = last, Ending(code)

            every = self._every
            self._snapshots.append(found.moving[-first % every : last + 1 - first : every].copy())
            if last >= first:
                self._moving = found.moving[last - first]
            if (best := int(self.kept[last]) - first) >= 0:
                self._weights = self.problem.units.value(
                    found.candidates[best], int(found.copies[best])
                )
                self.z: Floats = z[best].copy()
        return z

    def finish(self) -> Fit:
        problem, units, last = self.problem, self.problem.units, self.epochs
        counted, size = np.concatenate(self._snapshots), problem.start.shape[1]
        shape = (size,) if len(self._weights) == size else (-1, size)
        cycle = (
            _cycle(problem.learner, counted, self._every) if self.ending == Ending.RUNNING else None
        )
        traces, wrong_steps = self.solver.recorded(last) if self.recording.most else ([], 0)
        last_row = int(self._last_rows[last])
        with np.errstate(all="ignore"):
            return Fit(
                layer=self._weights.reshape(-1, size),
                outcome="cycle" if cycle else _outcome(problem.learner, self.ending),
                epochs=last,
                updates=int(self._updates[: last + 1].sum()),
                exact=units.exact and bool(abs(counted).max() < WHOLE_LIMIT),
                z=self.z,
                curves=self._curves(),
                snapshots=units.value(counted).reshape(len(counted), *shape),
                snapshot_every=self._every,
                last=units.value(self._moving).reshape(shape),
                cycle=cycle,
                traces=traces,
                wrong_steps=wrong_steps,
                kept_epoch=int(self.kept[last]),
                last_update=last_row if last_row >= 0 else None,
            )

    def _curves(self) -> dict[str, Floats]:
        """The scores of the weights that would have been returned after each epoch."""
        training, so_far = self.problem.learner.training, slice(self.epochs + 1)
        curves, scores = {}, self.scores[self.kept[so_far]]
        for part in self.problem.examples.parts:
            curves[f"{part}_accuracy"] = scores[:, PARTS.index(part), ACCURACY]
            curves[f"{part}_loss"] = scores[:, PARTS.index(part), LOSS]
        curves["epoch_updates"] = self._updates[so_far]
        if training.keeps_best:  # those curves show only the best so far
            curves["epoch_validation_accuracy"] = self.scores[so_far, VALIDATION, ACCURACY]
            curves["epoch_validation_loss"] = self.scores[so_far, VALIDATION, LOSS]
        if training.trace == "epochs":
            curves["squared_error"] = self._squared_errors[so_far]
        return curves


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


def _outcome(learner: Learner, ending: Ending) -> str:
    if ending != Ending.RUNNING:
        return ending.name.lower()
    if learner.training.epochs == 0:
        return "evaluated"
    if learner.training.solver != "gradient":
        return "epoch_limit"
    if not learner.stops_when_clean and learner.training.tolerance is None:
        return "completed"
    return "epoch_limit"


def _cycle(learner: Learner, snapshots: Floats, every: int) -> tuple[int, int] | None:
    """Find two epochs with the same weights. With a fixed order and rate, they recur for ever."""
    has_fixed_order = learner.training.order in ("stored", "shuffle_once")
    if not learner.stops_when_clean or learner.training.decay or not has_fixed_order:
        return None
    seen: dict[bytes, int] = {}
    for place, snapshot in enumerate(snapshots):
        earlier = seen.setdefault(snapshot.tobytes(), place)
        if earlier != place:
            return earlier * every, place * every
    return None
