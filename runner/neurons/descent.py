"""The solver that learns step by step. It sets up the training loop and runs it."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from runner.examples import Floats
from runner.neurons.fast import parts
from runner.neurons.fast.jit import compiled
from runner.neurons.fast.lazy import lazy_weights
from runner.neurons.fast.scoring import count_errors, weighted_sum
from runner.neurons.fast.vectors import aligned
from runner.neurons.own import own_activation, own_rule
from runner.neurons.problem import NEVER, Problem
from runner.neurons.recording import as_on_paper
from runner.neurons.specs import Learner
from runner.neurons.state import (
    COUNTS,
    Ending,
    Epochs,
    LayerReadout,
    LayerWork,
    Options,
    Recording,
    SparseRows,
    Trace,
    Work,
)
from runner.neurons.training import train_epochs
from runner.streams import stream

_COUNTS_RECORD = np.dtype((np.record, [(name, np.int64) for name in COUNTS]))
_compiled_epochs = compiled(train_epochs)


class Descent:
    """Gives the epochs of training, some at a time, each time with how the last one ended."""

    def __init__(self, problem: Problem, recording: Recording) -> None:
        self.problem, self.options = problem, _options(problem, recording)
        rows, size, neurons = problem.examples.ends[0], problem.start.size, len(problem.start)
        w, spare = aligned(problem.start.reshape(1, size))[0, :size], np.zeros(size)
        # A user's rule is handed every weight at each step, so nothing can be put off.
        is_lazy = isinstance(problem.x, SparseRows) and not problem.learner.has_own_rule
        self.work = Work(
            x=problem.x,
            t=problem.targets[:rows],
            order=np.arange(rows, dtype=np.int64),
            w=lazy_weights(w, spare) if is_lazy and neurons == 1 else w,
            spare=spare,
            errors=np.empty(self.options.batch_size),
            stop=problem.stop.flag,
            trace=Trace.empty(recording.most, size),
            squared_error=np.zeros(1),
        )
        self.counts: Any = np.zeros(1, _COUNTS_RECORD)[0]
        self.layer: LayerWork | None = None
        self.readout: Any = problem.readout
        if neurons > 1:
            errors = np.empty((self.options.batch_size, neurons))
            self.layer = LayerWork(np.empty(neurons), np.empty(neurons), errors)
            self.readout = LayerReadout(neurons, *problem.readout)

    def __iter__(self) -> Iterator[tuple[Epochs, Ending]]:
        problem, learner, work = self.problem, self.problem.learner, self.work
        if learner.has_own_rule or learner.activation.file is not None:
            run, error = train_epochs, learner.loss.error
            activate = own_activation(learner) or learner.function.with_k()
            self.counts = SimpleNamespace(**dict.fromkeys(COUNTS, 0))  # quicker than a record
            most_at_once = 1  # a user's code is never called past the end of the run
        else:
            run, error = _compiled_epochs, parts.error(learner.loss)
            activate = parts.activate(learner.function)
            # Four epochs are scored almost as quickly as one, and tiny ones cost less than a call.
            rows, width = problem.examples.x.shape
            most_at_once = 4 + 4 * (100_000 // ((rows + 8) * (width + 8)))
            if problem.layer_size > 1:  # each epoch has that many sums to keep
                most_at_once = max(most_at_once // problem.layer_size // 4 * 4, 4)
        if problem.generator is not None and learner.training.order != "stored":
            most_at_once = 1  # Python draws each epoch's order
        self.counts.last_row = -1
        if self.options.keeps_pocket:
            work.spare[:] = problem.start.ravel()
            self.counts.pocket_errors = count_errors(work.w, work.x, work.t, self.readout, NEVER)
        rule = own_rule(learner, problem.examples)
        setup = work, self.readout, self.options, self.counts

        done, ending = 0, Ending.RUNNING
        while done <= learner.training.epochs and ending == Ending.RUNNING:
            if problem.generator is not None and 0 < done <= _last_shuffle(learner):
                work.order[:] = problem.generator.permutation(len(work.order))
            size = min(most_at_once, max(128, done), learner.training.epochs + 1 - done)
            moving, candidates = np.empty((2, size, problem.start.size))
            found = Epochs(moving, candidates, *np.empty((5, size)))
            count, code = run(done, found, activate, error, rule, self.layer, setup)
            done, ending = done + count, Ending(code)
            found = Epochs._make([column[:count] for column in found])
            if len(problem.start) == 2:
                found = found._replace(
                    moving=_as_one(found.moving), candidates=_as_one(found.candidates)
                )
            yield found, ending

    def recorded(self, last_epoch: int) -> tuple[list[Trace], int]:
        problem, learner = self.problem, self.problem.learner
        count = int((self.work.trace.epochs[: self.counts.recorded] <= last_epoch).sum())
        whole = Trace._make([column[:count] for column in self.work.trace])
        traces = [whole] if self.layer is None else self._by_neuron(whole)
        # Not in the loop, where one more call could change what a user's activation does next.
        z = np.column_stack([trace.z for trace in traces])
        if len(traces) == 1:
            outputs = parts.outputs(learner, z, problem.seed, problem.trial)
        else:
            outputs = parts.layer_outputs(learner, z)
        traces = [trace._replace(outputs=outputs[:, k]) for k, trace in enumerate(traces)]
        return [as_on_paper(trace, problem) for trace in traces], int(self.counts.wrong_steps)

    def _by_neuron(self, whole: Trace) -> list[Trace]:
        problem, neurons = self.problem, len(self.problem.start)
        before, after = whole.before, whole.after
        if neurons == 2:
            before, after, neurons = _as_one(before), _as_one(after), 1
        traces = []
        for own_before, own_after in zip(
            np.hsplit(before, neurons), np.hsplit(after, neurons), strict=True
        ):
            steps = zip(np.ascontiguousarray(own_before), whole.rows.tolist(), strict=True)
            z = np.array(
                [weighted_sum(w, problem.x, row, problem.readout, 0.0) for w, row in steps]
            )
            traces.append(whole._replace(z=z, before=own_before, after=own_after))
        return traces


def _as_one(vectors: Floats) -> Floats:
    """The second of two neurons wins where its z less the first's is above 0: one neuron."""
    first, second = np.hsplit(vectors, 2)
    difference: Floats = second - first
    return difference


def _last_shuffle(learner: Learner) -> int:
    """The last epoch that gets a new order."""
    return {"shuffle": NEVER, "shuffle_once": 1}.get(learner.training.order, 0)


def _options(problem: Problem, recording: Recording) -> Options:
    learner, training = problem.learner, problem.learner.training
    return Options(
        rates=problem.units.rates,
        decay=training.decay,
        slows_by_root=training.schedule == "sqrt",
        shrinkage=training.learning_rate * training.l2,
        margin=problem.units.margin,
        bias_input=problem.readout.one if learner.neuron.learn_bias else 0.0,
        batch_size=training.rows_per_batch(problem.examples.ends[0]),
        shuffles_until=_last_shuffle(learner) if problem.generator is None else 0,
        picks_mistakes=training.order == "random_mistake",
        order_key=stream(problem.seed, problem.trial, "order"),
        is_step=learner.is_step,
        keeps_pocket=training.keep == "pocket",
        keeps_average=training.keeps_average,
        stops_when_clean=learner.stops_when_clean,
        tolerance=-1.0 if training.tolerance is None else training.tolerance,
        max_updates=training.max_updates or NEVER,
        recording=recording,
        sums_errors=training.trace == "epochs",
    )
