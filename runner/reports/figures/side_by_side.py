"""A sweep's neurons side by side: their accuracy, one correction, and a nudge."""

from functools import partial
from typing import Any

from matplotlib.figure import Figure

from runner.analysis.activations import NUDGES
from runner.analysis.shares import percent
from runner.analysis.side_by_side import Side
from runner.analysis.summary import Summary
from runner.reports.figures.blocks import MOST_LOOKS, Block, Look, looks_for, stacked
from runner.reports.figures.canvas import few_ticks, plain_ticks
from runner.reports.figures.comparison import nudge_axis
from runner.reports.figures.outcomes import Point, Series, dots_in_rows
from runner.reports.figures.words import name_of
from runner.reports.side_by_side import which_runs
from runner.reports.tables import number_text


def side_by_side(summary: Summary, sides: list[Side]) -> Figure:
    kind_keys = [key for key in ("neuron", "activation") if key in summary.keys]
    kinds = [name_of(summary, side.group, kind_keys) for side in sides]
    if len(set(kinds)) > MOST_LOOKS:  # the datasets have different kinds
        sides = [side for side in sides if side.ranking is sides[0].ranking]
        kinds = kinds[: len(sides)]
    looks = looks_for(kinds)
    drawn = [(side, looks[kind]) for side, kind in zip(sides, kinds, strict=True)]
    return stacked([_results(summary, drawn), _nudges(summary, drawn)])


def _results(summary: Summary, drawn: list[tuple[Side, Look]]) -> Block:
    sides = [side for side, _ in drawn]
    block = Block("Side by side", which_runs(summary, sides))
    keys = summary.keys if len({side.ranking for side in sides}) > 1 else summary.setting_keys
    block.rows = [name_of(summary, side.group, keys) for side in sides]
    tested = [side.group.first.metrics.get("test_accuracy") for side in sides]
    accuracy, title = tested, "Test accuracy"
    if None in tested:
        accuracy = [side.group.first.metrics.get("train_accuracy") for side in sides]
        title = "Training accuracy"
    flips = [side.response.correction_flips for side in sides]
    looks = [look for _, look in drawn]
    block.panels.append(partial(_values, accuracy, looks, "accuracy", title))
    if any(flips):
        title = "Decisions that one correction flips"
        block.panels.append(partial(_values, flips, looks, "correction_flips", title))
    elif 0 in flips:
        block.note += " The median correction of each flips no other decision."
    return block


def _values(
    values: list[float | None], looks: list[Look], metric: str, title: str, axes: Any
) -> None:
    """A dot in each row, with its value beside it."""
    series: Series = []
    for row, (value, look) in enumerate(zip(values, looks, strict=True)):
        if value is None:
            axes.text(0.02, row, "not measured", transform=axes.get_yaxis_transform(), size=8)
        else:
            series.append((look, [Point(row, value, value, value)]))
    dots_in_rows(series, metric, title, axes, apart=0)
    middle = sum(axes.get_xlim()) / 2
    for _, (point,) in series:
        text = number_text(point.value) if metric == "accuracy" else percent(point.value, 2)
        shift, side = (-6, "right") if point.value > middle else (6, "left")
        where = {"xytext": (shift, 0), "textcoords": "offset points", "ha": side, "va": "center"}
        axes.annotate(text, (point.value, point.place), size=8, **where)


def _nudges(summary: Summary, drawn: list[tuple[Side, Look]]) -> Block:
    """On the largest dataset, where the curves are smoothest. The table has the others."""
    ranking = max((side for side, _ in drawn), key=lambda side: side.response.size).ranking
    drawn = [(side, look) for side, look in drawn if side.ranking is ranking]
    block = Block(f"A nudge of the weights, on {ranking.dataset}")
    block.legend = {name_of(summary, s.group, summary.setting_keys): look for s, look in drawn}
    for measure, title in (
        ("max_output_change", "The largest move of an output"),
        ("flipped_share", "Decisions that flip"),
    ):
        block.panels.append(partial(_nudge_curves, drawn, measure, title))
    return block


def _nudge_curves(drawn: list[tuple[Side, Look]], measure: str, title: str, axes: Any) -> None:
    for side, look in drawn:
        values = [getattr(nudge, measure) for nudge in side.response.nudges]
        axes.plot(NUDGES, values, ms=4, **look)
    nudge_axis(axes)
    axes.set_title(title)
    few_ticks(axes.yaxis)
    if measure == "flipped_share":
        plain_ticks(axes.yaxis, "{:g}%", 100)
    elif axes.get_ylim()[1] > 2.2:  # an output with no bound would flatten the others
        axes.set_ylim(-0.1, 2.2)
