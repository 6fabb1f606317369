"""What the weights mean, drawn to suit the data: a boundary, named bars or a picture."""

import itertools
import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import evenly
from runner.analysis.boundary import Plane, moves, plane_of
from runner.analysis.result import Result
from runner.analysis.shares import percent
from runner.analysis.study import Study
from runner.examples import Floats, Indices
from runner.reports.figures.canvas import label, panels, plain_ticks, shorten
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


def named_weights(result: Result) -> Figure:
    weights, (negative, positive) = result.fit.weights, result.data.table.classes
    shown = np.argsort(-abs(weights), kind="stable")[:_MOST_BARS][::-1]
    figure, (axes,) = panels(size=(4.4, 0.4 + 0.24 * len(shown)), margins=(2.1, 0.3, 0.55, 0.4))
    colours = np.where(weights[shown] > 0, ORANGE, BLUE)
    bars = axes.barh(range(len(shown)), weights[shown], color=colours)
    axes.bar_label(bars, fmt="%.3g", padding=3, size=8)
    axes.set_yticks(range(len(shown)), [shorten(result.data.features[j], 28) for j in shown])
    axes.axvline(0, color="black", lw=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.15)
    which = "Weights"
    if len(shown) < len(weights):
        which = f"Largest {len(shown)} of {len(weights):,} weights"
    scaled = "" if result.spec.dataset.scale == "none" else ", for scaled inputs"
    towards = f"← class {shorten(negative, 18)}      weight      class {shorten(positive, 18)} →"
    axes.set(title=f"{which}{scaled} (bias {result.fit.bias:.3g})", xlabel=towards)
    return figure


def weight_image(result: Result) -> Figure:
    table = result.data.table
    figure, (axes,) = panels(size=(3, 3), margins=(0.3, 1.3, 0.2, 0.4))
    reach = abs(result.fit.weights).max() or 1
    picture = result.fit.weights.reshape(table.image_shape or ())
    image = axes.imshow(picture, cmap="PuOr_r", vmin=-reach, vmax=reach)
    axes.set(xticks=(), yticks=(), title="The weight of each pixel")
    axes.spines[:].set_visible(True)
    bar = figure.colorbar(image, cax=axes.inset_axes((1.05, 0, 0.05, 1)))
    plain_ticks(bar.ax.yaxis, "{:.2g}")
    bar.set_label(f"← {table.classes[0]}      weight      {table.classes[1]} →")
    return figure


def _gallery(
    axes: Any, result: Result, rows: Indices, captions: list[str], across: int, down: int
) -> None:
    """Images side by side in one picture, each with a caption below it."""
    table = result.data.table
    assert table.image_shape is not None
    height, width = table.image_shape
    sheet = np.zeros((down * (height + 12), across * (width + 4)))
    for place, (row, caption) in enumerate(zip(rows, captions, strict=True)):
        top, left = place // across * (height + 12), place % across * (width + 4) + 2
        image = table.x[result.data.rows[row]].reshape(height, width) / table.divisor
        sheet[top : top + height, left : left + width] = image
        axes.text(left + width / 2, top + height + 1, caption, ha="center", va="top", size=7)
    axes.imshow(sheet, cmap="gray_r", vmin=0, vmax=1)
    axes.set_anchor("NW")
    axes.set_axis_off()


def worst_mistakes(result: Result) -> Figure:
    examples, learner = result.data.examples, result.spec.learner
    part, rows = list(examples.parts.items())[-1]
    z, y = result.fit.z[rows], examples.y[rows]
    errors = int((result.model.classes(z) != y).sum())
    worst = np.argsort((z - learner.cut) * (2.0 * y - 1), kind="stable")[: min(errors, 16) or 8]
    down = math.ceil(len(worst) / 8)
    figure, (axes,) = panels(size=(6.8, 1.07 * down), margins=(0.15, 0.15, 0.1, 0.4))
    captions = [f"{result.data.table.classes[y[i]]}\nz = {z[i]:.3g}" for i in worst]
    _gallery(axes, result, worst + rows.start, captions, 8, down)
    axes.set_title(f"The worst of {errors:,} mistakes on the {part} rows, with their true classes")
    if not errors:
        axes.set_title(f"No mistakes on the {part} rows. These are the closest calls")
    return figure


def one_correction(study: Study) -> Figure:
    """A typical correction: of those that flip anything, the median one on the positive class."""
    result, y = study.result, study.result.data.examples.y
    flipping = [c for c in study.corrections if len(c.flipped)] or study.corrections
    positive = [c for c in flipping if y[c.row]]
    candidates = sorted(positive or flipping, key=lambda c: c.flipped_share)
    chosen, classes = candidates[len(candidates) // 2], result.data.table.classes
    shown = chosen.flipped[evenly(len(chosen.flipped), 16)]
    figure, (flipped,) = panels(size=(6.8, 2.14), margins=(1.9, 0.15, 0.1, 0.6))
    misread = figure.add_axes((0.02, 0.1, 0.16, 0.69))
    _gallery(misread, result, np.array([chosen.row]), [f"in epoch {chosen.epoch}"], 1, 1)
    misread.set_title(f"This {classes[y[chosen.row]]} was\ntaken for {classes[1 - y[chosen.row]]}")
    captions = [
        f"{classes[y[i]]}\nnow {'wrong' if i in chosen.was_right else 'right'}" for i in shown
    ]
    _gallery(flipped, result, shown, captions, 8, 2)
    flipped.set_title(
        f"Correcting it flipped {len(chosen.flipped):,} other training images "
        f"({percent(chosen.flipped_share, 2)}),\n"
        f"of which {len(chosen.was_right):,} were right before"
    )
    return figure
