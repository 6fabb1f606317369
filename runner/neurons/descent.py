"""The solver that learns step by step. It sets up the training loop and runs it."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from runner.neurons.fast import parts
from runner.neurons.fast.jit import compiled
from runner.neurons.fast.lazy import lazy_weights
from runner.neurons.fast.scoring import count_errors
from runner.neurons.fast.vectors import aligned
from runner.neurons.own import own_activation, own_rule
from runner.neurons.problem import NEVER, Problem
from runner.neurons.recording import as_on_paper, empty_trace
from runner.neurons.state import COUNTS, Ending, Epochs, Options, Recording, SparseRows, Trace, Work
from runner.neurons.training import train_epochs
from runner.streams import stream

_COUNTS_RECORD = np.dtype((np.record, [(name, np.int64) for name in COUNTS]))
_compiled_epochs = compiled(train_epochs)


class Descent:
    """Gives the epochs of training, some at a time, each time with how the last one ended."""

    def __init__(self, problem: Problem, recording: Recording) -> None:
        self.problem, self.options = problem, _options(problem, recording)
        (t,), rows, size = problem.targets, problem.examples.ends[0], problem.start.shape[1]
        w, spare = aligned(problem.start)[0, :size], np.zeros(size)
        # A user's rule is handed every weight at each step, so nothing can be put off.
        is_lazy = isinstance(problem.x, SparseRows) and not problem.learner.has_own_rule
        self.work = Work(
            x=problem.x,
            t=t[:rows],
            order=np.arange(rows, dtype=np.int64),
            w=lazy_weights(w, spare) if is_lazy else w,
            spare=spare,
            errors=np.empty(self.options.batch_size),
            stop=problem.stop.flag,
            trace=empty_trace(recording.most, size),
        )
        self.counts: Any = np.zeros(1, _COUNTS_RECORD)[0]

    def __iter__(self) -> Iterator[tuple[Epochs, Ending]]:
        problem, learner, work = self.problem, self.problem.learner, self.work
        if learner.has_own_rule or learner.activation.file is not None:
            run, error = train_epochs, learner.loss.error
            activate = own_activation(learner) or learner.activation.definition.with_k()
            self.counts = SimpleNamespace(**dict.fromkeys(COUNTS, 0))  # quicker than a record
            most_at_once = 1  # a user's code is never called past the end of the run
        else:
            run, error = _compiled_epochs, parts.error(learner.loss)
            activate = parts.activate(learner.activation.definition)
            # Four epochs are scored almost as quickly as one, and tiny ones cost less than a call.
            rows, width = problem.examples.x.shape
            most_at_once = 4 + 4 * (100_000 // ((rows + 8) * (width + 8)))
        if self.options.keeps_pocket:
            work.spare[:] = problem.start[0]
            self.counts.pocket_errors = count_errors(work.w, work.x, work.t, problem.readout, NEVER)
        rule = own_rule(learner, problem.examples)
        setup = work, problem.readout, self.options, self.counts

        done, ending = 0, Ending.RUNNING
        while done <= learner.training.epochs and ending == Ending.RUNNING:
            size = min(most_at_once, max(128, done), learner.training.epochs + 1 - done)
            moving, candidates = np.empty((2, size, *problem.start.shape))
            found = Epochs(moving, candidates, *np.empty((3, size)))
            count, code = run(done, found, activate, error, rule, setup)
            done, ending = done + count, Ending(code)
            yield Epochs._make([column[:count] for column in found]), ending

    def trace(self, last_epoch: int) -> Trace:
        problem, trace = self.problem, self.work.trace
        count = int((trace.epochs[: self.counts.recorded] <= last_epoch).sum())
        # Not in the loop, where one more call could change what a user's activation does next.
        z = trace.z[:count]
        trace.outputs[:count] = parts.outputs(problem.learner, z, problem.seed, problem.trial)
        return as_on_paper(trace, count, problem)


def _options(problem: Problem, recording: Recording) -> Options:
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
        order_key=stream(problem.seed, problem.trial, "order"),
        is_step=learner.is_step,
        keeps_pocket=training.keep == "pocket",
        keeps_average=training.keep == "average",
        stops_when_clean=not learner.follows_gradient,
        tolerance=-1.0 if training.tolerance is None else training.tolerance,
        max_updates=training.max_updates or NEVER,
        recording=recording,
    )
