"""A sweep's heat map of pairs of classes, and its neurons head to head."""

import math

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import evenly
from runner.analysis.head_to_head import PairedComparison
from runner.analysis.summary import Summary
from runner.datasets.fashion import NAMES
from runner.reports.figures.canvas import few_ticks, panels, plain_ticks, share_axis
from runner.reports.figures.style import COLOURS, GREY, MARKERS
from runner.reports.figures.words import metric_words, shorten_all, shorten_among, wrapped

_MOST_COMPARISONS = 6


def is_class_pairs(summary: Summary) -> bool:
    is_fashion = all(group.settings["dataset"] == "fashion" for group in summary.groups)
    if not is_fashion or summary.dataset_keys != ["dataset.classes"]:
        return False
    has_only_pairs = all(len(group.settings["dataset.classes"]) == 2 for group in summary.groups)
    return has_only_pairs and len(summary.rankings) > 2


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
    """A line for each pair. Where there are many comparisons, those with evidence come first."""
    heading = ""
    if len(comparisons) > _MOST_COMPARISONS:
        heading = f"{_MOST_COMPARISONS} of {len(comparisons):,} comparisons, differences first"
        comparisons = sorted(comparisons, key=lambda one: not one.is_evidence)[:_MOST_COMPARISONS]
    columns = min(len(comparisons), 2)
    rows = math.ceil(len(comparisons) / columns)
    figure, all_axes = panels(rows, columns, (3.1, 1.9), (0.85, 0.2, 0.8, 0.55), heading)
    places = [comparison.where for comparison in comparisons]
    for axes, comparison in zip(all_axes, comparisons, strict=False):
        pairs = np.array(comparison.pairs)[evenly(len(comparison.pairs), 50)]
        axes.plot((0, 1), pairs.T, color=GREY, lw=0.7)
        for side in (0, 1):
            axes.plot([side] * len(pairs), pairs[:, side], MARKERS[side], color=COLOURS[side])
        names = ["\n".join(wrapped(name, 24)) for name in shorten_all(comparison.names, 40)]
        axes.set_xticks((0, 1), names, size=8)
        axes.set_xlim(-0.4, 1.4)
        if comparison.metric == "correction_flips":
            axes.set_ylim(bottom=0)
            few_ticks(axes.yaxis)
            plain_ticks(axes.yaxis, "{:g}%", 100)
        else:
            share_axis(axes, "y")
        found = comparison.difference
        verdict = "a difference" if comparison.is_evidence else "no evidence of a difference"
        interval = f"{found.mean:+.2g} [{found.ci_low:+.2g}, {found.ci_high:+.2g}]"
        axes.set_title(f"{shorten_among(comparison.where, places, 46)}\n{verdict}", size=9)
        axes.set(xlabel=f"left less right: {interval}", ylabel=metric_words(comparison.metric))
    for unused in all_axes[len(comparisons) :]:
        unused.set_axis_off()
    return figure
