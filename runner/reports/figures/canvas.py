"""Panels and their axes, and the way from a drawing to PNG or PDF bytes."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from runner.processes import process_pool
from runner.reports.figures.fonts import make_readable
from runner.reports.figures.style import STYLE
from runner.reports.figures.words import wrapped

_LEAST_SPAN = 0.05  # of an axis of accuracy


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    draw: Callable[[], Figure]


def panels(
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] = (3.4, 2.6),
    margins: tuple[float, float, float, float] = (0.75, 0.2, 0.55, 0.4),
    heading: str = "",
    legend_room: float = 0,
) -> tuple[Figure, list[Any]]:
    """Panels of `size` inches, each inside `margins`: left, right, bottom, top.

    Fixed margins make a figure twice as fast as a layout engine does.
    """
    left, right, bottom, top = margins
    cell = (left + size[0] + right, bottom + size[1] + top)
    width = columns * cell[0] + legend_room
    lines = wrapped(heading, int(width * 10))  # cut short, two runs' headings might be alike
    height = rows * cell[1] + (0.1 + 0.2 * len(lines) if lines else 0)
    figure = Figure((width, height))
    for number, line in enumerate(lines):
        figure.text(0.15 / width, 1 - (0.25 + 0.2 * number) / height, line, size=11, weight="bold")
    axes = []
    for row in reversed(range(rows)):
        for column in range(columns):
            x, y = column * cell[0] + left, row * cell[1] + bottom
            axes.append(figure.add_axes((x / width, y / height, size[0] / width, size[1] / height)))
    return figure, axes


def label(axes: Any, title: str, x: str = "", y: str = "") -> None:
    axes.set(title=title, xlabel=x, ylabel=y)


def plain_ticks(axis: Any, form: str = "{:g}", factor: float = 1) -> None:
    """Write 0.01 where a logarithmic axis would write a power of ten."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: form.format(value * factor)))
    axis.set_minor_locator(NullLocator())


def few_ticks(axis: Any, whole: bool = False) -> None:
    fewest = 1 if whole else 2
    axis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10), integer=whole, min_n_ticks=fewest))


def share_axis(axes: Any, which: str) -> None:
    """Keep the x or the y axis within 0 and 1, and too wide to magnify a negligible gap."""
    axis, set_limits = (axes.xaxis, axes.set_xlim) if which == "x" else (axes.yaxis, axes.set_ylim)
    low, high = np.clip(axis.get_data_interval(), 0, 1)
    span = min(max(1.1 * (high - low), _LEAST_SPAN), 1)
    start = min(max((low + high - span) / 2, 0), 1 - span)
    set_limits(start, min(start + span, 1))
    few_ticks(axis)
    for line in axes.lines:  # a mark at 1 stays whole
        line.set_clip_on(False)


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # Matplotlib warns of flat or huge axes, and draws the right thing anyway.
        warnings.simplefilter("ignore")
        warnings.filterwarnings("default", "Glyph")
        yield


def figure_of(drawing: Drawing) -> Figure:
    """Draw in the common style, with a font for every letter."""
    with _styled():
        figure = drawing.draw()
        make_readable(figure)
    return figure


def render(drawing: Drawing, formats: Sequence[str]) -> dict[str, bytes]:
    files, figure = {}, figure_of(drawing)
    with _styled():
        for form in formats:
            out = io.BytesIO()
            options: Any = {"pil_kwargs": {"compress_level": 3}} if form == "png" else {}
            figure.savefig(out, format=form, dpi=110, **options)
            files[f"{drawing.name}.{form}"] = out.getvalue()
    return files


_inherited: list[Drawing] = []  # forked workers find their drawings here, with no pickling


def _render_inherited(place: int, formats: Sequence[str]) -> dict[str, bytes]:
    return render(_inherited[place], formats)


def render_all(
    drawings: Sequence[Drawing], formats: Sequence[str], forks: int = 0
) -> list[dict[str, bytes]]:
    """Render the drawings: forked processes from the front of the list, this one from the back."""
    if not forks or len(drawings) < 2:
        return [render(drawing, formats) for drawing in drawings]
    _inherited[:] = drawings
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pool = process_pool(min(forks, len(drawings) - 1))
        try:
            tasks = [pool.submit(_render_inherited, i, formats) for i in range(len(drawings))]
            backwards = zip(reversed(tasks), reversed(drawings), strict=True)
            own = {task: render(drawing, formats) for task, drawing in backwards if task.cancel()}
            return [own[task] if task in own else task.result() for task in tasks]
        finally:
            pool.shutdown(cancel_futures=True)
            _inherited.clear()
