"""How a sweep's settings ended: along a swept number, or in a row for each name."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from runner.analysis.curves import best_first, spread_over
from runner.analysis.groups import Group
from runner.analysis.summary import Summary
from runner.config.params import is_number
from runner.names import joined
from runner.reports.figures.blocks import MOST_LOOKS, Block, Look, looks_for
from runner.reports.figures.canvas import few_ticks, label, plain_ticks, share_axis
from runner.reports.figures.style import GREY
from runner.reports.figures.words import capital, key_words, metric_words, name_of
from runner.reports.tables import number_text

_MOST_ROWS = 20
_MOST_PANELS = 4
_NEGLIGIBLE = 0.001  # in a share such as accuracy
_SHARES = ("accuracy", "precision", "recall", "f1", "roc_auc", "majority_baseline", "converged")
PLAIN: Look = {"color": GREY, "marker": "o", "ls": "-"}


class Point(NamedTuple):
    place: float  # a setting's value, or the number of its row
    value: float
    low: float  # the ends of its interval
    high: float


Series = list[tuple[Look, list[Point]]]


def outcome_block(summary: Summary) -> Block:
    """Panels for the metrics that differ between the settings, and a sentence for the others."""
    keys = summary.keys or summary.varying
    groups = summary.groups if summary.keys else [Group([run]) for run in summary.runs]
    ended = [group for group in groups if "diverged" not in group.outcomes]
    block = Block("How each setting ended" if summary.keys else "How each seed ended")
    if len(ended) < len(groups):
        block.note = f"Not shown, because they diverged: {len(groups) - len(ended):,} of "
        block.note += f"{len(groups):,}. "
    metrics = []
    for metric in _telling_metrics(summary, ended):
        values = [value for group in ended if (value := group.mean(metric)) is not None]
        if values and np.ptp(values) > (_NEGLIGIBLE if metric.endswith(_SHARES) else 0):
            metrics.append(metric)
        elif values:
            ends = dict.fromkeys(number_text(end) for end in (min(values), max(values)))
            block.note += f"{capital(metric_words(metric))}: {' to '.join(ends)}"
            block.note += " for all. " if len(values) > 1 else ". "
    if not metrics:
        return block

    numbers = [key for key in keys if _is_scale(key, ended)]
    numbers.sort(key=lambda key: len({group.settings[key] for group in ended}), reverse=True)
    if numbers:
        _along_numbers(block, summary, ended, keys, numbers, metrics)
    else:
        _in_rows(block, summary, ended, keys, metrics)
    spreads = [group.spread(metric) for group in ended for metric in metrics]
    if any(found and found.ci_low != found.ci_high for found in spreads):
        block.note += "Bars are 95% intervals of the mean."
    return block


def _telling_metrics(summary: Summary, groups: list[Group]) -> list[str]:
    def all_have(metric: str) -> bool:
        return all(group.spread(metric) for group in groups)

    metrics = list(summary.view.show)
    has_kinds = len({group.kind for group in groups}) > 1
    if has_kinds and not summary.dataset_keys and all_have("correction_flips"):
        metrics.append("correction_flips")
    metrics += [ranking.metric for ranking in summary.rankings if all_have(ranking.metric)][:1]
    metrics.append("test_accuracy" if all_have("test_accuracy") else "train_accuracy")
    if "training.batch_size" in summary.keys or all(g.mean("converged") for g in groups):
        metrics.append("updates")
    elif not (has_kinds or all_have("test_accuracy")) and any(g.mean("epochs") for g in groups):
        metrics.append("updates")  # between kinds they say little: some update at every row
    return list(dict.fromkeys(metrics))


def _is_scale(key: str, groups: list[Group]) -> bool:
    """Whether a setting's values make an axis. The numbers of Boolean functions are only names."""
    values = {group.settings.get(key) for group in groups}
    if key == "dataset.function" and len(values) <= _MOST_ROWS:
        return False
    return len(values) > 2 and all(map(is_number, values))


def _series(
    places: dict[Group, float], names: dict[Group, str], looks: dict[str, Look], metric: str
) -> Series:
    points: dict[str, list[Point]] = {name: [] for name in looks}
    for group, place in places.items():
        if found := group.spread(metric):
            low = found.mean if found.ci_low is None else found.ci_low
            high = found.mean if found.ci_high is None else found.ci_high
            points[names[group]].append(Point(place, found.mean, low, high))
    return [(looks[name], sorted(points[name])) for name in looks if points[name]]


