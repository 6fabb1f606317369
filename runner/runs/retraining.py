"""The last step of a sweep that asks for it: train each winner again, with other settings."""

from collections.abc import Iterator

from runner.analysis.finished import View
from runner.analysis.summary import Summary
from runner.config.params import names_dataset, settings_in
from runner.errors import BadInput
from runner.runs.tasks import Sweep


def check(sweep: Sweep) -> None:
    """Plan the retraining of each setting, so that a fault in it shows before all the tuning."""
    plan = sweep.plan
    jobs = [task.job for task in sweep.to_do if task.job.spec.variant in plan.retrain]
    one_of_each = {(job.spec.dataset, job.spec.learner, job.spec.variant): job for job in jobs}
    trial = Sweep(plan, None, sweep.listener)
    for task in trial.add([plan.retrained(job) for job in one_of_each.values()]):
        if task.refusal:
            raise BadInput(f"The settings under retrain cannot run. {task.refusal}")

    runs = set()
    for job in jobs:
        dataset = tuple(item for item in settings_in(job.spec).items() if names_dataset(item[0]))
        runs.add((dataset, job.spec.seed))
    sweep.runs_to_come, sweep.settings_to_come = len(runs), len({dataset for dataset, _ in runs})


def rounds(sweep: Sweep) -> Iterator[None]:
    """Add the winners' tasks once all the others are done. The caller then finishes them."""
    plan = sweep.plan
    if not (plan.retrain and sweep.runs):
        return
    sweep.score_settings()
    view = View(plan.options.rank_by, plan.swept, shortfall=sweep.selection().view.shortfall)
    rankings = Summary(sweep.runs, view).rankings
    best = {run for ranking in rankings if ranking.winner for run in ranking.winner.runs}
    jobs = [task.job for task in sweep.tasks if task.run in best]
    sweep.add([plan.retrained(job) for job in jobs if job.spec.variant in plan.retrain])
    sweep.runs_to_come = sweep.settings_to_come = 0
    yield
