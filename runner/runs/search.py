"""Random and TPE search. The choices follow from a seed and the results, so a search that is run
again retraces its steps through the store's finished runs, and goes on from there.
"""

import warnings
from collections.abc import Iterator
from typing import Any

from runner.analysis.finished import View
from runner.analysis.summary import Summary
from runner.config.grid import Axis
from runner.config.plan import Plan
from runner.config.spaces import at, dimensions
from runner.config.spec import find_setting
from runner.datasets.preparation import prepare
from runner.errors import BadInput
from runner.runs.store_writer import SweepContents
from runner.runs.tasks import Sweep, Task

_ROUND = 4  # trials chosen together; fixed, so that the cores do not change the search


def check_search(sweep: Sweep) -> None:
    """Refuse a search that cannot be scored. The sweep holds the corners of its spaces."""
    _optuna()
    for dataset in {task.job.spec.dataset for task in sweep.to_do if not task.job.spec.folds}:
        if "validation" not in prepare(dataset, 0).examples.parts:
            raise BadInput(
                "A search would fit itself to the training rows. Add folds=5 or "
                "dataset.validation_fraction=0.2, to score it on rows that are set aside."
            )


def most_runs(plan: Plan) -> int:
    seeds = [len(space["seed"].values) if "seed" in space else 1 for space in plan.spaces]
    return sum(seeds) * plan.options.search.trials


def at_most(sweep: Sweep) -> SweepContents:
    """What a search that has just begun will have, if it never tries a setting twice."""
    settings = len(sweep.plan.spaces) * sweep.plan.options.search.trials
    runs = most_runs(sweep.plan) + sweep.runs_to_come
    return SweepContents(sweep.runs, runs, settings + sweep.settings_to_come, sweep.failures)


def rounds(sweep: Sweep) -> Iterator[None]:
    """Add each round's tasks to the sweep. The caller finishes them before asking for more."""
    plan, search = sweep.plan, sweep.plan.options.search
    if not plan.spaces:  # a grid is one round, and has its tasks already
        yield
        return
    size = search.trials if search.method == "random" else _ROUND
    with warnings.catch_warnings(action="ignore"):
        studies = [_optuna().create_study(sampler=_sampler(sweep)) for _ in plan.spaces]
    for done in range(0, search.trials, size):
        asked = []
        for study, space in zip(studies, plan.spaces, strict=True):
            for _ in range(min(size, search.trials - done)):
                trial = study.ask()
                point = {axis.key: _suggest(trial, axis) for axis in dimensions(space)}
                asked.append((study, trial, sweep.add(plan.expand([at(space, point)]))))
        yield
        scores = [_score(tasks, plan.options.rank_by) for _, _, tasks in asked]
        for (study, trial, _), score in zip(asked, scores, strict=True):
            study.tell(trial, score)


def _optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise BadInput(
            "A search needs Optuna. In the project's folder, run: pip install '.[search]'"
        ) from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna


def _sampler(sweep: Sweep) -> Any:
    samplers, search = _optuna().samplers, sweep.plan.options.search
    if search.method == "random":
        return samplers.RandomSampler(seed=search.seed)
    return samplers.TPESampler(seed=search.seed, constant_liar=True, n_startup_trials=2 * _ROUND)


def _suggest(trial: Any, axis: Axis) -> Any:
    if axis.scale is None:  # by place, as a value may be a list
        return axis.values[trial.suggest_categorical(axis.key, range(len(axis.values)))]
    (low, high), log = axis.values, axis.scale == "log"
    declared = find_setting(axis.key)
    if declared and isinstance(declared.allowed.convert(low), int):
        return trial.suggest_int(axis.key, int(low), int(high), log=log)
    value = trial.suggest_float(axis.key, low, high, log=log)
    short = float(f"{value:.4g}")  # as a person would type it
    return short if low <= short <= high and high - low > 0.01 * abs(high) else value


def _score(tasks: list[Task], rank_by: str) -> float:
    """The table's own ranking; lower is better. What diverged, failed or was left out is worst."""
    runs = [task.run for task in tasks if task.run]
    if runs and len(runs) == len(tasks):
        (ranking,) = Summary(runs, View(rank_by)).rankings
        return ranking.score[0]
    return float("inf")
