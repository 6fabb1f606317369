"""`runner.run` and `runner.sweep`: the command's path, with Python values in and out."""

import io
import warnings
from typing import Any

import pandas as pd

from runner.analysis.finished import FinishedRun
from runner.analysis.result import Result
from runner.api.arguments import Call, Overrides, given_data, plan_call
from runner.api.origin import Origin
from runner.api.results import Run, SweepResult, sweep_result
from runner.datasets import preparation
from runner.errors import BadInput, Failure
from runner.model.result_file import ResultFile
from runner.runs import stored
from runner.runs.records import result_document
from runner.runs.store_writer import StoreWriter
from runner.runs.sweep import run_sweep
from runner.runs.tasks import Listener, Sweep
from runner.tracking import artifacts
from runner.tracking.location import Location


def run(
    *overrides: Overrides,
    data: Any = None,
    x: Any = None,
    y: Any = None,
    test_data: Any = None,
    x_test: Any = None,
    y_test: Any = None,
    track: bool | None = None,
    **settings: Any,
) -> Run:
    """Train one neuron: `run("dataset=xor", "training.epochs=5")`, or `run(x=x, y=y, seed=1)`.

    `data` and `test_data` are DataFrames or pairs (x, y). `neuron` (or `rule`) and `activation` may
    be functions. The run is logged to MLflow with `track=True`, or when a `tracking` setting is
    given.
    """
    given = given_data(data, x, y, test_data, x_test, y_test)
    done, runs = _execute(plan_call([*overrides, settings], given, multirun=False), track)
    if done.failures:
        raise Failure(done.failures[0][1])
    (only,) = runs.values()
    return only


def sweep(
    *overrides: Overrides,
    data: Any = None,
    x: Any = None,
    y: Any = None,
    test_data: Any = None,
    x_test: Any = None,
    y_test: Any = None,
    track: bool | None = None,
    **settings: Any,
) -> SweepResult:
    """As `run`, over lists and ranges: `sweep("neuron=perceptron,sigmoid", seed=range(5))`."""
    given = given_data(data, x, y, test_data, x_test, y_test)
    done, runs = _execute(plan_call([*overrides, settings], given, multirun=True), track)
    if not runs:
        raise Failure(done.failures[0][1])
    for kind, problems in (("failed", done.failures), ("left out", done.plan.left_out)):
        if problems:
            warnings.warn(f"{len(problems)} {kind}; first {': '.join(problems[0])}", stacklevel=2)
    return sweep_result(done, runs)


def _execute(call: Call, track: bool | None) -> tuple[Sweep, dict[FinishedRun, Run]]:
    plan = call.plan
    if track is False and plan.names_tracking:
        raise BadInput(
            "tracking settings have no effect with track=False. Remove one or the other."
        )
    collector = _Collector()
    if track or plan.names_tracking:
        with StoreWriter(plan, call.words, may_fork=False) as store:
            done = run_sweep(plan, store, collector)
            for finished in done.runs:
                if finished not in collector.contents:  # reused, or computed by a launcher
                    collector.contents[finished] = store.submit(_read_back, finished).result()
    elif plan.launcher:
        raise BadInput("A launcher's results come back through the store. Add track=True.")
    else:
        done = run_sweep(plan, None, collector)
    if call.given is not None:
        preparation.forget()  # its caches would keep the caller's arrays alive
    origin, runs = Origin(call.given, call.functions), {}
    for one in done.runs:
        result = None if plan.is_sweep else done.results[one]
        runs[one] = Run(one, *collector.contents[one], done.checks, origin, result)
    return done, runs


class _Collector(Listener):
    """Keeps each run's result.json and trials, and lets go of its data."""

    def __init__(self) -> None:
        self.contents: dict[FinishedRun, tuple[ResultFile, Any]] = {}

    def computed(self, run: FinishedRun, result: Result) -> None:
        self.contents[run] = result_document(result, run.chosen, thinned=False), result.trials


def _read_back(location: Location, run: FinishedRun) -> tuple[ResultFile, Any]:
    trials = None
    if run.has_trials:
        trials = pd.read_csv(io.BytesIO(artifacts.read_artifact(location, run, "trials.csv")))
    return stored.document_of(location, run), trials
