"""What the weights of a layer mean: over one input, by name, or as each class's words."""

import math

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.boundary import plane_of
from runner.analysis.result import Result
from runner.names import counted
from runner.reports.figures.canvas import few_ticks, label, panels
from runner.reports.figures.style import DASHES, class_colour, class_marker, class_shade
from runner.reports.figures.weights import bars, largest, names_of, word_columns
from runner.reports.figures.words import class_names, shorten_all, width_of

_MOST_COLUMNS = 14
_MOST_NUMBERED = 30  # classes
_MOST_PANELS = 21
_MOST_WORDS = 10


def one_input(result: Result) -> Figure:
    """Each neuron's z, and below it the rows. Both are shaded by the class that wins."""
    plane = plane_of(result, (0,), resolution=601)
    (x,), z = plane.ticks, plane.z(result.weights_and_bias)[0]
    names, winners = class_names(result.data.table.classes, 16), plane.model.classes(z)
    size = (4.8, max(1.9, 0.11 * len(names)))
    figure, (sums, rows) = panels(2, 1, size, (1.4, 0.2, 0.55, 0.4))
    starts = np.flatnonzero(np.diff(winners.astype(int), prepend=-1))
    for start, end in zip(starts, [*starts[1:], len(x) - 1], strict=True):
        for axes in (sums, rows):
            axes.axvspan(x[start], x[end], color=class_shade(int(winners[start])), lw=0)
    for k in range(len(names)):
        sums.plot(x, z[:, k], color=class_colour(k), ls=DASHES[k % len(DASHES)])
        own = plane.points[plane.y == k, 0]
        rows.plot(own, np.full(len(own), k), class_marker(k), color=class_colour(k), ms=4)
    rows.set_yticks(range(len(names)), names, size=8)
    rows.set(xlim=plane.limits[0], ylim=(len(names) - 0.5, -0.5))
    sums.set_xlim(plane.limits[0])
    (feature,) = shorten_all(result.data.table.features, 60)
    label(sums, "The neuron with the largest z wins", feature, "z")
    label(rows, "Decision regions and training rows", feature)
    return figure


def named_weights(result: Result) -> Figure:
    """A row for each class, and a column for each input that is not a word."""
    weights, table, features = result.fit.weights, result.data.table, result.data.features
    inputs = np.setdiff1d(np.arange(len(features)), word_columns(result))
    shown = np.sort(largest(abs(weights).max(axis=0), inputs)[:_MOST_COLUMNS])
    columns, classes = [*names_of(features, shown, 24), "bias"], class_names(table.classes, 20)
    is_numbered = len(classes) <= _MOST_NUMBERED
    size = (max(0.62 * len(columns), 4.4), (0.35 if is_numbered else 0.12) * len(classes))
    left, bottom = 0.3 + 0.07 * max(map(width_of, classes)), 0.06 * max(map(width_of, columns))
    figure, (axes,) = panels(size=size, margins=(max(left, 1), 0.3, 0.55 + bottom, 0.4))

    # The bias is on another scale, so it gets a number but no colour.
    reach = abs(weights[:, shown]).max() or 1
    shades = np.column_stack([weights[:, shown] / reach, np.full(len(classes), np.nan)])
    axes.imshow(shades, cmap="PuOr_r", vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(result.fit.layer[:, [*shown, -1]]):
        if is_numbered or column == len(shown):
            colour = "white" if abs(shades[row, column]) > 0.6 else "black"
            axes.text(column, row, f"{value:.3g}", ha="center", va="center", color=colour, size=7.5)
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(columns)), columns, size=8, **slant)
    axes.set_yticks(range(len(classes)), classes, size=8)
    which = "The weights of each neuron"
    if len(shown) < len(inputs):
        which = f"Largest {len(shown)} of {len(inputs):,} weights"
    scaled = ", for scaled inputs" if result.data.transform.is_scaling else ""
    label(axes, which + scaled, "orange speaks for a class, and purple against it")
    return figure


def strongest_words(result: Result) -> Figure:
    """A panel for each class, with the words that its neuron weighs most."""
    words, features = word_columns(result), result.data.features
    classes = class_names(result.data.table.classes, 18)
    heading = f"The strongest of {counted(len(words), 'word')}"
    if len(classes) > _MOST_PANELS:
        heading += f", for the first {_MOST_PANELS} of {len(classes)} classes"
        classes = classes[:_MOST_PANELS]
    size, margins = (1.6, 0.2 * _MOST_WORDS), (1.25, 0.25, 0.55, 0.4)
    figure, all_axes = panels(math.ceil(len(classes) / 3), 3, size, margins, heading)
    reach = 1.45 * max(result.fit.weights[:, words].max(), 0) or 1
    for axes, name, weights in zip(all_axes, classes, result.fit.weights, strict=False):
        shown = largest(weights, words[weights[words] > 0])[:_MOST_WORDS]
        names = shorten_all([features[j].removeprefix("word=") for j in shown], 14)
        bars(axes, weights[shown], names, _MOST_WORDS)
        axes.set_xlim(0, reach)
        few_ticks(axes.xaxis)
        label(axes, f"For {name}", "weight")
        if not names:
            axes.text(0.5, 0.5, "No word", ha="center", transform=axes.transAxes)
    for unused in all_axes[len(classes) :]:
        unused.remove()
    return figure
