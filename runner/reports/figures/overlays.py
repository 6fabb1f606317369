"""A sweep's learning curves, laid over each other."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from runner.analysis.curves import Band, CurveReader, bands_of, best_first, spread_over
from runner.analysis.groups import Group
from runner.analysis.ranking import Ranking, has_summed_loss, kind_of_loss
from runner.analysis.summary import Summary
from runner.errors import BadInput
from runner.names import joined
from runner.neurons.losses import LOSSES
from runner.reports.figures.blocks import MOST_LOOKS, Block, Look, Panel, looks_for
from runner.reports.figures.canvas import few_ticks, label, plain_ticks, share_axis
from runner.reports.figures.words import (
    capital,
    loss_words,
    metric_words,
    name_of,
    shorten,
    shorten_all,
)

_MOST_DATASETS = 6
_MOST_APART = 3  # datasets, where each needs a legend of its own
_LINES_OF_MANY = 6
_MOST_READ = 60  # runs, unless that leaves a line fewer than _FEWEST_SEEDS
_FEWEST_SEEDS = 3
_LARGEST = 1e30  # Matplotlib overflows on a loss near the largest float


@dataclass(frozen=True)
class _Line:
    group: Group
    look: Look
    bands: dict[str, Band]


def curve_blocks(summary: Summary, read: CurveReader) -> list[Block]:
    """Choose the settings and the datasets to show, and read their curves."""
    trained = [r for r in summary.rankings if any(g.mean("epochs") for g in r.groups)]
    if not trained:
        return []
    if len(trained) > 1 and all(len(ranking.groups) == 1 for ranking in trained):
        return _datasets_as_lines(summary, trained, read)

    names = {name_of(summary, g, summary.setting_keys) for r in trained for g in r.groups}
    share_a_legend = len(names) <= MOST_LOOKS and max(len(r.groups) for r in trained) <= MOST_LOOKS
    hardest = sorted(trained, key=lambda ranking: ranking.score, reverse=True)
    hardest = hardest[: _MOST_DATASETS if share_a_legend else _MOST_APART]
    shown = [ranking for ranking in trained if ranking in hardest]
    note = ""
    if len(shown) < len(trained):
        note = f"The {len(shown)} hardest of {len(trained):,} datasets. "
    keys = summary.setting_keys
    if share_a_legend:
        return _block(summary, [(r.dataset, r.groups) for r in shown], keys, note, read)
    blocks = []
    for ranking in shown:
        groups, which = ranking.groups, ""
        if len(groups) > MOST_LOOKS:
            groups = spread_over(best_first(ranking), _LINES_OF_MANY)
            which = f"{len(groups)} of {len(ranking.groups):,} settings, at even steps from the "
            which += f"best to the worst in {metric_words(ranking.metric)}. "
        blocks += _block(summary, [(ranking.dataset, groups)], keys, note + which, read)
    return blocks


def _datasets_as_lines(summary: Summary, rankings: list[Ranking], read: CurveReader) -> list[Block]:
    groups, note = [ranking.groups[0] for ranking in rankings], ""
    if len(groups) > MOST_LOOKS:
        hardest = sorted(rankings, key=lambda ranking: ranking.score, reverse=True)
        groups = spread_over([ranking.groups[0] for ranking in hardest], 4)
        note = f"4 of {len(rankings):,} datasets, at even steps from the hardest to the easiest. "
    return _block(summary, [("", groups)], summary.keys, note, read)


def _block(
    summary: Summary,
    datasets: list[tuple[str, list[Group]]],
    keys: list[str],
    note: str,
    read: CurveReader,
) -> list[Block]:
    """One block, or none if no curve shows anything."""
    names = {}
    for group in (group for _, groups in datasets for group in groups):
        names[group] = name_of(summary, group, keys or ["neuron"])
        if len(datasets) == 1 and "diverged" in group.outcomes:
            names[group] += " (diverged)"
    looks = looks_for(list(names.values()))
    seeds = max(_MOST_READ // len(names), _FEWEST_SEEDS)
    block = Block("Learning curves", note, looks)
    titles = shorten_all([dataset for dataset, _ in datasets], 42)
    for title, (_, groups) in zip(titles, datasets, strict=True):
        lines = []
        for group in groups:
            try:
                lines.append(_Line(group, looks[names[group]], bands_of(group, read, seeds)))
            except BadInput as reason:
                block.note += f"No curve for {names[group]}: {reason} "
        panels = _panels(lines, title if len(datasets) > 1 else "")
        block.panels += panels if len(datasets) <= 2 else panels[:1]
    if len(datasets) == 1 and datasets[0][0]:
        block.heading += f" on {datasets[0][0]}"

    most_runs = max(len(group.runs) for group in names)
    if most_runs > 1:
        which = f"{most_runs:,}" if most_runs <= seeds else f"the first {seeds} of {most_runs:,}"
        block.note += f"A line is the mean of {which} seeds, and its band spans them. "
    if any(group.first.has_trials for group in names):
        block.note += "A run's curve is the mean of its trials. "
    block.note += "A large mark shows where training ended."
    return [block] if block.panels else []


def _panels(lines: list[_Line], title: str) -> list[Panel]:
    """The most telling accuracy, and each kind of loss that lines can be compared in."""
    panels: list[Panel] = []
    for measure in ("validation_accuracy", "test_accuracy", "train_accuracy"):
        if all(measure in line.bands for line in lines):
            if _shows_something(lines, measure):
                panels.append(partial(_accuracy, lines, measure, title))
            break
    by_kind: dict[object, list[_Line]] = {}
    for line in lines:
        # A step's loss only follows the size of its weights.
        if "training.loss" in line.group.settings and "train_loss" in line.bands:
            by_kind.setdefault(kind_of_loss(line.group), []).append(line)
    losses: list[Panel] = []
    for alike in by_kind.values():
        has_company = len(alike) > 1 or len(lines) == 1 or not panels
        if has_company and _shows_something(alike, "train_loss"):
            losses.append(partial(_loss, alike, title or _loss_title(alike, lines)))
    # Where the losses themselves are compared, they share the first row.
    is_one_kind = len({line.group.kind for line in lines}) == 1
    return losses + panels if len(losses) == 2 and is_one_kind and not title else panels + losses


def _loss_words(line: _Line) -> str:
    return loss_words(
        LOSSES[line.group.settings["training.loss"]].title, has_summed_loss(line.group)
    )


def _loss_title(alike: list[_Line], lines: list[_Line]) -> str:
    own = dict.fromkeys(line.group.settings["activation"] for line in alike)
    if all(line.group.settings["activation"] in own for line in lines):
        return f"Training loss: {_loss_words(alike[0])}"
    return shorten(f"Training loss of {joined(list(own))}", 45)


def _shows_something(lines: list[_Line], measure: str) -> bool:
    return len({value for line in lines for value in line.bands[measure].mean.tolist()}) > 1


def _accuracy(lines: list[_Line], measure: str, dataset: str, axes: Any) -> None:
    _overlay(axes, lines, measure)
    share_axis(axes, "y")
    if dataset:  # beside other datasets, a poor accuracy must not reach the top
        axes.set_ylim(top=1)
    words = metric_words(measure)
    label(axes, dataset or capital(words), "epoch", words)


def _loss(lines: list[_Line], title: str, axes: Any) -> None:
    bands = [line.bands["train_loss"] for line in lines]
    start = max(band.mean[0] for band in bands)
    highest = max(band.high[1:].max(initial=0) for band in bands)
    _overlay(axes, lines, "train_loss")
    if highest < start / 10 and min(band.low.min() for band in bands) > 0:
        axes.set_yscale("log")  # or all but the first epoch would lie on the axis
        plain_ticks(axes.yaxis)
    else:
        # A loss that explodes leaves the panel, so that the others can still be read.
        ceiling = max(3 * start, 1.5 * min(band.mean[-1] for band in bands))
        axes.set_ylim(0, 1.05 * min(max(start, highest), ceiling or highest))
        few_ticks(axes.yaxis)
    label(axes, title, "epoch", _loss_words(lines[0]))


def _overlay(axes: Any, lines: list[_Line], measure: str) -> None:
    bands = [line.bands[measure] for line in lines]
    for place, (line, band) in enumerate(zip(lines, bands, strict=True)):
        mean, low, high = np.minimum((band.mean, band.low, band.high), _LARGEST)
        if (low < high).any():
            axes.fill_between(band.epochs, low, high, color=line.look["color"], alpha=0.2, lw=0)
        # Later lines are thinner, so that one which repeats another does not hide it.
        width = 2.2 - place / len(lines)
        axes.plot(band.epochs, mean, lw=width, ms=3 * width, markevery=[-1], **line.look)
    last = max(band.epochs[-1] for band in bands)
    if last > 40 and np.median([band.settled for band in bands]) < last / 12:
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)  # it gives the first epochs room
        axes.set_xlim(0, 1.3 * last)
        plain_ticks(axes.xaxis)
    else:
        few_ticks(axes.xaxis, whole=True)