def _along_numbers(
    block: Block,
    summary: Summary,
    groups: list[Group],
    keys: list[str],
    numbers: list[str],
    metrics: list[str],
) -> None:
    """A line for each value of the other keys. With too many, dots against each swept number."""
    for axis_keys in (numbers[:1], numbers, keys):
        others = [key for key in keys if key not in axis_keys]
        names = {group: name_of(summary, group, others) for group in groups}
        if len(set(names.values())) <= MOST_LOOKS:
            break
    else:  # the versions alone are too many
        names = dict.fromkeys(groups, "")
    looks = looks_for(list(names.values()))
    if len(looks) > 1:
        block.legend = looks
    else:
        looks = dict.fromkeys(looks, PLAIN)
    is_line = axis_keys == numbers[:1] and numbers[0] not in ("seed", "dataset.function")
    if len(axis_keys) > 1:
        block.note += "Each dot is one setting. "
        block.legend = {name: look | {"ls": ""} for name, look in block.legend.items()}
        metrics = metrics[:1]
    for key in numbers[: min(len(axis_keys), _MOST_PANELS)]:
        places = {group: group.settings[key] for group in groups}
        panels = {metric: _series(places, names, looks, metric) for metric in metrics}
        shares = [metric for metric in metrics if metric.endswith(_SHARES)]
        if len(looks) == 1 and len(shares) > 1:  # one panel then holds them all
            shares = shares[:MOST_LOOKS]
            block.legend = looks_for([metric_words(metric) for metric in shares])
            together = [(block.legend[metric_words(m)], panels.pop(m)[0][1]) for m in shares]
            title = joined(list(dict.fromkeys(metric.rpartition("_")[2] for metric in shares)))
            block.panels.append(partial(_along, together, key, shares[0], title, is_line))
        for metric, series in panels.items():
            block.panels.append(partial(_along, series, key, metric, metric_words(metric), is_line))


def _along(series: Series, key: str, metric: str, words: str, is_line: bool, axes: Any) -> None:
    for look, points in series:
        x, y, low, high = np.array(points, np.float64).T
        style = look | {"ms": 5 if len(x) < 50 else 2.5, "ls": look["ls"] if is_line else ""}
        axes.plot(x, y, **style)
        axes.vlines(x, low, high, color=look["color"], lw=1, alpha=1 if len(x) < 50 else 0.3)
    values = sorted({point.place for _, points in series for point in points})
    if 0 < 8 * values[0] < values[-1] and np.median(values) < 0.35 * values[-1]:
        axes.set_xscale("log")
        if len(values) < 8:
            axes.set_xticks(values)
        plain_ticks(axes.xaxis)
    else:
        few_ticks(axes.xaxis, whole=all(isinstance(value, int) for value in values))
    _value_axis(axes, "y", metric, series)
    label(axes, capital(words), key_words(key))


def _in_rows(
    block: Block, summary: Summary, groups: list[Group], keys: list[str], metrics: list[str]
) -> None:
    """A row for each dataset, if a few settings meet on each. Or else a row for each setting."""
    names = {group: name_of(summary, group, summary.setting_keys) for group in groups}
    is_grid = 1 < len(summary.rankings) <= _MOST_ROWS and len(summary.rankings) < len(groups)
    places: dict[Group, float] = {}
    if is_grid and len(set(names.values())) <= MOST_LOOKS:
        looks = looks_for(list(names.values()))
        block.legend = {name: look | {"ls": ""} for name, look in looks.items()}
        block.rows = [ranking.dataset for ranking in summary.rankings]
        for row, ranking in enumerate(summary.rankings):
            places |= {group: row for group in ranking.groups if group in names}
    else:
        if len(groups) > _MOST_ROWS:
            block.note += f"{_MOST_ROWS} of {len(groups):,}, at even steps from best to worst. "
            easiest = sorted(summary.rankings, key=lambda ranking: ranking.score)
            ranked = [group for one in easiest for group in best_first(one) if group in names]
            groups = spread_over(ranked, _MOST_ROWS)
        block.rows = [name_of(summary, group, keys) for group in groups]
        places = {group: row for row, group in enumerate(groups)}
        names, looks = dict.fromkeys(groups, ""), {"": PLAIN}
    for metric in metrics:
        series = _series(places, names, looks, metric)
        block.panels.append(partial(dots_in_rows, series, metric, capital(metric_words(metric))))


def dots_in_rows(series: Series, metric: str, title: str, axes: Any, apart: float = 0.6) -> None:
    """A dot for each value, with its interval. The series of one row stand a little apart."""
    for place, (look, points) in enumerate(series):
        rows, values, low, high = np.array(points, np.float64).T
        rows += (place - (len(series) - 1) / 2) * apart / len(series)
        axes.plot(values, rows, ms=5, **(look | {"ls": ""}))
        axes.hlines(rows, low, high, color=look["color"], lw=1)
    _value_axis(axes, "x", metric, series)
    axes.set_title(title)


def _value_axis(axes: Any, which: str, metric: str, series: Series) -> None:
    """An axis that does not magnify: a count starts at 0, and a share spans some way."""
    if metric.endswith(_SHARES):
        share_axis(axes, which)
        return
    axis, set_limits = (axes.xaxis, axes.set_xlim) if which == "x" else (axes.yaxis, axes.set_ylim)
    values = [point.value for _, points in series for point in points]
    is_flips = metric == "correction_flips"
    if max(values) > 50 * min(values) > 0 and not (is_flips and which == "x"):
        axes.set(**{f"{which}scale": "log"})
        set_limits(min(values) / 2, max(values) * 2)
        plain_ticks(axis)
    else:
        highest = max(point.high for _, points in series for point in points)
        set_limits(min(0, *values), 1.08 * highest or 1)
        few_ticks(axis, whole=metric in ("updates", "epochs"))
        for line in axes.lines:
            line.set_clip_on(False)
    if is_flips:
        plain_ticks(axis, "{:g}%", 100)
