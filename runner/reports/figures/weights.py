"""What the weights mean, drawn to suit the data: a boundary, or bars by name."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import evenly, rival_z
from runner.analysis.boundary import Plane, moves, plane_of
from runner.analysis.result import Result
from runner.examples import Floats, Indices
from runner.names import counted
from runner.reports.figures.canvas import few_ticks, label, panels
from runner.reports.figures.style import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    ORANGE,
    class_colour,
    class_marker,
    class_shade,
)
from runner.reports.figures.words import class_names, shorten_all, shorten_among

_MOST_BARS = 20
_STAGES = 6
_MOST_IN_LEGEND = 10


def _scatter(axes: Any, result: Result, plane: Plane, scale: float = 1) -> None:
    size, alpha = (14, 1.0) if len(plane.y) < 400 else (6, 0.6)
    if len(plane.y) < 30:
        size = 55
    classes = result.data.table.classes
    names = class_names(classes, 22 if len(classes) < 4 else 14)
    for target, name in enumerate(names):
        points = plane.points[plane.y == target]
        style = {"c": class_colour(target), "marker": class_marker(target), "linewidths": 0}
        axes.scatter(*points.T, scale * size, alpha=alpha, label=name, zorder=3, **style)
        if len(names) > _MOST_IN_LEGEND and len(points) and scale == 1:
            middle = np.median(points, axis=0)
            axes.text(
                *middle, name.removeprefix("class "), size=6, ha="center", zorder=4, clip_on=True
            )
    axes.set(xlim=plane.limits[0], ylim=plane.limits[1])


def _draw_boundary(axes: Any, plane: Plane, w: Floats) -> None:
    """Shade each side in the colour of its class."""
    if plane.model.has_several_classes:
        _draw_regions(axes, plane, w)
        return
    z = plane.z(w) - plane.model.cut
    if z.min() < 0 < z.max():
        axes.contourf(*plane.ticks, z, (-1e300, 0, 1e300), colors=(class_shade(0), class_shade(1)))
        axes.contour(*plane.ticks, z, (0,), colors="black")
    else:  # one class everywhere; with no weights at all, the tie rule says which
        everywhere = plane.model.classes(plane.z(w).mean(keepdims=True))
        axes.set_facecolor(class_shade(int(everywhere.item())))


def _draw_regions(axes: Any, plane: Plane, layer: Floats) -> None:
    """Shade where each class wins. Its lead over the others gives the region straight edges."""
    z = plane.z(layer)
    winners = plane.model.classes(z)
    for k in np.unique(winners).tolist():
        gap = abs(z[..., k] - rival_z(z, k)) + 1e-200  # a tie has a winner too
        lead = np.where(winners == k, gap, -gap)
        axes.contourf(*plane.ticks, lead, (0, 1e300), colors=[class_shade(k)])
        if lead.min() < 0:
            axes.contour(*plane.ticks, lead, (0,), colors="black", linewidths=0.8)


def boundary(result: Result) -> Figure:
    plane = plane_of(result, (0, 1))
    figure, (final,) = panels(size=(3.3, 3.3), margins=(0.75, 0.2, 0.85, 0.4), legend_room=4.1)
    _draw_boundary(final, plane, result.weights_and_bias)
    _scatter(final, result, plane)
    features = shorten_all(result.data.table.features, 42)
    what = "regions" if result.model.has_several_classes else "boundary"
    label(final, f"Decision {what} and training rows", *features)
    if len(result.data.table.classes) <= _MOST_IN_LEGEND:
        final.legend(
            loc="upper left",
            bbox_to_anchor=(0, -0.14),
            ncols=5,
            borderaxespad=0,
            borderpad=0.2,
            labelspacing=0.2,
        )
    _stages(figure, result, plane)
    return figure


def _stages(figure: Figure, result: Result, plane: Plane) -> None:
    """A small picture for each of a few moments. In one picture, their lines would be a tangle."""
    steps, (width, height) = moves(result), figure.get_size_inches()
    shown = evenly(len(steps.weights), _STAGES)[:-1]
    if result.fit.outcome == "cycle" and (lap := _first_lap(steps.weights)):
        shown = lap.start + evenly(len(lap), _STAGES - 1)
    stages = [(steps.labels[step].replace(", ", ",\n"), steps.weights[step]) for step in shown]
    stages.append(("the result", result.weights_and_bias))
    title = "How it moved" if len(stages) > 1 else "It never moved"
    if result.fit.outcome == "cycle":
        title += ": round and round, never settling"
    figure.text(4.4 / width, 4.26 / height, title, size=10)
    for place, (words, weights) in enumerate(stages):
        left, bottom = 4.4 + 1.3 * (place % 3), 2.6 - 1.75 * (place // 3)
        axes = figure.add_axes((left / width, bottom / height, 1.2 / width, 1.2 / height))
        _draw_boundary(axes, plane, weights)
        _scatter(axes, result, plane, scale=0.4)
        axes.set_title(words, size=8, pad=3)
        axes.spines[:].set_visible(False)
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)


def _first_lap(weights: Floats) -> range:
    """The steps from some weights until they first come back, if they do."""
    seen: dict[tuple[float, ...], int] = {}
    for step, row in enumerate(weights.reshape(len(weights), -1).tolist()):
        first = seen.setdefault(tuple(row), step)
        if first < step:
            return range(first, step + 1)
    return range(0)


def one_input(result: Result) -> Figure:
    plane, learner = plane_of(result, (0,)), result.spec.learner
    figure, (axes,) = panels(size=(4.5, 2.6))
    outputs = result.model.outputs(plane.z(result.weights_and_bias)[0])
    axes.plot(plane.ticks[0], outputs, color="black", label="output")
    # With cross-entropy the output is a probability, so a target of -1 counts as 0.
    targets = (0, 1) if learner.training.loss == "cross_entropy" else learner.targets
    for target, name in enumerate(class_names(result.data.table.classes, 22)):
        x = plane.points[plane.y == target, 0]
        height = np.full(len(x), targets[target])
        style = {"c": COLOURS[target], "marker": MARKERS[target]}
        axes.scatter(x, height, 30, label=name, **style)
    (feature,) = shorten_all(result.data.table.features, 60)
    label(axes, "The neuron's output and the targets", feature, "output")
    axes.legend()
    return figure


def three_inputs(result: Result) -> Figure:
    figure, (*all_axes, spare) = panels(2, 2, (3.1, 2.5))
    features = shorten_all(result.data.table.features, 24)
    for axes, columns in zip(all_axes, itertools.combinations(range(3), 2), strict=True):
        plane, (held,) = plane_of(result, columns), {0, 1, 2} - set(columns)
        _draw_boundary(axes, plane, result.weights_and_bias)
        _scatter(axes, result, plane)
        title = f"Boundary at {features[held]} = {plane.centre[held]:.3g}"
        label(axes, title, *(features[j] for j in columns))
    spare.set_axis_off()
    note = "The third input is held at a value typical\nnear the boundary. Outliers may be cut off."
    spare.text(0.03, 0.4, note, color=GREY, size=8)
    if (count := len(result.data.table.classes)) <= _MOST_IN_LEGEND:
        entries = all_axes[0].get_legend_handles_labels()
        spare.legend(*entries, loc="upper left", markerscale=1.5, ncols=1 if count < 6 else 2)
    return figure


def bars(axes: Any, weights: Floats, names: list[str], room: int) -> None:
    """A bar for each weight, from the top down, in a panel with room for so many."""
    drawn = axes.barh(range(len(names)), weights, color=np.where(weights > 0, ORANGE, BLUE))
    axes.bar_label(drawn, fmt="%.3g", padding=3, size=8)
    axes.set_yticks(range(len(names)), names)
    axes.axvline(0, color="black", lw=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.2)
    axes.set_ylim(room - 0.2, -0.8)


def largest(weights: Floats, among: Indices) -> Indices:
    return among[np.argsort(-abs(weights[among]), kind="stable")[:_MOST_BARS]]


def names_of(features: Sequence[str], shown: Indices, most: int) -> list[str]:
    """Cut the shown names, so that each differs from the others and from those not shown."""
    return shorten_all([shorten_among(features[j], features, most) for j in shown], most)


def word_columns(result: Result) -> Indices:
    table = result.data.table
    return np.arange(len(table.features) - table.word_count, len(table.features))


def named_weights(result: Result) -> Figure:
    weights, features = result.fit.weights, result.data.features
    negative, positive = class_names(result.data.table.classes, 20)
    shown = largest(weights, np.arange(len(weights)))
    figure, (axes,) = panels(size=(4.4, 0.4 + 0.24 * len(shown)), margins=(2.3, 0.3, 0.55, 0.4))
    bars(axes, weights[shown], names_of(features, shown, 28), len(shown))
    which = "Weights"
    if len(shown) < len(weights):
        which = f"Largest {len(shown)} of {len(weights):,} weights"
    scaled = ", for scaled inputs" if result.data.transform.is_scaling else ""
    towards = f"← {negative}      weight      {positive} →"
    axes.set(title=f"{which}{scaled} (bias {result.fit.bias:.3g})", xlabel=towards)
    return figure


def strongest_words(result: Result) -> Figure:
    """The words that speak most for each class, and beside them any inputs that are not words."""
    weights, table, features = result.fit.weights, result.data.table, result.data.features
    words = word_columns(result)
    of_classes = [largest(weights, words[side * weights[words] > 0]) for side in (-1, 1)]
    others = largest(weights, np.setdiff1d(np.arange(len(weights)), words))
    room = max(*map(len, of_classes), len(others), 3)
    heading = f"The strongest of {counted(len(words), 'word')} (bias {result.fit.bias:.3g})"
    size, margins = (2.4, 0.3 + 0.2 * room), (1.35, 0.3, 0.55, 0.4)
    figure, all_axes = panels(2 if len(others) else 1, 2, size, margins, heading)
    if len(others):
        all_axes.pop().remove()
    classes = shorten_all(table.classes, 20)
    reach = 1.3 * abs(weights[words]).max() or 1
    for axes, name, shown, side in zip(all_axes, classes, of_classes, (-1, 1), strict=False):
        names = shorten_all([features[j].removeprefix("word=") for j in shown], 16)
        bars(axes, weights[shown], names, room)
        axes.set_xlim(sorted((0, side * reach)))
        label(axes, f"For class {name}", "weight")
        if not names:
            axes.text(0.5, 0.5, "No word", ha="center", transform=axes.transAxes)
    if len(others):
        bars(all_axes[2], weights[others], names_of(features, others, 16), room)
        all_axes[2].margins(x=0.4)
        scaled = ", scaled" if result.data.transform.is_scaling else ""
        label(all_axes[2], f"Other inputs{scaled}", "weight")
    for axes in all_axes:
        few_ticks(axes.xaxis)
    return figure
