"""What the weights mean, drawn to suit the data: a boundary, or bars by name."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import evenly
from runner.analysis.boundary import Plane, moves, plane_of
from runner.analysis.result import Result
from runner.examples import Floats, Indices
from runner.names import counted
from runner.reports.figures.canvas import few_ticks, label, panels, shorten
from runner.reports.figures.style import BLUE, COLOURS, GREY, MARKERS, ORANGE

_MOST_BARS = 20
_SHADES = ("#E3F0F8", "#FDF1D8")


def _scatter(axes: Any, result: Result, plane: Plane) -> None:
    size, alpha = (14, 1.0) if len(plane.y) < 400 else (6, 0.6)
    if len(plane.y) < 30:
        size = 55
    for target, name in enumerate(result.data.table.classes):
        points = plane.points[plane.y == target]
        style = {"c": COLOURS[target], "marker": MARKERS[target], "linewidths": 0, "zorder": 3}
        axes.scatter(*points.T, size, alpha=alpha, label=f"class {shorten(name, 18)}", **style)
    axes.set(xlim=plane.limits[0], ylim=plane.limits[1])


def _draw_boundary(axes: Any, plane: Plane, w: Floats, shade: bool = False, **style: Any) -> None:
    z = plane.z(w) - plane.model.cut
    if shade:
        axes.contourf(*plane.ticks, z, (-1e300, -1e-300, 1e300), colors=_SHADES)
    if z.min() < 0 < z.max():
        axes.contour(*plane.ticks, z, (0,), **style)


def boundary(result: Result) -> Figure:
    plane, features = plane_of(result, (0, 1)), result.data.table.features
    figure, (final, moving) = panels(1, 2, (3.3, 3.3), (0.75, 0.2, 0.85, 0.4))
    _draw_boundary(final, plane, result.weights_and_bias, shade=True, colors="black")
    steps = moves(result)
    shown = evenly(len(steps.weights), 12)
    for age, step in zip(np.linspace(0.85, 0.3, len(shown)), shown, strict=True):
        _draw_boundary(moving, plane, steps.weights[step], colors=str(age), linewidths=1)
    _draw_boundary(moving, plane, result.weights_and_bias, colors="black", linewidths=2)
    for axes in (final, moving):
        _scatter(axes, result, plane)
    label(final, "Decision boundary and training rows", *features)
    label(moving, "How it moved: pale is early, black is the result", *features)
    final.legend(loc="upper left", bbox_to_anchor=(0, -0.15), ncols=2)
    return figure


def one_input(result: Result) -> Figure:
    plane, learner = plane_of(result, (0,)), result.spec.learner
    figure, (axes,) = panels(size=(4.5, 2.6))
    outputs = result.model.outputs(plane.z(result.weights_and_bias)[0])
    axes.plot(plane.ticks[0], outputs, color="black", label="output")
    for target, name in enumerate(result.data.table.classes):
        x = plane.points[plane.y == target, 0]
        height = np.full(len(x), learner.targets[target])
        style = {"c": COLOURS[target], "marker": MARKERS[target]}
        axes.scatter(x, height, 30, label=f"class {shorten(name, 18)}", **style)
    label(axes, "The neuron's output and the targets", result.data.table.features[0], "output")
    axes.legend()
    return figure


def three_inputs(result: Result) -> Figure:
    figure, all_axes = panels(1, 3, (2.9, 2.9), (0.75, 0.15, 0.85, 0.4))
    features = result.data.table.features
    for axes, columns in zip(all_axes, itertools.combinations(range(3), 2), strict=True):
        plane, (held,) = plane_of(result, columns), {0, 1, 2} - set(columns)
        _draw_boundary(axes, plane, result.weights_and_bias, shade=True, colors="black")
        _scatter(axes, result, plane)
        title = f"Boundary at {shorten(features[held], 18)} = {plane.centre[held]:.3g}"
        label(axes, title, *(features[j] for j in columns))
    note = "The third input is held at a value typical near the boundary. Outliers may be cut off."
    figure.text(0.99, 0.02, note, ha="right", color=GREY, size=8)
    all_axes[0].legend(loc="upper left", bbox_to_anchor=(0, -0.18), ncols=2, markerscale=1.5)
    return figure


def _bars(axes: Any, weights: Floats, names: list[str], room: int) -> None:
    """A bar for each weight, from the top down, in a panel with room for so many."""
    bars = axes.barh(range(len(names)), weights, color=np.where(weights > 0, ORANGE, BLUE))
    axes.bar_label(bars, fmt="%.3g", padding=3, size=8)
    axes.set_yticks(range(len(names)), names)
    axes.axvline(0, color="black", lw=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.2)
    axes.set_ylim(room - 0.2, -0.8)


def _largest(weights: Floats, among: Indices) -> Indices:
    return among[np.argsort(-abs(weights[among]), kind="stable")[:_MOST_BARS]]


def named_weights(result: Result) -> Figure:
    weights, (negative, positive) = result.fit.weights, result.data.table.classes
    shown = _largest(weights, np.arange(len(weights)))
    figure, (axes,) = panels(size=(4.4, 0.4 + 0.24 * len(shown)), margins=(2.1, 0.3, 0.55, 0.4))
    _bars(axes, weights[shown], [shorten(result.data.features[j], 28) for j in shown], len(shown))
    which = "Weights"
    if len(shown) < len(weights):
        which = f"Largest {len(shown)} of {len(weights):,} weights"
    scaled = ", for scaled inputs" if result.data.transform.is_scaling else ""
    towards = f"← class {shorten(negative, 18)}      weight      class {shorten(positive, 18)} →"
    axes.set(title=f"{which}{scaled} (bias {result.fit.bias:.3g})", xlabel=towards)
    return figure


def strongest_words(result: Result) -> Figure:
    """The words that speak most for each class, and beside them any inputs that are not words."""
    weights, table, features = result.fit.weights, result.data.table, result.data.features
    words = np.arange(len(table.features) - table.word_count, len(table.features))
    of_classes = [_largest(weights, words[side * weights[words] > 0]) for side in (-1, 1)]
    others = _largest(weights, np.setdiff1d(np.arange(len(weights)), words))
    room = max(*map(len, of_classes), len(others), 3)
    heading = f"The strongest of {counted(len(words), 'word')} (bias {result.fit.bias:.3g})"
    size, margins = (2.4, 0.3 + 0.2 * room), (1.35, 0.3, 0.55, 0.4)
    figure, all_axes = panels(1, 3 if len(others) else 2, size, margins, heading)
    reach = 1.3 * abs(weights[words]).max() or 1
    for axes, name, shown, side in zip(all_axes, table.classes, of_classes, (-1, 1), strict=False):
        names = [shorten(features[j].removeprefix("word="), 16) for j in shown]
        _bars(axes, weights[shown], names, room)
        axes.set_xlim(sorted((0, side * reach)))
        label(axes, f"For class {shorten(name, 20)}", "weight")
        if not names:
            axes.text(0.5, 0.5, "No word", ha="center", transform=axes.transAxes)
    if len(others):
        _bars(all_axes[2], weights[others], [shorten(features[j], 16) for j in others], room)
        all_axes[2].margins(x=0.4)
        scaled = ", scaled" if result.data.transform.is_scaling else ""
        label(all_axes[2], f"Other inputs{scaled}", "weight")
    for axes in all_axes:
        few_ticks(axes.xaxis)
    return figure
