"""A figure of blocks, one under another. Each has a heading, a legend and two columns of panels."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from runner.reports.figures.style import COLOURS, DASHES, GREY, MARKERS
from runner.reports.figures.words import shorten_all, width_of, wrapped

Look = dict[str, Any]  # of a line and its markers
Panel = Callable[[Any], None]  # draws on the axes that it is given

MOST_LOOKS = len(COLOURS)
# In inches.
_WIDTH, _EDGE, _LINE, _LETTER = 8.4, 0.15, 0.17, 0.068
_TITLE, _FOOT, _TICKS = 0.36, 0.55, 0.75


@dataclass
class Block:
    heading: str
    note: str = ""
    legend: dict[str, Look] = field(default_factory=dict)
    panels: list[Panel] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)  # names down the left, which its panels share


def looks_for(names: list[str]) -> dict[str, Look]:
    looks = {}
    for place, name in enumerate(dict.fromkeys(names)):
        looks[name] = {"color": COLOURS[place], "marker": MARKERS[place], "ls": DASHES[place % 4]}
    return looks


def stacked(blocks: list[Block]) -> Figure:
    """Lay the blocks out in inches from the top, and then make the figure as tall as they are."""
    figure, depth = Figure(), 0.1
    texts: list[tuple[float, str, dict[str, Any]]] = []
    legends: list[tuple[float, dict[str, Look], int]] = []
    placed: list[tuple[tuple[float, float, float, float], Panel, list[str], bool]] = []
    for block in blocks:
        for line in wrapped(block.heading, 85):
            depth += 1.3 * _LINE
            texts.append((depth, line, {"size": 11, "weight": "bold"}))
        for line in wrapped(block.note, 125):
            depth += _LINE
            texts.append((depth, line, {"size": 8.5, "color": GREY}))
        if block.legend and block.panels:
            names = shorten_all(list(block.legend), 100)
            columns = max(int(_WIDTH / (0.8 + _LETTER * max(map(width_of, names)))), 1)
            legends.append((depth, dict(zip(names, block.legend.values(), strict=True)), columns))
            depth += 0.1 + _LINE * math.ceil(len(names) / columns)
        rows = shorten_all(block.rows, 40)
        left = 0.35 + _LETTER * max(map(width_of, rows)) if rows else _TICKS
        gap = 0.4 if rows else _TICKS + 0.2
        width = (_WIDTH - left - gap - 0.25) / 2
        height = 0.3 + 0.24 * len(rows) if rows else 2.1
        if len(block.panels) == 1:
            width *= 1.6
        for place, panel in enumerate(block.panels):
            is_left = place % 2 == 0
            if is_left:
                depth += _TITLE + height + _FOOT
            box = (left if is_left else left + width + gap, depth - _FOOT, width, height)
            placed.append((box, panel, rows, is_left))
        depth += 0.1

    figure.set_size_inches(_WIDTH, depth)
    for down, line, style in texts:
        figure.text(_EDGE / _WIDTH, 1 - down / depth, line, **style)
    for down, looks, columns in legends:
        handles = [Line2D([], [], ms=4, **look) for look in looks.values()]
        # From the top left corner, in inches, so that it stays in place if the figure grows.
        whole: Any = figure.transFigure
        corner = ScaledTranslation(0, 1, whole)
        legend = figure.legend(handles, [""] * len(looks), loc="upper left", ncols=columns)
        legend.set_bbox_to_anchor((0.05, -down), figure.dpi_scale_trans + corner)
        for text, name in zip(legend.get_texts(), looks, strict=True):
            text.set_text(name)  # given at once, a name that starts with _ would be hidden
    for (x, down, width, height), panel, rows, is_left in placed:
        axes = figure.add_axes((x / _WIDTH, 1 - down / depth, width / _WIDTH, height / depth))
        if rows:
            axes.set_yticks(range(len(rows)), rows if is_left else [""] * len(rows), size=8)
            axes.set_ylim(len(rows) - 0.4, -0.6)
            axes.grid(axis="y", color="#E6E6E6")
        panel(axes)
    return figure
