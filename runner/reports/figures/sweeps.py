"""A sweep's result against each swept setting, and its neurons head to head."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import evenly
from runner.analysis.groups import Group
from runner.analysis.head_to_head import PairedComparison
from runner.analysis.summary import Summary
from runner.config.params import as_text, describe, is_number, short_key
from runner.datasets.fashion import NAMES
from runner.reports.figures.canvas import few_ticks, label, panels, plain_ticks, shorten
from runner.reports.figures.style import COLOURS, DASHES, GREY, MARKERS

_MOST_SERIES = 8
_MOST_COMPARISONS = 8


def against_settings(summary: Summary) -> Figure:
    """What was ranked on, and beside it the test accuracy or else the updates."""
    ranked = summary.rankings[0].metric if summary.rankings else "train_accuracy"
    has_test = all(group.spread("test_accuracy") for group in summary.groups)
    metrics = list(dict.fromkeys((ranked, "test_accuracy" if has_test else "updates")))
    keys = summary.keys or summary.varying
    groups = summary.groups if summary.keys else [Group([run]) for run in summary.runs]
    groups = [group for group in groups if "diverged" not in group.outcomes]
    room = 2.3 if len(keys) > 1 else 0
    margins = (0.8, 0.2, 0.85, 0.4)
    figure, axes = panels(len(keys), len(metrics), (3.7, 2.3), margins, legend_room=room)
    for row, key in enumerate(keys):
        others = [other for other in keys if other != key]
        for column, metric in enumerate(metrics):
            _against(axes[row * len(metrics) + column], groups, key, others, metric)
        last = axes[(row + 1) * len(metrics) - 1]
        if last.get_legend_handles_labels()[0]:
            last.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    return figure


def _against(axes: Any, groups: list[Group], key: str, others: list[str], metric: str) -> None:
    values = list(dict.fromkeys(group.settings.get(key, "none") for group in groups))
    is_numeric = bool(values) and all(map(is_number, values))
    if key == "dataset.function" and len(values) <= 32:  # their numbers are only names
        is_numeric = False
    places = {value: value if is_numeric else place for place, value in enumerate(values)}
    series: dict[str, list[tuple[float, ...]]] = {}
    has_intervals = False
    for group in groups:
        if found := group.spread(metric):
            below = 0.0 if found.ci_low is None else found.mean - found.ci_low
            above = 0.0 if found.ci_high is None else found.ci_high - found.mean
            has_intervals = has_intervals or below + above > 0
            point = (places[group.settings.get(key, "none")], found.mean, below, above)
            series.setdefault(describe(group.settings, others), []).append(point)
    if len(series) > _MOST_SERIES:
        series = {"": [point for points in series.values() for point in points]}
    for style, (name, points) in enumerate(series.items()):
        x, y, *errors = np.array(sorted(points), np.float64).T
        is_line = is_numeric and len(set(x)) == len(x) and key not in ("seed", "dataset.function")
        if not is_numeric:  # side by side, so that no series hides another
            x += (style - (len(series) - 1) / 2) * 0.5 / len(series)
        look = {"color": COLOURS[style], "marker": MARKERS[style], "ms": 5 if len(x) < 50 else 2.5}
        dashes = DASHES[style % 4] if is_line else ""
        bars = np.abs(errors) if np.any(errors) and len(x) < 500 else None
        axes.errorbar(x, y, bars, ls=dashes, elinewidth=1, label=shorten(name, 34) or None, **look)
    if not is_numeric:
        shown = evenly(len(values), 16)
        names = [as_text(values[place]) for place in shown]
        is_crowded = sum(len(name) + 2 for name in names) > 50
        slant = {"rotation": 30, "ha": "right"} if is_crowded else {}
        axes.set_xticks(shown, [shorten(name, 16) for name in names], size=8, **slant)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif 0 < 8 * min(values) < max(values) and np.median(values) < 0.35 * max(values):
        axes.set_xscale("log")
        if len(values) < 8:
            axes.set_xticks(values)
        plain_ticks(axes.xaxis)
    elif all(isinstance(value, int) for value in values):
        few_ticks(axes.xaxis, whole=True)
    few_ticks(axes.yaxis)
    height = f"{metric} (95% interval)" if has_intervals else metric
    label(axes, f"{metric} by {short_key(key)}", key, height)


def is_class_pairs(summary: Summary) -> bool:
    is_fashion = all(group.settings["dataset"] == "fashion" for group in summary.groups)
    return is_fashion and summary.dataset_keys == ["dataset.classes"] and len(summary.rankings) > 2


def class_pairs(summary: Summary) -> Figure:
    winners = [ranking.winner for ranking in summary.rankings if ranking.winner]
    scores = {group.settings["dataset.classes"]: group.mean("test_accuracy") for group in winners}
    names = [name for name in (*NAMES, "rest") if any(name in pair for pair in scores)]
    grid = np.array([[scores.get((a, b), scores.get((b, a))) for b in names] for a in names], float)
    figure, (axes,) = panels(size=(5, 5), margins=(1.0, 1.1, 0.9, 0.4))
    image = axes.imshow(grid, cmap="cividis")
    for (row, column), score in np.ndenumerate(grid):
        if not np.isnan(score):
            colour = "white" if image.norm(score) < 0.55 else "black"
            percent = f"{100 * score:.2f}"
            axes.text(column, row, percent, ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set_title("Test accuracy on each pair of classes, in percent")
    figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.03, 1)), label="test accuracy")
    return figure


def head_to_head(comparisons: list[PairedComparison]) -> Figure:
    comparisons = comparisons[:_MOST_COMPARISONS]
    columns = min(len(comparisons), 4 if len(comparisons) > 4 else 2)
    rows = math.ceil(len(comparisons) / columns)
    figure, all_axes = panels(rows, columns, (2.6, 2.2), (0.8, 0.2, 0.6, 0.55))
    for axes, comparison in zip(all_axes, comparisons, strict=False):
        pairs = np.array(comparison.pairs)[evenly(len(comparison.pairs), 50)]
        axes.plot((0, 1), pairs.T, color=GREY, lw=0.7)
        for side in (0, 1):
            axes.plot([side] * len(pairs), pairs[:, side], MARKERS[side], color=COLOURS[side])
        axes.set_xticks((0, 1), [shorten(name, 22) for name in comparison.names])
        axes.set_xlim(-0.4, 1.4)
        few_ticks(axes.yaxis)
        found = comparison.difference
        verdict = "a difference" if comparison.is_evidence else "no evidence of a difference"
        interval = f"{found.mean:+.2g} [{found.ci_low:+.2g}, {found.ci_high:+.2g}]"
        axes.set_title(f"{shorten(comparison.where, 40)}\n{verdict}", size=9)
        axes.set(xlabel=f"left less right: {interval}", ylabel=comparison.metric)
    for unused in all_axes[len(comparisons) :]:
        unused.set_axis_off()
    return figure
