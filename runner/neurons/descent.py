"""The solver that learns step by step. It sets up the training loop and runs it."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np

from runner.neurons.fast import parts
from runner.neurons.fast.jit import compiled
from runner.neurons.fast.scoring import count_errors
from runner.neurons.own import own_activation, own_rule
from runner.neurons.problem import NEVER, Problem
from runner.neurons.recording import Recording, Trace, trace_of
from runner.neurons.state import (
    COUNTS,
    Counts,
    Ending,
    Epochs,
    Options,
    Work,
)
from runner.neurons.training import train_epochs

_COUNTS_RECORD = np.dtype((np.record, [(name, np.int64) for name in COUNTS]))
_compiled_epochs = compiled(train_epochs)


class Descent:
    """Gives the epochs of training, some at a time, each time with how the last one ended."""

    def __init__(self, problem: Problem, recording: Recording) -> None:
        self.problem, learner = problem, problem.learner
        self.recorder = recording.recorder(problem.start.shape[1])
        self.runs_in_python = learner.has_own_rule or learner.activation.file is not None
        self.counts: Counts = np.zeros(1, _COUNTS_RECORD)[0]
        if self.runs_in_python:  # Python reads a record's fields slowly
            self.counts = SimpleNamespace(**dict.fromkeys(COUNTS, 0))

    def __iter__(self) -> Iterator[tuple[Epochs, Ending]]:
        problem, learner = self.problem, self.problem.learner
        options = _options(problem)
        work = _work(problem, options)
        if options.keeps_pocket:
            work.spare[:] = work.w
            self.counts.pocket_errors = count_errors(work.w, work.x, work.t, problem.readout, NEVER)
        rule = own_rule(learner, problem.examples)
        if self.runs_in_python:
            activate = own_activation(learner) or learner.activation.definition.with_k()
            run, error = train_epochs, learner.loss.error
        else:
            activate = parts.activate(learner.activation.definition)
            run, error = _compiled_epochs, parts.error(learner.loss)
        setup = work, problem.readout, options, self.counts

        done, ending = 0, Ending.RUNNING
        while done <= learner.training.epochs and ending == Ending.RUNNING:
            size = min(self._epochs_at_once(done), learner.training.epochs + 1 - done)
            moving, candidates = np.empty((2, size, *problem.start.shape))
            found = Epochs(
                moving, candidates, np.empty(size), np.empty(size), np.empty(size, np.int64)
            )
            count, code = run(done, found, activate, error, rule, self.recorder, setup)
            done, ending = done + count, Ending(code)
            yield Epochs._make([column[:count] for column in found]), ending

    def _epochs_at_once(self, done: int) -> int:
        """Four epochs are scored almost as quickly as one, and tiny ones cost less than a call."""
        if self.runs_in_python:
            return 1  # a user's code is never called past the end of the run
        rows, width = self.problem.examples.x.shape
        return min(4 + 4 * (100_000 // ((rows + 8) * (width + 8))), max(128, done))

    def trace(self, last_epoch: int) -> Trace:
        units, threshold = self.problem.units, self.problem.learner.threshold
        return trace_of(self.recorder, self.counts, last_epoch, units, threshold)


def _options(problem: Problem) -> Options:
    learner, training = problem.learner, problem.learner.training
    return Options(
        rates=problem.units.rates,
        decay=training.decay,
        shrinkage=training.learning_rate * training.l2,
        margin=problem.units.margin,
        bias_input=problem.readout.one if learner.neuron.learn_bias else 0.0,
        batch_size=training.rows_per_batch(problem.examples.ends[0]),
        shuffles_until={"shuffle": NEVER, "shuffle_once": 1}.get(training.order, 0),
        picks_mistakes=training.order == "random_mistake",
        order_key=problem.order_key,
        is_step=learner.is_step,
        keeps_pocket=training.keep == "pocket",
        keeps_average=training.keep == "average",
        stops_when_clean=not learner.follows_gradient,
        tolerance=-1.0 if training.tolerance is None else training.tolerance,
        max_updates=training.max_updates or NEVER,
    )


def _work(problem: Problem, options: Options) -> Work:
    (t,), rows = problem.targets, problem.examples.ends[0]
    w = parts.aligned(problem.start)[0, : problem.start.shape[1]]
    order, errors = np.arange(rows, dtype=np.int64), np.empty(options.batch_size)
    return Work(problem.x[:rows], t[:rows], order, w, np.zeros(len(w)), errors, problem.stop.flag)
