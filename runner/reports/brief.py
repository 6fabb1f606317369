"""What a terminal shows of a run or a sweep. The report has the rest."""

from collections.abc import Collection, Sequence
from typing import Any

from runner.analysis.groups import Group
from runner.analysis.result import Result
from runner.analysis.statistics import Spread
from runner.analysis.summary import Summary
from runner.config.params import file_key, is_number, short_key
from runner.names import TRIAL_METRICS
from runner.reports import runs, summaries
from runner.reports.digits import Estimate, Exact
from runner.reports.layout import Layout, on_two_lines
from runner.reports.tables import TextTable

FLIPS = "correction_flips"
_COUNTS = ("epochs", "updates")
_ON_REQUEST = ("error", "roc_auc", "last_mistake_row")


def score_tables(result: Result, asked: Collection[str]) -> list[TextTable]:
    """A run's scores. `asked` has the metrics that its experiment is about."""
    parts, classes = runs.scored_parts(result), result.data.table.classes
    wants_recalls = len(classes) > 2 or any("_class_" in name for name in asked)
    recalls = [runs.recall_table(result)] if wants_recalls else []
    if result.trials:
        return _trial_tables(result, asked) + recalls
    names = [
        name
        for name in runs.SCORES
        if name not in _ON_REQUEST or any(f"{part}_{name}" in asked for part in parts)
    ]
    further = [name for name in runs.FURTHER_METRICS if name not in _ON_REQUEST or name in asked]
    return [runs.parts_table(result, names), *recalls, *runs.further_tables(result, further)]


def _trial_tables(result: Result, asked: Collection[str]) -> list[TextTable]:
    counts: list[list[Any]] = []  # apart from the scores, as they need other decimals
    scores: list[list[Any]] = []
    extra = [name for name in TRIAL_METRICS if name in asked]
    for name, found in runs.trial_spreads(result, extra).items():
        (counts if name in _COUNTS else scores).append([name, _estimate(found), found.median])
    columns = ["", "mean ± sd [95% interval]", "median"]
    note = summaries.interval_note([result.sampling])
    return [TextTable(columns, counts), TextTable(columns, scores, note)]


def _estimate(found: Spread, with_interval: bool = True) -> Estimate:
    if with_interval and found.ci_low is not None and found.ci_high is not None:
        return Estimate(found.mean, found.std, (found.ci_low, found.ci_high))
    return Estimate(found.mean, found.std)


def sweep_table(
    summary: Summary, groups: Sequence[Group], extra: Sequence[str], wants_flips: bool
) -> TextTable:
    """A row for each group, with a mark on the winners."""
    extra = (*summary.view.show, *extra)
    metrics = summaries.shown_metrics(summary, groups, extra)
    if FLIPS in metrics and not wants_flips and FLIPS not in extra:
        metrics.remove(FLIPS)

    columns = _naming_columns(summary, groups)
    headings = {name: on_two_lines(short_key(name, columns)) for name in columns}
    headings |= {metric: on_two_lines(metric) for metric in metrics}
    keys = len(columns)
    if any(len(group.runs) > 1 for group in groups):
        columns["runs"] = [len(group.runs) for group in groups]
    columns["outcome"] = [summaries.outcome_text(group) for group in groups]
    for metric in metrics:
        columns[metric] = [_metric_cell(group, metric, extra) for group in groups]

    winners = summaries.best_groups(summary)
    best = {place for place, group in enumerate(groups) if group in winners}
    note = summaries.summary_note(groups, metrics)
    if best:
        note = f"* marks the best setting. {note}".rstrip()
    droppable = ("runs", "outcome", *_COUNTS)
    layout = Layout(keys, headings, droppable, ["outcome"], "train_accuracy", best)
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return TextTable(list(columns), rows, note, layout=layout)


def _naming_columns(summary: Summary, groups: Sequence[Group]) -> dict[str, list[Any]]:
    """The columns that tell the rows apart."""
    columns: dict[str, list[Any]] = {}
    if summary.each:
        columns["run"] = [group.runs[0].run_id[:8] for group in groups]
    keys = summaries.key_columns(summary)
    for key in keys:
        if not all(_is_said_already(group, key, keys) for group in groups):
            columns[key] = [_key_cell(group, key, keys) for group in groups]
    if summary.has_versions:
        columns["version"] = [group.runs[0].version for group in groups]
    return columns


def _is_said_already(group: Group, key: str, keys: Sequence[str]) -> bool:
    """Whether a cell would be empty, or repeat the file that stands under `dataset` or `neuron`."""
    section = key.partition(".")[0]
    if section == key or section not in keys:
        return False
    return key not in group.settings or key == file_key(group.settings, section)


def _key_cell(group: Group, key: str, keys: Sequence[str]) -> str:
    text, value = summaries.key_text(group, key, keys), group.settings.get(key)
    return Exact(text) if value is None or (is_number(value) and text == str(value)) else text


def _metric_cell(group: Group, metric: str, extra: Sequence[str]) -> Estimate | None:
    found = group.spread(metric)
    if found is None:
        return None
    return _estimate(found, metric in summaries.metrics_with_interval(group, extra))
