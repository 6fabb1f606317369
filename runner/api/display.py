"""A run or a sweep at the end of a notebook's cell: the answer, its table and its main figure."""

import base64
from collections.abc import Callable
from importlib import resources
from typing import TYPE_CHECKING, Any

import jinja2

from runner.analysis.finished import FinishedRun
from runner.analysis.shares import percent
from runner.config.params import shown_value
from runner.errors import BadInput, Failure
from runner.examples import PARTS
from runner.model.result_file import ResultFile, layer_of
from runner.names import counted
from runner.reports.builder import Report
from runner.reports.summaries import answer_lines, comparison_lines, summary_table
from runner.reports.tables import TextTable, number_text
from runner.reports.weights import MOST_WEIGHTS
from runner.runs.expecting import Check

if TYPE_CHECKING:
    from runner.reports.figures.named import Figures

_MOST_ROWS = 60
_METRICS = ("accuracy", "loss", "precision", "recall", "f1")


def run_html(
    run: FinishedRun,
    document: ResultFile,
    weights: Any,
    checks: list[Check],
    figures: Callable[[], "Figures"],
) -> str:
    parts = [part for part in PARTS if f"{part}_accuracy" in run.metrics]
    rows = [[part, *(run.metrics.get(f"{part}_{name}") for name in _METRICS)] for part in parts]
    classes = document["inputs"]["classes"]
    note = f"The positive class is {classes[1]}, against {classes[0]}."
    if len(classes) > 2:
        note = f"Precision, recall and F1 are means over the {len(classes)} classes."
    if run.has_trials:
        note += " The scores are means over the trials."
    tables = [TextTable(["rows", *_METRICS], rows, note)]
    if weights.shape[-1] <= MOST_WEIGHTS:
        is_scaled = document["config"]["dataset"]["scale"] != "none"
        note = "The weights are for the scaled inputs." if is_scaled else ""
        names, labels = (
            (weights.columns, classes) if len(classes) > 2 else (weights.index, ["weight"])
        )
        rows = [[label, *w] for label, w in zip(labels, layer_of(document).tolist(), strict=True)]
        tables.append(TextTable(["input", *names, "bias"], rows, note))
    return _html([_answer(run), *map(str, checks)], tables, figures)


def _answer(run: FinishedRun) -> str:
    neuron, data = shown_value(run.settings, "neuron"), shown_value(run.settings, "dataset")
    epochs = f"{number_text(run.metrics['epochs'])} epochs on average"
    if not run.has_trials:
        epochs = counted(int(run.metrics["epochs"]), "epoch")
    answer = f"{neuron} on {data}: {run.outcome.replace('_', ' ')} after {epochs}"
    for part in reversed(PARTS):
        if f"{part}_accuracy" in run.metrics:
            return f"{answer}, with {percent(run.metrics[f'{part}_accuracy'])} {part} accuracy."
    return f"{answer}."


def sweep_html(report: Report, checks: list[Check], figures: Callable[[], "Figures"]) -> str:
    summary, comparisons = report.summary, report.comparisons
    lines = [*answer_lines(summary, comparisons), *comparison_lines(summary, comparisons)]
    return _html([*lines, *map(str, checks)], [summary_table(summary)], figures)


def _html(lines: list[str], tables: list[TextTable], figures: Callable[[], "Figures"]) -> str:
    caption = picture = omission = None
    try:
        if main := figures().main():
            caption, picture = main[0], base64.b64encode(main[1]).decode()
    except (BadInput, Failure) as reason:
        omission = f"There is no figure. {reason}"
    template = (resources.files(__package__) / "cell.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(template).render(
        lines=lines,
        tables=tables,
        most_rows=_MOST_ROWS,
        caption=caption,
        picture=picture,
        omission=omission,
    )
