"""Panels and their axes, and the way from a drawing to PNG or PDF bytes."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from runner.processes import process_pool
from runner.reports.figures.style import STYLE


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
    width, height = columns * cell[0] + legend_room, rows * cell[1] + (0.3 if heading else 0)
    figure = Figure((width, height))
    if heading:
        text = shorten(heading, int(width * 11))
        figure.text(0.15 / width, 1 - 0.25 / height, text, size=11, weight="bold")
    axes = []
    for row in reversed(range(rows)):
        for column in range(columns):
            x, y = column * cell[0] + left, row * cell[1] + bottom
            axes.append(figure.add_axes((x / width, y / height, size[0] / width, size[1] / height)))
    return figure, axes


def label(axes: Any, title: str, x: str = "", y: str = "") -> None:
    axes.set(title=title, xlabel=shorten(x, 60), ylabel=shorten(y, 45))


def plain_ticks(axis: Any, form: str = "{:g}", factor: float = 1) -> None:
    """Write 0.01 where a logarithmic axis would write a power of ten."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: form.format(value * factor)))
    axis.set_minor_locator(NullLocator())


def few_ticks(axis: Any, whole: bool = False) -> None:
    fewest = 1 if whole else 2
    axis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10), integer=whole, min_n_ticks=fewest))


def shorten(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def render(drawing: Drawing, formats: Sequence[str]) -> dict[str, bytes]:
    files = {}
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    # Matplotlib warns of flat axes and missing glyphs, and draws the right thing anyway.
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
        figure = drawing.draw()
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
