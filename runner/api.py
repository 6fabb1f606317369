"""`runner.run` and `runner.sweep`: the command's path, with Python values in and out."""

import contextlib
import functools
import io
import shlex
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

from runner.analysis.finished import Row
from runner.analysis.result import Result
from runner.analysis.summary import Summary
from runner.config.composition import Composer
from runner.config.grid import Axis, grid_from_yaml
from runner.config.params import as_text
from runner.config.plan import make_plan, public_command
from runner.datasets.own import Given
from runner.errors import BadInput, Failure
from runner.examples import Floats, Labels
from runner.model.prediction import Predictor
from runner.model.result_file import ResultFile
from runner.reports.summaries import answer_lines, summary_table
from runner.runs import course
from runner.runs.expecting import Check
from runner.runs.records import result_document
from runner.runs.store_writer import Logbook
from runner.runs.sweep import Sweep
from runner.tracking import reading

if TYPE_CHECKING:
    import pandas as pd

Overrides = str | Sequence[str] | Mapping[str, Any]


@dataclass(eq=False)
class Run:
    """One trained neuron. `weights` are for the scaled features."""

    weights: Floats
    bias: float
    outcome: str
    metrics: dict[str, float]
    config: dict[str, Any] = field(repr=False)
    run_id: str | None = None
    checks: list[Check] = field(default_factory=list, repr=False)
    _document: ResultFile = field(kw_only=True, repr=False)
    _trials: Callable[[], Any] = field(default=dict, repr=False)
    _diagnose: Callable[[], str | None] = field(default=lambda: None, repr=False)

    @functools.cached_property
    def history(self) -> "pd.DataFrame":
        """The learning curves, indexed by epoch."""
        import pandas as pd

        curves = self._document["curves"]
        columns = {name: pd.Series(c["values"], c["epochs"], float) for name, c in curves.items()}
        return pd.DataFrame(columns).rename_axis("epoch")

    @functools.cached_property
    def trials(self) -> "pd.DataFrame":
        """A row for each trial or fold; empty for a plain run."""
        import pandas as pd

        return pd.DataFrame(self._trials())

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([{"outcome": self.outcome} | self.metrics])

    @functools.cached_property
    def diagnosis(self) -> str | None:
        """Of a single run, and of those runs of a sweep that were analysed."""
        return self._diagnose()

    def outputs(self, x: Any) -> Floats:
        """The activation's output for raw rows: an array, or a DataFrame matched by name."""
        return self._respond(x)[1]

    def predict(self, x: Any) -> Labels:
        """The class of each raw row: 1 for the positive class, else 0."""
        return self._respond(x)[2]

    def _respond(self, x: Any) -> tuple[Floats, Floats, Labels]:
        predictor = Predictor(self._document)
        if hasattr(x, "columns"):
            from runner.datasets.readers.formats import from_memory

            x, _, _ = predictor.encode(from_memory(x, "The DataFrame"), None, None)
        try:
            rows = np.atleast_2d(np.asarray(x, np.float64))
        except (TypeError, ValueError):
            raise BadInput(
                "Give rows of numbers, or a DataFrame with the training columns."
            ) from None
        return predictor.respond(rows)


@dataclass(eq=False)
class SweepResult:
    table: "pd.DataFrame"  # a row for each setting, with seeds folded together
    answer: str
    runs: list[Run] = field(repr=False)
    winners: list[Run] = field(repr=False)  # one for each dataset: the best setting's first seed
    failures: list[tuple[str, str]] = field(repr=False)  # the run, and why
    left_out: list[tuple[str, str]] = field(repr=False)
    checks: list[Check] = field(repr=False)
    run_id: str | None = None

    @property
    def best(self) -> Run:
        if len(self.winners) != 1:
            raise BadInput(f"This sweep has {len(self.winners)} winners. Use .winners.")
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
    done, runs, _ = _execute(overrides, settings, _given(data, x, y), track, multirun=False)
    if done.failures:
        raise Failure(done.failures[0][1])
    (only,) = runs.values()
    only._diagnose = functools.partial(_diagnose, *done.results.values())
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
    import pandas as pd

    done, runs, checks = _execute(overrides, settings, _given(data, x, y), track, multirun=True)
    if not runs:
        raise Failure(done.failures[0][1])
    for kind, problems in (("failed", done.failures), ("left out", done.plan.left_out)):
        if problems:
            warnings.warn(f"{len(problems)} {kind}; first {': '.join(problems[0])}", stacklevel=2)
    summary: Summary = done.summary()
    return SweepResult(
        table=pd.DataFrame(summary_table(summary, "json").records()),
        answer="\n".join(answer_lines(summary)),
        runs=list(runs.values()),
        winners=[runs[c.winner.rows[0]] for c in summary.contests if c.winner],
        failures=done.failures,
        left_out=done.plan.left_out,
        checks=checks,
        run_id=done.logbook.parent_id if done.logbook else None,
    )


def _diagnose(result: Result) -> str:
    from runner.analysis.diagnosis import diagnose

    return diagnose(result)


def _given(data: Any, x: Any, y: Any) -> Given | None:
    if (x is None) != (y is None) or (data is not None and x is not None):
        raise BadInput("Give either data=..., or both x=... and y=...")
    data = data if x is None else (x, y)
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
) -> tuple[Sweep, dict[Row, Run], list[Check]]:
    lines: list[str] = []
    axes: list[Axis] = []
    for item in (*overrides, settings):
        if isinstance(item, Mapping):
            axes += grid_from_yaml(_plain(item), "Settings", Composer().names, Path()).values()
        elif isinstance(item, str) or (
            isinstance(item, Sequence) and all(isinstance(i, str) for i in item)
        ):
            lines += [item] if isinstance(item, str) else item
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
    lines += map(str, axes)
    is_tracked = track or plan.names_tracking
    if plan.launcher and not is_tracked:
        raise BadInput("A launcher's results come back through the store. Add track=True.")
    logbook = (
        Logbook(plan, shlex.join(public_command(plan, lines)), in_process=True)
        if is_tracked
        else None
    )

    computed: dict[Row, tuple[ResultFile, Any]] = {}

    def collect(row: Row, result: Result) -> None:
        computed[row] = result_document(result, row.chosen, thinned=False), result.trials

    with logbook.closing() if logbook else contextlib.nullcontext():
        done = Sweep(plan, logbook, collect)
        course.check(done)
        course.carry_out(done)
        if logbook or plan.options.analysis == "all":
            from runner.runs.concluding import conclude

            checks = conclude(done, forks=0).checks
        else:
            checks = done.check_expectations()
        for row in done.rows:
            if logbook and row not in computed:
                computed[row] = logbook.desk.call(_read_back, row)
    return done, {row: _run(row, *computed[row], checks) for row in done.rows}, checks


def _read_back(location: Any, row: Row) -> tuple[ResultFile, Any]:
    import pandas as pd

    from runner.runs.stored import document_of

    has_trials = "epochs_std" in row.metrics
    trials = has_trials and pd.read_csv(
        io.BytesIO(reading.read_artifact(location, row, "trials.csv"))
    )
    return document_of(location, row), trials if has_trials else None


def _run(row: Row, document: ResultFile, trials: Any, checks: list[Check]) -> Run:
    return Run(
        weights=np.array(document["weights"]),
        bias=document["bias"],
        outcome=row.outcome,
        metrics=row.metrics,
        config=document["config"],
        run_id=row.run_id or None,
        checks=checks,
        _document=document,
        _trials=lambda: trials,
        _diagnose=lambda: row.diagnosis,
    )
