"""What `runner.run` and `runner.sweep` return."""

import functools
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from runner.analysis.diagnosis import diagnose
from runner.analysis.finished import FinishedRun
from runner.analysis.head_to_head import PairedComparison
from runner.analysis.result import Result
from runner.analysis.steps import epoch_table, hand_table
from runner.analysis.study import study
from runner.api import display
from runner.api.origin import Origin
from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import Floats, Labels
from runner.model.prediction import Predictor, weight_names
from runner.model.result_file import ResultFile, layer_of, weights_and_bias
from runner.names import HELD_OUT
from runner.reports.builder import Report
from runner.reports.summaries import answer_lines, summary_table
from runner.runs.expecting import Check
from runner.runs.fingerprint import own_files
from runner.runs.tasks import Sweep

if TYPE_CHECKING:
    from runner.reports.figures.named import Figures


class Run:
    """One trained neuron. `weights` are for the scaled features."""

    def __init__(
        self,
        run: FinishedRun,
        document: ResultFile,
        trials: Any,
        checks: list[Check],
        origin: Origin,
        result: Result | None,
    ) -> None:
        self.weights: Floats = np.array(document["weights"])
        self.bias, self.config = document["bias"], document["config"]
        self.outcome = run.outcome
        # A held-out score is its setting's, and stands in the sweep's table.
        self.metrics = {k: v for k, v in run.metrics.items() if not k.startswith(HELD_OUT)}
        self.run_id, self.checks = run.run_id or None, checks
        self.classes = origin.labels(document)
        self._finished, self._document, self._trials = run, document, trials
        self._origin = origin
        self._result = result  # only a single run keeps it, since it holds the data

    def __repr__(self) -> str:
        names = ("weights", "bias", "outcome", "metrics", "run_id")
        fields = [f"{name}={getattr(self, name)!r}" for name in names]
        return f"Run({', '.join(fields)})"

    def _repr_html_(self) -> str:
        return display.run_html(
            self._finished, self._document, self.named_weights, self.checks, lambda: self.figures
        )

    @property
    def named_weights(self) -> Any:
        """`weights`, by the name of each feature. A layer's have a row for each class."""
        names = weight_names(self._document)
        if self.weights.ndim == 2:
            return pd.DataFrame(self.weights, pd.Index(self.classes, name="class"), names)
        return pd.Series(self.weights, names, name="weight")

    @property
    def raw_weights(self) -> Floats:
        """`weights` for the inputs in their own units, though training scaled them."""
        return np.array(self._raw()["weights"])

    @property
    def raw_bias(self) -> Any:
        return self._raw()["bias"]

    def _raw(self) -> dict[str, Any]:
        transform = Transform.from_dict(self._document["scaler"])
        return weights_and_bias(transform.unscaled(layer_of(self._document)))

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
    def trace(self) -> pd.DataFrame:
        """A row for each step of training, as when it is worked by hand."""
        result = self._replayable()
        if result.spec.learner.training.trace == "epochs":
            columns, rows, note = epoch_table(result.fit)
        else:
            columns, rows, note = hand_table(result.spec, result.data)
        if note:
            warnings.warn(note, stacklevel=3)
        return pd.DataFrame(rows, columns=columns)

    @functools.cached_property
    def figures(self) -> "Figures":
        """Matplotlib figures by name, the most telling first. Each is drawn when asked for."""
        from runner.reports.figures.named import figures_of_run

        result = self._replayable()
        # Some figures replay the steps, and the user's code may have changed by then.
        check = self._replayable if _has_own_code(result) else None
        return figures_of_run(study(result), self._finished.name, check)

    @functools.cached_property
    def diagnosis(self) -> str | None:
        """The diagnosis of a single run, or of a sweep's run that was analysed."""
        return diagnose(self._result) if self._result else self._finished.diagnosis

    def outputs(self, x: Any) -> Floats:
        """The activation's output for raw rows: an array, or a DataFrame matched by name."""
        return self._respond(x)[1]

    def predict(self, x: Any) -> Labels:
        """The class of each raw row: its place in `classes`, so 1 for the positive class of two."""
        return self._respond(x)[2]

    def predict_labels(self, x: Any) -> NDArray[Any]:
        """The class of each raw row, as the training data wrote it: "dog", 7 or True."""
        return self.classes[self.predict(x)]

    def _respond(self, x: Any) -> tuple[Floats, Floats, Labels]:
        predictor = Predictor(self._document)
        return predictor.respond(predictor.reader().read_values(x))

    def _replayable(self) -> Result:
        """The result, once it is certain that training again takes the same steps."""
        if self._result and not _has_own_code(self._result):
            return self._result
        return self._origin.train_again(self._document)


def _has_own_code(result: Result) -> bool:
    return bool(own_files(result.spec).keys() - {"dataset.file"})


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
    run_id: str | None
    _report: Report = field(repr=False)

    def _repr_html_(self) -> str:
        return display.sweep_html(self._report, self.checks, lambda: self.figures)

    @property
    def best(self) -> Run:
        if len(self.winners) != 1:
            advice = "Use .winners." if self.winners else f"{self.answer} Use .runs."
            raise BadInput(f"This sweep has {len(self.winners)} winners. {advice}")
        return self.winners[0]

    @functools.cached_property
    def figures(self) -> "Figures":
        """Matplotlib figures by name, the main one first. Each is drawn when it is asked for."""
        from runner.reports.figures.named import Figures

        return Figures(self._report.sweep_drawings())


class _Reported:
    """A sweep's runs, as its report reads them."""

    def __init__(self, runs: dict[FinishedRun, Run]) -> None:
        self.runs = runs

    def result(self, run: FinishedRun) -> Result:
        return self.runs[run]._replayable()

    def trials(self, run: FinishedRun, metric: str) -> list[float]:
        return self.runs[run].trials[metric].tolist()

    def document(self, run: FinishedRun) -> ResultFile:
        return self.runs[run]._document


def sweep_result(done: Sweep, runs: dict[FinishedRun, Run]) -> SweepResult:
    reader = _Reported(runs)
    report = Report(done.selection(), {}, reader.result, reader.trials, reader.document)
    summary = report.summary
    return SweepResult(
        table=pd.DataFrame(summary_table(summary, "json").records()),
        answer="\n".join(answer_lines(summary, report.comparisons)),
        comparisons=_comparison_table(report.comparisons),
        runs=list(runs.values()),
        winners=[runs[winner] for winner in summary.winners],
        failures=done.failures,
        left_out=done.plan.left_out,
        checks=done.checks,
        run_id=done.store.parent_id if done.store else None,
        _report=report,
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
