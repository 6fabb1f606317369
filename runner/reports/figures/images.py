"""Figures for rows that are images: the weights as a picture, mistakes, and a correction."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import evenly
from runner.analysis.boundary import leads
from runner.analysis.result import Result
from runner.analysis.shares import percent
from runner.analysis.study import Study
from runner.datasets.base import Table
from runner.examples import Floats, Indices
from runner.names import counted
from runner.reports.figures.canvas import panels, plain_ticks
from runner.reports.figures.words import class_names, shorten_all

_CHANNELS = ("Red", "Green", "Blue", "Opacity")
# A gallery's cell, in units of the longer side of its image. The caption goes below.
_CELL_WIDTH, _CELL_HEIGHT = 1.2, 1.48


def _as_image(values: Floats, table: Table) -> Floats:
    """One number for each pixel and channel, arranged by height, width and channel."""
    assert table.image_shape is not None
    image = np.atleast_3d(values.reshape(table.image_shape))
    return image if image.shape[2] in (1, 3, 4) else np.moveaxis(image, 0, 2)


def weight_image(result: Result) -> Figure:
    table = result.data.table
    image = _as_image(result.fit.weights[: len(table.features)], table)
    title = "The weight of each pixel"
    if result.data.transform.products:
        title += " (products are not shown)"
    channels, reach = image.shape[2], abs(image).max() or 1
    if channels == 1:
        figure, all_axes = panels(size=(3, 3), margins=(0.3, 0, 0.2, 0.4), legend_room=1.3)
    else:
        figure, all_axes = panels(1, channels, (1.7, 1.7), (0.15, 0, 0.3, 0.4), title, 1.3)
    for channel, axes in enumerate(all_axes):
        drawn = axes.imshow(image[..., channel], cmap="PuOr_r", vmin=-reach, vmax=reach)
        axes.set(xticks=(), yticks=(), title=title if channels == 1 else _CHANNELS[channel])
        axes.spines[:].set_visible(True)
    negative, positive = shorten_all(table.classes, 12)
    _colour_bar(figure, all_axes[-1], drawn, f"← {negative}   weight   {positive} →")
    return figure


def weight_images(result: Result) -> Figure:
    """A picture for each neuron of a layer, all on one scale. Channels stand side by side."""
    table = result.data.table
    weights = result.fit.weights[:, : len(table.features)]
    images, reach = [_as_image(own, table) for own in weights], abs(weights).max() or 1
    channels = images[0].shape[2]
    across = min(len(images), 5 if len(images) <= 25 else 10)
    down, cell = math.ceil(len(images) / across), 1.45 if across <= 5 else 0.9
    figure, (axes,) = panels(
        size=(across * cell, down * cell * _CELL_HEIGHT / _CELL_WIDTH),
        margins=(0.15, 1.1, 0.1, 0.55),
    )
    names = class_names(table.classes, 18 if across <= 5 else 11)
    for place, (image, name) in enumerate(zip(images, names, strict=True)):
        with_gaps = np.pad(image, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        strip = np.hstack(list(np.moveaxis(with_gaps, 2, 0)))[:, :-1]
        drawn = _tile(axes, strip, name, place, across, cmap="PuOr_r", vmin=-reach, vmax=reach)
    _frame(axes, across, down)
    title = "Each neuron's weight for each pixel"
    if result.data.transform.products:
        title += " (products are not shown)"
    if channels > 1:
        title += f"\nFrom the left: {', '.join(_CHANNELS[:channels]).lower()}"
    axes.set_title(title)
    _colour_bar(figure, axes, drawn, "← against   weight   for →")
    return figure


def _colour_bar(figure: Figure, axes: Any, drawn: Any, words: str) -> None:
    """The bar is as high as the panel, whatever the shape of the image in it."""
    panel, inch = axes.get_position(original=True), 1 / figure.get_figwidth()
    place = figure.add_axes((panel.x1 + 0.15 * inch, panel.y0, 0.15 * inch, panel.height))
    bar = figure.colorbar(drawn, cax=place)
    plain_ticks(bar.ax.yaxis, "{:.3g}")
    bar.set_label(words, size=8)


def _tile(axes: Any, image: Floats, caption: str, place: int, across: int, **shading: Any) -> Any:
    """Draw an image in its cell of a gallery, with the caption below it."""
    height, width = np.divide(image.shape[:2], max(image.shape[:2]))
    middle, bottom = (place % across + 0.5) * _CELL_WIDTH, place // across * _CELL_HEIGHT + 1
    extent = (middle - width / 2, middle + width / 2, bottom, bottom - height)
    axes.text(middle, bottom + 0.04, caption, ha="center", va="top", size=8)
    return axes.imshow(image, extent=extent, **shading)


def _frame(axes: Any, across: int, down: int) -> None:
    axes.set(xlim=(0, across * _CELL_WIDTH), ylim=(down * _CELL_HEIGHT, 0), aspect="equal")
    axes.set_anchor("NW")
    axes.set_axis_off()


def _gallery(
    axes: Any, result: Result, rows: Indices, captions: list[str], across: int, down: int
) -> None:
    """Images side by side, each with a caption below it. Shades span the table's own range."""
    table = result.data.table
    low, high = float(np.nanmin(table.x)), float(np.nanmax(table.x))
    for place, (row, caption) in enumerate(zip(rows, captions, strict=True)):
        shades = (table.x[result.data.rows[row]] - low) / (high - low or 1)
        image = _as_image(np.nan_to_num(shades), table)
        # Matplotlib uses the colour map only for a single channel.
        _tile(axes, image, caption, place, across, cmap="gray_r", vmin=0, vmax=1)
    _frame(axes, across, down)


def worst_mistakes(result: Result) -> Figure:
    examples = result.data.examples
    part, rows = list(examples.parts.items())[-1]
    z, y = result.fit.z[rows], examples.y[rows]
    predicted = result.model.classes(z)
    errors = int((predicted != y).sum())
    # Of the rows at a tie, only some are wrong, so the wrong rows are put first.
    worst = np.lexsort((leads(result, rows), predicted == y))[: min(errors, 16) or 8]
    down = math.ceil(len(worst) / 8)
    figure, (axes,) = panels(size=(7.4, 1.14 * down), margins=(0.15, 0.15, 0.1, 0.4))
    classes = class_names(result.data.table.classes, 13)
    if not result.model.has_several_classes:
        captions = [f"{classes[y[i]]}\nz = {z[i]:.3g}" for i in worst]
        shown = "with their true classes"
    else:
        captions = [f"{classes[y[i]]}\n→ {classes[predicted[i]]}" for i in worst]
        shown = "as true class → predicted class"
    _gallery(axes, result, worst + rows.start, captions, 8, down)
    axes.set_title(f"The worst of {counted(errors, 'mistake')} on the {part} rows, {shown}")
    if not errors:
        axes.set_title(f"No mistakes on the {part} rows. These are the closest calls")
    return figure


def one_correction(study: Study) -> Figure:
    """A typical correction: of those that flip anything, the median one on the positive class."""
    result, y = study.result, study.result.data.examples.y
    flipping = [c for c in study.corrections if len(c.flipped)] or study.corrections
    positive = [c for c in flipping if y[c.row]]
    candidates = sorted(positive or flipping, key=lambda c: c.flipped_share)
    chosen = candidates[len(candidates) // 2]
    classes = class_names(result.data.table.classes, 13)
    shown = chosen.flipped[evenly(len(chosen.flipped), 16)]
    figure, (flipped,) = panels(size=(6.95, 2.14), margins=(1.95, 0.1, 0.1, 0.6))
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
