"""`runner.run` and `runner.sweep`: the command's path, with Python values in and out."""

import functools
import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from runner.analysis.diagnosis import diagnose
from runner.analysis.finished import FinishedRun
from runner.analysis.head_to_head import PairedComparison, head_to_head
from runner.analysis.result import Result
from runner.analysis.summary import Summary
from runner.config.grid import Axis, grid_from_yaml
from runner.config.params import as_text
from runner.config.plan import make_plan
from runner.datasets import preparation
from runner.datasets.own import Given
from runner.datasets.readers.formats import from_memory
from runner.errors import BadInput, Failure
from runner.examples import Floats, Labels
from runner.model.prediction import Predictor
from runner.model.result_file import ResultFile
from runner.names import HELD_OUT
from runner.reports.summaries import answer_lines, summary_table
from runner.runs import stored
from runner.runs.expecting import Check
from runner.runs.records import result_document
from runner.runs.store_writer import StoreWriter
from runner.runs.sweep import run_sweep
from runner.runs.tasks import Listener, Sweep
from runner.tracking import artifacts
from runner.tracking.location import Location

Overrides = str | Sequence[str] | Mapping[str, Any]


class Run:
    """One trained neuron. `weights` are for the scaled features."""

    def __init__(
        self, run: FinishedRun, document: ResultFile, trials: Any, checks: list[Check]
    ) -> None:
        self.weights: Floats = np.array(document["weights"])
        self.bias, self.config = document["bias"], document["config"]
        self.outcome = run.outcome
        # A held-out score is its setting's, and stands in the sweep's table.
        self.metrics = {k: v for k, v in run.metrics.items() if not k.startswith(HELD_OUT)}
        self.run_id, self.checks = run.run_id or None, checks
        self._document, self._trials, self._diagnosis = document, trials, run.diagnosis
        self._result: Result | None = None  # of a single run

    def __repr__(self) -> str:
        names = ("weights", "bias", "outcome", "metrics", "run_id")
        fields = [f"{name}={getattr(self, name)!r}" for name in names]
        return f"Run({', '.join(fields)})"

    @functools.cached_property
    def history(self) -> pd.DataFrame:
        """The learning curves, indexed by epoch."""
        curves = self._document["curves"]
        columns = {name: pd.Series(c["values"], c["epochs"], float) for name, c in curves.items()}
        return pd.DataFrame(columns).rename_axis("epoch")

    @functools.cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial or fold; empty for a plain run."""
        return pd.DataFrame(self._trials)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([{"outcome": self.outcome} | self.metrics])

    @functools.cached_property
    def diagnosis(self) -> str | None:
        """The diagnosis of a single run, or of a sweep's run that was analysed."""
        return diagnose(self._result) if self._result else self._diagnosis

    def outputs(self, x: Any) -> Floats:
        """The activation's output for raw rows: an array, or a DataFrame matched by name."""
        return self._respond(x)[1]

    def predict(self, x: Any) -> Labels:
        """The class of each raw row: 1 for the positive class, else 0."""
        return self._respond(x)[2]

    def _respond(self, x: Any) -> tuple[Floats, Floats, Labels]:
        predictor = Predictor(self._document)
        if hasattr(x, "columns") or hasattr(x, "tocsr") or getattr(x, "ndim", 0) > 2:
            return predictor.respond(predictor.read(from_memory(x, "The data"), whole=True).x)
        try:
            rows = np.atleast_2d(np.asarray(x, np.float64))
        except (TypeError, ValueError):
            raise BadInput(
                "Give rows of numbers, or a DataFrame with the training columns."
            ) from None
        return predictor.respond(rows)


@dataclass(eq=False)
class SweepResult:
    table: pd.DataFrame  # a row for each setting, with seeds folded together
    answer: str
    comparisons: pd.DataFrame = field(repr=False)  # a row for each pair of neurons, head to head
    runs: list[Run] = field(repr=False)
    winners: list[Run] = field(repr=False)  # one for each dataset: the best setting's first seed
    failures: list[tuple[str, str]] = field(repr=False)  # the run, and why
    left_out: list[tuple[str, str]] = field(repr=False)
    checks: list[Check] = field(repr=False)
    run_id: str | None = None

    @property
    def best(self) -> Run:
        if len(self.winners) != 1:
            advice = "Use .winners." if self.winners else f"{self.answer} Use .runs."
            raise BadInput(f"This sweep has {len(self.winners)} winners. {advice}")
        return self.winners[0]


