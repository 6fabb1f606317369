"""Take finished runs from the store: this sweep's own from before, and other sweeps' to copy."""

import importlib
from dataclasses import asdict, replace

from runner.analysis.finished import FinishedRun
from runner.datasets import preparation
from runner.model.result_file import short_hash
from runner.neurons.fitting import fit
from runner.runs.fingerprint import code_hash, own_sources
from runner.runs.tasks import Sweep
from runner.tracking import parents, reading
from runner.tracking.location import Location
from runner.tracking.ownership import scope
from runner.tracking.records import RunRecord

_HOW_IT_RUNS = ("tracking", "analysis", "runs_per_job")  # options that change no answer


def identity_of(sweep: Sweep, location: Location) -> str:
    """A hash of whose sweep this is, of its runs, and of how they are judged.

    It is empty if a run must be computed anew, as the earlier sweep would then hold that run twice.
    """
    plan = sweep.plan
    if not sweep.to_do or len(sweep.reusable()) < len({task.fingerprint for task in sweep.to_do}):
        return ""
    options = {key: one for key, one in asdict(plan.options).items() if key not in _HOW_IT_RUNS}
    fingerprints = [task.fingerprint for task in sweep.tasks]
    judging = repr((options, plan.experiment, plan.swept, plan.expectations, plan.spaces))
    return short_hash(scope(location), fingerprints, judging)


class Reuse:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.earlier: parents.EarlierSweep | None = None

    def take(self, is_first: bool) -> tuple[int, list[tuple[FinishedRun, RunRecord]]]:
        """Finish the tasks that stored runs answer.

        Return how many of those runs the sweep has already, and the others with their new labels.
        """
        sweep, store, tasks = self.sweep, self.sweep.store, self.sweep.reusable()
        if not (store and sweep.plan.is_sweep):
            return 0, []
        if is_first:
            answer = store.submit(parents.find_earlier, store.experiment, sweep.identity)
            _warm_up(sweep)
            self.earlier = answer.result()
        own = self.earlier.runs if self.earlier else {}
        missing = tasks.keys() - own.keys()
        others = store.submit(
            reading.find_finished, store.experiment, code_hash(), missing
        ).result()
        to_copy = []
        for fingerprint, task in tasks.items():
            if run := own.get(fingerprint) or others.get(fingerprint):
                task.finish(run)
                run.reused = True
                if fingerprint in others:
                    to_copy.append((run, sweep.labelled(task.job, RunRecord())))
        return len(tasks) - len(missing), to_copy


def _warm_up(sweep: Sweep) -> None:
    """While the store opens, load the compiled loop and what the end of a sweep needs."""
    if sweep.to_do:
        spec = sweep.to_do[0].job.spec
        if not own_sources(spec):
            at_rest = replace(spec.learner, training=replace(spec.learner.training, epochs=0))
            fit(at_rest, preparation.prepare(spec.dataset, spec.seed).examples)
    for module in ("runner.reports.figures.gallery", "scipy.special"):
        importlib.import_module(module)
