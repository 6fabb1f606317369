"""Fit a table to a terminal's width. No cell is cut: what does not fit goes to a further block."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from runner.reports.digits import Estimate, Exact, estimate_column, exact_column, number_column
from runner.reports.layout import Layout
from runner.reports.wrapping import wrapped

BEST_STYLE = "bold green"
_GAP = 2
_MOST_DRAWN_CELLS = 1000  # rich takes a tenth of a second for so many
_NARROWEST_PROSE = 16


@dataclass(frozen=True)
class _Column:
    name: str
    heading: str
    cells: list[str]
    is_right: bool  # aligned
    width: int


def _widest(texts: Collection[str]) -> int:
    text = "\n".join(texts)
    return max(map(len if text.isascii() else cell_len, text.split("\n")))


def _column(name: str, heading: str, cells: list[str], is_right: bool = False) -> _Column:
    return _Column(name, heading, cells, is_right, _widest({heading, *cells}))


def _written(name: str, cells: Sequence[Any]) -> _Column:
    """Write a column's cells, which are text, numbers or estimates, or None for a gap."""
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds == {Estimate}:
        return _column(name, name, estimate_column(cells), is_right=True)
    if kinds and all(issubclass(kind, int | float) for kind in kinds):
        return _column(name, name, number_column(cells), is_right=True)
    texts = ["" if cell is None else str(cell) for cell in cells]
    if kinds == {Exact}:
        return _column(name, name, exact_column(texts), is_right=True)
    return _column(name, name, texts)


def fitted(
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
    layout: Layout,
    width: int,
    has_colour: bool,
) -> str:
    """The table as text, in as few blocks as the width allows."""
    columns = [_written(name, [row[place] for row in rows]) for place, name in enumerate(names)]
    keys, others, shared = columns[: layout.keys], columns[layout.keys :], []
    if layout.best:
        marks = ["*" if place in layout.best else "" for place in range(len(rows))]
        keys.insert(0, _column("", "", marks))

    if _span(keys + others) > width:
        keys, others = ([_narrowed(one, layout) for one in part] for part in (keys, others))
    if _span(keys + others) > width and len(rows) > 1:
        shared = [one for one in others if one.name in layout.droppable and _is_constant(one)]
        others = [one for one in others if one not in shared]
    others = _with_prose_wrapped(others, layout, _span(keys + others) - width)

    blocks = _blocks(keys, others, layout.second_block, width)
    text = "\n".join(_drawn(block, layout.best, has_colour) for block in blocks)
    if shared:
        facts = ", ".join(f"{one.name} = {one.cells[0].strip()}" for one in shared)
        text += "\n".join(wrapped(f"In every row: {facts}.", width)) + "\n"
    return text


def _span(columns: Sequence[_Column]) -> int:
    return sum(column.width + _GAP for column in columns) - _GAP


def _is_constant(column: _Column) -> bool:
    return len(set(column.cells)) == 1


def _narrowed(column: _Column, layout: Layout) -> _Column:
    heading = layout.headings.get(column.name, column.name)
    room = max(_widest(column.cells), _NARROWEST_PROSE)
    return _column(column.name, "\n".join(wrapped(heading, room)), column.cells, column.is_right)


def _with_prose_wrapped(columns: list[_Column], layout: Layout, excess: int) -> list[_Column]:
    """Narrow the columns of prose together, the widest first, until the excess is gone."""
    widths = {column.name: column.width for column in columns if column.name in layout.prose}
    if excess <= 0 or not widths:
        return columns
    target, room = sum(widths.values()) - excess, max(widths.values())
    while room > _NARROWEST_PROSE and sum(min(own, room) for own in widths.values()) > target:
        room -= 1
    narrowed = []
    for column in columns:
        if column.name in widths:
            cells = ["\n".join(wrapped(cell, room)) for cell in column.cells]
            column = _column(column.name, column.heading, cells)
        narrowed.append(column)
    return narrowed


def _blocks(
    keys: list[_Column], others: list[_Column], second_block: str | None, width: int
) -> list[list[_Column]]:
    if _span(keys + others) <= width or len(keys + others) == 1:
        return [keys + others]
    if not others or any(_span([*keys, column]) > width for column in others):
        # The keys leave no room, so a number ties the blocks' rows together.
        count = len((keys + others)[0].cells)
        keys, others = [_written("#", range(1, count + 1))], keys + others
    tightest = _packed(keys, others, None, width)
    neatest = _packed(keys, others, second_block, width)
    return neatest if len(neatest) == len(tightest) else tightest


def _packed(
    keys: list[_Column], others: list[_Column], starts_block: str | None, width: int
) -> list[list[_Column]]:
    blocks = [[*keys, others[0]]]
    for column in others[1:]:
        if column.name == starts_block or _span([*blocks[-1], column]) > width:
            blocks.append(list(keys))
        blocks[-1].append(column)
    return blocks


def _drawn(block: list[_Column], best: Collection[int], has_colour: bool) -> str:
    """One block. Its cells go to rich as `Text`, which is never read as markup."""
    table = Table(box=None, padding=(0, _GAP, 0, 0), pad_edge=False, header_style="bold")
    for column in block:
        heading = Text(column.heading, justify="right" if column.is_right else "left")
        table.add_column(heading, no_wrap=True)
    table.add_row(*(Text("-" * column.width if column.heading else "") for column in block))
    rows = zip(*map(_padded, block), strict=True)
    if len(block) * len(block[0].cells) <= _MOST_DRAWN_CELLS or any(map(_is_wrapped, block)):
        for place, row in enumerate(rows):
            table.add_row(*map(Text, row), style=BEST_STYLE if place in best else None)
        return _printed(table, block, has_colour)
    # For a long table rich draws only the headings, as it would take a minute over the rows.
    lines = [(" " * _GAP).join(row).rstrip() for row in rows]
    for place in best if has_colour else ():
        lines[place] = Style.parse(BEST_STYLE).render(lines[place])
    return _printed(table, block, has_colour) + "\n".join(lines) + "\n"


def _is_wrapped(column: _Column) -> bool:
    return any("\n" in cell for cell in column.cells)


def _padded(column: _Column) -> list[str]:
    blanks = {cell: " " * (column.width - _widest([cell])) for cell in set(column.cells)}
    if column.is_right:
        return [blanks[cell] + cell for cell in column.cells]
    return [cell + blanks[cell] for cell in column.cells]


def _printed(table: Table, block: list[_Column], has_colour: bool) -> str:
    for drawn, column in zip(table.columns, block, strict=True):
        drawn.min_width = column.width
    out = io.StringIO()
    console = Console(
        file=out,
        width=_span(block) + _GAP,
        height=1,  # with both sizes given, rich asks the terminal for neither
        color_system="standard" if has_colour else None,
        force_jupyter=False,
        legacy_windows=False,
    )
    console.print(table)
    return "".join(line.rstrip(" ") + "\n" for line in out.getvalue().split("\n")[:-1])
