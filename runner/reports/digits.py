"""Write a column of numbers so that they line up, with no more digits than matter."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_DIGITS = 4
_MOST_DECIMALS = 6
_SMALLEST, _LARGEST = 1e-5, 1e7  # beyond these, all but a count is written with an exponent


class Exact(str):
    """A number that is already written out, and must keep its digits."""


class Estimate(NamedTuple):
    """A mean, with its standard deviation and its interval where it has them."""

    mean: float
    std: float | None = None
    interval: tuple[float, float] | None = None


def exact_column(cells: Sequence[str]) -> list[str]:
    """Pad written numbers so that their points stand under one another."""
    fractions = [len(cell) - len(cell.partition(".")[0]) for cell in cells]
    longest = max(fractions)
    return [cell + " " * (longest - own) for cell, own in zip(cells, fractions, strict=True)]


def number_column(cells: Sequence[float | None]) -> list[str]:
    decimals = _decimals([cell for cell in cells if cell is not None])
    return ["" if cell is None else _fixed(cell, decimals) for cell in cells]


def estimate_column(cells: Sequence[Estimate | None]) -> list[str]:
    """Write `mean ± std [low, high]`, with each of the three parts aligned."""
    found = [cell for cell in cells if cell is not None]
    means = [cell.mean for cell in found]
    stds = [cell.std for cell in found if cell.std]
    ends = [end for cell in found for end in cell.interval or ()]
    decimals = _decimals([*means, *stds, *ends])
    usual = [std for std in stds if _is_usual(std)]
    if usual and all(cell.std is not None for cell in found):
        # Digits far below the spread are noise.
        enough = max(_for_digits(min(usual), 2), _to_tell_apart([*means, *stds, *ends]))
        decimals = min(decimals, enough)

    parts = []
    for cell in cells:
        mean = std = interval = ""
        if cell is not None:
            mean = _fixed(cell.mean, decimals)
            if cell.std or (cell.std is not None and cell.interval):
                std = _fixed(cell.std, decimals)
            if cell.interval:
                interval = f" [{', '.join(_fixed(end, decimals) for end in cell.interval)}]"
        parts.append((mean, std, interval))
    _, std_width, interval_width = (max(map(len, part)) for part in zip(*parts, strict=True))
    texts = []
    for mean, std, interval in parts:
        if std_width:
            mean += f" {'±' if std else ' '} {std.rjust(std_width)}"
        texts.append(mean + interval.ljust(interval_width))
    return texts


def _is_usual(value: float) -> bool:
    return _SMALLEST <= abs(value) < _LARGEST


def _for_digits(size: float, digits: int) -> int:
    """The decimals that show so many digits of a number."""
    return max(digits - 1 - math.floor(math.log10(size)), 0)


def _to_tell_apart(values: Sequence[float]) -> int:
    """The fewest decimals at which nothing reads as 0 or 1 that is not, within reason."""
    gaps = [gap for value in values for gap in (abs(value), abs(1 - value)) if _is_usual(gap)]
    nearest, decimals = min(gaps, default=1), 0
    while nearest < 0.6 * 10**-decimals:
        decimals += 1
    return decimals


def _decimals(values: Sequence[float]) -> int:
    sizes = [abs(value) for value in values if _is_usual(value)]
    if not sizes:
        return 0
    for_largest = _DIGITS if max(sizes) <= 1 else _for_digits(max(sizes), _DIGITS)
    for_smallest = min(_for_digits(min(sizes), 2), _MOST_DECIMALS)
    decimals = max(for_largest, for_smallest, _to_tell_apart(values))
    # Zeros that would end every number say nothing.
    while decimals and all(math.isclose(round(size, decimals - 1), size) for size in sizes):
        decimals -= 1
    return decimals


def _fixed(value: float, decimals: int) -> str:
    if not _is_usual(value) and not (value == round(value) and abs(value) < 1e15):
        return f"{value:.1e}" if abs(value) < 1 else f"{value:.3e}"
    text = f"{value:z.{decimals}f}"
    if value != 1 and float(text) == 1:
        step = 10 ** -max(decimals, _DIGITS)
        sign, bound = (">", 1 - step) if value < 1 else ("<", 1 + step)
        return f"{sign}{bound:.{max(decimals, _DIGITS)}f}"
    return text