def run(
    *overrides: Overrides,
    data: Any = None,
    x: Any = None,
    y: Any = None,
    track: bool | None = None,
    **settings: Any,
) -> Run:
    """Train one neuron: `run("dataset=xor", "training.epochs=5")`, or `run(x=x, y=y, seed=1)`.

    `data` is a DataFrame or a pair (x, y). The run is logged to MLflow with `track=True`, or when
    a `tracking` setting is given.
    """
    done, runs = _execute(overrides, settings, _given(data, x, y), track, multirun=False)
    if done.failures:
        raise Failure(done.failures[0][1])
    (only,) = runs.values()
    (only._result,) = done.results.values()
    return only


def sweep(
    *overrides: Overrides,
    data: Any = None,
    x: Any = None,
    y: Any = None,
    track: bool | None = None,
    **settings: Any,
) -> SweepResult:
    """As `run`, over lists and ranges: `sweep("neuron=perceptron,sigmoid", seed=range(5))`."""
    done, runs = _execute(overrides, settings, _given(data, x, y), track, multirun=True)
    if not runs:
        raise Failure(done.failures[0][1])
    for kind, problems in (("failed", done.failures), ("left out", done.plan.left_out)):
        if problems:
            warnings.warn(f"{len(problems)} {kind}; first {': '.join(problems[0])}", stacklevel=2)
    summary = Summary(done.runs, done.selection().view)
    comparisons = head_to_head(summary, lambda one, metric: runs[one].trials[metric].tolist())
    return SweepResult(
        table=pd.DataFrame(summary_table(summary, "json").records()),
        answer="\n".join(answer_lines(summary, comparisons)),
        comparisons=_comparison_table(comparisons),
        runs=list(runs.values()),
        winners=[runs[winner] for winner in summary.winners],
        failures=done.failures,
        left_out=done.plan.left_out,
        checks=done.checks,
        run_id=done.store.parent_id if done.store else None,
    )


def _comparison_table(comparisons: list[PairedComparison]) -> pd.DataFrame:
    rows = []
    for one in comparisons:
        what = one.where, *one.names, one.metric, len(one.pairs)
        difference = one.difference.mean, one.difference.ci_low, one.difference.ci_high
        rows.append((*what, *difference, one.is_evidence))
    kinds = dict.fromkeys(("dataset", "first", "second", "metric"), "object") | {"pairs": "int64"}
    kinds |= dict.fromkeys(("difference", "ci_low", "ci_high"), "float64") | {"differs": "bool"}
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def _given(data: Any, x: Any, y: Any) -> Given | None:
    if (x is None) != (y is None) or (data is not None and x is not None):
        raise BadInput("Give either data=..., or both x=... and y=...")
    if x is not None:
        return Given((x, y))
    return None if data is None else Given(data)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, PurePath):
        return as_text(str(value), quoted=True)
    if isinstance(value, range):
        return f"range({value.start},{value.stop},{value.step})"
    if isinstance(value, list | tuple):
        return [str(item) if isinstance(item, PurePath) else _plain(item) for item in value]
    return value


def _execute(
    overrides: Sequence[Overrides],
    settings: dict[str, Any],
    given: Given | None,
    track: bool | None,
    multirun: bool,
) -> tuple[Sweep, dict[FinishedRun, Run]]:
    lines: list[str] = []
    axes: list[Axis] = []
    for item in (*overrides, settings):
        if isinstance(item, Mapping):
            axes += grid_from_yaml(_plain(item), "Settings", Path()).values()
        elif isinstance(item, str):
            lines.append(item)
        elif isinstance(item, Sequence) and all(isinstance(line, str) for line in item):
            lines += item
        else:
            raise BadInput(
                "Overrides are text such as 'seed=1', or dicts. Pass data as data=, or x= and y=."
            )
    plan = make_plan(lines, multirun, values=axes, given=given)
    if plan.is_sweep and not multirun:
        raise BadInput(f"{plan.experiment} is a sweep. Use runner.sweep(...).")
    if track is False and plan.names_tracking:
        raise BadInput(
            "tracking settings have no effect with track=False. Remove one or the other."
        )
    collector = _Collector()
    if track or plan.names_tracking:
        with StoreWriter(plan, [*lines, *map(str, axes)], may_fork=False) as store:
            done = run_sweep(plan, store, collector)
            for finished in done.runs:
                if finished not in collector.contents:  # reused, or computed by a launcher
                    collector.contents[finished] = store.submit(_read_back, finished).result()
    elif plan.launcher:
        raise BadInput("A launcher's results come back through the store. Add track=True.")
    else:
        done = run_sweep(plan, None, collector)
    if given is not None:
        preparation.forget()  # its caches would keep the caller's arrays alive
    return done, {one: Run(one, *collector.contents[one], done.checks) for one in done.runs}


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
