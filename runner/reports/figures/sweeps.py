"""A sweep's result against each swept setting, and its neurons head to head."""

import json
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import evenly
from runner.analysis.head_to_head import Match
from runner.analysis.summary import Group, Summary
from runner.config.params import describe, short_key
from runner.datasets.fashion import NAMES
from runner.reports.figures.canvas import (
    COLOURS,
    DASHES,
    GREY,
    MARKERS,
    few_ticks,
    label,
    panels,
    plain_ticks,
    shorten,
)

_MOST_SERIES = 8
MOST_MATCHES = 8


def shown_metrics(summary: Summary) -> list[str]:
    """What was ranked on, and beside it the test accuracy or else the updates."""
    ranked = summary.contests[0].metric if summary.contests else "train_accuracy"
    has_test = all(group.spread("test_accuracy") for group in summary.groups)
    return list(dict.fromkeys((ranked, "test_accuracy" if has_test else "updates")))


def _as_numbers(texts: list[str]) -> list[float] | None:
    try:
        values = [json.loads(text) for text in texts]
    except ValueError:
        return None
    return values if all(type(value) in (int, float) for value in values) else None


def against_settings(summary: Summary) -> Figure:
    keys, metrics = summary.keys or summary.varying, shown_metrics(summary)
    groups = summary.groups if summary.keys else [Group([row]) for row in summary.rows]
    groups = [group for group in groups if "diverged" not in group.outcomes]
    figure, axes = panels(len(keys), len(metrics), (3.7, 2.3), (0.8, 0.2, 0.85, 0.4))
    legend_room = 2.3 * (len(keys) > 1)
    width = figure.get_figwidth()
    figure.set_figwidth(width + legend_room)
    figure_share = width / (width + legend_room)
    for one in axes:
        box = one.get_position()
        one.set_position((box.x0 * figure_share, box.y0, box.width * figure_share, box.height))
    for row, key in enumerate(keys):
        others = [other for other in keys if other != key]
        for column, metric in enumerate(metrics):
            _against(axes[row * len(metrics) + column], groups, key, others, metric)
        last = axes[(row + 1) * len(metrics) - 1]
        if last.get_legend_handles_labels()[0]:
            last.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    return figure


def _against(axes: Any, groups: list[Group], key: str, others: list[str], metric: str) -> None:
    texts = list(dict.fromkeys(group.params.get(key, "none") for group in groups))
    numbers = _as_numbers(texts) if key != "dataset.function" or len(texts) > 32 else None
    places = dict(zip(texts, numbers or range(len(texts)), strict=True))
    series: dict[str, list[tuple[float, float, float]]] = {}
    for group in groups:
        if found := group.spread(metric):
            error = 0.0 if found.ci_high is None else found.ci_high - found.mean
            point = (places[group.params.get(key, "none")], found.mean, error)
            series.setdefault(describe(group.params, others), []).append(point)
    if len(series) > _MOST_SERIES:
        series = {"": [point for points in series.values() for point in points]}
    for style, (name, points) in enumerate(series.items()):
        x, y, errors = np.array(sorted(points), np.float64).T
        is_line = numbers and len(set(x)) == len(x) and key not in ("seed", "dataset.function")
        x += 0 if numbers else (style - (len(series) - 1) / 2) * 0.5 / len(series)
        axes.errorbar(
            x,
            y,
            errors if errors.any() and len(x) < 500 else None,
            color=COLOURS[style],
            marker=MARKERS[style],
            ms=5 if len(x) < 50 else 2.5,
            ls=DASHES[style % 4] if is_line else "",
            elinewidth=1,
            label=shorten(name, 34) or None,
        )
    if not numbers:
        shown = evenly(len(texts), 16)
        slant = (
            {"rotation": 30, "ha": "right"} if sum(len(texts[i]) + 2 for i in shown) > 50 else {}
        )
        axes.set_xticks(shown, [shorten(texts[i], 16) for i in shown], size=8, **slant)
        axes.set_xlim(-0.5, len(texts) - 0.5)
    elif (
        min(numbers) > 0
        and max(numbers) > 8 * min(numbers)
        and np.median(numbers) < 0.35 * max(numbers)
    ):
        axes.set_xscale("log")
        if len(numbers) < 8:
            axes.set_xticks(numbers)
        plain_ticks(axes.xaxis)
    elif all(type(number) is int for number in numbers):
        few_ticks(axes.xaxis, whole=True)
    few_ticks(axes.yaxis)
    label(
        axes,
        f"{metric} by {short_key(key)}",
        key,
        metric + " (95% interval)" * any(p[2] for ps in series.values() for p in ps),
    )


def is_class_pairs(summary: Summary) -> bool:
    is_fashion = all(group.params["dataset"] == "fashion" for group in summary.groups)
    return is_fashion and summary.dataset_keys == ["dataset.classes"] and len(summary.contests) > 2


def class_pairs(summary: Summary) -> Figure:
    scores = {
        tuple(contest.winner.params["dataset.classes"].strip("[]").split(",")): contest.winner.mean(
            "test_accuracy"
        )
        for contest in summary.contests
        if contest.winner
    }
    names = [name for name in (*NAMES, "rest") if any(name in pair for pair in scores)]
    grid = np.array(
        [[scores.get((a, b), scores.get((b, a))) for b in names] for a in names], np.float64
    )
    figure, (axes,) = panels(size=(5, 5), margins=(1.0, 1.1, 0.9, 0.4))
    image = axes.imshow(grid, cmap="cividis")
    for (row, column), score in np.ndenumerate(grid):
        if not np.isnan(score):
            colour = "white" if image.norm(score) < 0.55 else "black"
            axes.text(
                column, row, f"{100 * score:.2f}", ha="center", va="center", color=colour, size=8
            )
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set_title("Test accuracy on each pair of classes, in percent")
    figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.03, 1)), label="test accuracy")
    return figure


def head_to_head(matches: list[Match]) -> Figure:
    matches = matches[:MOST_MATCHES]
    columns = min(len(matches), 4 if len(matches) > 4 else 2)
    figure, all_axes = panels(
        -(-len(matches) // columns), columns, (2.6, 2.2), (0.8, 0.2, 0.6, 0.55)
    )
    for axes, match in zip(all_axes, matches, strict=False):
        pairs = np.array(match.pairs)[evenly(len(match.pairs), 50)]
        axes.plot((0, 1), pairs.T, color=GREY, lw=0.7)
        for side in (0, 1):
            axes.plot([side] * len(pairs), pairs[:, side], MARKERS[side], color=COLOURS[side])
        axes.set_xticks((0, 1), [shorten(name, 22) for name in match.names])
        axes.set_xlim(-0.4, 1.4)
        few_ticks(axes.yaxis)
        found = match.difference
        where = shorten(", ".join(filter(None, (match.dataset, match.shared))), 40)
        verdict = "a difference" if match.is_evidence else "no evidence of a difference"
        interval = f"{found.mean:+.2g} [{found.ci_low:+.2g}, {found.ci_high:+.2g}]"
        axes.set_title(f"{where}\n{verdict}", size=9)
        axes.set(xlabel=f"left less right: {interval}", ylabel=match.metric)
    for unused in all_axes[len(matches) :]:
        unused.set_axis_off()
    return figure
